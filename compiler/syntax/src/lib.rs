//! Chapel source text to syntax trees. Knows nothing of names, types or files on disk.

pub mod ast;
mod diagnostic;
mod lexer;
mod literal;
mod parser;
mod source;
mod token;
pub mod whereabouts;

pub use diagnostic::{Diagnostic, Note, Severity};
pub use parser::{MAX_NESTING, MAX_TREE_DEPTH};
pub use source::{FileId, SourceFile, SourceMap, Span};

/// An interned name or operator.
pub type Symbol = ustr::Ustr;

/// Parses one file. The tree covers what could be understood, even when there are errors.
///
/// At the limits on depth, an unoptimised build needs up to 8 MiB of stack to parse and to drop the tree.
pub fn parse(file: FileId, text: &str) -> (Vec<ast::Stmt>, Vec<Diagnostic>) {
    let mut parser = parser::Parser::new(file, text);
    (parser.whole_file(), parser.finish())
}

/// Parses text that holds one expression, such as the value of `-sname=value`.
pub fn parse_expression(file: FileId, text: &str) -> (ast::Expr, Vec<Diagnostic>) {
    let mut parser = parser::Parser::new(file, text);
    (parser.whole_expression(), parser.finish())
}

/// The bytes of each token, in order.
pub fn token_ranges(text: &str) -> Vec<std::ops::Range<usize>> {
    let tokens = lexer::tokenize(FileId(0), text).0.into_iter().filter(|token| token.kind != token::Kind::End);
    tokens.map(|token| token.start as usize..token.end as usize).collect()
}

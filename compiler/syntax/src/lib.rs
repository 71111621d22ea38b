//! Chapel source text to syntax trees. Knows nothing of names, types or files on disk.

pub mod ast;
mod diagnostic;
mod source;

pub use diagnostic::{Diagnostic, Note, Severity};
pub use source::{FileId, SourceFile, SourceMap, Span};

/// An interned name or operator.
pub type Symbol = ustr::Ustr;

/// Parses one file. The tree covers what could be understood, even when there are errors.
pub fn parse(_file: FileId, _text: &str) -> (Vec<ast::Stmt>, Vec<Diagnostic>) {
    (Vec::new(), Vec::new())
}

//! What only C can say: the layout of its types, and the names that an `extern` block declares.

mod blocks;
mod callbacks;
mod layouts;

use steeple_ir::Program;
use steeple_syntax::ast;

use crate::checker::{Check, Checker, leak};

/// Answers questions about the headers that `program` requires and its `extern` blocks. An error is a message.
pub trait CCompiler {
    /// Whether the user has given any C declarations.
    fn has_headers(&self, program: &Program) -> bool;

    /// The values of constant integer expressions.
    fn evaluate(&mut self, program: &Program, expressions: &[String]) -> Result<Vec<u64>, String>;

    /// What the `extern` blocks declare, as Chapel's `extern` declarations.
    fn translate(&mut self, program: &Program) -> Result<Translation, String>;
}

#[derive(Default)]
pub struct Translation {
    /// From the text of the last block.
    pub own: String,
    /// From the headers and blocks before it, and those that it includes.
    pub included: String,
}

impl Checker<'_> {
    /// Declarations that no file holds.
    fn parse_generated(&mut self, name: String, text: String, is_library: bool) -> Check<&'static [ast::Stmt]> {
        let file = self.sources.add(name, text, is_library);
        let (statements, errors) = steeple_syntax::parse(file, &self.sources.file(file).text);
        errors.into_iter().next().map_or(Ok(leak(statements)), |error| Err(Box::new(error)))
    }
}

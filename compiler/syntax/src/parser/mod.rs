//! A recursive-descent parser, with one function for each production.
//!
//! A production that fails reports one error and returns `Err`. The nearest list of statements then skips to the next
//! statement (`recovery`). This file holds the cursor and the limits on depth.

mod brackets;
mod declaration;
mod expression;
mod function;
mod imports;
mod loops;
mod recovery;
mod statement;

use crate::ast::{Expr, ExprKind, Name, Stmt};
use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId, Span, Symbol, lexer};

/// How deeply statements and expressions may nest, which bounds the parser's own recursion.
pub const MAX_NESTING: u32 = 500;

/// How deep chains of operators, calls and `else if` may make a tree, which bounds the recursion of its readers.
pub const MAX_TREE_DEPTH: u32 = 10_000;

/// A failure whose diagnostic has been recorded.
struct Reported;

type Parsed<T> = Result<T, Reported>;

pub struct Parser<'a> {
    file: FileId,
    text: &'a str,
    tokens: Vec<Token>,
    position: usize,
    diagnostics: Vec<Diagnostic>,
    /// The position of the latest unexpected token, which is not reported twice.
    blamed: Option<usize>,
    nesting: u32,
    /// The height of the tree that the innermost `nested` call has built so far.
    height: u32,
}

impl<'a> Parser<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        let (tokens, diagnostics) = lexer::tokenize(file, text);
        Self { file, text, tokens, position: 0, diagnostics, blamed: None, nesting: 0, height: 0 }
    }

    pub fn whole_file(&mut self) -> Vec<Stmt> {
        let mut statements = self.statements();
        while self.at(Kind::CloseBrace) {
            self.skip_stray_brace();
            statements.extend(self.statements());
        }
        statements
    }

    pub fn whole_expression(&mut self) -> Expr {
        let whole = Span { file: self.file, start: 0, end: self.text.len() as u32 };
        let parsed = self.value().and_then(|value| match self.peek() {
            Kind::End => Ok(value),
            _ => Err(self.expected("the end of the expression")),
        });
        parsed.unwrap_or(Expr { kind: ExprKind::Error, span: whole })
    }

    fn token(&self, index: usize) -> Token {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    fn peek(&self) -> Kind {
        self.tokens[self.position].kind
    }

    fn peek_at(&self, ahead: usize) -> Kind {
        self.token(self.position + ahead).kind
    }

    /// The token after the bracket that closes the one here.
    fn peek_past_brackets(&self) -> Option<Kind> {
        self.tokens[self.position].closer.map(|closer| self.token(closer as usize + 1).kind)
    }

    fn at(&self, kind: Kind) -> bool {
        self.peek() == kind
    }

    fn span_of(&self, index: usize) -> Span {
        let token = self.token(index);
        Span { file: self.file, start: token.start, end: token.end }
    }

    fn span(&self) -> Span {
        self.span_of(self.position)
    }

    fn previous_span(&self) -> Span {
        self.span_of(self.position.saturating_sub(1))
    }

    /// From `start` to the end of the last token taken.
    fn since(&self, start: Span) -> Span {
        Span { end: self.previous_span().end.max(start.start), ..start }
    }

    fn source(&self, span: Span) -> &'a str {
        &self.text[span.start as usize..span.end as usize]
    }

    fn at_word(&self, ahead: usize, word: &str) -> bool {
        self.source(self.span_of(self.position + ahead)) == word
    }

    fn advance(&mut self) -> Span {
        let span = self.span();
        self.position += usize::from(!self.at(Kind::End));
        span
    }

    fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.advance();
        }
        found
    }

    /// `place` completes the message, as in "after the condition".
    fn expect(&mut self, kind: Kind, place: &str) -> Parsed<()> {
        if self.eat(kind) { Ok(()) } else { Err(self.expected(&format!("'{}' {place}", kind.spelling()))) }
    }

    /// Parses with `production` if `kind` is there to introduce it.
    fn after<T>(&mut self, kind: Kind, production: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<Option<T>> {
        self.eat(kind).then(|| production(self)).transpose()
    }

    /// Takes any token as a name.
    fn take_name(&mut self) -> Name {
        let span = self.advance();
        Name { symbol: Symbol::from(self.source(span)), span }
    }

    fn name(&mut self, what: &str) -> Parsed<Name> {
        if self.at(Kind::Name) { Ok(self.take_name()) } else { Err(self.expected(what)) }
    }

    fn optional_name(&mut self) -> Option<Name> {
        self.at(Kind::Name).then(|| self.take_name())
    }

    /// A name after a dot, where keywords are not reserved.
    fn member_name(&mut self) -> Parsed<Name> {
        if self.peek().is_keyword() { Ok(self.take_name()) } else { self.name("a name after '.'") }
    }

    /// One or more items with commas between them.
    fn separated<T>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat(Kind::Comma) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Any number of items with commas between or after them, and then `closer`.
    fn list_until<T>(&mut self, closer: Kind, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(closer) {
            items.push(item(self)?);
            if !self.eat(Kind::Comma) && !self.at(closer) {
                return Err(self.expected(&format!("',' or '{}'", closer.spelling())));
            }
        }
        Ok(items)
    }

    /// As `list_until`, with at least one item.
    fn items_until<T>(&mut self, closer: Kind, what: &str, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        if self.at(closer) { Err(self.expected(what)) } else { self.list_until(closer, item) }
    }

    /// Every cycle in the grammar passes through here.
    fn nested<T>(&mut self, production: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.nesting == MAX_NESTING {
            return Err(self.give_up(format!("code is nested more than {MAX_NESTING} levels deep")));
        }
        let siblings = std::mem::take(&mut self.height);
        self.nesting += 1;
        let parsed = production(self);
        self.nesting -= 1;
        self.height = siblings.max(self.height + 1);
        parsed
    }

    /// Accounts for a node that a loop, not a recursive call, puts above the tree so far.
    fn lengthen_chain(&mut self) -> Parsed<()> {
        self.height += 1;
        if self.height + self.nesting > MAX_TREE_DEPTH {
            return Err(self.give_up(format!("a chain of operations or branches is more than {MAX_TREE_DEPTH} long")));
        }
        Ok(())
    }
}

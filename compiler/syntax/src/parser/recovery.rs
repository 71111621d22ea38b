//! Reporting errors, and finding the next statement after one.

use super::{Parsed, Parser, Reported};
use crate::token::Kind;
use crate::{Diagnostic, Severity, Span};

const MAX_ERRORS: usize = 100;

impl Parser<'_> {
    /// The diagnostics in source order.
    pub fn finish(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span);
        if let Some(first_hidden) = self.diagnostics.get(MAX_ERRORS) {
            let summary = Diagnostic::new(Severity::Note, first_hidden.span, "further syntax errors are not shown");
            self.diagnostics.truncate(MAX_ERRORS);
            self.diagnostics.push(summary);
        }
        self.diagnostics
    }

    /// Reports a fault in something already parsed. The caller may go on.
    pub(super) fn error(&mut self, span: Span, message: impl Into<String>) -> Reported {
        self.diagnostics.push(Diagnostic::error(span, message));
        Reported
    }

    /// Reports the current token, unless an earlier error explains it.
    pub(super) fn blame_token(&mut self, diagnostic: Diagnostic) -> Reported {
        let follows_invalid = self.token(self.position.saturating_sub(1)).kind == Kind::Invalid;
        if self.blamed != Some(self.position) && !self.at(Kind::Invalid) && !follows_invalid {
            self.diagnostics.push(diagnostic);
        }
        self.blamed = Some(self.position);
        Reported
    }

    pub(super) fn expected(&mut self, what: &str) -> Reported {
        let found = match self.peek() {
            kind @ (Kind::End | Kind::String | Kind::ExternCode | Kind::Invalid) => kind.spelling().to_owned(),
            kind if kind.is_keyword() => format!("the keyword '{}'", kind.spelling()),
            _ => format!("'{}'", self.source(self.span())),
        };
        let span = if self.at(Kind::End) { self.previous_span() } else { self.span() };
        self.blame_token(Diagnostic::error(span, format!("expected {what}, found {found}")))
    }

    /// Reports a limit and abandons the rest of the file.
    pub(super) fn give_up(&mut self, message: String) -> Reported {
        let help = "split it up with variables or procedures";
        self.blame_token(Diagnostic::error(self.span(), message).help(help));
        self.position = self.tokens.len() - 1;
        self.blamed = Some(self.position);
        Reported
    }

    /// A semicolon that is missing at the end of a line or block is reported and taken as written.
    pub(super) fn semicolon(&mut self, after: &str) -> Parsed<()> {
        if self.eat(Kind::Semicolon) {
            return Ok(());
        }
        let ends_line = self.starts_line(self.position) && !self.at(Kind::OpenBrace);
        if !ends_line && !matches!(self.peek(), Kind::CloseBrace | Kind::Else | Kind::End) {
            return Err(self.expected(&format!("';' after {after}")));
        }
        self.blame_token(Diagnostic::error(self.previous_span(), format!("expected ';' after {after}")));
        Ok(())
    }

    /// Takes the `}` for the `{` at `opener`, which only the end of the file can keep from being there.
    pub(super) fn close_brace(&mut self, opener: Span) {
        if !self.eat(Kind::CloseBrace) {
            self.unbalanced_brace(opener, "this '{' is never closed");
        }
    }

    pub(super) fn skip_stray_brace(&mut self) {
        self.unbalanced_brace(self.span(), "this '}' closes nothing");
        self.advance();
    }

    /// After another error the imbalance is most likely its consequence.
    fn unbalanced_brace(&mut self, brace: Span, message: &str) {
        if self.blamed.is_none() {
            self.blame_token(Diagnostic::error(brace, message));
        }
    }

    fn starts_line(&self, index: usize) -> bool {
        index > 0 && self.text[self.token(index - 1).end as usize..self.token(index).start as usize].contains('\n')
    }

    /// Moves past the statement that began at token `start` and failed at the current one.
    ///
    /// The walk begins again from `start` and steps over paired brackets, so it is not misled by what they hold.
    pub(super) fn skip_statement(&mut self, start: usize) {
        let failure = self.position;
        let mut index = start;
        loop {
            let token = self.token(index);
            let is_unread = index >= failure;
            let starts_next = index > start && begins_statement(token.kind) && self.starts_line(index);
            if token.kind == Kind::End || (is_unread && (token.kind == Kind::CloseBrace || starts_next)) {
                break;
            }
            let mut next = token.closer.map_or(index, |closer| closer as usize) + 1;
            let is_block = self.looks_like_block(index);
            if is_unread && is_block && !matches!(self.token(index + 1).kind, Kind::When | Kind::Otherwise) {
                // The body of a faulty header may hold errors of its own.
                self.position = index;
                let _ = self.nested(|parser| parser.block(""));
                next = next.max(self.position);
            }
            index = next;
            let closes_line = token.kind == Kind::OpenBrace && token.closer.is_some() && self.starts_line(index);
            let may_end = token.kind == Kind::Semicolon || is_block || closes_line;
            if may_end && index > failure && !continues_statement(self.token(index).kind) {
                break;
            }
        }
        self.position = index;
    }

    /// Tells the braces of a block from those of a domain or an enum.
    fn looks_like_block(&self, index: usize) -> bool {
        let token = self.token(index);
        let ends_statement =
            |closer| matches!(self.token(closer as usize - 1).kind, Kind::Semicolon | Kind::CloseBrace);
        token.kind == Kind::OpenBrace && token.closer.is_some_and(ends_statement)
    }
}

/// Keywords that at the start of a line almost surely begin a statement.
fn begins_statement(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Var | Config | Proc | Iter | Operator | Record | Class | Union | Enum | Module | Use | Import)
        || matches!(kind, Private | Public | Inline | Override | Extern | Export | Select | When | Otherwise)
}

fn continues_statement(kind: Kind) -> bool {
    use Kind::*;
    matches!(kind, Else | Catch | CloseParen | CloseBracket | Comma | Dot)
}

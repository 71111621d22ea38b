//! Splits text into tokens and pairs their brackets. The values of literals are left to `literal`.

use crate::token::{Kind, Token};
use crate::{Diagnostic, FileId, Span};

/// The last token is `End`. Every `Invalid` token has a diagnostic.
pub fn tokenize(file: FileId, text: &str) -> (Vec<Token>, Vec<Diagnostic>) {
    let at = if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let mut lexer = Lexer { file, text, start: at, at, diagnostics: Vec::new() };
    let mut tokens = Vec::with_capacity(text.len() / 4);
    let mut previous = Kind::Invalid;
    while previous != Kind::End {
        previous = lexer.next(previous);
        tokens.push(Token { kind: previous, start: lexer.start as u32, end: lexer.at as u32, closer: None });
    }
    pair_brackets(&mut tokens);
    (tokens, lexer.diagnostics)
}

/// Braces are trusted over the other brackets, so that one stray parenthesis cannot unpair the blocks around it.
fn pair_brackets(tokens: &mut [Token]) {
    let mut open: Vec<usize> = Vec::new();
    for index in 0..tokens.len() {
        let opener = match tokens[index].kind {
            Kind::OpenParen | Kind::OpenBracket | Kind::OpenBrace => {
                open.push(index);
                continue;
            }
            Kind::CloseParen => Kind::OpenParen,
            Kind::CloseBracket => Kind::OpenBracket,
            Kind::CloseBrace => {
                while open.pop_if(|top| tokens[*top].kind != Kind::OpenBrace).is_some() {}
                Kind::OpenBrace
            }
            _ => continue,
        };
        if let Some(top) = open.pop_if(|top| tokens[*top].kind == opener) {
            tokens[top].closer = Some(index as u32);
        }
    }
}

fn starts_name(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

fn continues_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'$'
}

struct Lexer<'a> {
    file: FileId,
    text: &'a str,
    /// Where the current token starts.
    start: usize,
    at: usize,
    diagnostics: Vec<Diagnostic>,
}

impl Lexer<'_> {
    fn rest(&self) -> &[u8] {
        &self.text.as_bytes()[self.at..]
    }

    /// Zero past the end.
    fn peek(&self, ahead: usize) -> u8 {
        self.text.as_bytes().get(self.at + ahead).copied().unwrap_or(0)
    }

    fn eat(&mut self, prefix: &[u8]) -> bool {
        let found = self.rest().starts_with(prefix);
        if found {
            self.at += prefix.len();
        }
        found
    }

    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() && wanted(bytes[self.at]) {
            self.at += 1;
        }
    }

    /// Moves past the next `closer`, or to the end if there is none.
    fn skip_past(&mut self, closer: &str) -> bool {
        let found = self.text[self.at..].find(closer);
        self.at = found.map_or(self.text.len(), |offset| self.at + offset + closer.len());
        found.is_some()
    }

    /// Reports the first `length` bytes of the current token.
    fn invalid(&mut self, length: usize, message: impl Into<String>) -> Kind {
        let span = Span { file: self.file, start: self.start as u32, end: (self.start + length) as u32 };
        self.diagnostics.push(Diagnostic::error(span, message));
        Kind::Invalid
    }

    fn next(&mut self, previous: Kind) -> Kind {
        loop {
            self.skip_while(|byte| byte.is_ascii_whitespace());
            self.start = self.at;
            return match (self.peek(0), self.peek(1)) {
                _ if self.at == self.text.len() => Kind::End,
                (b'/', b'/') => {
                    self.skip_past("\n");
                    continue;
                }
                (b'/', b'*') => {
                    if self.block_comment() {
                        continue;
                    }
                    self.invalid(2, "unterminated comment")
                }
                (b'"' | b'\'', _) | (b'b' | b'c', b'"' | b'\'') => self.string(),
                (b'0'..=b'9', _) | (b'.', b'0'..=b'9') => self.number(),
                (b'{', _) if previous == Kind::Extern => self.extern_code(),
                (b'?', second) if starts_name(second) => {
                    self.at += 1;
                    self.skip_while(continues_name);
                    Kind::QueryName
                }
                (first, _) if starts_name(first) => self.word(),
                _ => self.punctuation(),
            };
        }
    }

    /// Whether the comment, and each one nested in it, is closed.
    fn block_comment(&mut self) -> bool {
        let mut depth = 0;
        while self.at < self.text.len() {
            if self.eat(b"/*") {
                depth += 1;
            } else if self.eat(b"*/") {
                depth -= 1;
                if depth == 0 {
                    return true;
                }
            } else {
                self.at += 1;
                self.skip_while(|byte| byte != b'/' && byte != b'*');
            }
        }
        false
    }

    fn word(&mut self) -> Kind {
        self.skip_while(continues_name);
        match self.text[self.start..self.at].parse() {
            Ok(Kind::Try) if self.eat(b"!") => Kind::TryBang,
            Ok(Kind::Reduce) if self.eat(b"=") => Kind::ReduceAssign,
            Ok(keyword) => keyword,
            Err(_) => Kind::Name,
        }
    }

    fn punctuation(&mut self) -> Kind {
        let extends = |byte: &&u8| matches!(byte, b'=' | b'<' | b'>' | b'.' | b'*' | b'&' | b'|');
        let longest = 1 + self.rest()[1..].iter().take(2).take_while(extends).count();
        for length in (1..=longest).rev() {
            if let Some(Ok(kind)) = self.text.get(self.at..self.at + length).map(str::parse) {
                self.at += length;
                return kind;
            }
        }
        let character = self.text[self.at..].chars().next().unwrap_or_default();
        self.at += 1;
        self.skip_while(|byte| !byte.is_ascii());
        self.invalid(character.len_utf8(), format!("unexpected character {character:?}"))
    }

    fn number(&mut self) -> Kind {
        let is_digit = |byte: u8, radix| char::from(byte).is_digit(radix);
        let radix = match (self.peek(0), self.peek(1).to_ascii_lowercase(), self.peek(2)) {
            (b'0', b'x', b'.') if is_digit(self.peek(3), 16) => 16,
            (b'0', b'x', digit) if is_digit(digit, 16) => 16,
            (b'0', b'o', digit) if is_digit(digit, 8) => 8,
            (b'0', b'b', digit) if is_digit(digit, 2) => 2,
            _ => 10,
        };
        if radix != 10 {
            self.at += 2;
        }
        self.skip_while(|byte| byte == b'_' || is_digit(byte, radix));
        let whole_end = self.at;
        if radix >= 10 {
            let marker = if radix == 16 { b'p' } else { b'e' };
            // The dot is part of `1.5` and `1.e3`, but not of `1..n` or `1.foo`.
            if self.peek(0) == b'.' && (is_digit(self.peek(1), radix) || self.is_exponent(1, marker)) {
                self.at += 1;
                self.skip_while(|byte| byte == b'_' || is_digit(byte, radix));
            }
            if self.is_exponent(0, marker) {
                self.at += 2;
                self.skip_while(|byte| byte == b'_' || byte.is_ascii_digit());
            }
        }
        let kind = if self.at == whole_end { Kind::Int } else { Kind::Real };
        if self.eat(b"i") { Kind::Imag } else { kind }
    }

    fn is_exponent(&self, ahead: usize, marker: u8) -> bool {
        let sign = usize::from(matches!(self.peek(ahead + 1), b'+' | b'-'));
        self.peek(ahead).to_ascii_lowercase() == marker && self.peek(ahead + 1 + sign).is_ascii_digit()
    }

    fn string(&mut self) -> Kind {
        self.skip_while(starts_name);
        let opening = self.at + 1 - self.start;
        let triple = if self.peek(0) == b'"' { "\"\"\"" } else { "'''" };
        let is_closed = if self.eat(triple.as_bytes()) { self.skip_past(triple) } else { self.quoted() };
        if is_closed { Kind::String } else { self.invalid(opening, "unterminated string literal") }
    }

    /// Whether the quote here is closed on its line.
    fn quoted(&mut self) -> bool {
        let quote = self.peek(0);
        self.at += 1;
        loop {
            self.skip_while(|byte| byte != quote && byte != b'\\' && byte != b'\n');
            if !self.eat(b"\\") {
                return self.eat(&[quote]);
            }
            if !self.eat(b"\r\n") && self.at < self.text.len() {
                self.at += 1;
            }
        }
    }

    /// C text, up to the brace that matches the one here.
    fn extern_code(&mut self) -> Kind {
        let mut depth = 0;
        while self.at < self.text.len() {
            if self.eat(b"//") {
                self.skip_past("\n");
            } else if self.eat(b"/*") {
                self.skip_past("*/");
            } else if matches!(self.peek(0), b'"' | b'\'') {
                self.quoted();
            } else {
                depth += i32::from(self.peek(0) == b'{') - i32::from(self.peek(0) == b'}');
                self.at += 1;
                if depth == 0 {
                    return Kind::ExternCode;
                }
            }
        }
        self.invalid(1, "unterminated extern block")
    }
}

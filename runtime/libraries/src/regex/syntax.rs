//! Rewrites a pattern from RE2's syntax, which is Chapel's, to that of `regex_syntax`.
//!
//! The two look alike but differ in many corners: `\d`, `\s`, `\w` and `\b` are ASCII in RE2; it has `\Q`, `\C` and
//! octal; a stray `{` is a literal, as are `\<`, and `[`, `&&`, `--` and `~~` in a class. So each piece is read by RE2's
//! rules and written in a form that has one meaning.

use std::fmt::Write;

use regex_syntax::ast::ClassAsciiKind;
use regex_syntax::hir::Hir;
use regex_syntax::{Error, ParserBuilder};

const MOST_REPEATS: u32 = 1000;

/// As `_RegexOptions` in Chapel.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Options {
    /// Otherwise each byte of the pattern and of the text is a character.
    pub unicode: bool,
    posix: bool,
    literal: bool,
    no_capture: bool,
    ignore_case: bool,
    multi_line: bool,
    dot_all: bool,
    non_greedy: bool,
}

type Step<T = ()> = Result<T, String>;

pub fn parse(source: &[u8], options: &Options) -> Step<Hir> {
    let source: String = if options.unicode {
        str::from_utf8(source).map_err(|_| "invalid UTF-8")?.into()
    } else {
        source.iter().copied().map(char::from).collect()
    };
    let mut rewriter = Rewriter { options, rest: &source, piece: &source, out: String::new() };
    if options.literal {
        source.chars().try_for_each(|character| rewriter.literal(character))?;
    } else {
        rewriter.pattern()?;
    }
    let mut parser = ParserBuilder::new();
    parser.unicode(options.unicode).utf8(false).case_insensitive(options.ignore_case).multi_line(options.multi_line);
    parser.dot_matches_new_line(options.dot_all).swap_greed(options.non_greedy);
    parser.build().parse(&rewriter.out).map_err(|error| match error {
        Error::Parse(error) => error.kind().to_string(),
        Error::Translate(error) => error.kind().to_string(),
        error => error.to_string(),
    })
}

struct Rewriter<'a> {
    options: &'a Options,
    rest: &'a str,
    /// What `rest` was when the present piece began.
    piece: &'a str,
    out: String,
}

impl<'a> Rewriter<'a> {
    fn next(&mut self) -> Option<char> {
        let character = self.rest.chars().next()?;
        self.rest = &self.rest[character.len_utf8()..];
        Some(character)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// For what POSIX lacks.
    fn eat_extension(&mut self, prefix: &str) -> bool {
        !self.options.posix && self.eat(prefix)
    }

    /// Also consumes `end`.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (before, after) = self.rest.split_once(end)?;
        self.rest = after;
        Some(before)
    }

    fn mistake(&self, what: &str) -> String {
        format!("{what}: {}", &self.piece[..self.piece.len() - self.rest.len()])
    }

    fn literal(&mut self, character: char) -> Step {
        let code = u32::from(character);
        _ = match code {
            // Outside Unicode mode, only this form names a byte.
            ..=0xff => write!(self.out, r"\x{code:02x}"),
            _ if self.options.unicode => write!(self.out, r"\x{{{code:x}}}"),
            _ => return Err(self.mistake("invalid escape sequence")),
        };
        Ok(())
    }

    fn pattern(&mut self) -> Step {
        let (source, mut depth, mut follows_repetition) = (self.rest, 0usize, false);
        while !self.rest.is_empty() {
            if !follows_repetition {
                self.piece = self.rest;
            }
            if let Some(repetition) = self.repetition()? {
                if follows_repetition && !self.options.posix {
                    return Err(self.mistake("bad repetition operator"));
                }
                if self.out.is_empty() || self.out.ends_with(['(', '|', ':']) {
                    return Err(self.mistake("no argument for repetition operator"));
                }
                self.out += &repetition;
                follows_repetition = true;
                continue;
            }
            (self.piece, follows_repetition) = (self.rest, false);
            if self.eat("(") {
                depth += usize::from(self.group()?);
            } else if self.eat(")") {
                depth = depth.checked_sub(1).ok_or_else(|| format!("unexpected ): {source}"))?;
                self.out.push(')');
            } else {
                self.atom()?;
            }
        }
        if depth == 0 { Ok(()) } else { Err(format!("missing ): {source}")) }
    }

    /// Always in braces, so that POSIX's `a*?` is not taken for a lazy repetition.
    fn repetition(&mut self) -> Step<Option<String>> {
        let counts = [("*", (0, None)), ("+", (1, None)), ("?", (0, Some(1)))];
        let counts = counts.into_iter().find(|(sign, _)| self.eat(sign)).map(|(_, counts)| counts);
        let Some((least, most)) = counts.or_else(|| self.counts()) else { return Ok(None) };
        let laziness = if self.eat_extension("?") { "?" } else { "" };
        if !(least..=MOST_REPEATS).contains(&most.unwrap_or(least)) {
            return Err(self.mistake("invalid repetition size"));
        }
        Ok(Some(format!("{{{least},{}}}{laziness}", most.map(|most| most.to_string()).unwrap_or_default())))
    }

    /// `{n}`, `{n,}` or `{n,m}`.
    fn counts(&mut self) -> Option<(u32, Option<u32>)> {
        let number = |digits: &str| digits.parse().ok().filter(|number: &u32| number.to_string() == digits);
        let (inside, rest) = self.rest.strip_prefix('{')?.split_once('}')?;
        let (least, most) = inside.split_once(',').unwrap_or((inside, inside));
        let counts = (number(least)?, if most.is_empty() { None } else { Some(number(most)?) });
        self.rest = rest;
        Some(counts)
    }

    /// Follows a `(`. Returns whether it opens a group, and does not only set flags.
    fn group(&mut self) -> Step<bool> {
        let looks_behind = self.rest.starts_with("?<=") || self.rest.starts_with("?<!");
        if !looks_behind && (self.eat_extension("?P<") || self.eat_extension("?<")) {
            // Chapel cannot ask for a group by name.
            let is_name = |name: &&str| !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || c == '_');
            self.until(">").filter(is_name).ok_or_else(|| self.mistake("invalid named capture group"))?;
        } else if self.eat_extension("?") {
            self.out += "(?";
            loop {
                let next = self.next().filter(|&next| "imsU-:)".contains(next));
                let next = next.ok_or_else(|| self.mistake("invalid or unsupported Perl syntax"))?;
                self.out.push(next);
                if matches!(next, ':' | ')') {
                    return Ok(next == ':');
                }
            }
        }
        self.out += if self.options.no_capture { "(?:" } else { "(" };
        Ok(true)
    }

    fn atom(&mut self) -> Step {
        const SPECIALS: [(&str, &str); 5] =
            [(r"\A", r"\A"), (r"\z", r"\z"), (r"\b", r"(?-u:\b)"), (r"\B", r"(?-u:\B)"), (r"\C", "(?s-u:.)")];
        if let Some(same) = [".", "^", "$", "|"].into_iter().find(|sign| self.eat(sign)) {
            self.out += same;
        } else if let Some((_, special)) = SPECIALS.into_iter().find(|(sign, _)| self.eat_extension(sign)) {
            self.out += special;
        } else if self.eat_extension(r"\Q") {
            let quoted = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
            quoted.chars().try_for_each(|character| self.literal(character))?;
        } else if self.eat("[") {
            self.class()?;
        } else if !self.escaped_class()? {
            let character = self.character()?;
            self.literal(character)?;
        }
        Ok(())
    }

    /// Follows a `[`.
    fn class(&mut self) -> Step {
        let opening = if self.eat("^") { "[^" } else { "[" };
        self.out += opening;
        let (start, mut is_first) = (self.piece, true);
        while std::mem::take(&mut is_first) || !self.eat("]") {
            if self.rest.is_empty() {
                return Err(format!("missing ]: {start}"));
            }
            self.piece = self.rest;
            if !self.named_class()? && !self.escaped_class()? {
                self.range()?;
            }
        }
        self.out.push(']');
        Ok(())
    }

    fn range(&mut self) -> Step {
        let low = self.character()?;
        let is_range = self.rest.len() > 1 && !self.rest.starts_with("-]") && self.eat("-");
        let high = if is_range { self.character()? } else { low };
        if high < low {
            return Err(self.mistake("invalid character class range"));
        }
        self.literal(low)?;
        self.out.push('-');
        self.literal(high)
    }

    /// Such as `[:alpha:]`.
    fn named_class(&mut self) -> Step<bool> {
        let Some((name, rest)) = self.rest.strip_prefix("[:").and_then(|rest| rest.split_once(":]")) else {
            return Ok(false);
        };
        self.rest = rest;
        ClassAsciiKind::from_name(name.strip_prefix('^').unwrap_or(name))
            .ok_or_else(|| self.mistake("invalid character class range"))?;
        _ = write!(self.out, "[:{name}:]");
        Ok(true)
    }

    /// Such as `\d` or `\p{Greek}`. What it writes is as good inside a class as outside.
    fn escaped_class(&mut self) -> Step<bool> {
        for (plain, negated, members) in
            [(r"\d", r"\D", "0-9"), (r"\s", r"\S", r"\t\n\f\r "), (r"\w", r"\W", "0-9A-Za-z_")]
        {
            if let Some(is_negated) = self.either(plain, negated) {
                _ = write!(self.out, "[{}{members}]", if is_negated { "^" } else { "" });
                return Ok(true);
            }
        }
        let Some(is_negated) = self.either(r"\p", r"\P") else { return Ok(false) };
        let name = if self.eat("{") { self.until("}").map(String::from) } else { self.next().map(String::from) };
        let name = name.unwrap_or_default();
        let (is_negated, name) = name.strip_prefix('^').map_or((is_negated, &*name), |name| (!is_negated, name));
        if name.is_empty() || !name.chars().all(|c| c.is_ascii_alphabetic() || c == '_') {
            return Err(self.mistake("invalid character class range"));
        }
        _ = write!(self.out, r"\{}{{{name}}}", if is_negated { 'P' } else { 'p' });
        Ok(true)
    }

    /// Whether the one that comes next is the second.
    fn either(&mut self, first: &str, second: &str) -> Option<bool> {
        if self.eat_extension(first) { Some(false) } else { self.eat_extension(second).then_some(true) }
    }

    /// One character, which may be escaped.
    fn character(&mut self) -> Step<char> {
        let is_escaped = self.eat("\\");
        let character = self.next().ok_or(r"trailing \")?;
        if is_escaped {
            self.escape(character).ok_or_else(|| self.mistake("invalid escape sequence"))
        } else {
            Ok(character)
        }
    }

    fn escape(&mut self, first: char) -> Option<char> {
        let is_octal = |character: char| character.is_digit(8);
        match first {
            'a' => Some('\x07'),
            'f' => Some('\x0c'),
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            'v' => Some('\x0b'),
            // One digit alone would be a back-reference.
            '0'..='7' if first == '0' || self.rest.starts_with(is_octal) => {
                let count = self.rest.chars().take(2).take_while(|&next| is_octal(next)).count();
                let (digits, rest) = self.rest.split_at(count);
                self.rest = rest;
                code_point(&format!("{first}{digits}"), 8)
            }
            'x' if self.eat("{") => code_point(self.until("}")?, 16),
            'x' => code_point(&String::from_iter([self.next()?, self.next()?]), 16),
            _ => Some(first).filter(|sign| sign.is_ascii() && !sign.is_ascii_alphanumeric()),
        }
    }
}

fn code_point(digits: &str, radix: u32) -> Option<char> {
    char::from_u32(u32::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?)
}

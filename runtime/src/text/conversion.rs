//! The format strings of `writef` and `readf`.

use super::failure::{Failure, Outcome};
use super::real::Notation;

/// Keeps a mistaken `*` argument from asking for all of memory.
const MAX_WIDTH: usize = 1 << 24;
/// The most that Rust's formatting takes.
const MAX_PRECISION: usize = u16::MAX as usize;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    /// `%?`, and the arguments of `write` and `read`.
    #[default]
    Value,
    Number,
    /// `%{##.##}`
    Picture,
    Signed,
    Unsigned,
    Real,
    Imag,
    Complex,
    Character,
    Text,
    Quoted,
}

impl Kind {
    #[inline]
    fn of_letter(letter: u8) -> Option<Kind> {
        Some(match letter {
            b'?' => Kind::Value,
            b'n' => Kind::Number,
            b'i' => Kind::Signed,
            b'u' => Kind::Unsigned,
            b'r' => Kind::Real,
            b'm' => Kind::Imag,
            b'z' => Kind::Complex,
            b'c' => Kind::Character,
            b's' => Kind::Text,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Align {
    Left,
    Centre,
    #[default]
    Right,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Conversion {
    pub kind: Kind,
    pub width: Option<usize>,
    pub precision: Option<usize>,
    pub align: Align,
    pub zero_padded: bool,
    /// What precedes a number that is not negative.
    pub plus: Option<char>,
    /// `@`: a base's prefix, or a complex number as a pair.
    pub alternate: bool,
    /// `%{##.}`
    pub trailing_point: bool,
    pub radix: Option<u32>,
    pub uppercase: bool,
    pub notation: Notation,
    pub quotes: [u8; 2],
    /// Which of the width, the precision and the quote still wait for an argument.
    starred: [bool; 3],
}

impl Conversion {
    pub fn with_precision(precision: Option<usize>) -> Self {
        Self { precision, ..Self::default() }
    }

    pub fn has_star(&self) -> bool {
        self.starred.contains(&true)
    }

    /// Gives the first `*` its argument.
    pub fn fill_star(&mut self, value: i128) -> Outcome {
        let star = self.starred.iter().position(|&starred| starred).expect("the caller saw a star");
        self.starred[star] = false;
        let size = usize::try_from(value.unsigned_abs()).unwrap_or(usize::MAX);
        match star {
            0 if value < 0 => (self.width, self.align) = (Some(size), Align::Left),
            0 => self.width = Some(size),
            1 => self.precision = (value >= 0).then_some(size),
            _ => self.quotes = [value as u8; 2],
        }
        self.check_limits()
    }

    fn check_limits(&self) -> Outcome {
        if self.width > Some(MAX_WIDTH) || self.precision > Some(MAX_PRECISION) {
            return Err(Failure::invalid("the width or precision of a conversion is too large"));
        }
        Ok(())
    }
}

/// What is left of a format string.
pub struct Format<'a> {
    rest: &'a [u8],
    /// A conversion that has been parsed and has not had its value.
    pub pending: Option<Conversion>,
    /// How many arguments have been matched.
    pub arguments: usize,
}

impl<'a> Format<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { rest: text, pending: None, arguments: 0 }
    }

    /// Hands the text before the next conversion to `literal`, and makes that conversion pending.
    fn advance(&mut self, mut literal: impl FnMut(&[u8]) -> Outcome) -> Outcome {
        while self.pending.is_none() && !self.rest.is_empty() {
            if let [b'%', escaped @ (b'%' | b'#'), rest @ ..] = self.rest {
                self.rest = rest;
                literal(&[*escaped])?;
            } else if let [b'%', letter, rest @ ..] = self.rest
                && let Some(kind) = Kind::of_letter(*letter)
            {
                (self.rest, self.pending) = (rest, Some(Conversion { kind, ..Conversion::default() }));
            } else if self.rest[0] == b'%' {
                let start = self.rest;
                let conversion = self.conversion().ok_or_else(|| {
                    let text = String::from_utf8_lossy(&start[..start.len() - self.rest.len()]);
                    Failure::invalid(format!("'{}' is not a supported conversion", text.trim_end()))
                })?;
                conversion.check_limits()?;
                self.pending = Some(conversion);
            } else {
                literal(self.take_while(|byte| byte != b'%'))?;
            }
        }
        Ok(())
    }

    /// The conversion of the next argument, which stays pending.
    pub fn next(&mut self, literal: impl FnMut(&[u8]) -> Outcome) -> Outcome<&mut Conversion> {
        self.advance(literal)?;
        self.pending.as_mut().ok_or_else(|| Failure::invalid("too many arguments for the format string"))
    }

    pub fn finish(&mut self, literal: impl FnMut(&[u8]) -> Outcome) -> Outcome {
        self.advance(literal)?;
        self.pending.map_or(Ok(()), |_| Err(Failure::invalid("too few arguments for the format string")))
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let (taken, rest) = self.rest.split_at(self.rest.iter().take_while(|&&byte| wanted(byte)).count());
        self.rest = rest;
        taken
    }

    fn take(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    #[inline(always)]
    fn take_any(&mut self, choices: &[u8]) -> Option<u8> {
        self.rest.first().filter(|byte| choices.contains(byte))?;
        self.take()
    }

    fn eat(&mut self, byte: u8) -> bool {
        self.take_any(&[byte]).is_some()
    }

    /// A width or a precision, and whether it is `*`.
    fn size(&mut self) -> (Option<usize>, bool) {
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        let push = |size: usize, digit: &u8| size.saturating_mul(10).saturating_add((digit - b'0').into());
        let starred = digits.is_empty() && !self.rest.starts_with(b"*S") && self.eat(b'*');
        ((!digits.is_empty()).then(|| digits.iter().fold(0, push)), starred)
    }

    fn conversion(&mut self) -> Option<Conversion> {
        self.eat(b'%');
        let braced = self.eat(b'{');
        let pictured = braced && (self.rest.starts_with(b"#") || self.rest.starts_with(b".#"));
        let conversion = if pictured { self.picture() } else { self.specifier(braced)? };
        (!braced || self.eat(b'}')).then_some(conversion)
    }

    fn picture(&mut self) -> Conversion {
        let whole = self.take_while(|byte| byte == b'#').len();
        let point = self.eat(b'.');
        let places = self.take_while(|byte| byte == b'#').len();
        Conversion {
            kind: Kind::Picture,
            width: Some(whole + usize::from(point) + places),
            notation: Notation::Decimal,
            trailing_point: point && places == 0,
            ..Conversion::with_precision(Some(places))
        }
    }

    fn specifier(&mut self, braced: bool) -> Option<Conversion> {
        let mut result = Conversion::default();
        while let Some(flag) = self.take_any(b"<-^>0+ @") {
            match flag {
                b'<' | b'-' => result.align = Align::Left,
                b'^' => result.align = Align::Centre,
                b'>' => result.align = Align::Right,
                b'0' => result.zero_padded = true,
                b'@' => result.alternate = true,
                sign => result.plus = result.plus.max(Some(sign.into())),
            }
        }
        (result.width, result.starred[0]) = self.size();
        if self.eat(b'.') {
            (result.precision, result.starred[1]) = self.size();
        }
        if let Some(base) = self.take_any(b"dxXob") {
            result.radix = Some(super::number::prefix_radix(base).unwrap_or(10));
            result.uppercase = base == b'X';
            result.notation = Notation::Decimal;
        }
        if let Some(exponent) = self.take_any(b"eE") {
            result.uppercase |= exponent == b'E';
            result.notation = Notation::Exponential;
        }
        result.kind = match self.take()? {
            letter if let Some(kind) = Kind::of_letter(letter) => kind,
            b'S' => {
                result.quotes = [b'"'; 2];
                Kind::Quoted
            }
            open if open.is_ascii() && self.eat(b'S') => {
                let close = if braced && !self.rest.starts_with(b"}") { self.take()? } else { open };
                (result.quotes, result.starred[2]) = ([open, close], open == b'*');
                Kind::Quoted
            }
            _ => return None,
        };
        if result.kind == Kind::Number {
            result.notation = Notation::General;
        }
        result.alternate |= result.kind == Kind::Number && result.radix.is_some_and(|radix| radix != 10);
        Some(result)
    }
}

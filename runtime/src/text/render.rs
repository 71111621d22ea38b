//! Formats one value by one conversion.

use super::conversion::{Align, Conversion, Kind};
use super::number;
use super::real::{hexadecimal, magnitude};
use super::string::{items, length, offset, push_character};
use std::fmt::Write;

#[derive(Clone, Copy, Debug)]
pub enum Value<'a> {
    Bool(bool),
    Integer(i128),
    Real(f64),
    Imag(f64),
    Complex(f64, f64),
    Text(&'a [u8]),
}

impl Value<'_> {
    pub fn integer(self) -> Option<i128> {
        match self {
            Self::Bool(value) => Some(value.into()),
            Self::Integer(value) => Some(value),
            Self::Text(text) => str::from_utf8(text).ok()?.parse().ok(),
            _ => self.real().filter(|value| value.is_finite()).map(|value| value as i128),
        }
    }

    fn real(self) -> Option<f64> {
        match self {
            Self::Bool(_) | Self::Integer(_) => self.integer().map(|value| value as f64),
            Self::Real(value) | Self::Imag(value) | Self::Complex(value, _) => Some(value),
            Self::Text(text) => number::real(str::from_utf8(text).ok()?, 64),
        }
    }

    /// This value cast to the type that `kind` prints.
    fn cast(self, kind: Kind) -> Option<Self> {
        Some(match (kind, self) {
            (Kind::Number | Kind::Picture, Self::Text(_)) => return None,
            (Kind::Signed, _) | (Kind::Number | Kind::Picture, Self::Bool(_)) => Self::Integer(self.integer()?),
            (Kind::Unsigned, _) => Self::Integer((self.integer()? as u64).into()),
            (Kind::Real, _) => Self::Real(self.real()?),
            (Kind::Imag, Self::Complex(_, im)) => Self::Imag(im),
            (Kind::Imag, _) => Self::Imag(self.real()?),
            (Kind::Complex, Self::Complex(..)) => self,
            (Kind::Complex, Self::Imag(im)) => Self::Complex(0.0, im),
            (Kind::Complex, _) => Self::Complex(self.real()?, 0.0),
            _ => self,
        })
    }
}

/// Appends `value`, or returns `None` if the conversion does not take its type. `scratch` saves allocations.
pub fn render(value: Value, style: &Conversion, scratch: &mut String, out: &mut Vec<u8>) -> Option<()> {
    let start = out.len();
    // Where zeros go, if they may pad this value.
    let mut digits_start = None;
    scratch.clear();
    match (style.kind, value.cast(style.kind)?) {
        (Kind::Character, Value::Text(text)) => out.extend_from_slice(items(text, true).next()?),
        (Kind::Character, _) => push_character(char::from_u32(value.integer()?.try_into().ok()?)?, out),
        (Kind::Quoted, Value::Text(text)) => quote(text, style, out),
        (Kind::Text, Value::Text(text)) => {
            out.extend_from_slice(&text[..style.precision.map_or(text.len(), |columns| offset(text, columns))])
        }
        (Kind::Text | Kind::Quoted, _) => {
            let mut text = Vec::new();
            render(value, &Conversion::default(), scratch, &mut text)?;
            return render(Value::Text(&text), style, scratch, out);
        }
        (_, Value::Text(text)) => out.extend_from_slice(text),
        (_, Value::Bool(value)) => scratch.push_str(if value { "true" } else { "false" }),
        (_, Value::Integer(value)) => digits_start = Some(integer(value, style, scratch)),
        (_, Value::Real(value)) => digits_start = Some(real(value, style, scratch)?),
        (_, Value::Imag(value)) => {
            digits_start = Some(real(value, style, scratch)?);
            scratch.push('i');
        }
        (_, Value::Complex(re, im)) => complex(re, im, style, scratch)?,
    }
    out.extend_from_slice(scratch.as_bytes());
    if let Some(width) = style.width {
        let room = width.saturating_sub(length(&out[start..]));
        let (at, fill, before) = match (style.align, digits_start) {
            (Align::Right, Some(digits)) if style.zero_padded => (start + digits, b'0', room),
            (Align::Right, _) => (start, b' ', room),
            (Align::Centre, _) => (start, b' ', room / 2),
            (Align::Left, _) => (start, b' ', 0),
        };
        out.splice(at..at, std::iter::repeat_n(fill, before));
        out.resize(out.len() + room - before, b' ');
    }
    Some(())
}

/// Appends a number's sign and base, and returns where its digits start.
fn prefix(negative: bool, style: &Conversion, out: &mut String) -> usize {
    out.extend(if negative { Some('-') } else { style.plus });
    out.push_str(match style.radix.filter(|_| style.alternate) {
        Some(16) if style.uppercase => "0X",
        Some(16) => "0x",
        Some(8) => "0o",
        Some(2) => "0b",
        _ => "",
    });
    out.len()
}

fn integer(value: i128, style: &Conversion, out: &mut String) -> usize {
    let digits_start = prefix(value < 0, style, out);
    let size = value.unsigned_abs() as u64;
    _ = match style.radix {
        Some(16) if style.uppercase => write!(out, "{size:X}"),
        Some(16) => write!(out, "{size:x}"),
        Some(8) => write!(out, "{size:o}"),
        Some(2) => write!(out, "{size:b}"),
        _ => out.write_str(itoa::Buffer::new().format(size)),
    };
    let places = style.precision.filter(|_| style.kind != Kind::Value).unwrap_or(0);
    if places > 0 || style.trailing_point {
        _ = write!(out, ".{:0<places$}", "");
    }
    digits_start
}

fn real(value: f64, style: &Conversion, out: &mut String) -> Option<usize> {
    let start = prefix(value.is_sign_negative() && !value.is_nan(), style, out);
    match style.radix {
        Some(2 | 8) => return None,
        Some(16) if value.is_finite() => hexadecimal(value, style.precision, out),
        _ => magnitude(value, style.notation, style.precision, out),
    }
    if out[start..].bytes().all(|byte| byte.is_ascii_digit()) {
        out.push_str(match style.kind {
            Kind::Value => ".0",
            _ if style.trailing_point => ".",
            _ => "",
        });
    }
    if style.uppercase {
        out[start..].make_ascii_uppercase();
    }
    Some(start)
}

fn complex(re: f64, im: f64, style: &Conversion, out: &mut String) -> Option<()> {
    let mut part = *style;
    part.alternate = false;
    if style.alternate {
        out.push('(');
        real(re, &part, out)?;
        out.push(',');
        real(im, &part, out)?;
        out.push(')');
    } else if re.is_nan() || im.is_nan() {
        real(f64::NAN, &part, out)?;
    } else {
        real(re, &part, out)?;
        out.push_str(if im.is_sign_negative() { " - " } else { " + " });
        part.plus = None;
        real(im.abs(), &part, out)?;
        out.push('i');
    }
    Some(())
}

/// A precision counts the quotes, and the dots that follow a text cut short.
fn quote(text: &[u8], style: &Conversion, out: &mut Vec<u8>) {
    let [open, close] = style.quotes;
    let escaped = |item: &[u8]| item == [close] || item == b"\\";
    let columns = |item: &[u8]| 1 + usize::from(escaped(item));
    let limit = style.precision.filter(|&limit| 2 + items(text, true).map(columns).sum::<usize>() > limit);
    let mut used = 5;
    out.push(open);
    for item in items(text, true) {
        used += columns(item);
        if limit.is_some_and(|limit| used > limit) {
            break;
        }
        out.extend(escaped(item).then_some(b'\\'));
        out.extend_from_slice(item);
    }
    out.push(close);
    out.extend(limit.map_or("", |_| "...").bytes());
}

/// Appends `value` as `writeln` shows it.
pub fn format_real(value: f64, out: &mut String) {
    real(value, &Conversion::default(), out);
}

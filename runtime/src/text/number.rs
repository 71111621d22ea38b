//! Parses scalars, for casts from strings, configs and readers; and gives the digits of integers.

use super::string::slice;
use std::ffi::CString;
use std::fmt;

/// A Chapel scalar type. Complex widths count both parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Bool,
    Int(u32),
    Uint(u32),
    Real(u32),
    Imag(u32),
    Complex(u32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Integer(i128),
    /// The real and imaginary parts.
    Parts(f64, f64),
}

impl Scalar {
    /// From the result of `_scalarCode` in Chapel: a kind, times 256, plus a width.
    pub fn from_code(code: i64) -> Self {
        let bits = code as u32 % 256;
        match code / 256 {
            0 => Self::Bool,
            1 => Self::Int(bits),
            2 => Self::Uint(bits),
            3 => Self::Real(bits),
            4 => Self::Imag(bits),
            _ => Self::Complex(bits),
        }
    }

    pub fn holds(self, value: i128) -> bool {
        match self {
            Self::Bool => matches!(value, 0 | 1),
            Self::Int(bits) => matches!(value >> (bits - 1), 0 | -1),
            Self::Uint(bits) => value >> bits == 0,
            _ => true,
        }
    }

    /// The whole of `text`, white space aside, as a value of this type.
    #[inline]
    pub fn parse(self, text: &[u8]) -> Option<Number> {
        match (self, plain_integer(text)) {
            (Self::Int(_) | Self::Uint(_), Some((value, end))) if end == text.len() => {
                self.holds(value.into()).then_some(Number::Integer(value.into()))
            }
            _ => self.parse_any(text),
        }
    }

    fn parse_any(self, text: &[u8]) -> Option<Number> {
        let text = str::from_utf8(text).ok()?.trim();
        let joined;
        let text = if text.contains('_') && !text.starts_with('_') && self != Self::Bool {
            joined = text.replace('_', "");
            &joined
        } else {
            text
        };
        Some(match self {
            Self::Bool => Number::Integer(text.parse::<bool>().ok()?.into()),
            Self::Int(_) | Self::Uint(_) => Number::Integer(integer(text).filter(|&value| self.holds(value))?),
            Self::Real(bits) => Number::Parts(real(text, bits)?, 0.0),
            Self::Imag(bits) => Number::Parts(0.0, real(text.strip_suffix('i')?, bits)?),
            Self::Complex(bits) => complex(text, bits / 2)?,
        })
    }

    /// Converts `number` and writes it to a variable of this type.
    #[inline]
    pub unsafe fn store(self, number: Number, into: *mut u8) {
        let (whole, re, im) = match number {
            Number::Integer(value) if matches!(self, Self::Int(_) | Self::Uint(_)) => (value, 0.0, 0.0),
            Number::Integer(value) => (value, value as f64, 0.0),
            Number::Parts(re, im) => (re as i128, re, im),
        };
        unsafe {
            match self {
                Self::Bool => into.write((whole != 0).into()),
                Self::Int(64) | Self::Uint(64) => into.cast::<u64>().write(whole as u64),
                Self::Int(bits) | Self::Uint(bits) => into.copy_from(whole.to_le_bytes().as_ptr(), bits as usize / 8),
                Self::Real(32) => into.cast::<f32>().write(re as f32),
                Self::Real(_) => into.cast::<f64>().write(re),
                Self::Imag(bits) => Self::Real(bits).store(Number::Parts(im, 0.0), into),
                Self::Complex(64) => into.cast::<[f32; 2]>().write([re as f32, im as f32]),
                Self::Complex(_) => into.cast::<[f64; 2]>().write([re, im]),
            }
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// The digits of a number that has at most eight and no sign, padded with NULs, and how many they are. They are made in
/// a register, since a processor is slow to read back as a whole what `itoa` has just stored in pairs.
#[inline(always)]
pub fn short_digits(value: i128) -> Option<([u8; 8], usize)> {
    let value = u64::try_from(value).ok().filter(|&value| value < 100_000_000)?;
    // Each step halves the lanes, and leaves the quotient of each in the earlier half.
    let fours = (value / 10_000) | (value % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x7f_0000_007f;
    let pairs = hundreds | (fours - hundreds * 100) << 16;
    let tens = (pairs * 103) >> 10 & 0x000f_000f_000f_000f;
    let digits = tens | (pairs - tens * 10) << 8;
    let zeros = (digits | 1 << 56).trailing_zeros() / 8;
    Some((((digits | u64::from_le_bytes([b'0'; 8])) >> (8 * zeros)).to_le_bytes(), 8 - zeros as usize))
}

/// The base that `0` and this letter announce.
pub fn prefix_radix(letter: u8) -> Option<u32> {
    match letter.to_ascii_lowercase() {
        b'x' => Some(16),
        b'o' => Some(8),
        b'b' => Some(2),
        _ => None,
    }
}

/// The value and the end of the usual kind of integer: perhaps a minus, and then too few digits to overflow.
#[inline]
pub fn plain_integer(text: &[u8]) -> Option<(i64, usize)> {
    const MOST_DIGITS: usize = 18;
    let start = usize::from(text.first() == Some(&b'-'));
    let (mut size, mut end) = (0i64, start);
    while let Some(digit @ b'0'..=b'9') = text.get(end) {
        (size, end) = (size.wrapping_mul(10).wrapping_add((digit - b'0').into()), end + 1);
    }
    (1..=MOST_DIGITS).contains(&(end - start)).then(|| (if start == 1 { -size } else { size }, end))
}

fn integer(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let radix = match unsigned.as_bytes() {
        [b'0', letter, ..] => prefix_radix(*letter),
        _ => None,
    };
    let digits = if radix.is_some() { &unsigned[2..] } else { unsigned };
    let magnitude = u64::from_str_radix(digits, radix.unwrap_or(10)).ok().filter(|_| !digits.starts_with('+'))?;
    Some(if text.starts_with('-') { -i128::from(magnitude) } else { magnitude.into() })
}

pub fn real(text: &str, bits: u32) -> Option<f64> {
    if text.contains(['x', 'X']) {
        let (text, mut end) = (CString::new(text).ok()?, std::ptr::null_mut());
        let value = unsafe { libc::strtod(text.as_ptr(), &mut end) };
        return (unsafe { *end } == 0).then_some(value);
    }
    if bits == 32 { text.parse::<f32>().ok().map(f64::from) } else { text.parse().ok() }
}

fn complex(text: &str, bits: u32) -> Option<Number> {
    if let Some(re) = real(text, bits) {
        return Some(Number::Parts(re, 0.0));
    }
    let text = text.strip_suffix('i')?;
    let split_at = |(at, sign): (usize, &str)| {
        let (re, im) = (real(text[..at].trim(), bits)?, real(text[at + 1..].trim_start(), bits)?);
        Some(Number::Parts(re, if sign == "-" { -im } else { im }))
    };
    real(text, bits).map(|im| Number::Parts(0.0, im)).or_else(|| text.match_indices(['+', '-']).find_map(split_at))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_parse(bytes: *const u8, size: usize, code: i64, into: *mut u8) -> bool {
    let scalar = Scalar::from_code(code);
    unsafe { scalar.parse(slice(bytes, size)).map(|number| scalar.store(number, into)).is_some() }
}

#[cfg(test)]
mod tests {
    use super::{Number::*, Scalar::*};

    #[test]
    fn valid_text_parses() {
        for (scalar, text, expected) in [
            (Bool, " true ", Integer(1)),
            (Int(64), "-9223372036854775808", Integer(i64::MIN.into())),
            (Int(64), "-999999999999999999", Integer(-999_999_999_999_999_999)),
            (Uint(8), "007", Integer(7)),
            (Int(64), "+1_000", Integer(1000)),
            (Int(8), "-0x80", Integer(-128)),
            (Uint(64), "18446744073709551615", Integer(u64::MAX.into())),
            (Uint(8), "0b101", Integer(5)),
            (Real(64), "1e-3", Parts(0.001, 0.0)),
            (Real(64), "0x1.8p1", Parts(3.0, 0.0)),
            (Real(64), "-inf", Parts(f64::NEG_INFINITY, 0.0)),
            (Real(32), "0.1", Parts(0.1f32.into(), 0.0)),
            (Imag(64), "2i", Parts(0.0, 2.0)),
            (Complex(128), "1e-1 - 2e+1i", Parts(0.1, -20.0)),
            (Complex(128), "-2i", Parts(0.0, -2.0)),
            (Complex(128), "3", Parts(3.0, 0.0)),
        ] {
            assert_eq!(scalar.parse(text.as_bytes()), Some(expected), "{text}");
        }
    }

    #[test]
    fn invalid_or_overflowing_text_does_not() {
        for text in ["", "-", "1.0", "128", "-129", "1 2", "_1", "-+1", "0x", "12a"] {
            assert_eq!(Int(8).parse(text.as_bytes()), None, "{text}");
        }
        for (scalar, text) in [(Uint(64), "-1"), (Bool, "1"), (Real(64), "1x"), (Imag(64), "2"), (Complex(64), "1+2")] {
            assert_eq!(scalar.parse(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn digits_agree_with_the_standard_library() {
        let around_powers = (0..19).flat_map(|power| [-1, 0, 1].map(|step| 10i128.pow(power) + step));
        let every_half = (0..10_000).flat_map(|half| [half, half * 10_000 + 9_999 - half]);
        for value in around_powers.chain(every_half).chain([-1, i64::MIN.into(), u64::MAX.into()]) {
            let text = value.to_string();
            let expected = (value >= 0 && text.len() <= 8).then(|| (format!("{text:\0<8}").into_bytes(), text.len()));
            assert_eq!(super::short_digits(value).map(|(digits, count)| (digits.to_vec(), count)), expected);
        }
    }

    #[test]
    fn a_store_fills_only_its_variable() {
        let mut memory = [7i16; 2];
        unsafe { Int(16).store(Integer(-2), memory.as_mut_ptr().cast()) };
        assert_eq!(memory, [-2, 7]);
    }
}

//! Numbers as text, by GMP's rules, which Chapel documents.

use dashu_base::UnsignedAbs;
use dashu_int::{IBig, Sign, UBig};

/// Up to base 36, a letter's case does not matter. Beyond it, these are the digits.
const DIGITS: &[u8] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// With base 0, a prefix chooses the base. White space may come before the sign and after any digit.
pub fn parse(text: &[u8], base: i64) -> Option<IBig> {
    let (sign, text) = match text.trim_ascii_start() {
        [b'-', rest @ ..] => (Sign::Negative, rest),
        text => (Sign::Positive, text),
    };
    text.first().filter(|first| first.is_ascii_alphanumeric())?;
    let (base, text) = match (base, text) {
        (0, [b'0', b'x' | b'X', rest @ ..]) => (16, rest),
        (0, [b'0', b'b' | b'B', rest @ ..]) => (2, rest),
        (0, [b'0', ..]) => (8, text),
        (0, _) => (10, text),
        (2..=62, _) => (base as u32, text),
        _ => return None,
    };
    let digits = text.iter().filter(|byte| !byte.is_ascii_whitespace());
    let magnitude = if base <= 36 {
        // The crate would also take a sign and underscores.
        let digits = digits.map(|&byte| byte.is_ascii_alphanumeric().then_some(char::from(byte)));
        UBig::from_str_radix(&digits.collect::<Option<String>>()?, base)
    } else {
        let values = digits.map(|byte| Some(DIGITS.iter().position(|digit| digit == byte)? as u64));
        UBig::from_digits(base.into(), &values.collect::<Option<Vec<_>>>()?)
    };
    Some(IBig::from_parts(sign, magnitude.ok()?))
}

/// The base is 2 to 62, or -2 to -36 for capital letters.
pub fn format(x: &IBig, base: i64) -> String {
    match base {
        ..0 => format(x, -base).to_ascii_uppercase(),
        0..=36 => x.in_radix(base as u8).to_string(),
        _ => {
            let sign = (x.sign() == Sign::Negative).then_some('-');
            let values = x.unsigned_abs().to_digits(base as u64);
            sign.into_iter().chain(values.iter().map(|&value| char::from(DIGITS[value as usize]))).collect()
        }
    }
}

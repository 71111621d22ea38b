//! The digits of real numbers.

use std::fmt::Write;

const DEFAULT_PRECISION: usize = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Notation {
    /// Decimal or exponential, by the exponent.
    #[default]
    General,
    Decimal,
    Exponential,
}

/// Appends the digits of `value` without its sign, as C's `%g`, `%f` and `%e` do.
pub fn magnitude(value: f64, notation: Notation, precision: Option<usize>, out: &mut String) {
    if !value.is_finite() {
        return out.push_str(if value.is_nan() { "nan" } else { "inf" });
    }
    let value = value.abs();
    let digits = precision.unwrap_or(DEFAULT_PRECISION);
    match notation {
        Notation::Decimal => decimal(value, digits, out),
        Notation::Exponential => push_exponent(significand(value, digits, out), out),
        Notation::General => {
            let start = out.len();
            let places = digits.max(1) - 1;
            let exponent = significand(value, places, out);
            // Unlike C, Chapel's default turns to an exponent when no decimal place is left.
            let exponential =
                !(-4..=places as i32).contains(&exponent) || (precision.is_none() && (1e5..1e6).contains(&value));
            if !exponential {
                move_point(out, start, exponent);
            }
            if out[start..].contains('.') {
                out.truncate(out.trim_end_matches('0').trim_end_matches('.').len());
            }
            if exponential {
                push_exponent(exponent, out);
            }
        }
    }
}

/// Every power that an `f64` holds exactly.
const POWERS: [f64; 23] = [
    1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20,
    1e21, 1e22,
];

/// `value` times ten to the `shift`, and the nearest integer, when one operation on reals cannot round that wrongly.
fn scale(value: f64, shift: i32) -> Option<(f64, u64)> {
    const LIMIT: f64 = 1e11;
    /// Far above the error of one operation on a number below the limit.
    const MARGIN: f64 = 1e-4;
    let power = POWERS.get(shift.unsigned_abs() as usize)?;
    let scaled = if shift < 0 { value / power } else { value * power };
    let digits = (scaled + 0.5) as i64;
    (scaled < LIMIT && (scaled - digits as f64).abs() < 0.5 - MARGIN).then_some((scaled, digits as u64))
}

/// Appends `digits`, with a point before the last `places` of them.
fn push_with_point(digits: u64, places: usize, out: &mut String) {
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(digits);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    out.push_str(if whole.is_empty() { "0" } else { whole });
    if places > 0 {
        out.push('.');
        (fraction.len()..places).for_each(|_| out.push('0'));
        out.push_str(fraction);
    }
}

fn decimal(value: f64, places: usize, out: &mut String) {
    match scale(value, places as i32) {
        Some((_, digits)) => push_with_point(digits, places, out),
        None => _ = write!(out, "{value:.places$}"),
    }
}

/// The leading digits and their power of ten, if `scale` can give them.
fn round_quickly(value: f64, places: usize) -> Option<(u64, i32)> {
    // The power of two gives the power of ten, or the one below it. The factor is log10(2).
    let low = (((value.to_bits() >> 52) as i32 - 1023) * 78_913) >> 18;
    [low, low + 1].into_iter().find_map(|exponent| {
        let (scaled, digits) = scale(value, places as i32 - exponent)?;
        (scaled >= *POWERS.get(places)? && (digits as f64) < *POWERS.get(places + 1)?).then_some((digits, exponent))
    })
}

/// Appends `d.ddd` and returns the power of ten that goes with it.
fn significand(value: f64, places: usize, out: &mut String) -> i32 {
    if let Some((digits, exponent)) = round_quickly(value, places) {
        push_with_point(digits, places, out);
        return exponent;
    }
    _ = write!(out, "{value:.places$e}");
    let mark = out.rfind('e').expect("`{:e}` writes an exponent");
    let exponent = out[mark + 1..].parse().expect("exponents are integers");
    out.truncate(mark);
    exponent
}

/// Multiplies the significand at `start` by a power of ten, which is cheaper than rounding again.
fn move_point(out: &mut String, start: usize, exponent: i32) {
    if out.len() > start + 1 {
        out.remove(start + 1);
    }
    match usize::try_from(exponent) {
        Ok(whole) => out.insert(start + whole + 1, '.'),
        Err(_) => out.insert_str(start, &"0.000"[..=exponent.unsigned_abs() as usize]),
    }
}

fn push_exponent(exponent: i32, out: &mut String) {
    _ = write!(out, "e{exponent:+03}");
}

/// Appends the magnitude of a finite `value` as C's `%a` does, without the `0x`.
pub fn hexadecimal(value: f64, precision: Option<usize>, out: &mut String) {
    const PLACES: usize = 13;
    let bits = value.abs().to_bits();
    let (mut significand, exponent) = match bits >> 52 {
        0 => (bits, if bits == 0 { 0 } else { -1022 }),
        biased => (bits & ((1 << 52) - 1) | 1 << 52, biased as i32 - 1023),
    };
    let needed = PLACES.saturating_sub(significand.trailing_zeros() as usize / 4);
    let places = precision.unwrap_or(needed);
    if places < PLACES {
        let dropped = 4 * (PLACES - places);
        let odd = significand >> dropped & 1;
        significand += (1 << (dropped - 1)) - 1 + odd;
    }
    let fraction = format!("{:013x}", significand & ((1 << 52) - 1));
    let point = if places > 0 { "." } else { "" };
    let whole = significand >> 52;
    _ = write!(out, "{whole}{point}{fraction:0<places$.places$}p{exponent:+}");
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::ffi::CStr;

    fn printf(format: &CStr, precision: usize, value: f64) -> String {
        let mut buffer = [0u8; 512];
        let (into, precision) = (buffer.as_mut_ptr().cast(), precision as i32);
        let size = unsafe { libc::snprintf(into, 512, format.as_ptr(), precision, value) };
        String::from_utf8(buffer[..size as usize].to_vec()).unwrap()
    }

    #[test]
    fn default_format_is_chapels() {
        for (value, expected) in [
            (0.0, "0.0"),
            (-0.0, "-0.0"),
            (1.0, "1.0"),
            (-2.5, "-2.5"),
            (1.0 / 3.0, "0.333333"),
            (99999.0, "99999.0"),
            (100000.0, "1e+05"),
            (123456.0, "1.23456e+05"),
            (1234567.0, "1.23457e+06"),
            (0.0001, "0.0001"),
            (0.00001, "1e-05"),
            (1e100, "1e+100"),
            (f64::NEG_INFINITY, "-inf"),
            (-f64::NAN, "nan"),
        ] {
            let mut out = String::new();
            crate::text::format_real(value, &mut out);
            assert_eq!(out, expected);
        }
    }

    #[test]
    fn digits_agree_with_the_c_library() {
        let significands = [0.0, 1.0, 1.5, 2.5, 1.125, 9.9999995, 9.5, 1.0 / 3.0, 7.000001];
        let scaled = |power| significands.map(|value| value * 10f64.powi(power));
        let near_ties = (1..2000).flat_map(|step| [f64::from(step) * 0.37, 1.0 + (f64::from(step) + 0.5) * 1e-5]);
        for value in (-19..=29).chain([-310, 300]).flat_map(scaled).chain(near_ties) {
            for precision in [0, 1, 2, 6, 9, 12, 17] {
                for (notation, format) in
                    [(Notation::General, c"%.*g"), (Notation::Decimal, c"%.*f"), (Notation::Exponential, c"%.*e")]
                {
                    let mut out = String::new();
                    magnitude(value, notation, Some(precision), &mut out);
                    assert_eq!(out, printf(format, precision, value));
                }
                let mut out = String::from("0x");
                hexadecimal(value, Some(precision), &mut out);
                assert_eq!(out, printf(c"%.*a", precision, value));
            }
        }
    }
}

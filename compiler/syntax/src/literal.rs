//! The values of literals, from text that the lexer has accepted. An error is the message for the user.

use crate::ast::ExprKind;

/// The radix, and the digits with no prefix or separators.
fn split_radix(text: &str) -> (u32, String) {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'o' | b'O', ..] => (8, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, text),
    };
    (radix, digits.replace('_', ""))
}

pub fn integer(text: &str) -> Result<u64, String> {
    let (radix, digits) = split_radix(text);
    u64::from_str_radix(&digits, radix).map_err(|_| format!("integer literal '{text}' is too large for 64 bits"))
}

/// Takes an integer too, as the magnitude of an imaginary literal. Overflow gives infinity, which programs rely on.
pub fn real(text: &str) -> Result<f64, String> {
    let value = match split_radix(text) {
        (10, digits) => digits.parse().ok(),
        (16, digits) => hexadecimal_real(&digits),
        _ => Some(integer(text)? as f64),
    };
    value.ok_or_else(|| format!("real literal '{text}' is out of range"))
}

fn hexadecimal_real(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let fraction_digits = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let mut exponent = i64::from(exponent.parse::<i32>().ok()?) - 4 * fraction_digits as i64;
    let mut mantissa = 0u64;
    for digit in digits.chars().filter_map(|digit| digit.to_digit(16)) {
        if mantissa >> 60 == 0 {
            mantissa = mantissa << 4 | u64::from(digit);
        } else {
            // Digits beyond the precision can only break a tie in the rounding.
            mantissa |= u64::from(digit != 0);
            exponent += 4;
        }
    }
    // The whole power of two may lie outside the range of a real when the product does not.
    let exponent = exponent.clamp(-2000, 2000);
    let power_of_two = |exponent: i64| f64::from_bits(((exponent + 1023) as u64) << 52);
    Some(mantissa as f64 * power_of_two(exponent / 2) * power_of_two(exponent - exponent / 2))
}

/// A string, bytes or C string literal, with its prefix and quotes.
pub fn string(text: &str) -> Result<ExprKind, String> {
    let quoted = text.trim_start_matches(['b', 'c']).replace("\r\n", "\n");
    let bytes = if quoted.starts_with("\"\"\"") || quoted.starts_with("'''") {
        quoted.as_bytes()[3..quoted.len() - 3].to_vec()
    } else {
        unescape(&quoted[1..quoted.len() - 1])?
    };
    match text.as_bytes()[0] {
        b'b' => Ok(ExprKind::Bytes(bytes)),
        b'c' => Ok(ExprKind::CString(bytes)),
        _ => String::from_utf8(bytes)
            .map(ExprKind::String)
            .map_err(|_| "string literal is not valid UTF-8; a bytes literal, b\"...\", can hold any bytes".into()),
    }
}

fn unescape(mut text: &str) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::with_capacity(text.len());
    while let Some((plain, escape)) = text.split_once('\\') {
        bytes.extend(plain.bytes());
        let mut characters = escape.chars();
        let letter = characters.next().unwrap_or_default();
        text = characters.as_str();
        bytes.push(match letter {
            '\'' | '"' | '?' | '\\' | '\n' => letter as u8,
            'a' => 0x07,
            'b' => 0x08,
            'f' => 0x0c,
            'n' => b'\n',
            'r' => b'\r',
            't' => b'\t',
            'v' => 0x0b,
            'x' => {
                let digits;
                (digits, text) = text.split_at(text.bytes().take(2).take_while(u8::is_ascii_hexdigit).count());
                u8::from_str_radix(digits, 16).map_err(|_| "expected a hexadecimal digit after '\\x'")?
            }
            _ => return Err(format!("unknown escape '\\{letter}' in a string literal")),
        });
    }
    bytes.extend(text.bytes());
    Ok(bytes)
}

//! Between `bytes` and `string`. An escaped byte `b` is held as the surrogate `0xDC00 + b`.

use super::string::{Text, codepoint, items, push_character, slice};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

/// The ordinals of `decodePolicy`.
const STRICT: i64 = 0;
const REPLACE: i64 = 1;
const DROP: i64 = 2;
const ESCAPE: i64 = 3;

const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// The size of the byte-order mark that starts a text file, or why the file cannot be read.
pub fn byte_order_mark(start: &[u8]) -> Result<usize, &'static str> {
    match start {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Err("the text is UTF-16; save it as UTF-8"),
        _ => Ok(if start.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 }),
    }
}

/// A path or an argument need not be UTF-8.
impl Text {
    pub fn from_os(name: &OsStr) -> Self {
        Self::new(&decode(name.as_bytes(), ESCAPE).expect("only the strict policy fails"), true)
    }

    pub fn to_os_string(&self) -> OsString {
        os_string(self.as_bytes())
    }
}

pub fn os_string(text: &[u8]) -> OsString {
    OsString::from_vec(unescape(text))
}

fn decode(bytes: &[u8], policy: i64) -> Option<Vec<u8>> {
    let mut out = Vec::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        out.extend_from_slice(chunk.valid().as_bytes());
        match (chunk.invalid(), policy) {
            ([], _) | (_, DROP) => {}
            (_, STRICT) => return None,
            (_, REPLACE) => push_character(char::REPLACEMENT_CHARACTER, &mut out),
            (invalid, _) => out.extend(invalid.iter().flat_map(|byte| [0xed, 0xb0 | byte >> 6, 0x80 | byte & 0x3f])),
        }
    }
    Some(out)
}

fn unescape(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    for item in items(text, true) {
        match codepoint(item) {
            escaped @ 0xdc80..=0xdcff => out.push(escaped as u8),
            _ => out.extend_from_slice(item),
        }
    }
    out
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_decode(bytes: *const u8, size: usize, policy: i64, into: &mut Text) -> bool {
    decode(unsafe { slice(bytes, size) }, policy).map(|text| *into = Text::new(&text, true)).is_some()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_unescape(bytes: *const u8, size: usize, into: &mut Text) {
    *into = Text::new(&unescape(unsafe { slice(bytes, size) }), false);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_policy_treats_invalid_bytes_its_way() {
        let bytes = b"a\xff\xc3\xa9\x80";
        assert_eq!(decode(bytes, STRICT), None);
        assert_eq!(decode(bytes, REPLACE).unwrap(), "a\u{fffd}é\u{fffd}".as_bytes());
        assert_eq!(decode(bytes, DROP).unwrap(), "aé".as_bytes());
        assert_eq!(unescape(&decode(bytes, ESCAPE).unwrap()), bytes);
    }
}

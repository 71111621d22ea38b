//! Finding parts of a `string` or `bytes`. Results are byte offsets.

use super::string::{is_space, items, slice};

#[inline]
pub fn find(text: &[u8], pattern: &[u8]) -> Option<usize> {
    let found = match *pattern {
        [byte] => unsafe { libc::memchr(text.as_ptr().cast(), byte.into(), text.len()) },
        _ => unsafe { libc::memmem(text.as_ptr().cast(), text.len(), pattern.as_ptr().cast(), pattern.len()) },
    };
    (!found.is_null()).then(|| found.addr() - text.as_ptr().addr())
}

fn find_last(text: &[u8], pattern: &[u8]) -> Option<usize> {
    (0..=text.len().checked_sub(pattern.len())?).rfind(|&at| text[at..].starts_with(pattern))
}

/// The first or last occurrence, or -1.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_find(
    bytes: *const u8,
    size: usize,
    pattern: *const u8,
    pattern_size: usize,
    last: bool,
) -> isize {
    let (text, pattern) = unsafe { (slice(bytes, size), slice(pattern, pattern_size)) };
    if last { find_last(text, pattern) } else { find(text, pattern) }.map_or(-1, |at| at as isize)
}

/// The size of the leading or trailing run of items that are in `set`.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_span(
    bytes: *const u8,
    size: usize,
    unicode: bool,
    set: *const u8,
    set_size: usize,
    trailing: bool,
) -> usize {
    let (all, set) = unsafe { (items(slice(bytes, size), unicode), slice(set, set_size)) };
    let size_if_member = |item: &[u8]| find(set, item).map(|_| item.len());
    if trailing { all.rev().map_while(size_if_member).sum() } else { all.map_while(size_if_member).sum() }
}

/// The size of the leading run of white space, or of anything else.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_space_span(bytes: *const u8, size: usize, unicode: bool, space: bool) -> usize {
    let text = unsafe { slice(bytes, size) };
    let plain = text.iter().take_while(|&&byte| byte.is_ascii() && is_space(&[byte], unicode) == space).count();
    if text.get(plain).is_none_or(u8::is_ascii) {
        return plain;
    }
    items(text, unicode).take_while(|item| is_space(item, unicode) == space).map(<[u8]>::len).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn searches_agree_with_str() {
        for text in ["", "a", "abab", "éabé"] {
            for pattern in ["", "a", "ab", "é", "ababa", "x"] {
                assert_eq!(find(text.as_bytes(), pattern.as_bytes()), text.find(pattern));
                assert_eq!(find_last(text.as_bytes(), pattern.as_bytes()), text.rfind(pattern));
            }
        }
    }

    #[test]
    fn spans_keep_characters_whole() {
        let (text, set) = ("é èxé", "é ");
        let span = |trailing| unsafe { steeple_text_span(text.as_ptr(), text.len(), true, set.as_ptr(), 3, trailing) };
        assert_eq!((span(false), span(true)), (3, 2));
        assert_eq!(unsafe { steeple_text_space_span(text.as_ptr(), text.len(), true, false) }, 2);
    }
}

//! The buffers and characters of `string` and `bytes`.
//!
//! An owned buffer ends in a NUL, and its capacity follows from its size, so appends are amortised.

use super::number::short_digits;
use std::alloc::{Layout, handle_alloc_error};
use std::cell::Cell;

const LEAST_CAPACITY: usize = 16;
const MOST_SPARES: usize = 4;

thread_local! {
    /// A few buffers of short texts, and their number. Most such texts are temporaries, which the allocator doubles in
    /// cost.
    static SPARES: ([Cell<*mut u8>; MOST_SPARES], Cell<usize>) =
        const { ([const { Cell::new(std::ptr::null_mut()) }; MOST_SPARES], Cell::new(0)) };
}

/// The fields of Chapel's `string` and `bytes`.
#[repr(C)]
#[derive(Default)]
pub struct Text {
    bytes: *mut u8,
    size: usize,
    length: usize,
    owned: bool,
}

impl Text {
    /// A copy of `bytes` that Chapel frees; a `string` if `unicode`.
    #[inline]
    pub fn new(bytes: &[u8], unicode: bool) -> Self {
        let size = bytes.len();
        Self {
            bytes: unsafe { finish_buffer(allocate(size), 0, bytes.as_ptr(), size) },
            size,
            length: if unicode { length(bytes) } else { size },
            owned: true,
        }
    }

    /// Keeps the buffer if the new bytes fit.
    #[inline]
    pub fn assign(&mut self, bytes: &[u8], unicode: bool) {
        if self.owned && bytes.len() < capacity(self.size) {
            unsafe { finish_buffer(self.bytes, 0, bytes.as_ptr(), bytes.len()) };
            (self.size, self.length) = (bytes.len(), if unicode { length(bytes) } else { bytes.len() });
        } else if let Self { bytes: old, owned: true, .. } = std::mem::replace(self, Self::new(bytes, unicode)) {
            unsafe { steeple_text_free(old) };
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        unsafe { slice(self.bytes, self.size) }
    }

    #[cfg(test)]
    pub fn into_string(self) -> String {
        let text = String::from_utf8_lossy(self.as_bytes()).into_owned();
        unsafe { steeple_text_free(self.bytes) };
        text
    }
}

/// The bytes of a Chapel string, whose pointer may be null if it is empty.
#[inline]
pub unsafe fn slice<'a>(bytes: *const u8, size: usize) -> &'a [u8] {
    if size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(bytes, size) } }
}

pub fn starts_character(byte: u8) -> bool {
    byte & 0xc0 != 0x80
}

/// The number of code points.
#[inline]
pub fn length(text: &[u8]) -> usize {
    if text.is_ascii() {
        return text.len();
    }
    text.iter().filter(|&&byte| starts_character(byte)).count()
}

/// Where code point `index` starts, or the size if there are no more.
pub fn offset(text: &[u8], index: usize) -> usize {
    (0..text.len()).filter(|&at| starts_character(text[at])).nth(index).unwrap_or(text.len())
}

/// The encoded code points, or the single bytes.
pub fn items(text: &[u8], unicode: bool) -> impl DoubleEndedIterator<Item = &[u8]> {
    text.chunk_by(move |_, &next| unicode && !starts_character(next))
}

/// Decodes one item. Unlike `str`, this admits the surrogates that stand for escaped bytes.
pub fn codepoint(item: &[u8]) -> u32 {
    match item {
        [] => 0,
        [byte] => u32::from(*byte),
        [lead, rest @ ..] => {
            let high = u32::from(*lead) & 0x7f >> item.len().min(7);
            rest.iter().fold(high, |code, byte| code << 6 | u32::from(byte & 0x3f))
        }
    }
}

pub fn push_character(character: char, out: &mut Vec<u8>) {
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
}

/// The character that an item is, if any: `bytes` has only those of ASCII.
fn character(item: &[u8], unicode: bool) -> Option<char> {
    char::from_u32(codepoint(item)).filter(|character| unicode || character.is_ascii())
}

#[inline]
pub fn is_space(item: &[u8], unicode: bool) -> bool {
    match item {
        [byte] => matches!(byte, b' ' | b'\t'..=b'\r'),
        _ => character(item, unicode).is_some_and(char::is_whitespace),
    }
}

fn capacity(size: usize) -> usize {
    (size + 1).next_power_of_two().max(LEAST_CAPACITY)
}

/// Returns an owned buffer with both parts; `extra` may lie within `bytes`.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_append(
    bytes: *mut u8,
    size: usize,
    owned: bool,
    extra: *const u8,
    extra_size: usize,
) -> *mut u8 {
    unsafe {
        if owned && size + extra_size < capacity(size) {
            return finish_buffer(bytes, size, extra, extra_size);
        }
        append_elsewhere(bytes, size, owned, extra, extra_size)
    }
}

/// A buffer for a text of that size.
#[inline]
fn allocate(size: usize) -> *mut u8 {
    let spare = SPARES.with(|(spares, count)| {
        let last = count.get().checked_sub(1).filter(|_| size < LEAST_CAPACITY)?;
        count.set(last);
        spares.get(last).map(Cell::get)
    });
    spare.unwrap_or_else(|| allocated(unsafe { libc::malloc(capacity(size)) }, size))
}

/// What the allocator gave for a text of that size.
#[inline]
fn allocated(buffer: *mut libc::c_void, size: usize) -> *mut u8 {
    if buffer.is_null() {
        handle_alloc_error(unsafe { Layout::from_size_align_unchecked(capacity(size), 1) });
    }
    buffer.cast()
}

#[inline(never)]
unsafe fn append_elsewhere(bytes: *mut u8, size: usize, owned: bool, extra: *const u8, extra_size: usize) -> *mut u8 {
    let total = size + extra_size;
    unsafe {
        let target =
            if owned { allocated(libc::realloc(bytes.cast(), capacity(total)), total) } else { allocate(total) };
        if !owned && size > 0 {
            target.copy_from(bytes, size);
        }
        let within = extra.addr().wrapping_sub(bytes.addr());
        finish_buffer(target, size, if within < size { target.add(within) } else { extra }, extra_size)
    }
}

/// Puts `extra` and a NUL after the first `size` bytes.
#[inline]
unsafe fn finish_buffer(buffer: *mut u8, size: usize, extra: *const u8, extra_size: usize) -> *mut u8 {
    unsafe {
        move_bytes(extra, buffer.add(size), extra_size);
        buffer.add(size + extra_size).write(0);
    }
    buffer
}

/// As `memmove`, whose call takes longer than copying a word or a number does.
#[inline(always)]
pub unsafe fn move_bytes(from: *const u8, to: *mut u8, size: usize) {
    /// The first and the last `T` cover all, if `size` is at most twice theirs.
    #[inline(always)]
    unsafe fn move_ends<T>(from: *const u8, to: *mut u8, size: usize) {
        let last = size - size_of::<T>();
        unsafe {
            let ends = (from.cast::<T>().read_unaligned(), from.add(last).cast::<T>().read_unaligned());
            to.cast::<T>().write_unaligned(ends.0);
            to.add(last).cast::<T>().write_unaligned(ends.1);
        }
    }
    unsafe {
        match size {
            33.. => to.copy_from(from, size),
            16.. => move_ends::<u128>(from, to, size),
            8.. => move_ends::<u64>(from, to, size),
            4.. => move_ends::<u32>(from, to, size),
            2.. => move_ends::<u16>(from, to, size),
            1 => to.write(from.read()),
            0 => {}
        }
    }
}

/// A text of this one byte, which needs no allocation.
#[unsafe(no_mangle)]
extern "C" fn steeple_text_single(byte: u8) -> *const u8 {
    static ALL: [[u8; 2]; 256] = {
        let (mut all, mut byte) = ([[0; 2]; 256], 0);
        while byte < all.len() {
            all[byte][0] = byte as u8;
            byte += 1;
        }
        all
    };
    ALL[usize::from(byte)].as_ptr()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_free(bytes: *mut u8) {
    unsafe { libc::free(bytes.cast()) }
}

/// As `steeple_text_free`, but the buffer may be kept for another text.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_recycle(bytes: *mut u8, size: usize) {
    SPARES.with(|(spares, count)| match spares.get(count.get()) {
        Some(vacancy) if size < LEAST_CAPACITY => {
            vacancy.set(bytes);
            count.set(count.get() + 1);
        }
        _ => unsafe { steeple_text_free(bytes) },
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_length(bytes: *const u8, size: usize) -> usize {
    length(unsafe { slice(bytes, size) })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_offset(bytes: *const u8, size: usize, index: usize) -> usize {
    offset(unsafe { slice(bytes, size) }, index)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_codepoint(bytes: *const u8, size: usize) -> u32 {
    items(unsafe { slice(bytes, size) }, true).next().map_or(0, codepoint)
}

#[unsafe(no_mangle)]
extern "C" fn steeple_text_from_codepoint(code: u32, into: &mut Text) -> bool {
    char::from_u32(code).map(|character| *into = Text::new(character.to_string().as_bytes(), true)).is_some()
}

#[unsafe(no_mangle)]
extern "C" fn steeple_text_from_integer(bits: u64, signed: bool, into: &mut Text) {
    // Each digit is a byte, so there are no code points to count.
    *into = match short_digits(bits.into()) {
        Some((digits, count)) => Text { size: count, length: count, ..Text::new(&digits, false) },
        None if signed => Text::new(itoa::Buffer::new().format(bits as i64).as_bytes(), false),
        None => Text::new(itoa::Buffer::new().format(bits).as_bytes(), false),
    };
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_compare(a: *const u8, a_size: usize, b: *const u8, b_size: usize) -> i32 {
    unsafe { slice(a, a_size).cmp(slice(b, b_size)) as i32 }
}

/// Chapel's hash, since the order in which sets and maps print follows from it.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_hash(bytes: *const u8, size: usize) -> u64 {
    unsafe { slice(bytes, size) }.iter().fold(5381, |hash, &byte| hash.wrapping_mul(33) ^ u64::from(byte))
}

/// The constants of `_letterCase`; only Chapel makes them.
#[allow(dead_code)]
#[repr(i64)]
#[derive(Clone, Copy)]
pub enum Case {
    Lower,
    Upper,
    Title,
}

fn change_case(text: &[u8], unicode: bool, case: Case) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    let mut in_word = false;
    for item in items(text, unicode) {
        let letter = character(item, unicode).filter(|character| character.is_alphabetic());
        let upper = matches!((case, in_word), (Case::Upper, _) | (Case::Title, false));
        // Characters map one to one, so one whose other case is longer stays as it is.
        match letter.and_then(|letter| if upper { only(letter.to_uppercase()) } else { only(letter.to_lowercase()) }) {
            Some(changed) => push_character(changed, &mut out),
            None => out.extend_from_slice(item),
        }
        in_word = letter.is_some();
    }
    out
}

fn only(mut characters: impl Iterator<Item = char>) -> Option<char> {
    characters.next().filter(|_| characters.next().is_none())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_to_case(bytes: *const u8, size: usize, unicode: bool, case: Case, into: &mut Text) {
    *into = Text::new(&change_case(unsafe { slice(bytes, size) }, unicode, case), unicode);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_has_case(bytes: *const u8, size: usize, unicode: bool, case: Case) -> bool {
    let text = unsafe { slice(bytes, size) };
    let cased = |item| character(item, unicode).is_some_and(|letter| letter.is_lowercase() || letter.is_uppercase());
    items(text, unicode).any(cased) && change_case(text, unicode, case) == text
}

/// Whether there are characters and all are of `class`, the ordinal of a `_characterClass`.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_text_is_all(bytes: *const u8, size: usize, unicode: bool, class: i64) -> bool {
    let belongs = |character: char| match class {
        0 => character.is_whitespace(),
        1 => character.is_alphabetic(),
        2 => character.is_ascii_digit(),
        3 => character.is_alphabetic() || character.is_ascii_digit(),
        _ => !character.is_control(),
    };
    size > 0 && items(unsafe { slice(bytes, size) }, unicode).all(|item| character(item, unicode).is_some_and(belongs))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_buffer_can_be_appended_to_itself() {
        let mut text = Text::new(b"abc", true);
        for _ in 0..6 {
            text.bytes = unsafe { steeple_text_append(text.bytes, text.size, true, text.bytes, text.size) };
            text.size *= 2;
            assert_eq!(unsafe { *text.bytes.add(text.size) }, 0);
        }
        assert_eq!(text.into_string(), "abc".repeat(64));
    }

    #[test]
    fn a_recycled_buffer_goes_to_one_short_text() {
        let buffers = [(); MOST_SPARES + 1].map(|()| Text::new(b"old", true).bytes);
        buffers.iter().for_each(|&buffer| unsafe { steeple_text_recycle(buffer, 3) });
        let spares = &buffers[..MOST_SPARES];
        assert!(!spares.contains(&Text::new(&[b'x'; LEAST_CAPACITY], true).bytes));
        let reused = [(); MOST_SPARES + 1].map(|()| Text::new(b"new", true).bytes);
        assert!(reused[..MOST_SPARES].iter().rev().eq(spares) && !spares.contains(&reused[MOST_SPARES]));
    }

    #[test]
    fn short_moves_agree_with_long_ones() {
        for (size, from, to) in (0..40).flat_map(|size| [(size, 0, 40), (size, 1, 0), (size, 0, 3)]) {
            let mut found: Vec<u8> = (0..80).collect();
            let mut expected = found.clone();
            expected.copy_within(from..from + size, to);
            let start = found.as_mut_ptr();
            unsafe { move_bytes(start.add(from), start.add(to), size) };
            assert_eq!(found, expected);
        }
    }

    #[test]
    fn code_points_agree_with_str() {
        let text = "aé€😀z";
        assert_eq!(length(text.as_bytes()), 5);
        assert!(items(text.as_bytes(), true).map(codepoint).eq(text.chars().map(u32::from)));
        assert_eq!([0, 1, 2, 3, 4, 5, 9].map(|index| offset(text.as_bytes(), index)), [0, 1, 3, 6, 10, 11, 11]);
    }

    #[test]
    fn case_changes_only_ascii_in_bytes() {
        assert_eq!(change_case("éß a1".as_bytes(), true, Case::Upper), "Éß A1".as_bytes());
        assert_eq!(change_case("ÉA".as_bytes(), false, Case::Lower), "Éa".as_bytes());
        assert_eq!(change_case(b"the OLD-man", true, Case::Title), b"The Old-Man");
        let is_upper = |text: &str| unsafe { steeple_text_has_case(text.as_ptr(), text.len(), true, Case::Upper) };
        assert_eq!(["A1", "Aa", "1", ""].map(is_upper), [true, false, false, false]);
    }
}

//! Buffered input with unlimited lookahead, and reads of unparsed text.

use super::channel::Handle;
use super::conversion::Format;
use super::encoding::byte_order_mark;
use super::failure::{BAD_FORMAT, END_OF_FILE, Failure, Outcome, status};
use super::file::Stream;
use super::search::find;
use super::string::{Text, length, slice};
use super::turn::Turn;

const CHUNK_BYTES: usize = 1 << 16;

pub struct Reader {
    pub input: Turn<Input>,
}

#[derive(Default)]
pub struct Input {
    stream: Option<Stream>,
    buffer: Vec<u8>,
    /// Whether the buffer is known to be ASCII, so that lines need be neither checked nor counted.
    is_ascii: bool,
    /// The file offset of the buffer's first byte.
    start: u64,
    position: usize,
    /// File offsets to which the reader may return, so the buffer keeps them.
    marks: Vec<u64>,
    /// The open statements, as for a writer.
    pub statements: Vec<Statement>,
    /// The offset after the byte that `readBits` has begun, that byte, and how many of its bits are left.
    begun_byte: (u64, u8, u32),
}

#[derive(Default)]
pub struct Statement {
    /// That of a `readf`. Boxed, since each value takes it out and puts it back.
    pub format: Option<Box<Format<'static>>>,
    pub start: u64,
    marks: usize,
}

impl Reader {
    pub fn new(stream: Stream) -> Self {
        let input = Input { start: stream.offset, stream: Some(stream), ..Input::default() };
        Self { input: Turn::new(input) }
    }
}

pub fn end_of_file() -> Failure {
    Failure::new(END_OF_FILE, "")
}

impl Input {
    pub fn is_open(&self) -> bool {
        self.stream.is_some()
    }

    pub fn close(&mut self) {
        *self = Self::default();
    }

    pub fn offset(&self) -> u64 {
        self.start + self.position as u64
    }

    pub fn stream(&mut self) -> Outcome<&mut Stream> {
        self.stream.as_mut().ok_or_else(|| Failure::closed("fileReader"))
    }

    pub fn seek(&mut self, start: i64, end: i64) -> Outcome {
        if !self.marks.is_empty() {
            return Err(Failure::invalid("a marked fileReader cannot seek"));
        }
        self.stream()?.seek(start, end)?;
        self.buffer.clear();
        (self.start, self.position) = (start as u64, 0);
        Ok(())
    }

    /// Buffers more bytes, or returns false at the end.
    #[cold]
    pub fn fill(&mut self) -> Outcome<bool> {
        let done = self.marks.first().map_or(self.position, |mark| (mark - self.start) as usize);
        self.buffer.drain(..done);
        self.start += done as u64;
        self.position -= done;
        let room = self.stream()?.room(CHUNK_BYTES);
        let mut buffer = std::mem::take(&mut self.buffer);
        let kept = buffer.len();
        buffer.resize(kept + room, 0);
        let count = self.stream().and_then(|stream| stream.read(&mut buffer[kept..]));
        buffer.truncate(kept + count.as_ref().unwrap_or(&0));
        // A long stretch that is kept, such as one under a mark, would be looked at again with each chunk.
        self.is_ascii = if kept < CHUNK_BYTES { buffer.is_ascii() } else { self.is_ascii && buffer[kept..].is_ascii() };
        self.buffer = buffer;
        Ok(count? > 0)
    }

    pub fn buffer_all(&mut self) -> Outcome {
        while self.is_open() && self.fill()? {}
        Ok(())
    }

    pub fn begin_statement(&mut self) {
        self.statements.push(Statement { format: None, start: self.offset(), marks: self.marks.len() });
    }

    /// Drops the marks that a deserializer left when it threw.
    pub fn end_statement(&mut self) {
        if let Some(statement) = self.statements.pop() {
            self.marks.truncate(statement.marks);
        }
    }

    #[cold]
    fn skip_byte_order_mark(&mut self) -> Outcome {
        // Looking further could wait for a terminal's next line.
        if self.peek(0)? >= Some(0xef) {
            self.peek(2)?;
            let size = byte_order_mark(self.ahead()).map_err(|cause| Failure::new(libc::EILSEQ, cause))?;
            self.consume(size);
        }
        Ok(())
    }

    /// The bytes that are buffered and unread.
    #[inline]
    pub fn ahead(&self) -> &[u8] {
        &self.buffer[self.position..]
    }

    #[inline]
    pub fn peek(&mut self, at: usize) -> Outcome<Option<u8>> {
        while at >= self.ahead().len() && self.fill()? {}
        Ok(self.ahead().get(at).copied())
    }

    #[inline]
    pub fn consume(&mut self, count: usize) {
        self.position += count;
    }

    /// Where `count` code points or bytes from `at` end, or the input does.
    pub fn items_end(&mut self, mut at: usize, count: usize, unicode: bool) -> Outcome<usize> {
        if !unicode || count == usize::MAX {
            let end = at.saturating_add(count);
            while end > self.ahead().len() && self.fill()? {}
            return Ok(end.min(self.ahead().len()));
        }
        for _ in 0..count {
            let Some(lead) = self.peek(at)? else { break };
            at = self.items_end(at, lead.leading_ones().max(1) as usize, false)?;
        }
        Ok(at)
    }

    fn until(&mut self, separator: &[u8], limit: usize, unicode: bool, fate: i64, into: &mut Text) -> Outcome {
        let mut searched = 0;
        let (before, after) = loop {
            if let Some(at) = find(&self.ahead()[searched..], separator) {
                break (searched + at, searched + at + separator.len());
            }
            searched = self.ahead().len().saturating_sub(separator.len());
            if searched / 4 > limit || !self.fill()? {
                break (self.ahead().len(), self.ahead().len());
            }
        };
        if self.ahead().is_empty() {
            return Err(end_of_file());
        }
        let mut text = &self.ahead()[..if fate == KEEP { after } else { before }];
        if fate == STRIP_NEWLINE && unicode && before < after {
            text = text.strip_suffix(b"\r").unwrap_or(text);
        }
        if text.len() > limit && (!unicode || length(text) > limit) {
            return Err(Failure::new(BAD_FORMAT, format!("no separator within maxSize, {limit}")));
        }
        let unicode = unicode && !self.is_ascii;
        into.assign(checked(text, unicode)?, unicode);
        self.consume(if fate == LEAVE { before } else { after });
        Ok(())
    }

    fn amount(&mut self, limit: usize, unicode: bool) -> Outcome<Text> {
        let end = self.items_end(0, limit, unicode)?;
        if end == 0 && limit > 0 {
            return Err(end_of_file());
        }
        checked_text(&self.ahead()[..end], unicode).inspect(|_| self.consume(end))
    }

    /// Fills as much of `into` as the input allows. Large reads bypass the buffer.
    fn raw(&mut self, into: &mut [u8]) -> Outcome<usize> {
        let direct = into.len() >= CHUNK_BYTES && self.marks.is_empty();
        let mut count = if direct { self.ahead().len().min(into.len()) } else { self.items_end(0, into.len(), false)? };
        into[..count].copy_from_slice(&self.ahead()[..count]);
        self.consume(count);
        while direct && count < into.len() {
            match self.stream()?.read(&mut into[count..])? {
                0 => break,
                more => (count, self.start) = (count + more, self.start + more as u64),
            }
        }
        Ok(count)
    }

    /// The next `count` bits, the most significant first.
    fn bits(&mut self, count: u32) -> Outcome<u64> {
        let (after, mut byte, mut left) = self.begun_byte;
        if after != self.offset() {
            left = 0;
        }
        let needed = count.saturating_sub(left).div_ceil(8) as usize;
        if self.items_end(0, needed, false)? < needed {
            return Err(end_of_file());
        }
        let mut value = 0;
        for _ in 0..count {
            if left == 0 {
                (byte, left) = (self.ahead()[0], 8);
                self.consume(1);
            }
            left -= 1;
            value = value << 1 | u64::from(byte >> left & 1);
        }
        self.begun_byte = (self.offset(), byte, left);
        Ok(value)
    }

    fn unmark(&mut self, revert: bool) -> Outcome {
        let mark = self.marks.pop().ok_or_else(|| Failure::invalid("the fileReader has no mark"))?;
        if revert {
            self.position = (mark - self.start) as usize;
        }
        Ok(())
    }
}

/// Ordinals of `_separatorFate`; the second is `strip`.
const KEEP: i64 = 0;
const LEAVE: i64 = 2;
const STRIP_NEWLINE: i64 = 3;

pub fn checked_text(bytes: &[u8], unicode: bool) -> Outcome<Text> {
    checked(bytes, unicode).map(|bytes| Text::new(bytes, unicode))
}

#[inline]
fn checked(bytes: &[u8], unicode: bool) -> Outcome<&[u8]> {
    if unicode && !bytes.is_ascii() && str::from_utf8(bytes).is_err() {
        return Err(Failure::new(libc::EILSEQ, "a string must be UTF-8; read bytes instead"));
    }
    Ok(bytes)
}

/// Runs one step of input in this task's turn.
pub fn with_input(handle: Handle, action: impl FnOnce(&mut Input) -> Outcome) -> i32 {
    crate::wait();
    status(handle.reader().and_then(|reader| reader.input.with(action)))
}

/// As `with_input`, for a step that takes the input for text if `is_text`.
pub fn with_input_as(handle: Handle, is_text: bool, action: impl FnOnce(&mut Input) -> Outcome) -> i32 {
    with_input(handle, |input| {
        if is_text && input.offset() == 0 {
            input.skip_byte_order_mark()?;
        }
        action(input)
    })
}

pub fn with_text(handle: Handle, action: impl FnOnce(&mut Input) -> Outcome) -> i32 {
    with_input_as(handle, true, action)
}

/// A negative limit is none.
fn limit(given: i64) -> usize {
    given.try_into().unwrap_or(usize::MAX)
}

/// Replaces the text that `into` holds.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_read_until(
    handle: Handle,
    separator: *const u8,
    size: usize,
    max_size: i64,
    unicode: bool,
    fate: i64,
    into: &mut Text,
) -> i32 {
    let separator = unsafe { slice(separator, size) };
    with_input_as(handle, unicode, |input| {
        input.until(separator, limit(max_size), unicode, fate, into).inspect_err(|_| into.assign(b"", unicode))
    })
}

#[unsafe(no_mangle)]
extern "C" fn steeple_read_amount(handle: Handle, max_size: i64, unicode: bool, into: &mut Text) -> i32 {
    with_input_as(handle, unicode, |input| input.amount(limit(max_size), unicode).map(|text| *into = text))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_read_raw(handle: Handle, into: *mut u8, size: usize, count: &mut usize) -> i32 {
    let into = if size == 0 { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(into, size) } };
    with_input(handle, |input| input.raw(into).map(|read| *count = read))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_read_bits(handle: Handle, count: i64, into: &mut u64) -> i32 {
    with_input(handle, |input| input.bits(count as u32).map(|bits| *into = bits))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_read_mark(handle: Handle) -> i32 {
    with_input(handle, |input| {
        input.marks.push(input.offset());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn steeple_read_unmark(handle: Handle, revert: bool) -> i32 {
    with_input(handle, |input| input.unmark(revert))
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn input_of(text: impl AsRef<[u8]>) -> Input {
        let file = crate::text::file::File::in_memory().unwrap();
        file.stream(true, 0, i64::MAX).unwrap().write(text.as_ref()).unwrap();
        std::mem::take(Reader::new(file.stream(false, 0, i64::MAX).unwrap()).input.get_mut())
    }

    fn until(input: &mut Input, separator: &[u8], limit: usize, fate: i64) -> Outcome<String> {
        let mut text = Text::new(b"", true);
        input.until(separator, limit, true, fate, &mut text).map(|()| text.into_string())
    }

    #[test]
    fn separators_are_kept_stripped_or_left() {
        let mut input = input_of("a, é, c, d");
        let mut next = |limit, fate| until(&mut input, b", ", limit, fate);
        assert_eq!(next(2, KEEP).unwrap_err().code, BAD_FORMAT);
        for (fate, expected) in [(KEEP, "a, "), (1, "é"), (LEAVE, "c"), (KEEP, ", "), (KEEP, "d")] {
            assert_eq!(next(3, fate).unwrap(), expected);
        }
        assert_eq!(next(3, KEEP), Err(end_of_file()));
    }

    #[test]
    fn a_mark_and_a_separator_survive_refills() {
        let long = "x".repeat(2 * CHUNK_BYTES - 2);
        let mut input = input_of(format!("a{long}<>€b"));
        input.amount(1, true).unwrap().into_string();
        input.marks.push(input.offset());
        assert_eq!(until(&mut input, b"<>", usize::MAX, 1).unwrap(), long);
        assert_eq!(input.amount(1, true).unwrap().into_string(), "€");
        input.unmark(true).unwrap();
        assert_eq!(input.amount(usize::MAX, true).unwrap().into_string(), format!("{long}<>€b"));
    }

    #[test]
    fn large_raw_reads_continue_from_the_buffer() {
        let bytes: Vec<u8> = (0..4 * CHUNK_BYTES).map(|at| (at % 251) as u8).collect();
        let (mut input, mut into) = (input_of(&bytes), vec![0; bytes.len() + 5]);
        let (first, rest) = into.split_at_mut(3);
        let (middle, last) = rest.split_at_mut(2 * CHUNK_BYTES);
        assert_eq!([first, middle].map(|part| input.raw(part).unwrap()), [3, 2 * CHUNK_BYTES]);
        assert_eq!(input.raw(&mut last[..2]), Ok(2));
        assert_eq!(input.raw(&mut last[2..]), Ok(2 * CHUNK_BYTES - 5));
        assert!(into.starts_with(&bytes));
        assert_eq!(input.offset(), bytes.len() as u64);
    }

    #[test]
    fn lines_are_checked_after_many_that_are_ascii() {
        let mut input = input_of([&b"plain\n".repeat(CHUNK_BYTES)[..], b"\xff\n"].concat());
        (0..CHUNK_BYTES).for_each(|_| assert_eq!(until(&mut input, b"\n", usize::MAX, KEEP).unwrap(), "plain\n"));
        assert_eq!(until(&mut input, b"\n", usize::MAX, KEEP).unwrap_err().code, libc::EILSEQ);
    }

    #[test]
    fn a_string_must_be_utf8() {
        assert_eq!(until(&mut input_of(b"\xff\n"), b"\n", usize::MAX, KEEP).unwrap_err().code, libc::EILSEQ);
    }
}

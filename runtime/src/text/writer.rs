//! Output statements.
//!
//! A statement is `begin`, perhaps `format`, a call for each value, `finish` and `end`. It holds the writer's turn
//! throughout, and a `serialize` method nests further statements in it. Only `finish` reports a failure.
//! A statement that has only strings, bools, integers and reals for standard output is one call instead.

use super::channel::{Channel, Handle};
use super::conversion::{Conversion, Format, Kind};
use super::failure::{Failure, Outcome, status};
use super::file::{File, Stream};
use super::number::short_digits;
use super::render::{Value, render};
use super::standard;
use super::string::{Text, move_bytes, slice};
use super::turn::Turn;
use std::sync::Arc;

/// A buffer that reaches this size is sent on.
const SPILL_BYTES: usize = 1 << 16;

#[derive(Default)]
pub enum Sink {
    /// The buffer itself, which becomes a string.
    #[default]
    Memory,
    Stdout,
    Stderr,
    File(Stream),
    Closed,
}

pub struct Writer {
    /// False for memory, which nobody can observe.
    visible: bool,
    pub output: Turn<Output>,
}

#[derive(Default)]
struct Statement {
    /// The format string outlives the statement.
    format: Option<Format<'static>>,
    /// From an enclosing `%.3?`.
    precision: Option<usize>,
}

#[derive(Default)]
pub struct Output {
    sink: Sink,
    buffer: Vec<u8>,
    scratch: String,
    statements: Vec<Statement>,
    failure: Option<Failure>,
    /// Sizes to which the buffer may return. While there is one, nothing is sent on.
    marks: Vec<usize>,
    /// The size of the buffer when `writeBits` last wrote, and how many bits of its last byte were left.
    begun_byte: (usize, u32),
}

#[inline(always)]
fn extend(buffer: &mut Vec<u8>, bytes: &[u8]) {
    buffer.reserve(bytes.len());
    let size = buffer.len();
    unsafe {
        move_bytes(bytes.as_ptr(), buffer.as_mut_ptr().add(size), bytes.len());
        buffer.set_len(size + bytes.len());
    }
}

fn appending(buffer: &mut Vec<u8>) -> impl FnMut(&[u8]) -> Outcome {
    |literal| {
        extend(buffer, literal);
        Ok(())
    }
}

impl Output {
    #[inline]
    fn begin(&mut self) {
        let mut precision = self.statements.last().and_then(|outer| outer.precision);
        if self.is_formatted() {
            self.step(|output| output.argument(None).map(|given| precision = given));
        }
        self.statements.push(Statement { format: None, precision });
    }

    #[inline(always)]
    pub fn put(&mut self, value: Value) {
        match value {
            Value::Text(text) if !self.is_formatted() => self.append(text),
            Value::Integer(value) if !self.is_formatted() => self.append_integer(value),
            _ => self.convert(value),
        }
    }

    #[inline(always)]
    fn finish(&mut self, newline: bool) -> Outcome {
        self.step(|output| {
            if let Some(Statement { format: Some(format), .. }) = output.statements.last_mut() {
                format.finish(appending(&mut output.buffer))?;
            }
            if newline {
                output.buffer.push(b'\n');
            }
            match output.sink {
                Sink::Stdout | Sink::Stderr if output.statements.len() <= 1 => output.drain(),
                Sink::Closed => output.drain(),
                _ => Ok(()),
            }
        });
        self.failure.take().map_or(Ok(()), Err)
    }

    #[inline]
    fn send(&mut self, bytes: &[u8]) -> Outcome {
        match &mut self.sink {
            Sink::Memory => appending(&mut self.buffer)(bytes),
            Sink::Stdout => standard::send_stdout(bytes),
            Sink::Stderr => standard::send_stderr(bytes),
            Sink::File(stream) => stream.write(bytes),
            Sink::Closed => Err(Failure::closed("fileWriter")),
        }
    }

    fn drain(&mut self) -> Outcome {
        if self.buffer.is_empty() || !self.marks.is_empty() || matches!(self.sink, Sink::Memory) {
            return Ok(());
        }
        let mut buffer = std::mem::take(&mut self.buffer);
        let outcome = self.send(&buffer);
        buffer.clear();
        (self.buffer, self.begun_byte) = (buffer, (0, 0));
        outcome
    }

    fn flush(&mut self) -> Outcome {
        self.drain()?;
        if matches!(self.sink, Sink::Stdout) { standard::flush_stdout() } else { Ok(()) }
    }

    /// Runs a step of a statement, unless an earlier one failed.
    #[inline(always)]
    fn step(&mut self, action: impl FnOnce(&mut Self) -> Outcome) {
        if self.failure.is_none()
            && let Err(failure) = action(self).and_then(|()| self.spill())
        {
            self.failure = Some(failure);
        }
    }

    #[inline(always)]
    fn append(&mut self, bytes: &[u8]) {
        if self.buffer.len() + bytes.len() < SPILL_BYTES && self.failure.is_none() {
            return extend(&mut self.buffer, bytes);
        }
        self.append_and_spill(bytes);
    }

    #[inline(always)]
    fn append_integer(&mut self, value: i128) {
        let size = self.buffer.len();
        match short_digits(value) {
            Some((digits, count)) if size + digits.len() < SPILL_BYTES && self.failure.is_none() => {
                self.buffer.extend_from_slice(&digits);
                self.buffer.truncate(size + count);
            }
            _ if value < 0 => self.append(itoa::Buffer::new().format(value as i64).as_bytes()),
            _ => self.append(itoa::Buffer::new().format(value as u64).as_bytes()),
        }
    }

    #[cold]
    fn append_and_spill(&mut self, bytes: &[u8]) {
        self.step(|output| match bytes.len() < SPILL_BYTES || !output.marks.is_empty() {
            true => appending(&mut output.buffer)(bytes),
            false => output.drain().and_then(|()| output.send(bytes)),
        });
    }

    #[inline(never)]
    fn convert(&mut self, value: Value) {
        self.step(|output| output.argument(Some(value)).map(drop));
    }

    #[inline]
    fn is_formatted(&self) -> bool {
        self.statements.last().is_some_and(|statement| statement.format.is_some())
    }

    #[inline]
    fn spill(&mut self) -> Outcome {
        if self.buffer.len() >= SPILL_BYTES { self.drain() } else { Ok(()) }
    }

    /// Appends the low `count` bits of `value`, the most significant first.
    fn bits(&mut self, value: u64, count: u32) -> Outcome {
        let mut left = if self.begun_byte.0 == self.buffer.len() { self.begun_byte.1 } else { 0 };
        for place in (0..count).rev() {
            if left == 0 {
                self.spill()?;
                self.buffer.push(0);
                left = 8;
            }
            left -= 1;
            *self.buffer.last_mut().expect("a byte has been begun") |= ((value >> place & 1) as u8) << left;
        }
        self.begun_byte = (self.buffer.len(), left);
        Ok(())
    }

    /// Formats the statement's next argument; for `None`, one that a nested statement will write.
    /// Returns its precision.
    fn argument(&mut self, value: Option<Value>) -> Outcome<Option<usize>> {
        let Self { statements, buffer, scratch, .. } = self;
        let Some(Statement { format: Some(format), .. }) = statements.last_mut() else {
            let precision = statements.last().and_then(|statement| statement.precision);
            value.and_then(|value| render(value, &Conversion::with_precision(precision), scratch, buffer));
            return Ok(precision);
        };
        format.arguments += 1;
        let position = format.arguments;
        let mismatch = || Failure::invalid(format!("argument {position} does not fit its conversion"));
        let conversion = format.next(appending(buffer))?;
        if conversion.has_star() {
            let given = match value {
                Some(Value::Text(&[quote])) => Some(quote.into()),
                Some(Value::Integer(size)) => Some(size),
                _ => None,
            };
            return conversion.fill_star(given.ok_or_else(mismatch)?).map(|()| None);
        }
        let conversion = *conversion;
        format.pending = None;
        let fits = match value {
            Some(value) => render(value, &conversion, scratch, buffer).is_some(),
            None => conversion.kind == Kind::Value,
        };
        if fits { Ok(conversion.precision) } else { Err(mismatch()) }
    }
}

impl Writer {
    pub fn new(sink: Sink) -> Self {
        Self { visible: !matches!(sink, Sink::Memory), output: Turn::new(Output { sink, ..Output::default() }) }
    }

    #[inline]
    fn begin(&self) {
        if self.visible {
            crate::wait();
        }
        self.output.take();
        self.output.with(Output::begin);
    }

    #[inline(always)]
    fn put(&self, value: Value) {
        self.output.with(
            #[inline(always)]
            |output| output.put(value),
        );
    }

    #[inline]
    pub fn finish(&self, newline: bool) -> Outcome {
        self.output.with(|output| output.finish(newline))
    }

    /// A whole statement in one step. Nothing can nest in it, so it is recorded only within another.
    #[inline(always)]
    pub fn write(&self, newline: bool, put_values: impl FnOnce(&mut Output)) -> Outcome {
        if self.visible {
            crate::wait();
        }
        self.output.with(|output| {
            if !output.statements.is_empty() {
                output.begin();
            }
            put_values(output);
            let outcome = output.finish(newline);
            output.statements.pop();
            outcome
        })
    }

    #[inline]
    fn end(&self) {
        self.output.with(|output| {
            output.statements.pop();
            if output.statements.is_empty() {
                // Left only if a `serialize` method threw, and that error is on its way.
                output.failure = None;
            }
        });
        self.output.give_up();
    }

    pub fn flush_for_exit(&self) -> Outcome {
        self.output.try_with(Output::drain).unwrap_or(Ok(()))
    }

    pub fn close(&self) -> Outcome {
        self.output.with(|output| {
            output.marks.clear();
            let outcome = output.flush();
            output.sink = Sink::Closed;
            outcome
        })
    }

    pub fn is_open(&self) -> bool {
        self.output.with(|output| !matches!(output.sink, Sink::Closed))
    }

    pub fn file(&self) -> Outcome<File> {
        self.output.with(|output| match &output.sink {
            Sink::File(stream) => Ok(stream.file()),
            Sink::Stdout => unsafe { File::adopt(libc::STDOUT_FILENO, false) },
            Sink::Stderr => unsafe { File::adopt(libc::STDERR_FILENO, false) },
            Sink::Memory | Sink::Closed => Err(Failure::closed("fileWriter's file")),
        })
    }

    pub fn offset(&self) -> u64 {
        self.output.with(|output| {
            output.buffer.len() as u64 + if let Sink::File(stream) = &output.sink { stream.offset } else { 0 }
        })
    }

    pub fn seek(&self, start: i64, end: i64) -> Outcome {
        self.output.with(|output| {
            if !output.marks.is_empty() {
                return Err(Failure::invalid("a marked fileWriter cannot seek"));
            }
            output.drain()?;
            match &mut output.sink {
                Sink::File(stream) => stream.seek(start, end),
                _ => Err(Failure::new(libc::ESPIPE, "in seek")),
            }
        })
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        let output = self.output.get_mut();
        output.marks.clear();
        standard::require_written(output.drain());
    }
}

#[inline(always)]
fn put(handle: Handle, value: Value) {
    if let Some(Channel::Writer(writer)) = handle.0 {
        writer.put(value);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_write_begin(handle: Handle) {
    _ = handle.writer().map(Writer::begin);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_write_format(handle: Handle, bytes: *const u8, size: usize) {
    with_output(handle, |output| {
        let statement = output.statements.last_mut().expect("a format belongs to a statement");
        statement.format = Some(Format::new(unsafe { slice(bytes, size) }));
        Ok(())
    });
}

/// Whether the next argument goes to the writer's serializer, which only `writef` can prevent.
#[unsafe(no_mangle)]
extern "C" fn steeple_write_serializes(handle: Handle) -> bool {
    let Ok(writer) = handle.writer() else { return false };
    let mut serializes = true;
    let look_ahead = |output: &mut Output| {
        if let Some(Statement { format: Some(format), .. }) = output.statements.last_mut() {
            let conversion = format.next(appending(&mut output.buffer))?;
            serializes = conversion.kind == Kind::Value && !conversion.has_star();
        }
        Ok(())
    };
    writer.output.with(|output| output.step(look_ahead));
    serializes
}

#[unsafe(no_mangle)]
extern "C" fn steeple_write_bool(handle: Handle, value: bool) {
    put(handle, Value::Bool(value));
}

#[unsafe(no_mangle)]
extern "C" fn steeple_write_int(handle: Handle, value: i64) {
    put(handle, Value::Integer(value.into()));
}

#[unsafe(no_mangle)]
extern "C" fn steeple_write_uint(handle: Handle, value: u64) {
    put(handle, Value::Integer(value.into()));
}

#[unsafe(no_mangle)]
extern "C" fn steeple_write_real(handle: Handle, value: f64) {
    put(handle, Value::Real(value));
}

#[unsafe(no_mangle)]
extern "C" fn steeple_write_imag(handle: Handle, value: f64) {
    put(handle, Value::Imag(value));
}

#[unsafe(no_mangle)]
extern "C" fn steeple_write_complex(handle: Handle, re: f64, im: f64) {
    put(handle, Value::Complex(re, im));
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_write_text(handle: Handle, bytes: *const u8, size: usize) {
    put(handle, Value::Text(unsafe { slice(bytes, size) }));
}

#[unsafe(no_mangle)]
extern "C" fn steeple_write_finish(handle: Handle, newline: bool) -> i32 {
    status(handle.writer().and_then(|writer| writer.finish(newline)))
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_write_end(handle: Handle) {
    _ = handle.writer().map(Writer::end);
}

/// A whole statement that writes bytes as they are.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_write_raw(handle: Handle, bytes: *const u8, size: usize) -> i32 {
    let bytes = unsafe { slice(bytes, size) };
    status(handle.writer().and_then(|writer| writer.write(false, |output| output.append(bytes))))
}

fn with_output(handle: Handle, action: impl FnOnce(&mut Output) -> Outcome) -> i32 {
    status(handle.writer().and_then(|writer| writer.output.with(action)))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_write_bits(handle: Handle, value: u64, count: i64) -> i32 {
    with_output(handle, |output| output.bits(value, count as u32))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_write_mark(handle: Handle) -> i32 {
    with_output(handle, |output| {
        output.marks.push(output.buffer.len());
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn steeple_write_unmark(handle: Handle, revert: bool) -> i32 {
    with_output(handle, |output| {
        let mark = output.marks.pop().ok_or_else(|| Failure::invalid("the fileWriter has no mark"))?;
        if revert {
            output.buffer.truncate(mark);
        }
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn steeple_write_flush(handle: Handle) -> i32 {
    crate::wait();
    with_output(handle, Output::flush)
}

/// A writer to memory, inside a statement that need not be ended. A negative precision is the default.
#[unsafe(no_mangle)]
extern "C" fn steeple_memory_writer(precision: i64) -> Handle<'static> {
    let mut writer = Writer::new(Sink::Memory);
    writer.output.get_mut().statements.push(Statement { format: None, precision: precision.try_into().ok() });
    Handle::share(Arc::new(Channel::Writer(writer)))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_memory_text(handle: Handle, unicode: bool, into: &mut Text) {
    _ = handle.writer().map(|writer| *into = writer.output.with(|output| Text::new(&output.buffer, unicode)));
}

#[cfg(test)]
mod tests;

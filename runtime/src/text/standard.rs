//! Standard input, output and error.
//!
//! Output goes through C's `stdout`, so that it stays in order with what C code prints.

use super::channel::{Channel, Handle};
use super::failure::{Failure, Outcome};
use super::file::Stream;
use super::reader::Reader;
use super::render::Value;
use super::string::slice;
use super::writer::{Output, Sink, Writer};
use crate::tasks::elided_mutex::is_only_thread;
use parking_lot::Mutex;
use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, LazyLock, Weak};

const BUFFER_BYTES: usize = 1 << 16;

unsafe extern "C" {
    static stdout: *mut libc::FILE;
    fn fwrite_unlocked(bytes: *const libc::c_void, size: usize, count: usize, file: *mut libc::FILE) -> usize;
}

static ON_TERMINAL: LazyLock<bool> = LazyLock::new(|| {
    static mut BUFFER: [u8; BUFFER_BYTES] = [0; BUFFER_BYTES];
    unsafe { libc::setvbuf(stdout, (&raw mut BUFFER).cast(), libc::_IOFBF, BUFFER_BYTES) };
    io::stdout().is_terminal()
});
static CHANNELS: LazyLock<[Channel; 3]> = LazyLock::new(|| {
    let [output, errors] = [Sink::Stdout, Sink::Stderr].map(|sink| Channel::Writer(Writer::new(sink)));
    [Channel::Reader(Reader::new(Stream::stdin())), output, errors]
});
static WRITERS: Mutex<Vec<Weak<Channel>>> = Mutex::new(Vec::new());

/// These three last for ever, so nothing counts their shares.
pub fn is_standard(channel: *const Channel) -> bool {
    CHANNELS.as_ptr_range().contains(&channel)
}

/// A writer whose buffer is not lost when the program exits or halts.
pub fn open_writer(sink: Sink) -> Arc<Channel> {
    let channel = Arc::new(Channel::Writer(Writer::new(sink)));
    let mut writers = WRITERS.lock();
    if writers.len() == writers.capacity() {
        writers.retain(|writer| writer.strong_count() > 0);
    }
    writers.push(Arc::downgrade(&channel));
    channel
}

fn stdout_outcome(succeeded: bool) -> Outcome {
    if succeeded {
        return Ok(());
    }
    let error = io::Error::last_os_error();
    if error.kind() == io::ErrorKind::BrokenPipe {
        // The reader has seen enough. End as SIGPIPE would have, had our parent not ignored it.
        unsafe { libc::_exit(128 + libc::SIGPIPE) }
    }
    Err(Failure::system(error, "while writing to standard output"))
}

#[inline]
pub fn send_stdout(bytes: &[u8]) -> Outcome {
    let on_terminal = *ON_TERMINAL;
    let write = if is_only_thread() { fwrite_unlocked } else { libc::fwrite };
    stdout_outcome(unsafe { write(bytes.as_ptr().cast(), 1, bytes.len(), stdout) } == bytes.len())?;
    if on_terminal { flush_stdout() } else { Ok(()) }
}

pub fn flush_stdout() -> Outcome {
    stdout_outcome(unsafe { libc::fflush(stdout) } == 0)
}

pub fn send_stderr(bytes: &[u8]) -> Outcome {
    let flushed = flush_stdout();
    io::stderr().write_all(bytes).map_err(|error| Failure::system(error, "while writing to standard error"))?;
    flushed
}

/// Ends the program if output was lost where no statement can throw. Exit itself may be the caller.
pub fn require_written(outcome: Outcome) {
    if let Err(failure) = outcome {
        _ = send_stderr(format!("error: {failure}\n").as_bytes());
        unsafe { libc::_exit(1) }
    }
}

/// Writes `bytes` in one piece, without waiting for any task's statement to end.
pub fn write_stdout(bytes: &[u8]) {
    require_written(send_stdout(bytes));
}

/// Writes out every buffer, unfinished statements included.
pub fn flush_all() {
    let channels: Vec<_> = WRITERS.lock().iter().filter_map(Weak::upgrade).collect();
    let all = CHANNELS.iter().chain(channels.iter().map(Arc::as_ref));
    let writers = all.filter_map(|channel| Handle(Some(channel)).writer().ok());
    require_written(writers.map(Writer::flush_for_exit).fold(Ok(()), Result::and).and(flush_stdout()));
}

/// The channel of descriptor 0, 1 or 2.
#[unsafe(no_mangle)]
extern "C" fn steeple_standard_channel(descriptor: usize) -> Handle<'static> {
    Handle(Some(&CHANNELS[descriptor]))
}

/// Starts a `write`, `writeln` or `writef`.
#[unsafe(no_mangle)]
extern "C" fn steeple_stdout_begin() -> Handle<'static> {
    let handle = steeple_standard_channel(1);
    super::writer::steeple_write_begin(handle);
    handle
}

#[unsafe(no_mangle)]
extern "C" fn steeple_stdout_end(newline: bool, site: u32) {
    let handle = steeple_standard_channel(1);
    let outcome = handle.writer().and_then(|writer| writer.finish(newline));
    super::writer::steeple_write_end(handle);
    if let Err(failure) = outcome {
        crate::halt(site, &failure.to_string());
    }
}

/// A string's address and size, or the bits of a scalar and a negative kind.
#[repr(C)]
struct Argument(u64, i64);

/// A whole `write` or `writeln`.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_stdout_write(arguments: *const Argument, count: i64, newline: bool, site: u32) {
    let put_all = |output: &mut Output| {
        for &Argument(bits, size) in unsafe { crate::abi::slice(arguments, count) } {
            match size {
                0.. => output.put(Value::Text(unsafe { slice(bits as *const u8, size as usize) })),
                -1 => output.put(Value::Integer((bits as i64).into())),
                -2 => output.put(Value::Integer(bits.into())),
                -3 => output.put(Value::Real(f64::from_bits(bits))),
                _ => output.put(Value::Bool(bits != 0)),
            }
        }
    };
    if let Err(failure) = steeple_standard_channel(1).writer().and_then(|writer| writer.write(newline, put_all)) {
        crate::halt(site, &failure.to_string());
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_warning(bytes: *const u8, size: usize, site: u32) {
    crate::wait();
    let (file, line) = crate::site_location(site);
    let text = String::from_utf8_lossy(unsafe { slice(bytes, size) });
    require_written(send_stderr(format!("{file}:{line}: warning: {text}\n").as_bytes()));
}

#[unsafe(no_mangle)]
extern "C" fn steeple_exit_program(status: i64) -> ! {
    crate::wait();
    crate::exit(status as i32)
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::os::fd::{AsRawFd, OwnedFd};
    use std::process::Command;

    const CHILD: &str = "STEEPLE_TEST_CHILD";

    /// Reruns the calling test in a process that prints to `target` and exits. Returns its status and errors.
    fn print_in_child(target: fn() -> OwnedFd) -> (Option<i32>, String) {
        if std::env::var_os(CHILD).is_some() {
            let (target, handle) = (target(), steeple_standard_channel(1));
            unsafe { libc::dup2(target.as_raw_fd(), libc::STDOUT_FILENO) };
            write_stdout(b"one ");
            unsafe { libc::printf(c"two ".as_ptr()) };
            steeple_stdout_begin();
            unsafe { super::super::writer::steeple_write_text(handle, c"unfinished".as_ptr().cast(), 10) };
            flush_all();
            unsafe { libc::_exit(0) }
        }
        let name = std::thread::current().name().unwrap().to_owned();
        let mut child = Command::new(std::env::current_exe().unwrap());
        let output = child.args(["--exact", &name]).env(CHILD, "1").output().unwrap();
        (output.status.code(), String::from_utf8(output.stderr).unwrap())
    }

    #[test]
    fn output_is_complete_and_in_order_with_that_of_c() {
        let stderr = || std::os::fd::AsFd::as_fd(&io::stderr()).try_clone_to_owned().unwrap();
        assert_eq!(print_in_child(stderr), (Some(0), "one two unfinished".into()));
    }

    #[test]
    fn a_closed_pipe_ends_the_program_quietly() {
        assert_eq!(print_in_child(|| io::pipe().unwrap().1.into()), (Some(128 + libc::SIGPIPE), String::new()));
    }

    #[test]
    fn a_full_disk_is_an_error() {
        let message = "error: No space left on device (while writing to standard output)\n";
        assert_eq!(print_in_child(|| std::fs::File::create("/dev/full").unwrap().into()), (Some(1), message.into()));
    }
}

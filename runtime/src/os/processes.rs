//! Child processes.

use crate::text::{Failure, Handle, Outcome, Text, flush_stdout, status};
use std::ffi::OsStr;
use std::io;
use std::os::fd::{AsFd, IntoRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus, Stdio};

/// The constants of `pipeStyle`; only Chapel makes them.
#[allow(dead_code)]
#[repr(i64)]
#[derive(Clone, Copy, PartialEq)]
enum Style {
    Forward,
    Close,
    Pipe,
    Stdout,
    BufferAll,
}

/// The child's end of a standard stream, unless it is inherited or closed, and this process's end of a pipe.
fn connect(descriptor: usize, style: Style) -> io::Result<(Option<OwnedFd>, Option<OwnedFd>)> {
    if !matches!(style, Style::Pipe | Style::BufferAll) {
        return Ok((None, None));
    }
    let (reading, writing) = io::pipe()?;
    let (reading, writing) = (Some(reading.into()), Some(writing.into()));
    Ok(if descriptor == 0 { (reading, writing) } else { (writing, reading) })
}

/// The strings of a list in which each ends with a NUL.
fn strings(list: &OsStr) -> impl Iterator<Item = &OsStr> {
    list.as_bytes().split_inclusive(|&byte| byte == 0).map(|item| OsStr::from_bytes(&item[..item.len() - 1]))
}

fn spawn(mut command: Command, styles: [Style; 3], pipes: &mut [i64; 3]) -> io::Result<u32> {
    let (input, to_input) = connect(0, styles[0])?;
    let (output, from_output) = connect(1, styles[1])?;
    let (mut errors, from_errors) = connect(2, styles[2])?;
    if styles[2] == Style::Stdout {
        errors = Some(output.as_ref().map_or(io::stdout().as_fd(), AsFd::as_fd).try_clone_to_owned()?);
    }
    let stream = |end: Option<OwnedFd>| end.map_or_else(Stdio::inherit, Stdio::from);
    command.stdin(stream(input)).stdout(stream(output)).stderr(stream(errors));
    for (descriptor, _) in (0..).zip(styles).filter(|&(_, style)| style == Style::Close) {
        let close = move || {
            unsafe { libc::close(descriptor) };
            Ok(())
        };
        unsafe { command.pre_exec(close) };
    }
    let id = command.spawn()?.id();
    *pipes = [to_input, from_output, from_errors].map(|end| end.map_or(-1, |end| end.into_raw_fd().into()));
    Ok(id)
}

/// Starts a process, with this one's environment if `environment` is empty. The caller owns the `pipes` that are not -1.
#[unsafe(no_mangle)]
extern "C" fn steeple_process_spawn(
    executable: &Text,
    arguments: &Text,
    environment: &Text,
    styles: &[Style; 3],
    id: &mut i64,
    pipes: &mut [i64; 3],
) -> i32 {
    crate::wait();
    let [executable, arguments, environment] = [executable, arguments, environment].map(Text::to_os_string);
    let (mut command, mut arguments) = (Command::new(&executable), strings(&arguments));
    command.arg0(arguments.next().unwrap_or_default()).args(arguments);
    if !environment.is_empty() {
        command.env_clear();
    }
    for setting in strings(&environment) {
        let mut parts = setting.as_bytes().splitn(2, |&byte| byte == b'=').map(OsStr::from_bytes);
        command.env(parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
    }
    // The child's output must follow what has been printed so far.
    status(flush_stdout().and_then(|()| {
        let started = spawn(command, *styles, pipes).map(|child| *id = child.into());
        started.map_err(|error| Failure::on_path(error, "spawn", executable.as_ref()))
    }))
}

/// Once the process has ended, clears `running` and gives its exit status, or the negated signal that ended it.
#[unsafe(no_mangle)]
extern "C" fn steeple_process_wait(id: i64, blocking: bool, running: &mut bool, code: &mut i64) -> i32 {
    let mut raw = 0;
    loop {
        match unsafe { libc::waitpid(id as i32, &mut raw, if blocking { 0 } else { libc::WNOHANG }) } {
            0 => return 0,
            -1 if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => {}
            -1 => return status(Err(Failure::system(io::Error::last_os_error(), "in subprocess.wait"))),
            _ => break,
        }
    }
    let ended = ExitStatus::from_raw(raw);
    (*running, *code) = (false, ended.code().unwrap_or_else(|| -ended.signal().unwrap_or(0)).into());
    0
}

#[unsafe(no_mangle)]
extern "C" fn steeple_process_signal(id: i64, signal: i64) -> i32 {
    match unsafe { libc::kill(id as i32, signal as i32) } {
        0 => 0,
        _ => status(Err(Failure::system(io::Error::last_os_error(), "in subprocess.sendPosixSignal"))),
    }
}

/// Closes a process's input and buffers all of its output, at once, since a full pipe blocks whoever writes to it.
#[unsafe(no_mangle)]
extern "C" fn steeple_process_communicate(input: Handle, output: Handle, errors: Handle) -> i32 {
    let buffer = |pipe: Handle| pipe.reader().map_or(Ok(()), |reader| reader.input.with(|input| input.buffer_all()));
    let outcome: Outcome = std::thread::scope(|scope| {
        let readers = [output, errors].map(|pipe| scope.spawn(move || buffer(pipe)));
        let closed = input.writer().map_or(Ok(()), |writer| writer.close());
        readers.map(|reader| reader.join().expect("reading does not panic")).into_iter().fold(closed, Result::and)
    });
    status(outcome)
}

//! Runs a child to its end and collects what it prints.

use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::Duration;

use crate::cleanup::{end_groups, registry};

/// A child that prints more than this is taken to be in an endless loop; its next write fails.
const OUTPUT_LIMIT: u64 = 1 << 28;

pub struct Finished {
    pub status: ExitStatus,
    pub timed_out: bool,
    /// Standard output and standard error, in the order of writing.
    pub output: Vec<u8>,
}

impl Finished {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.output).into_owned()
    }
}

/// The child leads a process group, so that a time-out or a signal ends its own children too. It must therefore not
/// be given the terminal as its input.
pub fn capture(mut command: Command, timeout: Option<Duration>) -> io::Result<Finished> {
    let (reader, writer) = io::pipe()?;
    command.stdout(writer.try_clone()?).stderr(writer).process_group(0);
    let (mut child, group) = {
        let mut registry = registry();
        let child = command.spawn()?;
        let group = child.id() as libc::pid_t;
        registry.process_groups.push(group);
        (child, group)
    };
    // The command holds the pipe's write end.
    drop(command);

    let (alive, ended) = mpsc::channel::<()>();
    let watchdog = timeout.map(|timeout| {
        thread::spawn(move || {
            let expired = ended.recv_timeout(timeout) == Err(RecvTimeoutError::Timeout);
            if expired {
                end_groups(&[group]);
            }
            expired
        })
    });
    let mut output = Vec::new();
    let read = reader.take(OUTPUT_LIMIT).read_to_end(&mut output);
    let status = child.wait();
    drop(alive);
    let timed_out = watchdog.is_some_and(|watchdog| watchdog.join().unwrap_or(true));
    registry().process_groups.retain(|&other| other != group);
    read?;
    Ok(Finished { status: status?, timed_out, output })
}

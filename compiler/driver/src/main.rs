//! The `steeple` command: the only part of the compiler that knows files and processes.

mod cache;
mod cli;
mod compile;
mod doctor;
mod images;
mod inspect;
mod machine;
mod messages;
mod output;
mod sdk;
mod target;
mod test;

use std::backtrace::{Backtrace, BacktraceStatus};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::ExitCode;
use std::{env, fs, io, panic, thread};

use anyhow::{Context, Result};
use clap::{CommandFactory, FromArgMatches, Parser};
use steeple_harness::cleanup;

use cli::{Action, Cli};

/// `EX_SOFTWARE`, so that scripts can tell a fault of the compiler from a fault of the program.
const INTERNAL_ERROR: u8 = 70;

fn main() -> ExitCode {
    for (name, _) in env::vars_os().filter(|(name, value)| value.is_empty() && name.as_bytes().starts_with(b"CHPL_")) {
        // SAFETY: no other thread has started. Makefiles export empty variables, which mean nothing.
        unsafe { env::remove_var(name) };
    }
    panic::set_hook(Box::new(report_panic));
    match thread::scope(|scope| spawn_deep(scope, dispatch).and_then(join)) {
        Ok(status) => status,
        Err(error) if error.is::<messages::Reported>() => ExitCode::FAILURE,
        Err(error) => match error.downcast_ref() {
            Some(steeple_codegen::Error::Internal(message)) => {
                messages::internal_error(None, message);
                ExitCode::from(INTERNAL_ERROR)
            }
            _ => {
                eprintln!("error: {error:#}");
                ExitCode::FAILURE
            }
        },
    }
}

fn dispatch() -> Result<ExitCode> {
    // `chpl` has no subcommands.
    if env::args_os().next().is_some_and(|name| Path::new(&name).ends_with("chpl")) {
        return compile::compile(&cli::Compile::parse()).map(|()| ExitCode::SUCCESS);
    }
    let matches = Cli::command().get_matches();
    let cli = Cli::from_arg_matches(&matches)?;
    match cli.action {
        None => compile::compile(&cli.compile)?,
        Some(Action::Run(run)) => compile::run(&run)?,
        Some(Action::Test(request)) => {
            return test::test(&request, matches.subcommand_matches("test").expect("it is the subcommand"));
        }
        Some(Action::Inspect { executable }) => inspect::inspect(&executable)?,
        Some(Action::Doctor) => return Ok(doctor::doctor()),
        Some(Action::Completions { shell }) => {
            clap_complete::generate(shell, &mut Cli::command(), "steeple", &mut io::stdout());
        }
        Some(Action::Manual { folder }) => fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
            .with_context(|| format!("cannot write to {}", folder.display()))?,
    }
    Ok(ExitCode::SUCCESS)
}

/// Starts a thread with room for the recursion of the checker, and of whatever walks the trees that it makes.
fn spawn_deep<'scope, T: Send + 'scope>(
    scope: &'scope thread::Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> Result<thread::ScopedJoinHandle<'scope, T>> {
    let thread = thread::Builder::new().stack_size(steeple_sema::STACK_SIZE);
    thread.spawn_scoped(scope, work).context("cannot start a thread; is `ulimit -v` too low?")
}

fn join<T>(thread: thread::ScopedJoinHandle<T>) -> T {
    thread.join().expect("the panic hook ends the process")
}

fn report_panic(panic: &panic::PanicHookInfo) {
    cleanup::abandon();
    let message = panic.payload_as_str().unwrap_or("a panic");
    // `println!` panics when the reader has gone, as in `steeple doctor | head`.
    if !message.starts_with("failed printing to") {
        let place = panic.location().map(|place| format!(" ({place})")).unwrap_or_default();
        messages::internal_error(messages::whereabouts(), &format!("{message}{place}"));
    }
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        eprintln!("{backtrace}");
    }
    // SAFETY: takes no pointers. Unlike `exit`, it does not destroy LLVM's globals under the threads that use them.
    unsafe { libc::_exit(INTERNAL_ERROR.into()) }
}

//! Puts one text through the compiler, in a child process with a cap on its time and memory.

use std::io::{self, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{fs, panic, thread};

use steeple_ir::Program;
use steeple_sema::{CCompiler, Checks, ModuleLoader, Translation};
use steeple_syntax::{Diagnostic, FileId, SourceMap};

pub const HANG: &str = "it ran out of time";
/// Of the processor, so that a busy machine makes no false alarm.
const SECONDS: u64 = if cfg!(debug_assertions) { 120 } else { 20 };
/// Of address space, most of which is threads' stacks.
const FRONT_END_BYTES: u64 = 4 << 30;
const COMPILER_BYTES: u64 = 16 << 30;

#[derive(Debug, PartialEq, strum::IntoStaticStr)]
pub enum Outcome {
    RejectedByParser,
    RejectedByChecker,
    /// It went through the passes.
    Lowered,
    /// It went through the whole compiler, to an executable or an ordinary error.
    Compiled,
    Fault(String),
}

pub struct Trial<'a> {
    /// The file that the text stands for.
    pub path: &'a Path,
    pub flags: &'a str,
    pub compiles: bool,
}

impl Trial<'_> {
    pub fn run(&self, text: &str) -> Outcome {
        match in_child(FRONT_END_BYTES, || self.front_end(text)) {
            Outcome::Lowered if self.compiles => in_child(COMPILER_BYTES, || self.compile(text)),
            outcome => outcome,
        }
    }

    fn folder(&self) -> &Path {
        self.path.parent().unwrap()
    }

    fn front_end(&self, text: &str) -> Outcome {
        let mut sources = SourceMap::default();
        let file = sources.add(self.path.display().to_string(), text.into(), false);
        if !steeple_syntax::parse(file, text).1.is_empty() {
            return Outcome::RejectedByParser;
        }
        let on = !self.flags.contains("--fast");
        let environment = [("CHPL_GPU", "cpu"), ("CHPL_LOCALE_MODEL", "gpu"), ("CHPL_COMM", "none")];
        let options = steeple_sema::Options {
            checks: Checks { bounds: on, cast: on, div_by_zero: on, formal_domain: on, nil: on },
            settings: Vec::new(),
            environment: environment.map(|(name, value)| (name.into(), value.into())).into(),
            main_module: None,
            permit_unhandled_errors: false,
            lifetime_checking: true,
            ieee_float: true,
            warn_unstable: false,
            line_markers: true,
        };
        let checked = steeple_sema::check(&[file], &mut sources, &mut Neighbours(self.folder().into()), &options);
        let Some(mut program) = checked.program else { return Outcome::RejectedByChecker };
        steeple_passes::run(&mut program, &steeple_passes::Options { gpu: true, verify: true, ..Default::default() });
        Outcome::Lowered
    }

    fn compile(&self, text: &str) -> Outcome {
        let scratch = tempfile::tempdir().unwrap();
        let source = scratch.path().join(self.path.file_name().unwrap());
        fs::write(&source, text).unwrap();
        let mut steeple = Command::new(env!("CARGO_BIN_EXE_steeple"));
        steeple.current_dir(scratch.path()).args(self.flags.split(' ')).args(["--verify", "-M"]).arg(self.folder());
        let done = steeple.arg(source).output().unwrap();
        let said = String::from_utf8_lossy(&done.stderr);
        match said.lines().find_map(|line| line.split_once("internal error: ")) {
            Some((_, message)) => Outcome::Fault(message.replace(|c: char| c.is_ascii_digit(), "")),
            None if matches!(done.status.code(), Some(0 | 1)) => Outcome::Compiled,
            None => killed(done.status),
        }
    }
}

fn killed(status: ExitStatus) -> Outcome {
    Outcome::Fault(if status.signal() == Some(libc::SIGXCPU) { HANG.into() } else { format!("it ended with {status}") })
}

/// Finds the modules in one folder, and has no C compiler.
struct Neighbours(PathBuf);

impl ModuleLoader for Neighbours {
    fn find_module(&mut self, name: &str, sources: &mut SourceMap) -> Result<Option<FileId>, Diagnostic> {
        self.find_file(&format!("{name}.chpl"), FileId(0), sources)
    }

    fn find_file(&mut self, path: &str, _: FileId, sources: &mut SourceMap) -> Result<Option<FileId>, Diagnostic> {
        let name = self.0.join(path).display().to_string();
        let known = sources.files().iter().position(|file| file.name == name).map(|index| FileId(index as u32));
        Ok(known.or_else(|| fs::read_to_string(&name).ok().map(|text| sources.add(name, text, false))))
    }
}

impl CCompiler for Neighbours {
    fn has_headers(&self, _: &Program) -> bool {
        false
    }

    fn evaluate(&mut self, _: &Program, _: &[String]) -> Result<Vec<u64>, String> {
        Err("there is no C compiler".into())
    }

    fn translate(&mut self, _: &Program) -> Result<Translation, String> {
        Ok(Translation::default())
    }
}

/// The child writes the name of its outcome to a pipe, or its fault.
fn in_child(bytes: u64, work: impl FnOnce() -> Outcome + Send) -> Outcome {
    let (mut reader, writer) = io::pipe().unwrap();
    // SAFETY: the only other thread is the test runner's, which waits and holds no lock.
    let child = unsafe { libc::fork() };
    assert!(child >= 0, "cannot fork");
    if child == 0 {
        for (resource, most) in [(libc::RLIMIT_CPU, SECONDS), (libc::RLIMIT_AS, bytes), (libc::RLIMIT_CORE, 0)] {
            // SAFETY: the limit outlives the call.
            unsafe { libc::setrlimit(resource, &libc::rlimit { rlim_cur: most, rlim_max: 2 * most }) };
        }
        let hook_writer = writer.try_clone().unwrap();
        panic::set_hook(Box::new(move |panic| {
            let message = panic.payload_as_str().unwrap_or_default().lines().next().unwrap_or_default();
            let message = message.replace(|c: char| c.is_ascii_digit(), "");
            finish(&hook_writer, &format!("a panic at {}: {message}", panic.location().unwrap()));
        }));
        thread::scope(|scope| {
            let deep = thread::Builder::new().stack_size(steeple_sema::STACK_SIZE);
            let report = || match work() {
                Outcome::Fault(fault) => finish(&writer, &fault),
                outcome => finish(&writer, outcome.into()),
            };
            deep.spawn_scoped(scope, report).unwrap();
        });
    }
    drop(writer);
    let (mut report, mut status) = (String::new(), 0);
    reader.read_to_string(&mut report).unwrap();
    // SAFETY: `status` outlives the call.
    unsafe { libc::waitpid(child, &mut status, 0) };
    let ordinary = [Outcome::RejectedByParser, Outcome::RejectedByChecker, Outcome::Lowered, Outcome::Compiled];
    match ordinary.into_iter().find(|outcome| report == <&str>::from(outcome)) {
        Some(outcome) => outcome,
        None if status == 0 => Outcome::Fault(report),
        None => killed(ExitStatus::from_raw(status)),
    }
}

fn finish(mut pipe: &io::PipeWriter, report: &str) {
    let _ = pipe.write_all(report.as_bytes());
    // SAFETY: takes no pointers, and runs none of the parent's exit handlers.
    unsafe { libc::_exit(0) }
}

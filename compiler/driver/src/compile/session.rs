//! What the steps of one compile share: its scratch directory, its tools, its clock and what `--savec` keeps.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, ensure};
use steeple_codegen::Listings;
use steeple_harness::cleanup::Scratch;
use steeple_harness::process;

use crate::cli::{CompileFlags, Emit};
use crate::output::{self, Mode};
use crate::sdk;

/// Tools search these for programs, headers and libraries, and take an empty entry for the working directory.
const SEARCH_PATHS: &[&str] = &["PATH", "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"];

pub struct Session<'a> {
    pub flags: &'a CompileFlags,
    emit: Option<Emit>,
    /// Made on first use, so that a crash before then leaves nothing.
    scratch: OnceLock<Result<Scratch>>,
    inputs: Vec<PathBuf>,
    began: Instant,
    times: Mutex<Vec<(String, Duration)>>,
    commands: Mutex<String>,
}

impl<'a> Session<'a> {
    pub fn new(flags: &'a CompileFlags, emit: Option<Emit>) -> Result<Self> {
        flags.refuse_unsupported()?;
        let (scratch, inputs, times, commands) = Default::default();
        Ok(Session { flags, emit, scratch, inputs, began: Instant::now(), times, commands })
    }

    pub fn scratch(&self) -> Result<&Scratch> {
        self.scratch.get_or_init(Scratch::new).as_ref().map_err(|error| anyhow!("{error:#}"))
    }

    /// Nothing will be written over these files.
    pub fn protect<'p>(&mut self, inputs: impl Iterator<Item = &'p Path>) {
        self.inputs.extend(inputs.map(Path::to_path_buf));
    }

    pub fn publish(&self, path: &Path, content: &[u8], mode: Mode) -> Result<()> {
        output::write(path, content, mode, &self.inputs)
    }

    /// Writes a file in the `--savec` folder, if there is one.
    pub fn keep(&self, name: &str, content: &[u8]) -> Result<()> {
        self.keep_with(name, || content)
    }

    pub fn keep_with<T: AsRef<[u8]>>(&self, name: &str, content: impl FnOnce() -> T) -> Result<()> {
        let Some(folder) = &self.flags.savec else { return Ok(()) };
        fs::create_dir_all(folder).with_context(|| format!("cannot make the folder '{}'", folder.display()))?;
        self.publish(&folder.join(name), content().as_ref(), Mode::Data)
    }

    pub fn keep_llvm_ir(&self, stem: &str, listings: &Listings) -> Result<()> {
        for (stage, text) in [("nopt", &listings.unoptimised_ir), ("opt", &listings.optimised_ir)] {
            text.iter().try_for_each(|text| self.keep(&format!("{stem}-{stage}.ll"), text.as_bytes()))?;
        }
        Ok(())
    }

    pub fn listings_wanted(&self) -> steeple_codegen::Emit {
        let wanted = |form| self.flags.savec.is_some() || self.emit == Some(form);
        steeple_codegen::Emit {
            llvm_ir: wanted(Emit::Llvm),
            assembly: wanted(Emit::Asm),
            verification: self.flags.verify,
        }
    }

    /// The listing that `--emit` asks for, and its usual extension.
    pub fn listing<'l>(&self, listings: &'l Listings) -> Option<(&'static str, &'l [u8])> {
        let (extension, text) = match self.emit? {
            Emit::Llvm => ("ll", &listings.optimised_ir),
            Emit::Asm => ("s", &listings.assembly),
            Emit::Ir | Emit::Obj => return None,
        };
        Some((extension, text.as_ref().expect("codegen makes the listings that it is asked for").as_bytes()))
    }

    /// A tool that works in the scratch directory, so that the user's working directory cannot affect it.
    pub fn tool(&self, program: &Path) -> Result<Command> {
        let scratch = self.scratch()?.path();
        let mut command = Command::new(program);
        command.current_dir(scratch).env("TMPDIR", scratch).stdin(Stdio::null());
        for variable in SEARCH_PATHS.iter().filter(|variable| env::var_os(variable).is_some()) {
            match sdk::absolute_entries(variable) {
                entries if entries.is_empty() => command.env_remove(variable),
                entries => command.env(variable, entries),
            };
        }
        Ok(command)
    }

    /// Returns what the tool printed. `purpose` completes "cannot ...".
    pub fn run(&self, command: Command, purpose: &str) -> Result<String> {
        let program = PathBuf::from(command.get_program());
        let words: Vec<_> = [command.get_program()].into_iter().chain(command.get_args()).collect();
        let words: Vec<_> = words.iter().map(|word| word.to_string_lossy()).collect();
        let line = shlex::try_join(words.iter().map(AsRef::as_ref))?;
        if self.flags.switches.is_on("print-commands") {
            println!("{line}");
        }
        {
            let mut commands = self.commands.lock().expect("the panic hook ends the process");
            let _ = writeln!(commands, "{line}");
            self.keep("chpl__commands.txt", commands.as_bytes())?;
        }
        let done = process::capture(command, None).with_context(|| format!("cannot run {}", program.display()))?;
        let said = done.text();
        ensure!(
            done.status.success(),
            "cannot {purpose}: {} ended with {}\n{}",
            program.display(),
            done.status,
            said.trim_end()
        );
        Ok(said)
    }

    /// Passes on what a tool that succeeded had to say.
    pub fn warn(&self, text: &str) {
        if !self.flags.switches.is_off("warnings") {
            eprint!("{text}");
        }
    }

    pub fn timed<T>(&self, phase: &str, work: impl FnOnce() -> T) -> T {
        let began = Instant::now();
        let result = work();
        self.record(phase, began.elapsed());
        result
    }

    pub fn record(&self, phase: &str, time: Duration) {
        self.times.lock().expect("the panic hook ends the process").push((phase.into(), time));
    }

    /// Host and device phases overlap, so the total is less than their sum.
    pub fn report_times(&self) -> Result<()> {
        self.record("total time", self.began.elapsed());
        let mut table = String::new();
        for (phase, time) in self.times.lock().expect("the panic hook ends the process").iter() {
            let _ = writeln!(table, "{phase:>32} : {:8.3} seconds", time.as_secs_f64());
        }
        if self.flags.switches.is_on("print-passes") {
            eprint!("{table}");
        }
        self.flags.print_passes_file.iter().try_for_each(|path| self.publish(path, table.as_bytes(), Mode::Data))
    }
}

//! `steeple test`: gives the harness a compiler, and packs tests for another machine.

use std::ffi::OsString;
use std::path::{self, Path, PathBuf};
use std::process::ExitCode;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, ValueHint};
use steeple_harness::cleanup::Scratch;
use steeple_harness::pack::{self, Recorder};
use steeple_harness::{Builder, Built, Options, Suite, Test, process};

use crate::cli::{self, CompileFlags};
use crate::compile::NO_KERNELS;
use crate::output::{self, Mode};
use crate::target::Target;

const REPLAY_PROGRAM: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/steeple-replay"));
const COMPRESSION_LEVEL: i32 = 12;

/// Compiles each test in a process of its own, from the test's folder.
struct Compiler {
    program: PathBuf,
    flags: Vec<OsString>,
    assemble_only: bool,
    for_another_machine: bool,
}

pub fn test(request: &cli::Test, matches: &ArgMatches) -> Result<ExitCode> {
    request.flags.refuse_unsupported()?;
    let target = Target::choose(&request.flags)?;
    if request.assemble_only && target.vendor().is_none() {
        bail!("--assemble-only needs a real GPU to compile for; name one, as in --gpu-arch=sm_90");
    }
    let compiler = Compiler {
        program: env::current_exe()?,
        flags: compile_flags(matches)?,
        assemble_only: request.assemble_only,
        for_another_machine: request.pack.is_some(),
    };
    let mut environment = target.environment(&request.flags);
    environment.push(("COMPOPTS".into(), compiler.flags.join(" ".as_ref()).to_string_lossy().into()));
    let run =
        |builder: &dyn Builder| Suite { builder, environment: &environment, jobs: request.jobs }.run(&request.paths);
    let Some(pack) = &request.pack else { return Ok(run(&compiler)?.finish()) };

    ensure!(
        pack.extension() != Some("chpl".as_ref()),
        "--pack would overwrite '{}'; it takes the file to write",
        pack.display()
    );
    ensure!(!pack.is_dir(), "'{}' is a folder; --pack takes the file to write", pack.display());
    let recorder = Recorder::new(&compiler)?;
    let tally = run(&recorder)?;
    let mut compressor = zstd::Encoder::new(Vec::new(), COMPRESSION_LEVEL)?;
    // Executables share most of their bytes, at a distance of a whole file.
    compressor.long_distance_matching(true)?;
    compressor.window_log(pack::WINDOW_LOG)?;
    recorder.archive(&mut compressor, &request.paths, &environment, &|file| output::is_same_file(file, pack))?;
    let packed = pack::assemble(REPLAY_PROGRAM, &compressor.finish()?);
    if let Some(folder) = pack.parent() {
        fs::create_dir_all(folder).with_context(|| format!("cannot make the folder '{}'", folder.display()))?;
    }
    output::write(pack, &packed, Mode::Executable, &request.paths)?;
    Ok(tally.finish())
}

/// The compile flags on the command line, in their order, with folders made absolute.
fn compile_flags(matches: &ArgMatches) -> Result<Vec<OsString>> {
    let mut flags = Vec::new();
    for flag in CompileFlags::augment_args(Command::new("")).get_arguments() {
        let (id, long) = (flag.get_id().as_str(), flag.get_long().expect("every compile flag has a long name"));
        if matches.value_source(id) != Some(ValueSource::CommandLine) {
            continue;
        }
        for (position, value) in
            matches.indices_of(id).into_iter().flatten().zip(matches.get_raw(id).into_iter().flatten())
        {
            let mut word = OsString::from(format!("--{long}"));
            if flag.get_action().takes_values() {
                word.push("=");
                word.push(if flag.get_value_hint() == ValueHint::DirPath {
                    path::absolute(value)?
                } else {
                    value.into()
                });
            }
            flags.push((position, word));
        }
    }
    flags.sort();
    Ok(flags.into_iter().map(|(_, word)| word).collect())
}

impl Builder for Compiler {
    fn build(&self, test: &Test, _: usize, options: &Options, scratch: &Scratch) -> Result<Built> {
        let (path, timeout) = (scratch.join(test.name()), test.timeout()?.saturating_mul(4));
        test.run_hooks("precomp", &[scratch.join("test.comp.out.tmp").as_ref(), self.program.as_ref()])?;
        let mut command = test.command(&self.program)?;
        command.env("TMPDIR", scratch.path());
        if self.for_another_machine && env::var_os("CHPL_TARGET_CPU").is_none() {
            command.env("CHPL_TARGET_CPU", "x86-64-v3");
        }
        command.args(["--no-detailed-errors", "--quiet"]).args(&self.flags).args(&options.words);
        command.args(self.assemble_only.then_some("--gpu-device-only"));
        command.arg("-o").arg(&path).arg("--").args(test.path.file_name());

        let done = process::capture(command, Some(timeout)).context("cannot start the compiler")?;
        ensure!(!done.timed_out, "the compiler timed out after {} s", timeout.as_secs());
        Ok(match done.status.code() {
            Some(0) if self.assemble_only => Built::Unjudged(None),
            Some(0) if path.exists() => Built::Executable { path, messages: done.output },
            Some(1) if self.assemble_only && done.text().contains(NO_KERNELS) => Built::Unjudged(Some("no kernels")),
            Some(0..=2) => Built::Refused { messages: done.output },
            _ => bail!("the compiler ended with {}\n{}", done.status, done.text()),
        })
    }

    fn compiler(&self) -> &Path {
        &self.program
    }
}

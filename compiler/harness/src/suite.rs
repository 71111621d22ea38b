//! Runs many tests in parallel, and reports as they finish.

use std::collections::HashMap;
use std::io::{self, IsTerminal, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Mutex, OnceLock, mpsc};
use std::thread;

use anyhow::{Result, anyhow, ensure};

use crate::cleanup::Scratch;
use crate::judge::{Outcome, Verdict, judge};
use crate::sidecars::{Environment, discover};
use crate::{Options, Test};

pub enum Built {
    Executable {
        path: PathBuf,
        messages: Vec<u8>,
    },
    /// The compiler found errors, which the test may expect.
    Refused {
        messages: Vec<u8>,
    },
    /// There is nothing to run or compare: the test passes, or is skipped for the reason given.
    Unjudged(Option<&'static str>),
}

/// Where executables come from: the compiler, or a pack.
pub trait Builder: Sync {
    /// `index` counts the test's compilations. An error, such as a crash, is one that no test can expect.
    fn build(&self, test: &Test, index: usize, options: &Options, scratch: &Scratch) -> Result<Built>;

    /// What scripts are told is the compiler.
    fn compiler(&self) -> &Path;
}

pub struct Suite<'a> {
    pub builder: &'a dyn Builder,
    pub environment: &'a Environment,
    /// `None` is one for each core.
    pub jobs: Option<NonZeroUsize>,
}

#[derive(Default)]
pub struct Tally {
    passed: usize,
    /// Their names.
    failed: Vec<String>,
    skipped: usize,
}

impl Suite<'_> {
    pub fn run(&self, paths: &[PathBuf]) -> Result<Tally> {
        let tests = discover(paths, self.environment)?;
        ensure!(
            !tests.is_empty(),
            "there is no test in {}",
            Vec::from_iter(paths.iter().map(|path| path.to_string_lossy())).join(", ")
        );
        let pretests: HashMap<_, _> = tests.iter().map(|test| (test.folder(), OnceLock::new())).collect();
        let run_one = |test: &Test| {
            let pretest = pretests[test.folder()].get_or_init(|| test.run_hooks("pretest", &[]));
            pretest.as_ref().map_err(|error| anyhow!("{error:#}"))?;
            judge(self, test)
        };

        let queue = Mutex::new(tests.iter());
        let next = || queue.lock().ok()?.next();
        let (finished, results) = mpsc::channel();
        let mut tally = Tally::default();
        thread::scope(|scope| {
            for _ in 0..self.jobs.or_else(|| thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get) {
                let finished = finished.clone();
                scope.spawn(move || {
                    while let Some(test) = next() {
                        let outcomes = run_one(test).unwrap_or_else(|error| vec![Outcome::failed(&error)]);
                        let _ = finished.send((test, outcomes));
                    }
                });
            }
            drop(finished);
            for (done, (test, outcomes)) in results.into_iter().enumerate() {
                let progress = format!("[{}/{}]", done + 1, tests.len());
                outcomes.into_iter().for_each(|outcome| tally.add(&progress, test, outcome));
            }
        });
        Ok(tally)
    }
}

/// On a terminal, the last line is overwritten.
fn clear_line() -> &'static str {
    if io::stdout().is_terminal() { "\r\x1b[K" } else { "" }
}

impl Tally {
    fn add(&mut self, progress: &str, test: &Test, Outcome { options, verdict }: Outcome) {
        let mut name = test.path.display().to_string();
        if !options.is_empty() {
            name += &format!(" ({})", options.join(" "));
        }
        let line_end = if io::stdout().is_terminal() { "" } else { "\n" };
        print!("{}{progress} ", clear_line());
        match verdict {
            Verdict::Passed => {
                self.passed += 1;
                print!("ok {name}{line_end}");
            }
            Verdict::Skipped(reason) => {
                self.skipped += 1;
                print!("skip {name}: {reason}{line_end}");
            }
            Verdict::Failed(explanation) => {
                println!("FAIL {name}: {}\n", explanation.trim_end());
                self.failed.push(name);
            }
        }
        let _ = io::stdout().flush();
    }

    /// Prints the last lines.
    pub fn finish(mut self) -> ExitCode {
        self.failed.sort();
        print!("{}", clear_line());
        self.failed.iter().for_each(|name| println!("FAIL {name}"));
        println!("{} passed, {} failed, {} skipped", self.passed, self.failed.len(), self.skipped);
        if self.failed.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

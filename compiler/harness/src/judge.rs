//! Builds and runs one test, and compares its output with what is expected.

use std::fs::{self, File};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use similar::TextDiff;

use crate::cleanup::Scratch;
use crate::suite::{Built, Suite};
use crate::{Options, Test, process};

/// Longer diffs and outputs are cut to this many lines.
const SHOWN_LINES: usize = 60;

pub enum Verdict {
    Passed,
    /// With the reason.
    Skipped(&'static str),
    /// With the explanation.
    Failed(String),
}

/// One compilation, or one run of it.
pub struct Outcome {
    /// The options that tell it from the test's other outcomes.
    pub options: Vec<String>,
    pub verdict: Verdict,
}

impl Outcome {
    pub fn failed(error: &anyhow::Error) -> Outcome {
        Outcome { options: Vec::new(), verdict: Verdict::Failed(format!("{error:#}")) }
    }
}

pub fn judge(suite: &Suite, test: &Test) -> Result<Vec<Outcome>> {
    if test.holds("skipif")? {
        return Ok(vec![Outcome { options: Vec::new(), verdict: Verdict::Skipped("skipif") }]);
    }
    let mut outcomes = Vec::new();
    for (index, compile) in test.options("compopts")?.iter().enumerate() {
        let trial = Trial { suite, test, scratch: Scratch::new()?, compile };
        let mut record = |run: &Options, output: Result<Vec<u8>>| {
            let options = compile.then(run);
            let verdict = trial.verdict(output.and_then(|output| trial.edit(output, run)), options.good.as_deref());
            verdict.map(|verdict| outcomes.push(Outcome { options: options.words, verdict }))
        };
        let no_options = Options::default();
        match trial.clean().and_then(|()| suite.builder.build(test, index, compile, &trial.scratch)) {
            Ok(Built::Unjudged(verdict)) => {
                let verdict = verdict.map_or(Verdict::Passed, Verdict::Skipped);
                outcomes.push(Outcome { options: compile.words.clone(), verdict });
            }
            Ok(Built::Executable { path, messages }) if test.sidecars("noexec").is_empty() => {
                for run in test.options("execopts")? {
                    for _ in 0..test.number("numtrials")?.unwrap_or(1) {
                        record(&run, trial.execute(&path, &run).map(|output| [&messages[..], &output].concat()))?;
                    }
                }
            }
            Ok(Built::Executable { messages, .. } | Built::Refused { messages }) => record(&no_options, Ok(messages))?,
            Err(error) => record(&no_options, Err(error))?,
        }
    }
    Ok(outcomes)
}

/// One compilation of a test.
struct Trial<'a> {
    suite: &'a Suite<'a>,
    test: &'a Test<'a>,
    scratch: Scratch,
    compile: &'a Options,
}

impl Trial<'_> {
    fn clean(&self) -> Result<()> {
        for file in self.test.listed_files("cleanfiles")?.iter().filter(|file| file.is_file()) {
            fs::remove_file(file).with_context(|| format!("cannot remove {}", file.display()))?;
        }
        Ok(())
    }

    fn output_file(&self) -> PathBuf {
        self.scratch.join("test.exec.out.tmp")
    }

    fn execute(&self, executable: &Path, run: &Options) -> Result<Vec<u8>> {
        let (test, timeout) = (self.test, self.test.timeout()?);
        test.run_hooks("preexec", &[self.output_file().as_ref(), self.suite.builder.compiler().as_ref()])?;
        let mut command = test.command(executable)?;
        command.arg0(Path::new(".").join(test.name())).args(&run.words);
        command.env("TMPDIR", self.scratch.path()).envs(test.variables()?);
        if let Some(input) = test.own("stdin") {
            command.stdin(File::open(&input).with_context(|| format!("cannot read {}", input.display()))?);
        }
        let done = process::capture(command, Some(timeout)).context("cannot start the program")?;
        ensure!(!done.timed_out, "timed out after {} s\n{}", timeout.as_secs(), shorten(&done.text()));
        ensure!(done.status.signal().is_none(), "the program ended with {}\n{}", done.status, shorten(&done.text()));
        let mut output = done.output;
        for file in test.listed_files("catfiles")? {
            output.extend(fs::read(&file).with_context(|| {
                format!(
                    "cannot read {}, after this output:\n{}",
                    file.display(),
                    shorten(&String::from_utf8_lossy(&output))
                )
            })?);
        }
        Ok(output)
    }

    fn edit(&self, output: Vec<u8>, run: &Options) -> Result<Vec<u8>> {
        if self.test.sidecars("prediff").is_empty() {
            return Ok(output);
        }
        let (file, compopts, execopts) = (self.output_file(), self.compile.words.join(" "), run.words.join(" "));
        fs::write(&file, output)?;
        let compiler = self.suite.builder.compiler();
        self.test.run_hooks("prediff", &[file.as_ref(), compiler.as_ref(), compopts.as_ref(), execopts.as_ref()])?;
        fs::read(file).context("the prediff script removed the output")
    }

    fn verdict(&self, output: Result<Vec<u8>>, good: Option<&str>) -> Result<Verdict> {
        let against = |file: &Path| compare(output.as_ref().map_err(|error| anyhow!("{error:#}"))?, file);
        let (test, result) = (self.test, against(&self.test.good_file(good)));
        Ok(match (result, test.own("future"), test.holds("suppressif")?) {
            (Ok(()), _, true) => Verdict::Failed("it passed, though its suppressif expects a failure here".into()),
            (Ok(()), _, false) => Verdict::Passed,
            (Err(_), _, true) => Verdict::Skipped("suppressif"),
            (Err(_), Some(_), false) => match test.own("bad").map_or(Ok(()), |bad| against(&bad)) {
                Ok(()) => Verdict::Skipped("future"),
                Err(error) => Verdict::Failed(format!("this future now fails in another way: {error:#}")),
            },
            (Err(error), None, false) => Verdict::Failed(format!("{error:#}")),
        })
    }
}

fn compare(output: &[u8], file: &Path) -> Result<()> {
    let actual = String::from_utf8_lossy(output);
    let Ok(expected) = fs::read(file) else {
        bail!(
            "cannot read {}; a file that is not a test needs a .notest. The output:\n{}",
            file.display(),
            shorten(&actual)
        );
    };
    if expected == output {
        return Ok(());
    }
    let expected = String::from_utf8_lossy(&expected);
    ensure!(
        !expected.trim_start_matches('\u{feff}').lines().eq(actual.lines()),
        "the output differs from {} only in line endings, a byte-order mark or the last newline",
        file.display()
    );
    let diff = TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(&*expected, &*actual);
    let diff = diff.unified_diff().header(&file.to_string_lossy(), "output").to_string();
    bail!("the output differs\n{}", shorten(&diff))
}

fn shorten(text: &str) -> String {
    let mut lines = text.lines();
    let shown: String = lines.by_ref().take(SHOWN_LINES).map(|line| format!("{line:.1000}\n")).collect();
    match lines.count() {
        0 => shown,
        more => format!("{shown}... and {more} more lines\n"),
    }
}

//! Finds tests, and reads the files beside them that Chapel's `start_test` defines.

use std::ffi::OsStr;
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use walkdir::WalkDir;

use crate::process;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// The settings of the build, such as `CHPL_GPU`, that conditions and scripts see.
pub type Environment = [(String, String)];

pub struct Test<'a> {
    /// The `.chpl` file.
    pub path: PathBuf,
    environment: &'a Environment,
}

/// One line of a `.compopts` or `.execopts` file.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub words: Vec<String>,
    /// The file that a trailing comment names.
    pub good: Option<String>,
}

/// The tests at or under `paths`, in order of name.
pub fn discover<'a>(paths: &[PathBuf], environment: &'a Environment) -> Result<Vec<Test<'a>>> {
    let mut files = Vec::new();
    for path in paths {
        let found = fs::metadata(path).with_context(|| format!("cannot read '{}'", path.display()))?;
        ensure!(found.is_dir() || is_chapel(path), "'{}' is neither a folder nor a .chpl file", path.display());
        for entry in WalkDir::new(path).into_iter().filter_entry(|entry| !entry.path().join("NOTEST").exists()) {
            files.extend(Some(entry?.into_path()).filter(|file| is_chapel(file) && !file.is_dir()));
        }
    }
    files.sort();
    files.dedup();
    let tests = files.into_iter().map(|path| Test { path, environment });
    Ok(tests.filter(|test| test.own("notest").is_none()).collect())
}

fn is_chapel(path: &Path) -> bool {
    path.extension() == Some("chpl".as_ref())
}

fn is_executable(file: &Path) -> bool {
    fs::metadata(file).is_ok_and(|file| file.permissions().mode() & 0o111 != 0)
}

fn meaningful_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'))
}

impl Test<'_> {
    pub fn folder(&self) -> &Path {
        self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    pub fn name(&self) -> &OsStr {
        self.path.file_stem().unwrap_or_default()
    }

    /// `NAME.kind`, if it exists.
    pub fn own(&self, kind: &str) -> Option<PathBuf> {
        Some(self.path.with_extension(kind)).filter(|file| file.exists())
    }

    /// The folder's `KIND`, then the test's own file, as far as they exist.
    pub fn sidecars(&self, kind: &str) -> Vec<PathBuf> {
        let shared = Some(self.folder().join(kind.to_uppercase())).filter(|file| file.exists());
        shared.into_iter().chain(self.own(kind)).collect()
    }

    /// A command that runs in the test's folder.
    pub fn command(&self, program: &Path) -> Result<Command> {
        let mut command = Command::new(path::absolute(program)?);
        command.current_dir(self.folder()).stdin(Stdio::null());
        Ok(command)
    }

    fn run_script(&self, script: &Path, arguments: &[&OsStr], timeout: Duration) -> Result<String> {
        ensure!(is_executable(script), "{} must be executable; run chmod +x on it", script.display());
        let mut command = self.command(script)?;
        command.args(arguments).envs(self.environment.iter().cloned());
        let done = process::capture(command, Some(timeout));
        let done = done.with_context(|| format!("cannot run {}", script.display()))?;
        ensure!(!done.timed_out, "{} timed out", script.display());
        ensure!(done.status.success(), "{} ended with {}\n{}", script.display(), done.status, done.text());
        Ok(done.text())
    }

    /// Runs the scripts of this kind, with the test's name before `arguments`.
    pub fn run_hooks(&self, kind: &str, arguments: &[&OsStr]) -> Result<()> {
        let arguments = [&[self.name()], arguments].concat();
        self.sidecars(kind).iter().try_for_each(|script| self.run_script(script, &arguments, DEFAULT_TIMEOUT).map(drop))
    }

    /// A file's text, or what it prints if it is executable.
    fn text_of(&self, file: &Path) -> Result<String> {
        if is_executable(file) {
            return self.run_script(file, &[], DEFAULT_TIMEOUT);
        }
        let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
        Ok(text.trim_start_matches('\u{feff}').into())
    }

    fn lines(&self, kind: &str) -> Result<Vec<String>> {
        let texts = self.sidecars(kind).iter().map(|file| self.text_of(file)).collect::<Result<Vec<_>>>()?;
        Ok(texts.iter().flat_map(|text| meaningful_lines(text)).map(String::from).collect())
    }

    /// The files that `.catfiles` or `.cleanfiles` lists.
    pub fn listed_files(&self, kind: &str) -> Result<Vec<PathBuf>> {
        Ok(self
            .lines(kind)?
            .iter()
            .flat_map(|line| line.split_whitespace())
            .map(|name| self.folder().join(name))
            .collect())
    }

    pub fn variables(&self) -> Result<Vec<(String, String)>> {
        let parse = |line: &String| {
            let (name, value) =
                line.split_once('=').with_context(|| format!("execenv has '{line}', not NAME=VALUE"))?;
            Ok((name.trim().to_string(), value.trim().to_string()))
        };
        self.lines("execenv")?.iter().map(parse).collect()
    }

    /// The test's own number, or else its folder's.
    pub fn number(&self, kind: &str) -> Result<Option<u64>> {
        let parse = |line: &String| line.parse().with_context(|| format!("{kind} has '{line}', not a whole number"));
        self.lines(kind)?.last().map(parse).transpose()
    }

    pub fn timeout(&self) -> Result<Duration> {
        Ok(self.number("timeout")?.map_or(DEFAULT_TIMEOUT, Duration::from_secs))
    }

    /// Each line of the folder's file, joined with each line of the test's own. Never empty.
    pub fn options(&self, kind: &str) -> Result<Vec<Options>> {
        let mut all = vec![Options::default()];
        for file in self.sidecars(kind) {
            let text = self.text_of(&file)?;
            // Only a `#` in the first column makes a comment: " # x.good" is a line with no options.
            let lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
            let lines: Option<Vec<_>> = lines.map(parse_options).collect();
            let lines = lines.with_context(|| format!("{} has an unmatched quote", file.display()))?;
            if !lines.is_empty() {
                all = all.iter().flat_map(|earlier| lines.iter().map(|line| earlier.then(line))).collect();
            }
        }
        Ok(all)
    }

    /// Whether a `.skipif` or `.suppressif` holds. A folder's file also covers the folders below its own.
    pub fn holds(&self, kind: &str) -> Result<bool> {
        let above = self.folder().ancestors().skip(1).map(|folder| folder.join(kind.to_uppercase()));
        for file in above.filter(|file| file.is_file()).chain(self.sidecars(kind)) {
            let text = self.text_of(&file)?;
            for line in meaningful_lines(&text) {
                if self.is_true(line).with_context(|| format!("in {}", file.display()))? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn is_true(&self, condition: &str) -> Result<bool> {
        match condition {
            "True" | "1" => return Ok(true),
            "False" | "0" => return Ok(false),
            _ => {}
        }
        for operator in ["==", "!=", "<=", ">="] {
            let Some((name, wanted)) = condition.split_once(operator) else { continue };
            let (value, wanted) = (self.setting(name.trim()), wanted.trim());
            return Ok(match operator {
                "==" => value == wanted,
                "!=" => value != wanted,
                "<=" => value.contains(wanted),
                _ => !value.contains(wanted),
            });
        }
        bail!("'{condition}' is not True, False, or a comparison with ==, !=, <= or >=")
    }

    fn setting(&self, name: &str) -> String {
        let known = self.environment.iter().find(|(known, _)| known == name).map(|(_, value)| value.clone());
        known.or_else(|| env::var(name).ok()).unwrap_or_default()
    }

    /// The variant of the `.good` file that fits the build.
    pub fn good_file(&self, named: Option<&str>) -> PathBuf {
        let plain = named.map_or_else(|| self.path.with_extension("good"), |name| self.folder().join(name));
        let tags =
            [("gpu", "GPU"), ("comm", "COMM"), ("na", "NETWORK_ATOMICS"), ("lm", "LOCALE_MODEL"), ("tasks", "TASKS")];
        let [gpu, comm, atomics, model, tasks] =
            tags.map(|(tag, name)| format!("{tag}-{}", self.setting(&format!("CHPL_{name}"))));
        let variants = [gpu, format!("{comm}.{model}"), comm, atomics, model, tasks];
        let mut variants = variants.iter().map(|variant| plain.with_extension(format!("{variant}.good")));
        variants.find(|file| file.exists()).unwrap_or(plain)
    }
}

fn parse_options(line: &str) -> Option<Options> {
    let comment = line.rsplit_once('#').map(|(_, comment)| comment.trim());
    // Splitting drops the comment, and a quoted `#` is not one.
    let words = shlex::split(line)?;
    let good = comment.filter(|name| name.ends_with(".good") && !words.last().is_some_and(|word| word.contains('#')));
    Some(Options { good: good.map(String::from), words })
}

impl Options {
    /// These options followed by `later`, whose choice of `.good` file wins.
    pub fn then(&self, later: &Options) -> Options {
        Options { words: [&self.words[..], &later.words].concat(), good: later.good.clone().or(self.good.clone()) }
    }
}

//! Finds the tools and libraries that a build needs. The working directory is never searched.

pub mod cuda;
pub mod cuda_for_clang;
pub mod llvm;
pub mod rocm;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt};

use anyhow::{Context, Result, ensure};

use crate::cli::search_path;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
}

impl Version {
    /// From the form of `CUDART_VERSION`, in which 12.4 is 12040.
    pub fn from_cuda_macro(number: u32) -> Version {
        Version { major: number / 1000, minor: number % 1000 / 10 }
    }

    /// Reads `MAJOR.MINOR` at the start of `text`.
    fn parse(text: &str) -> Option<Version> {
        let mut numbers = text.split(|c: char| !c.is_ascii_digit()).map(str::parse);
        Some(Version { major: numbers.next()?.ok()?, minor: numbers.next()?.ok()? })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

/// The absolute folders in a search path variable; the others would depend on the working directory.
pub fn absolute_entries(variable: &str) -> OsString {
    let folders = search_path(&[], variable).into_iter().filter(|folder| folder.is_absolute());
    env::join_paths(folders).expect("these were split from one list")
}

pub fn on_path(program: &str) -> Option<PathBuf> {
    which::which_in(program, Some(absolute_entries("PATH")), "/").ok()
}

/// The paths under `root` that match the glob `pattern`, with the highest version numbers first.
pub fn matches(root: &Path, pattern: &str) -> Vec<PathBuf> {
    let pattern = format!("{}/{pattern}", glob::Pattern::escape(&root.to_string_lossy()));
    let mut found: Vec<_> = glob::glob(&pattern).into_iter().flatten().flatten().collect();
    found.sort_by_cached_key(|path| {
        let numbers = path.to_string_lossy().split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect();
        std::cmp::Reverse::<Vec<u64>>(numbers)
    });
    found
}

/// What a tool prints when asked about itself.
pub fn ask(tool: &Path, flag: &str) -> Result<String> {
    let done = Command::new(tool).arg(flag).current_dir("/").stdin(Stdio::null()).output();
    let done = done.with_context(|| format!("cannot run {}", tool.display()))?;
    let complaint = String::from_utf8_lossy(&done.stderr);
    ensure!(done.status.success(), "`{} {flag}` failed ({}) {}", tool.display(), done.status, complaint.trim());
    Ok(String::from_utf8_lossy(&done.stdout).into_owned())
}

fn folder_in(variable: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(variable)?).ok()
}

/// Steeple's own folder under the one that an XDG variable names, or else under `default` in the home folder.
pub fn user_folder(variable: &str, default: &str) -> Option<PathBuf> {
    let named = env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(named.or_else(|| Some(env::home_dir()?.join(default)))?.join("steeple"))
}

/// Where `make setup` installs.
fn data_folder() -> Option<PathBuf> {
    user_folder("XDG_DATA_HOME", ".local/share")
}

/// The installation that holds `bin/PROGRAM`, behind any links.
fn root_of(program: &Path) -> Option<PathBuf> {
    Some(program.canonicalize().ok()?.parent()?.parent()?.to_path_buf())
}

/// One path on each line, for a message.
fn list(paths: impl IntoIterator<Item = PathBuf>) -> String {
    paths.into_iter().map(|path| format!("\n    {}", path.display())).collect()
}

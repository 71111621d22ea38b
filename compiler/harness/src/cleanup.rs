//! Temporary directories and child processes that do not outlive this process, even when a signal ends it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use anyhow::{Context, Result};
use libc::{SIGHUP, SIGINT, SIGKILL, SIGQUIT, SIGTERM, c_int, pid_t};
use signal_hook::iterator::Signals;

/// How long children have to clean up after themselves before they are killed.
const GRACE: Duration = Duration::from_secs(1);

pub(crate) struct Registry {
    directories: Vec<PathBuf>,
    pub(crate) process_groups: Vec<pid_t>,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { directories: Vec::new(), process_groups: Vec::new() });

/// Cleaning up takes this lock and keeps it, so other threads stop here instead of starting or reporting anything.
pub(crate) fn registry() -> MutexGuard<'static, Registry> {
    static WATCHER: Once = Once::new();
    WATCHER.call_once(watch_signals);
    REGISTRY.lock().unwrap_or_else(PoisonError::into_inner)
}

fn watch_signals() {
    let fatal = [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|&signal| !is_ignored(signal));
    let mut signals = Signals::new(fatal).expect("these signals can be caught");
    thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            abandon();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    });
}

/// As under `nohup`.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: with no new action, `sigaction` only fills in `current`, for which zero bytes are valid.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current);
        current.sa_sigaction == libc::SIG_IGN
    }
}

/// Returns whether the group still has a member.
pub(crate) fn signal_group(group: pid_t, signal: c_int) -> bool {
    // SAFETY: takes no pointers.
    unsafe { libc::killpg(group, signal) == 0 }
}

/// Gives the groups a moment to end by themselves, since a compiler among them has children of its own.
pub(crate) fn end_groups(groups: &[pid_t]) {
    let mut living: Vec<_> = groups.iter().copied().filter(|&group| signal_group(group, SIGTERM)).collect();
    let began = Instant::now();
    while !living.is_empty() && began.elapsed() < GRACE {
        thread::sleep(Duration::from_millis(5));
        living.retain(|&group| signal_group(group, 0));
    }
    for group in living {
        signal_group(group, SIGKILL);
    }
}

/// Ends every child and removes every scratch directory. The caller must then end the process.
pub fn abandon() {
    let registry = registry();
    end_groups(&registry.process_groups);
    for directory in &registry.directories {
        // Another thread may still be adding files.
        while fs::remove_dir_all(directory).is_err_and(|error| error.kind() == io::ErrorKind::DirectoryNotEmpty) {}
    }
    std::mem::forget(registry);
}

/// Runs `step` to its end before any signal takes effect.
pub fn uninterrupted<T>(step: impl FnOnce() -> T) -> T {
    let _held = registry();
    step()
}

/// A private directory under `TMPDIR`.
pub struct Scratch(PathBuf);

impl Scratch {
    pub fn new() -> Result<Scratch> {
        let mut registry = registry();
        let made = tempfile::Builder::new().prefix("steeple-").tempdir();
        let path = made.context("cannot make a temporary directory; set TMPDIR to a writable one")?.keep();
        registry.directories.push(path.clone());
        Ok(Scratch(path))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn join(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.join(name);
        fs::write(&path, content).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut registry = registry();
        registry.directories.retain(|directory| *directory != self.0);
        let _ = fs::remove_dir_all(&self.0);
    }
}

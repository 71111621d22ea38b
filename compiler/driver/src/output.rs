//! Writes results: whole or not at all, and never over an input.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use steeple_harness::cleanup;

#[derive(Clone, Copy)]
pub enum Mode {
    Data = 0o666,
    Executable = 0o777,
}

/// Whether both paths lead to one file, through any links.
pub fn is_same_file(one: &Path, other: &Path) -> bool {
    let identity = |path: &Path| fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    identity(one).is_some_and(|one| Some(one) == identity(other))
}

pub fn write(path: &Path, content: &[u8], mode: Mode, inputs: &[PathBuf]) -> Result<()> {
    if let Some(input) = inputs.iter().find(|input| is_same_file(path, input)) {
        bail!("the output '{}' would overwrite the input '{}'; name another", path.display(), input.display());
    }
    let written = if path == Path::new("-") {
        io::stdout().write_all(content)
    } else if path.starts_with("/dev/stdout") || fs::metadata(path).is_ok_and(|file| !file.is_file()) {
        // A device or a pipe must not be replaced, and a folder fails here with the right cause.
        File::options().append(true).open(path).and_then(|mut file| file.write_all(content))
    } else {
        cleanup::uninterrupted(|| replace(path, content, mode))
    };
    written.with_context(|| format!("cannot write '{}'", path.display()))
}

fn replace(path: &Path, content: &[u8], mode: Mode) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    // Fails without the temporary file's name in the message.
    fs::metadata(folder)?;
    let permissions = Permissions::from_mode(mode as u32);
    let mut file = tempfile::Builder::new().prefix(".steeple-").permissions(permissions).tempfile_in(folder)?;
    file.write_all(content)?;
    file.persist(&path)?;
    Ok(())
}

//! Results that are slow to make, kept under the user's cache directory.
//!
//! An entry is a zstd frame, whose checksum shows damage. It appears in one step, so reading needs no lock.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::output::{self, Mode};
use crate::sdk;

pub fn folder() -> Option<PathBuf> {
    sdk::user_folder("XDG_CACHE_HOME", ".cache")
}

/// What `make` gives for this name and these inputs. A cache that cannot be written only costs time.
pub fn fetch(name: &str, inputs: impl Hash, make: impl FnOnce() -> Result<Vec<u8>>) -> Result<Vec<u8>> {
    let mut hasher = DefaultHasher::new();
    inputs.hash(&mut hasher);
    let Some(path) = folder().map(|cache| cache.join(format!("{name}-{:016x}.zst", hasher.finish()))) else {
        return make();
    };
    if let Some(content) = read(&path) {
        return Ok(content);
    }
    // Whoever held the lock may have made the entry meanwhile.
    let _lock = lock(&path);
    if let Some(content) = read(&path) {
        return Ok(content);
    }
    let content = make()?;
    let _ = write(&path, &content);
    Ok(content)
}

fn read(path: &Path) -> Option<Vec<u8>> {
    zstd::decode_all(File::open(path).ok()?).ok().filter(|content| !content.is_empty())
}

fn write(path: &Path, content: &[u8]) -> Result<()> {
    let mut frame = zstd::Encoder::new(Vec::new(), zstd::DEFAULT_COMPRESSION_LEVEL)?;
    frame.include_checksum(true)?;
    frame.write_all(content)?;
    output::write(path, &frame.finish()?, Mode::Data, &[])
}

fn lock(entry: &Path) -> io::Result<File> {
    entry.parent().map_or(Ok(()), fs::create_dir_all)?;
    let file = File::create(entry.with_extension("lock"))?;
    file.lock().map(|()| file)
}

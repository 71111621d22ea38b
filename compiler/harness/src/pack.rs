//! Packed tests: the `steeple-replay` program, a zstd-compressed tar archive, and the archive's offset as 8 bytes.
//!
//! The archive holds `tests/`, a copy of the tests' folders; `built/`, what the compiler made of each; `paths`, the
//! paths that were packed; and `environment`, the settings of the build.

use std::env;
use std::fs::{self, File};
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use walkdir::{DirEntry, WalkDir};

use crate::cleanup::Scratch;
use crate::sidecars::Environment;
use crate::{Builder, Built, Options, Test};

/// The decoder refuses windows over 100 MB.
pub const WINDOW_LOG: u32 = 26;

/// Where a path of this machine lies within the pack's `tests/` and `built/`.
fn packed(path: &Path) -> PathBuf {
    let parts = path.components().filter_map(|part| match part {
        Component::Normal(name) => Some(name),
        Component::ParentDir => Some("_up".as_ref()),
        _ => None,
    });
    parts.collect()
}

/// `kind` is `exe`, `log` for the compiler's messages, or `fault` for why there are none.
fn build_file(built: &Path, test: &Test, index: usize, kind: &str) -> PathBuf {
    built.join(packed(&test.path)).with_extension(format!("{index}.{kind}"))
}

/// Keeps what another builder makes, in place of running it.
pub struct Recorder<'a> {
    inner: &'a dyn Builder,
    built: Scratch,
}

impl Builder for Recorder<'_> {
    fn build(&self, test: &Test, index: usize, options: &Options, scratch: &Scratch) -> Result<Built> {
        let file = |kind| build_file(self.built.path(), test, index, kind);
        fs::create_dir_all(self.built.join(packed(test.folder())))?;
        let built = self.inner.build(test, index, options, scratch);
        match &built {
            Ok(Built::Executable { path, messages }) => {
                fs::rename(path, file("exe"))?;
                fs::write(file("log"), messages)?;
                return Ok(Built::Unjudged(None));
            }
            Ok(Built::Refused { messages }) => fs::write(file("log"), messages)?,
            Ok(Built::Unjudged(_)) => {}
            Err(error) => fs::write(file("fault"), format!("{error:#}"))?,
        }
        built
    }

    fn compiler(&self) -> &Path {
        self.inner.compiler()
    }
}

impl<'a> Recorder<'a> {
    pub fn new(inner: &'a dyn Builder) -> Result<Self> {
        Ok(Recorder { inner, built: Scratch::new()? })
    }

    /// Writes the uncompressed archive, without the files for which `omit` holds.
    pub fn archive(
        &self,
        into: impl Write,
        paths: &[PathBuf],
        environment: &Environment,
        omit: &dyn Fn(&Path) -> bool,
    ) -> Result<()> {
        let mut archive = tar::Builder::new(into);
        archive.mode(tar::HeaderMode::Deterministic);
        let mut files = Vec::new();
        for path in paths {
            let folder = if path.is_dir() { path } else { path.parent().unwrap_or(path) };
            let is_hidden = |it: &DirEntry| it.file_type().is_dir() && it.file_name().as_bytes().starts_with(b".");
            for entry in
                WalkDir::new(Path::new(".").join(folder)).min_depth(1).into_iter().filter_entry(|it| !is_hidden(it))
            {
                files.extend(Some(entry?.into_path()).filter(|file| file.is_file()));
            }
        }
        files.sort();
        files.dedup();
        for file in files.iter().filter(|file| !omit(file) && !file.starts_with(self.built.path())) {
            archive.append_path_with_name(file, Path::new("tests").join(packed(file)))?;
        }
        archive.append_dir_all("built", self.built.path())?;

        let paths: Vec<_> = paths.iter().map(|path| Path::new(".").join(packed(path))).collect();
        let paths: Vec<_> = paths.iter().map(|path| path.as_os_str().as_bytes()).collect();
        let settings: String = environment.iter().map(|(name, value)| format!("{name}={value}\n")).collect();
        for (name, content) in [("paths", paths.join(&0)), ("environment", settings.into_bytes())] {
            let mut header = tar::Header::new_gnu();
            header.set_size(content.len() as u64);
            header.set_mode(0o644);
            archive.append_data(&mut header, name, &content[..])?;
        }
        Ok(archive.finish()?)
    }
}

/// The whole pack.
pub fn assemble(replay_program: &[u8], compressed_archive: &[u8]) -> Vec<u8> {
    [replay_program, compressed_archive, &(replay_program.len() as u64).to_le_bytes()].concat()
}

/// The running pack, unpacked.
pub struct Unpacked {
    root: Scratch,
    pub paths: Vec<PathBuf>,
    pub environment: Vec<(String, String)>,
}

impl Unpacked {
    /// Also makes `tests/` the working directory, so that tests keep their names.
    pub fn enter() -> Result<Unpacked> {
        let root = Scratch::new()?;
        extract(&env::current_exe()?, root.path()).context("cannot unpack the tests")?;
        env::set_current_dir(root.join("tests"))?;
        let paths = fs::read(root.join("paths"))?;
        let paths = paths.split(|&byte| byte == 0).map(|path| Path::new(std::ffi::OsStr::from_bytes(path)));
        let paths = paths
            .map(|path| path.strip_prefix(".").ok().filter(|rest| rest != &"").unwrap_or(path).to_path_buf())
            .collect();
        let settings = fs::read_to_string(root.join("environment"))?;
        let settings = settings.lines().filter_map(|line| line.split_once('='));
        let environment = settings.map(|(name, value)| (name.to_string(), value.to_string())).collect();
        Ok(Unpacked { root, paths, environment })
    }
}

fn extract(pack: &Path, into: &Path) -> Result<()> {
    let (mut file, mut offset) = (File::open(pack)?, [0; 8]);
    file.seek(SeekFrom::End(-8))?;
    file.read_exact(&mut offset)?;
    file.seek(SeekFrom::Start(u64::from_le_bytes(offset)))?;
    let archive = ruzstd::decoding::StreamingDecoder::new(BufReader::new(file))?;
    Ok(tar::Archive::new(archive).unpack(into)?)
}

impl Builder for Unpacked {
    fn build(&self, test: &Test, index: usize, _: &Options, _: &Scratch) -> Result<Built> {
        let file = |kind| build_file(&self.root.join("built"), test, index, kind);
        if let Ok(fault) = fs::read_to_string(file("fault")) {
            return Err(anyhow!(fault));
        }
        Ok(match fs::read(file("log")) {
            Ok(messages) if file("exe").exists() => Built::Executable { path: file("exe"), messages },
            Ok(messages) => Built::Refused { messages },
            Err(_) => Built::Unjudged(Some("not packed")),
        })
    }

    fn compiler(&self) -> &Path {
        Path::new("false")
    }
}

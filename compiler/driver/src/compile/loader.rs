//! Reads the user's Chapel files for the checker, and passes on its questions about C.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use steeple_ir::Program;
use steeple_sema::{CCompiler, ModuleLoader, Translation};
use steeple_syntax::{Diagnostic, FileId, SourceMap};

use super::foreign::Headers;
use super::{Inputs, Session};
use crate::messages;
use crate::output::is_same_file;
use crate::target::Target;

pub struct Loader {
    search_path: Vec<PathBuf>,
    loaded: Vec<(FileId, PathBuf)>,
}

/// Empty for a bare file name, so that joining keeps messages short.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(Path::new(""))
}

/// Drops a byte-order mark, which would count as a column. An error completes a sentence about the file.
fn decode(bytes: Vec<u8>) -> Result<String, String> {
    match bytes[..] {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => return Err("is UTF-32 text; save it as UTF-8".into()),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [1..=0x7f, 0, 1..=0x7f, 0, ..] | [0, 1..=0x7f, 0, 1..=0x7f, ..] => {
            return Err("is UTF-16 text; save it as UTF-8".into());
        }
        _ => {}
    }
    let text = String::from_utf8(bytes).map_err(|error| {
        let valid = &error.as_bytes()[..error.utf8_error().valid_up_to()];
        format!("is not UTF-8 text, at line {}", valid.split(|&byte| byte == b'\n').count())
    })?;
    // A `//` comment would take the rest of the file.
    if text.trim_end().contains('\r') && !text.contains('\n') {
        return Err("ends its lines with CR alone; save it with LF or CRLF".into());
    }
    Ok(text.strip_prefix('\u{feff}').map(String::from).unwrap_or(text))
}

impl Loader {
    /// Modules are looked for beside `roots`, then in `module_folders`.
    pub fn new(roots: &[PathBuf], module_folders: Vec<PathBuf>) -> Loader {
        let search_path = roots.iter().map(|file| folder_of(file).to_path_buf()).chain(module_folders).collect();
        Loader { search_path, loaded: Vec::new() }
    }

    /// A file that is named twice counts once.
    pub fn read_all(&mut self, files: &[PathBuf], sources: &mut SourceMap) -> Result<Vec<FileId>> {
        files.iter().try_for_each(|file| self.read(file, sources).map(drop))?;
        Ok(self.loaded.iter().map(|(id, _)| *id).collect())
    }

    pub fn path(&self, file: FileId) -> Option<&PathBuf> {
        self.loaded.iter().find(|(id, _)| *id == file).map(|(_, path)| path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.loaded.iter().map(|(_, path)| path.as_path())
    }

    fn read(&mut self, path: &Path, sources: &mut SourceMap) -> Result<FileId> {
        if let Some((id, _)) = self.loaded.iter().find(|(_, known)| is_same_file(known, path)) {
            return Ok(*id);
        }
        let bytes = fs::read(path).with_context(|| format!("cannot read '{}'", path.display()))?;
        ensure!(u32::try_from(bytes.len()).is_ok(), "'{}' is larger than 4 GiB", path.display());
        let text = decode(bytes).map_err(|fault| anyhow!("'{}' {fault}", path.display()))?;
        let id = sources.add(path.display().to_string(), text, false);
        messages::remember_lines(id, sources.file(id));
        self.loaded.push((id, path.to_path_buf()));
        Ok(id)
    }

    #[allow(clippy::result_large_err, reason = "the type is ModuleLoader's")]
    fn read_found(&mut self, path: Option<PathBuf>, sources: &mut SourceMap) -> Result<Option<FileId>, Diagnostic> {
        let read = path.map(|path| self.read(&path, sources)).transpose();
        read.map_err(|error| Diagnostic::error(None, format!("{error:#}")))
    }
}

/// All that the checker can reach.
pub struct Files<'a> {
    pub loader: &'a mut Loader,
    pub session: &'a Session<'a>,
    /// Those of the command line.
    pub inputs: &'a Inputs,
    pub target: &'a Target,
}

impl Files<'_> {
    fn ask<T>(&self, program: &Program, question: impl FnOnce(Headers) -> Result<T>) -> Result<T, String> {
        let mut inputs = self.inputs.clone();
        // The errors are reported once, after checking.
        inputs.add_required(program, self.loader);
        let headers = Headers { session: self.session, inputs: &inputs, target: self.target, program };
        question(headers).map_err(|error| format!("{error:#}"))
    }
}

impl CCompiler for Files<'_> {
    fn has_headers(&self, program: &Program) -> bool {
        self.ask(program, |headers| Ok(headers.exist())) == Ok(true)
    }

    fn evaluate(&mut self, program: &Program, expressions: &[String]) -> Result<Vec<u64>, String> {
        self.ask(program, |headers| headers.evaluate(expressions))
    }

    fn translate(&mut self, program: &Program) -> Result<Translation, String> {
        self.ask(program, |headers| headers.translate())
    }
}

impl ModuleLoader for Files<'_> {
    fn find_module(&mut self, name: &str, sources: &mut SourceMap) -> Result<Option<FileId>, Diagnostic> {
        let found = self
            .loader
            .search_path
            .iter()
            .map(|folder| folder.join(format!("{name}.chpl")))
            .find(|path| path.is_file());
        self.loader.read_found(found, sources)
    }

    fn find_file(&mut self, path: &str, beside: FileId, sources: &mut SourceMap) -> Result<Option<FileId>, Diagnostic> {
        let found = self.loader.path(beside).map(|file| folder_of(file).join(path)).filter(|path| path.is_file());
        self.loader.read_found(found, sources)
    }
}

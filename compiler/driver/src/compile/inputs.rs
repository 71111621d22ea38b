//! The files that make up a program, from the command line and from `require`, sorted by what is done with them.

use std::fs;
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use steeple_codegen::is_header;
use steeple_ir::{Program, SiteId};
use steeple_syntax::Diagnostic;

use super::loader::{Loader, folder_of};
use crate::output::is_same_file;

/// Every path but a Chapel file's is absolute, so no tool can take one for a flag.
#[derive(Clone, Default)]
pub struct Inputs {
    pub chapel: Vec<PathBuf>,
    pub c_sources: Vec<PathBuf>,
    /// What the shim includes, `.cu` files too. A relative one is left to the C compiler's search path.
    pub headers: Vec<PathBuf>,
    pub has_command_line_headers: bool,
    /// Objects, archives and shared libraries.
    pub binaries: Vec<PathBuf>,
    /// The `NAME` of each `require "-lNAME"`.
    pub libraries: Vec<String>,
    /// The folders of the files that have `extern` blocks.
    pub extern_block_folders: Vec<PathBuf>,
}

fn extension(file: &Path) -> &str {
    file.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

fn may_be_system_header(file: &Path) -> bool {
    matches!(extension(file), "h" | "hh" | "hpp" | "cuh")
}

impl Inputs {
    pub fn sort(files: &[PathBuf]) -> Result<Inputs> {
        let mut inputs = Inputs::default();
        for file in files {
            match extension(file) {
                "chpl" => inputs.chapel.push(file.clone()),
                _ if may_be_system_header(file) && !file.exists() && file.is_relative() => {
                    inputs.headers.push(file.clone())
                }
                _ => inputs.add(file)?,
            }
        }
        ensure!(!inputs.chapel.is_empty(), "no Chapel file was given; their names end in .chpl");
        inputs.has_command_line_headers = !inputs.headers.is_empty();
        Ok(inputs)
    }

    fn add(&mut self, file: &Path) -> Result<()> {
        let list = match extension(file) {
            "c" => &mut self.c_sources,
            _ if is_header(&file.to_string_lossy()) => &mut self.headers,
            "o" | "a" | "so" => &mut self.binaries,
            _ if file.file_name().is_some_and(|name| name.to_string_lossy().contains(".so.")) => &mut self.binaries,
            "cc" | "cpp" | "cxx" => {
                bail!("'{}' is not C; compile it to an object file, and give that instead", file.display())
            }
            _ => bail!("'{}' does not end in .chpl, .c, .h, .hh, .hpp, .cu, .cuh, .hip, .o, .a or .so", file.display()),
        };
        fs::metadata(file).with_context(|| format!("cannot read '{}'", file.display()))?;
        if !list.iter().any(|known| known.is_absolute() && is_same_file(known, file)) {
            list.push(path::absolute(file)?);
        }
        Ok(())
    }

    /// Adds what the program's `require` statements name, and returns the errors.
    pub fn add_required(&mut self, program: &Program, loader: &Loader) -> Vec<Diagnostic> {
        let source_of = |site: SiteId| loader.path(program.sites[site].span.file);
        for file in program.extern_blocks.iter().filter_map(|&(_, site)| path::absolute(source_of(site)?).ok()) {
            self.extern_block_folders.push(folder_of(&file).to_path_buf());
        }
        let errors = program.requires.iter().filter_map(|&(ref name, site)| {
            let error = self.require(name, source_of(site)).err()?;
            Some(Diagnostic::error(program.sites[site].span, format!("{error:#}")))
        });
        errors.collect()
    }

    /// A file is looked for beside the one that requires it, then beside those on the command line.
    fn require(&mut self, name: &str, source: Option<&PathBuf>) -> Result<()> {
        if let Some(library) = name.strip_prefix("-l") {
            self.libraries.push(library.into());
            return Ok(());
        }
        let is_header = may_be_system_header(name.as_ref());
        // A binary file that happens to be named like a system header must not hide it.
        let fits =
            |file: &PathBuf| file.is_file() && !(is_header && fs::read(file).is_ok_and(|text| text.contains(&0)));
        match source.into_iter().chain(&self.chapel).map(|file| folder_of(file).join(name)).find(fits) {
            Some(file) => self.add(&file)?,
            None if is_header => self.headers.push(name.into()),
            None => bail!("cannot find the required file '{name}' beside this one"),
        }
        Ok(())
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        [&self.c_sources, &self.headers, &self.binaries].into_iter().flatten().map(PathBuf::as_path)
    }
}

//! The user's C: source files, and the shims that turn the macros and inline functions of headers into symbols.

mod c_types;
mod device;
mod dialects;
mod translate;

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};
use object::{Object, ObjectSection};
use steeple_ir::Program;

use super::{Inputs, Lowered, Session};
use crate::sdk::llvm::CCompiler;
use crate::target::Target;
pub use device::{compile_for_device, mark_device_functions};
use dialects::Dialect;

/// The C compiler, run in the user's working directory because `--ccflags` and `--ldflags` may hold relative paths.
pub fn command(session: &Session, compiler: &CCompiler) -> Result<Command> {
    let mut command = session.tool(&compiler.program)?;
    command.current_dir(".").args(&compiler.arguments);
    Ok(command)
}

#[derive(Default)]
pub struct Objects {
    pub files: Vec<PathBuf>,
    /// They need the libraries of C++, and perhaps of CUDA.
    pub has_cpp: bool,
}

/// What C declares for a program: its headers, then its `extern` blocks.
#[derive(Clone, Copy)]
pub struct Headers<'a> {
    pub session: &'a Session<'a>,
    pub inputs: &'a Inputs,
    pub target: &'a Target,
    pub program: &'a Program,
}

pub fn compile(session: &Session, lowered: &Lowered) -> Result<Objects> {
    let (headers, mut objects) = (Headers::of(session, lowered), Objects::default());
    for source in &lowered.inputs.c_sources {
        let name = format!("{}-{}", objects.files.len(), source.file_stem().unwrap_or_default().display());
        let purpose = format!("compile '{}'", source.display());
        let (object, warnings) = headers.compile_file(source, &name, Dialect::C, &[], &purpose)?;
        session.warn(&warnings);
        objects.files.push(object);
    }
    if let Some(wrappers) = steeple_codegen::foreign_shim(&lowered.program, lowered.inputs.has_command_line_headers) {
        let text = headers.followed_by("chpl__extern.c", &wrappers)?;
        session.keep("chpl__extern.c", text.as_bytes())?;
        let (dialect, object, warnings) =
            headers.compile_for_host("extern", &text, &[], "compile the program's extern declarations")?;
        session.warn(&warnings);
        objects.files.push(object);
        objects.has_cpp = dialect != Dialect::C;
    }
    Ok(objects)
}

impl<'a> Headers<'a> {
    fn of(session: &'a Session, Lowered { inputs, target, program, .. }: &'a Lowered) -> Self {
        Headers { session, inputs, target, program }
    }

    pub fn exist(&self) -> bool {
        !self.inputs.headers.is_empty() || !self.program.extern_blocks.is_empty()
    }

    /// The whole text of a file called `name`, whose own part is `rest`.
    fn followed_by(&self, name: &str, rest: &str) -> Result<String> {
        let mut text = dialects::QUALIFIERS.to_owned();
        for header in &self.inputs.headers {
            // A header's name has no escapes, so it needs delimiters that it does not contain.
            let _ = match header.to_string_lossy() {
                name if header.is_absolute() && !name.contains(['"', '\n']) => writeln!(text, "#include \"{name}\""),
                name if !name.contains(['>', '\n']) => writeln!(text, "#include <{name}>"),
                name => bail!("C cannot include '{name}', because of the characters in its path"),
            };
        }
        for (block, site) in &self.program.extern_blocks {
            let site = &self.program.sites[*site];
            let file = site.file.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
            let _ = writeln!(text, "#line {} \"{file}\"\n{block}", site.line);
        }
        let next_line = text.lines().count() + 2;
        let _ = writeln!(text, "#line {next_line} \"{name}\"");
        Ok(text + rest)
    }

    /// The compiler leaves the values in a section of an object, so that nothing has to run.
    pub fn evaluate(&self, expressions: &[String]) -> Result<Vec<u64>> {
        const SECTION: &str = "steeple_answers";
        let table = format!(
            "{}__attribute__((used, section(\"{SECTION}\"))) static unsigned long long steeple_values[] = {{\n  {}\n}};\n",
            steeple_codegen::C_PREAMBLE,
            expressions.join(",\n  ")
        );
        let text = self.followed_by("chpl__layout.c", &table)?;
        let flags = ["-w", "-O0", "-fno-lto", "-fno-sanitize=all"];
        let object = fs::read(self.compile_for_host("layout", &text, &flags, "read the headers")?.1)?;
        let file = object::File::parse(&object[..])?;
        let bytes = file.section_by_name(SECTION).context("the C compiler left no answers")?.data()?;
        Ok(bytes.as_chunks().0.iter().map(|word| u64::from_le_bytes(*word)).collect())
    }
}

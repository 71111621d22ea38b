//! Compiles the user's C files, and the shim that turns macros and inline functions into symbols.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};

use super::{Lowered, Session};
use crate::sdk::llvm::{self, CCompiler};

/// The C compiler, run in the user's working directory because `--ccflags` and `--ldflags` may hold relative paths.
pub fn command(session: &Session, compiler: &CCompiler) -> Result<Command> {
    let mut command = session.tool(&compiler.program)?;
    command.current_dir(".").args(&compiler.arguments);
    Ok(command)
}

/// Returns the objects.
pub fn compile(session: &Session, lowered: &Lowered) -> Result<Vec<PathBuf>> {
    let mut objects = Vec::new();
    for source in &lowered.inputs.c_sources {
        let name = format!("{}-{}", objects.len(), source.file_stem().unwrap_or_default().display());
        objects.push(compile_file(session, source, &name, &[], &format!("compile '{}'", source.display()))?);
    }
    if let Some(shim) = shim(lowered)? {
        session.keep("chpl__extern.c", shim.as_bytes())?;
        let source = session.scratch()?.write("extern.c", shim)?;
        let folders = &lowered.inputs.extern_block_folders;
        objects.push(compile_file(session, &source, "extern", folders, "compile the program's extern declarations")?);
    }
    Ok(objects)
}

fn compile_file(
    session: &Session,
    source: &Path,
    name: &str,
    quote_folders: &[PathBuf],
    purpose: &str,
) -> Result<PathBuf> {
    let (flags, compiler) = (session.flags, llvm::c_compiler()?);
    let object = session.scratch()?.join(format!("{name}.o"));
    let mut cc = command(session, &compiler)?;
    // Only flags that both gcc and clang know.
    cc.args(["-c", "-fPIC", "-ffunction-sections", if flags.switches.is_on("debug") { "-O0" } else { "-O2" }]);
    cc.args(flags.debug_info().then_some("-g"));
    // Another compiler may not know LLVM's names for particular processors.
    let cpu = flags.target_cpu().filter(|cpu| compiler.is_default || cpu == "native" || cpu.starts_with("x86-64"));
    cc.args(cpu.map(|cpu| format!("-march={cpu}")));
    for folder in quote_folders {
        cc.arg("-iquote").arg(folder);
    }
    for folder in flags.header_folders() {
        cc.arg("-I").arg(std::path::absolute(folder)?);
    }
    // `-x c` holds even if CC is a C++ compiler.
    cc.args(flags.c_flags()?).args(["-x", "c"]).arg(source).arg("-o").arg(&object);
    session.warn(&session.timed(&format!("compile {name}.c"), || session.run(cc, purpose))?);
    Ok(object)
}

fn shim(lowered: &Lowered) -> Result<Option<String>> {
    let Lowered { program, inputs, .. } = lowered;
    let Some(wrappers) = steeple_codegen::foreign_shim(program, inputs.has_command_line_headers) else {
        return Ok(None);
    };
    let mut text = String::new();
    for header in &inputs.headers {
        // A header's name has no escapes, so it needs delimiters that it does not contain.
        let _ = match header.to_string_lossy() {
            name if header.is_absolute() && !name.contains(['"', '\n']) => writeln!(text, "#include \"{name}\""),
            name if !name.contains(['>', '\n']) => writeln!(text, "#include <{name}>"),
            name => bail!("C cannot include '{name}', because of the characters in its path"),
        };
    }
    for (block, site) in &program.extern_blocks {
        let site = &program.sites[*site];
        let file = site.file.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        let _ = writeln!(text, "#line {} \"{file}\"\n{block}", site.line);
    }
    let next_line = text.lines().count() + 2;
    let _ = writeln!(text, "#line {next_line} \"chpl__extern.c\"");
    Ok(Some(text + &wrappers))
}

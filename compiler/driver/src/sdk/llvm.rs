//! clang and lld, and the C library's start files.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::on_path;

/// The tool of the LLVM that the compiler was built with, or else one on `PATH`.
pub fn tool(name: &str) -> Result<PathBuf> {
    let built_with = Path::new(env!("STEEPLE_LLVM_BIN")).join(name);
    if built_with.is_file() {
        return Ok(built_with);
    }
    on_path(&format!("{name}-22")).or_else(|| on_path(name)).with_context(|| {
        format!(
            "cannot find {name}\n  tried {}, and {name}-22 and {name} on PATH\n  \
             fix: install clang 22 and lld 22 (on Debian, `apt-get install clang-22 lld-22`)",
            built_with.display()
        )
    })
}

pub struct CCompiler {
    pub program: PathBuf,
    /// The rest of `CC`, as in `ccache gcc`.
    pub arguments: Vec<String>,
    /// It is our LLVM's clang, so it knows the same processors.
    pub is_default: bool,
}

pub fn clang() -> Result<CCompiler> {
    Ok(CCompiler { program: tool("clang")?, arguments: Vec::new(), is_default: true })
}

pub fn c_compiler() -> Result<CCompiler> {
    let set = |variable| Some((variable, env::var(variable).ok().filter(|value| !value.trim().is_empty())?));
    let Some((variable, value)) = set("CHPL_TARGET_CC").or_else(|| set("CC")) else {
        return clang();
    };
    let words = if Path::new(&value).is_absolute() && Path::new(&value).is_file() {
        vec![value.clone()]
    } else {
        shlex::split(&value).unwrap_or_default()
    };
    let find = |name: &String| if name.contains('/') { std::path::absolute(name).ok() } else { on_path(name) };
    let program = words.first().and_then(find).filter(|program| program.is_file());
    let program =
        program.with_context(|| format!("{variable} is '{value}', which is not a program; unset it to use clang"))?;
    Ok(CCompiler { program, arguments: words[1..].to_vec(), is_default: false })
}

pub struct StartFiles {
    /// Holds `Scrt1.o` and the C library.
    pub libc: &'static Path,
    /// Holds `crtbeginS.o` and libgcc.
    pub libgcc: &'static Path,
}

/// Where the start files were when the compiler was built, if they are there still.
pub fn start_files() -> Option<StartFiles> {
    let (libc, libgcc) = (Path::new(env!("STEEPLE_LIBC_DIR")), Path::new(env!("STEEPLE_LIBGCC_DIR")));
    (libc.join("Scrt1.o").exists() && libgcc.join("crtbeginS.o").exists()).then_some(StartFiles { libc, libgcc })
}

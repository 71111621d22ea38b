//! Runs the tools that `make setup` installs.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use steeple_codegen::*;
use steeple_ir::Program;

pub fn installed(path: &str) -> PathBuf {
    let data =
        env::var_os("XDG_DATA_HOME").map_or_else(|| env::home_dir().unwrap().join(".local/share"), PathBuf::from);
    data.join("steeple").join(path)
}

/// Gives the standard output and standard error of a command that succeeds.
pub fn run(folder: &Path, program: impl AsRef<Path>, args: &str) -> String {
    let output = Command::new(program.as_ref()).args(args.split_whitespace()).current_dir(folder).output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(output.status.success(), "{}: {}\n{text}", program.as_ref().display(), output.status);
    text
}

/// Links with the given C, which also serves as the shim's header, and checks the output at every level.
pub fn assert_prints(program: &Program, device: Device, c: &str, expected: &str) {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let shim = foreign_shim(program, false).unwrap_or_default();
    fs::write(folder.join("c.c"), [include_str!("runtime.c"), c, &shim].concat()).unwrap();
    run(folder, "clang-22", "-c -fPIE c.c");
    for optimisation in [Optimisation::None, Optimisation::Quick, Optimisation::Full] {
        let debug_info = optimisation == Optimisation::Quick;
        let output = compile_host(program, &HostOptions { optimisation, device, debug_info, ..Default::default() });
        fs::write(folder.join("chapel.o"), output.unwrap().object).unwrap();
        run(folder, "clang-22", "-pie -fuse-ld=lld c.o chapel.o -lm");
        assert_eq!(run(folder, folder.join("a.out"), ""), expected, "at {optimisation:?}");
    }
}

#[track_caller]
pub fn assert_has(text: &str, fragments: &[&str]) {
    fragments.iter().for_each(|fragment| assert!(text.contains(fragment), "no '{fragment}' in:\n{text}"));
}

#[track_caller]
pub fn assert_lacks(text: &str, fragments: &[&str]) {
    fragments.iter().for_each(|fragment| assert!(!text.contains(fragment), "'{fragment}' in:\n{text}"));
}

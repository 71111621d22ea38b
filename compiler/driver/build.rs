//! Builds what the compiler carries inside it, and records where LLVM's tools and the C library's start files are.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    env::set_current_dir("../..").expect("the workspace is two folders up");
    for input in ["runtime", "compiler/harness", "Cargo.toml"] {
        println!("cargo::rerun-if-changed=../../{input}");
    }

    let llvm = llvm_tools();
    println!("cargo::rustc-env=STEEPLE_LLVM_BIN={}", llvm.display());
    for (variable, file) in [("STEEPLE_LIBC_DIR", "Scrt1.o"), ("STEEPLE_LIBGCC_DIR", "crtbeginS.o")] {
        let found = run(Command::new(llvm.join("clang")).arg(format!("-print-file-name={file}")));
        let found = fs::canonicalize(found.trim()).unwrap_or_else(|_| panic!("clang cannot find {file}"));
        println!("cargo::rustc-env={variable}={}", found.parent().expect("a file has a folder").display());
    }

    let built = build_embedded(&out, &["--package=steeple-runtime", "--lib", "--crate-type=staticlib"]);
    let main = out.join("rtmain.o");
    run(Command::new(llvm.join("clang++"))
        .args(["-c", "-O2", "-std=c++17", "-fPIC", "-fno-exceptions", "-fno-rtti", "runtime/cpp/rtmain.cpp", "-o"])
        .arg(&main));
    prelink(&llvm, &[&main, &built.join("libsteeple_runtime.a")], "steeple_", &out.join("runtime.o"));

    let built = build_embedded(&out, &["--package=steeple-libraries", "--lib", "--crate-type=staticlib"]);
    for library in ["bigint", "regex"] {
        let (archive, object) = (built.join("libsteeple_libraries.a"), out.join(format!("{library}.o")));
        prelink(&llvm, &[&archive], &format!("steeple_{library}_"), &object);
    }

    let built = build_embedded(&out, &["--package=steeple-harness", "--bin=steeple-replay"]);
    fs::copy(built.join("steeple-replay"), out.join("steeple-replay")).expect("OUT_DIR is writable");
}

/// Returns the command's standard output.
fn run(command: &mut Command) -> String {
    let done = command.stderr(Stdio::inherit()).output();
    let done = done.unwrap_or_else(|error| panic!("cannot run {command:?}: {error}; `make setup` installs the tools"));
    assert!(done.status.success(), "{command:?} failed");
    String::from_utf8_lossy(&done.stdout).into_owned()
}

/// The folder of the tools that belong to the LLVM that codegen links.
fn llvm_tools() -> PathBuf {
    println!("cargo::rerun-if-env-changed=LLVM_SYS_221_PREFIX");
    let chosen = env::var_os("LLVM_SYS_221_PREFIX").map(|prefix| Path::new(&prefix).join("bin/llvm-config"));
    let config = chosen.into_iter().chain(["llvm-config-22".into(), "llvm-config".into()]).find(|config| {
        Command::new(config).arg("--version").output().is_ok_and(|done| done.stdout.starts_with(b"22."))
    });
    let config = config.expect("LLVM 22 is missing; `make setup` installs it");
    run(Command::new(config).arg("--bindir")).trim().into()
}

/// Builds one target of the workspace in the `embedded` profile, and returns the folder that holds the result.
fn build_embedded(out: &Path, target: &[&str]) -> PathBuf {
    // `OUT_DIR` differs between `cargo build` and `cargo clippy`; the profile's folder above it does not.
    let folder = out.ancestors().nth(3).expect("OUT_DIR is PROFILE/build/PACKAGE/out").join("embedded");
    let triple = env::var("TARGET").expect("cargo sets TARGET");
    let mut cargo = Command::new(env::var_os("CARGO").expect("cargo sets CARGO"));
    cargo.args(["rustc", "--quiet", "--profile=embedded", "--target", &triple]).args(target);
    cargo.arg("--target-dir").arg(&folder);
    // Prelinking drops the runtime's unwind tables, so debuggers and profilers follow these instead.
    cargo.args(["--", "-Cforce-frame-pointers=yes"]);
    // The result runs on other machines, so the compiler's own flags, such as a target CPU, must not reach it.
    cargo.env("CARGO_ENCODED_RUSTFLAGS", "").env_remove("RUSTC_WORKSPACE_WRAPPER");
    if env::var("PROFILE").is_ok_and(|profile| profile == "release") {
        cargo.env("CARGO_PROFILE_EMBEDDED_LTO", "fat");
    } else {
        cargo.env("CARGO_PROFILE_EMBEDDED_INCREMENTAL", "true");
    }
    run(&mut cargo);
    folder.join(triple).join("embedded")
}

/// Makes one small object of as much of the inputs as `main` and the C functions with this prefix reach, because a
/// program's link reads all of it. Every other symbol becomes local.
fn prelink(llvm: &Path, inputs: &[&Path], prefix: &str, object: &Path) {
    let (linked, exports) = (object.with_extension("linked.o"), object.with_extension("exports.txt"));
    let symbols = run(Command::new(llvm.join("llvm-nm"))
        .args(["--defined-only", "--extern-only", "--format=just-symbols", "--no-llvm-bc", "--quiet"])
        .args(inputs));
    let roots: Vec<_> =
        symbols.lines().filter(|name| *name == "main" || name.starts_with(prefix) && !name.ends_with(':')).collect();
    fs::write(&exports, roots.join("\n")).expect("OUT_DIR is writable");

    run(Command::new(llvm.join("ld.lld"))
        .args(["--relocatable", "--gc-sections", "--force-group-allocation"])
        .args(roots.iter().map(|name| format!("--undefined={name}")))
        .args(inputs)
        .args([Path::new("-o"), &linked]));
    run(Command::new(llvm.join("llvm-objcopy"))
        .args(["--strip-debug", "--remove-section=.llvm*", "--remove-section=.comment"])
        .arg("--keep-global-symbols")
        .args([&exports, &linked, object]));
}

//! Links the executable: with lld directly, which takes half the time, unless the user's flags need a C compiler.

use std::ffi::OsString;
use std::path::{self, PathBuf};

use anyhow::Result;

use super::{Lowered, Session, foreign};
use crate::cli::search_path;
use crate::sdk::llvm;

/// rtmain and the runtime, as one object.
const RUNTIME: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/runtime.o"));

/// The parts of the runtime that are linked only if they are called, each with the prefix of its functions.
const LIBRARIES: &[(&str, &[u8])] = &[
    ("steeple_bigint_", include_bytes!(concat!(env!("OUT_DIR"), "/bigint.o"))),
    ("steeple_regex_", include_bytes!(concat!(env!("OUT_DIR"), "/regex.o"))),
];

/// C flags that call for a library of the compiler's own when linking.
const LINKED_C_FLAGS: &[&str] = &["-fopenmp", "-fsanitize=", "-pthread", "--coverage", "-fprofile-", "-flto"];

/// Before glibc 2.34, these were apart from libc.
const SYSTEM_LIBRARIES: &[&str] = &["-lm", "-lpthread", "-ldl", "-lrt"];

/// Returns the executable.
pub fn link(session: &Session, lowered: &Lowered, objects: Vec<PathBuf>, has_cpp: bool) -> Result<PathBuf> {
    let (scratch, lld) = (session.scratch()?, llvm::tool("ld.lld")?);
    // The runtime goes first, so that it lies alike in every executable and packed tests compress well.
    let mut inputs: Vec<OsString> = vec![scratch.write("runtime.o", RUNTIME)?.into()];
    let calls = lowered.runtime_calls();
    for (prefix, object) in LIBRARIES.iter().filter(|(prefix, _)| calls.iter().any(|name| name.starts_with(prefix))) {
        inputs.push(scratch.write(&format!("{prefix}library.o"), object)?.into());
    }
    inputs.extend(objects.into_iter().chain(lowered.inputs.binaries.iter().cloned()).map(Into::into));
    inputs.extend(user_libraries(session, lowered)?);

    let mut options = vec!["--gc-sections", "-z", "noexecstack", "--threads=1"];
    options.extend((!session.flags.debug_info()).then_some("--strip-all"));
    let mut driver_flags = session.flags.c_flags()?;
    driver_flags.retain(|flag| LINKED_C_FLAGS.iter().any(|prefix| flag.starts_with(prefix)));
    driver_flags.extend(session.flags.link_flags()?);

    let mut command;
    if let Some(llvm::StartFiles { libc, libgcc }) = llvm::start_files().filter(|_| driver_flags.is_empty()) {
        command = session.tool(&lld)?;
        command.args(["-pie", "--eh-frame-hdr", "--hash-style=gnu", "--dynamic-linker=/lib64/ld-linux-x86-64.so.2"]);
        command
            .args(options)
            .args([libc.join("Scrt1.o"), libc.join("crti.o"), libgcc.join("crtbeginS.o")])
            .args(inputs);
        let standard = [libgcc, libc, "/usr/local/lib".as_ref(), "/usr/lib".as_ref()].map(PathBuf::from);
        for folder in search_path(&[], "LIBRARY_PATH").into_iter().chain(standard) {
            command.arg("-L").arg(folder);
        }
        command.arg("--as-needed").args(implied_libraries(lowered, has_cpp)).args(["-lc", "-lgcc", "-lgcc_eh"]);
        command.args([libgcc.join("crtendS.o"), libc.join("crtn.o")]);
    } else {
        command = foreign::command(session, &llvm::c_compiler()?)?;
        // Both gcc and clang look for `ld.lld` in the folders given with -B.
        command.args(["-pie", "-static-libgcc", "-fuse-ld=lld", "-B"]).arg(scratch.path());
        std::os::unix::fs::symlink(&lld, scratch.join("ld.lld"))?;
        command.arg(format!("-Wl,{}", options.join(","))).args(inputs).args(driver_flags);
        command.arg("-Wl,--as-needed").args(implied_libraries(lowered, has_cpp));
    }
    let executable = scratch.join("executable");
    command.arg("-o").arg(&executable);
    session.warn(&session.run(command, "link the program")?);
    Ok(executable)
}

fn user_libraries(session: &Session, lowered: &Lowered) -> Result<Vec<OsString>> {
    let mut arguments = Vec::new();
    for folder in session.flags.library_folders() {
        arguments.extend(["-L".into(), path::absolute(folder)?.into()]);
    }
    for name in session.flags.lib_linkage.iter().chain(&lowered.inputs.libraries) {
        // The static runtime keeps the executable one file, and some toolkits have no `libcudart.so`.
        let runtime = cuda_runtime(lowered).filter(|_| name == "cudart");
        arguments.push(runtime.unwrap_or_else(|| format!("-l{name}").into()));
    }
    Ok(arguments)
}

fn cuda_runtime(lowered: &Lowered) -> Option<OsString> {
    let folder = lowered.toolkit.iter().flatten().find_map(|toolkit| toolkit.cuda.as_ref()?.development()?.libraries);
    Some(folder?.join("libcudart_static.a").into())
}

/// What any program may need, what our own C++ does, and what `chpl` also gives to objects from a C++ compiler or from nvcc.
fn implied_libraries(lowered: &Lowered, has_cpp: bool) -> Vec<OsString> {
    let mut libraries = Vec::new();
    let has_binaries = !lowered.inputs.binaries.is_empty();
    if has_binaries || has_cpp {
        libraries.extend(cuda_runtime(lowered));
        libraries.push(if has_binaries { "-l:libstdc++.so.6" } else { "-l:libstdc++.a" }.into());
    }
    libraries.extend(SYSTEM_LIBRARIES.iter().map(Into::into));
    libraries
}

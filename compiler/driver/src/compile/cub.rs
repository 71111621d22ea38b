//! Builds the CUB wrapper for each algorithm and element type that a program calls, through the user's cache.

use std::path::PathBuf;
use std::{fs, thread};

use anyhow::{Context, Result, bail, ensure};

use super::{Lowered, Session};
use crate::sdk::cuda_for_clang::Parts;
use crate::sdk::llvm;
use crate::{cache, join};

const SOURCE: &str = include_str!("../../../../runtime/cpp/cub.cu");
/// The GPU module calls `steeple_cub_ALGORITHM_TYPE`.
const PREFIX: &str = "steeple_cub_";

/// Returns the objects, of which there are none unless the program calls CUB.
pub fn compile(session: &Session, lowered: &Lowered) -> Result<Vec<PathBuf>> {
    let names = Vec::from_iter(lowered.runtime_calls().into_iter().filter_map(|name| name.strip_prefix(PREFIX)));
    if names.is_empty() {
        return Ok(Vec::new());
    }
    let toolkit = lowered.found_toolkit().transpose()?;
    let Some((toolkit, cuda)) = toolkit.and_then(|toolkit| Some((toolkit, toolkit.cuda.as_ref()?))) else {
        bail!("CUB needs an NVIDIA GPU to compile for");
    };
    let missing = |part: &str| {
        format!(
            "the GPU module's reductions, scan and sort use CUB, but CUDA {} at {} has no {part}\n  \
             fix: install that (see `steeple doctor`), or compile with -sgpuUseCub=false to do without CUB",
            cuda.version,
            cuda.root.display()
        )
    };
    let (parts, architectures) = (Parts::of(cuda, missing)?, toolkit.architectures(&lowered.target)?);
    ensure!(parts.cub.is_some(), missing("cub/cub.cuh"));
    parts.lay_out(&session.scratch()?.join("cub"))?;
    session.scratch()?.write("cub/cub.cu", SOURCE)?;
    let build = |name: &&str| session.timed(&format!("CUB's {name}"), || object(session, &parts, &architectures, name));
    thread::scope(|scope| {
        let shares = names.chunks(names.len().div_ceil(thread::available_parallelism().map_or(1, usize::from)));
        let threads = Vec::from_iter(shares.map(|share| scope.spawn(|| Vec::from_iter(share.iter().map(build)))));
        threads.into_iter().flat_map(join).collect()
    })
}

fn object(session: &Session, parts: &Parts, architectures: &[String], name: &str) -> Result<PathBuf> {
    let (algorithm, element) = name.split_once('_').expect("the GPU module names both");
    let c_type = match element {
        "bool" => "bool".into(),
        "real32" => "float".into(),
        "real64" => "double".into(),
        integer => format!("{integer}_t"),
    };
    let mut flags =
        Vec::from_iter(["-x", "cuda", "-std=c++17", "-O3", "-fPIC", "-ffunction-sections", "-w"].map(String::from));
    flags.extend(architectures.iter().map(|architecture| format!("--offload-arch={architecture}")));
    flags.extend((!session.flags.switches.is_off("embed-ptx")).then(|| "--cuda-include-ptx=all".into()));
    flags.extend([format!("-DNAME={PREFIX}{name}"), format!("-DALGORITHM={algorithm}"), format!("-DELEMENT={c_type}")]);

    let (version, targets, file) = (parts.cuda.version, architectures.join("+"), format!("{name}.o"));
    let cub_version = parts.cub.iter().find_map(|cub| fs::read(cub.join("cub/version.cuh")).ok()).unwrap_or_default();
    let entry = format!("cub/cuda-{version}/{targets}/{name}");
    let content = cache::fetch(&entry, (SOURCE, &flags, cub_version), || {
        if !session.flags.quiet {
            eprintln!("compiling CUB's {algorithm} of {element} for {targets}; later builds will reuse it");
        }
        let mut clang = session.tool(&llvm::tool("clang++")?)?;
        clang.args(&flags).args(parts.flags("cub".as_ref()));
        clang.args(["-c", "cub/cub.cu", "-o", &file]);
        session.run(clang, &format!("compile CUB's {algorithm} (-sgpuUseCub=false does without CUB)"))?;
        fs::read(session.scratch()?.join(&file)).context("clang wrote no object")
    })?;
    session.scratch()?.write(&file, content)
}

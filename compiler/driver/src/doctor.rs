//! `steeple doctor`: each tool, library and GPU that a build would use, and how to get what is missing.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result};
use steeple_codegen::Vendor;

use crate::sdk::{self, cuda, llvm, rocm};
use crate::{cache, machine, target};

/// Prints one finding, and returns whether it is good.
fn row(label: &str, finding: Result<String>) -> bool {
    let text = finding.as_ref().map_or_else(|error| format!("missing: {error:#}"), String::clone);
    println!("  {label:14}{}", text.replace('\n', &format!("\n{:16}", "")));
    finding.is_ok()
}

fn shown(path: impl AsRef<Path>) -> String {
    path.as_ref().display().to_string()
}

fn with_version(tool: PathBuf) -> Result<String> {
    let version = sdk::ask(&tool, "--version")?;
    Ok(format!("{} ({})", tool.display(), version.lines().next().unwrap_or_default()))
}

/// Fails if no program can be built, or none for a GPU that is here.
pub fn doctor() -> ExitCode {
    println!("steeple {}\n\nHost", env!("CARGO_PKG_VERSION"));
    let mut healthy = row("linker", llvm::tool("ld.lld").and_then(with_version));
    row("C compiler", llvm::c_compiler().and_then(|compiler| with_version(compiler.program)));
    let libc = llvm::start_files().map_or("left to the C compiler to find".into(), |files| shown(files.libc));
    row("C library", Ok(libc));

    let (driver, architectures) = gpus(Vendor::Nvidia);
    healthy &= nvidia_toolkit(&architectures, driver) || architectures.is_empty();

    let (_, architectures) = gpus(Vendor::Amd);
    let found = rocm::find().map(|rocm| {
        let version = rocm.version().map(|version| format!(" (ROCm {version})")).unwrap_or_default();
        shown(&rocm.math_library) + &version
    });
    healthy &= row("math library", found) || architectures.is_empty();

    let default = machine::driver(None).map_or("the cpu device, since there is no GPU here".into(), |driver| {
        format!("this machine's {} GPU", target::name(driver.vendor))
    });
    println!("\nWithout --gpu or --gpu-arch, programs are built for {default}.");
    if healthy { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Starts a vendor's section, and returns its driver's CUDA version and its GPUs' architectures.
fn gpus(vendor: Vendor) -> (Option<sdk::Version>, Vec<String>) {
    println!("\n{}", target::name(vendor));
    let Some(driver) = machine::driver(Some(vendor)) else {
        row("GPU", Ok("none, or no driver; --gpu-arch builds for another machine".into()));
        return (None, Vec::new());
    };
    for gpu in &driver.gpus {
        row("GPU", Ok(format!("{} ({})", gpu.name, gpu.architecture)));
    }
    if let Some(version) = driver.cuda_version {
        row("driver", Ok(format!("supports CUDA up to {version}")));
    }
    (driver.cuda_version, driver.gpus.into_iter().map(|gpu| gpu.architecture).collect())
}

fn nvidia_toolkit(architectures: &[String], driver: Option<sdk::Version>) -> bool {
    let toolkit = match cuda::find(architectures, driver) {
        Ok(toolkit) => toolkit,
        Err(error) => return row("toolkit", Err(error)),
    };
    row("toolkit", Ok(format!("{} (CUDA {})", toolkit.root.display(), toolkit.version)));
    row("ptxas", Ok(shown(&toolkit.ptxas)));
    row("targets", toolkit.architectures().map(|known| known.join(" ")));
    let has_libdevice = row("libdevice", toolkit.libdevice().map(shown));

    let parts = toolkit.development();
    let part = |label, path: Option<&PathBuf>, package| {
        let fix = || format!("install {package} {} beside ptxas; plain kernels do not need it", toolkit.version);
        row(label, path.map(shown).with_context(fix));
    };
    part("headers", parts.as_ref().map(|parts| &parts.headers), "CUDA's runtime");
    part("libcudart", parts.as_ref().and_then(|parts| parts.libraries.as_ref()), "CUDA's runtime");
    part("CUB", parts.as_ref().and_then(|parts| parts.cub.as_ref()), "CUDA's CCCL");
    part("fatbinary", toolkit.fatbinary().as_ref(), "CUDA's compiler");
    row("CUB's cache", cache::folder().map(shown).context("set HOME or XDG_CACHE_HOME"));
    for other in cuda::installed().into_iter().flatten().filter(|root| root.join("bin/ptxas") != toolkit.ptxas) {
        row("not used", Ok(shown(other)));
    }
    has_libdevice
}

//! Finds a CUDA toolkit. `ptxas` anchors it, and every other part is looked for only relative to that `ptxas`, so
//! parts of different versions are never mixed.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};

use super::{Version, ask, data_folder, folder_in, list, matches, on_path, root_of};

const OVERRIDE: &str = "CHPL_CUDA_PATH";
const FIX: &str = "fix: run `make setup` in Steeple's source, or install CUDA 12 or 13 and set CHPL_CUDA_PATH to it";

// Each list covers NVIDIA's installer and CUDA 13's wheels, then conda, Debian, and CUDA 12's wheels, as they differ.
const LIBDEVICE: &[&str] = &[
    "nvvm/libdevice/libdevice.10.bc",
    "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc",
    "lib/cuda/nvvm/libdevice/libdevice.10.bc",
    "libdevice/libdevice.10.bc",
];
const HEADERS: &[&str] = &["include", "targets/x86_64-linux/include", "../cuda_runtime/include"];
const LIBRARIES: &[&str] = &["lib64", "lib", "targets/x86_64-linux/lib", "lib/x86_64-linux-gnu", "../cuda_runtime/lib"];
/// Relative to the headers.
const CUB: &[&str] = &["cccl", "", "../../cuda_cccl/include"];

#[derive(Clone, Debug)]
pub struct Cuda {
    pub root: PathBuf,
    pub version: Version,
    pub ptxas: PathBuf,
}

/// What compiling against CUDA's runtime API takes.
pub struct Development {
    pub headers: PathBuf,
    /// Holds `libcudart_static.a`.
    pub libraries: Option<PathBuf>,
    /// Holds `cub/cub.cuh`.
    pub cub: Option<PathBuf>,
}

impl Cuda {
    fn at(root: &Path) -> Result<Cuda> {
        let ptxas = root.join("bin/ptxas");
        let banner = ask(&ptxas, "--version")?;
        let version = banner.split_once("release ").and_then(|(_, rest)| Version::parse(rest));
        let version = version.with_context(|| format!("{} does not state its version", ptxas.display()))?;
        // A lone link, such as /usr/bin/ptxas, belongs to the toolkit behind it. A folder of links to separate
        // packages, as Nix and Spack make, is itself the toolkit.
        let real = root_of(&ptxas).unwrap_or_else(|| root.to_path_buf());
        let is_link_farm = find_in(&real, LIBDEVICE).is_none() && root.join(LIBDEVICE[0]).is_file();
        let root = if is_link_farm { root.to_path_buf() } else { real };
        Ok(Cuda { root, version, ptxas })
    }

    pub fn libdevice(&self) -> Result<PathBuf> {
        find_in(&self.root, LIBDEVICE).with_context(|| {
            format!(
                "CUDA {} at {} has no libdevice, the math library of kernels\n  tried:{}\n  \
                 fix: install the same version's nvidia-nvvm (wheel), cuda-nvvm-tools (conda) or cuda-nvvm package",
                self.version,
                self.root.display(),
                list(LIBDEVICE.iter().map(|path| self.root.join(path)))
            )
        })
    }

    /// clang needs it to put device code in an object.
    pub fn fatbinary(&self) -> Option<PathBuf> {
        find_in(&self.root, &["bin/fatbinary"])
    }

    /// `None` if the headers are absent, or of another version than `ptxas`.
    pub fn development(&self) -> Option<Development> {
        let mut folders = HEADERS.iter().map(|folder| self.root.join(folder));
        let headers = folders.find(|folder| header_version(folder) == Some(self.version))?;
        let holding = |base: &Path, folders: &[&str], file: &str| {
            folders.iter().map(|folder| base.join(folder)).find(|folder| folder.join(file).is_file())
        };
        let libraries = holding(&self.root, LIBRARIES, "libcudart_static.a");
        Some(Development { libraries, cub: holding(&headers, CUB, "cub/cub.cuh"), headers })
    }

    /// Oldest first.
    pub fn architectures(&self) -> Result<Vec<String>> {
        let help = ask(&self.ptxas, "--help")?;
        let mut known: Vec<_> = help.split('\'').filter(|word| generation(word).is_some()).map(String::from).collect();
        known.sort_by_key(|name| (generation(name), name.clone()));
        known.dedup();
        Ok(known)
    }

    /// The newest PTX ISA that `ptxas` accepts, as `10 * major + minor`.
    pub fn ptx_version(&self) -> u32 {
        match (self.version.major, self.version.minor) {
            // CUDA 12.6 brought no new ISA, and the numbers lag by one from then on.
            (12, minor @ 6..) => 80 + minor - 1,
            (major, minor) => 10 * major.saturating_sub(4) + minor.min(9),
        }
    }

    /// Whether a driver that supports CUDA up to `driver` loads this toolkit's cubins.
    pub fn check_driver(&self, driver: Version) -> Result<()> {
        ensure!(
            self.version.major <= driver.major,
            "the NVIDIA driver supports CUDA up to {driver}, too old for code from CUDA {} at {}\n  \
             fix: update the driver, or install CUDA {} and set {OVERRIDE} to it; \
             to build for another machine, name its --gpu-arch",
            self.version,
            self.root.display(),
            driver.major
        );
        Ok(())
    }

    fn check_architectures(&self, wanted: &[String]) -> Result<()> {
        let known = self.architectures()?;
        let Some(unknown) = wanted.iter().find(|name| !known.contains(name)) else { return Ok(()) };
        let is_old = generation(unknown) < known.first().and_then(|oldest| generation(oldest));
        bail!(
            "{} of CUDA {} does not know the architecture '{unknown}'\n  it knows: {}\n  \
             fix: choose one of those, or set {OVERRIDE} to {} toolkit that has it",
            self.ptxas.display(),
            self.version,
            known.join(" "),
            if is_old { "an older" } else { "a newer" }
        )
    }
}

/// The 90 of `sm_90a`.
pub fn generation(architecture: &str) -> Option<u32> {
    architecture.strip_prefix("sm_")?.trim_end_matches(['a', 'f']).parse().ok()
}

fn find_in(root: &Path, paths: &[&str]) -> Option<PathBuf> {
    paths.iter().map(|path| root.join(path)).find(|path| path.is_file())
}

fn header_version(headers: &Path) -> Option<Version> {
    let text = fs::read(headers.join("cuda_runtime_api.h")).ok()?;
    let text = String::from_utf8_lossy(&text);
    let number = text.lines().find_map(|line| line.strip_prefix("#define CUDART_VERSION"))?;
    Some(Version::from_cuda_macro(number.trim().parse().ok()?))
}

/// Where a toolkit may be, best first.
fn candidates() -> Vec<PathBuf> {
    let mut roots: Vec<_> = ["CUDA_HOME", "CUDA_PATH"].into_iter().filter_map(folder_in).collect();
    roots.extend(["ptxas", "nvcc"].into_iter().filter_map(|tool| root_of(&on_path(tool)?)));
    roots.extend(folder_in("CONDA_PREFIX"));
    roots.extend(data_folder().map(|data| data.join("cuda")));
    let pythons = ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(folder_in);
    for python in pythons.chain(std::env::home_dir().map(|home| home.join(".local"))) {
        roots.extend(matches(&python, "lib/python3*/site-packages/nvidia/cu[0-9]*"));
        roots.extend(matches(&python, "lib/python3*/site-packages/nvidia/cuda_nvcc"));
    }
    roots.extend(["/usr/local/cuda", "/opt/cuda"].map(PathBuf::from));
    roots.extend(matches("/usr/local".as_ref(), "cuda-*"));
    roots.push("/usr".into());
    roots
}

/// The roots that have a `ptxas`, best first; never empty.
pub fn installed() -> Result<Vec<PathBuf>> {
    let has_ptxas = |root: &PathBuf| root.join("bin/ptxas").is_file();
    if let Some(root) = folder_in(OVERRIDE) {
        ensure!(
            has_ptxas(&root),
            "{OVERRIDE} is {}, which is not a CUDA toolkit\n  tried: {}\n  \
             fix: set it to the folder that holds bin/ptxas, or unset it",
            root.display(),
            root.join("bin/ptxas").display()
        );
        return Ok(vec![root]);
    }
    let tried = candidates();
    let mut seen = std::collections::HashSet::new();
    let mut found: Vec<_> = tried.iter().filter(|root| has_ptxas(root)).cloned().collect();
    found.retain(|root| seen.insert(root.join("bin/ptxas").canonicalize().ok()));
    ensure!(
        !found.is_empty(),
        "cannot find ptxas, CUDA's assembler\n  tried PATH, and:{}\n  {FIX}",
        list(tried.iter().map(|root| root.join("bin/ptxas")))
    );
    Ok(found)
}

/// The first toolkit that knows the architectures and suits the driver, preferring one that has libdevice.
pub fn find(architectures: &[String], driver: Option<Version>) -> Result<Cuda> {
    let (mut incomplete, mut faults) = (None, Vec::new());
    for root in installed()? {
        let suitable = Cuda::at(&root).and_then(|cuda| {
            driver.map_or(Ok(()), |driver| cuda.check_driver(driver))?;
            cuda.check_architectures(architectures)?;
            Ok(cuda)
        });
        match suitable {
            Ok(cuda) if cuda.libdevice().is_ok() => return Ok(cuda),
            Ok(cuda) => incomplete = incomplete.or(Some(cuda)),
            Err(fault) => faults.push(format!("{fault:#}")),
        }
    }
    incomplete.ok_or_else(|| anyhow!(faults.join("\nalso, ")))
}

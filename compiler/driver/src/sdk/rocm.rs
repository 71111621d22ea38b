//! Finds ROCm's device libraries. Nothing else of ROCm is needed to build: LLVM and lld make the code objects.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{data_folder, folder_in, list, matches, on_path, root_of};

const OVERRIDE: &str = "CHPL_ROCM_PATH";

/// AMD's installer, then conda, Debian 12, and the layouts beside clang's own files that later releases use.
const BITCODE: &[&str] = &[
    "amdgcn/bitcode",
    "lib/amdgcn/bitcode",
    "lib/x86_64-linux-gnu/amdgcn/bitcode",
    "lib64/amdgcn/bitcode",
    "lib/llvm/amdgcn/bitcode",
    "lib/llvm/lib/clang/*/lib/amdgcn/bitcode",
    "lib/llvm-*/lib/clang/*/amdgcn/bitcode",
    "lib/clang/*/amdgcn/bitcode",
    "lib64/rocm/llvm/lib/clang/*/amdgcn/bitcode",
];

pub struct Rocm {
    pub root: PathBuf,
    /// `ocml.bc`
    pub math_library: PathBuf,
}

impl Rocm {
    fn at(root: &Path) -> Option<Rocm> {
        let math_library = BITCODE.iter().flat_map(|folder| matches(root, &format!("{folder}/ocml.bc"))).next()?;
        Some(Rocm { root: root.to_path_buf(), math_library })
    }

    /// Only AMD's own installer records it.
    pub fn version(&self) -> Option<String> {
        Some(std::fs::read_to_string(self.root.join(".info/version")).ok()?.trim().to_string())
    }
}

/// The installation that the user named, if any. A wrong name is an error even when no library is needed.
pub fn overridden() -> Result<Option<Rocm>> {
    let Some(root) = folder_in(OVERRIDE) else { return Ok(None) };
    let rocm = Rocm::at(&root).with_context(|| {
        format!(
            "{OVERRIDE} is {}, which has no device libraries\n  tried:{}\n  \
             fix: set it to the root of ROCm, or unset it",
            root.display(),
            list(BITCODE.iter().map(|folder| root.join(folder).join("ocml.bc")))
        )
    });
    rocm.map(Some)
}

pub fn find() -> Result<Rocm> {
    if let Some(rocm) = overridden()? {
        return Ok(rocm);
    }
    let mut roots: Vec<_> = folder_in("ROCM_PATH").into_iter().collect();
    roots.extend(on_path("hipcc").and_then(|hipcc| root_of(&hipcc)).filter(|root| root != Path::new("/usr")));
    roots.extend(folder_in("CONDA_PREFIX"));
    for python in ["VIRTUAL_ENV", "CONDA_PREFIX"].into_iter().filter_map(folder_in) {
        roots.extend(matches(&python, "lib/python3*/site-packages/_rocm_sdk_core"));
    }
    roots.extend(data_folder().map(|data| data.join("rocm")));
    roots.push("/opt/rocm".into());
    roots.extend(matches("/opt".as_ref(), "rocm-*"));
    roots.push("/usr".into());
    roots.iter().find_map(|root| Rocm::at(root)).with_context(|| {
        format!(
            "cannot find ocml.bc, ROCm's math library for kernels\n  tried amdgcn/bitcode and its variants under:{}\n  \
             fix: install rocm-device-libs (Debian or conda-forge), or set {OVERRIDE} to the root of ROCm",
            list(roots.clone())
        )
    })
}

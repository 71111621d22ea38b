//! Presents a CUDA toolkit to clang, which knows only the layout of NVIDIA's installer.

use std::ffi::OsString;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::cuda::Cuda;

/// The parts of one toolkit that clang needs.
pub struct Parts<'a> {
    pub cuda: &'a Cuda,
    pub cub: Option<PathBuf>,
    headers: PathBuf,
    fatbinary: PathBuf,
    libdevice: PathBuf,
}

impl<'a> Parts<'a> {
    /// `missing` words the error for a part that is absent.
    pub fn of(cuda: &'a Cuda, missing: impl Fn(&str) -> String) -> Result<Parts<'a>> {
        let development = cuda.development().with_context(|| missing("headers of its version"))?;
        development.libraries.with_context(|| missing("libcudart_static.a"))?;
        Ok(Parts {
            cuda,
            cub: development.cub,
            headers: development.headers,
            fatbinary: cuda.fatbinary().with_context(|| missing("fatbinary"))?,
            libdevice: cuda.libdevice()?,
        })
    }

    /// Makes `folder` a toolkit of links.
    pub fn lay_out(&self, folder: &Path) -> Result<()> {
        let make = || {
            for part in ["bin", "lib64", "nvvm/libdevice", "stubs"] {
                fs::create_dir_all(folder.join(part))?;
            }
            symlink(&self.cuda.ptxas, folder.join("bin/ptxas"))?;
            symlink(&self.fatbinary, folder.join("bin/fatbinary"))?;
            symlink(&self.libdevice, folder.join("nvvm/libdevice/libdevice.10.bc"))?;
            symlink(&self.headers, folder.join("include"))?;
            // clang includes this header of cuRAND, which is often a separate package, and needs none of it.
            fs::write(folder.join("stubs/curand_mtgp32_kernel.h"), "")
        };
        make().context("cannot lay out CUDA for clang")
    }

    /// For the toolkit that `lay_out` made in `folder`.
    pub fn flags(&self, folder: &Path) -> Vec<OsString> {
        let mut path = OsString::from("--cuda-path=");
        path.push(folder);
        // CUDA 12's wheels keep the compiler's headers apart from the runtime's.
        let last =
            [folder.join("stubs"), self.cuda.root.join("include")].map(|folder| ["-idirafter".into(), folder.into()]);
        let cub = self.cub.iter().filter(|cub| **cub != self.headers).map(|cub| ["-isystem".into(), cub.into()]);
        [path].into_iter().chain(last.into_iter().chain(cub).flatten()).collect()
    }
}

//! `chpl` reads headers as C, or in GPU builds as CUDA or HIP, and a header does not say which it is written in.
//! Each is read in the plainest dialect that accepts it, which is also the quickest.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, anyhow};
use steeple_codegen::Vendor;

use super::Headers;
use crate::compile::device::Toolkit;
use crate::sdk::cuda_for_clang::Parts;
use crate::sdk::llvm::{self, CCompiler};

/// Starts every shim. Many device functions are plain C but for these words, and so serve the host and the `cpu` device.
pub const QUALIFIERS: &str = "\
#include <stdint.h>
#ifndef __device__
#if defined(__CUDA__) || defined(__HIP__) || defined(STEEPLE_KEEP_QUALIFIERS)
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#else
#define __host__
#define __device__
#endif
#define __forceinline__ __inline__ __attribute__((always_inline))
#endif
";

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    C,
    Cpp,
    /// CUDA or HIP with none of the vendor's headers, which take a second to parse.
    BareGpu,
    Cuda,
}

impl Headers<'_> {
    pub(super) fn gpu_dialects(&self) -> &'static [Dialect] {
        match self.target.vendor() {
            Some(Vendor::Nvidia) => &[Dialect::BareGpu, Dialect::Cuda],
            Some(Vendor::Amd) => &[Dialect::BareGpu],
            None => &[],
        }
    }

    /// If none succeeds, the error is that of the dialect which understood most.
    pub(super) fn in_first_dialect<T>(
        &self,
        dialects: &[Dialect],
        attempt: impl Fn(Dialect) -> Result<T>,
    ) -> Result<T> {
        let mut errors = Vec::new();
        for &dialect in dialects {
            match attempt(dialect) {
                Ok(done) => return Ok(done),
                Err(error) => errors.push(format!("{error:#}")),
            }
        }
        let distance =
            |error: &String| (error.contains("fatal error:"), error.matches("error:").count().wrapping_sub(1));
        Err(anyhow!(errors.into_iter().min_by_key(distance).unwrap_or_default()))
    }

    /// Returns the object and the warnings too.
    pub(super) fn compile_for_host(
        &self,
        name: &str,
        text: &str,
        flags: &[&str],
        purpose: &str,
    ) -> Result<(Dialect, PathBuf, String)> {
        let source = self.session.scratch()?.write(&format!("{name}.c"), text)?;
        let has_extension =
            |extension| self.inputs.headers.iter().any(|file| file.extension().is_some_and(|own| own == extension));
        let mut dialects =
            Vec::from_iter((!["hh", "hpp", "cu", "cuh", "hip"].into_iter().any(has_extension)).then_some(Dialect::C));
        if self.exist() {
            dialects.extend([Dialect::Cpp].iter().chain(self.gpu_dialects()));
        }
        self.in_first_dialect(&dialects, |dialect| {
            let (object, warnings) = self.compile_file(&source, name, dialect, flags, purpose)?;
            Ok((dialect, object, warnings))
        })
    }

    pub(super) fn compile_file(
        &self,
        source: &Path,
        name: &str,
        dialect: Dialect,
        extra: &[&str],
        purpose: &str,
    ) -> Result<(PathBuf, String)> {
        let (session, flags) = (self.session, self.session.flags);
        let compiler = if matches!(dialect, Dialect::C | Dialect::Cpp) { llvm::c_compiler()? } else { llvm::clang()? };
        let object = session.scratch()?.join(format!("{name}.o"));
        // Only flags that both gcc and clang know.
        let mut own = vec!["-c".into(), "-fPIC".into(), "-ffunction-sections".into()];
        own.push(if flags.switches.is_on("debug") { "-O0" } else { "-O2" }.into());
        own.extend(flags.debug_info().then(|| "-g".into()));
        // Another compiler may not know LLVM's names for particular processors.
        let cpu = flags.target_cpu().filter(|cpu| compiler.is_default || cpu == "native" || cpu.starts_with("x86-64"));
        own.extend(cpu.map(|cpu| format!("-march={cpu}")));
        match (dialect, self.target.vendor()) {
            (Dialect::BareGpu, _) => own.push("--offload-host-only".into()),
            // The user's host functions may launch kernels of their own.
            (Dialect::Cuda, Some(vendor)) => {
                let architectures = Toolkit::find(vendor, self.target)?.architectures(self.target)?;
                own.extend(architectures.iter().map(|architecture| format!("--offload-arch={architecture}")));
            }
            _ => {}
        }
        let mut cc = self.compiler(&compiler, dialect, name, &own)?;
        cc.args(extra).arg(source).arg("-o").arg(&object);
        let warnings = session.timed(&format!("compile {name}.c"), || session.run(cc, purpose))?;
        Ok((object, warnings))
    }

    /// Awaits the file. The user's flags follow `own`, and so override them. Concurrent calls differ in `name`.
    pub(super) fn compiler(
        &self,
        compiler: &CCompiler,
        dialect: Dialect,
        name: &str,
        own: &[String],
    ) -> Result<Command> {
        let mut cc = super::command(self.session, compiler)?;
        cc.args(own);
        for folder in &self.inputs.extern_block_folders {
            cc.arg("-iquote").arg(folder);
        }
        for folder in self.session.flags.header_folders() {
            cc.arg("-I").arg(std::path::absolute(folder)?);
        }
        let mut flags = self.session.flags.c_flags()?;
        flags.retain(|flag| dialect == Dialect::C || !flag.starts_with("-std=") || flag.contains("++"));
        cc.args(flags);
        // `-x c` holds even if CC is a C++ compiler.
        match dialect {
            Dialect::C => cc.args(["-x", "c"]),
            Dialect::Cpp => cc.args(["-x", "c++"]),
            Dialect::BareGpu => {
                let language = if self.target.vendor() == Some(Vendor::Amd) { "hip" } else { "cuda" };
                cc.args(["-x", language, "-nogpuinc", "-nogpulib", "-Wno-unknown-cuda-version"])
            }
            Dialect::Cuda => {
                let cuda = Toolkit::find(Vendor::Nvidia, self.target)?.cuda.expect("NVIDIA's toolkit is CUDA");
                let parts = Parts::of(&cuda, |part| format!("CUDA at {} has no {part}", cuda.root.display()))?;
                let folder = self.session.scratch()?.join(format!("cuda-{name}"));
                if !folder.exists() {
                    parts.lay_out(&folder)?;
                }
                cc.args(["-x", "cuda", "-Wno-unknown-cuda-version"]).args(parts.flags(&folder))
            }
        };
        Ok(cc)
    }
}

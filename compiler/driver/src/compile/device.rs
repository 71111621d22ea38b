//! Compiles and assembles the kernels, each architecture on its own thread.

use std::path::PathBuf;
use std::{fs, thread};

use anyhow::{Context, Result, bail};
use steeple_codegen::{self as codegen, Device, DeviceOptions, Listings, Vendor};
use steeple_ir::Linkage;

use super::{Lowered, Session, amd, foreign, nvidia};
use crate::images::{DeviceCode, Image, Kind, Resources};
use crate::sdk::cuda::{self, Cuda};
use crate::sdk::rocm;
use crate::target::Target;
use crate::{join, spawn_deep};

/// The kernels, for one architecture.
pub struct Compiled {
    pub image: Image,
    pub kernels: Vec<Resources>,
    pub listings: Listings,
    ptx: Option<Vec<u8>>,
}

impl Compiled {
    pub fn extension(&self) -> &'static str {
        if self.image.kind == Kind::Cubin { "cubin" } else { "hsaco" }
    }
}

pub struct Toolkit {
    /// `None` for AMD.
    pub cuda: Option<Cuda>,
    /// Its absence is an error only if a kernel needs it.
    math_library: Result<Vec<u8>>,
}

impl Toolkit {
    pub fn find(vendor: Vendor, target: &Target) -> Result<Toolkit> {
        let read = |path: PathBuf| fs::read(&path).with_context(|| format!("cannot read {}", path.display()));
        if vendor == Vendor::Amd {
            let rocm = rocm::overridden()?.map_or_else(rocm::find, Ok);
            return Ok(Toolkit { cuda: None, math_library: rocm.and_then(|rocm| read(rocm.math_library)) });
        }
        let cuda = cuda::find(&target.architectures, target.driver_version)?;
        Ok(Toolkit { math_library: cuda.libdevice().and_then(read), cuda: Some(cuda) })
    }

    pub fn architectures(&self, target: &Target) -> Result<Vec<String>> {
        match &self.cuda {
            Some(cuda) if target.architectures.is_empty() => Ok(vec![nvidia::default_architecture(cuda)?]),
            _ => Ok(target.architectures.clone()),
        }
    }
}

/// Empty if there is no real GPU to compile for, or no kernel.
pub fn compile(session: &Session, lowered: &Lowered) -> Result<Vec<Compiled>> {
    let Some(toolkit) = lowered.found_toolkit().filter(|_| codegen::has_kernels(&lowered.program)) else {
        return Ok(Vec::new());
    };
    let toolkit = toolkit?;
    let architectures = toolkit.architectures(&lowered.target)?;
    thread::scope(|scope| {
        let threads = architectures.iter().enumerate().map(|(index, architecture)| {
            // The first architecture's listings get the plain names that `chpl` users know.
            let stem = if index == 0 { "chpl__gpu".into() } else { format!("chpl__gpu_{architecture}") };
            spawn_deep(scope, move || compile_for(session, lowered, toolkit, architecture, &stem))
        });
        threads.collect::<Result<Vec<_>>>()?.into_iter().map(join).collect()
    })
}

fn compile_for(
    session: &Session,
    lowered: &Lowered,
    toolkit: &Toolkit,
    architecture: &str,
    stem: &str,
) -> Result<Compiled> {
    let foreign_code = foreign::compile_for_device(session, lowered, architecture)?;
    let options = DeviceOptions {
        vendor: if toolkit.cuda.is_some() { Vendor::Nvidia } else { Vendor::Amd },
        architecture,
        ptx_version_limit: toolkit.cuda.as_ref().map(Cuda::ptx_version),
        math_library: toolkit.math_library.as_deref().ok(),
        foreign_code: foreign_code.as_deref(),
        debug_info: session.flags.debug_info(),
        fast_math: session.flags.switches.is_off("ieee-float"),
        emit: session.listings_wanted(),
    };
    let phase = format!("generate {architecture} code");
    let output =
        match (session.timed(&phase, || codegen::compile_device(&lowered.program, &options)), &toolkit.math_library) {
            (Err(codegen::Error::NeedsMathLibrary(name)), Err(cause)) => {
                bail!("a kernel calls '{name}', but {cause:#}")
            }
            (output, _) => output?,
        };
    session.keep_llvm_ir(&format!("{stem}_module"), &output.listings)?;
    output.listings.assembly.iter().try_for_each(|text| session.keep(&format!("{stem}.s"), text.as_bytes()))?;

    let code = if toolkit.cuda.is_some() { nvidia::respell_quotes(&output.code) } else { output.code };
    let (image, kernels) = session.timed(&format!("assemble {architecture}"), || match &toolkit.cuda {
        Some(cuda) => nvidia::assemble(session, cuda, architecture, &code),
        None => amd::link(session, &lowered.program, architecture, &code),
    })?;
    let ptx = toolkit.cuda.is_some().then_some(code);
    let compiled = Compiled { image, kernels, listings: output.listings, ptx };
    session.keep(&format!("chpl__gpu_{architecture}.{}", compiled.extension()), &compiled.image.bytes)?;
    Ok(compiled)
}

/// What goes into the executable.
pub fn embedded(session: &Session, lowered: &Lowered, compiled: Vec<Compiled>) -> DeviceCode {
    let (mut code, mut portable) = (DeviceCode::default(), Vec::new());
    for Compiled { image, kernels, ptx, .. } in compiled {
        if let Some(mut bytes) = ptx.filter(|_| !session.flags.switches.is_off("embed-ptx")) {
            bytes.push(0);
            portable.push(Image { architecture: image.architecture.clone(), kind: Kind::Ptx, bytes });
        }
        code.images.push(image);
        code.kernels.extend(kernels);
    }
    code.images.extend(portable);
    if lowered.target.device == Device::Cpu {
        let kernels =
            lowered.program.functions.iter().filter(|function| matches!(function.linkage, Linkage::Kernel(_)));
        let listed =
            |name: &String| Resources { architecture: "cpu".into(), kernel: name.clone(), ..Resources::default() };
        code.kernels.extend(kernels.map(|kernel| listed(&kernel.name)));
    }
    code
}

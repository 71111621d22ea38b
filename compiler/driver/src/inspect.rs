//! `steeple inspect`: the device images in an executable, and what each kernel uses.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::images::{DeviceCode, Kind};

pub fn inspect(executable: &Path) -> Result<()> {
    let code = fs::read(executable).map_err(Into::into).and_then(|bytes| DeviceCode::read(&bytes));
    let DeviceCode { images, kernels } = code.with_context(|| format!("cannot inspect '{}'", executable.display()))?;
    if kernels.is_empty() {
        println!("no kernels");
    } else if images.is_empty() {
        println!("cpu: no image, since its kernels are host code");
        kernels.iter().for_each(|kernel| println!("  {}", kernel.kernel));
    }
    let width = kernels.iter().map(|kernel| kernel.kernel.len()).max().unwrap_or(0);
    for image in &images {
        let kind = match image.kind {
            Kind::Cubin => "cubin",
            Kind::Ptx => "PTX",
            Kind::CodeObject => "code object",
        };
        println!("{}: {kind}, {} bytes", image.architecture, image.bytes.len());
        if image.kind == Kind::Ptx {
            continue;
        }
        println!("  {:width$}  registers  stack bytes  spilled bytes  shared bytes", "kernel");
        for used in kernels.iter().filter(|kernel| kernel.architecture == image.architecture) {
            println!(
                "  {:width$}  {:9}  {:11}  {:13}  {:12}",
                used.kernel, used.registers, used.stack_bytes, used.spilled_bytes, used.shared_bytes
            );
        }
    }
    Ok(())
}

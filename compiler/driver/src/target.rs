//! Chooses the device and its architectures from the flags, the variables and the machine.

use anyhow::{Result, bail};
use steeple_codegen::{Device, Vendor};

use crate::cli::{CompileFlags, Gpu, LocaleModel};
use crate::machine;
use crate::sdk::{self, Version};

#[derive(Default)]
pub struct Target {
    pub device: Device,
    /// Empty for NVIDIA if neither the user nor the machine names one: the toolkit's oldest is then used.
    pub architectures: Vec<String>,
    /// The newest CUDA that this machine's driver supports, if the program is built for this machine.
    pub driver_version: Option<Version>,
    /// The device is `cpu` only for want of a GPU.
    pub is_fallback: bool,
}

impl Target {
    pub fn choose(flags: &CompileFlags) -> Result<Target> {
        let listed = flags.gpu_arch.iter().flat_map(|list| list.split(',')).map(str::trim);
        let architectures = distinct(listed.filter(|name| !name.is_empty()).map(String::from));
        let on = |device| Ok(Target { device, ..Target::default() });
        let mut vendor = match (flags.locale_model, flags.gpu) {
            (Some(LocaleModel::Flat), _) | (_, Some(Gpu::None)) => return on(Device::None),
            (_, Some(Gpu::Cpu)) => return on(Device::Cpu),
            (_, Some(Gpu::Nvidia)) => Some(Vendor::Nvidia),
            (_, Some(Gpu::Amd)) => Some(Vendor::Amd),
            (_, None) => None,
        };
        for architecture in &architectures {
            let maker = vendor_of(architecture)?;
            if *vendor.get_or_insert(maker) != maker {
                let other = if maker == Vendor::Amd { Vendor::Nvidia } else { Vendor::Amd };
                bail!("'{architecture}' is an {} architecture, but this build is for {}", name(maker), name(other));
            }
        }
        if let Some(vendor) = vendor.filter(|_| !architectures.is_empty()) {
            return Ok(Target { device: Device::Gpu(vendor), architectures, ..Target::default() });
        }

        if let Some(driver) = machine::driver(vendor) {
            return Ok(Target {
                device: Device::Gpu(driver.vendor),
                architectures: distinct(driver.gpus.into_iter().map(|gpu| gpu.architecture)),
                driver_version: driver.cuda_version,
                is_fallback: false,
            });
        }
        match vendor {
            None if flags.locale_model.is_none() => {
                Ok(Target { device: Device::Cpu, is_fallback: true, ..Target::default() })
            }
            None if let Err(no_cuda) = sdk::cuda::installed() => match sdk::rocm::find() {
                Ok(_) => bail!(NEEDS_AMD_ARCHITECTURE),
                Err(no_rocm) => {
                    bail!("CHPL_LOCALE_MODEL=gpu needs CUDA or ROCm; --gpu=cpu needs neither\n{no_cuda:#}\n{no_rocm:#}")
                }
            },
            Some(Vendor::Amd) => bail!(NEEDS_AMD_ARCHITECTURE),
            _ => on(Device::Gpu(Vendor::Nvidia)),
        }
    }

    /// `None` unless the device is a real GPU.
    pub fn vendor(&self) -> Option<Vendor> {
        if let Device::Gpu(vendor) = self.device { Some(vendor) } else { None }
    }

    /// The params of the ChplConfig module, which are also what a test's `.skipif` can ask about.
    pub fn environment(&self, flags: &CompileFlags) -> Vec<(String, String)> {
        let gpu = match self.device {
            Device::None => "none",
            Device::Cpu => "cpu",
            Device::Gpu(Vendor::Nvidia) => "nvidia",
            Device::Gpu(Vendor::Amd) => "amd",
        };
        let values = [
            ("CHPL_GPU", gpu),
            ("CHPL_GPU_ARCH", &self.architectures.join(",")),
            ("CHPL_GPU_MEM_STRATEGY", flags.memory_strategy()),
            ("CHPL_LOCALE_MODEL", if self.device == Device::None { "flat" } else { "gpu" }),
            ("CHPL_COMM", "none"),
            ("CHPL_NETWORK_ATOMICS", "none"),
            ("CHPL_TASKS", "fifo"),
            ("CHPL_HOST_PLATFORM", "linux64"),
            ("CHPL_TARGET_PLATFORM", "linux64"),
            ("CHPL_HOST_ARCH", "x86_64"),
            ("CHPL_TARGET_ARCH", "x86_64"),
            ("CHPL_TARGET_COMPILER", "llvm"),
        ];
        values.map(|(name, value)| (name.to_string(), value.to_string())).into()
    }
}

const NEEDS_AMD_ARCHITECTURE: &str =
    "this machine has no AMD GPU to take the architecture from; name one, as in --gpu-arch=gfx90a";

pub fn name(vendor: Vendor) -> &'static str {
    match vendor {
        Vendor::Nvidia => "NVIDIA",
        Vendor::Amd => "AMD",
    }
}

fn vendor_of(architecture: &str) -> Result<Vendor> {
    // The name becomes part of file names, and fills a field of the image table.
    let is_plain = architecture.len() < 32 && architecture.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_');
    match architecture {
        _ if is_plain && architecture.starts_with("sm_") => Ok(Vendor::Nvidia),
        _ if is_plain && architecture.starts_with("gfx") => Ok(Vendor::Amd),
        _ => bail!("'{architecture}' is not a GPU architecture; NVIDIA's look like sm_90, and AMD's like gfx90a"),
    }
}

fn distinct(names: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    names.filter(|name| seen.insert(name.clone())).collect()
}

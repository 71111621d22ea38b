//! Finds the GPUs in this machine without starting CUDA or HIP, which takes longer than a compile.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::{fs, ptr};

use libloading::Library;
use steeple_codegen::Vendor;

use crate::sdk::{self, Version};

pub struct InstalledGpu {
    pub name: String,
    pub architecture: String,
}

pub struct Driver {
    pub vendor: Vendor,
    /// The newest CUDA that an NVIDIA driver supports.
    pub cuda_version: Option<Version>,
    /// Never empty.
    pub gpus: Vec<InstalledGpu>,
}

/// The driver of `vendor`, or of any vendor, if it has a GPU.
pub fn driver(vendor: Option<Vendor>) -> Option<Driver> {
    let found = |candidate| {
        let driver = if candidate == Vendor::Nvidia { nvidia() } else { amd() };
        driver.filter(|driver| !driver.gpus.is_empty())
    };
    [Vendor::Nvidia, Vendor::Amd].into_iter().filter(|&one| vendor.is_none_or(|wanted| wanted == one)).find_map(found)
}

/// Asks NVML, which comes with every NVIDIA driver.
fn nvidia() -> Option<Driver> {
    type Handle = *mut c_void;
    // SAFETY: the signatures are those of nvml.h, and each pointer is to a live local of the size stated.
    unsafe {
        // Never unloaded, since it starts threads.
        let nvml = Box::leak(Box::new(Library::new("libnvidia-ml.so.1").ok()?));
        macro_rules! call {
            ($name:literal $(, $value:expr => $ty:ty)*) => {
                (nvml.get::<unsafe extern "C" fn($($ty),*) -> c_int>($name).ok()?($($value),*) == 0).then_some(())?
            };
        }
        let (mut count, mut version) = (0, 0);
        call!(b"nvmlInit_v2");
        call!(b"nvmlSystemGetCudaDriverVersion", &mut version => *mut c_int);
        call!(b"nvmlDeviceGetCount_v2", &mut count => *mut c_uint);
        // A job may be denied some of the machine's GPUs.
        let gpus = (0..count).filter_map(|index| {
            let (mut gpu, mut major, mut minor, mut name) = (ptr::null_mut(), 0, 0, [0; 96]);
            call!(b"nvmlDeviceGetHandleByIndex_v2", index => c_uint, &mut gpu => *mut Handle);
            call!(b"nvmlDeviceGetCudaComputeCapability", gpu => Handle, &mut major => *mut c_int, &mut minor => *mut c_int);
            call!(b"nvmlDeviceGetName", gpu => Handle, name.as_mut_ptr() => *mut c_char, name.len() as c_uint => c_uint);
            let name = CStr::from_ptr(name.as_ptr()).to_string_lossy().into_owned();
            Some(InstalledGpu { name, architecture: format!("sm_{major}{minor}") })
        });
        let cuda_version = Some(Version::from_cuda_macro(version as u32));
        Some(Driver { vendor: Vendor::Nvidia, cuda_version, gpus: gpus.collect() })
    }
}

/// Reads the topology that the kernel's driver publishes.
fn amd() -> Option<Driver> {
    let nodes = sdk::matches("/sys/class/kfd/kfd/topology/nodes".as_ref(), "*/properties");
    let architectures = nodes.iter().filter_map(|node| amd_architecture(&fs::read_to_string(node).ok()?));
    let gpus = architectures.map(|architecture| InstalledGpu { name: "AMD GPU".into(), architecture }).collect();
    Some(Driver { vendor: Vendor::Amd, cuda_version: None, gpus })
}

/// The version has two decimal digits for each of the minor number and the stepping, and is 0 for a CPU.
fn amd_architecture(properties: &str) -> Option<String> {
    let version: u32 = properties.lines().find_map(|line| line.strip_prefix("gfx_target_version "))?.parse().ok()?;
    (version != 0).then(|| format!("gfx{}{:x}{:x}", version / 10000, version / 100 % 100, version % 100))
}

#[test]
fn amd_architectures_come_from_the_target_version() {
    let named = |version| amd_architecture(&format!("simd_count 416\ngfx_target_version {version}\nvendor_id 4098\n"));
    assert_eq!(named(90010).as_deref(), Some("gfx90a"));
    assert_eq!(named(110000).as_deref(), Some("gfx1100"));
    assert_eq!(named(0), None);
}

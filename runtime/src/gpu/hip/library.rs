//! HIP's shared library, with the functions, constants and structures of hip_runtime_api.h that the back end uses.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::path::PathBuf;
use std::sync::LazyLock;

use libloading::Library;

use crate::gpu::vendor::driver::{Handle, Outcome};

/// The declarations below hold for each of these.
const NAMES: [&str; 3] = ["libamdhip64.so.7", "libamdhip64.so.6", "libamdhip64.so.5"];

pub const STREAM_NON_BLOCKING: c_uint = 1;
/// For allocating and for registering.
pub const HOST_PORTABLE_AND_MAPPED: c_uint = 1 | 2;
pub const HOST_COHERENT: c_uint = 0x4000_0000;
pub const POOL_RELEASE_THRESHOLD: c_int = 4;
pub const LIMIT_STACK_SIZE: c_int = 0;
pub const FUNCTION_MAX_THREADS_PER_BLOCK: c_int = 0;
pub const HOST_TO_DEVICE: c_int = 1;
pub const DEVICE_TO_HOST: c_int = 2;
pub const DEVICE_TO_DEVICE: c_int = 3;
pub const LAUNCH_BUFFER_POINTER: usize = 1;
pub const LAUNCH_BUFFER_SIZE: usize = 2;
pub const LAUNCH_END: usize = 3;
pub const LOCATION_DEVICE: c_int = 1;
pub const ACCESS_NONE: c_int = 0;
pub const ACCESS_READ_WRITE: c_int = 3;

/// `hipDeviceProp_t` of HIP 5. Later versions keep it for the plain `hipGetDeviceProperties`, and rename their own.
#[repr(C, align(8))]
pub struct Properties {
    pub name: [u8; 256],
    _between: [u8; 140],
    /// `gcnArchName`, such as `gfx90a:sramecc+:xnack-`.
    pub target: [u8; 256],
    _rest: [u8; 140],
}

/// `hipMemAccessDesc`
#[repr(C)]
pub struct Access {
    pub location_type: c_int,
    pub location: c_int,
    pub flags: c_int,
}

/// `hipError_t`
#[must_use]
#[repr(transparent)]
pub struct Error(u32);

impl Outcome for Error {
    fn number(self) -> u32 {
        self.0
    }
}

macro_rules! functions {
    ($($name:ident($($parameter:ty),*) -> $result:ty;)*) => {
        #[expect(non_snake_case, reason = "these are HIP's names")]
        pub struct Api {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> $result,)*
        }

        impl Api {
            /// Fails with the name of a function that the library lacks.
            fn of(library: &'static Library) -> Result<Api, &'static str> {
                Ok(Api { $($name: *unsafe { library.get(stringify!($name)) }.or(Err(stringify!($name)))?,)* })
            }
        }
    };
}

// A `usize` stands for a `size_t` or an address.
functions! {
    hipInit(c_uint) -> Error;
    hipGetErrorString(u32) -> *const c_char;
    hipGetErrorName(u32) -> *const c_char;
    hipGetDeviceCount(*mut c_int) -> Error;
    hipSetDevice(c_int) -> Error;
    hipGetDeviceProperties(*mut Properties, c_int) -> Error;
    hipDeviceGetAttribute(*mut c_int, c_int, c_int) -> Error;
    hipDeviceGetLimit(*mut usize, c_int) -> Error;
    hipDeviceSetLimit(c_int, usize) -> Error;
    hipDeviceSynchronize() -> Error;
    hipDeviceCanAccessPeer(*mut c_int, c_int, c_int) -> Error;
    hipDeviceGetDefaultMemPool(*mut Handle, c_int) -> Error;
    hipMemPoolSetAttribute(Handle, c_int, *mut c_void) -> Error;
    hipMemPoolSetAccess(Handle, *const Access, usize) -> Error;
    hipMemPoolTrimTo(Handle, usize) -> Error;
    hipMemGetInfo(*mut usize, *mut usize) -> Error;
    hipMallocAsync(*mut usize, usize, Handle) -> Error;
    hipFreeAsync(usize, Handle) -> Error;
    hipHostMalloc(*mut usize, usize, c_uint) -> Error;
    hipHostRegister(usize, usize, c_uint) -> Error;
    hipHostGetDevicePointer(*mut usize, usize, c_uint) -> Error;
    hipHostUnregister(usize) -> Error;
    hipMemcpyAsync(usize, usize, usize, c_int, Handle) -> Error;
    hipMemcpy2DAsync(usize, usize, usize, usize, usize, usize, c_int, Handle) -> Error;
    hipStreamCreateWithFlags(*mut Handle, c_uint) -> Error;
    hipStreamSynchronize(Handle) -> Error;
    hipModuleLoadData(*mut Handle, *const u8) -> Error;
    hipModuleGetGlobal(*mut usize, *mut usize, Handle, *const c_char) -> Error;
    hipModuleGetFunction(*mut Handle, Handle, *const c_char) -> Error;
    hipFuncGetAttribute(*mut c_int, c_int, Handle) -> Error;
    hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(*mut c_int, Handle, c_int, usize) -> Error;
    hipModuleLaunchKernel(Handle, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, Handle, *mut usize, *mut usize) -> Error;
}

/// Loads the library on first use, or says why it cannot.
pub fn api() -> Result<&'static Api, String> {
    static API: LazyLock<Result<Api, String>> = LazyLock::new(|| {
        // AMD's installer does not always put its folder on the loader's path.
        let roots = std::env::var_os("ROCM_PATH").map(PathBuf::from).into_iter().chain(["/opt/rocm".into()]);
        let folders = roots.filter(|root| root.is_absolute()).map(|root| root.join("lib"));
        let mut paths =
            [PathBuf::new()].into_iter().chain(folders).flat_map(|folder| NAMES.map(|name| folder.join(name)));
        let open = |path: PathBuf| Some((unsafe { Library::new(&path) }.ok()?, path));
        let (library, path) = paths.find_map(open).ok_or(
            "ROCm's libamdhip64.so is not on the library path, or under ROCM_PATH or /opt/rocm; \
             --gpu=cpu compiles for a machine without it",
        )?;
        Api::of(Box::leak(Box::new(library)))
            .map_err(|missing| format!("{} is too old to have {missing}; install ROCm 6 or later", path.display()))
    });
    API.as_ref().map_err(String::clone)
}

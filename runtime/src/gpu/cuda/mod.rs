//! NVIDIA GPUs, through the driver API. The driver is loaded when a program first asks for its GPUs.

mod architecture;
mod module;
mod stream;

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::sync::OnceLock;

use cudarc::driver::DriverError;
use cudarc::driver::sys::{self, CUdevice_attribute as Attribute, CUresult};

use super::device::{Device, Fault, Result, Stream};
use crate::abi::Kernel;
use module::Module;
use stream::CudaStream;

type DriverResult<T> = std::result::Result<T, DriverError>;

/// A driver handle, which any thread may use.
#[derive(Clone, Copy)]
struct Handle<T>(T);

unsafe impl<T> Send for Handle<T> {}
unsafe impl<T> Sync for Handle<T> {}

/// Makes a call that returns its result through a pointer.
fn query<T>(call: impl FnOnce(*mut T) -> CUresult) -> DriverResult<T> {
    let mut result = MaybeUninit::uninit();
    call(result.as_mut_ptr()).result().map(|()| unsafe { result.assume_init() })
}

fn describe(error: DriverError) -> String {
    format!("{} ({:?})", error.error_string().map_or("unknown error".into(), CStr::to_string_lossy), error.0)
}

/// How many GPUs there are, or why there are none.
pub fn count() -> std::result::Result<usize, String> {
    if !unsafe { sys::is_culib_present() } {
        return Err(
            "NVIDIA's driver (libcuda.so.1) is not installed; --gpu=cpu compiles for a machine without it".into()
        );
    }
    match unsafe { sys::cuInit(0) }.result().and_then(|()| query(|count| unsafe { sys::cuDeviceGetCount(count) })) {
        Ok(0) | Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => {
            Err("NVIDIA's driver finds no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES".into())
        }
        Ok(count) => Ok(count as usize),
        Err(error) => Err(format!("NVIDIA's driver did not start: {}", describe(error))),
    }
}

struct Cuda {
    ordinal: usize,
    device: sys::CUdevice,
    context: Handle<sys::CUcontext>,
    pool: Handle<sys::CUmemoryPool>,
    /// The driver may then read pageable memory after a copy's call has returned.
    uses_host_page_tables: bool,
    /// Set as the device opens. A program that only allocates and copies does not need it.
    module: OnceLock<Result<Module>>,
    /// The stream of every task, when they do not have their own.
    common_stream: OnceLock<DriverResult<Handle<sys::CUstream>>>,
}

pub fn open(ordinal: usize) -> Result<Box<dyn Device>> {
    let failed = |error| Fault::Request(format!("cannot start GPU {ordinal}: {}", describe(error)));
    let cuda = Cuda::new(ordinal).map_err(failed)?;
    cuda.module.get_or_init(|| Module::load(&cuda));
    Ok(Box::new(cuda))
}

fn device_of(ordinal: usize) -> DriverResult<sys::CUdevice> {
    query(|device| unsafe { sys::cuDeviceGet(device, ordinal as i32) })
}

fn attribute_of(device: sys::CUdevice, attribute: Attribute) -> DriverResult<i32> {
    query(|value| unsafe { sys::cuDeviceGetAttribute(value, attribute, device) })
}

impl Cuda {
    fn new(ordinal: usize) -> DriverResult<Cuda> {
        let device = device_of(ordinal)?;
        // The primary context is the one that foreign code gets from the CUDA runtime.
        let context = query(|context| unsafe { sys::cuDevicePrimaryCtxRetain(context, device) })?;
        unsafe { sys::cuCtxSetCurrent(context) }.result()?;
        let pool = query(|pool| unsafe { sys::cuDeviceGetDefaultMemPool(pool, device) })?;
        // Otherwise each wait would return freed memory to the system.
        let mut threshold = u64::MAX;
        let attribute = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        unsafe { sys::cuMemPoolSetAttribute(pool, attribute, (&raw mut threshold).cast()) }.result()?;
        let page_tables = Attribute::CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES;
        Ok(Cuda {
            ordinal,
            device,
            context: Handle(context),
            pool: Handle(pool),
            uses_host_page_tables: attribute_of(device, page_tables)? != 0,
            module: OnceLock::new(),
            common_stream: OnceLock::new(),
        })
    }

    /// Makes driver calls in this device's context, which foreign code may have replaced on this thread.
    #[inline]
    fn call<T>(&self, action: &str, calls: impl FnOnce() -> DriverResult<T>) -> Result<T> {
        let bound = unsafe { sys::cuCtxSetCurrent(self.context.0) }.result();
        bound.and_then(|()| calls()).map_err(|error| self.fault(action, error))
    }

    /// Once a kernel has gone wrong, every call fails with its error.
    #[cold]
    fn fault(&self, action: &str, error: DriverError) -> Fault {
        use CUresult::*;
        let module = self.loaded_module();
        let cause = match error.0 {
            CUDA_ERROR_ILLEGAL_ADDRESS | CUDA_ERROR_INVALID_ADDRESS_SPACE => "made an illegal memory access",
            CUDA_ERROR_MISALIGNED_ADDRESS => "made a misaligned memory access",
            CUDA_ERROR_HARDWARE_STACK_ERROR => "overflowed its stack",
            CUDA_ERROR_LAUNCH_TIMEOUT => "ran for longer than the display's watchdog allows",
            CUDA_ERROR_LAUNCH_FAILED | CUDA_ERROR_ILLEGAL_INSTRUCTION | CUDA_ERROR_INVALID_PC | CUDA_ERROR_ASSERT => {
                "trapped"
            }
            _ => return Fault::Request(format!("cannot {action} on GPU {}: {}", self.ordinal, describe(error))),
        };
        module.and_then(Module::last_words).unwrap_or_else(|| {
            let note = module.and_then(Module::recursion_stack_bytes).map_or(String::new(), |bytes| {
                format!("\nnote: a recursive kernel may have overflowed its stack of {bytes} bytes")
            });
            Fault::Kernel(format!("a GPU kernel {cause} ({:?}){note}", error.0))
        })
    }

    fn loaded_module(&self) -> Option<&Module> {
        self.module.get()?.as_ref().ok()
    }

    fn module(&self) -> Result<&Module> {
        self.module.wait().as_ref().map_err(Fault::clone)
    }

    fn property(&self, attribute: Attribute) -> Result<u32> {
        self.call("read a property", || attribute_of(self.device, attribute)).map(|value| value as u32)
    }

    fn free_bytes(&self) -> DriverResult<usize> {
        query(|free| unsafe { sys::cuMemGetInfo_v2(free, &mut 0) })
    }
}

impl Device for Cuda {
    fn new_stream(&'static self) -> Result<Box<dyn Stream>> {
        let flags = sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32;
        let create = || query(|stream| unsafe { sys::cuStreamCreate(stream, flags) }).map(Handle);
        let stream = self.call("create a stream", || match crate::settings::gpu_use_stream_per_task() {
            true => create(),
            false => *self.common_stream.get_or_init(create),
        })?;
        Ok(Box::new(CudaStream { cuda: self, stream }))
    }

    fn thread_limit(&self, kernel: &Kernel) -> Result<u32> {
        Ok(self.module()?.function(self, kernel)?.thread_limit)
    }

    fn resident_blocks(&self, kernel: &Kernel, threads: u32) -> Result<u32> {
        self.module()?.function(self, kernel)?.resident_blocks(self, threads)
    }

    fn trim(&self) -> Result<usize> {
        self.call("release memory", || {
            // Other tasks' frees count only once they are seen to be complete.
            unsafe { sys::cuCtxSynchronize() }.result()?;
            unsafe { sys::cuMemPoolTrimTo(self.pool.0, 0) }.result()?;
            self.free_bytes()
        })
    }

    fn allocate_mapped(&self, bytes: usize) -> Result<usize> {
        let flags = sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP;
        let allocate = || query(|start| unsafe { sys::cuMemHostAlloc(start, bytes, flags) });
        self.call("allocate page-locked memory", allocate).map(|start| start as usize)
    }

    fn map_host(&self, start: usize, bytes: usize) -> Result<()> {
        if self.property(Attribute::CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM)? == 0 {
            let message = "a kernel of this program follows pointers into host memory, which this GPU cannot do";
            return Err(Fault::Request(message.into()));
        }
        let flags = sys::CU_MEMHOSTREGISTER_PORTABLE | sys::CU_MEMHOSTREGISTER_DEVICEMAP;
        self.call("map host memory", || {
            unsafe { sys::cuMemHostRegister_v2(start as *mut c_void, bytes, flags) }.result()
        })
    }

    fn unmap_host(&self, start: usize) {
        // This fails only after a kernel's fault, which the next wait reports.
        let _ = self.call("unmap host memory", || unsafe { sys::cuMemHostUnregister(start as *mut c_void) }.result());
    }

    fn name(&self) -> Result<String> {
        self.call("read its name", || cudarc::driver::result::device::get_name(self.device))
    }

    fn attribute(&self, number: u32) -> Result<i64> {
        const NUMBERS: std::ops::RangeInclusive<u32> =
            1..=Attribute::CU_DEVICE_ATTRIBUTE_DIRECT_MANAGED_MEM_ACCESS_FROM_HOST as u32;
        if !NUMBERS.contains(&number) {
            return Err(Fault::Request(format!("a GPU has no property numbered {number}")));
        }
        // SAFETY: the enumeration has no gap in that range.
        self.property(unsafe { std::mem::transmute::<u32, Attribute>(number) }).map(i64::from)
    }

    fn can_access_peer(&self, peer: usize) -> Result<bool> {
        self.call("query peer access", || {
            let peer = device_of(peer)?;
            query(|can| unsafe { sys::cuDeviceCanAccessPeer(can, self.device, peer) }).map(|can| can != 0)
        })
    }

    fn share_with_peer(&self, peer: usize, enable: bool) -> Result<()> {
        use sys::CUmemAccess_flags::*;
        self.call("set peer access", || {
            let location =
                sys::CUmemLocation { type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE, id: device_of(peer)? };
            let flags = if enable { CU_MEM_ACCESS_FLAGS_PROT_READWRITE } else { CU_MEM_ACCESS_FLAGS_PROT_NONE };
            unsafe { sys::cuMemPoolSetAccess(self.pool.0, &sys::CUmemAccessDesc { location, flags }, 1) }.result()
        })
    }
}

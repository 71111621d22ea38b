//! The program's image, loaded on one GPU: its kernels, and the log that they write.

use std::ffi::CStr;
use std::ptr::null_mut;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use cudarc::driver::DriverError;
use cudarc::driver::sys::{self, CUresult};
use parking_lot::{Mutex, RwLock};

use super::{Attribute, Cuda, DriverResult, Handle, architecture, describe, query};
use crate::abi::Kernel;
use crate::gpu::device::{Fault, Result};
use crate::gpu::log::Log;
use crate::gpu::{gpus, images};
use crate::text;

/// Every thread that can be resident gets a stack, so recursion takes at most this share of the free memory.
const STACK_SHARE_OF_MEMORY: usize = 16;
const MAX_STACK_BYTES: usize = 32 << 10;

pub struct Module {
    handle: Handle<sys::CUmodule>,
    /// Absent if no kernel halts or prints.
    log: Option<Log>,
    log_used: Option<sys::CUdeviceptr>,
    /// Launches share this; emptying the log excludes them.
    pub launching: RwLock<()>,
    reading_log: Mutex<()>,
    recursion_stack_bytes: OnceLock<DriverResult<usize>>,
}

pub struct Function {
    pub handle: Handle<sys::CUfunction>,
    pub thread_limit: u32,
    /// The latest answer of `resident_blocks`, under the block size that it is for.
    residency: AtomicU64,
}

impl Module {
    pub fn load(cuda: &Cuda) -> Result<Module> {
        let capability = cuda.property(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)? * 10
            + cuda.property(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        let images = images::embedded();
        let image = architecture::choose(&images, capability).map_err(Fault::Request)?;
        let handle = query(|module| unsafe { sys::cuModuleLoadData(module, image.bytes.as_ptr().cast()) })
            .map_err(|error| refusal(&image.architecture, capability, error))?;

        let global = |name: &CStr| {
            query(|address| unsafe { sys::cuModuleGetGlobal_v2(address, null_mut(), handle, name.as_ptr()) }).ok()
        };
        let log = global(c"steeple_log").map(|pointer| {
            let address = crate::gpu::device::Device::allocate_mapped(cuda, Log::BYTES)?;
            cuda.call("set up the message log", || store(pointer, address as u64))?;
            Ok(unsafe { Log::new(address, Log::BYTES) })
        });
        Ok(Module {
            handle: Handle(handle),
            log: log.transpose()?,
            log_used: global(c"steeple_log_used"),
            launching: RwLock::new(()),
            reading_log: Mutex::new(()),
            recursion_stack_bytes: OnceLock::new(),
        })
    }

    #[inline]
    pub fn function<'k>(&self, cuda: &Cuda, kernel: &'k Kernel) -> Result<&'k Function> {
        let slot = &functions_of(kernel)[cuda.ordinal];
        match slot.get() {
            Some(function) => Ok(function),
            None => self.look_up(cuda, kernel).map(|function| slot.get_or_init(|| function)),
        }
    }

    #[cold]
    fn look_up(&self, cuda: &Cuda, kernel: &Kernel) -> Result<Function> {
        cuda.call(&format!("load the kernel {}", kernel.name().to_string_lossy()), || {
            if kernel.recursive != 0 {
                (*self.recursion_stack_bytes.get_or_init(|| raise_stack_limit(cuda)))?;
            }
            let handle = query(|found| unsafe { sys::cuModuleGetFunction(found, self.handle.0, kernel.name) })?;
            let attribute = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
            let limit = query(|limit| unsafe { sys::cuFuncGetAttribute(limit, attribute, handle) })?;
            Ok(Function { handle: Handle(handle), thread_limit: limit as u32, residency: AtomicU64::new(0) })
        })
    }

    pub fn recursion_stack_bytes(&self) -> Option<usize> {
        self.recursion_stack_bytes.get()?.ok()
    }

    /// Writes out what kernels have printed. All streams share the log, so if it holds anything this waits for all.
    pub fn drain_log(&self) -> DriverResult<()> {
        let (Some(log), Some(used)) = (&self.log, self.log_used) else { return Ok(()) };
        // Another task may have taken this one's prints and not yet written them.
        let _reading = self.reading_log.lock();
        if !log.has_prints() {
            return Ok(());
        }
        let _excluding = self.launching.write();
        unsafe { sys::cuCtxSynchronize() }.result()?;
        let claimed: u64 = query(|claimed: *mut u64| unsafe { sys::cuMemcpyDtoH_v2(claimed.cast(), used, 8) })?;
        let (printed, taken) = log.take_prints();
        text::write_stdout(&printed);
        if claimed > taken as u64 {
            text::flush_all();
            eprintln!("warning: GPU output was cut short; kernels can print {} bytes between waits", Log::BYTES);
        }
        store(used, 0)
    }

    /// After a kernel has gone wrong: writes out what was printed, and gives the halt if there was one.
    pub fn last_words(&self) -> Option<Fault> {
        let log = self.log.as_ref()?;
        let _reading = self.reading_log.lock();
        text::write_stdout(&log.take_prints().0);
        log.halt()
    }
}

impl Function {
    pub fn resident_blocks(&self, cuda: &Cuda, threads: u32) -> Result<u32> {
        let known = self.residency.load(Ordering::Relaxed);
        if (known >> 32) as u32 == threads {
            return Ok(known as u32);
        }
        let each = cuda.call("compute a kernel's occupancy", || {
            query(|n| unsafe { sys::cuOccupancyMaxActiveBlocksPerMultiprocessor(n, self.handle.0, threads as i32, 0) })
        })?;
        let blocks = each as u32 * cuda.property(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?;
        self.residency.store(u64::from(threads) << 32 | u64::from(blocks), Ordering::Relaxed);
        Ok(blocks)
    }
}

/// A slot for each GPU, kept in the kernel's cache.
#[inline]
fn functions_of(kernel: &Kernel) -> &[OnceLock<Function>] {
    let mut slots = kernel.cache.load(Ordering::Acquire);
    if slots.is_null() {
        let new = Vec::from_iter(gpus().iter().map(|_| OnceLock::<Function>::new())).leak().as_mut_ptr().cast();
        slots = kernel.cache.compare_exchange(slots, new, Ordering::AcqRel, Ordering::Acquire).err().unwrap_or(new);
    }
    unsafe { std::slice::from_raw_parts(slots.cast(), gpus().len()) }
}

/// Sets a device global, for kernels on any stream.
fn store(global: sys::CUdeviceptr, value: u64) -> DriverResult<()> {
    unsafe { sys::cuMemcpyHtoD_v2(global, (&raw const value).cast(), size_of::<u64>()) }.result()?;
    // A copy from pageable memory may return before it has landed.
    unsafe { sys::cuStreamSynchronize(null_mut()) }.result()
}

fn raise_stack_limit(cuda: &Cuda) -> DriverResult<usize> {
    let count = |attribute| super::attribute_of(cuda.device, attribute).map(|value| value as usize);
    let threads = count(Attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)?
        * count(Attribute::CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)?;
    let affordable = (cuda.free_bytes()? / STACK_SHARE_OF_MEMORY / threads).min(MAX_STACK_BYTES) / 1024 * 1024;
    let bytes = query(|now| unsafe { sys::cuCtxGetLimit(now, sys::CUlimit::CU_LIMIT_STACK_SIZE) })?.max(affordable);
    unsafe { sys::cuCtxSetLimit(sys::CUlimit::CU_LIMIT_STACK_SIZE, bytes) }.result().map(|()| bytes)
}

fn refusal(architecture: &str, capability: u32, error: DriverError) -> Fault {
    let mut message =
        format!("the sm_{capability} GPU cannot load this program's {architecture} code: {}", describe(error));
    let may_be_too_new = matches!(
        error.0,
        CUresult::CUDA_ERROR_UNSUPPORTED_PTX_VERSION
            | CUresult::CUDA_ERROR_INVALID_IMAGE
            | CUresult::CUDA_ERROR_NO_BINARY_FOR_GPU
    );
    if may_be_too_new && let Ok(version) = query(|version| unsafe { sys::cuDriverGetVersion(version) }) {
        let (major, minor) = (version / 1000, version % 1000 / 10);
        message +=
            &format!("\nnote: the driver is for CUDA {major}.{minor}; update it, or compile with a toolkit no newer");
    }
    Fault::Request(message)
}

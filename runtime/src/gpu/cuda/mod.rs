//! NVIDIA GPUs, through the driver API. The driver is loaded when a program first asks for its GPUs.

mod architecture;
mod copy;
mod graph;

use std::ffi::{CStr, c_void};
use std::ptr::null_mut;

use cudarc::driver::DriverError;
use cudarc::driver::sys::{self, CUresult};

use super::device::{self, BoxCopy, Device, Shape};
use super::images::Image;
use super::vendor::driver::{Attribute, Called, Driver, Graphs, Handle, KernelCall, Outcome, Status, query};
use super::vendor::{self, phrase};

impl Outcome for CUresult {
    fn number(self) -> u32 {
        self as u32
    }
}

fn describe(status: Status) -> (String, String) {
    // SAFETY: the number came from a `CUresult`.
    let error = DriverError(unsafe { std::mem::transmute::<u32, CUresult>(status.0) });
    [error.error_string(), error.error_name()]
        .map(|text| text.map_or("unknown error".into(), |text| text.to_string_lossy().into()))
        .into()
}

/// How many GPUs there are, or why there are none.
pub fn count() -> Result<usize, String> {
    // cudarc's own test unloads the library again, after which cuda-gdb sees no GPU.
    if unsafe { libloading::Library::new("libcuda.so.1") }.map(std::mem::forget).is_err() {
        return Err(
            "NVIDIA's driver (libcuda.so.1) is not installed; --gpu=cpu compiles for a machine without it".into()
        );
    }
    match unsafe { sys::cuInit(0) }.called().and_then(|()| query(|count| unsafe { sys::cuDeviceGetCount(count) })) {
        Ok(0) | Err(Status::NO_DEVICE) => {
            Err("NVIDIA's driver finds no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES".into())
        }
        Ok(count) => Ok(count as usize),
        Err(status) => Err(format!("NVIDIA's driver did not start: {}", phrase(describe(status)))),
    }
}

pub fn open(ordinal: usize) -> device::Result<Box<dyn Device>> {
    vendor::open(ordinal, Cuda::new(ordinal).map_err(|status| phrase(describe(status))))
}

struct Cuda {
    device: sys::CUdevice,
    context: Handle,
    pool: Handle,
    /// 90 for `sm_90`.
    capability: u32,
    /// The driver may then read pageable memory after a copy's call has returned.
    uses_host_page_tables: bool,
}

fn raw<T>(handle: Handle) -> *mut T {
    handle.0 as *mut T
}

fn query_handle<T>(call: impl FnOnce(*mut *mut T) -> CUresult) -> Called<Handle> {
    query(call).map(|pointer| Handle(pointer as usize))
}

fn device_of(ordinal: usize) -> Called<sys::CUdevice> {
    query(|device| unsafe { sys::cuDeviceGet(device, ordinal as i32) })
}

fn attribute_of(device: sys::CUdevice, attribute: Attribute) -> Called<i32> {
    query(|value| unsafe { sys::cuDeviceGetAttribute(value, attribute, device) })
}

impl Cuda {
    fn new(ordinal: usize) -> Called<Cuda> {
        let device = device_of(ordinal)?;
        // The primary context is the one that foreign code gets from the CUDA runtime.
        let context = query_handle(|context| unsafe { sys::cuDevicePrimaryCtxRetain(context, device) })?;
        unsafe { sys::cuCtxSetCurrent(raw(context)) }.called()?;
        let pool = query_handle(|pool| unsafe { sys::cuDeviceGetDefaultMemPool(pool, device) })?;
        // Otherwise each wait would return freed memory to the system.
        let mut threshold = u64::MAX;
        let attribute = sys::CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        unsafe { sys::cuMemPoolSetAttribute(raw(pool), attribute, (&raw mut threshold).cast()) }.called()?;
        let capability = attribute_of(device, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)? * 10
            + attribute_of(device, Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        let page_tables =
            attribute_of(device, Attribute::CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES)?;
        Ok(Cuda { device, context, pool, capability: capability as u32, uses_host_page_tables: page_tables != 0 })
    }

    fn refusal(&self, image: &Image, status: Status) -> String {
        use CUresult::*;
        let (capability, built_for, cause) = (self.capability, &image.architecture, phrase(describe(status)));
        let mut message = format!("the sm_{capability} GPU cannot load this program's {built_for} code: {cause}");
        let too_new = [CUDA_ERROR_UNSUPPORTED_PTX_VERSION, CUDA_ERROR_INVALID_IMAGE, CUDA_ERROR_NO_BINARY_FOR_GPU];
        if too_new.map(Outcome::number).contains(&status.0)
            && let Ok(version) = query(|version| unsafe { sys::cuDriverGetVersion(version) })
        {
            let (major, minor) = (version / 1000, version % 1000 / 10);
            message += &format!(
                "\nnote: the driver is for CUDA {major}.{minor}; update it, or compile with a toolkit no newer"
            );
        }
        message
    }
}

impl Graphs for Cuda {
    fn can_start_early(&self, function: Handle) -> Called<bool> {
        graph::can_start_early(raw(function))
    }

    unsafe fn build(&self, calls: &[&KernelCall]) -> Called<Handle> {
        unsafe { graph::chain(calls) }.map(|graph| Handle(graph as usize))
    }

    unsafe fn replay(&self, stream: Handle, graph: Handle) -> Called<()> {
        unsafe { sys::cuGraphLaunch(raw(graph), raw(stream)) }.called()
    }

    unsafe fn destroy(&self, graph: Handle) {
        unsafe { sys::cuGraphExecDestroy(raw(graph)) };
    }
}

impl Driver for Cuda {
    fn bind(&self) -> Called<()> {
        unsafe { sys::cuCtxSetCurrent(raw(self.context)) }.called()
    }

    fn describe(&self, status: Status) -> (String, String) {
        describe(status)
    }

    fn name(&self) -> Called<String> {
        cudarc::driver::result::device::get_name(self.device).map_err(|error| Status(error.0.number()))
    }

    fn attribute(&self, attribute: Attribute) -> Called<i32> {
        attribute_of(self.device, attribute)
    }

    fn load(&self, images: &[Image]) -> Result<Handle, String> {
        let image = architecture::choose(images, self.capability)?;
        query_handle(|module| unsafe { sys::cuModuleLoadData(module, image.bytes.as_ptr().cast()) })
            .map_err(|status| self.refusal(image, status))
    }

    fn global(&self, module: Handle, name: &CStr) -> Option<usize> {
        let found = query(|at| unsafe { sys::cuModuleGetGlobal_v2(at, null_mut(), raw(module), name.as_ptr()) });
        found.ok().map(|address| address as usize)
    }

    fn function(&self, module: Handle, name: &CStr) -> Called<Handle> {
        query_handle(|found| unsafe { sys::cuModuleGetFunction(found, raw(module), name.as_ptr()) })
    }

    fn thread_limit(&self, function: Handle) -> Called<i32> {
        let attribute = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK;
        query(|limit| unsafe { sys::cuFuncGetAttribute(limit, attribute, raw(function)) })
    }

    fn blocks_per_multiprocessor(&self, function: Handle, threads: u32) -> Called<i32> {
        query(|n| unsafe { sys::cuOccupancyMaxActiveBlocksPerMultiprocessor(n, raw(function), threads as i32, 0) })
    }

    fn raise_stack_limit(&self, bytes: usize) -> Called<usize> {
        let bytes = query(|now| unsafe { sys::cuCtxGetLimit(now, sys::CUlimit::CU_LIMIT_STACK_SIZE) })?.max(bytes);
        unsafe { sys::cuCtxSetLimit(sys::CUlimit::CU_LIMIT_STACK_SIZE, bytes) }.called().map(|()| bytes)
    }

    fn new_stream(&self) -> Called<Handle> {
        query_handle(|new| unsafe { sys::cuStreamCreate(new, sys::CUstream_flags::CU_STREAM_NON_BLOCKING as u32) })
    }

    fn synchronize(&self, stream: Handle) -> Called<()> {
        unsafe { sys::cuStreamSynchronize(raw(stream)) }.called()
    }

    fn synchronize_device(&self) -> Called<()> {
        unsafe { sys::cuCtxSynchronize() }.called()
    }

    fn allocate(&self, stream: Handle, bytes: usize) -> Called<usize> {
        query(|at| unsafe { sys::cuMemAllocAsync(at, bytes, raw(stream)) }).map(|address| address as usize)
    }

    unsafe fn free(&self, stream: Handle, address: usize) -> Called<()> {
        unsafe { sys::cuMemFreeAsync(address as u64, raw(stream)) }.called()
    }

    fn trim_pool(&self) -> Called<()> {
        unsafe { sys::cuMemPoolTrimTo(raw(self.pool), 0) }.called()
    }

    fn free_bytes(&self) -> Called<usize> {
        query(|free| unsafe { sys::cuMemGetInfo_v2(free, &mut 0) })
    }

    fn allocate_mapped(&self, bytes: usize) -> Called<usize> {
        let flags = sys::CU_MEMHOSTALLOC_PORTABLE | sys::CU_MEMHOSTALLOC_DEVICEMAP;
        query(|start| unsafe { sys::cuMemHostAlloc(start, bytes, flags) }).map(|start| start as usize)
    }

    fn map_host(&self, start: usize, bytes: usize) -> Called<bool> {
        if self.attribute(Attribute::CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM)? == 0 {
            return Ok(false);
        }
        let flags = sys::CU_MEMHOSTREGISTER_PORTABLE | sys::CU_MEMHOSTREGISTER_DEVICEMAP;
        unsafe { sys::cuMemHostRegister_v2(start as *mut c_void, bytes, flags) }.called().map(|()| true)
    }

    fn unmap_host(&self, start: usize) -> Called<()> {
        unsafe { sys::cuMemHostUnregister(start as *mut c_void) }.called()
    }

    unsafe fn copy(&self, stream: Handle, request: &BoxCopy) -> Called<()> {
        let enqueue = if request.height * request.depth == 1 { copy::contiguous } else { copy::strided };
        unsafe { enqueue(request, raw(stream)) }.called()
    }

    /// The driver takes its own copy of pageable memory before it returns, but reads memory that it knows in place.
    fn reads_later(&self, host_address: usize) -> bool {
        let attribute = sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
        let mut memory_type = 0u32;
        // Unlike the singular call, this one takes an unknown address without an error, and leaves zero.
        let found = unsafe {
            sys::cuPointerGetAttributes(1, &mut { attribute }, &mut (&raw mut memory_type).cast(), host_address as u64)
        };
        self.uses_host_page_tables || found != CUresult::CUDA_SUCCESS || memory_type != 0
    }

    unsafe fn launch(&self, stream: Handle, function: Handle, shape: Shape, params: &[u8]) -> Called<()> {
        let Shape { grid: [gx, gy, gz], block: [bx, by, bz] } = shape;
        let mut block = params.as_ptr().cast_mut().cast::<c_void>();
        unsafe { sys::cuLaunchKernel(raw(function), gx, gy, gz, bx, by, bz, 0, raw(stream), &mut block, null_mut()) }
            .called()
    }

    fn graphs(&self) -> Option<&dyn Graphs> {
        Some(self)
    }

    fn can_access_peer(&self, peer: usize) -> Called<bool> {
        let peer = device_of(peer)?;
        query(|can| unsafe { sys::cuDeviceCanAccessPeer(can, self.device, peer) }).map(|can| can != 0)
    }

    fn share_with_peer(&self, peer: usize, enable: bool) -> Called<()> {
        use sys::CUmemAccess_flags::*;
        let location =
            sys::CUmemLocation { type_: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE, id: device_of(peer)? };
        let flags = if enable { CU_MEM_ACCESS_FLAGS_PROT_READWRITE } else { CU_MEM_ACCESS_FLAGS_PROT_NONE };
        unsafe { sys::cuMemPoolSetAccess(raw(self.pool), &sys::CUmemAccessDesc { location, flags }, 1) }.called()
    }
}

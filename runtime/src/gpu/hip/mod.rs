//! AMD GPUs, through HIP's module API. The library is loaded when a program first asks for its GPUs.

mod attributes;
mod library;

use std::ffi::{CStr, c_int};
use std::ptr::null_mut;

use super::device::{self, BoxCopy, Device, Direction, Pitched, Shape};
use super::images::{Image, mismatch};
use super::vendor::driver::{Attribute, Called, Driver, Handle, Outcome, Status, query};
use super::vendor::{self, phrase};
use library::*;

/// The most that every version of HIP allows.
const MAX_STACK_BYTES: usize = 16 << 10;

fn describe(api: &Api, status: Status) -> (String, String) {
    [api.hipGetErrorString, api.hipGetErrorName]
        .map(|text_of| unsafe { CStr::from_ptr(text_of(status.0)) }.to_string_lossy().into())
        .into()
}

/// How many GPUs there are, or why there are none.
pub fn count() -> Result<usize, String> {
    const INVALID_DEVICE: Status = Status(101);
    let api = api()?;
    match unsafe { (api.hipInit)(0) }.called().and_then(|()| query(|count| unsafe { (api.hipGetDeviceCount)(count) })) {
        Ok(0) | Err(Status::NO_DEVICE | INVALID_DEVICE) => {
            Err("HIP finds no GPU; check rocminfo, HIP_VISIBLE_DEVICES, and that this user may open /dev/kfd".into())
        }
        Ok(count) => Ok(count as usize),
        Err(status) => Err(format!("HIP did not start: {}", phrase(describe(api, status)))),
    }
}

pub fn open(ordinal: usize) -> device::Result<Box<dyn Device>> {
    unsafe { libc::signal(libc::SIGABRT, report_abort as *const () as usize) };
    let start = |api| Hip::new(api, ordinal as c_int).map_err(|status| phrase(describe(api, status)));
    vendor::open(ordinal, api().and_then(start))
}

/// Many versions of ROCm answer a kernel's trap by calling `abort` on a thread of their own, where CUDA returns an
/// error. `abort` goes on to end the program if this returns.
extern "C" fn report_abort(signal: c_int) {
    const REPORT_SECONDS: u32 = 10;
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        // The aborting thread may hold a lock that reporting needs.
        libc::alarm(REPORT_SECONDS);
    }
    super::report_any_halt();
    crate::program::flush_for_exit();
    unsafe { libc::raise(signal) };
}

struct Hip {
    api: &'static Api,
    device: c_int,
    pool: Handle,
    properties: Properties,
}

fn text(field: &[u8]) -> String {
    CStr::from_bytes_until_nul(field).unwrap_or_default().to_string_lossy().into()
}

impl Hip {
    fn new(api: &'static Api, device: c_int) -> Called<Hip> {
        unsafe { (api.hipSetDevice)(device) }.called()?;
        let mut properties = unsafe { std::mem::zeroed() };
        unsafe { (api.hipGetDeviceProperties)(&mut properties, device) }.called()?;
        let pool = query(|pool| unsafe { (api.hipDeviceGetDefaultMemPool)(pool, device) })?;
        // Otherwise each wait would return freed memory to the system.
        let mut threshold = u64::MAX;
        unsafe { (api.hipMemPoolSetAttribute)(pool, POOL_RELEASE_THRESHOLD, (&raw mut threshold).cast()) }.called()?;
        Ok(Hip { api, device, pool, properties })
    }
}

impl Driver for Hip {
    fn bind(&self) -> Called<()> {
        unsafe { (self.api.hipSetDevice)(self.device) }.called()
    }

    fn describe(&self, status: Status) -> (String, String) {
        describe(self.api, status)
    }

    fn name(&self) -> Called<String> {
        Ok(text(&self.properties.name))
    }

    fn attribute(&self, attribute: Attribute) -> Called<i32> {
        const NOT_SUPPORTED: Status = Status(801);
        let number = attributes::number(attribute).ok_or(NOT_SUPPORTED)?;
        query(|value| unsafe { (self.api.hipDeviceGetAttribute)(value, number, self.device) })
    }

    /// A code object runs on one processor alone. Ours allow either setting of each feature after its name, and have
    /// the processor's own size of wavefront.
    fn load(&self, images: &[Image]) -> Result<Handle, String> {
        let target = text(&self.properties.target);
        let processor = target.split(':').next().unwrap_or_default();
        let image =
            images.iter().find(|image| image.architecture == processor).ok_or_else(|| mismatch(images, processor))?;
        query(|module| unsafe { (self.api.hipModuleLoadData)(module, image.bytes.as_ptr()) }).map_err(|status| {
            format!("the {target} GPU cannot load this program's code: {}", phrase(self.describe(status)))
        })
    }

    fn global(&self, module: Handle, name: &CStr) -> Option<usize> {
        query(|address| unsafe { (self.api.hipModuleGetGlobal)(address, &mut 0, module, name.as_ptr()) }).ok()
    }

    fn function(&self, module: Handle, name: &CStr) -> Called<Handle> {
        query(|found| unsafe { (self.api.hipModuleGetFunction)(found, module, name.as_ptr()) })
    }

    fn thread_limit(&self, function: Handle) -> Called<i32> {
        query(|limit| unsafe { (self.api.hipFuncGetAttribute)(limit, FUNCTION_MAX_THREADS_PER_BLOCK, function) })
    }

    fn blocks_per_multiprocessor(&self, function: Handle, threads: u32) -> Called<i32> {
        let occupancy = self.api.hipModuleOccupancyMaxActiveBlocksPerMultiprocessor;
        query(|blocks| unsafe { occupancy(blocks, function, threads as c_int, 0) })
    }

    fn raise_stack_limit(&self, bytes: usize) -> Called<usize> {
        let now = query(|now| unsafe { (self.api.hipDeviceGetLimit)(now, LIMIT_STACK_SIZE) })?;
        let bytes = bytes.min(MAX_STACK_BYTES).max(now);
        unsafe { (self.api.hipDeviceSetLimit)(LIMIT_STACK_SIZE, bytes) }.called().map(|()| bytes)
    }

    fn new_stream(&self) -> Called<Handle> {
        query(|stream| unsafe { (self.api.hipStreamCreateWithFlags)(stream, STREAM_NON_BLOCKING) })
    }

    fn synchronize(&self, stream: Handle) -> Called<()> {
        unsafe { (self.api.hipStreamSynchronize)(stream) }.called()
    }

    fn synchronize_device(&self) -> Called<()> {
        unsafe { (self.api.hipDeviceSynchronize)() }.called()
    }

    fn allocate(&self, stream: Handle, bytes: usize) -> Called<usize> {
        query(|address| unsafe { (self.api.hipMallocAsync)(address, bytes, stream) })
    }

    unsafe fn free(&self, stream: Handle, address: usize) -> Called<()> {
        unsafe { (self.api.hipFreeAsync)(address, stream) }.called()
    }

    fn trim_pool(&self) -> Called<()> {
        unsafe { (self.api.hipMemPoolTrimTo)(self.pool, 0) }.called()
    }

    fn free_bytes(&self) -> Called<usize> {
        query(|free| unsafe { (self.api.hipMemGetInfo)(free, &mut 0) })
    }

    /// Coherent, so that the record of a halt arrives although its kernel never ends.
    fn allocate_mapped(&self, bytes: usize) -> Called<usize> {
        query(|start| unsafe { (self.api.hipHostMalloc)(start, bytes, HOST_PORTABLE_AND_MAPPED | HOST_COHERENT) })
    }

    fn map_host(&self, start: usize, bytes: usize) -> Called<bool> {
        unsafe { (self.api.hipHostRegister)(start, bytes, HOST_PORTABLE_AND_MAPPED) }.called()?;
        query(|address| unsafe { (self.api.hipHostGetDevicePointer)(address, start, 0) }).map(|at| at == start)
    }

    fn unmap_host(&self, start: usize) -> Called<()> {
        unsafe { (self.api.hipHostUnregister)(start) }.called()
    }

    unsafe fn copy(&self, stream: Handle, copy: &BoxCopy) -> Called<()> {
        let BoxCopy { direction, target, source, width, height, depth } = *copy;
        let kind = match direction {
            Direction::ToDevice => HOST_TO_DEVICE,
            Direction::ToHost => DEVICE_TO_HOST,
            Direction::WithinDevice => DEVICE_TO_DEVICE,
        };
        // The structures of the 3-D calls differ between versions, so a box goes a plane at a time.
        (0..depth).try_for_each(|plane| {
            let [to, from] = [target, source].map(|side: Pitched| side.address + plane * side.plane_rows * side.pitch);
            let outcome = match height {
                1 => unsafe { (self.api.hipMemcpyAsync)(to, from, width, kind, stream) },
                _ => unsafe {
                    (self.api.hipMemcpy2DAsync)(to, target.pitch, from, source.pitch, width, height, kind, stream)
                },
            };
            outcome.called()
        })
    }

    /// HIP may pin pageable memory and read it in place.
    fn reads_later(&self, _host_address: usize) -> bool {
        true
    }

    unsafe fn launch(&self, stream: Handle, function: Handle, shape: Shape, params: &[u8]) -> Called<()> {
        let Shape { grid: [gx, gy, gz], block: [bx, by, bz] } = shape;
        let (start, bytes) = (params.as_ptr() as usize, params.len());
        let mut extra = [LAUNCH_BUFFER_POINTER, start, LAUNCH_BUFFER_SIZE, &raw const bytes as usize, LAUNCH_END];
        let launch = self.api.hipModuleLaunchKernel;
        unsafe { launch(function, gx, gy, gz, bx, by, bz, 0, stream, null_mut(), extra.as_mut_ptr()) }.called()
    }

    fn can_access_peer(&self, peer: usize) -> Called<bool> {
        query(|can| unsafe { (self.api.hipDeviceCanAccessPeer)(can, self.device, peer as c_int) }).map(|can| can != 0)
    }

    fn share_with_peer(&self, peer: usize, enable: bool) -> Called<()> {
        let flags = if enable { ACCESS_READ_WRITE } else { ACCESS_NONE };
        let access = Access { location_type: LOCATION_DEVICE, location: peer as c_int, flags };
        unsafe { (self.api.hipMemPoolSetAccess)(self.pool, &access, 1) }.called()
    }
}

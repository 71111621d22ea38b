//! A CUDA stream.

use std::ffi::c_void;
use std::ptr::null_mut;

use cudarc::driver::DriverError;
use cudarc::driver::sys::{self, CUmemorytype, CUresult};

use super::{Cuda, Handle, query};
use crate::abi::Kernel;
use crate::gpu::device::{BoxCopy, Direction, Fault, Result, Shape, Stream};

pub struct CudaStream {
    pub(super) cuda: &'static Cuda,
    pub(super) stream: Handle<sys::CUstream>,
}

impl CudaStream {
    /// The driver takes its own copy of pageable memory before it returns, but reads memory that it knows in place.
    fn reads_later(&self, host_address: usize) -> bool {
        let attribute = sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
        let mut memory_type = 0u32;
        // Unlike the singular call, this one takes an unknown address without an error, and leaves zero.
        let found = unsafe {
            sys::cuPointerGetAttributes(1, &mut { attribute }, &mut (&raw mut memory_type).cast(), host_address as u64)
        };
        self.cuda.uses_host_page_tables || found != CUresult::CUDA_SUCCESS || memory_type != 0
    }

    unsafe fn copy_contiguous(&self, copy: &BoxCopy) -> CUresult {
        let (target, source, bytes, stream) = (copy.target.address, copy.source.address, copy.width, self.stream.0);
        unsafe {
            match copy.direction {
                Direction::ToDevice => sys::cuMemcpyHtoDAsync_v2(target as u64, source as *const c_void, bytes, stream),
                Direction::ToHost => sys::cuMemcpyDtoHAsync_v2(target as *mut c_void, source as u64, bytes, stream),
                Direction::WithinDevice => sys::cuMemcpyDtoDAsync_v2(target as u64, source as u64, bytes, stream),
            }
        }
    }

    /// Also for one plane, since the 2-D call may refuse a pitch that the driver did not choose.
    unsafe fn copy_box(&self, copy: &BoxCopy) -> CUresult {
        let memory =
            |on_host| if on_host { CUmemorytype::CU_MEMORYTYPE_HOST } else { CUmemorytype::CU_MEMORYTYPE_DEVICE };
        let request = sys::CUDA_MEMCPY3D {
            srcXInBytes: 0,
            srcY: 0,
            srcZ: 0,
            srcLOD: 0,
            srcMemoryType: memory(copy.direction == Direction::ToDevice),
            srcHost: copy.source.address as *const c_void,
            srcDevice: copy.source.address as u64,
            srcArray: null_mut(),
            reserved0: null_mut(),
            srcPitch: copy.source.pitch,
            srcHeight: copy.source.plane_rows,
            dstXInBytes: 0,
            dstY: 0,
            dstZ: 0,
            dstLOD: 0,
            dstMemoryType: memory(copy.direction == Direction::ToHost),
            dstHost: copy.target.address as *mut c_void,
            dstDevice: copy.target.address as u64,
            dstArray: null_mut(),
            reserved1: null_mut(),
            dstPitch: copy.target.pitch,
            dstHeight: copy.target.plane_rows,
            WidthInBytes: copy.width,
            Height: copy.height,
            Depth: copy.depth,
        };
        unsafe { sys::cuMemcpy3DAsync_v2(&request, self.stream.0) }
    }
}

impl Stream for CudaStream {
    fn allocate(&mut self, bytes: usize) -> Result<Option<usize>> {
        self.cuda.call("allocate memory", || {
            match query(|at| unsafe { sys::cuMemAllocAsync(at, bytes, self.stream.0) }) {
                Err(DriverError(CUresult::CUDA_ERROR_OUT_OF_MEMORY)) => Ok(None),
                result => result.map(|address| Some(address as usize)),
            }
        })
    }

    unsafe fn free(&mut self, address: usize, _bytes: usize) -> Result<()> {
        self.cuda.call("free memory", || unsafe { sys::cuMemFreeAsync(address as u64, self.stream.0) }.result())
    }

    unsafe fn copy(&mut self, copy: &BoxCopy) -> Result<()> {
        self.cuda.call("copy memory", || unsafe {
            if copy.height * copy.depth == 1 { self.copy_contiguous(copy) } else { self.copy_box(copy) }.result()?;
            if copy.direction == Direction::ToDevice && self.reads_later(copy.source.address) {
                sys::cuStreamSynchronize(self.stream.0).result()?;
            }
            Ok(())
        })
    }

    unsafe fn launch(&mut self, kernel: &'static Kernel, shape: Shape, params: &[u8], _site: u32) -> Result<()> {
        let module = self.cuda.module()?;
        let function = module.function(self.cuda, kernel)?;
        if shape.threads() > function.thread_limit.into() {
            let (threads, limit) = (shape.threads(), function.thread_limit);
            return Err(Fault::Request(format!(
                "this kernel's resources allow {limit} threads in a block, not {threads}"
            )));
        }
        let Shape { grid: [gx, gy, gz], block: [bx, by, bz] } = shape;
        let mut arguments = [params.as_ptr().cast_mut().cast::<c_void>()];
        self.cuda.call("launch a kernel", || {
            let _launching = module.launching.read();
            let (function, stream) = (function.handle.0, self.stream.0);
            unsafe {
                sys::cuLaunchKernel(function, gx, gy, gz, bx, by, bz, 0, stream, arguments.as_mut_ptr(), null_mut())
            }
            .result()
        })
    }

    fn synchronize(&mut self) -> Result<()> {
        self.cuda.call("finish its work", || {
            unsafe { sys::cuStreamSynchronize(self.stream.0) }.result()?;
            self.cuda.loaded_module().map_or(Ok(()), |module| module.drain_log())
        })
    }
}

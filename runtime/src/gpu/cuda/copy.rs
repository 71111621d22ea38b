//! CUDA's calls for copies.

use std::ffi::c_void;
use std::ptr::null_mut;

use cudarc::driver::sys::{self, CUmemorytype, CUresult, CUstream};

use crate::gpu::device::{BoxCopy, Direction};

pub unsafe fn contiguous(copy: &BoxCopy, stream: CUstream) -> CUresult {
    let (target, source, bytes) = (copy.target.address, copy.source.address, copy.width);
    unsafe {
        match copy.direction {
            Direction::ToDevice => sys::cuMemcpyHtoDAsync_v2(target as u64, source as *const c_void, bytes, stream),
            Direction::ToHost => sys::cuMemcpyDtoHAsync_v2(target as *mut c_void, source as u64, bytes, stream),
            Direction::WithinDevice => sys::cuMemcpyDtoDAsync_v2(target as u64, source as u64, bytes, stream),
        }
    }
}

/// Also for one plane, since the 2-D call may refuse a pitch that the driver did not choose.
pub unsafe fn strided(copy: &BoxCopy, stream: CUstream) -> CUresult {
    let memory = |on_host| if on_host { CUmemorytype::CU_MEMORYTYPE_HOST } else { CUmemorytype::CU_MEMORYTYPE_DEVICE };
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
    unsafe { sys::cuMemcpy3DAsync_v2(&request, stream) }
}

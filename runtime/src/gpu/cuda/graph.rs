//! Builds a CUDA graph that is one chain of kernels.

use std::ffi::c_void;
use std::ptr::null_mut;

use cudarc::driver::sys::{self, CUgraphExec};

use crate::gpu::device::Shape;
use crate::gpu::vendor::driver::{Called, KernelCall, query};

pub unsafe fn chain(calls: &[&KernelCall]) -> Called<CUgraphExec> {
    let graph = query(|new| unsafe { sys::cuGraphCreate(new, 0) })?;
    let append = |last: Option<sys::CUgraphNode>, call: &&KernelCall| {
        let Shape { grid, block } = call.shape;
        let mut params = call.params.as_ptr().cast_mut().cast::<c_void>();
        let node = sys::CUDA_KERNEL_NODE_PARAMS {
            func: call.function.0 as sys::CUfunction,
            gridDimX: grid[0],
            gridDimY: grid[1],
            gridDimZ: grid[2],
            blockDimX: block[0],
            blockDimY: block[1],
            blockDimZ: block[2],
            sharedMemBytes: 0,
            kernelParams: &mut params,
            extra: null_mut(),
            kern: null_mut(),
            ctx: null_mut(),
        };
        let (after, count) = last.as_ref().map_or((std::ptr::null(), 0), |last| (last as *const _, 1));
        query(|new| unsafe { sys::cuGraphAddKernelNode_v2(new, graph, after, count, &node) }).map(Some)
    };
    let built = calls.iter().try_fold(None, append);
    let built = built.and_then(|_| query(|new| unsafe { sys::cuGraphInstantiateWithFlags(new, graph, 0) }));
    unsafe { sys::cuGraphDestroy(graph) };
    built
}

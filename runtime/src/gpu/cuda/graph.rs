//! Builds a CUDA graph that is one chain of kernels.

use std::ffi::c_void;
use std::ptr::{null, null_mut};

use cudarc::driver::sys::{self, CUgraphExec};

use crate::gpu::device::Shape;
use crate::gpu::vendor::driver::{Called, KernelCall, Outcome, query};

/// The first driver whose graphs have programmatic dependencies, and the first architecture with `griddepcontrol`.
const EARLY_DRIVER: i32 = 12030;
const EARLY_ARCHITECTURE: i32 = 90;

const EARLY_EDGE: sys::CUgraphEdgeData = sys::CUgraphEdgeData {
    from_port: sys::CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC as u8,
    to_port: 0,
    type_: sys::CUgraphDependencyType::CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC as u8,
    reserved: [0; 5],
};

/// Asks what the PTX was written for, since the driver may have compiled it for a newer GPU.
pub fn can_start_early(function: sys::CUfunction) -> Called<bool> {
    let attribute = sys::CUfunction_attribute::CU_FUNC_ATTRIBUTE_PTX_VERSION;
    Ok(query(|version| unsafe { sys::cuDriverGetVersion(version) })? >= EARLY_DRIVER
        && query(|version| unsafe { sys::cuFuncGetAttribute(version, attribute, function) })? >= EARLY_ARCHITECTURE)
}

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
        let node = query(|new| unsafe { sys::cuGraphAddKernelNode_v2(new, graph, null(), 0, &node) })?;
        match last {
            Some(last) if call.starts_early => {
                unsafe { sys::cuGraphAddDependencies_v2(graph, &last, &node, &EARLY_EDGE, 1) }.called()?;
            }
            Some(last) => unsafe { sys::cuGraphAddDependencies(graph, &last, &node, 1) }.called()?,
            None => {}
        }
        Ok(Some(node))
    };
    let built = calls.iter().try_fold(None, append);
    let built = built.and_then(|_| query(|new| unsafe { sys::cuGraphInstantiateWithFlags(new, graph, 0) }));
    unsafe { sys::cuGraphDestroy(graph) };
    built
}

//! The `cpu` device. Its memory starts poisoned and its work runs only at a wait, so that a missing copy or wait
//! gives a wrong answer every time.

pub mod fibres;
pub mod kernel;

use super::device::{BoxCopy, Device, Direction, Fault, Result, Shape, Stream};
use super::strided::{SOURCE, Strided, TARGET};
use crate::abi::{Captures, Kernel, NO_SITE};
use crate::memory::{self, BUFFER_ALIGNMENT, POISON, Temporary};
use kernel::Grid;
pub use kernel::running_kernel_site;

/// The runtime's own tests copy between two.
pub const DEFAULT_COUNT: usize = if cfg!(test) { 2 } else { 1 };
const RESIDENT_BLOCKS: u32 = 4;
const WARP_LANES: usize = 32;

// Like a real one, a stream holds only so much before its task has to wait.
const MAX_QUEUED: usize = 1 << 14;
const MAX_HELD_BYTES: usize = 256 << 20;

struct Cpu;

pub fn open(_ordinal: usize) -> Result<Box<dyn Device>> {
    Ok(Box::new(Cpu))
}

fn allocate_poisoned(bytes: usize) -> Option<usize> {
    let start = memory::allocate_aligned(bytes, BUFFER_ALIGNMENT)?;
    unsafe { start.write_bytes(POISON, bytes) };
    Some(start.as_ptr() as usize)
}

impl Device for Cpu {
    fn new_stream(&'static self) -> Result<Box<dyn Stream>> {
        Ok(Box::<CpuStream>::default())
    }

    fn thread_limit(&self, kernel: &Kernel) -> Result<u32> {
        Ok(if kernel.launch_bound == 0 { Shape::MAX_THREADS } else { kernel.launch_bound })
    }

    fn resident_blocks(&self, _kernel: &Kernel, _threads: u32) -> Result<u32> {
        Ok(RESIDENT_BLOCKS)
    }

    fn multiprocessors(&self) -> u32 {
        RESIDENT_BLOCKS
    }

    fn trim(&self) -> Result<usize> {
        Ok(memory::free_host_bytes())
    }

    fn allocate_mapped(&self, bytes: usize) -> Result<usize> {
        allocate_poisoned(bytes).ok_or_else(|| Fault::Request(format!("out of memory: asked for {bytes} bytes")))
    }

    fn map_host(&self, _start: usize, _bytes: usize) -> Result<()> {
        Ok(())
    }

    fn unmap_host(&self, _start: usize) {}

    fn name(&self) -> Result<String> {
        Ok("cpu".into())
    }

    fn attribute(&self, number: u32) -> Result<i64> {
        use cudarc::driver::sys::CUdevice_attribute::*;
        let known = [
            (CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, Shape::MAX_THREADS),
            (CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, Shape::MAX_THREADS),
            (CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, Shape::MAX_THREADS),
            (CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 64),
            (CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, Shape::MAX_GRID[0]),
            (CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, Shape::MAX_GRID[1]),
            (CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, Shape::MAX_GRID[2]),
            (CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10),
            (CU_DEVICE_ATTRIBUTE_WARP_SIZE, WARP_LANES as u32),
            (CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1_000_000),
            (CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, RESIDENT_BLOCKS),
            (CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, Shape::MAX_THREADS),
            (CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY, 1),
            (CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS, 1),
        ];
        Ok(known.iter().find(|(attribute, _)| *attribute as u32 == number).map_or(0, |&(_, value)| value.into()))
    }

    fn can_access_peer(&self, _peer: usize) -> Result<bool> {
        Ok(true)
    }

    fn share_with_peer(&self, _peer: usize, _enable: bool) -> Result<()> {
        Ok(())
    }
}

enum Operation {
    Free(usize),
    Copy { copy: Strided, _source: Option<Temporary> },
    Launch(Grid, Captures),
}

#[derive(Default)]
struct CpuStream {
    queued: Vec<Operation>,
    /// What running the queue would release.
    held_bytes: usize,
}

impl CpuStream {
    fn push(&mut self, operation: Operation, held_bytes: usize) -> Result<()> {
        self.queued.push(operation);
        self.held_bytes += held_bytes;
        if self.queued.len() > MAX_QUEUED || self.held_bytes > MAX_HELD_BYTES { self.synchronize() } else { Ok(()) }
    }
}

impl Stream for CpuStream {
    fn allocate(&mut self, bytes: usize) -> Result<Option<usize>> {
        Ok(allocate_poisoned(bytes))
    }

    unsafe fn free(&mut self, address: usize, bytes: usize) -> Result<()> {
        self.push(Operation::Free(address), bytes)
    }

    unsafe fn copy(&mut self, request: &BoxCopy) -> Result<()> {
        let copy = Strided::from(request);
        if request.direction != Direction::ToDevice {
            return self.push(Operation::Copy { copy, _source: None }, 0);
        }
        let source = Temporary::new(copy.bytes(), NO_SITE);
        unsafe { copy.with_dense(TARGET, source.start()).copy_on_host(0, 1) };
        self.push(
            Operation::Copy { copy: copy.with_dense(SOURCE, source.start()), _source: Some(source) },
            copy.bytes(),
        )
    }

    unsafe fn launch(&mut self, kernel: &'static Kernel, shape: Shape, params: &[u8], site: u32) -> Result<()> {
        let body = kernel.on_cpu.ok_or_else(|| Fault::Request("the kernel was not compiled for this device".into()))?;
        let grid = Grid { body, is_cooperative: kernel.cooperative != 0, shape, site };
        self.push(Operation::Launch(grid, Captures::new(params)), params.len())
    }

    fn synchronize(&mut self) -> Result<()> {
        self.held_bytes = 0;
        for operation in self.queued.drain(..) {
            match operation {
                Operation::Free(address) => unsafe { libc::free(address as *mut _) },
                Operation::Copy { ref copy, .. } => unsafe { copy.copy_on_host(0, 1) },
                Operation::Launch(grid, mut params) => unsafe { grid.run(params.as_mut_ptr() as usize) },
            }
        }
        Ok(())
    }
}

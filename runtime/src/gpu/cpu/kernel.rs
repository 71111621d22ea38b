//! Runs a kernel's blocks across the cores, and answers its threads' questions.

use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::fibres::Fibres;
use crate::abi::CpuKernel;
use crate::gpu::device::Shape;
use crate::memory::POISON;
use crate::tasks::{self, team};

/// Thread index, block index, block size and grid size.
pub type Coordinates = [[u32; 3]; 4];

/// Each core takes about this many batches of blocks, in order, so a block may wait for an earlier one.
const BATCHES_PER_CORE: u64 = 16;

thread_local! {
    pub(super) static COORDINATES: Cell<*const Coordinates> = const { Cell::new(std::ptr::null()) };
    static SITE: Cell<Option<u32>> = const { Cell::new(None) };
    /// The running block's shared allocations, by id.
    static SHARED: RefCell<Vec<(u32, Vec<u128>)>> = const { RefCell::new(Vec::new()) };
}

/// The line that launched the kernel that this thread is running.
pub fn running_kernel_site() -> Option<u32> {
    SITE.get()
}

pub struct Grid {
    pub body: CpuKernel,
    pub is_cooperative: bool,
    pub shape: Shape,
    pub site: u32,
}

pub(super) fn index_in(extents: [u32; 3], position: u64) -> [u32; 3] {
    let [x, y, _] = extents.map(u64::from);
    [position % x, position / x % y, position / x / y].map(|index| index as u32)
}

impl Grid {
    pub unsafe fn run(&self, params: usize) {
        let blocks = self.shape.blocks();
        let cores = tasks::steeple_task_count(blocks as i64) as u64;
        let batch = blocks.div_ceil(cores * BATCHES_PER_CORE);
        let next = AtomicU64::new(0);
        team::run(cores as usize, &|_| {
            SITE.set(Some(self.site));
            let mut fibres = None;
            while let first = next.fetch_add(batch, Relaxed)
                && first < blocks
            {
                for block in first..blocks.min(first + batch) {
                    let Shape { grid, block: size } = self.shape;
                    let coordinates = [[0; 3], index_in(grid, block), size, grid];
                    if self.is_cooperative {
                        let fibres =
                            fibres.get_or_insert_with(|| Fibres::new(self.shape.threads() as usize, self.site));
                        unsafe { fibres.run_block(self.body, params, coordinates) };
                    } else {
                        unsafe { self.run_threads_in_turn(params, coordinates) };
                    }
                    SHARED.with_borrow_mut(Vec::clear);
                }
            }
            SITE.set(None);
        });
    }

    unsafe fn run_threads_in_turn(&self, params: usize, mut coordinates: Coordinates) {
        let coordinates = &raw mut coordinates;
        COORDINATES.set(coordinates);
        let [width, height, depth] = self.shape.block;
        for z in 0..depth {
            for y in 0..height {
                for x in 0..width {
                    unsafe {
                        (*coordinates)[0] = [x, y, z];
                        (self.body)(params as *const c_void);
                    }
                }
            }
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_cpu_thread() -> *const Coordinates {
    COORDINATES.get()
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_cpu_shared(id: u32, bytes: u64) -> *mut u8 {
    SHARED.with_borrow_mut(|shared| {
        let position = shared.iter().position(|&(known, _)| known == id).unwrap_or_else(|| {
            shared.push((id, vec![u128::from_ne_bytes([POISON; 16]); bytes.div_ceil(16) as usize]));
            shared.len() - 1
        });
        shared[position].1.as_mut_ptr().cast()
    })
}

//! Launching a kernel on `here`.

use super::device::Shape;
use super::staging::{self, Staging};
use super::{Gpu, diagnostics, or_halt, work};
use crate::abi::{self, Kernel, Launch, NO_SITE};
use crate::memory::visible;
use crate::tasks::steeple_here;

const PREFERRED_THREADS: u32 = 256;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_launch(launch: &Launch) {
    let (here, site) = (steeple_here(), launch.site);
    let shape = Shape { grid: launch.grid, block: launch.block };
    if shape.blocks() == 0 {
        return;
    }
    diagnostics::launched(here, launch);
    check_shape(shape, site);
    let must_wait = launch.flags & Launch::WAIT != 0;
    work::with(|work| unsafe {
        work.empty_cache();
        // The caller may launch its block again, so the pointers are narrowed in a copy.
        work.params.assign(abi::slice(launch.params, launch.params_bytes));
        let params = work.params.as_mut_ptr();
        let regions = abi::slice(launch.regions, launch.region_count);
        // A kernel that is waited for may also reach a region of the heap through a pointer, so it gets no copy.
        let foreign = staging::localise(params, regions, here, |start| must_wait && visible::contains(start.0));
        let staging = (!foreign.is_empty()).then(|| Staging::new(&mut work.queues, params, foreign, here, site));

        let queue = work.queues.on(here, site);
        queue.check(visible::map_new_chunks(queue.device), site);
        queue.launch(launch.kernel, shape, abi::slice(params, launch.params_bytes), site);
        if must_wait {
            queue.finish();
        }
        if let Some(staging) = staging {
            staging.finish(&mut work.queues);
        }
        work.wait_if_synchronous();
    });
}

fn check_shape(shape: Shape, site: u32) {
    let (threads, limit) = (shape.threads(), Shape::MAX_THREADS);
    if !(1..=limit.into()).contains(&threads) {
        crate::halt(site, &format!("a GPU block has between 1 and {limit} threads, not {threads}"));
    }
    if shape.grid.iter().zip(Shape::MAX_GRID).any(|(&extent, limit)| extent > limit) {
        crate::halt(site, &format!("the loop needs a grid of {:?} blocks, which is more than a GPU has", shape.grid));
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_plan(kernel: &Kernel) -> i64 {
    let limit = or_halt(Gpu::of(steeple_here()).device(NO_SITE).thread_limit(kernel), NO_SITE);
    1 << limit.clamp(1, PREFERRED_THREADS).ilog2()
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_resident_blocks(kernel: &Kernel, threads: i64) -> i64 {
    // The launch reports a block size that is out of range, with its line.
    let threads = threads.clamp(1, Shape::MAX_THREADS.into()) as u32;
    or_halt(Gpu::of(steeple_here()).device(NO_SITE).resident_blocks(kernel, threads), NO_SITE).max(1).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_scratch(bytes: i64) -> usize {
    work::with(|work| work.queues.on(steeple_here(), NO_SITE).scratch(bytes as usize))
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_mailbox(bytes: i64) -> usize {
    work::with(|work| work.queues.on(steeple_here(), NO_SITE).mailbox(bytes as usize))
}

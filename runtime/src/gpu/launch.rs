//! Launching a kernel on `here`.

use super::device::Shape;
use super::ledger::Use;
use super::staging::{self, Staging};
use super::{Gpu, diagnostics, or_halt, work};
use crate::abi::{self, Kernel, Launch, NO_SITE, Wide};
use crate::memory::visible;
use crate::tasks::steeple_here;

const PREFERRED_THREADS: u32 = 256;
const LEAST_FITTED_THREADS: i64 = 64;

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
        queue.end_overlap();
        queue.launch(launch.kernel, shape, abi::slice(params, launch.params_bytes), site);
        if launch.flags & Launch::CONTAINED == 0 {
            queue.ledger.record_unknown();
        }
        queue.ledger.record_kernel(regions.iter().map(|region| {
            let pointer = params.add(region.pointer_offset as usize).cast::<Wide>().read_unaligned();
            (region.span(pointer), if region.written != 0 { Use::Write } else { Use::Read })
        }));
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

/// The largest block that leaves no multiprocessor idle, and that its registers and shared memory fill well.
#[unsafe(no_mangle)]
pub extern "C" fn steeple_fit_block(kernel: &Kernel, wanted_threads: i64) -> i64 {
    let resident = |threads| steeple_resident_blocks(kernel, threads) * threads;
    fit_block(steeple_plan(kernel), wanted_threads / steeple_multiprocessors().max(1), resident)
}

fn fit_block(largest: i64, share: i64, resident_threads: impl Fn(i64) -> i64) -> i64 {
    let mut threads = largest;
    while threads > LEAST_FITTED_THREADS {
        let (now, halved) = (resident_threads(threads), resident_threads(threads / 2));
        if threads <= share && halved <= now + now / 8 {
            break;
        }
        threads /= 2;
    }
    threads
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_resident_blocks(kernel: &Kernel, threads: i64) -> i64 {
    // The launch reports a block size that is out of range, with its line.
    let threads = threads.clamp(1, Shape::MAX_THREADS.into()) as u32;
    or_halt(Gpu::of(steeple_here()).device(NO_SITE).resident_blocks(kernel, threads), NO_SITE).max(1).into()
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_multiprocessors() -> i64 {
    match steeple_here() {
        abi::HOST => 0,
        gpu => Gpu::of(gpu).device(NO_SITE).multiprocessors().into(),
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_scratch(bytes: i64) -> usize {
    work::with(|work| work.queues.on(steeple_here(), NO_SITE).scratch(bytes as usize))
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_mailbox(bytes: i64) -> usize {
    work::with(|work| work.queues.on(steeple_here(), NO_SITE).mailbox(bytes as usize))
}

#[cfg(test)]
mod tests {
    use super::fit_block;

    /// On a multiprocessor with 65,536 registers.
    fn fitted(share: i64, registers: i64) -> i64 {
        fit_block(256, share, |threads| (65_536 / registers).min(2048) / threads * threads)
    }

    #[test]
    fn blocks_shrink_to_reach_every_multiprocessor() {
        assert_eq!([5000, 256, 255, 127, 0].map(|share| fitted(share, 32)), [256, 256, 128, 64, 64]);
    }

    #[test]
    fn blocks_shrink_if_many_more_threads_then_fit() {
        assert_eq!([40, 72, 80, 168].map(|registers| fitted(5000, registers)), [256, 128, 256, 128]);
    }
}

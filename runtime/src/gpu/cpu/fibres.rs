//! Runs the threads of a block as fibres, which switch at barriers and warp operations.

use std::cell::Cell;
use std::ffi::c_void;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use parking_lot::{Condvar, Mutex};

use super::WARP_LANES;
use super::kernel::{COORDINATES, Coordinates, index_in, running_kernel_site};
use crate::abi::{CpuKernel, NO_SITE};
use crate::memory::POISON;

const STACK_BYTES: usize = 256 << 10;
/// A stack takes two of the process's mappings, of which Linux allows about 65,000.
const MAX_STACKS: usize = 12 << 10;

const WARP_BARRIER: u32 = 0;
const SHUFFLE: u32 = 1;

/// Where a thread has stopped.
#[derive(Clone, Copy, PartialEq)]
enum Stop {
    Barrier(u32),
    Warp { operation: u32, value: u64, lane: u32 },
    Finished,
}

thread_local!(static YIELDER: Cell<*const Yielder<u64, Stop>> = const { Cell::new(std::ptr::null()) });

struct Stack(DefaultStack);

// SAFETY: a stack that no fibre is using is plain memory.
unsafe impl Send for Stack {}

struct StackPool {
    spare: Vec<Stack>,
    lent: usize,
}

static STACKS: Mutex<StackPool> = Mutex::new(StackPool { spare: Vec::new(), lent: 0 });
static RETURNED: Condvar = Condvar::new();

struct Thread {
    fibre: Coroutine<u64, Stop, ()>,
    stop: Stop,
}

impl Thread {
    fn resume(&mut self, result: u64) {
        self.stop = match self.fibre.resume(result) {
            CoroutineResult::Yield(stop) => stop,
            CoroutineResult::Return(()) => Stop::Finished,
        };
    }
}

/// The stacks for one block at a time.
pub struct Fibres {
    stacks: Vec<Stack>,
    site: u32,
}

impl Fibres {
    pub fn new(threads: usize, site: u32) -> Fibres {
        let mut pool = STACKS.lock();
        while pool.lent + threads > MAX_STACKS {
            RETURNED.wait(&mut pool);
        }
        pool.lent += threads;
        let kept = pool.spare.len().saturating_sub(threads);
        let mut stacks = pool.spare.split_off(kept);
        drop(pool);
        stacks.resize_with(threads, || match DefaultStack::new(STACK_BYTES) {
            Ok(stack) => Stack(stack),
            Err(error) => crate::halt(site, &format!("cannot allocate the stacks of a GPU block: {error}")),
        });
        Fibres { stacks, site }
    }

    pub unsafe fn run_block(&mut self, body: CpuKernel, params: usize, block: Coordinates) {
        let start = |(position, Stack(stack))| {
            let mut coordinates = block;
            coordinates[0] = index_in(block[2], position);
            let fibre = Coroutine::with_stack(stack, move |yielder: &Yielder<u64, Stop>, _| {
                YIELDER.set(yielder);
                COORDINATES.set(&raw const coordinates);
                unsafe { body(params as *const c_void) };
            });
            Thread { fibre, stop: Stop::Barrier(0) }
        };
        let mut threads: Vec<Thread> = (0..).zip(self.stacks.drain(..)).map(start).collect();
        loop {
            for warp in threads.chunks_mut(WARP_LANES) {
                warp.iter_mut().filter(|thread| thread.stop != Stop::Finished).for_each(|thread| thread.resume(0));
                while self.step_warp(warp) {}
            }
            // As on a GPU, a barrier does not wait for threads that have finished.
            let mut waiting = threads.iter().enumerate().filter(|(_, thread)| thread.stop != Stop::Finished);
            let Some((first, leader)) = waiting.next() else { break };
            if let Some((other, _)) = waiting.find(|(_, thread)| thread.stop != leader.stop) {
                crate::halt(
                    self.site,
                    &format!("threads {first} and {other} of a GPU block wait at different barriers"),
                );
            }
        }
        YIELDER.set(std::ptr::null());
        self.stacks.extend(threads.into_iter().map(|thread| Stack(thread.fibre.into_stack())));
    }

    /// Completes one warp operation, and says whether there was any.
    fn step_warp(&self, warp: &mut [Thread]) -> bool {
        let mut requests = [None; WARP_LANES];
        for (request, thread) in requests.iter_mut().zip(&*warp) {
            if let Stop::Warp { operation, value, lane } = thread.stop {
                *request = Some((operation, value, lane));
            }
        }
        let operations = || requests.iter().flatten().map(|&(operation, ..)| operation);
        // Only a warp barrier may be for some of the lanes, so those go first and catch up with the rest.
        let Some(chosen) = operations().min() else { return false };
        if chosen != WARP_BARRIER && operations().any(|operation| operation != chosen) {
            crate::halt(self.site, "the threads of a GPU warp wait at different warp operations");
        }
        let value_of = |lane: usize| requests[lane].map(|(_, value, _)| value);
        let ballot = (0..WARP_LANES).filter(|&lane| value_of(lane).is_some_and(|v| v != 0)).map(|lane| 1 << lane).sum();
        for (thread, request) in warp.iter_mut().zip(requests) {
            match request {
                Some((SHUFFLE, _, lane)) if chosen == SHUFFLE => {
                    thread.resume(value_of(lane as usize % WARP_LANES).unwrap_or(u64::from_ne_bytes([POISON; 8])))
                }
                Some((operation, ..)) if operation == chosen => thread.resume(ballot),
                _ => {}
            }
        }
        true
    }
}

impl Drop for Fibres {
    fn drop(&mut self) {
        let mut pool = STACKS.lock();
        pool.lent -= self.stacks.len();
        pool.spare.append(&mut self.stacks);
        RETURNED.notify_all();
    }
}

fn stop_at(stop: Stop) -> u64 {
    let (yielder, coordinates) = (YIELDER.get(), COORDINATES.get());
    if yielder.is_null() {
        let site = running_kernel_site().unwrap_or(NO_SITE);
        crate::halt(site, "a barrier or warp operation was reached outside a cooperative GPU kernel");
    }
    let result = unsafe { &*yielder }.suspend(stop);
    YIELDER.set(yielder);
    COORDINATES.set(coordinates);
    result
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_cpu_barrier(id: u32) {
    stop_at(Stop::Barrier(id));
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_cpu_warp(operation: u32, value: u64, lane: u32) -> u64 {
    stop_at(Stop::Warp { operation, value, lane })
}

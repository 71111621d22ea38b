//! The full/empty lock of a `sync` variable: one word in the variable, which starts as zero.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use super::blocking::{sleep_unless, spin_until, wake_one};
use crate::abi::{HOST, Wide};
use crate::gpu;

pub const EMPTY: u32 = 0;
pub const FULL: u32 = 1;
/// Awaits whichever of the two holds.
pub const EITHER: u32 = 2;
const LOCKED: u32 = 3;

/// Each awaited state has its own queue of sleepers, named by a byte of the word.
fn queue(word: Wide, awaited: u32) -> usize {
    word.address() + awaited as usize
}

/// Locks the variable once it is in the awaited state, and says whether it was full.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_sync_lock(word: Wide, awaited: u32, site: u32) -> bool {
    if word.locale() != HOST {
        crate::halt(site, "sync variables in a GPU's memory are not supported");
    }
    gpu::steeple_wait();
    let state = unsafe { AtomicU32::from_ptr(word.address() as *mut u32) };
    let suits = |now: u32| now != LOCKED && (awaited == EITHER || awaited == now);
    let is_ready = || suits(state.load(SeqCst));
    loop {
        if let Ok(old) = state.fetch_update(SeqCst, SeqCst, |now| suits(now).then_some(LOCKED)) {
            return old == FULL;
        }
        if !spin_until(is_ready) {
            sleep_unless(queue(word, awaited), is_ready);
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_sync_unlock(word: Wide, full: bool) {
    // The value may own device memory, which copying it has just touched.
    gpu::steeple_wait();
    let state = if full { FULL } else { EMPTY };
    unsafe { AtomicU32::from_ptr(word.address() as *mut u32) }.store(state, SeqCst);
    wake_one(queue(word, state));
    wake_one(queue(word, EITHER));
}

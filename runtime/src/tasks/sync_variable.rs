//! The full/empty lock of a `sync` variable: one word in the variable, which starts as zero.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use parking_lot::{Condvar, Mutex};

use super::blocking::{sleep_unless, spin_until, wake_one};
use crate::abi::{HOST, NO_SITE, Wide};
use crate::gpu;

pub const EMPTY: u32 = 0;
pub const FULL: u32 = 1;
/// Awaits whichever of the two holds.
pub const EITHER: u32 = 2;
const LOCKED: u32 = 3;

/// Guards every word that is in a GPU's memory. Only the host's tasks use them.
static ON_DEVICES: Mutex<()> = Mutex::new(());
static CHANGED_ON_DEVICE: Condvar = Condvar::new();

unsafe extern "C" {
    fn steeple_get(into: *mut u8, from: Wide, bytes: i64, site: u32);
    fn steeple_put(to: Wide, from: *const u8, bytes: i64, site: u32);
}

unsafe fn store_on_device(word: Wide, state: u32) {
    unsafe { steeple_put(word, (&raw const state).cast(), size_of::<u32>() as i64, NO_SITE) };
    gpu::steeple_wait();
}

/// Returns the state that it found.
unsafe fn lock_on_device(word: Wide, suits: impl Fn(u32) -> bool, site: u32) -> u32 {
    let (mut guard, mut state) = (ON_DEVICES.lock(), EMPTY);
    loop {
        unsafe { steeple_get((&raw mut state).cast(), word, size_of::<u32>() as i64, site) };
        if suits(state) {
            unsafe { store_on_device(word, LOCKED) };
            return state;
        }
        gpu::steeple_wait();
        CHANGED_ON_DEVICE.wait(&mut guard);
    }
}

/// Each awaited state has its own queue of sleepers, named by a byte of the word.
fn queue(word: Wide, awaited: u32) -> usize {
    word.address() + awaited as usize
}

/// Locks the variable once it is in the awaited state, and says whether it was full.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_sync_lock(word: Wide, awaited: u32, site: u32) -> bool {
    gpu::steeple_wait();
    let suits = |now: u32| now != LOCKED && (awaited == EITHER || awaited == now);
    if word.locale() != HOST {
        return unsafe { lock_on_device(word, suits, site) } == FULL;
    }
    let state = unsafe { AtomicU32::from_ptr(word.address() as *mut u32) };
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
    if word.locale() != HOST {
        let _guard = ON_DEVICES.lock();
        unsafe { store_on_device(word, state) };
        CHANGED_ON_DEVICE.notify_all();
        return;
    }
    unsafe { AtomicU32::from_ptr(word.address() as *mut u32) }.store(state, SeqCst);
    wake_one(queue(word, state));
    wake_one(queue(word, EITHER));
}

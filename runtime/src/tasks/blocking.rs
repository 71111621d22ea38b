//! Waiting for another thread: spin briefly, then sleep.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};
use std::time::{Duration, Instant};

use parking_lot_core::{DEFAULT_PARK_TOKEN, DEFAULT_UNPARK_TOKEN};

use crate::settings;

const SPIN_TIME: Duration = Duration::from_micros(300);
const SPINS_PER_YIELD: u32 = 128;

/// Spins until `is_ready` or for a short time, and says which. Does not spin when tasks outnumber the cores.
pub fn spin_until(is_ready: impl Fn() -> bool) -> bool {
    if is_ready() {
        return true;
    }
    if super::steeple_running_tasks() as usize > settings::thread_count() {
        return false;
    }
    let mut deadline = None;
    loop {
        for _ in 0..SPINS_PER_YIELD {
            std::hint::spin_loop();
            if is_ready() {
                return true;
            }
        }
        let now = Instant::now();
        if now > *deadline.get_or_insert(now + SPIN_TIME) {
            return false;
        }
        // The awaited thread may need this core.
        std::thread::yield_now();
    }
}

/// Sleeps until `key` is woken, unless `is_ready` holds first. The key is an address that the caller owns.
pub fn sleep_unless(key: usize, is_ready: impl Fn() -> bool) {
    unsafe { parking_lot_core::park(key, || !is_ready(), || {}, |_, _| {}, DEFAULT_PARK_TOKEN, None) };
}

pub fn wake_one(key: usize) {
    unsafe { parking_lot_core::unpark_one(key, |_| DEFAULT_UNPARK_TOKEN) };
}

/// A word that threads can wait on. Whoever gives it an awaited value then calls `notify`.
#[derive(Default)]
pub struct Watched {
    pub value: AtomicU32,
    sleepers: AtomicU32,
}

impl Watched {
    pub const fn new() -> Watched {
        Watched { value: AtomicU32::new(0), sleepers: AtomicU32::new(0) }
    }

    pub fn wait_for(&self, wanted: u32) {
        let is_ready = || self.value.load(SeqCst) == wanted;
        while !spin_until(is_ready) {
            self.sleepers.fetch_add(1, SeqCst);
            sleep_unless(self.key(), is_ready);
            self.sleepers.fetch_sub(1, SeqCst);
        }
    }

    pub fn notify(&self) {
        if self.sleepers.load(SeqCst) > 0 {
            unsafe { parking_lot_core::unpark_all(self.key(), DEFAULT_UNPARK_TOKEN) };
        }
    }

    pub fn set(&self, value: u32) {
        self.value.store(value, SeqCst);
        self.notify();
    }

    /// Replaces `from` by `to` without notifying, and says whether it did.
    pub fn claim(&self, from: u32, to: u32) -> bool {
        self.value.load(SeqCst) == from && self.value.compare_exchange(from, to, SeqCst, SeqCst).is_ok()
    }

    fn key(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }
}

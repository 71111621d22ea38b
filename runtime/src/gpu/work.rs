//! A task's unfinished device work, and the waits that finish it.

use std::cell::Cell;

use super::cache::Cache;
use super::queue::Queues;
use crate::abi::Captures;
use crate::settings;

#[derive(Default)]
pub struct Work {
    pub queues: Queues,
    pub cache: Cache,
    /// Reused, so that a launch allocates nothing.
    pub params: Captures,
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum State {
    Unused,
    HoldsQueues,
    Cached,
    Unfinished,
}

thread_local! {
    static WORK: Cell<Option<Box<Work>>> = const { Cell::new(None) };
    /// Summarises `WORK`, so that a needless wait costs one comparison.
    static STATE: Cell<State> = const { Cell::new(State::Unused) };
}

impl Work {
    /// Queues the writes that the cache holds, and forgets the rest.
    #[inline]
    pub fn empty_cache(&mut self) {
        if !self.cache.is_empty() {
            self.cache.flush(&mut self.queues);
            self.cache.clear();
        }
    }

    /// Follows each launch and transfer.
    pub fn wait_if_synchronous(&mut self) {
        if settings::gpu_sync_with_host_after_gpu_op() {
            self.queues.finish();
        }
    }
}

/// Lends this task's work. Meanwhile the task seems to have none, so output, halts and the `cpu` device's kernels
/// do not wait for the very work that they are part of.
#[inline]
pub fn with<T>(action: impl FnOnce(&mut Work) -> T) -> T {
    let mut work = WORK.take().unwrap_or_default();
    STATE.set(State::Unused);
    let result = action(&mut work);
    STATE.set(if work.queues.is_pending() || work.cache.is_dirty() {
        State::Unfinished
    } else if !work.cache.is_empty() {
        State::Cached
    } else if !work.queues.is_empty() {
        State::HoldsQueues
    } else {
        State::Unused
    });
    WORK.set(Some(work));
    result
}

/// Waits for this task's queued device work; cheap when there is none.
///
/// This is the wait of I/O and clocks. They show the task no other task's writes, so what it has cached stays valid,
/// and printing an array moves it in bulk.
#[inline]
pub fn wait() {
    #[cold]
    fn finish() {
        with(|work| {
            work.cache.flush(&mut work.queues);
            work.queues.finish();
        });
    }
    if STATE.get() == State::Unfinished {
        finish();
    }
}

/// As `wait`, where other tasks or foreign code may go on to change device memory.
#[unsafe(no_mangle)]
pub extern "C" fn steeple_wait() {
    if STATE.get() >= State::Cached {
        with(|work| {
            work.empty_cache();
            work.queues.finish();
        });
    }
}

/// Waits, and leaves this task's streams to the next.
pub fn finish_task() {
    if STATE.get() != State::Unused {
        steeple_wait();
        with(|work| work.queues.release());
    }
}

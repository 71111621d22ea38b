//! A lock that a task holds from one call to a later one, and may take again meanwhile.

use crate::tasks::elided_mutex::ElidedMutex;
use parking_lot::lock_api::{GetThreadId, ReentrantMutex};
use std::cell::RefCell;
use std::num::NonZeroUsize;
use std::ptr::NonNull;
use std::time::Duration;

/// How long the end of the program waits for a task that is in the middle of a statement.
const PATIENCE: Duration = Duration::from_secs(1);

/// As parking_lot's, which is a call for each value that is read or written.
struct ThreadId;

// SAFETY: no two running threads share the address of a thread-local byte.
unsafe impl GetThreadId for ThreadId {
    const INIT: Self = ThreadId;

    #[inline(always)]
    fn nonzero_thread_id(&self) -> NonZeroUsize {
        thread_local!(static MARK: u8 = const { 0 });
        MARK.with(|mark| NonNull::from(mark).addr())
    }
}

#[derive(Default)]
pub struct Turn<T>(ReentrantMutex<ElidedMutex, ThreadId, RefCell<T>>);

impl<T> Turn<T> {
    pub fn new(value: T) -> Self {
        Self(ReentrantMutex::new(RefCell::new(value)))
    }

    #[inline]
    pub fn take(&self) {
        std::mem::forget(self.0.lock());
    }

    #[inline]
    pub fn give_up(&self) {
        if self.0.is_owned_by_current_thread() {
            unsafe { self.0.force_unlock() }
        }
    }

    /// Needs no atomic operation if this task has taken its turn.
    #[inline(always)]
    pub fn with<R>(&self, action: impl FnOnce(&mut T) -> R) -> R {
        let _held = (!self.0.is_owned_by_current_thread()).then(|| self.0.lock());
        action(&mut unsafe { &*self.0.data_ptr() }.borrow_mut())
    }

    /// Gives up if the holder is stuck, or is what a crash has interrupted.
    pub fn try_with<R>(&self, action: impl FnOnce(&mut T) -> R) -> Option<R> {
        let held = self.0.try_lock_for(PATIENCE)?;
        held.try_borrow_mut().ok().map(|mut value| action(&mut value))
    }

    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().get_mut()
    }
}

//! A mutex that makes no atomic update while the process has one thread, since those cost more than writing a line.
//! Only for use within a reentrant mutex, which never asks for what its thread holds.

use std::sync::LazyLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::{Duration, Instant};

use parking_lot::lock_api::{GuardNoSend, RawMutex, RawMutexTimed};

/// Whether no other thread has ever started, one of C code included.
#[inline]
pub fn is_only_thread() -> bool {
    // Looked up, since glibc has it only from 2.32.
    static FLAG: LazyLock<Option<&AtomicBool>> = LazyLock::new(|| unsafe {
        libc::dlsym(libc::RTLD_DEFAULT, c"__libc_single_threaded".as_ptr()).cast::<AtomicBool>().as_ref()
    });
    FLAG.is_some_and(|flag| flag.load(Relaxed))
}

pub struct ElidedMutex {
    among_threads: parking_lot::RawMutex,
    /// The only thread has taken it. That thread may start others before it lets go.
    is_held_alone: AtomicBool,
}

/// Absent if the only thread took the mutex.
type Token = Option<GuardNoSend>;

impl ElidedMutex {
    /// Completes an attempt on `among_threads`.
    fn keep_if_free(&self, taken: Option<GuardNoSend>) -> Option<Token> {
        let guard = taken?;
        if self.is_held_alone.load(Acquire) {
            unsafe { self.among_threads.unlock(guard) };
            return None;
        }
        Some(Some(guard))
    }
}

unsafe impl RawMutex for ElidedMutex {
    const INIT: Self = Self { among_threads: RawMutex::INIT, is_held_alone: AtomicBool::new(false) };
    type Guard = Token;

    #[inline]
    fn lock(&self) -> Token {
        if is_only_thread() {
            self.is_held_alone.store(true, Relaxed);
            return None;
        }
        let guard = self.among_threads.lock();
        while self.is_held_alone.load(Acquire) {
            std::thread::yield_now();
        }
        Some(guard)
    }

    fn try_lock(&self) -> Option<Token> {
        self.keep_if_free(self.among_threads.try_lock())
    }

    #[inline]
    unsafe fn unlock(&self, token: Token) {
        match token {
            Some(guard) => unsafe { self.among_threads.unlock(guard) },
            None => self.is_held_alone.store(false, Release),
        }
    }

    fn is_locked(&self) -> bool {
        self.is_held_alone.load(Relaxed) || self.among_threads.is_locked()
    }
}

unsafe impl RawMutexTimed for ElidedMutex {
    type Duration = Duration;
    type Instant = Instant;

    fn try_lock_for(&self, patience: Duration) -> Option<Token> {
        self.keep_if_free(self.among_threads.try_lock_for(patience))
    }

    fn try_lock_until(&self, deadline: Instant) -> Option<Token> {
        self.keep_if_free(self.among_threads.try_lock_until(deadline))
    }
}

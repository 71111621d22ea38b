//! The lock under which tasks fold their reduce intents into the outer variables.

use parking_lot::Mutex;

use crate::gpu::steeple_wait;

static LOCK: Mutex<()> = Mutex::new(());

thread_local!(static HELD: std::cell::Cell<Option<parking_lot::MutexGuard<'static, ()>>> = const { std::cell::Cell::new(None) });

#[unsafe(no_mangle)]
pub extern "C" fn steeple_lock_reductions() {
    HELD.set(Some(LOCK.lock()));
    steeple_wait();
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_unlock_reductions() {
    steeple_wait();
    HELD.set(None);
}

//! A host scan in one pass over memory. Tasks take stretches in order: each totals its own, takes its turn at the
//! running total, and scans the stretch while that is still in its cache.

use std::ffi::c_void;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};

use super::blocking::Watched;
use super::team;

const STRETCH_ITERATIONS: i64 = 1 << 15;

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_scan(
    body: unsafe extern "C" fn(env: *mut c_void, stretch: i64, stretches: i64, turn: &Watched),
    env: *mut c_void,
    tasks: i64,
    iterations: i64,
) {
    let stretches = if tasks == 1 { 1 } else { tasks.max(iterations / STRETCH_ITERATIONS) };
    let (env, next, turn) = (env as usize, AtomicI64::new(0), Watched::new());
    team::run(tasks as usize, &|_| {
        // Only a running task takes a stretch, so none waits for one that has not started.
        while let stretch = next.fetch_add(1, Relaxed)
            && stretch < stretches
        {
            unsafe { body(env as *mut c_void, stretch, stretches, &turn) };
        }
    });
}

#[unsafe(no_mangle)]
extern "C" fn steeple_await_turn(turn: &Watched, stretch: i64) {
    turn.wait_for(stretch as u32);
}

#[unsafe(no_mangle)]
extern "C" fn steeple_pass_turn(turn: &Watched, stretch: i64) {
    turn.set((stretch + 1) as u32);
}

//! Counts what GPUs are really asked to do, where `diagnostics` counts what the source states.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Numbered as the module `GpuActivity` asks for them.
pub enum Activity {
    Launch,
    Wait,
    Buffer,
    PageLock,
    OverlappedCopy,
}

static COUNTS: [AtomicU64; 5] = [const { AtomicU64::new(0) }; 5];

pub fn record(activity: Activity) {
    COUNTS[activity as usize].fetch_add(1, Relaxed);
}

#[unsafe(no_mangle)]
extern "C" fn steeple_gpu_activity(field: i64) -> i64 {
    COUNTS[field as usize].load(Relaxed) as i64
}

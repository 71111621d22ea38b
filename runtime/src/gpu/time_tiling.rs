//! Tells generated code whether to run a time loop with its tiled kernel.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::abi::{DeviceKind, HOST};
use crate::{program, tasks};

/// The `cpu` device switches fibres at each shuffle, which makes that kernel a hundred times as slow as the plain one.
/// It tiles only so many updates of cells, in one loop and in all, which is enough for tests.
const CPU_LOOP_UPDATES: f64 = (1 << 20) as f64;
static CPU_UPDATES_LEFT: AtomicU64 = AtomicU64::new(1 << 21);

#[unsafe(no_mangle)]
extern "C" fn steeple_tiles_in_time(updates: f64, gains: bool) -> bool {
    let spend = |left: u64| left.checked_sub(updates as u64).filter(|_| updates <= CPU_LOOP_UPDATES);
    match program::device_kind() {
        _ if tasks::steeple_here() == HOST => false,
        DeviceKind::Cpu => CPU_UPDATES_LEFT.fetch_update(Relaxed, Relaxed, spend).is_ok(),
        _ => gains,
    }
}

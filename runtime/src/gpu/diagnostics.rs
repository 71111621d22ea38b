//! The counters and the verbose trace of `GpuDiagnostics`.

use std::cell::Cell;
use std::fmt::Arguments;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::work;
use crate::abi::{HOST, Launch, Locale};
use crate::{settings, text};

/// In the order of the fields of `gpuDiagnostics`.
enum Counter {
    Launches,
    HostToDevice,
    DeviceToHost,
    DeviceToDevice,
}

static COUNTS: [AtomicU64; 4] = [const { AtomicU64::new(0) }; 4];
static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static IS_VERBOSE: AtomicBool = AtomicBool::new(false);
thread_local! {
    /// Positive while this task is doing what Chapel does not count, such as the GPU module's algorithms.
    static HIDDEN: Cell<i64> = const { Cell::new(0) };
}

fn record(counter: Counter, gpu: Locale, site: u32, event: Arguments) {
    if HIDDEN.get() > 0 {
        return;
    }
    if IS_COUNTING.load(Relaxed) {
        COUNTS[counter as usize].fetch_add(1, Relaxed);
    }
    if IS_VERBOSE.load(Relaxed) {
        let (file, line) = crate::site_location(site);
        super::wait();
        text::write_stdout(format!("0 (gpu {}): {file}:{line}: {event}\n", gpu - 1).as_bytes());
    }
}

pub fn launched(gpu: Locale, launch: &Launch) {
    let [x, y, z] = launch.block;
    if launch.flags & Launch::UNCOUNTED == 0 {
        record(Counter::Launches, gpu, launch.site, format_args!("kernel launch (block size: {x}x{y}x{z})"));
    }
    if settings::debug_gpu() {
        let (name, grid, bytes) = (launch.kernel.name().to_string_lossy(), launch.grid, launch.params_bytes);
        eprintln!("gpu {}: {name}: grid {grid:?}, block {:?}, {bytes} bytes of parameters", gpu - 1, launch.block);
    }
}

/// Counts launches that the source states and the optimiser saved. It saves none where they may be traced.
#[unsafe(no_mangle)]
extern "C" fn steeple_count_launches(count: i64) {
    if IS_COUNTING.load(Relaxed) && HIDDEN.get() == 0 && crate::tasks::steeple_here() != HOST {
        COUNTS[Counter::Launches as usize].fetch_add(count as u64, Relaxed);
    }
}

pub fn copied(target: Locale, source: Locale, bytes: usize, site: u32) {
    let record = |counter, gpu, route: Arguments| {
        record(counter, gpu, site, format_args!("copy from {route}, {bytes} bytes, commid 0"))
    };
    match (source, target) {
        (HOST, HOST) => {}
        (HOST, _) => record(Counter::HostToDevice, target, format_args!("host to device")),
        (_, HOST) => record(Counter::DeviceToHost, source, format_args!("device to host")),
        _ => {
            record(Counter::DeviceToDevice, source, format_args!("device ({}) to device ({})", source - 1, target - 1))
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_hide_gpu_work(change: i64) {
    // The writes in this task's cache count on the side where they were made.
    work::with(|work| work.empty_cache());
    HIDDEN.set(HIDDEN.get() + change);
}

// Each of these waits first, so that the writes in this task's cache count on the side where they were made.

#[unsafe(no_mangle)]
pub extern "C" fn steeple_set_gpu_verbose(on: bool) {
    super::wait();
    IS_VERBOSE.store(on, Relaxed);
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_set_gpu_counting(on: bool) {
    super::wait();
    IS_COUNTING.store(on, Relaxed);
}

#[unsafe(no_mangle)]
extern "C" fn steeple_reset_gpu_counts() {
    super::wait();
    COUNTS.iter().for_each(|count| count.store(0, Relaxed));
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_gpu_counter(counter: i64) -> u64 {
    super::wait();
    COUNTS[counter as usize].load(Relaxed)
}

//! Clocks and the local time zone. A reading first waits for the task's device work, which it is meant to time.

use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

/// Seconds on a clock that never goes back.
#[unsafe(no_mangle)]
extern "C" fn steeple_clock_seconds() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    crate::wait();
    START.elapsed().as_secs_f64()
}

#[unsafe(no_mangle)]
extern "C" fn steeple_clock_epoch_microseconds() -> i64 {
    crate::wait();
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |elapsed| elapsed.as_micros() as i64)
}

/// How many seconds local time is ahead of UTC at that second since the epoch.
#[unsafe(no_mangle)]
extern "C" fn steeple_clock_zone_offset(seconds: i64) -> i64 {
    let mut local: libc::tm = unsafe { std::mem::zeroed() };
    unsafe { libc::localtime_r(&seconds, &mut local) };
    local.tm_gmtoff
}

#[unsafe(no_mangle)]
extern "C" fn steeple_clock_sleep(seconds: f64) {
    crate::wait();
    // Whoever follows the output through a pipe should see it before the pause.
    super::standard::require_written(super::standard::flush_stdout());
    std::thread::sleep(Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX));
}

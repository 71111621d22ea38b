//! Clocks and the local time zone. A reading first waits for the task's device work, which it is meant to time.

use super::string::Text;
use std::ffi::CString;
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

fn c_string(text: &Text) -> CString {
    CString::new(text.as_bytes()).unwrap_or_default()
}

/// Formats that second since the epoch, as a time in no zone.
#[unsafe(no_mangle)]
extern "C" fn steeple_clock_format(seconds: i64, format: &Text, into: &mut Text) {
    // No conversion gives more than this for each byte of its format.
    let mut buffer = vec![0u8; 32 * format.as_bytes().len() + 1];
    let size = unsafe {
        let mut moment: libc::tm = std::mem::zeroed();
        libc::gmtime_r(&seconds, &mut moment);
        moment.tm_isdst = -1;
        moment.tm_zone = c"".as_ptr();
        libc::strftime(buffer.as_mut_ptr().cast(), buffer.len(), c_string(format).as_ptr(), &moment)
    };
    *into = Text::new(&buffer[..size], true);
}

/// Gives the year, month, day, hour, minute and second. Returns how many bytes they took, or -1.
#[unsafe(no_mangle)]
extern "C" fn steeple_clock_parse(text: &Text, format: &Text, fields: &mut [i64; 6]) -> isize {
    let (text, mut moment) = (c_string(text), libc::tm { tm_mday: 1, ..unsafe { std::mem::zeroed() } });
    let end = unsafe { libc::strptime(text.as_ptr(), c_string(format).as_ptr(), &mut moment) };
    let libc::tm { tm_year, tm_mon, tm_mday, tm_hour, tm_min, tm_sec, .. } = moment;
    *fields = [tm_year + 1900, tm_mon + 1, tm_mday, tm_hour, tm_min, tm_sec].map(i64::from);
    if end.is_null() { -1 } else { unsafe { end.offset_from(text.as_ptr()) } }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_clock_sleep(seconds: f64) {
    crate::wait();
    // Whoever follows the output through a pipe should see it before the pause.
    super::standard::require_written(super::standard::flush_stdout());
    std::thread::sleep(Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX));
}

//! How a program starts and ends, and what it knows of itself.

use std::cell::Cell;
use std::ffi::{CStr, OsStr, OsString, c_char, c_int};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::sync::OnceLock;

use parking_lot::Mutex;

use crate::abi::{self, DeviceKind, Program, Site};
use crate::{crash, gpu, settings, tasks, text};

const HALT_STATUS: i32 = 1;

struct Running {
    program: &'static Program,
    images: usize,
    arguments: Vec<OsString>,
}

static RUNNING: OnceLock<Running> = OnceLock::new();

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_main(
    argc: c_int,
    argv: *const *const c_char,
    program: &'static Program,
    images: *const u8,
) -> ! {
    let words = unsafe { abi::slice(argv, argc.into()) };
    let arguments = words.iter().map(|&word| OsStr::from_bytes(unsafe { CStr::from_ptr(word) }.to_bytes()).into());
    RUNNING.get_or_init(|| Running { program, images: images as usize, arguments: arguments.collect() });
    crash::install_handler();
    let run = || {
        let status = (program.entry)();
        tasks::steeple_join_program();
        exit(status)
    };
    if settings::call_stack_size().is_none() && !has_visible_heap() {
        crash::prepare_thread();
        run();
    }
    // The first thread's stack can be neither resized nor mapped for a device.
    tasks::start_thread(run);
    loop {
        std::thread::park();
    }
}

/// The command line, starting with the program's name.
pub fn arguments() -> &'static [OsString] {
    RUNNING.get().map_or(&[], |running| &running.arguments)
}

pub fn device_kind() -> DeviceKind {
    RUNNING.get().map_or(DeviceKind::Cpu, |running| running.program.device)
}

pub fn has_visible_heap() -> bool {
    RUNNING.get().is_some_and(|running| running.program.flags & Program::VISIBLE_HEAP != 0)
}

/// The table of device images.
pub fn images() -> Option<*const u8> {
    RUNNING.get().map(|running| running.images as *const u8)
}

fn find_site(site: u32) -> Option<&'static Site> {
    let program = RUNNING.get()?.program;
    unsafe { abi::slice(program.sites, program.site_count as i64) }.get(site as usize)
}

/// The file and line of a site.
pub fn site_location(site: u32) -> (&'static str, u32) {
    const UNKNOWN: &str = "<unknown>";
    find_site(site)
        .map_or((UNKNOWN, 0), |site| (unsafe { CStr::from_ptr(site.file) }.to_str().unwrap_or(UNKNOWN), site.line))
}

/// Ends the program once this task's device work is done and all output is written.
pub fn exit(status: i32) -> ! {
    gpu::finish_task();
    flush_for_exit();
    std::process::exit(status)
}

/// Ends the program with `FILE:LINE: error: MESSAGE`. A fault in a kernel that this task queued comes first.
pub fn halt(site: u32, message: &str) -> ! {
    gpu::wait();
    halt_now(site, message)
}

/// As `halt`, without waiting for a device.
pub fn halt_now(site: u32, message: &str) -> ! {
    flush_for_exit();
    let (file, line) = site_location(site);
    let place = if find_site(site).is_some() { format!("{file}:{line}: ") } else { String::new() };
    // Nothing more can be done if standard error is closed.
    let _ = std::io::stderr().write_all(format!("{place}error: {message}\n").as_bytes());
    // Exit handlers would tear down what other tasks are still using.
    unsafe { libc::_exit(HALT_STATUS) }
}

/// Lets only the first thread that ends the program go on. That thread comes back here if its flush fails.
pub fn flush_for_exit() {
    static ENDING: Mutex<()> = Mutex::new(());
    thread_local!(static IS_ENDING: Cell<bool> = const { Cell::new(false) });
    if !IS_ENDING.replace(true) {
        std::mem::forget(ENDING.lock());
        text::flush_all();
        unsafe { libc::fflush(std::ptr::null_mut()) };
    }
}

/// Ends the program for an error that nothing catches.
///
/// # Safety
/// `description` points to `size` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_uncaught(description: *const u8, size: usize, thrown_at: u32, site: u32) -> ! {
    gpu::wait();
    flush_for_exit();
    let description = String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(description, size) });
    let [thrown, uncaught] = [thrown_at, site].map(site_location).map(|(file, line)| format!("{file}:{line}"));
    let report = format!("uncaught {description}\n  {thrown}: thrown here\n  {uncaught}: uncaught here\n");
    let _ = std::io::stderr().write_all(report.as_bytes());
    unsafe { libc::_exit(HALT_STATUS) }
}

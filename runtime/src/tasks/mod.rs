//! Tasks. Each has an OS thread to itself while it runs, so it may block or spin freely.

mod blocking;
pub mod elided_mutex;
pub mod group;
mod pool;
mod reductions;
mod scan;
mod sweeps;
pub mod sync_variable;
pub mod team;

use std::cell::Cell;
use std::ffi::{CString, c_char};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed, Ordering::SeqCst};

use crate::abi::{HOST, Locale, NO_SITE};
use crate::{crash, gpu, settings};
use group::Group;
pub use group::steeple_join_program;

const DEFAULT_STACK_BYTES: usize = 8 << 20;
/// So many instructions take about as long as sharing a loop among tasks does.
const LEAST_SHARED_COST: i64 = 1 << 15;

/// What a task inherits from its parent.
#[derive(Clone, Copy)]
struct Context {
    here: Locale,
    serial: bool,
    in_forall: bool,
    /// The innermost `sync` statement, which outlives every task within it.
    sync_scope: &'static Group,
}

thread_local! {
    static CONTEXT: Cell<Context> =
        const { Cell::new(Context { here: HOST, serial: false, in_forall: false, sync_scope: &group::PROGRAM }) };
}

/// Tasks that have not finished, the main one included.
static LIVE: AtomicIsize = AtomicIsize::new(1);
/// Those of them that are waiting for their children.
static JOINING: AtomicIsize = AtomicIsize::new(0);

/// Changes this task's context, and returns the old one.
fn update_context(change: impl FnOnce(&mut Context)) -> Context {
    let mut context = CONTEXT.get();
    change(&mut context);
    CONTEXT.replace(context)
}

/// Starts a thread that never ends.
pub fn start_thread(body: impl FnOnce() + Send + 'static) {
    let stack_bytes = settings::call_stack_size().unwrap_or(DEFAULT_STACK_BYTES);
    let started = std::thread::Builder::new().stack_size(stack_bytes).spawn(|| {
        crash::prepare_thread();
        body()
    });
    if let Err(error) = started {
        let live = LIVE.load(Relaxed);
        crate::halt(
            NO_SITE,
            &format!("cannot start a thread with a {stack_bytes}-byte stack for {live} tasks: {error}"),
        );
    }
}

/// Whether no other task exists.
pub fn is_alone() -> bool {
    LIVE.load(SeqCst) == 1 && !CONTEXT.get().in_forall
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_running_tasks() -> i64 {
    (LIVE.load(Relaxed) - JOINING.load(Relaxed)).max(1) as i64
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_here() -> Locale {
    CONTEXT.get().here
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_set_here(locale: Locale) {
    if locale != HOST {
        gpu::enter(locale);
    }
    update_context(|context| context.here = locale);
}

/// Where the library keeps the array that `here.gpus` refers to. Zero at first.
#[unsafe(no_mangle)]
extern "C" fn steeple_gpu_locales() -> &'static AtomicIsize {
    static LOCALES: AtomicIsize = AtomicIsize::new(0);
    &LOCALES
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_set_serial(serial: bool) -> bool {
    update_context(|context| context.serial = serial).serial
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_task_count(iterations: i64) -> i64 {
    let context = CONTEXT.get();
    if context.serial || context.in_forall {
        return 1;
    }
    let mut tasks = settings::data_par_tasks_per_locale();
    if tasks <= 0 {
        tasks = steeple_max_task_par();
    }
    if !settings::data_par_ignore_running_tasks() {
        tasks -= steeple_running_tasks() - 1;
    }
    tasks.min(iterations / settings::data_par_min_granularity().max(1)).max(1)
}

/// For a loop whose iterations each take about `cost` instructions, and cannot tell how many tasks there are.
#[unsafe(no_mangle)]
extern "C" fn steeple_light_task_count(iterations: i64, cost: i64) -> i64 {
    let is_brief = iterations.saturating_mul(cost) < LEAST_SHARED_COST;
    if is_brief && settings::data_par_tasks_per_locale() <= 0 { 1 } else { steeple_task_count(iterations) }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_yield() {
    gpu::steeple_wait();
    std::thread::yield_now();
}

#[unsafe(no_mangle)]
extern "C" fn steeple_max_task_par() -> i64 {
    settings::thread_count() as i64
}

#[unsafe(no_mangle)]
extern "C" fn steeple_processor_count(logical: bool, accessible: bool) -> i64 {
    let threads =
        if accessible { num_cpus::get() as i64 } else { unsafe { libc::sysconf(libc::_SC_NPROCESSORS_ONLN) } };
    if logical { threads } else { threads.min(num_cpus::get_physical() as i64) }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_host_name() -> *const c_char {
    static NAME: LazyLock<CString> = LazyLock::new(|| unsafe {
        let mut system: libc::utsname = std::mem::zeroed();
        libc::uname(&mut system);
        std::ffi::CStr::from_ptr(system.nodename.as_ptr()).into()
    });
    NAME.as_ptr()
}

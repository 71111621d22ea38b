//! Tasks, driven as generated code drives them.

use std::ffi::c_void;
use std::process::Command;
use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};

use crate::abi::{NO_SITE, Wide};
use crate::tasks::group::*;
use crate::tasks::sync_variable::{EITHER, EMPTY, FULL, steeple_sync_lock, steeple_sync_unlock};
use crate::tasks::{steeple_here, steeple_set_here, steeple_set_serial, steeple_task_count, team};

/// Starts `body` in `group`, which the caller joins before `body` goes out of scope.
fn spawn(group: &'static Group, number: usize, body: &(dyn Fn(usize) + Sync)) {
    type Env<'a> = (usize, &'a (dyn Fn(usize) + Sync));
    unsafe extern "C" fn call(env: *mut c_void) {
        let (number, body) = unsafe { env.cast::<Env>().read() };
        body(number)
    }
    let env: Env = (number, body);
    unsafe { steeple_spawn(group, call, (&raw const env).cast(), size_of::<Env>() as i64) };
}

pub fn coforall(count: usize, body: &(dyn Fn(usize) + Sync)) {
    let group = steeple_open_group();
    (0..count).for_each(|number| spawn(group, number, body));
    steeple_join_group(group);
    steeple_close_group(group);
}

/// Reruns the calling test in a process where `program` must halt, and returns its standard error.
pub fn halt_of(program: impl FnOnce()) -> String {
    const CHILD: &str = "STEEPLE_TEST_HALTS";
    if std::env::var_os(CHILD).is_some() {
        crate::crash::install_handler();
        crate::crash::prepare_thread();
        program();
        crate::exit(0);
    }
    let name = std::thread::current().name().unwrap().to_owned();
    let output =
        Command::new(std::env::current_exe().unwrap()).args(["--exact", &name]).env(CHILD, "1").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[derive(Default)]
struct SyncVariable(AtomicU32, AtomicUsize);

impl SyncVariable {
    fn access(&self, awaited: u32, leave_full: bool, change: impl FnOnce(usize) -> usize) -> usize {
        let word = Wide(self.0.as_ptr() as usize);
        unsafe { steeple_sync_lock(word, awaited, NO_SITE) };
        let old = self.1.load(SeqCst);
        self.1.store(change(old), SeqCst);
        unsafe { steeple_sync_unlock(word, leave_full) };
        old
    }
}

#[test]
fn ten_thousand_tasks_can_block_at_once() {
    const TASKS: usize = 10_000;
    let (gate, arrived) = (SyncVariable::default(), AtomicUsize::new(0));
    coforall(TASKS, &|_| {
        if arrived.fetch_add(1, SeqCst) == TASKS - 1 {
            gate.access(EMPTY, true, |_| 0);
        }
        gate.access(FULL, true, |passed| passed + 1);
    });
    assert_eq!(gate.access(EITHER, true, |passed| passed), TASKS);
}

#[test]
fn a_sync_variable_hands_over_each_value_once() {
    let (slot, total) = (SyncVariable::default(), AtomicUsize::new(0));
    coforall(6, &|task| {
        for value in 1..=500 {
            if task % 2 == 0 {
                slot.access(EMPTY, true, |_| value);
            } else {
                total.fetch_add(slot.access(FULL, false, |value| value), SeqCst);
            }
        }
    });
    assert_eq!(total.into_inner(), 3 * 500 * 501 / 2);
}

#[test]
fn a_sync_statement_waits_for_grandchildren_and_collects_errors() {
    let outer = steeple_current_sync();
    let scope = steeple_open_sync();
    let grandchild = |error| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        steeple_task_failed(steeple_current_sync(), error);
    };
    let child = |_| spawn(steeple_current_sync(), 42, &grandchild);
    spawn(steeple_current_sync(), 0, &child);
    steeple_join_group(scope);
    assert_eq!([steeple_take_error(scope), steeple_take_error(scope)], [42, 0]);
    assert!(std::ptr::eq(steeple_current_sync(), outer));
}

#[test]
fn a_serial_task_runs_its_children_itself() {
    assert!(!steeple_set_serial(true));
    let (parent, ran) = (std::thread::current().id(), AtomicUsize::new(0));
    coforall(3, &|_| _ = ran.fetch_add((std::thread::current().id() == parent).into(), SeqCst));
    assert_eq!((ran.into_inner(), steeple_task_count(1000)), (3, 1));
    assert!(steeple_set_serial(false));
}

#[test]
fn nested_and_concurrent_loops_run_every_share_on_here() {
    let counts: [AtomicUsize; 15] = Default::default();
    coforall(3, &|_| {
        steeple_set_here(1);
        for _ in 0..200 {
            team::run(5, &|outer| {
                team::run(3, &|inner| _ = counts[outer * 3 + inner].fetch_add(steeple_here() as usize, SeqCst))
            });
        }
    });
    assert_eq!(counts.map(AtomicUsize::into_inner), [600; 15]);
}

#[test]
fn running_out_of_host_memory_names_the_size() {
    let message = halt_of(|| _ = crate::memory::steeple_allocate_buffer(1 << 60, NO_SITE));
    assert!(message.starts_with("error: out of memory on the host: asked for 1152921504606846976 bytes with "));
}

pub fn overflow_stack(depth: u64) -> u64 {
    if depth == u64::MAX { 0 } else { std::hint::black_box(overflow_stack(depth + 1)) + depth }
}

#[test]
fn a_task_that_overflows_its_stack_says_so() {
    assert!(halt_of(|| coforall(1, &|_| _ = overflow_stack(0))).starts_with("error: a task overflowed its stack"));
}

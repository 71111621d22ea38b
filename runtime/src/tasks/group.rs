//! Groups of tasks that are joined together, and the errors that those throw.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use parking_lot::Mutex;

use super::blocking::Watched;
use super::{CONTEXT, Context, JOINING, LIVE, pool, update_context};
use crate::abi::{self, Captures};
use crate::gpu;
use crate::memory::visible;

/// Groups are recycled and never freed, since a group's last task still notifies it after its joiner may have left.
pub struct Group {
    unfinished: Watched,
    /// Addresses of Chapel objects.
    errors: Mutex<VecDeque<usize>>,
    /// For a `sync` statement, the one around it.
    outer_scope: Mutex<Option<&'static Group>>,
}

/// Holds the `begin` tasks that no `sync` statement waits for.
pub static PROGRAM: Group = Group::new();
static SPARE: Mutex<Vec<&'static Group>> = Mutex::new(Vec::new());

impl Group {
    const fn new() -> Group {
        Group { unfinished: Watched::new(), errors: Mutex::new(VecDeque::new()), outer_scope: Mutex::new(None) }
    }
}

type Body = unsafe extern "C" fn(env: *mut c_void);

pub struct Task {
    body: Body,
    env: Captures,
    context: Context,
    group: &'static Group,
}

impl Task {
    pub(super) fn run(mut self) {
        CONTEXT.set(self.context);
        unsafe { (self.body)(self.env.as_mut_ptr().cast()) };
        gpu::finish_task();
        LIVE.fetch_sub(1, SeqCst);
        if self.group.unfinished.value.fetch_sub(1, SeqCst) == 1 {
            self.group.unfinished.notify();
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_spawn(group: &'static Group, body: Body, env: *const u8, env_bytes: i64) {
    let mut env = Captures::new(unsafe { abi::slice(env, env_bytes) });
    let context = CONTEXT.get();
    if context.serial {
        unsafe { body(env.as_mut_ptr().cast()) };
        return CONTEXT.set(context);
    }
    gpu::steeple_wait();
    visible::offer_stack();
    LIVE.fetch_add(1, SeqCst);
    group.unfinished.value.fetch_add(1, SeqCst);
    pool::submit(Task { body, env, context, group });
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_open_group() -> &'static Group {
    SPARE.lock().pop().unwrap_or_else(|| Box::leak(Box::new(Group::new())))
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_open_sync() -> &'static Group {
    let group = steeple_open_group();
    *group.outer_scope.lock() = Some(update_context(|context| context.sync_scope = group).sync_scope);
    group
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_current_sync() -> &'static Group {
    CONTEXT.get().sync_scope
}

/// Waits for the group's tasks, and leaves its `sync` statement if it has one.
#[unsafe(no_mangle)]
pub extern "C" fn steeple_join_group(group: &Group) {
    gpu::steeple_wait();
    JOINING.fetch_add(1, Relaxed);
    group.unfinished.wait_for(0);
    JOINING.fetch_sub(1, Relaxed);
    if let Some(outer) = group.outer_scope.lock().take() {
        update_context(|context| context.sync_scope = outer);
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_join_program() {
    steeple_join_group(&PROGRAM);
}

/// Keeps an error for the group's joiner. False if the group has none to catch it.
#[unsafe(no_mangle)]
pub extern "C" fn steeple_task_failed(group: &Group, error: usize) -> bool {
    group.errors.lock().push_back(error);
    !std::ptr::eq(group, &PROGRAM)
}

/// Removes the oldest error of a joined group; null if it has no more.
#[unsafe(no_mangle)]
pub extern "C" fn steeple_take_error(group: &Group) -> usize {
    group.errors.lock().pop_front().unwrap_or(0)
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_close_group(group: &'static Group) {
    SPARE.lock().push(group);
}

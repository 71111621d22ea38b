//! The threads that run a host `forall`.
//!
//! A leader borrows a team for one loop. Each share goes to the same member every time, which keeps its data in
//! that core's cache; the leader takes back any share that has not started when it has finished its own.

use std::ffi::c_void;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use parking_lot::Mutex;

use super::blocking::Watched;
use super::{CONTEXT, Context, start_thread, sweeps};
use crate::gpu;

pub type LoopBody = unsafe extern "C" fn(env: *mut c_void, task: i64, tasks: i64);

const IDLE: u32 = 0;
const ASSIGNED: u32 = 1;
const WORKING: u32 = 2;

struct Job<'a> {
    body: &'a (dyn Fn(usize) + Sync),
    context: Context,
}

#[derive(Default)]
#[repr(align(128))]
struct Member {
    state: Watched,
    /// Valid unless the state is `IDLE`.
    job: AtomicPtr<Job<'static>>,
}

static SPARE_TEAMS: Mutex<Vec<Vec<&'static Member>>> = Mutex::new(Vec::new());

impl Member {
    fn start(share: usize) -> &'static Member {
        let member: &Member = Box::leak(Box::default());
        start_thread(move || {
            loop {
                member.state.wait_for(ASSIGNED);
                if member.state.claim(ASSIGNED, WORKING) {
                    let job = unsafe { &*member.job.load(Relaxed) };
                    CONTEXT.set(job.context);
                    (job.body)(share);
                    gpu::finish_task();
                    member.state.set(IDLE);
                }
            }
        });
        member
    }
}

/// Calls `body` with each of `0..shares`, in parallel unless this task is serial or already within such a call.
pub fn run(shares: usize, body: &(dyn Fn(usize) + Sync)) {
    let context = CONTEXT.get();
    if shares <= 1 || context.serial || context.in_forall {
        return (0..shares).for_each(body);
    }
    gpu::steeple_wait();
    let mut team = SPARE_TEAMS.lock().pop().unwrap_or_default();
    team.extend((team.len() + 1..shares).map(Member::start));
    let members = &team[..shares - 1];

    let job = Job { body, context: Context { in_forall: true, ..context } };
    for member in members {
        member.job.store(std::ptr::from_ref(&job).cast_mut().cast(), Relaxed);
        member.state.set(ASSIGNED);
    }
    CONTEXT.set(job.context);
    body(0);
    for (share, member) in (1..).zip(members) {
        if member.state.claim(ASSIGNED, IDLE) {
            body(share);
        }
    }
    CONTEXT.set(context);
    gpu::steeple_wait();
    members.iter().for_each(|member| member.state.wait_for(IDLE));
    SPARE_TEAMS.lock().push(team);
}

/// `env_bytes` is zero unless the loop could as well run later, in any number of shares, from a copy of `env`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_parallel(body: LoopBody, env: *mut c_void, tasks: i64, env_bytes: i64) {
    if sweeps::defer(body, (env_bytes > 0).then(|| unsafe { crate::abi::slice(env.cast_const().cast(), env_bytes) })) {
        return;
    }
    let env = env as usize;
    run(tasks.max(0) as usize, &move |task| unsafe { body(env as *mut c_void, task as i64, tasks) });
}

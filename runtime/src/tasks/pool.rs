//! The threads that run `begin`, `cobegin` and `coforall` tasks.
//!
//! While a task is queued, some thread is searching: awake, and bound to look at the queue before it runs anything.
//! A searcher that takes a task recruits the next, so every task starts even if all before it block, while short
//! tasks share a few threads.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::blocking::spin_until;
use super::group::Task;
use crate::settings;

struct Pool {
    queue: VecDeque<Task>,
    threads: usize,
    searching: usize,
    sleeping: usize,
}

static POOL: Mutex<Pool> = Mutex::new(Pool { queue: VecDeque::new(), threads: 0, searching: 0, sleeping: 0 });
static RECRUITED: Condvar = Condvar::new();
/// Lets searchers watch the queue without its lock.
static HAS_WORK: AtomicBool = AtomicBool::new(false);

pub fn submit(task: Task) {
    let mut pool = POOL.lock();
    pool.queue.push_back(task);
    recruit(pool);
}

fn recruit(mut pool: MutexGuard<Pool>) {
    HAS_WORK.store(!pool.queue.is_empty(), Relaxed);
    let cores = settings::thread_count();
    if pool.searching >= pool.queue.len().min(cores) {
        return;
    }
    if pool.sleeping > 0 {
        pool.sleeping -= 1;
        pool.searching += 1;
        drop(pool);
        RECRUITED.notify_one();
    } else if pool.searching == 0 || pool.threads < cores {
        pool.threads += 1;
        pool.searching += 1;
        drop(pool);
        super::start_thread(work);
    }
}

fn work() {
    let mut pool = POOL.lock();
    loop {
        if let Some(task) = pool.queue.pop_front() {
            pool.searching -= 1;
            recruit(pool);
            task.run();
            pool = POOL.lock();
            pool.searching += 1;
            continue;
        }
        if pool.searching <= settings::thread_count() {
            drop(pool);
            let saw_work = spin_until(|| HAS_WORK.load(Relaxed));
            pool = POOL.lock();
            if saw_work || !pool.queue.is_empty() {
                continue;
            }
        }
        pool.searching -= 1;
        pool.sleeping += 1;
        // This condition variable never wakes spuriously, so `recruit` has counted this thread again.
        RECRUITED.wait(&mut pool);
    }
}

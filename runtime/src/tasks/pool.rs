//! The threads that run `begin`, `cobegin` and `coforall` tasks.
//!
//! While a task is queued, some thread is searching: awake, and bound to look at the queue before it runs anything.
//! A searcher that takes a task recruits the next, so every task starts even if all before it block, while short
//! tasks share a few threads. Waking a thread takes microseconds, so whoever submits leaves that to a searcher.

use std::cell::Cell;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::blocking::spin_until;
use super::group::Task;
use crate::settings;

/// More would only contend for the queue.
const WANTED_SEARCHERS: usize = 2;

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
    recruit(pool, 1);
}

/// Adds a searcher if there are fewer than `wanted`, and than queued tasks.
fn recruit(mut pool: MutexGuard<Pool>, wanted: usize) {
    if HAS_WORK.load(Relaxed) == pool.queue.is_empty() {
        HAS_WORK.store(!pool.queue.is_empty(), Relaxed);
    }
    if pool.searching >= pool.queue.len().min(wanted) {
        return;
    }
    if pool.sleeping > 0 {
        pool.sleeping -= 1;
        pool.searching += 1;
        drop(pool);
        RECRUITED.notify_one();
    } else if pool.searching == 0 || pool.threads < settings::thread_count() {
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
            recruit(pool, WANTED_SEARCHERS);
            task.run();
            pool = POOL.lock();
            pool.searching += 1;
            continue;
        }
        if pool.searching <= settings::thread_count() {
            drop(pool);
            // Those that lose the race go on watching, and leave the lock to the submitter.
            let won = Cell::new(None);
            let saw_work =
                spin_until(|| HAS_WORK.load(Relaxed) && POOL.try_lock().map(|pool| won.set(Some(pool))).is_some());
            pool = won.take().unwrap_or_else(|| POOL.lock());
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

//! Runs several sweeps of a stencil in one pass over memory.
//!
//! While a time loop defers its sweeps, each is kept with a copy of its captures, and so with the buffers that it had
//! then. Every sweep is cut into the same stretches, each at least as long as the stencil reaches. So a stretch may run
//! once the sweep before has run it and its two neighbours, and every cell is computed once, from the same values.

use std::cell::RefCell;
use std::ops::Range;

use super::team::{self, LoopBody};
use super::{steeple_here, steeple_task_count};
use crate::abi::{Captures, HOST};

/// What a core's own cache is taken to hold.
const CACHE_BYTES: usize = 1 << 20;
/// A shorter stretch is not worth a call.
const LEAST_STRETCH_BYTES: usize = 16 << 10;
/// If even the fewest overflow a core's cache, they may yet fit the shared one.
const LEVELS: Range<usize> = 4..16;

#[derive(Clone, Copy)]
struct Plan {
    stretches: usize,
    tasks: usize,
    /// The sweeps of a pass.
    levels: usize,
}

struct Deferred {
    plan: Plan,
    sweeps: Vec<(LoopBody, Captures)>,
}

thread_local!(static DEFERRED: RefCell<Option<Deferred>> = const { RefCell::new(None) });

impl Plan {
    /// None for two arrays that the caches hold anyway, or that are too few stretches long.
    fn new(cells: usize, cell_bytes: usize, reach: usize, tasks: usize) -> Option<Plan> {
        let length = reach.max(LEAST_STRETCH_BYTES / cell_bytes);
        let stretches = cells / length;
        let in_cache = (CACHE_BYTES / (2 * length * cell_bytes)).saturating_sub(4);
        let levels = in_cache.clamp(LEVELS.start, LEVELS.end).min(stretches / tasks / 2);
        (2 * cells * cell_bytes > tasks * CACHE_BYTES && levels > 1).then_some(Plan { stretches, tasks, levels })
    }

    fn band(&self, task: usize) -> Range<usize> {
        self.stretches * task / self.tasks..self.stretches * (task + 1) / self.tasks
    }

    /// Calls `sweep` with each level below `levels` and each stretch. Each task slides a front through its own band,
    /// where each level stops one stretch further from the other bands. Then the wedges between bands are filled.
    fn run(&self, levels: usize, sweep: &(impl Fn(usize, usize) + Sync)) {
        team::run(self.tasks, &|task| {
            let band = self.band(task);
            let [before, after] = [band.start > 0, band.end < self.stretches].map(usize::from);
            for front in band.start..band.end + levels {
                for level in 0..levels.min(front + 1) {
                    if (band.start + before * level..band.end - after * level).contains(&(front - level)) {
                        sweep(level, front - level);
                    }
                }
            }
        });
        team::run(self.tasks - 1, &|task| {
            let border = self.band(task).end;
            (1..levels).for_each(|level| (border - level..border + level).for_each(|stretch| sweep(level, stretch)));
        });
    }
}

impl Deferred {
    fn catch_up(&mut self) {
        if self.sweeps.is_empty() {
            return;
        }
        let sweeps: Vec<_> = self.sweeps.iter_mut().map(|(body, env)| (*body, env.as_mut_ptr() as usize)).collect();
        let stretches = self.plan.stretches as i64;
        self.plan.run(sweeps.len(), &|level, stretch| {
            let (body, env) = sweeps[level];
            unsafe { body(env as *mut _, stretch as i64, stretches) }
        });
        self.sweeps.clear();
    }
}

/// Whether the loop has been taken over. One with no `env` cannot wait, and the sweeps before it have then been run.
pub fn defer(body: LoopBody, env: Option<&[u8]>) -> bool {
    DEFERRED.with_borrow_mut(|deferred| {
        let Some(deferred) = deferred else { return false };
        deferred.sweeps.extend(env.map(|env| (body, Captures::new(env))));
        if env.is_none() || deferred.sweeps.len() == deferred.plan.levels {
            deferred.catch_up();
        }
        env.is_some()
    })
}

/// Until `steeple_finish_sweeps`, this task's parallel loops have `cells` iterations, each of which depends only on
/// those within `reach` of it in the loop before, and nothing else looks at what they write.
#[unsafe(no_mangle)]
extern "C" fn steeple_defer_sweeps(cells: usize, cell_bytes: usize, reach: usize) {
    if steeple_here() == HOST {
        let plan = Plan::new(cells, cell_bytes, reach, steeple_task_count(cells as i64) as usize);
        DEFERRED.set(plan.map(|plan| Deferred { plan, sweeps: Vec::new() }));
    }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_finish_sweeps() {
    if let Some(mut deferred) = DEFERRED.take() {
        deferred.catch_up();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use parking_lot::Mutex;

    #[test]
    fn each_stretch_runs_once_and_in_step_with_its_neighbours() {
        for (stretches, tasks, levels) in [(4, 1, 2), (8, 2, 2), (24, 3, 4), (31, 3, 5), (100, 7, 3), (9, 2, 1)] {
            let done = Mutex::new(vec![0; stretches]);
            let is_in_step = Mutex::new(true);
            Plan { stretches, tasks, levels }.run(levels, &|level, stretch| {
                let mut done = done.lock();
                let near = &done[stretch.saturating_sub(1)..stretches.min(stretch + 2)];
                *is_in_step.lock() &= done[stretch] == level && near.iter().all(|&it| it == level || it == level + 1);
                done[stretch] += 1;
            });
            assert_eq!((is_in_step.into_inner(), done.into_inner()), (true, vec![levels; stretches]));
        }
    }

    #[test]
    fn only_large_arrays_with_many_stretches_are_tiled() {
        let levels = |cells, reach, tasks| Plan::new(cells, 8, reach, tasks).map(|plan| plan.levels);
        assert_eq!(levels(4096 * 4096, 4097, 16), Some(11));
        assert_eq!(levels(128 * 128, 129, 2), None);
        assert_eq!(levels(3 << 20, 1 << 20, 1), None);
    }
}

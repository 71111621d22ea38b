//! Scans by two launches of one kernel. Each block takes a stretch of the iterations, a tile at a time. The first
//! launch records each stretch's total; the second starts from the totals before its own, and consumes the results.
//!
//! A tile passes through shared memory, so that threads read and write neighbouring positions, yet each folds a run
//! of consecutive ones: the operation need not commute.

use steeple_ir::*;

use super::{Builder, PLANNED_THREADS, SHARED_BYTES, Scratch, Thread, barrier, resident_blocks, shared_memory};
use crate::emit::{Emitter, Operand};
use crate::parallel::parts::{Parts, unflatten, values};

/// Odd, so that the runs start in different banks.
const LONGEST_RUN: u64 = 7;

pub(super) fn run(e: &mut Emitter, builder: &mut Builder, scan: &Scan) {
    let parts = &builder.parts;
    let room = (SHARED_BYTES / e.types().size(parts.state).max(1)).max(2);
    let most_threads = (room / 2).min(PLANNED_THREADS.into());
    let run = (room / most_threads - 1).min(LONGEST_RUN) as i64;
    let scratch = Scratch::declare(e, parts.state);
    let (stretch, is_last_pass) = (e.declare(Type::I64), e.declare(Type::BOOL));

    let body = e.nested(|e| {
        let thread = Thread::query(e, 0);
        let [index, block, threads] = [thread.index, thread.block, thread.block_size].map(|x| e.bind(x.to(Type::I64)));
        let tile = Tile {
            parts,
            values: shared_memory(e, parts.state, most_threads * run as u64),
            totals: shared_memory(e, parts.state, most_threads),
            index,
            threads,
            run,
        };
        let partials = scratch.partials(e);
        parts.run_task(e, |e| {
            let before = parts.identity(e);
            e.counted(is_last_pass.choose(&block, 0), |e, at| parts.combine(e, &before, &e.at(&partials, at)));
            let start = e.variable(block.times(&stretch));
            let end = e.bind(start.plus(&stretch).at_most(&parts.total));
            e.repeat_while(start.below(&end), |e| {
                tile.for_each_slot(e, &start, |e, slot, flat| {
                    let operand = parts.identity(e);
                    e.when(flat.below(&end), |e| {
                        let positions = unflatten(e, flat, &parts.extents);
                        parts.scan_operand(e, scan, &values(&positions), &operand);
                    });
                    e.assign(slot, operand);
                });
                tile.scan_totals(e);
                e.when(&is_last_pass, |e| {
                    tile.scan_runs(e, &before);
                    tile.for_each_slot(e, &start, |e, slot, flat| {
                        e.when(flat.below(&end), |e| {
                            let positions = unflatten(e, flat, &parts.extents);
                            parts.consume(e, scan, &values(&positions), slot);
                        });
                    });
                });
                parts.combine(e, &before, &e.at(&tile.totals, tile.threads.minus(1)));
                e.assign(&start, start.plus(tile.threads.times(run)));
            });
            e.when(is_last_pass.negated().and(tile.index.equals(0)), |e| e.assign(&e.at(&partials, &block), &before));
        });
    });

    let (kernel, threads) = builder.outline(e, &body);
    let threads = e.bind(threads.at_most(most_threads as i64));
    let tiles = e.bind(parts.total.over_up(threads.times(run)));
    let blocks = resident_blocks(e, &kernel, &threads, tiles.clone());
    scratch.allocate(e, &blocks);
    e.assign(&stretch, tiles.over_up(&blocks).times(&threads).times(run));
    let mut pass = |e: &mut Emitter, is_last: bool| {
        e.assign(&is_last_pass, Expr::bool(is_last));
        builder.launch(e, &kernel, [blocks.times(&threads), 1.expr(), 1.expr()], &threads, is_last);
    };
    e.when(blocks.above(1), |e| pass(e, false));
    pass(e, true);
}

struct Tile<'a> {
    parts: &'a Parts<'a>,
    values: Expr,
    /// One for each thread's run.
    totals: Expr,
    index: Expr,
    threads: Expr,
    run: i64,
}

impl Tile<'_> {
    /// Visits this thread's interleaved share of the tile, with each slot's iteration number.
    fn for_each_slot(&self, e: &mut Emitter, start: &Place, visit: impl FnOnce(&mut Emitter, &Place, &Expr)) {
        e.counted(self.run, |e, turn| {
            let slot = e.bind(turn.times(&self.threads).plus(&self.index));
            visit(e, &e.at(&self.values, &slot), &start.plus(&slot));
        });
    }

    fn for_each_in_run(&self, e: &mut Emitter, visit: impl FnOnce(&mut Emitter, &Place)) {
        e.counted(self.run, |e, step| visit(e, &e.at(&self.values, self.index.times(self.run).plus(step))));
    }

    /// Makes each total the fold of the tile up to the end of that thread's run (Hillis and Steele).
    fn scan_totals(&self, e: &mut Emitter) {
        barrier(e);
        let total = self.parts.identity(e);
        self.for_each_in_run(e, |e, value| self.parts.combine(e, &total, value));
        let publish = |e: &mut Emitter| {
            e.assign(&e.at(&self.totals, &self.index), &total);
            barrier(e);
        };
        publish(e);
        let distance = e.variable(1);
        e.repeat_while(distance.below(&self.threads), |e| {
            e.when(self.index.below(&distance).negated(), |e| {
                let earlier = e.variable(e.at(&self.totals, self.index.minus(&distance)));
                self.parts.combine(e, &earlier, &total);
                e.assign(&total, earlier);
            });
            barrier(e);
            publish(e);
            e.assign(&distance, distance.times(2));
        });
    }

    /// Replaces each value with the fold of `before` and the tile up to that value.
    fn scan_runs(&self, e: &mut Emitter, before: &Place) {
        let state = e.variable(before);
        e.when(self.index.above(0), |e| self.parts.combine(e, &state, &e.at(&self.totals, self.index.minus(1))));
        self.for_each_in_run(e, |e, value| {
            self.parts.combine(e, &state, value);
            e.assign(value, &state);
        });
        barrier(e);
    }
}

//! Scans in one pass over memory, by decoupled look-back (Merrill and Garland, 2016).
//!
//! A block takes a tile, which passes through shared memory so that threads read and write neighbouring positions,
//! yet each folds a run of consecutive ones: the operation need not commute.
//!
//! Consecutive tiles form stretches. A block publishes its tile's total, and folds those before it in its stretch; the
//! last publishes the stretch's total. It then finds the nearest earlier stretch that has published a prefix, and
//! appends the totals in between from left to right. That is the same chain of operations whichever stretch it finds,
//! so reals get the same bits on every run. Such a chain over single tiles would be too slow for the memory.

use steeple_ir::*;

use super::{Builder, Scratch, Thread, barrier, shared_memory};
use crate::emit::{Emitter, Operand};
use crate::parallel::parts::{Parts, unflatten, values};

const MOST_THREADS: i64 = 256;
const SHARED_BYTES: i64 = 35 * 1024;
/// Odd, so that the runs start in different banks.
const LONGEST_RUN: i64 = 31;
/// The tiles in a stretch, and the earlier stretches that a block looks at together.
const WINDOW: i64 = 32;
/// The threads' totals are scanned in groups of this many.
const GROUP: i64 = 16;

/// A record is the words of a state, each beside one of these marks in a `U64`. So a reader needs no fence: it
/// has a whole state when all the marks agree.
const NOTHING: i64 = 0;
const TOTAL: i64 = 1;
const PREFIX: i64 = 2;

pub(super) fn run(e: &mut Emitter, builder: &mut Builder, scan: &Scan) {
    let parts = &builder.parts;
    let bytes = e.types().size(parts.state).max(1) as i64;
    let room = (SHARED_BYTES / bytes).max(6);
    let threads = 1 << (room / 3).min(MOST_THREADS).ilog2();
    let run = ((room / threads - 2).max(0) | 1).min(LONGEST_RUN);
    let words = (bytes + 3) / 4;
    let record = e.program.types.array(Type::U64, words as u32);
    let (scratch, is_clearing) = (Scratch::declare(e, record), e.declare(Type::BOOL));
    let (tiles, width) = (e.bind(parts.total.over_up(threads * run)), WINDOW.min(threads / 2));
    let record_count = e.bind(tiles.plus(tiles.over(width)));

    let body = e.nested(|e| {
        let thread = Thread::query(e, 0);
        let origin = e.member(&e.place(builder.grid_origin), 0);
        let records = Records { parts, first: scratch.partials(e), tiles: tiles.clone(), words, width };
        let clear = |e: &mut Emitter| {
            let tile = e.bind(origin.plus(thread.number()));
            e.when(tile.below(&record_count), |e| e.assign(&e.at(&records.first, &tile), Expr::zero(record)));
        };
        e.branch(&is_clearing, clear, |e| {
            let number = e.bind(origin.over(threads).plus(thread.block.to(Type::I64)));
            let tile = Tile {
                parts,
                index: thread.index.clone(),
                values: shared_memory(e, parts.state, (threads * run) as u64),
                totals: shared_memory(e, parts.state, (threads + threads / GROUP) as u64),
                group_totals: shared_memory(e, parts.state, (threads / GROUP + 1) as u64),
                start: e.bind(number.times(threads * run)),
                threads,
                run,
            };
            parts.run_task(e, |e| {
                tile.load(e, scan);
                let total = tile.scan_totals(e);
                let before = records.look_back(e, &tile.index, &number, &total);
                tile.scan_runs(e, &before);
                tile.for_each_slot(e, |e, slot, flat| {
                    e.when(flat.below(&parts.total), |e| {
                        let positions = unflatten(e, flat, &parts.extents);
                        parts.consume(e, scan, &values(&positions), slot);
                    });
                });
            });
        });
    });

    builder.cooperate(threads);
    let (kernel, threads) = builder.outline(e, &body);
    scratch.allocate(e, &record_count);
    let mut pass = |e: &mut Emitter, clears: bool, count: Expr| {
        e.assign(&is_clearing, Expr::bool(clears));
        builder.launch(e, &kernel, [count, 1.expr(), 1.expr()], &threads, !clears);
    };
    e.when(tiles.above(1), |e| pass(e, true, record_count.clone()));
    pass(e, false, tiles.times(&threads));
}

struct Tile<'a> {
    parts: &'a Parts<'a>,
    /// The thread's number in the block, as a `U32`.
    index: Expr,
    values: Expr,
    /// One for each thread's run, with a gap after each group.
    totals: Expr,
    group_totals: Expr,
    /// The number of the tile's first iteration.
    start: Expr,
    threads: i64,
    run: i64,
}

impl Tile<'_> {
    /// Visits this thread's interleaved share of the tile, with each slot's iteration number.
    fn for_each_slot(&self, e: &mut Emitter, visit: impl FnOnce(&mut Emitter, &Place, &Expr)) {
        e.counted(self.run, |e, turn| {
            let slot = e.bind(turn.times(self.threads).plus(self.index.to(Type::I64)));
            visit(e, &e.at(&self.values, &slot), &self.start.plus(&slot));
        });
    }

    fn for_each_in_run(&self, e: &mut Emitter, visit: impl FnOnce(&mut Emitter, &Place)) {
        e.counted(self.run, |e, step| {
            visit(e, &e.at(&self.values, self.index.times(self.run).to(Type::I64).plus(step)))
        });
    }

    /// Only the last tile tests its positions, so that the others have all their loads in flight at once.
    fn load(&self, e: &mut Emitter, scan: &Scan) {
        let parts = self.parts;
        let operand = |e: &mut Emitter, slot: &Place, flat: &Expr| {
            let positions = unflatten(e, flat, &parts.extents);
            parts.scan_operand(e, scan, &values(&positions), slot);
        };
        let partly = |e: &mut Emitter| {
            self.for_each_slot(e, |e, slot, flat| {
                let identity = parts.identity(e);
                e.branch(flat.below(&parts.total), |e| operand(e, slot, flat), |e| e.assign(slot, identity));
            });
        };
        e.branch(self.start.plus(self.threads * self.run).above(&parts.total), partly, |e| {
            self.for_each_slot(e, operand)
        });
        barrier(e);
    }

    fn total_of(&self, e: &Emitter, thread: &Expr) -> Place {
        e.at(&self.totals, thread.plus(thread.over(GROUP)))
    }

    /// Replaces each of some consecutive states with the fold of those before it. Returns the fold of all.
    fn scan_serially(&self, e: &mut Emitter, first: &Place, count: i64) -> Place {
        let (first, total) = (e.address(first), self.parts.identity(e));
        e.counted(count, |e, step| {
            let value = e.variable(e.at(&first, &step));
            e.assign(&e.at(&first, &step), &total);
            self.parts.combine(e, &total, &value);
        });
        total
    }

    /// Finds what precedes each run in its group, and each group in the tile. The first thread gets the tile's total.
    fn scan_totals(&self, e: &mut Emitter) -> Place {
        let total = self.parts.identity(e);
        self.for_each_in_run(e, |e, value| self.parts.combine(e, &total, value));
        e.assign(&self.total_of(e, &self.index), &total);
        barrier(e);
        let groups = (self.threads / GROUP).max(1);
        e.when(self.index.below(groups), |e| {
            let group = self.scan_serially(e, &self.total_of(e, &self.index.times(GROUP)), GROUP.min(self.threads));
            e.assign(&e.at(&self.group_totals, &self.index), group);
        });
        barrier(e);
        e.when(self.index.equals(0), |e| {
            let all = self.scan_serially(e, &e.at(&self.group_totals, 0), groups);
            e.assign(&total, all);
        });
        total
    }

    /// Replaces each value with the fold of `before` and the tile up to that value.
    fn scan_runs(&self, e: &mut Emitter, before: &Place) {
        let state = e.variable(before);
        self.parts.combine(e, &state, &e.at(&self.group_totals, self.index.over(GROUP)));
        self.parts.combine(e, &state, &self.total_of(e, &self.index));
        self.for_each_in_run(e, |e, value| {
            self.parts.combine(e, &state, value);
            e.assign(value, &state);
        });
        barrier(e);
    }
}

/// What the tiles have published, and after that the stretches.
struct Records<'a> {
    parts: &'a Parts<'a>,
    first: Expr,
    tiles: Expr,
    words: i64,
    width: i64,
}

impl Records<'_> {
    /// A variable of `U32`s, and the same bytes as a state.
    fn words(&self, e: &mut Emitter) -> (Place, Place) {
        let (ty, pointer) = (e.program.types.array(Type::U32, self.words as u32), e.reference(self.parts.state));
        let words = e.variable(Expr::zero(ty));
        let address = e.address(&words);
        (words, e.deref(address.cast(pointer)))
    }

    fn word_address(&self, e: &mut Emitter, tile: &Expr, word: &Expr) -> Expr {
        e.address(&e.at(&self.first, tile).index(e.types(), word.clone()))
    }

    fn publish(&self, e: &mut Emitter, tile: &Expr, mark: i64, state: &Place) {
        let (words, as_state) = self.words(e);
        e.assign(&as_state, state);
        e.counted(self.words, |e, word| {
            let marked = words.index(e.types(), word.clone()).to(Type::U64).or(mark << 32);
            let args = vec![self.word_address(e, tile, &word), marked];
            e.intrinsic(Intrinsic::AtomicStore, args, Type::VOID);
        });
    }

    /// Waits until the tile has published something. Returns the mark.
    fn read(&self, e: &mut Emitter, tile: &Expr, state: &Place) -> Place {
        let ((words, as_state), marks) = (self.words(e), e.variable(Expr::int(NOTHING, Type::U32)));
        e.repeat_while(marks.equals(NOTHING), |e| {
            e.assign(&marks, TOTAL | PREFIX);
            e.counted(self.words, |e, word| {
                let args = vec![self.word_address(e, tile, &word)];
                let marked = e.intrinsic(Intrinsic::AtomicLoad, args, Type::U64);
                e.assign(&words.index(e.types(), word), marked.to(Type::U32));
                e.assign(&marks, marks.and(marked.op(BinaryOp::Shr, 32).to(Type::U32)));
            });
        });
        e.assign(state, as_state);
        marks
    }

    /// Returns shared memory that holds the fold of all earlier tiles. `total` is the first thread's.
    fn look_back(&self, e: &mut Emitter, index: &Expr, tile: &Expr, total: &Place) -> Place {
        let Records { parts, width, .. } = *self;
        let (window, is_leader) = (shared_memory(e, parts.state, width as u64), index.equals(0));
        let (stretch, place) = (e.bind(tile.over(width)), e.bind(tile.modulo(width)));
        let (own_record, ends_stretch) = (self.tiles.plus(&stretch), place.equals(width - 1));

        e.when(&is_leader, |e| self.publish(e, tile, TOTAL, total));
        e.when(index.below(width), |e| {
            let (slot, identity, index) = (e.at(&window, index), parts.identity(e), index.to(Type::I64));
            e.branch(
                index.below(&place),
                |e| _ = self.read(e, &tile.minus(&place).plus(&index), &slot),
                |e| e.assign(&slot, identity),
            );
        });
        barrier(e);
        let (within, through) = (parts.identity(e), parts.identity(e));
        e.when(&is_leader, |e| {
            e.counted(width, |e, at| parts.combine(e, &within, &e.at(&window, at)));
            e.assign(&through, &within);
            parts.combine(e, &through, total);
            e.when(&ends_stretch, |e| self.publish(e, &own_record, TOTAL, &through));
        });

        let before = self.fold_stretches(e, index, &stretch, &window);
        e.when(&is_leader, |e| {
            e.when(&ends_stretch, |e| {
                let prefix = e.variable(&before);
                parts.combine(e, &prefix, &through);
                self.publish(e, &own_record, PREFIX, &prefix);
            });
            parts.combine(e, &before, &within);
            e.assign(&e.at(&window, 0), &before);
        });
        barrier(e);
        e.at(&window, 0)
    }

    /// Gives the first thread the fold of this many stretches.
    fn fold_stretches(&self, e: &mut Emitter, index: &Expr, count: &Expr, window: &Expr) -> Place {
        let Records { parts, width, .. } = *self;
        // One more than the latest place in the window that holds a prefix.
        let nearest = shared_memory(e, Type::U32, 1);
        e.when(index.equals(0), |e| e.assign(&e.deref(&nearest), 0));
        let found = e.variable(Expr::int(0, Type::U32));
        e.repeat_while(found.equals(0).and(count.above(0)), |e| {
            barrier(e);
            let earlier = e.bind(count.minus(width).plus(index.to(Type::I64)));
            e.when(index.below(width).and(earlier.above(-1)), |e| {
                let mark = self.read(e, &self.tiles.plus(&earlier), &e.at(window, index));
                let args = vec![nearest.clone(), index.plus(1)];
                e.when(mark.equals(PREFIX), |e| _ = e.intrinsic(Intrinsic::AtomicMax, args, Type::VOID));
            });
            barrier(e);
            e.assign(&found, e.deref(&nearest));
        });
        let state = parts.identity(e);
        e.when(index.equals(0).and(count.above(0)), |e| {
            e.assign(&state, e.at(window, found.minus(1)));
            e.repeat_while(found.below(width), |e| {
                parts.combine(e, &state, &e.at(window, &found));
                e.assign(&found, found.plus(1));
            });
        });
        state
    }
}

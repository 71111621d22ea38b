//! Block and register tiles for an inner loop that reads some elements by row and others by column, as a matrix
//! product does.
//!
//! A thread runs a rectangle of iterations together, and the block stages a few turns' elements at a time, fetching
//! the next while it works. Each iteration takes its own turns in order, so no sum is regrouped. Beyond the loop's
//! edges a thread repeats the last row or column, up to the end of the inner loop, before which nothing has effects.

use std::slice;

use steeple_ir::*;

use super::interleave::Iteration;
use super::launch_test::LaunchTest;
use super::statements::{assigned_outside, block_may_leave, has_effects, has_loops, size};
use super::survey::Survey;
use super::tile::{self, Buffer, Side, Staged, Tile, stage_loads, with_staged};
use super::{Builder, barrier};
use crate::emit::{Emitter, Operand};
use crate::parallel::hoist::Region;

/// The threads form a square of this side.
const SIDE: i64 = 16;
const WIDEST_LOAD: i64 = 16;
const SHARED_BYTES: i64 = 44 * 1024;
/// The most nodes in a turn for the larger rectangles and for any, and in the rest of the body.
const LIGHT_TURN: usize = 60;
const HEAVY_TURN: usize = 200;
const LARGEST_REST: usize = 400;
/// A block is several times as quick as untiled threads, so fewer tiles than the device has processors are enough.
const LEAST_TILES: i64 = 16;
const LEAST_EXTENT: i64 = 32;

pub struct Plan {
    row_axis: usize,
    /// The inner loop's place in the body.
    at: usize,
    staged: Vec<Staged>,
    /// The inner loop's body, reading the staged elements.
    turn: Block,
    count: Expr,
    /// The rows and columns of a thread's rectangle.
    rectangle: [i64; 2],
    /// How many turns are staged at once.
    depth: i64,
    pub test: LaunchTest,
}

pub fn plan(e: &mut Emitter, survey: &Survey, regions: &[Region], parallel: &Parallel, total: &Expr) -> Option<Plan> {
    let at = parallel.body.iter().position(|stmt| has_loops(slice::from_ref(stmt)))?;
    let Stmt::Counted { position: inner, body, .. } = &parallel.body[at] else { return None };
    let (count, through) = (survey.extents.get(inner)?, &parallel.body[..=at]);
    let is_pure = !(has_effects(through) || block_may_leave(through) || block_may_leave(body) || has_loops(body));
    (is_pure && size(&parallel.body) - size(body) <= LARGEST_REST).then_some(())?;
    let carried: u64 = assigned_outside(body).iter().map(|&local| e.types().size(e.place(local).ty)).sum();

    let (columns, others) = parallel.axes.split_last()?;
    others.iter().enumerate().rev().find_map(|(row_axis, rows)| {
        let mut test = LaunchTest::default();
        let staged = stage_loads(e, survey, regions, &mut test, |access, offset| {
            let is_shared = offset.depends_on(rows.position) != offset.depends_on(columns.position);
            access.loops == [*inner] && offset.depends_on(*inner) && is_shared
        });
        let by_row = staged.iter().filter(|load| load.offset.depends_on(rows.position)).count();
        (1..staged.len()).contains(&by_row).then_some(())?;
        let turn = with_staged(e, survey, &staged, body);
        let widest = staged.iter().map(|load| load.bytes).max()?.max(carried as i64);
        let rectangle = match (widest, size(&turn)) {
            (..=4, ..=LIGHT_TURN) => [8, 8],
            (..=8, ..=LIGHT_TURN) => [8, 4],
            (..=16, ..=HEAVY_TURN) => [4, 4],
            _ => return None,
        };
        let length = |load: &Staged| SIDE * rectangle[usize::from(load.offset.depends_on(columns.position))];
        let turn_bytes: i64 = staged.iter().map(|load| (length(load) + padding(load)) * load.bytes).sum();
        let depth = [16, 8, 4]
            .into_iter()
            .find(|&depth| 2 * depth * turn_bytes <= SHARED_BYTES && (depth <= 8 || size(&turn) <= LIGHT_TURN / 3))?;
        test.require(rows.extent.at_most(&columns.extent).above(LEAST_EXTENT - 1));
        test.require(total.above(LEAST_TILES * SIDE * SIDE * rectangle[0] * rectangle[1] - 1));
        count.as_int().is_none_or(|count| count >= depth).then_some(())?;
        test.require(count.above(depth - 1));
        Some(Plan { row_axis, at, staged, turn, count: count.clone(), rectangle, depth, test })
    })
}

/// Keeps rows aligned for the widest load, and spreads the stores of a transposing fetch over the banks.
fn padding(load: &Staged) -> i64 {
    1 << (WIDEST_LOAD / load.bytes).clamp(1, 4).ilog2()
}

/// A thread's rows or columns: short runs, so that each is one load and a warp's loads meet in no bank.
struct Share {
    /// The steps along the tile's side to the first, as a `U32`, and from there to each.
    first: Expr,
    beyond: Vec<i64>,
}

impl Share {
    fn new(e: &mut Emitter, thread: Expr, count: i64, run: i64) -> Share {
        Share {
            first: e.bind(thread.times(run)),
            beyond: (0..count).map(|at| at / run * run * SIDE + at % run).collect(),
        }
    }

    fn steps(&self, index: usize) -> Expr {
        self.first.plus(self.beyond[index])
    }
}

/// One iteration of a thread's rectangle.
struct Cell {
    /// Its row and column there.
    index: [usize; 2],
    iteration: Iteration,
}

pub(super) fn run(e: &mut Emitter, builder: &mut Builder, plan: &Plan) {
    let Parallel { axes, body, .. } = builder.parts.parallel;
    let Stmt::Counted { position: inner, body: unstaged, .. } = &body[plan.at] else { return };
    // One block with registers to spare beats two without.
    builder.resident_blocks = Some(1);
    tile::launch(e, builder, plan.row_axis, plan.rectangle.map(|count| count * SIDE), SIDE * SIDE, |e, tile| {
        // A warp takes four threads' rows and eight threads' columns.
        let (warp, lane) = (tile.thread.over(32), tile.thread.modulo(32));
        let threads = [warp.over(2).times(4).plus(lane.over(8)), warp.modulo(2).times(8).plus(lane.modulo(8))];
        let run = plan.staged.iter().map(padding).min().unwrap_or(1);
        let shares = [0, 1].map(|side| Share::new(e, threads[side].clone(), plan.rectangle[side], run));
        let ([rows, columns], mut cells) = (plan.rectangle.map(|count| count as usize), Vec::new());
        for column in 0..columns {
            // Down one column and up the next, so that each operation reuses an operand of the one before.
            for row in (0..rows).map(|row| if column % 2 == 0 { row } else { rows - 1 - row }) {
                let at = [tile.rows.clamped(&shares[0].steps(row)), tile.columns.clamped(&shares[1].steps(column))];
                let mut iteration = Iteration::new(e, axes, &tile.positions(&at[0], &at[1]));
                iteration.emit(e, &body[..plan.at]);
                cells.push(Cell { index: [row, column], iteration });
            }
        }
        let staged_turns = e.bind(plan.count.and(-plan.depth));
        Turns { plan, tile, shares: &shares, cells: &cells, inner: *inner }.run_staged(e, &staged_turns);
        e.counted(plan.count.minus(&staged_turns), |e, turn| {
            let position = e.define(staged_turns.plus(turn));
            cells.iter().for_each(|cell| cell.at_turn(*inner, position).emit(e, unstaged));
        });
        for Cell { index: [row, column], iteration } in &mut cells {
            let is_inside =
                tile.rows.contains(&shares[0].steps(*row)).and(tile.columns.contains(&shares[1].steps(*column)));
            e.when(is_inside, |e| iteration.emit(e, &body[plan.at + 1..]));
        }
    });
}

impl Cell {
    fn at_turn(&self, inner: Local, position: Local) -> Iteration {
        let mut iteration = self.iteration.clone();
        iteration.names.locals.insert(inner, position);
        iteration
    }
}

struct Turns<'a> {
    plan: &'a Plan,
    tile: &'a Tile,
    shares: &'a [Share; 2],
    cells: &'a [Cell],
    inner: Local,
}

impl Turns<'_> {
    /// 0 for a load by row, and 1 for one by column.
    fn side_of(&self, load: &Staged) -> usize {
        usize::from(load.offset.depends_on(self.tile.columns.position))
    }

    /// Runs a positive multiple of the depth, with two halves of each buffer in use by turns.
    fn run_staged(&self, e: &mut Emitter, count: &Expr) {
        let Turns { plan, tile, .. } = *self;
        let turns = Side { position: self.inner, start: 0.expr(), length: plan.depth, extent: None };
        let buffer = |load| {
            let across = [&tile.rows, &tile.columns][self.side_of(load)];
            Buffer::new(e, tile, load, [&turns, across], padding(load), 2)
        };
        let buffers: Vec<_> = plan.staged.iter().map(buffer).collect();
        let fetch = |e: &mut Emitter, turn: &Expr| -> Vec<Vec<_>> {
            let pairs = plan.staged.iter().zip(&buffers);
            pairs.map(|(load, buffer)| buffer.fetch(e, &turn.times(&load.offset.terms[&self.inner]))).collect()
        };
        let fetched = fetch(e, &0.expr());
        e.counted(count.over(plan.depth), |e, round| {
            let (first, half) = (e.bind(round.times(plan.depth)), e.bind(round.to(Type::U32).and(1).times(plan.depth)));
            buffers.iter().zip(&fetched).for_each(|(buffer, values)| buffer.store(e, &half, values));
            // Before the barrier, or an assembler that is short of registers would put these loads off to the end.
            let next = e.bind(first.plus(plan.depth).at_most(count.minus(plan.depth)));
            fetched.concat().iter().zip(fetch(e, &next).concat()).for_each(|(held, value)| e.assign(held, value));
            barrier(e);
            (0..plan.depth).for_each(|step| self.run_one(e, &buffers, &first, &half, step));
        });
    }

    fn run_one(&self, e: &mut Emitter, buffers: &[Buffer], first: &Expr, half: &Expr, step: i64) {
        let position = e.define(first.plus(step));
        let mut elements = Vec::new();
        for (load, buffer) in self.plan.staged.iter().zip(buffers) {
            let Share { first, beyond } = &self.shares[self.side_of(load)];
            let read = |&beyond: &i64| e.define(buffer.element(e, [half, first], [step, beyond]).load());
            elements.push(Vec::from_iter(beyond.iter().map(read)));
        }
        for cell in self.cells {
            let mut iteration = cell.at_turn(self.inner, position);
            for (load, locals) in self.plan.staged.iter().zip(&elements) {
                iteration.names.locals.insert(load.element, locals[cell.index[self.side_of(load)]]);
            }
            iteration.emit(e, &self.plan.turn);
        }
    }
}

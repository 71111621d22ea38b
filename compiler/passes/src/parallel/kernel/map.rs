//! A kernel with no accumulators: a thread for each iteration, or for each few.

use steeple_ir::*;

use super::interleave::{Iteration, streamed_bytes};
use super::statements::{assigned_outside, breaks_out, halts, has_effects, has_loops, size};
use super::survey::{Survey, Use};
use super::{Builder, Thread, WARP, interleave};
use crate::emit::{Emitter, Operand, product};
use crate::parallel::parts::{Parts, unflatten, values};

/// A thread should have this many bytes on their way from memory, or to it.
const BYTES_IN_FLIGHT: u64 = 16;
/// The most nodes in a body that does little but store.
pub const FILL: usize = 40;
/// A smaller loop needs all the threads that it can get.
const LEAST_BATCHED: i64 = 1 << 18;
const LONG_ROW: i64 = 128;
/// In one dimension, the iterations of a batch lie this far apart.
const SPACING: i64 = 256;

pub fn wanted_batch(e: &Emitter, survey: &Survey, parallel: &Parallel) -> i64 {
    let [loaded, stored] = [Use::Load, Use::Store].map(|kind| streamed_bytes(e, survey, kind));
    let only_fills = loaded == 0 && size(&parallel.body) <= FILL;
    match if only_fills { stored } else { loaded } {
        1..=2 => 8,
        3..BYTES_IN_FLIGHT => 4,
        _ => 1,
    }
}

pub(super) fn run(e: &mut Emitter, builder: &mut Builder, batch: i64, fits_block: bool) {
    let parts = &builder.parts;
    let GpuAttributes { block_size, iterations_per_thread, .. } = &parts.parallel.gpu;
    // Code that chooses its block size or knows of its threads expects iterations in row order along x.
    let is_flat = block_size.is_some() || builder.captures.effects.knows_threads;
    // The axes beyond the last two share z.
    let (outer, inner) = parts.extents.split_at(parts.extents.len().saturating_sub(2));
    let mut extents: Vec<_> = match iterations_per_thread {
        Some((count, _)) => vec![e.bind(parts.total.over_up(count))],
        None if is_flat => vec![parts.total.clone()],
        None => inner.iter().rev().cloned().chain((!outer.is_empty()).then(|| e.bind(product(outer)))).collect(),
    };
    let batch = (batch > 1).then(|| Batch::new(e, batch, &parts.total, &mut extents));
    let body = e.nested(|e| {
        let origin = e.place(builder.grid_origin);
        let (mut coordinates, mut is_inside) = (Vec::new(), Expr::bool(true));
        for (axis, extent) in extents.iter().enumerate() {
            let number = Thread::query(e, axis).number();
            coordinates.push(e.bind(e.member(&origin, axis).plus(number)));
            is_inside = is_inside.and(coordinates[axis].below(extent));
        }
        let inside = e.nested(|e| {
            parts.run_task(e, |e| match iterations_per_thread {
                Some((count, is_cyclic)) => e.counted(count, |e, turn| {
                    let thread = &coordinates[0];
                    let flat =
                        if *is_cyclic { turn.times(&extents[0]).plus(thread) } else { thread.times(count).plus(turn) };
                    e.when(flat.below(&parts.total), |e| iterate_flat(e, parts, &flat));
                }),
                None if is_flat => iterate_flat(e, parts, &coordinates[0]),
                None => {
                    let mut positions = coordinates.get(2).map_or(Vec::new(), |z| values(&unflatten(e, z, outer)));
                    positions.extend(coordinates.iter().take(2).rev().cloned());
                    match &batch {
                        Some(batch) => batch.iterate(e, parts, positions),
                        None => parts.iterate(e, &positions),
                    }
                }
            });
        });
        // With no test, the assembler sees that a warp's lanes stay together.
        if parts.parallel.gpu.is_scheduled { e.extend(inside) } else { e.when(is_inside, |e| e.extend(inside)) }
    });
    let (kernel, mut threads) = builder.outline(e, &body);
    if fits_block {
        threads = e.runtime("steeple_fit_block", vec![kernel.handle(), product(&extents)], Type::I64);
    }
    let extents = [0, 1, 2].map(|axis| extents.get(axis).cloned().unwrap_or(1.expr()));
    // Inner loops find more in the cache when a block is square; memory prefers long rows.
    builder.row_threads = if batch.is_none() && has_loops(&builder.parts.parallel.body) { WARP } else { LONG_ROW };
    builder.launch(e, &kernel, extents, &threads, true);
}

fn iterate_flat(e: &mut Emitter, parts: &Parts, flat: &Expr) {
    let positions = unflatten(e, flat, &parts.extents);
    parts.iterate(e, &values(&positions));
}

/// A thread's iterations: in consecutive rows, where a stencil's loads coincide, or else spaced along the only axis.
struct Batch {
    size: i64,
    /// The size, or 1 if the launch is small.
    taken: Expr,
    spacing: i64,
}

impl Batch {
    /// Reduces the number of threads along one axis of the grid.
    fn new(e: &mut Emitter, size: i64, total: &Expr, extents: &mut [Expr]) -> Batch {
        let (axis, spacing) = if extents.len() > 1 { (1, 1) } else { (0, SPACING) };
        let taken = e.bind(total.below(LEAST_BATCHED).choose(1, size));
        extents[axis] = e.bind(extents[axis].over_up(taken.times(spacing)).times(spacing));
        Batch { size, taken, spacing }
    }

    fn iterate(&self, e: &mut Emitter, parts: &Parts, threads: Vec<Expr>) {
        let axis = threads.len().saturating_sub(2);
        let (thread, extent) = (&threads[axis], &parts.extents[axis]);
        let first = e.bind(thread.and(-self.spacing).times(&self.taken).plus(thread.and(self.spacing - 1)));
        let at = |position: Expr| {
            let mut positions = threads.clone();
            positions[axis] = position;
            positions
        };
        let whole: Vec<_> = (0..self.size).map(|turn| at(first.plus(turn * self.spacing))).collect();
        let is_whole = self.taken.above(1).and(first.plus((self.size - 1) * self.spacing).below(extent));
        let one_by_one = |e: &mut Emitter| {
            let (position, end) =
                (e.variable(&first), e.bind(first.plus(self.taken.times(self.spacing)).at_most(extent)));
            e.repeat_while(position.below(end), |e| {
                parts.iterate(e, &at(position.expr()));
                e.assign(&position, position.plus(self.spacing));
            });
        };
        let Some((before, condition, usual)) = usual_path(&parts.parallel.body) else {
            return e.branch(is_whole, |e| interleave::run_at(e, parts.parallel, &whole), one_by_one);
        };
        let is_usual = e.variable(is_whole);
        e.when(&is_usual, |e| {
            let mut iterations: Vec<_> = whole.iter().map(|at| Iteration::new(e, &parts.parallel.axes, at)).collect();
            let tests = [before, &[Stmt::Assign(is_usual.clone(), is_usual.and(condition))]].concat();
            interleave::run(e, &tests, &mut iterations);
            e.when(&is_usual, |e| interleave::run(e, usual, &mut iterations));
        });
        e.when(is_usual.negated(), one_by_one);
    }
}

/// For a body that is mostly one side of a final branch, as when a stencil leaves out the boundary: the statements
/// before the branch, which may safely run twice, the condition for that side, and the side.
fn usual_path(body: &[Stmt]) -> Option<(&[Stmt], Expr, &[Stmt])> {
    let (Stmt::If { condition, then, otherwise }, before) = body.split_last()? else { return None };
    let (condition, usual) =
        if size(then) >= size(otherwise) { (condition.clone(), then) } else { (condition.negated(), otherwise) };
    let can_repeat = !(has_effects(before) || breaks_out(before)) && assigned_outside(before).is_empty();
    (can_repeat && !halts(usual)).then_some((before, condition, usual))
}

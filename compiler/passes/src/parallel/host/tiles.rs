//! Walks a loop tile by tile when an access runs down the columns, so that each cache line is used up while it is near.

use steeple_ir::*;

use crate::emit::{Emitter, Operand};
use crate::parallel::kernel::interleave::Iteration;
use crate::parallel::kernel::survey::Survey;

/// Few columns, since the lines of a column may all compete for one set of the cache.
const SIDES: [i64; 2] = [64, 16];

/// The axis to tile together with the last.
pub fn row_axis(survey: &Survey, parallel: &Parallel) -> Option<usize> {
    let (columns, others) = parallel.axes.split_last()?;
    let is_across = |rows: &Axis| {
        survey.linear_accesses().any(|(access, offset)| {
            let is_strided = offset.depends_on(columns.position) && !offset.is_contiguous_in(columns.position);
            access.loops.is_empty() && is_strided && offset.is_contiguous_in(rows.position)
        })
    };
    others.iter().rposition(is_across).filter(|_| !survey.is_partial && !survey.communicates)
}

/// A loop whose iterations are the tiles.
pub fn tiled(e: &mut Emitter, parallel: &Parallel, row_axis: usize) -> Parallel {
    let tiled_axes = [row_axis, parallel.axes.len() - 1];
    let mut outer = parallel.clone();
    for (axis, side) in tiled_axes.into_iter().zip(SIDES) {
        outer.axes[axis].extent = e.bind(parallel.axes[axis].extent.over_up(side));
    }
    outer.body = e.nested(|e| {
        let mut positions: Vec<_> = parallel.axes.iter().map(|axis| e.place(axis.position).load()).collect();
        let mut counts = Vec::new();
        for (axis, side) in tiled_axes.into_iter().zip(SIDES) {
            positions[axis] = e.bind(positions[axis].times(side));
            counts.push(e.bind(parallel.axes[axis].extent.minus(&positions[axis]).at_most(side)));
        }
        e.counted_nest(&counts, |e, steps| {
            tiled_axes.into_iter().zip(steps).for_each(|(axis, step)| positions[axis] = positions[axis].plus(step));
            Iteration::new(e, &parallel.axes, &positions).emit(e, &parallel.body);
        });
    });
    outer
}

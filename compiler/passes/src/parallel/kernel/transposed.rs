//! Loads that run across the threads' axis go through a square tile in shared memory, so that every access to global
//! memory is to neighbouring elements.

use steeple_ir::*;

use super::interleave::Iteration;
use super::launch_test::LaunchTest;
use super::survey::Survey;
use super::tile::{self, Buffer, Staged, stage_loads, with_staged};
use super::{Builder, barrier};
use crate::emit::{Emitter, Operand};
use crate::parallel::hoist::Region;

/// The most bytes that an iteration stages: in the larger tile, and at all.
const FEW_BYTES: i64 = 4;
const MOST_BYTES: i64 = 32;
/// Tiles of a thinner loop are mostly empty, and the cache serves it well.
const LEAST_EXTENT: i64 = 16;

pub struct Plan {
    row_axis: usize,
    staged: Vec<Staged>,
    body: Block,
    pub test: LaunchTest,
}

pub fn plan(e: &mut Emitter, survey: &Survey, regions: &[Region], parallel: &Parallel) -> Option<Plan> {
    let (columns, others) = parallel.axes.split_last()?;
    others.iter().enumerate().rev().find_map(|(row_axis, rows)| {
        let mut test = LaunchTest::default();
        let staged = stage_loads(e, survey, regions, &mut test, |access, offset| {
            let is_across = offset.depends_on(columns.position) && !offset.is_contiguous_in(columns.position);
            access.loops.is_empty() && is_across && offset.is_contiguous_in(rows.position)
        });
        (1..=MOST_BYTES).contains(&staged.iter().map(|load| load.bytes).sum()).then_some(())?;
        test.require(rows.extent.at_most(&columns.extent).above(LEAST_EXTENT - 1));
        Some(Plan { row_axis, body: with_staged(e, survey, &staged, &parallel.body), staged, test })
    })
}

pub(super) fn run(e: &mut Emitter, builder: &mut Builder, plan: &Plan) {
    let bytes: i64 = plan.staged.iter().map(|load| load.bytes).sum();
    let (side, threads) = if bytes <= FEW_BYTES { (64, 512) } else { (32, 256) };
    let axes = &builder.parts.parallel.axes;
    tile::launch(e, builder, plan.row_axis, [side, side], threads, |e, tile| {
        let (sides, zero) = ([&tile.rows, &tile.columns], Expr::int(0, Type::U32));
        // One element of padding puts the elements of a column in different banks.
        let buffers: Vec<_> = plan.staged.iter().map(|load| Buffer::new(e, tile, load, sides, 1, 1)).collect();
        let fetched: Vec<_> = buffers.iter().map(|buffer| buffer.fetch(e, &0.expr())).collect();
        buffers.iter().zip(fetched).for_each(|(buffer, values)| buffer.store(e, &zero, &values));
        barrier(e);
        let column = tile.thread.modulo(side);
        e.counted(side * side / threads, |e, turn| {
            let row = e.bind(turn.to(Type::U32).times(threads / side).plus(tile.thread.over(side)));
            e.when(tile.rows.contains(&row).and(tile.columns.contains(&column)), |e| {
                let positions = tile.positions(&tile.rows.at(&row), &tile.columns.at(&column));
                let mut iteration = Iteration::new(e, axes, &positions);
                for (load, buffer) in plan.staged.iter().zip(&buffers) {
                    let element = buffer.element(e, [&row, &column], [0, 0]);
                    iteration.names.locals.insert(load.element, e.define(element.load()));
                }
                iteration.emit(e, &plan.body);
            });
        });
    });
}

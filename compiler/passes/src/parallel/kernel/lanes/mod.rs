//! Gives each iteration a group of lanes, which share out the loops nested in it.
//!
//! All lanes of a group compute the body's locals, and the first alone makes its effects. For parallel loops the host
//! sizes the group at each launch, from one lane to a whole block. All threads of a block reach every shuffle and
//! barrier: groups past the last iteration idle through.

mod group;
mod split;
mod team;

use std::slice;

use rustc_hash::FxHashMap;
use steeple_ir::*;

use self::split::Split;
use super::WARP;
use super::launch_test::LaunchTest;
use super::statements::{assigned_outside, breaks_out, has_effects, has_loops};
use super::survey::Survey;
use crate::emit::{Emitter, Operand, product};
use crate::parallel::access::holds_pointers;
use crate::parallel::hoist::Region;

pub use self::group::spread;

pub const LARGEST_BLOCK: i64 = 512;
/// The turns of a serial loop that a group takes at once.
const ROUND: i64 = 32;
/// A lane should have this many iterations, and has as many in flight.
const BATCH: i64 = 4;
/// About as many threads as keep a large GPU busy.
const ENOUGH_THREADS: i64 = 1 << 18;
/// So few threads that run down columns wait for memory most of the time.
const FEW_COLUMNS: i64 = 1 << 15;
/// For all nested reductions together, since each has a slot of shared memory for every thread.
const MOST_STATE_BYTES: u64 = 64;

#[derive(Default)]
pub struct Plan {
    /// The serial loops that are shared out, by their positions.
    splits: FxHashMap<Local, Split>,
    /// An invariant `I64`, to be rounded down to a power of two.
    lanes: Option<Expr>,
    runs_down_columns: bool,
    pub test: LaunchTest,
}

/// How the first loop that is shared out reads memory.
struct Shape {
    /// About how many turns it takes, as an invariant `I64`.
    length: Expr,
    /// Its turns are closer together in memory than the iterations around it are.
    runs_along_rows: bool,
    /// The other way round.
    runs_down_columns: bool,
}

/// A plan for parallel loops, which suits any size.
pub fn plan(e: &Emitter, survey: &Survey, regions: &[Region], outer: &Parallel, total: &Expr) -> Option<Plan> {
    let plan = Plan::default();
    let Shape { length, runs_along_rows, runs_down_columns } = plan.shape(e, survey, regions, outer, total)?;
    // Beyond a warp along a row, or one lane elsewhere, more lanes serve only to fill the device.
    let most = ENOUGH_THREADS.over(total.at_least(1)).at_least(if runs_along_rows { WARP } else { 1 });
    let lanes = Some(length.over(BATCH).at_most(most).at_most(LARGEST_BLOCK).at_least(1));
    Some(Plan { lanes, runs_down_columns, ..plan })
}

/// A plan that shares out serial loops too. Assumes that the regions are disjoint.
pub fn plan_serial(
    e: &mut Emitter,
    survey: &Survey,
    regions: &[Region],
    outer: &Parallel,
    total: &Expr,
) -> Option<Plan> {
    let mut plan = Plan::default();
    plan.split_loops(e, survey, outer, &outer.body);
    let shape = plan.shape(e, survey, regions, outer, total)?;
    if !shape.runs_along_rows {
        shape.runs_down_columns.then_some(())?;
        plan.test.require(total.below(FEW_COLUMNS));
    }
    plan.test.require(shape.length.above(ROUND - 1));
    (!plan.splits.is_empty() && shape.length.as_int().is_none_or(|length| length >= ROUND)).then_some(plan)
}

fn is_plain(e: &Emitter, local: Local) -> bool {
    !holds_pointers(e.types(), e.place(local).ty)
}

fn is_accumulator(outer: &Parallel, local: Local) -> bool {
    outer.reductions.iter().any(|fold| fold.accumulator == local)
}

/// Whether one lane must run the statement for its group.
fn is_for_leader(outer: &Parallel, stmt: &Stmt) -> bool {
    let stmt = slice::from_ref(stmt);
    has_effects(stmt) || assigned_outside(stmt).into_iter().any(|local| is_accumulator(outer, local))
}

impl Plan {
    /// Every lane visits every lane's terms, so there are only enough lanes to fill a sector of memory with them.
    fn serial_lanes(&self, e: &Emitter) -> i64 {
        let terms = self.splits.values().flat_map(|split| &split.terms);
        if terms.into_iter().any(|&term| e.types().size(e.place(term).ty) > 4) { 4 } else { 8 }
    }

    fn split_loops(&mut self, e: &mut Emitter, survey: &Survey, outer: &Parallel, block: &[Stmt]) {
        for stmt in block {
            match stmt {
                Stmt::Counted { body, .. } if has_loops(body) => self.split_loops(e, survey, outer, body),
                Stmt::Counted { position, count, body, .. } => {
                    let axis = Axis { position: *position, extent: count.clone() };
                    self.splits.extend(Split::of(e, survey, outer, axis, body).map(|split| (*position, split)));
                }
                _ => {}
            }
        }
    }

    fn shape(&self, e: &Emitter, survey: &Survey, regions: &[Region], outer: &Parallel, total: &Expr) -> Option<Shape> {
        let mut nested = Vec::new();
        let is_simple =
            !(survey.is_partial || survey.communicates) && outer.start.is_empty() && outer.finish.is_empty();
        (is_simple && self.can_share(e, survey, outer, &outer.body, true, &mut nested)).then_some(())?;
        let results = nested.iter().flat_map(|nested| &nested.reductions).map(|fold| e.place(fold.result).ty);
        (results.map(|ty| e.types().size(ty).next_multiple_of(8)).sum::<u64>() <= MOST_STATE_BYTES).then_some(())?;
        let (axes, across) = (&nested.first()?.axes, outer.axes.last()?.position);
        let along = axes.last()?.position;
        let inside = || survey.linear_accesses().filter(|(access, _)| access.loops.contains(&along));
        let moves =
            |variable: &Local| *variable == across || !survey.extents.contains_key(variable) && *variable != along;
        let rows: Vec<_> =
            inside().filter(|(_, at)| at.is_contiguous_in(along) && at.terms.keys().any(moves)).collect();
        let columns = inside().filter(|(_, at)| at.is_contiguous_in(across) && at.depends_on(along)).count();

        let strided = || {
            inside().filter(|(_, at)| at.depends_on(along) && !at.is_contiguous_in(along) && at.terms.keys().any(moves))
        };
        let runs_down_columns = if rows.is_empty() { strided().next().is_some() } else { columns >= rows.len() };

        let extents: Option<Vec<_>> = axes.iter().map(|axis| survey.extents.get(&axis.position).cloned()).collect();
        let length = extents.map(|extents| product(&extents)).or_else(|| {
            // Rows of differing lengths probably divide the array that they run along.
            let (row, _) = rows.first().copied().or_else(|| strided().next())?;
            let region = regions.iter().find(|region| row.address.region == region.pointer)?;
            let element = e.size_of(e.deref(e.place(region.pointer)).ty).at_least(1);
            Some(region.extent[1].minus(&region.extent[0]).over(element).over(total.at_least(1)))
        })?;
        Some(Shape { length, runs_along_rows: rows.len() > columns, runs_down_columns })
    }

    fn is_shared_out(&self, stmt: &Stmt) -> bool {
        match stmt {
            Stmt::Parallel(_) => true,
            Stmt::Counted { position, body, .. } => {
                self.splits.contains_key(position) || body.iter().any(|stmt| self.is_shared_out(stmt))
            }
            _ => false,
        }
    }

    /// Cuts the body after the last statement that lanes share out.
    fn split_tail<'a>(&self, body: &'a [Stmt], is_whole_body: bool) -> (&'a [Stmt], &'a [Stmt]) {
        let last = body.iter().rposition(|stmt| !is_whole_body || self.is_shared_out(stmt));
        body.split_at(last.map_or(0, |last| last + 1))
    }

    /// Lists the loops that are shared out in `found`.
    fn can_share<'a>(
        &'a self,
        e: &Emitter,
        survey: &Survey,
        outer: &Parallel,
        body: &'a [Stmt],
        is_whole_body: bool,
        found: &mut Vec<&'a Parallel>,
    ) -> bool {
        let (head, tail) = self.split_tail(body, is_whole_body);
        let mut can_run = |stmt: &'a Stmt| {
            let mut assigned = assigned_outside(slice::from_ref(stmt));
            match stmt {
                Stmt::Parallel(nested) => {
                    found.push(nested);
                    nested.reductions.iter().for_each(|fold| _ = assigned.remove(&fold.result));
                    let is_simple = nested.scan.is_none() && nested.start.is_empty() && nested.finish.is_empty();
                    is_simple && assigned.is_empty() && nested.reductions.iter().all(|fold| is_plain(e, fold.result))
                }
                Stmt::Counted { position, .. } if let Some(split) = self.splits.get(position) => {
                    found.push(&split.independent);
                    true
                }
                Stmt::Counted { position, body, .. } if self.is_shared_out(stmt) => {
                    survey.extents.contains_key(position) && self.can_share(e, survey, outer, body, false, found)
                }
                // Any other loop would leave lanes idle.
                _ if has_loops(slice::from_ref(stmt)) => false,
                _ => !is_for_leader(outer, stmt) || assigned.into_iter().all(|local| is_accumulator(outer, local)),
            }
        };
        !breaks_out(body) && !has_loops(tail) && head.iter().all(&mut can_run)
    }
}

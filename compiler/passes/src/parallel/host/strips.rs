//! Runs a strip of neighbouring iterations through their inner loop together, one turn at a time.
//!
//! An inner loop that adds up reals cannot use vectors, since its sum may not be regrouped. The iterations of a strip
//! can: each keeps its own sum, in an array with a lane for each, and takes its turns in the order of the source.

use std::collections::BTreeSet;
use std::slice;

use steeple_ir::visit::{Node, NodeMut, walk_locals};
use steeple_ir::*;

use crate::emit::{Emitter, Operand};
use crate::parallel::access::Definitions;
use crate::parallel::kernel::interleave::Iteration;
use crate::parallel::kernel::statements::{assigned_outside, block_may_leave, has_effects, has_loops, size};
use crate::parallel::kernel::survey::Survey;

/// The lanes of a strip take this much of the stack, which stays in the first cache.
const STRIP_BYTES: u64 = 8 << 10;
const MOST_LANES: u64 = 512;
/// In nodes: what precedes the inner loop, whose integers each turn computes again.
const LARGEST_PRELUDE: usize = 200;

pub struct Plan {
    prelude: Block,
    position: Local,
    count: Expr,
    turn: Block,
    rest: Block,
    /// The prelude's locals that a turn assigns.
    carried: BTreeSet<Local>,
    /// Those, and its reals.
    kept: BTreeSet<Local>,
}

pub fn plan(e: &mut Emitter, survey: &Survey, parallel: &Parallel) -> Option<Plan> {
    let at = parallel.body.iter().position(|stmt| has_loops(slice::from_ref(stmt)))?;
    let (through, rest) = parallel.body.split_at(at + 1);
    let (Stmt::Counted { position, body: turn, .. }, prelude) = through.split_last()? else { return None };
    let (count, column) = (survey.extents.get(position)?.clone(), parallel.axes.last()?.position);
    let is_pure = !(has_effects(through) || block_may_leave(through) || block_may_leave(turn) || has_loops(turn));
    (is_pure && parallel.start.is_empty() && size(prelude) <= LARGEST_PRELUDE).then_some(())?;

    let (mut shared, mut is_private) = (assigned_outside(&parallel.body), true);
    shared.extend(parallel.reductions.iter().map(|reduction| reduction.accumulator));
    walk_locals(through, &mut |local| is_private &= !shared.contains(local));
    let mut in_turn = survey.accesses.iter().filter(|access| access.loops.contains(position));
    let is_dense = in_turn.all(|access| {
        access.address.offset.as_ref().is_some_and(|offset| {
            offset.terms.keys().all(|variable| survey.extents.contains_key(variable))
                && (!offset.depends_on(column) || offset.is_contiguous_in(column) || !offset.depends_on(*position))
        })
    });
    let is_real = |e: &Emitter, local: &Local| matches!(e.types().kind(e.place(*local).ty), TypeKind::Real { .. });
    let carried = BTreeSet::from_iter(assigned_outside(turn));
    (is_private && is_dense && !survey.is_partial && carried.iter().any(|local| is_real(e, local))).then_some(())?;

    let (mut prelude, mut turn) = (prelude.to_vec(), turn.clone());
    let mut varying = Definitions::of(e.types(), &through[at..]).declared;
    varying.extend(&carried);
    let is_fixed_in_lane = |types: &Types, load: &Expr| {
        let ExprKind::Load(place) = &load.kind else { return false };
        let mut names_varying =
            |node| matches!(node, Node::Place(Place { kind: PlaceKind::Local(local), .. }) if varying.contains(local));
        matches!(types.kind(load.ty), TypeKind::Real { .. })
            && survey.place(types, place).and_then(|at| at.offset).is_some_and(|offset| offset.depends_on(column))
            && !Node::Expr(load).any(&mut names_varying)
    };
    prelude.extend(e.nested(|e| {
        for stmt in &mut turn {
            stmt.for_each_operand_mut(|node| load_once(e, node, &count, &is_fixed_in_lane));
        }
    }));
    let declared = prelude.iter().filter_map(|stmt| if let Stmt::Let(local, _) = stmt { Some(*local) } else { None });
    let kept: BTreeSet<_> = declared.filter(|local| is_real(e, local) || carried.contains(local)).collect();
    (carried.is_subset(&kept) && lane_bytes(e, &kept) <= STRIP_BYTES / 16).then_some(())?;
    Some(Plan { prelude, position: *position, count, turn, rest: rest.to_vec(), carried, kept })
}

/// Moves out the loads that every turn makes from the same place.
fn load_once(e: &mut Emitter, node: NodeMut, turns: &Expr, is_fixed: &impl Fn(&Types, &Expr) -> bool) {
    match node {
        NodeMut::Expr(load) if is_fixed(e.types(), load) => {
            *load = e.bind(turns.above(0).choose(&*load, Expr::zero(load.ty)));
        }
        NodeMut::Expr(Expr { kind: ExprKind::Select(..), .. }) => {}
        node => node.for_each_child(|child| load_once(e, child, turns, is_fixed)),
    }
}

fn lane_bytes(e: &Emitter, kept: &BTreeSet<Local>) -> u64 {
    kept.iter().map(|&local| e.types().size(e.place(local).ty)).sum()
}

impl Plan {
    /// Emits `length` iterations along the last axis, from `first` on.
    pub fn run_row(&self, e: &mut Emitter, axes: &[Axis], first: &[Expr], length: &Expr) {
        let width = 1i64 << (STRIP_BYTES / lane_bytes(e, &self.kept)).min(MOST_LANES).ilog2();
        let mut lanes = Vec::new();
        for &local in &self.kept {
            let ty = e.place(local).ty;
            let array = e.program.types.array(ty, width as u32);
            lanes.push((local, ty, e.declare(array)));
        }
        let slots = |iteration: &Iteration, lane: &Expr| {
            let slot = |(local, ty, array): &(Local, Type, Place)| {
                let saved = Place { kind: PlaceKind::Index(Box::new(array.clone()), lane.clone()), ty: *ty };
                (*local, Place::local(iteration.names.locals[local], *ty), saved)
            };
            lanes.iter().map(slot).collect::<Vec<_>>()
        };

        e.counted(length.over_up(width), |e, strip| {
            let start = e.bind(strip.times(width));
            let used = e.bind(length.minus(&start).at_most(width));
            // What the restored values make needless in a prelude is dead code.
            let begin = |e: &mut Emitter, lane: &Expr, resumes: bool| {
                let mut iteration = Iteration::new(e, axes, &super::along_row(first, start.plus(lane)));
                iteration.emit(e, &self.prelude);
                for (_, own, saved) in slots(&iteration, lane) {
                    if resumes { e.assign(&own, saved) } else { e.assign(&saved, own) }
                }
                iteration
            };
            e.counted(&used, |e, lane| _ = begin(e, &lane, false));
            e.counted(&self.count, |e, turn| {
                e.counted(&used, |e, lane| {
                    let mut iteration = begin(e, &lane, true);
                    iteration.names.locals.insert(self.position, e.define(turn));
                    iteration.emit(e, &self.turn);
                    let changed = slots(&iteration, &lane).into_iter().filter(|slot| self.carried.contains(&slot.0));
                    changed.for_each(|(_, own, saved)| e.assign(&saved, own));
                });
            });
            e.counted(&used, |e, lane| begin(e, &lane, true).emit(e, &self.rest));
        });
    }
}

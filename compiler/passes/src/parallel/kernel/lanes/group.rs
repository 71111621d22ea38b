//! Emits the body that a group of lanes runs for one iteration.

use std::slice;

use steeple_ir::*;

use super::split::Split;
use super::{BATCH, Plan, SERIAL_LANES, is_for_leader};
use crate::emit::{Emitter, Operand};
use crate::parallel::kernel::ask;
use crate::parallel::kernel::interleave::{self, Iteration};
use crate::parallel::kernel::statements::has_effects;
use crate::parallel::kernel::stride::Stride;
use crate::parallel::kernel::survey::Survey;
use crate::parallel::parts::{Parts, unflatten};
use crate::parallel::serial;

/// A multiple of every device's warp.
const WHOLE_WARPS: i64 = 64;

/// Emits the host's part, and returns a loop with an iteration for each lane, to be run in row order along x.
pub fn spread(
    e: &mut Emitter,
    survey: &Survey,
    outer: &Parallel,
    total: &Expr,
    plan: &Plan,
    interleaves: bool,
) -> Parallel {
    let (shift, lanes) = match &plan.lanes {
        Some(wanted) => {
            let shift = e.bind(63.minus(wanted.expr().unary(UnaryOp::LeadingZeros)));
            (shift.clone(), e.bind(1.op(BinaryOp::Shl, shift)))
        }
        None => (i64::from(SERIAL_LANES.ilog2()).expr(), SERIAL_LANES.expr()),
    };
    let extent = e.bind(total.times(&lanes).over_up(WHOLE_WARPS).times(WHOLE_WARPS));
    let position = e.function.add_local("", Type::I64);
    let body = e.nested(|e| {
        let number = e.place(position);
        let (item, lane) = (e.bind(number.op(BinaryOp::Shr, &shift)), e.bind(number.and(lanes.minus(1))));
        let extents: Vec<_> = outer.axes.iter().map(|axis| axis.extent.clone()).collect();
        for (axis, at) in outer.axes.iter().zip(unflatten(e, &item, &extents)) {
            e.push(Stmt::Let(axis.position, Some(at.load())));
        }
        let is_active = e.bind(item.below(total));
        let is_leader = e.bind(is_active.and(lane.equals(0)));
        let warp = e.intrinsic(Intrinsic::WarpSize, Vec::new(), Type::U32);
        let leader = ask(e, Intrinsic::ThreadIndex, 0).modulo(warp).minus(lane.to(Type::U32));
        Group { plan, survey, outer, lanes, lane, leader, is_active, is_leader, interleaves }.block(
            e,
            &outer.body,
            true,
        );
    });
    Parallel { axes: vec![Axis { position, extent }], body, ..outer.clone() }
}

struct Group<'a> {
    plan: &'a Plan,
    survey: &'a Survey,
    outer: &'a Parallel,
    lanes: Expr,
    lane: Expr,
    /// The first lane's number in its warp, as a `U32`.
    leader: Expr,
    is_active: Expr,
    is_leader: Expr,
    interleaves: bool,
}

/// Orders the memory accesses of a warp's lanes around some that have effects.
fn in_order(e: &mut Emitter, has_effects: bool, build: impl FnOnce(&mut Emitter)) {
    let meet = |e: &mut Emitter| {
        if has_effects {
            e.intrinsic(Intrinsic::WarpBarrier, vec![Expr::int(u32::MAX.into(), Type::U32)], Type::VOID);
        }
    };
    meet(e);
    build(e);
    meet(e);
}

impl Group<'_> {
    fn block(&self, e: &mut Emitter, body: &[Stmt], is_whole_body: bool) {
        let (head, tail) = self.plan.split_tail(body, is_whole_body);
        for stmt in head {
            let has_effects = has_effects(slice::from_ref(stmt));
            match stmt {
                Stmt::Parallel(nested) => in_order(e, has_effects, |e| self.share_out(e, nested)),
                Stmt::Counted { position, .. } if let Some(split) = self.plan.splits.get(position) => {
                    in_order(e, has_effects, |e| self.share_in_order(e, split));
                }
                Stmt::Counted { label, position, body, .. } if self.plan.is_shared_out(stmt) => {
                    let (count, body) =
                        (self.survey.extents[position].clone(), e.nested(|e| self.block(e, body, false)));
                    e.push(Stmt::Counted { label: *label, position: *position, count, body });
                }
                Stmt::Let(local, Some(value)) => e.push(Stmt::Let(*local, Some(self.if_active(value)))),
                Stmt::Let(local, None) => e.push(Stmt::Let(*local, Some(Expr::zero(e.place(*local).ty)))),
                _ if is_for_leader(self.outer, stmt) => {
                    in_order(e, has_effects, |e| e.when(&self.is_leader, |e| e.push(stmt.clone())));
                }
                _ => e.when(&self.is_active, |e| e.push(stmt.clone())),
            }
        }
        if !tail.is_empty() {
            in_order(e, has_effects(tail), |e| e.when(&self.is_leader, |e| e.extend(tail.to_vec())));
        }
    }

    fn if_active(&self, value: &Expr) -> Expr {
        self.is_active.choose(value, Expr::zero(value.ty))
    }

    fn batch(&self, nested: &Parallel) -> i64 {
        if self.interleaves && interleave::is_possible(self.survey, nested) { BATCH } else { 1 }
    }

    /// Each round, every lane finds the terms of a few turns, and then goes through all the group's in order.
    fn share_in_order(&self, e: &mut Emitter, split: &Split) {
        let Split { independent, terms, ordered, is_for_leader } = split;
        if ordered.is_empty() {
            return self.share_out(e, independent);
        }
        let (axes, batch) = (&independent.axes, self.batch(independent));
        let (count, first) = (e.bind(self.if_active(&axes[0].extent).at_least(0)), e.variable(0));
        let round = |e: &mut Emitter, batch: i64, is_whole: bool| {
            let mut turns = Vec::new();
            for turn in 0..batch {
                let mut iteration = Iteration::new(e, axes, &[first.plus(&self.lane).plus(turn * SERIAL_LANES)]);
                terms
                    .iter()
                    .for_each(|&term| _ = iteration.names.locals.insert(term, e.define(Expr::zero(e.place(term).ty))));
                turns.push(iteration);
            }
            // The turns that this group has now, if it takes part at all.
            let left = count.minus(&first);
            let taken = if is_whole {
                left.below(batch * SERIAL_LANES).choose(0, batch * SERIAL_LANES)
            } else {
                left.at_most(SERIAL_LANES)
            };
            let taken = e.bind(taken.to(Type::U32));
            e.when(self.lane.to(Type::U32).below(&taken), |e| interleave::run(e, &independent.body, &mut turns));
            for (turn, found) in (0..).zip(&turns) {
                for lane in 0..SERIAL_LANES {
                    let mut step = Iteration::new(e, axes, &[first.plus(turn * SERIAL_LANES + lane)]);
                    for &term in terms {
                        let own = e.define(e.place(found.names.locals[&term]).load());
                        shuffle(e, &e.place(own), &self.leader.plus(lane));
                        step.names.locals.insert(term, own);
                    }
                    let has_turn = taken.above(if is_whole { 0 } else { lane });
                    e.when(if *is_for_leader { has_turn.and(&self.is_leader) } else { has_turn }, |e| {
                        step.emit(e, ordered)
                    });
                }
            }
            e.assign(&first, first.plus(taken.to(Type::I64)));
        };
        for (batch, least) in (batch > 1).then_some((batch, batch * SERIAL_LANES)).into_iter().chain([(1, 1)]) {
            let label = e.function.add_label();
            let body = e.nested(|e| {
                let voters = e.intrinsic(Intrinsic::WarpBallot, vec![count.minus(&first).above(least - 1)], Type::U64);
                e.when(voters.equals(0), |e| e.push(Stmt::Break(label)));
                round(e, batch, least > 1);
            });
            e.push(Stmt::Loop(label, body));
        }
    }

    fn share_out(&self, e: &mut Emitter, nested: &Parallel) {
        let mut nested = Parallel { body: serial::run_loops(e, nested.body.clone()), ..nested.clone() };
        nested.axes.iter_mut().for_each(|axis| axis.extent = e.bind(self.if_active(&axis.extent).at_least(0)));
        let parts = Parts::new(e, &nested);
        let batch = self.batch(&nested);
        let state = parts.run_task(e, |e| Stride::new(e, &parts, &self.lane, &self.lanes).run(e, batch));
        if !parts.has_state() {
            return;
        }
        let state = e.variable(state);
        let own = self.leader.plus(self.lane.to(Type::U32));
        let distance = e.variable(Expr::int(1, Type::U32));
        e.repeat_while(distance.below(self.lanes.to(Type::U32)), |e| {
            let other = e.variable(&state);
            shuffle(e, &other, &own.op(BinaryOp::Xor, &distance));
            e.when(&self.is_active, |e| parts.combine(e, &state, &other));
            e.assign(&distance, distance.times(2));
        });
        // Lanes combine in different orders, yet must agree to the bit.
        shuffle(e, &state, &self.leader);
        parts.deliver(e, &state);
    }
}

/// Replaces a variable with another lane's.
fn shuffle(e: &mut Emitter, place: &Place, lane: &Expr) {
    let members = match e.types().kind(place.ty) {
        TypeKind::Array { len, .. } => len as usize,
        TypeKind::Struct(_) | TypeKind::Void => e.types().fields(place.ty).len(),
        _ => {
            let moved = e.intrinsic(Intrinsic::WarpShuffle, vec![place.expr(), lane.clone()], place.ty);
            return e.assign(place, moved);
        }
    };
    (0..members).for_each(|index| shuffle(e, &e.member(place, index), lane));
}

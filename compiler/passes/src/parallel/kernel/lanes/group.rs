//! Emits the body that a group of lanes runs for one iteration.

use std::slice;

use steeple_ir::*;

use super::split::Split;
use super::team::{Layout, Team};
use super::{BATCH, Plan, ROUND, is_for_leader};
use crate::emit::{Emitter, Operand};
use crate::parallel::kernel::interleave::{self, Iteration};
use crate::parallel::kernel::statements::has_effects;
use crate::parallel::kernel::stride::Stride;
use crate::parallel::kernel::survey::Survey;
use crate::parallel::parts::{Parts, unflatten};
use crate::parallel::serial;

/// Emits the host's part. Returns a loop with an iteration for each lane, to be run in row order along x, and the size
/// of its blocks.
pub fn spread(
    e: &mut Emitter,
    survey: &Survey,
    outer: &Parallel,
    total: &Expr,
    plan: &Plan,
    interleaves: bool,
) -> (Parallel, Expr) {
    let layout = Layout::new(e, plan);
    let extent = e.bind(total.times(&layout.lanes).over_up(&layout.threads).times(&layout.threads));
    let position = e.function.add_local("", Type::I64);
    let body = e.nested(|e| {
        let team = Team::new(e, &layout, &e.place(position).load());
        let extents: Vec<_> = outer.axes.iter().map(|axis| axis.extent.clone()).collect();
        for (axis, at) in outer.axes.iter().zip(unflatten(e, &team.item, &extents)) {
            e.push(Stmt::Let(axis.position, Some(at.load())));
        }
        let is_active = e.bind(team.item.below(total));
        let is_leader = e.bind(is_active.and(team.lane.equals(0)));
        Group { plan, survey, outer, team, is_active, is_leader, interleaves }.block(e, &outer.body, true);
    });
    (Parallel { axes: vec![Axis { position, extent }], body, ..outer.clone() }, layout.threads)
}

struct Group<'a> {
    plan: &'a Plan,
    survey: &'a Survey,
    outer: &'a Parallel,
    team: Team<'a>,
    is_active: Expr,
    is_leader: Expr,
    interleaves: bool,
}

impl Group<'_> {
    fn block(&self, e: &mut Emitter, body: &[Stmt], is_whole_body: bool) {
        let (head, tail) = self.plan.split_tail(body, is_whole_body);
        for stmt in head {
            let has_effects = has_effects(slice::from_ref(stmt));
            match stmt {
                Stmt::Parallel(nested) => self.in_order(e, has_effects, |e| self.share_out(e, nested)),
                Stmt::Counted { position, .. } if let Some(split) = self.plan.splits.get(position) => {
                    self.in_order(e, has_effects, |e| self.share_in_order(e, split));
                }
                Stmt::Counted { label, position, body, .. } if self.plan.is_shared_out(stmt) => {
                    let (count, body) =
                        (self.survey.extents[position].clone(), e.nested(|e| self.block(e, body, false)));
                    e.push(Stmt::Counted { label: *label, position: *position, count, body });
                }
                Stmt::Let(local, Some(value)) => e.push(Stmt::Let(*local, Some(self.if_active(value)))),
                Stmt::Let(local, None) => e.push(Stmt::Let(*local, Some(Expr::zero(e.place(*local).ty)))),
                _ if is_for_leader(self.outer, stmt) => {
                    self.in_order(e, has_effects, |e| e.when(&self.is_leader, |e| e.push(stmt.clone())));
                }
                _ => e.when(&self.is_active, |e| e.push(stmt.clone())),
            }
        }
        if !tail.is_empty() {
            self.in_order(e, has_effects(tail), |e| e.when(&self.is_leader, |e| e.extend(tail.to_vec())));
        }
    }

    /// Orders the group's memory accesses around some that have effects.
    fn in_order(&self, e: &mut Emitter, has_effects: bool, build: impl FnOnce(&mut Emitter)) {
        let meet = |e: &mut Emitter| has_effects.then(|| self.team.meet(e));
        meet(e);
        build(e);
        meet(e);
    }

    fn if_active(&self, value: &Expr) -> Expr {
        self.is_active.choose(value, Expr::zero(value.ty))
    }

    fn interleaves(&self, nested: &Parallel) -> bool {
        self.interleaves && interleave::is_possible(self.survey, nested)
    }

    /// Each round, every lane finds the terms of a few turns, and then goes through all the group's in order.
    fn share_in_order(&self, e: &mut Emitter, split: &Split) {
        let Split { independent, terms, ordered, is_for_leader } = split;
        if ordered.is_empty() {
            return self.share_out(e, independent);
        }
        let (Parallel { axes, body, .. }, lanes) = (independent, self.plan.serial_lanes(e));
        let is_batched = self.interleaves(independent) && !has_effects(body);
        let batch = if is_batched { ROUND / lanes } else { 1 };
        let (count, first) = (e.bind(self.if_active(&axes[0].extent)), e.variable(0));
        let label = e.function.add_label();
        let round = e.nested(|e| {
            let taken = e.bind(count.minus(&first).at_most(batch * lanes).at_least(0).to(Type::U32));
            let voters = e.intrinsic(Intrinsic::WarpBallot, vec![taken.above(0)], Type::U64);
            e.when(voters.equals(0), |e| e.push(Stmt::Break(label)));
            let mut turns = Vec::new();
            for turn in 0..batch {
                // Beyond the end a lane repeats the last turn, whose terms then go unused.
                let step = self.team.lane.to(Type::U32).plus(turn * lanes).at_most(taken.minus(1));
                let mut iteration = Iteration::new(e, axes, &[first.plus(step.to(Type::I64))]);
                terms
                    .iter()
                    .for_each(|&term| _ = iteration.names.locals.insert(term, e.define(Expr::zero(e.place(term).ty))));
                turns.push(iteration);
            }
            let has_turn = taken.above(if is_batched { Expr::int(0, Type::U32) } else { self.team.lane.to(Type::U32) });
            e.when(has_turn, |e| interleave::run(e, body, &mut turns));
            for step in 0..batch * lanes {
                let mut turn = Iteration::new(e, axes, &[first.plus(step)]);
                for &term in terms {
                    let own = e.define(e.place(turns[(step / lanes) as usize].names.locals[&term]).load());
                    self.team.shuffle(e, &e.place(own), step % lanes);
                    turn.names.locals.insert(term, own);
                }
                let has_turn = if *is_for_leader { taken.above(step).and(&self.is_leader) } else { taken.above(step) };
                e.when(has_turn, |e| turn.emit(e, ordered));
            }
            e.assign(&first, first.plus(batch * lanes));
        });
        e.push(Stmt::Loop(label, round));
    }

    fn share_out(&self, e: &mut Emitter, nested: &Parallel) {
        let mut nested = Parallel { body: serial::run_loops(e, nested.body.clone()), ..nested.clone() };
        nested.axes.iter_mut().for_each(|axis| axis.extent = e.bind(self.if_active(&axis.extent).at_least(0)));
        let parts = Parts::new(e, &nested);
        let state = parts.run_task(e, |e| {
            let lanes = &self.team.layout.lanes;
            let stride = Stride::new(e, &parts, &self.team.lane, lanes);
            match self.interleaves(&nested) {
                true if !has_effects(&nested.body) && nested.axes.len() == 1 => stride.run_padded(e, BATCH),
                true => stride.run(e, BATCH),
                false => stride.run(e, 1),
            }
        });
        if !parts.has_state() {
            return;
        }
        let state = e.variable(state);
        self.team.fold(e, &parts, &state, &self.is_active);
        parts.deliver(e, &state);
    }
}

//! Where the lanes of a group lie in their block, and how they pass values to each other.

use steeple_ir::*;

use super::{LARGEST_BLOCK, Plan};
use crate::emit::{Emitter, Operand};
use crate::parallel::kernel::{WARP, ask, barrier, shared_memory, shuffle};
use crate::parallel::parts::Parts;

/// Small, since a block keeps its place until its longest row is done.
const USUAL_BLOCK: i64 = 64;

/// Invariant `I64`s, all powers of two.
pub struct Layout {
    pub threads: Expr,
    pub lanes: Expr,
    /// The threads from one lane of a group to the next. Those between are the same lane of other groups.
    spacing: Expr,
    /// A `Bool`: a group is neighbouring threads of one warp.
    is_in_warp: Expr,
    /// The logarithms of the spacing and of the lanes.
    shifts: [Expr; 2],
}

fn logarithm(e: &mut Emitter, number: &Expr) -> Expr {
    match number.as_int() {
        Some(number) => i64::from(number.ilog2()).expr(),
        None => e.bind(63.minus(number.expr().unary(UnaryOp::LeadingZeros))),
    }
}

impl Layout {
    /// Emits host code.
    pub fn new(e: &mut Emitter, plan: &Plan) -> Layout {
        let lanes = match &plan.lanes {
            Some(wanted) => {
                let shift = logarithm(e, wanted);
                e.bind(1.op(BinaryOp::Shl, shift))
            }
            None => plan.serial_lanes(e).expr(),
        };
        let (threads, spacing, is_in_warp) = match lanes.as_int() {
            Some(_) => (USUAL_BLOCK.expr(), 1.expr(), Expr::bool(true)),
            None if plan.runs_down_columns => {
                (LARGEST_BLOCK.expr(), e.bind(LARGEST_BLOCK.over(&lanes)), Expr::bool(false))
            }
            None => (e.bind(lanes.at_least(USUAL_BLOCK)), 1.expr(), e.bind(lanes.below(WARP + 1))),
        };
        let shifts = [logarithm(e, &spacing), logarithm(e, &lanes)];
        Layout { threads, lanes, spacing, is_in_warp, shifts }
    }
}

/// One thread's place in its group.
pub struct Team<'a> {
    pub layout: &'a Layout,
    /// The iteration of the outer loop, in row order.
    pub item: Expr,
    pub lane: Expr,
    /// The thread's number in its block, as a `U32`.
    thread: Expr,
}

impl<'a> Team<'a> {
    /// `number` is the thread's in the launch.
    pub fn new(e: &mut Emitter, layout: &'a Layout, number: &Expr) -> Team<'a> {
        let Layout { lanes, spacing, shifts, .. } = layout;
        let lane =
            e.bind(number.to(Type::U32).op(BinaryOp::Shr, &shifts[0]).and(lanes.to(Type::U32).minus(1)).to(Type::I64));
        let first = number.op(BinaryOp::Shr, &shifts[1]).and(0.minus(spacing));
        let item = e.bind(first.plus(number.and(spacing.minus(1))));
        Team { layout, item, lane, thread: ask(e, Intrinsic::ThreadIndex, 0) }
    }

    /// Orders the group's memory accesses.
    pub fn meet(&self, e: &mut Emitter) {
        let all = vec![Expr::int(u32::MAX.into(), Type::U32)];
        e.branch(&self.layout.is_in_warp, |e| _ = e.intrinsic(Intrinsic::WarpBarrier, all, Type::VOID), barrier);
    }

    /// Replaces a variable with that of another lane of the group, which must lie in one warp.
    pub fn shuffle(&self, e: &mut Emitter, place: &Place, lane: impl Operand) {
        let warp = e.intrinsic(Intrinsic::WarpSize, Vec::new(), Type::U32);
        let source = e.bind(self.thread.modulo(warp).plus(lane.minus(&self.lane).to(Type::U32)));
        shuffle(e, place, &source);
    }

    /// Gives every lane the same fold of the lanes' states. An idle group's are not combined.
    pub fn fold(&self, e: &mut Emitter, parts: &Parts, state: &Place, is_active: &Expr) {
        let Layout { lanes, spacing, is_in_warp, .. } = self.layout;
        let for_each_distance = |e: &mut Emitter, step: &dyn Fn(&mut Emitter, &Place, Expr)| {
            let distance = e.variable(lanes.to(Type::U32).over(2));
            e.repeat_while(distance.above(0), |e| {
                step(e, &distance, is_active.and(self.lane.to(Type::U32).below(&distance)));
                e.assign(&distance, distance.over(2));
            });
        };
        let by_shuffles = |e: &mut Emitter| {
            for_each_distance(e, &|e, distance, receives| {
                let other = e.variable(state);
                self.shuffle(e, &other, self.lane.op(BinaryOp::Xor, distance.to(Type::I64)));
                e.when(receives, |e| parts.combine(e, state, &other));
            });
            self.shuffle(e, state, 0);
        };
        let in_shared_memory = |e: &mut Emitter| {
            let (slots, spacing) = (shared_memory(e, parts.state, LARGEST_BLOCK as u64), spacing.to(Type::U32));
            let own = e.at(&slots, &self.thread);
            e.assign(&own, state);
            barrier(e);
            for_each_distance(e, &|e, distance, receives| {
                e.when(receives, |e| parts.combine(e, &own, &e.at(&slots, self.thread.plus(distance.times(&spacing)))));
                barrier(e);
            });
            e.assign(state, e.at(&slots, self.thread.minus(self.lane.to(Type::U32).times(&spacing))));
            barrier(e);
        };
        e.branch(is_in_warp, by_shuffles, in_shared_memory);
    }
}

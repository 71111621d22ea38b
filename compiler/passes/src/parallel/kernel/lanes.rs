//! Gives each iteration a group of lanes, which share out the parallel loops nested in it.
//!
//! All lanes of a group compute the body's locals, and the first alone makes its effects. The host sizes the group at
//! each launch, from one lane to 32. Whole warps reach every shuffle: groups past the last iteration idle through.

use std::slice;

use steeple_ir::*;

use super::statements::{assigned_outside, breaks_out, has_effects, has_loops, holds_pointers};
use super::stride::Stride;
use super::survey::Survey;
use super::{ask, interleave};
use crate::emit::{Emitter, Operand, product};
use crate::parallel::hoist::Region;
use crate::parallel::parts::{Parts, unflatten};
use crate::parallel::serial;

pub const THREADS: i64 = 256;
const MOST_LANES: i64 = 32;
/// A multiple of every device's warp.
const WHOLE_WARPS: i64 = 64;
/// A lane should have this many iterations, and has as many in flight.
const BATCH: i64 = 4;
/// About as many threads as keep a large GPU busy.
const ENOUGH_THREADS: i64 = 1 << 17;
const MOST_STATE_BYTES: u64 = 64;

/// Returns the number of lanes that would serve, as an invariant `I64`.
pub fn plan(e: &Emitter, survey: &Survey, regions: &[Region], parallel: &Parallel, total: &Expr) -> Option<Expr> {
    let mut nested = Vec::new();
    if survey.is_partial || survey.communicates || !parallel.start.is_empty() || !parallel.finish.is_empty() {
        return None;
    }
    can_share(e, survey, parallel, &parallel.body, true, &mut nested).then_some(())?;
    let (first, outer) = (nested.first()?, parallel.axes.last()?.position);
    let inner = first.axes.last()?.position;
    let inside = || survey.linear_accesses().filter(|(access, _)| access.loops.contains(&inner));
    let moves = |variable: &Local| *variable == outer || !survey.extents.contains_key(variable) && *variable != inner;
    let rows: Vec<_> = inside().filter(|(_, at)| at.is_contiguous_in(inner) && at.terms.keys().any(moves)).collect();
    let columns = inside().filter(|(_, at)| at.is_contiguous_in(outer) && at.depends_on(inner)).count();

    let extents: Option<Vec<_>> = first.axes.iter().map(|axis| survey.extents.get(&axis.position).cloned()).collect();
    let length = extents.map(|extents| product(&extents)).or_else(|| {
        // Rows of differing lengths probably divide the array that they run along.
        let region =
            regions.iter().find(|region| rows.first().is_some_and(|row| row.0.address.region == region.pointer))?;
        let element = e.size_of(e.deref(e.place(region.pointer)).ty).at_least(1);
        Some(region.extent[1].minus(&region.extent[0]).over(element).over(total.at_least(1)))
    })?;
    // Where threads already read neighbours, lanes serve only to fill the device.
    let most = if rows.len() > columns {
        MOST_LANES.expr()
    } else {
        ENOUGH_THREADS.over(total.at_least(1)).at_most(MOST_LANES)
    };
    Some(length.over(BATCH).at_most(most).at_least(1))
}

fn is_shared_out(stmt: &Stmt) -> bool {
    match stmt {
        Stmt::Parallel(_) => true,
        Stmt::Counted { body, .. } => body.iter().any(is_shared_out),
        _ => false,
    }
}

/// Cuts the body after the last statement that lanes share out.
fn split_tail(body: &[Stmt], is_whole_body: bool) -> (&[Stmt], &[Stmt]) {
    body.split_at(if is_whole_body {
        body.iter().rposition(is_shared_out).map_or(0, |last| last + 1)
    } else {
        body.len()
    })
}

/// Whether one lane must run the statement for its group.
fn is_for_leader(outer: &Parallel, stmt: &Stmt) -> bool {
    let assigned = assigned_outside(slice::from_ref(stmt));
    has_effects(slice::from_ref(stmt)) || outer.reductions.iter().any(|fold| assigned.contains(&fold.accumulator))
}

fn can_share<'a>(
    e: &Emitter,
    survey: &Survey,
    outer: &Parallel,
    body: &'a [Stmt],
    is_whole_body: bool,
    found: &mut Vec<&'a Parallel>,
) -> bool {
    let (head, tail) = split_tail(body, is_whole_body);
    let mut can_run = |stmt: &'a Stmt| {
        let mut assigned = assigned_outside(slice::from_ref(stmt));
        match stmt {
            Stmt::Parallel(nested) => {
                found.push(nested);
                nested.reductions.iter().for_each(|fold| _ = assigned.remove(&fold.result));
                let is_plain = |fold: &Reduction| {
                    let ty = e.place(fold.result).ty;
                    !holds_pointers(e.types(), ty) && e.types().size(ty) <= MOST_STATE_BYTES
                };
                assigned.is_empty()
                    && nested.scan.is_none()
                    && nested.start.is_empty()
                    && nested.finish.is_empty()
                    && nested.reductions.iter().all(is_plain)
            }
            Stmt::Counted { position, body, .. } if is_shared_out(stmt) => {
                survey.extents.contains_key(position) && can_share(e, survey, outer, body, false, found)
            }
            // A serial loop would leave the other lanes idle.
            _ if has_loops(slice::from_ref(stmt)) => false,
            _ if is_for_leader(outer, stmt) => {
                assigned.iter().all(|local| outer.reductions.iter().any(|fold| fold.accumulator == *local))
            }
            _ => true,
        }
    };
    !breaks_out(body) && !has_loops(tail) && head.iter().all(&mut can_run)
}

/// Emits the host's part, and returns a loop with an iteration for each lane, to be run in row order along x.
pub fn spread(
    e: &mut Emitter,
    survey: &Survey,
    outer: &Parallel,
    total: &Expr,
    wanted: Expr,
    interleaves: bool,
) -> Parallel {
    let shift = e.bind(63.minus(wanted.unary(UnaryOp::LeadingZeros)));
    let lanes = e.bind(1.op(BinaryOp::Shl, &shift));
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
        Group { survey, outer, lanes, lane, is_active, is_leader, interleaves }.block(e, &outer.body, true);
    });
    Parallel { axes: vec![Axis { position, extent }], body, ..outer.clone() }
}

struct Group<'a> {
    survey: &'a Survey,
    outer: &'a Parallel,
    lanes: Expr,
    lane: Expr,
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
        let (head, tail) = split_tail(body, is_whole_body);
        for stmt in head {
            let has_effects = has_effects(slice::from_ref(stmt));
            match stmt {
                Stmt::Parallel(nested) => in_order(e, has_effects, |e| self.share_out(e, nested)),
                Stmt::Counted { label, position, body, .. } if is_shared_out(stmt) => {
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

    fn share_out(&self, e: &mut Emitter, nested: &Parallel) {
        let mut nested = Parallel { body: serial::run_loops(e, nested.body.clone()), ..nested.clone() };
        nested.axes.iter_mut().for_each(|axis| axis.extent = e.bind(self.if_active(&axis.extent)));
        let parts = Parts::new(e, &nested);
        let batch = if self.interleaves && interleave::is_possible(self.survey, &nested) { BATCH } else { 1 };
        let state = parts.run_task(e, |e| Stride::new(e, &parts, &self.lane, &self.lanes).run(e, batch));
        if !parts.has_state() {
            return;
        }
        let state = e.variable(state);
        let warp = e.intrinsic(Intrinsic::WarpSize, Vec::new(), Type::U32);
        let own = ask(e, Intrinsic::ThreadIndex, 0).modulo(warp);
        let distance = e.variable(Expr::int(1, Type::U32));
        e.repeat_while(distance.below(self.lanes.to(Type::U32)), |e| {
            let other = e.variable(&state);
            shuffle(e, &other, &own.op(BinaryOp::Xor, &distance));
            e.when(&self.is_active, |e| parts.combine(e, &state, &other));
            e.assign(&distance, distance.times(2));
        });
        // Lanes combine in different orders, yet must agree to the bit.
        shuffle(e, &state, &own.minus(self.lane.to(Type::U32)));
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

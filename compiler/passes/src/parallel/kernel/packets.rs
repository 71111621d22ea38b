//! Moves short elements in packets. A thread runs as many consecutive iterations as fill the widest load, on copies of
//! their elements.
//!
//! Needs disjoint arrays, each of which the loop goes through once, in order and with no gaps.

use steeple_ir::visit::NodeMut;
use steeple_ir::*;

use super::addresses::WIDEST;
use super::interleave::{self, Iteration};
use super::launch_test::LaunchTest;
use super::linear::Linear;
use super::map::FILL;
use super::statements::{rewrite_nodes, size};
use super::survey::{Survey, Use};
use crate::emit::{Emitter, Operand, product};
use crate::parallel::parts::{carry, unflatten, values};

/// Longer elements reach the memory's speed one at a time.
const SHORT: u64 = 2;
const LEAST_LENGTH: u64 = 4;
/// The most nodes in all copies of the body.
const LARGEST: usize = 2400;
/// A smaller loop needs all the threads that it can get.
const LEAST_ITERATIONS: i64 = 1 << 16;

/// An array that the loop goes through.
struct Stream {
    region: Local,
    offset: Linear,
    element: Type,
    is_loaded: bool,
    is_stored: bool,
}

pub struct Plan {
    streams: Vec<Stream>,
    /// The iterations in a packet.
    length: i64,
    pub test: LaunchTest,
}

pub fn plan(e: &Emitter, survey: &Survey, parallel: &Parallel, total: &Expr) -> Option<Plan> {
    (!survey.has_loops && interleave::is_possible(survey, parallel)).then_some(())?;
    let (mut streams, mut test) = (Vec::<Stream>::new(), LaunchTest::default());
    for access in survey.accesses.iter().filter(|access| access.address.moves()) {
        let (region, offset) = (access.address.region, access.address.offset.clone()?);
        let element = e.deref(e.place(region)).ty;
        let is_scalar =
            matches!(e.types().kind(element), TypeKind::Bool | TypeKind::Int { .. } | TypeKind::Real { .. });
        let is_alone = survey.accesses_of(region).all(|other| other.address == access.address);
        let is_plain = matches!(access.kind, Use::Load | Use::Store) && !survey.in_messages.contains(&region);
        (is_scalar && is_alone && is_plain && access.is_certain).then_some(())?;
        if !streams.iter().any(|stream| stream.region == region) {
            let [is_loaded, is_stored] =
                [Use::Load, Use::Store].map(|kind| survey.accesses_of(region).any(|other| other.kind == kind));
            streams.push(Stream { region, offset, element, is_loaded, is_stored });
        }
    }
    let sizes = || streams.iter().map(|stream| e.types().size(stream.element));
    let length = WIDEST / sizes().max()?;
    (streams.iter().any(|stream| stream.is_loaded) || size(&parallel.body) <= FILL).then_some(())?;
    (sizes().min()? <= SHORT && length >= LEAST_LENGTH && size(&parallel.body) * length as usize <= LARGEST)
        .then_some(())?;

    let extents: Vec<_> = parallel.axes.iter().map(|axis| axis.extent.clone()).collect();
    for Stream { region, offset, element, .. } in &streams {
        let is_last_contiguous = offset.terms.get(&parallel.axes.last()?.position)?.as_int() == Some(1);
        (is_last_contiguous && offset.terms.len() == extents.len()).then_some(())?;
        for (axis, Axis { position, .. }) in parallel.axes.iter().enumerate() {
            test.require(offset.terms.get(position)?.equals(product(&extents[axis + 1..])));
        }
        test.require_provisos(e.types(), survey, offset)?;
        let bytes = e.types().size(*element) as i64;
        let first = e.place(*region).to(Type::I64).plus(offset.constant().times(bytes));
        test.require(first.and(bytes * length as i64 - 1).equals(0));
    }
    test.require(total.above(LEAST_ITERATIONS - 1));
    Some(Plan { streams, length: length as i64, test })
}

/// A loop with an iteration for each packet. The last runs what is left one by one.
pub fn pack(e: &mut Emitter, plan: &Plan, survey: &Survey, parallel: &Parallel, total: &Expr) -> Parallel {
    let extents: Vec<_> = parallel.axes.iter().map(|axis| axis.extent.clone()).collect();
    let axis = Axis { position: e.function.add_local("", Type::I64), extent: e.bind(total.over_up(plan.length)) };
    let body = e.nested(|e| {
        let first = e.bind(e.place(axis.position).times(plan.length));
        let positions = unflatten(e, &first, &extents);
        let next = |e: &mut Emitter| {
            let iteration = Iteration::new(e, &parallel.axes, &values(&positions));
            positions.iter().last().into_iter().for_each(|last| e.assign(last, last.plus(1)));
            carry(e, &positions, &extents);
            iteration
        };
        e.branch(
            total.minus(&first).below(plan.length),
            |e| e.counted(total.minus(&first), |e, _| next(e).emit(e, &parallel.body)),
            |e| run_packet(e, plan, survey, &parallel.body, &first, next),
        );
    });
    Parallel { axes: vec![axis], body, ..parallel.clone() }
}

fn run_packet(
    e: &mut Emitter,
    plan: &Plan,
    survey: &Survey,
    body: &Block,
    first: &Expr,
    next: impl Fn(&mut Emitter) -> Iteration,
) {
    // For each stream, the home and the copy of each element.
    let mut packets: Vec<Vec<_>> = Vec::new();
    for Stream { region, offset, element, is_loaded, is_stored } in &plan.streams {
        let packet = e.program.types.array(*element, plan.length as u32);
        let kind = PointerKind::Proven { is_constant: !is_stored, align: e.types().size(packet) as u8 };
        let start = e.place(*region).load().binary(BinaryOp::Offset, offset.constant().plus(first));
        let pointer = start.cast(e.program.types.pointer(packet, kind));
        let packet = e.deref(pointer);
        let copy = |turn| {
            let home = e.member(&packet, turn);
            (if *is_loaded { e.variable(&home) } else { e.declare(*element) }, home)
        };
        packets.push((0..plan.length as usize).map(copy).collect());
    }
    for copies in (0..plan.length as usize).map(|turn| Vec::from_iter(packets.iter().map(|packet| &packet[turn].0))) {
        let mut body = body.clone();
        rewrite_nodes(&mut body, &mut |node| {
            if let NodeMut::Place(place) = node
                && let Some(address) = survey.place(e.types(), place)
                && let Some(at) = plan.streams.iter().position(|stream| stream.region == address.region)
            {
                *place = copies[at].clone();
            }
        });
        next(e).emit(e, &body);
    }
    for (_, packet) in plan.streams.iter().zip(&packets).filter(|(stream, _)| stream.is_stored) {
        packet.iter().for_each(|(copy, home)| e.assign(home, copy));
    }
}

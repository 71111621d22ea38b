//! Cheaper accesses to regions, under a test at the launch: loads that no store can affect, loads and stores of whole
//! records at once, 32-bit offsets, and elements that stay in registers.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use steeple_ir::visit::{NodeMut, rewrite_stmts};
use steeple_ir::*;

use super::launch_test::LaunchTest;
use super::linear::Linear;
use super::statements::{breaks_out, edit_blocks, rewrite_nodes};
use super::survey::{Access, Survey, Use};
use crate::emit::{Emitter, Operand};
use crate::parallel::hoist::Region;

/// The widest load, in bytes.
pub const WIDEST: u64 = 16;
/// A 32-bit offset is an offset within these many elements of a region's pointer, less a literal that is no larger.
const NEAR: i64 = (1 << 30) - 1;

/// The alignment that lets a region's elements be moved in wider pieces than their members, if there is one.
pub fn wide_alignment(e: &Emitter, region: Local) -> Option<u8> {
    let (types, element) = (e.types(), e.deref(e.place(region)).ty);
    let alignment = 1 << (types.size(element) | WIDEST).trailing_zeros();
    (types.size(element) > 0 && alignment > types.align(element)).then_some(alignment as u8)
}

/// Marks the accesses of each region with what the test proves of it. The test must also require that the regions be
/// disjoint, if those that are only read are to be `constant`.
pub fn promise(
    e: &mut Emitter,
    survey: &Survey,
    regions: &[Region],
    parallel: Parallel,
    test: &mut LaunchTest,
    [constant, wide]: [bool; 2],
) -> Parallel {
    let mut proven = FxHashMap::default();
    for region in regions {
        let pointer = e.place(region.pointer);
        let align = wide_alignment(e, region.pointer).filter(|_| wide);
        align.into_iter().for_each(|align| test.require(pointer.to(Type::I64).and(i64::from(align - 1)).equals(0)));
        let kind = PointerKind::Proven { is_constant: constant && !region.written, align: align.unwrap_or(1) };
        let element = e.deref(pointer).ty;
        proven.insert(region.pointer, e.program.types.pointer(element, kind));
    }
    edit_blocks(parallel, |block| {
        rewrite_nodes(block, &mut |node| {
            if let NodeMut::Place(Place { kind: PlaceKind::Deref(pointer), .. }) = node
                && let Some(address) = survey.pointer(e.types(), pointer)
                && address.is_element
            {
                *pointer = pointer.to(proven[&address.region]);
            }
        })
    })
}

/// Whether stores hold back several loads from regions that are only read, or one such load in an inner loop.
pub fn loads_after_stores(survey: &Survey, regions: &[Region]) -> bool {
    let stores = || survey.accesses.iter().enumerate().filter(|(_, access)| access.kind == Use::Store);
    let is_constant =
        |access: &Access| regions.iter().any(|region| region.pointer == access.address.region && !region.written);
    let loads = || survey.accesses.iter().enumerate().filter(|(_, access)| is_constant(access));
    let share_loop =
        |load: &Access| !load.loops.is_empty() && stores().any(|(_, store)| store.loops.first() == load.loops.first());
    loads().any(|(_, load)| share_loop(load))
        || loads().filter(|(at, _)| stores().any(|(before, _)| before < *at)).count() > 2
}

/// Whether an access is made outside the body's loops, at an offset that takes a multiplication.
pub fn is_worth_narrowing(access: &Access) -> bool {
    let multiplies = |offset: &Linear| offset.terms.values().any(|factor| factor.as_int().is_none());
    access.loops.is_empty() && access.address.offset.as_ref().is_some_and(multiplies)
}

/// Computes offsets in 32 bits. Wrapping arithmetic gives the low bits rightly, and an element's offset has no others.
/// Offsets that advance with an inner loop stay as they are, to become pointers that advance.
pub fn narrow(e: &Emitter, survey: &Survey, regions: &[Region], parallel: &mut Parallel, test: &mut LaunchTest) {
    let types = e.types();
    let axes: Vec<_> = parallel.axes.iter().map(|axis| axis.position).collect();
    rewrite_nodes(&mut parallel.body, &mut |node| {
        if let NodeMut::Expr(Expr { kind: ExprKind::Binary(BinaryOp::Offset, base, count), .. }) = node
            && let Some(region) = regions.iter().find(|region| **base == e.place(region.pointer).load())
            && let Some(form) = survey.linear(types, count)
            && form.terms.keys().all(|variable| axes.contains(variable))
            && form.literal.unsigned_abs() <= NEAR as u64
        {
            let reach = NEAR.saturating_mul(types.size(e.deref(&**base).ty) as i64);
            let [start, end] = &region.extent;
            test.require(start.above(-reach).and(end.below(reach)));
            // Neighbouring elements then share an address, and differ in the instruction's own offset.
            let shared = low_bits(survey, count).minus(form.literal).to(Type::I64);
            (**base, **count) = (base.expr().binary(BinaryOp::Offset, shared), form.literal.expr());
        }
    });
}

fn low_bits(survey: &Survey, expr: &Expr) -> Expr {
    match &expr.kind {
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul), left, right) => {
            low_bits(survey, left).binary(*op, low_bits(survey, right))
        }
        ExprKind::Load(place)
            if let PlaceKind::Local(local) = place.kind
                && let Some(source) = survey.sources.get(&local) =>
        {
            low_bits(survey, source)
        }
        _ => expr.to(Type::I32),
    }
}

/// Keeps in a local each element that an inner loop updates, when it is all that an iteration touches of its region.
/// The regions must be disjoint. Returns whether there was any.
pub fn hold_in_registers(
    e: &mut Emitter,
    survey: &Survey,
    regions: &[Region],
    parallel: &mut Parallel,
    test: &mut LaunchTest,
) -> bool {
    if survey.is_partial || survey.communicates || parallel.scan.is_some() || breaks_out(&parallel.body) {
        return false;
    }
    let mut has_held = false;
    for region in regions.iter().filter(|region| !survey.in_messages.contains(&region.pointer)) {
        let (pointer, element) = (e.place(region.pointer).load(), e.deref(e.place(region.pointer)).ty);
        let accesses = || survey.accesses_of(region.pointer);
        let Some(store) = accesses().find(|access| access.kind == Use::Store && !access.loops.is_empty()) else {
            continue;
        };
        let Some(offset) = &store.address.offset else { continue };
        let is_same = |access: &Access| access.address == store.address && !matches!(access.kind, Use::Atomic(..));
        let is_own = offset.terms.keys().eq(&BTreeSet::from_iter(parallel.axes.iter().map(|axis| axis.position)));
        // Whole scalars only: iterations may share a record and write different fields.
        let is_scalar = matches!(e.types().kind(element), TypeKind::Int { .. } | TypeKind::Real { .. });
        if !(is_own && is_scalar && accesses().all(is_same)) {
            continue;
        }
        // Every iteration loads the element, whether or not the source would.
        let [first, end] = region.extent.clone().map(|bytes| bytes.over(e.size_of(element)));
        if test.require_within(e.types(), survey, offset, [first.to(Type::F64), end.minus(1).to(Type::F64)]).is_none() {
            continue;
        }
        let (local, is_stored) = (e.function.add_local("", element), e.function.add_local("", Type::BOOL));
        rewrite_nodes(&mut parallel.body, &mut |node| {
            if let NodeMut::Place(place) = node
                && survey.place(e.types(), place).is_some_and(|address| address.region == region.pointer)
            {
                *place = e.place(local);
            }
        });
        if store.is_certain {
            store.loops.iter().for_each(|position| test.require(survey.extents[position].above(0)));
        } else {
            rewrite_stmts(&mut parallel.body, &mut |stmt, block| {
                let stores = matches!(&stmt, Stmt::Assign(place, _) if place.root_local() == Some(local));
                block.push(stmt);
                block.extend(stores.then(|| Stmt::Assign(e.place(is_stored), Expr::bool(true))));
            });
        }
        let home = e.at(&pointer, offset.at(|position| e.place(position).load()));
        parallel.body.splice(
            ..0,
            [Stmt::Let(local, Some(home.expr())), Stmt::Let(is_stored, Some(Expr::bool(store.is_certain)))],
        );
        let then = vec![Stmt::Assign(home, e.place(local).load())];
        parallel.body.push(Stmt::If { condition: e.place(is_stored).load(), then, otherwise: Block::new() });
        has_held = true;
    }
    has_held
}

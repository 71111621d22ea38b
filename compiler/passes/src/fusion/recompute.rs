//! Replaces every read of a temporary array with the computation of that element, and removes the loop that filled it.

use std::mem;

use rustc_hash::FxHashMap;
use steeple_ir::visit::{Node, NodeMut, rewrite_stmts, walk_nodes};
use steeple_ir::*;

use super::privacy::Group;
use super::{Stretch, is_ordinary, only_stores};
use crate::Rewrite;
use crate::dependence::{Item, Touch, is_one_to_one};
use crate::emit::Emitter;

/// The arithmetic that may be repeated to save moving one element to or from memory, in the units of `cost`.
const COST_PER_ACCESS: usize = 24;
/// Of a division, and of a function of `math.h`.
const DIVISION_COST: usize = 8;
const MATH_COST: usize = 30;

struct Plan {
    producer: usize,
    group: Group,
    consumers: Vec<usize>,
}

pub fn substitute(stretch: &mut Stretch) -> bool {
    let Some(Plan { producer, group, consumers }) = (0..stretch.items.len()).find_map(|at| plan(stretch, at)) else {
        return false;
    };
    if !stretch.pass.options.permits(Rewrite::Temporaries) {
        return false;
    }
    for &consumer in &consumers {
        let line = stretch.line(consumer);
        stretch
            .note(producer, format!("fused into the loop on line {line}, which computes the elements that it reads"));
        rewrite_consumer(stretch, producer, group, consumer);
    }
    stretch.remove_loop(producer);
    true
}

/// Roughly the instructions of a body, its loads and stores aside.
pub fn cost(body: &[Stmt]) -> usize {
    let mut cost = 0;
    walk_nodes(body, &mut |node| {
        if let Node::Expr(expr) = node {
            cost += match expr.kind {
                ExprKind::Math(..) => MATH_COST,
                ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..) => DIVISION_COST,
                ExprKind::Binary(..) | ExprKind::Unary(..) | ExprKind::Select(..) => 1,
                _ => 0,
            };
        }
    });
    cost
}

fn count_distinct<T: PartialEq>(all: impl IntoIterator<Item = T>) -> usize {
    let all = Vec::from_iter(all);
    (0..all.len()).filter(|&at| !all[..at].contains(&all[at])).count()
}

fn plan(stretch: &Stretch, producer: usize) -> Option<Plan> {
    let (facts, items) = (&*stretch.facts, &stretch.items);
    let (parallel, footprint) = (items[producer].as_loop()?, &items[producer].footprint);
    let (stores, inputs): (Vec<_>, Vec<_>) = footprint.touches.iter().partition(|touch| touch.is_write);
    let [store] = stores[..] else { return None };
    let group = stretch.confined_array(&store.view)?;
    let is_pure = only_stores(&items[producer]) && is_ordinary(parallel) && parallel.scan.is_none();
    if !(is_pure && !footprint.has_inner_loop && store.is_certain && store.spans(facts, &footprint.extents)) {
        return None;
    }
    let consumers = stretch.readers(group);
    let last = consumers.last().copied().filter(|_| consumers[0] > producer)?;
    // This also finds a later store to the temporary itself.
    if items[producer + 1..=last].iter().any(|item| facts.disturbs(&item.footprint, footprint)) {
        return None;
    }
    let inputs_of = |item: &Item| -> Vec<_> { item.footprint.touches.iter().map(|touch| touch.identity).collect() };
    let (mut evaluations, mut loads) = (0, 0);
    for &consumer in &consumers {
        let item = &items[consumer];
        let reads: Vec<_> = reads_of(stretch, group, consumer).collect();
        let is_simple = |read: &&Touch| {
            let names_all_axes = |all: &Vec<_>| is_one_to_one(all, item.footprint.extents.len());
            !read.is_checked() && read.positions.as_ref().is_some_and(names_all_axes)
        };
        if item.as_loop().is_none() || item.footprint.has_inner_loop || !reads.iter().all(is_simple) {
            return None;
        }
        evaluations += count_distinct(reads.iter().map(|read| &read.positions));
        let loaded = inputs_of(item);
        loads += count_distinct(inputs.iter().map(|input| input.identity).filter(|input| !loaded.contains(input)));
    }
    let accesses = count_distinct(inputs.iter().map(|input| input.identity)) + 1 + consumers.len();
    let saved = accesses.checked_sub(loads)?;
    (evaluations.saturating_sub(1) * cost(&parallel.body) <= saved * COST_PER_ACCESS).then_some(Plan {
        producer,
        group,
        consumers,
    })
}

fn reads_of<'s>(stretch: &'s Stretch, group: Group, at: usize) -> impl Iterator<Item = &'s Touch> {
    stretch.items[at].footprint.touches.iter().filter(move |touch| stretch.confined_array(&touch.view) == Some(group))
}

/// Emits the producer's body for one element, and returns the value that it would have stored.
fn compute(e: &mut Emitter, producer: &Parallel, positions: Vec<Expr>, ty: Type) -> Expr {
    let value = e.declare(ty);
    let mut block: Block =
        producer.axes.iter().zip(positions).map(|(axis, at)| Stmt::Let(axis.position, Some(at))).collect();
    block.extend(producer.body.iter().cloned());
    let mut block = Renaming::default().copy_within(&block, &mut e.function);
    rewrite_stmts(&mut block, &mut |stmt, out| match stmt {
        Stmt::Assign(Place { kind: PlaceKind::Element(_), .. }, stored) => {
            out.push(Stmt::Assign(value.clone(), stored))
        }
        _ => out.push(stmt),
    });
    e.extend(block);
    value.load()
}

fn rewrite_consumer(stretch: &mut Stretch, producer: usize, group: Group, consumer: usize) {
    let mut producer = stretch.parallel(producer).clone();
    super::round_products(&mut producer.body);
    // The element at the loop's own position exists in every iteration, so it is computed once, at the top.
    let mut is_own = FxHashMap::default();
    for read in reads_of(stretch, group, consumer) {
        let spans = read.spans(stretch.facts, &stretch.items[consumer].footprint.extents);
        *is_own.entry(read.element.clone()).or_insert(true) &= spans;
    }
    let own: Vec<_> =
        stretch.parallel(consumer).axes.iter().map(|axis| stretch.facts.e.place(axis.position).load()).collect();
    let (e, privacy) = (&mut *stretch.facts.e, &stretch.pass.privacy);
    let Stmt::Parallel(parallel) = &mut stretch.items[consumer].stmt else { unreachable!("consumers are loops") };
    let body: *const Block = &parallel.body;
    stretch.items[consumer].stmt.for_each_block_mut(|block| {
        let (is_body, mut top, mut own_value) = (std::ptr::eq(block, body), Block::new(), None);
        let mut replace = |e: &mut Emitter, node: NodeMut| {
            let NodeMut::Place(place) = node else { return };
            let PlaceKind::Element(element) = &place.kind else { return };
            if privacy.group_of(e.types(), &element.view) != Some(group) {
                return;
            }
            if !(is_body && is_own.get(&Some(Element::clone(element))) == Some(&true)) {
                let value = compute(e, &producer, element.positions(e.types()), place.ty);
                *place = e.variable(value);
                return;
            }
            if own_value.is_none() {
                top = e.nested(|e| {
                    let value = compute(e, &producer, own.clone(), place.ty);
                    own_value = Some(e.variable(value));
                });
            }
            own_value.iter().for_each(|value| *place = value.clone());
        };
        let rest = e.nested(|e| {
            e.rewrite(mem::take(block), &mut |e, mut stmt| {
                stmt.for_each_operand_mut(|node| e.expand(node, &mut replace));
                e.push(stmt);
            })
        });
        *block = top.into_iter().chain(rest).collect();
    });
    debug_assert!(!privacy.is_read_by(e.program, group, &stretch.items[consumer].stmt));
}

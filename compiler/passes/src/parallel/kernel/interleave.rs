//! Runs several iterations in one thread, statement by statement, so that their loads are in flight together.
//!
//! Iterations are independent, so this needs no proof that their accesses do not alias.

use std::slice;

use rustc_hash::FxHashSet;
use steeple_ir::visit::{NodeMut, walk_locals};
use steeple_ir::*;

use super::statements::{assigned_outside, has_loops, size};
use super::survey::Survey;
use crate::emit::Emitter;

/// The most nodes in a body that is worth copying.
const SHORT_BODY: usize = 400;
/// The largest value that is loaded ahead of the statement that uses it.
const LOADED_BYTES: u64 = 32;

pub fn is_possible(survey: &Survey, parallel: &Parallel) -> bool {
    size(&parallel.body) <= SHORT_BODY && !(has_loops(&parallel.body) || survey.is_partial || survey.communicates)
}

/// One iteration among several, with its own names for what the body declares.
#[derive(Clone, Default)]
pub struct Iteration {
    pub names: Renaming,
}

impl Iteration {
    pub fn new(e: &mut Emitter, axes: &[Axis], positions: &[Expr]) -> Iteration {
        let mut iteration = Iteration::default();
        for (axis, position) in axes.iter().zip(positions) {
            iteration.names.locals.insert(axis.position, e.define(position.clone()));
        }
        iteration
    }

    pub fn emit(&mut self, e: &mut Emitter, block: &[Stmt]) {
        let copy = self.names.copy_within(block, &mut e.function);
        e.extend(copy);
    }
}

/// Emits the loop's body once for each list of positions.
pub fn run_at(e: &mut Emitter, parallel: &Parallel, positions: &[Vec<Expr>]) {
    let mut iterations: Vec<_> = positions.iter().map(|at| Iteration::new(e, &parallel.axes, at)).collect();
    run(e, &parallel.body, &mut iterations);
}

pub fn run(e: &mut Emitter, body: &[Stmt], iterations: &mut [Iteration]) {
    let body = e.nested(|e| {
        for mut stmt in body.iter().cloned() {
            stmt.for_each_operand_mut(|node| load_ahead(e, node));
            e.push(stmt);
        }
    });
    for step in steps(&body) {
        iterations.iter_mut().for_each(|iteration| iteration.emit(e, step));
    }
}

/// Gives each load from memory that a node always makes a statement of its own.
fn load_ahead(e: &mut Emitter, mut node: NodeMut) {
    if let NodeMut::Expr(Expr { kind: ExprKind::Select(condition, ..), .. }) = node {
        return load_ahead(e, NodeMut::Expr(condition));
    }
    node.reborrow().for_each_child(|child| load_ahead(e, child));
    if let NodeMut::Expr(expr) = node
        && matches!(&expr.kind, ExprKind::Load(place) if place.root_local().is_none())
        && e.types().size(expr.ty) <= LOADED_BYTES
    {
        *expr = e.bind(&*expr);
    }
}

/// Cuts the body as finely as it can, keeping all uses of each variable that the iterations share in one step.
fn steps(body: &[Stmt]) -> Vec<&[Stmt]> {
    let shared = assigned_outside(body);
    let mentions = body.iter().map(|stmt| {
        let mut found = FxHashSet::default();
        walk_locals(slice::from_ref(stmt), &mut |local| found.extend(shared.get(local).copied()));
        found
    });
    let mentions: Vec<_> = mentions.collect();
    let (mut steps, mut start, mut end) = (Vec::new(), 0, 0);
    for (at, own) in mentions.iter().enumerate() {
        end = mentions.iter().rposition(|other| !other.is_disjoint(own)).unwrap_or(at).max(end);
        if end == at {
            steps.push(&body[start..=at]);
            start = at + 1;
        }
    }
    steps
}

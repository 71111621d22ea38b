//! Runs several iterations in one thread, statement by statement, so that their loads are in flight together.
//!
//! Iterations are independent, so this needs no proof that their accesses do not alias.

use std::collections::BTreeSet;
use std::slice;

use rustc_hash::FxHashSet;
use steeple_ir::visit::{Node, NodeMut, walk_locals, walk_nodes, walk_stmts_mut};
use steeple_ir::*;

use super::keep_loads_above;
use super::linear::Linear;
use super::statements::{assigned_outside, block_may_leave, halts, has_loops};
use super::survey::{Access, Survey, Use};
use crate::emit::{Emitter, Operand};

/// The most operations in a body that is worth copying, once its short loops are unrolled.
const SHORT_BODY: i64 = 300;
const LIGHT_TURN: i64 = 24;
/// The largest value that is loaded ahead of the statement that uses it.
const LOADED_BYTES: u64 = 32;

pub fn is_possible(survey: &Survey, parallel: &Parallel) -> bool {
    !(survey.is_partial || survey.communicates) && unrolled_size(&parallel.body) <= SHORT_BODY
}

/// Whether iterations gain by taking the turns of their inner loops together, as in a convolution: the loops are light
/// and have invariant counts, and their loads are each either common to all iterations or along the threads.
pub fn shares_turns(survey: &Survey, parallel: &Parallel) -> bool {
    let mut is_regular = !(survey.is_partial || survey.communicates) && parallel.start.is_empty();
    let mut one_turn = parallel.body.clone();
    walk_stmts_mut(&mut one_turn, &mut |stmt| match stmt {
        Stmt::Counted { position, count, body, .. } if count.as_int().is_none() => {
            is_regular &= survey.extents.contains_key(position) && !block_may_leave(body);
            is_regular &= has_loops(body) || unrolled_size(body) <= LIGHT_TURN;
            *count = 1.expr();
        }
        _ => {}
    });
    let inside = || survey.accesses.iter().filter(|access| !access.loops.is_empty());
    let has_offset = |access: &Access, test: &dyn Fn(&Linear) -> bool| access.address.offset.as_ref().is_some_and(test);
    let is_common = |access: &Access| has_offset(access, &|at| at.terms.keys().all(|it| access.loops.contains(it)));
    let across = parallel.axes[parallel.axes.len() - 1].position;
    is_regular
        && unrolled_size(&one_turn) <= SHORT_BODY / 3
        && inside().any(is_common)
        && inside().all(|access| is_common(access) || has_offset(access, &|at| at.is_contiguous_in(across)))
}

/// Counts statements and operations. An address counts for little, since the copies share most of it.
fn unrolled_size(block: &[Stmt]) -> i64 {
    fn operations(node: Node) -> i64 {
        let mut count = match node {
            Node::Place(Place { kind: PlaceKind::Deref(_), .. }) => return 2,
            Node::Expr(Expr { kind: ExprKind::Math(..), .. }) => 10,
            Node::Expr(Expr { kind: ExprKind::Binary(..) | ExprKind::Select(..), .. }) => 1,
            _ => 0,
        };
        node.for_each_child(|child| count += operations(child));
        count
    }
    let size = |stmt: &Stmt| {
        let turns = match stmt {
            Stmt::Counted { count, .. } => count.as_int().unwrap_or(i64::MAX),
            Stmt::Loop(..) | Stmt::Parallel(_) => i64::MAX,
            _ => 1,
        };
        let mut count = 0;
        stmt.for_each_operand(|node| count += operations(node));
        stmt.for_each_block(|inner| count += if halts(inner) { 0 } else { unrolled_size(inner) });
        count.max(1).saturating_mul(turns).clamp(0, SHORT_BODY + 1)
    };
    block.iter().map(size).sum()
}

/// The bytes of one element from each region that the loop goes through in this way.
pub fn streamed_bytes(e: &Emitter, survey: &Survey, kind: Use) -> u64 {
    let moving = survey.accesses.iter().filter(|access| access.kind == kind && access.address.moves());
    let regions: FxHashSet<_> = moving.map(|access| access.address.region).collect();
    regions.into_iter().map(|region| e.types().size(e.deref(e.place(region)).ty)).sum()
}

/// One iteration among several, with its own names for what the body declares.
#[derive(Clone, Default)]
pub struct Iteration {
    pub names: Renaming,
    /// A `Bool`, if the iteration may be a repetition that only fills the batch. Then the body must have no effects,
    /// and the variables that iterations share keep their values.
    pub is_repeated: Option<Expr>,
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

/// The body must be one that `is_possible` or `shares_turns` accepts.
pub fn run(e: &mut Emitter, body: &[Stmt], iterations: &mut [Iteration]) {
    let body = e.nested(|e| {
        for mut stmt in body.iter().cloned() {
            stmt.for_each_operand_mut(|node| load_ahead(e, node));
            e.push(stmt);
        }
    });
    let mut shared = assigned_outside(&body);
    shared.retain(|local| !iterations.iter().all(|iteration| iteration.names.locals.contains_key(local)));
    let mut has_loose_loads = false;
    for step in steps(&body, &shared) {
        if has_loose_loads && may_branch_late(e.types(), step) {
            keep_loads_above(e);
            has_loose_loads = false;
        }
        has_loose_loads |= loads(step) > 0;
        if let [Stmt::If { condition, then, otherwise }] = step
            && otherwise.is_empty()
            && halts(then)
        {
            check_together(e, condition, step, iterations);
            continue;
        }
        let changed = BTreeSet::from_iter(assigned_outside(step).intersection(&shared).copied());
        if let [Stmt::Counted { position, count, body, .. }] = step
            && count.as_int().is_none()
            && iterations.len() > 1
        {
            loop_together(e, *position, count, body, iterations);
            continue;
        }
        for iteration in &mut *iterations {
            let Some(is_repeated) = iteration.is_repeated.clone() else {
                iteration.emit(e, step);
                continue;
            };
            let saved: Vec<_> = changed.iter().map(|local| (e.bind(e.place(*local)), e.place(*local))).collect();
            iteration.emit(e, step);
            saved.iter().for_each(|(old, place)| e.assign(place, is_repeated.choose(old, place)));
        }
    }
}

fn loads(block: &[Stmt]) -> usize {
    let mut count = 0;
    walk_nodes(block, &mut |node| {
        count += usize::from(
            matches!(node, Node::Expr(Expr { kind: ExprKind::Load(place), .. }) if place.root_local().is_none()),
        );
    });
    count
}

/// Whether most loads are under conditions, and so would be made for one iteration after another all the same.
pub fn is_mostly_guarded(body: &[Stmt]) -> bool {
    let (mut guarded, mut plain) = (0, 0);
    for stmt in body {
        match stmt {
            Stmt::If { then, .. } if halts(then) => {}
            Stmt::If { then, otherwise, .. } => guarded += loads(then).max(loads(otherwise)),
            _ => plain += loads(slice::from_ref(stmt)),
        }
    }
    guarded > 2 * plain
}

/// Whether it has an operation with a slow path, which LLVM does not see, and which no load would be moved above.
fn may_branch_late(types: &Types, block: &[Stmt]) -> bool {
    let mut found = false;
    walk_nodes(block, &mut |node| {
        found |= match node {
            Node::Expr(Expr { kind: ExprKind::Binary(BinaryOp::Div, ..), ty }) => {
                matches!(types.kind(*ty), TypeKind::Real { .. })
            }
            Node::Expr(Expr { kind: ExprKind::Math(..), .. }) => true,
            _ => false,
        };
    });
    found
}

fn loop_together(e: &mut Emitter, position: Local, count: &Expr, body: &[Stmt], iterations: &mut [Iteration]) {
    let turns = e.declare(Type::I64);
    iterations[0].emit(e, &[Stmt::Assign(turns.clone(), count.clone())]);
    e.counted(turns, |e, turn| {
        let (turn, mut iterations) = (e.define(turn), iterations.to_vec());
        iterations.iter_mut().for_each(|iteration| _ = iteration.names.locals.insert(position, turn));
        run(e, body, &mut iterations);
    });
}

/// One branch for all iterations, since LLVM would move each one's loads down past the checks of the others.
fn check_together(e: &mut Emitter, condition: &Expr, check: &[Stmt], iterations: &mut [Iteration]) {
    let any_fails = e.variable(Expr::bool(false));
    let gather = [Stmt::Assign(any_fails.clone(), any_fails.or(condition))];
    iterations.iter_mut().for_each(|iteration| iteration.emit(e, &gather));
    e.when(any_fails, |e| {
        iterations.iter_mut().for_each(|iteration| iteration.emit(e, check));
        e.push(Stmt::Unreachable);
    });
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
fn steps<'a>(body: &'a [Stmt], shared: &FxHashSet<Local>) -> Vec<&'a [Stmt]> {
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

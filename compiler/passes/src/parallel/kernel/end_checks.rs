//! A nested parallel loop that runs along consecutive indices has them checked at its two ends, before it starts.
//!
//! Its iterations have no order, so a fault at either end is as good as any other. A serial loop keeps its checks.

use std::{mem, slice};

use rustc_hash::FxHashSet;
use steeple_ir::visit::{Node, walk_nodes};
use steeple_ir::*;

use super::interleave::Iteration;
use super::linear::Linear;
use super::statements::{breaks_out, halts};
use super::survey::Survey;
use crate::emit::{Emitter, Operand};
use crate::parallel::access::Definitions;
use crate::parallel::outline::free_locals;

/// Returns the block, if any check has moved.
pub fn run(e: &mut Emitter, survey: &Survey, block: &Block) -> Option<Block> {
    let mut has_moved = false;
    let block = e.nested(|e| {
        e.rewrite(block.clone(), &mut |e, mut stmt| {
            if let Stmt::Parallel(nested) = &mut stmt
                && nested.axes.len() == 1
                && nested.start.is_empty()
                && !breaks_out(&nested.body)
            {
                has_moved |= move_checks(e, survey, nested);
            }
            e.push(stmt);
        })
    });
    has_moved.then_some(block)
}

fn move_checks(e: &mut Emitter, survey: &Survey, nested: &mut Parallel) -> bool {
    let (types, Axis { position, extent }) = (e.types(), nested.axes[0].clone());
    // What cannot be computed before the loop.
    let mut inner: FxHashSet<_> = Definitions::of(types, &nested.body).declared;
    let (mut ahead, mut checks) = (Block::new(), 0);
    for stmt in mem::take(&mut nested.body) {
        let stmts = slice::from_ref(&stmt);
        let is_ready =
            |local: &Local| !inner.contains(local) && (*local == position || survey.definitions.is_fixed(*local));
        let mut can_move = free_locals(types, stmts).iter().all(is_ready);
        walk_nodes(stmts, &mut |node| {
            can_move &= !matches!(node, Node::Place(Place { kind: PlaceKind::Deref(_), .. }))
        });
        match &stmt {
            Stmt::Let(local, Some(_)) if can_move && survey.sources.contains_key(local) => {
                inner.remove(local);
                ahead.push(stmt.clone());
            }
            Stmt::If { condition, then, otherwise }
                if can_move
                    && otherwise.is_empty()
                    && halts(then)
                    && shows_at_ends(types, survey, condition, position) =>
            {
                ahead.push(stmt);
                checks += 1;
                continue;
            }
            _ => {}
        }
        nested.body.push(stmt);
    }
    if checks > 0 {
        e.when(extent.above(0), |e| {
            for end in [0.expr(), extent.minus(1)] {
                Iteration::new(e, &nested.axes, &[end]).emit(e, &ahead);
            }
        });
    }
    checks > 0
}

/// Whether a condition that holds at some position must hold at the first or the last.
fn shows_at_ends(types: &Types, survey: &Survey, condition: &Expr, position: Local) -> bool {
    match &condition.kind {
        ExprKind::Binary(BinaryOp::Or, left, right) => {
            [left, right].into_iter().all(|part| shows_at_ends(types, survey, part, position))
        }
        ExprKind::Binary(BinaryOp::Ge, index, size) if index.ty == Type::U64 && survey.is_invariant(types, size) => {
            let is_run = |form: Linear| {
                form.provisos.is_empty() && (form.is_contiguous_in(position) || !form.depends_on(position))
            };
            survey.linear(types, index).is_some_and(is_run)
        }
        _ => false,
    }
}

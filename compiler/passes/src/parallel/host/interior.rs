//! Gives the middle of each row a body without the guards that joining loops of two shapes leaves.
//!
//! Such loops also name one element by two sums, which LLVM cannot tell from a dependence between iterations. Where the
//! sums agree at the start of the row, that body uses one for both. It then runs in vectors.

use std::slice;

use rustc_hash::FxHashMap;
use steeple_ir::visit::{NodeMut, walk_nodes_mut, walk_stmts};
use steeple_ir::*;

use super::along_row;
use crate::emit::{Emitter, Operand};
use crate::parallel::access::Definitions;
use crate::parallel::kernel::interleave::Iteration;

/// An integer in terms of the loop's positions and of what it captures, and what each step along a row adds to it.
#[derive(Clone, PartialEq)]
struct Form {
    value: Expr,
    step: i64,
}

pub struct Plan {
    /// Each position, and the extent within which it must lie.
    guards: Vec<(Form, Expr)>,
    /// Offsets that the body takes to be equal.
    ties: Vec<[Expr; 2]>,
    body: Block,
}

struct Forms {
    definitions: Definitions,
    known: FxHashMap<Local, Form>,
}

fn local_of(expr: &Expr) -> Option<Local> {
    match &expr.kind {
        ExprKind::Load(place) if let PlaceKind::Local(local) = place.kind => Some(local),
        _ => None,
    }
}

impl Forms {
    fn new(e: &Emitter, parallel: &Parallel) -> Forms {
        let definitions = Definitions::of(e.types(), slice::from_ref(&Stmt::Parallel(Box::new(parallel.clone()))));
        let mut forms = Forms { definitions, known: FxHashMap::default() };
        for (at, axis) in parallel.axes.iter().enumerate() {
            let step = (at + 1 == parallel.axes.len()).into();
            forms.known.insert(axis.position, Form { value: e.place(axis.position).load(), step });
        }
        walk_stmts(&parallel.body, &mut |stmt| {
            if let Stmt::Let(local, Some(value)) = stmt
                && let Some(form) = forms.of(value).filter(|_| forms.definitions.is_fixed(*local))
            {
                forms.known.insert(*local, form);
            }
        });
        forms
    }

    fn is_captured(&self, expr: &Expr) -> bool {
        local_of(expr).is_some_and(|local| !self.definitions.declared.contains(&local))
    }

    fn of(&self, expr: &Expr) -> Option<Form> {
        /// Definitions that each use the one before twice would double a form again and again.
        const MAX_NODES: usize = 64;
        match &expr.kind {
            _ if expr.ty != Type::I64 => None,
            _ if expr.as_int().is_some() || self.is_captured(expr) => Some(Form { value: expr.clone(), step: 0 }),
            ExprKind::Binary(op, left, right) => {
                let (left, right) = (self.of(left)?, self.of(right)?);
                let step = match op {
                    BinaryOp::Add => left.step + right.step,
                    BinaryOp::Sub => left.step - right.step,
                    BinaryOp::Mul if left.step == 0 && right.step == 0 => 0,
                    _ => return None,
                };
                let (value, mut nodes) = (left.value.binary(*op, right.value), 0);
                visit::Node::Expr(&value).walk(&mut |_| nodes += 1);
                (nodes <= MAX_NODES).then_some(Form { value, step })
            }
            _ => self.known.get(&local_of(expr)?).cloned(),
        }
    }

    /// Reads a conjunction of unsigned comparisons of a position with an extent.
    fn guards(&self, condition: &Expr) -> Option<Vec<(Form, Expr)>> {
        let signed = |side: &Expr| match &side.kind {
            _ if side.ty != Type::U64 => None,
            ExprKind::Cast(value) => self.of(value),
            _ => Some(Form { value: Expr::i64(side.as_int()?), step: 0 }),
        };
        match &condition.kind {
            ExprKind::Binary(BinaryOp::And, left, right) => Some([self.guards(left)?, self.guards(right)?].concat()),
            ExprKind::Binary(BinaryOp::Lt, position, extent) => {
                let (position, extent) = (signed(position)?, signed(extent)?);
                (matches!(position.step, 0 | 1) && extent.step == 0).then(|| vec![(position, extent.value)])
            }
            _ => None,
        }
    }

    /// The buffer and the offset of an address that moves along the row.
    fn element(&self, address: &Expr) -> Option<(Local, Expr)> {
        let ExprKind::Binary(BinaryOp::Offset, buffer, offset) = &address.kind else { return None };
        let offset = self.of(offset).filter(|offset| offset.step == 1 && self.is_captured(buffer))?;
        Some((local_of(buffer)?, offset.value))
    }

    /// Loops that were joined in turn have guards within guards.
    fn unguarded(&self, block: &[Stmt], guards: &mut Vec<(Form, Expr)>) -> Block {
        let mut body = Block::new();
        for stmt in block {
            match stmt {
                Stmt::If { condition, then, otherwise }
                    if let Some(found) = self.guards(condition).filter(|_| otherwise.is_empty()) =>
                {
                    guards.extend(found);
                    body.extend(self.unguarded(then, guards));
                }
                _ => body.push(stmt.clone()),
            }
        }
        body
    }
}

pub fn plan(e: &Emitter, parallel: &Parallel) -> Option<Plan> {
    parallel.body.iter().find(|stmt| matches!(stmt, Stmt::If { otherwise, .. } if otherwise.is_empty()))?;
    let (forms, mut guards) = (Forms::new(e, parallel), Vec::new());
    let mut body = forms.unguarded(&parallel.body, &mut guards);
    guards.first()?;

    let mut stored = FxHashMap::default();
    walk_stmts(&body, &mut |stmt| {
        if let Stmt::Assign(Place { kind: PlaceKind::Deref(address), .. }, _) = stmt {
            stored.extend(forms.element(address));
        }
    });
    let mut ties = Vec::new();
    walk_nodes_mut(&mut body, &mut |node| {
        if let NodeMut::Expr(address) = node
            && let Some((buffer, own)) = forms.element(address)
            && let Some(common) = stored.get(&buffer).filter(|&common| *common != own)
        {
            *address = e.place(buffer).load().binary(BinaryOp::Offset, common.clone());
            ties.push([own, common.clone()]);
        }
    });
    Some(Plan { guards, ties, body })
}

impl Plan {
    pub fn run_row(&self, e: &mut Emitter, parallel: &Parallel, first: &[Expr], length: &Expr) {
        let (low, high) = (e.variable(0), e.variable(length));
        let narrowing = e.nested(|e| {
            for (Form { value, step }, extent) in &self.guards {
                // Within these limits nothing below wraps round.
                const LIMIT: i64 = 1 << 61;
                let is_tame = value.above(-LIMIT).and(value.below(LIMIT)).and(extent.above(0));
                if *step == 0 {
                    e.assign(&high, value.to(Type::U64).below(extent.to(Type::U64)).choose(&high, 0));
                } else {
                    e.assign(&low, low.at_least(0.minus(value)));
                    e.assign(&high, is_tame.choose(high.at_most(extent.at_most(LIMIT).minus(value)), 0));
                }
            }
            self.ties.iter().for_each(|[own, common]| e.assign(&high, own.equals(common).choose(&high, 0)));
        });
        Iteration::new(e, &parallel.axes, first).emit(e, &narrowing);
        e.assign(&high, high.at_least(0));
        e.assign(&low, low.at_most(&high));

        let run = |e: &mut Emitter, body: &Block, from: Expr, to: Expr| {
            let from = e.bind(from);
            e.counted(to.minus(&from), |e, step| {
                Iteration::new(e, &parallel.axes, &along_row(first, from.plus(step))).emit(e, body);
            });
        };
        // One copy of the guarded body serves both ends.
        e.counted(2, |e, end| {
            let is_first = end.equals(0);
            run(e, &parallel.body, is_first.choose(0, &high), is_first.choose(&low, length));
            e.when(is_first, |e| run(e, &self.body, low.expr(), high.expr()));
        });
    }
}

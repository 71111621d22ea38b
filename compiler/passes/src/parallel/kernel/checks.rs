//! Removes the checks that a test at the launch can make once for all iterations.

use std::slice;

use rustc_hash::FxHashSet;
use steeple_ir::visit::{Node, walk_stmts};
use steeple_ir::*;

use super::launch_test::{LaunchTest, Ranges, real};
use super::statements::{block_may_leave, breaks_out, edit_blocks, halts};
use super::survey::Survey;
use crate::emit::Operand;

pub struct Unchecked {
    pub parallel: Parallel,
    pub test: LaunchTest,
    /// How many comparisons have gone.
    pub removed: usize,
}

pub fn remove(types: &Types, survey: &Survey, parallel: &Parallel) -> Unchecked {
    let mut remover = Remover { types, survey, test: LaunchTest::default(), removed: 0 };
    let parallel = edit_blocks(parallel.clone(), |block| remover.block(block, Guards::default()));
    Unchecked { parallel, test: remover.test, removed: remover.removed }
}

struct Remover<'a> {
    types: &'a Types,
    survey: &'a Survey,
    test: LaunchTest,
    removed: usize,
}

/// What the conditions around some code say of the positions.
#[derive(Clone, Default)]
struct Guards {
    /// The first and last values of those that are compared with invariants.
    ranges: Ranges,
    /// Those that decide in some other way whether the code runs. A check on one of them stays, since it may well fail
    /// over the whole range, and then the loop would lose its specialised kernel.
    obscure: FxHashSet<Local>,
}

impl Remover<'_> {
    fn block(&mut self, block: &mut Block, mut guards: Guards) {
        block.retain_mut(|stmt| {
            let leaves = breaks_out(slice::from_ref(stmt));
            match stmt {
                Stmt::If { condition, then, otherwise } if otherwise.is_empty() && halts(then) => {
                    return self.remainder(condition, &guards).map(|rest| *condition = rest).is_some();
                }
                Stmt::If { condition, then, otherwise } => {
                    for (side, holds) in [(&mut *then, true), (&mut *otherwise, false)] {
                        if block_may_leave(side) {
                            let mut inside = guards.clone();
                            self.assume(condition, holds, &mut inside);
                            self.block(side, inside);
                        }
                    }
                    if matches!(then.last(), Some(Stmt::Break(_))) && !breaks_out(otherwise) {
                        self.assume(condition, false, &mut guards);
                        return true;
                    }
                }
                _ => stmt.for_each_block_mut(|inner| self.block(inner, guards.clone())),
            }
            walk_stmts(slice::from_ref(stmt), &mut |stmt| match stmt {
                Stmt::If { condition, then, .. } if leaves && !halts(then) => {
                    self.guard(Node::Expr(condition), &mut guards.obscure)
                }
                _ => {}
            });
            true
        });
    }

    fn assume(&mut self, condition: &Expr, holds: bool, guards: &mut Guards) {
        let parts = match &condition.kind {
            ExprKind::Unary(UnaryOp::Not, opposite) => return self.assume(opposite, !holds, guards),
            ExprKind::Binary(op, first, second) if *op == if holds { BinaryOp::And } else { BinaryOp::Or } => {
                [first, second]
            }
            ExprKind::Select(first, second, last) if holds && last.as_int() == Some(0) => [first, second],
            ExprKind::Select(first, last, second) if !holds && last.as_int() == Some(1) => [first, second],
            _ if self.narrow_range(condition, holds, &mut guards.ranges).is_some() => return,
            _ => return self.guard(Node::Expr(condition), &mut guards.obscure),
        };
        parts.into_iter().for_each(|part| self.assume(part, holds, guards));
    }

    /// Learns from a comparison between one position and an invariant.
    fn narrow_range(&mut self, condition: &Expr, holds: bool, ranges: &mut Ranges) -> Option<()> {
        use BinaryOp::{Eq, Ge, Gt, Le, Lt};
        let (types, survey) = (self.types, self.survey);
        let ExprKind::Binary(op, left, right) = &condition.kind else { return None };
        (op.is_comparison() && matches!(types.kind(left.ty), TypeKind::Int { signed: true, .. })).then_some(())?;
        let sides = [survey.exact(types, left)?, survey.exact(types, right)?];
        let difference = sides[0].clone().add(sides[1].clone().scale(&(-1).expr()));
        let [(&position, sign)] = Vec::from_iter(&difference.terms)[..] else { return None };
        let (sign, extent) = (sign.as_int().filter(|sign| sign.unsigned_abs() == 1)?, survey.extents.get(&position)?);
        for side in &sides {
            self.test.require_within(types, survey, side, [real(f64::MIN), real(f64::MAX)])?;
        }

        // Whether the code runs when the position is below, at and above the one that makes the two sides equal.
        let mut runs = [[Lt, Le], [Le, Ge], [Gt, Ge]].map(|ops| ops.contains(op));
        if matches!(op, Eq | BinaryOp::Ne) {
            runs = [*op != Eq, *op == Eq, *op != Eq];
        }
        let [mut below, at, mut above] = runs.map(|runs| runs == holds);
        if sign < 0 {
            (below, above) = (above, below);
        }
        let pivot = difference.constant().times(-sign);
        let [first, last] = ranges.entry(position).or_insert_with(|| [0.expr(), extent.minus(1)]);
        if below && above {
            (*first, *last) =
                (first.plus(first.equals(&pivot).to(Type::I64)), last.minus(last.equals(&pivot).to(Type::I64)));
        }
        if !below {
            *first = first.at_least(pivot.plus(i64::from(!at)));
        }
        if !above {
            *last = last.at_most(pivot.minus(i64::from(!at)));
        }
        Some(())
    }

    fn guard(&self, node: Node, guarded: &mut FxHashSet<Local>) {
        match node {
            Node::Place(Place { kind: PlaceKind::Deref(_), .. }) => {}
            Node::Place(place @ Place { kind: PlaceKind::Local(local), .. })
                if self.survey.definitions.declared.contains(local) =>
            {
                match self.survey.linear(self.types, &place.expr()) {
                    Some(form) if !form.depends_on(*local) || self.survey.extents.contains_key(local) => {
                        guarded.extend(form.terms.keys());
                    }
                    _ if matches!(self.types.kind(place.ty), TypeKind::Real { .. }) => {}
                    _ => guarded.extend(self.survey.extents.keys()),
                }
            }
            _ => node.for_each_child(|child| self.guard(child, guarded)),
        }
    }

    /// What of a condition may still hold once the launch's test has passed.
    fn remainder(&mut self, condition: &Expr, guards: &Guards) -> Option<Expr> {
        if let ExprKind::Binary(BinaryOp::Or, left, right) = &condition.kind {
            return [left, right].into_iter().filter_map(|part| self.remainder(part, guards)).reduce(|a, b| a.or(b));
        }
        if self.refute(condition, guards).is_none() {
            return Some(condition.clone());
        }
        self.removed += 1;
        None
    }

    fn refute(&mut self, condition: &Expr, guards: &Guards) -> Option<()> {
        use BinaryOp::{Ge, Gt, Le, Lt};
        let (types, survey) = (self.types, self.survey);
        if survey.is_invariant(types, condition) {
            self.test.require(condition.negated());
            return Some(());
        }
        let ExprKind::Binary(op @ (Ge | Gt | Le | Lt), left, right) = &condition.kind else { return None };
        let TypeKind::Int { signed, .. } = types.kind(left.ty) else { return None };
        let (form, limit) = (survey.exact(types, left)?, survey.exact(types, right)?.as_invariant()?);
        form.terms.keys().all(|variable| !guards.obscure.contains(variable)).then_some(())?;
        let limit = limit.to(if signed { Type::I64 } else { Type::U64 }).to(Type::F64);
        let least = real(if signed { f64::MIN } else { 0.0 });
        let bounds = match op {
            Ge => [least, limit.minus(real(1.0))],
            Gt => [least, limit],
            Le => [limit.plus(real(1.0)), real(f64::MAX)],
            _ => [limit, real(f64::MAX)],
        };
        self.test.require_within_for(types, survey, &form, bounds, &guards.ranges)
    }
}

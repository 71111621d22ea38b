//! Removes the checks that a test at the launch can make once for all iterations.

use std::slice;

use rustc_hash::FxHashSet;
use steeple_ir::visit::{Node, walk_stmts};
use steeple_ir::*;

use super::launch_test::{LaunchTest, real};
use super::statements::{breaks_out, edit_blocks, halts};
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
    let parallel = edit_blocks(parallel.clone(), |block| remover.block(block, FxHashSet::default()));
    Unchecked { parallel, test: remover.test, removed: remover.removed }
}

struct Remover<'a> {
    types: &'a Types,
    survey: &'a Survey,
    test: LaunchTest,
    removed: usize,
}

/// The variables that decide whether some code runs. A check on one of them stays, since it may well fail over the
/// variable's whole range, and then the loop would lose its specialised kernel.
type Guarded = FxHashSet<Local>;

impl Remover<'_> {
    fn block(&mut self, block: &mut Block, mut guarded: Guarded) {
        block.retain_mut(|stmt| {
            if let Stmt::If { condition, then, otherwise } = stmt
                && otherwise.is_empty()
                && halts(then)
            {
                return self.remainder(condition, &guarded).map(|rest| *condition = rest).is_some();
            }
            let mut inside = guarded.clone();
            if let Stmt::If { condition, .. } = stmt {
                self.guard(Node::Expr(condition), &mut inside);
            }
            stmt.for_each_block_mut(|inner| self.block(inner, inside.clone()));
            if breaks_out(slice::from_ref(stmt)) {
                walk_stmts(slice::from_ref(stmt), &mut |stmt| match stmt {
                    Stmt::If { condition, then, .. } if !halts(then) => self.guard(Node::Expr(condition), &mut guarded),
                    _ => {}
                });
            }
            true
        });
    }

    fn guard(&self, node: Node, guarded: &mut Guarded) {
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
    fn remainder(&mut self, condition: &Expr, guarded: &Guarded) -> Option<Expr> {
        if let ExprKind::Binary(BinaryOp::Or, left, right) = &condition.kind {
            return [left, right].into_iter().filter_map(|part| self.remainder(part, guarded)).reduce(|a, b| a.or(b));
        }
        if self.refute(condition, guarded).is_none() {
            return Some(condition.clone());
        }
        self.removed += 1;
        None
    }

    fn refute(&mut self, condition: &Expr, guarded: &Guarded) -> Option<()> {
        use BinaryOp::{Ge, Gt, Le, Lt};
        let (types, survey) = (self.types, self.survey);
        let ExprKind::Binary(op @ (Ge | Gt | Le | Lt), left, right) = &condition.kind else { return None };
        let TypeKind::Int { signed, .. } = types.kind(left.ty) else { return None };
        let (form, limit) = (survey.exact(types, left)?, survey.exact(types, right)?.as_invariant()?);
        form.terms.keys().all(|variable| !guarded.contains(variable)).then_some(())?;
        let limit = limit.to(if signed { Type::I64 } else { Type::U64 }).to(Type::F64);
        let least = real(if signed { f64::MIN } else { 0.0 });
        let bounds = match op {
            Ge => [least, limit.minus(real(1.0))],
            Gt => [least, limit],
            Le => [limit.plus(real(1.0)), real(f64::MAX)],
            _ => [limit, real(f64::MAX)],
        };
        self.test.require_within(types, survey, &form, bounds)
    }
}

//! A reduce intent on an array gives each task a copy, which a kernel's threads cannot have. If the body only folds
//! values into single elements, all share one copy and update it atomically.

use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, ExprKind, StmtKind, TaskIntent, TaskIntentKind};

use super::Op;
use crate::checker::{Check, Checker};
use crate::names::Walker;
use crate::types::TyKind;
use crate::value::{Access, Value};

/// Whether `assignment` folds by the reduction `op`.
fn folds_by(assignment: &str, op: &str) -> bool {
    assignment == "reduce=" || assignment.strip_suffix('=') == Some(op) || (assignment, op) == ("-=", "+")
}

impl Checker<'_> {
    /// Runs `emit`, a parallel loop, with the intents that remain once those that can be tallies are bound.
    pub(super) fn with_tallies(
        &mut self,
        intents: &'static [TaskIntent],
        body: &'static [ast::Stmt],
        emit: impl FnOnce(&mut Self, &'static [TaskIntent]) -> Check<()>,
    ) -> Check<()> {
        let (mut tallies, mut others) = (Vec::new(), Vec::new());
        for intent in intents {
            let Some((op, outer)) = self.tallied(intent, body)? else {
                others.push(intent.clone());
                continue;
            };
            let tally = self.identity_like(&Op::Builtin(op), &outer)?;
            let tally = self.keep(&intent.name.symbol, tally)?.borrowed().with_access(Access::Mutable);
            self.bind(intent.name.symbol, tally.clone().into());
            self.scopes[self.scope].reductions.push((intent.name.symbol, Op::Atomic(op)));
            tallies.push((Op::Builtin(op), outer, tally));
        }
        self.nested(|c| emit(c, if tallies.is_empty() { intents } else { others.leak() }))?;
        tallies.into_iter().try_for_each(|(op, outer, tally)| self.combine_into(&op, outer, tally, false))
    }

    /// The operator and the outer array, if the intent can be a tally.
    fn tallied(
        &mut self,
        intent: &'static TaskIntent,
        body: &'static [ast::Stmt],
    ) -> Check<Option<(&'static str, Value)>> {
        let TaskIntentKind::Reduce(ast::Expr { kind: ExprKind::Ident(op), .. }) = intent.kind else { return Ok(None) };
        if !self.program.uses_gpus || !matches!(op.as_str(), "+" | "&" | "|" | "^" | "min" | "max") {
            return Ok(None);
        }
        let outer = self.reduced_variable(intent)?;
        let is_exact_enough =
            match outer.ty().type_arg(0).filter(|_| outer.ty().is_rectangular_array()).map(|ty| ty.kind()) {
                Some(TyKind::Int(32 | 64) | TyKind::Uint(32 | 64)) => true,
                // The order of the additions, and so the last bits, would vary from run to run.
                Some(TyKind::Real(_)) => op == "+" && !self.options.ieee_float,
                _ => false,
            };
        let mut walker = Walker::default();
        walker.body(body);
        let is_fold = |(stmt, is_deferred): &&(&ast::Stmt, bool)| match &stmt.kind {
            StmtKind::Assign { op: assignment, target, .. } => {
                !is_deferred && folds_by(assignment, &op) && indexed_name(target) == Some(intent.name.symbol)
            }
            _ => false,
        };
        let mentions = walker.mentions.iter().filter(|mention| mention.name == intent.name.symbol).count();
        let only_folds = walker.statements.iter().filter(is_fold).count() == mentions;
        Ok((is_exact_enough && only_folds).then_some((op.as_str(), outer)))
    }

    /// Handles `target op value` if it updates a tally.
    pub fn update_tally(
        &mut self,
        op: Symbol,
        target: &'static ast::Expr,
        place: &Value,
        value: &Value,
    ) -> Check<bool> {
        let Some(reduction @ Op::Atomic(_)) = indexed_name(target).and_then(|name| self.reduction_of(name)) else {
            return Ok(false);
        };
        let value =
            if op == "-=" { self.operator("-".into(), vec![Value::int(0), value.clone()])? } else { value.clone() };
        self.fold(super::reductions::Step::Accumulate, &reduction, place.clone(), value).map(|()| true)
    }
}

fn indexed_name(target: &ast::Expr) -> Option<Symbol> {
    match &target.kind {
        ExprKind::Call { callee, .. } if let ExprKind::Ident(name) = callee.kind => Some(name),
        _ => None,
    }
}

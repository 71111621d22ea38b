//! The `with` clauses of parallel loops and tasks.

use steeple_ir::{Reduction, Stmt};
use steeple_syntax::ast::{self, ExprKind, Intent, Storage, TaskIntent, TaskIntentKind};

use super::reductions::Step;
use super::{Op, Order};
use crate::body::FrameKind;
use crate::checker::{Check, Checker};
use crate::names::ScopeId;
use crate::types::Ty;
use crate::value::{Access, Operand, Value};

/// A reduce intent: the outer variable, and the fold that goes into it.
struct Outer {
    variable: Value,
    op: Op,
    ty: Ty,
}

impl Checker<'_> {
    /// Binds a parallel loop's shadow variables in the current scope, and runs `emit` with what its tasks need.
    pub(super) fn with_intents(
        &mut self,
        intents: &'static [TaskIntent],
        mut order: Order,
        emit: impl FnOnce(&mut Self, Order) -> Check<()>,
    ) -> Check<()> {
        let mut outers = Vec::new();
        for intent in intents {
            if let Some((reduction, outer)) = self.reduce_intent(intent)? {
                outers.push((reduction.result, outer));
                order.reductions.push(reduction);
            }
        }
        let ((start, ()), privates) = self.postponed(FrameKind::HaltOnError, |c| {
            c.capture(|c| intents.iter().try_for_each(|intent| c.shadow(intent)))
        })?;
        order.start.extend(start);
        order.finish.splice(..0, self.capture(|c| c.run_cleanups(privates))?.0);
        emit(self, order)?;
        for (result, outer) in outers {
            let total = self.adopt(result, outer.ty)?.borrowed();
            self.fold(Step::Combine, &outer.op, outer.variable, total.into())?;
        }
        Ok(())
    }

    /// As `with_intents`, for each of the loop expressions that one loop computes.
    pub(super) fn with_expression_intents(
        &mut self,
        clauses: &[(&'static [TaskIntent], ScopeId)],
        order: Order,
        emit: &mut dyn FnMut(&mut Self, Order) -> Check<()>,
    ) -> Check<()> {
        let Some((&(intents, scope), rest)) = clauses.split_first() else { return emit(self, order) };
        // An earlier look at the expression has left its own shadow variables.
        self.scopes[scope].names.clear();
        self.scopes[scope].reductions.clear();
        let outer = self.scope;
        self.within(scope, |c| {
            c.with_intents(intents, order, |c, order| c.within(outer, |c| c.with_expression_intents(rest, order, emit)))
        })
    }

    /// Runs `emit` as a task with its private variables, then folds its reduce intents into the outer variables.
    /// The intents that name outer variables are bound already, unless they are a parallel loop's.
    pub fn task_body(
        &mut self,
        intents: &'static [TaskIntent],
        is_loop: bool,
        emit: impl FnOnce(&mut Self) -> Check<()>,
    ) -> Check<()> {
        self.scope = self.new_scope(self.scope);
        let mut outers = Vec::new();
        for intent in intents {
            if let Some((reduction, outer)) = self.reduce_intent(intent)? {
                self.emit(Stmt::Let(reduction.accumulator, None));
                self.body.block.extend(reduction.identity);
                outers.push((self.adopt(reduction.accumulator, outer.ty)?.borrowed(), outer));
            } else if is_loop || matches!(intent.kind, TaskIntentKind::Private { .. }) {
                self.shadow(intent)?;
            }
        }
        emit(self)?;
        for (total, outer) in outers {
            self.hook("_lockReductions", Vec::new())?;
            self.fold(Step::Combine, &outer.op, outer.variable, total.into())?;
            self.hook("_unlockReductions", Vec::new())?;
        }
        Ok(())
    }

    fn reduce_intent(&mut self, intent: &'static TaskIntent) -> Check<Option<(Reduction, Outer)>> {
        let TaskIntentKind::Reduce(op) = &intent.kind else { return Ok(None) };
        let name = intent.name.symbol;
        let variable = self.at(intent.name.span, |c| c.identifier(name))?.borrowed();
        if !variable.is_mutable() {
            return self.at(intent.name.span, |c| c.fail(format!("the reduce intent's variable '{name}' is constant")));
        }
        let op = match self.reduction_op(op, variable.ty())? {
            Op::Object(object) => Op::OntoState(object),
            builtin => builtin,
        };
        let (reduction, state) = self.reduction(&op, |c| {
            let ty = variable.ty();
            let element = if ty.is_array() { c.array_element_type(ty)? } else { ty };
            let mut identity = c.identity(&op, element)?;
            if identity.ty() != element && matches!(op, Op::Builtin(_)) {
                identity = c.cast(identity, element.into())?;
            }
            let target = c.type_value(&variable)?;
            c.own_as(identity, &target)
        })?;
        let outer = Outer { variable, op: op.clone(), ty: state.ty };
        self.bind(name, state.into());
        self.scopes[self.scope].reductions.push((name, op));
        Ok(Some((reduction, outer)))
    }

    /// Binds what an intent other than `reduce` names.
    fn shadow(&mut self, intent: &'static TaskIntent) -> Check<()> {
        let name = intent.name.symbol;
        let outer = |c: &mut Self| c.at(intent.name.span, |c| c.identifier(name)).map(Value::borrowed);
        let (owned, is_mutable) = match &intent.kind {
            TaskIntentKind::Reduce(_) => return Ok(()),
            TaskIntentKind::Outer(_) if name == "this" => return Ok(()),
            TaskIntentKind::Outer(kind @ (Intent::In | Intent::ConstIn)) => {
                (outer(self).and_then(|value| self.own(value))?, *kind == Intent::In)
            }
            TaskIntentKind::Outer(kind) => {
                let value = outer(self)?;
                self.bind(name, if *kind == Intent::Ref { value } else { value.map_operands(&mut Operand::read_only) });
                return Ok(());
            }
            TaskIntentKind::Private { storage: Storage::Ref | Storage::ConstRef, init: Some(init), .. } => {
                let target = self.expr(init)?.map_operands(&mut |operand| self.pin(operand));
                self.bind(name, target);
                return Ok(());
            }
            TaskIntentKind::Private { storage, ty, init } => {
                let declared = ty.as_ref().map(|ty| self.type_expr(ty)).transpose()?;
                (self.initial_value(declared, init.as_ref())?, *storage == Storage::Var)
            }
        };
        let private = self.keep(&name, owned)?;
        self.bind(name, private.with_access(if is_mutable { Access::Mutable } else { Access::Frozen }).into());
        Ok(())
    }

    /// `target reduce= value`
    pub fn reduce_assign(&mut self, target: &'static ast::Expr, state: Value, value: Value) -> Check<()> {
        let mut root = target;
        while let ExprKind::Call { callee, .. } = &root.kind {
            root = callee;
        }
        let mut intents = self.enclosing(self.scope).flat_map(|scope| &self.scopes[scope].reductions);
        let found = intents.find(|(name, _)| root.kind == ExprKind::Ident(*name)).map(|(_, op)| op.clone());
        drop(intents);
        match found {
            Some(op) => self.fold(Step::Accumulate, &op, state, value),
            None => self.fail("the left side of 'reduce=' must be the variable of a reduce intent"),
        }
    }
}

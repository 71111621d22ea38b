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

/// A reduce intent, for one level of tasks.
struct Fold {
    name: steeple_syntax::Symbol,
    variable: Value,
    reduction: Reduction,
    op: Op,
    /// Each task's, and what they are all combined into.
    state: Operand,
    outer: Value,
}

/// The objects of a user-defined reduce intent, for as long as its loop or tasks run.
#[derive(Clone)]
pub struct ReductionObjects {
    /// The one that the intent names.
    object: Operand,
    /// The state that each task's is combined into.
    total: Operand,
}

impl Checker<'_> {
    /// Runs `emit`, a whole loop or group of tasks, then sets the variables of its user-defined reduce intents.
    pub fn with_reduction_objects(
        &mut self,
        intents: &'static [TaskIntent],
        emit: impl FnOnce(&mut Self) -> Check<()>,
    ) -> Check<()> {
        let mut results = Vec::new();
        for intent in intents {
            let TaskIntentKind::Reduce(op) = &intent.kind else { continue };
            let variable = self.reduced_variable(intent)?;
            let Op::Object(object) = self.reduction_op(op, variable.ty())? else { continue };
            let op = Op::Object(object.clone());
            let total = self.new_state(&op, Ty::VOID)?;
            self.accumulate_initial(total.clone().into(), variable.clone())?;
            self.body.reduction_objects.insert(intent.name.span, ReductionObjects { object, total: total.clone() });
            results.push((variable, op, total));
        }
        emit(self)?;
        results.into_iter().try_for_each(|(variable, op, total)| {
            self.generate(&op, total.into()).and_then(|result| self.assign(variable, result))
        })
    }

    /// Binds a parallel loop's shadow variables in the current scope, and runs `emit` with what its tasks need.
    pub(super) fn with_intents(
        &mut self,
        intents: &'static [TaskIntent],
        mut order: Order,
        emit: impl FnOnce(&mut Self, Order) -> Check<()>,
    ) -> Check<()> {
        let mut folds = Vec::new();
        for intent in intents {
            folds.extend(self.reduce_intent(intent)?);
        }
        let ((start, ends), privates) = self.postponed(FrameKind::HaltOnError, |c| {
            c.capture(|c| {
                intents.iter().try_for_each(|intent| c.shadow(intent))?;
                folds.iter().map(|fold| c.begin_fold(fold)).collect::<Check<Vec<_>>>()
            })
        })?;
        order.start.extend(start);
        let (finish, ()) = self.capture(|c| {
            c.framed(FrameKind::HaltOnError, |c| {
                c.resume(privates);
                folds.iter().zip(ends).try_for_each(|(fold, shadow)| c.end_fold(fold, shadow))
            })
        })?;
        order.finish.splice(..0, finish);
        order.reductions.extend(folds.iter().map(|fold| fold.reduction.clone()));
        emit(self, order)?;
        for Fold { reduction, op, state, outer, .. } in folds {
            let total = self.adopt(reduction.result, state.ty)?.borrowed();
            // Other tasks of an iterator may share a user's object.
            let is_shared = matches!(op, Op::Object(_)) && !self.body.consumers.is_empty();
            self.combine_into(&op, outer, total, is_shared)?;
        }
        Ok(())
    }

    pub(super) fn combine_into(&mut self, op: &Op, outer: Value, total: Operand, is_shared: bool) -> Check<()> {
        if is_shared {
            self.hook("_lockReductions", Vec::new())?;
        }
        self.fold(Step::Combine, op, outer, total.into())?;
        if is_shared {
            self.hook("_unlockReductions", Vec::new())?;
        }
        Ok(())
    }

    /// A parallel loop sees outer scalars as they were at its start. Only a procedure that it calls could change one,
    /// so other loops need no copies.
    pub(super) fn copy_outer_scalars(
        &mut self,
        header: &'static ast::LoopHeader,
        body: &'static [ast::Stmt],
    ) -> Check<()> {
        if matches!(header.kind, ast::LoopKind::For | ast::LoopKind::Coforall) || self.is_library(self.span) {
            return Ok(());
        }
        let mut walker = crate::names::Walker::default();
        walker.body(body);
        let may_change = walker.callees.iter().any(|callee| self.may_be_users(callee));
        for (name, value) in self.outer_variables(body, &header.intents)? {
            if let Value::Data(outer) = value
                && outer.access == Access::Mutable
                && outer.ty.is_passed_by_value()
                && self.is_plain(outer.ty)?
                && name != "this"
            {
                let shadow = if may_change {
                    Operand::at(self.spill(outer.expr), outer.ty, Access::Frozen)
                } else {
                    outer.read_only()
                };
                self.bind(name, shadow.into());
            }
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
            c.with_reduction_objects(intents, |c| {
                c.with_intents(intents, order, |c, order| {
                    c.within(outer, |c| c.with_expression_intents(rest, order, emit))
                })
            })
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
        let mut folds = Vec::new();
        for intent in intents {
            if let Some(mut fold) = self.reduce_intent(intent)? {
                self.emit(Stmt::Let(fold.reduction.accumulator, None));
                self.body.block.append(&mut fold.reduction.identity);
                self.adopt(fold.reduction.accumulator, fold.state.ty)?;
                folds.push((self.begin_fold(&fold)?, fold));
            } else if is_loop || matches!(intent.kind, TaskIntentKind::Private { .. }) {
                self.shadow(intent)?;
            }
        }
        emit(self)?;
        for (shadow, fold) in folds {
            self.end_fold(&fold, shadow)?;
            self.combine_into(&fold.op, fold.outer, fold.state, true)?;
        }
        Ok(())
    }

    pub(super) fn reduced_variable(&mut self, intent: &'static TaskIntent) -> Check<Value> {
        let ast::Name { symbol: name, span } = intent.name;
        self.at(span, |c| match c.identifier(name)?.borrowed() {
            variable if variable.is_mutable() => Ok(variable),
            _ => c.fail(format!("the reduce intent's variable '{name}' is constant")),
        })
    }

    fn reduce_intent(&mut self, intent: &'static TaskIntent) -> Check<Option<Fold>> {
        let TaskIntentKind::Reduce(op) = &intent.kind else { return Ok(None) };
        let (name, variable) = (intent.name.symbol, self.reduced_variable(intent)?);
        if let Some(ReductionObjects { object, total }) = self.body.reduction_objects.get(&intent.name.span).cloned() {
            let op = Op::Object(object);
            let (reduction, state) = self.reduction_over(&op, Ty::VOID)?;
            return Ok(Some(Fold { name, variable, reduction, op, state, outer: total.into() }));
        }
        let op = self.reduction_op(op, variable.ty())?;
        let (reduction, state) = self.reduction(&op, |c| c.identity_like(&op, &variable))?;
        Ok(Some(Fold { name, outer: variable.clone(), variable, reduction, op, state }))
    }

    /// A built-in operator's identity, owned, with the type and shape of `variable`.
    pub(super) fn identity_like(&mut self, op: &Op, variable: &Value) -> Check<Operand> {
        let ty = variable.ty();
        let element = if ty.is_array() { self.array_element_type(ty)? } else { ty };
        let mut identity = self.identity(op, element)?;
        if identity.ty() != element {
            identity = self.cast(identity, element.into())?;
        }
        let target = self.type_value(variable)?;
        self.own_as(identity, &target)
    }

    /// Of the nearest reduce intent that names this variable, unless a nearer declaration hides it.
    pub(super) fn reduction_of(&self, name: steeple_syntax::Symbol) -> Option<Op> {
        let scope = self.enclosing(self.scope).find(|scope| self.scopes[*scope].names.contains_key(&name))?;
        self.scopes[scope].reductions.iter().find(|(own, _)| *own == name).map(|(_, op)| op.clone())
    }

    /// Binds a task's shadow variable. For a built-in operator, that is the state of the fold itself.
    fn begin_fold(&mut self, fold: &Fold) -> Check<Operand> {
        let (shadow, op) = match &fold.op {
            Op::Object(object) => {
                let op = Op::OntoState(object.clone());
                let identity = self.identity(&op, Ty::VOID)?;
                let ty = if fold.variable.ty().is_array() { self.type_value(&fold.variable)? } else { Ty::ANY.into() };
                let owned = self.own_as(identity, &ty)?;
                (self.keep(&fold.name, owned)?.borrowed().with_access(Access::Mutable), op)
            }
            builtin => (fold.state.clone(), builtin.clone()),
        };
        self.bind(fold.name, shadow.clone().into());
        self.scopes[self.scope].reductions.push((fold.name, op));
        Ok(shadow)
    }

    fn end_fold(&mut self, fold: &Fold, shadow: Operand) -> Check<()> {
        match fold.op {
            Op::Object(_) => self.fold(Step::Accumulate, &fold.op, fold.state.clone().into(), shadow.into()),
            _ => Ok(()),
        }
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

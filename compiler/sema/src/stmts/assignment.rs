//! `=`, compound assignment and swaps.

use steeple_syntax::ast::{self, ExprKind};
use steeple_syntax::{Span, Symbol};

use crate::calls::Call;
use crate::checker::{Check, Checker};
use crate::loops::{Order, Source};
use crate::types::{Role, Ty, TyKind};
use crate::value::{Access, Operand, Value, positional};

impl Checker<'_> {
    /// Evaluates an expression that is about to be changed.
    pub fn written_expr(&mut self, expr: &'static ast::Expr) -> Check<Value> {
        if let ExprKind::Tuple(members) = &expr.kind {
            let is_ignored = |member: &ast::Expr| member.kind == ExprKind::Ident("_".into());
            let members = members
                .iter()
                .map(|member| if is_ignored(member) { Ok(Value::VOID) } else { self.written_expr(member) });
            return Ok(Value::Tuple(members.collect::<Check<_>>()?));
        }
        let outer = self.body.written_span.replace(expr.span);
        let value = self.expr(expr);
        self.body.written_span = outer;
        value
    }

    pub fn assignment(
        &mut self,
        span: Span,
        op: Symbol,
        target: &'static ast::Expr,
        value: &'static ast::Expr,
    ) -> Check<()> {
        if op == "="
            && (self.split_initialise(span, |c| c.expr(value))? || self.initialise_by_assignment(target, value)?)
        {
            return Ok(());
        }
        (self.body.is_updating, self.body.has_activated_field) = (op != "=", false);
        let (target_effects, place) = self.capture(|c| c.written_expr(target))?;
        let mut place = place.borrowed();
        self.body.is_updating = false;
        if self.body.has_activated_field {
            // The value may read the field that is active until then.
            let owned = self.expr(value).and_then(|value| self.own_as(value, &place.ty().into()))?;
            let value = self.keep("", owned)?;
            self.body.block.extend(target_effects);
            return self.assign(place, value.into());
        }
        self.body.block.extend(target_effects);
        if matches!(op.as_str(), "&&=" | "||=") && place.ty() == Ty::BOOL {
            place = place.map_operands(&mut |operand| self.settle(operand));
            let result = self.short_circuit(op == "&&=", place.clone(), |c| c.expr(value))?;
            return self.assign(place, result);
        }
        let (effects, value) = self.capture(|c| if op == "<=>" { c.written_expr(value) } else { c.expr(value) })?;
        if !effects.is_empty() || matches!(place, Value::Tuple(_)) {
            place = place.map_operands(&mut |operand| self.settle(operand));
        }
        self.body.block.extend(effects);
        match op.as_str() {
            _ if self.update_tally(op, target, &place, &value)? => Ok(()),
            "=" => self.require_lasting(&place, &value).and_then(|()| self.assign(place, value)),
            "<=>" => self.swap(place, value),
            "reduce=" => self.reduce_assign(target, place, value),
            _ => self.compound_assign(op, place, value),
        }
    }

    fn require_assignable(&self, target: &Value) -> Check<()> {
        match target {
            Value::Lazy(_) | Value::Tuple(_) => Ok(()),
            _ if target.is_mutable() => Ok(()),
            Value::Data(operand) if operand.place().is_some() => {
                let error = self.diagnostic("cannot assign to const variable");
                let is_in_task =
                    self.body.frames.iter().any(|frame| matches!(frame.kind, crate::body::FrameKind::Task { .. }));
                let help = "an outer variable is constant in a task or parallel loop, unless a clause such as 'with (ref x)' or 'with (+ reduce x)' names it";
                Err(Box::new(if is_in_task { error.help(help) } else { error }))
            }
            _ => self.fail("illegal lvalue in assignment"),
        }
    }

    fn try_overload(&mut self, op: Symbol, target: &Value, value: &Value) -> Check<bool> {
        let call = Call::function(op, positional([target.clone(), value.clone()]));
        Ok(self.overloaded_operator(&call, target.ty().is_rectangular_array() || target.ty().is_stream())?.is_some())
    }

    pub fn assign_by_overload(&mut self, target: Value, value: Value) -> Check<()> {
        if self.try_overload("=".into(), &target, &value)? {
            return Ok(());
        }
        self.fail(format!("cannot assign to {} from {}", self.show(target.ty()), self.show(value.ty())))
    }

    pub fn assign(&mut self, target: Value, value: Value) -> Check<()> {
        self.require_assignable(&target)?;
        let ty = target.ty();
        let is_builtin =
            matches!(ty.role(), Role::Complex | Role::Locale) || ty.role() == Role::Range && ty == value.ty();
        match ty.kind() {
            _ if value.is_type() => self.fail("illegal assignment of type to value"),
            TyKind::Tuple(members) if matches!(target, Value::Tuple(_)) || !self.is_plain(ty)? => {
                // Every member is read before any is written, but for arrays, which a tuple only refers to.
                let may_overlap = matches!(target, Value::Tuple(_))
                    || !matches!(&value, Value::Data(stored) if stored.owner.is_none());
                let values = self.destructure(value, members.len())?.into_iter().map(|member| match member {
                    Value::Data(operand) if may_overlap && !operand.ty.is_array() => {
                        let owned = self.own(operand.into())?;
                        Ok(self.keep("", owned)?.into())
                    }
                    other => Ok(other),
                });
                let values = values.collect::<Check<Vec<Value>>>()?;
                for (target, value) in self.tuple_members(target)?.into_iter().zip(values) {
                    if target.ty() != Ty::VOID {
                        self.assign(target, value)?;
                    }
                }
                Ok(())
            }
            _ if ty.is_array() && value.ty().is_stream() => self.fill(target, value, None),
            TyKind::Record(_) if !is_builtin && self.try_overload("=".into(), &target, &value)? => Ok(()),
            TyKind::Record(record)
                if !self.is_library(self.span)
                    && !self.is_library(self.aggregates[record.decl].ast.name.span)
                    && self.layout(record)?.fields.borrow().iter().any(|field| field.is_const) =>
            {
                self.fail(format!(
                    "cannot assign to a record of type '{}' with the default '=', since it has const fields",
                    self.show(ty)
                ))
            }
            _ if ty.is_array() || ty.is_stream() => self.fill(target, value, None),
            _ if self.conversion(&value, ty)?.is_none() => self.assign_by_overload(target, value),
            TyKind::Record(record) if record.role != Role::Union && !self.is_plain(ty)? => {
                // The objects of a temporary are there for the taking.
                let value = self.convert(value, ty)?.map_operands(&mut |operand| {
                    if operand.owner.is_some() { operand.with_access(Access::Mutable) } else { operand }
                });
                let pairs = self.field_values(target)?.into_iter().zip(self.field_values(value)?);
                pairs.collect::<Vec<_>>().into_iter().try_for_each(|(target, value)| self.assign(target, value))
            }
            _ if self.is_plain(ty)? => {
                let bits = self.expr_as(value, ty)?;
                self.store(target, bits)
            }
            _ => {
                let new = self.own_as(value, &ty.into())?.expr;
                let (new, target) = (self.snapshot(new), self.operand(target)?);
                let old = self.snapshot(target.expr.clone());
                self.store(target.into(), new)?;
                self.drop_now(&Operand::rvalue(old, ty))
            }
        }
    }

    pub fn compound_assign(&mut self, op: Symbol, target: Value, value: Value) -> Check<()> {
        self.require_assignable(&target)?;
        let ty = target.ty();
        if !(ty.is_arithmetic() && value.ty().is_arithmetic()) && self.try_overload(op, &target, &value)? {
            return Ok(());
        }
        if ty.is_array() || ty.is_stream() {
            return self.for_each_pair(target, value, |c, target, value| c.compound_assign(op, target, value));
        }
        if value.ty().is_array() || value.ty().is_stream() {
            return Err(self.unresolved(&Call::function(op, positional([target, value])), &[]));
        }
        let target = target.map_operands(&mut |operand| self.settle(operand));
        let result = self.operator(op[..op.len() - 1].into(), vec![target.clone(), value])?;
        self.assign(target, result)
    }

    /// For each element of `target`, with the matching element of `value` or with all of it.
    pub fn for_each_pair(
        &mut self,
        target: Value,
        value: Value,
        apply: impl Fn(&mut Self, Value, Value) -> Check<()>,
    ) -> Check<()> {
        if !self.spreads_over(&target, &value)? {
            let (scalar, source) = (self.broadcast(value)?, self.source(target)?);
            return self.traverse(&source, Order::FORALL, &mut |c, element| apply(c, element, scalar.clone()));
        }
        let source = Source::Zip(vec![self.source(target)?, self.source(value)?]);
        self.traverse(&source, Order::FORALL, &mut |c, pair| {
            let mut pair = c.tuple_members(pair)?;
            let value = pair.remove(1);
            apply(c, pair.remove(0), value)
        })
    }

    /// Arrays follow a domain's variable, so its bits must stay where they are.
    fn holds_domain(&mut self, ty: Ty) -> Check<bool> {
        let parts: Vec<Ty> = match ty.kind() {
            TyKind::Tuple(members) => members.to_vec(),
            TyKind::Record(record) if record.role == Role::Plain => {
                self.layout(record)?.fields.borrow().iter().map(|field| field.ty).collect()
            }
            _ => return Ok(ty.is_domain()),
        };
        parts.into_iter().try_fold(false, |found, part| Ok(found || self.holds_domain(part)?))
    }

    fn swap(&mut self, left: Value, right: Value) -> Check<()> {
        self.require_assignable(&left)?;
        self.require_assignable(&right)?;
        let (a, b) = (left.ty(), right.ty());
        if a.role() == Role::Array && a == b {
            return self.hook("_swapArrays", vec![left, right]).map(drop);
        }
        if a.aggregate().is_some() && self.try_overload("<=>".into(), &left, &right)? {
            return Ok(());
        }
        if a.is_array() || a.is_stream() {
            return self.for_each_pair(left, right, |c, left, right| c.swap(left, right));
        }
        let [left, right] = [left, right].map(|side| side.map_operands(&mut |operand| self.settle(operand)));
        if let (Value::Data(first), Value::Data(second), true) = (&left, &right, a == b && !self.holds_domain(a)?) {
            let saved = self.snapshot(first.expr.clone());
            self.store(left.clone(), second.expr.clone())?;
            return self.store(right, saved);
        }
        let saved = self.own(left.clone())?;
        let saved = Operand::rvalue(self.snapshot(saved.expr), saved.ty);
        let saved = self.temporary(saved)?;
        self.assign(left, right.clone())?;
        self.assign(right, saved.into())
    }
}

//! Conditions, conditional expressions, and `&&` and `||`.

use steeple_ir::{BinaryOp, Block, Expr, Stmt, Type};
use steeple_syntax::{Symbol, ast};

use crate::body::FrameKind;
use crate::checker::{Check, Checker};
use crate::types::{Ty, TyKind};
use crate::value::{Access, Operand, Value};

impl Checker<'_> {
    /// A value as a bool, which is a param if the value is.
    pub fn truth(&mut self, value: Value) -> Check<Value> {
        let ty = value.ty();
        match ty.kind() {
            _ if value.is_type() => self.fail("a type cannot be a condition"),
            TyKind::Bool => Ok(value),
            TyKind::Int(_) | TyKind::Uint(_) => self.numeric_cast(value, Ty::BOOL),
            TyKind::Class(_) | TyKind::Pointer { .. } | TyKind::Nil => {
                let pointer = self.operand(value)?.expr;
                let nil = Expr::zero(pointer.ty);
                Ok(Value::rvalue(pointer.binary(BinaryOp::Ne, nil), Ty::BOOL))
            }
            TyKind::Record(_) if self.has_member(ty, "chpl_cond_test_method".into())? => {
                self.call_method(value, "chpl_cond_test_method", Vec::new())
            }
            _ if self.user_procedures.contains_key(&"isTrue".into()) => self
                .call_in(self.scope, "isTrue".into(), vec![value.into()])
                .and_then(|truth| self.convert(truth, Ty::BOOL)),
            _ => self.fail(format!("type '{}' used in if or while condition", self.show(ty))),
        }
    }

    /// Evaluates a condition and drops its temporaries.
    pub fn condition(&mut self, expr: &'static ast::Expr) -> Check<Value> {
        self.framed_condition(FrameKind::Plain, |c| c.expr(expr))
    }

    pub fn condition_from(&mut self, evaluate: impl FnOnce(&mut Self) -> Check<Value>) -> Check<Value> {
        self.framed_condition(FrameKind::Branch, evaluate)
    }

    fn framed_condition(&mut self, kind: FrameKind, evaluate: impl FnOnce(&mut Self) -> Check<Value>) -> Check<Value> {
        self.framed(kind, |c| {
            let value = evaluate(c)?;
            match c.truth(value)? {
                Value::Data(operand) if c.has_temporaries() => Ok(Value::rvalue(c.snapshot(operand.expr), Ty::BOOL)),
                truth => Ok(truth),
            }
        })
    }

    fn has_temporaries(&self) -> bool {
        self.body.frames.last().is_some_and(|frame| !frame.cleanups.is_empty())
    }

    pub fn logical_expr(&mut self, op: Symbol, left: &'static ast::Expr, right: &'static ast::Expr) -> Check<Value> {
        let first = self.expr(left)?;
        let is_scalar = |value: &Value| !value.ty().is_promotable();
        if is_scalar(&first) && self.truth(first.clone())?.param_int() == Some((op == "||").into()) {
            return self.truth(first);
        }
        let probe = if is_scalar(&first) && first.param().is_none() { None } else { Some(self.expr(right)?) };
        match probe {
            Some(second) if is_scalar(&first) && is_scalar(&second) => self.truth(second),
            Some(second) => self.operator(op, vec![first, second]),
            None => self.short_circuit(op == "&&", first, |c| c.expr(right)),
        }
    }

    /// `first && second` if `is_and`, else `first || second`.
    pub fn short_circuit(
        &mut self,
        is_and: bool,
        first: Value,
        second: impl FnOnce(&mut Self) -> Check<Value>,
    ) -> Check<Value> {
        let first = self.truth(first)?;
        if let Some(known) = first.param_int() {
            return if (known != 0) == is_and { self.condition_from(second) } else { Ok(first) };
        }
        let first = self.operand(first)?.expr;
        let (mut effects, second) = self.capture(|c| c.condition_from(second))?;
        let second = self.operand(second)?.expr;
        let decided = Expr::bool(!is_and);
        if effects.is_empty() {
            let (then, otherwise) = if is_and { (second, decided) } else { (decided, second) };
            return Ok(Value::rvalue(first.select(then, otherwise), Ty::BOOL));
        }
        let result = self.declare("", Type::BOOL, Some(decided));
        effects.push(Stmt::Assign(self.local(result), second));
        let (then, otherwise) = if is_and { (effects, Block::new()) } else { (Block::new(), effects) };
        self.emit(Stmt::If { condition: first, then, otherwise });
        Ok(Value::rvalue(self.local(result).load(), Ty::BOOL))
    }

    pub fn if_expr(
        &mut self,
        condition: &'static ast::Expr,
        then: &'static ast::Expr,
        otherwise: &'static ast::Expr,
    ) -> Check<Value> {
        let condition = self.condition(condition)?;
        if let Some(known) = condition.param_int() {
            return self.expr(if known != 0 { then } else { otherwise });
        }
        let condition = self.operand(condition)?.expr;
        let first = self.arm(then)?;
        let second = self.arm(otherwise)?;
        if first.value.is_type() || second.value.is_type() {
            return self.fail("a conditional expression that gives a type needs a param condition");
        }
        let stored = [self.stored_type(&first.value)?, self.stored_type(&second.value)?];
        let is_lasting = |arm: &Arm| {
            arm.effects.is_empty()
                && matches!(&arm.value, Value::Data(operand) if operand.place().is_some() && operand.owner.is_none())
        };
        let ty = match self.common_type(&first.value, &second.value)? {
            Some(ty) if is_lasting(&first) && is_lasting(&second) && first.value.ty() == second.value.ty() => {
                return self.choose_place(condition, [first.value, second.value], ty);
            }
            _ if stored[0] == stored[1] => stored[0],
            Some(ty) => ty,
            None => {
                let [first, second] = stored.map(|ty| self.show(ty));
                return self
                    .fail(format!("the branches of this conditional have different types, '{first}' and '{second}'"));
            }
        };
        let lowered = self.lower(ty)?;
        let result = self.reserve("", lowered);
        let [then, otherwise] = [self.finish_arm(first, ty, result)?, self.finish_arm(second, ty, result)?];
        if let ([Stmt::Assign(_, first)], [Stmt::Assign(_, second)]) = (&then[..], &otherwise[..]) {
            return Ok(self.temporary(Operand::rvalue(condition.select(first.clone(), second.clone()), ty))?.into());
        }
        self.emit(Stmt::Let(result, None));
        self.emit(Stmt::If { condition, then, otherwise });
        Ok(self.adopt(result, ty)?.into())
    }

    fn choose_place(&mut self, condition: Expr, [first, second]: [Value; 2], ty: Ty) -> Check<Value> {
        let [first, second] = [self.operand(first)?, self.operand(second)?];
        let access =
            if [first.access, second.access] == [Access::Mutable; 2] { Access::Mutable } else { Access::ReadOnly };
        if self.is_plain(ty)? && ty.role() != crate::types::Role::Slice && self.body.written_span.is_none() {
            return Ok(Value::rvalue(condition.select(first.expr, second.expr), ty));
        }
        let chosen = condition.select(self.address_of(&first), self.address_of(&second));
        let chosen = self.snapshot(chosen);
        Ok(Operand::at(self.deref(chosen), ty, access).into())
    }

    /// Checks one branch, leaving its temporaries alive until the type of the whole is known.
    fn arm(&mut self, expr: &'static ast::Expr) -> Check<Arm> {
        let ((effects, value), cleanups) = self.postponed(FrameKind::Branch, |c| c.capture(|c| c.expr(expr)))?;
        Ok(Arm { effects, value, cleanups })
    }

    fn finish_arm(&mut self, arm: Arm, ty: Ty, result: steeple_ir::Local) -> Check<Block> {
        self.branch(|c| {
            c.body.block.extend(arm.effects);
            c.resume(arm.cleanups);
            let owned = c.own_as(arm.value, &ty.into())?;
            c.emit(Stmt::Assign(c.local(result), owned.expr));
            Ok(())
        })
    }
}

struct Arm {
    effects: Block,
    value: Value,
    cleanups: Vec<crate::body::Cleanup>,
}

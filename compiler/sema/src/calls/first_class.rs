//! Procedures as run-time values. A value is the procedure's number, and a call switches on it.

use std::rc::Rc;

use steeple_ir::{Expr, Type};
use steeple_syntax::ast::{self, Intent};

use super::{Instance, Outcome, ProcId, Shape};
use crate::checker::{Check, Checker, leak};
use crate::types::{Ty, TyKind};
use crate::value::{Access, Actual, Value, positional};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Signature {
    pub formals: &'static [(Intent, Ty)],
    pub result: Ty,
    pub throws: bool,
}

impl Checker<'_> {
    fn formal_types(&mut self, function: &'static ast::Function) -> Check<Vec<(Intent, Ty)>> {
        let formals = function.formals.iter().flatten().map(|formal| {
            let ty = formal.ty.as_ref().map_or(Ok(Ty::ANY), |ty| self.speculate(|c| c.formal_type(ty)))?;
            Ok((formal.intent, ty))
        });
        formals.collect()
    }

    /// `proc(x: int): int`
    pub fn procedure_type(&mut self, function: &'static ast::Function) -> Check<Ty> {
        let formals = leak(self.formal_types(function)?);
        let result = function.return_type.as_ref().map_or(Ok(Ty::VOID), |ty| self.type_of(ty))?;
        Ok(Ty::new(TyKind::Signature(Signature { formals, result, throws: function.throws })))
    }

    /// `None` for a generic procedure, which has no one signature.
    pub fn signature_of(&mut self, id: ProcId) -> Check<Option<Ty>> {
        let procedure = self.procedures[id];
        let formals = self.within(procedure.scope, |c| c.formal_types(procedure.ast))?;
        let is_static = |(intent, ty): &(Intent, Ty)| ty.is_generic() || matches!(intent, Intent::Type | Intent::Param);
        if formals.iter().any(is_static) || procedure.ast.kind != ast::FunctionKind::Proc || self.has_captures(id)? {
            return Ok(None);
        }
        let result = self.speculate(|c| {
            let args = formals.iter().map(|(_, ty)| c.placeholder(*ty)).collect::<Check<Vec<_>>>()?;
            c.apply(Value::unit(Ty::new(TyKind::Procedure(id))), positional(args))
        })?;
        Ok(Some(Ty::new(TyKind::Signature(Signature {
            formals: leak(formals),
            result: result.ty(),
            throws: procedure.ast.throws,
        }))))
    }

    pub fn procedure_number(&mut self, id: ProcId, signature: Ty) -> Value {
        let at = self.procedure_values.iter().position(|known| *known == (id, signature)).unwrap_or_else(|| {
            self.procedure_values.push((id, signature));
            self.procedure_values.len() - 1
        });
        Value::rvalue(Expr::int(at as i64 + 1, Type::I32), signature)
    }

    pub fn call_procedure_value(&mut self, callee: Value, signature: Signature, args: Vec<Actual>) -> Check<Value> {
        if args.len() != signature.formals.len() {
            return self.fail(format!("'{}' takes {} arguments", self.show(callee.ty()), signature.formals.len()));
        }
        let operands: Vec<(Value, bool)> = args
            .iter()
            .zip(signature.formals)
            .map(|(arg, (_, ty))| {
                (arg.value.clone(), arg.value.ty().is_promotable() && !ty.is_promotable() && !ty.is_generic())
            })
            .collect();
        if operands.iter().any(|(_, is_promoted)| *is_promoted) {
            let callee = self.broadcast(callee)?;
            return self
                .promote(operands, move |c, args| c.call_procedure_value(callee.clone(), signature, positional(args)));
        }
        let mut shapes = vec![Shape::Value(callee.ty())];
        let mut exprs = vec![self.operand(callee)?.expr];
        for (arg, (intent, ty)) in args.into_iter().zip(signature.formals) {
            let value = if ty.is_generic() { arg.value } else { self.convert(arg.value, *ty)? };
            let operand = self.operand(value)?;
            let may_change =
                matches!(intent, Intent::Ref | Intent::Out | Intent::InOut | Intent::In) || ty.is_shared_by_default();
            shapes.push(Shape::Reference(operand.ty, if may_change { operand.access } else { Access::ReadOnly }));
            exprs.push(self.address_of(&operand));
        }
        let template =
            Instance { resizes: true, ..Instance::generated(Outcome::Value(signature.result), signature.throws) };
        let instance =
            self.procedure_dispatcher(shapes, template, Rc::new(|c, callee, args| c.apply(callee, positional(args))));
        self.emit_call(instance, exprs)
    }
}

//! The call itself, and the values that its two sides see: the result, and the formals.

use super::Shape;
use super::matching::pack;
use super::{InstanceId, Outcome};
use crate::checker::{Check, Checker};
use crate::types::{Ty, TyKind};
use crate::value::{Access, Operand, Value};
use steeple_ir::{Callee, Expr, Stmt};

impl Checker<'_> {
    /// Emits a call of `instance`, whose arguments are passed already.
    pub fn emit_call(&mut self, id: InstanceId, mut args: Vec<Expr>) -> Check<Value> {
        if self.instances[id].outcome.is_none() {
            self.infer_from_later_returns(id);
        }
        let (outcome, instance) = (self.outcome(id)?, &self.instances[id]);
        let (function, throws, is_iterator) = (instance.function, instance.throws, instance.is_iterator);
        if let Outcome::Static(known) = outcome {
            return Ok(known.into());
        }
        if instance.takes_site {
            args.push(self.site());
        }
        if is_iterator {
            return Ok(self.aggregate_value(Ty::new(TyKind::Iterator(id)), args)?.into());
        }
        let error = throws.then(|| self.error_slot(&mut args));
        let lowered = self.outcome_type(outcome)?;
        let result = (outcome != Outcome::Value(Ty::VOID)).then(|| self.declare("", lowered, None));
        self.emit(Stmt::Call { result, callee: Callee::Function(function), args });
        self.follow_resize(id)?;
        if let Some(error) = error {
            self.propagate_if_set(error)?;
        }
        result.map_or(Ok(Value::VOID), |result| self.received(outcome, result))
    }

    /// What a call or a yield has left in `local`.
    pub fn received(&mut self, outcome: Outcome, local: steeple_ir::Local) -> Check<Value> {
        Ok(match outcome {
            Outcome::Static(known) => known.into(),
            Outcome::Reference(ty, access) => Operand::at(self.deref(self.local(local).load()), ty, access).into(),
            Outcome::Value(ty) => self.adopt(local, ty)?.into(),
        })
    }

    /// Declares the parameters for an argument of this shape, and gives the value that the body sees.
    pub fn receive_argument(&mut self, name: &str, shape: &Shape) -> Check<Value> {
        self.unpack_argument(shape, &mut |c, ty| c.body.function.add_param(name, ty))
    }

    /// The value of an argument of this shape, whose parts `next` declares in turn.
    pub fn unpack_argument(
        &mut self,
        shape: &Shape,
        next: &mut dyn FnMut(&mut Self, steeple_ir::Type) -> steeple_ir::Local,
    ) -> Check<Value> {
        let mut receive_all = |c: &mut Self, shapes: &[Shape]| {
            shapes.iter().map(|shape| c.unpack_argument(shape, next)).collect::<Check<Vec<_>>>()
        };
        Ok(match shape {
            Shape::Param(param) => Value::Param(*param),
            Shape::Tuple(members) => pack(receive_all(self, members)?),
            Shape::Type(ty, domains) => {
                let domains = receive_all(self, domains)?.into_iter().map(|domain| self.operand(domain));
                Value::Type(*ty, domains.collect::<Check<_>>()?)
            }
            Shape::Value(ty) | Shape::Owned(ty, _) => {
                let lowered = self.lower(*ty)?;
                let local = next(self, lowered);
                match shape {
                    Shape::Owned(_, access) => self.adopt(local, *ty)?.with_access(*access).into(),
                    _ => Operand::at(self.local(local), *ty, Access::Frozen).into(),
                }
            }
            Shape::Out(ty) => {
                let known = if ty.is_generic() { Ty::NOTHING } else { *ty };
                self.unpack_argument(&Shape::Reference(known, Access::Mutable), next)?
            }
            Shape::Reference(ty, access) => {
                let lowered = self.lower(*ty)?;
                let pointer = self.program.types.reference(lowered);
                let local = next(self, pointer);
                Operand::at(self.deref(self.local(local).load()), *ty, *access).into()
            }
        })
    }
}

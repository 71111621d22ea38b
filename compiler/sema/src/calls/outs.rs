//! `out` formals. The callee has a variable of its own, which each `return` moves to the caller's temporary.

use steeple_ir::{Expr, Local, Stmt, Type};
use steeple_syntax::ast::{self, Intent, Pattern, Storage};

use super::{InstanceId, InstanceKey, Shape};
use crate::checker::{Check, Checker};
use crate::names::{Binding, ScopeId, VariableSyntax};
use crate::types::Ty;
use crate::value::{Operand, Value};

#[derive(Clone, Copy)]
pub struct OutFormal {
    name: ast::Name,
    scope: ScopeId,
    /// Points to the caller's temporary.
    pointer: Local,
}

impl Checker<'_> {
    pub(super) fn declare_out_formals(&mut self, key: &InstanceKey, statements: &'static [ast::Stmt]) -> Check<()> {
        let procedure = self.procedures[key.procedure];
        for (formal, shape) in procedure.formals().iter().zip(&key.shapes[procedure.is_method().into()..]) {
            let (Pattern::Name(name), Shape::Out(ty), Intent::Out) = (&formal.pattern, shape, formal.intent) else {
                continue;
            };
            let Some(Binding::Value(Value::Data(target))) =
                self.scopes[self.scope].names.remove(&name.symbol).map(|entry| entry.binding)
            else {
                continue;
            };
            let steeple_ir::ExprKind::Load(place) = self.address_of(&target).kind else { continue };
            let steeple_ir::PlaceKind::Local(pointer) = place.kind else { continue };
            self.body.out_formals.push(OutFormal { name: *name, scope: self.scope, pointer });
            let group = ast::Variables {
                storage: Storage::Var,
                is_config: false,
                linkage: Default::default(),
                locale: None,
                declarators: Vec::new(),
            };
            let init = formal.default.as_ref();
            let syntax = VariableSyntax {
                storage: Storage::Var,
                pattern: &formal.pattern,
                ty: formal.ty.as_ref(),
                init,
                group: Box::leak(Box::new(group)),
                borrowed_from: 0,
            };
            if !self.defer_initialisation(syntax, statements, true)? {
                let owned = self.initial_value(Some((*ty).into()), init)?;
                self.distribute(syntax, syntax.pattern, owned, &[])?;
            }
        }
        Ok(())
    }

    pub(super) fn out_local(&self, formal: &OutFormal) -> Option<Local> {
        let Binding::Value(Value::Data(variable)) = &self.scopes[formal.scope].names.get(&formal.name.symbol)?.binding
        else {
            return None;
        };
        if let steeple_ir::PlaceKind::Local(local) = variable.place()?.kind { Some(local) } else { None }
    }

    /// Moves each `out` formal to the caller; the frames no longer drop them.
    pub(super) fn deliver_out_formals(&mut self, id: InstanceId) -> Check<()> {
        let mut types = Vec::new();
        for OutFormal { name, scope, pointer } in self.body.out_formals.clone() {
            let value = self.within(scope, |c| c.identifier(name.symbol))?;
            let value = self.operand(value)?;
            if let Some(local) = self.out_local(&OutFormal { name, scope, pointer }) {
                self.release(local);
            }
            self.body.function.locals[pointer].ty = self.program.types.reference(value.expr.ty);
            self.emit(Stmt::Assign(self.deref(self.local(pointer).load()), value.expr));
            types.push(value.ty);
        }
        self.instances[id].out_types = types;
        Ok(())
    }

    /// Declares the temporary for the `out` formal at `position` among them, and gives its local and type.
    pub(super) fn out_temporary(&mut self, id: InstanceId, position: usize, expected: Ty) -> Check<(Local, Ty)> {
        let ty = self.instances[id].out_types.get(position).copied().unwrap_or(expected);
        let lowered = if ty.is_generic() { Type::VOID } else { self.lower(ty)? };
        Ok((self.declare("", lowered, Some(Expr::zero(lowered))), ty))
    }

    /// Gives an `out` argument its value, which may be its first.
    pub(super) fn write_back(&mut self, actual: Value, result: Operand) -> Check<()> {
        match actual {
            Value::Unset(span) => self.split_initialise(span, |_| Ok(result.into())).map(drop),
            actual => self.assign(actual, result.into()),
        }
    }
}

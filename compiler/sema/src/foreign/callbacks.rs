//! `c_ptrTo(procedure)`: the address of a function that C can call.

use steeple_ir::{Expr, ExprKind, Type};
use steeple_syntax::ast::Intent;

use crate::calls::{Instance, Outcome, Shape};
use crate::checker::{Check, Checker};
use crate::types::{Ty, TyKind};
use crate::value::{Access, Value, positional};

impl Checker<'_> {
    pub fn procedure_address(&mut self, procedure: Ty) -> Check<Value> {
        let TyKind::Procedure(id) = procedure.kind() else {
            return self.fail("a C pointer needs the name of a procedure, not a variable that holds one");
        };
        let name = self.procedures[id].ast.name;
        let signature = match self.signature_of(id)?.map(Ty::kind) {
            Some(TyKind::Signature(signature)) if !signature.throws => signature,
            _ => {
                return self
                    .fail(format!("C cannot call '{}': it is generic, throws or uses outer variables", name.symbol));
            }
        };
        let template = Instance { takes_site: false, ..Instance::generated(Outcome::Value(signature.result), false) };
        let instance = self.new_instance(&name.symbol, name.span, template);
        self.emit_instance(instance, |c| {
            let args = signature.formals.iter().map(|&(intent, ty)| {
                let shape = match intent {
                    Intent::Ref | Intent::Out | Intent::InOut => Shape::Reference(ty, Access::Mutable),
                    Intent::ConstRef => Shape::Reference(ty, Access::ReadOnly),
                    _ => Shape::Value(ty),
                };
                c.receive_argument("", &shape)
            });
            let args = args.collect::<Check<Vec<_>>>()?;
            c.finish_parameters(instance);
            let result = c.apply(Value::unit(procedure), positional(args))?;
            c.return_value(result)
        })?;
        Ok(Value::rvalue(Expr::new(ExprKind::Function(self.instances[instance].function), Type::RAW), Ty::RAW))
    }
}

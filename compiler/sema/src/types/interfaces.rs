//! Interfaces. One stands for the types that say they implement it; their procedures are checked where they are used.

use steeple_syntax::ast::{self, ExprKind, StmtKind};

use super::{Family, Ty, TyKind};
use crate::checker::{Check, Checker};
use crate::names::ScopeId;
use crate::value::Value;

/// `T implements I`, as declared in `scope`.
#[derive(Clone, Copy)]
pub struct Implementation {
    pub interface: ast::Name,
    pub args: &'static [ast::Arg],
    pub scope: ScopeId,
}

impl Checker<'_> {
    /// Its procedures that have bodies are defaults, for any type that implements it.
    pub fn declare_interface(&mut self, interface: &'static ast::Interface) -> Check<Ty> {
        let ty = Ty::from(Family::Interface(interface.name.symbol));
        let scope = self.new_scope(self.scope);
        for name in interface.formals.iter().map(|name| name.symbol).chain(["Self".into()]) {
            self.bind_in(scope, name, if interface.formals.len() > 1 { Ty::ANY } else { ty }.into());
        }
        for member in &interface.members {
            if let StmtKind::Function(function) = &member.kind
                && function.body.is_some()
            {
                let id = self.declare_procedure(function, false, None)?;
                self.procedures[id].scope = scope;
            }
        }
        Ok(ty)
    }

    pub fn implements(&mut self, types: &[Ty], interface: steeple_syntax::Symbol) -> Check<bool> {
        let mut next = types.first().and_then(|ty| ty.aggregate()).filter(|_| types.len() == 1);
        while let Some(applied) = next {
            let names = |parent: &ast::Expr| match &parent.kind {
                ExprKind::Member(_, name) => name.symbol == interface,
                other => *other == ExprKind::Ident(interface),
            };
            if self.aggregates[applied.decl].ast.parents.iter().any(names) {
                return Ok(true);
            }
            next = self.parent_of(applied)?;
        }
        let declared = self.implementations.clone().into_iter();
        for Implementation { args, scope, .. } in
            declared.filter(|it| it.interface.symbol == interface && it.args.len() == types.len())
        {
            let fits = args.iter().zip(types).map(|(arg, ty)| {
                let pattern = self.speculate(|c| c.within(scope, |c| c.generic_type_of(&arg.value)))?;
                self.is_subtype(*ty, pattern)
            });
            if fits.collect::<Check<Vec<_>>>()?.into_iter().all(|fits| fits) {
                return Ok(true);
            }
        }
        Ok(matches!(types, [ty] if ty.kind() == TyKind::Family(Family::Interface(interface))))
    }

    pub fn implements_expr(&mut self, interface: ast::Name, args: &'static [ast::Arg]) -> Check<Value> {
        let types = args.iter().map(|arg| Ok(self.expr(&arg.value)?.ty())).collect::<Check<Vec<_>>>()?;
        self.implements(&types, interface.symbol).map(Value::bool)
    }
}

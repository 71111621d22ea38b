//! Interfaces. One stands for the types that say they implement it.

use steeple_syntax::ast::{self, ExprKind, StmtKind};

use super::{Family, Ty, TyKind};
use crate::checker::{Check, Checker};
use crate::names::ScopeId;
use crate::value::Value;

use super::Management;
use crate::names::VariableSyntax;
use crate::value::positional;
use steeple_syntax::Symbol;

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
        self.interfaces.insert(interface.name.symbol, (interface, self.scope));
        let scope = self.new_scope(self.scope);
        for name in interface.formals.iter().map(|name| name.symbol).chain(["Self".into()]) {
            self.bind_in(scope, name, if interface.formals.len() > 1 { Ty::ANY } else { ty }.into());
        }
        for member in &interface.members {
            if let StmtKind::Function(function) = &member.kind
                && function.body.is_some()
            {
                let id = self.declare_procedure(function, member, None)?;
                self.procedures[id].scope = scope;
            }
        }
        Ok(ty)
    }

    pub fn implements(&mut self, types: &[Ty], interface: Symbol) -> Check<bool> {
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

    /// For `T implements I;`, and a type that names interfaces after its colon. A generic type is checked as it is used.
    pub fn check_conformance(&mut self, stmt: &'static ast::Stmt) -> Check<()> {
        if self.is_library(stmt.span) {
            return Ok(());
        }
        match &stmt.kind {
            StmtKind::Implements { interface, args } => {
                let types = args
                    .iter()
                    .map(|arg| self.speculate(|c| c.generic_type_of(&arg.value)))
                    .collect::<Check<Vec<_>>>()?;
                self.require_members(interface.symbol, &types)
            }
            StmtKind::Aggregate(aggregate) => aggregate.parents.iter().try_for_each(|parent| match parent.kind {
                ExprKind::Ident(name) if self.interfaces.contains_key(&name) => {
                    let ty = self.aggregate_named(aggregate.name.symbol)?;
                    self.at(parent.span, |c| c.require_members(name, ty.as_slice()))
                }
                _ => Ok(()),
            }),
            _ => Ok(()),
        }
    }

    fn require_members(&mut self, name: Symbol, types: &[Ty]) -> Check<()> {
        let Some(&(interface, declared_in)) = self.interfaces.get(&name) else { return Ok(()) };
        let as_value = |ty: &Ty| {
            ty.class()
                .filter(|class| class.management.is_none())
                .and_then(|class| class.class)
                .map_or(*ty, |class| class.managed(Management::Borrowed))
        };
        let types: Vec<Ty> = types.iter().map(as_value).collect();
        let formals: Vec<Symbol> = match &interface.formals[..] {
            [] => vec!["Self".into()],
            formals => formals.iter().map(|formal| formal.symbol).collect(),
        };
        if formals.len() != types.len() {
            return self.fail(format!("the interface '{name}' takes {} types, not {}", formals.len(), types.len()));
        }
        if types.iter().any(|ty| ty.is_generic()) {
            return Ok(());
        }
        let scope = self.new_scope(declared_in);
        formals.iter().zip(&types).for_each(|(formal, ty)| self.bind_in(scope, *formal, (*ty).into()));
        for member in &interface.members {
            let fault = self.speculate(|c| match &member.kind {
                StmtKind::Variables(group) if group.storage == ast::Storage::Type => {
                    for associated in VariableSyntax::all(group).iter().flat_map(VariableSyntax::names) {
                        let ty = c.member(types[0].into(), associated.symbol)?;
                        c.bind_in(scope, associated.symbol, ty);
                    }
                    Ok(())
                }
                StmtKind::Function(required) if required.body.is_none() => c.call_required(required, scope),
                _ => Ok(()),
            });
            if let Err(cause) = fault {
                let shown: Vec<_> = types.iter().map(|ty| format!("'{}'", self.show(*ty))).collect();
                let error = self.diagnostic(format!("{} does not implement the interface '{name}'", shown.join(", ")));
                return Err(Box::new(error.note(member.span, format!("this is required, but: {}", cause.message))));
            }
        }
        Ok(())
    }

    /// Calls a required procedure with arguments of its formals' types, which `scope` gives, unless those are generic.
    fn call_required(&mut self, required: &'static ast::Function, scope: ScopeId) -> Check<()> {
        let stand_in = |c: &mut Self, ty: Option<&'static ast::Expr>, intent| {
            let ty = ty.map_or(Ok(Ty::ANY), |ty| c.within(scope, |c| c.formal_type(ty))).unwrap_or(Ty::ANY);
            match intent {
                _ if ty.is_generic() => None,
                ast::Intent::Param => None,
                ast::Intent::Type => Some(ty.into()),
                _ => c.placeholder(ty).ok(),
            }
        };
        let args = required.formals.iter().flatten().map(|formal| stand_in(self, formal.ty.as_ref(), formal.intent));
        let Some(args) = args.collect::<Option<Vec<_>>>() else { return Ok(()) };
        let name = required.name.symbol;
        let receiver = required.receiver.as_ref().map(|ty| stand_in(self, Some(ty), required.this_intent));
        let result = match receiver {
            _ if required.kind == ast::FunctionKind::Operator => self.operator(name, args)?,
            _ if name.starts_with("init") => return Ok(()),
            Some(None) => return Ok(()),
            Some(Some(receiver)) if required.formals.is_none() => self.member(receiver, name)?,
            Some(Some(receiver)) => self.call_method(receiver, &name, args)?,
            None if required.formals.is_none() => self.identifier(name)?,
            None => self.call_in(self.scope, name, positional(args))?,
        };
        match stand_in(self, required.return_type.as_ref(), ast::Intent::Default).map(|wanted| wanted.ty()) {
            Some(wanted) if wanted != Ty::VOID && required.kind != ast::FunctionKind::Iter && !result.is_type() => {
                self.convert(result, wanted).map(drop)
            }
            _ => Ok(()),
        }
    }

    pub fn implements_expr(&mut self, interface: ast::Name, args: &'static [ast::Arg]) -> Check<Value> {
        let types = args.iter().map(|arg| Ok(self.expr(&arg.value)?.ty())).collect::<Check<Vec<_>>>()?;
        self.implements(&types, interface.symbol).map(Value::bool)
    }
}

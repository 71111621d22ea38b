//! Finding the methods and operators of a type, forwarded ones included.

use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, Filter, StmtKind};

use crate::calls::{Call, ProcId, Procedure};
use crate::checker::{Check, Checker};
use crate::names::{Candidate, ScopeKind};
use crate::types::{Applied, ClassType, Family, Ty, TyKind};
use crate::value::Value;

impl Checker<'_> {
    /// The operators or secondary methods of this name.
    pub fn travelling_candidates(&self, name: Symbol) -> Vec<Candidate> {
        let scopes = self
            .enclosing(self.scope)
            .chain(self.callers.last().into_iter().flat_map(|caller| self.enclosing(caller.scope)));
        let local = scopes
            .flat_map(|scope| &self.scopes[scope].methods)
            .filter(|id| self.procedures[**id].ast.name.symbol == name);
        let mut procedures: Vec<ProcId> = local.copied().collect();
        procedures.sort();
        procedures.dedup();
        procedures.extend(self.travelling.get(&name).into_iter().flatten());
        procedures.into_iter().map(|procedure| Candidate { procedure, distance: 0 }).collect()
    }

    /// The methods that `applied` itself declares, in its body or outside.
    pub fn own_methods(&mut self, applied: Applied, name: &str) -> Check<Vec<Candidate>> {
        let primary = self.aggregates[applied.decl].methods.get(&name.into()).into_iter().flatten();
        let mut candidates: Vec<Candidate> = primary.map(|&procedure| Candidate { procedure, distance: 0 }).collect();
        for candidate in self.travelling_candidates(name.into()) {
            if self.procedures[candidate.procedure].is_method()
                && self
                    .receiver_pattern(candidate.procedure)?
                    .aggregate()
                    .is_some_and(|receiver| receiver.decl == applied.decl)
            {
                candidates.push(candidate);
            }
        }
        Ok(candidates)
    }

    pub fn method_candidates(&mut self, ty: Ty, name: Symbol) -> Check<Vec<Candidate>> {
        let mut candidates = Vec::new();
        let mut next = ty.aggregate();
        while let Some(applied) = next {
            candidates.extend(self.own_methods(applied, &name)?);
            next = self.parent_of(applied)?.filter(|_| !matches!(name.as_str(), "init" | "init="));
        }
        for candidate in self.travelling_candidates(name) {
            if !self.procedures[candidate.procedure].is_method() {
                continue;
            }
            let pattern = self.receiver_pattern(candidate.procedure)?;
            if pattern.aggregate().is_none()
                && (self
                    .specialise(pattern, ty)?
                    .is_some_and(|formal| formal == ty || ty.bits().is_some() || ty.class().is_some()))
            {
                candidates.push(candidate);
            }
        }
        Ok(candidates)
    }

    /// Whether an unqualified `name` in a method of `ty` means a member.
    pub fn has_member(&mut self, ty: Ty, name: Symbol) -> Check<bool> {
        if let Some(applied) = ty.aggregate()
            && self.fields(applied.decl)?.iter().any(|field| field.name == name)
        {
            return Ok(true);
        }
        let is_builtin = name == "size" && ty.members().is_some()
            || name == "eltType" && matches!(ty.kind(), TyKind::Pointer { .. });
        let mut methods =
            self.method_candidates(ty, name)?.into_iter().map(|method| &self.procedures[method.procedure]);
        // The library's methods of all records would hide the user's own names.
        let is_for_any_record =
            |method: &Procedure| method.receiver == Some(Family::Record.into()) && !self.is_library(self.span);
        // A bare `this` is the receiver, never a method; so only that of a type counts.
        let is_receiver = |method: &Procedure| name == "this" && method.ast.this_intent != ast::Intent::Type;
        Ok(is_builtin || methods.any(|method| !is_for_any_record(method) && !is_receiver(method)))
    }

    pub fn has_applicable_method(&mut self, call: &Call) -> Check<bool> {
        let candidates = self.method_candidates(call.receiver.as_ref().map_or(Ty::VOID, Value::ty), call.name)?;
        Ok(self.resolve(call, &candidates)?.is_some())
    }

    pub fn try_method(&mut self, call: &Call) -> Check<Option<Value>> {
        let Some(receiver) = &call.receiver else { return Ok(None) };
        if let Some(parent) = self.as_initialised_parent(receiver, call.name)? {
            return self.try_method(&Call { receiver: Some(parent), ..call.clone() });
        }
        let candidates = self.method_candidates(receiver.ty(), call.name)?;
        if let Some(result) = self.try_call(call, &candidates)? {
            return Ok(Some(result));
        }
        let mut next = receiver.ty().aggregate().filter(|_| !receiver.ty().is_generic() && !receiver.ty().is_nilable());
        while let Some(applied) = next {
            for member in &self.aggregates[applied.decl].ast.members {
                if let Some(result) = self.try_forwarding(member, applied, receiver, call)? {
                    return Ok(Some(result));
                }
            }
            next = self.parent_of(applied)?;
        }
        Ok(None)
    }

    fn try_forwarding(
        &mut self,
        member: &'static ast::Stmt,
        owner: Applied,
        receiver: &Value,
        call: &Call,
    ) -> Check<Option<Value>> {
        let name = match &member.kind {
            StmtKind::Forwarding { filter: Filter::Only(names), .. } => names
                .iter()
                .find(|only| only.alias.unwrap_or(only.name).symbol == call.name)
                .map(|only| only.name.symbol),
            StmtKind::Forwarding { filter: Filter::Except(names), .. }
                if names.iter().any(|name| name.symbol == call.name) =>
            {
                None
            }
            StmtKind::Forwarding { .. } | StmtKind::ForwardingVariables(_) => Some(call.name),
            _ => None,
        };
        let Some(name) = name else { return Ok(None) };
        let target_of = |c: &mut Self, receiver: Value| {
            c.inside(c.aggregates[owner.decl].scope, |c| {
                c.scopes[c.scope].kind = ScopeKind::Method;
                c.bind("this".into(), receiver.clone());
                match &member.kind {
                    StmtKind::Forwarding { target, .. } => c.expr(target),
                    StmtKind::ForwardingVariables(group) => {
                        let field = crate::names::VariableSyntax::all(group)[0].names()[0];
                        c.member(receiver.clone(), field.symbol)
                    }
                    _ => Ok(Value::VOID),
                }
            })
        };
        let attempt = |c: &mut Self| {
            let target = match receiver {
                Value::Type(ty, _) => {
                    c.speculate(|c| c.placeholder(*ty).and_then(|value| target_of(c, value)))?.ty().into()
                }
                _ => target_of(c, receiver.clone())?,
            };
            let call = Call { name, receiver: Some(target.clone()), ..call.clone() };
            if call.has_parens { c.try_invoke_member(&call) } else { c.try_member(target, name) }
        };
        if self.deeper("forwarding", |c| c.speculate(attempt))?.is_some() { attempt(self) } else { Ok(None) }
    }

    /// `super`: `this` as its parent class.
    pub fn super_value(&mut self) -> Check<Value> {
        let this = self.this()?;
        match (this.ty().class(), this.ty().aggregate().map(|class| self.parent_of(class)).transpose()?.flatten()) {
            (Some(class), Some(parent)) => self.convert(this, ClassType { class: Some(parent), ..class }.into()),
            _ => self.fail("'super' is used outside a method of a class with a parent"),
        }
    }
}

//! `base.name` without arguments: fields, parenless methods, and the queries of built-in types.

use steeple_ir::Expr;
use steeple_syntax::{Symbol, ast};

use crate::calls::Call;
use crate::checker::{Check, Checker};
use crate::names::{Binding, Candidate, ScopeId};
use crate::types::{Role, Ty, TyKind};
use crate::value::{Param, Value};

impl Checker<'_> {
    pub fn member_expr(&mut self, base: &'static ast::Expr, name: Symbol) -> Check<Value> {
        if base.kind == ast::ExprKind::Ident("this".into())
            && let Some(field) = self.field_under_construction(name)?
        {
            return Ok(field);
        }
        if name == "type" {
            // Only an array's type needs the value, for its domain.
            let outer = std::mem::replace(&mut self.body.is_unevaluated, true);
            let ty =
                self.speculate(|c| c.expr(base).and_then(|value| c.stored_type(&value).map(|stored| (value, stored))));
            self.body.is_unevaluated = outer;
            return match ty? {
                (Value::Type(_, domains), _) if !domains.is_empty() => self.expr(base),
                (value, stored) if !stored.is_array() && stored.sparse_parent().is_none() || value.is_type() => {
                    Ok(value.ty().into())
                }
                _ => self
                    .expr(base)
                    .and_then(|value| self.operand(value))
                    .and_then(|array| self.type_value(&array.into())),
            };
        }
        let base = self.expr(base)?;
        if let Some(applied) = base.ty().aggregate().filter(|_| !self.notices.is_empty())
            && let Some(field) = self.fields(applied.decl)?.iter().find(|field| field.name == name)
        {
            self.give_notice(field.syntax.span());
        }
        self.member(base, name)
    }

    /// The type of a value, with the domain of an array.
    pub fn type_value(&mut self, value: &Value) -> Check<Value> {
        match value {
            Value::Data(operand) if operand.ty.is_array() => {
                let mut domains = vec![self.domain_of(value.clone().borrowed())?.borrowed()];
                // A kernel cannot work out the inner ones, and the library has no use for them.
                let mut ty =
                    if self.is_library(self.span) || self.is_in_parallel_loop() { Ty::VOID } else { operand.ty };
                while let Some(element) =
                    ty.type_arg(0).filter(|element| element.role() == Role::Array && ty.role() == Role::Array)
                {
                    let inner = self.hook("_innerDomain", vec![value.clone().borrowed(), Value::int(domains.len())])?;
                    domains.push(self.operand(inner)?.borrowed());
                    ty = element;
                }
                Ok(Value::Type(operand.ty, domains))
            }
            Value::Data(sparse) if sparse.ty.sparse_parent().is_some() && !self.is_library(self.span) => {
                let parent = self.member(value.clone().borrowed(), "parentDom".into())?;
                Ok(Value::Type(sparse.ty, vec![self.operand(parent)?.borrowed()]))
            }
            Value::Type(..) => Ok(value.clone()),
            _ => Ok(value.ty().into()),
        }
    }

    /// Of an array or an array type, with the domains that it has.
    pub fn element_type_value(&mut self, array: &Value) -> Check<Value> {
        let element = self.array_element_type(array.ty())?;
        let whole = if element.domain_count() > 0 { self.type_value(array)? } else { element.into() };
        Ok(Value::Type(element, whole.domains().iter().skip(1).cloned().collect()))
    }

    pub fn member_of_this(&mut self, method: ScopeId, name: Symbol) -> Check<Value> {
        if let Some(field) = self.field_under_construction(name)? {
            return Ok(field);
        }
        let this = self.this_of(method)?;
        self.member(this, name)
    }

    pub fn this_of(&mut self, method: ScopeId) -> Check<Value> {
        let name = Symbol::from("this");
        match self.scopes[method].names.get(&name).map(|entry| entry.binding.clone()) {
            Some(binding) => self.bound_value(name, binding, method),
            None => self.fail("'this' is used outside a method"),
        }
    }

    pub fn member(&mut self, base: Value, name: Symbol) -> Check<Value> {
        match self.try_member(base.clone(), name)? {
            Some(value) => Ok(value),
            None => Err(self.unresolved_method(&Call::parenless(name, Some(base)))),
        }
    }

    pub fn try_member(&mut self, base: Value, name: Symbol) -> Check<Option<Value>> {
        if let Value::Module(scope) = base {
            return self.module_member(scope, name).map(Some);
        }
        if let Some(value) = self.builtin_member(&base, name)? {
            return Ok(Some(value));
        }
        if let Some(field) = self.field(&base, name)? {
            return Ok(Some(field));
        }
        if let Some(result) = self.try_method(&Call::parenless(name, Some(base.clone())))? {
            return Ok(Some(result));
        }
        let ty = base.ty();
        if base.is_type() || !(ty.is_array() || ty.is_stream()) {
            return Ok(None);
        }
        let element = self.element_type(&base)?;
        let element = self.placeholder(element)?;
        if self.speculate(|c| c.try_member(element, name))?.is_some() {
            return self.promote_all(vec![base], move |c, mut operands| c.member(operands.remove(0), name)).map(Some);
        }
        if !ty.is_stream()
            || !self.stored_type(&base).and_then(|array| Ok(name == "domain" || self.has_member(array, name)?))?
        {
            return Ok(None);
        }
        let array = self.materialise(base)?;
        self.try_member(array.into(), name)
    }

    pub fn module_candidates(&mut self, module: ScopeId, name: Symbol) -> Check<(Option<Binding>, Vec<Candidate>)> {
        let mut candidates = Vec::new();
        for binding in self.exported(module, name, self.scope)? {
            match binding {
                Binding::Procedures(ids) => self.add_candidates(&mut candidates, &ids, 0, self.scope),
                other if candidates.is_empty() => return Ok((Some(other), candidates)),
                _ => {}
            }
        }
        if candidates.is_empty() {
            let owner = self.module_of(module).map(|id| self.modules[id].name).unwrap_or_default();
            return self.fail(format!("the module '{owner}' has no visible symbol named '{name}'"));
        }
        Ok((None, candidates))
    }

    fn module_member(&mut self, module: ScopeId, name: Symbol) -> Check<Value> {
        match self.module_candidates(module, name)? {
            (Some(binding), _) => self.bound_value(name, binding, module),
            (None, candidates) => self.procedure_value(name, &candidates),
        }
    }

    fn builtin_member(&mut self, base: &Value, name: Symbol) -> Check<Option<Value>> {
        let ty = base.ty();
        Ok(Some(match (ty.kind(), name.as_str()) {
            (TyKind::Tuple(members), "size") => Value::int(members.len()),
            (TyKind::Record(_), "re" | "im") if let Some((re, im)) = base.param().and_then(Param::complex) => {
                let part = Ty::new(TyKind::Real(ty.bits().unwrap_or(128) / 2));
                Value::Param(Param::rounded(if name == "re" { re } else { im }, part))
            }
            (TyKind::Signature(signature), "retType") => signature.result.into(),
            (TyKind::Signature(signature), "argTypes") => {
                Ty::tuple(signature.formals.iter().map(|(_, ty)| *ty).collect()).into()
            }
            (TyKind::Pointer { pointee, .. }, "eltType") => pointee.into(),
            (TyKind::Enum(id), _) if base.is_type() => {
                let constants = &self.enums[id].ast.constants;
                match constants.iter().position(|(constant, _)| constant.symbol == name) {
                    Some(ordinal) => Value::Param(Param::wrapping(ordinal as i128, ty)),
                    None if name == "size" => Value::int(constants.len()),
                    None => return Ok(None),
                }
            }
            (_, "eltType") if ty.is_rectangular_array() && ty.domain_count() > 1 => self.element_type_value(base)?,
            (_, "domain") if ty.is_array() => match base {
                Value::Type(_, domains) if !domains.is_empty() => domains[0].clone().into(),
                _ => self.domain_of(base.clone())?.into(),
            },
            (_, "domain") if !base.is_type() && self.has_member(ty, "_dom".into())? => {
                self.member(base.clone(), "_dom".into())?
            }
            (_, "locale") if !base.is_type() && !self.has_member(ty, name)? => self.locale_of(base.clone())?,
            _ => return Ok(None),
        }))
    }

    /// Where a value lives. A local variable is where it was declared, though its memory is the host's.
    pub fn locale_of(&mut self, value: Value) -> Check<Value> {
        let ty = value.ty();
        if ty.is_array() {
            return self.member(value, "_locale".into());
        }
        let operand = self.operand(value)?;
        if ty.class().is_some() {
            let id = self.object_header(operand.expr, "_locale")?.load();
            let locale = self.library_type("locale", Vec::new())?;
            return Ok(self.aggregate_value(locale, vec![id])?.into());
        }
        if let Some(local) = operand.place().and_then(crate::objects::variable_of) {
            let outside = self.body.frames.iter().find_map(|frame| match frame.kind {
                crate::body::FrameKind::On { first_local, outer } if local.index() < first_local => Some(outer),
                _ => None,
            });
            if let Some(outer) = outside {
                self.body.wanted_locales.push(outer);
                let locale = self.library_type("locale", Vec::new())?;
                return Ok(self.aggregate_value(locale, vec![self.local(outer).load()])?.into());
            }
            return self.within(crate::checker::PRELUDE, |c| c.identifier("here".into()));
        }
        let address: Expr = self.address_of(&operand).cast(steeple_ir::Type::RAW);
        self.hook("_localeOfPointer", vec![Value::rvalue(address, Ty::RAW)])
    }
}

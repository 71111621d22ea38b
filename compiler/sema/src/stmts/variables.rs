//! Variable declarations.

use steeple_ir::{Expr, Stmt, Type};
use steeple_syntax::ast::{self, ExprKind, Pattern, Storage};

use crate::body::FrameKind;
use crate::checker::{Check, Checker};
use crate::names::{Binding, VariableSyntax};
use crate::types::{Management, Role, Ty, TyKind};
use crate::value::{Access, Operand, Value};

impl Checker<'_> {
    /// `rest` is the statements that follow in the block.
    pub fn variables(&mut self, group: &'static ast::Variables, rest: &'static [ast::Stmt]) -> Check<()> {
        let mut shared = None;
        for syntax in VariableSyntax::all(group) {
            self.at(syntax.span(), |c| c.variable(syntax, shared.take(), rest))?;
            // In `var A, B: [1..f()] int`, `B` has the type of `A`, so that `f` is called once.
            if let (Pattern::Name(name), Some(ty), None, 1..) =
                (syntax.pattern, syntax.ty, syntax.init, syntax.borrowed_from)
                && crate::names::has_call(if let ExprKind::Loop { header, .. } = &ty.kind {
                    &header.iterand
                } else {
                    ty
                })
                && let Ok(first) = self.identifier(name.symbol)
                && first.ty().is_array()
                && first.ty().domain_count() == 1
            {
                shared = Some(self.type_value(&first)?);
            }
            // In `var a, b = f()`, `b` is a copy of `a`.
            if let (Pattern::Name(name), Some(_), 1.., false) =
                (syntax.pattern, syntax.init, syntax.borrowed_from, group.is_config)
            {
                let is_noinit = syntax.init.is_some_and(is_noinit);
                let first = self.identifier(name.symbol)?.borrowed();
                shared = match first.ty().role() {
                    _ if is_noinit => None,
                    Role::Sync => Some(self.call_method(first, "readXX", Vec::new())?),
                    _ => Some(first),
                };
            }
        }
        Ok(())
    }

    pub(super) fn variable(
        &mut self,
        syntax: VariableSyntax,
        init: Option<Value>,
        rest: &'static [ast::Stmt],
    ) -> Check<()> {
        if self.special_module_variable(syntax)?
            || syntax.init.is_none() && self.defer_initialisation(syntax, rest, false)?
        {
            return Ok(());
        }
        match syntax.storage {
            Storage::Param | Storage::Type => {
                let value = self.static_value(syntax, init)?;
                self.bind_variables(syntax.pattern, value, &mut |c, name, value| Ok(c.publish_domains(name, value)))
            }
            Storage::Ref | Storage::ConstRef => {
                let Some(init) = syntax.init else { return self.fail("a reference must be initialized") };
                self.body.referenced_span = (syntax.storage == Storage::ConstRef).then_some(init.span);
                let value = if syntax.storage == Storage::Ref { self.written_expr(init)? } else { self.expr(init)? };
                let declared = syntax.ty.map_or(Ok(Ty::ANY), |ty| self.formal_type(ty))?;
                if !self.instantiates(value.ty(), declared)? {
                    return self.fail(format!(
                        "a reference of type '{}' cannot refer to {}",
                        self.show(declared),
                        self.describe(&value)
                    ));
                }
                self.bind_variables(syntax.pattern, value, &mut |c, name, value| {
                    c.reference_variable(name, syntax.storage, value)
                })
            }
            Storage::Var | Storage::Const => self.value_variable(syntax, init, rest),
        }
    }

    /// The param or type that a declaration gives, from `given` or else from its initialiser.
    pub fn static_value(&mut self, syntax: VariableSyntax, given: Option<Value>) -> Check<Value> {
        let Some(value) = given.map(Ok).or_else(|| syntax.init.map(|init| self.expr(init))).transpose()? else {
            let zero = |c: &mut Self, ty: Ty| match ty.kind() {
                _ if ty.is_text() => c.string(""),
                TyKind::Bool
                | TyKind::Int(_)
                | TyKind::Uint(_)
                | TyKind::Real(_)
                | TyKind::Imag(_)
                | TyKind::Enum(_) => c.numeric_cast(Value::int(0), ty),
                _ => c.fail(format!("a param cannot have the type '{}'", c.show(ty))),
            };
            return match syntax.ty.filter(|_| syntax.storage == Storage::Param) {
                Some(ty) => self.type_of(ty).and_then(|ty| zero(self, ty)),
                None => self.fail("this type or param has no value"),
            };
        };
        if syntax.storage == Storage::Type {
            return if value.is_type() {
                Ok(value)
            } else {
                self.fail(format!("a type alias cannot be {}", self.describe(&value)))
            };
        }
        let declared = syntax.ty.map_or(Ok(Ty::ANY), |ty| self.type_of(ty))?;
        let value = if declared.is_generic() { value } else { self.convert(value, declared)? };
        if !value.is_static() || value.is_type() {
            return self.fail(format!("initializing a param from {} that is not a param", self.describe(&value)));
        }
        Ok(value)
    }

    fn bind_variables(
        &mut self,
        pattern: &Pattern,
        value: Value,
        store: &mut dyn FnMut(&mut Self, ast::Name, Value) -> Check<Value>,
    ) -> Check<()> {
        match pattern {
            Pattern::Name(name) if name.symbol == "_" => Ok(()),
            Pattern::Name(name) => {
                let variable = store(self, *name, value)?;
                self.define_variable(*name, variable)
            }
            Pattern::Tuple(patterns, _) => {
                let members = self.destructure(value, patterns.len())?;
                patterns
                    .iter()
                    .zip(members)
                    .try_for_each(|(pattern, member)| self.bind_variables(pattern, member, store))
            }
        }
    }

    pub(super) fn define_variable(&mut self, name: ast::Name, value: Value) -> Check<()> {
        match self.module_variable_id(name) {
            Some(id) => self.variables[id].state = crate::names::VariableState::Known(value.borrowed()),
            None => self.define(name, Binding::Value(value.borrowed()), false)?,
        }
        Ok(())
    }

    pub(super) fn reference_variable(&mut self, name: ast::Name, storage: Storage, value: Value) -> Check<Value> {
        let target = self.operand(value)?;
        // Programs refer to a constant array's elements and a formal's arrays by `ref`, so only writing is an error.
        let is_element = matches!(target.place().map(|place| &place.kind), Some(steeple_ir::PlaceKind::Element(_)))
            || target.ty.role() == Role::Slice
            || target.ty.is_array() && target.access == Access::ReadOnly;
        let storage = if is_element && target.access != Access::Mutable { Storage::ConstRef } else { storage };
        if storage == Storage::Ref && target.access != Access::Mutable && target.owner.is_none() {
            return self.fail("cannot set a non-const reference to a const variable");
        }
        let restrict = |operand: Operand| {
            if storage == Storage::Ref { operand.with_access(Access::Mutable) } else { operand.read_only() }
        };
        if target.ty.role() == Role::Slice || target.place().is_none() {
            let place = self.new_storage(name, target.ty, target.expr.clone(), true)?;
            return Ok(restrict(Operand::at(place, target.ty, target.access)).into());
        }
        let address = self.address_of(&target);
        let pointer = self.new_storage(name, target.ty, address, true)?.load();
        let lender = self.lender_of_place(&target).filter(|_| target.ty.class().is_none());
        Ok(restrict(Operand::at(self.deref(pointer), target.ty, target.access).lent_by(lender)).into())
    }

    /// An owned value for a variable or field with this declared type and initialiser.
    pub fn initial_value(&mut self, declared: Option<Value>, init: Option<&'static ast::Expr>) -> Check<Operand> {
        match (declared, init) {
            (Some(Value::Type(ty, domains)), Some(init)) if is_noinit(init) && !domains.is_empty() => {
                let element = self.array_element_type(ty)?;
                if self.is_plain(element)? {
                    self.allocate_array(&domains[0], element)
                } else {
                    self.default_value(&Value::Type(ty, domains))
                }
            }
            (Some(declared), init) if init.is_none_or(is_noinit) => self.default_value(&declared),
            (declared, Some(init)) => {
                let value = self.giving_expr(init)?;
                if value.is_type() {
                    return self.fail("cannot initialize a value variable from a type");
                }
                self.own_as(value, &declared.unwrap_or(Ty::ANY.into()))
            }
            (_, None) => self.fail("this variable has neither a type nor an initializer"),
        }
    }

    /// Taking an object from `container[key]` changes the element, so it needs the `ref` overload.
    fn giving_expr(&mut self, init: &'static ast::Expr) -> Check<Value> {
        let is_stuck = |value: &Value| matches!(value, Value::Data(operand) if operand.ty.management() == Some(Management::Owned) && operand.owner.is_none() && operand.access == Access::ReadOnly);
        let is_indexing = matches!(init.kind, ExprKind::Call { square: true, .. }) && !self.is_library(init.span);
        if is_indexing && is_stuck(&self.speculate(|c| c.expr(init))?) {
            self.written_expr(init)
        } else {
            self.expr(init)
        }
    }

    fn value_variable(&mut self, syntax: VariableSyntax, init: Option<Value>, rest: &'static [ast::Stmt]) -> Check<()> {
        let evaluate = |c: &mut Self| {
            if let (Some(declared), None) = (syntax.ty, &init)
                && let Some(array) = c.local_array(declared, syntax.init)?
            {
                return Ok(array);
            }
            if let Some(ty) = init.as_ref().filter(|shared| shared.is_type()) {
                return c.default_value(ty);
            }
            let declared = syntax.ty.map(|ty| c.type_expr(ty)).transpose()?;
            match init {
                Some(value) => c.own_as(value, &declared.unwrap_or(Ty::ANY.into())),
                None => c.initial_value(declared, syntax.init),
            }
        };
        let (owned, temporaries) = self.postponed(FrameKind::Plain, |c| match &syntax.group.locale {
            Some(locale) => c.evaluate_on(locale, evaluate),
            None => evaluate(c),
        })?;
        // A borrow or pointer may well be of a temporary.
        let may_borrow =
            owned.ty.management() == Some(Management::Borrowed) || matches!(owned.ty.kind(), TyKind::Pointer { .. });
        let owned = if temporaries.is_empty() { owned } else { Operand { expr: self.snapshot(owned.expr), ..owned } };
        if may_borrow {
            self.resume(temporaries);
        } else {
            self.run_cleanups(temporaries)?;
        }
        self.distribute(syntax, syntax.pattern, owned, rest)
    }

    fn evaluate_on(
        &mut self,
        locale: &'static ast::Expr,
        evaluate: impl FnOnce(&mut Self) -> Check<Operand>,
    ) -> Check<Operand> {
        let (result, mut ty) = (self.declare("", Type::VOID, None), Ty::VOID);
        self.on(locale, |c| {
            let owned = evaluate(c)?;
            (ty, c.body.function.locals[result].ty) = (owned.ty, owned.expr.ty);
            c.emit(Stmt::Assign(c.local(result), owned.expr));
            Ok(())
        })?;
        Ok(Operand::rvalue(self.local(result).load(), ty))
    }

    /// Moves the parts of an owned value into the variables of a pattern.
    pub fn distribute(
        &mut self,
        syntax: VariableSyntax,
        pattern: &Pattern,
        owned: Operand,
        rest: &'static [ast::Stmt],
    ) -> Check<()> {
        let name = match pattern {
            Pattern::Name(name) => *name,
            Pattern::Tuple(patterns, _) => {
                let whole = Value::rvalue(self.snapshot(owned.expr), owned.ty);
                for (pattern, member) in patterns.iter().zip(self.destructure(whole, patterns.len())?) {
                    let member = self.operand(member)?;
                    self.distribute(syntax, pattern, member, rest)?;
                }
                return Ok(());
            }
        };
        if owned.ty == Ty::VOID {
            return self.fail("a variable cannot have the type 'void'");
        }
        if owned.ty == Ty::NIL {
            return self.fail("a variable initialized to nil needs a declared type");
        }
        let is_const = syntax.storage == Storage::Const;
        let lender = owned.lender.filter(|_| owned.ty.management() == Some(Management::Borrowed));
        let place = self.new_storage(name, owned.ty, owned.expr, is_const)?;
        if let steeple_ir::PlaceKind::Local(local) = place.kind {
            self.body.depths.insert(local, self.body.frames.len());
            if self.adopt(local, owned.ty)?.owner.is_some() {
                self.note_last_mention(name.symbol, local, rest);
            }
        } else {
            let code = self.drop_code(place.clone(), owned.ty)?;
            self.on_exit(crate::body::Cleanup::Code { owner: None, code });
        }
        let variable = Operand::at(place, owned.ty, if is_const { Access::Frozen } else { Access::Mutable });
        if name.symbol == "_" { Ok(()) } else { self.define_variable(name, variable.lent_by(lender).into()) }
    }

    /// A local, or a global for a module's variable.
    fn new_storage(&mut self, name: ast::Name, ty: Ty, bits: Expr, is_const: bool) -> Check<steeple_ir::Place> {
        let Some(id) = self.module_variable_id(name) else {
            let local = self.declare(&name.symbol, bits.ty, Some(bits));
            return Ok(self.local(local));
        };
        let is_const = is_const && self.is_plain(ty)?;
        let place = self.global_of(id, bits.ty, is_const);
        self.emit(Stmt::Assign(place.clone(), bits));
        Ok(place)
    }
}

pub fn is_noinit(expr: &ast::Expr) -> bool {
    matches!(expr.kind, ExprKind::Ident(name) if name == "noinit")
}

//! Passing arguments by their intents.

use steeple_ir::Expr;
use steeple_syntax::ast::{self, Intent};

use super::matching::{Match, pack};
use super::{Call, InstanceKey, Outcome, Procedure};
use crate::checker::{Check, Checker};
use crate::types::{Role, Ty, TyKind};
use crate::value::{Access, Operand, Param, Static, Value};

/// What an instantiation knows about an argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Shape {
    Param(Param),
    /// With the domains of an array type, which are passed by reference.
    Type(Ty, Vec<Shape>),
    /// The callee gets the bits, and must not change or drop them.
    Value(Ty),
    /// The callee owns the value.
    Owned(Ty, Access),
    Reference(Ty, Access),
    /// The address of a temporary for the callee to initialise. Its body may choose another type than this.
    Out(Ty),
    Tuple(Vec<Shape>),
}

impl Shape {
    pub(super) fn depth(&self) -> usize {
        match self {
            Shape::Tuple(members) => 1 + members.iter().map(Shape::depth).max().unwrap_or(0),
            Shape::Param(_) => 0,
            Shape::Type(ty, _) | Shape::Value(ty) | Shape::Owned(ty, _) | Shape::Reference(ty, _) | Shape::Out(ty) => {
                ty.depth()
            }
        }
    }

    pub(super) fn fits_in(&self, budget: &mut usize) -> bool {
        match self {
            Shape::Tuple(members) => {
                budget.checked_sub(1).map(|left| *budget = left).is_some()
                    && members.iter().all(|member| member.fits_in(budget))
            }
            Shape::Param(_) => true,
            Shape::Type(ty, _) | Shape::Value(ty) | Shape::Owned(ty, _) | Shape::Reference(ty, _) | Shape::Out(ty) => {
                ty.fits_in(budget)
            }
        }
    }
}

#[derive(Default)]
pub struct Arguments {
    pub shapes: Vec<Shape>,
    pub exprs: Vec<Expr>,
    /// The actual and the temporary of each argument that is copied back.
    write_backs: Vec<(Value, Operand)>,
    /// The actual, type and position among `exprs` of each `Shape::Out`.
    outs: Vec<(Value, Ty, usize)>,
    /// The temporaries that the callee takes over; the caller drops them if a later argument throws.
    moved: Vec<steeple_ir::Local>,
}

impl Checker<'_> {
    pub fn invoke(&mut self, call: &Call, found: &Match) -> Check<Value> {
        self.require_stack()?;
        let id = found.candidate.procedure;
        self.give_notice(self.procedures[id].ast.name.span);
        let mut arguments = self.pass_arguments(call, found)?;
        let is_in_loop = !self.procedures[id].is_library && self.is_in_parallel_loop();
        let key = InstanceKey { procedure: id, shapes: arguments.shapes.clone(), is_in_loop };
        let mut instance = self.instantiate(key.clone())?;
        if !self.procedures[id].is_initializer()
            && !matches!(self.instances[instance].outcome, Some(Outcome::Static(_)))
        {
            let values = call.receiver.iter().chain(call.args.iter().map(|arg| &arg.value)).cloned();
            self.require_whole_this(values.zip(found.receiver.iter().chain(&found.fits).map(|fit| fit.formal)))?;
        }
        if let Some(Outcome::Static(Static::Type(ty))) = self.instances[instance].outcome
            && ty.is_array()
            && !self.procedures[id].is_library
        {
            return self.array_type_in_place(&key, arguments.exprs, ty);
        }
        if call.is_virtual && self.may_be_overridden(instance, found) {
            instance = self.virtual_instance(key, instance)?;
        }
        if self.instances[instance].throws && !self.procedures[id].is_library && !self.instances[instance].is_iterator {
            self.require_handled(&format!("call to throwing function '{}'", call.name))?;
        }
        let mut outs = Vec::new();
        for (position, (actual, ty, at)) in arguments.outs.into_iter().enumerate() {
            let (local, ty) = self.out_temporary(instance, position, ty)?;
            arguments.exprs[at] = self.local(local).address(&mut self.program.types);
            outs.push((actual, local, ty));
        }
        arguments.moved.into_iter().for_each(|local| self.release(local));
        let mut result = self.emit_call(instance, arguments.exprs)?;
        for (actual, local, ty) in outs {
            let value = self.adopt(local, ty)?;
            self.write_back(actual, value)?;
        }
        for (actual, temporary) in arguments.write_backs {
            self.deeper("copying an argument back", |c| c.assign(actual, temporary.into()))?;
        }
        if self.procedures[id].is_library
            && !self.is_library(self.span)
            && call.receiver.as_ref().is_some_and(|this| this.ty().is_array() && !this.is_mutable())
        {
            result = result.map_operands(&mut Operand::read_only);
        }
        // A slice may be changed if the array that it views may.
        if let Value::Data(slice) = &mut result
            && slice.ty.role() == Role::Slice
        {
            let mut arrays =
                call.receiver.iter().chain(call.args.iter().map(|arg| &arg.value)).filter(|arg| arg.ty().is_array());
            slice.access = if arrays.next().is_none_or(Value::is_mutable) { Access::Mutable } else { Access::ReadOnly };
        }
        Ok(result)
    }

    pub fn pass_arguments(&mut self, call: &Call, found: &Match) -> Check<Arguments> {
        let id = found.candidate.procedure;
        let procedure = self.procedures[id];
        let mut arguments = Arguments::default();
        // Defaults are evaluated by the caller, where they can see the earlier formals.
        let checks_domains = self.options.checks.formal_domain
            && !procedure.is_library
            && (self.is_module_scope(procedure.scope) || procedure.owner.is_some());
        let checked_domain = |formal: &'static ast::Formal| match formal.ty.as_ref().map(|ty| &ty.kind) {
            _ if !checks_domains || formal.variadic.is_some() || formal.intent == Intent::Type => None,
            Some(ast::ExprKind::Loop { header, .. }) if !crate::types::is_open_domain(&header.iterand) => {
                Some(&header.iterand)
            }
            _ => None,
        };
        let needs_scope = found.slots.iter().any(Vec::is_empty)
            || procedure.formals().iter().any(|formal| checked_domain(formal).is_some());
        let mut defaults = needs_scope.then(|| self.new_scope(procedure.scope));
        let mut earlier = Vec::new();
        if let (Some(this), Some(fit)) = (&call.receiver, found.receiver) {
            let this = self.pass_receiver(&procedure, this.clone(), fit.formal, &mut arguments)?;
            if let Some(scope) = defaults {
                earlier.push(this.clone().borrowed());
                defaults = Some(self.within(scope, |c| c.bind_receiver(&procedure, this).map(|()| c.scope))?);
            }
        }
        let mut domain_checks = Vec::new();
        for (formal, slot) in procedure.formals().iter().zip(&found.slots) {
            let mut given: Vec<(Value, Ty)> =
                slot.iter().map(|&at| (call.args[at].value.clone(), found.fits[at].formal)).collect();
            if let (Some(default), Some(scope), true) = (&formal.default, defaults, slot.is_empty()) {
                given.push(self.within(scope, |c| {
                    let declared = c.declared_type(formal, &procedure)?;
                    let overridden = if call.is_virtual { c.virtual_default(id, &earlier, declared)? } else { None };
                    let value = overridden.map_or_else(|| c.default_of(formal, default), Ok)?;
                    let ty = c.defaulted_type(&value, declared)?;
                    if !super::is_changed(formal) || value.is_mutable() {
                        return Ok::<_, Box<_>>((value, ty));
                    }
                    let owned = c.own_as(value, &ty.into())?;
                    Ok((c.keep("", owned)?.borrowed().with_access(Access::Mutable).into(), ty))
                })?);
            }
            let passed = given.into_iter().map(|(value, ty)| self.pass(&procedure, formal, value, ty, &mut arguments));
            let (mut shapes, mut values): (Vec<_>, Vec<_>) = passed.collect::<Check<_>>()?;
            arguments.shapes.push(if formal.variadic.is_some() { Shape::Tuple(shapes) } else { shapes.remove(0) });
            if let Some(scope) = defaults {
                let value = if formal.variadic.is_some() { pack(values) } else { values.remove(0) };
                if let Some(domain) = checked_domain(formal) {
                    domain_checks.push((scope, value.clone().borrowed(), domain));
                }
                earlier.push(value.clone().borrowed());
                self.within(scope, |c| c.bind_formal(formal, value))?;
            }
        }
        // Last, since a formal's domain may name a later formal.
        for (scope, array, domain) in domain_checks {
            let domain = self.within(scope, |c| c.expr(domain).and_then(|domain| c.as_domain(domain)))?;
            self.hook("_checkFormalDomain", vec![array, domain])?;
        }
        self.pass_captures(id, &mut arguments)?;
        Ok(arguments)
    }

    fn pass_receiver(&mut self, procedure: &Procedure, this: Value, ty: Ty, arguments: &mut Arguments) -> Check<Value> {
        let intent = procedure.ast.this_intent;
        let (shape, value) = match intent {
            _ if procedure.is_initializer() && this.is_type() => (Shape::Type(ty, Vec::new()), this),
            Intent::Type => {
                self.pass_as_is(if this.is_type() && this.ty() == ty { this } else { ty.into() }, &mut arguments.exprs)?
            }
            Intent::Param => {
                let converted = self.convert(this, ty)?;
                self.pass_as_is(converted, &mut arguments.exprs)?
            }
            _ => {
                let this = if this.is_type() { self.placeholder(ty)? } else { self.convert(this, ty)? };
                let this = self.operand(this)?;
                let is_record = matches!(ty.kind(), TyKind::Record(_));
                if intent == Intent::Ref
                    && ty.class().is_none()
                    && this.access != Access::Mutable
                    && !self.is_temporary(&this)
                    && !self.body.is_unevaluated
                {
                    return self.fail(format!(
                        "const actual is passed to 'ref' formal 'this' of {}()",
                        procedure.ast.name.symbol
                    ));
                }
                let access = match intent {
                    Intent::Const | Intent::ConstRef => Access::ReadOnly,
                    Intent::Ref => Access::Mutable,
                    _ if procedure.is_library
                        || procedure.is_initializer()
                        || matches!(procedure.ast.name.symbol.as_str(), "deinit" | "postinit") =>
                    {
                        Access::Mutable
                    }
                    _ if this.access == Access::Mutable
                        || is_record && this.owner.is_some() && self.is_temporary(&this) =>
                    {
                        Access::Mutable
                    }
                    _ => Access::ReadOnly,
                };
                let by_reference = ty.class().is_none() && (is_record || intent == Intent::Ref)
                    || intent == Intent::Ref && ty.management() != Some(crate::types::Management::Borrowed);
                let shape = if by_reference { Shape::Reference(ty, access) } else { Shape::Value(ty) };
                arguments.exprs.push(if by_reference { self.address_of(&this) } else { this.expr.clone() });
                (shape, this.into())
            }
        };
        arguments.shapes.push(shape);
        Ok(value)
    }

    /// Passes a value so that the callee sees the same thing: a param as a param, a place as a place.
    pub fn pass_as_is(&mut self, value: Value, exprs: &mut Vec<Expr>) -> Check<(Shape, Value)> {
        let mut pass_all = |c: &mut Self, values: Vec<Value>| {
            values.into_iter().map(|value| Ok(c.pass_as_is(value, exprs)?.0)).collect::<Check<_>>()
        };
        let shape = match value.clone() {
            Value::Param(param) => Shape::Param(param),
            Value::Type(ty, domains) => {
                Shape::Type(ty, pass_all(self, domains.into_iter().map(Value::from).collect())?)
            }
            Value::Tuple(members) => Shape::Tuple(pass_all(self, members.to_vec())?),
            other => {
                let operand = self.operand(other)?;
                exprs.push(self.address_of(&operand));
                Shape::Reference(operand.ty, operand.access)
            }
        };
        Ok((shape, value))
    }

    fn pass(
        &mut self,
        procedure: &Procedure,
        formal: &'static ast::Formal,
        value: Value,
        ty: Ty,
        arguments: &mut Arguments,
    ) -> Check<(Shape, Value)> {
        let intent = formal.intent;
        let (shape, operand) = match intent {
            Intent::Type => return self.pass_as_is(value, &mut arguments.exprs),
            Intent::Param => {
                let converted = self.convert(value, ty)?;
                return self.pass_as_is(converted, &mut arguments.exprs);
            }
            Intent::In | Intent::ConstIn => {
                let owned = self.own_as(value, &ty.into()).and_then(|owned| self.temporary(owned))?;
                let access = if intent == Intent::In { Access::Mutable } else { Access::Frozen };
                // An iterator may run twice or never, so its caller keeps the copy.
                if procedure.ast.kind == ast::FunctionKind::Iter && owned.owner.is_some() {
                    (Shape::Reference(ty, access), owned)
                } else {
                    arguments.moved.extend(owned.owner);
                    (Shape::Owned(ty, access), self.settle(owned))
                }
            }
            Intent::Out
                if !ty.is_array() && formal.variadic.is_none() && procedure.ast.kind != ast::FunctionKind::Iter =>
            {
                if !matches!(value, Value::Unset(_)) {
                    self.require_mutable(&value, procedure, formal)?;
                }
                let actual = value.map_operands(&mut |operand| self.pin(operand).borrowed());
                arguments.outs.push((actual.clone(), ty, arguments.exprs.len()));
                arguments.exprs.push(Expr::zero(steeple_ir::Type::RAW));
                return Ok((Shape::Out(ty), actual));
            }
            Intent::Out | Intent::InOut => {
                self.require_mutable(&value, procedure, formal)?;
                let actual = self.operand(value)?;
                let actual: Value = self.pin(actual).borrowed().into();
                let target = if ty.is_array() { self.type_value(&actual)? } else { ty.into() };
                let initial = if intent == Intent::Out {
                    self.default_value(&target)?
                } else {
                    self.own_as(actual.clone(), &target)?
                };
                let temporary = self.keep("", initial)?;
                arguments.write_backs.push((actual, temporary.clone()));
                (Shape::Reference(temporary.ty, Access::Mutable), temporary)
            }
            Intent::Ref if !ty.is_array() || procedure.ast.body.is_some() => {
                self.require_mutable(&value, procedure, formal)?;
                if let Value::Tuple(_) = value {
                    return self.pass_as_is(value, &mut arguments.exprs);
                }
                (Shape::Reference(ty, Access::Mutable), self.operand(value)?)
            }
            Intent::Default | Intent::Const | Intent::ConstRef
                if (matches!(value, Value::Tuple(_))
                    || intent != Intent::ConstRef && ty.members().is_some() && !ty.is_homogeneous_tuple())
                    && value.ty() == ty
                    && !ty.is_passed_by_value()
                    && !procedure.is_library
                    && procedure.ast.body.is_some() =>
            {
                // Scalars are copied, and the rest referred to.
                let members = self.tuple_members(value.clone())?;
                let passed =
                    members.iter().map(|member| self.pass(procedure, formal, member.clone(), member.ty(), arguments));
                return Ok((
                    Shape::Tuple(passed.collect::<Check<Vec<_>>>()?.into_iter().map(|(shape, _)| shape).collect()),
                    value,
                ));
            }
            Intent::Default | Intent::Const | Intent::Ref | Intent::ConstRef
                if ty.is_rectangular_array() && procedure.ast.body.is_none() =>
            {
                let array = self.operand(value)?;
                let data = self.view(&array)?.data;
                let pointer = Ty::new(TyKind::Pointer { pointee: self.array_element_type(ty)?, is_const: false });
                (Shape::Value(pointer), Operand::rvalue(data, pointer))
            }
            Intent::Default | Intent::Const | Intent::Ref | Intent::ConstRef => {
                let value =
                    if value.ty().is_stream() && value.ty() != ty { self.materialise(value)?.into() } else { value };
                let converted = self.convert(value, ty)?;
                let converted = if procedure.is_c_facing() { self.decayed(procedure, converted)? } else { converted };
                let operand = self.operand(converted)?;
                let ty = if procedure.is_c_facing() { operand.ty } else { ty };
                let may_change = intent == Intent::Default
                    && ty.is_shared_by_default()
                    && (procedure.is_library || operand.access == Access::Mutable || operand.owner.is_some());
                let shape = match may_change {
                    true => Shape::Reference(ty, Access::Mutable),
                    false if (ty.is_passed_by_value() || procedure.is_c_facing()) && intent != Intent::ConstRef => {
                        Shape::Value(ty)
                    }
                    false => Shape::Reference(ty, Access::ReadOnly),
                };
                (shape, operand)
            }
        };
        arguments.exprs.push(if matches!(shape, Shape::Reference(..)) {
            self.address_of(&operand)
        } else {
            operand.expr.clone()
        });
        Ok((shape, operand.into()))
    }

    fn require_mutable(&self, value: &Value, procedure: &Procedure, formal: &ast::Formal) -> Check<()> {
        let is_temporary_array =
            matches!(value, Value::Data(operand) if operand.owner.is_some() && operand.ty.is_array());
        if value.is_mutable() || is_temporary_array || self.body.is_unevaluated {
            return Ok(());
        }
        let name = formal.name().unwrap_or_default();
        let intent = format!("{:?}", formal.intent).to_lowercase();
        self.fail(format!("const actual is passed to '{intent}' formal '{name}' of {}()", procedure.ast.name.symbol))
    }

    /// An unnamed value, which nothing else can see change.
    pub fn is_temporary(&self, operand: &Operand) -> bool {
        operand.place().is_none_or(|place| match place.kind {
            steeple_ir::PlaceKind::Local(local) => self.body.function.locals[local].name.is_empty(),
            _ => false,
        })
    }
}

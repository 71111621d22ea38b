//! Moves, copies and default values.
//!
//! An "owned" operand is bits that no cleanup refers to yet: whoever gets it must store it, or make it a temporary.

use steeple_ir::{Expr, Local, Stmt};

use crate::body::Cleanup;
use crate::checker::{Check, Checker};
use crate::types::{Management, Role, Ty, TyKind};
use crate::value::{Access, Operand, Value};

impl Checker<'_> {
    /// Makes the current frame responsible for the value in `local`.
    pub fn adopt(&mut self, local: Local, ty: Ty) -> Check<Operand> {
        let mut operand = Operand::at(self.local(local), ty, Access::Frozen);
        if !self.is_plain(ty)? {
            let code = self.drop_code(self.local(local), ty)?;
            self.on_exit(Cleanup::Code { owner: Some(local), code });
            operand.owner = Some(local);
        }
        Ok(operand)
    }

    /// Keeps an owned value until the end of the statement.
    pub fn temporary(&mut self, owned: Operand) -> Check<Operand> {
        if self.is_plain(owned.ty)? {
            return Ok(owned.with_access(Access::Frozen));
        }
        self.keep("", owned)
    }

    /// Stores an owned value in a new local, which the current frame drops.
    pub fn keep(&mut self, name: &str, owned: Operand) -> Check<Operand> {
        let stored = self.declare(name, owned.expr.ty, Some(owned.expr));
        self.adopt(stored, owned.ty)
    }

    /// A temporary that holds the value; an iterator or a promotion becomes an array.
    pub fn materialise(&mut self, value: Value) -> Check<Operand> {
        self.own(value).and_then(|owned| self.temporary(owned))
    }

    /// Writes bits to a place that holds no value.
    pub fn store(&mut self, place: Value, bits: Expr) -> Check<()> {
        let place = self.operand(place)?;
        let place = self.place_of(&place);
        self.emit(Stmt::Assign(place, bits));
        Ok(())
    }

    /// The type of a variable initialised from `value`.
    pub fn stored_type(&mut self, value: &Value) -> Check<Ty> {
        let ty = value.ty();
        let changes = |ty: &Ty| ty.is_stream() || ty.role() == Role::Slice || matches!(ty.kind(), TyKind::Procedure(_));
        if changes(&ty)
            || matches!(value, Value::Tuple(_)) && ty.members().is_some_and(|members| members.iter().any(changes))
        {
            return Ok(self.speculate(|c| c.own(value.clone()))?.ty);
        }
        Ok(ty)
    }

    /// Moves the value if nothing else can use it, or else copies it.
    pub fn own(&mut self, value: Value) -> Check<Operand> {
        let ty = value.ty();
        match value {
            Value::Tuple(members) => self.own_members(members.iter().map(|member| (member.clone(), Ty::ANY)).collect()),
            Value::Lazy(_) | Value::Data(_) if ty.is_stream() || ty.role() == Role::Slice => self.collect(value),
            _ if let TyKind::Procedure(id) = ty.kind()
                && let Some(signature) = self.signature_of(id)? =>
            {
                let number = self.procedure_number(id, signature);
                self.operand(number)
            }
            Value::Data(operand) => match operand.owner {
                Some(owner) => {
                    self.release(owner);
                    Ok(operand.borrowed())
                }
                None => self.copy(operand),
            },
            other => self.operand(other),
        }
    }

    fn own_members(&mut self, members: Vec<(Value, Ty)>) -> Check<Operand> {
        let owned =
            members.into_iter().map(|(member, ty)| self.own_as(member, &ty.into())).collect::<Check<Vec<_>>>()?;
        self.aggregate_value(
            Ty::tuple(owned.iter().map(|member| member.ty).collect()),
            owned.into_iter().map(|member| member.expr).collect(),
        )
    }

    fn copy(&mut self, source: Operand) -> Check<Operand> {
        let ty = source.ty;
        match (ty.kind(), ty.management()) {
            _ if self.is_plain(ty)? => Ok(source),
            _ if ty.is_array() => self.collect(source.into()),
            (TyKind::Record(record), _) if self.has_initializer_from(record, &source.clone().into())? => {
                self.construct(record, "init=", vec![Value::from(source).into()])
            }
            _ if ty.role() == Role::Union => self.copy_union(source),
            (TyKind::Record(record), _) => {
                self.require_copyable(&source, record)?;
                self.copy_fields(source, record)
            }
            (_, Some(Management::Shared)) => {
                let object = self.snapshot(source.expr);
                self.when(self.is_set(object.clone()), |c| c.add_sharers(object.clone(), 1).map(drop))?;
                Ok(Operand::rvalue(object, ty))
            }
            (_, Some(_)) if source.access != Access::Mutable => {
                self.fail(format!("cannot transfer ownership from a constant of type '{}'", self.show(ty)))
            }
            (_, Some(_)) => {
                self.require_transferable(&source)?;
                let source = self.settle(source);
                let object = self.snapshot(source.expr.clone());
                self.store(source.into(), Expr::zero(object.ty))?;
                Ok(Operand::rvalue(object, ty))
            }
            _ => {
                let members = self.tuple_members(source.into())?;
                self.own_members(members.into_iter().map(|member| (member, Ty::ANY)).collect())
            }
        }
    }

    /// An owned value of the type `target`, which may be generic, initialised from `value`.
    pub fn own_as(&mut self, value: Value, target: &Value) -> Check<Operand> {
        let declared = target.ty();
        if value.is_type() {
            return self.operand(value);
        }
        if let Value::Type(_, domains) = target
            && !domains.is_empty()
            && !matches!(declared.kind(), TyKind::Record(record) if record.role == Role::Plain)
        {
            if declared.is_domain() || declared.members().is_some() {
                return self.default_then_assign(target, value);
            }
            if let TyKind::Family(crate::types::Family::Array(_)) = declared.kind() {
                let element = self.element_type(&value)?;
                let concrete = self.array_type(domains[0].clone().into(), element.into())?;
                return self.make_array(&concrete, Some(value));
            }
            return self.make_array(target, Some(value));
        }
        if declared == Ty::ANY {
            return self.own(value);
        }
        let stored = self.stored_type(&value)?;
        let ty = self.specialise(declared, stored)?.unwrap_or(declared);
        match ty.kind() {
            _ if ty == stored => self.own(value),
            TyKind::Tuple(targets) if stored.members().is_some_and(|members| members.len() == targets.len()) => {
                let members = self.tuple_members(value)?;
                self.own_members(members.into_iter().zip(targets.iter().copied()).collect())
            }
            TyKind::Record(record) if self.has_initializer_from(record, &value)? => {
                self.construct(record, "init=", vec![value.into()])
            }
            TyKind::Record(record)
                if matches!(record.role, Role::Range | Role::Domain | Role::OtherDomain) && !ty.is_generic() =>
            {
                self.default_then_assign(target, value)
            }
            _ if !ty.is_generic() && self.conversion(&value, ty)?.is_some() => {
                let converted = self.convert(value, ty)?;
                self.own(converted)
            }
            _ => self.fail(format!(
                "cannot initialize a value of type '{}' from {}",
                self.show(declared),
                self.describe(&value)
            )),
        }
    }

    fn default_then_assign(&mut self, target: &Value, value: Value) -> Check<Operand> {
        let made = self.default_value(target)?;
        let made = self.pin(made).with_access(Access::Mutable);
        match made.ty.members() {
            Some(_) => self.assign(made.clone().into(), value)?,
            None => self.assign_by_overload(made.clone().into(), value)?,
        }
        Ok(made)
    }

    /// An owned default value of the type `target`.
    pub fn default_value(&mut self, target: &Value) -> Check<Operand> {
        let ty = target.ty();
        match ty.kind() {
            _ if ty.is_array() => self.make_array(target, None),
            _ if ty.is_domain()
                && let Value::Type(_, parents) = target
                && let [parent, ..] = &parents[..] =>
            {
                self.hook("_sparseDomain", vec![ty.into(), parent.clone().into()]).and_then(|domain| self.own(domain))
            }
            _ if ty.is_generic() => {
                self.fail(format!("cannot default-initialize a variable with generic type '{}'", self.show(ty)))
            }
            TyKind::Class(_) if !ty.is_nilable() => {
                self.fail(format!("cannot default-initialize a variable of the non-nilable type '{}'", self.show(ty)))
            }
            TyKind::Record(record) if !ty.is_text() && record.role != Role::Complex => {
                let domains = target.domains().to_vec();
                let array_type = |field: &super::FieldDecl| {
                    ty.type_arg(field.generic_index?)
                        .filter(|arg| arg.is_array() && field.is_static() && !domains.is_empty())
                };
                let args = self.fields(record.decl)?.iter().filter_map(|field| {
                    Some(crate::value::Actual {
                        name: Some(field.name),
                        value: Value::Type(array_type(field)?, domains.clone()),
                    })
                });
                self.construct(record, "init", args.collect())
            }
            TyKind::Tuple(members) if members.iter().any(|member| member.bits().is_none() && *member != Ty::BOOL) => {
                let members = self.tuple_members(target.clone())?;
                let members =
                    members.iter().map(|member| Ok(self.default_value(member)?.expr)).collect::<Check<_>>()?;
                self.aggregate_value(ty, members)
            }
            TyKind::Bool | TyKind::Int(_) | TyKind::Uint(_) | TyKind::Enum(_) => {
                Ok(Operand::rvalue(Expr::int(0, self.lower(ty)?), ty))
            }
            _ => Ok(Operand::rvalue(Expr::zero(self.lower(ty)?), ty)),
        }
    }

    pub fn is_owner(&self, local: Local) -> bool {
        self.body.frames.iter().any(|frame| frame.cleanups.iter().any(|cleanup| cleanup.owner() == Some(local)))
    }
}

//! Deinitialisation, and which types need it.

use steeple_ir::{BinaryOp, Callee, Expr, Function, FunctionId, Intrinsic, Linkage, Place, Purpose, Stmt, Type};

use crate::calls::Call;
use crate::checker::{Check, Checker};
use crate::types::{Applied, Management, Role, Ty, TyKind};
use crate::value::{Access, Operand, Value};

#[derive(Clone, Copy, Default)]
pub struct Traits {
    needs_drop: bool,
    has_custom_copy: bool,
}

impl Checker<'_> {
    fn traits(&mut self, ty: Ty) -> Check<Traits> {
        let (mut traits, members) = match ty.kind() {
            TyKind::Class(class) => {
                let is_managed = matches!(class.management, Some(Management::Owned | Management::Shared));
                return Ok(Traits { needs_drop: is_managed, has_custom_copy: is_managed });
            }
            TyKind::Record(record)
                if matches!(record.role, Role::Range | Role::Complex | Role::Locale | Role::Slice) =>
            {
                return Ok(Traits::default());
            }
            TyKind::Record(_) | TyKind::Tuple(_) if let Some(known) = self.traits.get(&ty) => return Ok(*known),
            TyKind::Tuple(members) => (Traits::default(), members.to_vec()),
            TyKind::Record(record) => {
                let layout = self.layout(record)?;
                if !layout.is_complete.get() {
                    return Ok(Traits { needs_drop: true, has_custom_copy: true });
                }
                let needs_drop = !self.own_methods(record, "deinit")?.is_empty();
                let has_custom_copy = !self.own_methods(record, "init=")?.is_empty()
                    || !self.own_methods(record, "postinit")?.is_empty()
                    || self.has_user_assignment(ty)?;
                (Traits { needs_drop, has_custom_copy }, layout.fields.borrow().iter().map(|field| field.ty).collect())
            }
            _ => return Ok(Traits::default()),
        };
        for member in members {
            let inner = self.traits(member)?;
            traits.needs_drop |= inner.needs_drop;
            traits.has_custom_copy |= inner.has_custom_copy;
        }
        self.traits.insert(ty, traits);
        Ok(traits)
    }

    fn has_user_assignment(&mut self, ty: Ty) -> Check<bool> {
        for candidate in self.travelling_candidates("=".into()) {
            let procedure = self.procedures[candidate.procedure];
            if let (Some(declared), false) =
                (procedure.formals().first().and_then(|formal| formal.ty.as_ref()), procedure.is_library)
            {
                let pattern = self.speculate(|c| c.within(procedure.scope, |c| c.formal_type(declared)))?;
                if self.instantiates(ty, pattern)? {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// Its bits are all there is to copying it, and nothing ends its life.
    pub fn is_plain(&mut self, ty: Ty) -> Check<bool> {
        self.traits(ty).map(|traits| !traits.needs_drop && !traits.has_custom_copy)
    }

    /// The statements that drop the value at `place`; they declare nothing.
    pub fn drop_code(&mut self, place: Place, ty: Ty) -> Check<Vec<Stmt>> {
        if !self.traits(ty)?.needs_drop {
            return Ok(Vec::new());
        }
        self.body.drops += usize::from(!ty.is_text() && !ty.is_domain());
        let callee = Callee::Function(self.drop_function(ty));
        Ok(vec![Stmt::Call { result: None, callee, args: vec![place.address(&mut self.program.types), self.site()] }])
    }

    pub fn drop_now(&mut self, value: &Operand) -> Check<()> {
        let place = self.place_of(value);
        let code = self.drop_code(place, value.ty)?;
        self.body.block.extend(code);
        Ok(())
    }

    fn drop_function(&mut self, ty: Ty) -> FunctionId {
        let site = self.site_of(self.span);
        *self.drop_functions.entry(ty).or_insert_with(|| {
            self.unwritten_drops.push((ty, self.user_span));
            self.program.functions.push(Function::new("drop", site, Linkage::Internal))
        })
    }

    /// False if there were none to write.
    pub fn write_drop_functions(&mut self) -> Check<bool> {
        let unwritten = std::mem::take(&mut self.unwritten_drops);
        for &(ty, span) in &unwritten {
            let name = format!("drop {}", self.show(ty));
            let function = self.at(span, |c| c.in_new_body(&name, span, |c| c.write_drop(ty)))?;
            self.program.functions[self.drop_functions[&ty]] = function;
        }
        Ok(!unwritten.is_empty())
    }

    fn write_drop(&mut self, ty: Ty) -> Check<()> {
        let value = self.receive_argument("value", &crate::calls::Shape::Reference(ty, Access::Mutable))?;
        self.body.caller_site = Some(self.body.function.add_param("site", Type::U32));
        let operand = self.operand(value.clone())?;
        self.body.function.purpose = match (ty.role(), ty.type_arg(0)) {
            (Role::Array, Some(element)) if self.is_plain(element)? => Some(Purpose::DropArray),
            (Role::Domain, _) => Some(Purpose::DropDomain),
            _ => None,
        };
        match (ty.kind(), ty.management()) {
            (TyKind::Record(record), _) => {
                self.scope = self.aggregates[record.decl].scope;
                let place = self.place_of(&operand);
                self.deinitialise(record, value, place)
            }
            (_, Some(Management::Shared)) => self.when(self.is_set(operand.expr.clone()), |c| {
                let sharers = c.add_sharers(operand.expr, -1)?;
                c.when(sharers.binary(BinaryOp::Eq, Expr::i64(1)), |c| c.delete_object(value))
            }),
            (_, Some(_)) => self.delete_object(value),
            _ => self.tuple_members(value)?.into_iter().rev().try_for_each(|member| {
                let member = self.operand(member)?;
                self.drop_now(&member)
            }),
        }
    }

    /// Gives the count from before.
    pub(super) fn add_sharers(&mut self, object: Expr, change: i64) -> Check<Expr> {
        let count = self.object_header(object, "_sharers")?.address(&mut self.program.types);
        let before = self.declare("", Type::I64, None);
        self.emit(Stmt::Call {
            result: Some(before),
            callee: Callee::Intrinsic(Intrinsic::AtomicAdd),
            args: vec![count, Expr::i64(change)],
        });
        Ok(self.local(before).load())
    }

    /// Runs the type's own `deinit`, then drops its own fields, which lie at `fields`.
    pub(super) fn deinitialise(&mut self, applied: Applied, this: Value, fields: Place) -> Check<()> {
        let candidates = self.own_methods(applied, "deinit")?;
        self.try_call(&Call { is_virtual: false, ..Call::method(this, "deinit".into(), Vec::new()) }, &candidates)?;
        if applied.role == Role::Union {
            return self.drop_union(&Operand::at(fields, self.type_for(applied), Access::Mutable));
        }
        let stored = self.layout(applied)?.fields.borrow().clone();
        for field in stored.iter().rev() {
            self.drop_now(&Operand::at(
                fields.clone().member(&self.program.types, field.index as u32),
                field.ty,
                Access::Mutable,
            ))?;
        }
        Ok(())
    }
}

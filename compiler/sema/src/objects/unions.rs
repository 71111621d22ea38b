//! Unions. Each field has its own storage, and a last member says which one holds a value: 0 for none.

use steeple_ir::{BinaryOp, Expr, Piece, Stmt};

use super::fields::StoredField;
use crate::checker::{Check, Checker};
use crate::value::{Access, Operand};

impl Checker<'_> {
    fn union_fields(&mut self, union: &Operand) -> Check<Vec<StoredField>> {
        union.ty.aggregate().map_or(Ok(Vec::new()), |applied| Ok(self.layout(applied)?.fields.borrow().clone()))
    }

    pub fn active_field(&mut self, union: &Operand) -> Check<Expr> {
        let count = self.union_fields(union)?.len();
        Ok(self.member_of(union.expr.clone(), count))
    }

    /// Emits `emit` for whichever field is active.
    fn for_active_field(
        &mut self,
        union: &Operand,
        mut emit: impl FnMut(&mut Self, StoredField) -> Check<()>,
    ) -> Check<()> {
        let active = self.active_field(union)?;
        self.union_fields(union)?.into_iter().try_for_each(|field| {
            self.when(active.clone().binary(BinaryOp::Eq, Expr::i64(field.index as i64 + 1)), |c| emit(c, field))
        })
    }

    /// Writing a field makes it the active one; reading any other halts.
    pub(super) fn access_union_field(&mut self, union: &Operand, field: StoredField) -> Check<()> {
        let (active, wanted) = (self.active_field(union)?, Expr::i64(field.index as i64 + 1));
        self.when(active.clone().binary(BinaryOp::Ne, wanted.clone()), |c| {
            if c.is_written() && !c.body.is_updating && union.access == Access::Mutable {
                c.body.has_activated_field = true;
                c.drop_union(union)?;
                let place = c.project(union, field.index, field.ty);
                let initial = if field.ty.class().is_some() {
                    Expr::zero(place.expr.ty)
                } else {
                    c.default_value(&field.ty.into())?.expr
                };
                c.store(place.into(), initial)?;
                return c.store(crate::value::Value::rvalue(active, crate::types::Ty::INT), wanted);
            }
            let halt = |c: &mut Self, state: String| {
                c.halt(vec![Piece::Literal(format!(
                    "halt reached - illegal union access: attempted to access field '{}' but {state}",
                    field.name
                ))]);
            };
            c.for_active_field(union, |c, other| {
                halt(c, format!("'{}' is currently active", other.name));
                Ok(())
            })?;
            halt(c, "no field is currently active".into());
            Ok(())
        })
    }

    pub(super) fn drop_union(&mut self, union: &Operand) -> Check<()> {
        self.for_active_field(union, |c, field| c.drop_now(&c.project(union, field.index, field.ty)))
    }

    pub(super) fn copy_union(&mut self, source: Operand) -> Check<Operand> {
        let source = self.pin(source);
        let copy = self.spill(source.expr.clone());
        self.for_active_field(&source, |c, field| {
            let value = c.own(c.project(&source, field.index, field.ty).into())?;
            c.emit(Stmt::Assign(copy.clone().member(&c.program.types, field.index as u32), value.expr));
            Ok(())
        })?;
        Ok(Operand::at(copy, source.ty, Access::Frozen))
    }
}

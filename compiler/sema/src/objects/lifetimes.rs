//! Borrows and references that plainly outlive the variable that they come from.
//!
//! An operand remembers its lender through variables, fields of objects and casts, but not through calls. So a
//! program that Chapel's rules allow is never refused, and some that they forbid are not found.

use steeple_ir::{Local, Place, PlaceKind};

use crate::checker::{Check, Checker};
use crate::types::Management;
use crate::value::{Operand, Value};

/// The variable that holds this place.
pub fn variable_of(place: &Place) -> Option<Local> {
    match &place.kind {
        PlaceKind::Local(local) => Some(*local),
        PlaceKind::Member(parent, _) | PlaceKind::Index(parent, _) => variable_of(parent),
        _ => None,
    }
}

impl Checker<'_> {
    /// The variable of this procedure whose end deletes the object.
    pub fn lender_of_object(&self, object: &Operand) -> Option<Local> {
        match object.ty.management()? {
            Management::Borrowed => object.lender,
            Management::Unmanaged => None,
            Management::Owned | Management::Shared => {
                self.lender_of_place(object).filter(|local| self.is_owner(*local))
            }
        }
    }

    /// The variable of this procedure whose end frees the operand's place.
    pub fn lender_of_place(&self, operand: &Operand) -> Option<Local> {
        // The lender of a borrow is that of its object, not of its place.
        let lender = operand.lender.filter(|_| operand.ty.management() != Some(Management::Borrowed));
        lender.or(operand.place().and_then(variable_of)).filter(|local| self.body.depths.contains_key(local))
    }

    pub fn require_returnable(&self, lender: Option<Local>, what: &str) -> Check<()> {
        lender.map_or(Ok(()), |lender| self.outlives(format!("{what} cannot be returned"), lender))
    }

    pub fn require_lasting(&self, target: &Value, value: &Value) -> Check<()> {
        let (Value::Data(target), Value::Data(value)) = (target, value) else { return Ok(()) };
        let depth = match target.place() {
            _ if target.ty.management() != Some(Management::Borrowed) => None,
            Some(Place { kind: PlaceKind::Global(_), .. }) => Some(0),
            place => place.and_then(variable_of).and_then(|local| self.body.depths.get(&local).copied()),
        };
        match (depth, self.lender_of_object(value)) {
            (Some(depth), Some(lender)) if self.body.depths.get(&lender) > Some(&depth) => {
                self.outlives("this variable would outlive the value that it is set to".into(), lender)
            }
            _ => Ok(()),
        }
    }

    fn outlives(&self, fault: String, lender: Local) -> Check<()> {
        if !self.options.lifetime_checking || self.is_library(self.span) {
            return Ok(());
        }
        let name = &self.body.function.locals[lender].name;
        self.fail(format!("{fault}: it lasts only as long as '{name}'"))
    }
}

//! A slice holds its own offset and steps, so those in sight are brought up to date after a call that may resize.

use steeple_ir::{Place, PlaceKind};

use crate::checker::{Check, Checker};
use crate::names::{Binding, VariableState};
use crate::types::Role;
use crate::value::{Access, Value};

impl Checker<'_> {
    pub fn follow_resize(&mut self) -> Check<()> {
        self.body.resizes = true;
        if self.body.caller_site.is_some() || self.is_in_parallel_loop() {
            return Ok(());
        }
        let own = self.enclosing(self.scope).filter(|scope| self.scopes[*scope].body == self.body.id);
        let locals = own.flat_map(|scope| self.scopes[scope].names.values()).filter_map(|entry| match &entry.binding {
            Binding::Value(value) => Some(value),
            _ => None,
        });
        let globals = self.variables.iter().filter_map(|variable| match &variable.state {
            VariableState::Known(value) => Some(value),
            _ => None,
        });
        let slices = locals.chain(self.body.captured.values()).chain(globals).filter_map(|value| match value {
            Value::Data(slice) if slice.ty.role() == Role::Slice && slice.place().is_some() => Some(slice.clone()),
            _ => None,
        });
        for slice in slices.collect::<Vec<_>>() {
            if let Some(Place { kind: PlaceKind::Global(global), .. }) = slice.place() {
                self.program.globals[*global].is_const = false;
            }
            self.hook("_followResize", vec![slice.with_access(Access::Mutable).into()])?;
        }
        Ok(())
    }
}

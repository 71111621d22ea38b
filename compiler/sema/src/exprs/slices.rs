//! A slice holds its own offset and steps, so those in sight are brought up to date after a call that may resize.

use steeple_ir::{Place, PlaceKind};

use steeple_syntax::ast::StmtKind;

use crate::checker::{Check, Checker};
use crate::names::{Binding, VariableState};
use crate::types::Role;
use crate::value::{Access, Value};

impl Checker<'_> {
    /// For after `callee` has run, or has taken a step.
    pub fn follow_resize(&mut self, callee: crate::calls::InstanceId) -> Check<()> {
        // Its own recursive calls matter only if something else in it resizes, and then it is checked again.
        let is_recursion = self.body.instance == Some(callee) && !self.instances[callee].is_known_to_resize;
        self.body.is_recursive |= is_recursion;
        if self.instances[callee].resizes && !is_recursion { self.refresh_slices() } else { Ok(()) }
    }

    /// For after a statement. What a drop does is known only at the end, so any `deinit` that might resize counts.
    pub fn follow_drops(&mut self, drops_before: usize) -> Check<()> {
        let might_resize = |deinit: &crate::calls::Procedure| {
            let mut walker = crate::names::Walker::default();
            walker.function(deinit.ast);
            walker
                .statements
                .iter()
                .any(|(stmt, _)| matches!(stmt.kind, StmtKind::Assign { op, .. } if op == "=" || op == "<=>"))
                || walker.callees.iter().any(|callee| self.may_be_users(callee))
        };
        let has_dropped = self.body.drops > drops_before && !self.body.diverged && !self.is_library(self.span);
        if has_dropped && self.users_named("deinit".into()).any(might_resize) { self.refresh_slices() } else { Ok(()) }
    }

    /// Most programs turn out to resize nothing.
    pub fn drop_needless_refreshes(&mut self) {
        let functions = &mut self.program.functions;
        if functions.iter().all(|function| function.name != "_resizeFollowers") {
            functions
                .iter_mut()
                .filter(|function| function.name == "_followResize")
                .for_each(|function| function.body.clear());
        }
    }

    fn refresh_slices(&mut self) -> Check<()> {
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

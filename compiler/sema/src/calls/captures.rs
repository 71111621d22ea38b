//! A nested procedure gets the enclosing variables that it mentions as extra arguments.

use steeple_syntax::Symbol;

use super::ProcId;
use super::arguments::{Arguments, Shape};
use crate::checker::{Check, Checker};
use crate::names::{Binding, ScopeId, Walker};

impl Checker<'_> {
    fn captures(&mut self, id: ProcId) -> Check<Vec<(ScopeId, Symbol)>> {
        let mut captures = Vec::new();
        let mut reached = vec![id];
        let mut next = 0;
        while let Some(&id) = reached.get(next) {
            next += 1;
            let procedure = self.procedures[id];
            if self.is_module_scope(procedure.scope) || procedure.owner.is_some() {
                continue;
            }
            let mut walker = Walker::default();
            walker.function(procedure.ast);
            for name in walker.mentions.iter().map(|mention| mention.name).chain([Symbol::from("this")]) {
                let meaning = self.lookup(procedure.scope, name)?;
                if let Some((Binding::Value(value), scope)) = meaning.binding
                    && !value.is_static()
                    && !captures.contains(&(scope, name))
                {
                    captures.push((scope, name));
                }
                for candidate in meaning.procedures {
                    if !reached.contains(&candidate.procedure) {
                        reached.push(candidate.procedure);
                    }
                }
            }
        }
        Ok(captures)
    }

    pub(super) fn has_captures(&mut self, id: ProcId) -> Check<bool> {
        Ok(!self.captures(id)?.is_empty())
    }

    pub(super) fn pass_captures(&mut self, id: ProcId, arguments: &mut Arguments) -> Check<()> {
        for (scope, name) in self.captures(id)? {
            let value = self.bound_value(name, self.scopes[scope].names[&name].binding.clone(), scope)?;
            let (shape, _) = self.pass_as_is(value, &mut arguments.exprs)?;
            arguments.shapes.push(shape);
        }
        Ok(())
    }

    pub(super) fn receive_captures(&mut self, id: ProcId, shapes: &[Shape]) -> Check<()> {
        for ((scope, name), shape) in self.captures(id)?.into_iter().zip(shapes) {
            let value = self.receive_argument(&name, shape)?;
            self.body.captured.insert((scope, name), value);
        }
        Ok(())
    }
}

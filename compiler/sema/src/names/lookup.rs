//! Finding what a name means, from a scope outwards.

use steeple_syntax::{Diagnostic, Symbol};

use super::uses::ImportKind;
use super::{Binding, ScopeId, ScopeKind};
use crate::calls::ProcId;
use crate::checker::{Check, Checker, PRELUDE};
use crate::types::Ty;
use crate::value::{Operand, Value};

#[derive(Clone, Copy)]
pub struct Candidate {
    pub procedure: ProcId,
    /// How many scopes out it is declared; nearer ones hide farther ones.
    pub distance: u32,
}

#[derive(Default)]
pub struct Meaning {
    /// The nearest thing of this name, unless that is a procedure, with the scope that it was found from.
    pub binding: Option<(Binding, ScopeId)>,
    pub procedures: Vec<Candidate>,
    /// The scope of an enclosing method whose receiver has a member of this name, nearer than anything else.
    pub receiver: Option<ScopeId>,
    pub is_outside_task: bool,
}

impl Checker<'_> {
    pub fn lookup(&mut self, start: ScopeId, name: Symbol) -> Check<Meaning> {
        let mut meaning = Meaning::default();
        let (mut next, mut distance) = (Some(start), 0);
        while let Some(scope) = next {
            let own = self.scopes[scope].names.get(&name).map(|entry| entry.binding.clone());
            for is_near in [true, false] {
                let mut found = self.imported(scope, name, start, is_near)?;
                found.splice(..0, own.clone().filter(|_| is_near));
                if let [Binding::Variable(first), Binding::Variable(second), ..] = found[..]
                    && first != second
                    && (is_near || !self.is_imported_by_name(scope, name))
                {
                    let error = self.diagnostic(format!("symbol {name} is multiply defined"));
                    let [first, second] = [first, second].map(|id| self.variables[id].name.span);
                    return Err(Box::new(error.note(first, "it is defined here").note(second, "and here")));
                }
                for binding in found {
                    match binding {
                        Binding::Procedures(ids) => self.add_candidates(&mut meaning.procedures, &ids, distance, start),
                        other if meaning.procedures.is_empty() => {
                            return Ok(Meaning { binding: Some((other, scope)), ..meaning });
                        }
                        _ => {}
                    }
                }
                distance += 1;
            }
            match self.scopes[scope].kind {
                ScopeKind::Method if meaning.receiver.is_none() && meaning.procedures.is_empty() => {
                    let receiver = self.receiver_type(scope);
                    meaning.receiver = self.has_member(receiver, name)?.then_some(scope);
                }
                ScopeKind::Module(module) if self.modules[module].name == name && meaning.procedures.is_empty() => {
                    return Ok(Meaning { binding: Some((Binding::Value(Value::Module(scope)), scope)), ..meaning });
                }
                ScopeKind::Task => meaning.is_outside_task = true,
                _ => {}
            }
            next = self.scopes[scope].parent;
        }
        match self.included_name(None, name).filter(|_| meaning.procedures.is_empty() && meaning.receiver.is_none()) {
            Some((Binding::Procedures(ids), _)) => self.add_candidates(&mut meaning.procedures, &ids, distance, start),
            included => meaning.binding = included,
        }
        Ok(meaning)
    }

    pub fn add_candidates(&self, candidates: &mut Vec<Candidate>, procedures: &[ProcId], distance: u32, from: ScopeId) {
        for &procedure in procedures {
            let declared = &self.procedures[procedure];
            let is_visible = !declared.is_private || self.enclosing(from).any(|scope| scope == declared.scope);
            if is_visible && candidates.iter().all(|known| known.procedure != procedure) {
                // The library is one body of overloads, however it is divided into modules.
                let distance = if declared.is_library { u32::MAX } else { distance };
                candidates.push(Candidate { procedure, distance });
            }
        }
    }

    fn receiver_type(&self, method: ScopeId) -> Ty {
        match self.scopes[method].names.get(&Symbol::from("this")).map(|entry| &entry.binding) {
            Some(Binding::Value(this)) => this.ty(),
            _ => Ty::VOID,
        }
    }

    pub(super) fn first_binding(&mut self, scope: ScopeId, name: Symbol) -> Check<Option<Binding>> {
        Ok(self.lookup(scope, name)?.binding.map(|(binding, _)| binding))
    }

    fn is_imported_by_name(&self, scope: ScopeId, name: Symbol) -> bool {
        self.scopes[scope]
            .imports
            .iter()
            .any(|import| matches!(import.kind, ImportKind::Member { alias, .. } if alias == name))
    }

    fn imported(&mut self, scope: ScopeId, name: Symbol, from: ScopeId, is_near: bool) -> Check<Vec<Binding>> {
        let mut found = Vec::new();
        if !self.scopes[scope].imports.is_empty() || !self.scopes[scope].pending_uses.is_empty() {
            self.search_imports(scope, name, from, Some(is_near), &mut Vec::new(), &mut found)?;
        }
        Ok(found)
    }

    /// What `module.name` may mean, to code in the scope `from`.
    pub fn exported(&mut self, module: ScopeId, name: Symbol, from: ScopeId) -> Check<Vec<Binding>> {
        let mut found = Vec::new();
        self.search_exports(module, name, from, &mut Vec::new(), &mut found)?;
        found.extend(self.included_name(Some(module), name).filter(|_| found.is_empty()).map(|(binding, _)| binding));
        // Standard modules answer for the parts of them that every program sees, such as `Math.sqrt`.
        if self
            .module_of(module)
            .is_some_and(|id| self.is_library(self.modules[id].span) && self.modules[id].scope == module)
        {
            let is_math = self.module_of(module).is_some_and(|id| self.modules[id].name == "Math");
            let is_overloaded =
                found.is_empty() || is_math && found.iter().all(|binding| matches!(binding, Binding::Procedures(_)));
            found.extend(
                self.scopes[PRELUDE].names.get(&name).filter(|_| is_overloaded).map(|entry| entry.binding.clone()),
            );
        }
        Ok(found)
    }

    fn search_exports(
        &mut self,
        module: ScopeId,
        name: Symbol,
        from: ScopeId,
        visited: &mut Vec<(ScopeId, Symbol)>,
        found: &mut Vec<Binding>,
    ) -> Check<()> {
        if visited.contains(&(module, name)) {
            return Ok(());
        }
        visited.push((module, name));
        if let Some(entry) = self.scopes[module].names.get(&name)
            && (!entry.is_private || self.enclosing(from).any(|scope| scope == module))
        {
            found.push(entry.binding.clone());
        }
        self.search_imports(module, name, from, None, visited, found)
    }

    /// `nearness` picks among all the imports, for code inside the scope; with `None`, only public ones count.
    fn search_imports(
        &mut self,
        scope: ScopeId,
        name: Symbol,
        from: ScopeId,
        nearness: Option<bool>,
        visited: &mut Vec<(ScopeId, Symbol)>,
        found: &mut Vec<Binding>,
    ) -> Check<()> {
        let has_public =
            self.scopes[scope].pending_uses.iter().any(|s| s.visibility == steeple_syntax::ast::Visibility::Public);
        let imports =
            if nearness.is_some() || has_public { self.imports(scope)? } else { self.scopes[scope].imports.clone() };
        let mut namespaces = Vec::new();
        for import in
            imports.iter().filter(|import| nearness.map_or(import.is_public, |is_near| import.is_near == is_near))
        {
            match import.kind {
                ImportKind::Contents { source, except } if except.iter().all(|hidden| hidden.symbol != name) => {
                    self.search_exports(source, name, from, visited, found)?;
                }
                ImportKind::Member { source, name: original, alias } if alias == name && source != scope => {
                    // A name that is asked for hides those that merely come with a module.
                    found.splice(..0, self.exported(source, original, from)?);
                }
                ImportKind::Itself { ref value, alias } if alias == name => {
                    namespaces.push(Binding::Value(value.clone()))
                }
                _ => {}
            }
        }
        // A module's contents hide its own name.
        found.extend(namespaces);
        Ok(())
    }

    /// The value of a binding that is not a procedure, as seen from the function being emitted.
    pub fn bound_value(&mut self, name: Symbol, binding: Binding, scope: ScopeId) -> Check<Value> {
        match &binding {
            Binding::Variable(id) => self.give_notice(self.variables[*id].name.span),
            Binding::Aggregate(decl) => self.give_notice(self.aggregates[*decl].ast.name.span),
            Binding::Value(Value::Type(ty, _)) if let crate::types::TyKind::Enum(id) = ty.kind() => {
                self.give_notice(self.enums[id].ast.name.span)
            }
            _ => {}
        }
        match binding {
            Binding::Value(value) if value.is_static() || self.scopes[scope].body == self.body.id => Ok(value),
            Binding::Value(_) => match self.body.captured.get(&(scope, name)) {
                Some(captured) => Ok(captured.clone()),
                None => {
                    self.unsupported(format!("uses of an enclosing block's variable, '{name}', from a type or method"))
                }
            },
            Binding::Variable(id) => self.module_variable(id),
            Binding::Aggregate(decl) => Ok(self.aggregate_type(decl)?.into()),
            Binding::Uninitialised => self.fail(format!("'{name}' is used before it is initialized")),
            Binding::Failed(error) => Err(error),
            Binding::Procedures(_) => self.fail(format!("'{name}' is a procedure")),
        }
    }

    /// The variable, param or type that `meaning` found, if any.
    pub fn meaning_value(&mut self, name: Symbol, meaning: &Meaning) -> Check<Option<Value>> {
        let Some((binding, scope)) = meaning.binding.clone() else { return Ok(None) };
        let value = self.bound_value(name, binding, scope)?;
        let is_strict = !self.is_library(self.span);
        let is_shadowed = meaning.is_outside_task && name != "this";
        Ok(Some(value.map_operands(&mut |operand: Operand| {
            if is_shadowed && (operand.ty.is_passed_by_value() || is_strict && !operand.ty.is_shared_by_default()) {
                operand.read_only()
            } else {
                operand
            }
        })))
    }

    /// The record or class that `name` declares, before defaults fill its generic fields.
    pub fn aggregate_named(&mut self, name: Symbol) -> Check<Option<Ty>> {
        match self.first_binding(self.scope, name)? {
            Some(Binding::Aggregate(decl)) => self.unapplied_type(decl).map(Some),
            _ => Ok(None),
        }
    }

    pub fn undeclared(&self, name: Symbol) -> Box<Diagnostic> {
        let scopes = self.enclosing(self.scope).flat_map(|scope| {
            let used = self.scopes[scope].imports.iter().filter_map(|import| match import.kind {
                ImportKind::Contents { source, .. } => Some(source),
                _ => None,
            });
            used.chain([scope])
        });
        let known = scopes.flat_map(|scope| self.scopes[scope].names.keys()).filter(|known| !known.starts_with('_'));
        let nearest = known.map(|known| (strsim::damerau_levenshtein(known, &name), known.as_str())).min();
        let error = self.diagnostic(format!("'{name}' undeclared (first use this function)"));
        Box::new(match nearest {
            Some((distance, known)) if distance > 0 && distance * 3 <= name.len() => {
                error.help(format!("did you mean '{known}'?"))
            }
            _ => error,
        })
    }
}

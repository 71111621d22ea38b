//! `use` and `import`.

use std::mem::take;
use std::rc::Rc;

use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, Filter, Name, StmtKind, Visibility};

use super::{Binding, ModuleId, ScopeId, ScopeKind};
use crate::checker::{Check, Checker};
use crate::types::TyKind;
use crate::value::Value;

pub type PendingUse = &'static ast::Stmt;

#[derive(Clone)]
pub struct Import {
    pub kind: ImportKind,
    pub is_public: bool,
    /// Its names are in the scope itself; those of a private `use` are just outside.
    pub is_near: bool,
}

#[derive(Clone)]
pub enum ImportKind {
    /// Every public name of a module or enum, with exceptions.
    Contents {
        source: ScopeId,
        except: &'static [Name],
    },
    Member {
        source: ScopeId,
        name: Symbol,
        alias: Symbol,
    },
    /// The module or enum itself.
    Itself {
        value: Value,
        alias: Symbol,
    },
}

impl Checker<'_> {
    pub(super) fn imports(&mut self, scope: ScopeId) -> Check<Rc<Vec<Import>>> {
        for stmt in take(&mut self.scopes[scope].pending_uses) {
            self.at(stmt.span, |c| c.resolve_use(scope, stmt))?;
        }
        Ok(self.scopes[scope].imports.clone())
    }

    pub fn resolve_uses(&mut self) -> Check<()> {
        for import in self.imports(self.scope)?.iter() {
            if let ImportKind::Member { source, name, .. } = import.kind
                && name.starts_with(char::is_alphabetic)
                && !self.travelling.contains_key(&name)
                && !self.extends_type(source, name)
                && self.module_of(source).is_some_and(|module| !self.is_library(self.modules[module].span))
                && self.exported(source, name, self.scope)?.is_empty()
            {
                return self.fail(format!("cannot import '{name}': its module has no visible symbol of that name"));
            }
        }
        Ok(())
    }

    /// Whether this scope encloses the code being checked, or is a module that the code uses.
    pub fn is_in_sight(&self, wanted: ScopeId) -> bool {
        let is_used = |import: &Import| matches!(import.kind, ImportKind::Contents { source, .. } | ImportKind::Member { source, .. } if source == wanted);
        self.enclosing(self.scope).any(|scope| scope == wanted || self.scopes[scope].imports.iter().any(is_used))
    }

    /// Naming a type that a module gives methods to asks for those methods.
    fn extends_type(&self, module: ScopeId, name: Symbol) -> bool {
        let mut receivers =
            self.procedures.iter().filter(|method| method.scope == module).flat_map(|method| &method.ast.receiver);
        receivers.any(|receiver| super::mentions_in_expr(receiver).iter().any(|mention| mention.name == name))
    }

    fn resolve_use(&mut self, scope: ScopeId, stmt: PendingUse) -> Check<()> {
        let is_public = stmt.visibility == Visibility::Public;
        let is_near = is_public || matches!(stmt.kind, StmtKind::Import(_));
        let add =
            |c: &mut Self, kind| Rc::make_mut(&mut c.scopes[scope].imports).push(Import { kind, is_public, is_near });
        let member = |source, rename: &ast::Rename| ImportKind::Member {
            source,
            name: rename.name.symbol,
            alias: rename.alias.unwrap_or(rename.name).symbol,
        };
        match &stmt.kind {
            StmtKind::Use(clauses) => {
                for ast::UseClause { path, rename, filter } in clauses {
                    let (source, value) = self.namespace_at(scope, path)?;
                    add(self, ImportKind::Itself { value, alias: rename.unwrap_or(path[path.len() - 1]).symbol });
                    match filter {
                        Filter::All => add(self, ImportKind::Contents { source, except: &[] }),
                        Filter::Except(except) => add(self, ImportKind::Contents { source, except }),
                        Filter::Only(names) => names.iter().for_each(|name| add(self, member(source, name))),
                    }
                }
            }
            StmtKind::Import(clauses) => {
                for ast::ImportClause { path, rename, members } in clauses {
                    let Some((last, before)) = path.split_last() else { continue };
                    if let Some(members) = members {
                        let (source, _) = self.namespace_at(scope, path)?;
                        members.iter().for_each(|name| add(self, member(source, name)));
                    } else if before.is_empty() {
                        let (_, value) = self.namespace_at(scope, path)?;
                        add(self, ImportKind::Itself { value, alias: rename.unwrap_or(*last).symbol });
                    } else {
                        let (source, _) = self.namespace_at(scope, before)?;
                        add(self, member(source, &ast::Rename { name: *last, alias: *rename }));
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn namespace_at(&mut self, scope: ScopeId, path: &[Name]) -> Check<(ScopeId, Value)> {
        let mut found = self.namespaces_along(scope, path)?;
        match (path.get(found.len()), found.pop()) {
            (None, Some(namespace)) => Ok(namespace),
            (missing, _) => {
                let name = missing.map(|name| name.symbol).unwrap_or_default();
                let help = "name its file on the command line or add its directory with -M; \
                            if it is one of Chapel's own modules, it is not supported yet";
                Err(Box::new(self.diagnostic(format!("cannot find module or enum named '{name}'")).help(help)))
            }
        }
    }

    /// The modules and enums that a path passes through, as far as it resolves.
    fn namespaces_along(&mut self, scope: ScopeId, path: &[Name]) -> Check<Vec<(ScopeId, Value)>> {
        let mut found: Vec<(ScopeId, Value)> = Vec::new();
        for name in path {
            let outer = found.last().map(|(scope, _)| *scope);
            let module = match name.symbol.as_str() {
                "this" => self.module_of(scope),
                "super" => {
                    let current = self.module_of(outer.unwrap_or(scope)).map(|module| self.modules[module].scope);
                    current.and_then(|current| self.module_of(self.scopes[current].parent?))
                }
                _ => {
                    let binding = match outer {
                        Some(outer) => self.exported(outer, name.symbol, scope)?.pop(),
                        None => self.first_binding(scope, name.symbol)?,
                    };
                    if let Some(namespace) = self.as_namespace(binding)? {
                        found.push(namespace);
                        continue;
                    }
                    if outer.is_none() { self.find_module(name.symbol)? } else { None }
                }
            };
            let Some(module) = module else { break };
            self.give_notice(self.modules[module].span);
            found.push((self.modules[module].scope, Value::Module(self.modules[module].scope)));
        }
        Ok(found)
    }

    fn as_namespace(&mut self, binding: Option<Binding>) -> Check<Option<(ScopeId, Value)>> {
        let value = match binding {
            Some(Binding::Value(value)) => value,
            Some(Binding::Variable(id)) if self.variables[id].syntax.storage == ast::Storage::Type => {
                self.module_variable(id)?
            }
            _ => return Ok(None),
        };
        Ok(match (&value, value.ty().kind()) {
            (Value::Module(scope), _) => Some((*scope, value)),
            (Value::Type(..), TyKind::Enum(id)) => Some((self.enums[id].scope, value)),
            _ => None,
        })
    }

    pub(super) fn modules_along(&mut self, scope: ScopeId, path: &[Name]) -> Check<Vec<ModuleId>> {
        let modules =
            self.namespaces_along(scope, path)?.into_iter().filter_map(|(scope, _)| match self.scopes[scope].kind {
                ScopeKind::Module(module) => Some(module),
                _ => None,
            });
        Ok(modules.collect())
    }
}

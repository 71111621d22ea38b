//! Finding, parsing and ordering modules.

use std::path::Path;

use steeple_syntax::ast::{self, StmtKind};
use steeple_syntax::{FileId, Span, Symbol};

use super::{Binding, ScopeId, ScopeKind, Walker};
use crate::checker::{Check, Checker, PRELUDE, leak};

/// Embedded in a release build; a debug build reads the checkout, so that editing the library needs no rebuild.
#[derive(rust_embed::Embed)]
#[folder = "../../stdlib"]
struct Library;

index_vec::define_index_type! { pub struct ModuleId = u32; }

#[derive(Clone, Copy)]
pub struct Module {
    pub name: Symbol,
    pub span: Span,
    pub scope: ScopeId,
    pub statements: &'static [ast::Stmt],
    /// Declared, and not a prototype.
    pub is_strict: bool,
}

/// Programs name some of Chapel's automatic modules, though they see their contents anyway.
fn internal_name(name: &str) -> &str {
    match name {
        "ChapelArray" => "Arrays",
        "ChapelDomain" => "Domains",
        "ChapelRange" => "Ranges",
        "ChapelLocale" => "Locales",
        "ChapelSyncvar" => "Tasks",
        "String" => "Strings",
        "OwnedObject" | "SharedObject" => "Ownership",
        "ChapelBase" | "ChapelTuple" | "ChapelStandard" => "Base",
        other => other,
    }
}

impl Checker<'_> {
    pub fn load_prelude(&mut self) -> Check<()> {
        let mut paths: Vec<_> =
            Library::iter().filter(|path| path.starts_with("internal/") && path.ends_with(".chpl")).collect();
        paths.sort();
        for path in paths {
            let Some(file) = self.library_file(&path) else { continue };
            for module in self.load_file(file, false)? {
                let public = self.scopes[self.modules[module].scope].names.clone();
                for (name, entry) in public.into_iter().filter(|(_, entry)| !entry.is_private) {
                    match (self.scopes[PRELUDE].names.get_mut(&name).map(|known| &mut known.binding), entry.binding) {
                        (Some(Binding::Procedures(known)), Binding::Procedures(more)) => known.extend(more),
                        (_, binding) => {
                            drop(self.scopes[PRELUDE].names.insert(name, super::Entry { binding, ..entry }))
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn library_file(&mut self, path: &str) -> Option<FileId> {
        let name = format!("$STEEPLE/{path}");
        match self.sources.files().iter().position(|file| file.is_library && file.name == name) {
            Some(at) => Some(FileId(at as u32)),
            None => Some(self.sources.add(name, String::from_utf8_lossy(&Library::get(path)?.data).into(), true)),
        }
    }

    fn parse_file(&mut self, file: FileId) -> Check<&'static [ast::Stmt]> {
        let (statements, mut errors) = steeple_syntax::parse(file, &self.sources.file(file).text);
        let last = errors.pop();
        self.diagnostics.extend(errors);
        last.map_or_else(|| Ok(leak(statements)), |error| Err(Box::new(error)))
    }

    /// Declares the modules of a file. One with other statements at its top level is itself a module.
    pub fn load_file(&mut self, file: FileId, is_nameable: bool) -> Check<Vec<ModuleId>> {
        if let Some(modules) = self.loaded_files.get(&file) {
            return Ok(modules.clone());
        }
        let statements = self.parse_file(file)?;
        statements.iter().for_each(|stmt| self.declare_notices(stmt));
        let explicit =
            statements.iter().filter(|stmt| !matches!(stmt.kind, StmtKind::Empty)).map(|stmt| match &stmt.kind {
                StmtKind::Module(module) => Some((module.name, &module.body[..], !module.is_prototype)),
                _ => None,
            });
        let declared =
            explicit.collect::<Option<Vec<_>>>().filter(|modules| !modules.is_empty()).unwrap_or_else(|| {
                let stem = Path::new(&self.sources.file(file).name).file_stem().unwrap_or_default().to_string_lossy();
                vec![(
                    ast::Name { symbol: Symbol::from(&stem), span: Span { file, start: 0, end: 0 } },
                    statements,
                    false,
                )]
            });
        let mut modules = Vec::new();
        for (name, statements, is_strict) in declared {
            let module = self.declare_module(name, statements, is_strict, PRELUDE)?;
            if is_nameable && let Some(other) = self.top_modules.insert(name.symbol, module) {
                let error =
                    self.at(name.span, |c| c.diagnostic(format!("the module '{}' is defined twice", name.symbol)));
                return Err(Box::new(error.note(self.modules[other].span, "it is also defined here")));
            }
            modules.push(module);
        }
        self.loaded_files.insert(file, modules.clone());
        Ok(modules)
    }

    pub fn declare_module(
        &mut self,
        name: ast::Name,
        statements: &'static [ast::Stmt],
        is_strict: bool,
        parent: ScopeId,
    ) -> Check<ModuleId> {
        let scope = self.new_scope(parent);
        let module = self.modules.push(Module { name: name.symbol, span: name.span, scope, statements, is_strict });
        self.scopes[scope].kind = ScopeKind::Module(module);
        self.within(scope, |c| c.declare_all(statements))?;
        Ok(module)
    }

    /// The body of `include module NAME`, from the directory named after the including module.
    pub fn included_module(&mut self, name: ast::Name) -> Check<&'static [ast::Stmt]> {
        let parent = self.module_of(self.scope).map(|module| self.modules[module].name).unwrap_or_default();
        let path = format!("{parent}/{}.chpl", name.symbol);
        let Some(file) = self.loader.find_file(&path, name.span.file, self.sources)? else {
            return self.fail(format!("cannot find the included module's file '{path}'"));
        };
        match self.parse_file(file)? {
            [ast::Stmt { kind: StmtKind::Module(module), .. }] if module.name.symbol == name.symbol => Ok(&module.body),
            _ => self.fail(format!("'{path}' must hold exactly one module, named '{}'", name.symbol)),
        }
    }

    /// A top-level module: one that is loaded, then one on the search path, then a standard one.
    pub fn find_module(&mut self, name: Symbol) -> Check<Option<ModuleId>> {
        // The library's own uses never pick up a user's file.
        if self.is_library(self.span) || !self.top_modules.contains_key(&name) {
            let own = if self.is_library(self.span) { None } else { self.loader.find_module(&name, self.sources)? };
            if let Some(file) = own {
                self.load_file(file, true)?;
            } else if let Some(file) = self.library_file(&format!("standard/{name}.chpl")) {
                return Ok(self.load_file(file, false)?.first().copied());
            } else if let Some(at) =
                self.modules.position(|module| module.name == internal_name(&name) && self.is_library(module.span))
            {
                return Ok(Some(at));
            }
        }
        Ok(self.top_modules.get(&name).copied())
    }

    /// Appends the user modules that must be initialised before `module`, then `module` itself.
    pub fn order_modules(
        &mut self,
        module: ModuleId,
        seen: &mut Vec<ModuleId>,
        order: &mut Vec<ModuleId>,
    ) -> Check<()> {
        let Module { span, scope, statements, .. } = self.modules[module];
        if self.is_library(span) || seen.contains(&module) {
            return Ok(());
        }
        seen.push(module);
        let mut needed: Vec<ModuleId> =
            self.scopes[scope].parent.and_then(|parent| self.module_of(parent)).into_iter().collect();
        let mut walker = Walker::default();
        walker.body(statements);
        for (stmt, _) in &walker.statements {
            let paths: Vec<&[ast::Name]> = match &stmt.kind {
                StmtKind::Use(clauses) => clauses.iter().map(|clause| &clause.path[..]).collect(),
                StmtKind::Import(clauses) => clauses.iter().map(|clause| &clause.path[..]).collect(),
                StmtKind::Require(files) => {
                    self.require_modules(files)?;
                    continue;
                }
                _ => continue,
            };
            for path in paths {
                needed.extend(self.at(stmt.span, |c| c.modules_along(scope, path))?);
            }
        }
        // A submodule can be named without a `use`.
        let children =
            self.modules.iter_enumerated().filter(|(_, child)| self.scopes[child.scope].parent == Some(scope));
        let named: Vec<ModuleId> = children
            .filter(|(_, child)| walker.mentions.iter().any(|m| m.name == child.name))
            .map(|(id, _)| id)
            .collect();
        for other in needed.into_iter().chain(named) {
            self.order_modules(other, seen, order)?;
        }
        order.push(module);
        Ok(())
    }

    fn require_modules(&mut self, files: &'static [ast::Expr]) -> Check<()> {
        for file in files {
            if let ast::ExprKind::String(path) = &file.kind
                && path.ends_with(".chpl")
            {
                match self.loader.find_file(path, file.span.file, self.sources)? {
                    Some(found) => drop(self.load_file(found, true)?),
                    None => return self.at(file.span, |c| c.fail(format!("cannot find the required file '{path}'"))),
                }
            }
        }
        Ok(())
    }
}

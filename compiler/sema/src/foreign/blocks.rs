//! `require` statements and `extern` blocks, which hold for their whole block wherever they stand in it.

use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, ExprKind, StmtKind};

use crate::checker::{Check, Checker};
use crate::names::{Binding, ScopeId, ScopeKind};

impl Checker<'_> {
    /// Follows the block's own declarations, which hide C's.
    pub fn declare_foreign(&mut self, statements: &'static [ast::Stmt]) -> Check<()> {
        for stmt in statements {
            let StmtKind::Require(files) = &stmt.kind else { continue };
            for file in files.iter().filter(|file| matches!(file.kind, ExprKind::String(_))) {
                self.require(file)?;
            }
        }
        statements.iter().try_for_each(|stmt| match &stmt.kind {
            StmtKind::ExternBlock(text) => self.at(stmt.span, |c| c.declare_extern_block(text)),
            _ => Ok(()),
        })
    }

    pub fn require(&mut self, file: &'static ast::Expr) -> Check<()> {
        let path = match &file.kind {
            ExprKind::String(path) => Some(path.as_str()),
            _ => self.expr(file)?.param_text(),
        };
        let Some(path) = path else { return self.fail("'require' needs a param string") };
        if !path.ends_with(".chpl") && self.program.requires.iter().all(|(known, _)| known != path) {
            let site = self.site_of(file.span);
            self.program.requires.push((path.into(), site));
        }
        Ok(())
    }

    fn declare_extern_block(&mut self, text: &str) -> Check<()> {
        let Some(module) = self.module_of(self.scope).filter(|_| self.is_module_scope(self.scope)) else {
            return self.fail("an extern block is allowed only at module scope");
        };
        let site = self.site_of(self.span);
        self.program.extern_blocks.push((text.into(), site));
        let translation = self.loader.translate(&self.program).or_else(|message| self.fail(message))?;
        let label = format!("<extern block at {}:{}>", self.program.sites[site].file, self.program.sites[site].line);
        let c_types = self.parse_generated(label.clone(), "use CTypes;".into(), false)?;
        self.declare_all(c_types)?;

        // One scope serves all the blocks of a module, so that a type which several of them see is one type.
        let (outer, known) = (self.scope, self.foreign_scopes.iter().find(|(owner, _)| *owner == self.scope));
        let scope = known.map(|(_, scope)| *scope).unwrap_or_else(|| {
            let scope = self.new_scope(outer);
            self.scopes[scope].kind = ScopeKind::Module(module);
            self.foreign_scopes.push((outer, scope));
            scope
        });
        for (text, is_own) in [(translation.included, false), (translation.own, true)] {
            let statements = self.parse_generated(label.clone(), text, false)?;
            let fresh = self.new_scope(scope);
            self.scopes[fresh].kind = ScopeKind::Module(module);
            self.within(fresh, |c| c.declare_all(statements))?;
            for (name, entry) in self.scopes[fresh].names.clone() {
                let entry = self.scopes[scope].names.entry(name).or_insert(entry).clone();
                self.scopes[fresh].names.insert(name, entry.clone());
                if is_own {
                    self.scopes[outer].names.entry(name).or_insert(entry);
                }
            }
        }
        Ok(())
    }

    /// A name from a header that an `extern` block includes, in `module` or else in any. It is the last resort, so that
    /// C's `sqrt` and `exit` do not hide Chapel's.
    pub fn included_name(&self, module: Option<ScopeId>, name: Symbol) -> Option<(Binding, ScopeId)> {
        let mut scopes = self.foreign_scopes.iter().filter(|(owner, _)| module.is_none_or(|module| module == *owner));
        scopes.find_map(|&(_, scope)| Some((self.scopes[scope].names.get(&name)?.binding.clone(), scope)))
    }
}

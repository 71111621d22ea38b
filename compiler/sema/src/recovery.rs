//! Going on after an error, so that one compile reports several. The IR is then thrown away.

use steeple_syntax::Diagnostic;
use steeple_syntax::ast::{self, StmtKind};

use crate::checker::{Check, Checker};
use crate::limits::MAX_ERRORS;
use crate::names::{Binding, VariableSyntax, Walker};

impl Checker<'_> {
    /// Code that is checked twice says the same thing twice.
    pub fn report(&mut self, diagnostic: Diagnostic) {
        if self.diagnostics.iter().all(|known| (known.span, &known.message) != (diagnostic.span, &diagnostic.message)) {
            self.diagnostics.push(diagnostic);
        }
    }

    /// Reports the error of `stmt` and skips it, unless what follows would then go wrong for no fault of its own.
    pub fn recover(&mut self, stmt: &'static ast::Stmt, error: Box<Diagnostic>) -> Check<()> {
        let mut walker = Walker::default();
        walker.body(std::slice::from_ref(stmt));
        let has = |test: fn(&StmtKind) -> bool| {
            walker.statements.iter().any(|(stmt, is_deferred)| !is_deferred && test(&stmt.kind))
        };
        let may_leave = has(|kind| matches!(kind, StmtKind::Return(_) | StmtKind::Break(_) | StmtKind::Continue(_)));
        let decides_result = (may_leave || has(|kind| matches!(kind, StmtKind::Yield(_))))
            && self.body.instance.is_some_and(|id| self.instances[id].outcome.is_none());
        let initialises = self.body.construction.as_ref().is_some_and(|construction| !construction.progress().1)
            || self.body.split_variables.keys().any(|span| (stmt.span.start..stmt.span.end).contains(&span.start));
        if self.speculations > 0
            || self.recoveries + 1 >= MAX_ERRORS
            || self.is_library(stmt.span)
            || self.endless.is_some() && !self.callers.is_empty()
            || decides_result
            || initialises
        {
            return Err(error);
        }
        if let StmtKind::Variables(group) = &stmt.kind {
            for name in VariableSyntax::all(group).iter().flat_map(VariableSyntax::names) {
                let entry = self.scopes[self.scope].names.get_mut(&name.symbol);
                if let Some(entry) = entry.filter(|entry| matches!(entry.binding, Binding::Uninitialised)) {
                    entry.binding = Binding::Failed(error.clone());
                }
            }
        }
        self.recoveries += 1;
        self.endless = None;
        self.body.diverged = may_leave;
        self.report(*error);
        Ok(())
    }
}

//! The warnings that `@deprecated` and `@unstable` give wherever a symbol is used.

use steeple_syntax::ast::{self, ExprKind, StmtKind};
use steeple_syntax::{Diagnostic, Span};

use super::VariableSyntax;
use crate::checker::Checker;

pub struct Notice {
    message: String,
    /// A symbol's own declaration may use it freely.
    declaration: Span,
}

impl Checker<'_> {
    pub fn declare_notices(&mut self, stmt: &'static ast::Stmt) {
        for attribute in &stmt.attributes {
            let (kind, argument) = match attribute.name.symbol.as_str() {
                "deprecated" => ("deprecated", "notes"),
                "unstable" if self.options.warn_unstable => ("unstable", "reason"),
                _ => continue,
            };
            let given = attribute.args.iter().find_map(|arg| match &arg.value.kind {
                ExprKind::String(text) if arg.name.is_none_or(|name| name.symbol == argument) => Some(text.clone()),
                _ => None,
            });
            for name in declared_names(stmt) {
                let message = given.clone().unwrap_or_else(|| format!("{} is {kind}", name.symbol));
                self.notices.insert(name.span, Notice { message, declaration: stmt.span });
            }
        }
    }

    /// For a use, here, of the symbol whose declaration names it at `declared`.
    pub fn give_notice(&mut self, declared: Span) {
        let Some(notice) = self.notices.get(&declared).filter(|_| !self.is_library(self.span)) else { return };
        let is_inside = |Notice { declaration, .. }: &Notice| {
            declaration.file == self.span.file && (declaration.start..declaration.end).contains(&self.span.start)
        };
        if !self.notices.values().any(is_inside) {
            self.report(Diagnostic::warning(self.span, &notice.message));
        }
    }
}

fn declared_names(stmt: &'static ast::Stmt) -> Vec<ast::Name> {
    match &stmt.kind {
        StmtKind::Variables(group) => VariableSyntax::all(group).iter().flat_map(VariableSyntax::names).collect(),
        StmtKind::Function(function) => vec![function.name],
        StmtKind::Aggregate(ast::Aggregate { name, .. })
        | StmtKind::Enum(ast::Enum { name, .. })
        | StmtKind::Module(ast::Module { name, .. }) => vec![*name],
        _ => Vec::new(),
    }
}

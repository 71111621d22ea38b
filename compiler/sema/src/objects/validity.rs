//! Rules about declarations that no use of them would otherwise notice.

use steeple_syntax::ast::{self, Pattern, StmtKind};

use crate::calls::{Call, Mismatch};
use crate::checker::{Check, Checker};
use crate::types::{Applied, Management, Ty};
use crate::value::{Operand, Value};

impl Checker<'_> {
    pub fn require_distinct(&mut self, names: impl IntoIterator<Item = ast::Name>) -> Check<()> {
        let mut seen = rustc_hash::FxHashSet::default();
        match names.into_iter().find(|name| name.symbol != "_" && !seen.insert(name.symbol)) {
            Some(name) => self.at(name.span, |c| c.fail(format!("symbol {} is multiply defined", name.symbol))),
            None => Ok(()),
        }
    }

    pub fn check_procedure_declaration(&mut self, function: &ast::Function, is_primary: bool) -> Check<()> {
        if function.name.symbol == "deinit" && function.throws {
            return self.fail("deinitializers cannot throw");
        }
        let is_method = is_primary || function.receiver.is_some();
        if is_method
            && matches!(function.name.symbol.as_str(), "deinit" | "postinit")
            && function.formals.iter().flatten().next().is_some()
        {
            return self.fail(format!("'{}' cannot take arguments", function.name.symbol));
        }
        if function.formals.iter().flatten().filter(|formal| formal.variadic.is_some()).count() > 1 {
            return self.fail("a procedure can have only one variadic formal");
        }
        let names = function.formals.iter().flatten().filter_map(|formal| match formal.pattern {
            Pattern::Name(name) => Some(name),
            Pattern::Tuple(..) => None,
        });
        self.require_distinct(names)
    }

    /// For a record that no `init=` of its own can copy.
    pub(super) fn require_copyable(&mut self, source: &Operand, record: Applied) -> Check<()> {
        let call = Call::method(source.ty.into(), "init=".into(), vec![Value::from(source.clone()).into()]);
        for candidate in self.own_methods(record, "init=")? {
            let procedure = self.procedures[candidate.procedure];
            let is_typed = procedure.formals().iter().all(|formal| formal.ty.is_some());
            if is_typed
                && !procedure.is_library
                && matches!(self.match_candidate(&call, candidate)?, Err(Mismatch::Where))
            {
                return self.fail(format!("a value of type '{}' cannot be copied", self.show(source.ty)));
            }
        }
        let takes_object = |ty: Ty| ty.management() == Some(Management::Owned) && !ty.is_nilable();
        let moves_field = self.layout(record)?.fields.borrow().iter().any(|field| takes_object(field.ty));
        if moves_field { self.require_transferable(source) } else { Ok(()) }
    }

    /// A method says `override` exactly if it has the signature of an ancestor's.
    pub(super) fn check_overrides(&mut self, class: Applied) -> Check<()> {
        let ast = self.aggregates[class.decl].ast;
        for member in ast.members.iter().filter(|_| !self.is_library(ast.name.span)).collect::<Vec<_>>() {
            let StmtKind::Function(method) = &member.kind else { continue };
            let name = method.name.symbol;
            if matches!(name.as_str(), "init" | "init=" | "deinit" | "postinit" | "serialize" | "deserialize" | "hash")
            {
                continue;
            }
            let mut inherited = Vec::new();
            let mut next = self.parent_of(class)?;
            while let Some(ancestor) = next {
                inherited.extend(
                    self.own_methods(ancestor, &name)?.into_iter().map(|found| self.procedures[found.procedure]),
                );
                next = self.parent_of(ancestor)?;
            }
            let is_field = self.fields(class.decl)?.iter().any(|field| field.name == name);
            let signature = |function: &ast::Function| {
                let formals = function.formals.iter().flatten().flat_map(|formal| {
                    let name = formal.name().unwrap_or_default().as_str();
                    [name, formal.ty.as_ref().map_or("", |ty| self.sources.text(ty.span))]
                });
                (
                    formals.collect::<Vec<_>>(),
                    function.where_clause.as_ref().map(|clause| self.sources.text(clause.span)),
                )
            };
            let is_hidden =
                |other: &crate::calls::Procedure| !other.is_library && signature(other.ast) == signature(method);
            let fault = match method.is_override {
                true if inherited.is_empty() && !is_field => {
                    "has the override keyword but no superclass method matches its signature"
                }
                true if inherited.iter().any(|other| is_hidden(other) && !other.ast.throws && method.throws) => {
                    "throws, but the method that it overrides does not"
                }
                false if method.formals.is_some() && inherited.iter().any(is_hidden) => {
                    "overrides a parent class method but is missing the override keyword"
                }
                _ => continue,
            };
            return self.at(method.name.span, |c| c.fail(format!("{}.{name} {fault}", ast.name.symbol)));
        }
        Ok(())
    }
}

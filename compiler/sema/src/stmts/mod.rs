//! Statements.

mod assignment;
mod branches;
mod errors;
mod manage;
mod module_variables;
mod split_init;
mod static_variables;
mod tasks;
mod variables;

use std::mem::replace;

pub use split_init::{SplitVariable, branches, leaves};
pub use static_variables::StaticVariable;
use steeple_ir::{GpuAssertion, GpuAttributes, Stmt};
use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, StmtKind};
pub use variables::is_noinit;

use crate::body::{Cleanup, FrameKind};
use crate::checker::{Check, Checker};
use crate::loops::Order;
use crate::types::Management;
use crate::value::Value;

impl Checker<'_> {
    /// Statements with their own scope and cleanups.
    pub fn block(&mut self, statements: &'static [ast::Stmt]) -> Check<()> {
        self.nested(|c| c.framed(FrameKind::Plain, |c| c.declared_statements(statements)))
    }

    pub fn declared_statements(&mut self, statements: &'static [ast::Stmt]) -> Check<()> {
        // A use before its declaration must not find an outer variable of the same name.
        for stmt in statements.iter().filter(|_| !self.is_library(self.span)).collect::<Vec<_>>() {
            if let StmtKind::Variables(group) = &stmt.kind {
                let mut names = crate::names::VariableSyntax::all(group).into_iter().flat_map(|syntax| syntax.names());
                names.try_for_each(|name| self.define(name, crate::names::Binding::Uninitialised, false))?;
            }
        }
        self.declare_all(statements)?;
        self.statements(statements)
    }

    /// What follows a `return` is not checked, as it may not make sense for this instantiation.
    pub fn statements(&mut self, statements: &'static [ast::Stmt]) -> Check<()> {
        self.some_statements(statements, 0..statements.len())
    }

    fn some_statements(&mut self, statements: &'static [ast::Stmt], which: std::ops::Range<usize>) -> Check<()> {
        self.resolve_uses()?;
        for (at, stmt) in statements.iter().enumerate().take(which.end).skip(which.start) {
            if self.body.diverged {
                break;
            }
            let drops = self.body.drops;
            let checked = self
                .at(stmt.span, |c| c.statement(stmt, &statements[at + 1..], None).and_then(|()| c.follow_drops(drops)));
            checked.or_else(|error| self.recover(stmt, error))?;
        }
        Ok(())
    }

    fn statement(&mut self, stmt: &'static ast::Stmt, rest: &'static [ast::Stmt], label: Option<Symbol>) -> Check<()> {
        if self.options.line_markers && !self.is_library(stmt.span) {
            let site = self.site_of(stmt.span);
            self.emit(Stmt::Line(site));
        }
        let attributes = self.gpu_attributes(&stmt.attributes)?;
        let outer = replace(&mut self.body.gpu, attributes);
        let result = match &stmt.kind {
            StmtKind::Variables(group) if stmt.attributes.iter().any(|it| it.name.symbol == "functionStatic") => {
                self.static_variables(group)
            }
            StmtKind::Variables(group) => self.variables(group, rest),
            StmtKind::Defer(body) => {
                if body.iter().any(|stmt| matches!(stmt.kind, StmtKind::Return(_) | StmtKind::Throw(_))) {
                    return self.fail("cannot return or throw from a 'defer' statement");
                }
                let scope = self.scope;
                self.on_exit(Cleanup::Action(std::rc::Rc::new(move |c| c.within(scope, |c| c.block(body)))));
                Ok(())
            }
            StmtKind::Label { name, body } => self.statement(body, &[], Some(name.symbol)),
            _ => self.framed(FrameKind::Plain, |c| c.action(stmt, label)),
        };
        self.body.gpu = outer;
        result
    }

    /// A statement that declares nothing.
    fn action(&mut self, stmt: &'static ast::Stmt, label: Option<Symbol>) -> Check<()> {
        match &stmt.kind {
            StmtKind::Block(body) | StmtKind::Local { body, .. } => self.block(body),
            StmtKind::Expr(expr) => {
                let value = self.expr(expr)?;
                if !value.ty().is_stream() {
                    return Ok(());
                }
                let source = self.source(value)?;
                self.traverse(&source, Order::FORALL, &mut |_, _| Ok(()))
            }
            StmtKind::Assign { op, target, value } => self.assignment(stmt.span, *op, target, value),
            StmtKind::If { condition, then, otherwise } => {
                self.if_stmt(condition, then, otherwise.as_deref().unwrap_or_default())
            }
            StmtKind::Select { subject, cases, otherwise } => {
                self.select_stmt(subject, cases, otherwise.as_deref().unwrap_or_default())
            }
            StmtKind::While { condition, body } => self.while_loop(label, condition, body),
            StmtKind::DoWhile { body, condition } => self.do_while_loop(label, body, condition),
            StmtKind::Loop { header, body } => self.loop_stmt(label, header, body),
            StmtKind::Break(name) => self.jump("break", name.map(|name| name.symbol)),
            StmtKind::Continue(name) => self.jump("continue", name.map(|name| name.symbol)),
            StmtKind::Return(value) => self.return_stmt(value.as_ref()),
            StmtKind::Yield(value) => self.yield_stmt(value),
            StmtKind::Throw(error) => {
                self.require_handled("'throw'")?;
                let error = self.expr(error)?;
                self.throw(error)
            }
            StmtKind::Try { halts, body, catches, .. } => self.try_stmt(*halts, body, catches),
            StmtKind::On { target, body } => self.on(target, |c| c.block(body)),
            StmtKind::Begin { intents, body } => self.begin_stmt(intents, body),
            StmtKind::Cobegin { intents, tasks } => self.cobegin_stmt(intents, tasks),
            StmtKind::Sync(body) => self.sync_stmt(body),
            StmtKind::Serial { condition, body } => self.serial_stmt(condition.as_ref(), body),
            StmtKind::Manage { managers, body } => self.manage_stmt(managers, body),
            StmtKind::Delete(objects) => objects.iter().try_for_each(|object| {
                let object = self.expr(object)?;
                self.delete(object)
            }),
            StmtKind::Implements { .. } | StmtKind::Aggregate(_) => self.check_conformance(stmt),
            StmtKind::InitThis => self.complete_construction(),
            StmtKind::Require(files) => files.iter().try_for_each(|file| self.require(file)),
            StmtKind::Function(function) if matches!(function.linkage, ast::Linkage::Export(_)) => {
                self.check_export(function)
            }
            _ => Ok(()),
        }
    }

    fn delete(&mut self, object: Value) -> Check<()> {
        if object.ty().is_array() {
            let source = self.source(object)?;
            return self.traverse(&source, Order::SERIAL, &mut |c, element| c.delete(element));
        }
        if object.ty().management() != Some(Management::Unmanaged) || object.is_type() {
            return self.fail(format!("'delete' needs an unmanaged object, but this is {}", self.describe(&object)));
        }
        self.delete_object(object)
    }

    fn gpu_attributes(&mut self, attributes: &'static [ast::Attribute]) -> Check<GpuAttributes> {
        let mut gpu = GpuAttributes::default();
        for attribute in attributes {
            let name = attribute.name.symbol.as_str();
            let count = |c: &mut Self| {
                let Some(arg) = attribute.args.first() else { return c.fail(format!("'@{name}' needs an argument")) };
                let value = c.expr(&arg.value)?;
                c.ordinal(value)
            };
            match name {
                "assertOnGpu" => gpu.assertion = Some(GpuAssertion::OnGpu),
                "gpu.assertEligible" => gpu.assertion = gpu.assertion.or(Some(GpuAssertion::Eligible)),
                "gpu.blockSize" => gpu.block_size = Some(count(self)?),
                "gpu.itersPerThread" => {
                    let is_cyclic = attribute.args.get(1).map_or(Ok(0), |cyclic| self.param_int(&cyclic.value))? != 0;
                    gpu.iterations_per_thread = Some((count(self)?, is_cyclic));
                }
                _ if name.starts_with("gpu.") => {
                    return self.at(attribute.name.span, |c| c.fail(format!("unknown attribute '@{name}'")));
                }
                _ => {}
            }
        }
        Ok(gpu)
    }
}

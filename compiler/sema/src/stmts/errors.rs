//! `throw`, `try` and `catch`. An error travels as an object pointer that every caller tests.

use steeple_ir::{Expr, Local, Stmt, UnaryOp};
use steeple_syntax::ast;

use crate::body::FrameKind;
use crate::checker::{Check, Checker};
use crate::types::{ClassType, Management, Ty};
use crate::value::{Access, Value, positional};

impl Checker<'_> {
    fn error_type(&mut self, management: Management) -> Check<Ty> {
        Ok(self.library_class("Error")?.managed(management))
    }

    fn new_error_local(&mut self) -> Local {
        let object = self.object_type();
        self.declare("", object, Some(Expr::zero(object)))
    }

    /// Appends the argument through which a throwing callee reports.
    pub fn error_slot(&mut self, args: &mut Vec<Expr>) -> Local {
        let slot = self.new_error_local();
        args.push(self.local(slot).address(&mut self.program.types));
        slot
    }

    pub fn propagate_if_set(&mut self, slot: Local) -> Check<()> {
        let error = self.local(slot).load();
        self.when(self.is_set(error.clone()), |c| c.propagate(error))
    }

    /// Whether an error that leaves the frames from `depth` up would do anything but halt.
    fn is_caught_below(&self, depth: usize) -> bool {
        let handler = self.body.frames[..depth].iter().rev().find_map(|frame| match frame.kind {
            FrameKind::Try { .. } => Some(true),
            FrameKind::HaltOnError => Some(false),
            _ => None,
        });
        handler.unwrap_or(self.body.error_exit.is_some())
    }

    /// In a declared module, an error that nothing handles is the compiler's to report.
    pub fn require_handled(&self, what: &str) -> Check<()> {
        let handles = |frame: &crate::body::Frame| {
            matches!(frame.kind, FrameKind::Try { catches_all: true, .. } | FrameKind::HaltOnError)
        };
        let is_strict = self.module_of(self.scope).is_some_and(|module| self.modules[module].is_strict)
            && !self.options.permit_unhandled_errors;
        if !is_strict
            || self.is_library(self.span)
            || self.body.error_exit.is_some()
            || self.body.frames.iter().any(handles)
        {
            return Ok(());
        }
        let error = self.diagnostic(format!("{what} is in a non-throwing function"));
        Err(Box::new(error.help("declare the procedure 'throws', catch every error, or use 'try!'")))
    }

    /// Hands an owned error to the nearest handler.
    fn propagate(&mut self, error: Expr) -> Check<()> {
        let is_handler =
            |kind: FrameKind| matches!(kind, FrameKind::Try { .. } | FrameKind::HaltOnError | FrameKind::Task { .. });
        let depth = self.body.frames.iter().rposition(|frame| is_handler(frame.kind));
        match (depth.map(|depth| (depth, self.body.frames[depth].kind)), self.body.error_exit) {
            (Some((depth, FrameKind::Try { handler, error: slot, .. })), _) => {
                self.emit(Stmt::Assign(self.local(slot), error));
                self.unwind(depth)?;
                self.break_to(handler);
            }
            (Some((depth, FrameKind::Task { end, group, construct })), _)
                if self.is_caught_below(depth) || construct.contains("begin") =>
            {
                let args = vec![
                    Value::rvalue(self.local(group).load(), Ty::RAW),
                    Value::rvalue(error, self.error_type(Management::Unmanaged)?),
                ];
                self.hook("_taskFailed", args)?;
                self.unwind(depth)?;
                self.break_to(end);
            }
            (None, Some((slot, failed))) => {
                self.emit(Stmt::Assign(self.deref(self.local(slot).load()), error));
                self.unwind(0)?;
                self.break_to(failed);
            }
            _ => {
                let error = Value::rvalue(error, self.error_type(Management::Borrowed)?);
                self.hook("_uncaught", vec![error])?;
                self.emit(Stmt::Unreachable);
                self.body.diverged = true;
            }
        }
        Ok(())
    }

    pub fn throw(&mut self, error: Value) -> Check<()> {
        let base = self.error_type(Management::Owned)?;
        let Some(class) =
            error.ty().class().filter(|class| class.management == Some(Management::Owned) && !error.is_type())
        else {
            return self.fail(format!("'throw' needs an owned Error, but this is {}", self.describe(&error)));
        };
        if !self.converts(ClassType { nilable: Some(false), ..class }.into(), base)? {
            return self
                .fail(format!("cannot throw an instance of type '{}', not a subtype of Error", self.show(error.ty())));
        }
        let error = self.own(error.map_operands(&mut |operand| operand.with_access(Access::Mutable)))?.expr;
        let error = self.snapshot(error);
        if class.nilable == Some(true) {
            self.throw_unless(self.is_set(error.clone()), "NilThrownError", "")?;
        }
        let borrowed = Value::rvalue(error.clone(), self.error_type(Management::Borrowed)?);
        self.hook("_stampError", vec![borrowed])?;
        self.propagate(error)
    }

    pub fn throw_new(&mut self, class: &str, args: Vec<Value>) -> Check<()> {
        let ty = self.library_type(class, Vec::new())?;
        let error = self.new_value(ty, None, positional(args), false)?;
        self.throw(error)
    }

    pub fn throw_unless(&mut self, holds: Expr, class: &str, message: &str) -> Check<()> {
        let args = if message.is_empty() { Vec::new() } else { vec![self.string(message)?] };
        self.when(holds.unary(UnaryOp::Not), |c| c.throw_new(class, args))
    }

    pub fn try_stmt(&mut self, halts: bool, body: &'static [ast::Stmt], catches: &'static [ast::Catch]) -> Check<()> {
        let uncaught = if halts { FrameKind::HaltOnError } else { FrameKind::Plain };
        if catches.is_empty() {
            return self.framed(uncaught, |c| c.block(body));
        }
        let mut falls_through = false;
        let base = self.library_class("Error")?;
        let last_class = catches.last().map(|clause| self.caught_class(clause)).transpose()?;
        let (error, initialised) = self.catching(halts || last_class == Some(base), |c| {
            c.block(body)?;
            falls_through = !c.body.diverged;
            Ok(())
        })?;
        let pointer = self.local(error).load();
        let failed =
            if falls_through { Value::rvalue(self.is_set(pointer.clone()), Ty::BOOL) } else { Value::bool(true) };
        self.choose(failed, |c| c.catch_clauses(pointer, catches, uncaught), |_| Ok(()))?;
        initialised.into_iter().for_each(|cleanup| self.on_exit_of_split_variable(cleanup));
        Ok(())
    }

    /// Runs `check`, and gives the local that then holds its error or nil, and the cleanups of the outer
    /// variables that it initialised.
    pub fn catching(
        &mut self,
        catches_all: bool,
        check: impl FnOnce(&mut Self) -> Check<()>,
    ) -> Check<(Local, Vec<crate::body::Cleanup>)> {
        let (error, handler) = (self.new_error_local(), self.label());
        let frame = FrameKind::Try { handler, error, catches_all };
        let ((), initialised) = self.postponed(frame, |c| c.labelled(handler, check))?;
        self.body.diverged = false;
        Ok((error, initialised))
    }

    fn caught_class(&mut self, clause: &'static ast::Catch) -> Check<crate::types::Applied> {
        let Some(ty) = &clause.ty else { return self.library_class("Error") };
        self.generic_type_of(ty)?.aggregate().map_or_else(|| self.fail("'catch' needs a class of errors"), Ok)
    }

    fn catch_clauses(&mut self, error: Expr, catches: &'static [ast::Catch], uncaught: FrameKind) -> Check<()> {
        let Some((clause, rest)) = catches.split_first() else { return self.framed(uncaught, |c| c.propagate(error)) };
        let base = self.library_class("Error")?;
        let class = self.caught_class(clause)?;
        if self.ancestor_matching(class, base)?.is_none() || class == base && !rest.is_empty() {
            return self.fail(if class == base {
                "catchall placed before the end of a catch list"
            } else {
                "'catch' needs a class of errors"
            });
        }
        let fits = if class == base {
            Value::bool(true)
        } else {
            Value::rvalue(
                self.is_instance_of(Value::rvalue(error.clone(), base.managed(Management::Borrowed)), class)?,
                Ty::BOOL,
            )
        };
        let handle = |c: &mut Self| {
            let caught = c.declare("caught", error.ty, Some(error.clone()));
            let caught = c.adopt(caught, if class.is_generic() { base } else { class }.managed(Management::Owned))?;
            c.bind(clause.name.map(|name| name.symbol).unwrap_or_default(), caught.with_access(Access::Mutable).into());
            c.block(&clause.body)
        };
        self.choose(
            fits,
            |c| c.nested(|c| c.framed(FrameKind::Plain, handle)),
            |c| c.catch_clauses(error.clone(), rest, uncaught),
        )
    }
}

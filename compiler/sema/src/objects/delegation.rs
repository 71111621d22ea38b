//! One initializer's call of another: `init(...)` and `super.init(...)`.

use super::Construction;
use crate::checker::{Check, Checker};
use crate::types::Applied;
use crate::value::{Actual, Operand, Value};
use steeple_syntax::ast::{self, ExprKind};

impl Checker<'_> {
    /// `super.init(args)`, or else `init(args)`.
    pub(super) fn delegate(&mut self, to_parent: bool, args: Vec<Actual>) -> Check<()> {
        let Construction { target, .. } = *self.construction()?;
        let this = self.construction()?.this.clone();
        self.construction()?.has_parent_run = true;
        let callee = if to_parent { self.parent_of(target)? } else { Some(target) };
        let Some(callee) = callee.filter(|callee| self.aggregates[callee.decl].ast.name.symbol != "RootClass") else {
            return Ok(());
        };
        let declared = match self.shape(target.decl)? {
            shape if to_parent => shape.parent.unwrap_or(callee),
            shape => shape.unapplied,
        };
        // The arguments may or may not repeat what the type already fixes.
        let declared = if self
            .speculate(|c| c.initializer_gives(declared, &args))
            .is_ok_and(|made| made == callee || this.is_none())
        {
            declared
        } else {
            callee
        };
        let plan = self.find_initializer(declared, self.this_type(declared).into(), "init", &args)?;
        let made = match &this {
            Some(this) => {
                let this = Operand { ty: self.this_type(callee), ..this.clone() };
                self.run_initializer(declared, &this, plan, args).map(|()| callee)?
            }
            None => self.constructed_type(declared, &plan, &args)?,
        };
        let whole = match this {
            Some(this) => this.into(),
            None => self.placeholder(self.this_type(made))?,
        };
        for field in self.fields(made.decl)? {
            let value = self.member(whole.clone(), field.name)?;
            self.note_field(field, value)?;
        }
        self.construction()?.is_complete = !to_parent;
        Ok(())
    }

    pub(super) fn initializer_gives(&mut self, declared: Applied, args: &[Actual]) -> Check<Applied> {
        let plan = self.find_initializer(declared, self.this_type(declared).into(), "init", args)?;
        self.constructed_type(declared, &plan, args)
    }

    /// Handles the call if it is `init(...)`, `this.init(...)` or `super.init(...)` in an initializer.
    pub fn initializer_call(&mut self, callee: &'static ast::Expr, args: &'static [ast::Arg]) -> Check<Option<Value>> {
        let to_parent = match &callee.kind {
            _ if self.body.construction.is_none() => return Ok(None),
            ExprKind::Ident(name) if name == "init" => false,
            ExprKind::Member(base, name) if name.symbol == "init" => base.kind == ExprKind::Ident("super".into()),
            _ => return Ok(None),
        };
        let args = self.actuals(args)?;
        let Construction { target, has_parent_run, .. } = *self.construction()?;
        let is_late = match to_parent {
            true => {
                has_parent_run
                    && self.parent_of(target)?.map(|parent| self.parent_of(parent)).transpose()?.flatten().is_some()
            }
            false => !self.construction()?.values.is_empty(),
        };
        if is_late && !self.is_library(self.span) {
            return self.fail("a call of another initializer must come once, before any use of a field");
        }
        self.delegate(to_parent, args)?;
        Ok(Some(Value::VOID))
    }
}

//! `if`, `select`, `while`, `break` and `continue`.

use std::mem::replace;

use steeple_ir::{Block, Label, Stmt};
use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, Condition};

use crate::body::{Cleanup, FrameKind};
use crate::checker::{Check, Checker};
use crate::objects::Construction;
use crate::types::Ty;
use crate::value::Value;

/// One side of a conditional, and what it initialised for the code after it.
struct Side {
    block: Block,
    diverged: bool,
    cleanups: Vec<Vec<Cleanup>>,
    /// Of the outer variables that it moved from.
    moved: Vec<Cleanup>,
    construction: Option<Construction>,
}

impl Checker<'_> {
    pub fn if_stmt(
        &mut self,
        condition: &'static Condition,
        then: &'static [ast::Stmt],
        otherwise: &'static [ast::Stmt],
    ) -> Check<()> {
        let (holds, scope) = self.test(condition)?;
        self.choose(holds, |c| c.within(scope, |c| c.block(then)), |c| c.block(otherwise))
    }

    /// The condition, and a scope with the name that it binds. Its temporaries outlive the branch or the iteration.
    fn test(&mut self, condition: &'static Condition) -> Check<(Value, crate::names::ScopeId)> {
        let (name, value) = match condition {
            Condition::Expr(expr) => {
                return self.expr(expr).and_then(|value| Ok((self.at(expr.span, |c| c.truth(value))?, self.scope)));
            }
            Condition::Binding { name, value, .. } => (name, self.expr(value)?),
        };
        let Some(class) = value.ty().class() else { return self.fail("a declaration in a condition needs a class") };
        let pointer = self.operand(value)?.expr;
        let pointer = self.snapshot(pointer);
        let object = self.unwrap_nilable(Value::rvalue(
            pointer.clone(),
            crate::types::ClassType { nilable: Some(false), ..class }.into(),
        ))?;
        let scope = self.new_scope(self.scope);
        self.bind_in(scope, name.symbol, object);
        Ok((Value::rvalue(self.is_set(pointer), Ty::BOOL), scope))
    }

    /// Checks only the side that a param condition takes.
    pub fn choose(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Check<()>,
        otherwise: impl FnOnce(&mut Self) -> Check<()>,
    ) -> Check<()> {
        match condition.param_int() {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => {}
        }
        let condition = self.operand(condition)?.expr;
        let mut sides = [self.side(then)?, self.side(otherwise)?];
        self.align_initializer(&mut sides)?;
        let moved = self.align_moves(&mut sides);
        let [first, second] = sides;
        let order = |side: &Side| side.cleanups.iter().flatten().filter_map(Cleanup::owner).collect::<Vec<_>>();
        let [one, other] = [order(&first), order(&second)];
        if !first.diverged
            && !second.diverged
            && one != other
            && one.len() == other.len()
            && one.iter().all(|local| other.contains(local))
        {
            return self.fail("the branches of this conditional initialize variables in different orders");
        }
        self.body.diverged = first.diverged && second.diverged;
        let (cleanups, construction) =
            if first.diverged { (second.cleanups, second.construction) } else { (first.cleanups, first.construction) };
        self.body.frames.iter_mut().zip(cleanups).for_each(|(frame, added)| frame.cleanups.extend(added));
        moved.into_iter().for_each(|owner| self.release(owner));
        self.body.construction = construction;
        self.emit(Stmt::If { condition, then: first.block, otherwise: second.block });
        Ok(())
    }

    fn side(&mut self, check: impl FnOnce(&mut Self) -> Check<()>) -> Check<Side> {
        let counts: Vec<usize> = self.body.frames.iter().map(|frame| frame.cleanups.len()).collect();
        let before = self.body.construction.clone();
        let outer = std::mem::take(&mut self.body.released);
        let (block, ()) = self.capture(|c| c.framed(FrameKind::Side, check))?;
        let mut moved = Vec::new();
        for (depth, at, cleanup) in replace(&mut self.body.released, outer).into_iter().rev() {
            if let Some(frame) = self.body.frames.get_mut(depth) {
                frame.cleanups.insert(at.min(frame.cleanups.len()), cleanup.clone());
                moved.push(cleanup);
            }
        }
        let cleanups = self
            .body
            .frames
            .iter_mut()
            .zip(counts)
            .map(|(frame, count)| frame.cleanups.split_off(count.min(frame.cleanups.len())))
            .collect();
        Ok(Side {
            block,
            cleanups,
            moved,
            diverged: replace(&mut self.body.diverged, false),
            construction: replace(&mut self.body.construction, before),
        })
    }

    /// A variable that one side moves from is dead on the other too, so that side drops it. Gives all such variables.
    fn align_moves(&self, sides: &mut [Side; 2]) -> Vec<steeple_ir::Local> {
        let moved: Vec<Cleanup> =
            sides.iter().filter(|side| !side.diverged).flat_map(|side| side.moved.clone()).collect();
        for side in sides.iter_mut().filter(|side| !side.diverged) {
            for cleanup in &moved {
                if let Cleanup::Code { owner, code } = cleanup
                    && side.moved.iter().all(|own| own.owner() != *owner)
                {
                    side.block.extend(code.clone());
                }
            }
        }
        moved.iter().filter_map(Cleanup::owner).collect()
    }

    /// Both sides must leave the same fields initialised.
    fn align_initializer(&mut self, sides: &mut [Side; 2]) -> Check<()> {
        let progress = |side: &Side| side.construction.as_ref().map(Construction::progress);
        let Some((count, is_complete)) = sides.iter().filter_map(progress).max() else { return Ok(()) };
        for side in sides.iter_mut().filter(|side| !side.diverged && progress(side) != Some((count, is_complete))) {
            self.body.construction = side.construction.take();
            let (rest, ()) = self
                .capture(|c| if is_complete { c.complete_construction() } else { c.initialise_fields_before(count) })?;
            side.block.extend(rest);
            side.construction = self.body.construction.take();
        }
        Ok(())
    }

    pub fn select_stmt(
        &mut self,
        subject: &'static ast::Expr,
        cases: &'static [ast::When],
        otherwise: &'static [ast::Stmt],
    ) -> Check<()> {
        let subject = match self.expr(subject)? {
            union @ Value::Data(_) if union.ty().role() == crate::types::Role::Union => {
                self.call_method(union, "getActiveIndex", Vec::new())?
            }
            Value::Data(operand) if operand.ty.is_passed_by_value() => {
                Value::rvalue(self.snapshot(operand.expr), operand.ty)
            }
            other => self.broadcast(other)?,
        };
        self.cases(&subject, cases, otherwise)
    }

    fn cases(&mut self, subject: &Value, cases: &'static [ast::When], otherwise: &'static [ast::Stmt]) -> Check<()> {
        let Some((case, rest)) = cases.split_first() else { return self.block(otherwise) };
        let mut matches = Value::bool(false);
        for value in &case.values {
            matches = self.short_circuit(false, matches, |c| {
                let operands = vec![subject.clone(), c.expr(value)?];
                c.at(value.span, |c| c.operator("==".into(), operands))
            })?;
        }
        self.choose(matches, |c| c.block(&case.body), |c| c.cases(subject, rest, otherwise))
    }

    /// Emits a loop that `break` can leave.
    pub fn breakable(&mut self, name: Option<Symbol>, emit: impl FnOnce(&mut Self, Label) -> Check<()>) -> Check<()> {
        let exit = self.label();
        self.labelled(exit, |c| c.framed(FrameKind::Loop { name, exit }, |c| emit(c, exit)))
    }

    /// Emits an iteration that `continue` can leave.
    pub fn iteration(&mut self, emit: impl FnOnce(&mut Self) -> Check<()>) -> Check<()> {
        let next = self.label();
        self.labelled(next, |c| c.framed(FrameKind::Iteration { next }, emit))
    }

    fn repeat(&mut self, name: Option<Symbol>, step: impl FnOnce(&mut Self) -> Check<()>) -> Check<()> {
        self.breakable(name, |c, _| {
            let body = c.branch(step)?;
            let label = c.label();
            c.emit(Stmt::Loop(label, body));
            c.body.diverged = true;
            Ok(())
        })
    }

    fn break_unless(&mut self, holds: Value) -> Check<()> {
        self.choose(holds, |_| Ok(()), |c| c.jump("break", None))
    }

    pub fn while_loop(
        &mut self,
        name: Option<Symbol>,
        condition: &'static Condition,
        body: &'static [ast::Stmt],
    ) -> Check<()> {
        self.repeat(name, |c| {
            let (holds, scope) = c.test(condition)?;
            c.break_unless(holds)?;
            c.within(scope, |c| c.iteration(|c| c.block(body)))
        })
    }

    /// The condition sees the body's variables.
    pub fn do_while_loop(
        &mut self,
        name: Option<Symbol>,
        body: &'static [ast::Stmt],
        condition: &'static ast::Expr,
    ) -> Check<()> {
        let mentioned = crate::names::mentions_in_expr(condition);
        let is_needed = |stmt: &'static ast::Stmt| {
            let ast::StmtKind::Variables(group) = &stmt.kind else { return false };
            let mut names = crate::names::VariableSyntax::all(group).into_iter().flat_map(|syntax| syntax.names());
            names.any(|name| mentioned.iter().any(|mention| mention.name == name.symbol))
        };
        let needed = body.iter().rposition(is_needed).map_or(0, |last| last + 1);
        let step = |c: &mut Self| {
            c.declare_all(body)?;
            if needed > 0 {
                // A variable that the condition mentions must not be moved from.
                c.body.block_mentions.extend(body.last().map(|last| (last.span, Default::default())));
            }
            c.some_statements(body, 0..needed)?;
            c.iteration(|c| c.some_statements(body, needed..body.len()))?;
            if c.body.diverged { Ok(()) } else { c.condition(condition).and_then(|holds| c.break_unless(holds)) }
        };
        self.repeat(name, |c| c.nested(step))
    }

    pub fn jump(&mut self, keyword: &str, name: Option<Symbol>) -> Check<()> {
        let frames = &self.body.frames;
        let found = frames.iter().enumerate().rev().find_map(|(at, frame)| match frame.kind {
            FrameKind::Loop { name: own, exit } if name.is_none() || name == own => Some((at, exit)),
            _ => None,
        });
        let Some((mut depth, mut label)) = found else {
            return self.fail(name.map_or(format!("'{keyword}' is not in a loop"), |name| {
                format!("no enclosing loop is labelled '{name}'")
            }));
        };
        if keyword == "continue" {
            let inner = frames
                .iter()
                .enumerate()
                .skip(depth + 1)
                .take_while(|(_, frame)| !matches!(frame.kind, FrameKind::Loop { .. }));
            let iteration = inner.into_iter().find_map(|(at, frame)| {
                if let FrameKind::Iteration { next } = frame.kind { Some((at, next)) } else { None }
            });
            (depth, label) = iteration
                .map_or_else(|| self.fail("'continue' skips a variable that the loop's condition uses"), Ok)?;
        }
        self.require_exit_allowed(depth, keyword)?;
        self.unwind(depth)?;
        self.break_to(label);
        Ok(())
    }

    pub fn require_exit_allowed(&self, depth: usize, keyword: &str) -> Check<()> {
        for frame in &self.body.frames[depth..] {
            if let FrameKind::Task { construct, .. } = frame.kind {
                return self.fail(format!("'{keyword}' is not allowed in {construct}"));
            }
        }
        Ok(())
    }
}

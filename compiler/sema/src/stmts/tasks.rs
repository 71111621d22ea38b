//! `on`, `begin`, `cobegin`, `coforall`, `sync` and `serial`.

use rustc_hash::FxHashSet;
use steeple_ir::{Local, PlaceKind, Stmt, Type};
use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, Intent, TaskIntentKind};

use crate::body::{Cleanup, FrameKind};
use crate::checker::{Check, Checker};
use crate::names::{Binding, ScopeKind, mentions};
use crate::types::{Role, Ty};
use crate::value::{Access, Operand, Value};

pub const BEGIN: &str = "a 'begin' statement";

impl Checker<'_> {
    pub fn on(&mut self, target: &'static ast::Expr, emit: impl FnOnce(&mut Self) -> Check<()>) -> Check<()> {
        let target = self.expr(target)?;
        let locale = if target.ty().role() == Role::Locale { target } else { self.locale_of(target)? };
        let locale = self.operand(locale)?.expr;
        let locale = self.member_of(locale, 0);
        let outer = self.reserve("", Type::I32);
        let frame = FrameKind::On { first_local: self.body.function.locals.len(), outer };
        let (body, ()) = self.capture(|c| c.framed(frame, emit))?;
        if self.body.wanted_locales.contains(&outer) {
            let here = self.hook_expr("_hereId", Vec::new())?;
            self.emit(Stmt::Let(outer, Some(here)));
        }
        self.emit(Stmt::On { locale, body });
        Ok(())
    }

    fn open_group(&mut self, hook: &str) -> Check<Local> {
        let group = self.hook_expr(hook, Vec::new())?;
        Ok(self.declare("", Type::RAW, Some(group)))
    }

    fn group_value(&self, group: Local) -> Value {
        Value::rvalue(self.local(group).load(), Ty::RAW)
    }

    /// Runs `spawn` with a new group, and waits for its tasks however `spawn` ends.
    pub fn with_group(
        &mut self,
        [open, join]: [&str; 2],
        spawn: impl FnOnce(&mut Self, Local) -> Check<()>,
    ) -> Check<()> {
        let (group, end) = (self.open_group(open)?, self.label());
        let frame = FrameKind::Task { end, group, construct: "a 'sync' statement or a 'coforall' loop" };
        self.labelled(end, |c| c.framed(frame, |c| spawn(c, group)))?;
        self.hook(join, vec![self.group_value(group)]).map(drop)
    }

    pub fn begin_stmt(&mut self, intents: &'static [ast::TaskIntent], body: &'static [ast::Stmt]) -> Check<()> {
        if intents.iter().any(|intent| matches!(intent.kind, TaskIntentKind::Reduce(_))) {
            return self.fail("a 'begin' statement cannot have a reduce intent");
        }
        let group = self.open_group("_currentSync")?;
        self.spawn(group, BEGIN, intents, body, None)
    }

    pub fn cobegin_stmt(&mut self, intents: &'static [ast::TaskIntent], tasks: &'static [ast::Stmt]) -> Check<()> {
        self.with_reduction_objects(intents, |c| {
            c.with_group(["_openGroup", "_joinGroup"], |c, group| {
                tasks.chunks(1).try_for_each(|task| c.spawn(group, "a 'cobegin' statement", intents, task, None))
            })
        })
    }

    pub fn sync_stmt(&mut self, body: &'static [ast::Stmt]) -> Check<()> {
        self.with_group(["_openSync", "_joinSync"], |c, _| c.block(body))
    }

    pub fn serial_stmt(&mut self, condition: Option<&'static ast::Expr>, body: &'static [ast::Stmt]) -> Check<()> {
        let condition = condition.map_or(Ok(Value::bool(true)), |condition| self.condition(condition))?;
        let before = self.hook("_enterSerial", vec![condition])?;
        let (code, _) = self.capture(|c| c.hook("_leaveSerial", vec![before]))?;
        self.on_exit(Cleanup::Code { owner: None, code });
        self.block(body)
    }

    /// Starts a task; `index` is a coforall's pattern and its value.
    pub fn spawn(
        &mut self,
        group: Local,
        construct: &'static str,
        intents: &'static [ast::TaskIntent],
        body: &'static [ast::Stmt],
        index: Option<(&'static ast::Pattern, Value)>,
    ) -> Check<()> {
        let mut copies: Vec<Local> = self.body.caller_site.into_iter().chain([group]).collect();
        let mut owned = Vec::new();
        let scope = self.new_scope(self.scope);
        self.scopes[scope].kind = ScopeKind::Task;
        self.capture_mentions(scope, body, intents, &mut copies)?;
        if construct == BEGIN && !self.is_library(self.span) {
            // Text is constant in the task, and its variable may end first.
            for (name, outer) in
                self.outer_variables(body, intents)?.into_iter().filter(|(_, outer)| outer.ty().is_text())
            {
                let copy = self.hand_over(outer.borrowed(), Access::Frozen, &mut copies, &mut owned)?;
                self.bind_in(scope, name, copy);
            }
        }
        for intent in intents {
            let name = intent.name.symbol;
            let value = match intent.kind {
                TaskIntentKind::Outer(kind @ (Intent::In | Intent::ConstIn)) => {
                    let outer = self.identifier(name)?.borrowed();
                    self.hand_over(
                        outer,
                        if kind == Intent::In { Access::Mutable } else { Access::Frozen },
                        &mut copies,
                        &mut owned,
                    )?
                }
                TaskIntentKind::Private { .. } => continue,
                _ => {
                    let outer = self.identifier(name)?;
                    outer.map_operands(&mut |operand| self.share(operand, false, &mut copies))
                }
            };
            self.bind_in(scope, name, value);
        }
        if let Some((pattern, value)) = index {
            let value = match value {
                Value::Data(operand) if operand.owner.is_some() => {
                    self.hand_over(operand.into(), Access::Frozen, &mut copies, &mut owned)?
                }
                other => other.map_operands(&mut |operand| {
                    self.share(operand.clone(), operand.access == Access::Frozen, &mut copies)
                }),
            };
            self.within(scope, |c| c.bind_pattern(pattern, value))?;
        }
        let end = self.label();
        let task = |c: &mut Self| {
            owned.into_iter().try_for_each(|(local, ty)| c.adopt(local, ty).map(drop))?;
            let first_consumer = if crate::loops::yields(body) { 0 } else { usize::MAX };
            c.task_body(intents, false, |c| c.forward_to_task(first_consumer, &mut |c| c.block(body)))
        };
        let body = self.branch(|c| {
            c.labelled(end, |c| c.framed(FrameKind::Task { end, group, construct }, |c| c.within(scope, task)))
        })?;
        self.emit(Stmt::Spawn { group: self.local(group).load(), copies, body });
        Ok(())
    }

    /// The variables that a task's body mentions and its intents do not.
    pub fn outer_variables(
        &mut self,
        body: &'static [ast::Stmt],
        intents: &[ast::TaskIntent],
    ) -> Check<Vec<(Symbol, Value)>> {
        let mut seen: FxHashSet<Symbol> = intents.iter().map(|intent| intent.name.symbol).collect();
        let copies_fields =
            !seen.contains(&Symbol::from("this")) && self.body.construction.is_none() && !self.is_library(self.span);
        let mut variables = Vec::new();
        for name in mentions(body)
            .into_iter()
            .map(|mention| mention.name)
            .chain(["this".into()])
            .filter(|name| seen.insert(*name))
        {
            // The body may declare a name that is ambiguous out here.
            let Ok(meaning) = self.lookup(self.scope, name) else { continue };
            let is_variable = match &meaning.binding {
                Some((Binding::Value(value), _)) => !value.is_static(),
                Some((Binding::Variable(id), _)) => self.variables[*id].global.is_some(),
                _ => false,
            };
            if let Some(method) = meaning.receiver.filter(|_| copies_fields) {
                // A record's fields are outer variables too.
                let this = self.this_of(method)?;
                if this.ty().class().is_none() && this.ty().role() == Role::Plain && !this.is_type() {
                    variables.extend(
                        self.field(&this, name)?.filter(|field| field.ty().is_arithmetic()).map(|field| (name, field)),
                    );
                }
            } else if is_variable && meaning.receiver.is_none() {
                variables.extend(self.meaning_value(name, &meaning)?.map(|value| (name, value)));
            }
        }
        Ok(variables)
    }

    /// A task may outlive the statement and the call that start it, so it takes its own scalars and references.
    fn capture_mentions(
        &mut self,
        scope: crate::names::ScopeId,
        body: &'static [ast::Stmt],
        intents: &[ast::TaskIntent],
        copies: &mut Vec<Local>,
    ) -> Check<()> {
        for (name, outer) in self.outer_variables(body, intents)? {
            let inner = outer.map_operands(&mut |operand| {
                let is_copied = operand.ty.is_passed_by_value() && name != "this" || operand.ty.class().is_some();
                let is_constant = name != "this" && !operand.ty.is_shared_by_default() && !self.is_library(self.span);
                self.share(if is_constant { operand.read_only() } else { operand }, is_copied, copies)
            });
            if name == "this" {
                let method = self.scopes.push(crate::names::Scope::method_in(self.scopes[scope].parent, self.body.id));
                self.scopes[scope].parent = Some(method);
                self.bind_in(method, name, inner);
            } else {
                self.bind_in(scope, name, inner);
            }
        }
        Ok(())
    }

    /// Gives a task the operand's present bits, or else its address.
    fn share(&mut self, operand: Operand, by_value: bool, copies: &mut Vec<Local>) -> Operand {
        if !by_value && matches!(operand.place().map(|place| &place.kind), Some(PlaceKind::Global(_))) {
            return operand;
        }
        let carried = if by_value { operand.expr.clone() } else { self.address_of(&operand) };
        let local = self.declare("", carried.ty, Some(carried));
        copies.push(local);
        match by_value {
            true => Operand::at(self.local(local), operand.ty, Access::Frozen),
            false => Operand::at(self.deref(self.local(local).load()), operand.ty, operand.access),
        }
    }

    /// Gives a task a value of its own.
    fn hand_over(
        &mut self,
        value: Value,
        access: Access,
        copies: &mut Vec<Local>,
        owned: &mut Vec<(Local, Ty)>,
    ) -> Check<Value> {
        let value = self.own(value)?;
        let local = self.declare("", value.expr.ty, Some(value.expr));
        copies.push(local);
        owned.push((local, value.ty));
        Ok(Operand::at(self.local(local), value.ty, access).into())
    }
}

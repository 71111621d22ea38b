//! Parallel loops over user iterators. The iterator's body is checked in place, with each `yield` standing for the
//! loop's body, so that the loop's intents reach every task and parallel loop that yields.

use steeple_ir::{GpuAttributes, Label};
use steeple_syntax::ast::{self, LoopKind, StmtKind};

use super::{Iterand, Order, Source};
use crate::body::FrameKind;
use crate::calls::{Call, InstanceId, InstanceKey, Shape};
use crate::checker::{Check, Checker};
use crate::names::{ScopeId, ScopeKind, Walker};
use crate::types::{Role, TyKind};
use crate::value::{Actual, Operand, Value, positional};

/// The loop that an iterator's yields feed.
#[derive(Clone)]
pub struct Consumer {
    header: &'static ast::LoopHeader,
    body: &'static [ast::Stmt],
    /// Holds the shadow variables of the innermost task.
    scope: ScopeId,
    /// What follows each chunk, if the iterator is a leader.
    followers: Option<Iterand>,
    /// The loop expressions and promotions between the iterator and the loop, innermost first.
    maps: Vec<std::rc::Rc<super::Lazy>>,
    gpu: GpuAttributes,
    iterator: InstanceId,
    /// The frames that a `return` in the iterator leaves, and where it goes.
    exit: (usize, Label),
}

fn own_statements(body: &'static [ast::Stmt]) -> impl Iterator<Item = &'static ast::Stmt> {
    let mut walker = Walker::default();
    walker.body(body);
    walker.statements.into_iter().map(|(stmt, _)| stmt)
}

pub fn yields(body: &'static [ast::Stmt]) -> bool {
    own_statements(body).any(|stmt| matches!(stmt.kind, StmtKind::Yield(_)))
}

impl Checker<'_> {
    /// The iterand of a `forall`, with a `tag` added if it calls an iterator that is standalone and nothing else.
    pub(super) fn with_tag_if_needed(&mut self, header: &'static ast::LoopHeader) -> &'static ast::Expr {
        let (ast::ExprKind::Call { .. }, LoopKind::Forall | LoopKind::Bracket) = (&header.iterand.kind, header.kind)
        else {
            return &header.iterand;
        };
        if self.speculate(|c| c.expr(&header.iterand)).is_ok() {
            return &header.iterand;
        }
        let (span, mut tagged) = (header.iterand.span, header.iterand.clone());
        let name = |symbol: &str| ast::Name { symbol: symbol.into(), span };
        let kinds = Box::new(ast::Expr { kind: ast::ExprKind::Ident("iterKind".into()), span });
        if let ast::ExprKind::Call { args, .. } = &mut tagged.kind {
            args.push(ast::Arg {
                name: Some(name("tag")),
                value: ast::Expr { kind: ast::ExprKind::Member(kinds, name("standalone")), span },
            });
        }
        let tagged = &*Box::leak(Box::new(tagged));
        if self.speculate(|c| c.expr(tagged)).is_ok() { tagged } else { &header.iterand }
    }

    /// Emits the loop if it runs over a user's parallel or order-independent iterator.
    pub(super) fn inlined_loop(
        &mut self,
        header: &'static ast::LoopHeader,
        iterand: &Iterand,
        body: &'static [ast::Stmt],
    ) -> Check<bool> {
        let (mut iterand, mut maps) = (iterand, Vec::new());
        while let ([Value::Lazy(lazy)], false) = (&iterand.values[..], iterand.is_zip || header.kind == LoopKind::For)
            && !lazy.is_serial
            && lazy.intents.is_none()
        {
            maps.insert(0, lazy.clone());
            iterand = &lazy.iterand;
        }
        let Some((iterator, followers)) = self.parallel_form(header, iterand, body)? else { return Ok(false) };
        let TyKind::Iterator(id) = iterator.ty.kind() else { return Ok(false) };
        let Some(key) = self.instances[id].key.clone() else { return Ok(false) };
        // An iterator's calls of itself run within the task that makes them.
        if self.body.consumers.iter().any(|consumer| consumer.iterator == id) {
            return Ok(false);
        }
        self.nested(|c| {
            c.task_body(&header.intents, true, |c| {
                c.scopes[c.scope].kind = if header.kind == LoopKind::For { ScopeKind::Block } else { ScopeKind::Task };
                let exit = (c.body.frames.len(), c.label());
                let gpu = c.body.gpu.clone();
                c.body.consumers.push(Consumer {
                    header,
                    body,
                    scope: c.scope,
                    followers,
                    maps,
                    gpu,
                    iterator: id,
                    exit,
                });
                let result =
                    c.labelled(exit.1, |c| c.framed(FrameKind::Branch, |c| c.iterator_in_place(&key, &iterator)));
                c.body.consumers.pop();
                result
            })
        })?;
        Ok(true)
    }

    fn iterator_in_place(&mut self, key: &InstanceKey, iterator: &Operand) -> Check<()> {
        let values = self.iterator_arguments(iterator, &key.shapes)?;
        let procedure = self.procedures[key.procedure];
        self.as_callee(key.procedure, |c| {
            c.inside(procedure.scope, |c| {
                c.bind_arguments(&procedure, values)?;
                c.block(procedure.ast.body.as_deref().unwrap_or_default())
            })
        })
    }

    /// The arguments that an iterator value holds.
    fn iterator_arguments(&mut self, iterator: &Operand, shapes: &[Shape]) -> Check<Vec<Value>> {
        let mut members = 0..;
        let mut next = |c: &mut Self, ty| {
            let member = c.member_of(iterator.expr.clone(), members.next().unwrap_or(0));
            c.declare("", ty, Some(member))
        };
        shapes.iter().map(|shape| self.unpack_argument(shape, &mut next)).collect()
    }

    fn parallel_form(
        &mut self,
        header: &'static ast::LoopHeader,
        iterand: &Iterand,
        body: &'static [ast::Stmt],
    ) -> Check<Option<(Operand, Option<Iterand>)>> {
        let is_builtin = |value: &Value| {
            let ty = value.ty();
            value.is_type()
                || ty.members().is_some()
                || ty.is_rectangular_array()
                || matches!(ty.role(), Role::Range | Role::Domain)
        };
        let first = &iterand.values[0];
        if iterand.values.iter().all(is_builtin) || iterand.values.iter().any(|value| matches!(value, Value::Lazy(_))) {
            return Ok(None);
        }
        let declares =
            |c: &Self, iterator: &Operand, test: &dyn Fn(&'static ast::Function) -> bool| match iterator.ty.kind() {
                TyKind::Iterator(id) => {
                    c.instances[id].key.as_ref().is_some_and(|key| test(c.procedures[key.procedure].ast))
                }
                _ => false,
            };
        if header.kind == LoopKind::For {
            // A parallel iterator may pass on what another yields.
            let has_tag = |ast: &'static ast::Function| {
                ast.formals.iter().flatten().any(|formal| formal.name() == Some("tag".into()))
            };
            let forwards = !self.body.consumers.is_empty() && !iterand.is_zip && yields(body);
            return Ok(match first {
                Value::Data(iterator) if forwards && declares(self, iterator, &has_tag) => {
                    Some((iterator.clone(), None))
                }
                _ => None,
            });
        }
        if header.kind != LoopKind::Foreach {
            if !iterand.is_zip
                && let Some(standalone) = self.tagged(first, "standalone", None)?
            {
                return Ok(Some((standalone, None)));
            }
            if self.can_follow(iterand)?
                && let Some(leader) = self.tagged(first, "leader", None)?
            {
                return Ok(Some((leader, Some(iterand.clone()))));
            }
        }
        let has_foreach = |ast: &'static ast::Function| {
            own_statements(ast.body.as_deref().unwrap_or_default())
                .any(|stmt| matches!(&stmt.kind, StmtKind::Loop { header, body } if header.kind != LoopKind::For && yields(body)))
        };
        let serial = if iterand.is_zip { None } else { self.serial_iterator(first)? };
        Ok(serial.filter(|iterator| declares(self, iterator, &has_foreach)).map(|iterator| (iterator, None)))
    }

    fn can_follow(&mut self, iterand: &Iterand) -> Check<bool> {
        self.speculate(|c| {
            let Some(leader) = c.tagged(&iterand.values[0], "leader", None)? else { return Ok(false) };
            let chunk = c.element_type(&leader.into())?;
            let chunk = c.placeholder(chunk)?;
            let followers = iterand.values.iter().map(|value| c.tagged(value, "follower", Some(chunk.clone())));
            Ok(followers.collect::<Check<Option<Vec<_>>>>()?.is_some())
        })
    }

    fn serial_iterator(&mut self, iterable: &Value) -> Check<Option<Operand>> {
        let iterator = match iterable.ty().kind() {
            TyKind::Iterator(_) => Some(iterable.clone()),
            _ => self.try_method(&Call::method(iterable.clone(), "these".into(), Vec::new()))?,
        };
        iterator.map(|iterator| self.operand(iterator)).transpose()
    }

    /// The overload of an iterable's iterator for this constant of `iterKind`, if it has one.
    fn tagged(&mut self, iterable: &Value, tag: &str, chunk: Option<Value>) -> Check<Option<Operand>> {
        let (mut call, scope) = match (iterable, iterable.ty().kind()) {
            (Value::Data(iterator), TyKind::Iterator(id)) => {
                let Some(key) = self.instances[id].key.clone() else { return Ok(None) };
                let procedure = self.procedures[key.procedure];
                let mut values = self.iterator_arguments(iterator, &key.shapes)?.into_iter();
                let receiver = if procedure.is_method() { values.next() } else { None };
                let mut args = Vec::new();
                for (formal, value) in procedure.formals().iter().zip(values) {
                    args.extend(if formal.variadic.is_some() { self.tuple_members(value)? } else { vec![value] });
                }
                (Call { receiver, ..Call::function(procedure.ast.name.symbol, positional(args)) }, procedure.scope)
            }
            _ => (Call::method(iterable.clone(), "these".into(), Vec::new()), self.scope),
        };
        call.args.push(Actual { name: Some("tag".into()), value: self.library_constant("iterKind", tag)? });
        call.args.extend(chunk.map(|value| Actual { name: Some("followThis".into()), value }));
        (call.promotes, call.is_virtual) = (false, false);
        let iterator = match call.receiver {
            Some(_) => self.try_method(&call)?,
            None => self.lookup(scope, call.name).and_then(|meaning| self.try_call(&call, &meaning.procedures))?,
        };
        iterator.map(|iterator| self.operand(iterator)).transpose()
    }

    /// A `yield` of an iterator that is being checked in place.
    pub fn consume(&mut self, value: Value) -> Check<()> {
        let Some(consumer) = self.body.consumers.pop() else { return Ok(()) };
        let Consumer { header, body, scope, .. } = consumer;
        let is_reference =
            matches!(self.instances[consumer.iterator].outcome, Some(crate::calls::Outcome::Reference(..)));
        let mut iteration = |c: &mut Self, index| {
            c.through_maps(&consumer.maps, index, &mut |c, index| {
                c.nested(|c| {
                    c.bind_index(header, index).and_then(|()| c.breakable(None, |c, _| c.iteration(|c| c.block(body))))
                })
            })
        };
        let result = self.within(scope, |c| {
            let value = match value {
                value if is_reference => value.map_operands(&mut |operand| c.pin(operand)),
                value => {
                    let owned = c.own_as(value, &c.outcome(consumer.iterator)?.ty().into())?;
                    c.keep("", owned)?.borrowed().into()
                }
            };
            let Some(Iterand { values, is_zip }) = &consumer.followers else { return iteration(c, value) };
            let followers = values.iter().map(|iterable| c.tagged(iterable, "follower", Some(value.clone())));
            let followers = followers.collect::<Check<Vec<_>>>()?.into_iter().flatten();
            let mut sources: Vec<Source> = followers.map(Source::Iterator).collect();
            c.traverse(&if *is_zip { Source::Zip(sources) } else { sources.remove(0) }, Order::SERIAL, &mut iteration)
        });
        self.body.consumers.push(consumer);
        result
    }

    /// A `return` of an iterator that is being checked in place; false if there is none.
    pub fn leave_inlined_iterator(&mut self) -> Check<bool> {
        let Some((depth, label)) = self.body.consumers.last().map(|consumer| consumer.exit) else { return Ok(false) };
        self.require_exit_allowed(depth, "return")?;
        self.unwind(depth)?;
        self.break_to(label);
        Ok(true)
    }

    /// Gives the consumers from `first` on new shadow variables for a parallel loop that yields.
    pub(super) fn forward_to_loop(
        &mut self,
        first: usize,
        order: Order,
        emit: &mut dyn FnMut(&mut Self, Order) -> Check<()>,
    ) -> Check<()> {
        let Some(consumer) = self.body.consumers.get(first).cloned() else { return emit(self, order) };
        if consumer.gpu != GpuAttributes::default() {
            self.body.gpu = consumer.gpu;
        }
        let inner = self.scope;
        self.inside(consumer.scope, |c| {
            c.with_intents(&consumer.header.intents, order, |c, order| {
                c.with_consumer_scope(first, inner, |c| c.forward_to_loop(first + 1, order, emit))
            })
        })
    }

    /// As `forward_to_loop`, for a task that yields.
    pub fn forward_to_task(&mut self, first: usize, emit: &mut dyn FnMut(&mut Self) -> Check<()>) -> Check<()> {
        let Some(consumer) = self.body.consumers.get(first).cloned() else { return emit(self) };
        let inner = self.scope;
        self.within(consumer.scope, |c| {
            c.task_body(&consumer.header.intents, true, |c| {
                c.with_consumer_scope(first, inner, |c| c.forward_to_task(first + 1, emit))
            })
        })
    }

    /// Makes the current scope that of a consumer while `emit` runs in `inner`.
    fn with_consumer_scope(
        &mut self,
        at: usize,
        inner: ScopeId,
        emit: impl FnOnce(&mut Self) -> Check<()>,
    ) -> Check<()> {
        let outer = std::mem::replace(&mut self.body.consumers[at].scope, self.scope);
        let result = self.within(inner, emit);
        self.body.consumers[at].scope = outer;
        result
    }
}

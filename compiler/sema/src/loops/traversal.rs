//! Emits the loop over a source: a `Parallel` node, nested counted loops, or a call of an iterator.

use std::mem::take;

use steeple_ir::{Axis, BinaryOp, Block, Expr, Local, Parallel, ParallelKind, Reduction, Stmt, Type, UnaryOp};

use super::sources::{Position, Source, product};
use crate::body::{Cleanup, FrameKind};
use crate::calls::{InstanceId, Outcome};
use crate::checker::{Check, Checker};
use crate::types::{Ty, TyKind};
use crate::value::{Operand, Value};

/// How a loop may be run, with what its tasks need.
#[derive(Default)]
pub struct Order {
    pub kind: Option<ParallelKind>,
    pub reductions: Vec<Reduction>,
    pub start: Block,
    pub finish: Block,
}

impl Order {
    pub const SERIAL: Order = Order { kind: None, reductions: Vec::new(), start: Vec::new(), finish: Vec::new() };
    pub const FORALL: Order = Order::of(ParallelKind::Forall);

    pub const fn of(kind: ParallelKind) -> Order {
        Order { kind: Some(kind), reductions: Vec::new(), start: Vec::new(), finish: Vec::new() }
    }
}

pub type Visit<'v, 'a> = &'v mut dyn FnMut(&mut Checker<'a>, Value) -> Check<()>;

const UNEQUAL_LENGTHS: &str = "zippered iterations have non-equal lengths";

/// How a later member of a zip keeps up with the first.
enum Follower<'s> {
    Indexed(&'s Source),
    Cursor { cursor: Local, id: InstanceId, error: Option<Local> },
    Zip(Vec<Follower<'s>>),
    Map(&'s super::Lazy, Box<Follower<'s>>),
}

impl<'a> Checker<'a> {
    /// Checks `visit` once, as the body of a loop over `source`.
    pub fn traverse(&mut self, source: &Source, order: Order, visit: Visit<'_, 'a>) -> Check<()> {
        self.with_expression_intents(&source.intents(), order, &mut |c, order| c.run_over(source, order, visit))
    }

    fn run_over(&mut self, source: &Source, mut order: Order, visit: Visit<'_, 'a>) -> Check<()> {
        if source.is_ordered() {
            order.kind = None;
        }
        if let Source::Map(lazy, inner) = source {
            return self
                .run_over(inner, order, &mut |c, index| c.through_maps(std::slice::from_ref(lazy), index, visit));
        }
        if let (Some(kind), Some(extents), true) = (order.kind, source.extents(), source.is_indexable()) {
            self.check_zips(source)?;
            return self.parallel_loop(kind, &extents, order, |c, position| {
                c.element(source, position).and_then(|element| visit(c, element)).map(|()| None)
            });
        }
        for reduction in &mut order.reductions {
            self.emit(Stmt::Let(reduction.accumulator, None));
            self.body.block.append(&mut reduction.identity);
        }
        self.body.block.append(&mut order.start);
        self.framed(FrameKind::Branch, |c| c.serial_loop(source, visit))?;
        self.body.block.append(&mut order.finish);
        for reduction in order.reductions {
            self.emit(Stmt::Assign(self.local(reduction.result), self.local(reduction.accumulator).load()));
        }
        Ok(())
    }

    /// Visits the element that `maps`, in turn, make of `index`, unless one filters it out.
    pub(super) fn through_maps(
        &mut self,
        maps: &[std::rc::Rc<super::Lazy>],
        index: Value,
        visit: Visit<'_, 'a>,
    ) -> Check<()> {
        let Some((lazy, rest)) = maps.split_first() else { return visit(self, index) };
        let keep = lazy.filter.as_ref().map_or(Ok(Value::bool(true)), |filter| filter(self, index.clone()))?;
        self.choose(keep, |c| (lazy.map)(c, index).and_then(|element| c.through_maps(rest, element, visit)), |_| Ok(()))
    }

    /// `body` may give a scan for the loop.
    pub(super) fn parallel_loop(
        &mut self,
        kind: ParallelKind,
        extents: &[Expr],
        order: Order,
        body: impl FnOnce(&mut Self, &Position) -> Check<Option<steeple_ir::Scan>>,
    ) -> Check<()> {
        let axes: Vec<Axis> = extents
            .iter()
            .map(|extent| Axis { position: self.reserve("", Type::I64), extent: extent.clone() })
            .collect();
        let at: Vec<Expr> = axes.iter().map(|axis| self.local(axis.position).load()).collect();
        let attributes = take(&mut self.body.gpu);
        let (end, group, mut scan) = (self.label(), self.reserve("", Type::RAW), None);
        let frame = FrameKind::Task { end, group, construct: super::PARALLEL_LOOP };
        let body = self.branch(|c| {
            c.labelled(end, |c| c.framed(frame, |c| body(c, &Position { at: &at, extents }).map(|found| scan = found)))
        })?;
        self.body.gpu = attributes.clone();
        let mut gpu = if kind == ParallelKind::Initialise { Default::default() } else { attributes };
        gpu.block_size = self.body.requested_block_size.take().or(gpu.block_size);
        let Order { reductions, start, finish, .. } = order;
        let origin = self.site_of(if self.body.caller_site.is_some() { self.span } else { self.user_span });
        let node = Stmt::Parallel(Box::new(Parallel {
            origin,
            site: self.site(),
            kind,
            axes,
            reductions,
            scan,
            start,
            body,
            finish,
            conclusion: Block::new(),
            gpu,
        }));
        if !self.body.targeted.contains(&end) {
            self.emit(node);
            return Ok(());
        }
        // The errors of the iterations gather in a group, and are thrown together.
        let opened = self.hook_expr("_openGroup", Vec::new())?;
        self.body.block.extend([Stmt::Let(group, Some(opened)), node]);
        self.hook("_joinGroup", vec![Value::rvalue(self.local(group).load(), Ty::RAW)]).map(drop)
    }

    fn serial_loop(&mut self, source: &Source, visit: Visit<'_, 'a>) -> Check<()> {
        match source {
            Source::Iterator(iterator) => self.iterate(iterator, visit),
            Source::Zip(members) if !source.is_indexable() || source.extents().is_none() => {
                self.zip_serially(members, visit)
            }
            _ => {
                let mut extents = source.extents().unwrap_or(vec![Expr::i64(i64::MAX)]);
                let (mut checks, ()) = self.capture(|c| c.check_zips(source))?;
                match &mut extents[..] {
                    // Unequal lengths are no fault until one runs out, and the loop may end before that.
                    [count] if !checks.is_empty() => {
                        *count = source
                            .sizes()
                            .into_iter()
                            .fold(count.clone(), |least, size| least.binary(BinaryOp::Min, size))
                    }
                    _ => self.body.block.append(&mut checks),
                }
                let positions: Vec<Local> = extents.iter().map(|_| self.reserve("", Type::I64)).collect();
                let at: Vec<Expr> = positions.iter().map(|position| self.local(*position).load()).collect();
                let mut body = self.branch(|c| {
                    c.element(source, &Position { at: &at, extents: &extents }).and_then(|element| visit(c, element))
                })?;
                for (position, count) in positions.into_iter().zip(extents).rev() {
                    body = vec![Stmt::Counted { label: self.label(), position, count, body }];
                }
                self.body.block.extend(body.into_iter().chain(checks));
                Ok(())
            }
        }
    }

    /// The instance and its arguments, with the slot for its error if it throws.
    fn iterator_call(&mut self, iterator: &Operand) -> Check<(InstanceId, Vec<Expr>, Option<Local>)> {
        let TyKind::Iterator(id) = iterator.ty.kind() else { return self.fail("expected an iterator") };
        let mut args =
            (0..self.instances[id].argument_types.len()).map(|at| self.member_of(iterator.expr.clone(), at)).collect();
        if let Some(key) = self.instances[id]
            .key
            .as_ref()
            .filter(|key| self.instances[id].throws && !self.procedures[key.procedure].is_library)
        {
            self.require_handled(&format!(
                "call to throwing function '{}'",
                self.procedures[key.procedure].ast.name.symbol
            ))?;
        }
        let error = self.instances[id].throws.then(|| self.error_slot(&mut args));
        Ok((id, args, error))
    }

    fn iterate(&mut self, iterator: &Operand, visit: Visit<'_, 'a>) -> Check<()> {
        let (id, args, error) = self.iterator_call(iterator)?;
        let outcome = self.outcome(id)?;
        let lowered = self.outcome_type(outcome)?;
        let index = self.reserve("", lowered);
        // Only an early exit owes this cleanup, which ends the iterator before what it refers to is dropped.
        let (body, _) = self.postponed(FrameKind::Branch, |c| {
            c.on_exit(Cleanup::Code { owner: None, code: vec![Stmt::CursorClose(index)] });
            c.branch(|c| {
                // The index may hand on an object that it was given.
                let may_give =
                    matches!(outcome, Outcome::Value(ty) if ty.management() == Some(crate::types::Management::Owned));
                let is_view = outcome.ty().role() == crate::types::Role::Slice
                    && c.instances[id].return_intent == steeple_syntax::ast::Intent::Ref;
                let index = c.received(outcome, index)?;
                c.follow_resize(id)?;
                visit(
                    c,
                    index.map_operands(&mut |index| {
                        if may_give || is_view { index.with_access(crate::value::Access::Mutable) } else { index }
                    }),
                )
            })
        })?;
        self.emit(Stmt::Iterate { iterator: self.instances[id].function, args, index, body });
        self.follow_resize(id)?;
        error.map_or(Ok(()), |error| self.propagate_if_set(error))
    }

    fn zip_serially(&mut self, members: &[Source], visit: Visit<'_, 'a>) -> Check<()> {
        let followers = members[1..].iter().map(|member| self.follower(member)).collect::<Check<Vec<_>>>()?;
        let count = self.declare("", Type::I64, Some(Expr::i64(0)));
        let count = self.local(count);
        self.run_over(&members[0], Order::SERIAL, &mut |c, first| {
            let at = c.snapshot(count.clone().load());
            c.emit(Stmt::Assign(count.clone(), at.clone().binary(BinaryOp::Add, Expr::i64(1))));
            let rest = followers.iter().map(|follower| c.follow(follower, &at)).collect::<Check<Vec<_>>>()?;
            visit(c, Value::Tuple(std::iter::once(first).chain(rest).collect()))
        })?;
        if self.options.checks.bounds {
            followers.iter().try_for_each(|follower| self.check_exhausted(follower, count.clone().load()))?;
        }
        Ok(())
    }

    fn follower<'s>(&mut self, source: &'s Source) -> Check<Follower<'s>> {
        match source {
            _ if source.is_indexable() => self.check_zips(source).map(|()| Follower::Indexed(source)),
            Source::Zip(members) => {
                Ok(Follower::Zip(members.iter().map(|member| self.follower(member)).collect::<Check<_>>()?))
            }
            Source::Map(lazy, inner) if lazy.filter.is_none() => {
                Ok(Follower::Map(lazy, Box::new(self.follower(inner)?)))
            }
            Source::Map(lazy, _) => {
                let array = self.operand(Value::Lazy(lazy.clone()))?;
                Ok(Follower::Indexed(Box::leak(Box::new(self.source(array.into())?))))
            }
            Source::Iterator(iterator) => {
                let (id, args, error) = self.iterator_call(iterator)?;
                let ty = self.program.types.intern(steeple_ir::TypeKind::Cursor);
                let cursor = self.reserve("", ty);
                self.emit(Stmt::CursorOpen { cursor, iterator: self.instances[id].function, args });
                self.on_exit(Cleanup::Code { owner: None, code: vec![Stmt::CursorClose(cursor)] });
                Ok(Follower::Cursor { cursor, id, error })
            }
            _ => Ok(Follower::Indexed(source)),
        }
    }

    /// Gives whether there was another element, and the local that then holds it.
    fn advance(&mut self, cursor: Local, id: InstanceId, error: Option<Local>) -> Check<(Expr, Local)> {
        let lowered = self.outcome_type(self.outcome(id)?)?;
        let (index, found) = (self.declare("", lowered, None), self.declare("", Type::BOOL, None));
        self.emit(Stmt::CursorNext { cursor, index, found });
        self.follow_resize(id)?;
        error.map_or(Ok(()), |error| self.propagate_if_set(error))?;
        Ok((self.local(found).load(), index))
    }

    fn follow(&mut self, follower: &Follower, at: &Expr) -> Check<Value> {
        match follower {
            Follower::Indexed(source) => {
                if let Some(extents) = source.extents().filter(|_| self.options.checks.bounds) {
                    self.halt_unless(at.clone().binary(BinaryOp::Lt, product(&extents)), UNEQUAL_LENGTHS);
                }
                let at = std::slice::from_ref(at);
                self.element(source, &Position { at, extents: at })
            }
            Follower::Cursor { cursor, id, error } => {
                let (found, index) = self.advance(*cursor, *id, *error)?;
                self.halt_unless(found, UNEQUAL_LENGTHS);
                self.received(self.outcome(*id)?, index)
            }
            Follower::Zip(members) => {
                Ok(Value::Tuple(members.iter().map(|member| self.follow(member, at)).collect::<Check<_>>()?))
            }
            Follower::Map(lazy, inner) => self.follow(inner, at).and_then(|index| (lazy.map)(self, index)),
        }
    }

    fn check_exhausted(&mut self, follower: &Follower, count: Expr) -> Check<()> {
        match follower {
            Follower::Indexed(source) => {
                if let Some(extents) = source.extents() {
                    self.halt_unless(count.binary(BinaryOp::Eq, product(&extents)), UNEQUAL_LENGTHS);
                }
            }
            Follower::Cursor { cursor, id, error } => {
                let (found, _) = self.advance(*cursor, *id, *error)?;
                self.halt_unless(found.unary(UnaryOp::Not), UNEQUAL_LENGTHS);
            }
            Follower::Zip(members) => {
                members.iter().try_for_each(|member| self.check_exhausted(member, count.clone()))?
            }
            Follower::Map(_, inner) => self.check_exhausted(inner, count)?,
        }
        Ok(())
    }
}

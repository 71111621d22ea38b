//! Loop statements, and everything else that iterates: promotion, loop expressions, reductions and scans.

mod inlined;
mod intents;
mod lazy;
mod local_arrays;
mod outlined;
mod reductions;
mod sources;
mod tallies;
mod traversal;
mod unrolled;

pub use inlined::{Consumer, yields};
pub use intents::ReductionObjects;
pub use lazy::Lazy;
pub use reductions::Op;
pub use sources::Source;
use steeple_ir::ParallelKind;
use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, ExprKind, LoopKind};
pub use traversal::Order;

use crate::checker::{Check, Checker};
use crate::names::ScopeKind;
use crate::types::Role;
use crate::value::Value;

const PARALLEL_LOOP: &str = "a parallel loop";

/// What a loop runs over: one value, or several in step.
#[derive(Clone)]
pub struct Iterand {
    pub values: Vec<Value>,
    pub is_zip: bool,
}

impl Checker<'_> {
    pub fn iterand(&mut self, expr: &'static ast::Expr) -> Check<Iterand> {
        let values = match &expr.kind {
            ExprKind::Zip(members) => self.values(members)?,
            _ => vec![self.expr(expr)?],
        };
        // A zip of one thing is that thing.
        let is_zip = values.len() > 1;
        let values = values.into_iter().map(|value| self.hold(value)).collect();
        Ok(Iterand { values, is_zip })
    }

    /// Keeps a value denoting the same thing for as long as a loop runs.
    fn hold(&mut self, value: Value) -> Value {
        value.map_operands(&mut |operand| match operand.ty.role() {
            Role::Range => crate::value::Operand::rvalue(self.snapshot(operand.expr), operand.ty),
            _ => self.pin(operand).borrowed(),
        })
    }

    pub fn iterand_source(&mut self, iterand: &Iterand) -> Check<Source> {
        let mut sources = iterand.values.iter().map(|value| self.source(value.clone())).collect::<Check<Vec<_>>>()?;
        Ok(if iterand.is_zip { Source::Zip(sources) } else { sources.remove(0) })
    }

    pub fn bind_index(&mut self, header: &'static ast::LoopHeader, index: Value) -> Check<()> {
        header.index.as_ref().map_or(Ok(()), |pattern| self.bind_pattern(pattern, index))
    }

    pub fn loop_stmt(
        &mut self,
        name: Option<Symbol>,
        header: &'static ast::LoopHeader,
        body: &'static [ast::Stmt],
    ) -> Check<()> {
        self.require_distinct(header.index.iter().flat_map(crate::names::names_in))?;
        if header.kind == LoopKind::ForParam {
            return self.param_loop(name, header, body);
        }
        let iterand = self.with_tag_if_needed(header);
        let iterand = self.iterand(iterand)?;
        if let Some(rows) = self.heterogeneous_rows(&iterand)? {
            return self.unrolled_loop(name, header, rows.into_iter(), body);
        }
        self.nested(|c| {
            c.copy_outer_scalars(header, body)
                .and_then(|()| c.with_reduction_objects(&header.intents, |c| c.loop_over(name, header, &iterand, body)))
        })
    }

    fn loop_over(
        &mut self,
        name: Option<Symbol>,
        header: &'static ast::LoopHeader,
        iterand: &Iterand,
        body: &'static [ast::Stmt],
    ) -> Check<()> {
        if header.kind != LoopKind::Coforall && self.inlined_loop(header, iterand, body)? {
            return Ok(());
        }
        let source = self.iterand_source(iterand)?;
        let mut iteration = |c: &mut Self, index: Value| {
            c.nested(|c| c.bind_index(header, index).and_then(|()| c.iteration(|c| c.block(body))))
        };
        let kind = match header.kind {
            LoopKind::Coforall => {
                return self.with_group(["_openGroup", "_joinGroup"], |c, group| {
                    c.traverse(&source, Order::SERIAL, &mut |c, index| {
                        let index = header.index.as_ref().map(|pattern| (pattern, index));
                        c.spawn(group, "a 'coforall' loop", &header.intents, body, index)
                    })
                });
            }
            LoopKind::Foreach => ParallelKind::Foreach,
            LoopKind::Forall | LoopKind::Bracket => ParallelKind::Forall,
            _ => return self.breakable(name, |c, _| c.traverse(&source, Order::SERIAL, &mut iteration)),
        };
        // Only a loop that is itself order-independent may take an iterator's `foreach` in any order.
        let is_yielding = self.body.instance.is_some() || !self.body.consumers.is_empty();
        let is_yielding = is_yielding && yields(body);
        let is_serial = is_yielding && self.body.consumers.is_empty() && kind == ParallelKind::Foreach;
        let first_consumer = if is_yielding { 0 } else { usize::MAX };
        self.nested(|c| {
            c.with_tallies(&header.intents, body, |c, intents| {
                c.with_intents(intents, if is_serial { Order::SERIAL } else { Order::of(kind) }, |c, order| {
                    c.scopes[c.scope].kind = ScopeKind::Task;
                    c.forward_to_loop(first_consumer, order, &mut |c, order| {
                        c.breakable(name, |c, _| c.traverse(&source, order, &mut iteration))
                    })
                })
            })
        })
    }
}

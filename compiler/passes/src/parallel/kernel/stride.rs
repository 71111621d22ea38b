//! A thread's loop over every so-many-th iteration.

use steeple_ir::*;

use super::barrier;
use super::interleave::{self, Iteration};
use crate::emit::{Emitter, Operand};
use crate::parallel::parts::{Parts, carry, unflatten, values};

/// Positions advance by adding the stride's own positions, with carries, so no iteration divides.
pub struct Stride<'a> {
    parts: &'a Parts<'a>,
    stride: Expr,
    steps: Vec<Place>,
    positions: Vec<Place>,
    /// The iteration's number in row order.
    flat: Place,
}

impl<'a> Stride<'a> {
    pub fn new(e: &mut Emitter, parts: &'a Parts, first: &Expr, stride: &Expr) -> Stride<'a> {
        let stride = e.bind(stride);
        let (steps, positions) = (unflatten(e, &stride, &parts.extents), unflatten(e, first, &parts.extents));
        let flat = if let [only] = &positions[..] { only.clone() } else { e.variable(first) };
        Stride { parts, stride, steps, positions, flat }
    }

    /// Returns the positions that it leaves.
    fn advance(&self, e: &mut Emitter) -> Vec<Expr> {
        let Stride { positions, flat, .. } = self;
        let current = positions.iter().map(|position| e.bind(position)).collect();
        positions.iter().zip(&self.steps).for_each(|(position, step)| e.assign(position, position.plus(step)));
        carry(e, positions, &self.parts.extents);
        if positions.len() > 1 {
            e.assign(flat, flat.plus(&self.stride));
        }
        current
    }

    /// Takes `batch` iterations at a time, for as long as there are so many.
    pub fn run(&self, e: &mut Emitter, batch: i64) {
        if batch > 1 {
            let limit = e.bind(self.parts.total.minus(self.stride.times(batch - 1)));
            e.repeat_while(self.flat.below(limit), |e| {
                let positions: Vec<_> = (0..batch).map(|_| self.advance(e)).collect();
                interleave::run_at(e, self.parts.parallel, &positions);
            });
        }
        e.repeat_while(self.flat.below(&self.parts.total), |e| {
            self.parts.iterate(e, &values(&self.positions));
            self.advance(e);
        });
    }

    /// Fills the last batch by repeating an iteration, rather than wait for the rest one by one. For a loop with one
    /// axis and no effects.
    pub fn run_padded(&self, e: &mut Emitter, batch: i64) {
        let Parts { parallel, total, .. } = self.parts;
        e.repeat_while(self.flat.below(total), |e| {
            // A lane's stride is small, so the steps within a batch need only 32 bits.
            let (first, stride) = (e.bind(&self.flat), self.stride.to(Type::U32));
            let left = e.bind(total.minus(&first).at_most(i64::from(i32::MAX)).to(Type::U32));
            let iteration = |turn| {
                let is_repeated = (turn > 0).then(|| e.bind(stride.times(turn).below(&left).negated()));
                let step = is_repeated
                    .as_ref()
                    .map_or(0.expr(), |test| test.choose(Expr::int(0, Type::U32), stride.times(turn)).to(Type::I64));
                Iteration { is_repeated, ..Iteration::new(e, &parallel.axes, &[first.plus(step)]) }
            };
            let mut iterations: Vec<_> = (0..batch).map(iteration).collect();
            interleave::run(e, &parallel.body, &mut iterations);
            e.assign(&self.flat, first.plus(stride.times(batch).to(Type::I64)));
        });
    }

    /// A block's threads take each turn together, so that one turn's shared memory outlasts it.
    pub fn run_in_step(&self, e: &mut Emitter, thread: &Expr) {
        let total = &self.parts.total;
        e.repeat_while(self.flat.minus(thread.to(Type::I64)).below(total), |e| {
            e.when(self.flat.below(total), |e| self.parts.iterate(e, &values(&self.positions)));
            barrier(e);
            self.advance(e);
        });
    }
}

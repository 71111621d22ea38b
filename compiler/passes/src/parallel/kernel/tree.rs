//! Folds a value from each thread of a block of any size, by shuffles or in shared memory.

use steeple_ir::*;

use super::{Thread, WARP, barrier, keep_loads_above, shared_memory, shuffle};
use crate::emit::{Emitter, Operand};
use crate::parallel::access::holds_pointers;
use crate::parallel::parts::Parts;

/// The shared memory that the folding takes, leaving the rest to the loop's body.
const SHARED_BYTES: u64 = 12 * 1024;

/// The largest state that passes between lanes.
const SHUFFLED_BYTES: u64 = 64;

const LOADS_IN_FLIGHT: i64 = 4;

pub fn can_shuffle(types: &Types, state: Type) -> bool {
    types.size(state) <= SHUFFLED_BYTES && !holds_pointers(types, state)
}

pub struct Tree<'a> {
    parts: &'a Parts<'a>,
    pub thread: &'a Thread,
    slots: Expr,
    capacity: u64,
    /// The most warps in a block, if it has only whole ones and the state can pass between lanes.
    warps: Option<u32>,
}

impl<'a> Tree<'a> {
    /// For blocks of at most `most_threads`.
    pub fn new(e: &mut Emitter, parts: &'a Parts, thread: &'a Thread, most_threads: u32, whole_warps: bool) -> Self {
        let capacity = (SHARED_BYTES / e.types().size(parts.state).max(1)).clamp(1, most_threads.into());
        let warps = (whole_warps && can_shuffle(e.types(), parts.state)).then(|| most_threads / WARP as u32);
        let capacity = warps.map_or(capacity, u64::from);
        Tree { parts, thread, slots: shared_memory(e, parts.state, capacity), capacity, warps }
    }

    /// What the first thread reads after a fold.
    pub fn total(&self, e: &Emitter) -> Place {
        e.at(&self.slots, 0)
    }

    /// Folds a `U32` number of states that are in memory.
    pub fn fold_stored(&self, e: &mut Emitter, stored: &Expr, count: &Expr) {
        let (Tree { parts, thread, .. }, in_flight) = (self, if self.warps.is_some() { LOADS_IN_FLIGHT } else { 1 });
        let (state, first) = (parts.identity(e), e.variable(&thread.index));
        e.repeat_while(first.below(count), |e| {
            let at = |turn| first.plus(thread.block_size.times(turn));
            let loaded: Vec<_> =
                (0..in_flight).map(|turn| e.variable(e.at(stored, at(turn).at_most(count.minus(1))))).collect();
            keep_loads_above(e);
            for (turn, loaded) in (0..).zip(&loaded) {
                e.when(at(turn).below(count), |e| parts.combine(e, &state, loaded));
            }
            e.assign(&first, at(in_flight));
        });
        self.fold(e, &state);
    }

    /// Gives the first of each so many lanes the fold of their states.
    fn fold_lanes(&self, e: &mut Emitter, state: &Place, lanes: u32) {
        let warp = e.intrinsic(Intrinsic::WarpSize, Vec::new(), Type::U32);
        for round in (0..lanes.ilog2()).rev() {
            let other = e.variable(state);
            shuffle(e, &other, &self.thread.index.modulo(&warp).op(BinaryOp::Xor, 1 << round));
            self.parts.combine(e, state, &other);
        }
    }

    pub fn fold(&self, e: &mut Emitter, state: &Place) {
        let Thread { index, block_size, .. } = self.thread;
        let own = e.at(&self.slots, index);
        if let Some(warps) = self.warps {
            self.fold_lanes(e, state, WARP as u32);
            e.when(index.modulo(WARP).equals(0), |e| e.assign(&e.at(&self.slots, index.over(WARP)), state));
            barrier(e);
            return e.when(index.below(WARP), |e| {
                let total = self.parts.identity(e);
                e.when(index.below(block_size.over(WARP)), |e| e.assign(&total, &own));
                self.fold_lanes(e, &total, warps.next_power_of_two());
                e.when(index.equals(0), |e| e.assign(&own, &total));
            });
        }
        // Each round halves the values that are left. Where slots are scarce, it takes as many as there are slots.
        let left = e.variable(block_size);
        e.repeat_while(left.above(1), |e| {
            let senders = e.bind(left.over(2).at_most(self.capacity as i64));
            e.assign(&left, left.minus(&senders));
            e.when(index.minus(&left).below(&senders), |e| e.assign(&e.at(&self.slots, index.minus(&left)), state));
            barrier(e);
            e.when(index.below(&senders), |e| self.parts.combine(e, state, &own));
            barrier(e);
        });
        e.when(index.equals(0), |e| e.assign(&own, state));
    }
}

//! Reductions in one launch. A grid that fills the device strides over the iterations, each block folds its threads'
//! accumulators, and the block that finishes last folds the blocks'. The order depends on the grid alone.

use steeple_ir::visit::{any_stmt, walk_nodes};
use steeple_ir::*;

use super::{Builder, MAX_THREADS, SHARED_BYTES, Scratch, Thread, ask, barrier, resident_blocks, shared_memory};
use crate::emit::{Emitter, Operand};
use crate::parallel::parts::{Parts, carry, unflatten, values};

/// How many iterations of a short body a thread has in flight, and the most nodes that such a body has.
const UNROLL: i64 = 4;
const SHORT_BODY: usize = 200;

pub(super) fn run(e: &mut Emitter, builder: &mut Builder) {
    let parts = &builder.parts;
    let scratch = Scratch::declare(e, parts.state);
    let pointer = e.reference(parts.state);
    let is_awaited = parts.parallel.conclusion.is_empty();
    let mailbox = e.runtime("steeple_mailbox", vec![e.size_of(parts.state)], pointer);
    let body = e.nested(|e| {
        let thread = Thread::query(e, 0);
        let blocks = ask(e, Intrinsic::GridSize, 0);
        let cooperative = builder.captures.effects.cooperative;
        let state = parts.run_task(e, |e| stride_over_iterations(e, parts, &thread, &blocks, cooperative));
        let state = e.variable(state);

        let most_threads = builder.launch_bound().unwrap_or(MAX_THREADS);
        let capacity = (SHARED_BYTES / e.types().size(parts.state).max(1)).clamp(1, most_threads.into());
        let tree = Tree { parts, thread: &thread, slots: shared_memory(e, parts.state, capacity), capacity };
        let (total, is_leader) = (e.at(&tree.slots, 0), thread.index.equals(0));
        let partials = scratch.partials(e);
        let tickets = scratch.base.to(e.reference(Type::U32));
        let is_last = shared_memory(e, Type::BOOL, 1);

        tree.fold(e, &state);
        e.when(&is_leader, |e| {
            e.assign(&e.at(&partials, &thread.block), &total);
            e.intrinsic(Intrinsic::Fence, Vec::new(), Type::VOID);
            let ticket = e.intrinsic(Intrinsic::AtomicAdd, vec![tickets.clone(), Expr::int(1, Type::U32)], Type::U32);
            e.intrinsic(Intrinsic::Fence, Vec::new(), Type::VOID);
            e.assign(&e.deref(&is_last), ticket.equals(blocks.minus(1)));
        });
        barrier(e);
        e.when(e.deref(&is_last), |e| {
            let (state, block) = (parts.identity(e), e.variable(&thread.index));
            e.repeat_while(block.below(&blocks), |e| {
                parts.combine(e, &state, &e.at(&partials, &block));
                e.assign(&block, block.plus(&thread.block_size));
            });
            tree.fold(e, &state);
            e.when(&is_leader, |e| {
                if is_awaited {
                    e.assign(&e.deref(&mailbox), &total)
                } else {
                    parts.deliver(e, &total)
                }
                e.assign(&e.deref(&tickets), 0);
            });
        });
    });
    let (kernel, threads) = builder.outline(e, &body);
    let blocks = resident_blocks(e, &kernel, &threads, parts.total.over_up(&threads));
    scratch.allocate(e, &blocks);
    builder.launch(e, &kernel, [blocks.times(&threads), 1.expr(), 1.expr()], &threads, true);
    if is_awaited {
        e.runtime("steeple_wait", Vec::new(), Type::VOID);
        builder.parts.deliver(e, &e.deref(mailbox));
    }
}

fn is_short(body: &Block) -> bool {
    let mut nodes = 0;
    walk_nodes(body, &mut |_| nodes += 1);
    nodes <= SHORT_BODY && !any_stmt(body, &mut |stmt| matches!(stmt, Stmt::Loop(..) | Stmt::Counted { .. }))
}

/// Positions advance by adding the stride's own positions, with carries, so no iteration divides.
fn stride_over_iterations(e: &mut Emitter, parts: &Parts, thread: &Thread, blocks: &Expr, cooperative: bool) {
    let stride = e.bind(blocks.times(&thread.block_size).to(Type::I64));
    let steps = unflatten(e, &stride, &parts.extents);
    let positions = unflatten(e, thread.number(), &parts.extents);
    let flat = if let [only] = &positions[..] { only.clone() } else { e.variable(thread.number()) };
    let iterate = |e: &mut Emitter| parts.iterate(e, &values(&positions));
    let advance = |e: &mut Emitter| {
        positions.iter().zip(&steps).for_each(|(position, step)| e.assign(position, position.plus(step)));
        carry(e, &positions, &parts.extents);
        if positions.len() > 1 {
            e.assign(&flat, flat.plus(&stride));
        }
    };
    if cooperative {
        // A block's threads take each turn together, so that one turn's shared memory outlasts it.
        return e.repeat_while(flat.minus(thread.index.to(Type::I64)).below(&parts.total), |e| {
            e.when(flat.below(&parts.total), iterate);
            barrier(e);
            advance(e);
        });
    }
    for turns in is_short(&parts.parallel.body).then_some(UNROLL).into_iter().chain([1]) {
        let limit = e.bind(parts.total.minus(stride.times(turns - 1)));
        e.repeat_while(flat.below(limit), |e| {
            for _ in 0..turns {
                iterate(e);
                advance(e);
            }
        });
    }
}

/// Folds a value from each thread of a block of any size, in shared memory.
struct Tree<'a> {
    parts: &'a Parts<'a>,
    thread: &'a Thread,
    slots: Expr,
    capacity: u64,
}

impl Tree<'_> {
    /// Leaves the result in the first slot.
    fn fold(&self, e: &mut Emitter, state: &Place) {
        let Thread { index, block_size, .. } = self.thread;
        let own = e.at(&self.slots, index);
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

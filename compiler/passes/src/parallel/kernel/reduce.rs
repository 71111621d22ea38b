//! Reductions in one launch. A grid that fills the device strides over the iterations, each block folds its threads'
//! accumulators, and the block that finishes last folds the blocks'. The order depends on the grid alone.
//!
//! Long-lived blocks drift apart, and memory is slow to take stores from them. So a large loop that mostly updates
//! arrays gets a block for each batch, and a second launch to fold them, which spares each block a fence.

use steeple_ir::*;

use super::interleave::streamed_bytes;
use super::stride::Stride;
use super::survey::{Survey, Use};
use super::tree::Tree;
use super::{
    Builder, MAX_THREADS, PLANNED_THREADS, Scratch, Thread, WARP, ask, barrier, resident_blocks, shared_memory,
};
use crate::emit::{Emitter, Operand};
use crate::parallel::outline::Closure;
use crate::parallel::parts::Parts;

/// How many times the resident blocks a loop that updates arrays must need to get more, and how many it may get.
const SHORT_LIVED_WAVES: [i64; 2] = [8, 32];

pub fn mostly_updates(e: &Emitter, survey: &Survey) -> bool {
    let [loaded, stored] = [Use::Load, Use::Store].map(|kind| streamed_bytes(e, survey, kind));
    let is_loaded_first = |region| survey.accesses_of(region).next().is_some_and(|first| first.kind == Use::Load);
    let mut stores = survey.accesses.iter().filter(|access| access.kind == Use::Store);
    let updates = stores.any(|store| is_loaded_first(store.address.region) && store.address.moves());
    updates && 2 * stored >= loaded
}

/// How many iterations of a short body a thread should have in flight.
pub fn wanted_batch(e: &Emitter, survey: &Survey, block_size: Option<i64>) -> i64 {
    match streamed_bytes(e, survey, Use::Load) {
        1..=4 => 8,
        // More would take so many registers that a multiprocessor held one of the largest blocks, not two.
        16.. if block_size > Some(i64::from(MAX_THREADS / 2)) => 2,
        _ => 4,
    }
}

/// Also runs a loop with no accumulators, whose every thread must run `start` and `finish`.
pub(super) fn run(e: &mut Emitter, builder: &mut Builder, batch: i64, mostly_updates: bool) {
    builder.threads.get_or_insert(i64::from(PLANNED_THREADS).expr());
    let parts = &builder.parts;
    if !parts.has_state() {
        let body = e.nested(|e| _ = run_thread(e, builder, batch));
        let (kernel, threads, blocks) = outline(e, builder, &body);
        return builder.launch(e, &kernel, [blocks.times(&threads), 1.expr(), 1.expr()], &threads, true);
    }
    let scratch = Scratch::declare(e, parts.state);
    let pointer = e.reference(parts.state);
    let is_awaited = parts.parallel.conclusion.is_empty();
    let mailbox = e.runtime("steeple_mailbox", vec![e.size_of(parts.state)], pointer);
    let folds_later = mostly_updates.then(|| e.variable(Expr::bool(false)));
    let conclude = |e: &mut Emitter, parts: &Parts, tree: &Tree, blocks: &Expr| {
        let partials = scratch.partials(e);
        tree.fold_stored(e, &partials, blocks);
        e.when(tree.thread.index.equals(0), |e| {
            let total = tree.total(e);
            if is_awaited { e.assign(&e.deref(&mailbox), &total) } else { parts.deliver(e, &total) }
        });
    };
    let body = e.nested(|e| {
        let (thread, blocks, state) = run_thread(e, builder, batch);
        let (state, tree) = (e.variable(state), tree_for(e, builder, &thread));
        let (partials, tickets) = (scratch.partials(e), scratch.base.to(e.reference(Type::U32)));
        let is_last = shared_memory(e, Type::BOOL, 1);

        tree.fold(e, &state);
        e.when(thread.index.equals(0), |e| e.assign(&e.at(&partials, &thread.block), tree.total(e)));
        e.when(folds_later.as_ref().map_or(Expr::bool(true), |later| later.negated()), |e| {
            e.when(thread.index.equals(0), |e| {
                e.intrinsic(Intrinsic::Fence, Vec::new(), Type::VOID);
                let operands = vec![tickets.clone(), Expr::int(1, Type::U32)];
                let ticket = e.intrinsic(Intrinsic::AtomicAdd, operands, Type::U32);
                e.intrinsic(Intrinsic::Fence, Vec::new(), Type::VOID);
                e.assign(&e.deref(&is_last), ticket.equals(blocks.minus(1)));
            });
            barrier(e);
            e.when(e.deref(&is_last), |e| {
                conclude(e, &builder.parts, &tree, &blocks);
                e.when(thread.index.equals(0), |e| e.assign(&e.deref(&tickets), 0));
            });
        });
    });
    let (kernel, threads, mut blocks) = outline(e, builder, &body);
    if let Some(folds_later) = &folds_later {
        let ([least, most], wanted) = (SHORT_LIVED_WAVES, builder.parts.total.over_up(threads.times(batch)));
        e.assign(folds_later, wanted.above(blocks.times(least)));
        blocks = e.bind(folds_later.choose(wanted.at_most(blocks.times(most)), &blocks));
    }
    scratch.allocate(e, &blocks);
    builder.launch(e, &kernel, [blocks.times(&threads), 1.expr(), 1.expr()], &threads, true);
    if let Some(folds_later) = folds_later {
        builder.name += "fold";
        builder.cooperate(MAX_THREADS.into());
        let body = e.nested(|e| {
            let thread = Thread::query(e, 0);
            let tree = tree_for(e, builder, &thread);
            conclude(e, &builder.parts, &tree, &blocks.to(Type::U32));
        });
        let (kernel, threads) = builder.outline(e, &body);
        e.when(folds_later, |e| builder.launch(e, &kernel, [threads.clone(), 1.expr(), 1.expr()], &threads, false));
    }
    if is_awaited {
        e.runtime("steeple_wait", Vec::new(), Type::VOID);
        builder.parts.deliver(e, &e.deref(mailbox));
    }
}

/// Returns the thread, the number of blocks, and the thread's accumulators.
fn run_thread(e: &mut Emitter, builder: &Builder, batch: i64) -> (Thread, Expr, Expr) {
    let (thread, blocks) = (Thread::query(e, 0), ask(e, Intrinsic::GridSize, 0));
    let state = builder.parts.run_task(e, |e| {
        let stride = Stride::new(e, &builder.parts, &thread.number(), &blocks.times(&thread.block_size).to(Type::I64));
        if builder.captures.effects.cooperative { stride.run_in_step(e, &thread.index) } else { stride.run(e, batch) }
    });
    (thread, blocks, state)
}

/// Returns the kernel, its block size and the number of blocks.
fn outline(e: &mut Emitter, builder: &Builder, body: &Block) -> (Closure, Expr, Expr) {
    let (kernel, threads) = builder.outline(e, body);
    let blocks = resident_blocks(e, &kernel, &threads, builder.parts.total.over_up(&threads));
    (kernel, threads, blocks)
}

fn tree_for<'a>(e: &mut Emitter, builder: &'a Builder, thread: &'a Thread) -> Tree<'a> {
    let has_whole_warps = builder.team_size.is_some()
        || builder.threads.as_ref().and_then(Expr::as_int).is_some_and(|size| size % WARP == 0);
    Tree::new(e, &builder.parts, thread, builder.launch_bound().unwrap_or(MAX_THREADS), has_whole_warps)
}

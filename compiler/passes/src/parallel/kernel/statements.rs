//! Small questions about the statements of a loop's body, and small rewrites, that several schedules share.

use std::{mem, slice};

use rustc_hash::FxHashSet;
use steeple_ir::visit::{NodeMut, Role, any_stmt, own_labels, walk_nodes, walk_stmts, walk_stmts_mut};
use steeple_ir::*;

use crate::emit::Emitter;
use crate::parallel::access::Definitions;
use crate::parallel::outline::free_locals;
use crate::parallel::serial;
use crate::simplify;

/// The number of expressions and places.
pub fn size(block: &[Stmt]) -> usize {
    let mut nodes = 0;
    walk_nodes(block, &mut |_| nodes += 1);
    nodes
}

pub fn has_loops(block: &[Stmt]) -> bool {
    any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Loop(..) | Stmt::Counted { .. } | Stmt::Parallel(_)))
}

/// Whether the block always ends the program.
pub fn halts(block: &[Stmt]) -> bool {
    matches!(block.last(), Some(Stmt::Halt { .. } | Stmt::Unreachable)) && !breaks_out(block)
}

pub fn breaks_out(block: &[Stmt]) -> bool {
    let own = own_labels(block);
    any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Break(label) if !own.contains(label)))
}

/// Whether control may fail to reach the end.
pub fn block_may_leave(block: &[Stmt]) -> bool {
    let mut may_halt = |stmt: &Stmt| match stmt {
        Stmt::Call { callee: Callee::Intrinsic(intrinsic), .. } => *intrinsic == Intrinsic::Trap,
        _ => matches!(stmt, Stmt::Halt { .. } | Stmt::Unreachable | Stmt::Call { .. }),
    };
    any_stmt(block, &mut may_halt) || breaks_out(block)
}

pub fn may_leave(stmt: &Stmt) -> bool {
    block_may_leave(slice::from_ref(stmt))
}

/// Whether the block does more than set locals and halt.
pub fn has_effects(block: &[Stmt]) -> bool {
    block.iter().any(|stmt| match stmt {
        Stmt::Assign(place, _) => place.root_local().is_none(),
        Stmt::Call { .. } | Stmt::Print(_) => true,
        _ => {
            let mut found = false;
            stmt.for_each_block(|inner| found |= !halts(inner) && has_effects(inner));
            found
        }
    })
}

/// The locals that a block assigns and does not declare.
pub fn assigned_outside(block: &[Stmt]) -> FxHashSet<Local> {
    let (mut declared, mut assigned) = (FxHashSet::default(), FxHashSet::default());
    walk_stmts(block, &mut |stmt| {
        if let Stmt::Assign(place, _) = stmt {
            assigned.extend(place.root_local());
        }
        stmt.for_each_local(|&local, role| match role {
            Role::Declared => _ = declared.insert(local),
            Role::Written => _ = assigned.insert(local),
            Role::Read => {}
        });
    });
    &assigned - &declared
}

/// Passes each expression and place of a block to `replace`, children first.
pub fn rewrite_nodes(block: &mut [Stmt], replace: &mut impl FnMut(NodeMut)) {
    walk_stmts_mut(block, &mut |stmt| stmt.for_each_operand_mut(|node| node.walk_up(replace)));
}

/// Applies a function to each block of a loop.
pub fn edit_blocks(parallel: Parallel, edit: impl FnMut(&mut Block)) -> Parallel {
    let mut stmt = Stmt::Parallel(Box::new(parallel));
    stmt.for_each_block_mut(edit);
    let Stmt::Parallel(parallel) = stmt else { unreachable!("the statement is still a loop") };
    *parallel
}

/// Breaks up the records that the body kept whole only for the views of its slices, so that the survey can follow
/// their members.
pub fn simplify_body(e: &mut Emitter, parallel: &mut Parallel) {
    let is_aggregate = |local: &Local| matches!(e.types().kind(e.place(*local).ty), TypeKind::Struct(_));
    if !any_stmt(&parallel.body, &mut |stmt| matches!(stmt, Stmt::Let(local, _) if is_aggregate(local))) {
        return;
    }
    let of_task = Definitions::of(e.types(), &parallel.start).declared;
    let assigned = assigned_outside(&parallel.body);
    let is_accumulator = |local: &Local| parallel.reductions.iter().any(|fold| fold.accumulator == *local);
    let (variables, params): (Vec<_>, Vec<_>) = (free_locals(e.types(), &parallel.body).into_iter())
        .partition(|local| of_task.contains(local) || assigned.contains(local) || is_accumulator(local));
    // The simplifier leaves a local alone if its address is taken.
    let args = variables.into_iter().map(|local| e.address(&e.place(local))).collect();
    let mut body = vec![Stmt::Call { result: None, callee: Callee::Intrinsic(Intrinsic::Fence), args }];
    body.append(&mut parallel.body);
    let own = (mem::replace(&mut e.function.params, params), mem::replace(&mut e.function.body, body));
    simplify::function(&mut e.function, &e.program.types);
    e.function.params = own.0;
    parallel.body = mem::replace(&mut e.function.body, own.1).split_off(1);
}

/// The loop, with every parallel loop inside it made serial.
pub fn serialised(e: &mut Emitter, parallel: Parallel) -> Parallel {
    edit_blocks(parallel, |block| *block = serial::run_loops(e, mem::take(block)))
}

//! Gives each outermost serial loop of a very large function a function of its own.
//!
//! LLVM's time grows with the square of a function that has many loops. What remains has none, so it is not optimised,
//! and the loops compile side by side. Assumes low-level IR of the host.

use std::{mem, slice};

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Node, NodeMut, own_labels, walk_nodes};
use steeple_ir::*;

use crate::calls::size;
use crate::emit::{Emitter, Operand};
use crate::parallel::access::Definitions;
use crate::parallel::kernel::statements::{assigned_outside, rewrite_nodes};
use crate::parallel::outline::{Closure, free_locals, localise_results};
use crate::{Options, Rewrite};

/// In the units of `calls::size`.
const LARGE_SIZE: usize = 20_000;

pub fn outline_loops(e: &mut Emitter, id: FunctionId, options: &Options) {
    if size(&e.program.functions[id].body) < LARGE_SIZE {
        return;
    }
    e.rebuild(id, |e, body| {
        let mut addressed = FxHashSet::default();
        walk_nodes(&body, &mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Address(place), .. }) = node {
                addressed.extend(place.root_local());
            }
        });
        block(e, body, &addressed, options);
    });
}

fn block(e: &mut Emitter, statements: Block, addressed: &FxHashSet<Local>, options: &Options) {
    for mut stmt in statements {
        if matches!(stmt, Stmt::Loop(..) | Stmt::Counted { .. }) && options.permits(Rewrite::HostOutlining) {
            let (body, exits) = with_one_exit(e, stmt);
            call_outlined(e, body, addressed);
            e.extend(exits);
        } else {
            stmt.for_each_block_mut(|inner| *inner = e.nested(|e| block(e, mem::take(inner), addressed, options)));
            e.push(stmt);
        }
    }
}

/// The loop, noting each break or return that would leave it, and the statements that then make it.
fn with_one_exit(e: &mut Emitter, stmt: Stmt) -> (Block, Block) {
    let own_labels = own_labels(slice::from_ref(&stmt));
    let (done, taken, mut exits) = (e.function.add_label(), e.variable(0), Vec::new());
    let result = (e.function.result != Type::VOID).then(|| e.declare(e.function.result));
    let body = e.nested(|e| {
        e.rewrite(vec![stmt], &mut |e, stmt| {
            let exit = match (stmt, &result) {
                (Stmt::Break(label), _) if !own_labels.contains(&label) => Stmt::Break(label),
                (Stmt::Return(Some(value)), Some(result)) => {
                    e.assign(result, value);
                    Stmt::Return(Some(result.expr()))
                }
                (Stmt::Return(value), _) => {
                    value.into_iter().for_each(|value| _ = e.define(value));
                    Stmt::Return(None)
                }
                (stmt, _) => return e.push(stmt),
            };
            let index = exits.iter().position(|known| *known == exit).unwrap_or(exits.len());
            exits.extend((index == exits.len()).then_some(exit));
            e.assign(&taken, index as i64 + 1);
            e.push(Stmt::Break(done));
        });
    });
    let exits =
        e.nested(|e| (1..).zip(exits).for_each(|(number, exit)| e.when(taken.equals(number), |e| e.push(exit))));
    (vec![Stmt::Block(done, body)], exits)
}

/// A variable that has no other name is copied in and out, so that the loop can keep it in a register.
fn call_outlined(e: &mut Emitter, mut body: Block, addressed: &FxHashSet<Local>) {
    let declared = Definitions::of(e.types(), &body).declared;
    localise_results(e, &mut body, &declared);
    let (assigned, mut places) = (assigned_outside(&body), FxHashMap::default());
    let (mut before, mut after) = (Block::new(), Block::new());
    for local in free_locals(e.types(), &body) {
        if addressed.contains(&local) || assigned.contains(&local) {
            let address = e.address(&e.place(local));
            let pointer = e.bind(address);
            let mut place = e.deref(pointer);
            if !addressed.contains(&local) {
                let copy = e.function.add_local("", place.ty);
                before.push(Stmt::Let(copy, Some(place.expr())));
                after.push(Stmt::Assign(mem::replace(&mut place, e.place(copy)), e.place(copy).load()));
            }
            places.insert(local, place);
        }
    }
    rewrite_nodes(&mut body, &mut |node| {
        if let NodeMut::Place(place) = node
            && let PlaceKind::Local(local) = place.kind
            && let Some(replacement) = places.get(&local)
        {
            *place = replacement.clone();
        }
    });
    let function = e.blank(format!("{}.serial", e.function.name), Linkage::Internal);
    Closure::new(e, function, &[before, body, after].concat(), &[], &[]).call(e);
}

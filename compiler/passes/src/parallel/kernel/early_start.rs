//! Lets a kernel be launched while the one before it still runs: its threads work out their places, and then wait for
//! that one before they touch memory.

use std::slice;

use steeple_ir::visit::{Node, any_stmt, walk_nodes};
use steeple_ir::*;

use crate::parallel::access::pointer_kind;
use crate::{Options, Rewrite};

pub fn allow(types: &Types, options: &Options, body: &mut Block) {
    // A load from memory that is promised to be constant may be moved above the wait.
    let mut has_constant_loads = false;
    walk_nodes(body, &mut |node| {
        if let Node::Expr(pointer) = node {
            let kind = pointer_kind(types, pointer.ty);
            has_constant_loads |= matches!(kind, Some(PointerKind::Proven { is_constant: true, .. }));
        }
    });
    if !has_constant_loads && options.permits(Rewrite::EarlyStarts) {
        // Under no condition, so that the kernel cannot end before the one before it.
        let at = body.iter().position(|stmt| !is_private(stmt)).unwrap_or(body.len());
        body.insert(at, Stmt::Call { result: None, callee: Callee::Intrinsic(Intrinsic::AwaitEarlier), args: vec![] });
    }
}

fn reaches_memory(node: Node) -> bool {
    node.any(&mut |node| matches!(node, Node::Place(place) if place.root_local().is_none()))
}

/// Whether the statement only sets locals.
fn is_private(stmt: &Stmt) -> bool {
    use Intrinsic::*;
    !any_stmt(slice::from_ref(stmt), &mut |stmt| {
        let mut is_public = match stmt {
            Stmt::Let(..) | Stmt::Assign(..) | Stmt::If { .. } | Stmt::Line(_) => false,
            Stmt::Call { callee: Callee::Intrinsic(intrinsic), .. } => {
                !matches!(intrinsic, ThreadIndex | BlockIndex | BlockSize | GridSize | WarpSize | SharedMemory)
            }
            _ => true,
        };
        stmt.for_each_operand(|node| is_public |= reaches_memory(node));
        is_public
    })
}

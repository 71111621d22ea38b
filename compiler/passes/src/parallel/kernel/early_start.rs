//! Lets a kernel be launched while the one before it still runs: its threads work out their places, and then wait for
//! that one before they touch memory.
//!
//! It is for the loops that a pass has scheduled. The wait doubles the time of some others, and their constant loads
//! might be moved above it.

use std::slice;

use steeple_ir::visit::{Node, any_stmt};
use steeple_ir::*;

/// The wait is under no condition, so that the kernel cannot end before the one before it.
pub fn allow(body: &mut Block) {
    let at = body.iter().position(|stmt| !is_private(stmt)).unwrap_or(body.len());
    body.insert(at, Stmt::Call { result: None, callee: Callee::Intrinsic(Intrinsic::AwaitEarlier), args: vec![] });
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

//! Specialises code for the host or for a device.

use std::mem;

use rustc_hash::FxHashMap;
use steeple_ir::visit::{Node, NodeMut, walk_nodes};
use steeple_ir::*;

use super::access::Definitions;
use crate::emit::Emitter;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Host,
    Device,
}

pub fn depends_on_side(block: &[Stmt]) -> bool {
    let mut found = false;
    walk_nodes(block, &mut |node| found |= matches!(node, Node::Expr(Expr { kind: ExprKind::InKernel, .. })));
    found
}

/// Folds `InKernel`, and drops the code that this side cannot reach. For the host, parallel loops are left alone,
/// since they may yet become kernels.
pub fn specialise(types: &Types, block: &mut Block, side: Side) {
    if depends_on_side(block) {
        Folder { side, definitions: Definitions::of(types, block), known: FxHashMap::default() }.block(block);
    }
}

struct Folder {
    side: Side,
    definitions: Definitions,
    known: FxHashMap<Local, Expr>,
}

impl Folder {
    fn block(&mut self, block: &mut Block) {
        let mut pending = mem::take(block);
        pending.reverse();
        while let Some(mut stmt) = pending.pop() {
            stmt.for_each_operand_mut(|node| node.walk_up(&mut |node| self.fold(node)));
            match &mut stmt {
                Stmt::If { condition, then, otherwise } if let Some(truth) = condition.as_int() => {
                    pending.extend(mem::take(if truth != 0 { then } else { otherwise }).into_iter().rev());
                    continue;
                }
                Stmt::Let(local, Some(value)) | Stmt::Assign(Place { kind: PlaceKind::Local(local), .. }, value)
                    if value.ty == Type::BOOL && value.as_int().is_some() =>
                {
                    if self.definitions.declared.contains(local) && self.definitions.is_fixed(*local) {
                        self.known.insert(*local, value.clone());
                    }
                }
                Stmt::Break(_) | Stmt::Return(_) | Stmt::Halt { .. } | Stmt::Unreachable => pending.clear(),
                Stmt::Parallel(_) if self.side == Side::Host => {}
                _ => stmt.for_each_block_mut(|inner| self.block(inner)),
            }
            block.push(stmt);
        }
    }

    fn fold(&self, node: NodeMut) {
        let NodeMut::Expr(expr) = node else { return };
        let is_bool = expr.ty == Type::BOOL;
        *expr = match &expr.kind {
            ExprKind::InKernel => Expr::bool(self.side == Side::Device),
            ExprKind::Load(place) if let Some(value) = place.root_local().and_then(|at| self.known.get(&at)) => {
                value.clone()
            }
            ExprKind::Unary(UnaryOp::Not, operand) if is_bool && let Some(truth) = operand.as_int() => {
                Expr::bool(truth == 0)
            }
            ExprKind::Select(condition, first, second) if let Some(truth) = condition.as_int() => {
                Expr::clone(if truth != 0 { first } else { second })
            }
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) if is_bool => {
                let (constant, other) = if left.as_int().is_some() { (left, right) } else { (right, left) };
                let Some(truth) = constant.as_int() else { return };
                Expr::clone(if (truth != 0) == (*op == BinaryOp::Or) { constant } else { other })
            }
            _ => return,
        };
    }
}

/// Emits a statement for the host, which stands for a block of one thread.
pub fn emit_for_host(e: &mut Emitter, stmt: Stmt) {
    let Stmt::Call { result, callee: Callee::Intrinsic(intrinsic), .. } = stmt else { return e.push(stmt) };
    let answer = match intrinsic {
        _ if !intrinsic.is_kernel_only() => return e.push(stmt),
        Intrinsic::Barrier | Intrinsic::WarpBarrier | Intrinsic::KeepLoadsAbove => return,
        Intrinsic::ThreadIndex | Intrinsic::BlockIndex => 0,
        Intrinsic::BlockSize | Intrinsic::GridSize | Intrinsic::WarpSize => 1,
        _ => {
            let operation = intrinsic.to_string().replace('_', " ");
            return e.halt(&Expr::site(e.function.site), format!("'{operation}' is only available in a GPU kernel"));
        }
    };
    if let Some(result) = result {
        e.assign(&e.place(result), answer);
    }
}

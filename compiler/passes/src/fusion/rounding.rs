//! Keeps the rounding that a store gave a product, once the element reaches its reader in a register.
//!
//! Otherwise `m - T[i]`, where `T[i]` was `x * x`, would be one fused operation, and not zero where `m` is that element.

use steeple_ir::visit::{NodeMut, walk_stmts_mut};
use steeple_ir::{BinaryOp, Expr, ExprKind, Stmt, Type, UnaryOp};

/// Leaves a product of reals free to fuse only with a sum in its own expression.
pub fn round_products(body: &mut [Stmt]) {
    walk_stmts_mut(body, &mut |stmt| stmt.for_each_operand_mut(|node| round(node, false)));
}

fn round(mut node: NodeMut, is_term: bool) {
    let has_terms = match &mut node {
        NodeMut::Expr(Expr { kind: ExprKind::Binary(op, ..), ty: Type::F32 | Type::F64 }) => {
            if *op == BinaryOp::Mul && !is_term {
                *op = BinaryOp::RoundedMul;
            }
            matches!(op, BinaryOp::Add | BinaryOp::Sub)
        }
        NodeMut::Expr(Expr { kind: ExprKind::Unary(UnaryOp::Negate, _), .. }) => is_term,
        _ => false,
    };
    node.for_each_child(|child| round(child, has_terms));
}

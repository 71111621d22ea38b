//! Reduces the statements around an iterator's yields to those that a state machine can re-enter: `If`, `Block`,
//! `Loop`, and `On` a locale held in a local. Parallel loops and tasks around a yield become serial.

use steeple_ir::{BinaryOp, Block, Expr, Function, Place, Stmt, Type};

use super::yields;
use crate::parallel::serial::{hold, serial_loop};

pub fn make_resumable(block: &mut Block, function: &mut Function) {
    for stmt in block.iter_mut().filter(|stmt| yields(stmt)) {
        let mut replacement = match std::mem::replace(stmt, Stmt::Unreachable) {
            Stmt::Parallel(parallel) => serial_loop(*parallel, function),
            Stmt::Spawn { body, .. } => body,
            Stmt::Counted { label, position, count, body } => {
                let mut whole = Block::new();
                let count = hold(count, function, &mut whole);
                let place = Place::local(position, Type::I64);
                let condition = place.clone().load().binary(BinaryOp::Ge, count);
                let mut iteration = vec![Stmt::If { condition, then: vec![Stmt::Break(label)], otherwise: Vec::new() }];
                iteration.extend(body);
                iteration.push(Stmt::Assign(place.clone(), place.load().binary(BinaryOp::Add, Expr::i64(1))));
                whole.extend([Stmt::Let(position, Some(Expr::i64(0))), Stmt::Loop(label, iteration)]);
                whole
            }
            Stmt::On { locale, mut body } => {
                let mut whole = Block::new();
                let locale = hold(locale, function, &mut whole);
                make_resumable(&mut body, function);
                whole.push(Stmt::On { locale, body });
                *stmt = Stmt::Block(function.add_label(), whole);
                continue;
            }
            other => {
                *stmt = other;
                stmt.for_each_block_mut(|inner| make_resumable(inner, function));
                continue;
            }
        };
        make_resumable(&mut replacement, function);
        *stmt = Stmt::Block(function.add_label(), replacement);
    }
}

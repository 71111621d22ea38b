//! Removes `Iterate`, `Yield` and cursors.
//!
//! A loop over an iterator becomes a copy of the iterator with the loop's body at each yield. Where that cannot be
//! done, or would copy too much, the loop gets a cursor, and a cursor is a state machine (see `machine`).
//!
//! Assumes `task_copies`. Afterwards nothing refers to an iterator, and their bodies are gone.

mod exits;
mod frame;
mod machine;
mod serial;

use rustc_hash::FxHashMap;
use steeple_ir::visit::{any_stmt, rewrite_stmts, walk_stmts};
use steeple_ir::{Block, Expr, Function, FunctionId, Local, Place, Program, Renaming, Stmt, Type};

use crate::calls::{bottom_up, instantiate, size, take_function};
use exits::with_cleanup;
use frame::Machines;

/// The most that is copied for one loop, in the units of `calls::size`: of its body for the second and later yields,
/// and of the iterator. Without limits, nested loops and chains of iterators grow exponentially.
const MAX_REPEATED_SIZE: usize = 2_000;
const MAX_ITERATOR_SIZE: usize = 10_000;

pub fn run(program: &mut Program) {
    let uses_iterator = |stmt: &Stmt| matches!(stmt, Stmt::Iterate { .. } | Stmt::CursorOpen { .. });
    let order = bottom_up(program, uses_iterator);
    let mut machines = Machines::default();
    for &(id, _) in order.iter().filter(|(_, is_recursive)| *is_recursive) {
        machines.declare(program, id, true);
    }
    for (id, _) in order {
        if any_stmt(&program.functions[id].body, &mut |stmt| uses_iterator(stmt)) {
            let mut function = take_function(program, id);
            let mut body = std::mem::take(&mut function.body);
            rewrite_stmts(&mut body, &mut |stmt, out| match stmt {
                Stmt::Iterate { iterator, args, index, body } => {
                    let each = Loop { iterator, args, index, body };
                    if !machines.is_recursive(iterator) && each.should_inline(&program.functions[iterator]) {
                        out.extend(each.inline(&program.functions[iterator], &mut function));
                    } else {
                        out.push(each.with_cursor(&mut function));
                    }
                }
                _ => out.push(stmt),
            });
            lower_cursors(&mut body, &mut function, program, &mut machines);
            program.functions[id] = Function { body, ..function };
        }
    }
    machines.define(program);
    program.functions.iter_mut().filter(|function| function.is_iterator).for_each(|function| function.body.clear());
}

fn lower_cursors(body: &mut Block, function: &mut Function, program: &mut Program, machines: &mut Machines) {
    let mut cursors = FxHashMap::default();
    walk_stmts(body, &mut |stmt| {
        if let Stmt::CursorOpen { cursor, iterator, .. } = *stmt {
            cursors.insert(cursor, machines.declare(program, iterator, false));
        }
    });
    let types = &mut program.types;
    rewrite_stmts(body, &mut |stmt, out| match stmt {
        Stmt::CursorOpen { cursor, args, .. } => cursors[&cursor].open(types, function, cursor, args, out),
        Stmt::CursorNext { cursor, index, found } => cursors[&cursor].advance(types, cursor, index, found, out),
        Stmt::CursorClose(cursor) => cursors[&cursor].close(types, cursor, out),
        _ => out.push(stmt),
    });
}

fn yields(stmt: &Stmt) -> bool {
    any_stmt(std::slice::from_ref(stmt), &mut |stmt| matches!(stmt, Stmt::Yield { .. }))
}

fn yield_count(block: &[Stmt]) -> usize {
    let mut count = 0;
    walk_stmts(block, &mut |stmt| count += usize::from(matches!(stmt, Stmt::Yield { .. })));
    count
}

struct Loop {
    iterator: FunctionId,
    args: Vec<Expr>,
    index: Local,
    body: Block,
}

impl Loop {
    fn should_inline(&self, iterator: &Function) -> bool {
        let repeats = yield_count(&iterator.body).saturating_sub(1);
        let is_small = (repeats == 0 || repeats * size(&self.body) <= MAX_REPEATED_SIZE)
            && size(&iterator.body) <= MAX_ITERATOR_SIZE;
        // Only inlining runs the body on the iterator's tasks and locales.
        let mut moves_body =
            |stmt: &Stmt| matches!(stmt, Stmt::Parallel(_) | Stmt::Spawn { .. } | Stmt::On { .. }) && yields(stmt);
        is_small || any_stmt(&iterator.body, &mut moves_body)
    }

    fn inline(self, iterator: &Function, function: &mut Function) -> Block {
        let Loop { args, index, mut body, .. } = self;
        let mut left = yield_count(&iterator.body);
        let mut block = vec![instantiate(iterator, args, None, function)];
        rewrite_stmts(&mut block, &mut |stmt, out| {
            let Stmt::Yield { value, abandon } = stmt else { return out.push(stmt) };
            left -= 1;
            let mut iteration = vec![Stmt::Let(index, Some(value))];
            let index = if left == 0 {
                iteration.append(&mut body);
                index
            } else {
                let mut renaming = Renaming::default();
                iteration = renaming.copy_within(&iteration, function);
                iteration.extend(renaming.copy_within(&body, function));
                renaming.locals[&index]
            };
            out.push(with_cleanup(iteration, index, &abandon, function));
        });
        block
    }

    fn with_cursor(self, function: &mut Function) -> Stmt {
        let Loop { iterator, args, index, body } = self;
        // The cursor gets its real type when it is opened.
        let (cursor, found) = (function.add_local("cursor", Type::VOID), function.add_local("", Type::BOOL));
        let label = function.add_label();
        let iteration = vec![
            Stmt::Let(index, None),
            Stmt::Let(found, None),
            Stmt::CursorNext { cursor, index, found },
            Stmt::If {
                condition: Place::local(found, Type::BOOL).load(),
                then: Block::new(),
                otherwise: vec![Stmt::Break(label)],
            },
            with_cleanup(body, index, &[Stmt::CursorClose(cursor)], function),
        ];
        let whole =
            vec![Stmt::CursorOpen { cursor, iterator, args }, Stmt::Loop(label, iteration), Stmt::CursorClose(cursor)];
        Stmt::Block(function.add_label(), whole)
    }
}

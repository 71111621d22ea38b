//! Inlines the procedures that do nothing but whole-array work, where that puts their loops beside others.

use std::{mem, slice};

use rustc_hash::FxHashMap;
use steeple_ir::visit::any_stmt;
use steeple_ir::*;

use super::{belongs_in_stretch, is_bulk};
use crate::calls::{bottom_up, instantiate, size, take_function};
use crate::{Options, Rewrite, simplify};

/// In the units of `calls::size`.
const MAX_SIZE: usize = 1_500;
/// Each copy of a loop may be one more kernel to compile.
const MAX_COPIED_LOOPS: usize = 48;

pub fn inline_array_procedures(program: &mut Program, options: &Options) {
    let mut gatherer =
        Gatherer { options, loops_of: FxHashMap::default(), budget: MAX_COPIED_LOOPS, has_changed: false };
    if !program.functions.iter().any(|function| loops_if_plain(program, function).is_some()) {
        return;
    }
    for (id, is_recursive) in bottom_up(program, |_| true) {
        let mut function = take_function(program, id);
        let mut body = mem::take(&mut function.body);
        gatherer.block(program, &mut function, &mut body);
        function.body = body;
        if mem::take(&mut gatherer.has_changed) && options.permits(Rewrite::Simplify) {
            simplify::function(&mut function, &program.types);
        }
        gatherer.loops_of.extend(loops_if_plain(program, &function).filter(|_| !is_recursive).map(|loops| (id, loops)));
        program.functions[id] = function;
    }
}

/// How many loops a procedure has, if it has some and all of it would join a stretch.
fn loops_if_plain(program: &Program, function: &Function) -> Option<usize> {
    let body = match &function.body[..] {
        [body @ .., Stmt::Return(_)] | body => body,
    };
    let loops = body.iter().filter(|stmt| is_bulk(stmt)).count();
    let is_plain = loops > 0
        && function.linkage == Linkage::Internal
        && function.purpose.is_none()
        && body.iter().all(|stmt| belongs_in_stretch(program, stmt))
        // A loop that calls anything is never fused.
        && body.iter().all(|stmt| !is_bulk(stmt) || !any_stmt(slice::from_ref(stmt), &mut |it| it.callee().is_some()))
        && size(body) <= MAX_SIZE;
    is_plain.then_some(loops)
}

struct Gatherer<'a> {
    options: &'a Options,
    loops_of: FxHashMap<FunctionId, usize>,
    budget: usize,
    has_changed: bool,
}

impl Gatherer<'_> {
    fn loops_called(&self, stmt: &Stmt) -> Option<usize> {
        self.loops_of.get(&stmt.callee()?).copied()
    }

    fn block(&mut self, program: &Program, caller: &mut Function, block: &mut Block) {
        let mut chosen = Vec::new();
        let joins = |stmt: &Stmt| self.loops_called(stmt).is_some() || belongs_in_stretch(program, stmt);
        for run in block.chunk_by(|first, second| joins(first) && joins(second)) {
            let has_company = run.iter().filter(|stmt| is_bulk(stmt) || self.loops_called(stmt).is_some()).count() > 1;
            chosen.extend(run.iter().map(|stmt| self.loops_called(stmt).filter(|_| has_company)));
        }
        for (stmt, loops) in block.iter_mut().zip(chosen) {
            match (stmt.callee(), loops.and_then(|loops| self.budget.checked_sub(loops))) {
                (Some(callee), Some(left)) if self.options.permits(Rewrite::Inline) => {
                    let Stmt::Call { result, args, .. } = stmt else { continue };
                    *stmt = instantiate(&program.functions[callee], mem::take(args), *result, caller);
                    (self.budget, self.has_changed) = (left, true);
                }
                _ if is_bulk(stmt) => {}
                _ => stmt.for_each_block_mut(|inner| self.block(program, caller, inner)),
            }
        }
    }
}

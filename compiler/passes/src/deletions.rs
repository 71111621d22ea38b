//! Finds the parallel loops that may start after the user's code has deleted an object, and so may hold a pointer that
//! they must not follow.
//!
//! A `delete` counts, and so does an assignment to an `owned` or `shared` variable. The end of an owner's scope does
//! not: Chapel lets no borrow outlive it. Assumes that iterators are gone, and that nothing is inlined yet.

use std::slice;

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{any_stmt, walk_callees};
use steeple_ir::*;

use crate::calls::addressed_functions;
use crate::reachability::roots;

#[derive(Debug, Default)]
pub struct Deletions {
    /// Each does so itself, or through what it calls.
    deleting: FxHashSet<FunctionId>,
    /// By origin.
    later_loops: FxHashSet<SiteId>,
}

impl Deletions {
    pub fn find(program: &Program) -> Deletions {
        let mut finder = Finder { program, found: Deletions::default(), reached: FxHashMap::default() };
        finder.find_deleting();
        if !finder.found.deleting.is_empty() {
            roots(program).into_iter().for_each(|root| finder.enter(root, Some(root) != program.entry));
        }
        finder.found
    }

    /// A serial loop has no origin, so any deletion may precede it.
    pub fn may_precede(&self, any_loop: &Stmt) -> bool {
        match any_loop {
            Stmt::Parallel(parallel) => self.later_loops.contains(&parallel.origin),
            _ => !self.deleting.is_empty(),
        }
    }
}

struct Finder<'a> {
    program: &'a Program,
    found: Deletions,
    /// With whether a deletion may precede the call.
    reached: FxHashMap<FunctionId, bool>,
}

impl Finder<'_> {
    fn find_deleting(&mut self) {
        loop {
            let count = self.found.deleting.len();
            for (id, function) in self.program.functions.iter_enumerated() {
                if self.deletes(function, &function.body) {
                    self.found.deleting.insert(id);
                }
            }
            if self.found.deleting.len() == count {
                return;
            }
        }
    }

    fn deletes(&self, holder: &Function, block: &[Stmt]) -> bool {
        let mut calls_one = false;
        walk_callees(block, &mut |callee| calls_one |= self.found.deleting.contains(&callee));
        let is_written_by_user = !self.program.sites[holder.site].in_library && !holder.name.starts_with("drop ");
        calls_one || is_written_by_user && any_stmt(block, &mut |stmt| self.is_deletion(holder, stmt))
    }

    fn is_deletion(&self, holder: &Function, stmt: &Stmt) -> bool {
        let Stmt::Call { callee: Callee::Function(id), args, .. } = stmt else { return false };
        let Function { name, body, .. } = &self.program.functions[*id];
        let mut frees = |stmt: &Stmt| stmt.callee().is_some_and(|it| self.program.functions[it].name == "_freeObject");
        match args.first().map(|object| &object.kind) {
            // An assignment moves the old value to a temporary, and drops that.
            Some(ExprKind::Address(owner)) if name.starts_with("drop owned ") || name.starts_with("drop shared ") => {
                owner.root_local().is_some_and(|local| holder.locals[local].name.is_empty())
            }
            _ => name == "dispatch" && any_stmt(body, &mut frees),
        }
    }

    fn enter(&mut self, id: FunctionId, is_after: bool) {
        if self.reached.get(&id) < Some(&is_after) {
            self.reached.insert(id, is_after);
            let function = &self.program.functions[id];
            self.block(function, &function.body, is_after);
        }
    }

    fn block(&mut self, holder: &Function, block: &[Stmt], mut is_after: bool) {
        for stmt in block {
            let is_after_end = is_after || self.deletes(holder, slice::from_ref(stmt));
            let is_after_inside = match stmt {
                Stmt::Spawn { .. } => true,
                Stmt::Loop(..) | Stmt::Counted { .. } | Stmt::Parallel(_) => is_after_end,
                _ => is_after,
            };
            if let Stmt::Parallel(parallel) = stmt {
                self.found.later_loops.extend(is_after_inside.then_some(parallel.origin));
            }
            stmt.callee().into_iter().for_each(|callee| self.enter(callee, is_after));
            // C may call a procedure back at any time.
            addressed_functions(stmt).into_iter().for_each(|callee| self.enter(callee, true));
            stmt.for_each_block(|inner| self.block(holder, inner, is_after_inside));
            is_after = is_after_end;
        }
    }
}

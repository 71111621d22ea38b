//! Inlines calls and simplifies each function, callees first, so that each is measured and copied at its smallest.
//!
//! Assumes that no iterator is left. Inlines what is declared `inline`, what is tiny, and what a parallel loop calls:
//! a kernel can only capture the access paths that it can see. Never inlines a recursive function.

use index_vec::IndexVec;
use steeple_ir::visit::any_stmt;
use steeple_ir::{Block, Callee, Function, FunctionId, Linkage, Program, Stmt};

use crate::calls::{bottom_up, instantiate, size, take_function};
use crate::parallel::is_here;
use crate::parallel::side::depends_on_side;
use crate::{Options, Rewrite, simplify};

/// Sizes are in the units of `calls::size`.
const TINY_SIZE: usize = 40;
/// Keeps nested `inline` procedures from growing exponentially.
const MAX_DECLARED_SIZE: usize = 4_000;
/// What one parallel loop may grow by.
const LOOP_BUDGET: usize = 30_000;

#[derive(Clone, Copy)]
struct Summary {
    size: usize,
    is_recursive: bool,
    /// It plainly cannot be part of a kernel.
    is_host_only: bool,
}

pub fn run(program: &mut Program, options: &Options) {
    // A function that has not had its turn is in the same cycle as the caller.
    let unseen = Summary { size: 0, is_recursive: true, is_host_only: false };
    let mut summaries = index_vec::index_vec![unseen; program.functions.len()];
    for (id, is_recursive) in bottom_up(program, |_| true) {
        let mut function = take_function(program, id);
        program.sites[function.site].mark();
        let mut body = std::mem::take(&mut function.body);
        Inliner { program, options, summaries: &summaries, caller: &mut function, budget: None, line: None }
            .block(&mut body);
        function.body = body;
        if !function.body.is_empty() && options.permits(Rewrite::Simplify) {
            simplify::function(&mut function, &program.types);
        }
        let is_host_only = is_host_only(&function, &summaries);
        summaries[id] = Summary { size: size(&function.body), is_recursive, is_host_only };
        program.functions[id] = function;
    }
}

fn is_host_only(function: &Function, summaries: &IndexVec<FunctionId, Summary>) -> bool {
    let mut needs_host = |stmt: &Stmt| {
        matches!(stmt, Stmt::Spawn { .. } | Stmt::On { .. } | Stmt::Transfer { .. })
            || stmt.callee().is_some_and(|callee| summaries[callee].is_host_only)
    };
    function.linkage == Linkage::Runtime && !is_here(function)
        || any_stmt(&function.body, &mut needs_host) && !depends_on_side(&function.body)
}

struct Inliner<'a> {
    program: &'a Program,
    options: &'a Options,
    summaries: &'a IndexVec<FunctionId, Summary>,
    caller: &'a mut Function,
    /// What is left for the outermost enclosing parallel loop, if there is one.
    budget: Option<usize>,
    /// The latest `Line`, which is stated again after a callee's.
    line: Option<Stmt>,
}

impl Inliner<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::replace(block, Vec::with_capacity(block.len())) {
            match stmt {
                Stmt::Call { result, callee: Callee::Function(id), args } if self.accepts(id) => {
                    let mut copy = vec![instantiate(&self.program.functions[id], args, result, self.caller)];
                    let line = self.line.clone();
                    // The callee has inlined all that it could, unless it now finds itself in a loop.
                    if self.budget.is_some() {
                        self.block(&mut copy);
                    }
                    block.extend(copy.into_iter().chain(line.clone()));
                    self.line = line;
                    continue;
                }
                Stmt::Line(_) => self.line = Some(stmt.clone()),
                Stmt::Parallel(_) if self.budget.is_none() => {
                    self.budget = Some(LOOP_BUDGET);
                    stmt.for_each_block_mut(|inner| self.block(inner));
                    self.budget = None;
                }
                _ => stmt.for_each_block_mut(|inner| self.block(inner)),
            }
            block.push(stmt);
        }
    }

    fn accepts(&mut self, id: FunctionId) -> bool {
        let (callee, summary) = (&self.program.functions[id], self.summaries[id]);
        if summary.is_recursive || callee.linkage != Linkage::Internal {
            return false;
        }
        // Fusion reads these calls, and a kernel needs to see inside them.
        if callee.purpose.is_some() && self.budget.is_none() {
            return false;
        }
        // Not optional: each call of a procedure that declares shared memory must get its own.
        if callee.inline && summary.size <= MAX_DECLARED_SIZE {
            return true;
        }
        if summary.size <= TINY_SIZE {
            return self.options.permits(Rewrite::Inline);
        }
        let left = self.budget.and_then(|budget| budget.checked_sub(summary.size));
        let accepts = left.is_some() && !summary.is_host_only && self.options.permits(Rewrite::Inline);
        if accepts {
            self.budget = left;
        }
        accepts
    }
}

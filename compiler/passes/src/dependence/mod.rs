//! What the passes over whole-array code know: the symbolic values of variables, the identities and shapes of arrays,
//! and which elements each loop touches.
//!
//! Assumes that iterators are gone and that loops have inlined what they call.

mod examine;
mod exposure;
mod facts;
mod footprint;
mod library;
mod terms;

use std::slice;

use rustc_hash::FxHashSet;
use steeple_ir::visit::{any_stmt, walk_callees, walk_stmts};
use steeple_ir::*;

pub use self::facts::Facts;
pub use self::footprint::{CHECK, Footprint, Item, REMOTE_COPY, Subscript, Touch, is_one_to_one};
pub use self::library::{Library, header_of, is_header, keeps_facts, whole_array};
pub use self::terms::{Term, Variable};
use crate::parallel::effects::Summaries;
use crate::parallel::side::Side;

pub fn purpose(program: &Program, stmt: &Stmt) -> Option<Purpose> {
    program.functions[stmt.callee()?].purpose
}

pub fn has_loop(block: &[Stmt]) -> bool {
    any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Parallel(_)))
}

/// The functions with parallel loops, but for those that may be part of a kernel: calls of the runtime may be added.
pub fn host_functions(program: &Program) -> Vec<FunctionId> {
    let (mut pending, mut called_in_loop) = (Vec::new(), FxHashSet::default());
    let mut found: Vec<_> = program.functions.indices().filter(|&id| has_loop(&program.functions[id].body)).collect();
    for &id in &found {
        walk_stmts(&program.functions[id].body, &mut |stmt| {
            if let Stmt::Parallel(_) = stmt {
                walk_callees(slice::from_ref(stmt), &mut |callee| pending.push(callee));
            }
        });
    }
    while let Some(id) = pending.pop() {
        if called_in_loop.insert(id) {
            walk_callees(&program.functions[id].body, &mut |callee| pending.push(callee));
        }
    }
    let mut summaries = Summaries::default();
    found
        .retain(|id| !called_in_loop.contains(id) || summaries.function(program, *id, Side::Device).obstacle.is_some());
    found
}

/// Whether control can leave the statement only at its end, or by a halt.
pub fn is_self_contained(stmt: &Stmt) -> bool {
    let mut labels = FxHashSet::default();
    !any_stmt(slice::from_ref(stmt), &mut |stmt| match stmt {
        Stmt::Break(label) => !labels.contains(label),
        _ => {
            labels.extend(stmt.label().copied());
            matches!(stmt, Stmt::Return(_))
        }
    })
}

/// The line that messages give for a loop.
pub fn site_of(parallel: &Parallel) -> SiteId {
    parallel.site.as_int().map_or(parallel.origin, |site| SiteId::from_usize(site as usize))
}

/// What the program asks of `GpuDiagnostics`, which must see the launches that the source states.
#[derive(Clone, Copy, Default)]
pub struct Observers {
    pub counts: bool,
    /// Each launch is then output, across which nothing moves.
    pub traces: bool,
}

impl Observers {
    pub fn of(program: &Program) -> Observers {
        let mut found = Observers::default();
        for function in program.functions.iter().filter(|_| program.uses_gpus) {
            walk_callees(&function.body, &mut |callee| {
                found.counts |= program.functions[callee].name == "steeple_set_gpu_counting";
                found.traces |= program.functions[callee].name == "steeple_set_gpu_verbose";
            });
        }
        found
    }
}

/// Tells `GpuDiagnostics` of launches that the source states and the program no longer makes.
pub const COUNT_LAUNCHES: &str = "steeple_count_launches";

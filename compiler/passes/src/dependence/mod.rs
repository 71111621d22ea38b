//! What the passes over whole-array code know: the symbolic values of variables, the identities and shapes of arrays,
//! and which elements each loop touches.
//!
//! Assumes that iterators are gone and that loops have inlined what they call.

mod facts;
mod footprint;
mod terms;

use steeple_ir::visit::{any_stmt, walk_callees};
use steeple_ir::*;

pub use self::facts::{Facts, Library, header_of, keeps_facts, whole_array};
pub use self::footprint::{Footprint, Item, REMOTE_COPY, Subscript, Touch, is_one_to_one};
pub use self::terms::{Term, Variable};

pub fn purpose(program: &Program, stmt: &Stmt) -> Option<Purpose> {
    program.functions[stmt.callee()?].purpose
}

pub fn has_loop(block: &[Stmt]) -> bool {
    any_stmt(block, &mut |stmt| matches!(stmt, Stmt::Parallel(_)))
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

//! Lowers parallel loops, tasks, locales and array elements.
//!
//! Assumes that iterators are gone. Afterwards only low-level IR remains, every dereferenced pointer is narrow, and
//! a function that nothing reaches has no code. Generated code calls the runtime as docs/internals/runtime.md says.

pub mod access;
mod bounds;
mod capture;
mod device;
pub mod effects;
pub mod element;
mod eligibility;
mod hoist;
mod host;
mod invariant;
pub mod kernel;
mod locality;
mod outline;
mod outliner;
pub mod parts;
pub mod serial;
pub mod side;
mod task;
#[cfg(test)]
mod tests;
mod version;
mod wide;
mod width;

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use steeple_ir::visit::{any_stmt, walk_callees};
use steeple_ir::*;

use self::effects::Summaries;
use self::outliner::Outliner;
use self::side::Side;
use self::width::Widths;
use crate::emit::Emitter;
use crate::{Options, Report, reachability};

/// The runtime's function for `here`, which kernels answer themselves.
const HERE: &str = "steeple_here";

pub fn is_here(function: &Function) -> bool {
    function.linkage == Linkage::Runtime && function.name == HERE
}

pub fn lower(program: &mut Program, options: &Options, report: &mut Report) {
    let has_gpus = program.uses_gpus && options.gpu;
    let e = &mut Emitter::new(program);
    let narrowed = outline_all(e, options, report, has_gpus);
    let sides = finish_reachable(e);
    reachability::run(e.program);
    if has_gpus {
        let widths = Widths::infer(e.program, &Vec::from_iter(sides.keys().copied()), narrowed);
        sides.iter().for_each(|(&id, &side)| wide::narrow(e, &widths, id, side));
    }
    for (id, _) in sides.into_iter().filter(|&(_, side)| side == Side::Host) {
        host::large::outline_loops(e, id, options);
    }
}

/// Returns the fields of parameter blocks whose pointers the runtime makes narrow.
fn outline_all(e: &mut Emitter, options: &Options, report: &mut Report, has_gpus: bool) -> FxHashSet<(Type, u32)> {
    let mut summaries = Summaries::default();
    let localities = locality::propagate(e.program, &mut summaries, has_gpus);
    let deletions = std::mem::take(&mut report.deletions);
    let mut outliner = Outliner::new(options, report, &deletions, summaries, has_gpus);
    let mut needs_work = |stmt: &Stmt| {
        matches!(stmt, Stmt::Parallel(_) | Stmt::Spawn { .. } | Stmt::On { .. } | Stmt::Transfer { .. })
            || version::is_candidate(stmt)
    };
    // Summaries and device clones are made from the functions as they were, so none is replaced until the end.
    let mut lowered = Vec::new();
    for (id, locality) in localities {
        if any_stmt(&e.program.functions[id].body, &mut needs_work) {
            lowered.push((id, outliner.function(e, e.program.functions[id].clone(), locality)));
        }
    }
    lowered.into_iter().for_each(|(id, function)| e.program.functions[id] = function);
    outliner.narrowed
}

/// Specialises the host's functions and lowers their elements. Returns the side of each function that is left.
fn finish_reachable(e: &mut Emitter) -> BTreeMap<FunctionId, Side> {
    let mut sides = BTreeMap::new();
    let mut pending: Vec<_> = reachability::roots(e.program).into_iter().map(|root| (root, Side::Host)).collect();
    while let Some((id, caller)) = pending.pop() {
        let side = match e.program.functions[id].linkage {
            _ if sides.contains_key(&id) => continue,
            Linkage::Runtime | Linkage::Foreign(_) => continue,
            Linkage::Kernel(_) => Side::Device,
            Linkage::Internal | Linkage::Export => caller,
        };
        sides.insert(id, side);
        if side == Side::Host {
            e.rebuild(id, |e, mut body| {
                side::specialise(e.types(), &mut body, Side::Host);
                let body = e.nested(|e| e.rewrite(body, &mut element::lower));
                e.rewrite(body, &mut side::emit_for_host);
            });
        }
        walk_callees(&e.program.functions[id].body, &mut |callee| pending.push((callee, side)));
    }
    sides
}

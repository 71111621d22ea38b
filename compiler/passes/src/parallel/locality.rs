//! Finds what `here` can be in each function that the host runs.

use std::collections::BTreeMap;
use std::slice;

use steeple_ir::*;

use super::effects::Summaries;
use super::side::Side;
use crate::calls::addressed_functions;
use crate::reachability::roots;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Locality {
    Host,
    Gpu,
    Either,
}

impl Locality {
    /// Inside an `On` of this locale. The maximum of anything and 1 is known to be a GPU.
    pub fn of(locale: &Expr) -> Locality {
        match &locale.kind {
            ExprKind::Int(0) | ExprKind::Zero => Locality::Host,
            ExprKind::Int(1..) => Locality::Gpu,
            ExprKind::Binary(BinaryOp::Max, _, least) if least.as_int() > Some(0) => Locality::Gpu,
            _ => Locality::Either,
        }
    }

    /// Inside the host's version of a parallel loop, if that can run.
    pub fn of_host_version(self, is_eligible: bool) -> Option<Locality> {
        if is_eligible { (self != Locality::Gpu).then_some(Locality::Host) } else { Some(self) }
    }
}

/// Leaves out the functions that only kernels call.
pub fn propagate(program: &Program, summaries: &mut Summaries, has_gpus: bool) -> BTreeMap<FunctionId, Locality> {
    let mut walker = Walker { program, summaries, has_gpus, found: BTreeMap::new(), pending: Vec::new() };
    for root in roots(program) {
        walker.reach(root, if Some(root) == program.entry { Locality::Host } else { Locality::Either });
    }
    while let Some(id) = walker.pending.pop() {
        let function = &program.functions[id];
        walker.block(function, &function.body, walker.found[&id]);
    }
    walker.found
}

struct Walker<'a> {
    program: &'a Program,
    summaries: &'a mut Summaries,
    has_gpus: bool,
    found: BTreeMap<FunctionId, Locality>,
    pending: Vec<FunctionId>,
}

impl Walker<'_> {
    fn reach(&mut self, id: FunctionId, locality: Locality) {
        let joined = match self.found.get(&id) {
            _ if !self.has_gpus => Locality::Host,
            Some(&known) if known != locality => Locality::Either,
            _ => locality,
        };
        if self.found.insert(id, joined) != Some(joined) {
            self.pending.push(id);
        }
    }

    fn block(&mut self, function: &Function, block: &[Stmt], locality: Locality) {
        for stmt in block {
            stmt.callee().into_iter().for_each(|callee| self.reach(callee, locality));
            addressed_functions(stmt).into_iter().for_each(|callee| self.reach(callee, Locality::Either));
            let inside = match stmt {
                Stmt::On { locale, .. } if self.has_gpus => Some(Locality::of(locale)),
                Stmt::Parallel(_) if locality != Locality::Host => {
                    let effects = self.summaries.block(self.program, function, slice::from_ref(stmt), Side::Device);
                    locality.of_host_version(effects.obstacle.is_none())
                }
                _ => Some(locality),
            };
            if let Some(inside) = inside {
                stmt.for_each_block(|inner| self.block(function, inner, inside));
            }
        }
    }
}

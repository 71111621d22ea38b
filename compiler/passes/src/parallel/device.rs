//! Makes the device's version of code: callees are clones whose loops are serial, and that take `here` and the
//! addresses of the globals that they use as extra parameters.

use rustc_hash::FxHashMap;
use steeple_ir::visit::{NodeMut, walk_nodes_mut};
use steeple_ir::*;

use super::effects::Summaries;
use super::side::{Side, specialise};
use super::{element, is_here, serial};
use crate::emit::Emitter;

pub fn calls_c(program: &Program, stmt: &Stmt) -> bool {
    matches!(*stmt, Stmt::Call { callee: Callee::Function(id), .. } if matches!(program.functions[id].linkage, Linkage::Foreign(_)))
}

#[derive(Default)]
pub struct DeviceClones {
    clones: FxHashMap<FunctionId, FunctionId>,
}

impl DeviceClones {
    /// The block must be specialised for the device, and eligible. `here` is present if the block asks for it.
    pub fn adapt(&mut self, e: &mut Emitter, summaries: &mut Summaries, block: Block, here: Option<&Expr>) -> Block {
        e.nested(|e| {
            e.rewrite(block, &mut |e, stmt| match stmt {
                Stmt::Transfer { target, source, .. } => serial::copy_elements(e, &target, &source),
                Stmt::Call { result, callee: Callee::Function(id), .. } if is_here(&e.program.functions[id]) => {
                    result.into_iter().zip(here).for_each(|(result, here)| e.assign(&e.place(result), here));
                }
                Stmt::Call { .. } if calls_c(e.program, &stmt) => e.push(stmt),
                Stmt::Call { result, callee: Callee::Function(id), mut args } => {
                    let effects = summaries.function(e.program, id, Side::Device);
                    let (globals, asks_here) = (Vec::from_iter(effects.globals.clone()), effects.asks_here);
                    args.extend(here.filter(|_| asks_here).cloned());
                    for &global in &globals {
                        let ty = e.program.globals[global].ty;
                        args.push(e.address(&Place { kind: PlaceKind::Global(global), ty }));
                    }
                    let callee = Callee::Function(self.clone_of(e, summaries, id, asks_here, &globals));
                    e.push(Stmt::Call { result, callee, args });
                }
                _ => e.push(stmt),
            })
        })
    }

    fn clone_of(
        &mut self,
        e: &mut Emitter,
        summaries: &mut Summaries,
        id: FunctionId,
        asks_here: bool,
        used: &[GlobalId],
    ) -> FunctionId {
        if let Some(&clone) = self.clones.get(&id) {
            return clone;
        }
        let function = Function { linkage: Linkage::Internal, ..e.program.functions[id].clone() };
        let clone = e.program.functions.push(function);
        self.clones.insert(id, clone);
        e.rebuild(clone, |e, mut body| {
            let here = asks_here.then(|| Place::local(e.function.add_param("here", Type::I32), Type::I32).load());
            let mut pointees = FxHashMap::default();
            for &global in used {
                let pointer = e.reference(e.program.globals[global].ty);
                let param = e.function.add_param(&e.program.globals[global].name, pointer);
                pointees.insert(global, e.deref(e.place(param)));
            }
            specialise(e.types(), &mut body, Side::Device);
            let body = serial::run_loops(e, body);
            let mut body = self.adapt(e, summaries, body, here.as_ref());
            walk_nodes_mut(&mut body, &mut |node| {
                if let NodeMut::Place(place) = node
                    && let PlaceKind::Global(global) = place.kind
                {
                    *place = pointees[&global].clone();
                }
            });
            e.rewrite(body, &mut element::lower);
        });
        clone
    }
}

//! Drops the bodies of the functions that neither the entry nor an export reaches. Function ids stay as they are.

use steeple_ir::visit::walk_callees;
use steeple_ir::{FunctionId, Linkage, Program};

/// The functions that code outside the program calls.
pub fn roots(program: &Program) -> Vec<FunctionId> {
    let exports = program.functions.iter_enumerated().filter(|(_, function)| function.linkage == Linkage::Export);
    exports.map(|(id, _)| id).chain(program.entry).collect()
}

pub fn run(program: &mut Program) {
    let mut pending = roots(program);
    let mut is_reached = vec![false; program.functions.len()];
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_reached[id.index()], true) {
            walk_callees(&program.functions[id].body, &mut |callee| pending.push(callee));
        }
    }
    for (function, is_reached) in program.functions.iter_mut().zip(is_reached) {
        if !is_reached {
            function.body = Vec::new();
        }
    }
}

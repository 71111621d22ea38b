//! Gives a task's copy of a local a name of its own.
//!
//! In a `Spawn`, one name means the original outside the body and the copy inside. Afterwards each of its `copies` is
//! a temporary that is set just before the task and read once at its start, so no other pass has to tell the two apart.

use rustc_hash::FxHashMap;
use steeple_ir::visit::{any_stmt, rewrite_stmts, walk_locals_mut};
use steeple_ir::{Place, Program, Stmt};

pub fn run(program: &mut Program) {
    for function in &mut program.functions {
        if !any_stmt(&function.body, &mut |stmt| matches!(stmt, Stmt::Spawn { .. })) {
            continue;
        }
        let mut body = std::mem::take(&mut function.body);
        rewrite_stmts(&mut body, &mut |mut stmt, out| {
            let Stmt::Spawn { copies, body, .. } = &mut stmt else { return out.push(stmt) };
            let (mut before, mut start, mut own) = (Vec::new(), Vec::new(), FxHashMap::default());
            for copy in copies {
                let decl = function.locals[*copy].clone();
                let (carrier, inside) = (function.add_local("", decl.ty), function.add_local(decl.name, decl.ty));
                before.push(Stmt::Let(carrier, Some(Place::local(*copy, decl.ty).load())));
                start.push(Stmt::Let(inside, Some(Place::local(carrier, decl.ty).load())));
                own.insert(std::mem::replace(copy, carrier), inside);
            }
            walk_locals_mut(body, &mut |local| *local = *own.get(local).unwrap_or(local));
            body.splice(..0, start);
            before.push(stmt);
            out.push(Stmt::Block(function.add_label(), before));
        });
        function.body = body;
    }
}

//! Lowers `Spawn` and `On`, whose bodies are already lowered.

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{NodeMut, own_labels, walk_nodes_mut, walk_stmts};
use steeple_ir::*;

use super::HERE;
use super::access::Definitions;
use super::outline::{Closure, free_locals, localise_results};
use crate::emit::Emitter;

/// Who can change the locals of one function.
pub struct Sharing {
    definitions: Definitions,
    written_by_tasks: FxHashSet<Local>,
}

impl Sharing {
    pub fn of(types: &Types, body: &[Stmt]) -> Sharing {
        let mut written_by_tasks = FxHashSet::default();
        walk_stmts(body, &mut |stmt| {
            if let Stmt::Spawn { body, .. } = stmt {
                let task = Definitions::of(types, body);
                written_by_tasks.extend(task.assignments.keys().filter(|local| !task.declared.contains(local)));
            }
        });
        Sharing { definitions: Definitions::of(types, body), written_by_tasks }
    }

    /// Whether the local may change in code that does not name it.
    pub fn escapes(&self, local: Local) -> bool {
        self.definitions.addressed.contains(&local) || self.written_by_tasks.contains(&local)
    }
}

pub fn spawn(e: &mut Emitter, sharing: &Sharing, group: Expr, copies: &[Local], mut body: Block) {
    // A local that never changes is copied too: it may be a reference that outlives this frame.
    let is_copied =
        |local: &Local| copies.contains(local) || (sharing.definitions.is_fixed(*local) && !sharing.escapes(*local));
    let declared = Definitions::of(e.types(), &body).declared;
    localise_results(e, &mut body, &declared);
    let mut shared = FxHashMap::default();
    for local in free_locals(e.types(), &body).into_iter().filter(|local| !is_copied(local)) {
        let address = e.address(&e.place(local));
        let pointer = e.bind(address);
        shared.insert(local, e.deref(pointer));
    }
    walk_nodes_mut(&mut body, &mut |node| {
        if let NodeMut::Place(place) = node
            && let PlaceKind::Local(local) = place.kind
            && let Some(pointee) = shared.get(&local)
        {
            *place = pointee.clone();
        }
    });
    let function = e.blank(format!("{}.task", e.function.name), Linkage::Internal);
    let closure = Closure::new(e, function, &body, &[], &[]);
    let captures = closure.pack(e);
    let args = vec![group, closure.handle(), e.address(&captures), e.size_of(closure.ty)];
    e.runtime("steeple_spawn", args, Type::VOID);
}

pub fn here(e: &mut Emitter) -> Expr {
    e.runtime(HERE, Vec::new(), Type::I32)
}

pub fn on(e: &mut Emitter, locale: Expr, body: Block) {
    let set_here = |e: &mut Emitter, locale: &Expr| e.runtime("steeple_set_here", vec![locale.clone()], Type::VOID);
    let inner_labels = own_labels(&body);
    let previous = here(e);
    set_here(e, &locale);
    e.rewrite(body, &mut |e, stmt| {
        if matches!(stmt, Stmt::Return(_)) || matches!(stmt, Stmt::Break(label) if !inner_labels.contains(&label)) {
            set_here(e, &previous);
        }
        e.push(stmt);
    });
    set_here(e, &previous);
}

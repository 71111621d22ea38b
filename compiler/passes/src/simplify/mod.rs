//! Shrinks a function before LLVM sees it, in a bounded number of linear rounds.
//!
//! Assumes valid IR, high-level or not. Keeps every effect and every bounds check, in order; moves no load across a
//! write, a call or the edge of a loop; and leaves each view's layout a place.

mod fold;
mod propagate;
mod split;
mod usage;

use index_vec::IndexVec;
use steeple_ir::visit::{Node, walk_locals_mut, walk_stmts_mut};
use steeple_ir::{Addressing, Function, Label, Local, Place, PlaceKind, Program, Types};

use crate::{Options, Rewrite};

/// A round splits one level of nested records and sees through one level of pointers to locals.
const MAX_ROUNDS: usize = 10;

/// Simplifies every function, and renumbers its locals and labels without gaps.
pub fn run(program: &mut Program, options: &Options) {
    for each in &mut program.functions {
        if !each.body.is_empty() && options.permits(Rewrite::Simplify) {
            function(each, &program.types);
        }
        renumber(each);
    }
}

/// Simplifies one function. The locals and labels that survive keep their numbers.
pub fn function(function: &mut Function, types: &Types) {
    let mut usage = usage::sweep(function);
    for _ in 0..MAX_ROUNDS {
        let has_split = split::run(function, types, &usage);
        if has_split {
            usage = usage::sweep(function);
        }
        if !propagate::run(function, types, &usage) && !has_split {
            break;
        }
        usage = usage::sweep(function);
    }
}

fn renumber(function: &mut Function) {
    let mut old = std::mem::take(&mut function.locals);
    let mut locals: IndexVec<Local, Option<Local>> = index_vec::index_vec![None; old.len()];
    let mut rename = |local: &mut Local| {
        let decl = &mut old[*local];
        *local = *locals[*local].get_or_insert_with(|| {
            function.locals.push(steeple_ir::LocalDecl { name: std::mem::take(&mut decl.name), ty: decl.ty })
        });
    };
    function.params.iter_mut().for_each(&mut rename);
    walk_locals_mut(&mut function.body, &mut rename);

    let mut labels = vec![None; std::mem::take(&mut function.label_count) as usize];
    walk_stmts_mut(&mut function.body, &mut |stmt| {
        if let Some(label) = stmt.label_mut() {
            *label = *labels[label.index()].get_or_insert_with(|| {
                function.label_count += 1;
                Label::from_raw(function.label_count - 1)
            });
        }
    });
}

/// Whether evaluating this node can fail a bounds check.
pub fn may_halt(node: Node) -> bool {
    node.any(&mut |node| {
        matches!(node, Node::Place(Place { kind: PlaceKind::Element(element), .. })
            if matches!(element.addressing, Addressing::CheckedIndex(_)))
    })
}

/// Whether this node has at most `limit` nodes in all; looks at no more than that.
fn is_within(node: Node, limit: usize) -> bool {
    let mut count = 0;
    !node.any(&mut |_| {
        count += 1;
        count > limit
    })
}

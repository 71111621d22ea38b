//! Copies statements into a function with fresh locals and labels, for inlining, versioning and outlining.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use crate::visit::{Role, walk_locals_mut, walk_stmts, walk_stmts_mut};
use crate::{Block, Function, Label, Local, LocalDecl, Stmt};

/// What the source's locals and labels are called in the copy. Entries made beforehand are kept, and one renaming
/// may serve several blocks that see each other's locals. A second copy of the same block needs a new one.
#[derive(Clone, Debug, Default)]
pub struct Renaming {
    pub locals: FxHashMap<Local, Local>,
    pub labels: FxHashMap<Label, Label>,
}

impl Renaming {
    /// Copies a block of `function`. Locals and labels from outside the block keep their names, unless mapped here.
    pub fn copy_within(&mut self, block: &[Stmt], function: &mut Function) -> Block {
        walk_stmts(block, &mut |stmt| {
            stmt.for_each_local(|&local, role| {
                if role == Role::Declared {
                    self.locals.entry(local).or_insert_with(|| function.locals.push(function.locals[local].clone()));
                }
            });
        });
        self.copy(block, function, |_, local| local)
    }

    /// Copies a block of another function, whose locals are `source`. Every local not yet mapped gets a fresh name;
    /// the caller must declare those that the block does not.
    pub fn copy_into(&mut self, block: &[Stmt], source: &IndexVec<Local, LocalDecl>, target: &mut Function) -> Block {
        self.copy(block, target, |target, local| target.locals.push(source[local].clone()))
    }

    fn copy(
        &mut self,
        block: &[Stmt],
        target: &mut Function,
        unmapped: impl Fn(&mut Function, Local) -> Local,
    ) -> Block {
        let mut copy = block.to_vec();
        walk_locals_mut(&mut copy, &mut |local| {
            *local = *self.locals.entry(*local).or_insert_with(|| unmapped(target, *local));
        });
        walk_stmts_mut(&mut copy, &mut |stmt| {
            if let Stmt::Break(label) = stmt {
                *label = *self.labels.get(label).unwrap_or(label);
            } else if let Some(label) = stmt.label_mut() {
                *label = *self.labels.entry(*label).or_insert_with(|| target.add_label());
            }
        });
        copy
    }
}

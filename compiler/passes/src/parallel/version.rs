//! Hoists the views of a serial loop over arrays. In a program that uses GPUs, gives it a second version for when all
//! of them are on the host, with no test of where each element lies.

use std::{mem, slice};

use steeple_ir::visit::{Node, any_stmt, walk_nodes};
use steeple_ir::*;

use super::effects::Summaries;
use super::hoist::hoist_views;
use super::invariant::{Invariance, Surroundings};
use super::locality::Locality;
use super::side::Side;
use super::wide::{assume_narrow, is_remote};
use crate::calls::size;
use crate::emit::{Emitter, Operand};
use crate::{Options, Rewrite};

/// The largest loop that is copied, in the units of `calls::size`.
const MAX_SIZE: usize = 1_500;

pub struct Versioner<'a> {
    pub options: &'a Options,
    pub summaries: &'a mut Summaries,
    pub around: Surroundings<'a>,
    pub has_gpus: bool,
}

/// Whether the statement is a serial loop that names an element.
pub fn is_candidate(stmt: &Stmt) -> bool {
    let mut found = false;
    if let Stmt::Loop(_, body) | Stmt::Counted { body, .. } = stmt {
        walk_nodes(body, &mut |node| found |= matches!(node, Node::Place(Place { kind: PlaceKind::Element(_), .. })));
    }
    found
}

impl Versioner<'_> {
    /// Emits the outermost loops that can have versions as those, and any other statement as it is.
    pub fn block(&mut self, e: &mut Emitter, block: Block) {
        for mut stmt in block {
            let regions = self.hoist(e, &mut stmt);
            let Some(any_is_remote) = regions.iter().map(|&at| is_remote(&e.place(at).load())).reduce(|a, b| a.or(b))
            else {
                let is_on_gpu = matches!(&stmt, Stmt::On { locale, .. } if Locality::of(locale) == Locality::Gpu);
                if !is_on_gpu && !matches!(stmt, Stmt::Parallel(_)) {
                    stmt.for_each_block_mut(|inner| *inner = e.nested(|e| self.block(e, mem::take(inner))));
                }
                e.push(stmt);
                continue;
            };
            if !self.has_gpus {
                e.push(stmt);
                continue;
            }
            let otherwise = e.nested(|e| {
                let mut renaming = Renaming::default();
                for &pointer in &regions {
                    let narrow = assume_narrow(e, &e.place(pointer).load());
                    renaming.locals.insert(pointer, e.define(narrow));
                }
                let copy = renaming.copy_within(slice::from_ref(&stmt), &mut e.function);
                e.extend(copy);
            });
            e.push(Stmt::If { condition: any_is_remote, then: vec![stmt], otherwise });
        }
    }

    /// Returns the locals that now hold the data of a loop's arrays.
    fn hoist(&mut self, e: &mut Emitter, stmt: &mut Stmt) -> Vec<Local> {
        let whole = slice::from_ref(&*stmt);
        if !is_candidate(stmt) || size(whole) > MAX_SIZE || any_stmt(whole, &mut |it| matches!(it, Stmt::Parallel(_))) {
            return Vec::new();
        }
        let effects = self.summaries.block(e.program, &e.function, whole, Side::Host);
        if effects.opaque
            || effects.synchronises
            || effects.follows_c_pointers
            || !self.options.permits(Rewrite::HostVersions)
        {
            return Vec::new();
        }
        let facts = Invariance::of(e, stmt, effects, self.around);
        hoist_views(e, facts, stmt)
    }
}

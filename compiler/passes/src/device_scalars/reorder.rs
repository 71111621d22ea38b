//! Moves scalar statements to where they do not make the host wait for a reduction.

use std::slice;

use steeple_ir::visit::walk_locals;
use steeple_ir::*;

use super::{Sources, is_arithmetic, mentioned, reduces, reductions, scalar_targets, sources};
use crate::dependence::{Facts, Item, Variable};

pub fn run(facts: &Facts, items: &mut Vec<Item>) {
    let sources = sources(items, &reductions(items));
    (0..items.len()).rev().for_each(|at| _ = sink(facts, items, at, &sources));
    (0..items.len()).for_each(|at| raise(facts, &mut items[..=at], &sources));
}

fn is_on_device(item: &Item, sources: &Sources) -> bool {
    !mentioned(slice::from_ref(&item.stmt), sources).is_empty()
}

/// Moves the last item, if it is the host's own arithmetic, above the reduction before it. A conclusion may then use
/// it, as in `(+ reduce A) / A.size`.
fn raise(facts: &Facts, items: &mut [Item], sources: &Sources) {
    let Some((item, before)) = items.split_last() else { return };
    let Some(reduction) = before.iter().rposition(|other| reduces(&other.stmt)) else { return };
    let is_free = before[reduction..].iter().all(|other| !facts.conflict(&other.footprint, &item.footprint));
    if matches!(item.stmt, Stmt::Let(_, None)) || is_arithmetic(item) && !is_on_device(item, sources) && is_free {
        items[reduction..].rotate_right(1);
    }
}

fn mentions(stmt: &Stmt, local: Local) -> bool {
    let mut found = false;
    walk_locals(slice::from_ref(stmt), &mut |other| found |= *other == local);
    found
}

/// Moves a definition that no conclusion can make into the one loop that reads it, as when a turn starts by using what
/// the last one found.
fn sink(facts: &Facts, items: &mut Vec<Item>, at: usize, sources: &Sources) -> Option<()> {
    let item = &items[at];
    let Stmt::Let(local, Some(_)) = item.stmt else { return None };
    let nearest = items[..at].iter().rfind(|other| reduces(&other.stmt) || other.footprint.barrier.is_some());
    let has_owner = nearest.is_some_and(|other| reduces(&other.stmt));
    (!has_owner && is_on_device(item, sources) && !facts.is_exposed(Variable::Local(local))).then_some(())?;
    scalar_targets(item)?;

    let [user] = Vec::from_iter((at + 1..items.len()).filter(|&later| mentions(&items[later].stmt, local)))[..] else {
        return None;
    };
    let shell = Stmt::Parallel(Box::new(Parallel { body: Block::new(), ..items[user].as_loop()?.clone() }));
    let is_unchanged = items[at + 1..=user].iter().all(|later| !facts.disturbs(&later.footprint, &item.footprint));
    (is_unchanged && !mentions(&shell, local)).then_some(())?;

    let Item { stmt, footprint } = items.remove(at);
    let user = &mut items[user - 1];
    user.footprint.reads.extend(footprint.reads);
    if let Stmt::Parallel(parallel) = &mut user.stmt {
        parallel.body.insert(0, stmt);
    }
    Some(())
}

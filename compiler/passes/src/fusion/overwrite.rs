//! Removes a loop that fills an array, when the next statement to touch the array replaces every element.

use steeple_ir::Stmt;

use super::{Stretch, only_stores};
use crate::Rewrite;
use crate::dependence::{Facts, Footprint, Item, REMOTE_COPY, Subscript, Touch};

pub fn remove_dead_fill(stretch: &mut Stretch) -> bool {
    let Some(at) = (0..stretch.items.len()).find(|&at| is_dead(stretch.facts, &stretch.items[at..])) else {
        return false;
    };
    if !stretch.pass.options.permits(Rewrite::DeadFills) {
        return false;
    }
    stretch.note(at, "removed, since every element that it stores is overwritten");
    stretch.remove_loop(at);
    true
}

fn is_dead(facts: &Facts, items: &[Item]) -> bool {
    let Some(store) = items[0].footprint.touches.iter().find(|touch| touch.is_write) else { return false };
    let stores = Footprint { touches: vec![store.clone()], ..Footprint::default() };
    if !only_stores(&items[0]) {
        return false;
    }
    for Item { stmt, footprint } in &items[1..] {
        let replaces_all = |touch: &Touch| {
            touch.identity == store.identity
                && touch.is_write
                && (matches!(stmt, Stmt::Transfer { .. }) || covers(facts, touch, footprint))
        };
        let reads = |touch: &Touch| !touch.is_write && facts.may_alias(touch, store);
        // A copy from another locale is a barrier to motion, yet all that it touches is known.
        let is_known = footprint.barrier.is_none_or(|barrier| barrier == REMOTE_COPY);
        if !is_known || footprint.touches.iter().any(reads) || facts.conflict_beyond_elements(&stores, footprint) {
            return false;
        }
        if footprint.touches.iter().any(replaces_all) {
            return true;
        }
    }
    false
}

/// Whether a loop stores to every element, its axes taken in any order.
fn covers(facts: &Facts, store: &Touch, footprint: &Footprint) -> bool {
    let Some(positions) =
        store.positions.as_ref().filter(|all| store.is_certain && all.len() == footprint.extents.len())
    else {
        return false;
    };
    let spans = |axis: usize, (at, &size): (&Subscript, _)| {
        at.axis == Some(axis) && facts.terms.as_int(at.offset) == Some(0) && footprint.extents[axis] == size
    };
    (0..positions.len()).all(|axis| positions.iter().zip(&store.sizes).any(|dimension| spans(axis, dimension)))
}

//! Copies between arrays on `here`: a temporary that is only copied is computed in its destination instead, and any
//! other copy is offered to fusion as a loop.

use std::slice;

use steeple_ir::visit::{NodeMut, walk_nodes_mut};
use steeple_ir::*;

use super::Stretch;
use crate::Rewrite;
use crate::dependence::{Footprint, Item};
use crate::emit::Operand;
use crate::parallel::access::Root;

/// A copy's destination and source, if they are distinct arrays of one shape on `here`. `GpuDiagnostics` counts copies.
fn plain_copy<'s>(stretch: &'s Stretch, at: usize) -> Option<(&'s View, &'s View)> {
    let Item { stmt: Stmt::Transfer { target, source, .. }, footprint } = &stretch.items[at] else { return None };
    let [to, from] = &footprint.touches[..] else { return None };
    let is_plain = footprint.barrier.is_none() && to.sizes == from.sizes && !stretch.facts.may_alias(to, from);
    (is_plain && !stretch.pass.observers.counts).then_some((target, source))
}

fn element(view: &View, axes: &[Axis], ty: Type) -> Place {
    let subscripts = axes.iter().map(|axis| Place::local(axis.position, Type::I64).load()).collect();
    let element = Element { view: view.clone(), subscripts, addressing: Addressing::Position };
    Place { kind: PlaceKind::Element(Box::new(element)), ty }
}

pub fn write_in_place(stretch: &mut Stretch) -> bool {
    let Some((producer, copy)) = (0..stretch.items.len()).find_map(|copy| Some((producer_of(stretch, copy)?, copy)))
    else {
        return false;
    };
    if !stretch.pass.options.permits(Rewrite::Temporaries) {
        return false;
    }
    let Stmt::Transfer { target, source, .. } = stretch.items.remove(copy).stmt else { unreachable!() };
    let (types, privacy) = (stretch.facts.e.types(), &stretch.pass.privacy);
    let (group, axes) = (privacy.group_of(types, &source), stretch.parallel(producer).axes.clone());
    walk_nodes_mut(slice::from_mut(&mut stretch.items[producer].stmt), &mut |node| {
        if let NodeMut::Place(place) = node
            && privacy.group_holding(types, place) == group
        {
            *place = element(&target, &axes, place.ty);
        }
    });
    stretch.note(producer, "writes its result in place, with no temporary and no copy");
    true
}

/// The loop that computes all that a copy reads, if it could as well store to the copy's destination.
fn producer_of(stretch: &Stretch, copy: usize) -> Option<usize> {
    let (facts, items) = (&*stretch.facts, &stretch.items);
    let group =
        stretch.confined_array(plain_copy(stretch, copy)?.1).filter(|&group| stretch.readers(group) == [copy])?;
    let [target, source] = &items[copy].footprint.touches[..] else { return None };
    let is_of_source = |view: &View| stretch.confined_array(view) == Some(group);
    let producer = (0..copy).rfind(|&at| items[at].footprint.touches.iter().any(|touch| is_of_source(&touch.view)))?;
    let footprint = &items[producer].footprint;
    let mut stores = footprint.touches.iter().filter(|touch| facts.may_alias(touch, source));
    let mut store = Footprint { touches: vec![target.clone()], ..items[copy].footprint.clone() };
    store.reads.retain(|read| !matches!(read.root, Root::Local(at) if stretch.pass.privacy.is_held_by(group, at)));
    let is_possible = items[producer].as_loop().is_some()
        && stores.all(|it| {
            is_of_source(&it.view) && it.is_certain && !it.is_checked() && it.spans(facts, &footprint.extents)
        })
        && items[producer..copy].iter().all(|item| !facts.conflict(&item.footprint, &store));
    is_possible.then_some(producer)
}

/// Returns each new loop with the copy that it replaces.
pub fn turn_into_loops(stretch: &mut Stretch) -> Vec<(Stmt, Stmt)> {
    let mut replaced = Vec::new();
    for at in 0..stretch.items.len() {
        let Some((target, source)) = plain_copy(stretch, at).map(|(to, from)| (to.clone(), from.clone())) else {
            continue;
        };
        let Stmt::Transfer { site, .. } = &stretch.items[at].stmt else { continue };
        let Some(origin) = site.as_int().map(|site| SiteId::from_usize(site as usize)) else { continue };
        let e = &mut *stretch.facts.e;
        let axis = |dimension| Axis {
            position: e.function.add_local("", Type::I64),
            extent: target.dimension(&e.program.types, LayoutField::Size, dimension),
        };
        let axes: Vec<_> = (0..target.rank).map(axis).collect();
        let [to, from] = [&target, &source].map(|view| element(view, &axes, e.deref(&view.data).ty));
        let as_loop = Stmt::Parallel(Box::new(e.parallel(origin, axes, vec![Stmt::Assign(to, from.expr())])));
        replaced.push((as_loop.clone(), std::mem::replace(&mut stretch.items[at].stmt, as_loop)));
    }
    replaced
}

/// Turns back the loops that gained nothing, since a copy needs no kernel.
pub fn restore(stmts: &mut Block, replaced: &[(Stmt, Stmt)]) {
    for stmt in stmts {
        if let Some((_, copy)) = replaced.iter().find(|(as_loop, _)| as_loop == stmt) {
            *stmt = copy.clone();
        }
    }
}

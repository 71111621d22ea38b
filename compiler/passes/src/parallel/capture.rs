//! Cuts a parallel loop loose from the code around it.
//!
//! Invariant values and access paths are computed into locals before the loop, so that an array becomes a plain view
//! and `cfg.n` a scalar. What the loop still uses by address is reached through a pointer of known extent: a region.
//! Afterwards the loop names no global and no `Element`, and all its free locals can be passed by value.

use std::slice;

use rustc_hash::FxHashSet;
use steeple_ir::*;

use super::access::{Access, Definitions, Memory, Root, holds_pointers, pointer_kind};
use super::effects::{Effects, Summaries};
use super::hoist::{Region, hoist};
use super::invariant::{Invariance, Surroundings};
use super::outline::{Closure, free_locals, localise_results};
use super::side::Side;
use super::wide::is_remote;
use crate::emit::{Emitter, Operand};

pub struct Captures {
    pub regions: Vec<Region>,
    /// The pointers of those that the runtime is not to bring to the processor that runs the loop.
    pub unmoved: FxHashSet<Local>,
    pub effects: Effects,
    /// The loop dereferences pointers that are not regions, and that may come from the host.
    pub follows_pointers: bool,
    /// A `Bool`: this time some of those may lead to the host's memory, so the host must wait for the kernel.
    pub reaches_host: Expr,
    /// All that it reads and writes through pointers is in its regions.
    pub is_contained: bool,
}

impl Captures {
    /// The regions of a closure, as the runtime takes them: an address and a count. Adds the fields that the runtime
    /// makes narrow to `narrowed`.
    pub fn describe(&self, e: &mut Emitter, closure: &Closure, narrowed: &mut FxHashSet<(Type, u32)>) -> [Expr; 2] {
        let mut entries = Vec::new();
        for Region { pointer, extent: [start, end], written, .. } in &self.regions {
            let field = closure.field(*pointer).filter(|_| !self.unmoved.contains(pointer));
            let Some(field) = field.map(|field| field as u32) else { continue };
            narrowed.insert((closure.ty, field));
            let offset = Expr::i64(e.types().offset(closure.ty, field) as i64);
            entries.push(e.array(Type::I64, vec![offset, start.clone(), end.clone(), Expr::i64((*written).into())]));
        }
        let count = Expr::i64(entries.len() as i64);
        let Some(entry) = entries.first().map(|entry| entry.ty) else { return [Expr::zero(Type::RAW), count] };
        let table = e.array(entry, entries);
        [e.spill(table), count]
    }
}

/// Emits what precedes the loop. Its blocks must be specialised for `side`, and hold no high-level statement.
pub fn capture(
    e: &mut Emitter,
    summaries: &mut Summaries,
    around: Surroundings,
    stmt: &mut Stmt,
    side: Side,
) -> Captures {
    let declared = Definitions::of(e.types(), slice::from_ref(stmt)).declared;
    stmt.for_each_block_mut(|block| localise_results(e, block, &declared));
    let effects = summaries.block(e.program, &e.function, slice::from_ref(stmt), side);
    let facts = Invariance::of(e, stmt, effects, around);
    let regions = hoist(e, facts, stmt, side);
    let effects = summaries.block(e.program, &e.function, slice::from_ref(stmt), side);
    let mut captures = settle(e, stmt, side, regions, effects);
    if side == Side::Device && captures.follows_pointers {
        captures.reaches_host = e.bind(&captures.reaches_host);
        e.when(&captures.reaches_host, |e| _ = e.runtime("steeple_expose_host", Vec::new(), Type::VOID));
    }
    captures
}

/// Decides which regions are written, and which may be moved.
fn settle(e: &Emitter, stmt: &Stmt, side: Side, mut regions: Vec<Region>, effects: Effects) -> Captures {
    let types = e.types();
    let region_pointers: FxHashSet<_> = regions.iter().map(|region| region.pointer).collect();
    let is_stray = |access: &&Access| match access.root {
        Root::Pointee(_, holder) => !holder.is_some_and(|holder| region_pointers.contains(&holder)),
        _ => false,
    };
    let stray_reads: Vec<_> = effects.reads.iter().filter(is_stray).collect();
    let stray_writes: Vec<_> = effects.writes.iter().filter(is_stray).collect();

    let mut free = free_locals(types, slice::from_ref(stmt));
    stmt.for_each_local(|result, _| _ = free.remove(result));
    let has_pointers = |ty| holds_pointers(types, ty);
    let imports = free.into_iter().filter_map(|local| {
        let place = e.place(local);
        match types.pointee(place.ty) {
            Some(pointee) if !has_pointers(pointee) && region_pointers.contains(&local) => None,
            // A pointer to plain elements leads only to the memory that it names.
            Some(pointee) if !has_pointers(pointee) && pointer_kind(types, place.ty) == Some(PointerKind::Data) => {
                Some(is_remote(&place.expr()).negated().and(place.differs(Expr::zero(place.ty))))
            }
            _ => has_pointers(place.ty).then(|| Expr::bool(true)),
        }
    });
    let reaches_host = imports.reduce(|a, b| a.or(b)).filter(|_| !(stray_reads.is_empty() && stray_writes.is_empty()));
    let (follows_pointers, reaches_host) = (reaches_host.is_some(), reaches_host.unwrap_or(Expr::bool(false)));

    let mut has_second_route = false;
    for region in &mut regions {
        let mut whole = Access::through(types, e.place(region.pointer).ty, None);
        whole.root = Root::Pointee(region.memory.unwrap_or(Memory::Any), None);
        let touched_by = |strays: &[&Access]| strays.iter().any(|stray| stray.overlaps(&whole, types, &|_| true));
        let is_direct = |write: &Access| matches!(write.root, Root::Pointee(_, Some(at)) if at == region.pointer);
        region.written = effects.writes.iter().any(is_direct) || touched_by(&stray_writes);
        has_second_route |= region.written && (touched_by(&stray_reads) || touched_by(&stray_writes));
    }
    // A moved copy would disagree with the original that another route leads to. A launch sees to that itself.
    let mut unmoved = FxHashSet::default();
    if side == Side::Host {
        let can_move = !(has_second_route || effects.opaque || effects.synchronises || effects.uses_atomics);
        unmoved
            .extend(regions.iter().filter(|region| !can_move || region.memory.is_none()).map(|region| region.pointer));
    }
    let is_contained = stray_reads.is_empty() && stray_writes.is_empty();
    Captures { regions, unmoved, effects, follows_pointers, reaches_host, is_contained }
}

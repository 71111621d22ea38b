//! Cuts a parallel loop loose from the code around it.
//!
//! Invariant values and access paths are computed into locals before the loop, so that an array becomes a plain view
//! and `cfg.n` a scalar. What the loop still uses by address is reached through a pointer of known extent: a region.
//! Afterwards the loop names no global and no `Element`, and all its free locals can be passed by value.

use std::{mem, slice};

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Node, NodeMut, walk_nodes_mut, walk_stmts_mut};
use steeple_ir::*;

use super::access::{Access, Definitions, Memory, Root, contains, pointer_kind};
use super::effects::{Effects, Summaries};
use super::element;
use super::invariant::{Invariance, Target};
use super::outline::{Closure, free_locals, localise_results};
use super::side::Side;
use super::task::Sharing;
use crate::emit::{Emitter, Operand};

/// The largest value that is copied rather than pointed to.
const COPY_LIMIT: u64 = 256;
/// Aggregates may take this much of a kernel's parameters, of which CUDA and HIP allow 4096 bytes.
const COPY_BUDGET: u64 = 2048;

struct Region {
    pointer: Local,
    /// In bytes from the pointer.
    extent: [Expr; 2],
    written: bool,
    memory: Option<Memory>,
}

pub struct Captures {
    /// Those that the runtime is to bring to the processor that runs the loop.
    regions: Vec<Region>,
    pub effects: Effects,
    /// The loop dereferences pointers that are not regions, and that may come from the host.
    pub follows_pointers: bool,
}

impl Captures {
    /// The regions of a closure, as the runtime takes them: an address and a count. Adds the fields that the runtime
    /// makes narrow to `narrowed`.
    pub fn describe(&self, e: &mut Emitter, closure: &Closure, narrowed: &mut FxHashSet<(Type, u32)>) -> [Expr; 2] {
        let mut entries = Vec::new();
        for Region { pointer, extent: [start, end], written, .. } in &self.regions {
            let Some(field) = closure.field(*pointer).map(|field| field as u32) else { continue };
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
pub fn capture(e: &mut Emitter, summaries: &mut Summaries, sharing: &Sharing, stmt: &mut Stmt, side: Side) -> Captures {
    let declared = Definitions::of(e.types(), slice::from_ref(stmt)).declared;
    stmt.for_each_block_mut(|block| localise_results(e, block, &declared));
    let facts = Invariance {
        effects: summaries.block(e.program, &e.function, slice::from_ref(stmt), side),
        definitions: Definitions::of(e.types(), slice::from_ref(stmt)),
        sharing,
    };
    let mut hoister = Hoister {
        e,
        facts,
        side,
        moved: FxHashMap::default(),
        values: FxHashMap::default(),
        regions: Vec::new(),
        region_of: FxHashMap::default(),
        copied_bytes: 0,
    };
    let mut movable = FxHashSet::default();
    stmt.for_each_block_mut(|block| hoister.move_definitions(block, &mut movable));
    stmt.for_each_block_mut(|block| {
        walk_stmts_mut(block, &mut |stmt| hoister.substitute(stmt));
        walk_nodes_mut(block, &mut |node| hoister.hoist_view(node));
        *block = hoister.e.nested(|e| e.rewrite(mem::take(block), &mut element::lower));
    });
    hoister.facts.definitions = Definitions::of(hoister.e.types(), slice::from_ref(stmt));
    stmt.for_each_block_mut(|block| walk_stmts_mut(block, &mut |stmt| hoister.hoist_operands(stmt)));

    let regions = hoister.regions;
    let effects = summaries.block(e.program, &e.function, slice::from_ref(stmt), side);
    settle(e, stmt, side, regions, effects)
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
    let imports_pointers = free.into_iter().any(|local| {
        let place = e.place(local);
        let ty = if region_pointers.contains(&local) { e.deref(place).ty } else { place.ty };
        contains(types, ty, &|ty| types.pointee(ty).is_some())
    });
    let follows_pointers = imports_pointers && !(stray_reads.is_empty() && stray_writes.is_empty());

    let mut has_second_route = false;
    for region in &mut regions {
        let mut whole = Access::through(types, e.place(region.pointer).ty, None);
        whole.root = Root::Pointee(region.memory.unwrap_or(Memory::Any), None);
        let touched_by = |strays: &[&Access]| strays.iter().any(|stray| stray.overlaps(&whole, types, &|_| true));
        let is_direct = |write: &Access| matches!(write.root, Root::Pointee(_, Some(at)) if at == region.pointer);
        region.written = effects.writes.iter().any(is_direct) || touched_by(&stray_writes);
        has_second_route |= region.written && (touched_by(&stray_reads) || touched_by(&stray_writes));
    }
    // A moved copy would disagree with the original that another route leads to.
    match side {
        Side::Host if has_second_route || effects.opaque || effects.synchronises => regions.clear(),
        Side::Host => regions.retain(|region| matches!(region.memory, Some(Memory::Buffer | Memory::Any))),
        Side::Device if has_second_route && follows_pointers => {
            regions.retain(|region| !matches!(region.memory, Some(Memory::Buffer | Memory::Object)));
        }
        Side::Device => {}
    }
    Captures { regions, effects, follows_pointers }
}

struct Hoister<'a, 'p> {
    e: &'a mut Emitter<'p>,
    facts: Invariance<'a>,
    side: Side,
    /// The loop's locals whose definitions have left it, with what stands for each.
    moved: FxHashMap<Local, Expr>,
    /// What has been computed before the loop.
    values: FxHashMap<Expr, Local>,
    regions: Vec<Region>,
    region_of: FxHashMap<(Expr, [Expr; 2]), Local>,
    copied_bytes: u64,
}

impl Hoister<'_, '_> {
    fn is_invariant(&self, expr: &Expr) -> bool {
        self.facts.is_invariant(self.e.program, expr, Target::Anything)
    }

    fn is_pointer(&self, ty: Type) -> bool {
        self.e.types().pointee(ty).is_some()
    }

    /// A local that holds an invariant value from before the loop.
    fn value(&mut self, mut expr: Expr) -> Place {
        if let ExprKind::Load(place) = &expr.kind
            && let PlaceKind::Local(_) = place.kind
        {
            return Place::clone(place);
        }
        if let Some(&local) = self.values.get(&expr) {
            return self.e.place(local);
        }
        let key = expr.clone();
        self.guard_loads(&mut expr);
        let local = self.e.define(expr);
        self.values.insert(key, local);
        self.e.place(local)
    }

    /// Makes a load through nil give zero: the loop may never have made it.
    fn guard_loads(&mut self, expr: &mut Expr) {
        match &mut expr.kind {
            ExprKind::Load(place) => {
                if let Some(exists) = self.guard(place) {
                    *expr = exists.choose(&*expr, Expr::zero(expr.ty));
                }
            }
            ExprKind::Address(place) => _ = self.guard(place),
            _ => NodeMut::Expr(expr).for_each_child(|child| {
                if let NodeMut::Expr(child) = child {
                    self.guard_loads(child);
                }
            }),
        }
    }

    /// Roots a stationary place at a pointer computed before the loop. Returns the test that it is not nil.
    fn guard(&mut self, place: &mut Place) -> Option<Expr> {
        match &mut place.kind {
            PlaceKind::Member(base, _) => self.guard(base),
            PlaceKind::Deref(pointer) => {
                *pointer = self.value(pointer.clone()).load();
                let may_be_nil = pointer_kind(self.e.types(), pointer.ty) != Some(PointerKind::Ref);
                may_be_nil.then(|| pointer.differs(Expr::zero(pointer.ty)))
            }
            _ => None,
        }
    }

    fn region(&mut self, pointer: Expr, extent: [Expr; 2], memory: Option<Memory>) -> Expr {
        let pointer = *self.region_of.entry((pointer, extent)).or_insert_with_key(|(pointer, extent)| {
            let pointer = self.e.define(pointer.clone());
            self.regions.push(Region { pointer, extent: extent.clone(), written: false, memory });
            pointer
        });
        self.e.place(pointer).load()
    }

    /// Takes out each definition that gives a local of a `Let` its only value, if that is invariant.
    fn move_definitions(&mut self, block: &mut Block, movable: &mut FxHashSet<Local>) {
        block.retain_mut(|stmt| {
            self.substitute(stmt);
            stmt.for_each_block_mut(|inner| self.move_definitions(inner, movable));
            if let Stmt::Let(local, _) = stmt
                && self.facts.definitions.is_fixed(*local)
            {
                movable.insert(*local);
            }
            let (Stmt::Let(local, Some(value)) | Stmt::Assign(Place { kind: PlaceKind::Local(local), .. }, value)) =
                stmt
            else {
                return true;
            };
            let is_computed_pointer = self.is_pointer(value.ty) && !matches!(value.kind, ExprKind::Load(_));
            let stand_in = if !movable.contains(local) || !self.is_invariant(value) {
                return true;
            } else if is_computed_pointer || matches!(value.kind, ExprKind::Int(_) | ExprKind::Real(_)) {
                value.clone()
            } else if self.is_worth_hoisting(value) {
                self.value(value.clone()).load()
            } else {
                return true;
            };
            self.moved.insert(*local, stand_in);
            false
        });
    }

    fn substitute(&self, stmt: &mut Stmt) {
        let stand_in = |place: &Place| match place.kind {
            PlaceKind::Local(local) => self.moved.get(&local),
            _ => None,
        };
        stmt.for_each_operand_mut(|node| {
            node.walk_up(&mut |node| match node {
                NodeMut::Expr(expr) => {
                    if let ExprKind::Load(place) = &expr.kind
                        && let Some(value) = stand_in(place)
                    {
                        *expr = value.clone();
                    }
                }
                NodeMut::Place(place) => match (stand_in(place), &place.kind) {
                    (Some(Expr { kind: ExprKind::Load(target), .. }), _)
                    | (_, PlaceKind::Deref(Expr { kind: ExprKind::Address(target), .. })) => {
                        *place = Place::clone(target)
                    }
                    _ => {}
                },
            })
        });
    }

    fn hoist_view(&mut self, node: NodeMut) {
        let NodeMut::Place(Place { kind: PlaceKind::Element(element), .. }) = node else { return };
        let (view, program) = (&mut element.view, &*self.e.program);
        if self.facts.is_invariant(program, &view.data, Target::Descriptor)
            && self.facts.is_unchanged(program, &view.layout, Target::Descriptor)
        {
            view.layout = self.value(view.layout.expr());
            let data = self.value(view.data.clone()).load();
            view.data = self.region(data, element::byte_extent(self.e, view), Some(Memory::Buffer));
        }
    }

    /// Constants stay where they can fold, and addresses where they can become regions.
    fn is_worth_hoisting(&self, expr: &Expr) -> bool {
        let has = |test: fn(&ExprKind) -> bool| {
            Node::Expr(expr).any(&mut |node| matches!(node, Node::Expr(expr) if test(&expr.kind)))
        };
        let holds_pointers = contains(self.e.types(), expr.ty, &|ty| self.is_pointer(ty));
        self.e.types().size(expr.ty) <= COPY_LIMIT
            && has(|kind| matches!(kind, ExprKind::Load(_)))
            && (matches!(expr.kind, ExprKind::Load(_)) || !holds_pointers)
    }

    /// Whether there is room to pass a value of this type. Takes the room.
    fn can_copy(&mut self, value: &Expr) -> bool {
        let size = self.e.types().size(value.ty);
        if size <= 16 || self.values.contains_key(value) {
            return true;
        }
        let fits = size <= COPY_LIMIT && self.copied_bytes + size <= COPY_BUDGET;
        self.copied_bytes += if fits { size } else { 0 };
        fits
    }

    fn hoist_operands(&mut self, stmt: &mut Stmt) {
        if let Stmt::Halt { message, .. } | Stmt::Print(message) = stmt
            && self.side == Side::Device
        {
            for piece in message {
                if let Piece::Text(text, length) = piece
                    && pointer_kind(self.e.types(), text.ty) == Some(PointerKind::Data)
                    && self.is_invariant(text)
                    && self.is_invariant(length)
                {
                    let [bytes, length] = [&*text, &*length].map(|part| self.value(part.clone()).load());
                    *text = self.region(bytes, [Expr::i64(0), length], None);
                }
            }
        }
        stmt.for_each_operand_mut(|node| self.hoist(node));
    }

    fn hoist(&mut self, node: NodeMut) {
        let is_integer = |ty| matches!(self.e.types().kind(ty), TypeKind::Int { .. });
        match node {
            // Such a cast costs less than a second parameter for the same number.
            NodeMut::Expr(Expr { kind: ExprKind::Cast(from), ty }) if is_integer(from.ty) && is_integer(*ty) => {
                self.hoist(NodeMut::Expr(from));
            }
            NodeMut::Expr(expr) if self.is_invariant(expr) && self.is_worth_hoisting(expr) && self.can_copy(expr) => {
                *expr = if pointer_kind(self.e.types(), expr.ty) == Some(PointerKind::Ref) {
                    let pointee = self.share(self.e.deref(&*expr));
                    self.e.address(&pointee)
                } else {
                    self.value(expr.clone()).load()
                };
            }
            NodeMut::Place(place) if self.facts.is_stationary(self.e.program, place, Target::Anything) => {
                *place = self.share(place.clone());
            }
            _ => node.for_each_child(|child| self.hoist(child)),
        }
    }

    /// What the loop uses for a stationary place whose address matters.
    fn share(&mut self, mut place: Place) -> Place {
        // A pointer to one element may be used to reach the others.
        if let PlaceKind::Member(base, index) = &place.kind
            && let TypeKind::Array { .. } = self.e.types().kind(base.ty)
        {
            return self.share(Place::clone(base)).member(self.e.types(), *index);
        }
        let is_read_only = !self.facts.may_write(self.e.program, &place, Target::Anything);
        if self.side == Side::Device && is_read_only && self.can_copy(&place.expr()) {
            return self.value(place.load());
        }
        let size = self.e.size_of(place.ty);
        let end = self.guard(&mut place).map_or(size.clone(), |exists| exists.choose(size, 0));
        let memory = match &place.root().kind {
            PlaceKind::Deref(pointer) if pointer_kind(self.e.types(), pointer.ty) == Some(PointerKind::Object) => {
                Some(Memory::Object)
            }
            PlaceKind::Deref(_) => Some(Memory::Any),
            _ => None,
        };
        let address = self.e.address(&place);
        let pointer = self.region(address, [Expr::i64(0), end], memory);
        self.e.deref(pointer)
    }
}

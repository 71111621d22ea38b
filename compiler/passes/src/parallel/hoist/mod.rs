//! Moves out of a parallel loop, in turn: invariant definitions, the views of arrays, the invariant expressions that
//! remain once elements are addresses, and the addresses of the outer places that it still uses.

mod guards;

use std::{mem, slice};

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Node, NodeMut, walk_nodes_mut, walk_stmts_mut};
use steeple_ir::*;

use self::guards::Reach;
use super::access::{Definitions, Memory, holds_pointers, is_text, pointer_kind};
use super::element;
use super::invariant::{Invariance, Target};
use super::side::Side;
use crate::dependence::is_self_contained;
use crate::emit::{Emitter, Operand};

/// The largest value that is copied rather than pointed to.
const COPY_LIMIT: u64 = 256;
/// Aggregates may take this much of a kernel's parameters, of which CUDA and HIP allow 4096 bytes.
const COPY_BUDGET: u64 = 2048;

pub struct Region {
    pub pointer: Local,
    /// In bytes from the pointer.
    pub extent: [Expr; 2],
    pub written: bool,
    /// Absent if the region is known to be on the host.
    pub memory: Option<Memory>,
}

/// Emits what has left the loop. No region is yet marked as written.
pub fn hoist(e: &mut Emitter, facts: Invariance, stmt: &mut Stmt, side: Side) -> Vec<Region> {
    let mut hoister = Hoister::with_plain_views(e, facts, stmt, side);
    stmt.for_each_block_mut(|block| *block = hoister.e.nested(|e| e.rewrite(mem::take(block), &mut element::lower)));
    hoister.facts.definitions = Definitions::of(hoister.e.types(), slice::from_ref(stmt));
    stmt.for_each_block_mut(|block| walk_stmts_mut(block, &mut |stmt| hoister.hoist_operands(stmt)));
    hoister.regions
}

/// Takes only the first two steps, for a serial loop. Returns the locals that then hold the arrays' data.
pub fn hoist_views(e: &mut Emitter, facts: Invariance, stmt: &mut Stmt) -> Vec<Local> {
    Hoister::with_plain_views(e, facts, stmt, Side::Host).regions.iter().map(|region| region.pointer).collect()
}

fn addressed_place(pointer: &Expr) -> Option<&Place> {
    match &pointer.kind {
        ExprKind::Address(place) => Some(place),
        ExprKind::Cast(from) => addressed_place(from),
        _ => None,
    }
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
    /// For each pointer that may dangle and that every iteration follows, a copy that is nil if there is no iteration.
    live: FxHashMap<Expr, Expr>,
    body_reach: Reach,
}

impl<'a, 'p> Hoister<'a, 'p> {
    fn with_plain_views(e: &'a mut Emitter<'p>, facts: Invariance<'a>, stmt: &mut Stmt, side: Side) -> Self {
        let (moved, values, regions, region_of, copied_bytes, live) = Default::default();
        let body_reach = Reach::Irrelevant;
        let mut hoister = Hoister { e, facts, side, moved, values, regions, region_of, copied_bytes, live, body_reach };
        let mut movable = FxHashSet::default();
        if hoister.facts.sound_pointers.is_some() {
            // What this round learns of a pointer, the next applies to the uses that came before.
            let reaches = hoister.reach_inside(stmt, &Reach::When(Expr::bool(true)));
            hoister.body_reach = reaches.into_iter().find(|it| *it != Reach::Irrelevant).unwrap_or(Reach::Unknown);
            hoister.move_from_blocks(stmt, &mut movable, &Reach::When(Expr::bool(true)));
            hoister.move_from_blocks(stmt, &mut movable, &Reach::Unknown);
        } else {
            hoister.move_from_blocks(stmt, &mut movable, &Reach::Irrelevant);
        }
        stmt.for_each_block_mut(|block| {
            walk_stmts_mut(block, &mut |stmt| hoister.substitute(stmt));
            walk_nodes_mut(block, &mut |node| hoister.hoist_view(node));
        });
        hoister
    }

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

    fn region(&mut self, pointer: Expr, extent: [Expr; 2], memory: Option<Memory>) -> Expr {
        let pointer = *self.region_of.entry((pointer, extent)).or_insert_with_key(|(pointer, extent)| {
            let pointer = self.e.define(pointer.clone());
            self.regions.push(Region { pointer, extent: extent.clone(), written: false, memory });
            pointer
        });
        self.e.place(pointer).load()
    }

    fn move_from_blocks(&mut self, stmt: &mut Stmt, movable: &mut FxHashSet<Local>, reach: &Reach) {
        let mut reaches = self.reach_inside(stmt, reach).into_iter();
        stmt.for_each_block_mut(|block| {
            self.move_definitions(block, movable, reaches.next().unwrap_or(Reach::Irrelevant));
        });
    }

    /// Takes out each definition that gives a local of a `Let` its only value, if that is invariant.
    fn move_definitions(&mut self, block: &mut Block, movable: &mut FxHashSet<Local>, mut reach: Reach) {
        block.retain_mut(|stmt| {
            self.substitute(stmt);
            self.vouch(stmt, &reach);
            self.move_from_blocks(stmt, movable, &reach);
            if matches!(reach, Reach::When(_)) && !is_self_contained(stmt) {
                reach = Reach::Unknown;
            }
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
                NodeMut::Place(place) => {
                    let target = match (stand_in(place), &place.kind) {
                        (Some(Expr { kind: ExprKind::Load(target), .. }), _) => Some(&**target),
                        (_, PlaceKind::Deref(pointer)) => addressed_place(pointer),
                        _ => None,
                    };
                    if let Some(target) = target.filter(|target| target.ty == place.ty) {
                        *place = target.clone();
                    }
                }
            })
        });
    }

    fn hoist_view(&mut self, node: NodeMut) {
        let NodeMut::Place(Place { kind: PlaceKind::Element(element), .. }) = node else { return };
        let (view, program) = (&mut element.view, &*self.e.program);
        if self.facts.is_invariant(program, &view.data, Target::Descriptor)
            && self.facts.is_unchanged(program, &view.layout, Target::Descriptor)
        {
            self.make_plain(view);
        }
    }

    fn make_plain(&mut self, view: &mut View) {
        let ascends = self.owner(&view.data).is_some_and(|whole| whole.layout == view.layout);
        view.layout = self.value(view.layout.expr());
        view.data = self.value(view.data.clone()).load();
        // A region may be moved, and its pointer no longer says where it is.
        if !self.facts.effects.observes_addresses {
            view.data =
                self.region(view.data.clone(), element::byte_extent(self.e, view, ascends), Some(Memory::Buffer));
        }
    }

    /// The struct that an invariant pointer was read from, and the pointer's field.
    fn source<'s>(&'s self, pointer: &'s Expr) -> Option<(&'s Place, usize)> {
        let (ExprKind::Load(place), true) = (&pointer.kind, self.is_pointer(pointer.ty)) else { return None };
        match &place.kind {
            PlaceKind::Local(local) => self.source(self.values.iter().find(|(_, held_in)| *held_in == local)?.0),
            PlaceKind::Member(whole, index) => Some((whole, *index as usize)),
            _ => None,
        }
    }

    /// The whole array whose header an invariant pointer was read from, as when the loop takes slices of it.
    fn owner(&self, pointer: &Expr) -> Option<View> {
        let (types, (header, index)) = (self.e.types(), self.source(pointer)?);
        let [data, layout, ..] = types.fields(header.ty).get(index..)? else { return None };
        let TypeKind::Array { len: rank, .. } = types.kind(types.fields(layout.ty).first()?.ty) else { return None };
        let is_header = (&*data.name, &*layout.name) == ("data", "layout")
            && types.fields(layout.ty).iter().map(|field| &field.name).eq(["first", "size", "stride", "step"]);
        let (data, layout) = (self.e.member(header, index).load(), self.e.member(header, index + 1));
        is_header.then_some(View { data, layout, rank, strided: true, unit_step: true })
    }

    /// The size of the string whose text a kernel's invariant pointer leads to.
    fn text_size(&self, pointer: &Expr) -> Option<Expr> {
        let (text, _) = self.source(pointer).filter(|_| self.side == Side::Device)?;
        is_text(self.e.types(), text.ty).then(|| self.e.member(text, 1).load())
    }

    fn text_region(&mut self, text: &Expr, size: &Expr, has_nul: bool) -> Expr {
        let [text, size] = [text, size].map(|part| self.value(part.clone()).load());
        self.region(text, [Expr::i64(0), size.plus(i64::from(has_nul))], None)
    }

    /// Constants stay where they can fold, and addresses where they can become regions.
    fn is_worth_hoisting(&self, expr: &Expr) -> bool {
        let has = |test: fn(&ExprKind) -> bool| {
            Node::Expr(expr).any(&mut |node| matches!(node, Node::Expr(expr) if test(&expr.kind)))
        };
        self.e.types().size(expr.ty) <= COPY_LIMIT
            && has(|kind| matches!(kind, ExprKind::Load(_)))
            && (matches!(expr.kind, ExprKind::Load(_)) || !holds_pointers(self.e.types(), expr.ty))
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
                    *text = self.text_region(text, length, false);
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
            // A C pointer to one element may be used to reach the others.
            NodeMut::Expr(expr) if self.is_pointer_from_reference(expr) && self.is_invariant(expr) => {
                *expr = self.value(expr.clone()).load();
            }
            NodeMut::Expr(expr) if self.is_invariant(expr) && self.is_worth_hoisting(expr) && self.can_copy(expr) => {
                *expr = if pointer_kind(self.e.types(), expr.ty) == Some(PointerKind::Ref) {
                    let pointee = self.share(self.e.deref(&*expr));
                    self.e.address(&pointee)
                } else if let Some(mut whole) = self.owner(expr) {
                    self.make_plain(&mut whole);
                    whole.data
                } else if let Some(size) = self.text_size(expr) {
                    self.text_region(expr, &size, true)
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

    fn is_pointer_from_reference(&self, expr: &Expr) -> bool {
        let kind = |expr: &Expr| pointer_kind(self.e.types(), expr.ty);
        let source = match (addressed_place(expr), &expr.kind) {
            (Some(Place { kind: PlaceKind::Deref(pointer), .. }), _) => pointer,
            (None, ExprKind::Cast(from)) => from,
            _ => return false,
        };
        kind(expr) == Some(PointerKind::Data) && kind(source) == Some(PointerKind::Ref)
    }

    /// What the loop uses for a stationary place whose address matters.
    fn share(&mut self, mut place: Place) -> Place {
        // A pointer to one element may be used to reach the others.
        if let PlaceKind::Member(base, index) = &place.kind
            && let TypeKind::Array { .. } = self.e.types().kind(base.ty)
        {
            return self.share(Place::clone(base)).member(self.e.types(), *index);
        }
        if self.facts.effects.observes_addresses {
            let address = self.e.address(&place);
            let pointer = self.value(address);
            return self.e.deref(pointer);
        }
        let is_read_only = !self.facts.may_write(self.e.program, &place, Target::Anything);
        if self.side == Side::Device && is_read_only && self.can_copy(&place.expr()) {
            return self.value(place.load());
        }
        let size = self.e.size_of(place.ty);
        let end = self.guard(&mut place).map_or(size.clone(), |exists| exists.choose(size, 0));
        let is_reference = |pointer: &Expr| pointer_kind(self.e.types(), pointer.ty) != Some(PointerKind::Object);
        let may_be_element = matches!(&place.root().kind, PlaceKind::Deref(pointer) if is_reference(pointer));
        let address = self.e.address(&place);
        let pointer = self.region(address, [Expr::i64(0), end], may_be_element.then_some(Memory::Any));
        self.e.deref(pointer)
    }
}

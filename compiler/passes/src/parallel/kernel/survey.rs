//! What a captured loop does to memory: which regions it touches, where, and how surely.

use std::slice;

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Node, walk_nodes};
use steeple_ir::*;

use super::linear::Linear;
use super::statements::{block_may_leave, halts, may_leave};
use crate::emit::Operand;
use crate::parallel::access::{Definitions, holds_pointers};
use crate::parallel::capture::Captures;

/// An element of a region, or a part of one.
#[derive(Clone, PartialEq)]
pub struct Address {
    pub region: Local,
    /// In elements, if it is linear.
    pub offset: Option<Linear>,
    /// The pointer is to a whole element. If not, the offset is unknown.
    pub is_element: bool,
}

impl Address {
    /// Whether it may differ between iterations.
    pub fn moves(&self) -> bool {
        self.offset.as_ref().is_none_or(|offset| !offset.terms.is_empty())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Load,
    Store,
    /// With the type that it works on.
    Atomic(Intrinsic, Type),
}

pub struct Access {
    pub address: Address,
    pub kind: Use,
    /// The positions of the loops within the body that enclose it, outermost first.
    pub loops: Vec<Local>,
    /// Every iteration makes it, in every turn of those loops, whose counts are invariant.
    pub is_certain: bool,
}

#[derive(Default)]
pub struct Survey {
    pub accesses: Vec<Access>,
    /// Memory is also reached in ways that `accesses` does not list, or something leaves a trace in the output.
    pub is_partial: bool,
    /// Threads may learn of each other's progress, by fences or the results of atomics.
    pub communicates: bool,
    pub has_loops: bool,
    /// The regions that an iteration uses on its way to a halt, which `accesses` leaves out.
    pub in_messages: FxHashSet<Local>,
    /// The invariant number of values that a position takes.
    pub extents: FxHashMap<Local, Expr>,
    pub definitions: Definitions,
    /// The expression that sets a local, where its only value is linear.
    pub sources: FxHashMap<Local, Expr>,
    /// The locals that any place names.
    named: FxHashSet<Local>,
    values: FxHashMap<Local, Linear>,
    pointers: FxHashMap<Local, Address>,
}

#[derive(Clone)]
struct Context {
    loops: Vec<Local>,
    is_certain: bool,
}

impl Context {
    fn unless(&self, is_doubtful: bool) -> Context {
        Context { loops: self.loops.clone(), is_certain: self.is_certain && !is_doubtful }
    }
}

impl Survey {
    pub fn of(types: &Types, parallel: &Parallel, captures: &Captures) -> Survey {
        let stmt = Stmt::Parallel(Box::new(parallel.clone()));
        let mut survey = Survey { definitions: Definitions::of(types, slice::from_ref(&stmt)), ..Survey::default() };
        walk_nodes(slice::from_ref(&stmt), &mut |node| {
            if let Node::Place(place) = node {
                survey.named.extend(place.root_local());
            }
        });
        for region in &captures.regions {
            let first = Address { region: region.pointer, offset: Some(Linear::literal(0)), is_element: true };
            survey.pointers.insert(region.pointer, first);
        }
        parallel.axes.iter().for_each(|axis| _ = survey.add_position(types, axis.position, &axis.extent));
        stmt.for_each_block(|block| survey.block(types, block, Context { loops: Vec::new(), is_certain: true }));
        survey
    }

    /// The accesses whose offsets are linear.
    pub fn linear_accesses(&self) -> impl Iterator<Item = (&Access, &Linear)> {
        self.accesses.iter().filter_map(|access| Some((access, access.address.offset.as_ref()?)))
    }

    pub fn accesses_of(&self, region: Local) -> impl Iterator<Item = &Access> {
        self.accesses.iter().filter(move |access| access.address.region == region)
    }

    /// Whether the host can compute this before the launch.
    pub fn is_invariant(&self, types: &Types, expr: &Expr) -> bool {
        !Node::Expr(expr).any(&mut |node| match node {
            Node::Place(place) => match place.kind {
                PlaceKind::Local(local) => self.definitions.declared.contains(&local),
                PlaceKind::Member(..) => false,
                _ => true,
            },
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor) => divisor.as_int() < Some(1),
                ExprKind::Math(..) | ExprKind::Address(_) => true,
                // The launch rewrites pointers, and a device may round reals otherwise.
                _ => matches!(types.kind(expr.ty), TypeKind::Pointer { .. } | TypeKind::Real { .. }),
            },
        })
    }

    /// A form that equals an integer modulo the size of its type.
    pub fn linear(&self, types: &Types, expr: &Expr) -> Option<Linear> {
        let TypeKind::Int { .. } = types.kind(expr.ty) else { return None };
        let both = |left, right| Some((self.linear(types, left)?, self.linear(types, right)?));
        let form = match &expr.kind {
            ExprKind::Zero => Some(Linear::literal(0)),
            ExprKind::Load(place) => match place.kind {
                PlaceKind::Local(local) => self.values.get(&local).cloned(),
                _ => None,
            },
            ExprKind::Cast(from) if types.size(from.ty) < types.size(expr.ty) => self.exact(types, from),
            ExprKind::Cast(from) => self.linear(types, from),
            ExprKind::Unary(UnaryOp::Negate, operand) => self.linear(types, operand).map(|x| x.scale(&(-1).expr())),
            ExprKind::Binary(BinaryOp::Add, left, right) => both(left, right).map(|(a, b)| a.add(b)),
            ExprKind::Binary(BinaryOp::Sub, left, right) => {
                both(left, right).map(|(a, b)| a.add(b.scale(&(-1).expr())))
            }
            ExprKind::Binary(BinaryOp::Mul, left, right) => {
                both(left, right).and_then(|(a, b)| match b.as_invariant() {
                    Some(factor) => Some(a.scale(&factor)),
                    None => Some(b.scale(&a.as_invariant()?)),
                })
            }
            _ => None,
        };
        form.or_else(|| self.is_invariant(types, expr).then(|| Linear::invariant(expr)))
    }

    /// A form that equals an integer extended to 64 bits.
    pub fn exact(&self, types: &Types, expr: &Expr) -> Option<Linear> {
        let mut form = self.linear(types, expr)?;
        if types.size(expr.ty) == 8 {
            return Some(form);
        }
        if let Some(value) = form.as_invariant() {
            return Some(Linear::invariant(&if expr.as_int().is_some() { expr.clone() } else { value.to(expr.ty) }));
        }
        form.provisos.push((Linear { provisos: Vec::new(), ..form.clone() }, expr.ty));
        Some(form)
    }

    /// Where a pointer points, if that is in a region.
    pub fn pointer(&self, types: &Types, pointer: &Expr) -> Option<Address> {
        match &pointer.kind {
            ExprKind::Load(place) => match place.kind {
                PlaceKind::Local(local) => self.pointers.get(&local).cloned(),
                _ => None,
            },
            ExprKind::Cast(from) if types.pointee(from.ty) == types.pointee(pointer.ty) => self.pointer(types, from),
            ExprKind::Address(place) if matches!(place.kind, PlaceKind::Deref(_)) => self.place(types, place),
            ExprKind::Address(place) => {
                self.place(types, place).map(|whole| Address { offset: None, is_element: false, ..whole })
            }
            ExprKind::Binary(BinaryOp::Offset, from, count) => {
                let start = self.pointer(types, from)?;
                Some(Address { offset: start.offset.zip(self.linear(types, count)).map(|(a, b)| a.add(b)), ..start })
            }
            _ => None,
        }
    }

    /// The element that holds a place.
    pub fn place(&self, types: &Types, place: &Place) -> Option<Address> {
        let PlaceKind::Deref(pointer) = &place.root().kind else { return None };
        self.pointer(types, pointer)
    }

    /// Returns whether the extent is invariant.
    fn add_position(&mut self, types: &Types, position: Local, extent: &Expr) -> bool {
        self.values.insert(position, Linear::variable(position));
        let extent = self.linear(types, extent).and_then(|extent| extent.as_invariant());
        extent.map(|extent| self.extents.insert(position, extent)).is_some()
    }

    fn define(&mut self, types: &Types, local: Local, value: &Expr, context: &Context) {
        if let Some(address) = self.pointer(types, value) {
            self.pointers.insert(local, address);
            return self.inside_pointer(types, value, context);
        }
        self.expr(types, value, context);
        if let Some(form) = self.linear(types, value) {
            self.values.insert(local, form);
            self.sources.insert(local, value.clone());
        } else if value.ty == Type::I64 {
            self.values.insert(local, Linear::variable(local));
        }
    }

    fn block(&mut self, types: &Types, block: &Block, mut context: Context) {
        let mut declared_here = FxHashSet::default();
        for stmt in block {
            match stmt {
                Stmt::Let(local, None) => _ = declared_here.insert(*local),
                Stmt::Let(local, Some(value)) if self.definitions.is_fixed(*local) => {
                    self.define(types, *local, value, &context);
                }
                Stmt::Assign(Place { kind: PlaceKind::Local(local), .. }, value)
                    if declared_here.contains(local) && self.definitions.is_fixed(*local) =>
                {
                    self.define(types, *local, value, &context);
                }
                _ => self.stmt(types, stmt, &context),
            }
            context.is_certain = context.is_certain && !may_leave(stmt);
        }
    }

    fn stmt(&mut self, types: &Types, stmt: &Stmt, context: &Context) {
        match stmt {
            Stmt::Assign(place, value) => {
                self.expr(types, value, context);
                return self.access(types, place, Use::Store, context);
            }
            Stmt::Call { result, callee: Callee::Intrinsic(intrinsic), args } if intrinsic.is_atomic() => {
                self.communicates |= result.is_some_and(|result| self.named.contains(&result));
                self.communicates |= matches!(intrinsic, Intrinsic::AtomicStore | Intrinsic::AtomicExchange);
                let target = args[0].clone().deref(types);
                self.access(types, &target, Use::Atomic(*intrinsic, target.ty), context);
                return args[1..].iter().for_each(|arg| self.expr(types, arg, context));
            }
            // Of what a failing iteration does on its way out, only the message is seen.
            Stmt::If { condition, then, otherwise } if otherwise.is_empty() && halts(then) => {
                walk_nodes(then, &mut |node| {
                    if let Node::Expr(pointer) = node {
                        self.in_messages.extend(self.pointer(types, pointer).map(|address| address.region));
                    }
                });
                return self.expr(types, condition, context);
            }
            Stmt::Call { callee: Callee::Function(_), args, .. } => {
                let is_plain = |ty| !holds_pointers(types, ty);
                self.is_partial |= !args.iter().all(|arg| is_plain(arg.ty));
            }
            Stmt::Call { callee: Callee::Intrinsic(Intrinsic::Fence | Intrinsic::SystemFence), .. } => {
                self.communicates = true;
            }
            Stmt::Call { .. } | Stmt::Print(_) => self.is_partial = true,
            _ => {}
        }
        stmt.for_each_operand(|node| self.node(types, node, context));
        let mut inside = context.unless(!matches!(stmt, Stmt::Block(..) | Stmt::Counted { .. } | Stmt::Parallel(_)));
        let mut enter = |position: Local, count: &Expr, body: &Block| {
            inside.is_certain &= self.add_position(types, position, count) && !block_may_leave(body);
            inside.loops.push(position);
        };
        match stmt {
            Stmt::Counted { position, count, body, .. } => enter(*position, count, body),
            Stmt::Parallel(nested) => {
                nested.axes.iter().for_each(|axis| enter(axis.position, &axis.extent, &nested.body))
            }
            _ => {}
        }
        self.has_loops |= matches!(stmt, Stmt::Loop(..) | Stmt::Counted { .. } | Stmt::Parallel(_));
        stmt.for_each_block(|block| self.block(types, block, inside.clone()));
    }

    fn node(&mut self, types: &Types, node: Node, context: &Context) {
        match node {
            Node::Expr(expr) => self.expr(types, expr, context),
            Node::Place(_) => node.for_each_child(|child| self.node(types, child, context)),
        }
    }

    fn expr(&mut self, types: &Types, expr: &Expr, context: &Context) {
        // A pointer into a region that is neither followed nor named by a local may go anywhere.
        self.is_partial |= types.pointee(expr.ty).is_some() && self.pointer(types, expr).is_some();
        match &expr.kind {
            ExprKind::Load(place) => self.access(types, place, Use::Load, context),
            ExprKind::Select(condition, then, otherwise) => {
                self.expr(types, condition, context);
                [then, otherwise].into_iter().for_each(|arm| self.expr(types, arm, &context.unless(true)));
            }
            _ => Node::Expr(expr).for_each_child(|child| self.node(types, child, context)),
        }
    }

    fn access(&mut self, types: &Types, place: &Place, kind: Use, context: &Context) {
        let Some(address) = self.place(types, place) else {
            self.is_partial |= place.root_local().is_none();
            return self.node(types, Node::Place(place), context);
        };
        self.accesses.push(Access { address, kind, loops: context.loops.clone(), is_certain: context.is_certain });
        self.inside_place(types, place, context);
    }

    /// Visits the integers that a known pointer is computed from.
    fn inside_pointer(&mut self, types: &Types, pointer: &Expr, context: &Context) {
        Node::Expr(pointer).for_each_child(|child| match child {
            Node::Expr(from) if types.pointee(from.ty).is_some() => self.inside_pointer(types, from, context),
            Node::Expr(count) => self.expr(types, count, context),
            Node::Place(place) => self.inside_place(types, place, context),
        });
    }

    fn inside_place(&mut self, types: &Types, place: &Place, context: &Context) {
        match &place.kind {
            PlaceKind::Deref(pointer) => self.inside_pointer(types, pointer, context),
            PlaceKind::Member(whole, _) => self.inside_place(types, whole, context),
            PlaceKind::Index(whole, index) => {
                self.inside_place(types, whole, context);
                self.expr(types, index, context);
            }
            _ => {}
        }
    }
}

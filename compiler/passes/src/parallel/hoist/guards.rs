//! Makes it safe to load before the loop what the loop itself may never have loaded.
//!
//! A load through nil gives zero. A pointer that may dangle is followed only by way of a copy that is nil unless the
//! loop would certainly follow it too; under a condition that differs between iterations, the load stays in the loop.

use steeple_ir::visit::NodeMut;
use steeple_ir::*;

use super::Hoister;
use crate::emit::Operand;
use crate::parallel::access::pointer_kind;
use crate::parallel::invariant::Target;

/// What is known before the loop of whether it will reach some code.
#[derive(Clone, PartialEq)]
pub enum Reach {
    /// Nothing can dangle, or the code is not in the loop's body.
    Irrelevant,
    Unknown,
    /// An invariant `Bool`.
    When(Expr),
}

impl Reach {
    pub fn obscured(&self) -> Reach {
        if *self == Reach::Irrelevant { Reach::Irrelevant } else { Reach::Unknown }
    }
}

impl Hoister<'_, '_> {
    /// Makes a load through nil give zero: the loop may never have made it.
    pub fn guard_loads(&mut self, expr: &mut Expr) {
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
    pub fn guard(&mut self, place: &mut Place) -> Option<Expr> {
        match &mut place.kind {
            PlaceKind::Member(base, _) => self.guard(base),
            PlaceKind::Deref(pointer) => {
                let may_be_nil = self.may_be_nil(pointer);
                *pointer = self.value(pointer.clone()).load();
                may_be_nil.then(|| pointer.differs(Expr::zero(pointer.ty)))
            }
            _ => None,
        }
    }

    /// A reference, an array and a slice point somewhere once they are initialised.
    fn may_be_nil(&self, pointer: &Expr) -> bool {
        let types = self.e.types();
        let is_reference = pointer_kind(types, pointer.ty) == Some(PointerKind::Ref);
        let is_header = |place: &Place| {
            matches!(&place.kind, PlaceKind::Member(array, index)
                if types.fields(array.ty).get(*index as usize).is_some_and(|it| matches!(&*it.name, "_header" | "_slot")))
        };
        match &pointer.kind {
            ExprKind::Load(place) if is_reference || is_header(place) => self.may_be_unset(place),
            ExprKind::Cast(from) if !is_reference => self.may_be_nil(from),
            _ => !is_reference,
        }
    }

    /// Whether the place may be reached through nil, or lie in a module variable whose declaration has yet to run.
    fn may_be_unset(&self, place: &Place) -> bool {
        match &place.root().kind {
            PlaceKind::Local(local) => self.values.values().any(|hoisted| hoisted == local),
            PlaceKind::Deref(holder) => self.may_be_nil(holder),
            _ => true,
        }
    }

    /// Gives the statement's own operands the pointers that are known not to dangle.
    pub fn vouch(&mut self, stmt: &mut Stmt, reach: &Reach) {
        if *reach != Reach::Irrelevant {
            stmt.for_each_operand_mut(|node| self.vouch_within(node, reach));
        }
    }

    fn vouch_within(&mut self, mut node: NodeMut, reach: &Reach) {
        if let NodeMut::Expr(Expr { kind: ExprKind::Select(condition, first, second), .. }) = node {
            self.vouch_within(NodeMut::Expr(condition), reach);
            let [then, otherwise] = self.branches(condition, reach);
            self.vouch_within(NodeMut::Expr(first), &then);
            return self.vouch_within(NodeMut::Expr(second), &otherwise);
        }
        node.reborrow().for_each_child(|child| self.vouch_within(child, reach));
        let NodeMut::Place(Place { kind: PlaceKind::Deref(pointer), .. }) = node else { return };
        if let Some(live) = self.live.get(pointer) {
            *pointer = live.clone();
        } else if let Reach::When(is_reached) = reach
            && self.facts.may_dangle(self.e.types(), pointer)
            && self.facts.is_fixed_pointer(self.e.program, pointer, Target::Anything)
        {
            let live = self.value(is_reached.choose(&*pointer, Expr::zero(pointer.ty)));
            self.facts.sound_pointers.iter_mut().for_each(|sound| sound.extend(live.root_local()));
            if *reach == self.body_reach {
                self.live.insert(pointer.clone(), live.expr());
            }
            *pointer = live.load();
        }
    }

    /// For each of the statement's blocks.
    pub fn reach_inside(&mut self, stmt: &mut Stmt, reach: &Reach) -> Vec<Reach> {
        let mut all = Vec::new();
        match stmt {
            Stmt::If { condition, .. } => all.extend(self.branches(condition, reach)),
            Stmt::Block(..) | Stmt::Loop(..) => all.push(reach.clone()),
            Stmt::Counted { count, .. } => all.push(self.narrowed(reach, count.above(0))),
            _ => stmt.for_each_block(|block| {
                all.push(match &*stmt {
                    Stmt::Parallel(parallel) if std::ptr::eq(block, &parallel.body) => {
                        parallel.axes.iter().fold(reach.clone(), |all, axis| self.narrowed(&all, axis.extent.above(0)))
                    }
                    _ => Reach::Irrelevant,
                });
            }),
        }
        all
    }

    fn branches(&mut self, condition: &mut Expr, reach: &Reach) -> [Reach; 2] {
        // A device may round otherwise than the host, so the two must share one answer.
        if matches!(reach, Reach::When(_)) && self.is_invariant(condition) && self.is_worth_hoisting(condition) {
            *condition = self.value(condition.clone()).load();
        }
        [self.narrowed(reach, condition.clone()), self.narrowed(reach, condition.negated())]
    }

    fn narrowed(&self, reach: &Reach, condition: Expr) -> Reach {
        match reach {
            Reach::When(is_reached) if self.is_invariant(&condition) => Reach::When(is_reached.and(condition)),
            _ => reach.obscured(),
        }
    }
}

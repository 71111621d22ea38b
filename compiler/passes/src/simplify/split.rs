//! Scalar replacement: gives each member of a record or tuple in a local its own local, one level deep.

use index_vec::IndexVec;
use steeple_ir::visit::{Node, NodeMut};
use steeple_ir::{Block, Expr, ExprKind, Function, Local, Place, PlaceKind, Stmt, Types};

use super::usage::Usages;
use super::{fold, is_within};
use crate::parallel::access::{is_text, is_union};

/// Splitting spells out every member at each use of the whole. This many are free, and each use of a member earns more.
const FREE_MEMBERS: usize = 16;
const MEMBERS_PER_USE: usize = 4;
/// The largest place that is worth evaluating once for each member.
const MAX_PLACE_NODES: usize = 12;

/// Returns whether any local was split.
pub fn run(function: &mut Function, types: &Types, usages: &Usages) -> bool {
    if !usages.indices().any(|local| is_candidate(function, types, usages, local)) {
        return false;
    }
    let mut body = std::mem::take(&mut function.body);
    let parts = index_vec::index_vec![None; usages.len()];
    let mut splitter = Splitter { function, types, usages, parts };
    splitter.block(&mut body);
    let has_split = splitter.parts.iter().any(Option::is_some);
    function.body = body;
    has_split
}

fn is_candidate(function: &Function, types: &Types, usages: &Usages, local: Local) -> bool {
    let usage = &usages[local];
    let cost = || types.member_count(function.locals[local].ty) * (usage.whole_uses as usize + 1);
    // A kernel is lent a string's text by its size, so the two stay together. So do a union and its fields.
    usage.member_uses > 0
        && !is_text(types, function.locals[local].ty)
        && !is_union(types, function.locals[local].ty)
        && !usage.is_pinned
        && !usage.is_indivisible
        && cost() <= FREE_MEMBERS + MEMBERS_PER_USE * usage.member_uses as usize
}

/// Whether the members of a value can be evaluated one by one at no more cost than the whole.
fn is_divisible(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Aggregate(_) | ExprKind::Zero => true,
        ExprKind::Load(place) => {
            is_within(Node::Place(place), MAX_PLACE_NODES)
                && !Node::Place(place).any(&mut |node| matches!(node, Node::Place(p) if is_element(p)))
        }
        _ => false,
    }
}

fn is_element(place: &Place) -> bool {
    matches!(place.kind, PlaceKind::Element(_))
}

struct Splitter<'a> {
    function: &'a mut Function,
    types: &'a Types,
    usages: &'a Usages,
    /// The first of the consecutive locals that stand for each split local.
    parts: IndexVec<Local, Option<Local>>,
}

impl Splitter<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::replace(block, Vec::with_capacity(block.len())) {
            let overlaps = matches!(&stmt, Stmt::Assign(target, value)
                if self.parts_of(target).is_some()
                    && Node::Expr(value).any(&mut |node| matches!(node, Node::Place(place) if place == target)));
            stmt.for_each_operand_mut(|node| node.walk(&mut |node| self.redirect(node)));
            stmt.for_each_block_mut(|inner| self.block(inner));
            match stmt {
                Stmt::Let(local, value) if self.should_split(local, value.as_ref()) => {
                    let ty = self.function.locals[local].ty;
                    let mut values = value.map(|value| self.members(value, false, block).into_iter());
                    self.parts[local] = Some(self.function.locals.next_idx());
                    for index in 0..self.types.member_count(ty) {
                        let name = self.part_name(local, index);
                        let part = self.function.add_local(name, self.types.member(ty, index as u32));
                        block.push(Stmt::Let(part, values.as_mut().and_then(Iterator::next)));
                    }
                }
                Stmt::Assign(place, value) => match self.parts_of(&place) {
                    Some(first) => {
                        for (index, value) in self.members(value, overlaps, block).into_iter().enumerate() {
                            block.push(Stmt::Assign(Place::local(first + index, value.ty), value));
                        }
                    }
                    None => block.push(Stmt::Assign(place, value)),
                },
                _ => block.push(stmt),
            }
        }
    }

    fn should_split(&self, local: Local, value: Option<&Expr>) -> bool {
        // A stable local gains nothing from a value that only comes whole, and a copy of another needs no splitting.
        let is_stable = |local: Local| self.usages.get(local).is_some_and(|usage| usage.is_stable);
        let gains = |value: &Expr| match &value.kind {
            ExprKind::Load(place) if place.root_local().is_some_and(is_stable) => false,
            _ => is_divisible(value),
        };
        is_candidate(self.function, self.types, self.usages, local) && (!is_stable(local) || value.is_some_and(gains))
    }

    fn part_name(&self, local: Local, index: usize) -> String {
        let decl = &self.function.locals[local];
        match self.types.fields(decl.ty).get(index) {
            _ if decl.name.is_empty() => String::new(),
            Some(field) => format!("{}.{}", decl.name, field.name),
            None => format!("{}.{index}", decl.name),
        }
    }

    fn parts_of(&self, place: &Place) -> Option<Local> {
        match place.kind {
            PlaceKind::Local(local) => *self.parts.get(local)?,
            _ => None,
        }
    }

    fn redirect(&self, node: NodeMut) {
        match node {
            NodeMut::Place(place) => {
                if let PlaceKind::Member(base, index) = &place.kind
                    && let Some(first) = self.parts_of(base)
                {
                    place.kind = PlaceKind::Local(first + *index as usize);
                }
            }
            NodeMut::Expr(expr) => {
                if let ExprKind::Load(place) = &expr.kind
                    && let Some(first) = self.parts_of(place)
                {
                    let part = |index| Place::local(first + index, self.types.member(place.ty, index as u32)).load();
                    expr.kind = ExprKind::Aggregate((0..self.types.member_count(place.ty)).map(part).collect());
                }
            }
        }
    }

    /// The members of a value, by way of a temporary if it only comes whole or reads its own target.
    fn members(&mut self, mut value: Expr, overlaps: bool, block: &mut Block) -> Vec<Expr> {
        let ty = value.ty;
        if overlaps || !is_divisible(&value) {
            let temporary = self.function.add_local("", ty);
            block.push(Stmt::Let(temporary, Some(value)));
            value = Place::local(temporary, ty).load();
        }
        match value.kind {
            ExprKind::Aggregate(members) => members,
            _ => (0..self.types.member_count(ty)).map(|i| fold::member(self.types, value.clone(), i as u32)).collect(),
        }
    }
}

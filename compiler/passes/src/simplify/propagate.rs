//! One forward walk that puts the values of stable locals where they are used, folds the results, and drops the
//! branches, stores and labels that then do nothing.

use index_vec::IndexVec;
use steeple_ir::visit::{Node, NodeMut};
use steeple_ir::{Block, Expr, ExprKind, Function, Label, Local, Place, PlaceKind, PointerKind, Stmt, Types};

use super::usage::{Usages, starts_region};
use super::{fold, is_within, may_halt};
use crate::parallel::access::pointer_kind;

/// The largest value that is copied to its uses, which keeps the walk linear and expressions shallow.
const MAX_VALUE_NODES: usize = 32;

/// Returns whether anything changed.
pub fn run(function: &mut Function, types: &Types, usages: &Usages) -> bool {
    let mut propagator = Propagator {
        types,
        usages,
        known: index_vec::index_vec![None; usages.len()],
        breaks: index_vec::index_vec![0; function.label_count as usize],
        region: 0,
        epoch: 0,
        changed: false,
    };
    propagator.block(&mut function.body);
    propagator.changed
}

#[derive(Clone)]
struct Known {
    value: Expr,
    reach: Reach,
}

/// Where a value may be evaluated in place of the local that holds it.
#[derive(Clone, Copy)]
enum Reach {
    Anywhere,
    /// It cannot change, but costs something, so it stays out of inner loops.
    Region(u32),
    /// It reads memory or a variable.
    Epoch(u32),
}

struct Propagator<'a> {
    types: &'a Types,
    usages: &'a Usages,
    known: IndexVec<Local, Option<Known>>,
    /// How many breaks to each label have been kept.
    breaks: IndexVec<Label, u32>,
    region: u32,
    /// Advances at every effect and at the edges of each region.
    epoch: u32,
    changed: bool,
}

impl Propagator<'_> {
    /// Returns whether control can reach the end of the block.
    fn block(&mut self, block: &mut Block) -> bool {
        let stmts = std::mem::replace(block, Vec::with_capacity(block.len()));
        self.append(stmts, block)
    }

    fn append(&mut self, stmts: Block, out: &mut Block) -> bool {
        let mut is_reachable = true;
        for stmt in stmts {
            match stmt {
                _ if is_reachable => is_reachable = self.stmt(stmt, out),
                // A loop's body may still name a local of its `start` block.
                Stmt::Let(local, value) => {
                    self.changed |= value.is_some();
                    out.push(Stmt::Let(local, None));
                }
                _ => self.changed = true,
            }
        }
        is_reachable
    }

    fn stmt(&mut self, mut stmt: Stmt, out: &mut Block) -> bool {
        stmt.for_each_operand_mut(|node| self.node(node));
        let mut continues = true;
        match &mut stmt {
            Stmt::Let(local, Some(value)) => self.learn(*local, value),
            Stmt::Let(_, None) => {}
            Stmt::Line(_) => drop(out.pop_if(|last| matches!(last, Stmt::Line(_)))),
            Stmt::Assign(place, value) if self.is_dead_store(place, value) => {
                self.changed = true;
                return true;
            }
            Stmt::If { condition: Expr { kind: ExprKind::Int(condition), .. }, then, otherwise } => {
                self.changed = true;
                return self.append(std::mem::take(if *condition != 0 { then } else { otherwise }), out);
            }
            Stmt::If { then, otherwise, .. } => continues = self.block(then) | self.block(otherwise),
            Stmt::Block(label, body) => {
                continues = self.block(body) | (self.breaks[*label] > 0);
                self.drop_final_breaks(body, *label);
                if self.breaks[*label] == 0 {
                    self.changed = true;
                    out.append(body);
                    return continues;
                }
            }
            Stmt::Counted { label, position, count: Expr { kind: ExprKind::Int(count @ ..=1), .. }, body } => {
                self.changed = true;
                body.insert(0, Stmt::Let(*position, Some(Expr::i64(0))));
                return *count < 1 || self.stmt(Stmt::Block(*label, std::mem::take(body)), out);
            }
            Stmt::Break(label) => {
                self.breaks[*label] += 1;
                continues = false;
            }
            Stmt::Return(_) | Stmt::Unreachable | Stmt::Halt { .. } => continues = false,
            _ => {
                let outer = self.region;
                stmt.for_each_block_mut(|block| {
                    self.epoch += 1;
                    self.region = self.epoch;
                    self.block(block);
                });
                self.epoch += 1;
                self.region = outer;
                continues = !matches!(stmt, Stmt::Loop(label, _) if self.breaks[label] == 0);
            }
        }
        out.push(stmt);
        continues
    }

    /// Removes the breaks that only go to the end of `block`.
    fn drop_final_breaks(&mut self, block: &mut Block, label: Label) {
        match block.last_mut() {
            Some(Stmt::Break(target)) if *target == label => {
                block.pop();
                self.breaks[label] -= 1;
                self.changed = true;
                self.drop_final_breaks(block, label);
            }
            Some(last) if !starts_region(last) && self.breaks[label] > 0 => {
                last.for_each_block_mut(|inner| self.drop_final_breaks(inner, label));
            }
            _ => {}
        }
    }

    fn is_dead_store(&self, place: &Place, value: &Expr) -> bool {
        let is_unread = |local: Local| self.usages[local].reads == 0 && !self.usages[local].is_pinned;
        place.root_local().is_some_and(is_unread) && !may_halt(Node::Place(place)) && !may_halt(Node::Expr(value))
    }

    fn learn(&mut self, local: Local, value: &Expr) {
        let usage = &self.usages[local];
        let node = Node::Expr(value);
        if !usage.is_stable || !is_within(node, MAX_VALUE_NODES) || may_halt(node) {
            return;
        }
        // Two reads of an address are usually one update in place.
        let max_reads = if matches!(value.kind, ExprKind::Address(_)) { 2 } else { 1 };
        let reach = match self.is_invariant(node) {
            true if self.is_free(value) => Reach::Anywhere,
            _ if usage.reads > max_reads => return,
            true => Reach::Region(self.region),
            false => Reach::Epoch(self.epoch),
        };
        self.known[local] = Some(Known { value: value.clone(), reach });
    }

    /// Whether a node has one value for as long as its locals are in scope, on whichever processor.
    fn is_invariant(&self, node: Node) -> bool {
        !node.any(&mut |node| match node {
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Load(place) => !place.root_local().is_some_and(|local| self.usages[local].is_stable),
                ExprKind::Bytes(_) | ExprKind::Function(_) | ExprKind::InKernel => true,
                _ => false,
            },
            Node::Place(place) => matches!(place.kind, PlaceKind::Element(_)),
        })
    }

    /// Whether evaluating a value again costs no more than reading a local.
    fn is_free(&self, value: &Expr) -> bool {
        match &value.kind {
            ExprKind::Int(_) | ExprKind::Real(_) | ExprKind::Zero | ExprKind::Address(_) => true,
            ExprKind::Load(place) => is_fixed_part(place),
            // A new object keeps its own name, since a loop hoists nothing through a cast from raw memory.
            ExprKind::Cast(operand) => {
                let [to, from] = [value, operand].map(|pointer| pointer_kind(self.types, pointer.ty));
                let makes_object = to == Some(PointerKind::Object) && from != to;
                to.and(from).is_some() && !makes_object && self.is_free(operand)
            }
            _ => false,
        }
    }

    fn node(&mut self, mut node: NodeMut) {
        node.reborrow().for_each_child(|child| self.node(child));
        match node {
            NodeMut::Place(place) => {
                self.changed |= fold::place(self.types, place);
                // A stable local is only read from here on, so a copy can stand for its source even as a layout.
                if let PlaceKind::Local(local) = place.kind
                    && let Some(Expr { kind: ExprKind::Load(source), .. }) = self.value_of(local)
                {
                    *place = (**source).clone();
                    self.changed = true;
                }
            }
            NodeMut::Expr(expr) => {
                if let ExprKind::Load(place) = &expr.kind
                    && let Some(value) = self.contents(place)
                {
                    *expr = value;
                    self.changed = true;
                }
                self.changed |= fold::expr(self.types, expr);
            }
        }
    }

    fn value_of(&self, local: Local) -> Option<&Expr> {
        let known = self.known[local].as_ref()?;
        let reaches = match known.reach {
            Reach::Anywhere => true,
            Reach::Region(region) => region == self.region,
            Reach::Epoch(epoch) => epoch == self.epoch,
        };
        reaches.then_some(&known.value)
    }

    fn contents(&self, place: &Place) -> Option<Expr> {
        match &place.kind {
            PlaceKind::Local(local) => self.value_of(*local).cloned(),
            PlaceKind::Member(base, index) => Some(fold::member(self.types, self.contents(base)?, *index)),
            _ => None,
        }
    }
}

/// Whether a place is a local, or lies at a constant offset in one.
fn is_fixed_part(place: &Place) -> bool {
    match &place.kind {
        PlaceKind::Member(base, _) => is_fixed_part(base),
        kind => matches!(kind, PlaceKind::Local(_)),
    }
}

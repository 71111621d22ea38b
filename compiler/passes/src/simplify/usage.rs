//! One backward walk that counts how each local is used, and removes the declarations that nothing uses.
//!
//! Going backwards, every mention of a local has been seen when its declaration is reached, so a whole chain of dead
//! temporaries goes in one walk.

use index_vec::IndexVec;
use steeple_ir::visit::{Node, Role};
use steeple_ir::{Block, Expr, ExprKind, Function, Local, Place, PlaceKind, Stmt};

use super::may_halt;

pub type Usages = IndexVec<Local, Usage>;

#[derive(Clone, Default)]
pub struct Usage {
    pub reads: u32,
    /// Mentions of one member, and of the whole.
    pub member_uses: u32,
    pub whole_uses: u32,
    /// Its address is taken, or a statement reads it by name, so it must stay as it is.
    pub is_pinned: bool,
    /// Something needs it in one piece.
    pub is_indivisible: bool,
    /// It gets one value each time that it is declared, and nothing can change that value.
    pub is_stable: bool,
    writes: u32,
    /// A member is assigned on its own.
    varies: bool,
    write_region: u32,
    /// The block and position of the earliest mention so far, if that assigns the whole local.
    first_assignment: Option<(u32, usize)>,
}

/// Whether the statement's blocks may run many times, or somewhere else.
pub fn starts_region(stmt: &Stmt) -> bool {
    !matches!(stmt, Stmt::If { .. } | Stmt::Block(..))
}

pub fn sweep(function: &mut Function) -> Usages {
    let usages = index_vec::index_vec![Usage::default(); function.locals.len()];
    let mut sweep = Sweep { usages, region: 0, block_count: 0 };
    sweep.block(&mut function.body, false);
    for &param in &function.params {
        sweep.declare(param, true);
    }
    sweep.usages
}

#[derive(Clone, Copy, PartialEq)]
enum Access {
    Read,
    Write,
    Address,
}

struct Sweep {
    usages: Usages,
    /// The innermost block that starts a region.
    region: u32,
    block_count: u32,
}

impl Sweep {
    fn block(&mut self, block: &mut Block, is_region: bool) {
        self.block_count += 1;
        let id = self.block_count;
        let outer = self.region;
        if is_region {
            self.region = id;
        }
        let mut dead = Vec::new();
        for position in (0..block.len()).rev() {
            if !self.stmt(block, id, position) {
                dead.push(position);
            }
        }
        self.region = outer;

        let mut positions = 0..;
        block.retain(|_| {
            let position = positions.next();
            dead.pop_if(|dead| Some(*dead) == position).is_none()
        });
    }

    /// Returns whether the statement stays.
    fn stmt(&mut self, block: &mut Block, id: u32, position: usize) -> bool {
        let stmt = &mut block[position];
        match stmt {
            Stmt::Let(local, value) => {
                let (local, has_value) = (*local, value.is_some());
                let usage = &mut self.usages[local];
                let is_unused = usage.member_uses + usage.whole_uses == 0;
                let assignment = usage.first_assignment.filter(|&(block, _)| block == id);
                if (is_unused || assignment.is_some()) && !value.as_ref().is_some_and(|v| may_halt(Node::Expr(v))) {
                    if let Some((_, later)) = assignment
                        && let Stmt::Assign(_, value) = std::mem::replace(&mut block[later], Stmt::Unreachable)
                    {
                        block[later] = Stmt::Let(local, Some(value));
                        usage.writes -= 1;
                        usage.whole_uses -= 1;
                        self.declare(local, true);
                    }
                    return false;
                }
                value.iter().for_each(|value| self.node(Node::Expr(value)));
                self.declare(local, has_value);
            }
            Stmt::Assign(place, value) => {
                self.place(place, Access::Write, false);
                if let PlaceKind::Local(local) = place.kind {
                    self.usages[local].first_assignment = Some((id, position));
                }
                self.node(Node::Expr(value));
            }
            _ => return self.other(stmt),
        }
        true
    }

    fn other(&mut self, stmt: &mut Stmt) -> bool {
        let is_region = starts_region(stmt);
        if let Stmt::Parallel(_) = stmt {
            // Later blocks see the locals of `start`.
            let mut blocks = Vec::new();
            stmt.for_each_block_mut(|block| blocks.push(block));
            blocks.into_iter().rev().for_each(|block| self.block(block, true));
        } else {
            stmt.for_each_block_mut(|block| self.block(block, is_region));
        }
        match stmt {
            Stmt::If { condition, then, otherwise }
                if then.is_empty() && otherwise.is_empty() && !may_halt(Node::Expr(condition)) =>
            {
                return false;
            }
            Stmt::Counted { count, body, .. } if body.is_empty() && !may_halt(Node::Expr(count)) => return false,
            Stmt::Block(_, body) if body.is_empty() => return false,
            Stmt::Parallel(parallel) => {
                let reductions = parallel.reductions.iter().flat_map(|fold| [fold.accumulator, fold.other]);
                for local in reductions.chain(parallel.scan.iter().flat_map(|fold| [fold.accumulator, fold.other])) {
                    self.usages[local].is_pinned = true;
                }
            }
            Stmt::Transfer { target, source, .. } => {
                self.keep_whole(&target.layout);
                self.keep_whole(&source.layout);
            }
            _ => {}
        }
        stmt.for_each_local(|&local, role| {
            self.usages[local].is_indivisible = true;
            match role {
                Role::Declared => self.declare(local, true),
                Role::Written => self.mention(local, Access::Write, false),
                Role::Read => self.mention(local, Access::Address, false),
            }
        });
        stmt.for_each_operand(|node| self.node(node));
        true
    }

    fn declare(&mut self, local: Local, has_value: bool) {
        let usage = &mut self.usages[local];
        let is_set_once = match usage.writes {
            0 => true,
            1 => !has_value && usage.write_region == self.region,
            _ => false,
        };
        usage.is_stable = is_set_once && !usage.varies && !usage.is_pinned;
    }

    fn node(&mut self, node: Node) {
        match node {
            Node::Expr(Expr { kind: ExprKind::Address(place), .. }) => self.place(place, Access::Address, false),
            Node::Expr(_) => node.for_each_child(|child| self.node(child)),
            Node::Place(place) => self.place(place, Access::Read, false),
        }
    }

    fn place(&mut self, place: &Place, access: Access, is_part: bool) {
        match &place.kind {
            PlaceKind::Local(local) => self.mention(*local, access, is_part),
            PlaceKind::Member(base, _) => self.place(base, access, true),
            PlaceKind::Index(base, index) => {
                self.keep_whole(base);
                self.place(base, access, true);
                self.node(Node::Expr(index));
            }
            PlaceKind::Element(element) => {
                self.keep_whole(&element.view.layout);
                Node::Place(place).for_each_child(|child| self.node(child));
            }
            PlaceKind::Deref(pointer) => self.node(Node::Expr(pointer)),
            PlaceKind::Global(_) => {}
        }
    }

    fn keep_whole(&mut self, place: &Place) {
        if let PlaceKind::Local(local) = place.kind {
            self.usages[local].is_indivisible = true;
        }
    }

    fn mention(&mut self, local: Local, access: Access, is_part: bool) {
        let usage = &mut self.usages[local];
        usage.first_assignment = None;
        *(if is_part { &mut usage.member_uses } else { &mut usage.whole_uses }) += 1;
        match access {
            Access::Read => usage.reads += 1,
            Access::Address => usage.is_pinned = true,
            Access::Write => {
                usage.writes += 1;
                usage.varies |= is_part;
                usage.write_region = self.region;
            }
        }
    }
}

//! Summarises what a block or a function may do on one side, through all that it calls.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Node, Role, walk_nodes, walk_stmts};
use steeple_ir::*;

use super::access::{Access, Definitions, Root};
use super::side::{Side, depends_on_side, specialise};
use crate::Ineligible;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Effects {
    pub reads: FxHashSet<Access>,
    pub writes: FxHashSet<Access>,
    /// Every global that is named.
    pub globals: BTreeSet<GlobalId>,
    /// Runs code that is not summarised, and may touch whatever has escaped.
    pub opaque: bool,
    /// May come to see what another host task has written.
    pub synchronises: bool,
    /// Depends on how iterations map to GPU threads.
    pub knows_threads: bool,
    /// GPU threads wait for each other.
    pub cooperative: bool,
    /// Why a kernel cannot do this.
    pub obstacle: Option<Ineligible>,
}

/// The effects of functions, each computed once for each side. A summarised function must not change.
#[derive(Default)]
pub struct Summaries {
    functions: FxHashMap<(FunctionId, Side), Effects>,
}

impl Summaries {
    /// `locals` are those of the function that holds the block.
    pub fn block(&mut self, program: &Program, holder: &Function, block: &[Stmt], side: Side) -> Effects {
        let block = live(program, block, side);
        self.summarise(program, callees(&block), side);
        self.examine(program, holder, &block, side)
    }

    /// Leaves out the function's own locals. An access through a parameter names that parameter.
    pub fn function(&mut self, program: &Program, id: FunctionId, side: Side) -> &Effects {
        self.summarise(program, vec![id], side);
        &self.functions[&(id, side)]
    }

    fn summarise(&mut self, program: &Program, roots: Vec<FunctionId>, side: Side) {
        let mut order = Vec::new();
        let mut recursive = false;
        for root in roots {
            recursive |= self.discover(program, root, side, &mut Vec::new(), &mut order);
        }
        let mut changed = true;
        while changed {
            changed = false;
            for (id, body) in &order {
                let mut effects = self.examine(program, &program.functions[*id], body, side);
                for accesses in [&mut effects.reads, &mut effects.writes] {
                    accesses.retain(|access| !matches!(access.root, Root::Local(_)));
                }
                let known = self.functions.entry((*id, side)).or_default();
                // Keeps a call chain from growing around a cycle.
                effects.obstacle = known.obstacle.clone().or(effects.obstacle);
                changed |= recursive && *known != effects;
                *known = effects;
            }
        }
    }

    /// Lists the functions not yet summarised, callees first. Returns whether it met a cycle.
    fn discover<'a>(
        &mut self,
        program: &'a Program,
        id: FunctionId,
        side: Side,
        open: &mut Vec<FunctionId>,
        order: &mut Vec<(FunctionId, Live<'a>)>,
    ) -> bool {
        if self.functions.contains_key(&(id, side)) {
            return open.contains(&id);
        }
        self.functions.insert((id, side), Effects::default());
        let body = live(program, &program.functions[id].body, side);
        let mut recursive = false;
        open.push(id);
        for callee in callees(&body) {
            recursive |= self.discover(program, callee, side, open, order);
        }
        open.pop();
        order.push((id, body));
        recursive
    }

    fn examine(&self, program: &Program, holder: &Function, block: &[Stmt], side: Side) -> Effects {
        let definitions = Definitions::of(&program.types, block);
        let mut examiner = Examiner { summaries: self, program, holder, side, definitions, found: Effects::default() };
        walk_stmts(block, &mut |stmt| examiner.stmt(stmt));
        walk_nodes(block, &mut |node| examiner.node(node));
        examiner.found
    }
}

type Live<'a> = std::borrow::Cow<'a, [Stmt]>;

fn live<'a>(program: &Program, block: &'a [Stmt], side: Side) -> Live<'a> {
    let mut live = Live::Borrowed(block);
    if depends_on_side(block) {
        specialise(&program.types, live.to_mut(), side);
    }
    live
}

fn callees(block: &[Stmt]) -> Vec<FunctionId> {
    let mut found = Vec::new();
    walk_stmts(block, &mut |stmt| found.extend(stmt.callee()));
    found
}

struct Examiner<'a> {
    summaries: &'a Summaries,
    program: &'a Program,
    holder: &'a Function,
    side: Side,
    definitions: Definitions,
    found: Effects,
}

impl Examiner<'_> {
    fn read(&mut self, place: &Place) {
        self.found.reads.extend(self.definitions.resolve(&self.program.types, place));
    }

    fn write(&mut self, place: &Place) {
        self.found.writes.extend(self.definitions.resolve(&self.program.types, place));
    }

    fn read_through(&mut self, pointer: &Expr) {
        self.read(&pointer.clone().deref(&self.program.types));
    }

    fn write_through(&mut self, pointer: &Expr) {
        self.write(&pointer.clone().deref(&self.program.types));
    }

    fn obstruct(&mut self, reason: String) {
        self.found.opaque = true;
        self.found.obstacle.get_or_insert(Ineligible { reason, call_chain: Vec::new() });
    }

    fn node(&mut self, node: Node) {
        match node {
            Node::Expr(Expr { kind: ExprKind::Load(place), .. }) => self.read(place),
            Node::Expr(Expr { kind: ExprKind::Function(_), .. }) => {
                self.obstruct("it takes the address of a procedure".into());
            }
            Node::Place(Place { kind: PlaceKind::Element(element), .. }) => self.read(&element.view.layout),
            Node::Place(Place { kind: PlaceKind::Global(global), .. }) => self.found.globals.extend([global]),
            _ => {}
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        stmt.for_each_local(|&local, role| {
            let place = Place::local(local, self.holder.locals[local].ty);
            match role {
                Role::Written => self.write(&place),
                Role::Read => self.read(&place),
                Role::Declared => {}
            }
        });
        match stmt {
            Stmt::Assign(place, _) => self.write(place),
            Stmt::Call { callee: Callee::Function(id), args, .. } => self.call(*id, args),
            Stmt::Call { callee: Callee::Intrinsic(intrinsic), args, .. } => self.intrinsic(*intrinsic, args),
            Stmt::Call { callee: Callee::Pointer(_), .. } => {
                self.obstruct("it calls an overridden method or a procedure value".into());
            }
            Stmt::Spawn { .. } => self.obstruct("it starts a task".into()),
            Stmt::On { .. } => self.obstruct("it contains an 'on' statement".into()),
            Stmt::Transfer { target, source, .. } => {
                self.found.opaque |= self.side == Side::Host;
                self.read(&target.layout);
                self.read(&source.layout);
                self.read_through(&source.data);
                self.write_through(&target.data);
            }
            Stmt::Halt { message, .. } | Stmt::Print(message) => {
                for piece in message {
                    if let Piece::Text(text, _) = piece {
                        self.read_through(text);
                    }
                }
            }
            _ => {}
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Expr]) {
        use Intrinsic::*;
        // An atomic load counts as a write, so that it is never made from a copy.
        if intrinsic.is_atomic() || intrinsic == MoveBytes {
            self.write_through(&args[0]);
            self.read_through(&args[usize::from(intrinsic == MoveBytes)]);
        }
        let acquires = matches!(intrinsic, AtomicLoad | AtomicExchange | AtomicCompareExchange | Fence | SystemFence);
        self.found.synchronises |= acquires && self.side == Side::Host;
        self.found.knows_threads |= intrinsic.is_kernel_only() && !matches!(intrinsic, Clock | Trap);
        self.found.cooperative |= matches!(intrinsic, Barrier | WarpBarrier | WarpShuffle | WarpBallot);
    }

    fn call(&mut self, id: FunctionId, args: &[Expr]) {
        let (function, types) = (&self.program.functions[id], &self.program.types);
        let name = &function.name;
        match function.linkage {
            Linkage::Runtime => return self.obstruct(format!("it needs '{name}' of the host's runtime")),
            Linkage::Foreign(_) => {
                return self.obstruct(format!("it uses the extern '{name}', which only the host has"));
            }
            _ => {}
        }
        let (callee, found) = (&self.summaries.functions[&(id, self.side)], &mut self.found);
        for (theirs, ours) in [(&callee.reads, &mut found.reads), (&callee.writes, &mut found.writes)] {
            for access in theirs {
                if let Root::Pointee(_, Some(param)) = access.root
                    && let Some(at) = function.params.iter().position(|&other| other == param)
                {
                    let bases = self.definitions.pointees(types, &args[at]);
                    ours.extend(bases.into_iter().map(|base| base.project(types, access.ty, &access.path)));
                } else {
                    ours.insert(access.clone());
                }
            }
        }
        found.globals.extend(&callee.globals);
        found.opaque |= callee.opaque;
        found.synchronises |= callee.synchronises;
        found.knows_threads |= callee.knows_threads;
        found.cooperative |= callee.cooperative;
        if found.obstacle.is_none()
            && let Some(mut obstacle) = callee.obstacle.clone()
        {
            obstacle.call_chain.insert(0, (name.clone(), function.site));
            found.obstacle = Some(obstacle);
        }
    }
}

//! Summarises what a block or a function may do on one side, through all that it calls.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Node, Role, walk_nodes, walk_stmts};
use steeple_ir::*;

use super::access::{Access, Definitions, Memory, Root, pointer_kind};
use super::is_here;
use super::side::{Side, depends_on_side, specialise};
use crate::trails::Step;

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
    /// Updates memory atomically, so other tasks may be updating the same.
    pub uses_atomics: bool,
    pub asks_here: bool,
    /// Follows a C pointer, which is taken to lead to a buffer although it might lead to a variable.
    pub follows_c_pointers: bool,
    /// Compares pointers, or takes one as a number.
    inspects_pointers: bool,
    /// Computes a C pointer.
    makes_pointers: bool,
    has_literal: bool,
    /// Could tell an array's elements from copies of them, by their addresses. Not known of a function.
    pub observes_addresses: bool,
    /// Why a kernel cannot do this.
    pub obstacle: Option<Obstacle>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Obstacle {
    pub cause: Cause,
    /// The functions called on the way to it, outermost first.
    pub calls: Vec<FunctionId>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cause {
    Step(Step),
    ProcedureValue,
    /// A kernel cannot copy text, and its own literals are nothing that the host could read.
    StoresText,
    /// Text is brought to a device only for a string that is the same in every iteration.
    ReadsStoredText,
    /// Arrays may be declared over the domain, and a kernel cannot resize them.
    AssignsDomain,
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
        let mut examiner = self.examine(program, holder, &block, side);
        examiner.conclude(matches!(*block, [Stmt::Parallel(_)]));
        examiner.found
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
                let mut effects = self.examine(program, &program.functions[*id], body, side).found;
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

    fn examine<'a>(&'a self, program: &'a Program, holder: &'a Function, block: &[Stmt], side: Side) -> Examiner<'a> {
        let definitions = Definitions::of(&program.types, block);
        let mut examiner = Examiner {
            summaries: self,
            program,
            holder,
            side,
            definitions,
            fetched: Vec::new(),
            found: Effects::default(),
        };
        walk_stmts(block, &mut |stmt| examiner.stmt(stmt));
        walk_nodes(block, &mut |node| examiner.node(node));
        examiner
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
    /// What atomic operations have returned. A task that looks at one may learn that another has written something.
    fetched: Vec<Local>,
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

    fn obstruct(&mut self, cause: Cause) {
        self.found.opaque = true;
        self.found.obstacle.get_or_insert(Obstacle { cause, calls: Vec::new() });
    }

    /// Adds what follows from the pointers that cross the edge of a block.
    fn conclude(&mut self, is_loop: bool) {
        let (types, found) = (&self.program.types, &mut self.found);
        let is_outer =
            |access: &&Access| !matches!(access.root, Root::Local(at) if self.definitions.declared.contains(&at));
        let (reads, writes) = (found.reads.iter().filter(is_outer), found.writes.iter().filter(is_outer));
        let is_data = |ty| pointer_kind(types, ty) == Some(PointerKind::Data);
        let stores = |test: &dyn Fn(Type) -> bool| writes.clone().any(|write| write.holds(types, test));
        found.observes_addresses = found.inspects_pointers || found.makes_pointers && stores(&is_data);

        let points_to_bytes = |ty| is_data(ty) && types.pointee(ty).is_some_and(|to| types.size(to) == 1);
        let stores_text = found.has_literal && stores(&points_to_bytes)
            || reads.clone().any(|read| read.holds(types, points_to_bytes))
                && writes.clone().any(|write| write.holds_text(types));
        let mut texts = reads.clone().filter(|read| read.holds_text(types));
        let mut elements = reads.filter(|read| matches!(read.root, Root::Pointee(Memory::Buffer, _)));
        let reads_stored_text = texts
            .any(|text| matches!(text.root, Root::Pointee(Memory::Buffer | Memory::Object, _)))
            && elements.clone().any(|element| element.holds(types, |ty| types.pointee(ty).is_some()))
            && elements.any(|element| types.size(element.ty) == 1);
        let assigns_domain = is_loop && writes.clone().any(|write| write.field(types) == Some("_dims"));
        if self.side == Side::Device && stores_text {
            self.obstruct(Cause::StoresText);
        } else if self.side == Side::Device && reads_stored_text {
            self.obstruct(Cause::ReadsStoredText);
        } else if self.side == Side::Device && assigns_domain {
            self.obstruct(Cause::AssignsDomain);
        }
    }

    fn pointer_use(&mut self, expr: &Expr) {
        let kind = |expr: &Expr| pointer_kind(&self.program.types, expr.ty);
        let may_be_element =
            |it: &Expr| kind(it).is_some_and(|kind| kind != PointerKind::Object) && it.kind != ExprKind::Zero;
        self.found.inspects_pointers |= match &expr.kind {
            ExprKind::Cast(from) | ExprKind::Bitcast(from) => {
                may_be_element(from) && kind(expr).is_none() && expr.ty != Type::BOOL
            }
            ExprKind::Binary(op, left, right) => op.is_comparison() && may_be_element(left) && may_be_element(right),
            _ => false,
        };
        self.found.makes_pointers |= kind(expr) == Some(PointerKind::Data)
            && matches!(expr.kind, ExprKind::Address(_) | ExprKind::Cast(_) | ExprKind::Binary(..));
    }

    fn node(&mut self, node: Node) {
        if let Node::Expr(expr) = node {
            self.pointer_use(expr);
        }
        match node {
            Node::Expr(Expr { kind: ExprKind::Bytes(_), .. }) => self.found.has_literal = true,
            Node::Expr(Expr { kind: ExprKind::Load(place), .. }) => self.read(place),
            Node::Expr(Expr { kind: ExprKind::Function(_), .. }) => self.obstruct(Cause::ProcedureValue),
            Node::Place(Place { kind: PlaceKind::Element(element), .. }) => self.read(&element.view.layout),
            Node::Place(Place { kind: PlaceKind::Deref(pointer), .. }) => {
                let target = Access::through(&self.program.types, pointer.ty, None);
                self.found.follows_c_pointers |= target.root == Root::Pointee(Memory::Buffer, None);
            }
            Node::Place(Place { kind: PlaceKind::Local(local), .. }) => {
                self.found.synchronises |= self.fetched.contains(local)
            }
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
            Stmt::Call { callee: Callee::Intrinsic(intrinsic), args, result } => {
                self.fetched.extend(result.filter(|_| intrinsic.is_atomic() && self.side == Side::Host));
                self.intrinsic(*intrinsic, args)
            }
            Stmt::Call { callee: Callee::Pointer(_), .. } => self.obstruct(Cause::Step(Step::IndirectCall)),
            Stmt::Spawn { .. } => self.obstruct(Cause::Step(Step::Task)),
            Stmt::On { .. } => self.obstruct(Cause::Step(Step::On)),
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
            self.found.follows_c_pointers = true;
            self.write_through(&args[0]);
            self.read_through(&args[usize::from(intrinsic == MoveBytes)]);
        }
        self.found.uses_atomics |= intrinsic.is_atomic();
        let acquires = matches!(intrinsic, AtomicLoad | AtomicExchange | AtomicCompareExchange | Fence | SystemFence);
        self.found.synchronises |= acquires && self.side == Side::Host;
        self.found.knows_threads |= intrinsic.is_kernel_only() && !matches!(intrinsic, Clock | Trap);
        self.found.cooperative |= matches!(intrinsic, Barrier | WarpBarrier | WarpShuffle | WarpBallot);
    }

    /// C may do anything with its pointers, and may ask for the thread's index.
    fn device_function(&mut self, args: &[Expr]) {
        for pointer in args.iter().filter(|arg| self.program.types.pointee(arg.ty).is_some()) {
            self.read_through(pointer);
            self.write_through(pointer);
            self.found.follows_c_pointers |= pointer_kind(&self.program.types, pointer.ty) == Some(PointerKind::Data);
        }
        self.found.knows_threads = true;
    }

    fn call(&mut self, id: FunctionId, args: &[Expr]) {
        let (function, types) = (&self.program.functions[id], &self.program.types);
        match function.linkage {
            _ if is_here(function) => return self.found.asks_here = true,
            Linkage::Foreign(Foreign::DeviceFunction) if self.side == Side::Device => {
                return self.device_function(args);
            }
            Linkage::Runtime | Linkage::Foreign(_) => return self.obstruct(Cause::Step(Step::Call(id))),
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
        found.uses_atomics |= callee.uses_atomics;
        found.follows_c_pointers |= callee.follows_c_pointers;
        found.asks_here |= callee.asks_here;
        found.inspects_pointers |= callee.inspects_pointers;
        found.makes_pointers |= callee.makes_pointers;
        found.has_literal |= callee.has_literal;
        if found.obstacle.is_none()
            && let Some(mut obstacle) = callee.obstacle.clone()
        {
            obstacle.calls.insert(0, id);
            found.obstacle = Some(obstacle);
        }
    }
}

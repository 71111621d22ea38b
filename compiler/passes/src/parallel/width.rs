//! Infers which pointers may be wide, regardless of control flow and of the calling context.

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Node, walk_nodes, walk_stmts};
use steeple_ir::*;

use super::access::{is_text, pointer_kind};

/// Somewhere that a pointer is held.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    /// Stands for every source of wide pointers.
    Source,
    Local(FunctionId, Local),
    Result(FunctionId),
    Field(Type, u32),
    /// Any other place of this pointer type, and any argument or result of an indirect call.
    Memory(Type),
}

pub struct Widths {
    /// Fields whose pointers the runtime makes narrow before anything reads them.
    narrowed: FxHashSet<(Type, u32)>,
    wide: FxHashSet<Holder>,
    /// How many locals each function had when it was examined.
    local_counts: FxHashMap<FunctionId, usize>,
}

impl Widths {
    pub fn infer(program: &Program, functions: &[FunctionId], narrowed: FxHashSet<(Type, u32)>) -> Widths {
        let local_counts = functions.iter().map(|&id| (id, program.functions[id].locals.len())).collect();
        let mut widths = Widths { narrowed, wide: FxHashSet::default(), local_counts };
        let mut flows = FxHashMap::default();
        for &id in functions {
            let mut graph = Graph { program, widths: &widths, function: id, flows: &mut flows };
            walk_stmts(&program.functions[id].body, &mut |stmt| graph.stmt(stmt));
            walk_nodes(&program.functions[id].body, &mut |node| graph.node(node));
        }
        let mut pending = vec![Holder::Source];
        while let Some(holder) = pending.pop() {
            if widths.wide.insert(holder) {
                pending.extend(flows.remove(&holder).unwrap_or_default());
            }
        }
        widths
    }

    pub fn may_be_wide(&self, types: &Types, function: FunctionId, pointer: &Expr) -> bool {
        let mut found = false;
        self.origins(types, function, pointer, &mut |holder| found |= self.wide.contains(&holder));
        found
    }

    /// Where the top byte of a value may come from.
    fn origins(&self, types: &Types, function: FunctionId, value: &Expr, found: &mut impl FnMut(Holder)) {
        let Some(kind @ (PointerKind::Ref | PointerKind::Data)) = pointer_kind(types, value.ty) else { return };
        match &value.kind {
            ExprKind::Load(place) => self.holder(types, function, place).into_iter().for_each(found),
            ExprKind::Member(whole, index) => self.member(types, whole.ty, *index).into_iter().for_each(found),
            ExprKind::Address(place) => {
                if let PlaceKind::Deref(pointer) = &place.root().kind {
                    self.origins(types, function, pointer, found);
                }
            }
            ExprKind::Cast(from) | ExprKind::Bitcast(from) if types.pointee(from.ty).is_none() => {
                (kind == PointerKind::Data).then_some(Holder::Source).into_iter().for_each(found);
            }
            ExprKind::Cast(from) | ExprKind::Bitcast(from) | ExprKind::Binary(_, from, _) => {
                self.origins(types, function, from, found);
            }
            ExprKind::Select(_, first, second) => {
                self.origins(types, function, first, found);
                self.origins(types, function, second, found);
            }
            _ => {}
        }
    }

    /// `None` if the place is always narrow.
    fn holder(&self, types: &Types, function: FunctionId, place: &Place) -> Option<Holder> {
        match &place.kind {
            PlaceKind::Local(local) if local.index() < self.local_counts[&function] => {
                Some(Holder::Local(function, *local))
            }
            PlaceKind::Local(_) => Some(Holder::Source),
            PlaceKind::Member(whole, index) => self.member(types, whole.ty, *index),
            _ => Some(Holder::memory(types, place.ty)),
        }
    }

    fn member(&self, types: &Types, whole: Type, index: u32) -> Option<Holder> {
        let ty = types.member(whole, index);
        match types.fields(whole).get(index as usize) {
            Some(_) if index == 0 && is_text(types, whole) || self.narrowed.contains(&(whole, index)) => None,
            Some(_) if pointer_kind(types, ty) == Some(PointerKind::Ref) => Some(Holder::Field(whole, index)),
            _ => Some(Holder::memory(types, ty)),
        }
    }
}

impl Holder {
    fn memory(types: &Types, pointer: Type) -> Holder {
        if pointer_kind(types, pointer) == Some(PointerKind::Data) { Holder::Source } else { Holder::Memory(pointer) }
    }
}

/// Records the holders that each holder's pointers flow to.
struct Graph<'a> {
    program: &'a Program,
    widths: &'a Widths,
    function: FunctionId,
    flows: &'a mut FxHashMap<Holder, Vec<Holder>>,
}

impl Graph<'_> {
    fn link(&mut self, from: Holder, to: Holder) {
        self.flows.entry(from).or_default().push(to);
    }

    fn flow(&mut self, value: &Expr, to: impl Into<Option<Holder>>) {
        let (Some(to), Graph { program, widths, function, .. }) = (to.into(), &*self) else { return };
        widths.origins(&program.types, *function, value, &mut |from| self.link(from, to));
    }

    /// The holder is also reached as anonymous memory.
    fn expose(&mut self, holder: Holder, ty: Type) {
        if self.program.types.pointee(ty).is_some() {
            let memory = Holder::memory(&self.program.types, ty);
            self.link(memory, holder);
            self.link(holder, memory);
        }
    }

    fn stmt(&mut self, stmt: &Stmt) {
        let (program, types, function) = (self.program, &self.program.types, self.function);
        match stmt {
            Stmt::Let(local, Some(value)) => self.flow(value, Holder::Local(function, *local)),
            Stmt::Assign(place, value) => self.flow(value, self.widths.holder(types, function, place)),
            Stmt::Return(Some(value)) => self.flow(value, Holder::Result(function)),
            Stmt::Call { result, callee, args } => {
                let result_type = result.map_or(Type::VOID, |result| program.functions[function].locals[result].ty);
                let is_data = pointer_kind(types, result_type) == Some(PointerKind::Data);
                let origin = match *callee {
                    Callee::Function(id) if program.functions[id].linkage == Linkage::Runtime => {
                        is_data.then_some(Holder::Source)
                    }
                    Callee::Function(id) => {
                        for (arg, &param) in args.iter().zip(&program.functions[id].params) {
                            self.flow(arg, Holder::Local(id, param));
                        }
                        Some(Holder::Result(id))
                    }
                    Callee::Pointer(_) => {
                        args.iter().for_each(|arg| self.flow(arg, Holder::memory(types, arg.ty)));
                        Some(Holder::memory(types, result_type))
                    }
                    Callee::Intrinsic(_) => None,
                };
                if let (Some(origin), Some(result)) = (origin, result) {
                    self.link(origin, Holder::Local(function, *result));
                }
            }
            _ => {}
        }
    }

    fn node(&mut self, node: Node) {
        let (types, Node::Expr(expr)) = (&self.program.types, node) else { return };
        match &expr.kind {
            ExprKind::Aggregate(members) => {
                (0..).zip(members).for_each(|(at, member)| self.flow(member, self.widths.member(types, expr.ty, at)));
            }
            ExprKind::Address(place) => {
                self.widths.holder(types, self.function, place).into_iter().for_each(|at| self.expose(at, place.ty));
            }
            ExprKind::Function(id) => {
                let target = &self.program.functions[*id];
                target.params.iter().for_each(|&param| self.expose(Holder::Local(*id, param), target.locals[param].ty));
                self.expose(Holder::Result(*id), target.result);
            }
            _ => {}
        }
    }
}

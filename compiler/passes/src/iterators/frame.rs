//! A suspended iterator's frame, and the code that opens, advances and closes a cursor on it.
//!
//! The frame is the cursor's own storage, so cursors work in kernels. A recursive iterator's would contain itself, so
//! its cursor points to a frame on the heap. Either way it never moves, and addresses of its locals stay valid.

use std::collections::BTreeMap;

use steeple_ir::{
    Block, Callee, Expr, Field, Function, FunctionId, Linkage, Local, Place, PointerKind, Program, Stmt, Type, Types,
};

use super::machine;
use crate::emit::Emitter;

/// The frame's first fields; the parameters and then the other locals follow.
pub const STATE: u32 = 0;
pub const VALUE: u32 = 1;
pub const FIRST_PARAM: u32 = 2;

/// The state is this, `FINISHED`, or the number of the yield that is suspended, from 1.
pub const RUNNING: i64 = 0;
pub const FINISHED: i64 = -1;

#[derive(Clone, Copy)]
pub struct Machine {
    pub frame: Type,
    /// `(frame) -> Bool`: runs to the next yield, if there is one.
    pub next: FunctionId,
    /// `(frame)`: runs the suspended yield's `abandon` block.
    pub abandon: FunctionId,
    heap: Option<Heap>,
}

#[derive(Clone, Copy)]
struct Heap {
    pointer: Type,
    /// `() -> pointer`. A function, since the frame's size is known only when every machine is built.
    allocate: FunctionId,
    /// `(pointer)`
    free: FunctionId,
}

#[derive(Default)]
pub struct Machines(BTreeMap<FunctionId, Machine>);

impl Machines {
    pub fn is_recursive(&self, iterator: FunctionId) -> bool {
        self.0.get(&iterator).is_some_and(|machine| machine.heap.is_some())
    }

    /// The iterator's machine. The first call makes its frame and functions, which `define` completes.
    pub fn declare(&mut self, program: &mut Program, iterator: FunctionId, is_recursive: bool) -> Machine {
        *self.0.entry(iterator).or_insert_with(|| {
            let source = &program.functions[iterator];
            let (name, site) = (source.name.clone(), source.site);
            let params = source.params.iter().map(|&param| (&*source.locals[param].name, source.locals[param].ty));
            let fields = [("state", Type::I32), ("value", source.result)].into_iter().chain(params);
            let fields = fields.map(|(name, ty)| Field { name: name.into(), ty }).collect();
            let frame = program.types.add_struct(format!("{name}.frame"), fields);
            let mut add =
                |part| program.functions.push(Function::new(format!("{name}.{part}"), site, Linkage::Internal));
            let (next, abandon) = (add("next"), add("abandon"));
            let heap = is_recursive.then(|| Heap {
                pointer: program.types.pointer(frame, PointerKind::Object),
                allocate: add("allocate"),
                free: add("free"),
            });
            Machine { frame, next, abandon, heap }
        })
    }

    pub fn define(self, program: &mut Program) {
        for (&iterator, machine) in &self.0 {
            machine::build(program, iterator, machine);
        }
        let mut emitter = Emitter::new(program);
        for (frame, heap) in self.0.values().filter_map(|machine| Some((machine.frame, machine.heap?))) {
            emitter.rebuild(heap.allocate, |e, _| {
                e.function.result = heap.pointer;
                let memory = e.runtime("steeple_alloc", vec![e.size_of(frame)], heap.pointer);
                e.push(Stmt::Return(Some(memory)));
            });
            emitter.rebuild(heap.free, |e, _| {
                let memory = e.function.add_param("frame", heap.pointer);
                e.runtime("steeple_free", vec![e.place(memory).load()], Type::VOID);
            });
        }
    }
}

impl Machine {
    pub fn open(&self, types: &Types, function: &mut Function, cursor: Local, args: Vec<Expr>, out: &mut Block) {
        function.locals[cursor].ty = self.heap.map_or(self.frame, |heap| heap.pointer);
        out.push(Stmt::Let(cursor, None));
        out.extend(self.heap.map(|heap| call(Some(cursor), heap.allocate, Vec::new())));
        let frame = self.place(types, cursor);
        let fields = (FIRST_PARAM..).zip(args).chain([(STATE, Expr::int(RUNNING, Type::I32))]);
        out.extend(fields.map(|(field, value)| Stmt::Assign(frame.clone().member(types, field), value)));
    }

    pub fn advance(&self, types: &mut Types, cursor: Local, index: Local, found: Local, out: &mut Block) {
        let frame = self.place(types, cursor);
        let value = frame.clone().member(types, VALUE).load();
        out.push(call(Some(found), self.next, vec![frame.address(types)]));
        out.push(Stmt::If {
            condition: Place::local(found, Type::BOOL).load(),
            then: vec![Stmt::Assign(Place::local(index, value.ty), value)],
            otherwise: Block::new(),
        });
    }

    pub fn close(&self, types: &mut Types, cursor: Local, out: &mut Block) {
        out.push(call(None, self.abandon, vec![self.place(types, cursor).address(types)]));
        if let Some(heap) = self.heap {
            out.push(call(None, heap.free, vec![Place::local(cursor, heap.pointer).load()]));
        }
    }

    fn place(&self, types: &Types, cursor: Local) -> Place {
        match self.heap {
            Some(heap) => Place::local(cursor, heap.pointer).load().deref(types),
            None => Place::local(cursor, self.frame),
        }
    }
}

fn call(result: Option<Local>, callee: FunctionId, args: Vec<Expr>) -> Stmt {
    Stmt::Call { result, callee: Callee::Function(callee), args }
}

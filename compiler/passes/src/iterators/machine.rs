//! Turns an iterator's body into the `next` and `abandon` functions of its state machine.
//!
//! The IR has no jump into a block, so `next` resumes by walking down to the suspended yield. Yields are numbered in
//! order, and a local `target` holds the number being sought, or 0 once it is found. Comparing it with the last number
//! inside a statement tells whether to enter that statement.

use rustc_hash::FxHashMap;
use steeple_ir::visit::{NodeMut, Role, rewrite_stmts, walk_nodes_mut};
use steeple_ir::{
    BinaryOp, Block, Expr, Field, Function, FunctionId, Local, Place, PlaceKind, Program, Stmt, Type, TypeKind, Types,
};

use super::frame::{FINISHED, FIRST_PARAM, Machine, RUNNING, STATE, VALUE};
use super::serial::make_resumable;
use super::yields;
use crate::calls::size;

/// A `next` up to this size is inlined, after which its frame dissolves into locals.
const MAX_INLINE_SIZE: usize = 400;

pub fn build(program: &mut Program, iterator: FunctionId, machine: &Machine) {
    let mut body = std::mem::take(&mut program.functions[iterator].body);
    let mut function = program.functions[iterator].clone();
    make_resumable(&mut body, &mut function);

    let pointer_type = program.types.reference(machine.frame);
    let fields = std::mem::take(&mut function.params).into_iter().zip(FIRST_PARAM..).collect();
    let pointer = function.add_param("frame", pointer_type);
    let target = function.add_local("target", Type::I32);
    let mut builder = Builder {
        frame: Place::local(pointer, pointer_type).load().deref(&program.types),
        types: &mut program.types,
        function,
        fields,
        target: Place::local(target, Type::I32),
        yield_count: 0,
        locale: None,
        abandon: Block::new(),
    };

    builder.block(&mut body);
    let state = builder.field(STATE);
    let finished = vec![Stmt::Return(Some(Expr::bool(false)))];
    let mut next = vec![
        Stmt::Let(target, Some(state.clone().load())),
        when(builder.target_is(BinaryOp::Eq, FINISHED), finished.clone()),
        Stmt::Assign(state, number(FINISHED)),
    ];
    rewrite_stmts(&mut body, &mut |stmt, out| match stmt {
        Stmt::Return(None) => out.extend(finished.clone()),
        _ => out.push(stmt),
    });
    next.extend(body.into_iter().chain(finished));
    let mut abandon = std::mem::take(&mut builder.abandon);
    builder.move_to_frame(&mut next, pointer);
    builder.move_to_frame(&mut abandon, pointer);

    for (id, result, body) in [(machine.next, Type::BOOL, next), (machine.abandon, Type::VOID, abandon)] {
        let name = std::mem::take(&mut program.functions[id].name);
        let inline = size(&body) <= MAX_INLINE_SIZE;
        program.functions[id] = Function { name, result, body, inline, is_iterator: false, ..builder.function.clone() };
    }
}

fn number(state: i64) -> Expr {
    Expr::int(state, Type::I32)
}

fn when(condition: Expr, then: Block) -> Stmt {
    Stmt::If { condition, then, otherwise: Block::new() }
}

struct Builder<'a> {
    types: &'a mut Types,
    function: Function,
    frame: Place,
    /// The locals that live in the frame.
    fields: FxHashMap<Local, u32>,
    target: Place,
    yield_count: i64,
    /// That of the innermost enclosing `On`.
    locale: Option<Expr>,
    abandon: Block,
}

impl Builder<'_> {
    fn field(&self, index: u32) -> Place {
        self.frame.clone().member(self.types, index)
    }

    fn target_is(&self, op: BinaryOp, state: i64) -> Expr {
        self.target.clone().load().binary(op, number(state))
    }

    /// Cuts the block before each statement that yields, and skips the pieces that come before the target.
    fn block(&mut self, block: &mut Block) {
        let mut piece = Block::new();
        let mut last_in_piece = RUNNING;
        for stmt in std::mem::take(block) {
            if yields(&stmt) {
                let done = self.declare_in_frame(std::mem::take(&mut piece));
                block.push(when(self.target_is(BinaryOp::Le, last_in_piece), done));
                self.resume(stmt, &mut piece);
                last_in_piece = self.yield_count;
            } else {
                piece.push(stmt);
            }
        }
        // The last piece holds the target if no other does, and no yield sees its locals.
        block.append(&mut piece);
    }

    fn declare_in_frame(&mut self, piece: Block) -> Block {
        let TypeKind::Struct(id) = self.types.kind(self.frame.ty) else { unreachable!("a frame is a struct") };
        let relocate = |stmt| {
            let Stmt::Let(local, value) = stmt else { return Some(stmt) };
            let (decl, fields) = (&self.function.locals[local], &mut self.types.structs[id].fields);
            self.fields.insert(local, fields.len() as u32);
            fields.push(Field { name: decl.name.clone(), ty: decl.ty });
            Some(Stmt::Assign(Place::local(local, decl.ty), value?))
        };
        piece.into_iter().filter_map(relocate).collect()
    }

    fn resume(&mut self, mut stmt: Stmt, out: &mut Block) {
        let is_running = self.target_is(BinaryOp::Eq, RUNNING);
        match stmt {
            Stmt::Yield { value, mut abandon } => {
                self.yield_count += 1;
                let state = number(self.yield_count);
                let suspend = vec![
                    Stmt::Assign(self.field(VALUE), value),
                    Stmt::Assign(self.field(STATE), state.clone()),
                    Stmt::Return(Some(Expr::bool(true))),
                ];
                out.extend([when(is_running, suspend), Stmt::Assign(self.target.clone(), number(RUNNING))]);
                if !abandon.is_empty() {
                    if let Some(locale) = self.locale.clone() {
                        abandon = vec![Stmt::On { locale, body: abandon }];
                    }
                    self.abandon.push(when(self.field(STATE).load().binary(BinaryOp::Eq, state), abandon));
                }
                return;
            }
            Stmt::If { ref mut condition, ref mut then, ref mut otherwise } => {
                self.block(then);
                *condition = is_running.select(condition.clone(), self.target_is(BinaryOp::Le, self.yield_count));
                self.block(otherwise);
            }
            Stmt::On { ref locale, ref mut body } => {
                let outer = self.locale.replace(locale.clone());
                self.block(body);
                self.locale = outer;
            }
            _ => stmt.for_each_block_mut(|inner| self.block(inner)),
        }
        out.push(stmt);
    }

    /// Makes every mention of a local that lives in the frame refer to its field.
    fn move_to_frame(&mut self, body: &mut Block, pointer: Local) {
        rewrite_stmts(body, &mut |mut stmt, out| {
            // A task may outlive the call that starts it.
            if let Stmt::Spawn { copies, .. } = &mut stmt {
                copies.push(pointer);
            }
            let mut stores = Block::new();
            stmt.for_each_local_mut(|local, role| {
                if role == Role::Written && self.fields.contains_key(local) {
                    let ty = self.function.locals[*local].ty;
                    let temporary = self.function.add_local("", ty);
                    out.push(Stmt::Let(temporary, None));
                    stores.push(Stmt::Assign(Place::local(*local, ty), Place::local(temporary, ty).load()));
                    *local = temporary;
                }
            });
            out.push(stmt);
            out.append(&mut stores);
        });
        walk_nodes_mut(body, &mut |node| {
            if let NodeMut::Place(place) = node
                && let PlaceKind::Local(local) = place.kind
                && let Some(&field) = self.fields.get(&local)
            {
                *place = self.field(field);
            }
        });
    }
}

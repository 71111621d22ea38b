//! Random terminating programs that mix records, pointers, early exits, calls, tasks and iterators.

use steeple_ir::*;

use super::{checked_element, define, iterate, new_program, parallel, print, yield_};
use crate::emit::{Emitter, Operand};

pub fn program(seed: u64) -> Program {
    let mut program = new_program();
    let array = program.types.array(Type::I64, 2);
    let fields = [Type::I64, array].map(|ty| Field { name: String::new(), ty });
    let record = program.types.add_struct("record", fields.into());
    let global = program.globals.push(Global { name: "g".into(), ty: record, is_const: false });
    let scope = Scope { places: vec![Place { kind: PlaceKind::Global(global), ty: record }], ..Scope::default() };
    let mut generator = Generator { random: fastrand::Rng::with_seed(seed), record, scope, callable: Vec::new() };
    let e = &mut Emitter::new(&mut program);
    for _ in 0..4 {
        generator.function(e);
    }
    let main = define(e, "main", &[], Type::VOID, |e, _| (0..3).for_each(|_| generator.block(e, 2)));
    program.entry = Some(main);
    program
}

#[derive(Clone, Default)]
struct Scope {
    /// Integers and records that may be written, and that may only be read.
    places: Vec<Place>,
    constants: Vec<Place>,
    labels: Vec<Label>,
    may_return: bool,
    /// The function's own id and depth parameter, if it may recurse.
    recursion: Option<(FunctionId, Expr)>,
}

struct Generator {
    random: fastrand::Rng,
    record: Type,
    scope: Scope,
    callable: Vec<FunctionId>,
}

impl Generator {
    fn function(&mut self, e: &mut Emitter) {
        let outer = self.scope.clone();
        let params = [Type::I64, e.reference(Type::I64), e.reference(self.record), self.record];
        let id = define(e, "f", &params, Type::I64, |e, params| {
            e.function.is_iterator = self.random.bool();
            e.function.inline = self.random.bool();
            self.scope.places.extend([e.deref(&params[1]), e.deref(&params[2]), params[3].clone()]);
            self.scope.may_return = true;
            self.scope.recursion =
                (self.random.u8(..3) == 0).then(|| (e.program.functions.next_idx(), params[0].expr()));
            self.block(e, 2);
            self.leave(e);
        });
        self.scope = outer;
        self.callable.push(id);
    }

    fn leave(&mut self, e: &mut Emitter) {
        let value = (!e.function.is_iterator).then(|| self.int(e, 1));
        e.push(Stmt::Return(value));
    }

    fn block(&mut self, e: &mut Emitter, depth: u32) {
        let outer = self.scope.clone();
        (0..self.random.u8(1..6)).for_each(|_| self.stmt(e, depth));
        self.scope = outer;
    }

    /// A block that sees one more constant and one more label.
    fn inner(&mut self, e: &mut Emitter, depth: u32, constant: Option<Expr>, label: Option<Label>) {
        let outer = self.scope.clone();
        self.scope.constants.extend(constant.map(|value| e.variable(value)));
        self.scope.labels.extend(label);
        self.block(e, depth - 1);
        self.scope = outer;
    }

    fn stmt(&mut self, e: &mut Emitter, depth: u32) {
        let ty = if self.random.bool() { Type::I64 } else { self.record };
        match self.random.u8(..if depth == 0 { 10 } else { 18 }) {
            0 => {
                let value = self.value(e, ty);
                self.scope.places.push(e.variable(value));
            }
            1 => {
                let (place, value) = (e.declare(ty), self.value(e, ty));
                e.assign(&place, value);
                self.scope.constants.push(place);
            }
            2 => {
                let place = self.place(e, ty, true);
                let address = e.address(&place);
                let pointer = e.variable(address);
                self.scope.places.push(e.deref(pointer));
            }
            3 | 4 => {
                let (place, value) = (self.place(e, ty, true), self.value(e, ty));
                e.assign(&place, value);
            }
            5 if !self.scope.labels.is_empty() => {
                let label = *self.random.choice(&self.scope.labels).unwrap();
                let condition = self.condition(e);
                e.when(condition, |e| e.push(Stmt::Break(label)));
            }
            6 if self.scope.may_return => {
                let condition = self.condition(e);
                e.when(condition, |e| self.leave(e));
            }
            7 | 8 if e.function.is_iterator && self.scope.may_return => {
                let (value, farewell) = (self.int(e, 1), self.int(e, 1));
                let has_cleanup = self.random.bool();
                yield_(e, value, |e| {
                    if has_cleanup {
                        print(e, farewell)
                    }
                });
            }
            5..10 => {
                let value = self.int(e, 2);
                print(e, value);
            }
            10 | 11 => {
                let condition = self.condition(e);
                let [then, otherwise] = [(); 2].map(|()| e.nested(|e| self.inner(e, depth, None, None)));
                e.push(Stmt::If { condition, then, otherwise });
            }
            12 => {
                let (label, position) = (e.function.add_label(), e.function.add_local("", Type::I64));
                let count = self.int(e, 1).and(3);
                let body = e.nested(|e| self.inner(e, depth, Some(e.place(position).load()), Some(label)));
                e.push(Stmt::Counted { label, position, count, body });
            }
            13 => self.task(e, depth),
            _ => self.call(e, depth),
        }
    }

    fn task(&mut self, e: &mut Emitter, depth: u32) {
        let outer = self.scope.clone();
        (self.scope.labels, self.scope.may_return) = (Vec::new(), false);
        if self.random.bool() {
            parallel(e, 2, |e, position| self.inner(e, depth, Some(position), None));
        } else {
            let copies = self.place(e, Type::I64, true).root_local().into_iter().collect();
            let body = e.nested(|e| self.inner(e, depth, None, None));
            e.push(Stmt::Spawn { group: Expr::zero(Type::RAW), copies, body });
        }
        self.scope = outer;
    }

    fn call(&mut self, e: &mut Emitter, depth: u32) {
        let recursion = self.scope.recursion.clone().filter(|_| self.random.bool());
        let (id, remaining, is_iterator) = match (recursion, self.random.choice(&self.callable)) {
            (Some((id, remaining)), _) => (id, remaining.minus(1), e.function.is_iterator),
            (None, Some(&id)) => (id, Expr::i64(1), e.program.functions[id].is_iterator),
            (None, None) => return,
        };
        let (int, record) = (self.place(e, Type::I64, true), self.place(e, self.record, true));
        let args = vec![remaining.clone(), e.address(&int), e.address(&record), self.value(e, self.record)];
        let label = e.function.add_label();
        e.when(remaining.op(BinaryOp::Ge, 0), |e| {
            let body = e.nested(|e| {
                if is_iterator {
                    iterate(e, id, args, |e, index| self.inner(e, depth, Some(index), Some(label)));
                } else {
                    let result = e.call(Callee::Function(id), args, Type::I64);
                    self.inner(e, depth, Some(result), Some(label));
                }
            });
            e.push(Stmt::Block(label, body));
        });
    }

    fn place(&mut self, e: &mut Emitter, ty: Type, is_written: bool) -> Place {
        let constants = self.scope.constants.iter().filter(|_| !is_written);
        let all: Vec<_> = self.scope.places.iter().chain(constants).filter(|p| ty == Type::I64 || p.ty == ty).collect();
        // Recent locals are likelier, so that values flow from one to the next.
        let place = all[self.random.usize(..all.len()).max(self.random.usize(..all.len()))].clone();
        if place.ty == ty {
            return place;
        }
        let array = e.member(&place, 1);
        match self.random.u8(..12) {
            0 => {
                let index = self.int(e, 0).and(1);
                array.index(e.types(), index)
            }
            1 if matches!(place.kind, PlaceKind::Global(_)) => {
                let index = self.int(e, 0).and(if self.random.u8(..8) == 0 { 3 } else { 1 });
                checked_element(e, &array, index)
            }
            1..6 => e.member(&array, self.random.usize(..2)),
            _ => e.member(&place, 0),
        }
    }

    fn condition(&mut self, e: &mut Emitter) -> Expr {
        self.int(e, 1).below(self.int(e, 0))
    }

    fn int(&mut self, e: &mut Emitter, depth: u32) -> Expr {
        match self.random.u8(..if depth == 0 { 3 } else { 7 }) {
            0 => Expr::i64(self.random.i64(-1..5)),
            1 | 2 => self.place(e, Type::I64, false).load(),
            3 => self.int(e, 0).below(2).choose(self.int(e, depth - 1), self.int(e, depth - 1)),
            _ => {
                let op = self.random.choice([BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul]).unwrap();
                self.int(e, depth - 1).binary(op, self.int(e, depth - 1))
            }
        }
    }

    fn value(&mut self, e: &mut Emitter, ty: Type) -> Expr {
        match self.random.u8(..5) {
            0 => Expr::zero(ty),
            _ if ty == Type::I64 => self.int(e, 2),
            1 | 2 => self.place(e, ty, false).load(),
            _ => {
                let elements = vec![self.int(e, 1), self.int(e, 0)];
                Expr::new(ExprKind::Aggregate(vec![self.int(e, 0), e.array(Type::I64, elements)]), ty)
            }
        }
    }
}

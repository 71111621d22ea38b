//! A direct reading of the IR's definitions, for `I64`s and aggregates of them. Runs tasks and loops serially.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use steeple_ir::*;

/// The printed integers, and then `HALTED` if the program halted.
pub fn interpret(program: &Program) -> Vec<i64> {
    let globals = program.globals.iter().map(|global| cell(zero(&program.types, global.ty))).collect();
    let machine = Machine { program, globals, output: RefCell::default(), here: Cell::new(0), allocated: Cell::new(0) };
    match machine.call(program.entry.unwrap(), Vec::new(), None) {
        Err(Exit::Halt) => machine.output.borrow_mut().push(HALTED),
        _ => assert_eq!(machine.allocated.get(), 0, "a frame leaked"),
    }
    machine.output.take()
}

pub const HALTED: i64 = i64::MIN;

#[derive(Clone, Debug)]
enum Value {
    Undefined,
    Int(i64),
    Pointer(Slot),
    Aggregate(Vec<Value>),
}

/// An allocation, and the members that lead into it.
#[derive(Clone, Debug)]
struct Slot(Rc<RefCell<Value>>, Vec<usize>);

fn cell(value: Value) -> Slot {
    Slot(Rc::new(RefCell::new(value)), Vec::new())
}

fn zero(types: &Types, ty: Type) -> Value {
    match types.kind(ty) {
        TypeKind::Array { element, len } => Value::Aggregate(vec![zero(types, element); len as usize]),
        TypeKind::Struct(_) => Value::Aggregate(types.fields(ty).iter().map(|field| zero(types, field.ty)).collect()),
        _ => Value::Int(0),
    }
}

impl Value {
    fn member(&mut self, index: usize) -> &mut Value {
        if let Value::Undefined = self {
            *self = Value::Aggregate(Vec::new());
        }
        let Value::Aggregate(members) = self else { panic!("{self:?} has no members") };
        members.resize(members.len().max(index + 1), Value::Undefined);
        &mut members[index]
    }

    fn int(self) -> i64 {
        let Value::Int(value) = self else { panic!("{self:?} is not an integer") };
        value
    }
}

impl Slot {
    fn with<T>(&self, f: impl FnOnce(&mut Value) -> T) -> T {
        f(self.1.iter().fold(&mut *self.0.borrow_mut(), |value, &index| value.member(index)))
    }

    fn get(&self) -> Value {
        self.with(|value| value.clone())
    }

    fn set(&self, new: Value) {
        self.with(|value| *value = new);
    }

    fn member(mut self, index: usize) -> Slot {
        self.1.push(index);
        self
    }
}

enum Exit {
    Break(Label),
    Return(Value),
    /// The consumer of this iterator has stopped.
    Abandon,
    Halt,
}

type Run<T = ()> = Result<T, Exit>;
type Consumer<'a> = Option<&'a dyn Fn(Value) -> Run>;

struct Machine<'a> {
    program: &'a Program,
    globals: Vec<Slot>,
    output: RefCell<Vec<i64>>,
    here: Cell<i64>,
    allocated: Cell<i64>,
}

struct Activation<'a> {
    machine: &'a Machine<'a>,
    locals: RefCell<FxHashMap<Local, Slot>>,
    consumer: Consumer<'a>,
}

impl Machine<'_> {
    fn call(&self, id: FunctionId, args: Vec<Value>, consumer: Consumer) -> Run<Value> {
        let function = &self.program.functions[id];
        match &*function.name {
            "steeple_here" => return Ok(Value::Int(self.here.get())),
            "steeple_alloc" => self.allocated.update(|count| count + 1),
            "steeple_free" => self.allocated.update(|count| count - 1),
            _ => {}
        }
        if function.linkage == Linkage::Runtime {
            return Ok(Value::Pointer(cell(Value::Undefined)));
        }
        let locals = RefCell::new(function.params.iter().copied().zip(args.into_iter().map(cell)).collect());
        match (Activation { machine: self, locals, consumer }).block(&function.body) {
            Err(Exit::Return(value)) => Ok(value),
            other => other.map(|()| Value::Undefined),
        }
    }
}

fn catch(label: Label, run: Run) -> Run {
    if matches!(run, Err(Exit::Break(target)) if target == label) { Ok(()) } else { run }
}

impl Activation<'_> {
    fn declare(&self, local: Local, value: Value) {
        self.locals.borrow_mut().insert(local, cell(value));
    }

    fn local(&self, local: Local) -> Slot {
        self.locals.borrow()[&local].clone()
    }

    fn block(&self, block: &[Stmt]) -> Run {
        block.iter().try_for_each(|stmt| self.stmt(stmt))
    }

    fn count(&self, position: Local, count: &Expr, body: &[Stmt]) -> Run {
        (0..self.expr(count)?.int()).try_for_each(|at| {
            self.declare(position, Value::Int(at));
            self.block(body)
        })
    }

    fn stmt(&self, stmt: &Stmt) -> Run {
        let optional = |value: &Option<Expr>| value.as_ref().map_or(Ok(Value::Undefined), |value| self.expr(value));
        match stmt {
            Stmt::Let(local, value) => self.declare(*local, optional(value)?),
            Stmt::Assign(place, value) => self.place(place)?.set(self.expr(value)?),
            Stmt::Call { result, callee: Callee::Function(id), args } => {
                let value = self.machine.call(*id, self.exprs(args)?, None)?;
                result.iter().for_each(|&result| self.local(result).set(value.clone()));
            }
            Stmt::If { condition, then, otherwise } => {
                self.block(if self.expr(condition)?.int() != 0 { then } else { otherwise })?
            }
            Stmt::Block(label, body) => catch(*label, self.block(body))?,
            Stmt::Loop(label, body) => catch(*label, std::iter::repeat(body).try_for_each(|body| self.block(body)))?,
            Stmt::Counted { label, position, count, body } => catch(*label, self.count(*position, count, body))?,
            Stmt::Break(label) => return Err(Exit::Break(*label)),
            Stmt::Return(value) => return Err(Exit::Return(optional(value)?)),
            Stmt::Print(pieces) => {
                let [Piece::Scalar(value)] = &pieces[..] else { panic!("tests print one integer at a time") };
                self.machine.output.borrow_mut().push(self.expr(value)?.int());
            }
            Stmt::Iterate { iterator, args, index, body } => {
                let exit = Cell::new(None);
                let consumer = |value| {
                    self.declare(*index, value);
                    self.block(body).map_err(|why| {
                        if let Exit::Halt = why {
                            return why;
                        }
                        exit.set(Some(why));
                        Exit::Abandon
                    })
                };
                match self.machine.call(*iterator, self.exprs(args)?, Some(&consumer)) {
                    Err(Exit::Abandon) => return Err(exit.take().unwrap()),
                    other => drop(other?),
                }
            }
            Stmt::Yield { value, abandon } => match self.consumer.unwrap()(self.expr(value)?) {
                Err(Exit::Abandon) => return self.block(abandon).and(Err(Exit::Abandon)),
                other => other?,
            },
            Stmt::On { locale, body } => {
                let outer = self.machine.here.replace(self.expr(locale)?.int());
                let run = self.block(body);
                self.machine.here.set(outer);
                run?
            }
            Stmt::Spawn { copies, body, .. } => {
                let task = Activation { locals: self.locals.clone(), ..*self };
                copies.iter().for_each(|&copy| task.declare(copy, self.local(copy).get()));
                task.block(body)?
            }
            Stmt::Parallel(parallel) => {
                let ([axis], []) = (&parallel.axes[..], &parallel.reductions[..]) else { panic!("not a simple loop") };
                self.block(&parallel.start)?;
                self.count(axis.position, &axis.extent, &parallel.body)?;
                self.block(&parallel.finish)?
            }
            _ => panic!("the interpreter does not run {stmt:?}"),
        }
        Ok(())
    }

    fn exprs(&self, exprs: &[Expr]) -> Run<Vec<Value>> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn expr(&self, expr: &Expr) -> Run<Value> {
        Ok(match &expr.kind {
            ExprKind::Int(value) => Value::Int(*value),
            ExprKind::Zero => zero(&self.machine.program.types, expr.ty),
            ExprKind::Load(place) => self.place(place)?.get(),
            ExprKind::Address(place) => Value::Pointer(self.place(place)?),
            ExprKind::Cast(operand) => self.expr(operand)?,
            ExprKind::Select(test, then, otherwise) => {
                self.expr(if self.expr(test)?.int() != 0 { then } else { otherwise })?
            }
            ExprKind::Aggregate(members) => Value::Aggregate(self.exprs(members)?),
            ExprKind::Member(whole, index) => self.expr(whole)?.member(*index as usize).clone(),
            ExprKind::Binary(op, left, right) => {
                let (a, b) = (self.expr(left)?.int(), self.expr(right)?.int());
                Value::Int(match op {
                    BinaryOp::Add => a.wrapping_add(b),
                    BinaryOp::Sub => a.wrapping_sub(b),
                    BinaryOp::Mul => a.wrapping_mul(b),
                    BinaryOp::And => a & b,
                    BinaryOp::Eq => (a == b).into(),
                    BinaryOp::Lt => (a < b).into(),
                    BinaryOp::Le => (a <= b).into(),
                    BinaryOp::Ge => (a >= b).into(),
                    _ => panic!("the interpreter does not run {op}"),
                })
            }
            _ => panic!("the interpreter does not run {expr:?}"),
        })
    }

    fn pointer(&self, pointer: &Expr) -> Run<Slot> {
        let Value::Pointer(slot) = self.expr(pointer)? else { panic!("{pointer:?} is not a pointer") };
        Ok(slot)
    }

    fn place(&self, place: &Place) -> Run<Slot> {
        Ok(match &place.kind {
            PlaceKind::Local(local) => self.local(*local),
            PlaceKind::Global(id) => self.machine.globals[id.index()].clone(),
            PlaceKind::Deref(pointer) => self.pointer(pointer)?,
            PlaceKind::Member(whole, index) => self.place(whole)?.member(*index as usize),
            PlaceKind::Index(whole, index) => self.place(whole)?.member(self.expr(index)?.int() as usize),
            // The view is of rank 1, from 0, on the whole of an `Array`.
            PlaceKind::Element(element) => {
                let index = self.expr(&element.subscripts[0])?.int();
                let size = self.place(&element.view.layout)?.member(LayoutField::Size as usize).member(0).get().int();
                if !(0..size).contains(&index) {
                    return Err(Exit::Halt);
                }
                let mut slot = self.pointer(&element.view.data)?;
                slot.1.pop();
                slot.member(index as usize)
            }
        })
    }
}

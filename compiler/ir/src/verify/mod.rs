//! Checks a program against the rules in the IR's definitions: types, scopes, labels and level.

mod nodes;

use std::fmt;

use index_vec::IndexVec;

use crate::visit::{Node, Role};
use crate::{
    Callee, Expr, Function, FunctionId, Label, Linkage, Local, Parallel, Piece, Program, Stmt, Type, TypeKind,
};

/// Which statements and places a program may still hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Only what codegen takes.
    Low,
    NoIterators,
    High,
}

/// The first broken rule.
#[derive(Clone, Debug)]
pub struct Fault {
    pub function: FunctionId,
    pub message: String,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl Program {
    pub fn verify(&self, level: Level) -> Result<(), Fault> {
        for (id, function) in self.functions.iter_enumerated() {
            let mut verifier = Verifier {
                program: self,
                function,
                level,
                locals: index_vec::index_vec![Scope::Undeclared; function.locals.len()],
                labels: index_vec::index_vec![Scope::Undeclared; function.label_count as usize],
                label_depths: index_vec::index_vec![0; function.label_count as usize],
                open: Vec::new(),
                sealed_depth: 0,
                cursors: Default::default(),
                loop_indices: Default::default(),
                current: None,
            };
            verifier.function().map_err(|rule| {
                let text = verifier.current.map(|stmt| self.display_stmt(function, stmt).to_string());
                let line = text.as_ref().and_then(|text| text.lines().next()).map(|line| format!(", at `{line}`"));
                Fault { function: id, message: format!("in {}: {rule}{}", function.name, line.unwrap_or_default()) }
            })?;
        }
        Ok(())
    }
}

type Checked = Result<(), String>;

fn require(holds: bool, broken_rule: &str) -> Checked {
    if holds { Ok(()) } else { Err(broken_rule.into()) }
}

#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Undeclared,
    Open,
    Closed,
}

struct Verifier<'a> {
    program: &'a Program,
    function: &'a Function,
    level: Level,
    locals: IndexVec<Local, Scope>,
    labels: IndexVec<Label, Scope>,
    label_depths: IndexVec<Label, u32>,
    /// The locals in scope, innermost last.
    open: Vec<Local>,
    /// How many blocks that nothing may leave enclose the statement.
    sealed_depth: u32,
    /// What each cursor yields.
    cursors: rustc_hash::FxHashMap<Local, Type>,
    /// The index of an `Iterate` stands for its iterator in a `CursorClose`.
    loop_indices: rustc_hash::FxHashSet<Local>,
    current: Option<&'a Stmt>,
}

impl<'a> Verifier<'a> {
    fn function(&mut self) -> Checked {
        self.function.params.iter().try_for_each(|&param| self.declare(param))?;
        self.block(&self.function.body)
    }

    fn declare(&mut self, local: Local) -> Checked {
        match self.locals.get_mut(local) {
            Some(scope @ Scope::Undeclared) => *scope = Scope::Open,
            _ => return Err(format!("local {} is declared twice, or does not exist", local.index())),
        }
        self.open.push(local);
        Ok(())
    }

    fn type_of(&self, local: Local) -> Result<Type, String> {
        match self.locals.get(local) {
            Some(Scope::Open) => Ok(self.function.locals[local].ty),
            _ => Err(format!("local {} is not in scope", local.index())),
        }
    }

    fn same(&self, found: Type, expected: Type) -> Checked {
        let show = |ty| self.program.types.display(ty);
        if found == expected { Ok(()) } else { Err(format!("expected {}, found {}", show(expected), show(found))) }
    }

    fn scoped(&mut self, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        let outer = self.open.len();
        check(self)?;
        self.open.drain(outer..).for_each(|local| self.locals[local] = Scope::Closed);
        Ok(())
    }

    fn sealed(&mut self, check: impl FnOnce(&mut Self) -> Checked) -> Checked {
        self.sealed_depth += 1;
        self.scoped(check)?;
        self.sealed_depth -= 1;
        Ok(())
    }

    fn block(&mut self, block: &'a [Stmt]) -> Checked {
        self.scoped(|this| this.stmts(block))
    }

    fn stmts(&mut self, block: &'a [Stmt]) -> Checked {
        let outer = self.current;
        for stmt in block {
            self.current = Some(stmt);
            self.stmt(stmt)?;
        }
        self.current = outer;
        Ok(())
    }

    fn labelled(&mut self, label: Label, body: &'a [Stmt]) -> Checked {
        require(self.labels.get(label) == Some(&Scope::Undeclared), "the label is defined twice, or does not exist")?;
        self.labels[label] = Scope::Open;
        self.label_depths[label] = self.sealed_depth;
        self.block(body)?;
        self.labels[label] = Scope::Closed;
        Ok(())
    }

    fn bind(&mut self, local: Local, ty: Type) -> Checked {
        self.declare(local)?;
        self.same(self.type_of(local)?, ty)
    }

    fn stmt(&mut self, stmt: &'a Stmt) -> Checked {
        require(level_of(stmt) <= self.level, "this statement should have been lowered")?;
        let mut checked = Ok(());
        stmt.for_each_local(|&local, role| {
            if role != Role::Declared && checked.is_ok() {
                checked = self.type_of(local).map(drop);
            }
        });
        stmt.for_each_operand(|node| checked = std::mem::replace(&mut checked, Ok(())).and_then(|()| self.node(node)));
        checked?;
        match stmt {
            Stmt::Let(local, None) => self.declare(*local),
            Stmt::Let(local, Some(value)) => self.bind(*local, value.ty),
            Stmt::Assign(place, value) => self.same(value.ty, place.ty),
            Stmt::Call { result, callee, args } => self.call(*result, callee, args),
            Stmt::If { condition, then, otherwise } => {
                self.same(condition.ty, Type::BOOL)?;
                self.block(then)?;
                self.block(otherwise)
            }
            Stmt::Block(label, body) | Stmt::Loop(label, body) => self.labelled(*label, body),
            Stmt::Counted { label, position, count, body } => self.scoped(|this| {
                this.same(count.ty, Type::I64)?;
                this.bind(*position, Type::I64)?;
                this.labelled(*label, body)
            }),
            Stmt::Break(label) => {
                require(self.labels.get(*label) == Some(&Scope::Open), "the label does not enclose the break")?;
                require(self.label_depths[*label] == self.sealed_depth, LEAVES)
            }
            Stmt::Return(value) => {
                require(self.sealed_depth == 0, LEAVES)?;
                let expected = if self.function.is_iterator { Type::VOID } else { self.function.result };
                self.same(value.as_ref().map_or(Type::VOID, |value| value.ty), expected)
            }
            Stmt::Unreachable => Ok(()),
            Stmt::Line(site) => require(site.index() < self.program.sites.len(), "the site does not exist"),
            Stmt::Halt { site, message } => self.same(site.ty, Type::U32).and_then(|()| self.message(message)),
            Stmt::Print(message) => self.message(message),
            Stmt::Iterate { iterator, args, index, body } => self.scoped(|this| {
                this.bind(*index, this.signature(*iterator, args, true)?)?;
                this.loop_indices.insert(*index);
                this.block(body)
            }),
            Stmt::Yield { value, abandon } => {
                require(self.function.is_iterator, "only an iterator may yield")?;
                self.same(value.ty, self.function.result)?;
                self.sealed(|this| this.stmts(abandon))
            }
            Stmt::CursorOpen { cursor, iterator, args } => {
                self.cursors.insert(*cursor, self.signature(*iterator, args, true)?);
                self.declare(*cursor)
            }
            Stmt::CursorNext { cursor, index, found } => {
                self.same(self.type_of(*index)?, *self.cursors.get(cursor).ok_or(NOT_A_CURSOR)?)?;
                self.same(self.type_of(*found)?, Type::BOOL)
            }
            Stmt::CursorClose(cursor) => {
                require(self.cursors.contains_key(cursor) || self.loop_indices.contains(cursor), NOT_A_CURSOR)
            }
            Stmt::On { locale, body } => self.same(locale.ty, Type::I32).and_then(|()| self.block(body)),
            Stmt::Spawn { group, copies, body } => {
                self.same(group.ty, Type::RAW)?;
                require(!copies.iter().any(|copy| self.cursors.contains_key(copy)), "a cursor cannot be copied")?;
                self.sealed(|this| this.stmts(body))
            }
            Stmt::Parallel(parallel) => self.sealed(|this| this.parallel(parallel)),
            Stmt::Transfer { site, target, source } => {
                self.same(site.ty, Type::U32)?;
                require(target.rank == source.rank, "the ranks differ")?;
                self.same(self.view(source)?, self.view(target)?)
            }
        }
    }

    fn call(&self, result: Option<Local>, callee: &Callee, args: &[Expr]) -> Checked {
        match callee {
            Callee::Function(id) => {
                let returned = self.signature(*id, args, false)?;
                result.map_or(Ok(()), |result| self.same(self.type_of(result)?, returned))
            }
            Callee::Pointer(pointer) => self.pointee(pointer.ty).map(drop),
            Callee::Intrinsic(intrinsic) if intrinsic.is_atomic() => {
                let (pointer, operands) = args.split_first().ok_or("an atomic needs a pointer")?;
                let ty = self.pointee(pointer.ty)?;
                operands.iter().try_for_each(|operand| self.same(operand.ty, ty))
            }
            Callee::Intrinsic(_) => Ok(()),
        }
    }

    /// Checks the arguments, and gives the result's type.
    fn signature(&self, id: FunctionId, args: &[Expr], is_iterator: bool) -> Result<Type, String> {
        let callee = self.program.functions.get(id).ok_or("the function does not exist")?;
        require(callee.is_iterator == is_iterator, "iterators are iterated, and procedures are called")?;
        require(!matches!(callee.linkage, Linkage::Kernel(_)), "a kernel is launched, not called")?;
        require(callee.params.len() == args.len(), "the number of arguments is wrong")?;
        callee.params.iter().zip(args).try_for_each(|(&param, arg)| self.same(arg.ty, callee.locals[param].ty))?;
        Ok(callee.result)
    }

    fn message(&self, pieces: &[Piece]) -> Checked {
        pieces.iter().try_for_each(|piece| match piece {
            Piece::Literal(_) => Ok(()),
            Piece::Scalar(value) => require(
                matches!(self.kind(value.ty), TypeKind::Bool | TypeKind::Int { .. } | TypeKind::Real { .. }),
                "only a bool, an integer or a real can be printed",
            ),
            Piece::Text(text, length) => self.pointee(text.ty).and_then(|_| self.same(length.ty, Type::I64)),
        })
    }

    fn parallel(&mut self, parallel: &'a Parallel) -> Checked {
        let Parallel { site, axes, reductions, scan, start, body, finish, gpu, .. } = parallel;
        self.same(site.ty, Type::U32)?;
        let counts = gpu.block_size.iter().chain(gpu.iterations_per_thread.iter().map(|(count, _)| count));
        axes.iter().map(|axis| &axis.extent).chain(counts).try_for_each(|count| self.same(count.ty, Type::I64))?;
        for reduction in reductions {
            let ty = self.type_of(reduction.result)?;
            self.bind(reduction.accumulator, ty)?;
            self.block(&reduction.identity)?;
            self.scoped(|this| this.bind(reduction.other, ty).and_then(|()| this.block(&reduction.combine)))?;
        }
        self.stmts(start)?;
        if let Some(scan) = scan {
            self.declare(scan.accumulator)?;
            self.bind(scan.other, self.type_of(scan.accumulator)?)?;
            self.block(&scan.identity)?;
            self.block(&scan.combine)?;
        }
        self.scoped(|this| {
            axes.iter().try_for_each(|axis| this.bind(axis.position, Type::I64))?;
            this.block(body)?;
            scan.iter().try_for_each(|scan| this.block(&scan.consume))
        })?;
        self.block(finish)?;
        self.block(&parallel.conclusion)
    }

    fn node(&self, node: Node) -> Checked {
        let mut checked = Ok(());
        node.for_each_child(|child| {
            if checked.is_ok() {
                checked = self.node(child);
            }
        });
        checked.and_then(|()| match node {
            Node::Expr(expr) => self.expr(expr),
            Node::Place(place) => self.place(place),
        })
    }
}

const LEAVES: &str = "nothing may leave a parallel loop, a task or an abandon block";
const NOT_A_CURSOR: &str = "the local is not an open cursor";

fn level_of(stmt: &Stmt) -> Level {
    match stmt {
        Stmt::Iterate { .. } | Stmt::Yield { .. } => Level::High,
        Stmt::CursorOpen { .. } | Stmt::CursorNext { .. } | Stmt::CursorClose(_) => Level::High,
        Stmt::On { .. } | Stmt::Spawn { .. } | Stmt::Parallel(_) | Stmt::Transfer { .. } => Level::NoIterators,
        _ => Level::Low,
    }
}

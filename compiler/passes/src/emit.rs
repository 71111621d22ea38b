//! Builds IR: `Operand` for expressions, and `Emitter` for statements and generated functions.

use std::mem;

use rustc_hash::FxHashMap;
use steeple_ir::visit::NodeMut;
use steeple_ir::*;

/// An expression, a place standing for its value, or an integer, which takes the other operand's type.
pub trait Operand {
    fn expr(&self) -> Expr;

    fn expr_like(&self, _: Type) -> Expr {
        self.expr()
    }

    /// Folds away an integer identity on the right.
    fn op(&self, op: BinaryOp, right: impl Operand) -> Expr {
        let left = self.expr();
        let right = right.expr_like(left.ty);
        match (op, right.as_int()) {
            (BinaryOp::Add | BinaryOp::Sub, Some(0)) | (BinaryOp::Mul | BinaryOp::Div, Some(1)) => left,
            _ => left.binary(op, right),
        }
    }

    fn plus(&self, right: impl Operand) -> Expr {
        self.op(BinaryOp::Add, right)
    }

    fn minus(&self, right: impl Operand) -> Expr {
        self.op(BinaryOp::Sub, right)
    }

    fn times(&self, right: impl Operand) -> Expr {
        self.op(BinaryOp::Mul, right)
    }

    fn over(&self, right: impl Operand) -> Expr {
        self.op(BinaryOp::Div, right)
    }

    /// The quotient rounded up, of a number that is not negative.
    fn over_up(&self, right: impl Operand) -> Expr {
        self.plus(&right).minus(1).over(right)
    }

    fn modulo(&self, right: impl Operand) -> Expr {
        self.op(BinaryOp::Rem, right)
    }

    fn at_most(&self, right: impl Operand) -> Expr {
        self.op(BinaryOp::Min, right)
    }

    fn at_least(&self, right: impl Operand) -> Expr {
        self.op(BinaryOp::Max, right)
    }

    fn below(&self, right: impl Operand) -> Expr {
        self.op(BinaryOp::Lt, right)
    }

    fn above(&self, right: impl Operand) -> Expr {
        self.op(BinaryOp::Gt, right)
    }

    fn equals(&self, right: impl Operand) -> Expr {
        self.op(BinaryOp::Eq, right)
    }

    fn differs(&self, right: impl Operand) -> Expr {
        self.op(BinaryOp::Ne, right)
    }

    fn and(&self, right: impl Operand) -> Expr {
        self.op(BinaryOp::And, right)
    }

    fn or(&self, right: impl Operand) -> Expr {
        self.op(BinaryOp::Or, right)
    }

    fn negated(&self) -> Expr {
        self.expr().unary(UnaryOp::Not)
    }

    fn to(&self, ty: Type) -> Expr {
        self.expr().cast(ty)
    }

    fn choose(&self, then: impl Operand, otherwise: impl Operand) -> Expr {
        let then = then.expr();
        let otherwise = otherwise.expr_like(then.ty);
        self.expr().select(then, otherwise)
    }
}

impl Operand for Expr {
    fn expr(&self) -> Expr {
        self.clone()
    }
}

impl Operand for Place {
    fn expr(&self) -> Expr {
        self.clone().load()
    }
}

impl Operand for i64 {
    fn expr(&self) -> Expr {
        Expr::i64(*self)
    }

    fn expr_like(&self, ty: Type) -> Expr {
        Expr::int(*self, ty)
    }
}

impl<T: Operand> Operand for &T {
    fn expr(&self) -> Expr {
        T::expr(self)
    }

    fn expr_like(&self, ty: Type) -> Expr {
        T::expr_like(self, ty)
    }
}

/// The product of `I64`s.
pub fn product(factors: &[Expr]) -> Expr {
    factors.iter().cloned().reduce(|product, factor| product.times(factor)).unwrap_or(Expr::i64(1))
}

/// Appends statements to the open block of `function`, which is held apart from the program while it is built.
pub struct Emitter<'a> {
    pub program: &'a mut Program,
    pub function: Function,
    block: Block,
    helpers: FxHashMap<String, FunctionId>,
    records: FxHashMap<&'static str, Type>,
}

impl<'a> Emitter<'a> {
    pub fn new(program: &'a mut Program) -> Self {
        let function = Function::new("", SiteId::from_raw(0), Linkage::Internal);
        Emitter { program, function, block: Block::new(), helpers: Default::default(), records: Default::default() }
    }

    pub fn types(&self) -> &Types {
        &self.program.types
    }

    /// An empty function at the open function's site.
    pub fn blank(&self, name: impl Into<String>, linkage: Linkage) -> Function {
        Function::new(name, self.function.site, linkage)
    }

    /// Replaces the function's body with what `build` emits, given the old one.
    pub fn build(&mut self, mut function: Function, build: impl FnOnce(&mut Self, Block)) -> Function {
        self.program.sites[function.site].mark();
        let old = mem::take(&mut function.body);
        let outer = mem::replace(&mut self.function, function);
        self.function.body = self.nested(|e| build(e, old));
        mem::replace(&mut self.function, outer)
    }

    /// As `build`, for a function of the program.
    pub fn rebuild(&mut self, id: FunctionId, build: impl FnOnce(&mut Self, Block)) {
        let placeholder = self.blank("", Linkage::Internal);
        let function = mem::replace(&mut self.program.functions[id], placeholder);
        self.program.functions[id] = self.build(function, build);
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.block.push(stmt);
    }

    pub fn extend(&mut self, block: Block) {
        self.block.extend(block);
    }

    /// What `build` emits, as a block of its own.
    pub fn nested(&mut self, build: impl FnOnce(&mut Self)) -> Block {
        self.nested_with(build).0
    }

    /// As `nested`, and what `build` returns.
    pub fn nested_with<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = mem::take(&mut self.block);
        let result = build(self);
        (mem::replace(&mut self.block, outer), result)
    }

    /// Emits a block by passing each statement, with its own blocks already rewritten, to `replace`.
    pub fn rewrite(&mut self, block: Block, replace: &mut impl FnMut(&mut Self, Stmt)) {
        for mut stmt in block {
            stmt.for_each_block_mut(|inner| *inner = self.nested(|e| e.rewrite(mem::take(inner), replace)));
            replace(self, stmt);
        }
    }

    /// Passes each node to `replace`, children first. That may emit statements; a `Select` whose operands need any
    /// becomes an `If`, so that it stays lazy.
    pub fn expand(&mut self, mut node: NodeMut, replace: &mut impl FnMut(&mut Self, NodeMut)) {
        if let NodeMut::Expr(expr) = &mut node
            && let ExprKind::Select(condition, first, second) = &mut expr.kind
        {
            self.expand(NodeMut::Expr(condition), replace);
            let mut then = self.nested(|e| e.expand(NodeMut::Expr(first), replace));
            let mut otherwise = self.nested(|e| e.expand(NodeMut::Expr(second), replace));
            if !then.is_empty() || !otherwise.is_empty() {
                let chosen = self.declare(expr.ty);
                then.push(Stmt::Assign(chosen.clone(), first.expr()));
                otherwise.push(Stmt::Assign(chosen.clone(), second.expr()));
                self.push(Stmt::If { condition: condition.expr(), then, otherwise });
                **expr = chosen.load();
            }
        } else {
            node.reborrow().for_each_child(|child| self.expand(child, replace));
        }
        replace(self, node);
    }

    pub fn place(&self, local: Local) -> Place {
        Place::local(local, self.function.locals[local].ty)
    }

    /// Declares a temporary that holds `value`.
    pub fn define(&mut self, value: Expr) -> Local {
        let local = self.function.add_local("", value.ty);
        self.push(Stmt::Let(local, Some(value)));
        local
    }

    pub fn declare(&mut self, ty: Type) -> Place {
        let local = self.function.add_local("", ty);
        self.push(Stmt::Let(local, None));
        self.place(local)
    }

    pub fn variable(&mut self, initial: impl Operand) -> Place {
        let local = self.define(initial.expr());
        self.place(local)
    }

    /// Evaluates `value` now, and returns a cheap expression for the result.
    pub fn bind(&mut self, value: impl Operand) -> Expr {
        let value = value.expr();
        if value.as_int().is_some() { value } else { self.variable(value).load() }
    }

    pub fn assign(&mut self, place: &Place, value: impl Operand) {
        self.push(Stmt::Assign(place.clone(), value.expr_like(place.ty)));
    }

    pub fn member(&self, place: &Place, index: usize) -> Place {
        place.clone().member(self.types(), index as u32)
    }

    pub fn deref(&self, pointer: impl Operand) -> Place {
        pointer.expr().deref(self.types())
    }

    /// `pointer[index]`, for an index of any integer type.
    pub fn at(&self, pointer: &Expr, index: impl Operand) -> Place {
        self.deref(pointer.clone().binary(BinaryOp::Offset, index.to(Type::I64)))
    }

    pub fn address(&mut self, place: &Place) -> Expr {
        place.clone().address(&mut self.program.types)
    }

    /// The address of a new temporary that holds `value`.
    pub fn spill(&mut self, value: Expr) -> Expr {
        let slot = self.variable(value);
        self.address(&slot)
    }

    pub fn reference(&mut self, pointee: Type) -> Type {
        self.program.types.reference(pointee)
    }

    pub fn size_of(&self, ty: Type) -> Expr {
        Expr::i64(self.types().size(ty) as i64)
    }

    pub fn array(&mut self, element: Type, members: Vec<Expr>) -> Expr {
        let ty = self.program.types.array(element, members.len() as u32);
        Expr::new(ExprKind::Aggregate(members), ty)
    }

    /// A value of the struct of this name, which its first use declares. Pointers are stored as `RAW`.
    pub fn record(&mut self, name: &'static str, members: Vec<(&str, Expr)>) -> Expr {
        let (names, values): (Vec<_>, Vec<_>) =
            members.into_iter().map(|(name, value)| (name, self.erase(value))).unzip();
        let ty = *self.records.entry(name).or_insert_with(|| {
            let fields = names.iter().zip(&values).map(|(&name, value)| Field { name: name.into(), ty: value.ty });
            self.program.types.add_struct(name, fields.collect())
        });
        Expr::new(ExprKind::Aggregate(values), ty)
    }

    /// The field of this name, which the struct must have.
    pub fn field(&self, place: &Place, name: &str) -> Place {
        let index = self.types().fields(place.ty).iter().position(|field| field.name == name);
        self.member(place, index.expect("a generated struct has the fields that its users name"))
    }

    fn erase(&self, value: Expr) -> Expr {
        if self.types().pointee(value.ty).is_some() { value.cast(Type::RAW) } else { value }
    }

    pub fn when(&mut self, condition: impl Operand, then: impl FnOnce(&mut Self)) {
        self.branch(condition, then, |_| {});
    }

    pub fn branch(&mut self, test: impl Operand, then: impl FnOnce(&mut Self), otherwise: impl FnOnce(&mut Self)) {
        let (then, otherwise) = (self.nested(then), self.nested(otherwise));
        self.push(Stmt::If { condition: test.expr(), then, otherwise });
    }

    pub fn counted(&mut self, count: impl Operand, body: impl FnOnce(&mut Self, Expr)) {
        let (label, position) = (self.function.add_label(), self.function.add_local("", Type::I64));
        let body = self.nested(|e| body(e, e.place(position).load()));
        self.push(Stmt::Counted { label, position, count: count.expr(), body });
    }

    /// A nest of counted loops, the last innermost.
    pub fn counted_nest(&mut self, counts: &[Expr], body: impl FnOnce(&mut Self, &[Expr])) {
        let positions: Vec<_> = counts.iter().map(|_| self.function.add_local("", Type::I64)).collect();
        let values: Vec<_> = positions.iter().map(|&position| self.place(position).load()).collect();
        let mut body = self.nested(|e| body(e, &values));
        for (&position, count) in positions.iter().zip(counts).rev() {
            body = vec![Stmt::Counted { label: self.function.add_label(), position, count: count.clone(), body }];
        }
        self.extend(body);
    }

    /// A loop that the source does not state, so that `--report-gpu` does not list it.
    pub fn parallel(&self, origin: SiteId, axes: Vec<Axis>, body: Block) -> Parallel {
        let (reductions, scan, start, finish, conclusion, gpu) = Default::default();
        let (site, kind) = (Expr::site(origin), ParallelKind::Initialise);
        Parallel { origin, site, kind, axes, reductions, scan, start, body, finish, conclusion, gpu }
    }

    pub fn repeat_while(&mut self, condition: impl Operand, body: impl FnOnce(&mut Self)) {
        let label = self.function.add_label();
        let body = self.nested(|e| {
            e.when(condition.negated(), |e| e.push(Stmt::Break(label)));
            body(e);
        });
        self.push(Stmt::Loop(label, body));
    }

    pub fn halt(&mut self, site: &Expr, message: impl Into<String>) {
        self.push(Stmt::Halt { site: site.clone(), message: vec![Piece::Literal(message.into())] });
    }

    pub fn call(&mut self, callee: Callee, args: Vec<Expr>, result: Type) -> Expr {
        let local = (result != Type::VOID).then(|| self.declare(result).root_local()).flatten();
        self.push(Stmt::Call { result: local, callee, args });
        local.map_or(Expr::zero(Type::VOID), |local| self.place(local).load())
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, args: Vec<Expr>, result: Type) -> Expr {
        self.call(Callee::Intrinsic(intrinsic), args, result)
    }

    /// Calls the runtime, passing pointers as `RAW`. A pointer comes back as a `Ref`, which says that it is narrow.
    pub fn runtime(&mut self, name: &str, args: Vec<Expr>, result: Type) -> Expr {
        let args: Vec<_> = args.into_iter().map(|arg| self.erase(arg)).collect();
        let declared = if self.types().pointee(result).is_some() { self.reference(Type::U8) } else { result };
        let id = self.shared_function(name, Linkage::Runtime, &args, |e, _| e.function.result = declared);
        self.call(Callee::Function(id), args, declared).cast(result)
    }

    /// Calls the procedure of this name, which `body` builds from its parameters on the first call.
    pub fn helper(&mut self, name: &str, args: Vec<Expr>, body: impl FnOnce(&mut Self, &[Expr])) {
        let id = self.shared_function(name, Linkage::Internal, &args, body);
        self.call(Callee::Function(id), args, Type::VOID);
    }

    fn shared_function(
        &mut self,
        name: &str,
        linkage: Linkage,
        args: &[Expr],
        body: impl FnOnce(&mut Self, &[Expr]),
    ) -> FunctionId {
        if let Some(&id) = self.helpers.get(name) {
            return id;
        }
        let mut function = self.blank(name, linkage);
        let params: Vec<_> =
            args.iter().map(|arg| Place::local(function.add_param("", arg.ty), arg.ty).load()).collect();
        let function = self.build(function, |e, _| body(e, &params));
        let id = self.program.functions.push(function);
        self.helpers.insert(name.into(), id);
        id
    }
}

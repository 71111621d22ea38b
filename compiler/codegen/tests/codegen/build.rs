//! Shorthand for writing IR.

use steeple_ir::*;

pub const SITE: SiteId = SiteId::from_raw_unchecked(0);

pub fn new_program() -> Program {
    let mut program = Program::default();
    program.sites.push(Site { file: "a.chpl".into(), line: 7, span: Default::default(), in_library: false });
    program
}

pub fn record(program: &mut Program, fields: &[Type]) -> Type {
    program.types.add_struct("r", fields.iter().map(|&ty| Field { name: String::new(), ty }).collect())
}

pub fn real(value: f64, ty: Type) -> Expr {
    Expr::new(ExprKind::Real(value.to_bits()), ty)
}

pub fn aggregate(ty: Type, members: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::new(ExprKind::Aggregate(members.into_iter().collect()), ty)
}

pub fn math(name: &str, args: &[Expr], ty: Type) -> Expr {
    Expr::new(ExprKind::Math(name.into(), args.to_vec()), ty)
}

pub fn text(bytes: &str) -> Expr {
    Expr::new(ExprKind::Bytes(bytes.into()), Type::RAW)
}

pub fn address_of(function: FunctionId) -> Expr {
    Expr::new(ExprKind::Function(function), Type::RAW)
}

pub fn declare(program: &mut Program, name: &str, linkage: Linkage, params: &[Type], result: Type) -> FunctionId {
    let mut function = Builder::new(name, linkage, result);
    params.iter().for_each(|&ty| drop(function.param(ty)));
    function.finish(program)
}

pub struct Builder(pub Function);

impl Builder {
    pub fn new(name: &str, linkage: Linkage, result: Type) -> Builder {
        Builder(Function { result, ..Function::new(name, SITE, linkage) })
    }

    pub fn main() -> Builder {
        Builder::new("main", Linkage::Internal, Type::I32)
    }

    pub fn param(&mut self, ty: Type) -> Place {
        Place::local(self.0.add_param("", ty), ty)
    }

    pub fn push(&mut self, stmt: Stmt) {
        self.0.body.push(stmt);
    }

    pub fn var(&mut self, value: Expr) -> Place {
        let (local, ty) = (self.0.add_local("", value.ty), value.ty);
        self.push(Stmt::Let(local, Some(value)));
        Place::local(local, ty)
    }

    pub fn assign(&mut self, place: &Place, value: Expr) {
        self.push(Stmt::Assign(place.clone(), value));
    }

    pub fn call_as(&mut self, callee: Callee, args: &[Expr], ty: Type) -> Expr {
        let local = self.0.add_local("", ty);
        self.push(Stmt::Let(local, None));
        self.push(Stmt::Call { result: (ty != Type::VOID).then_some(local), callee, args: args.to_vec() });
        Place::local(local, ty).load()
    }

    pub fn call(&mut self, program: &Program, callee: FunctionId, args: &[Expr]) -> Expr {
        self.call_as(Callee::Function(callee), args, program.functions[callee].result)
    }

    pub fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Expr], ty: Type) -> Expr {
        self.call_as(Callee::Intrinsic(intrinsic), args, ty)
    }

    /// Prints one line, with a space between values.
    pub fn print(&mut self, values: &[Expr]) {
        let pieces = values.iter().flat_map(|value| [Piece::Literal(" ".into()), Piece::Scalar(value.clone())]);
        self.push(Stmt::Print(pieces.skip(1).chain([Piece::Literal("\n".into())]).collect()));
    }

    fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Block {
        let outer = std::mem::take(&mut self.0.body);
        fill(self);
        std::mem::replace(&mut self.0.body, outer)
    }

    pub fn when(&mut self, condition: Expr, fill: impl FnOnce(&mut Self)) {
        let then = self.nested(fill);
        self.push(Stmt::If { condition, then, otherwise: Vec::new() });
    }

    pub fn counted(&mut self, count: Expr, fill: impl FnOnce(&mut Self, Expr, Label)) {
        let (label, position) = (self.0.add_label(), self.0.add_local("", Type::I64));
        let body = self.nested(|this| fill(this, Place::local(position, Type::I64).load(), label));
        self.push(Stmt::Counted { label, position, count, body });
    }

    pub fn finish(self, program: &mut Program) -> FunctionId {
        program.functions.push(self.0)
    }

    pub fn finish_as_entry(mut self, mut program: Program) -> Program {
        self.push(Stmt::Return(Some(Expr::int(0, Type::I32))));
        program.entry = Some(self.finish(&mut program));
        program
    }
}

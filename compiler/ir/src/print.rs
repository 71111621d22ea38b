//! The IR as text for people. Prints invalid IR too, since that is when it is most wanted.
//!
//! A local is `name%n`, a global `name@n`, a function `name#n` and a label `'n`. An `I64`, `F64` or `Bool` constant
//! has no suffix.

use std::fmt::{self, Display, Formatter, from_fn};

use crate::{
    Addressing, BinaryOp, Callee, Expr, ExprKind, Function, FunctionId, Linkage, Local, Parallel, Piece, Place,
    PlaceKind, PointerKind, Program, SiteId, Stmt, Type, TypeKind, Types, View,
};

impl Types {
    pub fn display(&self, ty: Type) -> impl Display {
        from_fn(move |f| self.write(f, ty))
    }

    fn write(&self, f: &mut Formatter, ty: Type) -> fmt::Result {
        match self.kind(ty) {
            TypeKind::Void => f.write_str("void"),
            TypeKind::Bool => f.write_str("bool"),
            TypeKind::Int { bits, signed } => write!(f, "{}{bits}", if signed { 'i' } else { 'u' }),
            TypeKind::Real { bits } => write!(f, "f{bits}"),
            TypeKind::Pointer { pointee, kind: PointerKind::Ref } => write!(f, "ref {}", self.display(pointee)),
            TypeKind::Pointer { pointee, kind: PointerKind::Object } => write!(f, "object {}", self.display(pointee)),
            TypeKind::Pointer { pointee, kind: PointerKind::Data } => write!(f, "data {}", self.display(pointee)),
            TypeKind::Pointer { pointee, kind: PointerKind::Proven { is_constant, align } } => {
                write!(f, "{}aligned({align}) {}", if is_constant { "constant " } else { "" }, self.display(pointee))
            }
            TypeKind::Struct(id) => write!(f, "{}${}", self.structs[id].name, id.index()),
            TypeKind::Array { element, len } => write!(f, "[{}; {len}]", self.display(element)),
            TypeKind::Cursor => f.write_str("cursor"),
        }
    }
}

/// The structs, the globals, and the functions that have a body.
impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for (id, each) in self.types.structs.iter_enumerated() {
            let fields = list(&each.fields, |f, field| write!(f, "{}: {}", field.name, self.types.display(field.ty)));
            writeln!(f, "struct {}${} {{ {fields} }}", each.name, id.index())?;
        }
        for (id, global) in self.globals.iter_enumerated() {
            let keyword = if global.is_const { "const" } else { "var" };
            writeln!(f, "{keyword} {}@{}: {}", global.name, id.index(), self.types.display(global.ty))?;
        }
        let mut defined = self.functions.indices().filter(|&id| !self.functions[id].body.is_empty());
        defined.try_for_each(|id| writeln!(f, "\n{}", self.display_function(id)))
    }
}

impl Program {
    pub fn display_function(&self, id: FunctionId) -> impl Display {
        let function = &self.functions[id];
        let printer = Printer { program: self, function, depth: 0 };
        from_fn(move |f| {
            match &function.linkage {
                _ if self.entry == Some(id) => f.write_str("entry ")?,
                Linkage::Internal if function.inline => f.write_str("inline ")?,
                Linkage::Internal => {}
                other => write!(f, "{other:?} ")?,
            }
            write!(
                f,
                "{} {}({}): {} at {} {}",
                if function.is_iterator { "iter" } else { "proc" },
                printer.callee(id),
                list(&function.params, |f, &param| printer.declaration(param).fmt(f)),
                self.types.display(function.result),
                printer.site(function.site),
                printer.block(&function.body),
            )
        })
    }

    pub fn display_stmt<'a>(&'a self, function: &'a Function, stmt: &'a Stmt) -> impl Display {
        from_fn(move |f| Printer { program: self, function, depth: 0 }.stmt(f, stmt))
    }
}

fn list<T>(items: &[T], write: impl Fn(&mut Formatter, &T) -> fmt::Result) -> impl Display {
    from_fn(move |f| {
        items.iter().enumerate().try_for_each(|(index, item)| {
            f.write_str(if index == 0 { "" } else { ", " })?;
            write(f, item)
        })
    })
}

fn symbol(op: BinaryOp) -> Option<&'static str> {
    Some(match op {
        BinaryOp::Add => "+",
        BinaryOp::Sub => "-",
        BinaryOp::Mul => "*",
        BinaryOp::Div => "/",
        BinaryOp::Rem => "%",
        BinaryOp::And => "&",
        BinaryOp::Or => "|",
        BinaryOp::Xor => "^",
        BinaryOp::Shl => "<<",
        BinaryOp::Shr => ">>",
        BinaryOp::Eq => "==",
        BinaryOp::Ne => "!=",
        BinaryOp::Lt => "<",
        BinaryOp::Le => "<=",
        BinaryOp::Gt => ">",
        BinaryOp::Ge => ">=",
        BinaryOp::Accumulate | BinaryOp::RoundedMul | BinaryOp::Min | BinaryOp::Max | BinaryOp::Offset => return None,
    })
}

#[derive(Clone, Copy)]
struct Printer<'a> {
    program: &'a Program,
    function: &'a Function,
    depth: usize,
}

impl Printer<'_> {
    fn local(self, local: Local) -> impl Display {
        let name = self.function.locals.get(local).map_or("?", |decl| &decl.name);
        from_fn(move |f| write!(f, "{name}%{}", local.index()))
    }

    fn declaration(self, local: Local) -> impl Display {
        let ty = self.function.locals.get(local).map_or(Type::VOID, |decl| decl.ty);
        from_fn(move |f| write!(f, "{}: {}", self.local(local), self.program.types.display(ty)))
    }

    fn callee(self, id: FunctionId) -> impl Display {
        let name = self.program.functions.get(id).map_or("?", |function| &function.name);
        from_fn(move |f| write!(f, "{name}#{}", id.index()))
    }

    fn site(self, id: SiteId) -> impl Display {
        from_fn(move |f| match self.program.sites.get(id) {
            Some(site) => write!(f, "{}:{}", site.file, site.line),
            None => f.write_str("?"),
        })
    }

    fn new_line(self) -> impl Display {
        from_fn(move |f| write!(f, "\n{:1$}", "", 2 * self.depth))
    }

    fn block(self, block: &[Stmt]) -> impl Display {
        let inner = Printer { depth: self.depth + 1, ..self };
        from_fn(move |f| {
            f.write_str("{")?;
            block.iter().try_for_each(|stmt| inner.new_line().fmt(f).and_then(|()| inner.stmt(f, stmt)))?;
            write!(f, "{}}}", self.new_line())
        })
    }

    /// Nothing if the block is empty.
    fn clause(self, keyword: &str, block: &[Stmt]) -> impl Display {
        from_fn(move |f| if block.is_empty() { Ok(()) } else { write!(f, " {keyword} {}", self.block(block)) })
    }

    fn stmt(self, f: &mut Formatter, stmt: &Stmt) -> fmt::Result {
        match stmt {
            Stmt::Let(local, None) => write!(f, "let {}", self.declaration(*local)),
            Stmt::Let(local, Some(value)) => write!(f, "let {} = {}", self.declaration(*local), self.expr(value)),
            Stmt::Assign(place, value) => write!(f, "{} = {}", self.place(place), self.expr(value)),
            Stmt::Call { result, callee, args } => {
                result.iter().try_for_each(|&result| write!(f, "{} = ", self.local(result)))?;
                match callee {
                    Callee::Function(id) => write!(f, "call {}", self.callee(*id)),
                    Callee::Pointer(pointer) => write!(f, "call {}", self.operand(pointer)),
                    Callee::Intrinsic(intrinsic) => write!(f, "intrinsic {intrinsic}"),
                }?;
                write!(f, "({})", self.exprs(args))
            }
            Stmt::If { condition, then, otherwise } => {
                write!(f, "if {} {}{}", self.expr(condition), self.block(then), self.clause("else", otherwise))
            }
            Stmt::Block(label, body) => write!(f, "'{}: {}", label.index(), self.block(body)),
            Stmt::Loop(label, body) => write!(f, "'{}: loop {}", label.index(), self.block(body)),
            Stmt::Counted { label, position, count, body } => {
                let (position, count) = (self.local(*position), self.expr(count));
                write!(f, "'{}: for {position} < {count} {}", label.index(), self.block(body))
            }
            Stmt::Break(label) => write!(f, "break '{}", label.index()),
            Stmt::Return(None) => f.write_str("return"),
            Stmt::Return(Some(value)) => write!(f, "return {}", self.expr(value)),
            Stmt::Unreachable => f.write_str("unreachable"),
            Stmt::Line(site) => write!(f, "// {}", self.site(*site)),
            Stmt::Halt { site, message } => write!(f, "halt({}) at {}", self.message(message), self.expr(site)),
            Stmt::Print(message) => write!(f, "print({})", self.message(message)),
            Stmt::Iterate { iterator, args, index, body } => {
                let (index, iterator) = (self.declaration(*index), self.callee(*iterator));
                write!(f, "for {index} in {iterator}({}) {}", self.exprs(args), self.block(body))
            }
            Stmt::Yield { value, abandon } => {
                write!(f, "yield {}{}", self.expr(value), self.clause("abandon", abandon))
            }
            Stmt::CursorOpen { cursor, iterator, args } => {
                write!(f, "let {} = open {}({})", self.local(*cursor), self.callee(*iterator), self.exprs(args))
            }
            Stmt::CursorNext { cursor, index, found } => {
                write!(f, "{}, {} = next {}", self.local(*found), self.local(*index), self.local(*cursor))
            }
            Stmt::CursorClose(cursor) => write!(f, "close {}", self.local(*cursor)),
            Stmt::On { locale, body } => write!(f, "on {} {}", self.expr(locale), self.block(body)),
            Stmt::Spawn { group, copies, body } => {
                let copies = list(copies, |f, &copy| self.local(copy).fmt(f));
                write!(f, "spawn in {} copying ({copies}) {}", self.expr(group), self.block(body))
            }
            Stmt::Parallel(parallel) => self.parallel(f, parallel),
            Stmt::Transfer { site, target, source } => {
                write!(f, "transfer {} to {} at {}", self.view(source), self.view(target), self.expr(site))
            }
        }
    }

    fn parallel(self, f: &mut Formatter, parallel: &Parallel) -> fmt::Result {
        let Parallel { origin, site, kind, axes, reductions, scan, start, body, finish, conclusion, gpu } = parallel;
        let axes = list(axes, |f, axis| write!(f, "{} < {}", self.local(axis.position), self.expr(&axis.extent)));
        write!(f, "{kind:?} {axes} from {} at {}", self.site(*origin), self.expr(site))?;
        gpu.assertion.iter().try_for_each(|assertion| write!(f, " assert {assertion:?}"))?;
        gpu.block_size.iter().try_for_each(|size| write!(f, " block size {}", self.expr(size)))?;
        if let Some((count, is_cyclic)) = &gpu.iterations_per_thread {
            write!(f, " per thread {}{}", self.expr(count), if *is_cyclic { " cyclic" } else { "" })?;
        }
        let fold = |f: &mut Formatter, accumulator, identity, other, combine| {
            let (accumulator, other) = (self.declaration(accumulator), self.local(other));
            write!(f, " {accumulator} {} with {other} {}", self.block(identity), self.block(combine))
        };
        for reduction in reductions {
            write!(f, " reduce into {} by", self.local(reduction.result))?;
            fold(f, reduction.accumulator, &reduction.identity, reduction.other, &reduction.combine)?;
        }
        write!(f, "{} do {}", self.clause("start", start), self.block(body))?;
        if let Some(scan) = scan {
            f.write_str(" scan by")?;
            fold(f, scan.accumulator, &scan.identity, scan.other, &scan.combine)?;
            self.clause("consume", &scan.consume).fmt(f)?;
        }
        write!(f, "{}{}", self.clause("finish", finish), self.clause("conclude", conclusion))
    }

    fn message(self, pieces: &[Piece]) -> impl Display {
        list(pieces, move |f, piece| match piece {
            Piece::Literal(text) => write!(f, "{text:?}"),
            Piece::Scalar(value) => self.expr(value).fmt(f),
            Piece::Text(text, length) => write!(f, "text({}, {})", self.expr(text), self.expr(length)),
        })
    }

    fn exprs(self, exprs: &[Expr]) -> impl Display {
        list(exprs, move |f, expr| self.write_expr(f, expr))
    }

    fn expr(self, expr: &Expr) -> impl Display {
        from_fn(move |f| self.write_expr(f, expr))
    }

    /// In parentheses if it has an operator.
    fn operand(self, expr: &Expr) -> impl Display {
        from_fn(move |f| match expr.kind {
            ExprKind::Binary(op, ..) if symbol(op).is_some() => write!(f, "({})", self.expr(expr)),
            ExprKind::Select(..) | ExprKind::Address(_) => write!(f, "({})", self.expr(expr)),
            _ => self.write_expr(f, expr),
        })
    }

    fn write_expr(self, f: &mut Formatter, expr: &Expr) -> fmt::Result {
        let ty = self.program.types.display(expr.ty);
        match &expr.kind {
            ExprKind::Int(value) => match expr.ty {
                Type::I64 => write!(f, "{value}"),
                Type::BOOL => write!(f, "{}", *value != 0),
                Type::U64 => write!(f, "{}{ty}", *value as u64),
                _ => write!(f, "{value}{ty}"),
            },
            ExprKind::Real(bits) if expr.ty == Type::F64 => write!(f, "{:?}", f64::from_bits(*bits)),
            ExprKind::Real(bits) => write!(f, "{:?}{ty}", f64::from_bits(*bits) as f32),
            ExprKind::Zero => write!(f, "zero<{ty}>"),
            ExprKind::Bytes(bytes) => write!(f, "\"{}\"", bytes.escape_ascii()),
            ExprKind::Function(id) => self.callee(*id).fmt(f),
            ExprKind::Load(place) => self.write_place(f, place),
            ExprKind::Address(place) => write!(f, "&{}", self.place(place)),
            ExprKind::Unary(op, operand) => write!(f, "{op}({})", self.expr(operand)),
            ExprKind::Binary(op, left, right) => match symbol(*op) {
                Some(symbol) => write!(f, "{} {symbol} {}", self.operand(left), self.operand(right)),
                None => write!(f, "{op}({}, {})", self.expr(left), self.expr(right)),
            },
            ExprKind::Cast(operand) => write!(f, "cast<{ty}>({})", self.expr(operand)),
            ExprKind::Bitcast(operand) => write!(f, "bitcast<{ty}>({})", self.expr(operand)),
            ExprKind::Select(condition, then, otherwise) => {
                write!(f, "{} ? {} : {}", self.operand(condition), self.operand(then), self.operand(otherwise))
            }
            ExprKind::Aggregate(members) => write!(f, "{ty} {{ {} }}", self.exprs(members)),
            ExprKind::Member(whole, index) => write!(f, "{}.{}", self.operand(whole), self.member(whole.ty, *index)),
            ExprKind::Math(name, args) => write!(f, "{name}({})", self.exprs(args)),
            ExprKind::InKernel => f.write_str("in_kernel"),
        }
    }

    fn member(self, whole: Type, index: u32) -> impl Display {
        from_fn(move |f| match self.program.types.fields(whole).get(index as usize) {
            Some(field) if !field.name.is_empty() => f.write_str(&field.name),
            _ => index.fmt(f),
        })
    }

    fn place(self, place: &Place) -> impl Display {
        from_fn(move |f| self.write_place(f, place))
    }

    fn write_place(self, f: &mut Formatter, place: &Place) -> fmt::Result {
        match &place.kind {
            PlaceKind::Local(local) => self.local(*local).fmt(f),
            PlaceKind::Global(id) => {
                write!(f, "{}@{}", self.program.globals.get(*id).map_or("?", |global| &global.name), id.index())
            }
            PlaceKind::Deref(pointer) => write!(f, "{}.*", self.operand(pointer)),
            PlaceKind::Member(whole, index) => write!(f, "{}.{}", self.place(whole), self.member(whole.ty, *index)),
            PlaceKind::Index(whole, index) => write!(f, "{}[{}]", self.place(whole), self.expr(index)),
            PlaceKind::Element(element) => {
                let (view, subscripts) = (self.view(&element.view), self.exprs(&element.subscripts));
                match &element.addressing {
                    Addressing::Position => write!(f, "{view}[position {subscripts}]"),
                    Addressing::Index => write!(f, "{view}[index {subscripts}]"),
                    Addressing::CheckedIndex(site) => {
                        write!(f, "{view}[index {subscripts} checked at {}]", self.expr(site))
                    }
                }
            }
        }
    }

    fn view(self, view: &View) -> impl Display {
        let strided = if view.strided { ", strided" } else { "" };
        let stepped = if view.unit_step { "" } else { ", stepped" };
        from_fn(move |f| write!(f, "view({}, {}{strided}{stepped})", self.expr(&view.data), self.place(&view.layout)))
    }
}

//! Trees as s-expressions. Parts that are absent or have their default are left out; a body is in braces.

use std::fmt::Debug;

use steeple_syntax::Symbol;
use steeple_syntax::ast::*;

pub trait Dump {
    fn dump(&self) -> String;
}

macro_rules! words {
    ($($part:expr),*) => { [$($part.dump()),*].into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().dump() };
}

macro_rules! list {
    ($($part:expr),*) => { format!("({})", words!($($part),*)) };
}

macro_rules! dumps {
    ($($ty:ty, $value:ident => $dump:expr;)*) => {
        $(impl Dump for $ty {
            fn dump(&self) -> String {
                let $value = self;
                $dump
            }
        })*
    };
}

impl<T: Dump> Dump for Vec<T> {
    fn dump(&self) -> String {
        self.iter().map(Dump::dump).collect::<Vec<_>>().join(" ")
    }
}

impl<T: Dump> Dump for Option<T> {
    fn dump(&self) -> String {
        self.as_ref().map_or_else(String::new, Dump::dump)
    }
}

impl<A: Dump, B: Dump> Dump for (A, B) {
    fn dump(&self) -> String {
        list!(self.0, self.1)
    }
}

pub fn statements(statements: &Body) -> String {
    statements.dump()
}

fn braces(body: &Body) -> String {
    format!("{{{}}}", body.dump())
}

fn flag(is_set: &bool, word: &str) -> String {
    is_set.then_some(word).unwrap_or_default().into()
}

/// A variant with no fields.
fn variant(value: &impl Debug) -> String {
    format!("{value:?}").to_lowercase().replace("default", "")
}

fn marked(mark: &str, part: &impl Dump) -> String {
    let text = part.dump();
    if text.is_empty() { text } else { format!("{mark}{text}") }
}

fn clause(head: &str, part: &impl Dump) -> String {
    let text = part.dump();
    if text.is_empty() { text } else { list!(head, text) }
}

fn bound(bound: &Option<Box<Expr>>) -> String {
    bound.as_ref().map_or("_".into(), Dump::dump)
}

dumps! {
    str, text => text.into();
    String, text => text.clone();
    Symbol, symbol => symbol.to_string();
    Name, name => name.symbol.dump();
    Expr, expr => expr.kind.dump();
    Box<Expr>, expr => expr.kind.dump();
    Storage, storage => variant(storage);
    Intent, intent => variant(intent);
    Arg, arg => arg.name.map_or(String::new(), |name| name.dump() + "=") + &arg.value.dump();
    Attribute, attribute => marked("@", &list!(attribute.name, attribute.args));
    When, case => list!("when", case.values, braces(&case.body));
    Catch, catch => list!("catch", catch.name, marked(":", &catch.ty), braces(&catch.body));
    Manager, manager => list!(manager.value, manager.storage, manager.name);
    Rename, rename => rename.name.dump() + &marked("->", &rename.alias);
    UseClause, used => list!(used.path, marked("->", &used.rename), used.filter);
    ImportClause, import => list!(import.path, marked("->", &import.rename), clause("members", &import.members));
    Declarator, variable => list!(variable.pattern, marked(":", &variable.ty), marked("=", &variable.init));
    LoopHeader, header => words!(variant(&header.kind), header.index, header.iterand, clause("with", &header.intents));
    Stmt, stmt => words!(stmt.attributes, clause("pragma", &stmt.pragmas), variant(&stmt.visibility), stmt.kind);
    Variables, group =>
        list!(group.linkage, flag(&group.is_config, "config"), clause("on", &group.locale), group.storage, group.declarators);
    Formal, formal => list!(formal.intent, formal.pattern, marked(":", &formal.ty), marked("=", &formal.default),
        formal.variadic.as_ref().map(|count| format!("...{}", count.dump())));
    Function, function => list!(
        function.linkage, flag(&function.is_override, "override"), flag(&function.is_inline, "inline"),
        variant(&function.kind), function.this_intent, clause("of", &function.receiver), function.name,
        function.formals.as_ref().map(|formals| format!("[{}]", formals.dump())),
        function.return_intent, marked(":", &function.return_type), flag(&function.throws, "throws"),
        clause("where", &function.where_clause), function.body.as_ref().map(braces));
    Pattern, pattern => match pattern {
        Pattern::Name(name) => name.dump(),
        Pattern::Tuple(parts, _) => format!("<{}>", parts.dump()),
    };
    Condition, condition => match condition {
        Condition::Expr(value) => value.dump(),
        Condition::Binding { is_const, name, value } => list!(if *is_const { "const" } else { "var" }, name, value),
    };
    Filter, filter => match filter {
        Filter::All => String::new(),
        Filter::Only(names) => list!("only", names),
        Filter::Except(names) => list!("except", names),
    };
    Linkage, linkage => match linkage {
        Linkage::Chapel => String::new(),
        Linkage::Extern(name) => words!("extern", name),
        Linkage::Export(name) => words!("export", name),
    };
    TaskIntent, intent => match &intent.kind {
        TaskIntentKind::Outer(outer) => list!(outer, intent.name),
        TaskIntentKind::Reduce(op) => list!("reduce", op, intent.name),
        TaskIntentKind::Private { storage, ty, init } =>
            list!("private", storage, intent.name, marked(":", ty), marked("=", init)),
    };
}

impl Dump for ExprKind {
    fn dump(&self) -> String {
        use ExprKind as E;
        match self {
            E::Error => "error".into(),
            E::Bool(value) => format!("#{value}"),
            E::Int(value) => value.to_string(),
            E::Real(value) => format!("{value:?}"),
            E::Imag(value) => format!("{value:?}i"),
            E::String(text) => format!("{text:?}"),
            E::Bytes(bytes) => format!("b{bytes:?}"),
            E::CString(bytes) => format!("c{bytes:?}"),
            E::Ident(name) => name.dump(),
            E::Query(name) => list!("query", name),
            E::Member(value, name) => list!(".", value, name),
            E::Call { callee, args, square } => list!(if *square { "index" } else { "call" }, callee, args),
            E::Unary(op, value) | E::Decorated(op, value) => list!(op, value),
            E::Binary(op, left, right) => list!(op, left, right),
            E::Cast(value, ty) => list!(":", value, ty),
            E::Unwrap(value) => list!("unwrap", value),
            E::Nilable(ty) => list!("?", ty),
            E::New { management, ty, args, nilable } => list!("new", management, flag(nilable, "?"), ty, args),
            E::Range { low, high, open } => list!(if *open { "..<" } else { ".." }, bound(low), bound(high)),
            E::Tuple(elements) => list!("tuple", elements),
            E::Expand(tuple) => list!("...", tuple),
            E::Domain(dimensions) => list!("domain", dimensions),
            E::Array { elements, shape } => list!("array", format!("{shape:?}"), elements),
            E::Associative(pairs) => list!("associative", pairs),
            E::If { condition, then, otherwise } => list!("if", condition, then, otherwise),
            E::Loop { header, filter, body } => list!(header, clause("filter", filter), marked("-> ", body)),
            E::Zip(iterands) => list!("zip", iterands),
            E::Reduce { op, operand } => list!("reduce", op, operand),
            E::Scan { op, operand } => list!("scan", op, operand),
            E::Try { halts, value } => list!("try", flag(halts, "!"), value),
            E::Let { variables, value } => list!("let", variables, value),
            E::Function(function) => function.dump(),
            E::Implements { interface, args } => list!("constraint", interface, args),
        }
    }
}

impl Dump for StmtKind {
    fn dump(&self) -> String {
        use StmtKind as S;
        let otherwise = |body: &Option<Body>| body.as_ref().map(braces);
        match self {
            S::Empty => ";".into(),
            S::Block(body) => braces(body),
            S::Expr(value) => value.dump(),
            S::Assign { op, target, value } => list!(op, target, value),
            S::If { condition, then, otherwise: rest } => list!("if", condition, braces(then), otherwise(rest)),
            S::Select { subject, cases, otherwise: rest } => list!("select", subject, cases, otherwise(rest)),
            S::While { condition, body } => list!("while", condition, braces(body)),
            S::DoWhile { body, condition } => list!("do", braces(body), condition),
            S::Loop { header, body } => list!(header, braces(body)),
            S::Label { name, body } => list!("label", name, body),
            S::Break(label) => list!("break", label),
            S::Continue(label) => list!("continue", label),
            S::Return(value) => list!("return", value),
            S::Yield(value) => list!("yield", value),
            S::Throw(error) => list!("throw", error),
            S::Try { halts, body, is_block, catches } => {
                list!("try", flag(halts, "!"), flag(is_block, "block"), braces(body), catches)
            }
            S::Defer(body) => list!("defer", braces(body)),
            S::On { target, body } => list!("on", target, braces(body)),
            S::Begin { intents, body } => list!("begin", intents, braces(body)),
            S::Cobegin { intents, tasks } => list!("cobegin", intents, braces(tasks)),
            S::Sync(body) => list!("sync", braces(body)),
            S::Serial { condition, body } => list!("serial", condition, braces(body)),
            S::Local { condition, body } => list!("local", condition, braces(body)),
            S::Manage { managers, body } => list!("manage", managers, braces(body)),
            S::Delete(values) => list!("delete", values),
            S::InitThis => "init-this".into(),
            S::Use(clauses) => list!("use", clauses),
            S::Import(clauses) => list!("import", clauses),
            S::Require(files) => list!("require", files),
            S::Module(module) => {
                list!("module", flag(&module.is_prototype, "prototype"), module.name, braces(&module.body))
            }
            S::Include { name, is_prototype } => list!("include", flag(is_prototype, "prototype"), name),
            S::Variables(variables) => variables.dump(),
            S::Function(function) => function.dump(),
            S::Aggregate(ty) => list!(ty.linkage, variant(&ty.kind), ty.name, ty.parents, braces(&ty.members)),
            S::Enum(ty) => list!("enum", ty.name, ty.constants),
            S::Interface(interface) => {
                list!("interface", interface.name, interface.formals, braces(&interface.members))
            }
            S::Implements { interface, args } => list!("implements", interface, args),
            S::Forwarding { target, filter } => list!("forwarding", target, filter),
            S::ForwardingVariables(variables) => list!("forwarding", variables),
            S::ExternBlock(text) => list!("extern", format!("{text:?}")),
        }
    }
}

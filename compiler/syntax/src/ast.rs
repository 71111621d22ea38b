//! The syntax tree of Chapel 2.x.
//!
//! Types are expressions. Built-in type names (`int`, `string`, `domain`, `range`, `locale`, `owned`, `record`,
//! `subdomain`, `index`, ...) and `this`, `super`, `nil`, `none`, `noinit`, `_` and `__primitive` are identifiers.
//! Operators are kept as their spelling, since they resolve by name. Parentheses leave no node.

use crate::{Span, Symbol};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Name {
    pub symbol: Symbol,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
    pub attributes: Vec<Attribute>,
    pub pragmas: Vec<Symbol>,
    pub visibility: Visibility,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Public,
    Private,
}

/// `@gpu.blockSize(64)`; the name keeps its dots.
#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: Name,
    pub args: Vec<Arg>,
}

/// The statements of a body. `do s;`, `then s;` and `{ s; }` all give `[s]`.
pub type Body = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq)]
pub enum StmtKind {
    /// A lone `;`, or text that did not parse.
    Empty,
    Block(Body),
    Expr(Expr),
    /// `op` is `=`, `+=` and its kin, `<=>` or `reduce=`.
    Assign {
        op: Symbol,
        target: Expr,
        value: Expr,
    },
    If {
        condition: Condition,
        then: Body,
        otherwise: Option<Body>,
    },
    Select {
        subject: Expr,
        cases: Vec<When>,
        otherwise: Option<Body>,
    },
    While {
        condition: Condition,
        body: Body,
    },
    DoWhile {
        body: Body,
        condition: Expr,
    },
    Loop {
        header: Box<LoopHeader>,
        body: Body,
    },
    Label {
        name: Name,
        body: Box<Stmt>,
    },
    Break(Option<Name>),
    Continue(Option<Name>),
    Return(Option<Expr>),
    Yield(Expr),
    Throw(Expr),
    /// `try stmt;` and `try { } catch ...`; `halts` for `try!`.
    Try {
        halts: bool,
        body: Body,
        is_block: bool,
        catches: Vec<Catch>,
    },
    Defer(Body),
    /// `on x var a = ...;` is a `Variables` with a locale instead.
    On {
        target: Expr,
        body: Body,
    },
    Begin {
        intents: Vec<TaskIntent>,
        body: Body,
    },
    Cobegin {
        intents: Vec<TaskIntent>,
        tasks: Vec<Stmt>,
    },
    Sync(Body),
    Serial {
        condition: Option<Expr>,
        body: Body,
    },
    Local {
        condition: Option<Expr>,
        body: Body,
    },
    Manage {
        managers: Vec<Manager>,
        body: Body,
    },
    Delete(Vec<Expr>),
    /// `init this;` and the older `this.complete();`.
    InitThis,
    Use(Vec<UseClause>),
    Import(Vec<ImportClause>),
    Require(Vec<Expr>),
    Module(Module),
    /// `include module M;`
    Include {
        name: Name,
        is_prototype: bool,
    },
    Variables(Variables),
    Function(Box<Function>),
    Aggregate(Aggregate),
    Enum(Enum),
    Interface(Interface),
    /// `T implements I;` and `implements I(T);`, with the receiver as the first argument.
    Implements {
        interface: Name,
        args: Vec<Arg>,
    },
    /// `forwarding expr only ...;`
    Forwarding {
        target: Expr,
        filter: Filter,
    },
    /// `forwarding var x: T;`
    ForwardingVariables(Variables),
    /// The C text of `extern { ... }`.
    ExternBlock(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    Expr(Expr),
    /// `if const x = expr`
    Binding {
        is_const: bool,
        name: Name,
        value: Expr,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct When {
    pub values: Vec<Expr>,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Catch {
    pub name: Option<Name>,
    pub ty: Option<Expr>,
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Manager {
    pub value: Expr,
    pub storage: Option<Storage>,
    pub name: Option<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopKind {
    For,
    ForParam,
    Foreach,
    Forall,
    /// `[i in D]`, and the domain of an array type.
    Bracket,
    Coforall,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoopHeader {
    pub kind: LoopKind,
    pub index: Option<Pattern>,
    /// `[a, b]` with no index gives a `Domain` of both; `[]` gives an empty `Domain`.
    pub iterand: Expr,
    pub intents: Vec<TaskIntent>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// `_` included.
    Name(Name),
    Tuple(Vec<Pattern>, Span),
}

#[derive(Clone, Debug, PartialEq)]
pub struct TaskIntent {
    pub name: Name,
    pub kind: TaskIntentKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TaskIntentKind {
    /// `ref x`, `in x`, `const in x`, ...
    Outer(Intent),
    /// An operator is an `Ident` of its spelling.
    Reduce(Expr),
    /// `var x`, and any form with a type or an initialiser.
    Private { storage: Storage, ty: Option<Expr>, init: Option<Expr> },
}

/// `use A.B as C only x as y`
#[derive(Clone, Debug, PartialEq)]
pub struct UseClause {
    pub path: Vec<Name>,
    pub rename: Option<Name>,
    pub filter: Filter,
}

/// `import A.B as C` or `import A.B.{x, y as z}`
#[derive(Clone, Debug, PartialEq)]
pub struct ImportClause {
    pub path: Vec<Name>,
    pub rename: Option<Name>,
    pub members: Option<Vec<Rename>>,
}

/// `except *` is an empty `Only`.
#[derive(Clone, Debug, PartialEq)]
pub enum Filter {
    All,
    Only(Vec<Rename>),
    Except(Vec<Name>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Rename {
    pub name: Name,
    pub alias: Option<Name>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    pub name: Name,
    pub is_prototype: bool,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Var,
    Const,
    Ref,
    ConstRef,
    Param,
    Type,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Linkage {
    #[default]
    Chapel,
    /// With the C name, if one is given.
    Extern(Option<Expr>),
    Export(Option<Expr>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Variables {
    pub storage: Storage,
    pub is_config: bool,
    pub linkage: Linkage,
    pub locale: Option<Expr>,
    /// As written: in `var a, b: int` only `b` has the type.
    pub declarators: Vec<Declarator>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Declarator {
    pub pattern: Pattern,
    pub ty: Option<Expr>,
    pub init: Option<Expr>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Intent {
    #[default]
    Default,
    Const,
    In,
    ConstIn,
    Out,
    InOut,
    Ref,
    ConstRef,
    Param,
    Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FunctionKind {
    Proc,
    Iter,
    Operator,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub kind: FunctionKind,
    /// `init=`, `this`, `+`, `:` and so on are names. An anonymous procedure has the empty name.
    pub name: Name,
    /// The type before the dot of a secondary method.
    pub receiver: Option<Expr>,
    pub this_intent: Intent,
    /// `None` when parenless.
    pub formals: Option<Vec<Formal>>,
    pub return_intent: Intent,
    pub return_type: Option<Expr>,
    pub throws: bool,
    pub where_clause: Option<Expr>,
    pub is_inline: bool,
    pub is_override: bool,
    pub linkage: Linkage,
    /// Lifetime clauses are parsed and dropped.
    pub body: Option<Body>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Formal {
    pub intent: Intent,
    pub pattern: Pattern,
    pub ty: Option<Expr>,
    pub default: Option<Expr>,
    /// `Some(None)` for `...`, `Some(Some(count))` for `...?n` and `...3`.
    pub variadic: Option<Option<Expr>>,
}

impl Formal {
    /// `None` if it is a tuple of names.
    pub fn name(&self) -> Option<Symbol> {
        match self.pattern {
            Pattern::Name(name) => Some(name.symbol),
            Pattern::Tuple(..) => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AggregateKind {
    Record,
    Class,
    Union,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Aggregate {
    pub kind: AggregateKind,
    pub name: Name,
    pub linkage: Linkage,
    /// The parent class and the interfaces.
    pub parents: Vec<Expr>,
    pub members: Vec<Stmt>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enum {
    pub name: Name,
    pub constants: Vec<(Name, Option<Expr>)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Interface {
    pub name: Name,
    pub formals: Vec<Name>,
    pub members: Vec<Stmt>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Arg {
    pub name: Option<Name>,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    /// Text that did not parse.
    Error,
    Bool(bool),
    Int(u64),
    Real(f64),
    Imag(f64),
    /// Escapes are resolved.
    String(String),
    Bytes(Vec<u8>),
    /// `c"text"`
    CString(Vec<u8>),
    Ident(Symbol),
    /// `?` or `?name`
    Query(Option<Name>),
    /// The member may be a keyword: `x.type`, `A.domain`, `x.locale`, `s.bytes`, `r.by`, `r.align`.
    Member(Box<Expr>, Name),
    Call {
        callee: Box<Expr>,
        args: Vec<Arg>,
        square: bool,
    },
    /// Prefix `+`, `-`, `!` and `~`.
    Unary(Symbol, Box<Expr>),
    /// Arithmetic, comparisons, `&&`, `||`, `by`, `align`, `#` and `dmapped`.
    Binary(Symbol, Box<Expr>, Box<Expr>),
    /// `value: type`
    Cast(Box<Expr>, Box<Expr>),
    /// `x!`
    Unwrap(Box<Expr>),
    /// `T?`
    Nilable(Box<Expr>),
    /// `owned T`, `shared T`, `borrowed T`, `unmanaged T`, `atomic T`, `sync T` and `sparse subdomain(D)`.
    /// `owned C?` is `Nilable(Decorated(owned, C))`.
    Decorated(Symbol, Box<Expr>),
    /// `new owned C(args)?`; `ty` is `C`.
    New {
        management: Option<Symbol>,
        ty: Box<Expr>,
        args: Vec<Arg>,
        nilable: bool,
    },
    /// `open` for `..<`.
    Range {
        low: Option<Box<Expr>>,
        high: Option<Box<Expr>>,
        open: bool,
    },
    Tuple(Vec<Expr>),
    /// `(...t)`
    Expand(Box<Expr>),
    /// `{a, b}`
    Domain(Vec<Expr>),
    /// `[a, b; c, d]`: the elements in row order, and the size of each dimension.
    Array {
        elements: Vec<Expr>,
        shape: Vec<usize>,
    },
    /// `[k => v]`
    Associative(Vec<(Expr, Expr)>),
    If {
        condition: Box<Expr>,
        then: Box<Expr>,
        otherwise: Box<Expr>,
    },
    /// A loop expression, or an array type: `[D] T` has a `Bracket` header with no index, and `[]` or `[?D]`
    /// with no element type has no body. `filter` is the condition of an `if` with no `else`.
    Loop {
        header: Box<LoopHeader>,
        filter: Option<Box<Expr>>,
        body: Option<Box<Expr>>,
    },
    Zip(Vec<Expr>),
    /// An operator is an `Ident` of its spelling.
    Reduce {
        op: Box<Expr>,
        operand: Box<Expr>,
    },
    Scan {
        op: Box<Expr>,
        operand: Box<Expr>,
    },
    Try {
        halts: bool,
        value: Box<Expr>,
    },
    Let {
        variables: Box<Variables>,
        value: Box<Expr>,
    },
    /// An anonymous procedure, or with no body a procedure type.
    Function(Box<Function>),
    /// `T implements I` in a where clause.
    Implements {
        interface: Name,
        args: Vec<Arg>,
    },
}

//! A walk over syntax that reports each name mentioned and each statement.

use steeple_syntax::ast::{self, Condition, Expr, ExprKind, Stmt, StmtKind, TaskIntentKind};
use steeple_syntax::{Span, Symbol};

#[derive(Clone, Copy)]
pub struct Mention {
    pub name: Symbol,
    pub span: Span,
    /// Inside a procedure, `defer`, `begin` or the declaration of a reference, so it may matter at any later time.
    pub is_deferred: bool,
    /// Not just the base of a member or a call.
    pub is_whole: bool,
}

pub fn mentions(statements: &'static [Stmt]) -> Vec<Mention> {
    let mut walker = Walker::default();
    walker.body(statements);
    walker.mentions
}

pub fn mentions_in_expr(expr: &'static Expr) -> Vec<Mention> {
    let mut walker = Walker::default();
    walker.expr(expr);
    walker.mentions
}

pub fn has_call(expr: &'static Expr) -> bool {
    let mut walker = Walker::default();
    walker.expr(expr);
    !walker.callees.is_empty()
}

#[derive(Default)]
pub struct Walker {
    pub mentions: Vec<Mention>,
    pub callees: Vec<&'static Expr>,
    /// With whether each is deferred.
    pub statements: Vec<(&'static Stmt, bool)>,
    is_deferred: bool,
}

impl Walker {
    pub fn body(&mut self, statements: &'static [Stmt]) {
        statements.iter().for_each(|statement| self.stmt(statement));
    }

    fn deferred(&mut self, walk: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_deferred, true);
        walk(self);
        self.is_deferred = outer;
    }

    fn mention(&mut self, name: Symbol, span: Span) {
        self.mentions.push(Mention { name, span, is_deferred: self.is_deferred, is_whole: true });
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'static Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn args(&mut self, args: &'static [ast::Arg]) {
        self.exprs(args.iter().map(|arg| &arg.value));
    }

    fn condition(&mut self, condition: &'static Condition) {
        let (Condition::Expr(value) | Condition::Binding { value, .. }) = condition;
        self.expr(value);
    }

    fn intents(&mut self, intents: &'static [ast::TaskIntent]) {
        for intent in intents {
            self.mention(intent.name.symbol, intent.name.span);
            match &intent.kind {
                TaskIntentKind::Outer(_) => {}
                TaskIntentKind::Reduce(op) => self.expr(op),
                TaskIntentKind::Private { ty, init, .. } => self.exprs(ty.iter().chain(init)),
            }
        }
    }

    fn header(&mut self, header: &'static ast::LoopHeader) {
        self.expr(&header.iterand);
        self.intents(&header.intents);
    }

    fn variables(&mut self, variables: &'static ast::Variables) {
        self.exprs(&variables.locale);
        self.exprs(variables.declarators.iter().flat_map(|declarator| declarator.ty.iter().chain(&declarator.init)));
    }

    pub fn function(&mut self, function: &'static ast::Function) {
        self.exprs(function.formals.iter().flatten().flat_map(|formal| formal.ty.iter().chain(&formal.default)));
        self.exprs(function.return_type.iter().chain(&function.where_clause));
        self.body(function.body.as_deref().unwrap_or_default());
    }

    fn stmt(&mut self, stmt: &'static Stmt) {
        use StmtKind::*;
        self.statements.push((stmt, self.is_deferred));
        stmt.attributes.iter().for_each(|attribute| self.args(&attribute.args));
        match &stmt.kind {
            Block(body) | Sync(body) => self.body(body),
            Expr(value) | Yield(value) | Throw(value) | Forwarding { target: value, .. } => self.expr(value),
            Assign { target, value, .. } => self.exprs([target, value]),
            If { condition, then, otherwise } => {
                self.condition(condition);
                self.body(then);
                self.body(otherwise.as_deref().unwrap_or_default());
            }
            Select { subject, cases, otherwise } => {
                self.expr(subject);
                for case in cases {
                    self.exprs(&case.values);
                    self.body(&case.body);
                }
                self.body(otherwise.as_deref().unwrap_or_default());
            }
            While { condition, body } => {
                self.condition(condition);
                self.body(body);
            }
            DoWhile { body, condition: value } | On { target: value, body } => {
                self.expr(value);
                self.body(body);
            }
            Loop { header, body } => {
                self.header(header);
                self.body(body);
            }
            Label { body, .. } => self.stmt(body),
            Return(value) => self.exprs(value),
            Try { body, catches, .. } => {
                self.body(body);
                catches.iter().for_each(|catch| self.body(&catch.body));
            }
            Defer(body) => self.deferred(|walker| walker.body(body)),
            Begin { intents, body } => self.deferred(|walker| {
                walker.intents(intents);
                walker.body(body);
            }),
            Cobegin { intents, tasks } => {
                self.intents(intents);
                self.body(tasks);
            }
            Serial { condition, body } | Local { condition, body } => {
                self.exprs(condition);
                self.body(body);
            }
            Manage { managers, body } => {
                self.exprs(managers.iter().map(|manager| &manager.value));
                self.body(body);
            }
            Delete(values) | Require(values) => self.exprs(values),
            Variables(variables) if matches!(variables.storage, ast::Storage::Ref | ast::Storage::ConstRef) => {
                self.deferred(|walker| walker.variables(variables))
            }
            Variables(variables) | ForwardingVariables(variables) => self.variables(variables),
            Function(function) => self.deferred(|walker| walker.function(function)),
            Aggregate(aggregate) => self.deferred(|walker| walker.body(&aggregate.members)),
            _ => {}
        }
    }

    fn base(&mut self, base: &'static Expr) {
        self.expr(base);
        if let (ExprKind::Ident(_), Some(mention)) = (&base.kind, self.mentions.last_mut()) {
            mention.is_whole = false;
        }
    }

    pub fn expr(&mut self, expr: &'static Expr) {
        use ExprKind::*;
        match &expr.kind {
            Ident(name) => self.mention(*name, expr.span),
            Member(base, _) => self.base(base),
            Unary(_, inner) | Unwrap(inner) | Nilable(inner) | Decorated(_, inner) | Expand(inner) => {
                self.expr(inner);
            }
            Try { value, .. } => self.expr(value),
            Call { callee, args, .. } | New { ty: callee, args, .. } => {
                self.callees.push(callee);
                self.base(callee);
                self.args(args);
            }
            Binary(_, left, right)
            | Cast(left, right)
            | Reduce { op: left, operand: right }
            | Scan { op: left, operand: right } => {
                self.exprs([&**left, &**right]);
            }
            Range { low, high, .. } => self.exprs(low.as_deref().into_iter().chain(high.as_deref())),
            Tuple(members) | Domain(members) | Array { elements: members, .. } | Zip(members) => self.exprs(members),
            Associative(pairs) => self.exprs(pairs.iter().flat_map(|(key, value)| [key, value])),
            If { condition, then, otherwise } => self.exprs([&**condition, &**then, &**otherwise]),
            Loop { header, filter, body } => {
                self.header(header);
                self.exprs(filter.as_deref().into_iter().chain(body.as_deref()));
            }
            Let { variables, value } => {
                self.variables(variables);
                self.expr(value);
            }
            Function(function) => self.deferred(|walker| walker.function(function)),
            _ => {}
        }
    }
}

//! Procedures, iterators and operators; anonymous procedures and procedure types.

use super::expression::identifier;
use super::statement::plain_statement;
use super::{Parsed, Parser};
use crate::ast::{Expr, ExprKind, Formal, Function, FunctionKind, Intent, Linkage, Name, Pattern, StmtKind};
use crate::token::Kind;
use crate::{Span, Symbol};

fn bare_function(kind: FunctionKind, name: Name) -> Box<Function> {
    Box::new(Function {
        kind,
        name,
        receiver: None,
        this_intent: Intent::Default,
        formals: None,
        return_intent: Intent::Default,
        return_type: None,
        throws: false,
        where_clause: None,
        is_inline: false,
        is_override: false,
        linkage: Linkage::Chapel,
        body: None,
    })
}

fn unnamed(span: Span) -> Pattern {
    Pattern::Name(Name { symbol: Symbol::from("_"), span })
}

fn pattern_as_type(pattern: &Pattern) -> Expr {
    match pattern {
        Pattern::Name(name) => identifier(*name),
        Pattern::Tuple(parts, span) => {
            Expr { kind: ExprKind::Tuple(parts.iter().map(pattern_as_type).collect()), span: *span }
        }
    }
}

impl Parser<'_> {
    pub(super) fn function(&mut self, linkage: Linkage) -> Parsed<StmtKind> {
        let mut function = self.function_header()?;
        function.linkage = linkage;
        if !self.eat(Kind::Semicolon) {
            if matches!(function.linkage, Linkage::Extern(_)) && !matches!(self.peek(), Kind::Do | Kind::OpenBrace) {
                self.semicolon("the declaration")?;
            } else {
                function.body = Some(self.do_body("to begin the procedure's body")?);
            }
        }
        Ok(StmtKind::Function(function))
    }

    fn function_header(&mut self) -> Parsed<Box<Function>> {
        let is_override = self.eat(Kind::Override);
        let is_inline = self.eat(Kind::Inline);
        let is_override = is_override || self.eat(Kind::Override);
        let kind = match self.peek() {
            Kind::Proc => FunctionKind::Proc,
            Kind::Iter => FunctionKind::Iter,
            Kind::Operator => FunctionKind::Operator,
            _ => return Err(self.expected("'proc', 'iter' or 'operator'")),
        };
        self.advance();
        let this_intent = self.intent_except(&[Intent::In, Intent::ConstIn, Intent::Out, Intent::InOut], "'this'");
        let receiver = self.receiver()?;
        if kind != FunctionKind::Operator && self.peek().is_overloadable() && !self.peek().is_keyword() {
            self.error(self.span(), "an operator must be declared with the keyword 'operator'");
        }
        let mut function = bare_function(kind, self.function_name(receiver.is_some())?);
        function.is_inline = is_inline;
        function.is_override = is_override;
        function.this_intent = this_intent;
        function.receiver = receiver;
        function.formals = self.after(Kind::OpenParen, |parser| parser.list_until(Kind::CloseParen, Self::formal))?;
        self.result(&mut function)?;
        self.lifetime_clause()?;
        function.where_clause = self.after(Kind::Where, Self::expression)?;
        self.lifetime_clause()?;
        Ok(function)
    }

    fn receiver(&mut self) -> Parsed<Option<Expr>> {
        let receiver = match self.peek() {
            Kind::OpenParen if self.peek_past_brackets() == Some(Kind::Dot) => self.parenthesized()?,
            Kind::Name | Kind::Enum if self.peek_at(1) == Kind::Dot => identifier(self.take_name()),
            _ => return Ok(None),
        };
        self.expect(Kind::Dot, "after the receiver's type")?;
        Ok(Some(receiver))
    }

    /// A name or an operator, or after a dot a keyword too.
    pub(super) fn function_name(&mut self, follows_dot: bool) -> Parsed<Name> {
        if self.peek().is_overloadable() {
            return Ok(self.take_name());
        }
        let name = if follows_dot { self.member_name() } else { self.name("a name or an operator") }?;
        let has_suffix = self.at(Kind::Bang) || (self.at(Kind::Assign) && name.symbol == "init");
        if !has_suffix || self.span().start != name.span.end {
            return Ok(name);
        }
        let span = name.span.to(self.advance());
        Ok(Name { symbol: Symbol::from(self.source(span)), span })
    }

    /// The return intent, the return type and `throws`.
    fn result(&mut self, function: &mut Function) -> Parsed<()> {
        function.return_intent = self.intent_except(&[Intent::In, Intent::ConstIn, Intent::InOut], "a result");
        function.return_type = self.type_annotation()?;
        function.throws = self.eat(Kind::Throws);
        Ok(())
    }

    fn lifetime_clause(&mut self) -> Parsed<()> {
        use Kind::{Assign, Equal, Greater, GreaterEqual, Less, LessEqual};
        if self.eat(Kind::Lifetime) {
            self.separated(|parser| {
                if !parser.eat(Kind::Return) {
                    parser.name("a formal's name")?;
                    if !matches!(parser.peek(), Assign | Equal | Less | LessEqual | Greater | GreaterEqual) {
                        return Err(parser.expected("a comparison of lifetimes"));
                    }
                    parser.advance();
                }
                parser.name("a formal's name")
            })?;
        }
        Ok(())
    }

    pub(super) fn intent(&mut self) -> Intent {
        let (intent, length) = match (self.peek(), self.peek_at(1)) {
            (Kind::Const, Kind::In) => (Intent::ConstIn, 2),
            (Kind::Const, Kind::Ref) => (Intent::ConstRef, 2),
            (Kind::Const, _) => (Intent::Const, 1),
            (Kind::In, _) => (Intent::In, 1),
            (Kind::Out, _) => (Intent::Out, 1),
            (Kind::Inout, _) => (Intent::InOut, 1),
            (Kind::Ref, _) => (Intent::Ref, 1),
            (Kind::Param, _) => (Intent::Param, 1),
            (Kind::Type, _) => (Intent::Type, 1),
            _ => (Intent::Default, 0),
        };
        self.position += length;
        intent
    }

    fn intent_except(&mut self, forbidden: &[Intent], subject: &str) -> Intent {
        let start = self.span();
        let intent = self.intent();
        if forbidden.contains(&intent) {
            let span = self.since(start);
            self.error(span, format!("'{}' cannot be the intent of {subject}", self.source(span)));
        }
        intent
    }

    fn formal(&mut self) -> Parsed<Formal> {
        self.annotations()?;
        let intent = self.intent();
        let pattern = self.pattern()?;
        self.formal_after_name(intent, pattern)
    }

    fn formal_after_name(&mut self, intent: Intent, pattern: Pattern) -> Parsed<Formal> {
        let ty = self.type_annotation()?;
        let variadic =
            self.after(Kind::Ellipsis, |parser| parser.at_operand().then(|| parser.expression()).transpose())?;
        let default = if variadic.is_none() { self.after(Kind::Assign, Self::value)? } else { None };
        Ok(Formal { intent, pattern, ty, default, variadic })
    }

    /// `proc(...)`, which is a type unless it has a body.
    pub(super) fn anonymous_function(&mut self, may_have_body: bool) -> Parsed<ExprKind> {
        let span = self.advance();
        self.expect(Kind::OpenParen, "after 'proc' in an expression")?;
        let mut function = bare_function(FunctionKind::Proc, Name { symbol: Symbol::default(), span });
        let mut formals = self.list_until(Kind::CloseParen, Self::formal_or_type)?;
        self.result(&mut function)?;
        if may_have_body && self.eat(Kind::Arrow) {
            let value = self.expression()?;
            let span = value.span;
            function.body = Some(vec![plain_statement(StmtKind::Return(Some(value)), span)]);
        } else if may_have_body && matches!(self.peek(), Kind::Do | Kind::OpenBrace) {
            function.body = Some(self.do_body("")?);
        } else {
            // In `proc(int)`, what read as the name of a formal is its type.
            for formal in formals.iter_mut().filter(|formal| formal.ty.is_none()) {
                let ty = pattern_as_type(&formal.pattern);
                formal.pattern = unnamed(ty.span);
                formal.ty = Some(ty);
            }
        }
        function.formals = Some(formals);
        Ok(ExprKind::Function(function))
    }

    /// A formal of a procedure type may have no name: `proc(int, ref: real)`.
    fn formal_or_type(&mut self) -> Parsed<Formal> {
        let start = self.span();
        let intent = self.intent();
        let pattern = if self.at_formal_pattern() { self.pattern()? } else { unnamed(start) };
        let is_bare_type = self.span() == start;
        let ty = if is_bare_type { Some(self.type_expression()?) } else { None };
        let formal = self.formal_after_name(intent, pattern)?;
        Ok(Formal { ty: ty.or(formal.ty), ..formal })
    }

    /// Whether only names, commas and parentheses stand before the end of the formal or its type.
    fn at_formal_pattern(&self) -> bool {
        let last = self.tokens[self.position].closer.map_or(self.position, |closer| closer as usize);
        let is_pattern = (self.position..=last).all(|index| match self.token(index).kind {
            Kind::Name => self.token(index + 1).kind != Kind::OpenParen,
            kind => last > self.position && matches!(kind, Kind::OpenParen | Kind::CloseParen | Kind::Comma),
        });
        let next = self.token(last + 1).kind;
        is_pattern && matches!(next, Kind::Colon | Kind::Assign | Kind::Ellipsis | Kind::Comma | Kind::CloseParen)
    }
}

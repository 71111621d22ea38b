//! Expressions, by precedence climbing.

use super::{Parsed, Parser};
use crate::ast::{Arg, Expr, ExprKind, Name, Storage, Variables};
use crate::token::Kind;
use crate::{Span, Symbol, literal};

/// How tightly an operator binds, loosest first. Unlike C's, the bitwise operators bind tighter than `+`, and a
/// sign binds more loosely than `*`.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Precedence {
    Lowest,
    Stride,
    Or,
    And,
    Equality,
    Order,
    Range,
    Sum,
    BitOr,
    BitXor,
    BitAnd,
    Shift,
    Sign,
    Product,
    Not,
    Reduce,
    Power,
    Cast,
}

fn infix_precedence(kind: Kind) -> Option<Precedence> {
    Some(match kind {
        Kind::By | Kind::Align | Kind::Hash => Precedence::Stride,
        Kind::Or => Precedence::Or,
        Kind::And => Precedence::And,
        Kind::Equal | Kind::NotEqual => Precedence::Equality,
        Kind::Less | Kind::LessEqual | Kind::Greater | Kind::GreaterEqual => Precedence::Order,
        Kind::Range | Kind::OpenRange => Precedence::Range,
        Kind::Plus | Kind::Minus => Precedence::Sum,
        Kind::BitOr => Precedence::BitOr,
        Kind::BitXor => Precedence::BitXor,
        Kind::BitAnd => Precedence::BitAnd,
        Kind::ShiftLeft | Kind::ShiftRight => Precedence::Shift,
        Kind::Star | Kind::Slash | Kind::Percent => Precedence::Product,
        Kind::Reduce | Kind::Scan | Kind::Dmapped => Precedence::Reduce,
        Kind::Power => Precedence::Power,
        Kind::Colon => Precedence::Cast,
        _ => return None,
    })
}

pub(super) fn identifier(name: Name) -> Expr {
    Expr { kind: ExprKind::Ident(name.symbol), span: name.span }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Parsed<Expr> {
        self.tighter_than(Precedence::Lowest)
    }

    /// An initialiser, argument or result. Only there does a `{` after a procedure type begin its body.
    pub(super) fn value(&mut self) -> Parsed<Expr> {
        if !self.at(Kind::Proc) {
            return self.expression();
        }
        let start = self.span();
        let kind = self.nested(|parser| parser.anonymous_function(true))?;
        Ok(self.node(start, kind))
    }

    pub(super) fn node(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    /// Whether an operand that may be left out is there. A `{` is taken to begin a block.
    pub(super) fn at_operand(&self) -> bool {
        use Kind::*;
        let kind = self.peek();
        matches!(kind, Name | QueryName | Question | Int | Real | Imag | String | True | False | OpenParen)
            || matches!(kind, OpenBracket | Plus | Minus | Bang | BitNot | Range | OpenRange | New | Let | Proc)
            || matches!(kind, If | For | Forall | Foreach | Atomic | Sync | Sparse | Class | Record | Enum)
            || kind.is_management()
            || self.at_operator_reduction()
    }

    pub(super) fn at_operator_reduction(&self) -> bool {
        self.peek().is_reduction_operator() && matches!(self.peek_at(1), Kind::Reduce | Kind::Scan)
    }

    /// An expression whose infix operators all bind tighter than `floor`.
    pub(super) fn tighter_than(&mut self, floor: Precedence) -> Parsed<Expr> {
        self.nested(|parser| {
            let start = parser.span();
            let first = parser.prefix()?;
            parser.operators(start, first, floor)
        })
    }

    /// Applies the postfix and infix operators that follow `first`.
    fn operators(&mut self, start: Span, first: Expr, floor: Precedence) -> Parsed<Expr> {
        let mut left = first;
        loop {
            let kind = match self.peek() {
                Kind::Dot | Kind::OpenParen | Kind::OpenBracket | Kind::Bang | Kind::Question => self.postfix(left)?,
                operator => match infix_precedence(operator) {
                    Some(precedence) if precedence > floor => self.infix(left, precedence)?,
                    _ => return Ok(left),
                },
            };
            self.lengthen_chain()?;
            left = self.node(start, kind);
        }
    }

    fn postfix(&mut self, operand: Expr) -> Parsed<ExprKind> {
        let (operator, operand) = (self.peek(), Box::new(operand));
        self.advance();
        Ok(match operator {
            Kind::Dot => ExprKind::Member(operand, self.member_name()?),
            Kind::Bang => ExprKind::Unwrap(operand),
            Kind::Question => ExprKind::Nilable(operand),
            _ => {
                let square = operator == Kind::OpenBracket;
                let closer = if square { Kind::CloseBracket } else { Kind::CloseParen };
                ExprKind::Call { callee: operand, args: self.list_until(closer, Self::argument)?, square }
            }
        })
    }

    fn infix(&mut self, left: Expr, precedence: Precedence) -> Parsed<ExprKind> {
        let left = Box::new(left);
        match self.peek() {
            Kind::Range | Kind::OpenRange => self.range(Some(left)),
            Kind::Reduce | Kind::Scan => self.reduction(left),
            operator => {
                self.advance();
                // `**` alone groups to the right.
                let floor = if operator == Kind::Power { Precedence::Reduce } else { precedence };
                let right = Box::new(self.tighter_than(floor)?);
                Ok(match operator {
                    Kind::Colon => ExprKind::Cast(left, right),
                    _ => ExprKind::Binary(Symbol::from(operator.spelling()), left, right),
                })
            }
        }
    }

    fn range(&mut self, low: Option<Box<Expr>>) -> Parsed<ExprKind> {
        let open = self.at(Kind::OpenRange);
        self.advance();
        let high = if open || self.at_operand() { Some(Box::new(self.tighter_than(Precedence::Range)?)) } else { None };
        Ok(ExprKind::Range { low, high, open })
    }

    fn reduction(&mut self, op: Box<Expr>) -> Parsed<ExprKind> {
        let is_scan = self.at(Kind::Scan);
        self.advance();
        let operand = Box::new(self.iterand(Precedence::Reduce)?);
        Ok(if is_scan { ExprKind::Scan { op, operand } } else { ExprKind::Reduce { op, operand } })
    }

    /// An operand, with any prefix operator and all that the operator binds.
    fn prefix(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let kind = match self.peek() {
            Kind::Name if self.peek_at(1) != Kind::Implements => return Ok(identifier(self.take_name())),
            Kind::OpenParen => return self.parenthesized(),
            Kind::Name | Kind::Implements => self.implements(),
            Kind::Class | Kind::Record | Kind::Enum => Ok(ExprKind::Ident(self.take_name().symbol)),
            Kind::Int | Kind::Real | Kind::Imag | Kind::String | Kind::True | Kind::False => Ok(self.literal()),
            Kind::Question | Kind::QueryName => Ok(self.query()),
            _ if self.at_operator_reduction() => {
                let op = Box::new(identifier(self.take_name()));
                self.reduction(op)
            }
            Kind::Plus | Kind::Minus => self.unary(Precedence::Sign),
            Kind::Bang | Kind::BitNot => self.unary(Precedence::Not),
            Kind::Range | Kind::OpenRange => self.range(None),
            Kind::OpenBracket => self.bracket_expression(),
            Kind::OpenBrace => self.domain_literal(),
            Kind::For | Kind::Forall | Kind::Foreach => self.loop_expression(),
            Kind::If => self.if_expression(),
            Kind::New => self.new_expression(),
            Kind::Let => self.let_expression(),
            Kind::Try | Kind::TryBang => self.try_expression(),
            Kind::Proc if self.peek_at(1) == Kind::OpenParen => self.anonymous_function(false),
            Kind::Atomic | Kind::Sync | Kind::Sparse => self.decorated_type(),
            kind if kind.is_management() => self.managed_type(),
            Kind::Zip => Err(self.error(start, "'zip' can only be what a loop, 'reduce' or 'scan' iterates over")),
            _ => Err(self.expected("an expression")),
        }?;
        Ok(self.node(start, kind))
    }

    pub(super) fn literal(&mut self) -> ExprKind {
        let kind = self.peek();
        let span = self.advance();
        let text = self.source(span);
        let value = match kind {
            Kind::Int => literal::integer(text).map(ExprKind::Int),
            Kind::Real => literal::real(text).map(ExprKind::Real),
            Kind::Imag => literal::real(text.trim_end_matches('i')).map(ExprKind::Imag),
            Kind::String => literal::string(text),
            _ => Ok(ExprKind::Bool(kind == Kind::True)),
        };
        value.unwrap_or_else(|message| {
            self.error(span, message);
            ExprKind::Error
        })
    }

    fn query(&mut self) -> ExprKind {
        let token = self.advance();
        let span = Span { start: token.start + 1, ..token };
        ExprKind::Query((span.start < span.end).then(|| Name { symbol: Symbol::from(self.source(span)), span }))
    }

    fn unary(&mut self, precedence: Precedence) -> Parsed<ExprKind> {
        let operator = self.take_name().symbol;
        Ok(ExprKind::Unary(operator, Box::new(self.tighter_than(precedence)?)))
    }

    pub(super) fn argument(&mut self) -> Parsed<Arg> {
        let name = (self.at(Kind::Name) && self.peek_at(1) == Kind::Assign).then(|| {
            let name = self.take_name();
            self.advance();
            name
        });
        Ok(Arg { name, value: self.value()? })
    }

    pub(super) fn optional_arguments(&mut self) -> Parsed<Vec<Arg>> {
        let arguments = self.after(Kind::OpenParen, |parser| parser.list_until(Kind::CloseParen, Self::argument))?;
        Ok(arguments.unwrap_or_default())
    }

    fn if_expression(&mut self) -> Parsed<ExprKind> {
        let first = self.if_arm()?;
        Ok(self.else_arms(first)?.kind)
    }

    /// `if condition then value`
    pub(super) fn if_arm(&mut self) -> Parsed<IfArm> {
        let start = self.advance();
        let condition = Box::new(self.expression()?);
        self.expect(Kind::Then, "after the condition")?;
        Ok(IfArm { start, condition, then: Box::new(self.expression()?) })
    }

    /// The rest of an `if` expression. A chain of `else if` does not count as nesting.
    pub(super) fn else_arms(&mut self, first: IfArm) -> Parsed<Expr> {
        let mut arms = vec![first];
        let mut chain = loop {
            self.expect(Kind::Else, "in an 'if' expression")?;
            if !self.at(Kind::If) {
                break self.expression()?;
            }
            arms.push(self.if_arm()?);
        };
        for IfArm { start, condition, then } in arms.into_iter().rev() {
            self.lengthen_chain()?;
            chain = self.node(start, ExprKind::If { condition, then, otherwise: Box::new(chain) });
        }
        Ok(chain)
    }

    fn try_expression(&mut self) -> Parsed<ExprKind> {
        let halts = self.at(Kind::TryBang);
        self.advance();
        Ok(ExprKind::Try { halts, value: Box::new(self.expression()?) })
    }

    fn let_expression(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let declarators = self.separated(Self::declarator)?;
        let variables = Variables {
            storage: Storage::Var,
            is_config: false,
            linkage: Default::default(),
            locale: None,
            declarators,
        };
        self.expect(Kind::In, "after the variables of 'let'")?;
        Ok(ExprKind::Let { variables: Box::new(variables), value: Box::new(self.expression()?) })
    }

    fn implements(&mut self) -> Parsed<ExprKind> {
        let receiver = self.optional_name().map(|name| Arg { name: None, value: identifier(name) });
        self.advance();
        let interface = self.name("an interface name")?;
        Ok(ExprKind::Implements { interface, args: receiver.into_iter().chain(self.optional_arguments()?).collect() })
    }

    /// `atomic T`, `sync T`, `sparse subdomain(D)`, or the bare keyword as a generic type.
    fn decorated_type(&mut self) -> Parsed<ExprKind> {
        let is_sparse = self.at(Kind::Sparse);
        let keyword = self.take_name().symbol;
        if !is_sparse && !self.at_operand() {
            return Ok(ExprKind::Ident(keyword));
        }
        let floor = if is_sparse { Precedence::Cast } else { Precedence::Lowest };
        Ok(ExprKind::Decorated(keyword, Box::new(self.tighter_than(floor)?)))
    }

    fn managed_type(&mut self) -> Parsed<ExprKind> {
        let keyword = self.take_name();
        let next = self.peek();
        if !matches!(next, Kind::Name | Kind::QueryName | Kind::OpenParen | Kind::Class | Kind::If)
            && !next.is_management()
        {
            return Ok(ExprKind::Ident(keyword.symbol));
        }
        let operand = self.tighter_than(Precedence::Cast)?;
        Ok(match operand.kind {
            ExprKind::Nilable(class) => {
                let span = keyword.span.to(class.span);
                ExprKind::Nilable(Box::new(Expr { kind: ExprKind::Decorated(keyword.symbol, class), span }))
            }
            _ => ExprKind::Decorated(keyword.symbol, Box::new(operand)),
        })
    }

    /// The last call holds the initialiser's arguments: `new M.C(int)(1)`, `new f().type(1)`.
    fn new_expression(&mut self) -> Parsed<ExprKind> {
        self.advance();
        let management = self.peek().is_management().then(|| self.take_name().symbol);
        let start = self.span();
        let mut call = match self.peek() {
            Kind::OpenParen => self.parenthesized()?,
            _ => identifier(self.name("a type after 'new'")?),
        };
        let mut has_arguments = false;
        loop {
            let next = self.peek();
            let is_part_of_type = match next {
                Kind::OpenParen => true,
                Kind::Dot => !has_arguments || self.peek_at(1) == Kind::Type && self.peek_at(2) == Kind::OpenParen,
                Kind::Question | Kind::OpenBracket => !has_arguments,
                _ => false,
            };
            if !is_part_of_type {
                break;
            }
            has_arguments = next == Kind::OpenParen;
            let kind = self.postfix(call)?;
            self.lengthen_chain()?;
            call = self.node(start, kind);
        }
        let (true, ExprKind::Call { callee, args, .. }) = (has_arguments, call.kind) else {
            return Err(self.expected("'(' after the type in 'new'"));
        };
        let nilable = self.eat(Kind::Question);
        Ok(match callee.kind {
            ExprKind::Nilable(ty) => ExprKind::New { management, ty, args, nilable: true },
            _ => ExprKind::New { management, ty: callee, args, nilable },
        })
    }
}

pub(super) struct IfArm {
    start: Span,
    pub condition: Box<Expr>,
    pub then: Box<Expr>,
}

//! Statements other than declarations and the `for` family.

use super::{Parsed, Parser};
use crate::ast::{Attribute, Body, Catch, Condition, Expr, ExprKind, Manager, Name, Stmt, StmtKind, Visibility, When};
use crate::token::Kind;
use crate::{Span, Symbol};

pub(super) fn plain_statement(kind: StmtKind, span: Span) -> Stmt {
    Stmt { kind, span, attributes: Vec::new(), pragmas: Vec::new(), visibility: Visibility::Default }
}

fn is_this_complete(callee: &Expr) -> bool {
    matches!(&callee.kind, ExprKind::Member(receiver, method)
        if method.symbol == "complete" && matches!(receiver.kind, ExprKind::Ident(name) if name == "this"))
}

impl Parser<'_> {
    /// The statements up to a `}` or the end of the file.
    pub(super) fn statements(&mut self) -> Body {
        let mut statements = Vec::new();
        while !matches!(self.peek(), Kind::CloseBrace | Kind::End) {
            let start = self.position;
            statements.push(self.statement().unwrap_or_else(|_| {
                self.skip_statement(start);
                plain_statement(StmtKind::Empty, self.since(self.span_of(start)))
            }));
        }
        statements
    }

    pub(super) fn block(&mut self, place: &str) -> Parsed<Body> {
        let opener = self.span();
        self.expect(Kind::OpenBrace, place)?;
        let statements = self.statements();
        self.close_brace(opener);
        Ok(statements)
    }

    /// One statement, or the statements of a block.
    pub(super) fn body(&mut self) -> Parsed<Body> {
        if self.at_block() { self.block("") } else { self.statement().map(|statement| vec![statement]) }
    }

    /// `do statement` or a block.
    pub(super) fn do_body(&mut self, place: &str) -> Parsed<Body> {
        self.keyword_body(Kind::Do, place)
    }

    fn keyword_body(&mut self, keyword: Kind, place: &str) -> Parsed<Body> {
        if self.eat(keyword) {
            self.body()
        } else if self.at(Kind::OpenBrace) {
            self.block(place)
        } else {
            Err(self.expected(&format!("'{}' or '{{' {place}", keyword.spelling())))
        }
    }

    /// A statement can also begin with a domain literal, as in `{1..n}.method();`.
    fn at_block(&self) -> bool {
        self.at(Kind::OpenBrace) && self.peek_past_brackets() != Some(Kind::Dot)
    }

    fn statement(&mut self) -> Parsed<Stmt> {
        self.nested(|parser| {
            let (attributes, pragmas) = parser.annotations()?;
            let start = parser.span();
            let is_include = parser.eat(Kind::Include);
            let visibility = parser.visibility();
            let kind = match (is_include, visibility) {
                (true, _) => parser.include(),
                (false, Visibility::Default) => parser.statement_kind(),
                (false, _) => parser.declaration(),
            }?;
            Ok(Stmt { kind, span: parser.since(start), attributes, pragmas, visibility })
        })
    }

    /// Attributes and pragmas, in any order.
    pub(super) fn annotations(&mut self) -> Parsed<(Vec<Attribute>, Vec<Symbol>)> {
        let (mut attributes, mut pragmas) = (Vec::new(), Vec::new());
        loop {
            if self.eat(Kind::At) {
                attributes.push(self.attribute()?);
            } else if !self.eat(Kind::Pragma) {
                return Ok((attributes, pragmas));
            } else if !self.at(Kind::String) {
                return Err(self.expected("a string after 'pragma'"));
            } else if let ExprKind::String(text) = self.literal() {
                pragmas.push(Symbol::from(&text));
            }
        }
    }

    fn attribute(&mut self) -> Parsed<Attribute> {
        let first = self.name("an attribute name")?;
        let mut path = first.symbol.to_string();
        while self.eat(Kind::Dot) {
            path.push('.');
            path.push_str(&self.member_name()?.symbol);
        }
        let name = Name { symbol: Symbol::from(&path), span: self.since(first.span) };
        Ok(Attribute { name, args: self.optional_arguments()? })
    }

    fn statement_kind(&mut self) -> Parsed<StmtKind> {
        // Choosing the production before calling it keeps this frame, which recursion multiplies, small.
        let production: fn(&mut Self) -> Parsed<StmtKind> = match self.peek() {
            Kind::OpenBrace if self.at_block() => |parser| parser.block("").map(StmtKind::Block),
            Kind::OpenBracket if self.peek_past_brackets() != Some(Kind::Dot) => Self::bracket_loop_statement,
            Kind::For | Kind::Forall | Kind::Foreach | Kind::Coforall => Self::loop_statement,
            Kind::If => Self::if_statement,
            Kind::Select => Self::select,
            Kind::While => Self::while_loop,
            Kind::Do => Self::do_while_loop,
            Kind::Label => Self::label,
            Kind::Try | Kind::TryBang => Self::try_statement,
            Kind::On => Self::on,
            Kind::Begin | Kind::Cobegin => Self::task,
            Kind::Defer | Kind::Sync => Self::defer_or_sync,
            Kind::Serial | Kind::Local => Self::serial_or_local,
            Kind::Manage => Self::manage,
            _ if self.at_declaration() => Self::declaration,
            _ => Self::simple_statement,
        };
        production(self)
    }

    /// A statement that holds no others and ends with a semicolon.
    fn simple_statement(&mut self) -> Parsed<StmtKind> {
        let kind = if self.at(Kind::Semicolon) {
            StmtKind::Empty
        } else if self.eat(Kind::Return) {
            let is_bare = matches!(self.peek(), Kind::Semicolon | Kind::CloseBrace);
            StmtKind::Return(if is_bare { None } else { Some(self.value()?) })
        } else if self.eat(Kind::Yield) {
            StmtKind::Yield(self.value()?)
        } else if self.eat(Kind::Throw) {
            StmtKind::Throw(self.expression()?)
        } else if self.eat(Kind::Break) {
            StmtKind::Break(self.optional_name())
        } else if self.eat(Kind::Continue) {
            StmtKind::Continue(self.optional_name())
        } else if self.eat(Kind::Delete) {
            StmtKind::Delete(self.separated(Self::expression)?)
        } else if self.eat(Kind::Require) {
            StmtKind::Require(self.separated(Self::expression)?)
        } else if self.at_word(0, "init") && self.at_word(1, "this") {
            self.position += 2;
            StmtKind::InitThis
        } else if self.at_operand() || matches!(self.peek(), Kind::OpenBrace | Kind::Implements) {
            self.expression_statement()?
        } else {
            return Err(self.expected("a statement"));
        };
        self.semicolon("the statement")?;
        Ok(kind)
    }

    fn expression_statement(&mut self) -> Parsed<StmtKind> {
        let expr = self.expression()?;
        if self.peek().is_assignment() {
            return Ok(StmtKind::Assign { op: self.take_name().symbol, target: expr, value: self.value()? });
        }
        Ok(match expr.kind {
            ExprKind::Implements { interface, args } => StmtKind::Implements { interface, args },
            ExprKind::Call { ref callee, ref args, .. } if args.is_empty() && is_this_complete(callee) => {
                StmtKind::InitThis
            }
            ExprKind::Call { .. } | ExprKind::Ident(_) | ExprKind::Member(..) => StmtKind::Expr(expr),
            ExprKind::New { .. } | ExprKind::Let { .. } | ExprKind::Error => StmtKind::Expr(expr),
            _ if self.at(Kind::Semicolon) => {
                return Err(self.error(expr.span, "this expression cannot be a statement; its value would be unused"));
            }
            _ => StmtKind::Expr(expr),
        })
    }

    fn condition(&mut self) -> Parsed<Condition> {
        let is_const = self.eat(Kind::Const);
        if is_const || self.eat(Kind::Var) {
            let name = self.name("a variable name")?;
            self.expect(Kind::Assign, "after the variable")?;
            return Ok(Condition::Binding { is_const, name, value: self.expression()? });
        }
        let condition = self.expression()?;
        if self.at(Kind::Assign) {
            return Err(self.error(self.span(), "a condition cannot assign; use '==' to compare"));
        }
        Ok(Condition::Expr(condition))
    }

    /// A chain of `else if` does not count as nesting.
    fn if_statement(&mut self) -> Parsed<StmtKind> {
        let mut arms = Vec::new();
        let mut otherwise = loop {
            let start = self.advance();
            arms.push((start, self.condition()?, self.keyword_body(Kind::Then, "after the condition")?));
            if !self.eat(Kind::Else) {
                break None;
            } else if !self.at(Kind::If) {
                break Some(self.body()?);
            }
        };
        for (start, condition, then) in arms.drain(1..).rev() {
            self.lengthen_chain()?;
            otherwise = Some(vec![plain_statement(StmtKind::If { condition, then, otherwise }, self.since(start))]);
        }
        let (_, condition, then) = arms.remove(0);
        Ok(StmtKind::If { condition, then, otherwise })
    }

    fn select(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let subject = self.expression()?;
        let opener = self.span();
        self.expect(Kind::OpenBrace, "after the subject of 'select'")?;
        let (mut cases, mut otherwise) = (Vec::new(), None);
        while !matches!(self.peek(), Kind::CloseBrace | Kind::End) {
            let start = self.position;
            if self.select_case(&mut cases, &mut otherwise).is_err() {
                self.skip_statement(start);
            }
        }
        self.close_brace(opener);
        Ok(StmtKind::Select { subject, cases, otherwise })
    }

    fn select_case(&mut self, cases: &mut Vec<When>, otherwise: &mut Option<Body>) -> Parsed<()> {
        if self.eat(Kind::When) {
            let values = self.separated(Self::expression)?;
            cases.push(When { values, body: self.do_body("after the values of 'when'")? });
        } else if self.eat(Kind::Otherwise) {
            if otherwise.is_some() {
                self.error(self.previous_span(), "a 'select' can have only one 'otherwise'");
            }
            self.eat(Kind::Do);
            *otherwise = Some(self.body()?);
        } else {
            return Err(self.expected("'when' or 'otherwise'"));
        }
        Ok(())
    }

    fn while_loop(&mut self) -> Parsed<StmtKind> {
        self.advance();
        Ok(StmtKind::While { condition: self.condition()?, body: self.do_body("after the condition")? })
    }

    fn do_while_loop(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let body = self.body()?;
        self.expect(Kind::While, "after the body of 'do'")?;
        let condition = self.expression()?;
        self.semicolon("the condition")?;
        Ok(StmtKind::DoWhile { body, condition })
    }

    fn label(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let name = self.name("a label name")?;
        let body = Box::new(self.statement()?);
        if !matches!(body.kind, StmtKind::Loop { .. } | StmtKind::While { .. } | StmtKind::DoWhile { .. }) {
            self.error(name.span, "only a loop can have a label");
        }
        Ok(StmtKind::Label { name, body })
    }

    fn try_statement(&mut self) -> Parsed<StmtKind> {
        let halts = self.at(Kind::TryBang);
        self.advance();
        let is_block = self.at_block();
        let body = self.body()?;
        let mut catches = Vec::new();
        while is_block && self.eat(Kind::Catch) {
            catches.push(self.catch()?);
        }
        Ok(StmtKind::Try { halts, body, is_block, catches })
    }

    fn catch(&mut self) -> Parsed<Catch> {
        let has_parentheses = self.eat(Kind::OpenParen);
        let name = if has_parentheses { Some(self.name("a name for the error")?) } else { self.optional_name() };
        let ty = if name.is_some() { self.type_annotation()? } else { None };
        if has_parentheses {
            self.expect(Kind::CloseParen, "after the error")?;
        }
        Ok(Catch { name, ty, body: self.block("to begin the body of 'catch'")? })
    }

    pub(super) fn on(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let target = self.expression()?;
        if self.at_storage() {
            return self.variables_on(target);
        }
        Ok(StmtKind::On { target, body: self.do_body("after the target of 'on'")? })
    }

    fn task(&mut self) -> Parsed<StmtKind> {
        let is_cobegin = self.at(Kind::Cobegin);
        self.advance();
        let intents = self.task_intents()?;
        Ok(match is_cobegin {
            true => StmtKind::Cobegin { intents, tasks: self.block("after 'cobegin'")? },
            false => StmtKind::Begin { intents, body: self.body()? },
        })
    }

    fn defer_or_sync(&mut self) -> Parsed<StmtKind> {
        let wrap = if self.at(Kind::Defer) { StmtKind::Defer } else { StmtKind::Sync };
        self.advance();
        self.body().map(wrap)
    }

    fn serial_or_local(&mut self) -> Parsed<StmtKind> {
        let is_serial = self.at(Kind::Serial);
        self.advance();
        let condition = if self.at(Kind::Do) || self.at_block() { None } else { Some(self.expression()?) };
        let body = self.do_body("after the condition")?;
        Ok(if is_serial { StmtKind::Serial { condition, body } } else { StmtKind::Local { condition, body } })
    }

    fn manage(&mut self) -> Parsed<StmtKind> {
        self.advance();
        let managers = self.separated(|parser| {
            let value = parser.expression()?;
            if !parser.eat(Kind::As) {
                return Ok(Manager { value, storage: None, name: None });
            }
            Ok(Manager { value, storage: parser.storage(), name: Some(parser.name("a name for the resource")?) })
        })?;
        Ok(StmtKind::Manage { managers, body: self.do_body("after the manager")? })
    }
}

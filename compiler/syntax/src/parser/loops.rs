//! The `for` family, as statements and as expressions, and `with` clauses.

use super::expression::{Precedence, identifier};
use super::{Parsed, Parser};
use crate::ast::{
    Expr, ExprKind, Intent, LoopHeader, LoopKind, Name, Pattern, StmtKind, Storage, TaskIntent, TaskIntentKind,
};
use crate::token::Kind;

impl Parser<'_> {
    pub(super) fn loop_statement(&mut self) -> Parsed<StmtKind> {
        let header = self.keyword_header()?;
        Ok(StmtKind::Loop { header, body: self.do_body("after the loop's header")? })
    }

    pub(super) fn bracket_loop_statement(&mut self) -> Parsed<StmtKind> {
        let start = self.advance();
        let first = self.iterand(Precedence::Lowest)?;
        let header = self.bracket_header(start, first)?;
        Ok(StmtKind::Loop { header, body: self.body()? })
    }

    pub(super) fn loop_expression(&mut self) -> Parsed<ExprKind> {
        let start = self.span();
        let header = self.keyword_header()?;
        if header.kind == LoopKind::ForParam {
            self.error(self.since(start), "a 'for param' loop cannot be an expression");
        }
        self.expect(Kind::Do, "after the loop's header")?;
        self.loop_result(header)
    }

    /// The body of a loop expression, in which an `if` with no `else` is a filter.
    pub(super) fn loop_result(&mut self, header: Box<LoopHeader>) -> Parsed<ExprKind> {
        let (filter, body) = if self.at(Kind::If) {
            let arm = self.if_arm()?;
            if self.at(Kind::Else) { (None, Box::new(self.else_arms(arm)?)) } else { (Some(arm.condition), arm.then) }
        } else {
            (None, Box::new(self.expression()?))
        };
        Ok(ExprKind::Loop { header, filter, body: Some(body) })
    }

    fn keyword_header(&mut self) -> Parsed<Box<LoopHeader>> {
        let keyword = self.peek();
        self.advance();
        let kind = match keyword {
            Kind::Forall => LoopKind::Forall,
            Kind::Foreach => LoopKind::Foreach,
            Kind::Coforall => LoopKind::Coforall,
            _ if self.eat(Kind::Param) => LoopKind::ForParam,
            _ => LoopKind::For,
        };
        let first = self.iterand(Precedence::Lowest)?;
        if kind == LoopKind::ForParam && !self.at(Kind::In) {
            return Err(self.expected("'in' after the index"));
        }
        self.loop_header(kind, first)
    }

    /// `first` is the index if `in` follows, and otherwise the iterand.
    pub(super) fn loop_header(&mut self, kind: LoopKind, first: Expr) -> Parsed<Box<LoopHeader>> {
        let (index, iterand) = if self.eat(Kind::In) {
            (Some(self.index_pattern(first)?), self.iterand(Precedence::Lowest)?)
        } else {
            (None, first)
        };
        if self.at(Kind::With) && matches!(kind, LoopKind::For | LoopKind::ForParam) {
            self.error(self.span(), "a 'for' loop cannot have a 'with' clause");
        }
        Ok(Box::new(LoopHeader { kind, index, iterand, intents: self.task_intents()? }))
    }

    fn index_pattern(&mut self, index: Expr) -> Parsed<Pattern> {
        match index.kind {
            ExprKind::Ident(symbol) => Ok(Pattern::Name(Name { symbol, span: index.span })),
            ExprKind::Tuple(parts) => {
                let parts = parts.into_iter().map(|part| self.index_pattern(part)).collect::<Parsed<_>>()?;
                Ok(Pattern::Tuple(parts, index.span))
            }
            _ => Err(self.error(index.span, "a loop index must be a name, or names in parentheses")),
        }
    }

    /// `zip(...)`, or an expression that binds tighter than `floor`.
    pub(super) fn iterand(&mut self, floor: Precedence) -> Parsed<Expr> {
        let start = self.span();
        if !self.eat(Kind::Zip) {
            return self.tighter_than(floor);
        }
        self.expect(Kind::OpenParen, "after 'zip'")?;
        let iterands = self.nested(|parser| parser.items_until(Kind::CloseParen, "an expression", Self::expression))?;
        Ok(self.node(start, ExprKind::Zip(iterands)))
    }

    /// A `with` clause, if it is there.
    pub(super) fn task_intents(&mut self) -> Parsed<Vec<TaskIntent>> {
        if !self.eat(Kind::With) {
            return Ok(Vec::new());
        }
        self.expect(Kind::OpenParen, "after 'with'")?;
        let intents = self.items_until(Kind::CloseParen, "a task intent", Self::task_intent)?;
        let mut named = std::collections::HashSet::new();
        match intents.iter().map(|intent| intent.name).find(|name| !named.insert(name.symbol)) {
            Some(name) => Err(self.error(name.span, format!("'{}' appears twice in this 'with' clause", name.symbol))),
            None => Ok(intents),
        }
    }

    fn task_intent(&mut self) -> Parsed<TaskIntent> {
        let start = self.span();
        let is_var = self.eat(Kind::Var);
        let intent = if is_var { Intent::Default } else { self.intent() };
        if !is_var && intent == Intent::Default {
            return self.reduce_intent();
        }
        let keywords = self.since(start);
        let name = self.name("a variable name")?;
        let (ty, init) = (self.type_annotation()?, self.after(Kind::Assign, Self::value)?);
        let is_bare = ty.is_none() && init.is_none();
        let storage = match intent {
            Intent::Const | Intent::In | Intent::ConstIn | Intent::Ref | Intent::ConstRef if is_bare => {
                return Ok(TaskIntent { name, kind: TaskIntentKind::Outer(intent) });
            }
            Intent::Default => Storage::Var,
            Intent::Const => Storage::Const,
            Intent::Ref => Storage::Ref,
            Intent::ConstRef => Storage::ConstRef,
            _ => {
                let what = if is_bare { "be a task intent" } else { "declare a task-private variable" };
                return Err(self.error(keywords, format!("'{}' cannot {what}", self.source(keywords))));
            }
        };
        Ok(TaskIntent { name, kind: TaskIntentKind::Private { storage, ty, init } })
    }

    fn reduce_intent(&mut self) -> Parsed<TaskIntent> {
        let operator = match self.peek().is_reduction_operator() {
            true => identifier(self.take_name()),
            false => self.tighter_than(Precedence::Reduce)?,
        };
        if !self.eat(Kind::Reduce) {
            return Err(self.error(operator.span, "expected a task intent, such as 'ref x' or '+ reduce x'"));
        }
        Ok(TaskIntent { name: self.name("a variable name")?, kind: TaskIntentKind::Reduce(operator) })
    }
}

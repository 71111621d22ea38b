//! Expressions in brackets: tuples, domains, arrays and array types.

use super::expression::Precedence;
use super::{Parsed, Parser};
use crate::Span;
use crate::ast::{Expr, ExprKind, LoopHeader, LoopKind};
use crate::token::Kind;

/// A run of elements in an array literal.
struct Row {
    /// How many elements the literal has up to the end of this row.
    end: usize,
    semicolons: usize,
}

/// The size of each dimension, unless the rows are ragged. A run of n semicolons ends the n innermost dimensions.
fn array_shape(rows: &[Row]) -> Option<Vec<usize>> {
    let (last, others) = rows.split_last()?;
    let rank = 1 + rows.iter().map(|row| row.semicolons).max()?;
    let mut shape = Vec::new();
    let mut inner_size = 1;
    for dimension in 1..=rank {
        let ends = others.iter().filter(|row| row.semicolons >= dimension).chain([last]).map(|row| row.end);
        let size = ends.clone().next()?;
        if ends.zip(1..).any(|(end, count)| end != size * count) {
            return None;
        }
        shape.push(size / inner_size);
        inner_size = size;
    }
    shape.reverse();
    Some(shape)
}

/// The header of `[a, b]` with no index.
fn domain_header(mut dimensions: Vec<Expr>, span: Span) -> Box<LoopHeader> {
    let iterand = match dimensions.len() {
        1 => dimensions.remove(0),
        _ => Expr { kind: ExprKind::Domain(dimensions), span },
    };
    Box::new(LoopHeader { kind: LoopKind::Bracket, index: None, iterand, intents: Vec::new() })
}

/// Where a type is due, `[D]` is an array of any element type and not a literal.
fn read_as_array_type(ty: &mut Expr) {
    match &mut ty.kind {
        ExprKind::Array { elements, shape } if shape.len() == 1 => {
            let header = domain_header(std::mem::take(elements), ty.span);
            ty.kind = ExprKind::Loop { header, filter: None, body: None };
        }
        ExprKind::Loop { body: Some(element), .. } => read_as_array_type(element),
        _ => {}
    }
}

impl Parser<'_> {
    /// `: type`, if it is there.
    pub(super) fn type_annotation(&mut self) -> Parsed<Option<Expr>> {
        self.after(Kind::Colon, Self::type_expression)
    }

    pub(super) fn type_expression(&mut self) -> Parsed<Expr> {
        let mut ty = self.expression()?;
        read_as_array_type(&mut ty);
        Ok(ty)
    }

    pub(super) fn parenthesized(&mut self) -> Parsed<Expr> {
        let start = self.advance();
        let expands = self.eat(Kind::Ellipsis);
        let first = self.value()?;
        if !expands && self.eat(Kind::Comma) {
            let mut elements = self.list_until(Kind::CloseParen, Self::value)?;
            elements.insert(0, first);
            return Ok(self.node(start, ExprKind::Tuple(elements)));
        }
        self.expect(Kind::CloseParen, "after the expression")?;
        Ok(if expands { self.node(start, ExprKind::Expand(Box::new(first))) } else { first })
    }

    pub(super) fn domain_literal(&mut self) -> Parsed<ExprKind> {
        self.advance();
        Ok(ExprKind::Domain(self.items_until(Kind::CloseBrace, "a range or an index", Self::expression)?))
    }

    /// An array literal, an array type or a loop expression.
    pub(super) fn bracket_expression(&mut self) -> Parsed<ExprKind> {
        let start = self.advance();
        if self.eat(Kind::CloseBracket) {
            let header = domain_header(Vec::new(), self.since(start));
            let body = if self.at_operand() { Some(Box::new(self.expression()?)) } else { None };
            return Ok(ExprKind::Loop { header, filter: None, body });
        }
        let first = self.iterand(Precedence::Lowest)?;
        if matches!(self.peek(), Kind::In | Kind::With) || matches!(first.kind, ExprKind::Zip(_)) {
            let header = self.bracket_header(start, first)?;
            return self.loop_result(header);
        }
        if self.at(Kind::Arrow) { self.associative_literal(first) } else { self.array_or_loop(start, first) }
    }

    /// The rest of a loop header that began at `start` with `[first`.
    pub(super) fn bracket_header(&mut self, start: Span, first: Expr) -> Parsed<Box<LoopHeader>> {
        let iterand = match self.after(Kind::Comma, |parser| parser.separated(Self::expression))? {
            Some(others) => self.node(start, ExprKind::Domain([first].into_iter().chain(others).collect())),
            None => first,
        };
        let header = self.loop_header(LoopKind::Bracket, iterand)?;
        self.expect(Kind::CloseBracket, "after the loop's header")?;
        Ok(header)
    }

    fn associative_literal(&mut self, first_key: Expr) -> Parsed<ExprKind> {
        let mut pairs = Vec::new();
        let mut key = first_key;
        loop {
            self.expect(Kind::Arrow, "after the key")?;
            pairs.push((key, self.expression()?));
            if !self.eat(Kind::Comma) || self.at(Kind::CloseBracket) {
                self.expect(Kind::CloseBracket, "after the array's elements")?;
                return Ok(ExprKind::Associative(pairs));
            }
            key = self.expression()?;
        }
    }

    fn array_or_loop(&mut self, start: Span, first: Expr) -> Parsed<ExprKind> {
        let (elements, shape) = self.array_elements(start, first)?;
        // `[1, 2] - x` subtracts from a literal, though `- x` could be the body of a loop.
        let is_infix = matches!(self.peek(), Kind::Plus | Kind::Minus | Kind::Range | Kind::OpenRange);
        let has_body = self.at_operand() && (!is_infix || self.at_operator_reduction());
        if shape.len() == 1 && has_body {
            self.loop_result(domain_header(elements, self.since(start)))
        } else if let [Expr { kind: ExprKind::Query(_), .. }] = elements[..] {
            Ok(ExprKind::Loop { header: domain_header(elements, self.since(start)), filter: None, body: None })
        } else {
            Ok(ExprKind::Array { elements, shape })
        }
    }

    /// The elements up to the closing bracket, and their shape.
    fn array_elements(&mut self, start: Span, first: Expr) -> Parsed<(Vec<Expr>, Vec<usize>)> {
        let is_closed = self.is_closed(start);
        let mut elements = vec![first];
        let mut rows = Vec::new();
        loop {
            let has_comma = self.eat(Kind::Comma);
            let mut semicolons = 0;
            while is_closed && self.eat(Kind::Semicolon) {
                semicolons += 1;
            }
            if self.eat(Kind::CloseBracket) {
                if semicolons > 1 {
                    return Err(self.error(self.previous_span(), "an array literal can end with only one ';'"));
                }
                rows.push(Row { end: elements.len(), semicolons });
                break;
            } else if semicolons > 0 {
                rows.push(Row { end: elements.len(), semicolons });
            } else if !has_comma {
                return Err(self.expected("',' or ']'"));
            }
            elements.push(self.expression()?);
        }
        match array_shape(&rows) {
            Some(shape) => Ok((elements, shape)),
            None => Err(self.error(self.since(start), "the rows of an array literal must all have the same shape")),
        }
    }

    /// Whether the bracket at `opener` is ever closed. If not, a `;` after it ends the statement and not a row.
    fn is_closed(&self, opener: Span) -> bool {
        let index = self.tokens.partition_point(|token| token.start < opener.start);
        self.token(index).closer.is_some()
    }
}

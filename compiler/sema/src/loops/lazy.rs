//! Promotions and loop expressions. They emit nothing until a loop consumes them, so chains of them are one loop.

use std::rc::Rc;

use steeple_syntax::ast::{self, LoopKind};

use super::{Iterand, Order};
use crate::checker::{Check, Checker};
use crate::names::ScopeId;
use crate::types::{Family, Ty};
use crate::value::{Operand, Value};

type Step = Box<dyn Fn(&mut Checker, Value) -> Check<Value>>;

pub struct Lazy {
    pub iterand: Iterand,
    /// From an index to an element.
    pub map: Step,
    /// From an index to whether it has an element.
    pub filter: Option<Step>,
    pub element: Ty,
    pub is_serial: bool,
    /// A loop expression's `with` clause, and the scope that holds its shadow variables.
    pub intents: Option<(&'static [ast::TaskIntent], ScopeId)>,
}

impl Checker<'_> {
    fn lazy(
        &mut self,
        iterand: Iterand,
        map: Step,
        filter: Option<Step>,
        header: Option<(&'static ast::LoopHeader, ScopeId)>,
    ) -> Check<Value> {
        let is_serial = header.is_some_and(|(header, _)| header.kind == LoopKind::For);
        let intents =
            header.map(|(header, scope)| (&header.intents[..], scope)).filter(|(intents, _)| !intents.is_empty());
        // An element that is itself lazy is stored, so that its type says all there is to it.
        let map: Step = Box::new(move |c, index| match map(c, index)? {
            element if element.ty().is_stream() => c.materialise(element).map(Value::from),
            element => Ok(element),
        });
        let mut element = Value::VOID;
        self.speculate(|c| {
            c.with_expression_intents(intents.as_slice(), Order::SERIAL, &mut |c, _| {
                c.deeper("promotion", |c| c.sample(&iterand, |c, index| map(c, index))).map(|sample| element = sample)
            })
        })?;
        if element.is_type() {
            return self.fail("a loop expression cannot yield a type");
        }
        Ok(Value::Lazy(Rc::new(Lazy { iterand, map, filter, element: element.ty(), is_serial, intents })))
    }

    /// Evaluates a value once, for every iteration of a loop to use.
    pub fn broadcast(&mut self, value: Value) -> Check<Value> {
        let value = if matches!(value, Value::Lazy(_)) { self.operand(value)?.into() } else { value };
        Ok(value.map_operands(
            &mut |operand| match operand.ty.is_passed_by_value() && operand.ty.management().is_none() {
                true => Operand::rvalue(self.snapshot(operand.expr), operand.ty),
                false => self.pin(operand).borrowed(),
            },
        ))
    }

    /// Applies `apply` to the elements of the flagged operands, with the others the same each time.
    pub fn promote(
        &mut self,
        operands: Vec<(Value, bool)>,
        apply: impl Fn(&mut Checker, Vec<Value>) -> Check<Value> + 'static,
    ) -> Check<Value> {
        let (mut values, mut scalars) = (Vec::new(), Vec::new());
        for (operand, is_promoted) in operands {
            if is_promoted {
                values.push(self.hold(operand));
                scalars.push(None);
            } else {
                scalars.push(Some(self.broadcast(operand)?));
            }
        }
        let (span, scope) = (self.span, self.scope);
        let map: Step = Box::new(move |c, index| {
            let mut elements = c.tuple_members(index)?.into_iter();
            let operands = scalars.iter().filter_map(|scalar| scalar.clone().or_else(|| elements.next())).collect();
            c.at(span, |c| c.within(scope, |c| apply(c, operands)))
        });
        self.lazy(Iterand { values, is_zip: true }, map, None, None)
    }

    pub fn promote_all(
        &mut self,
        operands: Vec<Value>,
        apply: impl Fn(&mut Checker, Vec<Value>) -> Check<Value> + 'static,
    ) -> Check<Value> {
        let is_promoted = |operand: &Value| !operand.is_type() && operand.ty().is_promotable();
        self.promote(operands.into_iter().map(|operand| (operand.clone(), is_promoted(&operand))).collect(), apply)
    }

    /// A loop expression, or an array type, which looks the same.
    pub fn loop_expr(
        &mut self,
        header: &'static ast::LoopHeader,
        filter: Option<&'static ast::Expr>,
        body: Option<&'static ast::Expr>,
    ) -> Check<Value> {
        if crate::types::is_open_domain(&header.iterand) {
            return Ok(Ty::from(Family::Array(body.map_or(Ok(Ty::ANY), |body| self.formal_type(body))?)).into());
        }
        let may_be_type = header.kind == LoopKind::Bracket && header.index.is_none() && filter.is_none();
        let body = match body {
            Some(body) if !(may_be_type && self.speculate(|c| c.expr(body))?.is_type()) => body,
            _ => {
                let domain = match header.iterand.kind {
                    ast::ExprKind::Expand(_) => {
                        self.values([&header.iterand]).and_then(|ranges| self.domain_literal(ranges))?
                    }
                    _ => self.expr(&header.iterand)?,
                };
                let element = body.map_or(Ok(Ty::ANY.into()), |body| self.expr(body))?;
                return self.array_type(domain, element);
            }
        };
        let scope = self.new_scope(self.scope);
        let step = |evaluate: Step| -> Step {
            Box::new(move |c, index| {
                c.inside(scope, |c| c.bind_index(header, index).and_then(|()| evaluate(c, Value::VOID)))
            })
        };
        let filter = filter.map(|filter| step(Box::new(move |c, _| c.condition(filter))));
        let iterand = self.iterand(&header.iterand)?;
        self.lazy(iterand, step(Box::new(move |c, _| c.expr(body))), filter, Some((header, scope)))
    }
}

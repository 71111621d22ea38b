//! Expressions.

mod arithmetic;
mod arrays;
mod casts;
mod conditionals;
mod filling;
mod members;
mod operators;
mod primitives;
mod ranges;
mod reflection;
mod slices;
mod tuples;

pub use arithmetic::arithmetic_type;
use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, ExprKind};

use crate::body::FrameKind;
use crate::checker::{Check, Checker, PRELUDE};
use crate::types::{ClassType, Ty, TyKind};
use crate::value::{Actual, Param, Value, positional};

impl Checker<'_> {
    pub fn expr(&mut self, expr: &'static ast::Expr) -> Check<Value> {
        self.at(expr.span, |c| c.require_stack().and_then(|()| c.expr_kind(expr)))
    }

    fn expr_kind(&mut self, expr: &'static ast::Expr) -> Check<Value> {
        match &expr.kind {
            ExprKind::Error => self.fail("syntax error"),
            ExprKind::Bool(value) => Ok(Value::bool(*value)),
            ExprKind::Int(value) => {
                let ty = if i64::try_from(*value).is_ok() { Ty::INT } else { Ty::UINT };
                Ok(Value::Param(Param::wrapping((*value).into(), ty)))
            }
            ExprKind::Real(value) => Ok(Value::Param(Param::rounded(*value, Ty::REAL))),
            ExprKind::Imag(value) => Ok(Value::Param(Param::rounded(*value, Ty::IMAG))),
            ExprKind::String(text) => self.string(text),
            ExprKind::Bytes(bytes) | ExprKind::CString(bytes) => self.text("bytes", bytes),
            ExprKind::Ident(_) if self.body.split_variables.contains_key(&expr.span) => Ok(Value::Unset(expr.span)),
            ExprKind::Ident(name) => self.identifier(*name),
            ExprKind::Query(_) => Ok(Ty::ANY.into()),
            ExprKind::Member(base, name) => self.member_expr(base, name.symbol),
            ExprKind::Call { callee, args, .. } => self.call_expr(callee, args),
            ExprKind::Unary(op, operand) => {
                let operand = self.expr(operand)?;
                self.operator(*op, vec![operand])
            }
            ExprKind::Binary(op, left, right) => self.binary_expr(*op, left, right),
            ExprKind::Cast(value, ty) => {
                let [value, ty] = self.pair(value, ty)?;
                self.cast(value, ty)
            }
            ExprKind::Unwrap(value) => {
                let value = self.expr(value)?;
                self.unwrap_nilable(value)
            }
            ExprKind::Nilable(inner) => {
                let ty = self.type_of(inner)?;
                match ty.class() {
                    Some(class) => Ok(Ty::from(ClassType { nilable: Some(true), ..class }).into()),
                    None => self.fail(format!("only a class type can be nilable, not '{}'", self.show(ty))),
                }
            }
            ExprKind::Decorated(decorator, inner) => self.decorated_type(*decorator, inner),
            ExprKind::New { management, ty, args, nilable } => self.new_expr(*management, ty, args, *nilable),
            ExprKind::Range { low, high, open } => self.range_expr(low.as_deref(), high.as_deref(), *open),
            ExprKind::Tuple(members) => self.tuple_expr(members),
            ExprKind::Expand(_) => self.fail("a tuple can be expanded only where a list of expressions may stand"),
            ExprKind::Domain(members) => {
                let members = self.values(members)?;
                self.domain_literal(members)
            }
            ExprKind::Array { elements, shape } => self.array_literal(elements, shape),
            ExprKind::Associative(pairs) => {
                let members = self.values(pairs.iter().flat_map(|(key, value)| [key, value]))?;
                self.hook("_associativeArrayLiteral", members)
            }
            ExprKind::If { condition, then, otherwise } => self.if_expr(condition, then, otherwise),
            ExprKind::Loop { header, filter, body } => self.loop_expr(header, filter.as_deref(), body.as_deref()),
            ExprKind::Zip(_) => self.fail("'zip' can stand only where a loop, a reduction or a scan takes its iterand"),
            ExprKind::Reduce { op, operand } => self.reduce_expr(op, operand),
            ExprKind::Scan { op, operand } => self.scan_expr(op, operand),
            ExprKind::Try { halts: false, value } => self.expr(value),
            ExprKind::Try { halts: true, value } => {
                let (value, temporaries) = self.postponed(FrameKind::HaltOnError, |c| c.expr(value))?;
                self.resume(temporaries);
                Ok(value)
            }
            ExprKind::Let { variables, value } => self.nested(|c| {
                c.variables(variables, &[])?;
                c.expr(value)
            }),
            ExprKind::Function(function) if function.body.is_some() => {
                Ok(Value::unit(Ty::new(TyKind::Procedure(self.new_procedure(function, None)))))
            }
            ExprKind::Function(function) => self.procedure_type(function).map(Value::from),
            ExprKind::Implements { interface, args } => self.implements_expr(*interface, args),
        }
    }

    pub fn identifier(&mut self, name: Symbol) -> Check<Value> {
        let meaning = self.lookup(self.scope, name)?;
        if let Some(method) = meaning.receiver {
            return self.member_of_this(method, name);
        }
        if let Some(mut value) = self.meaning_value(name, &meaning)? {
            if let Value::Data(operand) = &mut value {
                operand.owner = self.expiring_variable(operand);
            }
            return Ok(value);
        }
        if !meaning.procedures.is_empty() {
            return self.procedure_value(name, &meaning.procedures);
        }
        if name == "super" {
            return self.super_value();
        }
        match self.builtin_value(&name)? {
            Some(value) => Ok(value),
            None => match self.find_module(name)? {
                Some(module) if self.is_library(self.span) => Ok(Value::Module(self.modules[module].scope)),
                _ => Err(self.undeclared(name)),
            },
        }
    }

    pub fn type_of(&mut self, expr: &'static ast::Expr) -> Check<Ty> {
        Ok(self.type_expr(expr)?.ty())
    }

    pub fn type_expr(&mut self, expr: &'static ast::Expr) -> Check<Value> {
        let value = self.expr(expr)?;
        if !value.is_type() {
            return self.at(expr.span, |c| c.fail(format!("expected a type, but found {}", c.describe(&value))));
        }
        Ok(value)
    }

    pub fn param_int(&mut self, expr: &'static ast::Expr) -> Check<i128> {
        let value = self.speculate(|c| c.expr(expr))?;
        value.param_int().map_or_else(|| self.at(expr.span, |c| c.fail("expected a param integer")), Ok)
    }

    /// Evaluates arguments from left to right, splicing in expanded tuples.
    /// Each comes with its name, and with `ref` or `const ref` if it may be passed so.
    pub fn evaluate_in_order(
        &mut self,
        args: impl Iterator<Item = (Option<Symbol>, &'static ast::Expr, ast::Intent)>,
    ) -> Check<Vec<Actual>> {
        let mut actuals: Vec<Actual> = Vec::new();
        let mut settled = 0;
        for (name, expr, intent) in args {
            if intent == ast::Intent::ConstRef {
                self.body.referenced_span = Some(expr.span);
            }
            let (effects, values) = self.capture(|c| match &expr.kind {
                ExprKind::Expand(tuple) => {
                    let tuple = c.expr(tuple)?;
                    c.tuple_members(tuple)
                }
                ExprKind::Call { .. } | ExprKind::Member(..) if intent == ast::Intent::Ref => {
                    Ok(vec![c.written_expr(expr)?])
                }
                _ => Ok(vec![c.expr(expr)?]),
            })?;
            if !effects.is_empty() {
                for earlier in &mut actuals[settled..] {
                    earlier.value = earlier.value.clone().map_operands(&mut |operand| self.settle(operand));
                }
                settled = actuals.len();
                self.body.block.extend(effects);
            }
            actuals.extend(values.into_iter().map(|value| Actual { name, value }));
        }
        Ok(actuals)
    }

    pub fn actuals(&mut self, args: &'static [ast::Arg]) -> Check<Vec<Actual>> {
        self.evaluate_in_order(
            args.iter().map(|arg| (arg.name.map(|name| name.symbol), &arg.value, ast::Intent::Default)),
        )
    }

    pub fn values(&mut self, exprs: impl IntoIterator<Item = &'static ast::Expr>) -> Check<Vec<Value>> {
        let actuals = self.evaluate_in_order(exprs.into_iter().map(|expr| (None, expr, ast::Intent::Default)))?;
        Ok(actuals.into_iter().map(|actual| actual.value).collect())
    }

    pub fn pair(&mut self, first: &'static ast::Expr, second: &'static ast::Expr) -> Check<[Value; 2]> {
        self.values([first, second])?.try_into().or_else(|_| self.fail("a tuple cannot be expanded here"))
    }

    /// Calls a procedure of the prelude.
    pub fn hook(&mut self, name: &str, args: Vec<Value>) -> Check<Value> {
        self.call_in(PRELUDE, name.into(), positional(args))
    }

    pub fn hook_expr(&mut self, name: &str, args: Vec<Value>) -> Check<steeple_ir::Expr> {
        let result = self.hook(name, args)?;
        Ok(self.operand(result)?.expr)
    }
}

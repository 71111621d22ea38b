//! Operators: built in, then overloaded, then generated for tuples and records, then promoted.

use steeple_ir::{BinaryOp, Expr, Type, UnaryOp};
use steeple_syntax::{Symbol, ast};

use super::arithmetic::{binary_op, compare};
use crate::calls::{Call, Match};
use crate::checker::{Check, Checker, leak};
use crate::limits::MAX_PARAM_STRING_BYTES;
use crate::types::{Ty, TyKind};
use crate::value::{Constant, Param, Value, positional};

impl Checker<'_> {
    pub fn binary_expr(&mut self, op: Symbol, left: &'static ast::Expr, right: &'static ast::Expr) -> Check<Value> {
        if op == "&&" || op == "||" {
            return self.logical_expr(op, left, right);
        }
        if op == "dmapped" {
            // Older programs leave out the `new`.
            let domain = self.expr(left)?;
            let distribution = match &right.kind {
                ast::ExprKind::Call { callee, args, .. }
                    if self.speculate(|c| c.expr(callee)).is_ok_and(|callee| callee.is_type()) =>
                {
                    self.new_expr(None, callee, args, false)?
                }
                _ => self.expr(right)?,
            };
            if domain.is_type() {
                self.hook("_checkMappedType", vec![distribution.clone().borrowed()])?;
            }
            let mapped = self.hook("_dmapped", vec![domain.clone(), distribution])?;
            return Ok(if mapped.is_type() { Value::Type(mapped.ty(), domain.domains().to_vec()) } else { mapped });
        }
        let operands = self.pair(left, right)?;
        self.operator(op, operands.into())
    }

    pub fn operator(&mut self, op: Symbol, operands: Vec<Value>) -> Check<Value> {
        let has_array =
            operands.iter().any(|operand| !operand.is_type() && (operand.ty().is_array() || operand.ty().is_stream()));
        if let Some(result) = self.user_operator(op, &operands)? {
            return Ok(result);
        }
        if let Some(result) = self.builtin_operator(&op, &operands)? {
            return Ok(result);
        }
        let call = Call::function(op, positional(operands.clone()));
        if let Some(result) = self.overloaded_operator(&call, has_array)? {
            return Ok(result);
        }
        if operands.iter().any(|operand| !operand.is_type() && operand.ty().is_promotable()) {
            return self.promote_all(operands, move |c, operands| c.operator(op, operands));
        }
        match self.generated_operator(op, &operands)? {
            Some(result) => Ok(result),
            None => Err(self.unresolved(&call, &[])),
        }
    }

    /// The library's generic operators are for scalars, so they never take the place of promotion over an array.
    pub fn overloaded_operator(&mut self, call: &Call, has_array: bool) -> Check<Option<Value>> {
        let mut candidates = self.travelling_candidates(call.name);
        candidates.retain(|candidate| !(has_array && call.name != "#" && self.is_internal(candidate.procedure)));
        self.try_call(&Call { promotes: false, ..call.clone() }, &candidates)
    }

    fn is_internal(&self, id: crate::calls::ProcId) -> bool {
        self.sources.file(self.procedures[id].ast.name.span.file).name.starts_with("$STEEPLE/internal/")
    }

    /// A user's operator on numbers, bools, enums or classes takes the place of the built-in one.
    fn user_operator(&mut self, op: Symbol, operands: &[Value]) -> Check<Option<Value>> {
        let is_open =
            |operand: &Value| matches!(operand.ty().kind(), TyKind::Bool | TyKind::Enum(_) | TyKind::Class(_));
        let is_numeric = !operands.iter().all(is_open)
            && operands.iter().all(|operand| operand.ty().is_arithmetic() && !operand.is_type())
            && !self.is_library(self.span);
        if !self.user_procedures.contains_key(&op) || !(is_numeric || operands.iter().all(is_open)) {
            return Ok(None);
        }
        self.try_user_operator(&Call::function(op, positional(operands.to_vec())), is_numeric)
    }

    /// With `is_exact`, it must be in sight and made for these very types, or it would capture all arithmetic.
    pub(super) fn try_user_operator(&mut self, call: &Call, is_exact: bool) -> Check<Option<Value>> {
        // Its formals' types may use the same operator.
        if std::mem::replace(&mut self.body.is_choosing_operator, true) {
            return Ok(None);
        }
        let mut candidates = self.travelling_candidates(call.name);
        candidates.retain(|found| {
            let procedure = self.procedures[found.procedure];
            let converts_nothing = |found: Match| found.fits.iter().all(|fit| fit.actual == fit.formal);
            !procedure.is_library
                && self.callers.last().is_none_or(|caller| caller.procedure != found.procedure)
                && (!is_exact
                    || (self.is_library(self.span) || self.is_in_sight(procedure.scope))
                        && self.match_candidate(call, *found).is_ok_and(|found| found.is_ok_and(converts_nothing)))
        });
        let result = self.try_call(call, &candidates);
        self.body.is_choosing_operator = false;
        result
    }

    fn builtin_operator(&mut self, op: &str, operands: &[Value]) -> Check<Option<Value>> {
        let (left, right) = match operands {
            [operand] if !operand.is_type() => return self.arithmetic_unary(op, operand),
            [left, right] => (left, right),
            _ => return Ok(None),
        };
        if let (Value::Type(member, domains), "*") = (right, op) {
            let tuple = self.star_tuple(left, *member)?;
            return Ok(Some(Value::Type(
                tuple,
                tuple.members().unwrap_or_default().iter().flat_map(|_| domains.clone()).collect(),
            )));
        }
        if right.is_type() {
            return self.type_operator(op, left, right.ty());
        }
        let (a, b) = (left.ty(), right.ty());
        match binary_op(op) {
            _ if left.is_type() => Ok(None),
            Some(op) if a.is_arithmetic() && b.is_arithmetic() => self.arithmetic_binary(op, left, right),
            Some(op @ (BinaryOp::Eq | BinaryOp::Ne))
                if let (Some(x), Some(y)) =
                    (left.param().and_then(Param::complex), right.param().and_then(Param::complex)) =>
            {
                Ok(Some(Value::bool(compare(op, x, y))))
            }
            Some(op) if let Some(sum) = self.fold_complex(op, left, right)? => Ok(Some(sum)),
            Some(op) => self.other_binary(op, left, right),
            None if op == "**" && a.is_arithmetic() && b.is_arithmetic() => self.param_power(left, right),
            None if (op == "&&" || op == "||") && a.is_arithmetic() && b.is_arithmetic() => {
                self.short_circuit(op == "&&", left.clone(), |_| Ok(right.clone())).map(Some)
            }
            None => Ok(None),
        }
    }

    /// Sums and products of full-width params. `1.0 + 2.0i` must be one, to narrow as other literals do.
    fn fold_complex(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Check<Option<Value>> {
        let parts = |value: &Value| {
            value
                .param()
                .filter(|param| {
                    matches!(param.ty.bits(), Some(128))
                        || param.ty.bits() == Some(64) && param.ty.aggregate().is_none()
                })?
                .complex()
        };
        let (Some(a), Some(b)) = (parts(left), parts(right)) else { return Ok(None) };
        let [is_imag, is_complex] =
            [|ty: Ty| ty == Ty::IMAG, |ty: Ty| ty.aggregate().is_some()].map(|test| [left.ty(), right.ty()].map(test));
        let is_whole = is_complex.contains(&true);
        let sign = if op == BinaryOp::Sub { -1.0 } else { 1.0 };
        let (re, im) = match (op, is_imag) {
            (BinaryOp::Mul, [true, true]) => return Ok(Some(Value::Param(Param::rounded(-(a.1 * b.1), Ty::REAL)))),
            (BinaryOp::Add | BinaryOp::Sub, [true, true]) => {
                return Ok(Some(Value::Param(Param::rounded(a.1 + sign * b.1, Ty::IMAG))));
            }
            (BinaryOp::Mul, _) if is_whole => (a.0 * b.0 - a.1 * b.1, a.0 * b.1 + a.1 * b.0),
            (BinaryOp::Add | BinaryOp::Sub, _) if is_whole => (a.0 + sign * b.0, a.1 + sign * b.1),
            (BinaryOp::Add | BinaryOp::Sub, [true, _]) => (sign * b.0, a.1),
            (BinaryOp::Add | BinaryOp::Sub, _) => (a.0, sign * b.1),
            _ => return Ok(None),
        };
        Ok(Some(Value::Param(Param {
            value: Constant::Complex(re.to_bits(), im.to_bits()),
            ty: self.complex_type(128)?,
        })))
    }

    fn type_operator(&mut self, op: &str, left: &Value, right: Ty) -> Check<Option<Value>> {
        let (ty, is_same) = (left.ty(), left.ty() == right);
        Ok(Some(Value::bool(match op {
            "==" | "!=" if right == Ty::ANY => (is_same && left.is_type()) == (op == "=="),
            _ if !left.is_type() => return Ok(None),
            "==" => is_same,
            "!=" => !is_same,
            "<=" | "<" => self.is_subtype(ty, right)? && !(op == "<" && is_same),
            ">=" | ">" => self.is_subtype(right, ty)? && !(op == ">" && is_same),
            _ => return Ok(None),
        })))
    }

    /// On param strings, enums, classes and pointers.
    fn other_binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Check<Option<Value>> {
        let (a, b) = (left.ty(), right.ty());
        let is_address = |ty: Ty| matches!(ty.kind(), TyKind::Class(_) | TyKind::Nil | TyKind::Pointer { .. });
        let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
        match (left.param().map(|param| param.value), right.param().map(|param| param.value)) {
            (Some(Constant::Text(x)), Some(Constant::Text(y))) if a == b && op == BinaryOp::Add => {
                if x.len() + y.len() > MAX_PARAM_STRING_BYTES {
                    return self.fail(format!("a param string may have at most {MAX_PARAM_STRING_BYTES} bytes"));
                }
                return Ok(Some(Value::Param(Param { value: Constant::Text(leak([x, y].concat())), ty: a })));
            }
            (Some(Constant::Text(x)), Some(Constant::Text(y))) if a == b && op.is_comparison() => {
                return Ok(Some(Value::bool(compare(op, x, y))));
            }
            (Some(Constant::Int(x)), Some(Constant::Int(y))) if a == b && op.is_comparison() => {
                return Ok(Some(Value::bool(compare(op, x, y))));
            }
            (Some(Constant::Unit), Some(Constant::Unit)) if is_equality => {
                return Ok(Some(Value::bool((a == b) == (op == BinaryOp::Eq))));
            }
            _ => {}
        }
        if matches!(a.kind(), TyKind::Pointer { .. }) && b.is_integral() && matches!(op, BinaryOp::Add | BinaryOp::Sub)
        {
            let offset = self.ordinal(right.clone())?;
            let offset = if op == BinaryOp::Sub { offset.unary(UnaryOp::Negate) } else { offset };
            return Ok(Some(Value::rvalue(self.operand(left.clone())?.expr.binary(BinaryOp::Offset, offset), a)));
        }
        let is_enum = a == b && matches!(a.kind(), TyKind::Enum(_));
        let is_difference = a == b && op == BinaryOp::Sub && matches!(a.kind(), TyKind::Pointer { .. });
        if !(is_enum && op.is_comparison() || is_address(a) && is_address(b) && is_equality || is_difference) {
            return Ok(None);
        }
        let (left, right) = (self.operand(left.clone())?.expr, self.operand(right.clone())?.expr);
        if is_difference {
            let size = self.program.types.size(self.deref(left.clone()).ty).max(1);
            let bytes = left.cast(Type::I64).binary(BinaryOp::Sub, right.cast(Type::I64));
            return Ok(Some(Value::rvalue(bytes.binary(BinaryOp::Div, Expr::i64(size as i64)), Ty::INT)));
        }
        let right = if b == Ty::NIL { Expr::zero(left.ty) } else { right.cast(left.ty) };
        Ok(Some(Value::rvalue(left.binary(op, right), Ty::BOOL)))
    }

    /// Member by member, for tuples; records get only the comparisons.
    fn generated_operator(&mut self, op: Symbol, operands: &[Value]) -> Check<Option<Value>> {
        let Some(size) = operands.iter().find_map(|operand| operand.ty().members().map(<[Ty]>::len)) else {
            return match operands {
                [left, right]
                    if left.ty() == right.ty()
                        && matches!(left.ty().kind(), TyKind::Record(_))
                        && is_comparison(op) =>
                {
                    let (left, right) = (self.field_values(left.clone())?, self.field_values(right.clone())?);
                    self.compare_members(op, &left, &right).map(Some)
                }
                _ => Ok(None),
            };
        };
        let mut columns = Vec::new();
        for operand in operands {
            columns.push(match operand.ty().members() {
                Some(members) if members.len() != size => {
                    return self.fail(format!("tuple operands to {op} have different sizes"));
                }
                Some(_) => self.tuple_members(operand.clone())?,
                None if is_comparison(op) => return Ok(None),
                None => vec![operand.clone().borrowed(); size],
            });
        }
        if let [left, right] = &columns[..]
            && is_comparison(op)
        {
            return self.compare_members(op, left, right).map(Some);
        }
        let results = (0..size).map(|at| self.operator(op, columns.iter().map(|column| column[at].clone()).collect()));
        let results = results.collect::<Check<Vec<_>>>()?;
        self.make_tuple(results).map(Some)
    }

    /// Lexicographic.
    fn compare_members(&mut self, op: Symbol, left: &[Value], right: &[Value]) -> Check<Value> {
        let (Some((a, left)), Some((b, right))) = (left.split_first(), right.split_first()) else {
            return Ok(Value::bool(matches!(op.as_str(), "==" | "<=" | ">=")));
        };
        let member = |c: &mut Self, op: &str| {
            let result = c.operator(op.into(), vec![a.clone(), b.clone()])?;
            if result.ty().is_stream() {
                c.reduce_values(if op == "!=" { "||" } else { "&&" }, result)
            } else {
                Ok(result)
            }
        };
        if left.is_empty() {
            return member(self, &op);
        }
        let rest = |c: &mut Self| c.compare_members(op, left, right);
        if op == "==" || op == "!=" {
            let first = member(self, &op)?;
            return self.short_circuit(op == "==", first, rest);
        }
        let decides = member(self, op.trim_end_matches('='))?;
        self.short_circuit(false, decides, |c| {
            let ties = member(c, "==")?;
            c.short_circuit(true, ties, rest)
        })
    }
}

fn is_comparison(op: Symbol) -> bool {
    binary_op(&op).is_some_and(BinaryOp::is_comparison)
}

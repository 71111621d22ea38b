//! Loops whose body is checked once for each index: `for param`, and loops over tuples of mixed types.

use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, ExprKind};

use super::Iterand;
use crate::checker::{Check, Checker};
use crate::types::Ty;
use crate::value::{Param, Value};

use crate::limits::{MAX_UNROLLED, MAX_UNROLLED_IN_ALL};

pub struct ParamRange {
    first: i128,
    stride: i128,
    /// `None` if it is unbounded.
    pub count: Option<i128>,
    ty: Ty,
}

impl Checker<'_> {
    pub(super) fn param_range(&mut self, expr: &'static ast::Expr) -> Check<ParamRange> {
        match &expr.kind {
            ExprKind::Range { low: Some(low), high, open } => {
                let low = self.expr(low)?;
                let high = high.as_deref().map(|high| self.expr(high)).transpose()?;
                let ty = high.as_ref().map_or(Ok(None), |high| self.common_type(&low, high))?.unwrap_or(low.ty());
                match (low.param_int(), high.map(|high| high.param_int())) {
                    (None, _) | (_, Some(None)) => self.fail("a param loop must be defined over a param range"),
                    (Some(first), high) => {
                        let count = high.flatten().map(|high| (high - first + i128::from(!open)).max(0));
                        Ok(ParamRange { first, stride: 1, count, ty })
                    }
                }
            }
            ExprKind::Binary(op, range, amount) if op == "by" || op == "#" => {
                let (range @ ParamRange { first, stride, count, .. }, amount) =
                    (self.param_range(range)?, self.param_int(amount)?);
                let skipping = |skipped: i128| first + skipped * stride;
                match (op.as_str(), count) {
                    ("by", _) if amount == 0 => self.fail("the step argument of the 'by' operator is zero"),
                    (_, None) if amount < 0 => self.fail("this range has no last index"),
                    ("by", _) => {
                        let first = skipping(if amount < 0 { count.unwrap_or(0) - 1 } else { 0 });
                        let count = count.map(|count| (count + amount.abs() - 1) / amount.abs());
                        Ok(ParamRange {
                            first,
                            stride: stride.saturating_mul(amount).clamp(i64::MIN.into(), i64::MAX.into()),
                            count,
                            ..range
                        })
                    }
                    (_, Some(count)) if count < amount.abs() => {
                        self.fail("bounded range is too small to access this many elements")
                    }
                    _ => {
                        let first = skipping(if amount < 0 { count.unwrap_or(0) + amount } else { 0 });
                        Ok(ParamRange { first, count: Some(amount.abs()), ..range })
                    }
                }
            }
            _ => self.fail("a param loop must be defined over a bounded param range"),
        }
    }

    pub(super) fn param_loop(
        &mut self,
        name: Option<Symbol>,
        header: &'static ast::LoopHeader,
        body: &'static [ast::Stmt],
    ) -> Check<()> {
        let ParamRange { first, stride, count: Some(count), ty } = self.param_range(&header.iterand)? else {
            return self.fail("a param loop must be defined over a bounded param range");
        };
        if count > MAX_UNROLLED {
            return self.fail(format!("a param loop may have at most {MAX_UNROLLED} iterations, but this has {count}"));
        }
        self.unrolled_loop(
            name,
            header,
            (0..count).map(|at| Value::Param(Param::wrapping(first + at * stride, ty))),
            body,
        )
    }

    /// The indices, if the loop is led by a tuple of types or of mixed types.
    pub(super) fn heterogeneous_rows(&mut self, iterand: &Iterand) -> Check<Option<Vec<Value>>> {
        let is_mixed = |value: &Value| {
            value.ty().members().is_some_and(|members| {
                let holds_references =
                    matches!(value, Value::Tuple(_)) && (value.is_mutable() || !members[0].is_passed_by_value());
                value.is_type() || !value.ty().is_homogeneous_tuple() || holds_references
            })
        };
        if !iterand.values.iter().any(is_mixed) || !iterand.values.iter().all(|value| value.ty().members().is_some()) {
            return Ok(None);
        }
        let size = iterand.values[0].ty().members().unwrap_or_default().len();
        let columns =
            iterand.values.iter().map(|value| self.destructure(value.clone(), size)).collect::<Check<Vec<_>>>()?;
        let row = |at: usize| {
            if iterand.is_zip {
                Value::Tuple(columns.iter().map(|column| column[at].clone()).collect())
            } else {
                columns[0][at].clone()
            }
        };
        Ok(Some((0..size).map(row).collect()))
    }

    pub(super) fn unrolled_loop(
        &mut self,
        name: Option<Symbol>,
        header: &'static ast::LoopHeader,
        indices: impl Iterator<Item = Value>,
        body: &'static [ast::Stmt],
    ) -> Check<()> {
        self.breakable(name, |c, _| {
            for index in indices {
                if c.body.diverged {
                    break;
                }
                c.unrolled += 1;
                if c.unrolled > MAX_UNROLLED_IN_ALL {
                    return c.fail(format!(
                        "the param loops of a program may have at most {MAX_UNROLLED_IN_ALL} iterations in all"
                    ));
                }
                c.nested(|c| c.bind_index(header, index).and_then(|()| c.iteration(|c| c.block(body))))?;
            }
            Ok(())
        })
    }
}

//! Range and domain literals.

use steeple_ir::{BinaryOp, Expr};
use steeple_syntax::ast;

use crate::checker::{Check, Checker};
use crate::types::{Role, Ty};
use crate::value::Value;

impl Checker<'_> {
    pub fn range_expr(
        &mut self,
        low: Option<&'static ast::Expr>,
        high: Option<&'static ast::Expr>,
        open: bool,
    ) -> Check<Value> {
        let mut bounds = self.values(low.into_iter().chain(high))?;
        let index_type = self.range_index_type(&bounds)?;
        let mut ordinal = |c: &mut Self, is_given: bool| -> Check<Expr> {
            if !is_given {
                return Ok(Expr::i64(0));
            }
            let bound = match bounds.remove(0) {
                position if position.ty().aggregate().is_some() => c.member(position, "_index".into())?,
                number if index_type.aggregate().is_some() => number,
                bound => c.convert(bound, index_type)?,
            };
            c.ordinal(bound)
        };
        let (mut first, mut last) = (ordinal(self, low.is_some())?, ordinal(self, high.is_some())?);
        if open {
            (first, last) = self.exclude_high(first, last, index_type);
        }
        let kind = match (low.is_some(), high.is_some()) {
            (true, true) => "both",
            (true, false) => "low",
            (false, true) => "high",
            (false, false) => "neither",
        };
        self.make_range(index_type, kind, first, last)
    }

    /// An unsigned `low..<0` is empty, though one less than zero is the largest value.
    fn exclude_high(&mut self, low: Expr, high: Expr, index_type: Ty) -> (Expr, Expr) {
        let before = |high: Expr| match high.as_int() {
            Some(known) => Expr::i64(known.wrapping_sub(1)),
            None => high.binary(BinaryOp::Sub, Expr::i64(1)),
        };
        if index_type != Ty::UINT {
            return (low, before(high));
        }
        let high = self.snapshot(high);
        let is_empty = high.clone().binary(BinaryOp::Eq, Expr::i64(0));
        (is_empty.clone().select(Expr::i64(1), low), is_empty.select(Expr::i64(0), before(high)))
    }

    fn range_index_type(&mut self, bounds: &[Value]) -> Check<Ty> {
        let is_position = |ty: &Ty| matches!(self.show(*ty).as_str(), "byteIndex" | "codepointIndex");
        if let Some(position) = bounds.iter().map(Value::ty).filter(|ty| ty.aggregate().is_some()).find(is_position) {
            return Ok(position);
        }
        let ty = match bounds {
            [low, high] => self.common_type(low, high)?,
            [only] => Some(only.ty()),
            _ => Some(Ty::INT),
        };
        match ty {
            Some(ty) if ty.is_ordinal() && !bounds.iter().any(Value::is_type) => Ok(ty),
            _ => self.fail("the bounds of a range must be integers, bools or constants of one enum"),
        }
    }

    /// With unit stride; `bounds` names a constant of `boundKind`.
    pub fn make_range(&mut self, index_type: Ty, bounds: &str, low: Expr, high: Expr) -> Check<Value> {
        let bounds = self.library_constant("boundKind", bounds)?;
        let strides = self.library_constant("strideKind", "one")?;
        let ty = self.library_type("range", vec![index_type.into(), bounds, strides])?;
        Ok(self.aggregate_value(ty, vec![low, high])?.into())
    }

    pub fn library_constant(&mut self, enum_name: &str, constant: &str) -> Check<Value> {
        let ty = self.within(crate::checker::PRELUDE, |c| c.identifier(enum_name.into()))?;
        self.member(ty, constant.into())
    }

    pub fn domain_literal(&mut self, members: Vec<Value>) -> Check<Value> {
        self.hook("_domainLiteral", members)
    }

    /// The domain that an array type's or a loop's brackets hold.
    pub fn as_domain(&mut self, value: Value) -> Check<Value> {
        match value.ty().role() {
            _ if value.is_type() => self.fail("an array's domain cannot be a type"),
            Role::Domain | Role::OtherDomain => Ok(value),
            Role::Range => self.domain_literal(vec![value]),
            _ if value.ty().is_array() => Ok(self.domain_of(value)?.into()),
            _ => self
                .fail(format!("an array's domain must be a domain or ranges, but this is {}", self.describe(&value))),
        }
    }
}

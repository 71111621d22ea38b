//! The built-in operators on bools, integers and reals, at run time and on params.

use steeple_ir::{BinaryOp, Expr, Piece, UnaryOp};

use crate::checker::{Check, Checker};
use crate::types::{Ty, TyKind};
use crate::value::{Param, Value};

pub fn binary_op(spelling: &str) -> Option<BinaryOp> {
    Some(match spelling {
        "+" => BinaryOp::Add,
        "-" => BinaryOp::Sub,
        "*" => BinaryOp::Mul,
        "/" => BinaryOp::Div,
        "%" => BinaryOp::Rem,
        "&" => BinaryOp::And,
        "|" => BinaryOp::Or,
        "^" => BinaryOp::Xor,
        "<<" => BinaryOp::Shl,
        ">>" => BinaryOp::Shr,
        "==" => BinaryOp::Eq,
        "!=" => BinaryOp::Ne,
        "<" => BinaryOp::Lt,
        "<=" => BinaryOp::Le,
        ">" => BinaryOp::Gt,
        ">=" => BinaryOp::Ge,
        _ => return None,
    })
}

/// The type in which two scalars are combined: what overload resolution would pick among the operators of each width.
pub fn arithmetic_type(first: &Value, second: &Value) -> Option<Ty> {
    use TyKind::*;
    let (a, b) = (first.ty(), second.ty());
    let narrows = |wide: &Value, narrow: &Value| {
        wide.param().is_some_and(|param| param.fits(narrow.ty()))
            && (wide.ty().bits() > narrow.ty().bits() || narrow.param().is_none() && matches!(wide.ty().kind(), Int(_)))
    };
    Some(match (a.kind(), b.kind()) {
        _ if a == b => a,
        (Bool, Int(_) | Uint(_)) => b,
        (Int(_) | Uint(_), Bool) => a,
        (Bool, _) | (_, Bool) => return None,
        _ if narrows(first, second) => b,
        _ if narrows(second, first) => a,
        (Real(_), Real(_)) => Ty::REAL,
        (Real(_), _) => a,
        (_, Real(_)) => b,
        (Int(x), Int(y)) => Ty::new(Int(x.max(y))),
        (Uint(x), Uint(y)) => Ty::new(Uint(x.max(y))),
        (Int(signed), Uint(unsigned)) | (Uint(unsigned), Int(signed)) => {
            Ty::new(if signed > unsigned { Int(signed) } else { Uint(unsigned) })
        }
        _ => return None,
    })
}

/// As `arithmetic_type`, for an operator: one param does not narrow to another.
fn operation_type(first: &Value, second: &Value) -> Option<Ty> {
    let variable = |value: &Value| Value::rvalue(Expr::zero(steeple_ir::Type::VOID), value.ty());
    match (first.param(), second.param()) {
        (Some(_), Some(_)) => arithmetic_type(&variable(first), &variable(second)),
        _ => arithmetic_type(first, second),
    }
}

pub fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> bool {
    match op {
        BinaryOp::Eq => a == b,
        BinaryOp::Ne => a != b,
        BinaryOp::Lt => a < b,
        BinaryOp::Le => a <= b,
        BinaryOp::Gt => a > b,
        _ => a >= b,
    }
}

impl Checker<'_> {
    pub fn arithmetic_unary(&mut self, op: &str, value: &Value) -> Check<Option<Value>> {
        let ty = value.ty();
        let is_fractional = matches!(ty.kind(), TyKind::Real(_) | TyKind::Imag(_));
        let (operation, value) = match op {
            "+" | "-" if ty == Ty::BOOL => {
                let number = self.numeric_cast(value.clone(), Ty::INT)?;
                return self.arithmetic_unary(op, &number);
            }
            "+" if ty.is_integral() || is_fractional => return Ok(Some(value.clone())),
            "-" if matches!(ty.kind(), TyKind::Int(_)) || is_fractional => (UnaryOp::Negate, value.clone()),
            "-" if ty.is_integral() => {
                return self.fail(format!("illegal use of '-' on operand of type {}", self.show(ty)));
            }
            "~" if ty.is_integral() => (UnaryOp::Not, value.clone()),
            "!" if ty.is_integral()
                || matches!(ty.kind(), TyKind::Bool | TyKind::Class(_) | TyKind::Pointer { .. }) =>
            {
                (UnaryOp::Not, self.truth(value.clone())?)
            }
            _ => return Ok(None),
        };
        let ty = value.ty();
        let Some(param) = value.param() else {
            return Ok(Some(Value::rvalue(self.operand(value)?.expr.unary(operation), ty)));
        };
        Ok(Some(Value::Param(match (param.int(), op) {
            (Some(integer), "-") => Param::wrapping(-integer, ty),
            (Some(integer), "~") => Param::wrapping(!integer, ty),
            (Some(integer), _) => Param::wrapping((integer == 0).into(), ty),
            (None, _) => Param::rounded(-param.real().unwrap_or_default(), ty),
        })))
    }

    /// `None` if the operator is not built in for these two scalars.
    pub fn arithmetic_binary(&mut self, op: BinaryOp, left: &Value, right: &Value) -> Check<Option<Value>> {
        use BinaryOp::*;
        let is_shift = matches!(op, Shl | Shr);
        let ty = match if is_shift { Some(left.ty()) } else { operation_type(left, right) } {
            Some(Ty::BOOL) if !op.is_comparison() && !matches!(op, And | Or | Xor | Min | Max) => Ty::INT,
            Some(ty) => ty,
            None => return Ok(None),
        };
        if ty.is_real() && matches!(op, And | Or | Xor | Shl | Shr) || is_shift && right.ty().is_real() {
            return Ok(None);
        }
        if op.is_comparison()
            && let Some(result) = self.compare_mixed_signs(op, left, right, ty)?
        {
            return Ok(Some(result));
        }
        let left = self.numeric_cast(left.clone(), ty)?;
        let right = self.numeric_cast(right.clone(), if is_shift { Ty::INT } else { ty })?;
        if matches!(op, Div | Rem) && ty.is_integral() && right.param_int() == Some(0) {
            return self.fail(if op == Div {
                "Attempt to divide by zero"
            } else {
                "Attempt to compute a modulus by zero"
            });
        }
        if is_shift
            && !self.is_library(self.span)
            && right.param_int().is_some_and(|count| !(0..ty.bits().map_or(64, i128::from)).contains(&count))
            && left.param().is_some()
        {
            return self.fail(format!("cannot shift a value of type '{}' by this many bits", self.show(ty)));
        }
        if let (Some(left), Some(right)) = (left.param(), right.param()) {
            return Ok(Some(Value::Param(fold(op, left, right))));
        }
        let is_known = right.param().is_some();
        let (left, mut right) = (self.operand(left)?.expr, self.operand(right)?.expr);
        if matches!(op, Div | Rem) && ty.is_integral() && !is_known && self.options.checks.div_by_zero {
            right = self.snapshot(right);
            let message = if op == Div { "Attempt to divide by zero" } else { "Attempt to compute a modulus by zero" };
            self.halt_unless(right.clone().binary(Ne, Expr::int(0, right.ty)), message);
        }
        if is_shift && !is_known && self.options.checks.bounds && !self.is_library(self.span) {
            right = self.snapshot(right);
            let bits = Expr::int(ty.bits().map_or(64, i64::from), steeple_ir::Type::U64);
            let message = vec![
                Piece::Literal(format!("halt reached - Cannot bitshift {} by ", self.show(ty))),
                Piece::Scalar(right.clone()),
                Piece::Literal(" bits".into()),
            ];
            self.halt_with_unless(right.clone().cast(steeple_ir::Type::U64).binary(Lt, bits), message);
        }
        Ok(Some(Value::rvalue(left.binary(op, right), if op.is_comparison() { Ty::BOOL } else { ty })))
    }

    /// A signed and an unsigned integer compare by their true values.
    fn compare_mixed_signs(&mut self, op: BinaryOp, left: &Value, right: &Value, common: Ty) -> Check<Option<Value>> {
        let may_be_negative = |value: &Value| {
            matches!(value.ty().kind(), TyKind::Int(_)) && value.param_int().is_none_or(|known| known < 0)
        };
        if !matches!(common.kind(), TyKind::Uint(_)) || !(may_be_negative(left) || may_be_negative(right)) {
            return Ok(None);
        }
        if let (Some(left), Some(right)) = (left.param_int(), right.param_int()) {
            return Ok(Some(Value::bool(compare(op, left, right))));
        }
        let signed_is_left = may_be_negative(left);
        let (left, right) = (self.ordinal(left.clone())?, self.ordinal(right.clone())?);
        let (left, right) = (self.snapshot(left), self.snapshot(right));
        let is_negative = if signed_is_left { left.clone() } else { right.clone() }.binary(BinaryOp::Lt, Expr::i64(0));
        let if_negative = if signed_is_left { compare(op, -1, 0) } else { compare(op, 0, -1) };
        let unsigned = left.cast(steeple_ir::Type::U64).binary(op, right.cast(steeple_ir::Type::U64));
        Ok(Some(Value::rvalue(is_negative.select(Expr::bool(if_negative), unsigned), Ty::BOOL)))
    }

    pub fn param_power(&mut self, base: &Value, exponent: &Value) -> Check<Option<Value>> {
        let (Some(a), Some(b), Some(ty)) = (base.param(), exponent.param(), operation_type(base, exponent)) else {
            return Ok(None);
        };
        Ok(Some(Value::Param(match (a.int(), b.int()) {
            (Some(0), Some(..0)) => return self.fail("0 cannot be raised to a negative power"),
            (Some(a), Some(b @ ..0)) => Param::wrapping(if a.abs() == 1 { a.pow((b & 1) as u32) } else { 0 }, ty),
            (Some(a), Some(b)) => {
                let (low, high) = (b as u32, (b >> 32) as u32);
                Param::wrapping(
                    a.wrapping_pow(low).wrapping_mul(a.wrapping_pow(1 << 16).wrapping_pow(1 << 16).wrapping_pow(high)),
                    ty,
                )
            }
            _ => Param::rounded(a.real().unwrap_or_default().powf(b.real().unwrap_or_default()), ty),
        })))
    }
}

fn fold(op: BinaryOp, left: Param, right: Param) -> Param {
    use BinaryOp::*;
    let ty = left.ty;
    if let (Some(a), Some(b)) = (left.int(), right.int()) {
        let shift = (b as u32) % u32::from(ty.bits().unwrap_or(64));
        let value = match op {
            Add => a + b,
            Sub => a - b,
            Mul => a.wrapping_mul(b),
            Div => a / b,
            Rem => a % b,
            And => a & b,
            Or => a | b,
            Xor => a ^ b,
            Shl => a << shift,
            Shr => a >> shift,
            Min => a.min(b),
            Max => a.max(b),
            _ => return Param::wrapping(compare(op, a, b).into(), Ty::BOOL),
        };
        return Param::wrapping(value, ty);
    }
    let (a, b) = (left.real().unwrap_or_default(), right.real().unwrap_or_default());
    let value = match op {
        Add => a + b,
        Sub => a - b,
        Mul => a * b,
        Div => a / b,
        Rem => a % b,
        Min | Max if a.is_nan() || b.is_nan() => f64::NAN,
        Min => a.min(b),
        Max => a.max(b),
        _ => return Param::wrapping(compare(op, a, b).into(), Ty::BOOL),
    };
    Param::rounded(value, ty)
}

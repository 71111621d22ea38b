//! Constant folding and algebraic identities, for one node whose operands are already folded.

use steeple_ir::visit::Node;
use steeple_ir::{BinaryOp, Expr, ExprKind, Place, PlaceKind, Type, TypeKind, Types, UnaryOp};

use super::may_halt;

/// Returns whether the place changed.
pub fn place(types: &Types, place: &mut Place) -> bool {
    *place = match &mut place.kind {
        PlaceKind::Deref(pointer @ Expr { kind: ExprKind::Address(_), .. }) => take(pointer).deref(types),
        PlaceKind::Index(base, Expr { kind: ExprKind::Int(index), .. }) => match types.kind(base.ty) {
            TypeKind::Array { len, .. } if (0..i64::from(len)).contains(index) => {
                (**base).clone().member(types, *index as u32)
            }
            _ => return false,
        },
        _ => return false,
    };
    true
}

/// Returns whether the expression changed.
pub fn expr(types: &Types, expr: &mut Expr) -> bool {
    let mut changed = false;
    while let Some(simpler) = step(types, expr) {
        *expr = simpler;
        changed = true;
    }
    changed
}

/// A member of a value whose other members cannot halt.
pub fn member(types: &Types, value: Expr, index: u32) -> Expr {
    match value.kind {
        ExprKind::Zero => Expr::zero(types.member(value.ty, index)),
        _ => value.member(types, index),
    }
}

fn take(expr: &mut Expr) -> Expr {
    std::mem::replace(expr, Expr::zero(Type::VOID))
}

/// May take parts out of `expr`, but only if it returns a replacement.
fn step(types: &Types, expr: &mut Expr) -> Option<Expr> {
    let ty = expr.ty;
    match &mut expr.kind {
        ExprKind::Zero => constant(types, 0, ty),
        ExprKind::Address(place) => match &mut place.kind {
            PlaceKind::Deref(pointer) if pointer.ty == ty => Some(take(pointer)),
            _ => None,
        },
        ExprKind::Unary(op, operand) => unary(types, *op, operand),
        ExprKind::Binary(op, left, right) => {
            binary(types, *op, left, right, ty).or_else(|| identity(types, *op, left, right))
        }
        ExprKind::Cast(operand) => cast(types, operand, ty),
        ExprKind::Select(condition, then, otherwise) => {
            Some(take(if condition.as_int()? != 0 { then } else { otherwise }))
        }
        ExprKind::Member(whole, index) => {
            let folds = match whole.kind {
                ExprKind::Load(_) | ExprKind::Zero => true,
                ExprKind::Aggregate(_) => !may_halt(Node::Expr(whole)),
                _ => false,
            };
            folds.then(|| member(types, take(whole), *index))
        }
        _ => None,
    }
}

/// The mathematical value of an integer or bool constant.
fn integer(types: &Types, expr: &Expr) -> Option<i128> {
    let bits = expr.as_int()?;
    let is_unsigned = matches!(types.kind(expr.ty), TypeKind::Int { signed: false, .. });
    Some(if is_unsigned { (bits as u64).into() } else { bits.into() })
}

fn real(expr: &Expr) -> Option<f64> {
    match expr.kind {
        ExprKind::Real(bits) => Some(f64::from_bits(bits)),
        _ => None,
    }
}

/// An integer converted to a bool, an integer type (wrapping) or a real type.
fn constant(types: &Types, value: i128, ty: Type) -> Option<Expr> {
    Some(match types.kind(ty) {
        TypeKind::Bool => Expr::bool(value != 0),
        TypeKind::Int { bits, signed } => {
            let (value, spare) = (value as i64, 64 - bits);
            Expr::int(if signed { value << spare >> spare } else { ((value as u64) << spare >> spare) as i64 }, ty)
        }
        TypeKind::Real { bits: 32 } => real_constant((value as f32).into(), ty),
        TypeKind::Real { .. } => real_constant(value as f64, ty),
        _ => return None,
    })
}

/// Rounding an `f64` sum, product or quotient of two `f32`s again gives the correctly rounded `f32`.
fn real_constant(value: f64, ty: Type) -> Expr {
    let rounded = if ty == Type::F32 { (value as f32).into() } else { value };
    Expr::new(ExprKind::Real(rounded.to_bits()), ty)
}

fn unary(types: &Types, op: UnaryOp, operand: &mut Expr) -> Option<Expr> {
    let ty = operand.ty;
    match (op, &mut operand.kind) {
        (UnaryOp::Not, ExprKind::Int(value)) if ty == Type::BOOL => Some(Expr::bool(*value == 0)),
        (UnaryOp::Not, ExprKind::Int(value)) => constant(types, (!*value).into(), ty),
        (UnaryOp::Not, ExprKind::Unary(UnaryOp::Not, inner)) => Some(take(inner)),
        (UnaryOp::Negate, ExprKind::Int(value)) => constant(types, -i128::from(*value), ty),
        (UnaryOp::Negate, ExprKind::Real(bits)) => Some(real_constant(-f64::from_bits(*bits), ty)),
        _ => None,
    }
}

fn compare<T: PartialOrd>(op: BinaryOp, a: T, b: T) -> Option<Expr> {
    Some(Expr::bool(match op {
        BinaryOp::Eq => a == b,
        BinaryOp::Ne => a != b,
        BinaryOp::Lt => a < b,
        BinaryOp::Le => a <= b,
        BinaryOp::Gt => a > b,
        BinaryOp::Ge => a >= b,
        _ => return None,
    }))
}

/// An operation on two constants.
fn binary(types: &Types, op: BinaryOp, left: &Expr, right: &Expr, ty: Type) -> Option<Expr> {
    if let (ExprKind::Zero, ExprKind::Zero) = (&left.kind, &right.kind) {
        return compare(op, 0, 0);
    }
    if let (Some(a), Some(b)) = (real(left), real(right)) {
        let value = match op {
            BinaryOp::Add => a + b,
            BinaryOp::Sub => a - b,
            BinaryOp::Mul => a * b,
            BinaryOp::Div => a / b,
            _ => return compare(op, a, b),
        };
        return Some(real_constant(value, ty));
    }
    let (a, b) = (integer(types, left)?, integer(types, right)?);
    let count = || b.rem_euclid(8 * i128::from(types.size(ty)));
    let value = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b)?,
        BinaryOp::Rem => a.checked_rem(b)?,
        BinaryOp::And => a & b,
        BinaryOp::Or => a | b,
        BinaryOp::Xor => a ^ b,
        BinaryOp::Shl => a << count(),
        BinaryOp::Shr => a >> count(),
        BinaryOp::Min => a.min(b),
        BinaryOp::Max => a.max(b),
        _ => return compare(op, a, b),
    };
    constant(types, value, ty)
}

/// An operation with one integer or bool constant, which is moved to the right where it can be.
fn identity(types: &Types, op: BinaryOp, left: &mut Expr, right: &mut Expr) -> Option<Expr> {
    use BinaryOp::{Add, And, Div, Mul, Offset, Or, Shl, Shr, Sub, Xor};
    let ty = left.ty;
    let Some(value) = integer(types, right) else {
        let swaps = left.as_int().is_some() && matches!(op, Add | Mul | And | Or | Xor);
        return swaps.then(|| take(right).binary(op, take(left)));
    };
    match (op, value) {
        (Add | Sub | Or | Xor | Shl | Shr | Offset, 0) | (Mul | Div, 1) => Some(take(left)),
        (And, 1) if ty == Type::BOOL => Some(take(left)),
        (Or, 1) if ty == Type::BOOL => (!may_halt(Node::Expr(left))).then(|| take(right)),
        (Mul | And, 0) => (!may_halt(Node::Expr(left))).then(|| take(right)),
        (Sub, _) => constant(types, -value, ty).map(|negated| take(left).binary(Add, negated)),
        (Add | Mul, _) => match &mut left.kind {
            ExprKind::Binary(inner, operand, first) if *inner == op => {
                binary(types, op, first, right, ty).map(|both| take(operand).binary(op, both))
            }
            _ => None,
        },
        _ => None,
    }
}

fn cast(types: &Types, operand: &mut Expr, ty: Type) -> Option<Expr> {
    let is_pointer = types.pointee(ty).is_some();
    match &operand.kind {
        _ if operand.ty == ty => Some(take(operand)),
        ExprKind::Int(_) => constant(types, integer(types, operand)?, ty),
        ExprKind::Real(bits) if matches!(types.kind(ty), TypeKind::Real { .. }) => {
            Some(real_constant(f64::from_bits(*bits), ty))
        }
        ExprKind::Zero if is_pointer => Some(Expr::zero(ty)),
        ExprKind::Address(place) if types.pointee(ty) == Some(place.ty) => Some(Expr { ty, ..take(operand) }),
        _ => None,
    }
}

//! Implicit conversions.

use steeple_ir::{Expr, Type};

use super::{ClassType, Management, Role, Ty, TyKind};
use crate::checker::{Check, Checker};
use crate::value::{Constant, Operand, Param, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conversion {
    Exact,
    /// A param that fits a smaller type.
    Narrowing,
    Implicit,
    /// A negative param that becomes unsigned.
    Wrapping,
}

/// The ordinals of `strideKind`.
const STRIDE_ONE: i128 = 0;
const STRIDE_NEGATIVE_ONE: i128 = 1;
const STRIDE_POSITIVE: i128 = 2;
const STRIDE_NEGATIVE: i128 = 3;
const STRIDE_ANY: i128 = 4;

impl Ty {
    /// For a range or a rectangular domain.
    pub fn has_unit_stride(self) -> bool {
        self.param_arg(2) == Some(STRIDE_ONE)
    }
}

impl Param {
    pub fn fits(self, ty: Ty) -> bool {
        match (self.value, self.ty.kind(), ty.kind()) {
            (Constant::Int(value), _, _) => {
                self.ty.is_integral() && ty.is_integral() && Param::wrapping(value, ty).int() == Some(value)
            }
            (Constant::Real(bits), TyKind::Real(_), TyKind::Real(_))
            | (Constant::Real(bits), TyKind::Imag(_), TyKind::Imag(_)) => {
                let value = f64::from_bits(bits);
                (value as f32).is_finite() == value.is_finite() && (value as f32 == 0.0) == (value == 0.0)
            }
            (Constant::Real(_) | Constant::Complex(..), _, _) => ty.role() == Role::Complex,
            _ => false,
        }
    }
}

impl Checker<'_> {
    /// How `value` converts to the concrete type `to`, if it does.
    pub fn conversion(&mut self, value: &Value, to: Ty) -> Check<Option<Conversion>> {
        let from = value.ty();
        if from == to {
            return Ok(Some(Conversion::Exact));
        }
        if let (Value::Tuple(members), Some(targets)) = (value, to.members()) {
            if members.len() != targets.len() {
                return Ok(None);
            }
            let conversions = members.iter().zip(targets).map(|(member, to)| self.conversion(member, *to));
            return Ok(conversions.collect::<Check<Option<Vec<_>>>>()?.and_then(|all| all.into_iter().max()));
        }
        if self.converts(from, to)? {
            let wraps = matches!(to.kind(), TyKind::Uint(_)) && value.param_int().is_some_and(|value| value < 0);
            return Ok(Some(if wraps { Conversion::Wrapping } else { Conversion::Implicit }));
        }
        let is_c_string = from.is_text()
            && matches!(to.kind(), TyKind::Pointer { pointee, is_const: true } if pointee.bits() == Some(8));
        Ok(value.param().filter(|param| param.fits(to) || is_c_string).map(|_| Conversion::Narrowing))
    }

    /// Whether every value of type `from` converts to `to`.
    pub fn converts(&mut self, from: Ty, to: Ty) -> Check<bool> {
        use TyKind::*;
        Ok(match (from.kind(), to.kind()) {
            _ if from == to => true,
            _ if let Some(indices) = from.local_domain() => self.converts(indices, to)?,
            (Bool, Int(_) | Uint(_)) | (Int(_) | Uint(_), Real(_)) => true,
            (Int(from), Int(to) | Uint(to))
            | (Uint(from), Uint(to))
            | (Real(from), Real(to))
            | (Imag(from), Imag(to)) => from <= to,
            (Uint(from), Int(to)) => from < to,
            (Int(_) | Uint(_), _) if to.role() == Role::Complex => true,
            (Real(bits) | Imag(bits), _) if to.role() == Role::Complex => Some(bits * 2) <= to.bits(),
            (Nil, Class(_)) => to.is_nilable(),
            (Nil, Pointer { .. } | Signature(_)) => true,
            (Procedure(id), Signature(_)) => self.signature_of(id)? == Some(to),
            (Class(from), Class(to)) => {
                (to.management == from.management || to.management == Some(Management::Borrowed))
                    && self.is_class_subtype(from, to)?
            }
            (Pointer { pointee: from, is_const: was_const }, Pointer { pointee: to, is_const }) => {
                (from == to || to == Ty::VOID) && (is_const || !was_const)
            }
            (Tuple(from), Tuple(to)) if from.len() == to.len() => {
                let each = from.iter().zip(to).map(|(from, to)| self.converts(*from, *to));
                each.collect::<Check<Vec<_>>>()?.into_iter().all(|converts| converts)
            }
            (Record(record), Pointer { pointee, .. }) => {
                self.aggregates[record.decl].ast.name.symbol == "c_array"
                    && [from.type_arg(0), Some(Ty::VOID)].contains(&Some(pointee))
            }
            (Record(source), Record(target)) if source.decl == target.decl => match source.role {
                Role::Complex => from.bits() < to.bits(),
                Role::Range => from.param_arg(1) == to.param_arg(1) && self.index_sets_convert(from, to, 0)?,
                Role::Domain => from.param_arg(0) == to.param_arg(0) && self.index_sets_convert(from, to, 1)?,
                _ => false,
            },
            _ => false,
        })
    }

    fn index_sets_convert(&mut self, from: Ty, to: Ty, index_type_at: usize) -> Check<bool> {
        let (Some(from_index), Some(to_index)) = (from.type_arg(index_type_at), to.type_arg(index_type_at)) else {
            return Ok(false);
        };
        let strides_fit = match (from.param_arg(2), to.param_arg(2)) {
            (_, Some(STRIDE_ANY)) => true,
            (Some(STRIDE_ONE), Some(STRIDE_POSITIVE)) | (Some(STRIDE_NEGATIVE_ONE), Some(STRIDE_NEGATIVE)) => true,
            (from, to) => from == to,
        };
        Ok(strides_fit && self.converts(from_index, to_index)?)
    }

    /// By inheritance and nilability, whatever the management.
    pub fn is_class_subtype(&mut self, from: ClassType, to: ClassType) -> Check<bool> {
        let inherits = match (from.class, to.class) {
            (Some(class), Some(ancestor)) => self.ancestor_matching(class, ancestor)?.is_some(),
            (_, ancestor) => ancestor.is_none(),
        };
        Ok(inherits && (from.nilable != Some(true) || to.nilable != Some(false)))
    }

    pub fn convert(&mut self, value: Value, to: Ty) -> Check<Value> {
        let from = value.ty();
        if value.is_type() || self.conversion(&value, to)?.is_none() {
            return self.fail(format!("cannot convert {} to '{}'", self.describe(&value), self.show(to)));
        }
        if from == to {
            return Ok(value);
        }
        if let Some(targets) = to.members() {
            let members = self.tuple_members(value)?.into_iter().zip(targets);
            return Ok(Value::Tuple(members.map(|(member, to)| self.convert(member, *to)).collect::<Check<_>>()?));
        }
        match to.kind() {
            TyKind::Class(_) if from == Ty::NIL => {
                let nil = Operand::rvalue(Expr::zero(self.object_type()), to);
                Ok(self.temporary(nil)?.into())
            }
            TyKind::Class(class) => {
                let operand = self.operand(value)?;
                let keeps_ownership = from.management() == class.management;
                let lender = self.lender_of_object(&operand);
                let operand = if keeps_ownership { operand } else { operand.borrowed().read_only().lent_by(lender) };
                Ok(Operand { ty: to, ..operand }.into())
            }
            TyKind::Signature(_) => Ok(match from.kind() {
                TyKind::Procedure(id) => self.procedure_number(id, to),
                _ => Value::rvalue(Expr::int(0, Type::I32), to),
            }),
            TyKind::Pointer { .. } => {
                let pointer = match value.param().map(|param| param.value) {
                    Some(Constant::Text(bytes)) => self.byte_pointer(bytes),
                    Some(_) => Expr::zero(Type::RAW),
                    None => {
                        let operand = self.operand(value)?;
                        if from.aggregate().is_some() { self.address_of(&operand) } else { operand.expr }
                    }
                };
                Ok(Value::rvalue(pointer.cast(self.lower(to)?), to))
            }
            TyKind::Record(record) if record.role == Role::Complex => self.make_complex(value, to),
            TyKind::Record(_) if from.local_domain().is_some() => {
                self.member(value, "_indices".into()).and_then(|indices| self.convert(indices, to))
            }
            TyKind::Record(_) => {
                let converted = self.own_as(value, &to.into())?;
                Ok(self.temporary(converted)?.into())
            }
            _ => self.numeric_cast(value, to),
        }
    }

    fn make_complex(&mut self, value: Value, to: Ty) -> Check<Value> {
        if let Some((re, im)) = value.param().and_then(Param::complex) {
            return Ok(Value::Param(Param { value: Constant::Complex(re.to_bits(), im.to_bits()), ty: to }));
        }
        let part = if to.bits() == Some(64) { Type::F32 } else { Type::F64 };
        let source = self.operand(value)?;
        let (re, im) = match source.ty.kind() {
            TyKind::Record(_) => (self.member_of(source.expr.clone(), 0), self.member_of(source.expr, 1)),
            TyKind::Imag(_) => (Expr::zero(part), source.expr),
            _ => (source.expr, Expr::zero(part)),
        };
        Ok(self.aggregate_value(to, vec![re.cast(part), im.cast(part)])?.into())
    }

    /// Between bools, integers, reals and imaginaries.
    pub fn numeric_cast(&mut self, value: Value, to: Ty) -> Check<Value> {
        let Some(param) = value.param() else {
            let expr = self.operand(value)?.expr;
            return Ok(Value::rvalue(expr.cast(self.lower(to)?), to));
        };
        let real = param.real().unwrap_or_default();
        Ok(Value::Param(match (param.int(), to.kind()) {
            (Some(integer), TyKind::Real(32) | TyKind::Imag(32)) => Param::rounded(f64::from(integer as f32), to),
            (_, TyKind::Real(_) | TyKind::Imag(_)) => Param::rounded(real, to),
            (Some(integer), _) => Param::wrapping(integer, to),
            (None, TyKind::Bool) => Param::wrapping((real != 0.0).into(), to),
            (None, TyKind::Uint(bits)) => Param::wrapping((real as i128).clamp(0, (1 << bits) - 1), to),
            (None, _) => {
                let limit = 1 << (to.bits().unwrap_or(64) - 1);
                Param::wrapping((real as i128).clamp(-limit, limit - 1), to)
            }
        }))
    }

    /// The type that both of two values convert to, as for the branches of a conditional.
    pub fn common_type(&mut self, first: &Value, second: &Value) -> Check<Option<Ty>> {
        let (a, b) = (first.ty(), second.ty());
        if a.is_arithmetic() && b.is_arithmetic() && a != b {
            return Ok(crate::exprs::arithmetic_type(first, second));
        }
        if self.conversion(second, a)?.is_some() {
            return Ok(Some(a));
        }
        if self.conversion(first, b)?.is_some() {
            return Ok(Some(b));
        }
        let Some(mut class) = a.class().or(b.class()) else { return Ok(None) };
        class.nilable = Some([a, b].iter().any(|ty| ty.is_nilable() || *ty == Ty::NIL));
        while let Some(current) = class.class {
            if self.converts(a, class.into())? && self.converts(b, class.into())? {
                return Ok(Some(class.into()));
            }
            class.class = self.parent_of(current)?;
        }
        Ok(None)
    }
}

//! What an expression evaluates to while it is checked.

use std::rc::Rc;

use steeple_ir::{Expr, ExprKind, Local, Place};
use steeple_syntax::Symbol;

use crate::loops::Lazy;
use crate::names::ScopeId;
use crate::types::{Ty, TyKind};

#[derive(Clone)]
pub enum Value {
    Param(Param),
    /// An array type carries its domain, then those of its element type.
    Type(Ty, Vec<Operand>),
    Data(Operand),
    /// A tuple that is not stored yet: varargs, a zip's index, or a tuple expression. Its members keep their
    /// identity, so it can hold references and params.
    Tuple(Rc<[Value]>),
    /// A promotion or loop expression that has not run yet.
    Lazy(Rc<Lazy>),
    Module(ScopeId),
    /// A variable that the `out` argument at this span initialises.
    Unset(steeple_syntax::Span),
}

/// A value that exists at run time.
#[derive(Clone)]
pub struct Operand {
    pub ty: Ty,
    /// A `Load` if the value has a place.
    pub expr: Expr,
    pub access: Access,
    /// The temporary or expiring variable that owns it, so that it can be moved rather than copied.
    pub owner: Option<Local>,
    /// The variable whose end frees it or, for a borrow, its object; `None` if that is not known.
    pub lender: Option<Local>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    Mutable,
    /// May change, but not through this reference.
    ReadOnly,
    /// A constant or a temporary.
    Frozen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Param {
    pub value: Constant,
    pub ty: Ty,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// Also a bool, and an enum's ordinal.
    Int(i128),
    /// The bits of an `f64`.
    Real(u64),
    Complex(u64, u64),
    Text(&'static [u8]),
    /// `nil`, `none`, a procedure, or the result of a procedure that returns nothing.
    Unit,
}

/// A type or param that a generic type is instantiated with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Static {
    Type(Ty),
    Param(Param),
}

/// An argument of a call.
#[derive(Clone)]
pub struct Actual {
    pub name: Option<Symbol>,
    pub value: Value,
}

impl Param {
    pub fn int(self) -> Option<i128> {
        match self.value {
            Constant::Int(value) => Some(value),
            _ => None,
        }
    }

    pub fn real(self) -> Option<f64> {
        match self.value {
            Constant::Int(value) => Some(value as f64),
            Constant::Real(bits) => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    /// Any number, as its real and imaginary parts.
    pub fn complex(self) -> Option<(f64, f64)> {
        match (self.value, self.ty.kind()) {
            (Constant::Complex(re, im), _) => Some((f64::from_bits(re), f64::from_bits(im))),
            (_, TyKind::Imag(_)) => Some((0.0, self.real()?)),
            _ => Some((self.real().filter(|_| self.ty.bits().is_some())?, 0.0)),
        }
    }

    /// `value` wrapped into the range of `ty`.
    pub fn wrapping(value: i128, ty: Ty) -> Param {
        let value = match ty.kind() {
            TyKind::Int(bits) => value << (128 - bits) >> (128 - bits),
            TyKind::Uint(bits) => value & ((1 << bits) - 1),
            TyKind::Bool => i128::from(value != 0),
            _ => value,
        };
        Param { value: Constant::Int(value), ty }
    }

    /// `value` rounded to the width of `ty`.
    pub fn rounded(value: f64, ty: Ty) -> Param {
        let value = if ty.bits() == Some(32) { f64::from(value as f32) } else { value };
        Param { value: Constant::Real(value.to_bits()), ty }
    }
}

impl Operand {
    pub fn rvalue(expr: Expr, ty: Ty) -> Operand {
        Operand { ty, expr, access: Access::Frozen, owner: None, lender: None }
    }

    pub fn at(place: Place, ty: Ty, access: Access) -> Operand {
        Operand { ty, expr: place.load(), access, owner: None, lender: None }
    }

    pub fn place(&self) -> Option<&Place> {
        match &self.expr.kind {
            ExprKind::Load(place) => Some(place),
            _ => None,
        }
    }

    pub fn borrowed(self) -> Operand {
        Operand { owner: None, ..self }
    }

    pub fn lent_by(self, lender: Option<Local>) -> Operand {
        Operand { lender, ..self }
    }

    pub fn with_access(self, access: Access) -> Operand {
        Operand { access, ..self }
    }

    pub fn read_only(self) -> Operand {
        if self.access == Access::Mutable { self.with_access(Access::ReadOnly) } else { self }
    }
}

impl Value {
    pub const VOID: Value = Value::unit(Ty::VOID);

    pub const fn unit(ty: Ty) -> Value {
        Value::Param(Param { value: Constant::Unit, ty })
    }

    pub fn bool(value: bool) -> Value {
        Value::Param(Param::wrapping(value.into(), Ty::BOOL))
    }

    pub fn int(value: impl TryInto<i128>) -> Value {
        Value::Param(Param::wrapping(value.try_into().unwrap_or_default(), Ty::INT))
    }

    pub fn rvalue(expr: Expr, ty: Ty) -> Value {
        Operand::rvalue(expr, ty).into()
    }

    pub fn ty(&self) -> Ty {
        match self {
            Value::Param(param) => param.ty,
            Value::Type(ty, _) => *ty,
            Value::Data(operand) => operand.ty,
            Value::Tuple(members) => Ty::tuple(members.iter().map(Value::ty).collect()),
            Value::Lazy(lazy) => Ty::new(TyKind::Lazy(lazy.element)),
            Value::Module(_) | Value::Unset(_) => Ty::VOID,
        }
    }

    pub fn is_type(&self) -> bool {
        matches!(self, Value::Type(..))
    }

    /// Those that a type carries.
    pub fn domains(&self) -> &[Operand] {
        if let Value::Type(_, domains) = self { domains } else { &[] }
    }

    pub fn param(&self) -> Option<Param> {
        match self {
            Value::Param(param) => Some(*param),
            _ => None,
        }
    }

    pub fn param_int(&self) -> Option<i128> {
        self.param()?.int()
    }

    pub fn param_text(&self) -> Option<&'static str> {
        match self.param()?.value {
            Constant::Text(bytes) => str::from_utf8(bytes).ok(),
            _ => None,
        }
    }

    pub fn as_static(&self) -> Option<Static> {
        match self {
            Value::Param(param) => Some(Static::Param(*param)),
            Value::Type(ty, _) => Some(Static::Type(*ty)),
            _ => None,
        }
    }

    /// Nothing about it is left for run time.
    pub fn is_static(&self) -> bool {
        match self {
            Value::Param(_) | Value::Module(_) => true,
            Value::Type(_, domains) => domains.is_empty(),
            Value::Tuple(members) => members.iter().all(Value::is_static),
            Value::Data(_) | Value::Lazy(_) | Value::Unset(_) => false,
        }
    }

    pub fn is_mutable(&self) -> bool {
        match self {
            Value::Data(operand) => operand.access == Access::Mutable,
            Value::Tuple(members) => members.iter().all(Value::is_mutable),
            _ => false,
        }
    }

    pub fn map_operands(self, change: &mut dyn FnMut(Operand) -> Operand) -> Value {
        match self {
            Value::Data(operand) => Value::Data(change(operand)),
            Value::Type(ty, domains) => Value::Type(ty, domains.into_iter().map(change).collect()),
            Value::Tuple(members) => Value::Tuple(members.iter().map(|m| m.clone().map_operands(change)).collect()),
            other => other,
        }
    }

    /// The same value, safe to use more than once.
    pub fn borrowed(self) -> Value {
        self.map_operands(&mut Operand::borrowed)
    }
}

impl From<Operand> for Value {
    fn from(operand: Operand) -> Value {
        Value::Data(operand)
    }
}

impl From<Ty> for Value {
    fn from(ty: Ty) -> Value {
        Value::Type(ty, Vec::new())
    }
}

impl From<Static> for Value {
    fn from(value: Static) -> Value {
        match value {
            Static::Type(ty) => ty.into(),
            Static::Param(param) => Value::Param(param),
        }
    }
}

impl From<Value> for Actual {
    fn from(value: Value) -> Actual {
        Actual { name: None, value }
    }
}

pub fn positional(values: impl IntoIterator<Item = Value>) -> Vec<Actual> {
    values.into_iter().map(Actual::from).collect()
}

//! From Chapel's types and params to the IR's.

use steeple_ir::{Expr, ExprKind, Field, PointerKind, Type, TypeKind};

use super::{Ty, TyKind};
use crate::checker::{Check, Checker};
use crate::value::{Constant, Operand, Param, Value};

impl Checker<'_> {
    pub fn lower(&mut self, ty: Ty) -> Check<Type> {
        if let Some(&lowered) = self.lowered.get(&ty) {
            return Ok(lowered);
        }
        if ty.is_generic() {
            return self.fail(format!("the type '{}' is generic here, so it has no values", self.show(ty)));
        }
        let lowered = match ty.kind() {
            TyKind::Void | TyKind::Nothing | TyKind::Procedure(_) | TyKind::Lazy(_) | TyKind::Family(_) => Type::VOID,
            TyKind::Bool => Type::BOOL,
            TyKind::Int(bits) => self.program.types.intern(TypeKind::Int { bits, signed: true }),
            TyKind::Uint(bits) => self.program.types.intern(TypeKind::Int { bits, signed: false }),
            TyKind::Real(bits) | TyKind::Imag(bits) => self.program.types.intern(TypeKind::Real { bits }),
            TyKind::Enum(_) => Type::I64,
            TyKind::Signature(_) => Type::I32,
            TyKind::Nil | TyKind::Class(_) => self.object_type(),
            TyKind::Pointer { pointee, .. } => {
                let pointee = self.lower(pointee)?;
                self.program.types.pointer(pointee, PointerKind::Data)
            }
            TyKind::Record(record) => self.layout(record)?.lowered,
            TyKind::Tuple(members) => {
                let members = members.iter().map(|member| self.lower(*member)).collect::<Check<Vec<_>>>()?;
                self.product_type(members)
            }
            TyKind::Iterator(instance) => self.product_type(self.instances[instance].argument_types.clone()),
        };
        self.lowered.insert(ty, lowered);
        Ok(lowered)
    }

    /// Every class is this one pointer type, so converting between classes needs no code.
    pub fn object_type(&mut self) -> Type {
        self.program.types.pointer(Type::VOID, PointerKind::Object)
    }

    fn product_type(&mut self, members: Vec<Type>) -> Type {
        let types = &mut self.program.types;
        if !members.is_empty() && members.iter().all(|member| *member == members[0]) {
            return types.array(members[0], members.len() as u32);
        }
        let fields = members.into_iter().enumerate().map(|(index, ty)| Field { name: index.to_string(), ty });
        types.add_struct("tuple", fields.collect())
    }

    pub fn aggregate_value(&mut self, ty: Ty, mut members: Vec<Expr>) -> Check<Operand> {
        let lowered = self.lower(ty)?;
        let rest = self.program.types.fields(lowered).iter().skip(members.len());
        members.extend(rest.map(|field| Expr::zero(field.ty)));
        Ok(Operand::rvalue(Expr::new(ExprKind::Aggregate(members), lowered), ty))
    }

    pub fn byte_pointer(&mut self, bytes: &[u8]) -> Expr {
        Expr::new(ExprKind::Bytes(bytes.to_vec()), self.program.types.pointer(Type::U8, PointerKind::Data))
    }

    fn lower_param(&mut self, Param { value, ty }: Param) -> Check<Operand> {
        let kind = match value {
            Constant::Int(value) => ExprKind::Int(value as i64),
            Constant::Real(bits) => ExprKind::Real(bits),
            Constant::Unit => ExprKind::Zero,
            Constant::Complex(re, im) => {
                let part = if ty.bits() == Some(64) { Type::F32 } else { Type::F64 };
                return self.aggregate_value(
                    ty,
                    [re, im].map(|bits| Expr::new(ExprKind::Real(bits), Type::F64).cast(part)).into(),
                );
            }
            Constant::Text(bytes) => {
                let length = self.text_length(Param { value, ty }, bytes);
                let members = vec![self.byte_pointer(bytes), Expr::i64(bytes.len() as i64), Expr::i64(length as i64)];
                return self.aggregate_value(ty, members);
            }
        };
        Ok(Operand::rvalue(Expr::new(kind, self.lower(ty)?), ty))
    }

    /// The value as it exists at run time. A tuple's members are borrowed, not copied; a lazy value is stored.
    pub fn operand(&mut self, value: Value) -> Check<Operand> {
        match value {
            Value::Data(operand) => Ok(operand),
            Value::Param(param) if param.ty == Ty::VOID => self.fail("illegal use of a call that returns no value"),
            Value::Param(param) => self.lower_param(param),
            Value::Tuple(members) => {
                let members = members.iter().map(|member| self.operand(member.clone())).collect::<Check<Vec<_>>>()?;
                let ty = Ty::tuple(members.iter().map(|member| member.ty).collect());
                self.aggregate_value(ty, members.into_iter().map(|member| member.expr).collect())
            }
            Value::Lazy(_) => self.materialise(value),
            Value::Type(ty, _) => self.fail(format!("the type '{}' is used where a value is needed", self.show(ty))),
            Value::Unset(_) => self.fail("this variable is used before it is initialized"),
            Value::Module(_) => self.fail("a module is used where a value is needed"),
        }
    }

    /// The value implicitly converted to `ty`, as an expression.
    pub fn expr_as(&mut self, value: Value, ty: Ty) -> Check<Expr> {
        let converted = self.convert(value, ty)?;
        Ok(self.operand(converted)?.expr)
    }

    /// An integer, bool or enum as an `I64`.
    pub fn ordinal(&mut self, value: Value) -> Check<Expr> {
        if !value.ty().is_ordinal() || value.is_type() {
            return self.fail(format!("expected an integer, but found {}", self.describe(&value)));
        }
        Ok(match value.param_int() {
            Some(constant) => Expr::i64(constant as i64),
            None => self.operand(value)?.expr.cast(Type::I64),
        })
    }

    pub fn at_ordinal(&mut self, ordinal: Expr, ty: Ty) -> Check<Value> {
        // An index into a string is a record of one integer.
        if ty.aggregate().is_some() {
            return Ok(self.aggregate_value(ty, vec![ordinal])?.into());
        }
        Ok(Value::rvalue(ordinal.cast(self.lower(ty)?), ty))
    }
}

//! `value: type`

use steeple_ir::{Expr, Type};

use crate::calls::Call;
use crate::checker::{Check, Checker};
use crate::types::{ClassType, Role, Ty, TyKind};
use crate::value::{Param, Value, positional};

impl Checker<'_> {
    pub fn cast(&mut self, value: Value, target: Value) -> Check<Value> {
        if !target.is_type() {
            return self.fail(format!("a cast needs a type, but found {}", self.describe(&target)));
        }
        let (from, to) = (value.ty(), target.ty());
        if value.is_type() {
            return self.cast_type(from, to);
        }
        if [from, to].iter().any(|ty| matches!(ty.kind(), TyKind::Enum(_)))
            && let Some(result) =
                self.try_user_operator(&Call::function(":".into(), positional([value.clone(), target.clone()])), true)?
        {
            return Ok(result);
        }
        if let Some(result) = self.builtin_cast(&value, &target)? {
            return Ok(result);
        }
        let is_elementwise = from.is_array() || from.is_stream() || from.is_promotable() && to.bits().is_some();
        let call = Call::function(":".into(), positional([value.clone(), target.clone()]));
        if let Some(result) = self.overloaded_operator(&call, is_elementwise)? {
            return Ok(result);
        }
        if is_elementwise {
            return self.promote_all(vec![value], move |c, mut operands| c.cast(operands.remove(0), to.into()));
        }
        self.fail(format!("illegal cast from {} to {}", self.show(from), self.show(to)))
    }

    fn cast_type(&mut self, from: Ty, to: Ty) -> Check<Value> {
        match (from.class(), to.class()) {
            _ if to.role() == Role::String => self.string(&self.show(from)),
            (Some(from), Some(to)) => {
                let (management, nilable) = (to.management.or(from.management), to.nilable.or(from.nilable));
                Ok(Ty::from(ClassType { class: to.class.or(from.class), management, nilable }).into())
            }
            _ => self.fail(format!("the type '{}' can be cast only to a string", self.show(from))),
        }
    }

    /// Between param strings and numbers, where the spelling is beyond doubt; the rest happen at run time.
    fn cast_param_text(&mut self, param: Param, to: Ty) -> Check<Option<Value>> {
        let text = self.show_param(param);
        if param.ty.is_real() && to.role() == Role::String {
            let is_plain = text.len() <= 6 && text.chars().all(|c| c.is_ascii_digit() || c == '.' || c == '-');
            return is_plain.then(|| self.string(&text)).transpose();
        }
        let parsed = match to.kind() {
            _ if param.ty.role() != Role::String => None,
            TyKind::Bool => text.parse::<bool>().ok().map(|value| Param::wrapping(value.into(), to)),
            TyKind::Real(64) => text.parse().ok().map(|value| Param::rounded(value, to)),
            TyKind::Int(_) | TyKind::Uint(_) => text
                .parse()
                .ok()
                .map(|value| Param::wrapping(value, to))
                .filter(|parsed| self.show_param(*parsed) == text),
            TyKind::Enum(id) => self.enums[id]
                .ast
                .constants
                .iter()
                .position(|(name, _)| name.symbol == text)
                .map(|at| Param::wrapping(at as i128, to)),
            _ => None,
        };
        Ok(parsed.map(Value::Param))
    }

    fn builtin_cast(&mut self, value: &Value, target: &Value) -> Check<Option<Value>> {
        use TyKind::*;
        let (value, from, to) = (value.clone(), value.ty(), target.ty());
        let is_scalar = |ty: Ty| ty.is_arithmetic() || matches!(ty.kind(), Imag(_));
        Ok(Some(match (from.kind(), to.kind()) {
            (Class(_) | Nil, Class(class)) => self.cast_object(value, class)?,
            _ if self.instantiates(from, to)? && !to.is_array() => value,
            _ if is_scalar(from) && is_scalar(to) => self.numeric_cast(value, to)?,
            (Enum(id), _) if is_scalar(to) => {
                let integer = self.enum_to_int(value, id)?;
                self.numeric_cast(integer, to)?
            }
            (Int(_) | Uint(_) | Bool, Enum(id)) => self.int_to_enum(value, id)?,
            (Int(_) | Uint(_) | Bool | Enum(_), _)
                if to.is_text()
                    && let Some(param) = value.param() =>
            {
                self.text(&self.show(to), self.show_param(param).as_bytes())?
            }
            (Procedure(_) | Signature(_), _) if to.role() == Role::String => self.procedure_name(value)?,
            _ if let Some(param) = value.param()
                && let Some(result) = self.cast_param_text(param, to)? =>
            {
                result
            }
            (Pointer { .. } | Class(_) | Nil, Pointer { .. })
            | (Pointer { .. }, Int(_) | Uint(_) | Bool | Class(_))
            | (Int(_) | Uint(_), Pointer { .. }) => {
                let source = self.operand(value)?.expr;
                let lowered = self.lower(to)?;
                let source = if from.is_integral() { source.cast(Type::I64) } else { source };
                Value::rvalue(if from == Ty::NIL { Expr::zero(lowered) } else { source.cast(lowered) }, to)
            }
            (Tuple(members), Tuple(targets)) if members.len() == targets.len() => {
                let members = self.tuple_members(value)?.into_iter().zip(targets);
                let members = members.map(|(member, to)| self.cast(member, (*to).into())).collect::<Check<Vec<_>>>()?;
                self.make_tuple(members)?
            }
            _ if to.is_array() && from.is_promotable() => {
                let element = self.array_element_type(to)?;
                let value = if element.bits().is_some() && self.element_type(&value)? != element {
                    self.cast(value, element.into())?
                } else {
                    value
                };
                let array = self.own_as(value, target)?;
                self.temporary(array)?.into()
            }
            _ if !to.is_generic() && self.conversion(&value, to)?.is_some() => self.convert(value, to)?,
            _ => return Ok(None),
        }))
    }
}

//! Enums. A value is its ordinal; the integers that the declaration gives matter only to casts.

use steeple_ir::{BinaryOp, Expr, Stmt, Type};
use steeple_syntax::ast;

use super::{Ty, TyKind};
use crate::checker::{Check, Checker};
use crate::names::ScopeId;
use crate::value::{Param, Value};

index_vec::define_index_type! { pub struct EnumId = u32; }

pub struct Enum {
    pub ast: &'static ast::Enum,
    /// Holds the constants.
    pub scope: ScopeId,
    /// Of the constants so far, since one may be defined by those before it.
    integers: Option<Vec<Option<i128>>>,
}

impl Checker<'_> {
    pub fn declare_enum(&mut self, ast: &'static ast::Enum) -> Ty {
        let scope = self.new_scope(self.scope);
        let ty = Ty::new(TyKind::Enum(self.enums.push(Enum { ast, scope, integers: None })));
        for (ordinal, (name, _)) in ast.constants.iter().enumerate() {
            self.bind_in(scope, name.symbol, Value::Param(Param::wrapping(ordinal as i128, ty)));
        }
        ty
    }

    /// Each constant's integer; those before the first initialiser have none.
    fn enum_integers(&mut self, id: EnumId) -> Check<Vec<Option<i128>>> {
        let Enum { ast, scope, .. } = self.enums[id];
        let mut integers = self.enums[id].integers.clone().unwrap_or_default();
        for (_, init) in if self.enums[id].integers.is_none() { &ast.constants[..] } else { &[] } {
            self.enums[id].integers = Some(integers.clone());
            integers.push(match init {
                Some(init) => Some(self.within(scope, |c| c.param_int(init))?),
                None => integers.last().copied().flatten().map(|previous| previous + 1),
            });
        }
        self.enums[id].integers = Some(integers.clone());
        if integers.iter().all(Option::is_none) {
            return self.fail(format!("the enum '{}' is abstract, so it has no integer values", ast.name.symbol));
        }
        Ok(integers)
    }

    pub fn enum_to_int(&mut self, value: Value, id: EnumId) -> Check<Value> {
        let integers = self.enum_integers(id)?;
        if let Some(ordinal) = value.param_int() {
            return match integers.get(ordinal as usize).copied().flatten() {
                Some(integer) => Ok(Value::int(integer)),
                None => self.fail("this enum constant has no integer value"),
            };
        }
        let ordinal = self.ordinal(value)?;
        let ordinal = self.snapshot(ordinal);
        let first = integers.iter().position(Option::is_some).unwrap_or(0);
        if first > 0 {
            let has_value = ordinal.clone().binary(BinaryOp::Ge, Expr::i64(first as i64));
            self.throw_unless(has_value, "IllegalArgumentError", "bad cast: enum constant has no integer value")?;
        }
        // Runs of consecutive integers share one offset.
        let mut result = Expr::i64(0);
        let mut previous = None;
        for (at, integer) in integers.iter().enumerate().skip(first) {
            let offset = integer.unwrap_or(0) as i64 - at as i64;
            if previous.replace(offset) != Some(offset) {
                result = ordinal.clone().binary(BinaryOp::Ge, Expr::i64(at as i64)).select(Expr::i64(offset), result);
            }
        }
        Ok(Value::rvalue(ordinal.binary(BinaryOp::Add, result), Ty::INT))
    }

    pub fn int_to_enum(&mut self, value: Value, id: EnumId) -> Check<Value> {
        let ty = Ty::new(TyKind::Enum(id));
        let integers = self.enum_integers(id)?;
        if let Some(integer) = value.param_int() {
            return match integers.iter().position(|known| *known == Some(integer)) {
                Some(ordinal) => Ok(Value::Param(Param::wrapping(ordinal as i128, ty))),
                None => self.fail(format!("bad cast from int '{integer}' to enum '{}'", self.show(ty))),
            };
        }
        let integer = self.ordinal(value)?;
        let integer = self.snapshot(integer);
        let found = self.declare("", Type::I64, Some(Expr::i64(-1)));
        let found = self.local(found);
        for (ordinal, known) in integers.iter().enumerate().rev() {
            if let Some(known) = known {
                let matches = integer.clone().binary(BinaryOp::Eq, Expr::i64(*known as i64));
                self.emit(Stmt::Assign(found.clone(), matches.select(Expr::i64(ordinal as i64), found.clone().load())));
            }
        }
        self.when(found.clone().load().binary(BinaryOp::Lt, Expr::i64(0)), |c| {
            let [before, after] = ["bad cast from int '".into(), format!("' to enum '{}'", c.show(ty))];
            let pieces = vec![c.string(&before)?, Value::rvalue(integer, Ty::INT), c.string(&after)?];
            let message = c.hook("_concatenate", pieces)?;
            c.throw_new("IllegalArgumentError", vec![message])
        })?;
        Ok(Value::rvalue(found.load(), ty))
    }
}

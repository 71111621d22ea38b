//! `__primitive` operations that generate code; docs/internals/prelude.md lists them.

use steeple_ir::{BinaryOp, Callee, Expr, ExprKind, Intrinsic, Piece, Stmt, Type, UnaryOp};
use steeple_syntax::ast;

use crate::checker::{Check, Checker};
use crate::types::{Ty, TyKind};
use crate::value::{Constant, Operand, Param, Value};

/// Chapel's own primitives, such as `gpu threadIdx x`, which GPU programs use for want of a procedure.
fn thread_query(name: &str) -> Option<(Intrinsic, usize)> {
    let (query, axis) = name.strip_prefix("gpu ")?.split_once(' ')?;
    let query = match query {
        "threadIdx" => Intrinsic::ThreadIndex,
        "blockIdx" => Intrinsic::BlockIndex,
        "blockDim" => Intrinsic::BlockSize,
        "gridDim" => Intrinsic::GridSize,
        _ => return None,
    };
    Some((query, ["x", "y", "z"].iter().position(|known| *known == axis)?))
}

impl Checker<'_> {
    pub fn primitive(&mut self, args: &'static [ast::Arg]) -> Check<Value> {
        let mut args = self.values(args.iter().map(|arg| &arg.value))?;
        let Some(name) = args.first().and_then(Value::param_text) else { return self.fail("a primitive needs a name") };
        args.remove(0);
        if let Some(answer) = self.reflective_primitive(name, &args)? {
            return Ok(answer);
        }
        match (name, &args[..]) {
            ("address", [value]) => {
                let operand = self.operand(value.clone())?;
                let ty = Ty::new(TyKind::Pointer { pointee: operand.ty, is_const: false });
                Ok(Value::rvalue(self.address_of(&operand).cast(self.lower(ty)?), ty))
            }
            ("procedure address", [procedure]) => self.procedure_address(procedure.ty()),
            ("init", [place, value]) => {
                let owned = self.own_as(value.clone(), &place.ty().into())?;
                self.store(place.clone(), owned.expr).map(|()| Value::VOID)
            }
            ("default init", [place]) => {
                let value = self.default_value(&place.ty().into())?;
                self.store(place.clone(), value.expr).map(|()| Value::VOID)
            }
            ("drop", [Value::Data(place)]) => self.drop_now(place).map(|()| Value::VOID),
            ("take", [Value::Data(place)]) => {
                let bits = self.snapshot(place.expr.clone());
                Ok(self.temporary(Operand::rvalue(bits, place.ty))?.into())
            }
            ("forget", [Value::Data(variable)]) => {
                if let Some(steeple_ir::PlaceKind::Local(local)) = variable.place().map(|place| &place.kind) {
                    self.release(*local);
                }
                Ok(Value::VOID)
            }
            ("bitcast", [ty, value]) => {
                let bits = Box::new(self.operand(value.clone())?.expr);
                let bits = Expr::new(ExprKind::Bitcast(bits), self.lower(ty.ty())?);
                Ok(self.temporary(Operand::rvalue(bits, ty.ty()))?.into())
            }
            ("ordinal", [value]) => match value.param_int() {
                Some(known) => Ok(Value::int(known)),
                None => Ok(Value::rvalue(self.ordinal(value.clone())?, Ty::INT)),
            },
            ("from ordinal", [ty, ordinal]) => self.numeric_cast(ordinal.clone(), ty.ty()),
            ("math", [function, ty, operands @ ..]) => {
                self.math(function.param_text().unwrap_or_default(), ty.ty(), operands)
            }
            ("min" | "max", [left, right]) => {
                let result =
                    self.arithmetic_binary(if name == "min" { BinaryOp::Min } else { BinaryOp::Max }, left, right)?;
                result.map_or_else(|| self.fail(format!("'{name}' needs two numbers")), Ok)
            }
            (_, [left, right])
                if let Some(op) = super::arithmetic::binary_op(name)
                    && let Some(result) = self.arithmetic_binary(op, left, right)? =>
            {
                Ok(result)
            }
            ("count_ones" | "leading_zeros" | "trailing_zeros", [value]) => {
                let op = name.parse().unwrap_or(UnaryOp::CountOnes);
                Ok(Value::rvalue(self.operand(value.clone())?.expr.unary(op), value.ty()))
            }
            ("halt", pieces) => {
                let message = self.pieces(pieces)?;
                self.halt(message);
                Ok(Value::VOID)
            }
            ("print", pieces) => {
                let message = self.pieces(pieces)?;
                self.emit(Stmt::Print(message));
                Ok(Value::VOID)
            }
            ("in kernel", []) => Ok(Value::rvalue(Expr::new(ExprKind::InKernel, Type::BOOL), Ty::BOOL)),
            ("site", []) => Ok(Value::rvalue(self.site(), Ty::UINT32)),
            ("uses gpus", []) => {
                self.program.uses_gpus = true;
                Ok(Value::VOID)
            }
            ("active field", [Value::Data(union)]) => {
                Ok(Value::rvalue(self.active_field(union)?.binary(BinaryOp::Sub, Expr::i64(1)), Ty::INT))
            }
            ("gpu syncThreads", []) => self.intrinsic(Intrinsic::Barrier, Ty::VOID, &[]),
            ("gpu set blockSize", [size]) => {
                self.body.requested_block_size = Some(self.ordinal(size.clone())?);
                Ok(Value::VOID)
            }
            (_, []) if let Some((query, axis)) = thread_query(name) => {
                self.intrinsic(query, Ty::UINT32, &[Value::int(axis)])
            }
            ("class name", [object]) => self.class_name(object.clone()),
            ("dispatch", [procedure, object, rest @ ..]) => self.dispatch_procedure(
                procedure.param_text().unwrap_or_default().into(),
                object.clone(),
                rest.to_vec(),
            ),
            (_, [result, operands @ ..]) if let Ok(intrinsic) = name.parse() => {
                self.intrinsic(intrinsic, result.ty(), operands)
            }
            _ => self.unsupported(format!("primitives like \"{name}\" with {} arguments", args.len())),
        }
    }

    fn intrinsic(&mut self, intrinsic: Intrinsic, ty: Ty, operands: &[Value]) -> Check<Value> {
        let args = operands.iter().map(|operand| Ok(self.operand(operand.clone())?.expr)).collect::<Check<_>>()?;
        let lowered = self.lower(ty)?;
        let result = (ty != Ty::VOID).then(|| self.declare("", lowered, None));
        self.emit(Stmt::Call { result, callee: Callee::Intrinsic(intrinsic), args });
        Ok(result.map_or(Value::VOID, |result| Value::rvalue(self.local(result).load(), ty)))
    }

    fn math(&mut self, function: &str, ty: Ty, operands: &[Value]) -> Check<Value> {
        if let [Value::Param(Param { value: Constant::Real(bits), .. })] = operands {
            // Only functions that are exact, so that folding cannot change a result.
            let exact: Option<fn(f64) -> f64> = match function {
                "sqrt" => Some(f64::sqrt),
                "fabs" => Some(f64::abs),
                "floor" => Some(f64::floor),
                "ceil" => Some(f64::ceil),
                "trunc" => Some(f64::trunc),
                _ => None,
            };
            if let Some(exact) = exact {
                return Ok(Value::Param(Param::rounded(exact(f64::from_bits(*bits)), ty)));
            }
        }
        let args = operands.iter().map(|operand| Ok(self.operand(operand.clone())?.expr)).collect::<Check<_>>()?;
        Ok(Value::rvalue(Expr::new(ExprKind::Math(function.into(), args), self.lower(ty)?), ty))
    }

    fn pieces(&mut self, values: &[Value]) -> Check<Vec<Piece>> {
        let pieces = values.iter().map(|value| {
            if let Some(text) = value.param_text() {
                return Ok(Piece::Literal(text.into()));
            }
            let operand = self.operand(value.clone())?;
            match operand.ty {
                ty if ty.is_text() => {
                    Ok(Piece::Text(self.member_of(operand.expr.clone(), 0), self.member_of(operand.expr, 1)))
                }
                ty if ty.is_arithmetic() => Ok(Piece::Scalar(operand.expr)),
                ty => self.fail(format!("a message cannot hold a value of type '{}'", self.show(ty))),
            }
        });
        pieces.collect()
    }
}

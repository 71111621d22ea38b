//! The functions of C's `math.h`: an LLVM intrinsic where the result is exact, else the processor's library.

use inkwell::FloatPredicate;
use inkwell::values::BasicValueEnum;
use steeple_ir::{BinaryOp, Expr, Type, TypeKind};

use super::Body;
use super::memory::{Slot, Value};
use crate::error::{Result, malformed};

const EXACT: [&str; 10] = ["sqrt", "fabs", "floor", "ceil", "trunc", "round", "rint", "nearbyint", "copysign", "fma"];

/// The others that both vendors' libraries or this file provide.
const OTHERS: &str = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp10 exp2 expm1 fdim fmax \
    fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint llround log log10 log1p log2 logb lrint lround modf \
    nextafter pow remainder remquo scalbln scalbn sin sinh tan tanh tgamma y0 y1 yn";

/// The name for `double` of a function of `math.h`, given at either width.
pub fn math_name(symbol: &str) -> Option<&str> {
    let is_known = |name: &&str| EXACT.contains(name) || OTHERS.split(' ').any(|known| known == *name);
    [Some(symbol), symbol.strip_suffix('f')].into_iter().flatten().find(is_known)
}

impl<'c> Body<'_, 'c> {
    pub(super) fn math(&mut self, name: &str, args: &[Expr], result: Type) -> Result<BasicValueEnum<'c>> {
        let Some(real) = args.iter().map(|arg| arg.ty).find(|&ty| matches!(self.kind(ty), TypeKind::Real { .. }))
        else {
            return malformed(format!("`{name}` has no real operand"));
        };
        let mut operands = Vec::new();
        let mut output = None;
        for (index, arg) in args.iter().enumerate() {
            let value = self.scalar(arg)?;
            let is_int = matches!((name, index), ("ldexp" | "scalbn" | "scalbln", 1) | ("jn" | "yn", 0));
            operands.push(if value.is_pointer_value() {
                // AMD's library writes a second result only to the stack.
                let ty = if name == "modf" { real } else { Type::I32 };
                let temporary = self.alloca(self.unit.scalar_type(ty), 8, "")?;
                output = Some([temporary, value.into_pointer_value()].map(|address| Slot::untyped(address, ty)));
                temporary.into()
            } else if is_int {
                self.c_int(value, arg.ty)?
            } else {
                self.convert(value, arg.ty, real)?
            });
        }
        let (value, ty) = self.math_on_operands(name, real, &operands)?;
        if let Some([temporary, target]) = output {
            let second = self.load_scalar(temporary)?;
            self.store(target, Value::scalar(second))?;
        }
        self.convert(value, ty, result)
    }

    /// Saturates, since an exponent beyond `int` means the same as the nearest within it.
    fn c_int(&mut self, value: BasicValueEnum<'c>, ty: Type) -> Result<BasicValueEnum<'c>> {
        if [Type::I64, Type::U64, Type::U32].contains(&ty) {
            return self.convert(value, ty, Type::F64).and_then(|real| self.convert(real, Type::F64, Type::I32));
        }
        self.convert(value, ty, Type::I32)
    }

    fn math_on_operands(
        &mut self,
        name: &str,
        real: Type,
        operands: &[BasicValueEnum<'c>],
    ) -> Result<(BasicValueEnum<'c>, Type)> {
        let real_type = self.unit.scalar_type(real).into_float_type();
        let compare_magnitude = |predicate| {
            let magnitude = self.call_overloaded("fabs", operands)?.into_float_value();
            let result =
                self.builder.build_float_compare(predicate, magnitude, real_type.const_float(f64::INFINITY), "")?;
            Ok((result.into(), Type::BOOL))
        };
        let value = match name {
            "isnan" => return compare_magnitude(FloatPredicate::UNO),
            "isinf" => return compare_magnitude(FloatPredicate::OEQ),
            "isfinite" => return compare_magnitude(FloatPredicate::OLT),
            "signbit" => {
                let bits = self.bits_of(operands[0], real)?;
                let is_set = self.builder.build_int_compare(
                    inkwell::IntPredicate::SLT,
                    bits,
                    bits.get_type().const_zero(),
                    "",
                )?;
                return Ok((is_set.into(), Type::BOOL));
            }
            "ilogb" => return Ok((self.library_math(name, real, operands, Type::I32)?, Type::I32)),
            "lround" | "llround" | "lrint" | "llrint" => {
                let rounded = self.call_overloaded(name.trim_start_matches('l'), operands)?;
                return Ok((self.convert(rounded, real, Type::I64)?, Type::I64));
            }
            "rsqrt" if self.unit.gpu.is_none() => {
                let root = self.call_overloaded("sqrt", operands)?.into_float_value();
                self.real_binary(BinaryOp::Div, real_type.const_float(1.0), root, real)?
            }
            "fmin" => self.call_overloaded("minnum", operands)?,
            "fmax" => self.call_overloaded("maxnum", operands)?,
            "scalbn" | "scalbln" => self.library_math("ldexp", real, operands, real)?,
            _ if EXACT.contains(&name) => {
                self.call_overloaded(name, operands).and_then(|value| self.relax(value, false))?
            }
            _ => self.library_math(name, real, operands, real).and_then(|value| self.relax(value, false))?,
        };
        Ok((value, real))
    }

    /// Calls the library's function at the width of `real`.
    pub(super) fn library_math(
        &mut self,
        name: &str,
        real: Type,
        operands: &[BasicValueEnum<'c>],
        result: Type,
    ) -> Result<BasicValueEnum<'c>> {
        let (result, bits) = (self.unit.scalar_type(result), if real == Type::F32 { 32 } else { 64 });
        if let Some(gpu) = self.unit.gpu {
            let symbol = gpu.math_symbol(name, bits);
            if self.unit.module.get_function(&symbol).is_none() {
                self.unit.library_calls.push((symbol.clone(), name.into()));
            }
            return self.call_for(&symbol, result, operands);
        }
        let symbol = format!("{name}{}", if bits == 32 { "f" } else { "" });
        // Chapel's `Math` does not promise to set `errno`, so a call that takes no pointer has no effect.
        if operands.iter().any(|operand| operand.is_pointer_value()) {
            self.call_for(&symbol, result, operands)
        } else {
            self.call_pure(&symbol, result, operands)
        }
    }
}

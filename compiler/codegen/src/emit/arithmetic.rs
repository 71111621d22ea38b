//! Operators and conversions on scalars.

use inkwell::types::IntType;
use inkwell::values::{BasicValue, BasicValueEnum, FastMathFlags, FloatValue, InstructionOpcode as Opcode, IntValue};
use inkwell::{FloatPredicate, IntPredicate};
use steeple_ir::{BinaryOp, Expr, ExprKind, Type, TypeKind, UnaryOp};

use super::Body;
use super::call::{suffix, type_suffix};
use crate::error::{Result, malformed};

impl<'c> Body<'_, 'c> {
    pub(super) fn unary(&mut self, op: UnaryOp, operand: &Expr) -> Result<BasicValueEnum<'c>> {
        let value = self.scalar(operand)?;
        let zero_is_poison = self.unit.context.bool_type().const_zero().into();
        match (op, value) {
            (UnaryOp::Negate, BasicValueEnum::FloatValue(real)) => Ok(self.builder.build_float_neg(real, "")?.into()),
            (UnaryOp::Negate, BasicValueEnum::IntValue(int)) => Ok(self.builder.build_int_neg(int, "")?.into()),
            (UnaryOp::Not, BasicValueEnum::IntValue(int)) => Ok(self.builder.build_not(int, "")?.into()),
            (UnaryOp::CountOnes, BasicValueEnum::IntValue(_)) => self.call_overloaded("ctpop", &[value]),
            (UnaryOp::LeadingZeros, BasicValueEnum::IntValue(_)) => {
                self.call_overloaded("ctlz", &[value, zero_is_poison])
            }
            (UnaryOp::TrailingZeros, BasicValueEnum::IntValue(_)) => {
                self.call_overloaded("cttz", &[value, zero_is_poison])
            }
            _ => malformed(format!("`{op}` has an operand of the wrong type")),
        }
    }

    pub(super) fn binary(&mut self, op: BinaryOp, left: &Expr, right: &Expr) -> Result<BasicValueEnum<'c>> {
        use BasicValueEnum::{FloatValue as Real, IntValue as Int, PointerValue as Pointer};
        if op == BinaryOp::Offset
            && self.unit.gpu.is_some()
            && let ExprKind::Binary(BinaryOp::Sub, index, origin) = &right.kind
        {
            return self.offset_from_origin(left, index, origin);
        }
        match (op, self.scalar(left)?, self.scalar(right)?) {
            (BinaryOp::Offset, Pointer(first), Int(count)) => {
                let size = self.pointee_size(left.ty);
                Ok(self.element_address(first, size, count)?.into())
            }
            (BinaryOp::Shl | BinaryOp::Shr, Int(value), Int(count)) => {
                let last = value.get_type().const_int((value.get_type().get_bit_width() - 1).into(), false);
                let count = self.builder.build_and(self.resize(count, left.ty, false)?, last, "")?;
                Ok(match op {
                    BinaryOp::Shl => self.builder.build_left_shift(value, count, "")?.into(),
                    _ => self.builder.build_right_shift(value, count, self.is_signed(left.ty), "")?.into(),
                })
            }
            (_, a, b) if a.get_type() != b.get_type() => malformed(format!("`{op}` has operands of two types")),
            (_, Int(a), Int(b)) => self.integer_binary(op, a, b, self.is_signed(left.ty)),
            (_, Real(a), Real(b)) => self.real_binary(op, a, b, left.ty),
            (_, Pointer(a), Pointer(b)) if op.is_comparison() => {
                Ok(self.builder.build_int_compare(integer_predicate(op, false), a, b, "")?.into())
            }
            _ => malformed(format!("`{op}` has operands of the wrong type")),
        }
    }

    /// As in GNU C, a pointer to nothing moves by bytes.
    fn pointee_size(&mut self, pointer: Type) -> u64 {
        let pointee = self.unit.program.types.pointee(pointer).filter(|&pointee| pointee != Type::VOID);
        pointee.map_or(1, |pointee| self.unit.layouts.of(pointee).size)
    }

    /// `pointer + (index - origin)`, by way of the address that index zero would have, which an array's accesses share.
    fn offset_from_origin(&mut self, pointer: &Expr, index: &Expr, origin: &Expr) -> Result<BasicValueEnum<'c>> {
        let size = self.pointee_size(pointer.ty);
        let (element, mut address) = (self.unit.bytes_type(size)?, self.pointer(pointer)?);
        let (index, origin) = (self.int(index)?, self.int(origin)?);
        for step in [self.builder.build_int_neg(origin, "")?, index] {
            // SAFETY: one index is valid for any element type.
            address = unsafe { self.builder.build_gep(element, address, &[step], "") }?;
        }
        Ok(address.into())
    }

    fn integer_binary(
        &mut self,
        op: BinaryOp,
        a: IntValue<'c>,
        b: IntValue<'c>,
        signed: bool,
    ) -> Result<BasicValueEnum<'c>> {
        let opcode = match op {
            BinaryOp::Add => Opcode::Add,
            BinaryOp::Sub => Opcode::Sub,
            BinaryOp::Mul => Opcode::Mul,
            BinaryOp::And => Opcode::And,
            BinaryOp::Or => Opcode::Or,
            BinaryOp::Xor => Opcode::Xor,
            BinaryOp::Div | BinaryOp::Rem if signed => return self.signed_division(op, a, b),
            BinaryOp::Div => Opcode::UDiv,
            BinaryOp::Rem => Opcode::URem,
            BinaryOp::Min | BinaryOp::Max => {
                return self.call_overloaded(&format!("{}{op}", if signed { "s" } else { "u" }), &[a.into(), b.into()]);
            }
            _ if op.is_comparison() => {
                return Ok(self.builder.build_int_compare(integer_predicate(op, signed), a, b, "")?.into());
            }
            _ => return malformed(format!("`{op}` on integers")),
        };
        Ok(self.builder.build_binop(opcode, a, b, "")?)
    }

    /// The least integer over -1 must wrap, where LLVM leaves it undefined and x86 traps.
    fn signed_division(&mut self, op: BinaryOp, a: IntValue<'c>, b: IntValue<'c>) -> Result<BasicValueEnum<'c>> {
        let (builder, ty) = (&self.builder, a.get_type());
        let negates = builder.build_int_compare(IntPredicate::EQ, b, ty.const_all_ones(), "")?;
        let divisor = builder.build_select(negates, ty.const_int(1, false), b, "")?.into_int_value();
        if op == BinaryOp::Rem {
            return Ok(builder.build_int_signed_rem(a, divisor, "")?.into());
        }
        let quotient = builder.build_int_signed_div(a, divisor, "")?;
        if negates.get_zero_extended_constant() == Some(0) {
            return Ok(quotient.into());
        }
        Ok(builder.build_select(negates, builder.build_int_neg(a, "")?, quotient, "")?)
    }

    pub(super) fn real_binary(
        &mut self,
        op: BinaryOp,
        a: FloatValue<'c>,
        b: FloatValue<'c>,
        ty: Type,
    ) -> Result<BasicValueEnum<'c>> {
        let operands = [a.into(), b.into()];
        let compare = |predicate| Ok(self.builder.build_float_compare(predicate, a, b, "")?.into());
        let opcode = match op {
            BinaryOp::Add => Opcode::FAdd,
            BinaryOp::Accumulate => {
                let sum = self.relax(self.builder.build_binop(Opcode::FAdd, a, b, "")?, true)?;
                if let Some(add) = sum.as_instruction_value().filter(|_| !self.unit.fast_math) {
                    add.set_fast_math_flags(FastMathFlags::AllowContract | FastMathFlags::AllowReassoc)?;
                }
                return Ok(sum);
            }
            BinaryOp::Sub => Opcode::FSub,
            BinaryOp::Mul | BinaryOp::RoundedMul => Opcode::FMul,
            BinaryOp::Div => Opcode::FDiv,
            BinaryOp::Rem => return self.library_math("fmod", ty, &operands, ty),
            BinaryOp::Min | BinaryOp::Max if self.unit.gpu.is_some_and(|gpu| !gpu.has_minimum(ty)) => {
                return self.choose_extreme(op, a, b, ty);
            }
            BinaryOp::Min => return self.call_overloaded("minimum", &operands),
            BinaryOp::Max => return self.call_overloaded("maximum", &operands),
            BinaryOp::Eq => return compare(FloatPredicate::OEQ),
            BinaryOp::Ne => return compare(FloatPredicate::UNE),
            BinaryOp::Lt => return compare(FloatPredicate::OLT),
            BinaryOp::Le => return compare(FloatPredicate::OLE),
            BinaryOp::Gt => return compare(FloatPredicate::OGT),
            BinaryOp::Ge => return compare(FloatPredicate::OGE),
            _ => return malformed(format!("`{op}` on reals")),
        };
        // On a division, `contract` would let AMD's back end turn `1 / sqrt(x)` into an approximation.
        self.relax(self.builder.build_binop(opcode, a, b, "")?, !matches!(op, BinaryOp::Div | BinaryOp::RoundedMul))
    }

    /// What `llvm.minimum` and `llvm.maximum` give, in a third of the instructions that LLVM expands them to.
    fn choose_extreme(
        &mut self,
        op: BinaryOp,
        a: FloatValue<'c>,
        b: FloatValue<'c>,
        ty: Type,
    ) -> Result<BasicValueEnum<'c>> {
        let (beats, has_winning_sign) = match op {
            BinaryOp::Min => (FloatPredicate::OLT, IntPredicate::SLT),
            _ => (FloatPredicate::OGT, IntPredicate::SGE),
        };
        let (bits, builder) = (self.bits_of(a.into(), ty)?, &self.builder);
        let has_sign = builder.build_int_compare(has_winning_sign, bits, bits.get_type().const_zero(), "")?;
        let wins_tie = builder.build_and(builder.build_float_compare(FloatPredicate::OEQ, a, b, "")?, has_sign, "")?;
        let wins = builder.build_or(builder.build_float_compare(beats, a, b, "")?, wins_tie, "")?;
        let wins = builder.build_or(wins, builder.build_float_compare(FloatPredicate::UNO, a, a, "")?, "")?;
        Ok(builder.build_select(wins, a, b, "")?)
    }

    /// Marks an operation on reals with the liberties that the options allow. NaNs and infinities always survive.
    pub(super) fn relax(&self, result: BasicValueEnum<'c>, contracts: bool) -> Result<BasicValueEnum<'c>> {
        let flags = match contracts {
            _ if self.unit.fast_math => FastMathFlags::all() - FastMathFlags::NoNaNs - FastMathFlags::NoInfs,
            true => FastMathFlags::AllowContract,
            false => return Ok(result),
        };
        if let Some(instruction) =
            result.as_instruction_value().filter(|instruction| instruction.can_use_fast_math_flags())
        {
            instruction.set_fast_math_flags(flags)?;
        }
        Ok(result)
    }

    pub(super) fn cast(&mut self, operand: &Expr, to: Type) -> Result<BasicValueEnum<'c>> {
        let is_pointer = |ty| matches!(self.kind(ty), TypeKind::Pointer { .. });
        if let ExprKind::Binary(BinaryOp::And, address, mask) = &operand.kind
            && let ExprKind::Cast(pointer) | ExprKind::Bitcast(pointer) = &address.kind
            && is_pointer(to)
            && is_pointer(pointer.ty)
            && [Type::I64, Type::U64].contains(&mask.ty)
            && let Some(mask @ -4096..0) = mask.as_int()
            && mask.unsigned_abs().is_power_of_two()
        {
            return self
                .pointer(pointer)
                .and_then(|pointer| self.align_down(pointer, mask.unsigned_abs()))
                .map(Into::into);
        }
        self.scalar(operand).and_then(|value| self.convert(value, operand.ty, to))
    }

    pub(super) fn convert(&mut self, value: BasicValueEnum<'c>, from: Type, to: Type) -> Result<BasicValueEnum<'c>> {
        use TypeKind::{Bool, Int, Pointer, Real};
        let (builder, target, signed) = (&self.builder, self.unit.scalar_type(to), self.is_signed(from));
        let opcode = match (self.kind(from), self.kind(to)) {
            _ if from == to => return Ok(value),
            (Pointer { .. }, Pointer { .. }) => return Ok(value),
            (Pointer { .. }, Bool) => return Ok(builder.build_is_not_null(value.into_pointer_value(), "")?.into()),
            (Int { .. }, Bool) => {
                let int = value.into_int_value();
                return self.integer_binary(BinaryOp::Ne, int, int.get_type().const_zero(), false);
            }
            (Real { .. }, Bool) => {
                let real = value.into_float_value();
                return self.real_binary(BinaryOp::Ne, real, real.get_type().const_zero(), from);
            }
            (Bool | Int { .. }, Int { .. }) => return Ok(self.resize(value.into_int_value(), to, signed)?.into()),
            (Bool | Int { .. }, Pointer { .. }) => {
                return self.with_bits(self.resize(value.into_int_value(), Type::U64, signed)?, to);
            }
            (Real { .. }, Int { signed, .. }) => {
                if let Some(converted) =
                    self.unit.gpu.and_then(|gpu| gpu.real_to_integer(self, value.into_float_value(), to).transpose())
                {
                    return converted;
                }
                let sign = if signed { "s" } else { "u" };
                let name = format!("llvm.fpto{sign}i.sat.{}.{}", type_suffix(target), suffix(value));
                if signed && self.unit.gpu.is_none() {
                    return self.truncate_or_saturate(value.into_float_value(), target.into_int_type(), &name);
                }
                return self.call_for(&name, target, &[value]);
            }
            (Pointer { .. }, Int { .. }) => Opcode::PtrToInt,
            (Int { signed: true, .. }, Real { .. }) => Opcode::SIToFP,
            (Bool | Int { .. }, Real { .. }) => Opcode::UIToFP,
            (Real { .. }, Real { bits: 64 }) => Opcode::FPExt,
            (Real { .. }, Real { .. }) => Opcode::FPTrunc,
            (from, to) => return malformed(format!("a cast from {from:?} to {to:?}")),
        };
        Ok(builder.build_cast(opcode, value, target, "")?)
    }

    /// LLVM saturates by two comparisons and two moves. x86 gives the least `int` for a real that is out of range, so
    /// one branch on the result is enough.
    fn truncate_or_saturate(
        &mut self,
        real: FloatValue<'c>,
        to: IntType<'c>,
        saturating: &str,
    ) -> Result<BasicValueEnum<'c>> {
        let wide = self.unit.context.i64_type();
        let (lanes, name) = match real.get_type() == self.unit.context.f64_type() {
            true => (2, "llvm.x86.sse2.cvttsd2si64"),
            false => (4, "llvm.x86.sse.cvttss2si64"),
        };
        let vector = real.get_type().vec_type(lanes).get_poison();
        let vector = self.builder.build_insert_element(vector, real, self.unit.i32(0), "")?;
        let whole = self.call_for(name, wide.into(), &[vector.into()])?.into_int_value();
        let truncated = self.builder.build_int_truncate_or_bit_cast(whole, to, "")?;
        let fits = if to == wide {
            self.builder.build_int_compare(IntPredicate::NE, whole, self.unit.i64(1 << 63), "")?
        } else {
            let restored = self.builder.build_int_s_extend(truncated, wide, "")?;
            self.builder.build_int_compare(IntPredicate::EQ, whole, restored, "")?
        };
        let (usual, rare, done) = (self.current_block()?, self.new_block(), self.new_block());
        let context = self.unit.context;
        let [often, seldom] = [2000, 1].map(|weight| self.unit.i32(weight).into());
        let weights = context.metadata_node(&[context.metadata_string("branch_weights").into(), often, seldom]);
        self.builder.build_conditional_branch(fits, done, rare)?.set_metadata(weights, context.get_kind_id("prof"))?;
        self.enter(rare);
        let saturated = self.call_for(saturating, to.into(), &[real.into()])?;
        self.jump(done)?;
        self.enter(done);
        let result = self.builder.build_phi(to, "")?;
        result.add_incoming(&[(&truncated, usual), (&saturated, rare)]);
        Ok(result.as_basic_value())
    }

    /// Truncates or extends an integer.
    pub fn resize(&self, value: IntValue<'c>, to: Type, signed: bool) -> Result<IntValue<'c>> {
        Ok(self.builder.build_int_cast_sign_flag(value, self.unit.scalar_type(to).into_int_type(), signed, "")?)
    }

    /// The integer with the same bytes as a scalar.
    pub(super) fn bits_of(&self, value: BasicValueEnum<'c>, ty: Type) -> Result<IntValue<'c>> {
        let integer = self.bits_type(ty);
        Ok(match self.memory_form(value, ty)? {
            BasicValueEnum::PointerValue(pointer) => self.builder.build_ptr_to_int(pointer, integer, "")?,
            other => self.builder.build_bit_cast(other, integer, "")?.into_int_value(),
        })
    }

    pub(super) fn bits_type(&self, ty: Type) -> IntType<'c> {
        match self.kind(ty) {
            TypeKind::Real { bits: 32 } => self.unit.context.i32_type(),
            TypeKind::Real { .. } | TypeKind::Pointer { .. } => self.unit.context.i64_type(),
            _ => self.unit.stored_type(ty).into_int_type(),
        }
    }

    /// The inverse of `bits_of`.
    pub(super) fn with_bits(&self, bits: IntValue<'c>, ty: Type) -> Result<BasicValueEnum<'c>> {
        let target = self.unit.stored_type(ty);
        if target.is_pointer_type() {
            return Ok(self.builder.build_int_to_ptr(bits, target.into_pointer_type(), "")?.into());
        }
        self.register_form(self.builder.build_bit_cast(bits, target, "")?, ty)
    }
}

fn integer_predicate(op: BinaryOp, signed: bool) -> IntPredicate {
    use IntPredicate::*;
    let [if_signed, if_unsigned] = match op {
        BinaryOp::Lt => [SLT, ULT],
        BinaryOp::Le => [SLE, ULE],
        BinaryOp::Gt => [SGT, UGT],
        BinaryOp::Ge => [SGE, UGE],
        BinaryOp::Ne => [NE, NE],
        _ => [EQ, EQ],
    };
    if signed { if_signed } else { if_unsigned }
}

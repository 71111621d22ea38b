//! Atomics and fences: sequentially consistent on the host, and relaxed across the device on a GPU.

use inkwell::llvm_sys::core;
use inkwell::values::{AsValueRef, BasicValue, BasicValueEnum, InstructionValue};
use inkwell::{AtomicOrdering, AtomicRMWBinOp};
use steeple_ir::{Expr, Intrinsic, Type, TypeKind};

use super::Body;
use super::memory::Value;
use crate::error::{Result, malformed};

/// LLVM's name for the scope that includes the host and every device.
pub const SYSTEM_SCOPE: &str = "";

impl<'c> Body<'_, 'c> {
    pub(super) fn atomic(&mut self, intrinsic: Intrinsic, args: &[Expr]) -> Result<Value<'c>> {
        let Some(ty) = args.first().and_then(|pointer| self.unit.program.types.pointee(pointer.ty)) else {
            return malformed(format!("`{intrinsic}` needs a pointer"));
        };
        let address = self.pointer(&args[0])?;
        let operands = args[1..].iter().map(|arg| self.scalar(arg).and_then(|value| self.convert(value, arg.ty, ty)));
        let operands = operands.collect::<Result<Vec<_>>>()?;
        let ordering =
            if self.unit.gpu.is_some() { AtomicOrdering::Monotonic } else { AtomicOrdering::SequentiallyConsistent };
        let old = match (intrinsic, &operands[..]) {
            (Intrinsic::AtomicLoad, []) => {
                let bits = self.builder.build_load(self.bits_type(ty), address, "")?;
                bits.as_instruction_value().map(|load| self.make_atomic(load, ordering)).transpose()?;
                self.with_bits(bits.into_int_value(), ty)?
            }
            (Intrinsic::AtomicStore, &[value]) => {
                self.make_atomic(self.builder.build_store(address, self.bits_of(value, ty)?)?, ordering)?;
                return Ok(Value::Leaves(Vec::new()));
            }
            (Intrinsic::AtomicCompareExchange, &[expected, desired]) => {
                let (expected, desired) = (self.bits_of(expected, ty)?, self.bits_of(desired, ty)?);
                let outcome = self.builder.build_cmpxchg(address, expected, desired, ordering, ordering)?;
                self.set_scope(outcome, self.device_scope());
                self.with_bits(self.builder.build_extract_value(outcome, 0, "")?.into_int_value(), ty)?
            }
            (_, &[value]) => {
                let (op, operand) = (self.update_op(intrinsic, ty)?, self.memory_form(value, ty)?);
                // SAFETY: the operation suits the operand's type. Inkwell's wrapper takes only integers.
                let (update, old) = unsafe {
                    let (builder, address, operand) =
                        (self.builder.as_mut_ptr(), address.as_value_ref(), operand.as_value_ref());
                    let update = core::LLVMBuildAtomicRMW(builder, op.into(), address, operand, ordering.into(), 0);
                    (InstructionValue::new(update), BasicValueEnum::new(update))
                };
                self.set_scope(update, self.device_scope());
                self.unit.gpu.map(|gpu| gpu.mark_atomic(self.unit, update)).transpose()?;
                self.register_form(old, ty)?
            }
            _ => return malformed(format!("`{intrinsic}` has the wrong arity")),
        };
        Ok(Value::scalar(old))
    }

    fn update_op(&self, intrinsic: Intrinsic, ty: Type) -> Result<AtomicRMWBinOp> {
        use {AtomicRMWBinOp as Op, Intrinsic as I, TypeKind::*};
        Ok(match (intrinsic, self.kind(ty)) {
            (I::AtomicExchange, _) => Op::Xchg,
            (I::AtomicAdd, Real { .. }) => Op::FAdd,
            (I::AtomicSub, Real { .. }) => Op::FSub,
            (I::AtomicMin, Real { .. }) => Op::FMinimum,
            (I::AtomicMax, Real { .. }) => Op::FMaximum,
            (I::AtomicAdd, Int { .. }) => Op::Add,
            (I::AtomicSub, Int { .. }) => Op::Sub,
            (I::AtomicAnd, Int { .. } | Bool) => Op::And,
            (I::AtomicOr, Int { .. } | Bool) => Op::Or,
            (I::AtomicXor, Int { .. } | Bool) => Op::Xor,
            (I::AtomicMin, Int { signed: true, .. }) => Op::Min,
            (I::AtomicMax, Int { signed: true, .. }) => Op::Max,
            (I::AtomicMin, Int { .. } | Bool) => Op::UMin,
            (I::AtomicMax, Int { .. } | Bool) => Op::UMax,
            (I::AtomicIncrement, Int { .. }) => Op::UIncWrap,
            (I::AtomicDecrement, Int { .. }) => Op::UDecWrap,
            (_, kind) => return malformed(format!("`{intrinsic}` on {kind:?}")),
        })
    }

    fn make_atomic(&self, access: InstructionValue<'c>, ordering: AtomicOrdering) -> Result<()> {
        access.set_atomic_ordering(ordering)?;
        self.set_scope(access, self.device_scope());
        Ok(())
    }

    pub(super) fn device_scope(&self) -> &'static str {
        self.unit.gpu.map_or(SYSTEM_SCOPE, |gpu| gpu.device_scope())
    }

    pub fn fence(&self, ordering: AtomicOrdering, scope: &str) -> Result<()> {
        self.set_scope(self.builder.build_fence(ordering, false, "")?, scope);
        Ok(())
    }

    fn set_scope(&self, atomic: impl AsValueRef, scope: &str) {
        // SAFETY: every caller passes an atomic instruction of this context.
        unsafe {
            let scope = core::LLVMGetSyncScopeID(self.unit.context.raw(), scope.as_ptr().cast(), scope.len());
            core::LLVMSetAtomicSyncScopeID(atomic.as_value_ref(), scope);
        }
    }
}

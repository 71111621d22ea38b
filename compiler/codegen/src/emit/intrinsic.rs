//! Expands each `Intrinsic`, through the target where they differ.

use inkwell::AtomicOrdering;
use steeple_ir::{Expr, Intrinsic, Type};

use super::Body;
use super::atomic::SYSTEM_SCOPE;
use super::memory::Value;
use crate::error::{Error, Result, malformed};
use crate::reach::shared_allocation_bytes;
use crate::target::cpu::CpuDevice;
use crate::target::{Coordinate, Threads};

impl<'c> Body<'_, 'c> {
    /// `result` is `VOID` if the value is not wanted.
    pub(super) fn intrinsic(&mut self, intrinsic: Intrinsic, args: &[Expr], result: Type) -> Result<Value<'c>> {
        let threads: &dyn Threads = self.unit.gpu.map_or(&CpuDevice, |gpu| gpu);
        let nothing = |()| Value::Leaves(Vec::new());
        let integer = match (intrinsic, args) {
            _ if intrinsic.is_atomic() => return self.atomic(intrinsic, args),
            (Intrinsic::Fence, []) => {
                return self.fence(AtomicOrdering::SequentiallyConsistent, self.device_scope()).map(nothing);
            }
            (Intrinsic::SystemFence, []) => {
                return self.fence(AtomicOrdering::SequentiallyConsistent, SYSTEM_SCOPE).map(nothing);
            }
            (Intrinsic::MoveBytes, [target, source, bytes]) => {
                let (target, source, bytes) = (self.pointer(target)?, self.pointer(source)?, self.int(bytes)?);
                self.builder.build_memmove(target, 1, source, 1, bytes)?;
                return Ok(nothing(()));
            }
            (Intrinsic::Barrier, []) => return threads.barrier(self).map(nothing),
            (Intrinsic::AwaitEarlier, []) => return threads.await_earlier(self).map(nothing),
            (Intrinsic::KeepLoadsAbove, []) => return threads.keep_loads_above(self).map(nothing),
            (Intrinsic::WarpBarrier, [mask]) => {
                return self.word(mask).and_then(|mask| threads.warp_barrier(self, mask)).map(nothing);
            }
            (Intrinsic::Trap, []) => {
                return self.call_void("llvm.trap", &[]).and_then(|()| self.unreachable()).map(nothing);
            }
            (Intrinsic::WarpShuffle, [value, lane]) => {
                let bits = self.scalar(value).and_then(|scalar| self.bits_of(scalar, value.ty))?;
                let is_narrow = bits.get_type().get_bit_width() < 32;
                let (words, lane) =
                    (if is_narrow { self.resize(bits, Type::U32, false)? } else { bits }, self.word(lane)?);
                let moved = threads.shuffle(self, words, lane)?;
                let moved = self.builder.build_int_cast_sign_flag(moved, bits.get_type(), false, "")?;
                return self.with_bits(moved, value.ty).map(Value::scalar);
            }
            (Intrinsic::SharedMemory, _) if result == Type::VOID => return Ok(nothing(())),
            (Intrinsic::SharedMemory, _) => {
                let bytes = shared_allocation_bytes(self.unit.program, result, args).ok_or_else(|| {
                    Error::Unsupported("the size of a shared array must be a param, and not negative".into())
                })?;
                return threads.shared_memory(self, bytes).map(Value::scalar);
            }
            (Intrinsic::ThreadIndex, [axis]) => threads.coordinate(self, Coordinate::ThreadIndex, axis_of(axis)?)?,
            (Intrinsic::BlockIndex, [axis]) => threads.coordinate(self, Coordinate::BlockIndex, axis_of(axis)?)?,
            (Intrinsic::BlockSize, [axis]) => threads.coordinate(self, Coordinate::BlockSize, axis_of(axis)?)?,
            (Intrinsic::GridSize, [axis]) => threads.coordinate(self, Coordinate::GridSize, axis_of(axis)?)?,
            (Intrinsic::WarpSize, []) => self.unit.i32(threads.warp_size()),
            (Intrinsic::WarpBallot, [vote]) => self.int(vote).and_then(|vote| threads.ballot(self, vote))?,
            (Intrinsic::Clock, []) => threads.clock(self)?,
            _ => return malformed(format!("`{intrinsic}` has the wrong arity")),
        };
        if result == Type::VOID { Ok(nothing(())) } else { self.resize(integer, result, false).map(Value::scalar) }
    }

    fn word(&mut self, expr: &Expr) -> Result<inkwell::values::IntValue<'c>> {
        self.int(expr).and_then(|value| self.resize(value, Type::U32, false))
    }
}

fn axis_of(expr: &Expr) -> Result<usize> {
    match expr.as_int() {
        Some(axis @ 0..3) => Ok(axis as usize),
        _ => malformed("an axis is not the constant 0, 1 or 2"),
    }
}

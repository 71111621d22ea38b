//! The `cpu` device: kernels are host functions that run one thread, and ask the runtime about the others.

use inkwell::attributes::AttributeLoc;
use inkwell::module::Linkage;
use inkwell::values::{FunctionValue, IntValue, PointerValue};
use steeple_ir::{FunctionId, Type};

use super::{Coordinate, Threads};
use crate::emit::{Body, Slot};
use crate::error::Result;
use crate::unit::{Unit, private_symbol};

pub struct CpuDevice;

/// The operations of `steeple_cpu_warp`.
enum Warp {
    Barrier,
    Shuffle,
    Ballot,
}

/// Declares a kernel's `on_cpu`.
pub fn declare_kernel<'c>(unit: &mut Unit<'c>, id: FunctionId) -> FunctionValue<'c> {
    let name = private_symbol(&unit.program.functions[id].name, unit.fresh_id());
    let ty = unit.context.void_type().fn_type(&[unit.pointer_type().into()], false);
    let function = unit.add_definition(&name, ty, Linkage::Internal);
    function.add_attribute(AttributeLoc::Param(0), unit.attribute("noalias", 0));
    unit.functions.insert(id, function);
    function
}

fn warp<'c>(body: &mut Body<'_, 'c>, op: Warp, value: IntValue<'c>, lane: IntValue<'c>) -> Result<IntValue<'c>> {
    let value = body.resize(value, Type::U64, false)?;
    body.call_for_int("steeple_cpu_warp", Type::U64, &[body.unit.i32(op as u32).into(), value.into(), lane.into()])
}

impl Threads for CpuDevice {
    fn coordinate<'c>(&self, body: &mut Body<'_, 'c>, which: Coordinate, axis: usize) -> Result<IntValue<'c>> {
        let table = body.call_pure("steeple_cpu_thread", body.unit.pointer_type().into(), &[])?.into_pointer_value();
        let entry = body.offset(table, (which as u64 * 3 + axis as u64) * 4)?;
        Ok(body.load_scalar(Slot::untyped(entry, Type::U32))?.into_int_value())
    }

    fn barrier(&self, body: &mut Body) -> Result<()> {
        let id = body.unit.fresh_id();
        body.call_void("steeple_cpu_barrier", &[body.unit.i32(id).into()])
    }

    fn warp_size(&self) -> u32 {
        32
    }

    fn warp_barrier<'c>(&self, body: &mut Body<'_, 'c>, mask: IntValue<'c>) -> Result<()> {
        warp(body, Warp::Barrier, mask, body.unit.i32(0)).map(drop)
    }

    fn shuffle<'c>(&self, body: &mut Body<'_, 'c>, value: IntValue<'c>, lane: IntValue<'c>) -> Result<IntValue<'c>> {
        let result = warp(body, Warp::Shuffle, value, lane)?;
        Ok(body.builder.build_int_cast_sign_flag(result, value.get_type(), false, "")?)
    }

    fn ballot<'c>(&self, body: &mut Body<'_, 'c>, vote: IntValue<'c>) -> Result<IntValue<'c>> {
        warp(body, Warp::Ballot, vote, body.unit.i32(0))
    }

    fn shared_memory<'c>(&self, body: &mut Body<'_, 'c>, bytes: u64) -> Result<PointerValue<'c>> {
        let id = body.unit.fresh_id();
        let args = [body.unit.i32(id).into(), body.unit.i64(bytes).into()];
        Ok(body.call_for("steeple_cpu_shared", body.unit.pointer_type().into(), &args)?.into_pointer_value())
    }
}

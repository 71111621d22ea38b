//! What differs between processors, with one file for each.

pub mod amdgpu;
pub mod cpu;
pub mod host;
pub mod nvptx;

use std::sync::Once;

use inkwell::GlobalVisibility;
use inkwell::module::Module;
use inkwell::targets::{FileType, InitializationConfig, Target};
use inkwell::values::{BasicValueEnum, FloatValue, FunctionValue, InstructionValue, IntValue, PointerValue};
use steeple_ir::{Kernel, Type};

use crate::debug::Emission;
use crate::emit::Body;
use crate::error::Result;
use crate::llvm::Llvm;
use crate::reach::SHARED_ALIGN;
use crate::unit::{Unit, private_symbol};

// Both vendors number these address spaces alike.
pub const GLOBAL_SPACE: u16 = 1;
const SHARED_SPACE: u16 = 3;

/// In the order of the rows that `steeple_cpu_thread` gives.
#[derive(Clone, Copy)]
pub enum Coordinate {
    ThreadIndex,
    BlockIndex,
    BlockSize,
    GridSize,
}

const AXES: [&str; 3] = ["x", "y", "z"];

/// How the threads of a kernel know their place and work together.
pub trait Threads {
    fn coordinate<'c>(&self, body: &mut Body<'_, 'c>, which: Coordinate, axis: usize) -> Result<IntValue<'c>>;
    fn barrier(&self, body: &mut Body) -> Result<()>;
    fn warp_size(&self) -> u32;
    fn warp_barrier<'c>(&self, body: &mut Body<'_, 'c>, mask: IntValue<'c>) -> Result<()>;
    /// Takes and gives an `i32` or an `i64`.
    fn shuffle<'c>(&self, body: &mut Body<'_, 'c>, value: IntValue<'c>, lane: IntValue<'c>) -> Result<IntValue<'c>>;
    /// Gives an integer with at least a bit for each lane.
    fn ballot<'c>(&self, body: &mut Body<'_, 'c>, vote: IntValue<'c>) -> Result<IntValue<'c>>;

    fn shared_memory<'c>(&self, body: &mut Body<'_, 'c>, bytes: u64) -> Result<PointerValue<'c>> {
        let unit = &mut *body.unit;
        let name = private_symbol("shared", unit.fresh_id());
        let variable = unit.add_variable(&name, SHARED_SPACE, unit.bytes_type(bytes.max(1))?.get_undef(), SHARED_ALIGN);
        Ok(unit.generic_address(variable))
    }

    /// Needs nothing on a device that starts no kernel early.
    fn await_earlier(&self, _body: &mut Body) -> Result<()> {
        Ok(())
    }

    fn keep_loads_above(&self, _body: &mut Body) -> Result<()> {
        Ok(())
    }

    fn clock<'c>(&self, body: &mut Body<'_, 'c>) -> Result<IntValue<'c>> {
        body.call_for_int("llvm.readcyclecounter", Type::U64, &[])
    }
}

pub trait Gpu: Threads {
    fn start_llvm(&self) -> Result<Llvm>;
    fn output(&self) -> FileType;
    fn line_emission(&self) -> Emission;
    /// Of the symbols that the runtime looks up.
    fn visibility(&self) -> GlobalVisibility;
    /// LLVM's name for the scope of all the device's threads.
    fn device_scope(&self) -> &'static str;
    /// The address space of a kernel's parameter block, and the attribute that makes its pointer stand for the bytes.
    fn parameter_passing(&self) -> (u16, &'static str);
    fn prepare_module(&self, _unit: &Unit) {}
    fn mark_kernel(&self, unit: &Unit, kernel: FunctionValue, limits: &Kernel);
    fn mark_atomic<'c>(&self, _unit: &Unit<'c>, _update: InstructionValue<'c>) -> Result<()> {
        Ok(())
    }
    /// A saturating conversion, where the device has a better one than LLVM's expansion.
    fn real_to_integer<'c>(
        &self,
        _body: &mut Body<'_, 'c>,
        _real: FloatValue<'c>,
        _to: Type,
    ) -> Result<Option<BasicValueEnum<'c>>> {
        Ok(None)
    }
    /// Whether it has instructions for the least and greatest of two such reals that pass a NaN on.
    fn has_minimum(&self, _real: Type) -> bool {
        true
    }
    /// The math library's name for a function of `math.h`.
    fn math_symbol(&self, name: &str, bits: u8) -> String;
    /// Answers the questions that the linked math library asks about its build.
    fn configure_math_library(&self, module: &Module, fast_math: bool);
}

/// LLVM's registry of targets is not safe to read while another thread adds to it, so all are added at once.
fn register_targets() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let config = InitializationConfig { asm_parser: false, disassembler: false, ..Default::default() };
        Target::initialize_x86(&config);
        Target::initialize_nvptx(&config);
        Target::initialize_amd_gpu(&config);
    });
}

/// Moves a value between lanes with an operation that takes 32 bits.
fn shuffle_by_words<'c>(
    body: &mut Body<'_, 'c>,
    value: IntValue<'c>,
    shuffle: impl Fn(&mut Body<'_, 'c>, IntValue<'c>) -> Result<IntValue<'c>>,
) -> Result<IntValue<'c>> {
    let (wide, word) = (value.get_type(), body.unit.context.i32_type());
    if wide == word {
        return shuffle(body, value);
    }
    let mut result = wide.const_zero();
    for shift in [0, 32].map(|bits| wide.const_int(bits, false)) {
        let half =
            body.builder.build_int_truncate(body.builder.build_right_shift(value, shift, false, "")?, word, "")?;
        let half = shuffle(body, half)?;
        let half = body.builder.build_left_shift(body.builder.build_int_z_extend(half, wide, "")?, shift, "")?;
        result = body.builder.build_or(result, half, "")?;
    }
    Ok(result)
}

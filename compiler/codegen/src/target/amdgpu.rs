//! AMD's GPUs, through version 5 code objects and the `ocml` library.

use inkwell::llvm_sys::LLVMCallConv;
use inkwell::module::{FlagBehavior, Linkage, Module};
use inkwell::targets::FileType;
use inkwell::values::{FunctionValue, InstructionValue, IntValue};
use inkwell::{AtomicOrdering, GlobalVisibility, OptimizationLevel};
use steeple_ir::{Kernel, Type};

use super::{AXES, Coordinate, Gpu, Threads, register_targets, shuffle_by_words};
use crate::DeviceOptions;
use crate::debug::Emission;
use crate::emit::Body;
use crate::error::{Error, Result};
use crate::llvm::Llvm;
use crate::unit::Unit;

/// LLVM only warns about a processor that it does not know.
const PROCESSORS: &str = "gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx942 gfx950 gfx1010 gfx1011 \
    gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 \
    gfx1151 gfx1152 gfx1153 gfx1200 gfx1201";

const CODE_OBJECT_VERSION: u32 = 500;
const CONSTANT_SPACE: u16 = 4;
const MAX_BLOCK_SIZE: u32 = 1024;
// Offsets among a kernel's implicit arguments: three `u32` block counts, then three `u16` block sizes.
const BLOCK_COUNTS: u64 = 0;
const BLOCK_SIZES: u64 = 12;

pub struct Amdgpu<'a> {
    processor: &'a str,
    features: Vec<String>,
    /// As the device libraries number it: gfx90a is 9010.
    isa_version: u32,
}

impl<'a> Amdgpu<'a> {
    /// Takes a target ID, such as `gfx90a` or `gfx90a:xnack-`.
    pub fn new(options: &DeviceOptions<'a>) -> Result<Self> {
        let unknown = || Error::Unsupported(format!("'{}' is not a supported AMD architecture", options.architecture));
        let mut parts = options.architecture.split(':');
        let processor =
            parts.next().filter(|&name| PROCESSORS.split(' ').any(|known| known == name)).ok_or_else(unknown)?;
        let features = parts.map(|part| match part.split_at_checked(part.len().saturating_sub(1)) {
            Some((name @ ("xnack" | "sramecc"), sign @ ("+" | "-"))) => Ok(format!("{sign}{name}")),
            _ => Err(unknown()),
        });
        let (generation, stepping) = processor["gfx".len()..].split_at(processor.len() - "gfx".len() - 1);
        let number = |digits, radix| u32::from_str_radix(digits, radix).map_err(|_| unknown());
        let isa_version = number(generation, 10)? * 100 + number(stepping, 16)?;
        Ok(Amdgpu { processor, features: features.collect::<Result<_>>()?, isa_version })
    }
}

fn implicit_argument<'c>(body: &mut Body<'_, 'c>, offset: u64, bytes: u64) -> Result<IntValue<'c>> {
    let context = body.unit.context;
    let arguments =
        body.call_for("llvm.amdgcn.implicitarg.ptr", body.unit.pointer_type_in(CONSTANT_SPACE).into(), &[])?;
    let address = body.offset(arguments.into_pointer_value(), offset)?;
    let value =
        body.builder.build_load(if bytes == 2 { context.i16_type() } else { context.i32_type() }, address, "")?;
    body.mark_invariant(value)?;
    body.resize(value.into_int_value(), Type::U32, false)
}

/// The hardware's barriers order no memory accesses by themselves.
fn fenced(body: &mut Body, scope: &str, barrier: &str) -> Result<()> {
    body.fence(AtomicOrdering::Release, scope)?;
    body.call_void(barrier, &[])?;
    body.fence(AtomicOrdering::Acquire, scope)
}

impl Threads for Amdgpu<'_> {
    fn coordinate<'c>(&self, body: &mut Body<'_, 'c>, which: Coordinate, axis: usize) -> Result<IntValue<'c>> {
        let register = |name| body.call_for_int(&format!("llvm.amdgcn.{name}.id.{}", AXES[axis]), Type::U32, &[]);
        match which {
            Coordinate::ThreadIndex => register("workitem"),
            Coordinate::BlockIndex => register("workgroup"),
            Coordinate::BlockSize => implicit_argument(body, BLOCK_SIZES + 2 * axis as u64, 2),
            Coordinate::GridSize => implicit_argument(body, BLOCK_COUNTS + 4 * axis as u64, 4),
        }
    }

    fn barrier(&self, body: &mut Body) -> Result<()> {
        fenced(body, "workgroup", "llvm.amdgcn.s.barrier")
    }

    fn warp_size(&self) -> u32 {
        if self.isa_version < 10000 { 64 } else { 32 }
    }

    /// A wavefront runs in lockstep, so the mask does not matter.
    fn warp_barrier<'c>(&self, body: &mut Body<'_, 'c>, _mask: IntValue<'c>) -> Result<()> {
        fenced(body, "wavefront", "llvm.amdgcn.wave.barrier")
    }

    fn shuffle<'c>(&self, body: &mut Body<'_, 'c>, value: IntValue<'c>, lane: IntValue<'c>) -> Result<IntValue<'c>> {
        let byte = body.builder.build_left_shift(lane, body.unit.i32(2), "")?;
        shuffle_by_words(body, value, |body, word| {
            body.call_for_int("llvm.amdgcn.ds.bpermute", Type::U32, &[byte.into(), word.into()])
        })
    }

    fn ballot<'c>(&self, body: &mut Body<'_, 'c>, vote: IntValue<'c>) -> Result<IntValue<'c>> {
        let lanes = self.warp_size();
        let ty = if lanes == 64 { Type::U64 } else { Type::U32 };
        body.call_for_int(&format!("llvm.amdgcn.ballot.i{lanes}"), ty, &[vote.into()])
    }
}

impl Gpu for Amdgpu<'_> {
    fn start_llvm(&self) -> Result<Llvm> {
        register_targets();
        Llvm::new("amdgcn-amd-amdhsa", self.processor, &self.features.join(","), OptimizationLevel::Aggressive)
    }

    fn output(&self) -> FileType {
        FileType::Object
    }

    fn line_emission(&self) -> Emission {
        Emission::Tables
    }

    fn visibility(&self) -> GlobalVisibility {
        GlobalVisibility::Protected
    }

    fn device_scope(&self) -> &'static str {
        "agent"
    }

    fn parameter_passing(&self) -> (u16, &'static str) {
        (CONSTANT_SPACE, "byref")
    }

    fn prepare_module(&self, unit: &Unit) {
        unit.add_module_flag("amdhsa_code_object_version", FlagBehavior::Error, CODE_OBJECT_VERSION);
    }

    fn mark_kernel(&self, unit: &Unit, kernel: FunctionValue, limits: &Kernel) {
        kernel.set_call_conventions(LLVMCallConv::LLVMAMDGPUKERNELCallConv as u32);
        kernel.as_global_value().set_visibility(self.visibility());
        unit.add_setting(
            kernel,
            "amdgpu-flat-work-group-size",
            &format!("1,{}", limits.launch_bound.unwrap_or(MAX_BLOCK_SIZE)),
        );
        unit.add_setting(kernel, "uniform-work-group-size", "true");
    }

    /// The hardware's atomics may fail on host memory, so LLVM uses them only if told that there is none.
    fn mark_atomic<'c>(&self, unit: &Unit<'c>, update: InstructionValue<'c>) -> Result<()> {
        if !unit.program.device_visible_heap {
            for promise in ["amdgpu.no.fine.grained.memory", "amdgpu.no.remote.memory"] {
                update.set_metadata(unit.context.metadata_node(&[]), unit.context.get_kind_id(promise))?;
            }
        }
        Ok(())
    }

    fn math_symbol(&self, name: &str, bits: u8) -> String {
        format!("__ocml_{name}_f{bits}")
    }

    /// Defines the constants that ROCm keeps in its `oclc_*` files.
    fn configure_math_library(&self, module: &Module, fast_math: bool) {
        let switches = [
            ("__oclc_unsafe_math_opt", fast_math.into()),
            ("__oclc_daz_opt", fast_math.into()),
            ("__oclc_correctly_rounded_sqrt32", (!fast_math).into()),
            ("__oclc_finite_only_opt", 0),
            ("__oclc_wavefrontsize64", (self.warp_size() == 64).into()),
            ("__oclc_ISA_version", self.isa_version),
            ("__oclc_ABI_version", CODE_OBJECT_VERSION),
        ];
        for (name, value) in switches {
            if let Some(switch) = module.get_global(name) {
                switch.set_initializer(&switch.get_value_type().into_int_type().const_int(value.into(), false));
                switch.set_linkage(Linkage::Internal);
            }
        }
    }
}

//! NVIDIA's GPUs, through PTX and libdevice.

use inkwell::attributes::AttributeLoc;
use inkwell::llvm_sys::{LLVMCallConv, core};
use inkwell::module::Module;
use inkwell::targets::FileType;
use inkwell::values::{AsValueRef, BasicValue, BasicValueEnum, FloatValue, FunctionValue, IntValue};
use inkwell::{FloatPredicate, GlobalVisibility, OptimizationLevel};
use steeple_ir::{Kernel, Linkage, Program, Type};

use super::{AXES, Coordinate, Gpu, Threads, register_targets, shuffle_by_words};
use crate::DeviceOptions;
use crate::debug::Emission;
use crate::emit::{Body, kernel_block_type};
use crate::error::{Error, Result};
use crate::llvm::Llvm;
use crate::unit::Unit;

/// The architectures that need each version of the PTX ISA. Nothing here is written for a version before 7.0.
const PTX_VERSIONS: [(u32, &str); 9] = [
    (70, "sm_60 sm_61 sm_62 sm_70 sm_72 sm_75 sm_80"),
    (71, "sm_86"),
    (74, "sm_87"),
    (78, "sm_89 sm_90"),
    (80, "sm_90a"),
    (86, "sm_100 sm_100a sm_101 sm_101a"),
    (87, "sm_120 sm_120a"),
    (88, "sm_100f sm_101f sm_103 sm_103a sm_103f sm_120f sm_121 sm_121a sm_121f"),
    (90, "sm_88 sm_110 sm_110a sm_110f"),
];

/// The most bytes that a kernel's parameters may have before PTX 8.1.
const SMALL_BLOCK_BYTES: u64 = 4096;
const LARGE_BLOCK_VERSION: u32 = 81;

const ALL_LANES: u32 = u32::MAX;
/// LLVM's `memory(inaccessiblemem: readwrite)`.
const ONLY_INACCESSIBLE_MEMORY: u64 = 0b1100;

pub struct Nvptx<'a> {
    architecture: &'a str,
    ptx_version: u32,
}

impl<'a> Nvptx<'a> {
    pub fn new(program: &Program, options: &DeviceOptions<'a>) -> Result<Self> {
        let architecture = options.architecture;
        let known = PTX_VERSIONS.iter().find(|(_, names)| names.split(' ').any(|name| name == architecture));
        let Some(&(ptx_version, _)) = known else {
            return Err(Error::Unsupported(format!("'{architecture}' is not a supported NVIDIA architecture")));
        };
        if let Some(limit) = options.ptx_version_limit.filter(|&limit| limit < ptx_version) {
            let [needed, limit] = [ptx_version, limit].map(|version| format!("{}.{}", version / 10, version % 10));
            let message = format!("{architecture} needs PTX {needed}, and this CUDA toolkit stops at {limit}");
            return Err(Error::Unsupported(message));
        }
        let mut kernels = program.functions.iter().filter(|function| matches!(function.linkage, Linkage::Kernel(_)));
        let has_large_block = kernels.any(|kernel| program.types.size(kernel_block_type(kernel)) > SMALL_BLOCK_BYTES);
        let ptx_version = if has_large_block { ptx_version.max(LARGE_BLOCK_VERSION) } else { ptx_version };
        Ok(Nvptx { architecture, ptx_version })
    }
}

impl Threads for Nvptx<'_> {
    fn coordinate<'c>(&self, body: &mut Body<'_, 'c>, which: Coordinate, axis: usize) -> Result<IntValue<'c>> {
        let register = match which {
            Coordinate::ThreadIndex => "tid",
            Coordinate::BlockIndex => "ctaid",
            Coordinate::BlockSize => "ntid",
            Coordinate::GridSize => "nctaid",
        };
        body.call_for_int(&format!("llvm.nvvm.read.ptx.sreg.{register}.{}", AXES[axis]), Type::U32, &[])
    }

    fn barrier(&self, body: &mut Body) -> Result<()> {
        body.call_void("llvm.nvvm.barrier.cta.sync.aligned.all", &[body.unit.i32(0).into()])
    }

    fn warp_size(&self) -> u32 {
        32
    }

    fn warp_barrier<'c>(&self, body: &mut Body<'_, 'c>, mask: IntValue<'c>) -> Result<()> {
        body.call_void("llvm.nvvm.bar.warp.sync", &[mask.into()])
    }

    fn shuffle<'c>(&self, body: &mut Body<'_, 'c>, value: IntValue<'c>, lane: IntValue<'c>) -> Result<IntValue<'c>> {
        let (all, last_lane) = (body.unit.i32(ALL_LANES), body.unit.i32(self.warp_size() - 1));
        shuffle_by_words(body, value, |body, word| {
            body.call_for_int("llvm.nvvm.shfl.sync.idx.i32", Type::U32, &[all, word, lane, last_lane].map(Into::into))
        })
    }

    fn ballot<'c>(&self, body: &mut Body<'_, 'c>, vote: IntValue<'c>) -> Result<IntValue<'c>> {
        body.call_for_int("llvm.nvvm.vote.ballot.sync", Type::U32, &[body.unit.i32(ALL_LANES).into(), vote.into()])
    }

    /// Then lets the next kernel start. The runtime starts none early that was compiled for less than sm_90.
    fn await_earlier(&self, body: &mut Body) -> Result<()> {
        let capability = self.architecture.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(0);
        let steps = if capability >= 90 { &["wait", "launch.dependents"][..] } else { &[] };
        steps.iter().try_for_each(|step| body.call_void(&format!("llvm.nvvm.griddepcontrol.{step}"), &[]))
    }

    fn keep_loads_above(&self, body: &mut Body) -> Result<()> {
        let context = body.unit.context;
        let ty = context.void_type().fn_type(&[], false);
        let nothing = context.create_inline_asm(ty, String::new(), String::new(), true, false, None, false);
        let site = body.builder.build_indirect_call(ty, nothing, &[], "")?;
        // Equal loads on its two sides may still merge.
        for (name, value) in [("memory", ONLY_INACCESSIBLE_MEMORY), ("nounwind", 0), ("willreturn", 0)] {
            site.add_attribute(AttributeLoc::Function, body.unit.attribute(name, value));
        }
        Ok(())
    }

    fn clock<'c>(&self, body: &mut Body<'_, 'c>) -> Result<IntValue<'c>> {
        body.call_for_int("llvm.nvvm.read.ptx.sreg.clock64", Type::U64, &[])
    }
}

impl Gpu for Nvptx<'_> {
    fn start_llvm(&self) -> Result<Llvm> {
        register_targets();
        let features = format!("+ptx{}", self.ptx_version);
        Llvm::new("nvptx64-nvidia-cuda", self.architecture, &features, OptimizationLevel::Aggressive)
    }

    fn output(&self) -> FileType {
        FileType::Assembly
    }

    /// Real tables would mark the PTX as `.target debug`, which is not for optimised code.
    fn line_emission(&self) -> Emission {
        Emission::Directives
    }

    fn visibility(&self) -> GlobalVisibility {
        GlobalVisibility::Default
    }

    fn device_scope(&self) -> &'static str {
        "device"
    }

    /// A block that is only read stays in parameter memory, with no local copy.
    fn parameter_passing(&self) -> (u16, &'static str) {
        (0, "byval")
    }

    fn mark_kernel(&self, unit: &Unit, kernel: FunctionValue, limits: &Kernel) {
        kernel.set_call_conventions(LLVMCallConv::LLVMPTXKernelCallConv as u32);
        if let Some(threads) = limits.launch_bound {
            unit.add_setting(kernel, "nvvm.maxntid", &threads.to_string());
        }
        if let Some(blocks) = limits.resident_blocks {
            unit.add_setting(kernel, "nvvm.minctasm", &blocks.to_string());
        }
    }

    /// PTX's `cvt` saturates, but does not always make a NaN zero.
    fn real_to_integer<'c>(
        &self,
        body: &mut Body<'_, 'c>,
        real: FloatValue<'c>,
        to: Type,
    ) -> Result<Option<BasicValueEnum<'c>>> {
        let names = [(Type::I32, "i"), (Type::U32, "ui"), (Type::I64, "ll"), (Type::U64, "ull")];
        let Some((_, target)) = names.into_iter().find(|&(ty, _)| ty == to) else { return Ok(None) };
        let source = if real.get_type() == body.unit.context.f32_type() { "f" } else { "d" };
        let integer = body.call_for_int(&format!("llvm.nvvm.{source}2{target}.rz"), to, &[real.into()])?;
        let is_nan = body.builder.build_float_compare(FloatPredicate::UNO, real, real, "")?;
        Ok(Some(body.builder.build_select(is_nan, integer.get_type().const_zero(), integer, "")?))
    }

    fn has_minimum(&self, real: Type) -> bool {
        real != Type::F64
    }

    fn math_symbol(&self, name: &str, bits: u8) -> String {
        format!("__nv_{name}{}", if bits == 32 { "f" } else { "" })
    }

    /// libdevice asks through `__nvvm_reflect`. LLVM would answer 0 to `__CUDA_PREC_SQRT`, for approximate roots.
    fn configure_math_library(&self, module: &Module, fast_math: bool) {
        let Some(reflect) = module.get_function("__nvvm_reflect") else { return };
        let first = reflect.as_global_value().as_pointer_value().get_first_use();
        let uses: Vec<_> = std::iter::successors(first, |used| used.get_next_use()).collect();
        for call in uses.iter().map(|used| used.get_user().as_value_ref()) {
            // SAFETY: each user is a call whose operand leads, through casts, to a variable and then to its text.
            unsafe {
                let mut text = call;
                while core::LLVMIsAConstantDataSequential(text).is_null() {
                    text = core::LLVMGetOperand(text, 0);
                }
                let mut length = 0;
                let start = core::LLVMGetAsString(text, &mut length);
                let answer = match std::slice::from_raw_parts(start.cast::<u8>(), length) {
                    b"__CUDA_FTZ\0" => fast_math,
                    b"__CUDA_PREC_SQRT\0" | b"__CUDA_PREC_DIV\0" => !fast_math,
                    _ => continue,
                };
                core::LLVMReplaceAllUsesWith(call, core::LLVMConstInt(core::LLVMTypeOf(call), answer.into(), 0));
                core::LLVMInstructionEraseFromParent(call);
            }
        }
    }
}

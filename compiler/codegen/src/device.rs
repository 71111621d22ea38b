//! Compiles the kernels for one GPU architecture.

use inkwell::attributes::AttributeLoc;
use inkwell::module::{Linkage as LlvmLinkage, Module};
use steeple_ir::{FunctionId, Kernel, Linkage, Program};

use crate::debug::LineTables;
use crate::emit::{define_function, kernel_block_type};
use crate::error::{Error, Result};
use crate::llvm::{Job, Llvm, is_defined};
use crate::reach::Reach;
use crate::shim::Shim;
use crate::target::amdgpu::Amdgpu;
use crate::target::nvptx::Nvptx;
use crate::target::{GLOBAL_SPACE, Gpu};
use crate::unit::{Unit, kernel_symbol};
use crate::{DeviceOptions, DeviceOutput, Vendor};

/// Compiles the kernels that the host can launch, and what they reach.
pub fn compile_device(program: &Program, options: &DeviceOptions) -> Result<DeviceOutput> {
    let gpu: &dyn Gpu = match options.vendor {
        Vendor::Nvidia => &Nvptx::new(program, options)?,
        Vendor::Amd => &Amdgpu::new(options)?,
    };
    let llvm = gpu.start_llvm()?;
    let mut unit = Unit::new(&llvm, program, Some(gpu), options.fast_math);
    unit.line_tables = options.debug_info.then(|| LineTables::new(&unit, gpu.line_emission()));
    unit.shim = Shim::for_device(options.foreign_code.is_some());
    gpu.prepare_module(&unit);
    define_functions(&mut unit, gpu)?;

    let has_messages = !unit.message_writers.is_empty();
    if has_messages {
        define_log_variables(&unit, gpu);
    }
    let library_calls = std::mem::take(&mut unit.library_calls);
    let module = unit.into_module();
    if has_messages {
        llvm.link(&module, llvm.parse_text(&include_str!("log.ll").replace("DEVICE", gpu.device_scope()))?)?;
    }
    if let Some(bitcode) = options.foreign_code {
        llvm.link(&module, llvm.read_bitcode_lazily(bitcode)?)?;
    }
    link_math_library(&llvm, &module, gpu, options, &library_calls)?;
    let job = Job { passes: "default<O3>", output: gpu.output(), emit: options.emit };
    let (code, listings) = llvm.finish(&module, &job)?;
    Ok(DeviceOutput { code, listings })
}

fn define_functions(unit: &mut Unit, gpu: &dyn Gpu) -> Result<()> {
    let program = unit.program;
    let mut defined = Reach::new(program, Reach::of_host(program, false).kernels, true).functions;
    defined.retain(|&id| !matches!(program.functions[id].linkage, Linkage::Runtime | Linkage::Foreign(_)));
    for &id in &defined {
        let source = &program.functions[id];
        let function = match &source.linkage {
            Linkage::Kernel(kernel) => declare_kernel(unit, gpu, id, kernel)?,
            _ => unit.declare(id)?,
        };
        // LLVM drops `convergent` again from each function that reaches no barrier or warp operation.
        unit.add_attributes(function, if source.inline { &["convergent", "alwaysinline"] } else { &["convergent"] });
    }
    defined.into_iter().try_for_each(|id| define_function(unit, id))
}

fn declare_kernel<'c>(
    unit: &mut Unit<'c>,
    gpu: &dyn Gpu,
    id: FunctionId,
    kernel: &Kernel,
) -> Result<inkwell::values::FunctionValue<'c>> {
    let block = kernel_block_type(&unit.program.functions[id]);
    let (space, passing) = gpu.parameter_passing();
    let layout = unit.layouts.of(block);
    // PTX has no parameter of no bytes.
    let params = if layout.size == 0 { &[][..] } else { &[unit.pointer_type_in(space).into()] };
    let ty = unit.context.void_type().fn_type(params, false);
    let function = unit.add_definition(&kernel_symbol(unit.program, id), ty, LlvmLinkage::External);
    if layout.size > 0 {
        function.add_attribute(AttributeLoc::Param(0), unit.sized_attribute(passing, block)?);
        function.add_attribute(AttributeLoc::Param(0), unit.attribute("align", layout.align.into()));
    }
    gpu.mark_kernel(unit, function, kernel);
    unit.functions.insert(id, function);
    Ok(function)
}

/// The runtime sets up a log only for an image that has these.
fn define_log_variables(unit: &Unit, gpu: &dyn Gpu) {
    for variable in [
        unit.add_variable("steeple_log", GLOBAL_SPACE, unit.pointer_type_in(GLOBAL_SPACE).const_null(), 8),
        unit.add_variable("steeple_log_used", GLOBAL_SPACE, unit.i64(0), 8),
        unit.add_variable("steeple_halted", GLOBAL_SPACE, unit.i32(0), 4),
    ] {
        variable.set_linkage(LlvmLinkage::External);
        variable.set_visibility(gpu.visibility());
        variable.set_externally_initialized(true);
    }
}

fn link_math_library<'c>(
    llvm: &'c Llvm,
    module: &Module<'c>,
    gpu: &dyn Gpu,
    options: &DeviceOptions<'c>,
    calls: &[(String, String)],
) -> Result<()> {
    let Some((_, first)) = calls.first() else { return Ok(()) };
    let bitcode = options.math_library.ok_or_else(|| Error::NeedsMathLibrary(first.clone()))?;
    llvm.link(module, llvm.read_bitcode_lazily(bitcode)?)?;
    if let Some((_, name)) = calls.iter().find(|(symbol, _)| !module.get_function(symbol).is_some_and(is_defined)) {
        return Err(Error::Unsupported(format!("'{name}' is not available in kernels on {}", options.architecture)));
    }
    gpu.configure_math_library(module, options.fast_math);
    Ok(())
}

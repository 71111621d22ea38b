//! The host: x86-64 Linux, as a position-independent executable.

use inkwell::OptimizationLevel;
use inkwell::module::FlagBehavior;
use inkwell::targets::{FileType, TargetMachine};
use steeple_ir::{Linkage, Program};

use super::{cpu, register_targets};
use crate::debug::{Emission, LineTables};
use crate::emit::define_function;
use crate::error::{Error, Result};
use crate::llvm::{Job, Llvm};
use crate::reach::Reach;
use crate::shim::Shim;
use crate::unit::Unit;
use crate::{Device, HostOptions, HostOutput, Optimisation};

/// LLVM aborts on a processor that it does not know.
const PROCESSORS: &str = "x86-64 x86-64-v2 x86-64-v3 x86-64-v4 nocona core2 penryn nehalem corei7 westmere \
    sandybridge corei7-avx ivybridge core-avx-i haswell core-avx2 broadwell skylake skylake-avx512 skx cascadelake \
    cooperlake cannonlake icelake-client icelake-server tigerlake rocketlake sapphirerapids emeraldrapids \
    graniterapids graniterapids-d diamondrapids alderlake raptorlake meteorlake arrowlake arrowlake-s lunarlake \
    pantherlake wildcatlake novalake atom bonnell silvermont slm goldmont goldmont-plus tremont gracemont \
    sierraforest grandridge clearwaterforest knl knm k8 k8-sse3 opteron opteron-sse3 athlon64 athlon64-sse3 amdfam10 \
    barcelona btver1 btver2 bdver1 bdver2 bdver3 bdver4 znver1 znver2 znver3 znver4 znver5";

/// Inlines, puts values in registers and moves invariants out of loops: most of `-O1`'s gain in a part of its time.
const QUICK_PASSES: &str = "function(sroa,early-cse,simplifycfg),globalopt,\
    cgscc(inline,function-attrs,function(sroa,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg)),\
    globaldce,function(loop-mssa(licm,loop-rotate,licm),simplifycfg)";

/// Compiles what the entry and the exports reach.
pub fn compile_host(program: &Program, options: &HostOptions) -> Result<HostOutput> {
    let (level, passes) = match options.optimisation {
        Optimisation::None => (OptimizationLevel::None, "globaldce"),
        Optimisation::Quick => (OptimizationLevel::Less, QUICK_PASSES),
        Optimisation::Full => (OptimizationLevel::Default, "default<O2>"),
    };
    let (processor, features) = processor_and_features(options.target_cpu.as_deref())?;
    register_targets();
    let llvm = Llvm::new("x86_64-unknown-linux-gnu", &processor, &features, level)?;
    if options.optimisation == Optimisation::Quick {
        llvm.select_quickly();
    }
    let mut unit = Unit::new(&llvm, program, None, options.fast_math);
    unit.shim = Shim::new(program, options.command_line_headers);
    unit.line_tables = options.debug_info.then(|| LineTables::new(&unit, Emission::Tables));
    unit.add_module_flag("PIC Level", FlagBehavior::Error, 2);
    unit.add_module_flag("PIE Level", FlagBehavior::Error, 2);
    define_functions(&mut unit, options)?;
    unit.describe_program(options.device);
    let job = Job { passes, output: FileType::Object, emit: options.emit };
    let (object, listings) = llvm.finish(&unit.into_module(), &job)?;
    Ok(HostOutput { object, listings })
}

fn processor_and_features(requested: Option<&str>) -> Result<(String, String)> {
    match requested.unwrap_or("x86-64") {
        "native" => {
            Ok((TargetMachine::get_host_cpu_name().to_string(), TargetMachine::get_host_cpu_features().to_string()))
        }
        name if PROCESSORS.split(' ').any(|known| known == name) => Ok((name.into(), String::new())),
        name => {
            Err(Error::Unsupported(format!("'{name}' is not a known x86-64 processor; try 'native' or 'x86-64-v3'")))
        }
    }
}

fn define_functions(unit: &mut Unit, options: &HostOptions) -> Result<()> {
    let program = unit.program;
    let reach = Reach::of_host(program, options.device == Device::Cpu);
    unit.escaping = reach.escaping();
    let warm = reach.warm(&unit.escaping);
    let mut defined = reach.functions;
    defined.retain(|&id| !matches!(program.functions[id].linkage, Linkage::Runtime | Linkage::Foreign(_)));
    for &id in &defined {
        let source = &program.functions[id];
        let function = match source.linkage {
            Linkage::Kernel(_) => cpu::declare_kernel(unit, id),
            _ => unit.declare(id)?,
        };
        if !warm.contains(&id) {
            unit.add_attributes(function, UNOPTIMISED);
        } else if source.inline {
            unit.add_attributes(function, &["inlinehint"]);
        }
    }
    reach.kernels.into_iter().try_for_each(|id| unit.describe_kernel(id))?;
    defined.into_iter().try_for_each(|id| define_function(unit, id))
}

/// For code that runs once: LLVM skips its passes, and selects its instructions the quick way.
pub const UNOPTIMISED: &[&str] = &["optnone", "noinline"];

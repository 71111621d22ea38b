//! The host: x86-64 Linux, as a position-independent executable.

use std::collections::BTreeSet;

use inkwell::OptimizationLevel;
use inkwell::module::{FlagBehavior, Linkage as LlvmLinkage};
use inkwell::targets::{FileType, TargetMachine};
use steeple_ir::visit::walk_callees;
use steeple_ir::{FunctionId, Linkage, Program};

use super::{cpu, register_targets};
use crate::debug::{Emission, LineTables};
use crate::emit::define_function;
use crate::error::{Error, Result};
use crate::llvm::{Job, Llvm};
use crate::partition::{Part, Partition};
use crate::shim::Shim;
use crate::unit::{Unit, identifier, share};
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

/// The ids that a part may give out, so that the cpu device's barriers differ between parts.
const IDS_PER_PART: u32 = 1 << 26;

/// Compiles what the entry and the exports reach into one object.
pub fn compile_host(program: &Program, options: &HostOptions) -> Result<HostOutput> {
    HostParts::divided(program, options, false).compile(0)
}

/// The same code as several objects, which take less time, and may be compiled on a thread each.
pub struct HostParts<'a> {
    program: &'a Program,
    options: &'a HostOptions,
    partition: Partition,
}

impl<'a> HostParts<'a> {
    /// With line tables there is one part, since gdb shows the symbol of a shared function in place of its name.
    pub fn new(program: &'a Program, options: &'a HostOptions) -> Self {
        HostParts::divided(program, options, options.optimisation != Optimisation::None && !options.debug_info)
    }

    fn divided(program: &'a Program, options: &'a HostOptions, splits: bool) -> Self {
        HostParts { program, options, partition: Partition::new(program, options.device == Device::Cpu, splits) }
    }

    pub fn count(&self) -> usize {
        self.partition.parts.len()
    }

    pub fn compile(&self, index: usize) -> Result<HostOutput> {
        let (options, part) = (self.options, &self.partition.parts[index]);
        let is_hot = part.functions.iter().any(|id| self.partition.hot.contains(id));
        let optimisation = if is_hot { options.optimisation } else { Optimisation::None };
        let (level, passes) = match optimisation {
            Optimisation::None => (OptimizationLevel::None, "globaldce"),
            Optimisation::Quick => (OptimizationLevel::Less, QUICK_PASSES),
            Optimisation::Full => (OptimizationLevel::Default, "default<O3>"),
        };
        let (processor, features) = processor_and_features(options.target_cpu.as_deref())?;
        register_targets();
        let llvm = Llvm::new("x86_64-unknown-linux-gnu", &processor, &features, level)?;
        if optimisation == Optimisation::Quick {
            llvm.select_quickly();
        }
        let mut unit = Unit::new(&llvm, self.program, None, options.fast_math);
        (unit.partition, unit.last_id) = (Some(&self.partition), index as u32 * IDS_PER_PART);
        unit.shim = Shim::new(self.program, options.command_line_headers);
        unit.line_tables = options.debug_info.then(|| LineTables::new(&unit, Emission::Tables));
        unit.add_module_flag("PIC Level", FlagBehavior::Error, 2);
        unit.add_module_flag("PIE Level", FlagBehavior::Error, 2);
        define_functions(&mut unit, &self.partition, part)?;
        if index == 0 {
            unit.describe_program(options.device);
        }
        let job = Job { passes, output: FileType::Object, emit: options.emit };
        let (object, listings) = llvm.finish(&unit.into_module(), &job)?;
        Ok(HostOutput { object, listings })
    }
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

fn define_functions(unit: &mut Unit, partition: &Partition, part: &Part) -> Result<()> {
    let program = unit.program;
    let is_kernel = |id: FunctionId| matches!(program.functions[id].linkage, Linkage::Kernel(_));
    for (functions, is_copy) in [(&part.functions, false), (&part.imports, false), (&part.copies, true)] {
        for &id in functions {
            let source = &program.functions[id];
            let function = if is_kernel(id) { cpu::declare_kernel(unit, id) } else { unit.declare(id)? };
            if !is_copy && partition.exported.contains(&id) && source.linkage != Linkage::Export {
                let name = format!("{}$f{}", identifier(&source.name), id.raw());
                share(function.as_global_value(), &name, LlvmLinkage::External);
            }
            if !partition.hot.contains(&id) {
                unit.add_attributes(function, UNOPTIMISED);
            } else if source.inline {
                unit.add_attributes(function, &["inlinehint"]);
            }
        }
    }
    let (mut defined, mut kernels) = (part.functions.iter().chain(&part.copies), BTreeSet::new());
    for &id in defined.clone() {
        walk_callees(&program.functions[id].body, &mut |callee| kernels.extend(is_kernel(callee).then_some(callee)));
    }
    kernels.into_iter().try_for_each(|id| unit.describe_kernel(id))?;
    defined.try_for_each(|&id| define_function(unit, id))
}

/// For code that runs once: LLVM skips its passes, and selects its instructions the quick way.
pub const UNOPTIMISED: &[&str] = &["optnone", "noinline"];

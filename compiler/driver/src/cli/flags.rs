//! The flags of a compile, which follow `chpl`'s.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum, ValueHint};
use steeple_passes::Rewrite;
use strum::VariantNames;

use super::Switches;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Gpu {
    Nvidia,
    Amd,
    /// Run kernels on the host's cores; needs no vendor software
    Cpu,
    /// No GPU: `here.gpus` is empty
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum LocaleModel {
    /// No GPU: `here.gpus` is empty
    Flat,
    /// A real GPU, even if this machine has none
    Gpu,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Emit {
    /// Steeple's IR, after its passes
    Ir,
    /// Optimised LLVM IR, as text
    Llvm,
    /// Assembly, or PTX
    Asm,
    /// An object file
    Obj,
}

/// Where the result goes, and what it is. `steeple run` and `steeple test` decide these themselves.
#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// The file to write, or - for standard output [default: named after the main module's file]
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Stop at this form of the host's code, or of the GPU's with --gpu-device-only
    #[arg(long, value_name = "FORM")]
    pub emit: Option<Emit>,
    /// Write only the GPU's code: a cubin or a code object
    #[arg(long)]
    pub gpu_device_only: bool,
}

#[derive(Args, Clone, Debug, Default)]
pub struct CompileFlags {
    /// Set a config param, type, const or var; with no value, to true
    #[arg(short = 's', long = "set", value_name = "NAME[=VALUE]", help_heading = "Program")]
    settings: Vec<String>,
    /// Look for modules here, before the folders in CHPL_MODULE_PATH
    #[arg(short = 'M', long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Program")]
    module_dir: Vec<PathBuf>,
    /// The module whose main starts the program
    #[arg(long, value_name = "NAME", help_heading = "Program")]
    pub main_module: Option<String>,

    /// What runs the kernels [default: the GPU in this machine, or else cpu]
    #[arg(long, env = "CHPL_GPU", value_name = "DEVICE", help_heading = "Target")]
    pub gpu: Option<Gpu>,
    /// The GPU architectures, such as sm_80,sm_90 or gfx90a [default: those in this machine]
    #[arg(long, env = "CHPL_GPU_ARCH", value_name = "ARCH,...", help_heading = "Target")]
    pub gpu_arch: Option<String>,
    /// The threads in a block, for loops that do not say [default: chosen for each kernel]
    #[arg(long, env = "CHPL_GPU_BLOCK_SIZE", value_name = "N", help_heading = "Target")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=1024))]
    pub gpu_block_size: Option<u32>,
    /// Whether locales have GPUs
    #[arg(long, env = "CHPL_LOCALE_MODEL", value_name = "MODEL", help_heading = "Target")]
    pub locale_model: Option<LocaleModel>,
    /// The host's processor, such as x86-64-v3 or native
    #[arg(long, value_name = "CPU", help_heading = "Target")]
    target_cpu: Option<String>,

    /// Look for C headers here, before the folders in CHPL_INCLUDE_PATH
    #[arg(short = 'I', long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "C code")]
    hdr_search_path: Vec<PathBuf>,
    /// Look for libraries here, before the folders in CHPL_LIB_PATH
    #[arg(short = 'L', long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "C code")]
    lib_search_path: Vec<PathBuf>,
    /// Link this library
    #[arg(short = 'l', long, value_name = "LIB", help_heading = "C code")]
    pub lib_linkage: Vec<String>,
    /// Flags for the C compiler, which is CC or else clang, after those in CHPL_CC_FLAGS
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "C code")]
    ccflags: Vec<String>,
    /// Flags for linking through the C compiler, after those in CHPL_LD_FLAGS
    #[arg(long, value_name = "FLAGS", allow_hyphen_values = true, help_heading = "C code")]
    ldflags: Vec<String>,

    /// Emit line tables for debuggers and profilers, on the host and the GPU
    #[arg(short = 'g', long, help_heading = "Inspection")]
    debug_symbols: bool,
    /// Keep the IR, LLVM IR, assembly, images and commands in DIR
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath, help_heading = "Inspection")]
    pub savec: Option<PathBuf>,
    /// List the loops that can be kernels, and say why the others cannot
    #[arg(long, help_heading = "Inspection")]
    pub report_gpu: bool,
    /// Write the time of each phase to FILE
    #[arg(long, value_name = "FILE", help_heading = "Inspection")]
    pub print_passes_file: Option<PathBuf>,
    /// Check the IR after each pass
    #[arg(long, help_heading = "Inspection")]
    pub verify: bool,
    /// Leave out these optimisations
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', help_heading = "Inspection")]
    #[arg(value_parser = PossibleValuesParser::new(Rewrite::VARIANTS).try_map(|name| name.parse::<Rewrite>()))]
    pub disable_optimization: Vec<Rewrite>,
    /// Stop optimising after N rewrites, to bisect a wrong result
    #[arg(long, value_name = "N", help_heading = "Inspection")]
    pub optimization_fuel: Option<u64>,
    /// Make no optional rewrite, and leave host code unoptimised
    #[arg(long, help_heading = "Inspection")]
    pub baseline: bool,

    /// Omit progress lines, and the note that the cpu device stands in for a missing GPU
    #[arg(long, help_heading = "Target")]
    pub quiet: bool,

    /// Let an unhandled error halt the program in every module, as it does in a prototype module
    #[arg(long, help_heading = "Program")]
    pub permit_unhandled_module_errors: bool,
    #[command(flatten)]
    pub switches: Switches,
    #[command(flatten)]
    compatibility: CompatibilityFlags,
}

/// Flags of `chpl` that have no effect here, or that are refused.
#[derive(Args, Clone, Debug, Default)]
struct CompatibilityFlags {
    #[arg(long, hide = true)]
    dynamic: bool,
    #[arg(long, hide = true)]
    no_permit_unhandled_module_errors: bool,

    #[arg(long, hide = true, env = "CHPL_COMM")]
    comm: Option<String>,
    #[arg(long, hide = true, env = "CHPL_GPU_MEM_STRATEGY", value_parser = ["array_on_device", "unified_memory"])]
    gpu_mem_strategy: Option<String>,
    #[arg(long, hide = true, value_parser = ["x86_64"])]
    target_arch: Option<String>,
    #[arg(long, hide = true, value_parser = ["linux64"])]
    target_platform: Option<String>,
    #[arg(long, hide = true)]
    library: bool,

    #[arg(long = "static", hide = true)]
    link_statically: bool,
}

impl CompileFlags {
    /// Refuses what would change a program's meaning if it were ignored.
    pub fn refuse_unsupported(&self) -> Result<()> {
        let flags = &self.compatibility;
        if let Some(comm) = flags.comm.as_ref().filter(|comm| *comm != "none") {
            bail!("CHPL_COMM={comm} is not supported yet: programs run on one node, so use CHPL_COMM=none");
        }
        if flags.link_statically {
            bail!("--static is not supported, because GPU drivers are shared libraries; the runtime is always static");
        }
        let unsupported = [("--library", flags.library), ("--no-local", self.switches.is_off("local"))];
        match unsupported.into_iter().find(|(_, given)| *given) {
            Some((flag, _)) => bail!("{flag} is not supported yet"),
            None => Ok(()),
        }
    }

    /// Both strategies get the same memory, which the host and kernels can each reach. They count launches differently.
    pub fn memory_strategy(&self) -> &str {
        self.compatibility.gpu_mem_strategy.as_deref().unwrap_or("array_on_device")
    }

    /// Each `-s`, with its value as Chapel source.
    pub fn settings(&self) -> Vec<(String, String)> {
        let pairs = self.settings.iter().map(|setting| setting.split_once('=').unwrap_or((setting, "true")));
        pairs.map(|(name, value)| (name.into(), value.into())).collect()
    }

    pub fn debug_info(&self) -> bool {
        self.debug_symbols || self.switches.is_on("debug")
    }

    /// `None` is baseline x86-64.
    pub fn target_cpu(&self) -> Option<String> {
        let specialised = || env::var("CHPL_TARGET_CPU").unwrap_or_else(|_| "native".into());
        let cpu = self.target_cpu.clone().or_else(|| self.switches.is_on("specialize").then(specialised));
        cpu.filter(|cpu| !matches!(cpu.as_str(), "none" | "unknown" | ""))
    }

    pub fn module_folders(&self) -> Vec<PathBuf> {
        search_path(&self.module_dir, "CHPL_MODULE_PATH")
    }

    pub fn header_folders(&self) -> Vec<PathBuf> {
        search_path(&split_at_colons(&self.hdr_search_path), "CHPL_INCLUDE_PATH")
    }

    pub fn library_folders(&self) -> Vec<PathBuf> {
        search_path(&split_at_colons(&self.lib_search_path), "CHPL_LIB_PATH")
    }

    pub fn c_flags(&self) -> Result<Vec<String>> {
        words("--ccflags", "CHPL_CC_FLAGS", &self.ccflags)
    }

    pub fn link_flags(&self) -> Result<Vec<String>> {
        words("--ldflags", "CHPL_LD_FLAGS", &self.ldflags)
    }
}

/// `given`, then the folders in `variable`. An empty entry does not mean the working directory.
pub fn search_path(given: &[PathBuf], variable: &str) -> Vec<PathBuf> {
    let listed = env::var_os(variable).unwrap_or_default();
    let listed = env::split_paths(&listed).filter(|folder| !folder.as_os_str().is_empty());
    given.iter().cloned().chain(listed).collect()
}

/// `-I` and `-L` take lists, unless the whole names a folder.
fn split_at_colons(given: &[PathBuf]) -> Vec<PathBuf> {
    let parts = |list: &PathBuf| if list.is_dir() { vec![list.clone()] } else { env::split_paths(list).collect() };
    given.iter().flat_map(parts).filter(|folder| !folder.as_os_str().is_empty()).collect()
}

fn words(flag: &str, variable: &str, values: &[String]) -> Result<Vec<String>> {
    shlex::split(&format!("{} {}", env::var(variable).unwrap_or_default(), values.join(" ")))
        .with_context(|| format!("{flag} has an unmatched quote"))
}

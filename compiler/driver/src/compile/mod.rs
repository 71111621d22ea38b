//! The compile, on one page: check, run the passes, generate host and device code side by side, and link.

mod amd;
mod cub;
mod device;
mod foreign;
mod inputs;
mod limits;
mod link;
mod loader;
mod loop_report;
mod nvidia;
mod session;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use anyhow::{Context, Result, anyhow, bail, ensure};
use steeple_codegen::{self as codegen, Device, HostOptions, HostOutput, Optimisation};
use steeple_ir::visit::walk_callees;
use steeple_ir::{Linkage, Program};
use steeple_syntax::{Diagnostic, SourceMap};

use crate::cli::{self, CompileFlags, Emit};
use crate::output::Mode;
use crate::target::Target;
use crate::{join, messages, spawn_deep};
use device::Toolkit;
use inputs::Inputs;
use loader::{Files, Loader};
use session::Session;

pub const NO_KERNELS: &str = "--gpu-device-only has nothing to write: the program has no kernels (see --report-gpu)";

/// A program that is ready for code generation.
struct Lowered {
    program: Program,
    inputs: Inputs,
    target: Target,
    /// For a real GPU. A failure to find it matters only if there are kernels.
    toolkit: Option<Result<Toolkit>>,
    /// The main module's file, with no folder or extension.
    name: PathBuf,
}

impl Lowered {
    /// The names of the runtime's functions that the program calls.
    fn runtime_calls(&self) -> BTreeSet<&str> {
        let mut names = BTreeSet::new();
        for caller in &self.program.functions {
            walk_callees(&caller.body, &mut |callee| {
                let callee = &self.program.functions[callee];
                names.extend((callee.linkage == Linkage::Runtime).then_some(callee.name.as_str()));
            });
        }
        names
    }

    fn found_toolkit(&self) -> Option<Result<&Toolkit>> {
        Some(self.toolkit.as_ref()?.as_ref().map_err(|error| anyhow!("{error:#}")))
    }
}

pub fn compile(request: &cli::Compile) -> Result<()> {
    let cli::OutputFlags { output, emit, gpu_device_only } = &request.output;
    let mut session = Session::new(&request.flags, *emit)?;
    let lowered = lower(&mut session, &request.files)?;
    let path = |extension| output.clone().unwrap_or_else(|| lowered.name.with_added_extension(extension));
    match emit {
        _ if session.flags.switches.is_off("codegen") => {}
        Some(Emit::Ir) => session.publish(&path("ir"), lowered.program.to_string().as_bytes(), Mode::Data)?,
        _ if *gpu_device_only => write_device_code(&session, &lowered, path)?,
        Some(_) => {
            let host = compile_host(&session, &lowered)?;
            let (extension, content) = session.listing(&host.listings).unwrap_or(("o", &host.object));
            session.publish(&path(extension), content, Mode::Data)?;
        }
        None => session.publish(&path(""), &fs::read(build(&session, &lowered)?)?, Mode::Executable)?,
    }
    session.report_times()
}

/// Becomes the program, so that its input, signals and status are its own. Returns only on failure.
pub fn run(request: &cli::Run) -> Result<()> {
    let mut session = Session::new(&request.flags, None)?;
    ensure!(!request.flags.switches.is_off("codegen"), "--no-codegen leaves nothing to run");
    let lowered = lower(&mut session, &request.files)?;
    let executable = File::open(build(&session, &lowered)?)?;
    session.report_times()?;
    // The open file outlives its folder.
    drop(session);
    let mut program = Command::new(format!("/proc/self/fd/{}", executable.as_raw_fd()));
    Err(program.arg0(&lowered.name).args(&request.arguments).exec())
        .context("cannot start the program; TMPDIR must allow executables")
}

fn lower(session: &mut Session, files: &[PathBuf]) -> Result<Lowered> {
    let flags = session.flags;
    let mut inputs = Inputs::sort(files)?;
    let target = session.timed("choose the device", || Target::choose(flags))?;

    let (mut sources, mut loader) = (SourceMap::default(), Loader::new(&inputs.chapel, flags.module_folders()));
    let roots = loader.read_all(&inputs.chapel, &mut sources)?;
    let options = checker_options(flags, &target);
    let (checked, toolkit) = thread::scope(|scope| {
        let find = |vendor| session.timed("find the GPU's toolkit", || Toolkit::find(vendor, &target));
        let toolkit = target.vendor().map(|vendor| scope.spawn(move || find(vendor)));
        let mut files = Files { loader: &mut loader, session, inputs: &inputs, target: &target };
        let checked = session.timed("check", || steeple_sema::check(&roots, &mut sources, &mut files, &options));
        (checked, toolkit.map(join))
    });
    let show = |diagnostics: &[Diagnostic]| messages::show(diagnostics, &sources, &flags.switches);
    show(&checked.diagnostics)?;
    let mut program = checked.program.expect("the checker gives a program or an error");
    let main_file = checked.main_file.and_then(|file| loader.path(file)).unwrap_or(&inputs.chapel[0]);
    let name = PathBuf::from(main_file.file_stem().unwrap_or_default());

    show(&inputs.add_required(&program, &loader))?;
    session.protect(inputs.files().chain(loader.paths()));
    foreign::mark_device_functions(session, &inputs, &target, &mut program);
    session.keep_with("chpl__checked.ir", || program.to_string())?;

    let report = steeple_passes::run(&mut program, &pass_options(flags, &target));
    report.timings.iter().for_each(|(pass, time)| session.record(pass, *time));
    if flags.report_gpu {
        print!("{}", loop_report::render(&report, &program));
    }
    show(&report.diagnostics)?;
    show(&limits::check(&program, target.device))?;
    session.keep_with("chpl__lowered.ir", || program.to_string())?;
    if target.is_fallback && program.uses_gpus && !flags.quiet {
        eprintln!(
            "note: no GPU was found, so kernels will run on the cpu device; \
             to build for another machine, name its GPU, as in --gpu-arch=sm_90"
        );
    }
    Ok(Lowered { program, inputs, target, toolkit, name })
}

fn checker_options(flags: &CompileFlags, target: &Target) -> steeple_sema::Options {
    let on = |check| !flags.switches.is_off(check);
    steeple_sema::Options {
        checks: steeple_sema::Checks {
            bounds: on("bounds-checks"),
            cast: on("cast-checks"),
            div_by_zero: on("div-by-zero-checks"),
            formal_domain: on("formal-domain-checks"),
            nil: on("nil-checks"),
        },
        settings: flags.settings(),
        environment: target.environment(flags),
        main_module: flags.main_module.clone(),
        permit_unhandled_errors: flags.permit_unhandled_module_errors,
        lifetime_checking: on("lifetime-checking"),
        ieee_float: on("ieee-float"),
        warn_unstable: flags.switches.is_on("warn-unstable"),
        line_markers: true,
    }
}

fn pass_options(flags: &CompileFlags, target: &Target) -> steeple_passes::Options {
    steeple_passes::Options {
        gpu: target.device != Device::None,
        default_block_size: flags.gpu_block_size,
        unified_memory: flags.memory_strategy() == "unified_memory",
        keep_lines: flags.debug_info(),
        verify: flags.verify || cfg!(debug_assertions),
        disabled: flags.disable_optimization.clone(),
        // A debugger puts a line's breakpoint on one copy of it, and the rewrites make several.
        fuel: Cell::new(if flags.baseline || flags.switches.is_on("debug") {
            Some(0)
        } else {
            flags.optimization_fuel
        }),
    }
}

fn host_options(session: &Session, lowered: &Lowered) -> HostOptions {
    let flags = session.flags;
    HostOptions {
        optimisation: match flags.switches.get("optimize") {
            Some(true) => Optimisation::Full,
            None if !flags.baseline && !flags.switches.is_on("debug") => Optimisation::Quick,
            _ => Optimisation::None,
        },
        target_cpu: flags.target_cpu(),
        debug_info: flags.debug_info(),
        fast_math: flags.switches.is_off("ieee-float"),
        device: lowered.target.device,
        command_line_headers: lowered.inputs.has_command_line_headers,
        emit: session.listings_wanted(),
    }
}

/// One object, with its listings.
fn compile_host(session: &Session, lowered: &Lowered) -> Result<HostOutput> {
    let options = host_options(session, lowered);
    let host = session.timed("generate host code", || codegen::compile_host(&lowered.program, &options))?;
    session.keep_llvm_ir("chpl__module", &host.listings)?;
    session.keep("chpl__module.o", &host.object)?;
    Ok(host)
}

fn host_objects(session: &Session, lowered: &Lowered) -> Result<Vec<Vec<u8>>> {
    if session.flags.savec.is_some() {
        return Ok(vec![compile_host(session, lowered)?.object]);
    }
    session.timed("generate host code", || {
        let options = host_options(session, lowered);
        let parts = &codegen::HostParts::new(&lowered.program, &options);
        thread::scope(|scope| {
            let threads = (0..parts.count()).map(|index| spawn_deep(scope, move || parts.compile(index)));
            threads.collect::<Result<Vec<_>>>()?.into_iter().map(|thread| Ok(join(thread)?.object)).collect()
        })
    })
}

/// Returns the executable, in the scratch directory.
fn build(session: &Session, lowered: &Lowered) -> Result<PathBuf> {
    let (host, device, c_objects, cub_objects) = thread::scope(|scope| {
        let device = spawn_deep(scope, || device::compile(session, lowered))?;
        let c_objects = spawn_deep(scope, || foreign::compile(session, lowered))?;
        let cub_objects = spawn_deep(scope, || cub::compile(session, lowered))?;
        anyhow::Ok((host_objects(session, lowered), join(device), join(c_objects), join(cub_objects)))
    })?;
    let (host, device) = (host?, device::embedded(session, lowered, device?));
    let scratch = session.scratch()?;
    let parts = host.into_iter().enumerate().map(|(index, part)| scratch.write(&format!("program{index}.o"), part));
    let mut objects = parts.collect::<Result<Vec<_>>>()?;
    objects.push(scratch.write("images.o", device.to_object()?)?);
    let (c_objects, cub_objects) = (c_objects?, cub_objects?);
    let has_cpp = c_objects.has_cpp || !cub_objects.is_empty();
    objects.extend(c_objects.files.into_iter().chain(cub_objects));
    session.timed("link", || link::link(session, lowered, objects, has_cpp))
}

/// With several architectures, each one's name goes before the file's extension.
fn write_device_code(session: &Session, lowered: &Lowered, path: impl Fn(&'static str) -> PathBuf) -> Result<()> {
    if lowered.target.vendor().is_none() {
        bail!("--gpu-device-only needs a real GPU to compile for; name one, as in --gpu-arch=sm_90");
    }
    let compiled = device::compile(session, lowered)?;
    ensure!(!compiled.is_empty(), NO_KERNELS);
    for one in &compiled {
        let (extension, content) = session.listing(&one.listings).unwrap_or((one.extension(), &one.image.bytes));
        let mut path = path(extension);
        if compiled.len() > 1 {
            ensure!(path != Path::new("-"), "standard output can take only one architecture");
            let extension = path.extension().unwrap_or_default().to_owned();
            path = path.with_extension(&one.image.architecture).with_added_extension(extension);
        }
        session.publish(&path, content, Mode::Data)?;
    }
    Ok(())
}

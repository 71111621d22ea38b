//! The command line.

mod flags;
mod switches;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};

pub use flags::{CompileFlags, Emit, Gpu, LocaleModel, OutputFlags, search_path};
pub use switches::Switches;

/// Compiles Chapel programs for GPUs and CPUs
#[derive(Parser)]
#[command(name = "steeple", version, args_override_self = true, arg_required_else_help = true)]
#[command(args_conflicts_with_subcommands = true, subcommand_negates_reqs = true, disable_help_subcommand = true)]
pub struct Cli {
    #[command(subcommand)]
    pub action: Option<Action>,
    #[command(flatten)]
    pub compile: Compile,
}

/// Compiles Chapel programs for GPUs and CPUs
#[derive(Parser)]
#[command(name = "steeple", version, args_override_self = true, arg_required_else_help = true)]
pub struct Compile {
    /// Chapel files, and any C files, headers, objects and libraries
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub flags: CompileFlags,
}

#[derive(Subcommand)]
pub enum Action {
    /// Compile a program and run it, leaving no file
    Run(Run),
    /// Run .chpl tests, and compare their output with their .good files
    Test(Test),
    /// List the device images in an executable, and the resources of each kernel
    Inspect { executable: PathBuf },
    /// Show each tool, library and GPU found, and how to get what is missing
    Doctor,
    /// Print a script that completes this command in a shell
    Completions { shell: clap_complete::Shell },
    /// Write the man pages into a folder
    Manual { folder: PathBuf },
}

#[derive(Args)]
pub struct Run {
    /// Chapel files, and any C files, headers, objects and libraries
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
    /// The program's own arguments
    #[arg(last = true)]
    pub arguments: Vec<OsString>,
    #[command(flatten)]
    pub flags: CompileFlags,
}

#[derive(Args)]
pub struct Test {
    /// Tests, and folders to search for them
    #[arg(value_name = "PATH", required = true)]
    pub paths: Vec<PathBuf>,
    /// How many tests to run at once [default: one for each core]
    #[arg(short, long, value_name = "N")]
    pub jobs: Option<NonZeroUsize>,
    /// Build the tests into OUT, a program that runs them on a machine with no compiler
    #[arg(long, value_name = "OUT")]
    pub pack: Option<PathBuf>,
    /// Only compile and assemble each test's kernels, for the GPUs that --gpu-arch names
    #[arg(long, conflicts_with = "pack")]
    pub assemble_only: bool,
    #[command(flatten)]
    pub flags: CompileFlags,
}

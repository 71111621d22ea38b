//! The demand-driven checker: resolves names, generics, overloads and params, decides ownership, and emits the IR.
//! Knows nothing of LLVM, and reaches files only through `ModuleLoader`.

mod body;
mod calls;
mod checker;
mod cleanups;
mod entry;
mod exprs;
mod foreign;
mod limits;
mod loops;
mod names;
mod objects;
mod recovery;
mod stmts;
mod types;
mod value;

use steeple_syntax::{Diagnostic, FileId, SourceMap};

pub use foreign::{CCompiler, Translation};

/// Finds user source files that the command line does not name.
pub trait ModuleLoader: CCompiler {
    /// Adds `NAME.chpl` from the module search path to `sources`.
    fn find_module(&mut self, name: &str, sources: &mut SourceMap) -> Result<Option<FileId>, Diagnostic>;

    /// Adds the file at `path`, relative to the directory of `beside`, for `require` and `include`.
    /// A file that is there already keeps its id.
    fn find_file(&mut self, path: &str, beside: FileId, sources: &mut SourceMap) -> Result<Option<FileId>, Diagnostic>;
}

#[derive(Clone, Copy, Debug)]
pub struct Checks {
    pub bounds: bool,
    pub cast: bool,
    pub div_by_zero: bool,
    pub formal_domain: bool,
    pub nil: bool,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub checks: Checks,
    /// Each `-sNAME=VALUE`, the value as Chapel source.
    pub settings: Vec<(String, String)>,
    /// `CHPL_GPU`, `CHPL_LOCALE_MODEL` and the other params of ChplConfig.
    pub environment: Vec<(String, String)>,
    pub main_module: Option<String>,
    /// Treat every module as a prototype, in which an unhandled error halts.
    pub permit_unhandled_errors: bool,
    pub lifetime_checking: bool,
    /// Otherwise sums of reals may vary from run to run.
    pub ieee_float: bool,
    pub warn_unstable: bool,
    /// Emit `Stmt::Line`.
    pub line_markers: bool,
}

pub struct Checked {
    /// `None` after an error.
    pub program: Option<steeple_ir::Program>,
    /// The file of the main module, which names the executable.
    pub main_file: Option<FileId>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Parses and checks `files` and the modules that they use. Needs a thread with `STACK_SIZE` bytes of stack.
pub fn check(files: &[FileId], sources: &mut SourceMap, loader: &mut dyn ModuleLoader, options: &Options) -> Checked {
    let mut checker = checker::Checker::new(sources, loader, options);
    let main_file = checker.check_program(files).map_err(|error| checker.report(*error)).ok();
    let main_file = main_file.filter(|_| checker.recoveries == 0);
    Checked { program: main_file.map(|_| checker.program), main_file, diagnostics: checker.diagnostics }
}

/// Enough for the deepest nesting and instantiation that the limits allow.
pub const STACK_SIZE: usize = 1 << 30;

//! The passes between the checker and codegen. They take any valid IR and leave only its low-level part.

mod emit;
mod options;
mod parallel;

use steeple_ir::Program;

pub use options::{LoopReport, Ineligible, Options, Report};

/// Runs the whole pipeline. The program is fit for codegen unless the report holds an error.
pub fn run(program: &mut Program, options: &Options) -> Report {
    let mut report = Report::default();
    parallel::lower(program, options, &mut report);
    report
}

//! The passes between the checker and codegen. They take any valid IR and leave only its low-level part.

mod calls;
mod declared_bounds;
mod deletions;
mod dependence;
mod device_scalars;
mod emit;
mod fusion;
mod gpu_locales;
mod inline;
mod iterators;
mod options;
mod parallel;
mod reachability;
mod simplify;
mod task_copies;
#[cfg(test)]
mod tests;
mod time_tiling;
mod trails;

use std::time::Instant;

use steeple_ir::{Level, Program};

pub use options::{Ineligible, LoopReport, Options, Report, Rewrite};

/// A name, the level of the IR afterwards, and the pass.
type Pass = (&'static str, Level, fn(&mut Program, &Options, &mut Report));

const PIPELINE: &[Pass] = &[
    ("reachability", Level::High, |program, _, _| reachability::run(program)),
    ("declared bounds", Level::High, |program, _, _| declared_bounds::run(program)),
    ("task copies", Level::High, |program, _, _| task_copies::run(program)),
    ("iterators", Level::NoIterators, |program, _, _| iterators::run(program)),
    ("trails", Level::NoIterators, |program, options, report| report.trails = trails::record(program, options)),
    ("deletions", Level::NoIterators, |program, _, report| report.deletions = deletions::Deletions::find(program)),
    ("inline", Level::NoIterators, |program, options, _| inline::run(program, options)),
    ("reachability", Level::NoIterators, |program, _, _| reachability::run(program)),
    ("gpu locales", Level::NoIterators, |program, _, _| gpu_locales::run(program)),
    ("fusion", Level::NoIterators, fusion::run),
    ("time tiling", Level::NoIterators, time_tiling::run),
    ("device scalars", Level::NoIterators, device_scalars::run),
    ("parallel", Level::Low, parallel::lower),
    ("simplify", Level::Low, |program, options, _| simplify::run(program, options)),
    ("reachability", Level::Low, |program, _, _| reachability::run(program)),
];

/// Runs the whole pipeline. The program is fit for codegen unless the report holds an error.
pub fn run(program: &mut Program, options: &Options) -> Report {
    let mut report = Report::default();
    verify(program, options, Level::High, "the checker");
    for &(name, level, pass) in PIPELINE {
        let start = Instant::now();
        pass(program, options, &mut report);
        report.timings.push((name, start.elapsed()));
        if report.has_errors() {
            break;
        }
        verify(program, options, level, name);
    }
    report
}

fn verify(program: &Program, options: &Options, level: Level, culprit: &str) {
    if options.verify
        && let Err(fault) = program.verify(level)
    {
        program.sites[program.functions[fault.function].site].mark();
        panic!("invalid IR after {culprit}: {fault}\n{}", program.display_function(fault.function));
    }
}

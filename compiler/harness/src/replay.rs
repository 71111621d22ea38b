//! The program at the front of a pack, which runs the tests behind it.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use steeple_harness::Suite;
use steeple_harness::pack::Unpacked;

const USAGE: &str = "Runs the Chapel tests that `steeple test --pack` put in this file.

Usage: PACK [-j JOBS] [PATH...]

A PATH selects among the packed tests and folders. The last line counts the results.";

fn replay() -> Result<ExitCode> {
    let mut arguments = pico_args::Arguments::from_env();
    if arguments.contains(["-h", "--help"]) {
        println!("{USAGE}");
        return Ok(ExitCode::SUCCESS);
    }
    let jobs = arguments.opt_value_from_str(["-j", "--jobs"])?;
    let chosen: Vec<_> = arguments.finish().into_iter().map(PathBuf::from).collect();
    let pack = Unpacked::enter()?;
    let suite = Suite { builder: &pack, environment: &pack.environment, jobs };
    Ok(suite.run(if chosen.is_empty() { &pack.paths } else { &chosen })?.finish())
}

fn main() -> ExitCode {
    replay().unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::FAILURE
    })
}

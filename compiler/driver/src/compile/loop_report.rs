//! The text of `--report-gpu`: Chapel's two lists, with an indented reason under each loop that stays on the host,
//! and then what the optimiser did.

use std::collections::BTreeSet;
use std::fmt::Write;

use steeple_ir::{Program, SiteId};
use steeple_passes::Report;

pub fn render(report: &Report, program: &Program) -> String {
    // A generic procedure's loop is reported once for each instantiation.
    let (mut ineligible, mut eligible) = (BTreeSet::new(), BTreeSet::new());
    for report in report.loops.iter().filter(|report| !program.sites[report.site].in_library) {
        let site = &program.sites[report.site];
        let Some(cause) = &report.ineligible else {
            eligible.insert((&site.file, site.line, String::new()));
            continue;
        };
        let place = |site: SiteId| format!("{}:{}", program.sites[site].file, program.sites[site].line);
        let mut reason = format!("  {}: {}\n", place(cause.site), cause.reason);
        for (function, call) in cause.call_chain.iter().rev() {
            let _ = writeln!(reason, "  {}: reached via call to '{function}'", place(*call));
        }
        ineligible.insert((&site.file, site.line, reason));
    }
    let section = |heading: &str, lines: String| format!("{heading}\n{}\n{lines}", "-".repeat(heading.len()));
    let mut sections = Vec::from([("GPU INELIGIBLE LOOPS:", ineligible), ("GPU ELIGIBLE LOOPS:", eligible)].map(
        |(heading, loops)| {
            section(heading, loops.iter().map(|(file, line, reason)| format!("{file}:{line}\n{reason}")).collect())
        },
    ));
    let notes = report.notes.iter().map(|(site, text)| (&program.sites[*site], text)).filter(|(at, _)| !at.in_library);
    let notes: BTreeSet<_> = notes.map(|(site, text)| (&site.file, site.line, text)).collect();
    if !notes.is_empty() {
        let lines = notes.iter().map(|(file, line, text)| format!("{file}:{line}: {text}\n"));
        sections.push(section("OPTIMIZATIONS:", lines.collect()));
    }
    sections.join("\n")
}

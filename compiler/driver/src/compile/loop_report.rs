//! The text of `--report-gpu`: Chapel's two lists, with an indented reason under each loop that stays on the host.

use std::collections::BTreeSet;
use std::fmt::Write;

use steeple_ir::Program;
use steeple_passes::LoopReport;

pub fn render(loops: &[LoopReport], program: &Program) -> String {
    // A generic procedure's loop is reported once for each instantiation.
    let (mut ineligible, mut eligible) = (BTreeSet::new(), BTreeSet::new());
    for report in loops.iter().filter(|report| !program.sites[report.site].in_library) {
        let site = &program.sites[report.site];
        let Some(cause) = &report.ineligible else {
            eligible.insert((&site.file, site.line, String::new()));
            continue;
        };
        let mut reason = format!("  {}\n", cause.reason);
        for (function, declaration) in &cause.call_chain {
            let declaration = &program.sites[*declaration];
            let _ = writeln!(reason, "  reached through '{function}' ({}:{})", declaration.file, declaration.line);
        }
        ineligible.insert((&site.file, site.line, reason));
    }
    let sections =
        [("GPU INELIGIBLE LOOPS:", ineligible), ("GPU ELIGIBLE LOOPS:", eligible)].map(|(heading, loops)| {
            let lines: String = loops.iter().map(|(file, line, reason)| format!("{file}:{line}\n{reason}")).collect();
            format!("{heading}\n{}\n{lines}", "-".repeat(heading.len()))
        });
    sections.join("\n")
}

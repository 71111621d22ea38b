//! Tells the user which loops cannot be kernels, and why.

use steeple_ir::*;
use steeple_syntax::Diagnostic;

use crate::{Ineligible, LoopReport, Report};

/// `is_meant_for_gpu` when the loop is written inside an `on` that may name a GPU.
pub fn tell(
    program: &Program,
    report: &mut Report,
    it: &Parallel,
    obstacle: Option<Ineligible>,
    is_meant_for_gpu: bool,
) {
    let site = &program.sites[it.origin];
    let is_listed = !site.in_library && it.kind != ParallelKind::Initialise;
    if let Some(obstacle) = &obstacle {
        let failure = |attribute| format!("Loop is marked with {attribute} but is not eligible for execution on a GPU");
        let headline = match it.gpu.assertion {
            Some(GpuAssertion::OnGpu) => Some(Diagnostic::error(site.span, failure("@assertOnGpu"))),
            Some(GpuAssertion::Eligible) => Some(Diagnostic::error(site.span, failure("@gpu.assertEligible"))),
            None if is_listed && is_meant_for_gpu => {
                Some(Diagnostic::warning(site.span, "this loop cannot be a GPU kernel, so it runs on the host"))
            }
            None => None,
        };
        let diagnostic = headline.map(|headline| explain(program, headline, it.origin, obstacle));
        report.diagnostics.extend(diagnostic.filter(|diagnostic| !report.diagnostics.contains(diagnostic)));
    }
    let entry = LoopReport { site: it.origin, ineligible: obstacle };
    if is_listed && !report.loops.contains(&entry) {
        report.loops.push(entry);
    }
}

/// Follows the calls as far as the first that enters the library.
fn explain(program: &Program, headline: Diagnostic, origin: SiteId, obstacle: &Ineligible) -> Diagnostic {
    let mut span = program.sites[origin].span;
    let mut calls = Vec::new();
    for (name, declaration) in &obstacle.call_chain {
        let caller = if calls.is_empty() { "loop body" } else { "the procedure declared" };
        calls.push((span, format!("  reached via call to '{name}' in {caller} here")));
        if program.sites[*declaration].in_library {
            break;
        }
        span = program.sites[*declaration].span;
    }
    let explained = headline.note(span, &obstacle.reason);
    calls.into_iter().rev().fold(explained, |diagnostic, (span, call)| diagnostic.note(span, call))
}

//! Tells the user which loops cannot be kernels, and why.

use steeple_ir::visit::walk_stmts;
use steeple_ir::*;
use steeple_syntax::Diagnostic;

use super::effects::{Cause, Obstacle};
use crate::trails::{Step, Trails};
use crate::{Ineligible, LoopReport, Report};

/// What the functions of the runtime do, by how their names go on after `steeple_`.
const ACTIVITIES: &[(&[&str], &str)] = &[
    (&["allocate_buffer", "free_buffer"], "allocates an array"),
    (&["alloc", "free", "reserve_space", "extend_space", "release_space"], "allocates or frees an object"),
    (&["text_", "memory_"], "works on strings"),
    (&["bigint_"], "works on a bigint"),
    (&["regex_"], "uses a regular expression"),
    (&["stdout_", "write_", "read_", "file_"], "does formatted or file I/O"),
    (&["sync_"], "uses a sync variable"),
    (&["open_group", "open_sync", "current_sync", "yield"], "starts or waits for a task"),
    (&["task_failed", "uncaught"], "can throw an error"),
];

fn is_listed(program: &Program, it: &Parallel) -> bool {
    !program.sites[it.origin].in_library && it.kind != ParallelKind::Initialise
}

fn list(program: &Program, report: &mut Report, it: &Parallel, ineligible: Option<Ineligible>) {
    let entry = LoopReport { site: it.origin, ineligible };
    if is_listed(program, it) && !report.loops.contains(&entry) {
        report.loops.push(entry);
    }
}

/// Lists a loop and those inside it.
pub fn accept(program: &Program, report: &mut Report, stmt: &Stmt) {
    walk_stmts(std::slice::from_ref(stmt), &mut |stmt| {
        if let Stmt::Parallel(it) = stmt {
            list(program, report, it, None);
        }
    });
}

/// `is_on_gpu` when `here` is certainly a GPU.
pub fn reject(program: &Program, report: &mut Report, it: &Parallel, why: Ineligible, is_on_gpu: bool) {
    let span = |site: SiteId| program.sites[site].span;
    let failure = |attribute| {
        let message = format!("Loop is marked with {attribute} but is not eligible for execution on a GPU");
        Diagnostic::error(span(it.origin), message)
    };
    let headline = match it.gpu.assertion {
        Some(GpuAssertion::OnGpu) => Some(failure("@assertOnGpu")),
        Some(GpuAssertion::Eligible) => Some(failure("@gpu.assertEligible")),
        None => (is_on_gpu && is_listed(program, it))
            .then(|| Diagnostic::warning(span(it.origin), "this loop cannot be a GPU kernel, so it runs on the host")),
    };
    if let Some(headline) = headline {
        let mut diagnostic = headline.note(span(why.site), &why.reason);
        for (depth, (name, site)) in why.call_chain.iter().enumerate().rev() {
            let within = if depth == 0 { " in loop body" } else { "" };
            diagnostic = diagnostic.note(span(*site), format!("  reached via call to '{name}'{within} here"));
        }
        if !report.diagnostics.contains(&diagnostic) {
            report.diagnostics.push(diagnostic);
        }
    }
    list(program, report, it, Some(why));
}

/// Blames the last line that the user wrote on the way to the cause.
pub fn explain(program: &Program, trails: &Trails, origin: SiteId, obstacle: &Obstacle) -> Ineligible {
    let mut landmarks: Vec<_> = obstacle.calls.iter().map(|&id| Step::Call(id)).collect();
    if let Cause::Step(step) = obstacle.cause {
        landmarks.push(step);
    }
    let trail = trails.retrace(origin, &landmarks);
    let mut written: Vec<_> = trail.into_iter().filter_map(|(step, line)| Some((step, line?))).collect();
    let activity = activity(program, obstacle.cause);
    let (last, site) = written.pop().map_or((None, origin), |(step, site)| (Some(step), site));
    let name_of = |step| match step {
        Step::Call(id) if Cause::Step(step) != obstacle.cause => Some(program.functions[id].name.clone()),
        _ => None,
    };
    let reason = match last.and_then(name_of).filter(|name| name.starts_with(char::is_alphabetic)) {
        Some(name) => format!("this call to '{name}' {activity}, which a kernel cannot do"),
        None => format!("this {activity}, which a kernel cannot do"),
    };
    let call_chain = written.into_iter().filter_map(|(step, site)| Some((name_of(step)?, site))).collect();
    Ineligible { reason, site, call_chain }
}

fn activity(program: &Program, cause: Cause) -> String {
    match cause {
        Cause::Step(Step::Call(id)) => {
            let Function { name, linkage, .. } = &program.functions[id];
            let Some(rest) = name.strip_prefix("steeple_").filter(|_| *linkage == Linkage::Runtime) else {
                return format!("uses the host's extern '{name}'");
            };
            let known = ACTIVITIES.iter().find(|(starts, _)| starts.iter().any(|start| rest.starts_with(start)));
            known.map_or("uses the host's runtime", |(_, activity)| activity)
        }
        Cause::Step(Step::IndirectCall) => "calls a procedure value",
        Cause::Step(Step::Task) => "starts a task",
        Cause::Step(Step::On) => "has an 'on' statement",
        Cause::ProcedureValue => "makes a procedure value",
        Cause::StoresText => "stores a string",
        Cause::ReadsStoredText => "reads the text of a string that an array holds",
        Cause::AssignsDomain => "assigns to a domain from outside the loop",
    }
    .into()
}

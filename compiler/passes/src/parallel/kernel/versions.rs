//! Chooses the kernels of a loop. One is always right. Where it pays there is a second, which assumes what the host
//! tests before each launch, and perhaps a third with a schedule that suits only some sizes.

use steeple_ir::*;

use super::launch_test::LaunchTest;
use super::statements::{serialised, simplify_body};
use super::survey::{Survey, Use};
use super::{
    Context, addresses, checks, contraction, counters, end_checks, interleave, lanes, map, packets, reduce, scan,
    transposed,
};
use crate::Rewrite;
use crate::emit::Emitter;

/// Outside inner loops, so few comparisons cost no time, and so few multiplications.
const FEW_CHECKS: usize = 4;
const FEW_OFFSETS: usize = 12;
const SHARING_ITERATIONS: i64 = 8;

/// A loop as one kernel is to run it.
struct Version {
    parallel: Parallel,
    survey: Survey,
    /// Ends the kernel's name.
    suffix: &'static str,
    /// What `--report-gpu` says if the version is used.
    notes: Vec<&'static str>,
}

impl Version {
    fn new(e: &Emitter, context: &Context, parallel: Parallel, suffix: &'static str) -> Version {
        Version { survey: Survey::of(e.types(), &parallel, context.captures), parallel, suffix, notes: Vec::new() }
    }

    fn permits(&mut self, context: &Context, rewrite: Rewrite, note: &'static str) -> bool {
        let is_permitted = context.options.permits(rewrite);
        self.notes.extend(is_permitted.then_some(note));
        is_permitted
    }

    fn resurvey(&mut self, e: &Emitter, context: &Context) {
        self.survey = Survey::of(e.types(), &self.parallel, context.captures);
    }
}

pub(super) fn run(e: &mut Emitter, context: &mut Context, parallel: &Parallel) {
    if parallel.gpu.is_scheduled {
        let only = Version::new(e, context, parallel.clone(), "");
        return schedule(e, context, only, true);
    }
    let mut parallel = parallel.clone();
    if parallel.scan.is_none() && context.options.permits(Rewrite::Simplify) {
        simplify_body(e, &mut parallel);
    }
    let mut general = Version::new(e, context, parallel, "");
    follow_contiguous_axis(context, &mut general);
    let mut proof = Proof::of(e, context, &general);
    let special = proof.is_disjoint.then(|| Special::plan(e, context, &proof.version)).flatten();
    // Where the special schedule does not suit, a proven kernel runs if there is one, and else the general one.
    let has_proven = proof.is_worthwhile;
    match &special {
        None if !has_proven => return schedule(e, context, general, true),
        Some(special) if !has_proven => proof.test.extend(special.test().clone()),
        _ => proof.narrow(e, context),
    }
    let Proof { version, test, .. } = proof;
    context.notes.extend(&version.notes);
    let holds = test.emit(e);
    let then = e.nested(|e| match special {
        None => schedule(e, context, version, true),
        Some(special) if !has_proven => special.run(e, context),
        Some(special) => {
            let suits = special.test().emit(e);
            let then = e.nested(|e| special.run(e, context));
            e.branch(suits, |e| e.extend(then), |e| schedule(e, context, version, true));
        }
    });
    e.branch(holds, |e| e.extend(then), |e| schedule(e, context, general, !has_proven));
}

/// Makes the axis along which most accesses are contiguous the last, which neighbouring threads follow.
fn follow_contiguous_axis(context: &Context, version: &mut Version) {
    let Version { parallel, survey, .. } = &*version;
    let score = |axis: &Axis| -> usize {
        let along = survey.linear_accesses().filter(|(_, offset)| offset.is_contiguous_in(axis.position));
        along.map(|(access, _)| if access.kind == Use::Load && access.loops.is_empty() { 1 } else { 2 }).sum()
    };
    if let Some((best, _)) = parallel.axes.iter().enumerate().max_by_key(|(_, axis)| score(axis))
        && best + 1 < parallel.axes.len()
        && context.is_free(parallel)
        && version.permits(context, Rewrite::ThreadOrder, "threads follow a dimension other than the last")
    {
        version.parallel.axes[best..].rotate_left(1);
    }
}

/// A version that is right only if a test holds.
struct Proof {
    version: Version,
    test: LaunchTest,
    is_disjoint: bool,
    /// It gains enough to be compiled.
    is_worthwhile: bool,
}

impl Proof {
    fn of(e: &mut Emitter, context: &Context, general: &Version) -> Proof {
        let regions = &context.captures.regions;
        let unchecked = checks::remove(e.types(), &general.survey, &general.parallel);
        let drops_checks = unchecked.removed > 0 && context.options.permits(Rewrite::LaunchChecks);
        let (parallel, mut test) = if drops_checks {
            (unchecked.parallel, unchecked.test)
        } else {
            (general.parallel.clone(), LaunchTest::default())
        };
        let mut version = Version { notes: general.notes.clone(), ..Version::new(e, context, parallel, "proven") };
        version.notes.extend(drops_checks.then_some("checks are made once, at the launch"));
        let mut is_worthwhile = drops_checks && (unchecked.removed > FEW_CHECKS || version.survey.has_loops);

        let is_disjoint = context.options.permits(Rewrite::DisjointArrays);
        if is_disjoint {
            test.require_disjoint(e, regions);
            if addresses::loads_after_stores(&version.survey, regions) {
                version.notes.push("loads pass stores to arrays that do not overlap");
                is_worthwhile = true;
            }
            if addresses::hold_in_registers(e, &version.survey, regions, &mut version.parallel, &mut test) {
                version.notes.push("an element stays in a register throughout the inner loop");
                version.resurvey(e, context);
                is_worthwhile = true;
            }
        }
        let is_wide =
            version.survey.accesses.iter().any(|access| addresses::wide_alignment(e, access.address.region).is_some())
                && version.permits(context, Rewrite::WideAccesses, "records and tuples move in wide pieces");
        is_worthwhile |= is_wide && version.survey.has_loops;
        version.parallel =
            addresses::promise(e, &version.survey, regions, version.parallel, &mut test, [is_disjoint, is_wide]);
        is_worthwhile |=
            Proof::narrowable(&version) > FEW_OFFSETS && context.options.is_enabled(Rewrite::NarrowOffsets);
        Proof { version, test, is_disjoint, is_worthwhile }
    }

    fn narrowable(version: &Version) -> usize {
        version.survey.accesses.iter().filter(|access| addresses::is_worth_narrowing(access)).count()
    }

    fn narrow(&mut self, e: &Emitter, context: &Context) {
        let Proof { version, test, .. } = self;
        if Proof::narrowable(version) > 0 && version.permits(context, Rewrite::NarrowOffsets, "offsets have 32 bits") {
            addresses::narrow(e, &version.survey, &context.captures.regions, &mut version.parallel, test);
        }
    }
}

/// A schedule that needs disjoint arrays, and sizes that suit it.
struct Special {
    version: Version,
    plan: Plan,
}

enum Plan {
    Counters(counters::Plan),
    Contraction(contraction::Plan),
    Transposed(transposed::Plan),
    Lanes(lanes::Plan),
    Packets(packets::Plan),
}

impl Special {
    fn plan(e: &mut Emitter, context: &Context, proven: &Version) -> Option<Special> {
        context.is_free(&proven.parallel).then_some(())?;
        let parallel = serialised(e, proven.parallel.clone());
        let mut version = Version::new(e, context, parallel, "tiled");
        let (Version { parallel, survey, .. }, regions) = (&version, &context.captures.regions);
        let total = &context.total;
        let has_state = !(parallel.reductions.is_empty() && parallel.start.is_empty() && parallel.finish.is_empty());
        let can_tile = !has_state && !survey.communicates;
        let (plan, switch, note) = if let Some(plan) = counters::plan(e.types(), survey, regions, total) {
            (
                Plan::Counters(plan),
                Rewrite::PrivateCounters,
                "each block counts in shared memory, if the counters are few",
            )
        } else if can_tile && let Some(plan) = contraction::plan(e, survey, regions, parallel, total) {
            (Plan::Contraction(plan), Rewrite::ContractionTiles, "the inner loop works on block and register tiles")
        } else if can_tile && let Some(plan) = transposed::plan(e, survey, regions, parallel) {
            (Plan::Transposed(plan), Rewrite::TransposedTiles, "transposed loads go through tiles in shared memory")
        } else if let Some(plan) = packets::plan(e, survey, parallel, total) {
            (
                Plan::Packets(plan),
                Rewrite::Packets,
                "short elements move in packets, if they are aligned and have no gaps",
            )
        } else {
            let plan = lanes::plan_serial(e, &proven.survey, regions, &proven.parallel, total)?;
            version = Version::new(e, context, proven.parallel.clone(), "lanes");
            (
                Plan::Lanes(plan),
                Rewrite::SerialLanes,
                "a group of lanes loads for each serial loop, which keeps its order",
            )
        };
        version.permits(context, switch, note).then_some(Special { version, plan })
    }

    fn test(&self) -> &LaunchTest {
        match &self.plan {
            Plan::Counters(counters::Plan { test, .. })
            | Plan::Contraction(contraction::Plan { test, .. })
            | Plan::Lanes(lanes::Plan { test, .. })
            | Plan::Packets(packets::Plan { test, .. })
            | Plan::Transposed(transposed::Plan { test, .. }) => test,
        }
    }

    fn run(self, e: &mut Emitter, context: &mut Context) {
        let Special { mut version, plan } = self;
        match &plan {
            Plan::Contraction(plan) => {
                let builder = &mut context.builder(e, &version.parallel, version.suffix);
                contraction::run(e, builder, plan);
            }
            Plan::Transposed(plan) => {
                let builder = &mut context.builder(e, &version.parallel, version.suffix);
                transposed::run(e, builder, plan);
            }
            Plan::Lanes(plan) => return run_lanes(e, context, version, plan),
            Plan::Packets(plan) => {
                let parallel = packets::pack(e, plan, &version.survey, &version.parallel, &context.total);
                let builder = &mut context.builder(e, &parallel, "packed");
                if builder.parts.has_state() {
                    reduce::run(e, builder, 1, false)
                } else {
                    map::run(e, builder, 1, false)
                }
            }
            Plan::Counters(plan) => {
                let wanted = reduce::wanted_batch(e, &version.survey, None);
                let batch = batch(context, &mut version, wanted);
                let parallel = counters::privatise(e, plan, &version.survey, version.parallel);
                let builder = &mut context.builder(e, &parallel, "counting");
                builder.cooperate(counters::THREADS);
                reduce::run(e, builder, batch, false);
            }
        }
        context.notes.extend(version.notes);
    }
}

/// How many iterations a thread has in flight, when `wanted` would serve.
fn batch(context: &Context, version: &mut Version, wanted: i64) -> i64 {
    let interleaves = wanted > 1
        && !context.captures.effects.knows_threads
        && interleave::is_possible(&version.survey, &version.parallel)
        && version.permits(context, Rewrite::Interleaving, "each thread runs several iterations together");
    if interleaves { wanted } else { 1 }
}

/// The schedules that suit any size. A version that is not `favoured` is kept small.
fn schedule(e: &mut Emitter, context: &mut Context, mut version: Version, is_favoured: bool) {
    if let Some(body) = end_checks::run(e, &version.survey, &version.parallel.body)
        && version.permits(context, Rewrite::EndChecks, "a nested loop's indices are checked at its ends")
    {
        version.parallel.body = body;
        version.resurvey(e, context);
    }
    let is_free = context.is_free(&version.parallel);
    if is_free
        && let Some(plan) =
            lanes::plan(e, &version.survey, &context.captures.regions, &version.parallel, &context.total)
        && version.permits(context, Rewrite::Lanes, "a group of lanes shares each nested loop")
    {
        return run_lanes(e, context, version, &plan);
    }
    version.parallel = serialised(e, version.parallel);
    let wanted = match () {
        () if !is_favoured || version.parallel.scan.is_some() => 1,
        () if !version.parallel.reductions.is_empty() && interleave::is_mostly_guarded(&version.parallel.body) => 1,
        () if !version.parallel.reductions.is_empty() => {
            let stated = version.parallel.gpu.block_size.as_ref().and_then(Expr::as_int);
            reduce::wanted_batch(e, &version.survey, stated.or(context.options.default_block_size.map(i64::from)))
        }
        () if is_free => map::wanted_batch(e, &version.survey, &version.parallel),
        () => 1,
    };
    let shares_turns = is_favoured
        && is_free
        && version.parallel.reductions.is_empty()
        && !interleave::is_possible(&version.survey, &version.parallel)
        && interleave::shares_turns(&version.survey, &version.parallel)
        && version.permits(
            context,
            Rewrite::SharedTurns,
            "each thread runs the inner loops of several iterations together",
        );
    let batch = if shares_turns { SHARING_ITERATIONS } else { batch(context, &mut version, wanted) };
    let mostly_updates = batch > 1 && reduce::mostly_updates(e, &version.survey);
    let fits_block = is_free
        && version.parallel.reductions.is_empty()
        && version.survey.has_loops
        && context.options.default_block_size.is_none()
        && version.permits(
            context,
            Rewrite::FittedBlocks,
            "the launch fits the block size to the loop and its registers",
        );
    context.notes.extend(version.notes);

    let builder = &mut context.builder(e, &version.parallel, version.suffix);
    match &version.parallel.scan {
        Some(fold) => scan::run(e, builder, fold),
        None if builder.parts.has_state() => reduce::run(e, builder, batch, mostly_updates),
        None => map::run(e, builder, batch, fits_block),
    }
}

fn run_lanes(e: &mut Emitter, context: &mut Context, version: Version, plan: &lanes::Plan) {
    let interleaves = context.options.permits(Rewrite::Interleaving);
    let (parallel, threads) = lanes::spread(e, &version.survey, &version.parallel, &context.total, plan, interleaves);
    context.notes.extend(version.notes);
    let builder = &mut context.builder(e, &parallel, version.suffix);
    builder.cooperate(lanes::LARGEST_BLOCK);
    builder.threads = Some(threads);
    // Left to itself, ptxas saves registers by making a batch's loads wait for each other.
    builder.resident_blocks = Some(2);
    if builder.parts.has_state() { reduce::run(e, builder, 1, false) } else { map::run(e, builder, 1, false) }
}

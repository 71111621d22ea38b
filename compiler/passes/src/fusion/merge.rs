//! Joins two loops into one, when whatever both touch is touched in corresponding iterations.
//!
//! The loops may be shifted against each other by a constant, and need not have one shape: the joint loop covers both,
//! and each body is guarded unless it is known to fill it. So no shape is tested, and no second version is kept. Two
//! whole arrays are the same or disjoint, so equal subscripts are safe whichever they are.

use std::cmp::Reverse;

use steeple_ir::*;

use super::{Stretch, is_ordinary};
use crate::Rewrite;
use crate::calls::size;
use crate::dependence::{Facts, Footprint, Item, Subscript, Term, Touch, is_one_to_one};
use crate::emit::{Emitter, Operand};

/// How many later loops are tried as partners.
const WINDOW: usize = 8;
/// Bounds on a joint loop, which keep it within a kernel's registers and parameters.
const MAX_ARRAYS: usize = 16;
const MAX_SIZE: usize = 4_000;
const MAX_REDUCTIONS: usize = 8;
/// Loops further apart than this overlap too little.
const MAX_SHIFT: u64 = 64;

struct Plan {
    first: usize,
    second: usize,
    /// Position `p` of the second loop runs with position `p + shift` of the first.
    shifts: Vec<i64>,
    /// Whether each statement between them must follow the joint loop.
    follows: Vec<bool>,
    /// The arrays that both loops touch.
    shared: usize,
}

fn loops(items: &[Item]) -> Vec<usize> {
    (0..items.len()).filter(|&at| matches!(items[at].stmt, Stmt::Parallel(_))).collect()
}

/// Joins the pair that saves the most passes over memory.
pub fn join_best(stretch: &mut Stretch) -> bool {
    let loops = loops(&stretch.items);
    let pairs = (0..loops.len()).flat_map(|at| (at + 1..loops.len()).take(WINDOW).map(move |later| (at, later)));
    let plans = pairs.filter_map(|(at, later)| plan(stretch.facts, &stretch.items, loops[at], loops[later]).ok());
    let Some(plan) = plans.min_by_key(|plan| (Reverse(plan.shared), plan.second - plan.first)) else { return false };
    if !stretch.pass.options.permits(Rewrite::JoinLoops) {
        return false;
    }
    join(stretch, plan);
    true
}

/// Reports what keeps each loop from the one before it.
pub fn explain(stretch: &mut Stretch) {
    for pair in loops(&stretch.items).windows(2) {
        if let Err(reason) = plan(stretch.facts, &stretch.items, pair[0], pair[1]) {
            let line = stretch.line(pair[0]);
            stretch.note(pair[1], format!("not fused with the loop on line {line}, because {reason}"));
        }
    }
}

fn check_alone(item: &Item) -> Result<&Parallel, String> {
    let Some(parallel) = item.as_loop() else {
        return Err(format!("one of them has {}", item.footprint.barrier.unwrap_or_default()));
    };
    let last_axis = Some(parallel.axes.len() - 1);
    let is_transposed = |touch: &Touch| {
        touch.positions.as_ref().is_some_and(|all| all[..all.len() - 1].iter().any(|at| at.axis == last_axis))
    };
    let refusal = match () {
        _ if parallel.scan.is_some() => "one of them is a scan",
        _ if !is_ordinary(parallel) => "one of them has GPU attributes or task-private state",
        // Such loops have schedules of their own, which a second body would spoil.
        _ if item.footprint.has_inner_loop => "one of them has an inner loop",
        _ if item.footprint.touches.iter().any(is_transposed) => "one of them runs across the rows of an array",
        _ => return Ok(parallel),
    };
    Err(refusal.into())
}

/// On the host a `foreach` has one task, so iterations that update one place do not race.
fn can_run_as_forall(parallel: &Parallel, footprint: &Footprint) -> bool {
    let is_private =
        |store: &Touch| store.positions.as_ref().is_some_and(|all| is_one_to_one(all, parallel.axes.len()));
    parallel.kind != ParallelKind::Foreach
        || footprint.writes.len() == parallel.reductions.len()
            && footprint.touches.iter().filter(|touch| touch.is_write).all(is_private)
}

fn arrays(footprint: &Footprint) -> Vec<Term> {
    let mut arrays: Vec<_> = footprint.touches.iter().map(|touch| touch.identity).collect();
    arrays.sort();
    arrays.dedup();
    arrays
}

/// Whether a loop is a sliver of another along some axis, as one row is of a column.
fn is_thinner(facts: &Facts, own: &Footprint, other: &Footprint) -> bool {
    own.extents.iter().zip(&other.extents).any(|(&own, &other)| {
        let [own, other] = [own, other].map(|extent| facts.terms.as_int(extent));
        own.is_some_and(|own| other.is_none_or(|other| other.saturating_sub(own) > MAX_SHIFT as i64))
    })
}

fn plan(facts: &Facts, items: &[Item], first: usize, second: usize) -> Result<Plan, String> {
    let (a, b) = (check_alone(&items[first])?, check_alone(&items[second])?);
    let (early, late) = (&items[first].footprint, &items[second].footprint);
    let (early_arrays, late_arrays) = (arrays(early), arrays(late));
    let shared = early_arrays.iter().filter(|array| late_arrays.contains(array)).count();
    let require = |holds: bool, refusal: &str| if holds { Ok(()) } else { Err(refusal.to_string()) };
    require(a.axes.len() == b.axes.len(), "they differ in rank")?;
    let can_share_out = |parallel, footprint| a.kind == b.kind || can_run_as_forall(parallel, footprint);
    require(can_share_out(a, early) && can_share_out(b, late), "the iterations of the 'foreach' may write one place")?;
    require(!(early.may_halt && late.may_halt), "both have checks that may halt")?;
    require(a.gpu == b.gpu, "their GPU attributes differ")?;
    require(!facts.conflict_beyond_elements(early, late), "one of them uses a variable that the other sets")?;
    let shifts = shifts(facts, early, late)?;
    let coincide = early.extents == late.extents && shifts.iter().all(|&shift| shift == 0);
    require(coincide || shared > 0, "they share no array, and may differ in shape")?;
    let crosses = is_thinner(facts, early, late) && is_thinner(facts, late, early);
    require(!crosses, "a loop that covered both would be far larger than either")?;

    let mut following = vec![early];
    let mut follows = Vec::new();
    for Item { footprint, stmt } in &items[first + 1..second] {
        if let Some(barrier) = footprint.barrier {
            return Err(format!("there is {barrier} between them"));
        }
        // Nothing later uses what is dropped, and the drop may hide what it ends under another name.
        let is_drop = matches!(stmt, Stmt::Call { result: None, .. });
        follows.push(is_drop || following.iter().any(|earlier| facts.conflict(earlier, footprint)));
        if follows.last() == Some(&true) {
            following.push(footprint);
        }
    }
    let is_independent = following[1..].iter().all(|between| !facts.conflict(between, late));
    require(is_independent, "the second needs a result of the first")?;
    let is_small = early_arrays.len() + late_arrays.len() - shared <= MAX_ARRAYS
        && a.reductions.len() + b.reductions.len() <= MAX_REDUCTIONS
        && size(&a.body) + size(&b.body) <= MAX_SIZE;
    require(is_small, "together they would be too large")?;
    Ok(Plan { first, second, shifts, follows, shared })
}

/// The shift at which each iteration of one mention meets the only iteration of the other that names its element.
fn alignment(facts: &Facts, early: &Touch, late: &Touch, rank: usize) -> Option<Vec<i64>> {
    let align = |early: &Option<Vec<Subscript>>, late: &Option<Vec<Subscript>>| {
        let (early, late) = (early.as_ref()?, late.as_ref()?);
        let mut shifts = vec![None; rank];
        let is_alike = early.len() == late.len() && early.iter().zip(late).all(|(a, b)| a.axis == b.axis);
        for (a, b) in early.iter().zip(late).filter(|_| is_alike && is_one_to_one(early, rank)) {
            if let Some(axis) = a.axis {
                shifts[axis] = facts.terms.distance(b.offset, a.offset).filter(|it| it.unsigned_abs() <= MAX_SHIFT);
            }
        }
        shifts.into_iter().collect::<Option<Vec<_>>>()
    };
    align(&early.positions, &late.positions).or_else(|| align(&early.indices, &late.indices))
}

fn shifts(facts: &Facts, early: &Footprint, late: &Footprint) -> Result<Vec<i64>, String> {
    let rank = early.extents.len();
    let pairs = || early.touches.iter().flat_map(|a| late.touches.iter().map(move |b| (a, b)));
    let mut required = None;
    for (a, b) in pairs().filter(|(a, b)| (a.is_write || b.is_write) && facts.may_alias(a, b)) {
        let is_same = a.identity == b.identity;
        if !(is_same || a.is_whole_array() && b.is_whole_array()) {
            return Err("they use slices that may overlap".into());
        }
        let shifts = alignment(facts, a, b, rank);
        if shifts.is_none() || required.is_some() && required != shifts {
            let array = if is_same { "an array" } else { "what may be one array" };
            return Err(format!("different iterations of the two use an element of {array} that one of them writes"));
        }
        required = shifts;
    }
    let mut read_by_both = pairs().filter(|(a, b)| a.identity == b.identity && early.extents != late.extents);
    Ok(required.or_else(|| read_by_both.find_map(|(a, b)| alignment(facts, a, b, rank))).unwrap_or(vec![0; rank]))
}

/// One loop's place along one axis of the joint loop.
struct Span {
    start: i64,
    extent: Expr,
    fills_axis: bool,
}

fn join(stretch: &mut Stretch, Plan { first, second, shifts, follows, .. }: Plan) {
    let (mut a, b) = (stretch.parallel(first).clone(), stretch.parallel(second).clone());
    super::round_products(&mut a.body);
    let lines = [stretch.line(first), stretch.line(second)];
    stretch.note(second, format!("fused with the loop on line {}", lines[0]));
    let extents = [first, second].map(|at| stretch.items[at].footprint.extents.clone());
    let facts = &mut *stretch.facts;
    let (mut axes, mut spans) = (Vec::new(), [Vec::new(), Vec::new()]);
    for (axis, shift) in shifts.into_iter().enumerate() {
        let starts = [(-shift).max(0), shift.max(0)];
        let written = [&a, &b].map(|parallel| &parallel.axes[axis].extent);
        let fills = [(0, 1), (1, 0)].map(|(own, other)| {
            starts[own] == 0 && facts.terms.fits(extents[other][axis], starts[other], extents[own][axis])
        });
        let extent = match fills {
            [true, _] => written[0].clone(),
            [_, true] => written[1].clone(),
            _ => written[0].plus(starts[0]).at_least(written[1].plus(starts[1])),
        };
        let coincide = shift == 0 && extents[0][axis] == extents[1][axis];
        let fills = [fills[0], fills[1] && (coincide || !fills[0])];
        axes.push(Axis { position: facts.e.function.add_local("", Type::I64), extent });
        for (own, spans) in spans.iter_mut().enumerate() {
            spans.push(Span { start: starts[own], extent: written[own].clone(), fills_axis: fills[own] });
        }
    }
    let mut before = Block::new();
    let mut body = Block::new();
    for (parallel, spans) in [&a, &b].into_iter().zip(&mut spans) {
        // A body may change what its own extents were read from.
        before.extend(facts.e.nested(|e| {
            spans.iter_mut().filter(|span| !span.fills_axis).for_each(|span| span.extent = e.bind(&span.extent));
        }));
        body.extend(facts.e.nested(|e| emit_guarded(e, parallel, &axes, spans)));
    }
    let reductions = [a.reductions.clone(), b.reductions.clone()].concat();
    let named = if a.kind == ParallelKind::Initialise { &b } else { &a };
    let kind = if a.kind == b.kind { a.kind } else { ParallelKind::Forall };
    let joint = Parallel { kind, axes, reductions, body, ..named.clone() };
    before.extend(stretch.pass.retire(facts.e, &[&a, &b], Some(&joint)));
    before.push(Stmt::Parallel(Box::new(joint)));

    let mut between: Vec<_> = stretch.items.drain(first..=second).skip(1).zip(follows).collect();
    let joint = before.into_iter().map(|stmt| Item { stmt, footprint: Footprint::default() });
    let following: Vec<_> = between.extract_if(.., |(_, follows)| *follows).map(|(item, _)| item).collect();
    stretch.items.splice(first..first, between.into_iter().map(|(item, _)| item).chain(joint).chain(following));
}

fn emit_guarded(e: &mut Emitter, parallel: &Parallel, axes: &[Axis], spans: &[Span]) {
    let mut guards = Vec::new();
    for ((own, joint), span) in parallel.axes.iter().zip(axes).zip(spans) {
        e.push(Stmt::Let(own.position, Some(e.place(joint.position).minus(span.start))));
        if !span.fills_axis {
            guards.push(e.place(own.position).to(Type::U64).below(span.extent.to(Type::U64)));
        }
    }
    match guards.into_iter().reduce(|all, guard| all.and(guard)) {
        Some(is_inside) => e.when(is_inside, |e| e.extend(parallel.body.clone())),
        None => e.extend(parallel.body.clone()),
    }
}

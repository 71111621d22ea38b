//! The host's version of a captured loop: each task takes one stretch of the iterations, in row order.

mod counters;
mod interior;
pub mod large;
mod strips;
mod tiles;

use rustc_hash::FxHashSet;
use steeple_ir::visit::{any_stmt, walk_stmts_mut};
use steeple_ir::*;

use super::access::Memory;
use super::capture::Captures;
use super::kernel::statements::has_loops;
use super::kernel::survey::Survey;
use super::outline::Closure;
use super::parts::{Parts, carry, unflatten, values};
use crate::emit::{Emitter, Operand, product};
use crate::fusion::cost;
use crate::{Options, Rewrite};

/// What an iteration takes besides its arithmetic, in the units of `cost`.
const ITERATION_COST: usize = 2;

/// How the iterations of a loop relate to those of the source.
#[derive(Clone, Copy)]
enum Schedule<'a> {
    Plain,
    Strips(&'a strips::Plan),
    /// They are tiles, or update private counters.
    Rewritten,
}

/// `narrowed` is absent when no memory can be on a device.
pub fn run(
    e: &mut Emitter,
    parallel: &Parallel,
    mut captures: Captures,
    options: &Options,
    mut narrowed: Option<&mut FxHashSet<(Type, u32)>>,
) {
    let mut start = |e: &mut Emitter, parallel: Parallel, schedule: Schedule, captures: &Captures| {
        start_tasks(e, &with_free_sums(e, options, parallel), schedule, captures, options, narrowed.as_deref_mut());
    };
    let is_simple = parallel.axes.len() == 1 && !has_loops(&parallel.body) && !captures.effects.uses_atomics;
    if is_simple || parallel.scan.is_some() {
        return start(e, parallel.clone(), Schedule::Plain, &captures);
    }
    let survey = Survey::of(e.types(), parallel, &captures);
    let total = product(&Vec::from_iter(parallel.axes.iter().map(|axis| axis.extent.clone())));
    if let Some(plan) = counters::plan(e, &survey, &captures, parallel, &total)
        && options.permits(Rewrite::HostCounters)
    {
        let condition = plan.test.emit(e);
        let otherwise = e.nested(|e| start(e, parallel.clone(), Schedule::Plain, &captures));
        let then = e.nested(|e| {
            let private = counters::privatise(e, &plan, &survey, parallel, &mut captures);
            start(e, private, Schedule::Rewritten, &captures);
        });
        e.push(Stmt::If { condition, then, otherwise });
    } else if let Some(plan) = strips::plan(e, &survey, parallel).filter(|_| options.permits(Rewrite::HostStrips)) {
        start(e, parallel.clone(), Schedule::Strips(&plan), &captures);
    } else if let Some(axis) = tiles::row_axis(&survey, parallel).filter(|_| options.permits(Rewrite::HostTiles)) {
        let tiled = tiles::tiled(e, parallel, axis);
        start(e, tiled, Schedule::Rewritten, &captures);
    } else {
        start(e, parallel.clone(), Schedule::Plain, &captures);
    }
}

/// Lets the additions to a reduction's reals be regrouped, without which they cannot use vectors.
pub fn with_free_sums(e: &Emitter, options: &Options, mut parallel: Parallel) -> Parallel {
    let accumulators: Vec<_> = parallel.reductions.iter().map(|reduction| Some(reduction.accumulator)).collect();
    walk_stmts_mut(&mut parallel.body, &mut |stmt| {
        if let Stmt::Assign(sum, Expr { kind: ExprKind::Binary(op @ BinaryOp::Add, before, _), .. }) = stmt
            && accumulators.contains(&sum.root_local())
            && matches!(e.types().kind(sum.ty), TypeKind::Real { .. })
            && **before == sum.expr()
            && options.permits(Rewrite::HostSums)
        {
            *op = BinaryOp::Accumulate;
        }
    });
    parallel
}

/// A loop with a short, straight body is not worth sharing unless it has many iterations.
fn count_tasks(e: &mut Emitter, parts: &Parts, options: &Options) -> Expr {
    let Parallel { start, body, finish, scan, reductions, .. } = parts.parallel;
    let scan_blocks = scan.iter().flat_map(|scan| [&scan.combine, &scan.consume]);
    let blocks = Vec::from_iter([body].into_iter().chain(scan_blocks).chain(reductions.iter().map(|it| &it.combine)));
    let is_open_ended = |block: &&Block| has_loops(block) || any_stmt(block, &mut |it| matches!(it, Stmt::Call { .. }));
    if start.is_empty() && finish.is_empty() && !blocks.iter().any(is_open_ended) && options.permits(Rewrite::HostGrain)
    {
        let cost = ITERATION_COST + blocks.iter().map(|block| cost(block)).sum::<usize>();
        return e.runtime("steeple_light_task_count", vec![parts.total.clone(), Expr::i64(cost as i64)], Type::I64);
    }
    e.runtime("steeple_task_count", vec![parts.total.clone()], Type::I64)
}

/// Whether the loop needs nothing but its captures' values and the elements to which they point.
fn is_self_contained(captures: &Captures) -> bool {
    !captures.follows_pointers
        && captures.unmoved.is_empty()
        && captures.regions.iter().all(|region| region.memory == Some(Memory::Buffer))
}

fn start_tasks(
    e: &mut Emitter,
    parallel: &Parallel,
    schedule: Schedule,
    captures: &Captures,
    options: &Options,
    narrowed: Option<&mut FxHashSet<(Type, u32)>>,
) {
    let parts = Parts::new(e, parallel);
    let is_single = parallel.kind == ParallelKind::Foreach;
    let tasks = if is_single { 1.expr() } else { count_tasks(e, &parts, options) };
    let pointer = e.reference(parts.state);
    // A scan has one state, the running total, and a reduction has one for each task.
    let is_allocated = parts.has_state() && !is_single && parallel.scan.is_none();
    let partials = if is_allocated {
        e.runtime("steeple_alloc", vec![tasks.times(e.size_of(parts.state))], pointer)
    } else {
        let only = e.declare(parts.state);
        let address = e.address(&only);
        e.bind(address)
    };

    let mut params = Vec::from(["task", "tasks"].map(|name| e.function.add_local(name, Type::I64)));
    let takes_turns = parallel.scan.is_some() && !is_single;
    params.extend(takes_turns.then(|| e.function.add_local("turn", Type::RAW)));
    let body = e.nested(|e| {
        let [task, tasks] = [0, 1].map(|at| if is_single { Expr::i64(at as i64) } else { e.place(params[at]).load() });
        if let Some(scan) = &parallel.scan {
            let turn = params.get(2).map(|&turn| e.place(turn).load());
            return scan_stretch(e, &parts, scan, [&task, &tasks], turn, &e.deref(&partials));
        }
        let is_flat = matches!(schedule, Schedule::Plain) && !has_loops(&parallel.body);
        let interior = is_flat.then(|| interior::plan(e, parallel)).flatten();
        let interior = interior.filter(|_| options.permits(Rewrite::HostInteriors));
        let state = parts.run_task(e, |e| {
            stretch(e, &parts, &task, &tasks, |e, first, length| match schedule {
                Schedule::Strips(strips) => strips.run_row(e, &parallel.axes, first, length),
                _ if let Some(interior) = &interior => interior.run_row(e, parallel, first, length),
                _ => e.counted(length, |e, step| parts.iterate(e, &along_row(first, step))),
            });
        });
        if parts.has_state() {
            e.assign(&e.at(&partials, &task), state);
        }
    });
    let function = Function::new(format!("{}.loop", e.function.name), parallel.origin, Linkage::Internal);
    let closure = Closure::new(e, function, &body, &[], &params);

    let block = closure.pack(e);
    let address = e.address(&block);
    let regions = narrowed.map(|narrowed| captures.describe(e, &closure, narrowed));
    let token = regions.filter(|[_, count]| count.as_int() != Some(0)).map(|[regions, count]| {
        let token = e.reference(Type::U8);
        e.runtime("steeple_stage", vec![address.clone(), regions, count, parallel.site.clone()], token)
    });
    if is_single {
        e.call(Callee::Function(closure.function), vec![address, 0.expr(), 1.expr()], Type::VOID);
    } else if takes_turns {
        e.runtime("steeple_scan", vec![closure.handle(), address, tasks.clone(), parts.total.clone()], Type::VOID);
    } else {
        let can_wait = matches!(schedule, Schedule::Plain) && !parts.has_state() && is_self_contained(captures);
        let bytes = if can_wait { e.size_of(closure.ty) } else { 0.expr() };
        let bytes = token.iter().fold(bytes, |bytes, token| token.equals(Expr::zero(token.ty)).choose(bytes, 0));
        e.runtime("steeple_parallel", vec![closure.handle(), address, tasks.clone(), bytes], Type::VOID);
    }
    if let Some(token) = token {
        e.when(token.differs(Expr::zero(token.ty)), |e| _ = e.runtime("steeple_unstage", vec![token], Type::VOID));
    }

    if !parallel.reductions.is_empty() {
        if !is_single {
            combine_partials(e, &parts, &partials, &tasks);
        }
        let state = e.variable(e.at(&partials, 0));
        parts.deliver(e, &state);
    }
    if is_allocated {
        e.runtime("steeple_free", vec![partials], Type::VOID);
    }
}

/// One of several stretches first totals its operands, and adds them to the `running` total when its `turn` comes.
fn scan_stretch(e: &mut Emitter, parts: &Parts, scan: &Scan, share: [&Expr; 2], turn: Option<Expr>, running: &Place) {
    let [index, count] = share;
    let pass = |e: &mut Emitter, state: &Place, consumes: bool| {
        stretch(e, parts, index, count, |e, first, length| {
            e.counted(length, |e, step| {
                let (positions, operand) = (along_row(first, step), e.declare(parts.state));
                parts.scan_operand(e, scan, &positions, &operand);
                parts.combine(e, state, &operand);
                if consumes {
                    parts.consume(e, scan, &positions, state);
                }
            });
        });
    };
    parts.run_task(e, |e| {
        let state = parts.identity(e);
        if let Some(turn) = turn {
            e.when(count.above(1), |e| {
                let total = parts.identity(e);
                e.when(index.below(count.minus(1)), |e| pass(e, &total, false));
                e.runtime("steeple_await_turn", vec![turn.clone(), index.clone()], Type::VOID);
                e.when(index.above(0), |e| e.assign(&state, running));
                let through_here = e.variable(&state);
                parts.combine(e, &through_here, &total);
                e.assign(running, through_here);
                e.runtime("steeple_pass_turn", vec![turn, index.clone()], Type::VOID);
            });
        }
        pass(e, &state, true);
    });
}

/// Folds all into the first, in a function of its own: a loop would have the whole of the caller optimised.
fn combine_partials(e: &mut Emitter, parts: &Parts, partials: &Expr, tasks: &Expr) {
    let body = e.nested(|e| {
        let state = e.variable(e.at(partials, 0));
        e.counted(tasks.minus(1), |e, task| parts.combine(e, &state, &e.at(partials, task.plus(1))));
        e.assign(&e.at(partials, 0), state);
    });
    let function = Function::new(format!("{}.combine", e.function.name), parts.parallel.origin, Linkage::Internal);
    Closure::new(e, function, &body, &[], &[]).call(e);
}

/// The positions so many steps along the last axis.
fn along_row(first: &[Expr], steps: Expr) -> Vec<Expr> {
    let mut positions = first.to_vec();
    positions[first.len() - 1] = first[first.len() - 1].plus(steps);
    positions
}

/// Visits the first positions and the length of each piece of a row that falls to one task.
fn stretch(
    e: &mut Emitter,
    parts: &Parts,
    task: &Expr,
    tasks: &Expr,
    visit_row: impl FnOnce(&mut Emitter, &[Expr], &Expr),
) {
    let last = parts.extents.len() - 1;
    if tasks.as_int() == Some(1) {
        return e.counted_nest(&parts.extents[..last], |e, outer| {
            visit_row(e, &[outer, &[0.expr()]].concat(), &parts.extents[last]);
        });
    }
    let (share, extra) = (e.bind(parts.total.over(tasks)), e.bind(parts.total.modulo(tasks)));
    let left = e.variable(share.plus(task.below(&extra).to(Type::I64)));
    let next = unflatten(e, task.times(share).plus(task.at_most(extra)), &parts.extents);
    if last == 0 {
        return visit_row(e, &values(&next), &left.expr());
    }
    e.repeat_while(left.above(0), |e| {
        let count = e.bind(parts.extents[last].minus(&next[last]).at_most(&left));
        visit_row(e, &values(&next), &count);
        e.assign(&left, left.minus(&count));
        e.assign(&next[last], next[last].plus(count));
        carry(e, &next, &parts.extents);
    });
}

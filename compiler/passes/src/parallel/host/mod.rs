//! The host's version of a captured loop: each task takes one stretch of the iterations, in row order.

mod counters;
pub mod large;
mod strips;
mod tiles;

use rustc_hash::FxHashSet;
use steeple_ir::visit::walk_stmts_mut;
use steeple_ir::*;

use super::capture::Captures;
use super::kernel::statements::has_loops;
use super::kernel::survey::Survey;
use super::outline::Closure;
use super::parts::{Parts, carry, unflatten, values};
use crate::Options;
use crate::emit::{Emitter, Operand, product};

/// `narrowed` is absent when no memory can be on a device.
pub fn run(
    e: &mut Emitter,
    parallel: &Parallel,
    mut captures: Captures,
    options: &Options,
    mut narrowed: Option<&mut FxHashSet<(Type, u32)>>,
) {
    let mut start = |e: &mut Emitter, parallel: Parallel, strips: Option<&strips::Plan>, captures: &Captures| {
        start_tasks(e, &with_free_sums(e, options, parallel), strips, captures, narrowed.as_deref_mut());
    };
    let is_simple = parallel.axes.len() == 1 && !has_loops(&parallel.body) && !captures.effects.uses_atomics;
    if is_simple || parallel.scan.is_some() {
        return start(e, parallel.clone(), None, &captures);
    }
    let survey = Survey::of(e.types(), parallel, &captures);
    let total = product(&Vec::from_iter(parallel.axes.iter().map(|axis| axis.extent.clone())));
    if let Some(plan) = counters::plan(e, &survey, &captures, parallel, &total)
        && options.permits("host-counters")
    {
        let condition = plan.test.emit(e);
        let otherwise = e.nested(|e| start(e, parallel.clone(), None, &captures));
        let then = e.nested(|e| {
            let private = counters::privatise(e, &plan, &survey, parallel, &mut captures);
            start(e, private, None, &captures);
        });
        e.push(Stmt::If { condition, then, otherwise });
    } else if let Some(plan) = strips::plan(e, &survey, parallel).filter(|_| options.permits("host-strips")) {
        start(e, parallel.clone(), Some(&plan), &captures);
    } else if let Some(axis) = tiles::row_axis(&survey, parallel).filter(|_| options.permits("host-tiles")) {
        let tiled = tiles::tiled(e, parallel, axis);
        start(e, tiled, None, &captures);
    } else {
        start(e, parallel.clone(), None, &captures);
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
            && options.permits("host-sums")
        {
            *op = BinaryOp::Accumulate;
        }
    });
    parallel
}

fn start_tasks(
    e: &mut Emitter,
    parallel: &Parallel,
    strips: Option<&strips::Plan>,
    captures: &Captures,
    narrowed: Option<&mut FxHashSet<(Type, u32)>>,
) {
    let parts = Parts::new(e, parallel);
    let is_single = parallel.kind == ParallelKind::Foreach;
    let tasks =
        if is_single { 1.expr() } else { e.runtime("steeple_task_count", vec![parts.total.clone()], Type::I64) };
    let pointer = e.reference(parts.state);
    let is_allocated = parts.has_state() && !is_single;
    let partials = if is_allocated {
        e.runtime("steeple_alloc", vec![tasks.times(e.size_of(parts.state))], pointer)
    } else {
        let only = e.declare(parts.state);
        let address = e.address(&only);
        e.bind(address)
    };
    let is_last_pass = e.define(Expr::bool(true));

    let params = ["task", "tasks"].map(|name| e.function.add_local(name, Type::I64));
    let body = e.nested(|e| {
        let [task, tasks] = params.map(|param| e.place(param).load());
        let (task, tasks) = if is_single { (0.expr(), 1.expr()) } else { (task, tasks) };
        let partial = e.at(&partials, &task);
        let Some(scan) = &parallel.scan else {
            let state = parts.run_task(e, |e| {
                stretch(e, &parts, &task, &tasks, |e, first, length| match strips {
                    Some(strips) => strips.run_row(e, &parallel.axes, first, length),
                    None => e.counted(length, |e, step| parts.iterate(e, &along_row(first, step))),
                });
            });
            return if parts.has_state() {
                e.assign(&partial, state)
            };
        };
        // The first pass totals each stretch; the last starts from the totals before its own.
        let is_last_pass = e.place(is_last_pass);
        parts.run_task(e, |e| {
            let state = parts.identity(e);
            e.counted(is_last_pass.choose(&task, 0), |e, earlier| parts.combine(e, &state, &e.at(&partials, earlier)));
            stretch(e, &parts, &task, &tasks, |e, first, length| {
                let pass = |e: &mut Emitter, consumes: bool| {
                    e.counted(length, |e, step| {
                        let (positions, operand) = (along_row(first, step), e.declare(parts.state));
                        parts.scan_operand(e, scan, &positions, &operand);
                        parts.combine(e, &state, &operand);
                        if consumes {
                            parts.consume(e, scan, &positions, &state);
                        }
                    });
                };
                e.branch(&is_last_pass, |e| pass(e, true), |e| pass(e, false));
            });
            e.when(is_last_pass.negated(), |e| e.assign(&partial, &state));
        });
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
    let run_tasks = |e: &mut Emitter| {
        if is_single {
            e.call(Callee::Function(closure.function), vec![address.clone(), 0.expr(), 1.expr()], Type::VOID);
        } else {
            e.runtime("steeple_parallel", vec![closure.handle(), address.clone(), tasks.clone()], Type::VOID);
        }
    };
    if let Some(field) = closure.field(is_last_pass) {
        e.when(tasks.above(1), |e| {
            e.assign(&e.member(&block, field), 0);
            run_tasks(e);
            e.assign(&e.member(&block, field), 1);
        });
    }
    run_tasks(e);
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

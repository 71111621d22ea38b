//! The host's version of a captured loop: each task takes one stretch of the iterations, in row order.

use rustc_hash::FxHashSet;
use steeple_ir::*;

use super::capture::Captures;
use super::outline::Closure;
use super::parts::{Parts, carry, unflatten, values};
use crate::emit::{Emitter, Operand};

/// `captures` is absent when no memory can be on a device.
pub fn run(e: &mut Emitter, parallel: &Parallel, captures: Option<&Captures>, narrowed: &mut FxHashSet<(Type, u32)>) {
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
            let state = parts.run_task(e, |e| stretch(e, &parts, &task, &tasks, |e, at| parts.iterate(e, at)));
            return if parts.has_state() {
                e.assign(&partial, state)
            };
        };
        // The first pass totals each stretch; the last starts from the totals before its own.
        let is_last_pass = e.place(is_last_pass);
        parts.run_task(e, |e| {
            let state = parts.identity(e);
            e.counted(is_last_pass.choose(&task, 0), |e, earlier| parts.combine(e, &state, &e.at(&partials, earlier)));
            stretch(e, &parts, &task, &tasks, |e, positions| {
                let operand = e.declare(parts.state);
                parts.scan_operand(e, scan, positions, &operand);
                parts.combine(e, &state, &operand);
                e.when(&is_last_pass, |e| parts.consume(e, scan, positions, &state));
            });
            e.when(is_last_pass.negated(), |e| e.assign(&partial, &state));
        });
    });
    let function = Function::new(format!("{}.loop", e.function.name), parallel.origin, Linkage::Internal);
    let closure = Closure::new(e, function, &body, &[], &params);

    let block = closure.pack(e);
    let address = e.address(&block);
    let regions = captures.map(|captures| captures.describe(e, &closure, narrowed));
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
        let state = e.variable(e.at(&partials, 0));
        if !is_single {
            e.counted(tasks.minus(1), |e, task| parts.combine(e, &state, &e.at(&partials, task.plus(1))));
        }
        parts.deliver(e, &state);
    }
    if is_allocated {
        e.runtime("steeple_free", vec![partials], Type::VOID);
    }
}

/// Visits one task's iterations, with a plain counted loop along each row.
fn stretch(e: &mut Emitter, parts: &Parts, task: &Expr, tasks: &Expr, visit: impl FnOnce(&mut Emitter, &[Expr])) {
    if tasks.as_int() == Some(1) {
        return e.counted_nest(&parts.extents, visit);
    }
    let (share, extra) = (e.bind(parts.total.over(tasks)), e.bind(parts.total.modulo(tasks)));
    let left = e.variable(share.plus(task.below(&extra).to(Type::I64)));
    let next = unflatten(e, task.times(share).plus(task.at_most(extra)), &parts.extents);
    let last = next.len() - 1;
    let visit_row = |e: &mut Emitter, count: &Expr| {
        e.counted(count, |e, step| {
            let mut positions = values(&next);
            positions[last] = positions[last].plus(step);
            visit(e, &positions);
        });
    };
    if last == 0 {
        return visit_row(e, &left.expr());
    }
    e.repeat_while(left.above(0), |e| {
        let count = e.bind(parts.extents[last].minus(&next[last]).at_most(&left));
        visit_row(e, &count);
        e.assign(&left, left.minus(&count));
        e.assign(&next[last], next[last].plus(count));
        carry(e, &next, &parts.extents);
    });
}

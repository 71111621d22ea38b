//! Runs a parallel loop or a transfer in one thread.

use steeple_ir::*;

use super::element::dimensions;
use crate::emit::Emitter;

/// Evaluates a value now, for use later.
pub fn hold(value: Expr, function: &mut Function, block: &mut Block) -> Expr {
    let (local, ty) = (function.add_local("", value.ty), value.ty);
    block.push(Stmt::Let(local, Some(value)));
    Place::local(local, ty).load()
}

/// The loop as one task runs it, whose accumulators are therefore the results. Locals keep their names.
pub fn serial_loop(parallel: Parallel, function: &mut Function) -> Block {
    let Parallel { axes, reductions, scan, start, mut body, mut finish, conclusion, .. } = parallel;
    let mut whole = Block::new();
    let axes: Vec<_> = axes.into_iter().map(|axis| (axis.position, hold(axis.extent, function, &mut whole))).collect();
    for reduction in reductions {
        let ty = function.locals[reduction.accumulator].ty;
        whole.push(Stmt::Let(reduction.accumulator, None));
        whole.extend(reduction.identity);
        finish.push(Stmt::Assign(Place::local(reduction.result, ty), Place::local(reduction.accumulator, ty).load()));
    }
    whole.extend(start);
    if let Some(scan) = scan {
        whole.extend([Stmt::Let(scan.accumulator, None), Stmt::Let(scan.other, None)]);
        whole.extend(scan.identity);
        body.extend(scan.combine.into_iter().chain(scan.consume));
    }
    for (position, count) in axes.into_iter().rev() {
        body = vec![Stmt::Counted { label: function.add_label(), position, count, body }];
    }
    whole.extend(body.into_iter().chain(finish).chain(conclusion));
    whole
}

pub fn run_loop(e: &mut Emitter, parallel: Parallel) {
    let block = serial_loop(parallel, &mut e.function);
    e.extend(block);
}

/// Makes every parallel loop of a block serial.
pub fn run_loops(e: &mut Emitter, block: Block) -> Block {
    e.nested(|e| {
        e.rewrite(block, &mut |e, stmt| match stmt {
            Stmt::Parallel(parallel) => run_loop(e, *parallel),
            _ => e.push(stmt),
        })
    })
}

pub fn copy_elements(e: &mut Emitter, target: &View, source: &View) {
    e.counted_nest(&dimensions(e, target, LayoutField::Size), |e, positions| {
        let [target, source] = [target, source].map(|view| {
            let element =
                Element { view: view.clone(), subscripts: positions.into(), addressing: Addressing::Position };
            Place { ty: e.deref(&view.data).ty, kind: PlaceKind::Element(Box::new(element)) }
        });
        e.assign(&target, source);
    });
}

//! Runs a parallel loop or a transfer in one thread.

use steeple_ir::*;

use super::element::dimensions;
use crate::emit::Emitter;

/// Uses each block once, so locals keep their names.
pub fn run_loop(e: &mut Emitter, parallel: Parallel) {
    let Parallel { axes, reductions, scan, start, body, finish, .. } = parallel;
    let extents: Vec<_> = axes.iter().map(|axis| e.bind(&axis.extent)).collect();
    let mut results = Block::new();
    for Reduction { accumulator, identity, result, .. } in reductions {
        e.push(Stmt::Let(accumulator, None));
        e.extend(identity);
        results.push(Stmt::Assign(e.place(result), e.place(accumulator).load()));
    }
    e.extend(start);
    let mut iteration = body;
    if let Some(Scan { accumulator, identity, other, combine, consume }) = scan {
        e.push(Stmt::Let(accumulator, None));
        e.extend(identity);
        iteration.insert(0, Stmt::Let(other, None));
        iteration.extend(combine.into_iter().chain(consume));
    }
    e.counted_nest(&extents, |e, positions| {
        axes.iter().zip(positions).for_each(|(axis, at)| e.push(Stmt::Let(axis.position, Some(at.clone()))));
        e.extend(iteration);
    });
    e.extend(finish);
    e.extend(results);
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

//! A kernel with no accumulators: a thread for each iteration, or for each few.

use steeple_ir::*;

use super::{Builder, Thread};
use crate::emit::{Emitter, Operand, product};
use crate::parallel::parts::{Parts, unflatten, values};

pub(super) fn run(e: &mut Emitter, builder: &mut Builder) {
    let parts = &builder.parts;
    let GpuAttributes { block_size, iterations_per_thread, .. } = &parts.parallel.gpu;
    // Code that chooses its block size or knows of its threads expects iterations in row order along x.
    let is_flat = block_size.is_some() || builder.captures.effects.knows_threads;
    // The axes beyond the last two share z.
    let (outer, inner) = parts.extents.split_at(parts.extents.len().saturating_sub(2));
    let extents: Vec<_> = match iterations_per_thread {
        Some((count, _)) => vec![e.bind(parts.total.over_up(count))],
        None if is_flat => vec![parts.total.clone()],
        None => inner.iter().rev().cloned().chain((!outer.is_empty()).then(|| e.bind(product(outer)))).collect(),
    };
    let body = e.nested(|e| {
        let origin = e.place(builder.grid_origin);
        let (mut coordinates, mut is_inside) = (Vec::new(), Expr::bool(true));
        for (axis, extent) in extents.iter().enumerate() {
            let number = Thread::query(e, axis).number();
            coordinates.push(e.bind(e.member(&origin, axis).plus(number)));
            is_inside = is_inside.and(coordinates[axis].below(extent));
        }
        e.when(is_inside, |e| {
            parts.run_task(e, |e| match iterations_per_thread {
                Some((count, is_cyclic)) => e.counted(count, |e, turn| {
                    let thread = &coordinates[0];
                    let flat =
                        if *is_cyclic { turn.times(&extents[0]).plus(thread) } else { thread.times(count).plus(turn) };
                    e.when(flat.below(&parts.total), |e| iterate_flat(e, parts, &flat));
                }),
                None if is_flat => iterate_flat(e, parts, &coordinates[0]),
                None => {
                    let mut positions = coordinates.get(2).map_or(Vec::new(), |z| values(&unflatten(e, z, outer)));
                    positions.extend(coordinates.iter().take(2).rev().cloned());
                    parts.iterate(e, &positions);
                }
            });
        });
    });
    let (kernel, threads) = builder.outline(e, &body);
    let extents = [0, 1, 2].map(|axis| extents.get(axis).cloned().unwrap_or(1.expr()));
    builder.launch(e, &kernel, extents, &threads, true);
}

fn iterate_flat(e: &mut Emitter, parts: &Parts, flat: &Expr) {
    let positions = unflatten(e, flat, &parts.extents);
    parts.iterate(e, &values(&positions));
}

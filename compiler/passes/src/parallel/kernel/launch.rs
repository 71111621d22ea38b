//! Launches a kernel over a box of threads of any size, so that no kernel needs a loop to cover its space.

use steeple_ir::*;

use super::{Builder, WARP};
use crate::Rewrite;
use crate::emit::{Emitter, Operand};
use crate::parallel::outline::Closure;

const WAIT: i64 = 1;
const UNCOUNTED: i64 = 2;
const CONTAINED: i64 = 4;

const MAX_BLOCK_DEPTH: i64 = 64;
/// Along x the limit is on threads, which AMD counts in 32 bits. Along y and z it is on blocks.
const MAX_THREADS_ACROSS: i64 = i32::MAX as i64;
const MAX_BLOCKS_DOWN: i64 = 65535;

impl Builder<'_> {
    /// `extents` are the numbers of threads wanted along x, y and z.
    pub(super) fn launch(
        &mut self,
        e: &mut Emitter,
        kernel: &Closure,
        extents: [Expr; 3],
        threads: &Expr,
        counted: bool,
    ) {
        let params = kernel.pack(e);
        let [regions, region_count] = self.captures.describe(e, kernel, self.narrowed);
        let shape = Expr::zero(e.program.types.array(Type::U32, 3));
        let flags = self.captures.reaches_host.choose(WAIT, 0).or(if counted { 0 } else { UNCOUNTED });
        // C may use memory as it likes, and counts as knowing its threads.
        let may_call_c = self.captures.effects.knows_threads && !self.parts.parallel.gpu.is_scheduled;
        let is_contained =
            self.captures.is_contained && !may_call_c && self.options.may_permit(Rewrite::OverlappedCopies);
        let flags = flags.or(if is_contained { CONTAINED } else { 0 });
        let fields = vec![
            ("kernel", kernel.handle()),
            ("params", e.address(&params)),
            ("params_bytes", e.size_of(kernel.ty)),
            ("regions", regions),
            ("region_count", region_count),
            ("grid", shape.clone()),
            ("block", shape),
            ("site", self.parts.parallel.site.clone()),
            ("flags", flags.to(Type::U32)),
        ];
        let launch = e.record("Launch", fields);
        let mut args =
            vec![e.spill(launch), e.address(&e.member(&params, 0)), threads.clone(), self.row_threads.expr()];
        args.extend(extents);
        e.helper("launch_box", args, |e, args| {
            launch_box(e, &args[0], &e.deref(&args[1]), [&args[2], &args[3]], &args[4..])
        });
    }
}

/// A row's threads on x and the rest on y and z, except that threads which one axis cannot use go to the others.
fn block_shape(e: &mut Emitter, [threads, row_threads]: [&Expr; 2], extents: &[Expr]) -> [Expr; 3] {
    let mut fit = |room: Expr, axis: usize| e.bind(room.at_most(&extents[axis]).at_least(1));
    let x = fit(threads.at_most(row_threads), 0);
    let x = x.above(WARP).choose(x.over_up(WARP).times(WARP).at_most(threads), &x);
    let y = fit(threads.over(&x), 1);
    let z = fit(threads.over(x.times(&y)).at_most(MAX_BLOCK_DEPTH), 2);
    let rows = y.times(&z);
    let x = e.bind(threads.over(&rows));
    [e.bind(rows.above(1).and(x.above(WARP)).choose(x.and(-WARP), &x)), y, z]
}

fn launch_box(e: &mut Emitter, launch: &Expr, origin: &Place, threads: [&Expr; 2], extents: &[Expr]) {
    let block = block_shape(e, threads, extents);
    let limits = [MAX_THREADS_ACROSS.over(&block[0]).at_least(1), MAX_BLOCKS_DOWN.expr(), MAX_BLOCKS_DOWN.expr()];
    let spans = [0, 1, 2].map(|axis| e.bind(limits[axis].times(&block[axis])));
    let launches = [0, 1, 2].map(|axis| extents[axis].over_up(&spans[axis]).at_least(1));
    let [grid_field, block_field, flags] = ["grid", "block", "flags"].map(|name| e.field(&e.deref(launch), name));
    e.counted_nest(&launches, |e, piece| {
        for axis in 0..3 {
            let start = e.bind(piece[axis].times(&spans[axis]));
            let blocks = extents[axis].minus(&start).at_most(&spans[axis]).over_up(&block[axis]);
            e.assign(&e.member(origin, axis), start);
            e.assign(&e.member(&grid_field, axis), blocks.to(Type::U32));
            e.assign(&e.member(&block_field, axis), block[axis].at_most(i64::from(u32::MAX)).to(Type::U32));
        }
        e.runtime("steeple_launch", vec![launch.clone()], Type::VOID);
        e.assign(&flags, flags.or(UNCOUNTED));
    });
}

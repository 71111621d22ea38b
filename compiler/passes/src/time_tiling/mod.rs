//! Runs several steps of a stencil in each pass over memory.
//!
//! On a GPU the time loop keeps its first and last turns, which make every check and leave both arrays exactly as the
//! source does. After the first, a test of shapes and bounds decides whether a tiled kernel takes over the turns
//! between. On the host every turn runs, and the same test lets the runtime put off their sweeps and run them together.

mod kernel;
mod pattern;
mod tiling;

use std::{mem, slice};

use steeple_ir::*;

use self::pattern::{Return, Stage, TimeLoop};
use self::tiling::Tiling;
use crate::dependence::{COUNT_LAUNCHES, Facts, Library, Observers, has_loop, host_functions, site_of};
use crate::emit::{Emitter, Operand, product};
use crate::fusion::cost;
use crate::parallel::element::dimensions;
use crate::parallel::kernel::multiprocessors;
use crate::{Options, Report, Rewrite, simplify};

/// The kernel counts positions in 32 bits.
const MAX_SIZE: i64 = 1 << 30;
/// For each multiprocessor, the cells of a large array, and of the least array of rank 3 that gains.
const LARGE_SHARE: i64 = 1 << 14;
const SOLID_SHARE: i64 = 1 << 17;
/// The shortest side of a plane of rank 3 whose tiles are mostly inside it.
const SOLID_SIDE: i64 = 64;
const SOLID_COST: usize = 32;

pub fn run(program: &mut Program, options: &Options, report: &mut Report) {
    let observers = Observers::of(program);
    if !options.may_permit(Rewrite::TimeTiling) || observers.traces {
        return;
    }
    let has_gpus = program.uses_gpus && options.gpu;
    let (library, functions) = (Library::of(program), host_functions(program));
    let e = &mut Emitter::new(program);
    for id in functions {
        let mut pass = Pass { options, report, observers, has_gpus, has_changed: false };
        e.rebuild(id, |e, mut body| {
            if visit::any_stmt(&body, &mut |stmt| pattern::is_candidate(e.program, stmt)) {
                pass.block(&mut Facts::new(e, &library, &body), &mut body);
            }
            e.extend(body);
        });
        if pass.has_changed && options.permits(Rewrite::Simplify) {
            simplify::function(&mut e.program.functions[id], &e.program.types);
        }
    }
}

struct Pass<'a> {
    options: &'a Options,
    report: &'a mut Report,
    observers: Observers,
    has_gpus: bool,
    has_changed: bool,
}

impl Pass<'_> {
    fn block(&mut self, facts: &mut Facts, block: &mut Block) {
        for mut stmt in mem::take(block) {
            let start = block.len();
            if pattern::is_candidate(facts.e.program, &stmt) {
                block.extend(self.time_loop(facts, &mut stmt));
            } else if !matches!(stmt, Stmt::Parallel(_)) && has_loop(slice::from_ref(&stmt)) {
                facts.enter(&mut stmt, |facts, inner| self.block(facts, inner));
            }
            block.push(stmt);
            block[start..].iter().for_each(|stmt| facts.step(stmt));
        }
    }

    /// Returns what must precede the loop.
    fn time_loop(&mut self, facts: &mut Facts, stmt: &mut Stmt) -> Block {
        let &mut Stmt::Counted { position: turn, .. } = stmt else { return Block::new() };
        let mut found = Err(None);
        facts.enter(stmt, |facts, body| found = pattern::recognise(facts, turn, body));
        let Stmt::Counted { label, count, body, .. } = stmt else { return Block::new() };
        let first_loop =
            body.iter().find_map(|stmt| if let Stmt::Parallel(it) = stmt { Some(site_of(it)) } else { None });
        let Some(site) = first_loop else { return Block::new() };
        let time_loop = match found {
            Ok(it) if self.observers.counts && matches!(it.way_back, Return::Copy(_)) => {
                Err(Some("copies are counted"))
            }
            found => found,
        };
        let on_gpu = self.has_gpus && time_loop.as_ref().is_ok_and(suits_gpu);
        if self.has_gpus && time_loop.is_ok() && !on_gpu {
            self.report.note(site, "not tiled in time, because in rank 3 only a light sweep of one array gains");
        }
        let time_loop = match time_loop {
            Ok(time_loop) if (on_gpu || suits_host(&time_loop)) && self.options.permits(Rewrite::TimeTiling) => {
                time_loop
            }
            Err(Some(reason)) if self.has_gpus => {
                self.report.note(site, format!("not tiled in time, because {reason}"));
                return Block::new();
            }
            _ => return Block::new(),
        };
        self.has_changed = true;
        if on_gpu {
            let (tiling, large) = Tiling::of(&time_loop);
            let large = large.filter(|large| large.levels != tiling.levels);
            let more = large.map_or(String::new(), |large| format!(", or {} if large", large.levels));
            self.report.note(site, format!("tiled in time: {} sweeps in each pass over memory{more}", tiling.levels));
        }
        facts.e.nested(|e| {
            *count = e.bind(&*count);
            let (turn, skipped) = (e.place(turn), e.variable(0));
            body.extend(e.nested(|e| {
                e.when(turn.equals(0), |e| {
                    let is_regular = conditions(e, &time_loop).into_iter().reduce(|all, condition| all.and(condition));
                    e.when(is_regular.unwrap_or(Expr::bool(true)), |e| {
                        if on_gpu {
                            self.take_over(e, &time_loop, site, count, &skipped);
                        }
                        if suits_host(&time_loop) {
                            defer_sweeps(e, &time_loop);
                        }
                    });
                });
                e.when(turn.plus(&skipped).equals(count.minus(1)), |e| {
                    if suits_host(&time_loop) {
                        e.runtime("steeple_finish_sweeps", Vec::new(), Type::VOID);
                    }
                    e.push(Stmt::Break(*label));
                });
            }));
        })
    }

    /// Runs all turns but the last one or two, if it can, and sets `skipped` to how many.
    fn take_over(&self, e: &mut Emitter, time_loop: &TimeLoop, site: SiteId, count: &Expr, skipped: &Place) {
        let (per_turn, (tiling, large)) = (time_loop.stages.len() as i64, Tiling::of(time_loop));
        // Sweeps go in pairs, and so do passes, so that each array keeps its buffer and its part.
        let pairs = e.bind(count.minus(2).at_most(i64::MAX / 4).times(per_turn).over(2));
        let extents = time_loop.stages[0].extents.iter().map(|extent| extent.to(Type::F64));
        let cells = extents.fold(1.to(Type::F64), |product, extent| product.times(extent));
        let share = cells.over(multiprocessors(e).at_least(1).to(Type::F64));
        let args = vec![cells.times(count.to(Type::F64)), gains(time_loop, &share)];
        let is_on_gpu = e.runtime("steeple_tiles_in_time", args, Type::BOOL);
        let run_passes = |e: &mut Emitter, tiling: Tiling| {
            let passes = e.bind(pairs.over_up(tiling.levels).times(2));
            e.counted(&passes, |e, pass| {
                let share = pairs.minus(pass.times(tiling.levels / 2)).at_least(0).at_most(tiling.levels / 2);
                kernel::emit(e, time_loop, tiling, site, pass.and(1).equals(1), share.times(2));
            });
            if self.observers.counts {
                e.runtime(COUNT_LAUNCHES, vec![pairs.times(2).minus(&passes)], Type::VOID);
            }
        };
        e.when(is_on_gpu.and(pairs.above(1)), |e| {
            e.assign(skipped, pairs.times(2).over(per_turn));
            let Some(large) = large else { return run_passes(e, tiling) };
            let is_large = share.above(LARGE_SHARE.to(Type::F64));
            e.branch(is_large, |e| run_passes(e, large), |e| run_passes(e, tiling));
        });
    }
}

/// The runtime sees neither a copy nor a `foreach` as a loop that it could put off.
fn suits_host(time_loop: &TimeLoop) -> bool {
    matches!(time_loop.way_back, Return::Exchange)
        && time_loop.stages.iter().all(|stage| stage.parallel.kind != ParallelKind::Foreach)
}

/// Tells the runtime how far apart, in the order of iterations, a cell and its neighbours can be.
fn defer_sweeps(e: &mut Emitter, time_loop: &TimeLoop) {
    let extents = &time_loop.stages[0].extents;
    let offsets = || time_loop.stages.iter().flat_map(|stage| stage.neighbours.values());
    let radius = |axis: usize| offsets().map(|offsets| offsets[axis].abs()).max().unwrap_or(0);
    let reach = (0..extents.len()).fold(0.expr(), |reach, axis| reach.times(&extents[axis]).plus(radius(axis)));
    let cell_bytes = Expr::i64(time_loop.cell_bytes as i64);
    e.runtime("steeple_defer_sweeps", vec![product(extents), cell_bytes, reach], Type::VOID);
}

/// Half the work of a tile of rank 3 is overlap, and its planes fill the registers.
fn suits_gpu(time_loop: &TimeLoop) -> bool {
    let is_light = |stage: &Stage| !stage.reads_others && cost(&stage.parallel.body) <= SOLID_COST;
    time_loop.arrays[0].rank < 3 || time_loop.stages.iter().all(is_light)
}

/// Whether tiling pays on a real GPU, each of whose multiprocessors has so many cells.
fn gains(time_loop: &TimeLoop, share: &Expr) -> Expr {
    let [_, down, across] = &time_loop.stages[0].extents[..] else { return Expr::bool(true) };
    let least = if matches!(time_loop.way_back, Return::Copy(_)) { SOLID_SHARE / 8 } else { SOLID_SHARE };
    share.above(least.to(Type::F64)).and(down.at_most(across).above(SOLID_SIDE - 1))
}

fn all_equal(left: Vec<Expr>, right: Vec<Expr>) -> impl Iterator<Item = Expr> {
    left.into_iter().zip(right).map(|(left, right)| left.equals(right))
}

/// What the kernel assumes, and no proof has been sought for.
fn conditions(e: &Emitter, time_loop: &TimeLoop) -> Vec<Expr> {
    let TimeLoop { arrays: [now, next], stages, way_back, .. } = time_loop;
    let (sweep, sizes) = (&stages[0], dimensions(e, now, LayoutField::Size));
    let mut all = vec![now.data.differs(&next.data)];
    for field in [LayoutField::First, LayoutField::Size] {
        all.extend(all_equal(dimensions(e, now, field), dimensions(e, next, field)));
    }
    all.extend(sizes.iter().map(|size| size.below(MAX_SIZE)).chain(sweep.extents.iter().map(|it| it.above(0))));
    for stage in stages {
        all.extend(all_equal(stage.extents.clone(), sweep.extents.clone()));
        all.extend(all_equal(stage.origin.clone(), sweep.origin.clone()));
        for reach in &stage.reaches {
            for ((start, count), size) in reach.spans.iter().zip(dimensions(e, &reach.view, LayoutField::Size)) {
                all.push(start.above(-1).and(size.minus(start).below(count).negated()));
            }
            if reach.may_be_swept && reach.view.data.ty == now.data.ty {
                all.extend([now, next].map(|array| array.data.differs(&reach.view.data)));
            }
        }
    }
    // A copy of slices must be of the swept cells exactly.
    if let Return::Copy(Some(slices)) = way_back {
        for (slice, whole) in slices.iter().zip([now, next]) {
            let steps = dimensions(e, whole, LayoutField::Step);
            let offset = sweep.origin.iter().zip(&steps).fold(0.expr(), |sum, (at, step)| at.times(step).plus(sum));
            all.push(slice.data.equals(whole.data.clone().binary(BinaryOp::Offset, offset)));
            all.extend(all_equal(dimensions(e, slice, LayoutField::Size), sweep.extents.clone()));
            all.extend(all_equal(dimensions(e, slice, LayoutField::Step), steps));
        }
    }
    all
}

//! The kernel of one pass. A group of lanes slides down a strip of columns, keeping the latest rows of each level of
//! time in registers and passing columns to each other by shuffles. Strips overlap by what the levels use up.
//!
//! Level `t` is the state after `t` sweeps. A cell outside the sweep has the value that it had two levels before, and
//! so has every cell at the levels that a short pass leaves out.

use rustc_hash::FxHashMap;
use steeple_ir::visit::{NodeMut, rewrite_stmts, walk_nodes_mut};
use steeple_ir::*;

use super::dimensions;
use super::pattern::{Return, Stage, TimeLoop};
use crate::emit::{Emitter, Operand};

/// A warp, or half of one of AMD's.
const LANES: i64 = 32;
const BLOCK_SIZE: i64 = 128;
/// Strips are cut short until there are this many, to fill a device, but no longer than this, to fill it evenly.
const WANTED_GROUPS: i64 = 2048;
const MAX_ROWS: i64 = 120;

/// How far a sweep reaches across rows and across columns. An array of rank 1 is one row.
fn radii(time_loop: &TimeLoop) -> [i64; 2] {
    let offsets = || time_loop.stages.iter().flat_map(|stage| stage.neighbours.values());
    [0, 1].map(|axis| offsets().map(|offsets| in_plane(offsets, 0)[axis].abs()).max().unwrap_or(0))
}

fn in_plane<T: Clone>(values: &[T], only_row: T) -> [T; 2] {
    match values {
        [row, column] => [row.clone(), column.clone()],
        _ => [only_row, values[0].clone()],
    }
}

/// An even number, as great as registers and the overlap of strips allow.
pub fn levels(time_loop: &TimeLoop) -> i64 {
    match radii(time_loop) {
        [0, 0 | 1] => 8,
        [1, 0 | 1] | [0, _] => 6,
        _ => 4,
    }
}

/// One axis of the arrays, in `I32`s.
struct Span {
    size: Expr,
    /// Of the cells that are swept.
    origin: Expr,
    extent: Expr,
}

impl Span {
    fn holds(&self, position: impl Operand, extent: &Expr) -> Expr {
        position.minus(&self.origin).to(Type::U32).below(extent.to(Type::U32))
    }
}

struct Sweeper<'a> {
    time_loop: &'a TimeLoop,
    radii: [i64; 2],
    levels: i64,
    /// Columns for each lane.
    width: i64,
    rows: Span,
    columns: Span,
    /// Where the swept cells come from and go to. In an odd pass, these are the second array and the first.
    source: View,
    target: View,
    is_odd: Expr,
    /// For each level from 1, the rows that it sweeps: all, or none.
    active_rows: Vec<Expr>,
    cell: Type,
}

/// What a lane holds.
struct Lane {
    in_warp: Expr,
    warp_mask: Expr,
    columns: Vec<Expr>,
    is_swept: Vec<Expr>,
    is_stored: Vec<Expr>,
    /// The rows to store.
    top: Expr,
    height: Expr,
    /// For each level from -1, its latest rows, oldest first.
    windows: Vec<Vec<Vec<Expr>>>,
}

/// Emits a pass of `sweeps` sweeps, an even number.
pub fn emit(e: &mut Emitter, time_loop: &TimeLoop, site: SiteId, is_odd: Expr, sweeps: Expr) {
    let ([now, next], stage) = (&time_loop.arrays, &time_loop.stages[0]);
    let (is_odd, sweeps, levels, radii) = (e.bind(is_odd), e.bind(sweeps), levels(time_loop), radii(time_loop));
    let sizes = in_plane(&dimensions(e, now, LayoutField::Size), 1.expr());
    let (origins, extents) = (in_plane(&stage.origin, 0.expr()), in_plane(&stage.extents, 1.expr()));
    let [rows, columns] = [0, 1].map(|axis| {
        let [size, origin, extent] = [&sizes, &origins, &extents].map(|all| e.bind(all[axis].to(Type::I32)));
        Span { size, origin, extent }
    });
    let [source, target] = [[now, next], [next, now]]
        .map(|[even, odd]| View { data: e.bind(is_odd.choose(&odd.data, &even.data)), ..now.clone() });
    let active_rows = (1..=levels).map(|level| e.bind(sweeps.below(level).negated().choose(&rows.extent, 0))).collect();
    let (width, cell) = (if radii[0] == 0 { 4 } else { 2 }, e.deref(&now.data).ty);
    let sweeper = Sweeper { time_loop, radii, levels, width, rows, columns, source, target, is_odd, active_rows, cell };

    let strips = e.bind(extents[1].over_up(sweeper.useful_columns()));
    let height = extents[0].times(&strips).over(WANTED_GROUPS).at_least(1).at_most(MAX_ROWS);
    let height = e.bind(height.over_up(sweeper.period()).times(sweeper.period()));
    let threads = extents[0].over_up(&height).times(&strips).times(LANES).over_up(BLOCK_SIZE).times(BLOCK_SIZE);
    let axis = Axis { position: e.function.add_local("", Type::I64), extent: threads };
    let body = e.nested(|e| sweeper.thread(e, e.place(axis.position).load(), &strips, &height));
    let gpu = GpuAttributes {
        // It is launched only on a GPU, and this leaves it no version for the host.
        assertion: Some(GpuAssertion::OnGpu),
        block_size: Some(BLOCK_SIZE.expr()),
        ..GpuAttributes::default()
    };
    e.push(Stmt::Parallel(Box::new(Parallel { gpu, ..e.parallel(site, vec![axis], body) })));
}

impl Sweeper<'_> {
    fn halo(&self, axis: usize) -> i64 {
        self.levels * self.radii[axis]
    }

    fn useful_columns(&self) -> i64 {
        LANES * self.width - 2 * self.halo(1)
    }

    /// The rows in a window. A turn of the loop takes as many, so that windows slide without moving registers.
    fn period(&self) -> i64 {
        2 * self.radii[0] + 1
    }

    fn at(&self, view: &View, row: impl Operand, column: impl Operand) -> Place {
        let subscripts = [row.to(Type::I64), column.to(Type::I64)][2 - view.rank as usize..].to_vec();
        let element = Element { view: view.clone(), subscripts, addressing: Addressing::Position };
        Place { kind: PlaceKind::Element(Box::new(element)), ty: self.cell }
    }

    fn variables(&self, e: &mut Emitter) -> Vec<Place> {
        (0..self.width).map(|_| e.variable(Expr::zero(self.cell))).collect()
    }

    fn thread(&self, e: &mut Emitter, number: Expr, strips: &Expr, height: &Expr) {
        let group = e.bind(number.over(LANES).to(Type::U32));
        let (strips, height) = (strips.to(Type::U32), height.to(Type::I32));
        let warp_mask = e.intrinsic(Intrinsic::WarpSize, Vec::new(), Type::U32).minus(1);
        let left = group.modulo(&strips).to(Type::I32).times(self.useful_columns()).plus(&self.columns.origin);
        let (left, own) =
            (e.bind(left), e.bind(number.to(Type::I32).and(LANES - 1).times(self.width).minus(self.halo(1))));
        let columns: Vec<_> = (0..self.width).map(|at| e.bind(left.plus(&own).plus(at))).collect();
        let is_swept: Vec<_> = columns.iter().map(|at| e.bind(self.columns.holds(at, &self.columns.extent))).collect();
        let is_useful = |at: i64| own.plus(at).to(Type::U32).below(self.useful_columns());
        let is_stored = (0..).zip(&is_swept).map(|(at, is_swept)| e.bind(is_useful(at).and(is_swept))).collect();
        let top = e.bind(group.over(&strips).to(Type::I32).times(&height).plus(&self.rows.origin));
        // The oldest row of a full window is never needed again.
        let depths = [self.radii[0]].into_iter().chain((0..self.levels).map(|_| 2 * self.radii[0]));
        let saved: Vec<Vec<_>> = depths.map(|depth| (0..depth).map(|_| self.variables(e)).collect()).collect();
        let in_warp = e.bind(number.to(Type::U32).and(&warp_mask));
        let windows = Vec::new();
        let mut lane = Lane { in_warp, warp_mask, columns, is_swept, is_stored, top, height, windows };

        // Each row is fetched a turn before it is used.
        let first_row = e.bind(lane.top.minus(self.halo(0)));
        let fetched: Vec<_> = (0..self.period()).map(|_| [self.variables(e), self.variables(e)]).collect();
        (0..).zip(&fetched).for_each(|(at, into)| self.fetch(e, &lane, first_row.plus(at), into));
        let turns = lane.height.plus(2 * self.halo(0)).over_up(self.period()).to(Type::I64);
        e.counted(if self.source.rank == 1 { 1.expr() } else { turns }, |e, turn| {
            let values = |row: &Vec<Place>| row.iter().map(Operand::expr).collect::<Vec<_>>();
            let mut bind_row = |row: &Vec<Place>| values(row).into_iter().map(|it| e.bind(it)).collect();
            lane.windows = saved.iter().map(|window| window.iter().map(&mut bind_row).collect()).collect();
            for (at, fetched) in (0..).zip(&fetched) {
                let row = e.bind(turn.to(Type::I32).times(self.period()).plus(at).plus(&first_row));
                self.admit(e, &mut lane, &row, fetched);
                if self.source.rank > 1 {
                    self.fetch(e, &lane, row.plus(self.period()), fetched);
                }
                self.advance(e, &mut lane, &row);
            }
            for (saved, latest) in saved.iter().flatten().zip(lane.windows.iter().flatten()) {
                saved.iter().zip(latest).for_each(|(saved, latest)| e.assign(saved, latest));
            }
        });
    }

    /// Loads a row of the source, and of the target where the sweep leaves it alone. Beyond the array, any cell will do.
    fn fetch(&self, e: &mut Emitter, lane: &Lane, row: Expr, [own, other]: &[Vec<Place>; 2]) {
        let is_swept = e.bind(self.rows.holds(&row, &self.rows.extent));
        let row = e.bind(row.at_least(0).at_most(self.rows.size.minus(1)));
        for (at, column) in lane.columns.iter().enumerate() {
            let column = e.bind(column.at_least(0).at_most(self.columns.size.minus(1)));
            e.assign(&own[at], self.at(&self.source, &row, &column));
            let is_outside = is_swept.and(&lane.is_swept[at]).negated();
            e.when(is_outside, |e| e.assign(&other[at], self.at(&self.target, &row, &column)));
        }
    }

    /// Adds a fetched row to levels -1 and 0.
    fn admit(&self, e: &mut Emitter, lane: &mut Lane, row: &Expr, [own, other]: &[Vec<Place>; 2]) {
        let is_swept = e.bind(self.rows.holds(row, &self.rows.extent));
        let (mut before, mut now) = (Vec::new(), Vec::new());
        for at in 0..own.len() {
            let is_exchanged = is_swept.and(&lane.is_swept[at]).negated().and(&self.is_odd);
            now.push(e.bind(is_exchanged.choose(&other[at], &own[at])));
            before.push(match self.time_loop.way_back {
                Return::Exchange => e.bind(self.is_odd.choose(&own[at], &other[at])),
                Return::Copy(_) => now[at].clone(),
            });
        }
        lane.windows[0].push(before);
        lane.windows[1].push(now);
    }

    /// Computes one more row of each level, and stores the last level's.
    fn advance(&self, e: &mut Emitter, lane: &mut Lane, newest: &Expr) {
        for level in 1..=self.levels as usize {
            let stages = &self.time_loop.stages;
            let row = e.bind(newest.minus(level as i64 * self.radii[0]));
            let is_active = e.bind(self.rows.holds(&row, &self.active_rows[level - 1]));
            let mut borrowed = FxHashMap::default();
            let mut values = Vec::new();
            for at in 0..self.width as usize {
                let mut neighbour = |e: &mut Emitter, [down, across]: [i64; 2]| {
                    let (row, column) = (&lane.windows[level][(self.radii[0] + down) as usize], at as i64 + across);
                    let (lanes, own) = (column.div_euclid(self.width), &row[column.rem_euclid(self.width) as usize]);
                    let shuffle = || {
                        let from = lane.in_warp.to(Type::I32).plus(lanes).to(Type::U32).and(&lane.warp_mask);
                        e.intrinsic(Intrinsic::WarpShuffle, vec![own.clone(), from], self.cell)
                    };
                    if lanes == 0 {
                        own.clone()
                    } else {
                        borrowed.entry((down, column)).or_insert_with(shuffle).clone()
                    }
                };
                let new = self.sweep(e, &stages[(level - 1) % stages.len()], [&row, &lane.columns[at]], &mut neighbour);
                values.push(e.bind(is_active.and(&lane.is_swept[at]).choose(new, &lane.windows[level - 1][0][at])));
            }
            if level < self.levels as usize {
                lane.windows[level + 1].push(values);
                continue;
            }
            let is_own = row.minus(&lane.top).to(Type::U32).below(lane.height.to(Type::U32));
            let is_own = e.bind(is_own.and(self.rows.holds(&row, &self.rows.extent)));
            for ((value, column), is_stored) in values.iter().zip(&lane.columns).zip(&lane.is_stored) {
                e.when(is_own.and(is_stored), |e| e.assign(&self.at(&self.target, &row, column), value));
            }
        }
        lane.windows.iter_mut().for_each(|window| _ = window.remove(0));
    }

    /// Emits a stage's body for one cell, and returns the cell's new value.
    fn sweep(
        &self,
        e: &mut Emitter,
        stage: &Stage,
        cell: [&Expr; 2],
        neighbour: &mut impl FnMut(&mut Emitter, [i64; 2]) -> Expr,
    ) -> Expr {
        // Every lane takes part in a shuffle, so none may be under a condition of the body's.
        let mut offsets: Vec<_> = stage.neighbours.values().collect();
        offsets.sort();
        offsets.dedup();
        let load = |offsets| {
            let value = neighbour(e, in_plane(offsets, 0));
            (offsets, e.variable(value))
        };
        let neighbours: FxHashMap<_, _> = offsets.into_iter().map(Vec::as_slice).map(load).collect();
        let result = e.declare(self.cell);

        // A cell outside the sweep stands in for the nearest inside, so that other arrays are read within bounds.
        let spans = [&self.rows, &self.columns].into_iter().zip(cell).skip(2 - stage.extents.len());
        let positions = spans.map(|(span, at)| at.minus(&span.origin).at_least(0).at_most(span.extent.minus(1)));
        let axes = stage.parallel.axes.iter().zip(positions);
        let mut body: Block = axes.map(|(axis, at)| Stmt::Let(axis.position, Some(at.to(Type::I64)))).collect();
        body.extend(stage.parallel.body.iter().cloned());
        rewrite_stmts(&mut body, &mut |stmt, out| match stmt {
            Stmt::Assign(Place { kind: PlaceKind::Element(_), .. }, value) => {
                out.push(Stmt::Assign(result.clone(), value))
            }
            _ => out.push(stmt),
        });
        walk_nodes_mut(&mut body, &mut |node| {
            if let NodeMut::Place(place) = node
                && let PlaceKind::Element(element) = &mut place.kind
            {
                match stage.neighbours.get(element) {
                    Some(offsets) => *place = neighbours[offsets.as_slice()].clone(),
                    None if element.addressing != Addressing::Position => element.addressing = Addressing::Index,
                    None => {}
                }
            }
        });
        let body = Renaming::default().copy_within(&body, &mut e.function);
        e.extend(body);
        result.load()
    }
}

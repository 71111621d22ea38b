//! The kernel of one pass. A group of lanes slides through a column of the arrays, plane by plane, keeping the latest
//! planes of each level of time in registers. Each lane has a patch of the plane, and takes the cells on either side
//! from its neighbours by shuffles. Where a plane has several rows, a block's groups lie one above another, and pass
//! their first and last through shared memory. Columns overlap by what the levels use up.
//!
//! Level `t` is the state after `t` sweeps. A cell outside the sweep has the value that it had two levels before, and
//! so has every cell at the levels that a short pass leaves out. Seeing to that takes more instructions than the sweeps
//! do, so the loop has a second body for the turns in which every cell is swept at every level.

use rustc_hash::FxHashMap;
use steeple_ir::visit::{NodeMut, rewrite_stmts, walk_nodes_mut};
use steeple_ir::*;

use super::pattern::{Return, Stage, TimeLoop};
use super::tiling::{ACROSS, DEPTH, DOWN, LANES, Tiling};
use crate::emit::{Emitter, Operand};
use crate::fusion::round_products;
use crate::parallel::element::dimensions;
use crate::parallel::kernel::{barrier, shared_memory};

const BLOCK_SIZE: i64 = 128;
/// Columns are cut short until there are this many, to fill a device.
const WANTED_GROUPS: i64 = 2048;
/// And to this many planes for each level, to fill it evenly.
const PLANES_PER_LEVEL: i64 = 15;

/// One axis of the arrays, in `I32`s.
struct Span {
    size: Expr,
    /// Of the cells that are swept.
    origin: Expr,
    extent: Expr,
}

impl Span {
    fn holds_within(&self, position: impl Operand, extent: &Expr) -> Expr {
        position.minus(&self.origin).to(Type::U32).below(extent.to(Type::U32))
    }

    fn holds(&self, position: impl Operand) -> Expr {
        self.holds_within(position, &self.extent)
    }
}

struct Sweeper<'a> {
    time_loop: &'a TimeLoop,
    tiling: Tiling,
    spans: [Span; 3],
    /// Where the swept cells come from and go to. In an odd pass, these are the second array and the first.
    source: View,
    target: View,
    is_odd: Expr,
    /// For each level from 1, the planes that it sweeps: all, or none.
    active_planes: Vec<Expr>,
    element: Type,
}

/// A variable for each cell that a lane has in one plane.
type Patch = Vec<Place>;

/// One cell of a lane's patch.
struct Cell {
    down: Expr,
    across: Expr,
    /// The same as `I64`s, each a constant from the patch's corner, so that addresses share their arithmetic.
    wide: [Expr; 2],
    is_swept: Expr,
    is_stored: Expr,
}

struct Lane {
    in_warp: Expr,
    warp_mask: Expr,
    cells: Vec<Cell>,
    /// Whether the pass has all its levels, and the sweep has the patches of all of this lane's group.
    is_clear_of_sides: Expr,
    /// While the body for turns that meet no edge is being emitted.
    is_inside: bool,
    /// The planes to store.
    front: Expr,
    depth: Expr,
    /// For each level from -1, the patches of its latest planes, oldest first.
    windows: Vec<Vec<Vec<Expr>>>,
    edges: Option<Edges>,
    /// The place of the latest plane in the turn.
    step: i64,
}

/// The first and last row of every lane's patch, for each plane of each level's window.
struct Edges {
    slots: Expr,
    /// The lane's number in its team, as a `U32`.
    thread: Expr,
    tiling: Tiling,
}

impl Edges {
    /// The cell of the lane so many threads on, in the plane that came at this step of a turn.
    fn cell(&self, e: &Emitter, level: i64, step: i64, is_last_row: bool, threads: i64) -> Place {
        let (period, team) = (self.tiling.period(), self.tiling.team());
        let row = (level * period + step.rem_euclid(period)) * 2 + i64::from(is_last_row);
        let column = self.thread.plus(threads.rem_euclid(team)).modulo(team);
        e.at(&self.slots.expr().binary(BinaryOp::Offset, column.to(Type::I64)), row * team)
    }
}

impl Lane {
    /// Adds a plane to the window of a level from 0.
    fn push(&mut self, e: &mut Emitter, level: i64, patch: Vec<Expr>) {
        if let Some(edges) = &self.edges {
            for (is_last_row, value) in [(false, &patch[0]), (true, &patch[patch.len() - 1])] {
                e.assign(&edges.cell(e, level, self.step, is_last_row, 0), value);
            }
        }
        self.windows[level as usize + 1].push(patch);
    }
}

/// Emits a pass of `sweeps` sweeps, an even number.
pub fn emit(e: &mut Emitter, time_loop: &TimeLoop, tiling: Tiling, site: SiteId, is_odd: Expr, sweeps: Expr) {
    let ([now, next], stage) = (&time_loop.arrays, &time_loop.stages[0]);
    let (is_odd, sweeps) = (e.bind(is_odd), e.bind(sweeps));
    let sizes = tiling.on_axes(&dimensions(e, now, LayoutField::Size), 1.expr());
    let (origins, extents) = (tiling.on_axes(&stage.origin, 0.expr()), tiling.on_axes(&stage.extents, 1.expr()));
    let spans = [0, 1, 2].map(|axis| {
        let [size, origin, extent] = [&sizes, &origins, &extents].map(|all| e.bind(all[axis].to(Type::I32)));
        Span { size, origin, extent }
    });
    let [source, target] = [[now, next], [next, now]]
        .map(|[even, odd]| View { data: e.bind(is_odd.choose(&odd.data, &even.data)), ..now.clone() });
    let planes_at = |level| e.bind(sweeps.below(level).negated().choose(&spans[DEPTH].extent, 0));
    let (active_planes, element) = ((1..=tiling.levels).map(planes_at).collect(), e.deref(&now.data).ty);
    let sweeper = Sweeper { time_loop, tiling, spans, source, target, is_odd, active_planes, element };

    let tiles = [DOWN, ACROSS].map(|axis| e.bind(extents[axis].over_up(tiling.useful(axis))));
    let per_plane = tiles[0].times(&tiles[1]);
    let longest = extents[DEPTH]
        .times(&per_plane)
        .over(WANTED_GROUPS / tiling.groups)
        .at_least(1)
        .at_most(tiling.levels * PLANES_PER_LEVEL);
    let depth = extents[DEPTH].over_up(e.bind(extents[DEPTH].over_up(longest)));
    let depth = e.bind(depth.over_up(tiling.period()).times(tiling.period()));
    let block_size = if tiling.groups > 1 { tiling.team() } else { BLOCK_SIZE };
    let threads = extents[DEPTH].over_up(&depth).times(per_plane).times(tiling.team());
    let threads = threads.over_up(block_size).times(block_size);
    let axis = Axis { position: e.function.add_local("", Type::I64), extent: threads };
    let body = e.nested(|e| {
        let lane = sweeper.lane(e, e.place(axis.position).load(), &tiles, &depth);
        sweeper.slide(e, lane);
    });
    let Parallel { origin, kind, .. } = stage.parallel;
    let gpu = GpuAttributes { resident_blocks: tiling.resident_blocks, ..GpuAttributes::scheduled(block_size) };
    e.push(Stmt::Parallel(Box::new(Parallel { origin, kind, gpu, ..e.parallel(site, vec![axis], body) })));
}

impl Sweeper<'_> {
    fn axes(&self) -> impl Iterator<Item = usize> + use<> {
        self.tiling.axes.iter().copied()
    }

    fn at(&self, view: &View, positions: [&Expr; 3]) -> Place {
        let subscripts = self.axes().map(|axis| positions[axis].to(Type::I64)).collect();
        let element = Element { view: view.clone(), subscripts, addressing: Addressing::Position };
        Place { kind: PlaceKind::Element(Box::new(element)), ty: self.element }
    }

    fn patch_of_variables(&self, e: &mut Emitter) -> Patch {
        self.tiling.patch().map(|_| e.variable(Expr::zero(self.element))).collect()
    }

    fn lane(&self, e: &mut Emitter, number: Expr, tiles: &[Expr; 2], depth: &Expr) -> Lane {
        let (tiling, depth) = (self.tiling, depth.to(Type::I32));
        let group = e.variable(number.over(tiling.team()).to(Type::U32));
        let [top, left] = [DOWN, ACROSS].map(|axis| {
            let count = if self.axes().any(|it| it == axis) { tiles[axis - 1].clone() } else { 1.expr() }.to(Type::U32);
            let start = e.bind(group.modulo(&count).to(Type::I32).times(tiling.useful(axis)));
            e.assign(&group, group.over(count));
            start.plus(&self.spans[axis].origin)
        });
        let own = e.bind(number.to(Type::I32).and(LANES - 1).times(tiling.width).minus(tiling.halo(ACROSS)));
        let thread = e.bind(number.to(Type::U32).modulo(tiling.team()));
        let own_row = e.bind(thread.over(LANES).to(Type::I32).times(tiling.rows).minus(tiling.halo(DOWN)));
        let cell = |(row, column): (i64, i64)| {
            let (down, across) = (e.bind(top.plus(&own_row).plus(row)), e.bind(left.plus(&own).plus(column)));
            let is_swept = e.bind(self.spans[DOWN].holds(&down).and(self.spans[ACROSS].holds(&across)));
            let is_useful = |axis, at: Expr| at.to(Type::U32).below(tiling.useful(axis));
            let is_stored = is_useful(ACROSS, own.plus(column)).and(is_useful(DOWN, own_row.plus(row)));
            let is_stored = e.bind(is_stored.and(&is_swept));
            let wide = [top.plus(&own_row).to(Type::I64).plus(row), left.plus(&own).to(Type::I64).plus(column)];
            Cell { down, across, wide, is_swept, is_stored }
        };
        let cells = tiling.patch().map(cell).collect();
        let clear = [(DOWN, &top), (ACROSS, &left)].map(|(axis, start)| {
            let (span, halo) = (&self.spans[axis], tiling.halo(axis));
            span.holds(start.minus(halo)).and(span.holds(start.plus(tiling.useful(axis) + halo - 1)))
        });
        let is_full = self.active_planes[tiling.levels as usize - 1].above(0);
        let is_clear_of_sides = e.bind(is_full.and(&clear[0]).and(&clear[1]));
        let front = e.bind(group.to(Type::I32).times(&depth).plus(&self.spans[DEPTH].origin));
        let warp_mask = e.intrinsic(Intrinsic::WarpSize, Vec::new(), Type::U32).minus(1);
        let in_warp = e.bind(number.to(Type::U32).and(&warp_mask));
        let edges = (tiling.radii[DOWN] > 0).then(|| {
            let count = tiling.levels * tiling.period() * 2 * tiling.team();
            Edges { slots: shared_memory(e, self.element, count as u64), thread, tiling }
        });
        let (is_inside, windows, step) = Default::default();
        Lane { in_warp, warp_mask, cells, is_clear_of_sides, is_inside, front, depth, windows, edges, step }
    }

    fn slide(&self, e: &mut Emitter, mut lane: Lane) {
        let (tiling, is_flat) = (self.tiling, !self.tiling.slides());
        // The oldest plane of a full window is never needed again.
        let kept = [tiling.radii[DEPTH]].into_iter().chain((0..tiling.levels).map(|_| tiling.period() - 1));
        let saved: Vec<Vec<_>> = kept.map(|count| (0..count).map(|_| self.patch_of_variables(e)).collect()).collect();
        let first = e.bind(lane.front.minus(tiling.halo(DEPTH)));
        let fetched: Vec<_> = (0..tiling.lead).map(|_| [(); 2].map(|()| self.patch_of_variables(e))).collect();
        (0..).zip(&fetched).for_each(|(at, into)| self.fetch(e, &lane, first.plus(at), into));
        let start = e.variable(&first);
        let end = e.bind(lane.front.plus(&lane.depth).plus(tiling.halo(DEPTH)));
        // Asking the whole warp shows the assembler that its lanes stay together.
        let everywhere =
            |e: &mut Emitter, test: Expr| e.intrinsic(Intrinsic::WarpBallot, vec![test.negated()], Type::U64).equals(0);
        let meets_no_edge = |e: &mut Emitter, lane: &Lane| {
            let reach = if is_flat { 0 } else { tiling.period() + tiling.lead - 1 };
            let ends = [start.minus(tiling.halo(DEPTH)), start.plus(reach)].map(|plane| self.spans[DEPTH].holds(plane));
            everywhere(e, lane.is_clear_of_sides.and(&ends[0]).and(&ends[1]).and(start.below(&end)))
        };
        let turn = |e: &mut Emitter, lane: &mut Lane, is_inside| {
            lane.is_inside = is_inside;
            self.turn(e, lane, &start.expr(), &saved, &fetched);
            e.assign(&start, start.plus(tiling.period()));
        };
        if is_flat {
            let condition = meets_no_edge(e, &lane);
            let [then, otherwise] = [true, false].map(|is_inside| e.nested(|e| turn(e, &mut lane, is_inside)));
            return e.push(Stmt::If { condition, then, otherwise });
        }
        let [all_turns, inner_turns] = [(); 2].map(|()| e.function.add_label());
        let body = e.nested(|e| {
            let inside = e.nested(|e| {
                let goes_on = meets_no_edge(e, &lane);
                e.when(goes_on.negated(), |e| e.push(Stmt::Break(inner_turns)));
                turn(e, &mut lane, true);
            });
            e.push(Stmt::Loop(inner_turns, inside));
            let is_done = everywhere(e, start.below(&end).negated());
            e.when(is_done, |e| e.push(Stmt::Break(all_turns)));
            turn(e, &mut lane, false);
        });
        e.push(Stmt::Loop(all_turns, body));
    }

    fn turn(&self, e: &mut Emitter, lane: &mut Lane, start: &Expr, saved: &[Vec<Patch>], fetched: &[[Patch; 2]]) {
        let tiling = self.tiling;
        let mut values = |patch: &Patch| patch.iter().map(|cell| e.bind(cell)).collect();
        lane.windows = saved.iter().map(|window| window.iter().map(&mut values).collect()).collect();
        for (at, fetched) in (0..tiling.period()).zip(fetched.iter().cycle()) {
            let plane = e.bind(start.plus(at));
            lane.step = at;
            lane.edges.iter().for_each(|_| barrier(e));
            self.admit(e, lane, &plane, fetched);
            if tiling.slides() {
                self.fetch(e, lane, plane.plus(tiling.lead), fetched);
            }
            for level in 1..=tiling.levels {
                self.advance(e, lane, level, plane.minus(level * tiling.radii[DEPTH]));
            }
            lane.windows.iter_mut().for_each(|window| _ = window.remove(0));
        }
        for (saved, latest) in saved.iter().flatten().zip(lane.windows.iter().flatten()) {
            saved.iter().zip(latest).for_each(|(saved, latest)| e.assign(saved, latest));
        }
    }

    /// Loads a plane of the source, and of the target where the sweep leaves it alone. Beyond the array, any cell does.
    fn fetch(&self, e: &mut Emitter, lane: &Lane, plane: Expr, [own, other]: &[Patch; 2]) {
        if lane.is_inside {
            // Unused until the next fetch, and so it takes no register.
            other.iter().for_each(|other| e.assign(other, Expr::zero(self.element)));
            let cells = own.iter().zip(&lane.cells);
            return cells
                .for_each(|(own, cell)| e.assign(own, self.at(&self.source, [&plane, &cell.wide[0], &cell.wide[1]])));
        }
        let nearest =
            |e: &mut Emitter, axis: usize, at: &Expr| e.bind(at.at_least(0).at_most(self.spans[axis].size.minus(1)));
        let (is_swept, plane) = (e.bind(self.spans[DEPTH].holds(&plane)), nearest(e, DEPTH, &plane));
        for (at, cell) in lane.cells.iter().enumerate() {
            let positions = [&plane, &nearest(e, DOWN, &cell.down), &nearest(e, ACROSS, &cell.across)];
            e.assign(&own[at], self.at(&self.source, positions));
            e.when(is_swept.and(&cell.is_swept).negated(), |e| e.assign(&other[at], self.at(&self.target, positions)));
        }
    }

    /// Adds a fetched plane to levels -1 and 0.
    fn admit(&self, e: &mut Emitter, lane: &mut Lane, plane: &Expr, [own, other]: &[Patch; 2]) {
        let is_swept = e.bind(self.spans[DEPTH].holds(plane));
        let (mut before, mut now) = (Vec::new(), Vec::new());
        for (at, cell) in lane.cells.iter().enumerate() {
            let is_exchanged = is_swept.and(&cell.is_swept).negated().and(&self.is_odd);
            now.push(e.bind(if lane.is_inside { own[at].expr() } else { is_exchanged.choose(&other[at], &own[at]) }));
            before.push(match self.time_loop.way_back {
                _ if lane.is_inside => Expr::zero(self.element),
                Return::Exchange => e.bind(self.is_odd.choose(&own[at], &other[at])),
                Return::Copy(_) => now[at].clone(),
            });
        }
        lane.windows[0].push(before);
        lane.push(e, 0, now);
    }

    /// Computes one more plane of a level, and stores it if that level is the last.
    fn advance(&self, e: &mut Emitter, lane: &mut Lane, level: i64, plane: Expr) {
        let (tiling, stages, below) = (self.tiling, &self.time_loop.stages, level as usize - 1);
        let plane = e.bind(plane);
        let is_active = e.bind(self.spans[DEPTH].holds_within(&plane, &self.active_planes[below]));
        let is_own = plane.minus(&lane.front).to(Type::U32).below(lane.depth.to(Type::U32));
        let is_own = if lane.is_inside { is_own } else { is_own.and(self.spans[DEPTH].holds(&plane)) };
        let (mut borrowed, mut values) = (FxHashMap::default(), vec![Expr::zero(self.element); lane.cells.len()]);
        let stage = &stages[below % stages.len()];
        let needs_latest_edges = |offsets: [i64; 3]| offsets[DEPTH] == tiling.radii[DEPTH] && offsets[DOWN] != 0;
        if stage.neighbours.values().any(|offsets| needs_latest_edges(tiling.on_axes(offsets, 0))) {
            barrier(e);
        }
        for (at, (row, column)) in tiling.patch().enumerate() {
            let mut neighbour = |e: &mut Emitter, offsets: [i64; 3]| {
                let (row, column) = (row + offsets[DOWN], column + offsets[ACROSS]);
                if let Some(edges) = lane.edges.as_ref().filter(|_| !(0..tiling.rows).contains(&row)) {
                    let step = lane.step + offsets[DEPTH] - tiling.radii[DEPTH];
                    let threads = row.div_euclid(tiling.rows) * LANES + column;
                    return edges.cell(e, level - 1, step, row < 0, threads).load();
                }
                let patch = &lane.windows[below + 1][(tiling.radii[DEPTH] + offsets[DEPTH]) as usize];
                let own = &patch[(row * tiling.width + column.rem_euclid(tiling.width)) as usize];
                let lanes = column.div_euclid(tiling.width);
                let shuffle = || {
                    let from = lane.in_warp.to(Type::I32).plus(lanes).to(Type::U32).and(&lane.warp_mask);
                    e.intrinsic(Intrinsic::WarpShuffle, vec![own.clone(), from], self.element)
                };
                if lanes == 0 { own } else { borrowed.entry((offsets[DEPTH], row, column)).or_insert_with(shuffle) }
                    .clone()
            };
            let cell = &lane.cells[at];
            let positions = [&plane, &cell.down, &cell.across];
            let new = self.sweep(e, stage, positions, lane.is_inside, &mut neighbour);
            let is_new = is_active.and(&cell.is_swept);
            values[at] = e.bind(if lane.is_inside { new } else { is_new.choose(new, &lane.windows[below][0][at]) });
            if level == tiling.levels {
                let target = self.at(&self.target, [&plane, &cell.wide[0], &cell.wide[1]]);
                e.when(is_own.and(&cell.is_stored), |e| e.assign(&target, &values[at]));
            }
        }
        if level < tiling.levels {
            lane.push(e, level, values);
        }
    }

    /// Emits a stage's body for one cell, and returns the cell's new value.
    fn sweep(
        &self,
        e: &mut Emitter,
        stage: &Stage,
        positions: [&Expr; 3],
        is_inside: bool,
        neighbour: &mut impl FnMut(&mut Emitter, [i64; 3]) -> Expr,
    ) -> Expr {
        // Every lane takes part in a shuffle, so none may be under a condition of the body's.
        let mut offsets: Vec<_> = stage.neighbours.values().collect();
        offsets.sort();
        offsets.dedup();
        let load = |offsets| {
            let value = neighbour(e, self.tiling.on_axes(offsets, 0));
            (offsets, e.variable(value))
        };
        let neighbours: FxHashMap<_, _> = offsets.into_iter().map(Vec::as_slice).map(load).collect();
        let result = e.declare(self.element);

        // A cell outside the sweep stands in for the nearest inside, so that other arrays are read within bounds.
        let nearest = |axis: usize| {
            let Span { origin, extent, .. } = &self.spans[axis];
            let position = positions[axis].minus(origin);
            if is_inside { position } else { position.at_least(0).at_most(extent.minus(1)) }.to(Type::I64)
        };
        let axes = stage.parallel.axes.iter().zip(self.axes());
        let mut body: Block = axes.map(|(own, axis)| Stmt::Let(own.position, Some(nearest(axis)))).collect();
        body.extend(stage.parallel.body.iter().cloned());
        round_products(&mut body);
        rewrite_stmts(&mut body, &mut |stmt, out| match stmt {
            Stmt::Assign(Place { kind: PlaceKind::Element(_), .. }, value) => {
                out.push(Stmt::Assign(result.clone(), value));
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

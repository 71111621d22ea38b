//! What the tiled schedules share: a block for each tile of two axes, and loads that pass through shared memory.

use steeple_ir::visit::NodeMut;
use steeple_ir::*;

use super::launch_test::LaunchTest;
use super::linear::Linear;
use super::statements::rewrite_nodes;
use super::survey::{Access, Address, Survey, Use};
use super::{Builder, Thread, shared_memory};
use crate::emit::{Emitter, Operand, product};
use crate::parallel::hoist::Region;
use crate::parallel::parts::unflatten;

/// A load that the block makes together, ahead of the iterations that use it.
pub struct Staged {
    region: Local,
    pub offset: Linear,
    /// Stands for the element in the body; each copy of the body must map it to a local that holds the element.
    pub element: Local,
    pub bytes: i64,
}

/// Finds the loads that pass the test and that the block may safely make in any order, if the regions are disjoint.
pub fn stage_loads(
    e: &mut Emitter,
    survey: &Survey,
    regions: &[Region],
    test: &mut LaunchTest,
    is_wanted: impl Fn(&Access, &Linear) -> bool,
) -> Vec<Staged> {
    let mut staged: Vec<Staged> = Vec::new();
    for (access, offset) in survey.linear_accesses() {
        let region = access.address.region;
        let ty = e.deref(e.place(region)).ty;
        if access.kind == Use::Load
            && access.is_certain
            && e.types().size(ty) > 0
            && regions.iter().any(|each| each.pointer == region && !each.written)
            && offset.terms.keys().all(|variable| survey.extents.contains_key(variable))
            && is_wanted(access, offset)
            && !staged.iter().any(|known| known.region == region && known.offset == *offset)
            && test.require_provisos(e.types(), survey, offset).is_some()
        {
            let (element, bytes) = (e.function.add_local("", ty), e.types().size(ty) as i64);
            staged.push(Staged { region, offset: offset.clone(), element, bytes });
        }
    }
    staged
}

/// The block, reading each staged element from its local.
pub fn with_staged(e: &Emitter, survey: &Survey, staged: &[Staged], block: &[Stmt]) -> Block {
    let mut block = block.to_vec();
    rewrite_nodes(&mut block, &mut |node| {
        if let NodeMut::Place(place @ Place { kind: PlaceKind::Deref(_), .. }) = node
            && let Some(Address { region, offset: Some(offset), .. }) = survey.place(e.types(), place)
            && let Some(load) = staged.iter().find(|load| load.region == region && load.offset == offset)
        {
            *place = e.place(load.element);
        }
    });
    block
}

/// A run of values of one position.
#[derive(Clone)]
pub struct Side {
    pub position: Local,
    pub start: Expr,
    pub length: i64,
    /// The position's extent, if the run may go beyond it.
    pub extent: Option<Expr>,
}

impl Side {
    /// The position that is a `U32` number of steps along.
    pub fn at(&self, steps: &Expr) -> Expr {
        self.start.plus(steps.to(Type::I64))
    }

    /// As `at`, but never beyond the last position.
    pub fn clamped(&self, steps: &Expr) -> Expr {
        self.extent.as_ref().map_or(self.at(steps), |extent| self.at(steps).at_most(extent.minus(1)))
    }

    pub fn contains(&self, steps: &Expr) -> Expr {
        self.extent.as_ref().map_or(Expr::bool(true), |extent| self.at(steps).below(extent))
    }
}

/// A block's part of the loop.
pub struct Tile {
    /// The thread's number in the block, as a `U32`.
    pub thread: Expr,
    threads: i64,
    pub rows: Side,
    pub columns: Side,
    /// The first value of every axis.
    corner: Vec<(Local, Expr)>,
}

impl Tile {
    /// The values of all axes, given those of the two.
    pub fn positions(&self, row: &Expr, column: &Expr) -> Vec<Expr> {
        let value = |(position, first): &(Local, Expr)| match *position {
            position if position == self.rows.position => row.clone(),
            position if position == self.columns.position => column.clone(),
            _ => first.clone(),
        };
        self.corner.iter().map(value).collect()
    }
}

/// Launches a block for each tile of `shape` rows and columns. The columns are the last axis.
pub(super) fn launch(
    e: &mut Emitter,
    builder: &mut Builder,
    row_axis: usize,
    shape: [i64; 2],
    threads: i64,
    build: impl FnOnce(&mut Emitter, &Tile),
) {
    let axes = &builder.parts.parallel.axes;
    let column_axis = axes.len() - 1;
    let mut lengths = vec![1; axes.len()];
    (lengths[row_axis], lengths[column_axis]) = (shape[0], shape[1]);
    let counts: Vec<_> = axes.iter().zip(&lengths).map(|(axis, length)| e.bind(axis.extent.over_up(length))).collect();
    let body = e.nested(|e| {
        let thread = Thread::query(e, 0);
        let number = e.member(&e.place(builder.grid_origin), 0).over(threads).plus(thread.block.to(Type::I64));
        let tile = unflatten(e, number, &counts);
        let corner: Vec<_> = (0..axes.len()).map(|d| (axes[d].position, e.bind(tile[d].times(lengths[d])))).collect();
        let [rows, columns] = [row_axis, column_axis].map(|d| Side {
            position: axes[d].position,
            start: corner[d].1.clone(),
            length: lengths[d],
            extent: Some(axes[d].extent.clone()),
        });
        build(e, &Tile { thread: thread.index, threads, rows, columns, corner });
    });
    builder.cooperate(threads);
    let (kernel, threads) = builder.outline(e, &body);
    builder.launch(e, &kernel, [product(&counts).times(&threads), 1.expr(), 1.expr()], &threads, true);
}

/// A rectangle of one staged load's elements in shared memory. Threads fetch it along its contiguous side.
pub struct Buffer {
    slots: Expr,
    /// The elements from one major step to the next.
    pitch: i64,
    /// What this thread fetches: from where, and to which slot.
    shares: Vec<(Expr, Expr)>,
}

impl Buffer {
    /// Has room for `copies` rectangles, one after another along the major side.
    pub fn new(e: &mut Emitter, tile: &Tile, load: &Staged, sides: [&Side; 2], padding: i64, copies: i64) -> Buffer {
        let [major, minor] = sides;
        let pitch = minor.length + padding;
        let slots = shared_memory(e, e.place(load.element).ty, (copies * major.length * pitch) as u64);
        let fast = usize::from(!load.offset.is_contiguous_in(major.position));
        let width = sides[fast].length;
        let share = |turn: i64| {
            let mut steps = [0, 1].map(|_| tile.thread.modulo(width));
            steps[1 - fast] = tile.thread.over(width).plus(turn * tile.threads / width);
            let offset = load.offset.at(|position| match sides.iter().position(|side| side.position == position) {
                Some(side) => sides[side].clamped(&steps[side]),
                None => tile.corner.iter().find(|(axis, _)| *axis == position).map_or(0.expr(), |(_, at)| at.clone()),
            });
            let source = e.place(load.region).load().binary(BinaryOp::Offset, offset);
            (e.bind(source), steps[0].times(pitch).plus(&steps[1]))
        };
        let shares = (0..major.length * minor.length / tile.threads).map(share).collect();
        Buffer { slots, pitch, shares }
    }

    /// Loads this thread's share of the rectangle that lies `distance` elements on.
    pub fn fetch(&self, e: &mut Emitter, distance: &Expr) -> Vec<Place> {
        self.shares.iter().map(|(source, _)| e.variable(e.at(source, distance))).collect()
    }

    /// Stores what was fetched, from a `U32` number of major steps on.
    pub fn store(&self, e: &mut Emitter, major: &Expr, values: &[Place]) {
        for ((_, slot), value) in self.shares.iter().zip(values) {
            e.assign(&self.element(e, [major, slot], [0, 0]), value);
        }
    }

    /// The element at `U32` major and minor steps, and at literal steps beyond those.
    pub fn element(&self, e: &Emitter, [major, minor]: [&Expr; 2], beyond: [i64; 2]) -> Place {
        let near = self.slots.expr().binary(BinaryOp::Offset, major.times(self.pitch).plus(minor).to(Type::I64));
        e.at(&near, beyond[0] * self.pitch + beyond[1])
    }
}

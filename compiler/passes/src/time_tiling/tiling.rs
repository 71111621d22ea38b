//! The shapes of the tiled kernels.

use super::pattern::TimeLoop;
use crate::fusion::cost;

/// A warp, or half of one of AMD's.
pub const LANES: i64 = 32;
/// The arithmetic of a sweep that is worth repeating in a third of the lanes.
const LIGHT_COST: usize = 20;

/// The kernel's axes: the one that it slides along, the one within a lane, and the one across lanes.
pub const DEPTH: usize = 0;
pub const DOWN: usize = 1;
pub const ACROSS: usize = 2;

#[derive(Clone, Copy)]
pub struct Tiling {
    /// The kernel's axis for each dimension.
    pub axes: &'static [usize],
    /// An even number, as great as registers and the overlap of columns allow.
    pub levels: i64,
    pub radii: [i64; 3],
    /// A lane's patch.
    pub rows: i64,
    pub width: i64,
    /// The groups that share a column.
    pub groups: i64,
    /// How many planes ahead a lane loads: one, or a period.
    pub lead: i64,
    pub resident_blocks: Option<u32>,
}

impl Tiling {
    /// One that suits any size, and perhaps one that does less work for each cell but needs a large array.
    pub fn of(time_loop: &TimeLoop) -> (Tiling, Option<Tiling>) {
        let TimeLoop { arrays, stages, cell_bytes, .. } = time_loop;
        let axes = [&[ACROSS][..], &[DEPTH, ACROSS], &[DEPTH, DOWN, ACROSS]][arrays[0].rank as usize - 1];
        let base = Tiling::along(time_loop, axes);
        let strips = |levels, width| Tiling { levels, width, ..base };
        // One block runs while the other waits at a barrier, so each has half the registers.
        let solid = Tiling { levels: 4, rows: 4, groups: 8, resident_blocks: Some(2), ..base };
        let only = match (axes.len(), base.radii) {
            (3, _) if *cell_bytes == 8 => Tiling { rows: 3, lead: 1, ..solid },
            (3, _) => solid,
            (_, [0, _, 0 | 1]) => strips(8, 4),
            (_, [0, _, _]) => strips(6, 4),
            (_, [1, _, 0 | 1]) if stages.iter().all(|it| cost(&it.parallel.body) <= LIGHT_COST) => {
                // A small array is one plane, since sliding would leave each lane a long chain of steps.
                let squares = Tiling { levels: 8, rows: 6, groups: 8, ..Tiling::along(time_loop, &[DOWN, ACROSS]) };
                // Narrow patches overlap more, but leave registers for other arrays.
                let has_others = stages.iter().any(|stage| stage.reads_others);
                let large = if has_others { strips(6, 1) } else { Tiling { resident_blocks: Some(3), ..strips(8, 2) } };
                return (squares, Some(large));
            }
            (_, [1, _, 0 | 1]) => strips(6, 2),
            _ => strips(4, 2),
        };
        (only, None)
    }

    /// With a cell for each lane, and no levels.
    fn along(time_loop: &TimeLoop, axes: &'static [usize]) -> Tiling {
        let mut radii = [0; 3];
        for offsets in time_loop.stages.iter().flat_map(|stage| stage.neighbours.values()) {
            axes.iter().zip(offsets).for_each(|(&axis, offset)| radii[axis] = radii[axis].max(offset.abs()));
        }
        let lead = 2 * radii[DEPTH] + 1;
        Tiling { axes, levels: 0, radii, rows: 1, width: 1, groups: 1, lead, resident_blocks: None }
    }

    /// One value for each dimension, placed on the kernel's axes.
    pub fn on_axes<T: Clone>(&self, values: &[T], absent: T) -> [T; 3] {
        let mut all = [(); 3].map(|()| absent.clone());
        self.axes.iter().zip(values).for_each(|(&axis, value)| all[axis] = value.clone());
        all
    }

    pub fn slides(&self) -> bool {
        self.axes.contains(&DEPTH)
    }

    /// The threads that share a column.
    pub fn team(&self) -> i64 {
        LANES * self.groups
    }

    pub fn halo(&self, axis: usize) -> i64 {
        self.levels * self.radii[axis]
    }

    /// The cells of a plane that a group stores, along `DOWN` or `ACROSS`.
    pub fn useful(&self, axis: usize) -> i64 {
        (if axis == DOWN { self.groups * self.rows } else { LANES * self.width }) - 2 * self.halo(axis)
    }

    /// The planes in a window. A turn of the loop takes as many, so that windows slide without moving registers.
    pub fn period(&self) -> i64 {
        2 * self.radii[DEPTH] + 1
    }

    /// The row and column of each cell of a patch.
    pub fn patch(&self) -> impl Iterator<Item = (i64, i64)> + use<> {
        let width = self.width;
        (0..self.rows).flat_map(move |row| (0..width).map(move |column| (row, column)))
    }
}

//! The geometry of a copy between two strided boxes of one shape.

use std::cmp::Reverse;
use std::ops::Range;

use super::device::{BoxCopy, Direction, Pitched};
use crate::abi::{self, Transfer, Wide};

/// Indices of the two sides of a copy.
pub const TARGET: usize = 0;
pub const SOURCE: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Axis {
    pub size: usize,
    /// In bytes, on each side.
    pub steps: [isize; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub struct Strided {
    pub starts: [Wide; 2],
    /// Outermost first.
    pub axes: Vec<Axis>,
    /// The contiguous bytes at each position.
    pub width: usize,
}

impl Strided {
    /// `None` if the box is empty.
    pub unsafe fn of(transfer: &Transfer) -> Option<Strided> {
        let [sizes, target, source] = [transfer.sizes, transfer.target_steps, transfer.source_steps]
            .map(|list| unsafe { abi::slice(list, transfer.rank) });
        let width = transfer.element_bytes;
        let axis =
            |d: usize| Axis { size: sizes[d] as usize, steps: [target[d], source[d]].map(|s| (s * width) as isize) };
        (width > 0 && sizes.iter().all(|&size| size > 0)).then(|| Strided {
            starts: [transfer.target, transfer.source],
            axes: (0..sizes.len()).filter(|&d| sizes[d] > 1).map(axis).collect(),
            width: width as usize,
        })
    }

    pub fn bytes(&self) -> usize {
        self.axes.iter().fold(self.width, |bytes, axis| bytes * axis.size)
    }

    /// The wide addresses from a side's lowest byte to its highest.
    pub fn extent(&self, side: usize) -> Range<usize> {
        let reaches = || self.axes.iter().map(|axis| axis.steps[side] * (axis.size as isize - 1));
        let (below, above): (isize, isize) = (reaches().map(|r| r.min(0)).sum(), reaches().map(|r| r.max(0)).sum());
        self.starts[side].offset(below).0..self.starts[side].offset(above).0 + self.width
    }

    pub fn may_overlap(&self) -> bool {
        let (target, source) = (self.extent(TARGET), self.extent(SOURCE));
        target.start < source.end && source.start < target.end
    }

    /// The same copy with as few axes as can be, in the order of ascending addresses on the `lead` side.
    pub fn simplified(mut self, lead: usize) -> Strided {
        for axis in self.axes.iter_mut().filter(|axis| axis.steps[lead] < 0) {
            self.starts = offset(self.starts, axis, axis.size - 1);
            axis.steps = axis.steps.map(|step| -step);
        }
        self.axes.sort_by_key(|axis| Reverse(axis.steps[lead]));
        self.axes.dedup_by(|inner, outer| {
            let adjoin = outer.steps == inner.steps.map(|step| step * inner.size as isize);
            if adjoin {
                *outer = Axis { size: outer.size * inner.size, steps: inner.steps };
            }
            adjoin
        });
        if let Some(axis) = self.axes.pop_if(|axis| axis.steps == [self.width as isize; 2]) {
            self.width *= axis.size;
        }
        self
    }

    /// Whether both sides are traversed by ascending addresses, as a driver's copies are.
    pub fn ascends(&self) -> bool {
        let outermost_first = |side: usize| self.axes.is_sorted_by_key(|axis| Reverse(axis.steps[side]));
        self.axes.iter().all(|axis| axis.steps.iter().all(|&step| step > 0))
            && [TARGET, SOURCE].map(outermost_first) == [true; 2]
    }

    /// The same copy with one side replaced by a dense box at `start`.
    pub fn with_dense(&self, side: usize, start: Wide) -> Strided {
        let mut copy = self.clone();
        copy.starts[side] = start;
        let mut step = self.width;
        for axis in copy.axes.iter_mut().rev() {
            axis.steps[side] = step as isize;
            step *= axis.size;
        }
        copy
    }

    /// Covers an ascending copy with as few of a driver's copies as can be.
    pub fn for_each_box(&self, direction: Direction, mut visit: impl FnMut(&BoxCopy)) {
        let mut copy = BoxCopy::contiguous(direction, 0, 0, self.width);
        let mut outer = self.axes.as_slice();
        if let [rest @ .., rows] = outer
            && rows.steps.iter().all(|&step| (self.width..=BoxCopy::MAX_PITCH).contains(&(step as usize)))
        {
            let pitches = rows.steps.map(|step| step as usize);
            let mut plane_rows = [rows.size; 2];
            (outer, copy.height) = (rest, rows.size);
            if let [rest @ .., planes] = outer
                && let spacing = [TARGET, SOURCE].map(|side| (planes.steps[side] as usize, pitches[side]))
                && spacing.iter().all(|&(step, pitch)| step % pitch == 0 && step / pitch >= rows.size)
            {
                plane_rows = spacing.map(|(step, pitch)| step / pitch);
                (outer, copy.depth) = (rest, planes.size);
            }
            [copy.target, copy.source] =
                [TARGET, SOURCE].map(|side| Pitched { address: 0, pitch: pitches[side], plane_rows: plane_rows[side] });
        }
        for_each_position(self.starts, outer, &mut |starts| {
            [copy.target.address, copy.source.address] = starts.map(Wide::address);
            visit(&copy);
        });
    }

    /// Copies the `part`th of `parts` shares. Both sides are host addresses, and do not overlap.
    pub unsafe fn copy_on_host(&self, part: usize, parts: usize) {
        let share = |size: usize| size * part / parts..size * (part + 1) / parts;
        let copy = |[target, source]: [Wide; 2], bytes: Range<usize>| unsafe {
            let (target, source) = (target.0 + bytes.start, source.0 + bytes.start);
            std::ptr::copy_nonoverlapping(source as *const u8, target as *mut u8, bytes.len())
        };
        let Some((outer, inner)) = self.axes.split_first() else { return copy(self.starts, share(self.width)) };
        for position in share(outer.size) {
            for_each_position(offset(self.starts, outer, position), inner, &mut |starts| copy(starts, 0..self.width));
        }
    }
}

impl From<&BoxCopy> for Strided {
    fn from(copy: &BoxCopy) -> Strided {
        let sides = [copy.target, copy.source];
        let planes = Axis { size: copy.depth, steps: sides.map(|side| (side.pitch * side.plane_rows) as isize) };
        let rows = Axis { size: copy.height, steps: sides.map(|side| side.pitch as isize) };
        Strided { starts: sides.map(|side| Wide(side.address)), axes: vec![planes, rows], width: copy.width }
    }
}

fn offset(starts: [Wide; 2], axis: &Axis, position: usize) -> [Wide; 2] {
    [TARGET, SOURCE].map(|side| starts[side].offset(axis.steps[side] * position as isize))
}

fn for_each_position(starts: [Wide; 2], axes: &[Axis], visit: &mut impl FnMut([Wide; 2])) {
    match axes {
        [] => visit(starts),
        [axis, inner @ ..] => (0..axis.size).for_each(|at| for_each_position(offset(starts, axis, at), inner, visit)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn boxes(axes: &[(usize, isize, isize)]) -> Vec<(usize, usize, usize)> {
        let axes = axes.iter().map(|&(size, target, source)| Axis { size, steps: [target * 8, source * 8] }).collect();
        let copy = Strided { starts: [Wide(1 << 30), Wide(1 << 31)], axes, width: 8 }.simplified(TARGET);
        assert!(copy.ascends());
        let mut boxes = Vec::new();
        copy.for_each_box(Direction::ToDevice, |copy| boxes.push((copy.width, copy.height, copy.depth)));
        boxes
    }

    #[test]
    fn slices_take_one_copy_where_a_driver_can() {
        assert_eq!(boxes(&[(4, 5, 5), (5, 1, 1)]), [(160, 1, 1)]);
        assert_eq!(boxes(&[(9, -1, -1)]), [(72, 1, 1)]);
        assert_eq!(boxes(&[(6, 10, 1)]), [(8, 6, 1)]);
        assert_eq!(boxes(&[(2, 100, 12), (3, 10, 4), (4, 1, 1)]), [(32, 3, 2)]);
    }

    #[test]
    fn planes_that_are_no_whole_number_of_rows_apart_go_singly() {
        assert_eq!(boxes(&[(2, 7, 3), (3, 2, 1)]), [(8, 3, 1); 2]);
    }
}

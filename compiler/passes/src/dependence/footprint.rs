//! What one statement reads and writes, with array elements named by array and by subscript.

use steeple_ir::*;

use super::facts::Facts;
use super::terms::{Term, Variable};
use crate::parallel::access::{Access, Memory, Root};

/// The position on one of the loop's axes, if any, plus an offset that is the same in every iteration.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Subscript {
    pub axis: Option<usize>,
    pub offset: Term,
}

/// Whether different iterations of a loop of this rank name different elements.
pub fn is_one_to_one(subscripts: &[Subscript], rank: usize) -> bool {
    (0..rank).all(|axis| subscripts.iter().filter(|at| at.axis == Some(axis)).count() == 1)
}

/// The barriers that leave a footprint complete.
pub const CHECK: &str = "a check that may halt";
pub const REMOTE_COPY: &str = "a copy that may be between locales";

/// One mention of an array's elements.
#[derive(Clone, Debug)]
pub struct Touch {
    /// The header of the array that holds the elements, if that is known.
    pub header: Option<Term>,
    /// The header of a whole array, or all that makes a slice what it is.
    pub identity: Term,
    pub view: View,
    /// Absent when any or all of the elements may be meant.
    pub element: Option<Element>,
    pub sizes: Vec<Term>,
    /// The element by its positions and by its indices, where each has this simple form.
    pub positions: Option<Vec<Subscript>>,
    pub indices: Option<Vec<Subscript>>,
    pub is_write: bool,
    /// A store of the whole element that every iteration makes.
    pub is_certain: bool,
}

impl Touch {
    /// Two whole arrays are one array, or share nothing.
    pub fn is_whole_array(&self) -> bool {
        self.header == Some(self.identity)
    }

    /// The constant that each position is ahead of the loop's own, if the axes are the dimensions in order.
    pub fn shifts(&self, facts: &Facts) -> Option<Vec<i64>> {
        let shift = |(d, at): (usize, &Subscript)| facts.terms.as_int(at.offset).filter(|_| at.axis == Some(d));
        self.positions.as_ref()?.iter().enumerate().map(shift).collect()
    }

    /// Whether a loop of these extents names each element once, at its own position.
    pub fn spans(&self, facts: &Facts, extents: &[Term]) -> bool {
        self.sizes == extents && self.shifts(facts).is_some_and(|shifts| shifts.iter().all(|&shift| shift == 0))
    }

    pub fn is_checked(&self) -> bool {
        self.element.as_ref().is_some_and(|element| matches!(element.addressing, Addressing::CheckedIndex(_)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Footprint {
    /// Why nothing may move across the statement. The rest is then incomplete.
    pub barrier: Option<&'static str>,
    pub may_halt: bool,
    /// Everything but elements.
    pub reads: Vec<Access>,
    pub writes: Vec<Access>,
    pub touches: Vec<Touch>,
    /// The arrays whose headers it reads.
    pub headers: Vec<Term>,
    /// The header of the array that it ends.
    pub dropped: Option<Term>,
    /// Of a parallel loop.
    pub extents: Vec<Term>,
    pub has_inner_loop: bool,
}

pub struct Item {
    pub stmt: Stmt,
    pub footprint: Footprint,
}

impl Item {
    /// A parallel loop whose footprint is complete.
    pub fn as_loop(&self) -> Option<&Parallel> {
        match &self.stmt {
            Stmt::Parallel(parallel) if self.footprint.barrier.is_none() => Some(parallel),
            _ => None,
        }
    }
}

impl Facts<'_, '_> {
    /// Examines a statement, and moves past it.
    pub fn item(&mut self, stmt: Stmt) -> Item {
        let footprint = self.footprint(&stmt);
        self.step(&stmt);
        Item { stmt, footprint }
    }

    fn headers_may_alias(&self, first: Term, second: Term) -> bool {
        let is_newer = |new, old| self.is_owned(new) && self.terms.birth(old) < self.terms.birth(new);
        first == second
            || !(self.is_owned(first) && self.is_owned(second) || is_newer(first, second) || is_newer(second, first))
    }

    pub fn may_alias(&self, first: &Touch, second: &Touch) -> bool {
        first.view.data.ty == second.view.data.ty
            && first.header.zip(second.header).is_none_or(|(first, second)| self.headers_may_alias(first, second))
    }

    /// Whether `writer` may change or end something that `other` uses, leaving aside one element meeting another.
    pub fn disturbs_beyond_elements(&self, writer: &Footprint, other: &Footprint) -> bool {
        let types = self.e.types();
        let meet = |a: &Access, b: &Access| a.overlaps(b, types, &|local| self.is_exposed(Variable::Local(local)));
        let buffer = |touch: &Touch| Access::through(types, touch.view.data.ty, None);
        let used = || other.reads.iter().chain(&other.writes);
        writer.writes.iter().any(|write| {
            used().any(|access| meet(write, access)) || other.touches.iter().any(|touch| meet(write, &buffer(touch)))
        }) || writer.touches.iter().any(|touch| touch.is_write && used().any(|access| meet(&buffer(touch), access)))
            || writer.dropped.is_some_and(|dropped| {
                other.headers.iter().any(|&header| self.headers_may_alias(dropped, header))
                    || other.touches.iter().any(|touch| touch.header.is_none())
                    || used().any(|access| matches!(access.root, Root::Pointee(Memory::Any, _)))
            })
    }

    /// Whether `writer` may change or end something that `other` uses.
    pub fn disturbs(&self, writer: &Footprint, other: &Footprint) -> bool {
        let mut stores = writer.touches.iter().filter(|touch| touch.is_write);
        writer.barrier.or(other.barrier).is_some()
            || self.disturbs_beyond_elements(writer, other)
            || stores.any(|store| other.touches.iter().any(|touch| self.may_alias(store, touch)))
    }

    /// Whether two statements must stay in order.
    pub fn conflict(&self, first: &Footprint, second: &Footprint) -> bool {
        first.may_halt && second.may_halt || self.disturbs(first, second) || self.disturbs(second, first)
    }

    pub fn conflict_beyond_elements(&self, first: &Footprint, second: &Footprint) -> bool {
        self.disturbs_beyond_elements(first, second) || self.disturbs_beyond_elements(second, first)
    }
}

//! The device memory that a stream's unfinished work may touch, so that a copy of other memory need not wait for it.

use std::ops::Range;

/// A longer list would cost each launch more than it could gain.
const MAX_ENTRIES: usize = 32;

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    Write,
}

#[derive(Default)]
pub struct Ledger {
    entries: Vec<(Range<usize>, Use)>,
    is_incomplete: bool,
    has_kernel: bool,
}

impl Ledger {
    pub fn record(&mut self, span: Range<usize>, how: Use) {
        let entry = (span, how);
        if !(self.is_incomplete || self.entries.contains(&entry)) {
            self.entries.push(entry);
            self.is_incomplete = self.entries.len() > MAX_ENTRIES;
        }
    }

    pub fn record_kernel(&mut self, spans: impl Iterator<Item = (Range<usize>, Use)>) {
        self.has_kernel = true;
        spans.for_each(|(span, how)| self.record(span, how));
    }

    /// For work that may touch anything.
    pub fn record_unknown(&mut self) {
        self.is_incomplete = true;
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        (self.is_incomplete, self.has_kernel) = (false, false);
    }

    /// Whether a kernel is queued, and nothing queued conflicts with such a use.
    pub fn can_overlap(&self, span: &Range<usize>, how: Use) -> bool {
        let conflicts = |(other, theirs): &(Range<usize>, Use)| {
            other.start < span.end && span.start < other.end && (how == Use::Write || *theirs == Use::Write)
        };
        self.has_kernel && !self.is_incomplete && !self.entries.iter().any(conflicts)
    }
}

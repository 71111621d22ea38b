//! Lends a loop copies of the regions that lie on other locales, and writes its changes back.

use std::ops::Range;

use parking_lot::{Condvar, Mutex};

use super::cache::runs;
use super::queue::Queues;
use super::{diagnostics, work};
use crate::abi::{self, HOST, Locale, Region, Wide};
use crate::memory::{BUFFER_ALIGNMENT, Temporary};
use crate::tasks;

/// A region that is not where its loop runs.
pub struct Foreign {
    pointer_offset: usize,
    pointer: Wide,
    /// Wide addresses.
    span: Range<usize>,
    written: bool,
}

/// Narrows the pointer of each region that `here` can reach, and returns the others.
#[inline]
pub unsafe fn localise(
    params: *mut u8,
    regions: &[Region],
    here: Locale,
    is_reachable: impl Fn(Wide) -> bool,
) -> Vec<Foreign> {
    let mut foreign = Vec::new();
    for region in regions {
        let pointer_offset = region.pointer_offset as usize;
        let slot = unsafe { params.add(pointer_offset) }.cast::<Wide>();
        let pointer = unsafe { slot.read_unaligned() };
        let span = region.span(pointer);
        if pointer.locale() == here || region.start >= region.end || pointer.0 == 0 || is_reachable(Wide(span.start)) {
            unsafe { slot.write_unaligned(Wide(pointer.address())) };
        } else {
            foreign.push(Foreign { pointer_offset, pointer, span, written: region.written != 0 });
        }
    }
    foreign
}

/// Regions that overlap, copied as one.
struct Copy {
    span: Range<usize>,
    written: bool,
    /// Where the span's first byte is lent, on the loop's locale.
    lent: usize,
    /// Owns the lent memory of a host loop.
    host_memory: Option<Temporary>,
    /// The span as it was lent, if it may be written.
    original: Option<Temporary>,
}

pub struct Staging {
    copies: Vec<Copy>,
    here: Locale,
    site: u32,
    began_alone: bool,
}

/// The spans of which running kernels hold writable copies. Two such copies would lose each other's atomic updates.
static CLAIMED: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());
static RELEASED: Condvar = Condvar::new();

impl Copy {
    /// The lent bytes keep the alignment that they had.
    fn padding(&self) -> usize {
        self.span.start % BUFFER_ALIGNMENT
    }

    unsafe fn lend(&mut self, queues: &mut Queues, here: Locale, site: u32) {
        let (origin, bytes) = (Wide(self.span.start), self.span.len());
        // Other tasks may be writing parts of the origin, so both copies come from one reading of it.
        if self.written || (origin.locale() != HOST && here != HOST) {
            let original = self.original.insert(Temporary::new(bytes, site));
            unsafe { queues.read(original.start().0, origin, bytes, site) };
        }
        let source = self.original.as_ref().map_or(origin, Temporary::start);
        if here == HOST {
            diagnostics::copied(HOST, origin.locale(), bytes, site);
            let memory = Temporary::new(self.padding() + bytes, site);
            self.lent = memory.start().0 + self.padding();
            self.host_memory = Some(memory);
            unsafe { queues.read(self.lent, source, bytes, site) };
        } else {
            let queue = queues.on(here, site);
            self.lent = queue.allocate(self.padding() + bytes, site) + self.padding();
            unsafe { queue.write(self.lent, source.0, bytes, site) };
        }
    }

    unsafe fn write_back(&self, queues: &mut Queues, here: Locale, is_alone: bool, site: u32) {
        let Some(original) = self.original.as_ref().filter(|_| self.written) else { return };
        let (origin, bytes) = (Wide(self.span.start), self.span.len());
        let fetched = (here != HOST).then(|| {
            let fetched = Temporary::new(bytes, site);
            unsafe { queues.on(here, site).read(fetched.start().0, self.lent, bytes, site) };
            fetched
        });
        let changed = fetched.as_ref().map_or(self.lent, |fetched| fetched.start().0);
        let (old, new) = unsafe { (original.bytes(), abi::slice(changed as *const u8, bytes as i64)) };
        if old == new {
            return;
        }
        if here == HOST {
            diagnostics::copied(origin.locale(), HOST, bytes, site);
        }
        // With no other task, the unchanged bytes are still as they were, and one copy is far quicker than many.
        let changes: &mut dyn Iterator<Item = Range<usize>> = match is_alone && origin.locale() != HOST {
            true => &mut std::iter::once(0..bytes),
            false => &mut runs(bytes, |at| old[at] != new[at]),
        };
        match origin.locale() {
            HOST => changes.for_each(|run| unsafe {
                ((origin.0 + run.start) as *mut u8).copy_from_nonoverlapping(new[run.clone()].as_ptr(), run.len())
            }),
            locale => unsafe { queues.on(locale, site).write_runs(origin.address(), changed, changes, site) },
        }
    }
}

impl Staging {
    /// Copies the regions to `here`, and points the parameter block at the copies.
    pub unsafe fn new(
        queues: &mut Queues,
        params: *mut u8,
        mut foreign: Vec<Foreign>,
        here: Locale,
        site: u32,
    ) -> Self {
        foreign.sort_by_key(|region| region.span.start);
        let mut copies: Vec<Copy> = Vec::new();
        for Foreign { span, written, .. } in &foreign {
            match copies.last_mut().filter(|copy| span.start < copy.span.end) {
                Some(copy) => (copy.span.end, copy.written) = (copy.span.end.max(span.end), copy.written | written),
                None => copies.push(Copy {
                    span: span.clone(),
                    written: *written,
                    lent: 0,
                    host_memory: None,
                    original: None,
                }),
            }
        }
        let mut staging = Staging { copies, here, site, began_alone: tasks::is_alone() };
        staging.claim();
        for copy in &mut staging.copies {
            unsafe { copy.lend(queues, here, site) };
            for region in foreign.iter().filter(|region| copy.span.contains(&region.span.start)) {
                let pointer = copy.lent.wrapping_add(region.pointer.0.wrapping_sub(copy.span.start));
                unsafe { params.add(region.pointer_offset).cast::<usize>().write_unaligned(pointer) };
            }
        }
        staging
    }

    fn claims(&self) -> impl Iterator<Item = &Range<usize>> {
        self.copies.iter().filter(|copy| copy.written && self.here != HOST).map(|copy| &copy.span)
    }

    fn claim(&self) {
        let mut claimed = CLAIMED.lock();
        while self.claims().any(|own| claimed.iter().any(|other| own.start < other.end && other.start < own.end)) {
            RELEASED.wait(&mut claimed);
        }
        claimed.extend(self.claims().cloned());
    }

    /// Follows the loop, or its launch.
    pub unsafe fn finish(self, queues: &mut Queues) {
        let is_alone = self.began_alone && tasks::is_alone();
        for copy in &self.copies {
            unsafe { copy.write_back(queues, self.here, is_alone, self.site) };
        }
        if self.claims().next().is_some() {
            queues.finish();
            CLAIMED.lock().retain(|claimed| self.claims().all(|own| own != claimed));
            RELEASED.notify_all();
        }
        for copy in self.copies.iter().filter(|copy| copy.host_memory.is_none()) {
            let queue = queues.on(self.here, self.site);
            unsafe { queue.free(copy.lent - copy.padding(), copy.padding() + copy.span.len()) };
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_stage(
    params: *mut u8,
    regions: *const Region,
    count: i64,
    site: u32,
) -> Option<Box<Staging>> {
    let foreign = unsafe { localise(params, abi::slice(regions, count), HOST, |_| false) };
    (!foreign.is_empty()).then(|| {
        work::with(|work| {
            work.empty_cache();
            Box::new(unsafe { Staging::new(&mut work.queues, params, foreign, HOST, site) })
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_unstage(token: Option<Box<Staging>>) {
    if let Some(staging) = token {
        work::with(|work| {
            work.empty_cache();
            unsafe { staging.finish(&mut work.queues) };
        });
    }
}

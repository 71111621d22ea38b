//! The host's reads and writes of single device elements, moved a block at a time.
//!
//! Each task has its own cache. Only the bytes that it wrote go back, so tasks may write neighbouring elements.

use std::cell::Cell;
use std::ops::Range;

use parking_lot::{Mutex, MutexGuard};
use rustc_hash::FxHashMap;

use super::queue::Queues;
use super::{Gpu, diagnostics, steeple_wait, work};
use crate::abi::{HOST, NO_SITE, Wide};
use crate::memory::Temporary;

/// Reading this much takes little longer than reading one byte.
const BLOCK_BYTES: usize = 16 << 10;
const MAX_BLOCKS: usize = 4096;

/// The part of one array buffer that lies in one aligned span of `BLOCK_BYTES`.
struct Block {
    /// Wide addresses.
    span: Range<usize>,
    bytes: Temporary,
    is_fetched: bool,
    /// Nonzero for each byte written; empty if none is.
    written: Vec<u8>,
    /// Holds every byte written, so that sending one element back does not search the whole block.
    changed: Range<usize>,
    /// Of the latest write.
    site: u32,
}

#[derive(Default)]
pub struct Cache {
    blocks: Vec<Block>,
    by_start: FxHashMap<usize, usize>,
    /// Indices of the blocks used most lately.
    recent: [usize; 4],
    dirty: Vec<usize>,
}

/// The maximal ranges of `0..length` where `holds` does.
pub fn runs(length: usize, holds: impl Fn(usize) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let start = (end..length).find(|&at| holds(at))?;
        end = (start..length).find(|&at| !holds(at)).unwrap_or(length);
        Some(start..end)
    })
}

impl Block {
    fn at(&self, offset: usize) -> *mut u8 {
        (self.bytes.start().0 + offset) as *mut u8
    }

    fn has(&self, range: Range<usize>) -> bool {
        self.is_fetched || self.written.get(range).is_some_and(|written| !written.contains(&0))
    }

    fn fetch(&mut self, queues: &mut Queues, site: u32) {
        self.write_back(queues);
        let start = Wide(self.span.start);
        diagnostics::copied(HOST, start.locale(), self.span.len(), site);
        unsafe { queues.read(self.bytes.start().0, start, self.span.len(), site) };
        self.is_fetched = true;
    }

    fn write_back(&mut self, queues: &mut Queues) {
        let written = std::mem::take(&mut self.written);
        if !written.is_empty() {
            let (start, site) = (Wide(self.span.start), self.site);
            let (first, written) = (self.changed.start, &written[self.changed.clone()]);
            diagnostics::copied(start.locale(), HOST, written.iter().filter(|&&flag| flag != 0).count(), site);
            let (runs, from) = (runs(written.len(), |at| written[at] != 0), self.at(first) as usize);
            unsafe { queues.on(start.locale(), site).write_runs(start.address() + first, from, runs, site) };
        }
    }
}

impl Cache {
    pub fn is_empty(&self) -> bool {
        self.blocks.is_empty()
    }

    pub fn is_dirty(&self) -> bool {
        !self.dirty.is_empty()
    }

    pub fn flush(&mut self, queues: &mut Queues) {
        for index in self.dirty.drain(..) {
            self.blocks[index].write_back(queues);
        }
    }

    /// Follows a flush.
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.by_start.clear();
    }

    #[inline]
    fn find(&mut self, queues: &mut Queues, at: Wide, site: u32) -> usize {
        let holds = |&index: &usize| self.blocks.get(index).is_some_and(|block| block.span.contains(&at.0));
        self.recent.into_iter().find(holds).unwrap_or_else(|| self.find_or_add(queues, at, site))
    }

    #[cold]
    fn find_or_add(&mut self, queues: &mut Queues, at: Wide, site: u32) -> usize {
        let Some(buffer) = Gpu::of(at.locale()).buffer_around(at.address()) else {
            queues.finish();
            crate::halt(site, "the host accessed GPU memory that is not part of any array")
        };
        if self.blocks.len() == MAX_BLOCKS {
            self.flush(queues);
            self.clear();
        }
        let aligned = at.address() / BLOCK_BYTES * BLOCK_BYTES;
        let widen = |address| Wide::new(at.locale(), address).0;
        let span = widen(aligned.max(buffer.start))..widen((aligned + BLOCK_BYTES).min(buffer.end));
        let index = *self.by_start.entry(span.start).or_insert_with(|| {
            let bytes = Temporary::new(span.len(), site);
            self.blocks.push(Block { span, bytes, is_fetched: false, written: Vec::new(), changed: 0..0, site });
            self.blocks.len() - 1
        });
        self.recent.rotate_right(1);
        self.recent[0] = index;
        index
    }

    /// Calls `visit` for each block under these bytes, with its index, its range of them, and how many came before.
    #[inline]
    fn for_each_part(
        &mut self,
        queues: &mut Queues,
        (start, bytes): (Wide, usize),
        site: u32,
        mut visit: impl FnMut(&mut Cache, &mut Queues, usize, Range<usize>, usize),
    ) {
        let mut done = 0;
        while done < bytes {
            let at = Wide(start.0 + done);
            let index = self.find(queues, at, site);
            let span = &self.blocks[index].span;
            let offset = at.0 - span.start;
            let length = (bytes - done).min(span.len() - offset);
            visit(self, queues, index, offset..offset + length, done);
            done += length;
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_get(into: *mut u8, from: Wide, bytes: i64, site: u32) {
    work::with(|work| {
        work.cache.for_each_part(&mut work.queues, (from, bytes as usize), site, |cache, queues, index, part, done| {
            let block = &mut cache.blocks[index];
            if !block.has(part.clone()) {
                block.fetch(queues, site);
            }
            unsafe { into.add(done).copy_from_nonoverlapping(block.at(part.start), part.len()) };
        })
    });
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_put(to: Wide, from: *const u8, bytes: i64, site: u32) {
    work::with(|work| {
        work.cache.for_each_part(&mut work.queues, (to, bytes as usize), site, |cache, _, index, part, done| {
            let block = &mut cache.blocks[index];
            if block.written.is_empty() {
                block.written = vec![0; block.span.len()];
                block.changed = part.clone();
                cache.dirty.push(index);
            }
            block.changed = block.changed.start.min(part.start)..block.changed.end.max(part.end);
            unsafe { from.add(done).copy_to_nonoverlapping(block.at(part.start), part.len()) };
            block.written[part].fill(1);
            block.site = site;
        })
    });
}

/// The bytes at an address on any locale.
pub unsafe fn read_anywhere(from: Wide, bytes: usize) -> Vec<u8> {
    if from.locale() == HOST {
        return unsafe { crate::abi::slice(from.0 as *const u8, bytes as i64) }.to_vec();
    }
    let mut copy = vec![0; bytes];
    unsafe { steeple_get(copy.as_mut_ptr(), from, bytes as i64, NO_SITE) };
    copy
}

static WIDE_ATOMICS: Mutex<()> = Mutex::new(());
thread_local!(static HELD: Cell<Option<MutexGuard<'static, ()>>> = const { Cell::new(None) });

#[unsafe(no_mangle)]
pub extern "C" fn steeple_lock_wide() {
    steeple_wait();
    HELD.set(Some(WIDE_ATOMICS.lock()));
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_unlock_wide() {
    steeple_wait();
    HELD.set(None);
}

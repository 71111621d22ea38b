//! A task's stream on one GPU, with the memory that is private to it. A fault ends the program.

use std::ops::Range;

use super::activity::{self, Activity};
use super::device::{BoxCopy, Device, Direction, Fault, Result, Shape, Stream};
use super::ledger::{Ledger, Use};
use super::{Gpu, or_halt, pinning};
use crate::abi::{Kernel, Locale, NO_SITE, Wide};
use crate::memory;

const ZEROED_SCRATCH_BYTES: usize = 256;
const MIN_SCRATCH_BYTES: usize = 64 << 10;
const MIN_MAILBOX_BYTES: usize = 4096;
/// A smaller copy takes less time than the wait that follows an overlapped one.
const MIN_OVERLAPPED_BYTES: usize = 256 << 10;

pub struct Queue {
    gpu: &'static Gpu,
    pub device: &'static dyn Device,
    stream: Box<dyn Stream>,
    is_pending: bool,
    last_launch: Option<u32>,
    scratch: Range<usize>,
    mailbox: Range<usize>,
    pub ledger: Ledger,
    /// A second stream, for copies that overlap this one's kernels. It is idle between them.
    beside: Option<Box<Queue>>,
    is_overlapped: bool,
}

impl Queue {
    fn take(gpu: &'static Gpu, site: u32) -> Queue {
        let spare = gpu.spare_queues.lock().pop();
        spare.unwrap_or_else(|| Queue::new(gpu, site))
    }

    fn new(gpu: &'static Gpu, site: u32) -> Queue {
        let device = gpu.device(site);
        let stream = or_halt(device.new_stream(), site);
        let (is_pending, last_launch, scratch, mailbox, ledger, beside, is_overlapped) = Default::default();
        Queue { gpu, device, stream, is_pending, last_launch, scratch, mailbox, ledger, beside, is_overlapped }
    }

    /// Any call may be the first to learn that a kernel went wrong; the latest launch is then the best line.
    pub fn check<T>(&self, result: Result<T>, site: u32) -> T {
        let blames_launch = matches!(result, Err(Fault::Kernel(_))) || site == NO_SITE;
        or_halt(result, self.last_launch.filter(|_| blames_launch).unwrap_or(site))
    }

    fn enqueue<T>(&mut self, site: u32, operation: impl FnOnce(&mut dyn Stream) -> Result<T>) -> T {
        self.is_pending = true;
        let result = operation(&mut *self.stream);
        self.check(result, site)
    }

    pub fn finish(&mut self) {
        if self.is_pending {
            activity::record(Activity::Wait);
            self.enqueue(NO_SITE, |stream| stream.synchronize());
            (self.is_pending, self.is_overlapped) = (false, false);
            self.ledger.clear();
        }
    }

    pub fn allocate(&mut self, bytes: usize, site: u32) -> usize {
        let attempt = |queue: &mut Queue| queue.enqueue(site, |stream| stream.allocate(bytes.max(1)));
        let start = attempt(self).unwrap_or_else(|| {
            self.finish();
            let free = self.check(self.device.trim(), site);
            attempt(self)
                .unwrap_or_else(|| memory::out_of_memory(site, &format!("GPU {}", self.gpu.ordinal()), bytes, free))
        });
        // Earlier work may still use this memory under its former name.
        self.ledger.record(start..start + bytes, Use::Write);
        start
    }

    pub unsafe fn free(&mut self, address: usize, bytes: usize) {
        self.enqueue(NO_SITE, |stream| unsafe { stream.free(address, bytes) });
    }

    pub unsafe fn copy(&mut self, copy: &BoxCopy, site: u32) {
        pinning::copying(self.device, copy);
        self.enqueue(site, |stream| unsafe { stream.copy(copy) });
        if copy.direction != Direction::ToHost {
            self.ledger.record(copy.span(copy.target), Use::Write);
        }
        if copy.direction != Direction::ToDevice {
            self.ledger.record(copy.span(copy.source), Use::Read);
        }
    }

    /// Has `copy` queue a copy of so many bytes between the host and a span of this GPU's memory. It goes beside the
    /// queued kernels if they allow. A copy to the host is done on return.
    pub fn transfer(&mut self, span: Range<usize>, how: Use, bytes: usize, site: u32, copy: impl FnOnce(&mut Queue)) {
        if bytes >= MIN_OVERLAPPED_BYTES && self.ledger.can_overlap(&span, how) {
            let beside = self.beside.get_or_insert_with(|| Box::new(Queue::new(self.gpu, site)));
            beside.last_launch = self.last_launch;
            copy(beside);
            beside.finish();
            self.is_overlapped = true;
            return activity::record(Activity::OverlappedCopy);
        }
        copy(self);
        if how == Use::Read {
            self.finish();
        }
    }

    /// Precedes a launch. Kernels that a copy has overlapped are waited for, or the next copy might seem to meet them.
    pub fn end_overlap(&mut self) {
        if self.is_overlapped {
            self.finish();
        }
    }

    /// Copies to the host, and waits.
    pub unsafe fn read(&mut self, into: usize, from: usize, bytes: usize, site: u32) {
        unsafe { self.copy(&BoxCopy::contiguous(Direction::ToHost, into, from, bytes), site) };
        self.finish();
    }

    pub unsafe fn write(&mut self, to: usize, from: usize, bytes: usize, site: u32) {
        unsafe { self.copy(&BoxCopy::contiguous(Direction::ToDevice, to, from, bytes), site) };
    }

    /// Copies only these ascending ranges of `from` to the same offsets of `to`. Evenly spaced ones go together.
    pub unsafe fn write_runs(&mut self, to: usize, from: usize, runs: impl Iterator<Item = Range<usize>>, site: u32) {
        let mut runs = runs.peekable();
        while let Some(first) = runs.next() {
            let mut copy = BoxCopy::contiguous(Direction::ToDevice, to + first.start, from + first.start, first.len());
            let pitch = runs.peek().map_or(0, |second| second.start - first.start).min(BoxCopy::MAX_PITCH);
            let row = |number: usize| first.start + number * pitch..first.end + number * pitch;
            while runs.next_if_eq(&row(copy.height)).is_some() {
                copy.height += 1;
                for side in [&mut copy.target, &mut copy.source] {
                    (side.pitch, side.plane_rows) = (pitch, copy.height);
                }
            }
            unsafe { self.copy(&copy, site) };
        }
    }

    pub unsafe fn launch(&mut self, kernel: &'static Kernel, shape: Shape, params: &[u8], site: u32) {
        self.enqueue(site, |stream| unsafe { stream.launch(kernel, shape, params, site) });
        self.last_launch = Some(site);
        activity::record(Activity::Launch);
    }

    pub fn lend(&mut self, site: u32) -> usize {
        self.ledger.record_unknown();
        self.enqueue(site, |stream| stream.lend())
    }

    pub fn scratch(&mut self, bytes: usize) -> usize {
        if bytes.max(1) > self.scratch.len() {
            if !self.scratch.is_empty() {
                unsafe { self.free(self.scratch.start, self.scratch.len()) };
            }
            let bytes = bytes.max(MIN_SCRATCH_BYTES);
            let start = self.allocate(bytes, NO_SITE);
            let zeros = [0u8; ZEROED_SCRATCH_BYTES];
            unsafe { self.write(start, zeros.as_ptr() as usize, zeros.len(), NO_SITE) };
            self.scratch = start..start + bytes;
        }
        self.scratch.start
    }

    pub fn mailbox(&mut self, bytes: usize) -> usize {
        if bytes.max(1) > self.mailbox.len() {
            // A queued kernel may still write to the old one, so it stays; doubling bounds the waste.
            let bytes = bytes.max(MIN_MAILBOX_BYTES).next_power_of_two();
            let start = self.check(self.device.allocate_mapped(bytes), NO_SITE);
            self.mailbox = start..start + bytes;
        }
        self.mailbox.start
    }
}

/// A task's queues: one for each GPU that it has used.
#[derive(Default)]
pub struct Queues(Vec<Queue>);

impl Queues {
    pub fn on(&mut self, locale: Locale, site: u32) -> &mut Queue {
        let position = self.0.iter().position(|queue| queue.gpu.locale == locale).unwrap_or_else(|| {
            self.0.push(Queue::take(Gpu::of(locale), site));
            self.0.len() - 1
        });
        &mut self.0[position]
    }

    /// Copies from any locale to the host, and waits.
    pub unsafe fn read(&mut self, into: usize, from: Wide, bytes: usize, site: u32) {
        match from.locale() {
            crate::abi::HOST => unsafe { std::ptr::copy(from.0 as *const u8, into as *mut u8, bytes) },
            locale => unsafe { self.on(locale, site).read(into, from.address(), bytes, site) },
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn is_pending(&self) -> bool {
        self.0.iter().any(|queue| queue.is_pending)
    }

    pub fn finish(&mut self) {
        self.0.iter_mut().for_each(Queue::finish);
    }

    pub fn release(&mut self) {
        for queue in self.0.drain(..) {
            queue.gpu.spare_queues.lock().push(Queue { last_launch: None, ..queue });
        }
    }
}

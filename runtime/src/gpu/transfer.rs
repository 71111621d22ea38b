//! Copies of arrays and slices between any two locales.

use super::device::Direction;
use super::ledger::Use;
use super::queue::{Queue, Queues};
use super::strided::{SOURCE, Strided, TARGET};
use super::{diagnostics, work};
use crate::abi::{HOST, Transfer, Wide};
use crate::memory::Temporary;
use crate::tasks::{self, team};

/// A smaller share of a host copy is not worth a thread.
const HOST_SHARE_BYTES: usize = 256 << 10;

#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_transfer(transfer: &Transfer) {
    let Some(copy) = (unsafe { Strided::of(transfer) }) else { return };
    let [target, source] = copy.starts.map(Wide::locale);
    if (target, source) == (HOST, HOST) {
        return unsafe { perform(&mut Queues::default(), copy, transfer.site) };
    }
    diagnostics::copied(target, source, copy.bytes(), transfer.site);
    work::with(|work| {
        work.empty_cache();
        unsafe { perform(&mut work.queues, copy, transfer.site) };
        work.wait_if_synchronous();
    });
}

unsafe fn perform(queues: &mut Queues, copy: Strided, site: u32) {
    let [target, source] = copy.starts.map(Wide::locale);
    let copy = copy.simplified(if source == HOST { TARGET } else { SOURCE });
    // The dense box has the order of the side that led, so each half is simpler than the whole.
    let through = |queues: &mut Queues, dense: Wide| unsafe {
        perform(queues, copy.with_dense(TARGET, dense), site);
        perform(queues, copy.with_dense(SOURCE, dense), site);
    };
    let (locale, direction) = match (target, source) {
        (HOST, HOST) if !copy.may_overlap() => {
            let parts = tasks::steeple_task_count((copy.bytes() / HOST_SHARE_BYTES) as i64) as usize;
            return team::run(parts, &|part| unsafe { copy.copy_on_host(part, parts) });
        }
        (_, HOST) if target != HOST && copy.ascends() => (target, Direction::ToDevice),
        (HOST, _) if source != HOST && copy.ascends() => (source, Direction::ToHost),
        _ if target == source && source != HOST && copy.ascends() => {
            if copy.may_overlap() {
                let dense = queues.on(source, site).allocate(copy.bytes(), site);
                through(queues, Wide::new(source, dense));
                return unsafe { queues.on(source, site).free(dense, copy.bytes()) };
            }
            (source, Direction::WithinDevice)
        }
        _ => return through(queues, Temporary::new(copy.bytes(), site).start()),
    };
    let queue = queues.on(locale, site);
    let enqueue = |queue: &mut Queue| copy.for_each_box(direction, |part| unsafe { queue.copy(part, site) });
    let (side, how) = match direction {
        Direction::ToDevice => (TARGET, Use::Write),
        Direction::ToHost => (SOURCE, Use::Read),
        Direction::WithinDevice => return enqueue(queue),
    };
    let span = copy.extent(side);
    queue.transfer(Wide(span.start).address()..Wide(span.end).address(), how, copy.bytes(), site, enqueue);
}

//! Page-locks the large host arrays that travel, so that a GPU copies them directly.
//!
//! Locking an array costs about as much as one copy of it unlocked, so it is locked once that much has been copied.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use parking_lot::Mutex;

use super::activity::{self, Activity};
use super::device::{BoxCopy, Device, Direction};
use crate::memory::{PAGE_BYTES, free_host_bytes};

/// Smaller arrays, and smaller copies, gain too little.
const MIN_BUFFER_BYTES: usize = 1 << 20;
const MIN_COPY_BYTES: usize = 64 << 10;

enum State {
    Unlocked { travelled: usize },
    Locked(&'static dyn Device),
    Refused,
}

#[derive(Default)]
struct Buffers {
    /// The size and state of the buffer at each address.
    all: BTreeMap<usize, (usize, State)>,
    locked_bytes: usize,
}

static BUFFERS: Mutex<Buffers> = Mutex::new(Buffers { all: BTreeMap::new(), locked_bytes: 0 });

/// The system cannot page locked memory out, so the rest of the machine keeps most of it.
static BOUND: LazyLock<usize> = LazyLock::new(|| free_host_bytes() / 2);

/// The size to allocate, page-aligned, for a buffer that may be locked: the driver refuses a copy that is part locked.
pub fn lockable_size(bytes: usize) -> Option<usize> {
    bytes.checked_next_multiple_of(PAGE_BYTES).filter(|_| bytes >= MIN_BUFFER_BYTES)
}

pub fn allocated(start: usize, bytes: usize) {
    BUFFERS.lock().all.insert(start, (bytes, State::Unlocked { travelled: 0 }));
}

/// Comes before any host buffer is freed.
pub fn freeing(start: usize) {
    if start.is_multiple_of(PAGE_BYTES) {
        BUFFERS.lock().remove(start);
    }
}

/// Comes before any copy.
pub fn copying(device: &'static dyn Device, copy: &BoxCopy) {
    let bytes = copy.width * copy.height * copy.depth;
    let address = match copy.direction {
        Direction::ToDevice if bytes >= MIN_COPY_BYTES => copy.source.address,
        Direction::ToHost if bytes >= MIN_COPY_BYTES => copy.target.address,
        _ => return,
    };
    BUFFERS.lock().travel(device, address, bytes, *BOUND);
}

impl Buffers {
    fn travel(&mut self, device: &'static dyn Device, address: usize, copied: usize, bound: usize) {
        let Some((&start, (bytes, state))) = self.all.range_mut(..=address).next_back() else { return };
        let State::Unlocked { travelled } = state else { return };
        if address >= start + *bytes {
            return;
        }
        if *travelled + PAGE_BYTES <= *bytes {
            *travelled += copied;
        } else if self.locked_bytes + *bytes <= bound {
            // The copy works either way, so a refusal is no error.
            *state = device.map_host(start, *bytes).map_or(State::Refused, |()| State::Locked(device));
            if let State::Locked(_) = state {
                self.locked_bytes += *bytes;
                activity::record(Activity::PageLock);
            }
        }
    }

    fn remove(&mut self, start: usize) {
        if let Some((bytes, State::Locked(device))) = self.all.remove(&start) {
            device.unmap_host(start);
            self.locked_bytes -= bytes;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn buffers_are_locked_on_their_second_trip_and_within_the_bound() {
        const SIZE: usize = MIN_BUFFER_BYTES;
        let device = &**Box::leak(Box::new(crate::gpu::cpu::open(0).unwrap()));
        let mut buffers = Buffers::default();
        for start in [SIZE, 3 * SIZE] {
            buffers.all.insert(start, (SIZE, State::Unlocked { travelled: 0 }));
        }
        let travel = |buffers: &mut Buffers, address| {
            buffers.travel(device, address, SIZE, SIZE);
            buffers.locked_bytes
        };
        assert_eq!([2 * SIZE, 2 * SIZE, SIZE, SIZE].map(|at| travel(&mut buffers, at)), [0, 0, 0, SIZE]);
        assert_eq!([3 * SIZE, 3 * SIZE].map(|at| travel(&mut buffers, at)), [SIZE, SIZE]);
        buffers.remove(SIZE);
        assert_eq!(buffers.locked_bytes, 0);
        assert_eq!(travel(&mut buffers, 3 * SIZE), SIZE);
    }
}

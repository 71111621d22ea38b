//! Stretches of address space, each larger than the machine's memory, in which a list grows without moving.
//!
//! Each costs a few pages even when it holds one element, so there are only a few, and a list must do without one.

use std::ptr;
use std::sync::LazyLock;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::{HUGE_PAGE_BYTES, free_host_bytes, out_of_memory};
use crate::{program, tasks};

const MOST_SPACES: usize = u64::BITS as usize;
/// A sixteenth of what a process can address.
const MOST_BYTES: usize = 1 << 43;
/// A space is made usable in multiples of this, and keeps at least so much when it is released.
const STEP_BYTES: usize = 64 << 10;
/// What the first space keeps, so that its next user need not wait for fresh pages. Each later one keeps half as much.
const KEPT_BYTES: usize = 32 << 20;
/// Each space starts so much further into its page, so that their first elements do not compete for the cache.
const STAGGER_BYTES: usize = 64;

struct Spaces {
    start: usize,
    bytes_each: usize,
    /// A bit for each.
    free: AtomicU64,
    sizes: [Sizes; MOST_SPACES],
}

/// Only the space's holder changes these.
#[derive(Default)]
struct Sizes {
    asked: AtomicUsize,
    usable: AtomicUsize,
}

static SPACES: LazyLock<Option<Spaces>> = LazyLock::new(Spaces::new);

impl Spaces {
    fn new() -> Option<Spaces> {
        let (mut system, mut limit): (libc::sysinfo, libc::rlimit) = unsafe { std::mem::zeroed() };
        let is_known = unsafe { libc::sysinfo(&mut system) == 0 && libc::getrlimit(libc::RLIMIT_AS, &mut limit) == 0 };
        // Reservations count towards a limit on address space, and devices cannot map them.
        if !is_known || limit.rlim_cur != libc::RLIM_INFINITY || program::has_visible_heap() {
            return None;
        }
        let memory = (system.totalram + system.totalswap) as usize * system.mem_unit as usize;
        let bytes_each = (2 * memory).next_power_of_two();
        let count = (MOST_BYTES / bytes_each).min(MOST_SPACES);
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let start = unsafe { libc::mmap(ptr::null_mut(), count * bytes_each, libc::PROT_NONE, flags, -1, 0) };
        (start != libc::MAP_FAILED).then(|| Spaces {
            start: start as usize,
            bytes_each,
            free: AtomicU64::new(u64::MAX >> (MOST_SPACES - count)),
            sizes: std::array::from_fn(|_| Sizes::default()),
        })
    }

    fn take(&self) -> Option<usize> {
        let free = self.free.fetch_update(Acquire, Relaxed, |free| Some(free & free.checked_sub(1)?)).ok()?;
        Some(free.trailing_zeros() as usize)
    }

    fn at(&self, index: usize, offset: usize) -> *mut libc::c_void {
        (self.start + index * self.bytes_each + offset) as *mut libc::c_void
    }

    fn extend(&self, index: usize, bytes: usize) -> Option<()> {
        let Sizes { asked, usable } = &self.sizes[index];
        let needed = bytes.checked_add(index * STAGGER_BYTES).filter(|&needed| needed <= self.bytes_each)?;
        let (old, new) = (usable.load(Relaxed), needed.next_multiple_of(STEP_BYTES));
        if new > old {
            let added = self.at(index, old);
            (unsafe { libc::mprotect(added, new - old, libc::PROT_READ | libc::PROT_WRITE) } == 0).then_some(())?;
            if new >= 2 * HUGE_PAGE_BYTES {
                unsafe { libc::madvise(added, new - old, libc::MADV_HUGEPAGE) };
            }
            usable.store(new, Relaxed);
        }
        asked.store(bytes, Relaxed);
        Some(())
    }

    fn release(&self, index: usize) {
        let Sizes { asked, usable } = &self.sizes[index];
        let (old, kept) = (usable.load(Relaxed), (KEPT_BYTES >> index).max(STEP_BYTES));
        if old > kept {
            // A new mapping gives back both the pages and the system's promise of them.
            let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
            unsafe { libc::mmap(self.at(index, kept), old - kept, libc::PROT_NONE, flags, -1, 0) };
            usable.store(kept, Relaxed);
        }
        asked.store(0, Relaxed);
        self.free.fetch_or(1 << index, Release);
    }
}

fn holder_of(space: *mut u8) -> (&'static Spaces, usize) {
    let spaces = SPACES.as_ref().expect("a space has been reserved");
    (spaces, (space as usize - spaces.start) / spaces.bytes_each)
}

pub fn bytes_in_use() -> usize {
    SPACES.iter().flat_map(|spaces| &spaces.sizes).map(|sizes| sizes.asked.load(Relaxed)).sum()
}

/// A space of which nothing is yet usable, or null. Tasks get none while there are several: they would contend.
#[unsafe(no_mangle)]
extern "C" fn steeple_reserve_space() -> *mut u8 {
    let spaces = tasks::is_alone().then(|| SPACES.as_ref()).flatten();
    let space = spaces.and_then(|spaces| spaces.take().map(|index| spaces.at(index, index * STAGGER_BYTES)));
    space.unwrap_or_default().cast()
}

/// Makes the first `bytes` usable.
#[unsafe(no_mangle)]
extern "C" fn steeple_extend_space(space: *mut u8, bytes: usize, site: u32) {
    let (spaces, index) = holder_of(space);
    spaces.extend(index, bytes).unwrap_or_else(|| out_of_memory(site, "the host", bytes, free_host_bytes()));
}

#[unsafe(no_mangle)]
extern "C" fn steeple_release_space(space: *mut u8) {
    let (spaces, index) = holder_of(space);
    spaces.release(index);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spaces_run_out_and_come_back() {
        let Some(spaces) = Spaces::new() else { return };
        let taken: Vec<_> = std::iter::from_fn(|| spaces.take()).collect();
        assert!(taken.iter().copied().eq(0..taken.len()));
        spaces.release(0);
        assert_eq!([spaces.take(), spaces.take()], [Some(0), None]);
    }

    #[test]
    fn a_space_keeps_its_bytes_as_it_grows_and_gives_most_back() {
        let Some(spaces) = Spaces::new() else { return };
        let byte = |offset| spaces.at(0, offset).cast::<u8>();
        for size in [1, STEP_BYTES + 1, KEPT_BYTES + 1] {
            spaces.extend(0, size).unwrap();
            unsafe { byte(size - 1).write(7) };
        }
        let read = || [0, STEP_BYTES, KEPT_BYTES].map(|offset| unsafe { byte(offset).read() });
        assert_eq!(read(), [7, 7, 7]);
        assert_eq!([spaces.bytes_each + 1, usize::MAX].map(|size| spaces.extend(0, size)), [None; 2]);
        spaces.release(0);
        spaces.extend(0, KEPT_BYTES + 1).unwrap();
        assert_eq!(read(), [7, 7, 0]);
    }
}

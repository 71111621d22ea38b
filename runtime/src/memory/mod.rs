//! Objects, array buffers and scratch memory.

pub mod reserved;
pub mod visible;

use std::ptr::NonNull;

use crate::abi::{HOST, NO_SITE, Wide};
use crate::{gpu, program, tasks};

pub const BUFFER_ALIGNMENT: usize = 256;
const OBJECT_ALIGNMENT: usize = 16;
/// A smaller host array is aligned as an object is, since the allocator takes several times as long to do better.
const LEAST_ALIGNED_BYTES: usize = 1 << 10;
pub const PAGE_BYTES: usize = 4096;
const HUGE_PAGE_BYTES: usize = 2 << 20;
/// Fills memory that should not be read, so that a read gives a conspicuous value.
pub const POISON: u8 = 0xA5;

/// Memory that `libc::free` releases.
#[inline]
pub fn allocate_aligned(bytes: usize, alignment: usize) -> Option<NonNull<u8>> {
    let bytes = bytes.max(1);
    let start =
        unsafe { if alignment <= OBJECT_ALIGNMENT { libc::malloc(bytes) } else { libc::memalign(alignment, bytes) } };
    let start = NonNull::new(start.cast())?;
    prefer_huge_pages(start, bytes);
    Some(start)
}

fn prefer_huge_pages(start: NonNull<u8>, bytes: usize) {
    if bytes >= 2 * HUGE_PAGE_BYTES {
        let skipped = start.align_offset(PAGE_BYTES);
        let length = (bytes - skipped) / PAGE_BYTES * PAGE_BYTES;
        unsafe { libc::madvise(start.as_ptr().add(skipped).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

pub fn free_host_bytes() -> usize {
    unsafe { libc::sysconf(libc::_SC_AVPHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) }.max(0) as usize
}

pub fn out_of_memory(site: u32, place: &str, asked: usize, free: usize) -> ! {
    crate::halt(site, &format!("out of memory on {place}: asked for {asked} bytes with {free} bytes free"))
}

fn or_halt(memory: Option<NonNull<u8>>, bytes: usize, site: u32) -> *mut u8 {
    memory.unwrap_or_else(|| out_of_memory(site, "the host", bytes, free_host_bytes())).as_ptr()
}

/// Host memory that kernels may reach through pointers, if any kernel of this program does so.
fn allocate_heap(bytes: usize, alignment: usize, site: u32) -> *mut u8 {
    let allocate = if program::has_visible_heap() { visible::allocate } else { allocate_aligned };
    or_halt(allocate(bytes, alignment), bytes, site)
}

unsafe fn free_heap(memory: *mut u8, alignment: usize) {
    match NonNull::new(memory) {
        // `deallocate` may be given memory from C.
        Some(memory) if program::has_visible_heap() && visible::contains(memory.addr().get()) => unsafe {
            visible::free(memory, alignment)
        },
        _ => unsafe { libc::free(memory.cast()) },
    }
}

/// Uninitialised host memory for the runtime's own copies.
pub struct Temporary(*mut u8, usize);

impl Temporary {
    pub fn new(bytes: usize, site: u32) -> Temporary {
        Temporary(or_halt(allocate_aligned(bytes, BUFFER_ALIGNMENT), bytes, site), bytes)
    }

    pub fn start(&self) -> Wide {
        Wide(self.0 as usize)
    }

    /// All of it must have been written.
    pub unsafe fn bytes(&self) -> &[u8] {
        unsafe { std::slice::from_raw_parts(self.0, self.1) }
    }
}

// SAFETY: it owns its memory.
unsafe impl Send for Temporary {}

impl Drop for Temporary {
    fn drop(&mut self) {
        unsafe { libc::free(self.0.cast()) };
    }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_alloc(bytes: i64) -> *mut u8 {
    or_halt(allocate_aligned(bytes as usize, OBJECT_ALIGNMENT), bytes as usize, NO_SITE)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_free(memory: *mut u8) {
    unsafe { libc::free(memory.cast()) };
}

#[unsafe(no_mangle)]
extern "C" fn steeple_allocate_object(bytes: i64, site: u32) -> *mut u8 {
    allocate_heap(bytes as usize, OBJECT_ALIGNMENT, site)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_free_object(object: *mut u8) {
    unsafe { free_heap(object, OBJECT_ALIGNMENT) };
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_allocate_buffer(bytes: i64, site: u32) -> Wide {
    let Ok(bytes) = usize::try_from(bytes) else { crate::halt(site, "out of memory: the array's size overflows") };
    match tasks::steeple_here() {
        // With checks off, `here.gpus[0]` reads an empty array. Poison is no locale, so `on` can give the cause.
        HOST if bytes == 0 => {
            let buffer = allocate_heap(OBJECT_ALIGNMENT, BUFFER_ALIGNMENT, site);
            unsafe { buffer.write_bytes(POISON, OBJECT_ALIGNMENT) };
            Wide(buffer as usize)
        }
        HOST if let Some(bytes) = gpu::pinning::lockable_size(bytes).filter(|_| !program::has_visible_heap()) => {
            let start = allocate_heap(bytes, PAGE_BYTES, site) as usize;
            gpu::pinning::allocated(start, bytes);
            Wide(start)
        }
        HOST if bytes < LEAST_ALIGNED_BYTES && !program::has_visible_heap() => {
            Wide(allocate_heap(bytes, OBJECT_ALIGNMENT, site) as usize)
        }
        HOST => Wide(allocate_heap(bytes, BUFFER_ALIGNMENT, site) as usize),
        locale => gpu::allocate_buffer(locale, bytes, site),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_free_buffer(buffer: Wide) {
    match buffer.locale() {
        HOST => {
            gpu::pinning::freeing(buffer.address());
            unsafe { free_heap(buffer.address() as *mut u8, BUFFER_ALIGNMENT) }
        }
        _ => unsafe { gpu::free_buffer(buffer) },
    }
}

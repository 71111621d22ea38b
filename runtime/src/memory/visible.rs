//! The heap of a program whose kernels follow pointers into host memory.
//!
//! It grows by chunks of ordinary pages, which are page-locked and mapped only for a launch that needs them, so a run
//! that uses no GPU needs no driver. Small allocations share chunks; a large one has its own. The executable's data
//! and the stacks of tasks count as chunks too, since a C pointer can lead there.

use std::alloc::Layout;
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Acquire, Ordering::Release};

use parking_lot::Mutex;
use rlsf::Tlsf;

use super::{PAGE_BYTES, allocate_aligned};
use crate::gpu::device::{Device, Result};

const SHARED_CHUNK_BYTES: usize = 4 << 20;
const LARGE_BYTES: usize = SHARED_CHUNK_BYTES / 4;

struct Chunk {
    bytes: usize,
    is_shared: bool,
    mapped_by: Option<&'static dyn Device>,
}

struct Heap {
    chunks: BTreeMap<usize, Chunk>,
    small: Tlsf<'static, u32, u32, 20, 16>,
}

static HEAP: Mutex<Heap> = Mutex::new(Heap { chunks: BTreeMap::new(), small: Tlsf::new() });
static HAS_UNMAPPED: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// This task's next launch follows pointers into the host's memory.
    static IS_WANTED: Cell<bool> = const { Cell::new(false) };
    static HAS_OFFERED_STACK: Cell<bool> = const { Cell::new(false) };
}

impl Heap {
    fn add_pages(&mut self, pages: Range<usize>, is_shared: bool) {
        self.chunks.insert(pages.start, Chunk { bytes: pages.len(), is_shared, mapped_by: None });
        HAS_UNMAPPED.store(true, Release);
    }

    fn add_chunk(&mut self, bytes: usize, is_shared: bool) -> Option<NonNull<u8>> {
        let bytes = bytes.checked_next_multiple_of(PAGE_BYTES)?;
        let start = allocate_aligned(bytes, PAGE_BYTES)?;
        self.add_pages(start.addr().get()..start.addr().get() + bytes, is_shared);
        Some(start)
    }
}

pub fn allocate(bytes: usize, alignment: usize) -> Option<NonNull<u8>> {
    let mut heap = HEAP.lock();
    if bytes >= LARGE_BYTES {
        return heap.add_chunk(bytes, false);
    }
    let layout = Layout::from_size_align(bytes.max(1), alignment).ok()?;
    heap.small.allocate(layout).or_else(|| {
        let chunk = heap.add_chunk(SHARED_CHUNK_BYTES, true)?;
        unsafe { heap.small.insert_free_block_ptr(NonNull::slice_from_raw_parts(chunk, SHARED_CHUNK_BYTES)) };
        heap.small.allocate(layout)
    })
}

pub unsafe fn free(memory: NonNull<u8>, alignment: usize) {
    let mut heap = HEAP.lock();
    let address = memory.as_ptr() as usize;
    if heap.chunks.get(&address).is_none_or(|chunk| chunk.is_shared) {
        return unsafe { heap.small.deallocate(memory, alignment) };
    }
    let mapped_by = heap.chunks.remove(&address).and_then(|chunk| chunk.mapped_by);
    drop(heap);
    if let Some(device) = mapped_by {
        device.unmap_host(address);
    }
    unsafe { libc::free(memory.as_ptr().cast()) };
}

pub fn contains(address: usize) -> bool {
    HEAP.lock().chunks.range(..=address).next_back().is_some_and(|(start, chunk)| address - start < chunk.bytes)
}

/// Adds this thread's stack, which lasts as long as the program and does not grow.
pub fn offer_stack() {
    if !crate::program::has_visible_heap() || HAS_OFFERED_STACK.replace(true) {
        return;
    }
    let (mut attributes, mut start, mut bytes) = (MaybeUninit::uninit(), std::ptr::null_mut(), 0);
    unsafe {
        if libc::pthread_getattr_np(libc::pthread_self(), attributes.as_mut_ptr()) == 0 {
            libc::pthread_attr_getstack(attributes.as_ptr(), &mut start, &mut bytes);
            libc::pthread_attr_destroy(attributes.as_mut_ptr());
            HEAP.lock().add_pages(start.addr()..start.addr() + bytes, false);
        }
    }
}

/// Adds the segments of the first object, the executable, that hold its variables and literals.
unsafe extern "C" fn offer_segments(object: *mut libc::dl_phdr_info, _: usize, _: *mut c_void) -> c_int {
    let object = unsafe { &*object };
    let segments = unsafe { crate::abi::slice(object.dlpi_phdr, object.dlpi_phnum.into()) };
    for segment in segments.iter().filter(|it| it.p_type == libc::PT_LOAD && it.p_flags & libc::PF_X == 0) {
        let start = (object.dlpi_addr + segment.p_vaddr) as usize;
        let pages = start / PAGE_BYTES * PAGE_BYTES..(start + segment.p_memsz as usize).next_multiple_of(PAGE_BYTES);
        // Drivers lock pages for writing.
        if unsafe { libc::mprotect(pages.start as *mut c_void, pages.len(), libc::PROT_READ | libc::PROT_WRITE) } == 0 {
            HEAP.lock().add_pages(pages, false);
        }
    }
    1
}

/// Precedes a launch that follows pointers into the host's memory.
#[unsafe(no_mangle)]
extern "C" fn steeple_expose_host() {
    static SEGMENTS: Once = Once::new();
    SEGMENTS.call_once(|| _ = unsafe { libc::dl_iterate_phdr(Some(offer_segments), std::ptr::null_mut()) });
    offer_stack();
    IS_WANTED.set(true);
}

/// Makes every chunk visible to all devices, if this launch needs that.
pub fn map_new_chunks(device: &'static dyn Device) -> Result<()> {
    if IS_WANTED.replace(false) && HAS_UNMAPPED.load(Acquire) {
        let mut heap = HEAP.lock();
        for (&start, chunk) in heap.chunks.iter_mut().filter(|(_, chunk)| chunk.mapped_by.is_none()) {
            device.map_host(start, chunk.bytes)?;
            chunk.mapped_by = Some(device);
        }
        HAS_UNMAPPED.store(false, Release);
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn allocations_are_aligned_distinct_and_inside_the_heap() {
        let sizes = (0..200).map(|i| 1 + i * i * 37).chain([LARGE_BYTES, 3 * SHARED_CHUNK_BYTES]);
        let blocks: Vec<_> = sizes.map(|bytes| (allocate(bytes, 256).unwrap(), bytes)).collect();
        for (fill, &(block, bytes)) in blocks.iter().enumerate() {
            unsafe { block.write_bytes(fill as u8, bytes) };
        }
        for (fill, &(block, bytes)) in blocks.iter().enumerate() {
            let address = block.as_ptr() as usize;
            assert!(address.is_multiple_of(256) && contains(address) && contains(address + bytes - 1));
            assert_eq!(unsafe { [block.read(), block.add(bytes - 1).read()] }, [fill as u8; 2]);
            unsafe { free(block, 256) };
        }
        assert!(!contains(std::ptr::from_ref(&blocks) as usize));
    }
}

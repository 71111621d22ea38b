//! How much of the host's memory there is, and how much the program holds.

#[unsafe(no_mangle)]
extern "C" fn steeple_physical_memory() -> i64 {
    unsafe { libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE) }
}

/// Counts the allocator's overhead and the runtime's own buffers too.
#[unsafe(no_mangle)]
extern "C" fn steeple_memory_used() -> usize {
    let heap = unsafe { libc::mallinfo2() };
    heap.uordblks + heap.hblkhd + crate::memory::reserved::bytes_in_use()
}

//! Cells: the memory on `here` in which a serial loop keeps the scalars that only its kernels need.

use crate::abi::{NO_SITE, Wide};
use crate::memory::{steeple_allocate_buffer, steeple_free_buffer};

/// Returns a wide pointer, as an integer.
#[unsafe(no_mangle)]
extern "C" fn steeple_allocate_cell(bytes: i64) -> usize {
    steeple_allocate_buffer(bytes, NO_SITE).0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_free_cell(cell: usize) {
    unsafe { steeple_free_buffer(Wide(cell)) };
}

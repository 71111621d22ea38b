//! The parts of the runtime that are linked only into programs that call them.
//!
//! Each module becomes an object of its own, made of the functions named `steeple_MODULE_*` and all that they reach. The
//! objects share nothing with the runtime but the C library. Only their Chapel modules call them, and those rule out
//! whatever would panic here.

mod bigint;
mod regex;

use std::ffi::{CString, c_char};

/// The bytes of a Chapel string, whose pointer may be null if it is empty.
unsafe fn slice<'a>(bytes: *const u8, size: usize) -> &'a [u8] {
    if size == 0 { &[] } else { unsafe { std::slice::from_raw_parts(bytes, size) } }
}

/// A C string for Chapel to `free`, as Rust's allocator is the C library's.
fn hand_over(text: String) -> *mut c_char {
    CString::new(text).expect("digits and messages have no NUL").into_raw()
}

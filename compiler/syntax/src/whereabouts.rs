//! The piece of the user's program that each thread is working on, for the report of an internal error.

use std::cell::Cell;

use crate::Span;

thread_local! {
    static LATEST: Cell<Option<Span>> = const { Cell::new(None) };
}

/// `span` must be outside the standard library.
pub fn mark(span: Span) {
    LATEST.set(Some(span));
}

pub fn latest() -> Option<Span> {
    LATEST.get()
}

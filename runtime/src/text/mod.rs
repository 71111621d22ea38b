//! Strings, formatting, files, clocks and the command line: what the standard library has precompiled.
//!
//! Text crosses from Chapel as a pointer and a size, and goes back by filling a `Text`.

mod channel;
mod clock;
mod command_line;
mod configs;
mod conversion;
mod encoding;
mod failure;
mod file;
mod json;
mod number;
mod reader;
mod real;
mod render;
mod scan;
mod search;
mod standard;
mod string;
mod turn;
mod writer;

pub(crate) use channel::Handle;
pub(crate) use failure::{Failure, Outcome, status};
pub use render::format_real;
pub(crate) use standard::flush_stdout;
pub use standard::{flush_all, write_stdout};
pub(crate) use string::Text;

//! Strings, formatting, files and the command line.

mod real;

pub use real::format_real;
use std::io::Write;

pub fn write_stdout(bytes: &[u8]) {
    _ = std::io::stdout().write_all(bytes);
}

pub fn flush_all() {
    _ = std::io::stdout().flush();
}

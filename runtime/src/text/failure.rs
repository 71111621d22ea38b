//! Errors on their way to Chapel, which gets a code and then asks for the details.

use super::string::{Text, slice};
use std::cell::RefCell;
use std::ffi::CStr;
use std::path::Path;
use std::{fmt, io};

/// Codes beside those of `errno`; OS.chpl has the same.
pub const END_OF_FILE: i32 = -1;
pub const UNEXPECTED_END: i32 = -2;
pub const BAD_FORMAT: i32 = -3;

#[derive(Debug, PartialEq)]
pub struct Failure {
    pub code: i32,
    pub details: String,
}

pub type Outcome<T = ()> = Result<T, Failure>;

impl Failure {
    pub fn new(code: i32, details: impl Into<String>) -> Self {
        Self { code, details: details.into() }
    }

    pub fn invalid(details: impl Into<String>) -> Self {
        Self::new(libc::EINVAL, details)
    }

    pub fn system(error: io::Error, details: impl Into<String>) -> Self {
        let otherwise = if error.kind() == io::ErrorKind::InvalidInput { libc::EINVAL } else { libc::EIO };
        Self::new(error.raw_os_error().unwrap_or(otherwise), details)
    }

    pub fn on_path(error: io::Error, action: &str, path: &Path) -> Self {
        Self::system(error, format!("in {action} with path \"{}\"", path.display()))
    }

    pub fn closed(what: &str) -> Self {
        Self::new(libc::EBADF, format!("the {what} is not open"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.code {
            END_OF_FILE => out.write_str("end of file"),
            UNEXPECTED_END => out.write_str("unexpected end of file"),
            BAD_FORMAT => out.write_str("bad format"),
            code => out.write_str(&unsafe { CStr::from_ptr(libc::strerror(code)) }.to_string_lossy()),
        }?;
        if self.details.is_empty() { Ok(()) } else { write!(out, " ({})", self.details) }
    }
}

thread_local! {
    static DETAILS: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Zero, or the code of the failure, whose details this thread keeps.
#[inline]
pub fn status(outcome: Outcome) -> i32 {
    let Err(failure) = outcome else { return 0 };
    DETAILS.set(failure.details);
    failure.code
}

#[unsafe(no_mangle)]
extern "C" fn steeple_failure_details(into: &mut Text) {
    *into = Text::new(DETAILS.take().as_bytes(), true);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_failure_message(code: i32, details: *const u8, size: usize, into: &mut Text) {
    let failure = Failure::new(code, String::from_utf8_lossy(unsafe { slice(details, size) }));
    *into = Text::new(failure.to_string().as_bytes(), true);
}

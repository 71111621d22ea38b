//! The operating system's services behind FileSystem, Path, Subprocess and MemDiagnostics.

mod memory;
mod paths;
mod processes;

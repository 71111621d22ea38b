//! Turns lowered IR into machine code through LLVM. The only crate that knows LLVM; it touches no file or process.
//!
//! Each call has its own LLVM context, so the host and any number of devices may compile on separate threads at once.

mod abi;
mod debug;
mod descriptors;
mod device;
mod emit;
mod error;
mod layout;
mod llvm;
mod options;
mod partition;
mod reach;
mod shim;
mod target;
mod unit;

pub use device::compile_device;
pub use error::Error;
pub use options::*;
pub use reach::{has_kernels, shared_memory_needs};
pub use shim::{C_PREAMBLE, device_shim, foreign_shim, is_header};
pub use target::host::{HostParts, compile_host};

//! The runtime of compiled programs; docs/internals/runtime.md gives its interface.

mod abi;
mod crash;
mod gpu;
mod memory;
mod message;
mod os;
mod program;
pub mod settings;
mod tasks;
#[cfg(test)]
mod tests;
pub mod text;

pub use gpu::wait;
pub use program::{arguments, exit, halt, site_location};

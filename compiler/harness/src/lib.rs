//! Runs tools and tests, and leaves nothing behind. Knows nothing of the compiler or of LLVM, so that packed tests
//! can run on a machine that has neither. Its tests are the driver's, which reach it through `steeple test`.

pub mod cleanup;
mod judge;
pub mod pack;
pub mod process;
mod sidecars;
mod suite;

pub use sidecars::{Options, Test};
pub use suite::{Builder, Built, Suite, Tally};

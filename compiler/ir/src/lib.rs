//! The typed, structured, monomorphic IR between the checker, the passes and codegen.
//!
//! Expressions are pure; every effect is a statement. Copies are bitwise: the checker has already spelled out
//! `init=`, `deinit`, error propagation and virtual dispatch. Knows nothing of Chapel's syntax or of LLVM.

mod copy;
mod expr;
mod intrinsic;
mod print;
mod program;
mod stmt;
mod types;
mod verify;
pub mod visit;

pub use copy::Renaming;
pub use expr::*;
pub use intrinsic::*;
pub use program::*;
pub use stmt::*;
pub use types::*;
pub use verify::{Fault, Level};

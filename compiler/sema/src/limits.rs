//! Where the checker gives up on a program; docs/limits.md lists these.

/// Nested instantiations, nested types, and chains of forwarding.
pub const MAX_DEPTH: usize = 1024;
pub const MAX_INSTANCES: usize = 200_000;
/// The scalars, tuples and type arguments that one type, or one call's types, are made of.
pub const MAX_TYPE_PARTS: usize = 200_000;
pub const MAX_TUPLE_SIZE: i128 = 65_536;
/// Tuples and type arguments within each other. Copying and dropping take code that grows faster than the depth.
pub const MAX_ARGUMENT_DEPTH: usize = 64;
pub const MAX_RANK: i128 = 64;
pub const MAX_PARAM_STRING_BYTES: usize = 16 << 20;
/// The iterations of one param loop, and of all that a program unrolls.
pub const MAX_UNROLLED: i128 = 100_000;
pub const MAX_UNROLLED_IN_ALL: usize = 1_000_000;
/// Checking stops at this many errors.
pub const MAX_ERRORS: usize = 20;
/// Of the checker's own stack, which leaves room for what runs between two tests of it.
pub const MAX_STACK_BYTES: usize = crate::STACK_SIZE / 2;

//! Operations with effects that codegen expands in place.
//!
//! The library writes one as `__primitive("atomic_add", ResultType, args...)`, with `void` for no result.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum Intrinsic {
    // Atomics take a pointer to a bool, integer or real, then their operands, and return the old value. They are
    // sequentially consistent on the host, and relaxed across the device in a kernel.
    AtomicLoad,
    AtomicStore,
    AtomicExchange,
    /// `(pointer, expected, desired)`
    AtomicCompareExchange,
    AtomicAdd,
    AtomicSub,
    AtomicAnd,
    AtomicOr,
    AtomicXor,
    AtomicMin,
    AtomicMax,
    /// The vendors' wrapping counters, with the operand as the limit.
    AtomicIncrement,
    AtomicDecrement,
    /// Orders this thread's memory accesses: across the device in a kernel.
    Fence,
    /// As `Fence`, but the host sees the order too.
    SystemFence,
    /// `(target, source, I64 bytes)`; the two may overlap.
    MoveBytes,

    // The rest exist only in kernels. The first four take a constant axis (0 is x), and return a `U32`.
    ThreadIndex,
    BlockIndex,
    BlockSize,
    GridSize,
    /// Waits for the block's threads.
    Barrier,
    /// `(U32 mask)`
    WarpBarrier,
    /// The number of lanes, as a `U32`.
    WarpSize,
    /// `(value, U32 lane)`: the 32- or 64-bit scalar that the given lane passes. All lanes of the warp take part.
    WarpShuffle,
    /// `(Bool)`: a `U64` with a bit for each lane that passes true.
    WarpBallot,
    /// `(constant I64 count)`: a pointer to that many pointees shared by the block; distinct for each call statement.
    SharedMemory,
    /// The multiprocessor's cycle counter, as a `U64`.
    Clock,
    /// Waits until the stream's earlier kernels have ended. A kernel that has it may be started before then.
    AwaitEarlier,
    /// Does nothing, but keeps the compiler from putting earlier loads off until after it.
    KeepLoadsAbove,
    /// Ends the kernel with a fault. Does not return.
    Trap,
}

impl Intrinsic {
    pub fn is_atomic(self) -> bool {
        (self as u8) < Self::Fence as u8
    }

    pub fn is_kernel_only(self) -> bool {
        self as u8 >= Self::ThreadIndex as u8
    }
}

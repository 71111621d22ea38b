//! Statements. Those from `Iterate` on are high-level: the passes remove them before codegen.

use crate::{Expr, FunctionId, Intrinsic, Label, Local, Place, SiteId, View};

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug, PartialEq)]
pub enum Stmt {
    /// Declares a local, which lives to the end of the enclosing block. Every local has one declaration: this, a
    /// function's parameter list, or the statement that binds it.
    Let(Local, Option<Expr>),
    /// The value is read whole before the place is written, so the two may overlap.
    Assign(Place, Expr),
    /// `result` is a local declared earlier.
    Call {
        result: Option<Local>,
        callee: Callee,
        args: Vec<Expr>,
    },
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    /// `Break(label)` leaves it.
    Block(Label, Block),
    /// Repeats until a `Break`. A `continue` is a `Break` of a `Block` around the body.
    Loop(Label, Block),
    /// Runs the body with the `I64` `position` at 0, 1, ... `count - 1`. `count` is evaluated once and may be negative.
    /// The body never writes `position`; `Break(label)` leaves the loop.
    Counted {
        label: Label,
        position: Local,
        count: Expr,
        body: Block,
    },
    Break(Label),
    Return(Option<Expr>),
    Unreachable,
    /// Following statements come from this line. Reaches codegen only with `-g`.
    Line(SiteId),

    /// Prints `FILE:LINE: error: ` and the message, and ends the program, from the host or a kernel.
    Halt {
        site: Expr,
        message: Vec<Piece>,
    },
    /// Writes to standard output from a kernel, in order with the host's output.
    Print(Vec<Piece>),
    /// Runs the body once for each value that the iterator yields, held in `index`. The body may leave by any
    /// `Break` or `Return`, which first runs the `abandon` block of the suspended `Yield`.
    Iterate {
        iterator: FunctionId,
        args: Vec<Expr>,
        index: Local,
        body: Block,
    },
    /// `abandon` releases what the iterator holds, should the consumer stop here. A yield may stand inside
    /// `Parallel`, `Spawn` and `On` bodies; the checker then keeps the consumer from leaving the first two.
    Yield {
        value: Expr,
        abandon: Block,
    },
    /// Declares a `Cursor` local for an iterator that is advanced by hand, as in a zip. Runs none of it.
    CursorOpen {
        cursor: Local,
        iterator: FunctionId,
        args: Vec<Expr>,
    },
    /// Sets the bool `found`, and `index` if so; both are declared earlier.
    CursorNext {
        cursor: Local,
        index: Local,
        found: Local,
    },
    /// Abandons the iterator if it has not finished, and frees the cursor. In an `Iterate` body, given its `index`,
    /// it runs the `abandon` block here rather than at the exit; such a body must have one on every way out.
    CursorClose(Local),
    /// Runs the body with `here` set to an `I32` locale: 0 for the host, `n + 1` for GPU `n`. Any exit restores it.
    On {
        locale: Expr,
        body: Block,
    },
    /// Starts the body as a task of `group`, a `RAW` handle of the runtime. `copies` are locals declared earlier,
    /// which the task takes by value; it shares every other. Nothing breaks or returns out of the body.
    Spawn {
        group: Expr,
        copies: Vec<Local>,
        body: Block,
    },
    Parallel(Box<Parallel>),
    /// Copies elements bitwise between arrays of one shape and element type, on any locales.
    Transfer {
        site: Expr,
        target: Box<View>,
        source: Box<View>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Callee {
    Function(FunctionId),
    /// The address of a host function whose signature the arguments and result give.
    Pointer(Expr),
    Intrinsic(Intrinsic),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Piece {
    Literal(String),
    /// A bool, integer or real, as `write` prints it.
    Scalar(Expr),
    /// A pointer to UTF-8, and its `I64` length in bytes.
    Text(Expr, Expr),
}

/// An order-independent loop over a box of positions: `forall`, `foreach`, a promotion, a reduction or a scan.
/// It is a kernel when `here` is a GPU and its blocks are eligible. Nothing breaks or returns out of any block.
#[derive(Clone, Debug, PartialEq)]
pub struct Parallel {
    /// Where the loop is written.
    pub origin: SiteId,
    /// What traces and halts name: the origin, or for a loop in the library its caller.
    pub site: Expr,
    pub kind: ParallelKind,
    /// Outermost first.
    pub axes: Vec<Axis>,
    pub reductions: Vec<Reduction>,
    pub scan: Option<Scan>,
    /// Each task or GPU thread runs this before its first iteration. Its locals are visible in `body` and `finish`.
    pub start: Block,
    pub body: Block,
    /// Each task or GPU thread that ran `start` runs this after its last iteration.
    pub finish: Block,
    /// If not empty, it runs once, after all iterations and wherever they ran, with each reduction's accumulator
    /// holding the whole fold. No result is then set, and the host does not wait.
    pub conclusion: Block,
    pub gpu: GpuAttributes,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParallelKind {
    /// Uses all cores on the host.
    Forall,
    /// Uses one task on the host.
    Foreach,
    /// Initialises a new array: as `Forall`, but `--report-gpu` and the warnings leave it out.
    Initialise,
}

/// Declares the `I64` `position`, which takes each value in `0..extent`. The extent is never negative.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    pub position: Local,
    pub extent: Expr,
}

/// An associative and commutative fold. Each task has its own `accumulator`, which the body updates.
#[derive(Clone, Debug, PartialEq)]
pub struct Reduction {
    /// Declared by the loop.
    pub accumulator: Local,
    /// Assigns the identity to `accumulator`.
    pub identity: Block,
    /// Declared by the loop; set bitwise before `combine` runs.
    pub other: Local,
    /// Folds `other` into `accumulator`, and releases what `other` owns.
    pub combine: Block,
    /// Declared earlier; receives the fold of all accumulators.
    pub result: Local,
}

/// An inclusive scan in row order. It is associative, but need not commute; its values are plain bits.
/// The body has no effect but to assign `other`, and may run more than once for a position.
#[derive(Clone, Debug, PartialEq)]
pub struct Scan {
    /// As in `Reduction`; `combine` appends `other` to `accumulator`.
    pub accumulator: Local,
    pub identity: Block,
    pub other: Local,
    pub combine: Block,
    /// Runs once for each position, with `accumulator` holding the fold up to and including it.
    pub consume: Block,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GpuAttributes {
    pub assertion: Option<GpuAssertion>,
    /// An `I64`.
    pub block_size: Option<Expr>,
    /// An `I64`, and whether a thread's iterations are interleaved with the others'.
    pub iterations_per_thread: Option<(Expr, bool)>,
    /// A pass has laid out its threads, in whole blocks, and its loads, so it needs no second version.
    pub is_scheduled: bool,
    /// As in `Kernel`.
    pub resident_blocks: Option<u32>,
}

impl GpuAttributes {
    /// For a loop that a pass has made, with a position for each thread. It gets no version for the host.
    pub fn scheduled(block_size: i64) -> GpuAttributes {
        let (assertion, block_size) = (Some(GpuAssertion::OnGpu), Some(Expr::i64(block_size)));
        GpuAttributes { assertion, block_size, is_scheduled: true, ..GpuAttributes::default() }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GpuAssertion {
    /// `@gpu.assertEligible`
    Eligible,
    /// `@assertOnGpu`: eligible, and halts if reached off a GPU.
    OnGpu,
}

//! The GPU's version of a captured loop: its kernels, and the host code that picks one and launches it.
//!
//! docs/internals/kernels.md describes the schedules.

mod addresses;
mod checks;
mod contraction;
pub(super) mod counters;
mod early_start;
mod end_checks;
pub(super) mod interleave;
mod lanes;
mod launch;
pub(super) mod launch_test;
pub(super) mod linear;
mod map;
mod packets;
mod reduce;
mod scan;
pub mod statements;
pub mod stride;
pub(super) mod survey;
mod tile;
mod transposed;
pub mod tree;
mod versions;

use std::path::Path;

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::*;

use super::capture::Captures;
use super::outline::Closure;
use super::parts::Parts;
use crate::emit::{Emitter, Operand, product};
use crate::{Options, Rewrite};

/// The most threads that `steeple_plan` gives a block, and that any device does.
const PLANNED_THREADS: u32 = 256;
const MAX_THREADS: u32 = 1024;
/// Every device's warps have at least this many lanes.
const WARP: i64 = 32;

#[derive(Default)]
pub struct KernelNames {
    uses: FxHashMap<String, u32>,
}

impl KernelNames {
    pub fn next(&mut self, site: &Site) -> String {
        let stem = Path::new(&site.file).file_stem().unwrap_or_default().to_string_lossy();
        let stem = stem.replace('-', "_HYPHEN_").replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let name = format!("chpl_gpu_kernel_{stem}_line_{}_", site.line);
        let uses = self.uses.entry(name.clone()).or_default();
        *uses += 1;
        if *uses == 1 { name } else { format!("{name}{uses}") }
    }
}

/// What every schedule needs to build its kernel.
struct Builder<'a> {
    name: String,
    parts: Parts<'a>,
    captures: &'a Captures,
    narrowed: &'a mut FxHashSet<(Type, u32)>,
    /// The block size, unless the runtime is to choose it.
    threads: Option<Expr>,
    /// The three positions at which a launch's grid starts: the first field of every kernel's parameters.
    grid_origin: Local,
    /// The most threads in a block, if the schedule makes them wait for each other.
    team_size: Option<u32>,
    resident_blocks: Option<u32>,
    /// How many of a block's threads lie along x, if the launch has rows.
    row_threads: i64,
    options: &'a Options,
}

/// What all kernels of one loop share.
struct Context<'a> {
    name: String,
    captures: &'a Captures,
    options: &'a Options,
    narrowed: &'a mut FxHashSet<(Type, u32)>,
    grid_origin: Local,
    /// The number of iterations.
    total: Expr,
    notes: Vec<&'static str>,
}

/// Parallel loops may be nested in this one. Returns what `--report-gpu` should say of it.
pub fn run(
    e: &mut Emitter,
    name: String,
    parallel: &Parallel,
    captures: &Captures,
    options: &Options,
    narrowed: &mut FxHashSet<(Type, u32)>,
) -> Vec<&'static str> {
    let GpuAttributes { block_size, iterations_per_thread, .. } = &parallel.gpu;
    let per_thread = iterations_per_thread.as_ref().map(|(count, _)| count);
    let complaints = [
        "Illegal block size was specified for the GPU kernel: ",
        "the argument of @gpu.itersPerThread must be positive, not ",
    ];
    for (value, complaint) in [block_size.as_ref(), per_thread].into_iter().zip(complaints) {
        if let Some(value) = value.filter(|value| value.as_int() < Some(1)) {
            let message = vec![Piece::Literal(complaint.into()), Piece::Scalar(value.clone())];
            e.when(value.below(1), |e| e.push(Stmt::Halt { site: parallel.site.clone(), message }));
        }
    }
    let origin = e.array(Type::I64, vec![0.expr(); 3]);
    let extents: Vec<_> = parallel.axes.iter().map(|axis| axis.extent.clone()).collect();
    let (grid_origin, total) = (e.define(origin), e.bind(product(&extents)));
    let mut context = Context { name, captures, options, narrowed, grid_origin, total, notes: Vec::new() };
    e.program.device_visible_heap |= captures.follows_pointers;
    versions::run(e, &mut context, parallel);
    context.notes
}

impl Context<'_> {
    /// Whether iterations may go to any threads, in any order.
    fn is_free(&self, Parallel { gpu, scan, .. }: &Parallel) -> bool {
        gpu.block_size.is_none()
            && gpu.iterations_per_thread.is_none()
            && scan.is_none()
            && !self.captures.effects.knows_threads
    }

    fn builder<'b>(&'b mut self, e: &mut Emitter, parallel: &'b Parallel, suffix: &str) -> Builder<'b> {
        let default_size = self.options.default_block_size.map(|size| Expr::i64(size.into()));
        Builder {
            name: format!("{}{suffix}", self.name),
            parts: Parts::new(e, parallel),
            captures: self.captures,
            narrowed: self.narrowed,
            threads: parallel.gpu.block_size.clone().or(default_size),
            grid_origin: self.grid_origin,
            team_size: None,
            resident_blocks: parallel.gpu.resident_blocks,
            row_threads: WARP,
            options: self.options,
        }
    }
}

impl Builder<'_> {
    /// For a schedule whose blocks work together, and have this size.
    fn cooperate(&mut self, threads: i64) {
        (self.threads, self.team_size) = (Some(threads.expr()), u32::try_from(threads).ok());
    }

    /// The most threads that a block can have, if that is less than the device's limit.
    fn launch_bound(&self) -> Option<u32> {
        let Some(threads) = &self.threads else { return Some(PLANNED_THREADS) };
        let size = threads.as_int().and_then(|size| u32::try_from(size).ok());
        size.filter(|size| (1..=MAX_THREADS).contains(size)).or(self.team_size)
    }

    /// Returns the kernel and its block size.
    fn outline(&self, e: &mut Emitter, body: &Block) -> (Closure, Expr) {
        let cooperative = self.team_size.is_some() || self.parts.has_state() || self.captures.effects.cooperative;
        let linkage = Linkage::Kernel(Kernel {
            launch_bound: self.launch_bound(),
            resident_blocks: self.resident_blocks,
            cooperative,
        });
        let function = Function::new(&self.name, self.parts.parallel.origin, linkage);
        let mut body = body.clone();
        if self.parts.parallel.gpu.is_scheduled && self.options.permits(Rewrite::EarlyStarts) {
            early_start::allow(&mut body);
        }
        let kernel = Closure::new(e, function, &body, &[self.grid_origin], &[]);
        let threads = self.threads.clone();
        let threads = threads.unwrap_or_else(|| e.runtime("steeple_plan", vec![kernel.handle()], Type::I64));
        (kernel, threads)
    }
}

/// Those of `here`, or none if it is the host.
pub fn multiprocessors(e: &mut Emitter) -> Expr {
    e.runtime("steeple_multiprocessors", Vec::new(), Type::I64)
}

/// As many blocks as run at once, but no more than `wanted`, and at least one.
fn resident_blocks(e: &mut Emitter, kernel: &Closure, threads: &Expr, wanted: Expr) -> Expr {
    let resident = e.runtime("steeple_resident_blocks", vec![kernel.handle(), threads.clone()], Type::I64);
    e.bind(resident.at_most(wanted).at_least(1))
}

/// The bytes at the start of the scratch memory that are zero between kernels.
const SCRATCH_HEADER: i64 = 256;

/// Scratch memory with room for each block's accumulators. Declared before the kernel, and allocated once the grid
/// is known.
struct Scratch {
    base: Place,
    state: Type,
}

impl Scratch {
    fn declare(e: &mut Emitter, state: Type) -> Scratch {
        let bytes = e.reference(Type::U8);
        Scratch { base: e.declare(bytes), state }
    }

    fn allocate(&self, e: &mut Emitter, blocks: &Expr) {
        let bytes = blocks.times(e.size_of(self.state)).plus(SCRATCH_HEADER);
        let base = e.runtime("steeple_scratch", vec![bytes], self.base.ty);
        e.assign(&self.base, base);
    }

    fn partials(&self, e: &mut Emitter) -> Expr {
        self.base.expr().binary(BinaryOp::Offset, SCRATCH_HEADER.expr()).cast(e.reference(self.state))
    }
}

/// Where a thread is along one axis of the grid, as `U32`s.
pub struct Thread {
    pub index: Expr,
    pub block: Expr,
    pub block_size: Expr,
}

impl Thread {
    fn query(e: &mut Emitter, axis: usize) -> Thread {
        let queries = [Intrinsic::ThreadIndex, Intrinsic::BlockIndex, Intrinsic::BlockSize];
        let [index, block, block_size] = queries.map(|query| ask(e, query, axis));
        Thread { index, block, block_size }
    }

    /// Its number in the launch, as an `I64`. A launch has fewer than 2^31 threads along an axis.
    fn number(&self) -> Expr {
        self.block.times(&self.block_size).plus(&self.index).to(Type::I64)
    }
}

fn ask(e: &mut Emitter, query: Intrinsic, axis: usize) -> Expr {
    e.intrinsic(query, vec![Expr::i64(axis as i64)], Type::U32)
}

pub fn barrier(e: &mut Emitter) {
    e.intrinsic(Intrinsic::Barrier, Vec::new(), Type::VOID);
}

pub fn keep_loads_above(e: &mut Emitter) {
    e.intrinsic(Intrinsic::KeepLoadsAbove, Vec::new(), Type::VOID);
}

pub fn shared_memory(e: &mut Emitter, element: Type, count: u64) -> Expr {
    let pointer = e.reference(element);
    e.intrinsic(Intrinsic::SharedMemory, vec![Expr::i64(count as i64)], pointer)
}

/// Replaces a variable with that of the warp's lane of this `U32` number.
fn shuffle(e: &mut Emitter, place: &Place, lane: &Expr) {
    let members = match e.types().kind(place.ty) {
        TypeKind::Array { .. } | TypeKind::Struct(_) | TypeKind::Void => e.types().member_count(place.ty),
        _ => {
            let moved = e.intrinsic(Intrinsic::WarpShuffle, vec![place.expr(), lane.clone()], place.ty);
            return e.assign(place, moved);
        }
    };
    (0..members).for_each(|index| shuffle(e, &e.member(place, index), lane));
}

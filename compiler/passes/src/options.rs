//! What the driver tells the passes, and what they tell it.

use std::cell::Cell;
use std::time::Duration;

use steeple_ir::{ParallelKind, SiteId};
use steeple_syntax::{Diagnostic, Severity};

use crate::deletions::Deletions;
use crate::trails::Trails;

/// An optional rewrite, by its name for `--disable-optimization`.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Rewrite {
    // Everywhere.
    Inline,
    Simplify,
    // Across loops: docs/fusion.md.
    Fusion,
    JoinLoops,
    Temporaries,
    DeadFills,
    DeviceScalars,
    RelayedFolds,
    TimeTiling,
    EarlyStarts,
    OverlappedCopies,
    // In kernels: docs/internals/kernels.md.
    ThreadOrder,
    LaunchChecks,
    EndChecks,
    DisjointArrays,
    WideAccesses,
    NarrowOffsets,
    Interleaving,
    SharedTurns,
    FittedBlocks,
    Lanes,
    SerialLanes,
    Packets,
    PrivateCounters,
    ContractionTiles,
    TransposedTiles,
    // On the host: docs/host-speed.md.
    HostSums,
    HostStrips,
    HostTiles,
    HostCounters,
    HostInteriors,
    HostGrain,
    HostVersions,
    HostOutlining,
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// A device is targeted.
    pub gpu: bool,
    /// The block size of kernels that state none.
    pub default_block_size: Option<u32>,
    /// `CHPL_GPU_MEM_STRATEGY=unified_memory`, under which Chapel counts no launch for initialising an array.
    pub unified_memory: bool,
    /// Leaves the `Line` statements for codegen.
    pub keep_lines: bool,
    /// Checks the IR after each pass, and panics with the name of the pass that broke it.
    pub verify: bool,
    pub disabled: Vec<Rewrite>,
    /// How many more optional rewrites may be made, so that a wrong result can be bisected. `None` is no limit.
    pub fuel: Cell<Option<u64>>,
}

impl Options {
    pub fn is_enabled(&self, rewrite: Rewrite) -> bool {
        !self.disabled.contains(&rewrite)
    }

    /// Whether it is worth looking for rewrites to make.
    pub fn may_permit(&self, rewrite: Rewrite) -> bool {
        self.is_enabled(rewrite) && self.fuel.get() != Some(0)
    }

    /// Whether `GpuDiagnostics` sees the launch of such a loop.
    pub fn counts(&self, kind: ParallelKind) -> bool {
        !self.unified_memory || kind != ParallelKind::Initialise
    }

    /// Whether an optional rewrite may be made now. Spends one unit of fuel if so.
    pub fn permits(&self, rewrite: Rewrite) -> bool {
        let permitted = self.may_permit(rewrite);
        if permitted {
            self.fuel.set(self.fuel.get().map(|left| left - 1));
        }
        permitted
    }
}

#[derive(Debug, Default)]
pub struct Report {
    pub diagnostics: Vec<Diagnostic>,
    /// The parallel loops, for `--report-gpu`.
    pub loops: Vec<LoopReport>,
    /// What was done to the loop at each site, or what prevented it, also for `--report-gpu`.
    pub notes: Vec<(SiteId, String)>,
    /// Each pass that ran, in order.
    pub timings: Vec<(&'static str, Duration)>,
    pub(crate) trails: Trails,
    pub(crate) deletions: Deletions,
}

impl Report {
    pub(crate) fn note(&mut self, site: SiteId, text: impl Into<String>) {
        self.notes.push((site, text.into()));
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct LoopReport {
    pub site: SiteId,
    /// Why the loop cannot be a kernel.
    pub ineligible: Option<Ineligible>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ineligible {
    pub reason: String,
    /// The line that the reason speaks of.
    pub site: SiteId,
    /// The name and line of each call on the way from the loop to that line, outermost first.
    pub call_chain: Vec<(String, SiteId)>,
}

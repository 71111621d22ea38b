//! Walks the host's code, and replaces each parallel loop, task, `on` and transfer with its implementation.

use std::{mem, slice};

use rustc_hash::FxHashSet;
use steeple_ir::*;

use super::capture::capture;
use super::device::DeviceClones;
use super::effects::Summaries;
use super::invariant::Surroundings;
use super::kernel::{self, KernelNames};
use super::locality::Locality;
use super::side::{Side, specialise};
use super::task::{self, Sharing};
use super::version::Versioner;
use super::{element, eligibility, host, serial};
use crate::deletions::Deletions;
use crate::dependence::site_of;
use crate::emit::{Emitter, Operand};
use crate::{Options, Report};

pub struct Outliner<'a> {
    options: &'a Options,
    report: &'a mut Report,
    deletions: &'a Deletions,
    has_gpus: bool,
    summaries: Summaries,
    clones: DeviceClones,
    names: KernelNames,
    /// The fields of parameter blocks whose pointers the runtime makes narrow.
    pub narrowed: FxHashSet<(Type, u32)>,
}

#[derive(Clone, Copy)]
struct Context<'a> {
    around: Surroundings<'a>,
    locality: Locality,
    /// An enclosing loop already keeps every core busy.
    is_serial: bool,
}

impl<'a> Outliner<'a> {
    pub fn new(
        options: &'a Options,
        report: &'a mut Report,
        deletions: &'a Deletions,
        summaries: Summaries,
        has_gpus: bool,
    ) -> Self {
        let (clones, names, narrowed) = Default::default();
        Outliner { options, report, deletions, has_gpus, summaries, clones, names, narrowed }
    }

    pub fn function(&mut self, e: &mut Emitter, function: Function, locality: Locality) -> Function {
        e.build(function, |e, mut body| {
            specialise(e.types(), &mut body, Side::Host);
            if locality != Locality::Gpu {
                let around = Surroundings { sharing: &Sharing::of(e.types(), &body), deletions: self.deletions };
                let mut versioner = Versioner {
                    options: self.options,
                    summaries: &mut self.summaries,
                    around,
                    has_gpus: self.has_gpus,
                };
                body = e.nested(|e| versioner.block(e, body));
            }
            let around = Surroundings { sharing: &Sharing::of(e.types(), &body), deletions: self.deletions };
            self.block(e, body, Context { around, locality, is_serial: false });
        })
    }

    fn nested(&mut self, e: &mut Emitter, block: Block, context: Context) -> Block {
        e.nested(|e| self.block(e, block, context))
    }

    fn block(&mut self, e: &mut Emitter, block: Block, context: Context) {
        for stmt in block {
            match stmt {
                Stmt::Parallel(parallel) => self.parallel(e, parallel, context),
                Stmt::Transfer { site, target, source } => element::transfer_views(e, &site, &target, &source),
                Stmt::Spawn { group, copies, body } => {
                    let body = self.nested(e, body, Context { is_serial: false, ..context });
                    task::spawn(e, context.around.sharing, group, &copies, body);
                }
                Stmt::On { locale, body } if self.has_gpus => {
                    let inside = Context { locality: Locality::of(&locale), is_serial: false, ..context };
                    let body = self.nested(e, body, inside);
                    task::on(e, locale, body);
                }
                Stmt::On { locale, body } => {
                    // The locale may come from an array, whose bounds are still to be checked.
                    e.bind(locale);
                    self.block(e, body, context);
                }
                mut stmt => {
                    stmt.for_each_block_mut(|inner| *inner = self.nested(e, mem::take(inner), context));
                    e.push(stmt);
                }
            }
        }
    }

    fn parallel(&mut self, e: &mut Emitter, parallel: Box<Parallel>, context: Context) {
        let mut stmt = Stmt::Parallel(parallel);
        stmt.for_each_operand_mut(|node| {
            if let visit::NodeMut::Expr(operand) = node {
                *operand = e.bind(&*operand);
            }
        });
        let is_eligible = self.options.gpu && self.judge(e, &stmt, context);
        let is_hidden = !self.options.counts(as_loop(&stmt).kind);
        let hide = |e: &mut Emitter, change| {
            is_hidden.then(|| e.runtime("steeple_hide_gpu_work", vec![Expr::i64(change)], Type::VOID));
        };
        let on_gpu = (is_eligible && context.locality != Locality::Host).then(|| {
            e.nested(|e| {
                hide(e, 1);
                self.gpu_version(e, stmt.clone(), context);
                hide(e, -1);
            })
        });
        let on_host = (context.locality.of_host_version(is_eligible))
            .map(|locality| e.nested(|e| self.host_version(e, stmt, Context { locality, ..context })));
        match (on_gpu, on_host) {
            (Some(then), Some(otherwise)) => {
                let condition = task::here(e).differs(0);
                e.push(Stmt::If { condition, then, otherwise });
            }
            (on_gpu, on_host) => e.extend(on_gpu.or(on_host).unwrap_or_default()),
        }
    }

    /// Reports whether a loop can be a kernel.
    fn judge(&mut self, e: &Emitter, stmt: &Stmt, context: Context) -> bool {
        let obstacle = self.summaries.block(e.program, &e.function, slice::from_ref(stmt), Side::Device).obstacle;
        match &obstacle {
            None => eligibility::accept(e.program, self.report, stmt),
            Some(obstacle) => {
                let why = eligibility::explain(e.program, &self.report.trails, as_loop(stmt).origin, obstacle);
                eligibility::reject(e.program, self.report, as_loop(stmt), why, context.locality == Locality::Gpu);
            }
        }
        obstacle.is_none()
    }

    fn gpu_version(&mut self, e: &mut Emitter, mut stmt: Stmt, context: Context) {
        let effects = self.summaries.block(e.program, &e.function, slice::from_ref(&stmt), Side::Device);
        let here = effects.asks_here.then(|| task::here(e));
        stmt.for_each_block_mut(|block| {
            specialise(e.types(), block, Side::Device);
            *block = self.clones.adapt(e, &mut self.summaries, mem::take(block), here.as_ref());
        });
        let captures = capture(e, &mut self.summaries, context.around, &mut stmt, Side::Device);
        let parallel = as_loop(&stmt);
        let site = site_of(parallel);
        let name = self.names.next(&e.program.sites[site]);
        for note in kernel::run(e, name, parallel, &captures, self.options, &mut self.narrowed) {
            self.report.note(site, note);
        }
    }

    fn host_version(&mut self, e: &mut Emitter, mut stmt: Stmt, context: Context) {
        let Parallel { site, kind, gpu, .. } = as_loop(&stmt);
        if gpu.assertion == Some(GpuAssertion::OnGpu) {
            return e.halt(site, "assertOnGpu() failed");
        }
        // Where `here` may be a GPU, an inner loop may yet be a kernel.
        let fills_cores = *kind != ParallelKind::Foreach && context.locality == Locality::Host;
        let inside = Context { is_serial: context.is_serial || fills_cores, ..context };
        stmt.for_each_block_mut(|block| {
            specialise(e.types(), block, Side::Host);
            *block = self.nested(e, mem::take(block), inside);
        });
        if context.is_serial {
            return serial::run_loop(e, host::with_free_sums(e, self.options, as_loop(&stmt).clone()));
        }
        let captures = capture(e, &mut self.summaries, context.around, &mut stmt, Side::Host);
        host::run(e, as_loop(&stmt), captures, self.options, self.has_gpus.then_some(&mut self.narrowed));
    }
}

/// A loop is handled as a statement, which is what the traversals take.
fn as_loop(stmt: &Stmt) -> &Parallel {
    let Stmt::Parallel(parallel) = stmt else { unreachable!("only parallel loops have versions") };
    parallel
}

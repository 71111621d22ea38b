//! Joins parallel loops, and removes the arrays that only carried values between them.
//!
//! Works on stretches: runs of statements in one block with no call, task, serial loop over arrays or exit among them.
//! Nothing leaves its stretch, so nothing crosses a wait or a clock read. Within one, nothing crosses a statement that
//! may halt or that touches an element from the host. Each rewrite is made on fresh footprints of the whole stretch.

mod checks;
mod contract;
mod copies;
mod gather;
mod merge;
mod overwrite;
mod privacy;
mod recompute;
mod rounding;

use std::{mem, slice};

use rustc_hash::FxHashSet;
use steeple_ir::visit::any_stmt;
use steeple_ir::*;

use self::privacy::{Group, Privacy};
pub use self::recompute::cost;
pub use self::rounding::round_products;
use crate::dependence::{
    COUNT_LAUNCHES, Facts, Item, Library, Observers, has_loop, host_functions, is_self_contained, keeps_facts, site_of,
};
use crate::emit::{Emitter, Operand};
use crate::{LoopReport, Options, Report, Rewrite, reachability, simplify};

/// The time to optimise a stretch grows with the square of its loops.
const MAX_LOOPS: usize = 32;

pub fn run(program: &mut Program, options: &Options, report: &mut Report) {
    if !options.may_permit(Rewrite::Fusion) {
        return;
    }
    let (library, observers) = (Library::of(program), Observers::of(program));
    if !observers.traces {
        gather::inline_array_procedures(program, options);
        reachability::run(program);
    }
    let ids = host_functions(program);
    let e = &mut Emitter::new(program);
    for id in ids {
        let mut has_changed = false;
        e.rebuild(id, |e, mut body| {
            let privacy = Privacy::of(e.program, &library, id, &e.function, &body);
            let mut pass = Pass { options, report, observers, privacy, has_changed: false };
            pass.block(&mut Facts::new(e, &library, &body), &mut body);
            has_changed = pass.has_changed;
            if has_changed {
                contract::remove_unread_arrays(&mut pass, e, &mut body);
            }
            e.extend(body);
        });
        if has_changed && options.permits(Rewrite::Simplify) {
            simplify::function(&mut e.program.functions[id], &e.program.types);
        }
    }
}

struct Pass<'a> {
    options: &'a Options,
    report: &'a mut Report,
    observers: Observers,
    privacy: Privacy,
    has_changed: bool,
}

/// A stretch, as the rewrites see it. The facts are those at its end.
struct Stretch<'s, 'r, 'a, 'p> {
    pass: &'s mut Pass<'r>,
    facts: &'s mut Facts<'a, 'p>,
    items: Vec<Item>,
    /// The private arrays that nothing outside the stretch reads.
    confined: &'s FxHashSet<Group>,
}

/// Makes one change, or returns false.
type Rule = fn(&mut Stretch) -> bool;

fn is_bulk(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Parallel(_) | Stmt::Transfer { .. })
}

fn belongs_in_stretch(program: &Program, stmt: &Stmt) -> bool {
    use Stmt::*;
    let mut is_more =
        |stmt: &Stmt| !matches!(stmt, Let(..) | Assign(..) | If { .. } | Block(..) | Break(_) | Halt { .. } | Line(_));
    is_bulk(stmt)
        || keeps_facts(program, stmt)
        || !any_stmt(slice::from_ref(stmt), &mut is_more) && is_self_contained(stmt)
}

impl Pass<'_> {
    fn block(&mut self, facts: &mut Facts, block: &mut Block) {
        let mut pending = mem::take(block).into_iter().peekable();
        while let Some(mut stmt) = pending.next() {
            let start = block.len();
            if belongs_in_stretch(facts.e.program, &stmt) {
                let mut loops = usize::from(is_bulk(&stmt));
                let mut stmts = vec![stmt];
                while let Some(next) =
                    pending.next_if(|next| loops < MAX_LOOPS && belongs_in_stretch(facts.e.program, next))
                {
                    loops += usize::from(is_bulk(&next));
                    stmts.push(next);
                }
                block.extend(if loops > 1 { self.stretch(facts, stmts) } else { stmts });
            } else {
                if has_loop(slice::from_ref(&stmt)) {
                    facts.enter(&mut stmt, |facts, inner| self.block(facts, inner));
                }
                block.push(stmt);
            }
            block[start..].iter().for_each(|stmt| facts.step(stmt));
        }
    }

    fn stretch(&mut self, facts: &mut Facts, mut stmts: Block) -> Block {
        if self.observers.traces {
            for stmt in &stmts {
                if let Stmt::Parallel(parallel) = stmt {
                    self.report.note(site_of(parallel), "not fused, because the program traces each launch");
                }
            }
            return stmts;
        }
        let confined = &self.privacy.confined_to(facts.e.program, &stmts);
        let mark = facts.mark();
        checks::remove_needless(self.options, facts, &mut stmts);
        let mut stretch = Stretch { pass: self, facts, items: Vec::new(), confined };
        let examine = |stretch: &mut Stretch, stmts: Block| {
            stretch.facts.rewind(mark);
            stretch.items = stmts.into_iter().map(|stmt| stretch.facts.item(stmt)).collect();
        };
        let exhaust = |stretch: &mut Stretch, rules: &[Rule]| {
            while rules.iter().any(|rule| rule(stretch)) {
                stretch.pass.has_changed = true;
                let stmts = stretch.take();
                examine(stretch, stmts);
            }
        };
        examine(&mut stretch, stmts);
        exhaust(&mut stretch, &[overwrite::remove_dead_fill, copies::write_in_place]);
        let copies = copies::turn_into_loops(&mut stretch);
        if !copies.is_empty() {
            let stmts = stretch.take();
            examine(&mut stretch, stmts);
        }
        exhaust(&mut stretch, &[recompute::substitute, merge::join_best, contract::keep_in_register]);
        merge::explain(&mut stretch);
        let mut stmts = stretch.take();
        copies::restore(&mut stmts, &copies);
        facts.rewind(mark);
        stmts
    }

    /// What accounts for loops that are launched no more, or only as the `joint` loop.
    fn retire(&mut self, e: &mut Emitter, loops: &[&Parallel], joint: Option<&Parallel>) -> Block {
        for parallel in loops.iter().filter(|it| self.options.gpu && it.kind != ParallelKind::Initialise) {
            let entry = LoopReport { site: parallel.origin, ineligible: None };
            self.report.loops.extend((!self.report.loops.contains(&entry)).then_some(entry));
        }
        let launches = |parallel: &Parallel| {
            let is_counted = Expr::bool(self.options.counts(parallel.kind));
            parallel.axes.iter().fold(is_counted, |so_far, axis| so_far.and(axis.extent.above(0))).to(Type::I64)
        };
        e.nested(|e| {
            if self.observers.counts {
                let stated = loops.iter().fold(Expr::i64(0), |sum, parallel| launches(parallel).plus(sum));
                e.runtime(COUNT_LAUNCHES, vec![stated.minus(joint.map_or(Expr::i64(0), launches))], Type::VOID);
            }
        })
    }
}

impl Stretch<'_, '_, '_, '_> {
    fn take(&mut self) -> Block {
        self.items.drain(..).map(|item| item.stmt).collect()
    }

    fn parallel(&self, at: usize) -> &Parallel {
        let Stmt::Parallel(parallel) = &self.items[at].stmt else { unreachable!("the item was found to be a loop") };
        parallel
    }

    fn line(&self, at: usize) -> u32 {
        self.facts.e.program.sites[site_of(self.parallel(at))].line
    }

    fn note(&mut self, at: usize, text: impl Into<String>) {
        self.pass.report.note(site_of(self.parallel(at)), text);
    }

    fn remove_loop(&mut self, at: usize) {
        let Stmt::Parallel(parallel) = self.items.remove(at).stmt else { unreachable!("only loops are removed") };
        let stmts = self.pass.retire(self.facts.e, &[&parallel], None);
        self.items.splice(at..at, stmts.into_iter().map(|stmt| Item { stmt, footprint: Default::default() }));
    }

    /// The array of a view, if nothing outside the stretch reads it.
    fn confined_array(&self, view: &View) -> Option<Group> {
        self.pass.privacy.group_of(self.facts.e.types(), view).filter(|group| self.confined.contains(group))
    }

    /// The items that read an array.
    fn readers(&self, group: Group) -> Vec<usize> {
        let reads = |&at: &usize| self.pass.privacy.is_read_by(self.facts.e.program, group, &self.items[at].stmt);
        (0..self.items.len()).filter(reads).collect()
    }
}

/// Whether the loop leaves its schedule to the compiler, and its tasks have no state of their own.
pub fn is_ordinary(parallel: &Parallel) -> bool {
    let Parallel { gpu, start, finish, .. } = parallel;
    gpu.block_size.is_none() && gpu.iterations_per_thread.is_none() && start.is_empty() && finish.is_empty()
}

/// Whether the loop does nothing but store to the elements of one array.
fn only_stores(item: &Item) -> bool {
    let mut stores = item.footprint.touches.iter().filter(|touch| touch.is_write);
    item.as_loop().is_some()
        && item.footprint.writes.is_empty()
        && !item.footprint.may_halt
        && stores.next().is_some_and(|first| stores.all(|other| other.identity == first.identity))
}

//! Remembers the line of each call before inlining erases it, so that a diagnostic can show the way to its cause.
//!
//! Assumes that iterators are gone. Removes the `Line` statements, unless codegen wants them.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::rewrite_stmts;
use steeple_ir::{Callee, FunctionId, Program, SiteId, Stmt};

use crate::Options;

/// Something that code does, which a kernel may be unable to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    Call(FunctionId),
    IndirectCall,
    Task,
    On,
}

/// A step, with its line if the user wrote it.
pub type Footprint = (Step, Option<SiteId>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Code {
    Function(FunctionId),
    /// All the parallel loops of this origin.
    Loop(SiteId),
}

#[derive(Debug, Default)]
pub struct Trails(FxHashMap<Code, Vec<Footprint>>);

pub fn record(program: &mut Program, options: &Options) -> Trails {
    let mut trails = Trails::default();
    for (id, function) in program.functions.iter_mut_enumerated() {
        if options.gpu {
            trails.walk(&function.body, &mut vec![Code::Function(id)], None);
        }
        if !options.keep_lines {
            rewrite_stmts(&mut function.body, &mut |stmt, out| {
                out.extend((!matches!(stmt, Stmt::Line(_))).then_some(stmt));
            });
        }
    }
    trails
}

impl Trails {
    fn walk(&mut self, block: &[Stmt], holders: &mut Vec<Code>, mut line: Option<SiteId>) {
        for stmt in block {
            let depth = holders.len();
            let mut mark = |step| holders.iter().for_each(|&code| self.0.entry(code).or_default().push((step, line)));
            match stmt {
                Stmt::Call { callee: Callee::Function(id), .. } => mark(Step::Call(*id)),
                Stmt::Call { callee: Callee::Pointer(_), .. } => mark(Step::IndirectCall),
                Stmt::Spawn { .. } => mark(Step::Task),
                Stmt::On { .. } => mark(Step::On),
                Stmt::Line(site) => line = Some(*site),
                Stmt::Parallel(parallel) => holders.push(Code::Loop(parallel.origin)),
                _ => {}
            }
            stmt.for_each_block(|inner| self.walk(inner, holders, line));
            holders.truncate(depth);
        }
    }

    /// The steps from a loop through each of `landmarks` in turn, with those that inlining has since removed.
    pub fn retrace(&self, origin: SiteId, landmarks: &[Step]) -> Vec<Footprint> {
        let (mut from, mut trail) = (Code::Loop(origin), Vec::new());
        for &landmark in landmarks {
            trail.extend(self.shortest(from, landmark).unwrap_or(vec![(landmark, None)]));
            if let Step::Call(id) = landmark {
                from = Code::Function(id);
            }
        }
        trail
    }

    fn shortest(&self, from: Code, to: Step) -> Option<Vec<Footprint>> {
        let (mut pending, mut seen) = (VecDeque::from([(from, Vec::new())]), FxHashSet::default());
        while let Some((code, trail)) = pending.pop_front() {
            for &footprint in self.0.get(&code).into_iter().flatten() {
                let extended = || [&trail[..], &[footprint]].concat();
                match footprint.0 {
                    step if step == to => return Some(extended()),
                    Step::Call(id) if seen.insert(id) => pending.push_back((Code::Function(id), extended())),
                    _ => {}
                }
            }
        }
        None
    }
}

//! Splits a serial loop into a part whose turns are independent, and a part that takes their results in order.
//!
//! In `sum += A[i, k] * X[k]` lanes can load and multiply side by side, and then all add the products in order.

use std::slice;

use rustc_hash::FxHashSet;
use steeple_ir::visit::{Node, NodeMut, walk_locals, walk_nodes, walk_stmts_mut};
use steeple_ir::*;

use super::{is_accumulator, is_plain};
use crate::emit::Emitter;
use crate::parallel::access::Definitions;
use crate::parallel::kernel::statements::{assigned_outside, block_may_leave, breaks_out, has_effects};
use crate::parallel::kernel::survey::{Access, Survey, Use};

/// Each turn's terms pass through shuffles.
const MOST_TERM_BYTES: u64 = 16;

pub struct Split {
    /// Assigns the terms, which it does not declare.
    pub independent: Parallel,
    pub terms: Vec<Local>,
    /// Reads the terms and the position, and touches only locals.
    pub ordered: Block,
    /// The ordered part updates the outer loop's accumulators.
    pub is_for_leader: bool,
}

impl Split {
    pub fn of(e: &mut Emitter, survey: &Survey, outer: &Parallel, axis: Axis, body: &Block) -> Option<Split> {
        let declared = Definitions::of(e.types(), body).declared;
        (!breaks_out(body) && has_independent_accesses(survey, axis.position, &declared)).then_some(())?;
        let carried = assigned_outside(body);
        let is_for_leader = carried.iter().any(|&local| is_accumulator(outer, local));
        carried.iter().all(|&local| is_accumulator(outer, local) == is_for_leader).then_some(())?;

        let dependent = dependents(e.types(), body, carried);
        let mut splitter = Splitter { e, survey, dependent, declared, independent: Block::new(), terms: Vec::new() };
        let mut ordered = Block::new();
        for stmt in body {
            if !mentions(stmt, &splitter.dependent) {
                splitter.independent.push(stmt.clone());
                continue;
            }
            let (mut stmt, mut is_certain) = (vec![stmt.clone()], true);
            walk_stmts_mut(&mut stmt, &mut |stmt| {
                stmt.for_each_operand_mut(|node| splitter.extract(node, is_certain));
                is_certain = false;
            });
            ordered.extend(stmt);
        }
        let Splitter { e, dependent, declared, independent, terms, .. } = splitter;
        let mut is_local = !has_effects(&ordered) && !block_may_leave(&ordered);
        walk_nodes(&ordered, &mut |node| {
            is_local &= !matches!(node, Node::Place(Place { kind: PlaceKind::Deref(_), .. }))
        });
        walk_locals(&ordered, &mut |local| is_local &= dependent.contains(local) || !declared.contains(local));
        let terms: Vec<_> = terms.into_iter().map(|(_, term)| term).collect();
        let bytes: u64 = terms.iter().map(|&term| e.types().size(e.place(term).ty)).sum();
        (is_local && bytes <= MOST_TERM_BYTES && terms.iter().all(|&term| is_plain(e, term))).then_some(())?;
        let independent = Parallel { axes: vec![axis], reductions: Vec::new(), body: independent, ..outer.clone() };
        Some(Split { independent, terms, ordered, is_for_leader })
    }
}

/// Whether no turn touches an element that another stores to.
fn has_independent_accesses(survey: &Survey, position: Local, declared: &FxHashSet<Local>) -> bool {
    let inside = || survey.accesses.iter().filter(|access| access.loops.contains(&position));
    let has_own_element = |access: &Access| {
        access.address.offset.as_ref().is_some_and(|at| {
            at.is_contiguous_in(position)
                && at.provisos.is_empty()
                && !at.terms.keys().any(|local| declared.contains(local))
        })
    };
    inside().filter(|access| access.kind != Use::Load).all(|write| {
        let mut others = inside().filter(|access| access.address.region == write.address.region);
        has_own_element(write) && others.all(|access| access.address == write.address)
    })
}

fn mentions(stmt: &Stmt, locals: &FxHashSet<Local>) -> bool {
    let mut found = false;
    walk_locals(slice::from_ref(stmt), &mut |local| found |= locals.contains(local));
    found
}

/// The carried locals, and every local that a statement which names one of these declares or sets.
fn dependents(types: &Types, body: &[Stmt], mut dependent: FxHashSet<Local>) -> FxHashSet<Local> {
    loop {
        let count = dependent.len();
        for stmt in body {
            if mentions(stmt, &dependent) {
                let Definitions { declared, assignments, .. } = Definitions::of(types, slice::from_ref(stmt));
                dependent.extend(declared.into_iter().chain(assignments.into_keys()));
            }
        }
        if dependent.len() == count {
            return dependent;
        }
    }
}

struct Splitter<'a, 'p> {
    e: &'a mut Emitter<'p>,
    survey: &'a Survey,
    dependent: FxHashSet<Local>,
    /// By the loop's body.
    declared: FxHashSet<Local>,
    independent: Block,
    /// Each with its value.
    terms: Vec<(Expr, Local)>,
}

impl Splitter<'_, '_> {
    /// Makes a term of each largest independent expression that differs between turns, unless it could fault where the
    /// source would not evaluate it.
    fn extract(&mut self, node: NodeMut, is_certain: bool) {
        let NodeMut::Expr(expr) = node else { return node.for_each_child(|child| self.extract(child, is_certain)) };
        let has = |test: &dyn Fn(Node) -> bool| Node::Expr(expr).any(&mut |node| test(node));
        let names = |locals: &FxHashSet<Local>| {
            has(&|node| matches!(node, Node::Place(place) if place.root_local().is_some_and(|l| locals.contains(&l))))
        };
        let may_fault = has(&|node| match node {
            Node::Place(place) => matches!(place.kind, PlaceKind::Deref(_) | PlaceKind::Index(..)),
            Node::Expr(part) => {
                matches!(part.kind, ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..))
                    && ![Type::F32, Type::F64].contains(&part.ty)
            }
        });
        if !names(&self.dependent) && (is_certain || !may_fault) {
            if may_fault || names(&self.declared) {
                *expr = self.term(expr.clone()).load();
            }
        } else {
            let mut is_certain = is_certain;
            let is_lazy = matches!(expr.kind, ExprKind::Select(..));
            NodeMut::Expr(expr).for_each_child(|child| {
                self.extract(child, is_certain);
                is_certain &= !is_lazy;
            });
        }
    }

    fn term(&mut self, value: Expr) -> Place {
        let is_fixed = !Node::Expr(&value).any(&mut |node| match node {
            Node::Place(Place { kind: PlaceKind::Local(local), .. }) => !self.survey.definitions.is_fixed(*local),
            _ => matches!(node, Node::Place(Place { kind: PlaceKind::Deref(_), .. })),
        });
        if let Some(&(_, term)) = self.terms.iter().find(|(known, _)| is_fixed && *known == value) {
            return self.e.place(term);
        }
        let term = self.e.function.add_local("", value.ty);
        self.independent.push(Stmt::Assign(self.e.place(term), value.clone()));
        self.terms.push((value, term));
        self.e.place(term)
    }
}

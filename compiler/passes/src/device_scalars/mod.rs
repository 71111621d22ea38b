//! Keeps the results of reductions, and the scalars computed from them, on the device throughout a serial loop.
//!
//! Such scalars live in a cell: one element in the memory of `here`. The statements that compute them become the
//! conclusion of the reduction before them, and later loops read the cell, so the host waits for neither. A reduction
//! is left alone if the host needs anything that comes of it before the serial loop ends.

mod relay;
mod reorder;

use std::collections::{BTreeMap, BTreeSet};
use std::{mem, slice};

use steeple_ir::visit::{NodeMut, any_stmt, walk_locals, walk_nodes_mut, walk_stmts, walk_stmts_mut};
use steeple_ir::*;

use crate::dependence::{
    Facts, Item, Library, Observers, Variable, has_loop, host_functions, is_self_contained, site_of,
};
use crate::emit::{Emitter, Operand};
use crate::parallel::access::{Root, holds_pointers};
use crate::{Options, Report, Rewrite};

pub fn run(program: &mut Program, options: &Options, report: &mut Report) {
    // `GpuDiagnostics` would see the copies to and from the cell.
    let Observers { counts, traces } = Observers::of(program);
    if !(program.uses_gpus && options.gpu && options.may_permit(Rewrite::DeviceScalars)) || counts || traces {
        return;
    }
    let (library, functions) = (Library::of(program), host_functions(program));
    let e = &mut Emitter::new(program);
    for id in functions {
        e.rebuild(id, |e, mut body| {
            walk_stmts_mut(&mut body, &mut leave_by_own_label);
            if any_stmt(&body, &mut is_candidate) {
                Pass { options, report }.block(&mut Facts::new(e, &library, &body), &mut body);
            }
            e.extend(body);
        });
    }
}

fn reduces(stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Parallel(parallel) if !parallel.reductions.is_empty())
}

fn reductions(items: &[Item]) -> BTreeSet<usize> {
    (0..items.len()).filter(|&at| reduces(&items[at].stmt)).collect()
}

/// A `break` names a block around its loop, which is often all that the block holds.
fn leave_by_own_label(stmt: &mut Stmt) {
    if let Stmt::Block(outer, block) = stmt
        && let Some(Stmt::Loop(own, body) | Stmt::Counted { label: own, body, .. }) = block.last_mut()
    {
        walk_stmts_mut(body, &mut |stmt| {
            if *stmt == Stmt::Break(*outer) {
                *stmt = Stmt::Break(*own);
            }
        });
    }
}

/// A serial loop that reduces in each turn, and that is left only by its own end, where the cell is read and freed.
fn is_candidate(stmt: &Stmt) -> bool {
    let (Stmt::Loop(_, body) | Stmt::Counted { body, .. }) = stmt else { return false };
    body.iter().any(reduces) && is_self_contained(stmt)
}

struct Pass<'a> {
    options: &'a Options,
    report: &'a mut Report,
}

/// For each scalar in the cell, the reductions that it comes from, by their place in the body.
type Sources = BTreeMap<Local, BTreeSet<usize>>;

impl Pass<'_> {
    fn block(&mut self, facts: &mut Facts, block: &mut Block) {
        for mut stmt in mem::take(block) {
            let start = block.len();
            if !matches!(stmt, Stmt::Parallel(_)) && has_loop(slice::from_ref(&stmt)) {
                facts.enter(&mut stmt, |facts, inner| self.block(facts, inner));
            }
            let (mut before, mut after) = Default::default();
            if is_candidate(&stmt) {
                facts.enter(&mut stmt, |facts, body| (before, after) = self.serial_loop(facts, body));
            }
            block.extend([before, vec![stmt], after].into_iter().flatten());
            block[start..].iter().for_each(|stmt| facts.step(stmt));
        }
    }

    /// Returns what must precede and follow the loop.
    fn serial_loop(&mut self, facts: &mut Facts, body: &mut Block) -> (Block, Block) {
        let mut items: Vec<_> = mem::take(body).into_iter().map(|stmt| facts.item(stmt)).collect();
        if self.options.may_permit(Rewrite::DeviceScalars) {
            reorder::run(facts, &mut items);
        }
        let mut kept = reductions(&items);
        let (sources, owners) = loop {
            let sources = sources(&items, &kept);
            match assign_statements(facts, &items, &kept, &sources) {
                Ok(owners) => break (sources, owners),
                Err(needed) => {
                    for at in &sources[&needed] {
                        kept.remove(at);
                        self.note(&items[*at], "the host waits for this result, which it needs within the loop");
                    }
                }
            }
        };
        if kept.is_empty() || !self.options.permits(Rewrite::DeviceScalars) {
            *body = items.into_iter().map(|item| item.stmt).collect();
            return Default::default();
        }
        kept.iter().for_each(|&at| self.note(&items[at], "its result stays on the device, so the host does not wait"));
        let mut chains = relay::chains(facts.e, &items, &kept, &sources);
        chains.retain(|_| self.options.permits(Rewrite::RelayedFolds));
        for &sender in chains.iter().flat_map(|chain| &chain[..chain.len() - 1]) {
            self.note(&items[sender], "if it is small, the loop that needs its result folds the blocks' results");
        }
        let mut stmts: Block = items.into_iter().map(|item| item.stmt).collect();
        let edges = rewrite(facts.e, &mut stmts, &kept, &sources, &owners, &chains);
        *body = stmts;
        edges
    }

    fn note(&mut self, item: &Item, text: &str) {
        if let Stmt::Parallel(parallel) = &item.stmt {
            self.report.note(site_of(parallel), text);
        }
    }
}

fn is_arithmetic(Item { stmt, footprint }: &Item) -> bool {
    matches!(stmt, Stmt::Let(_, Some(_)) | Stmt::Assign(..) | Stmt::If { .. } | Stmt::Block(..))
        && footprint.barrier.is_none()
        && !footprint.has_inner_loop
}

fn mentioned(block: &[Stmt], sources: &Sources) -> BTreeSet<Local> {
    let mut found = BTreeSet::new();
    walk_locals(block, &mut |local| found.extend(sources.contains_key(local).then_some(*local)));
    found
}

/// The locals that a statement of scalar arithmetic sets.
fn scalar_targets(item: &Item) -> Option<Vec<Local>> {
    let footprint = &item.footprint;
    let is_scalar = is_arithmetic(item) && footprint.reads.iter().all(|read| !matches!(read.root, Root::Pointee(..)));
    let local = |root| if let Root::Local(local) = root { Some(local) } else { None };
    footprint.writes.iter().map(|write| local(write.root)).collect::<Option<_>>().filter(|_| is_scalar)
}

fn sources(items: &[Item], kept: &BTreeSet<usize>) -> Sources {
    let mut sources = Sources::new();
    for &at in kept {
        items[at].stmt.for_each_local(|&local, role| {
            if role == visit::Role::Written {
                sources.entry(local).or_default().insert(at);
            }
        });
    }
    loop {
        let before = sources.clone();
        for item in items {
            let operands = mentioned(slice::from_ref(&item.stmt), &sources);
            let from: BTreeSet<_> = operands.iter().flat_map(|operand| &sources[operand]).copied().collect();
            for target in scalar_targets(item).filter(|_| !from.is_empty()).unwrap_or_default() {
                sources.entry(target).or_default().extend(&from);
            }
        }
        if sources == before {
            return sources;
        }
    }
}

/// Gives each scalar statement to the reduction that is to run it, or names a scalar that the host needs.
fn assign_statements(
    facts: &Facts,
    items: &[Item],
    kept: &BTreeSet<usize>,
    sources: &Sources,
) -> Result<BTreeMap<usize, usize>, Local> {
    let types = facts.e.types();
    let has_pointers = |local| holds_pointers(types, facts.e.place(local).ty);
    if let Some(&unfit) = sources.keys().find(|&&it| facts.is_exposed(Variable::Local(it)) || has_pointers(it)) {
        return Err(unfit);
    }
    let mut owners = BTreeMap::new();
    for (at, item) in items.iter().enumerate() {
        let Some(&scalar) = mentioned(slice::from_ref(&item.stmt), sources).first() else { continue };
        if let Some(parallel) = item.as_loop() {
            // Only the body may read the cell, and only the loop's own conclusion may write it.
            let mut shell = Parallel { body: Block::new(), ..parallel.clone() };
            let results: Vec<_> =
                shell.reductions.iter().map(|fold| fold.result).filter(|_| kept.contains(&at)).collect();
            shell.reductions.iter_mut().filter(|_| kept.contains(&at)).for_each(|fold| fold.result = fold.accumulator);
            let written = item.footprint.writes.iter().filter_map(|write| match write.root {
                Root::Local(local) if sources.contains_key(&local) && !results.contains(&local) => Some(local),
                _ => None,
            });
            let outside_body = mentioned(&[Stmt::Parallel(Box::new(shell))], sources);
            if let Some(needed) = outside_body.into_iter().chain(written).next() {
                return Err(needed);
            }
        } else if !matches!(item.stmt, Stmt::Let(_, None)) {
            let owner = *kept.range(..at).next_back().filter(|_| scalar_targets(item).is_some()).ok_or(scalar)?;
            let mut passed = (owner + 1..at).filter(|between| !owners.contains_key(between)).map(|at| &items[at]);
            let is_declaration = |other: &Item| matches!(other.stmt, Stmt::Let(it, None) if sources.contains_key(&it));
            if passed.any(|other| !is_declaration(other) && facts.conflict(&other.footprint, &item.footprint)) {
                return Err(scalar);
            }
            owners.insert(at, owner);
        }
    }
    Ok(owners)
}

/// Emits the allocation of a cell, and returns its address and its one element.
fn allocate_cell(e: &mut Emitter, ty: Type) -> (Expr, Place) {
    let address = e.runtime("steeple_allocate_cell", vec![e.size_of(ty)], Type::U64);
    let pointer = e.program.types.pointer(ty, PointerKind::Data);
    let data = e.bind(address.to(pointer));
    let layout = [("first", 0), ("size", 1), ("stride", 1), ("step", 1)];
    let layout = layout.map(|(name, value)| (name, e.array(Type::I64, vec![Expr::i64(value)])));
    let layout = e.record("cell.layout", layout.to_vec());
    let view = View { data, layout: e.variable(layout), rank: 1, strided: false, unit_step: true };
    let element = Element { view, subscripts: vec![Expr::i64(0)], addressing: Addressing::Position };
    (address, Place { kind: PlaceKind::Element(Box::new(element)), ty })
}

fn free_cell(e: &mut Emitter, address: Expr) {
    e.runtime("steeple_free_cell", vec![address], Type::VOID);
}

fn rewrite(
    e: &mut Emitter,
    body: &mut Block,
    kept: &BTreeSet<usize>,
    sources: &Sources,
    owners: &BTreeMap<usize, usize>,
    chains: &[Vec<usize>],
) -> (Block, Block) {
    let scalars: Vec<_> = sources.keys().copied().collect();
    let mut outer: BTreeSet<_> = sources.keys().copied().collect();
    walk_stmts(body, &mut |stmt| {
        if let Stmt::Let(local, _) = stmt {
            outer.remove(local);
        }
    });
    let locals = &e.function.locals;
    let fields = scalars.iter().map(|&local| Field { name: locals[local].name.clone(), ty: locals[local].ty });
    let ty = e.program.types.add_struct("cell", fields.collect());
    let (mut before, (address, cell)) = e.nested_with(|e| allocate_cell(e, ty));
    let slots: BTreeMap<_, _> = scalars.iter().enumerate().map(|(at, &local)| (local, e.member(&cell, at))).collect();
    before.extend(e.nested(|e| outer.iter().for_each(|local| e.assign(&slots[local], e.place(*local)))));
    let mut after = e.nested(|e| {
        outer.iter().for_each(|local| e.assign(&e.place(*local), &slots[local]));
        free_cell(e, address);
    });
    let redirect = |block: &mut [Stmt], to: &BTreeMap<Local, Place>| {
        walk_nodes_mut(block, &mut |node| {
            if let NodeMut::Place(place) = node
                && let PlaceKind::Local(local) = place.kind
                && let Some(slot) = to.get(&local)
            {
                *place = slot.clone();
            }
        });
    };
    let mut conclusions: BTreeMap<usize, Block> = BTreeMap::new();
    for (&at, &owner) in owners {
        let moved = match body[at].clone() {
            Stmt::Let(local, Some(value)) => Stmt::Assign(e.place(local), value),
            stmt => stmt,
        };
        conclusions.entry(owner).or_default().push(moved);
    }
    for (at, stmt) in body.iter_mut().enumerate() {
        let Stmt::Parallel(parallel) = stmt else { continue };
        let mut copies = BTreeMap::new();
        let loads = e.nested(|e| {
            copies.extend(mentioned(&parallel.body, sources).into_iter().map(|it| (it, e.variable(&slots[&it]))));
        });
        redirect(&mut parallel.body, &copies);
        parallel.body.splice(..0, loads);
        if kept.contains(&at) {
            let results = parallel.reductions.iter();
            let results = results.map(|fold| Stmt::Assign(e.place(fold.result), e.place(fold.accumulator).load()));
            parallel.conclusion = results.chain(conclusions.remove(&at).unwrap_or_default()).collect();
            redirect(&mut parallel.conclusion, &slots);
        }
    }
    let mut pieces: Vec<_> = mem::take(body).into_iter().map(|stmt| vec![stmt]).collect();
    owners.keys().for_each(|&at| pieces[at].clear());
    for chain in chains {
        let (start, end) = e.nested_with(|e| relay::rewrite(e, &mut pieces, chain, &cell));
        before.extend(start);
        after.extend(end);
    }
    *body = pieces.concat();
    (before, after)
}

//! Leaves the last step of a small reduction to the loop that needs its result.
//!
//! Finding the last block to finish costs a small kernel more than its iterations do. So each block of the sender just
//! stores its partial result in a parcel, and every block of the receiver folds the parcel and runs the sender's
//! conclusion, on its own copy of the cell. All fold in one order, and so agree. The cell travels in the parcel, since
//! no kernel may write what its other blocks read; the receiver that ends a chain puts it back.

use std::collections::{BTreeMap, BTreeSet};
use std::slice;

use steeple_ir::visit::{NodeMut, walk_nodes_mut};
use steeple_ir::*;

use super::{Sources, allocate_cell, free_cell, mentioned};
use crate::calls::size;
use crate::dependence::{Item, is_self_contained};
use crate::emit::{Emitter, Operand};
use crate::fusion::is_ordinary;
use crate::parallel::access::Definitions;
use crate::parallel::kernel::stride::Stride;
use crate::parallel::kernel::tree::{Tree, can_shuffle};
use crate::parallel::kernel::{Thread, barrier, keep_loads_above, multiprocessors, shared_memory};
use crate::parallel::parts::Parts;

/// Also the most blocks, so that a thread loads one partial result.
const THREADS: i64 = 512;
/// For each multiprocessor, the most iterations of a small loop, and of one that gets one block there, not two.
const SMALL: i64 = 32 * THREADS;
const TINY: i64 = 4 * THREADS;
const LARGEST_BODY: usize = 1000;
const LARGEST_CELL: u64 = 256;

/// Runs of two or more loops, by their places in the body, in which each is the next to use the cell after the one
/// before, which is a reduction.
pub fn chains(e: &mut Emitter, items: &[Item], kept: &BTreeSet<usize>, sources: &Sources) -> Vec<Vec<usize>> {
    // Beside a call in each turn, the gain would not be worth more kernels.
    let calls = items.iter().any(|item| matches!(item.stmt, Stmt::Call { .. }) && item.footprint.barrier.is_some());
    if calls || sources.keys().map(|&local| e.types().size(e.place(local).ty)).sum::<u64>() > LARGEST_CELL {
        return Vec::new();
    }
    let (mut chains, mut is_open) = (Vec::<Vec<usize>>::new(), false);
    for (at, item) in items.iter().enumerate() {
        is_open &= is_self_contained(&item.stmt);
        let Stmt::Parallel(parallel) = &item.stmt else { continue };
        if mentioned(slice::from_ref(&item.stmt), sources).is_empty() {
            continue;
        }
        let suits = item.as_loop().is_some()
            && is_ordinary(parallel)
            && parallel.scan.is_none()
            && !item.footprint.has_inner_loop
            && size(&parallel.body) <= LARGEST_BODY;
        match chains.last_mut() {
            Some(chain) if suits && is_open => chain.push(at),
            _ => chains.push(vec![at]),
        }
        let state = e.nested_with(|e| Parts::new(e, parallel).state).1;
        is_open = suits && kept.contains(&at) && can_shuffle(e.types(), state);
    }
    chains.retain(|chain| chain.len() > 1);
    chains
}

/// A loop of the chain, as its small kernel runs it.
struct Member<'a> {
    parts: Parts<'a>,
    blocks: Expr,
    /// The cell as its kernel leaves it, and its blocks' results. The last of a chain has none.
    parcel: Option<Place>,
}

/// Gives each loop of the chain its small version. Emits what must precede the serial loop, and returns what must
/// follow it.
pub fn rewrite(e: &mut Emitter, pieces: &mut [Block], chain: &[usize], cell: &Place) -> Block {
    let processors = multiprocessors(e);
    // A receiver that proves large keeps the chain from being used in later turns.
    let (is_apt, relays) = (e.variable(processors.above(0)), e.variable(Expr::bool(false)));
    // Each kernel's own copy of the cell.
    let known = e.function.add_local("", cell.ty);

    let (mut originals, mut loops) = (Vec::new(), Vec::new());
    for (number, &at) in chain.iter().enumerate() {
        let Some(Stmt::Parallel(mut original)) = pieces[at].pop() else { unreachable!("a chain is of loops") };
        pieces[at] = e.nested(|e| {
            original.axes.iter_mut().for_each(|axis| axis.extent = e.bind(&axis.extent));
            let mut small = Parallel::clone(&original);
            replace_place(&mut small.body, cell, &e.place(known));
            if number + 1 < chain.len() {
                replace_place(&mut small.conclusion, cell, &e.place(known));
                capture_operands(e, &mut small, known);
            }
            loops.push(small);
        });
        originals.push(original);
    }

    let (mut members, mut parcels) = (Vec::new(), Vec::new());
    for (&at, small) in chain.iter().zip(&loops) {
        pieces[at].extend(e.nested(|e| {
            let parts = Parts::new(e, small);
            let is_small = parts.total.above(processors.times(SMALL)).negated();
            if members.is_empty() {
                e.assign(&relays, is_apt.and(is_small));
            } else {
                e.assign(&is_apt, is_apt.and(is_small));
            }
            let partials = e.program.types.array(parts.state, THREADS as u32);
            let fields = [cell.ty, partials].map(|ty| Field { name: String::new(), ty });
            parcels.push(Field { name: String::new(), ty: e.program.types.add_struct("parcel", fields.to_vec()) });
            let most = processors.times(parts.total.above(processors.times(TINY)).choose(2, 1)).at_most(THREADS);
            let blocks = e.bind(parts.total.over_up(THREADS).at_most(most).at_least(1));
            members.push(Member { parts, blocks, parcel: None });
        }));
    }
    parcels.pop();
    let ty = e.program.types.add_struct("parcels", parcels);
    let (address, parcels) = allocate_cell(e, ty);
    (0..chain.len() - 1).for_each(|number| members[number].parcel = Some(e.member(&parcels, number)));

    for (number, (&at, original)) in chain.iter().zip(originals).enumerate() {
        let sender = number.checked_sub(1).map(|before| &members[before]);
        let small = members[number].small_loop(e, sender, cell, known);
        let then = Renaming::default().copy_within(&[Stmt::Parallel(Box::new(small))], &mut e.function);
        pieces[at].push(Stmt::If { condition: relays.expr(), then, otherwise: vec![Stmt::Parallel(original)] });
    }
    e.nested(|e| free_cell(e, address))
}

fn replace_place(block: &mut [Stmt], old: &Place, new: &Place) {
    walk_nodes_mut(block, &mut |node| {
        if let NodeMut::Place(place) = node
            && place == old
        {
            *place = new.clone();
        }
    });
}

/// Gives the conclusion copies of the host's variables, which may change before the receiver is launched.
fn capture_operands(e: &mut Emitter, parallel: &mut Parallel, known: Local) {
    let mut own = Definitions::of(e.types(), &parallel.conclusion).declared;
    own.extend(parallel.reductions.iter().map(|fold| fold.accumulator).chain([known]));
    let (mut locals, mut globals) = (BTreeMap::new(), BTreeMap::new());
    walk_nodes_mut(&mut parallel.conclusion, &mut |node| {
        let NodeMut::Place(place) = node else { return };
        let copy = || e.variable(&*place);
        *place = match place.kind {
            PlaceKind::Local(local) if !own.contains(&local) => locals.entry(local).or_insert_with(copy).clone(),
            PlaceKind::Global(global) => globals.entry(global).or_insert_with(copy).clone(),
            _ => return,
        };
    });
}

fn partial(e: &Emitter, parcel: &Place, state: Type, block: &Expr) -> Place {
    Place { kind: PlaceKind::Index(Box::new(e.member(parcel, 1)), block.to(Type::I64)), ty: state }
}

impl Member<'_> {
    /// A loop with a position for each thread.
    fn small_loop(&self, e: &mut Emitter, sender: Option<&Member>, cell: &Place, known: Local) -> Parallel {
        let Member { parts, blocks, parcel } = self;
        let axis = Axis { position: e.function.add_local("", Type::I64), extent: blocks.times(THREADS) };
        let body = e.nested(|e| {
            let number = e.place(axis.position).to(Type::U32);
            let [index, block] = [number.modulo(THREADS), number.over(THREADS)].map(|part| e.bind(part));
            let thread = Thread { index, block, block_size: Expr::int(THREADS, Type::U32) };
            let stride = Stride::new(e, parts, &number.to(Type::I64), &axis.extent.to(Type::U32).to(Type::I64));
            e.push(Stmt::Let(known, None));
            let known = e.place(known);
            match sender {
                Some(sender) => sender.conclude(e, &thread, &known),
                None => e.assign(&known, cell),
            }
            let home = parcel.as_ref().map_or(cell.clone(), |parcel| e.member(parcel, 0));
            e.when(number.equals(0), |e| e.assign(&home, &known));
            let Some(parcel) = parcel else { return stride.run(e, 1) };
            let state = parts.run_task(e, |e| stride.run(e, 1));
            let (state, tree) = (e.variable(state), Tree::new(e, parts, &thread, THREADS as u32, true));
            tree.fold(e, &state);
            let own = partial(e, parcel, parts.state, &thread.block);
            e.when(thread.index.equals(0), |e| e.assign(&own, tree.total(e)));
        });
        let gpu = GpuAttributes::scheduled(THREADS);
        let mut small = Parallel { axes: vec![axis], body, gpu, ..parts.parallel.clone() };
        if parcel.is_some() {
            (small.reductions, small.conclusion) = Default::default();
        }
        small
    }

    /// Gives every thread of the receiver's block the cell as this loop's conclusion leaves it.
    fn conclude(&self, e: &mut Emitter, thread: &Thread, known: &Place) {
        let Member { parts, blocks, parcel: Some(parcel) } = self else { return };
        let (shared, state) = (shared_memory(e, known.ty, 1), parts.identity(e));
        let tree = Tree::new(e, parts, thread, THREADS as u32, true);
        e.assign(known, e.member(parcel, 0));
        let own = partial(e, parcel, parts.state, &thread.index);
        e.when(thread.index.below(blocks.to(Type::U32)), |e| e.assign(&state, &own));
        keep_loads_above(e);
        tree.fold(e, &state);
        e.when(thread.index.equals(0), |e| {
            parts.deliver(e, &tree.total(e));
            e.assign(&e.deref(&shared), known);
        });
        barrier(e);
        e.assign(known, e.deref(&shared));
    }
}

//! Emits the pieces of a captured loop, as often as a schedule needs them.

use steeple_ir::*;

use crate::emit::{Emitter, Operand, product};

struct Fold<'a> {
    accumulator: Local,
    other: Local,
    identity: &'a Block,
    combine: &'a Block,
}

pub struct Parts<'a> {
    pub parallel: &'a Parallel,
    pub extents: Vec<Expr>,
    /// The number of iterations.
    pub total: Expr,
    /// A struct with a field for the scan's accumulator, or for each reduction's.
    pub state: Type,
    folds: Vec<Fold<'a>>,
}

/// Emits a copy of what `build` emits, with new names for all that it declares.
fn fresh(e: &mut Emitter, build: impl FnOnce(&mut Emitter)) {
    let block = e.nested(build);
    let copy = Renaming::default().copy_within(&block, &mut e.function);
    e.extend(copy);
}

impl<'a> Parts<'a> {
    pub fn new(e: &mut Emitter, parallel: &'a Parallel) -> Parts<'a> {
        e.program.sites[parallel.origin].mark();
        let reductions =
            parallel.reductions.iter().map(|Reduction { accumulator, identity, other, combine, .. }| Fold {
                accumulator: *accumulator,
                other: *other,
                identity,
                combine,
            });
        let scan = parallel.scan.iter().map(|Scan { accumulator, identity, other, combine, .. }| Fold {
            accumulator: *accumulator,
            other: *other,
            identity,
            combine,
        });
        let folds: Vec<_> = scan.chain(reductions).collect();
        let fields = folds.iter().map(|fold| Field { name: String::new(), ty: e.place(fold.accumulator).ty }).collect();
        let extents: Vec<_> = parallel.axes.iter().map(|axis| axis.extent.clone()).collect();
        let total = if let [extent] = &extents[..] { extent.clone() } else { e.bind(product(&extents)) };
        Parts { parallel, extents, total, state: e.program.types.add_struct("accumulators", fields), folds }
    }

    pub fn has_state(&self) -> bool {
        !self.folds.is_empty()
    }

    /// One task or thread: `start`, the iterations that `iterate` emits, and `finish`. Returns the accumulators.
    /// Only once in a function.
    pub fn run_task(&self, e: &mut Emitter, iterate: impl FnOnce(&mut Emitter)) -> Expr {
        self.begin_folds(e);
        e.extend(self.parallel.start.clone());
        iterate(e);
        e.extend(self.parallel.finish.clone());
        self.accumulators(e)
    }

    fn begin_folds(&self, e: &mut Emitter) {
        for fold in &self.folds {
            e.push(Stmt::Let(fold.accumulator, None));
            fresh(e, |e| e.extend(fold.identity.clone()));
        }
    }

    fn accumulators(&self, e: &Emitter) -> Expr {
        let values = self.folds.iter().map(|fold| e.place(fold.accumulator).load());
        Expr::new(ExprKind::Aggregate(values.collect()), self.state)
    }

    fn at_positions(&self, e: &mut Emitter, positions: &[Expr], build: impl FnOnce(&mut Emitter)) {
        fresh(e, |e| {
            for (axis, position) in self.parallel.axes.iter().zip(positions) {
                e.push(Stmt::Let(axis.position, Some(position.clone())));
            }
            build(e);
        });
    }

    pub fn iterate(&self, e: &mut Emitter, positions: &[Expr]) {
        self.at_positions(e, positions, |e| e.extend(self.parallel.body.clone()));
    }

    /// A new variable that holds the identities.
    pub fn identity(&self, e: &mut Emitter) -> Place {
        let state = e.declare(self.state);
        fresh(e, |e| {
            self.begin_folds(e);
            e.assign(&state, self.accumulators(e));
        });
        state
    }

    /// Appends `later` to `state`.
    pub fn combine(&self, e: &mut Emitter, state: &Place, later: &Place) {
        for (index, fold) in self.folds.iter().enumerate() {
            fresh(e, |e| {
                e.push(Stmt::Let(fold.accumulator, Some(e.member(state, index).load())));
                e.push(Stmt::Let(fold.other, Some(e.member(later, index).load())));
                e.extend(fold.combine.clone());
                e.assign(&e.member(state, index), e.place(fold.accumulator));
            });
        }
    }

    /// Gives each reduction its result, or runs the loop's conclusion.
    pub fn deliver(&self, e: &mut Emitter, state: &Place) {
        if !self.parallel.conclusion.is_empty() {
            return fresh(e, |e| {
                for (index, fold) in self.folds.iter().enumerate() {
                    e.push(Stmt::Let(fold.accumulator, Some(e.member(state, index).load())));
                }
                e.extend(self.parallel.conclusion.clone());
            });
        }
        for (index, reduction) in self.parallel.reductions.iter().enumerate() {
            e.assign(&e.place(reduction.result), e.member(state, index));
        }
    }

    /// Stores the scan's operand at these positions.
    pub fn scan_operand(&self, e: &mut Emitter, scan: &Scan, positions: &[Expr], state: &Place) {
        self.at_positions(e, positions, |e| {
            e.push(Stmt::Let(scan.other, None));
            e.extend(self.parallel.body.clone());
            e.assign(&e.member(state, 0), e.place(scan.other));
        });
    }

    pub fn consume(&self, e: &mut Emitter, scan: &Scan, positions: &[Expr], state: &Place) {
        self.at_positions(e, positions, |e| {
            e.push(Stmt::Let(scan.accumulator, Some(e.member(state, 0).load())));
            e.extend(scan.consume.clone());
        });
    }
}

/// New variables that hold the positions of the iteration numbered `flat` in row order.
pub fn unflatten(e: &mut Emitter, flat: impl Operand, extents: &[Expr]) -> Vec<Place> {
    let mut positions = vec![e.variable(flat)];
    for extent in extents.iter().skip(1).rev() {
        let (rest, radix) = (positions[0].clone(), extent.at_least(1).to(Type::U64));
        positions.insert(1, e.variable(rest.to(Type::U64).modulo(&radix).to(Type::I64)));
        e.assign(&rest, rest.to(Type::U64).over(radix).to(Type::I64));
    }
    positions
}

pub fn values(places: &[Place]) -> Vec<Expr> {
    places.iter().map(Operand::expr).collect()
}

/// Brings positions back into range, when none is as much as twice its extent.
pub fn carry(e: &mut Emitter, positions: &[Place], extents: &[Expr]) {
    for d in (1..positions.len()).rev() {
        e.when(positions[d].below(&extents[d]).negated(), |e| {
            e.assign(&positions[d], positions[d].minus(&extents[d]));
            e.assign(&positions[d - 1], positions[d - 1].plus(1));
        });
    }
}

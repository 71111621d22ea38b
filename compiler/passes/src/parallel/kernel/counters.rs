//! Atomic updates of small arrays go to copies in each block's shared memory, which the block adds in at its end.
//!
//! Applies to a region that the loop only updates, with one operation and never using the old value. Assumes that the
//! regions are disjoint, and that every thread of a block runs `start` and `finish`.

use std::mem;

use steeple_ir::visit::NodeMut;
use steeple_ir::*;

use super::launch_test::LaunchTest;
use super::statements::{edit_blocks, rewrite_nodes};
use super::survey::{Address, Survey, Use};
use super::{Thread, barrier, shared_memory};
use crate::emit::{Emitter, Operand};
use crate::parallel::hoist::Region;

pub const THREADS: i64 = 512;
/// The bytes of counters that a block can hold.
pub const CAPACITY: i64 = 32 * 1024;
const WORD: i64 = 8;
/// Small counters have several copies, so that the threads of a warp seldom meet at one.
const MOST_COPIES: i64 = 32;
/// With fewer iterations than this for each counter, threads seldom meet in global memory either.
const ITERATIONS_PER_COUNTER: i64 = 4;

pub struct Counters {
    pub region: Local,
    /// `AtomicAdd` stands for `AtomicSub` too.
    pub update: Intrinsic,
    pub combine: BinaryOp,
    pub ty: Type,
    pub bytes: Expr,
}

pub struct Plan {
    pub counters: Vec<Counters>,
    pub test: LaunchTest,
}

fn combining(update: Intrinsic) -> Option<(Intrinsic, BinaryOp)> {
    use Intrinsic::*;
    Some(match update {
        AtomicAdd | AtomicSub => (AtomicAdd, BinaryOp::Add),
        AtomicMin => (update, BinaryOp::Min),
        AtomicMax => (update, BinaryOp::Max),
        AtomicAnd => (update, BinaryOp::And),
        AtomicOr => (update, BinaryOp::Or),
        AtomicXor => (update, BinaryOp::Xor),
        _ => return None,
    })
}

pub fn plan(types: &Types, survey: &Survey, regions: &[Region], total: &Expr) -> Option<Plan> {
    let (mut counters, mut test) = (Vec::new(), LaunchTest::default());
    for region in regions.iter().filter(|_| !survey.is_partial && !survey.communicates) {
        let mut updates = survey.accesses_of(region.pointer).map(|access| match access.kind {
            Use::Atomic(update, ty) if types.size(ty) >= 4 => Some((combining(update)?, ty)),
            _ => None,
        });
        let Some(first @ Some(((update, combine), ty))) = updates.next() else { continue };
        if updates.all(|other| other == first) && !survey.in_messages.contains(&region.pointer) {
            let [start, bytes] = region.extent.clone();
            test.require(start.equals(0));
            test.require(bytes.over(types.size(ty) as i64).below(total.over(ITERATIONS_PER_COUNTER)));
            counters.push(Counters { region: region.pointer, update, combine, ty, bytes });
        }
    }
    let words = counters.iter().map(|counters| counters.bytes.over_up(WORD)).reduce(|sum, words| sum.plus(words))?;
    test.require(words.below(CAPACITY / WORD + 1));
    Some(Plan { counters, test })
}

impl Counters {
    pub fn identity(&self, types: &Types) -> Expr {
        let TypeKind::Int { bits, signed } = types.kind(self.ty) else {
            let value = match self.combine {
                BinaryOp::Min => f64::INFINITY,
                BinaryOp::Max => f64::NEG_INFINITY,
                _ => -0.0,
            };
            return Expr::new(ExprKind::Real(value.to_bits()), self.ty);
        };
        let zero = Expr::int(0, self.ty);
        let least = if signed { Expr::int(-1 << (bits - 1), self.ty) } else { zero.clone() };
        match self.combine {
            BinaryOp::Min => least.negated(),
            BinaryOp::Max => least,
            BinaryOp::And => zero.negated(),
            _ => zero,
        }
    }

    /// Deals the counters out to the block's threads.
    fn for_each(&self, e: &mut Emitter, thread: &Thread, visit: impl FnOnce(&mut Emitter, &Place)) {
        let index = e.variable(&thread.index);
        e.repeat_while(index.below(self.bytes.over(e.size_of(self.ty)).to(Type::U32)), |e| {
            visit(e, &index);
            e.assign(&index, index.plus(THREADS));
        });
    }
}

/// Emits the host's part, and returns the loop to launch.
pub fn privatise(e: &mut Emitter, plan: &Plan, survey: &Survey, parallel: Parallel) -> Parallel {
    let mut starts = vec![0.expr()];
    for counters in &plan.counters {
        starts.push(e.bind(counters.bytes.over_up(WORD).plus(&starts[starts.len() - 1])));
    }
    // An odd number of words, so that the copies of a counter lie in different banks.
    let pitch = e.bind(starts[plan.counters.len()].or(1));
    let copies = e.bind((CAPACITY / WORD + 1).over(&pitch).at_most(MOST_COPIES).to(Type::U32));

    let (mut prologue, mut epilogue, mut private) = (Block::new(), Block::new(), Vec::new());
    prologue.extend(e.nested(|e| {
        let (thread, words) = (Thread::query(e, 0), shared_memory(e, Type::U64, (CAPACITY / WORD + 1) as u64));
        for (counters, start) in plan.counters.iter().zip(&starts) {
            let pointer = e.reference(counters.ty);
            let copy =
                |number: &Expr| words.expr().binary(BinaryOp::Offset, number.times(&pitch).plus(start)).to(pointer);
            let identity = counters.identity(e.types());
            counters.for_each(e, &thread, |e, index| {
                e.counted(copies.to(Type::I64), |e, number| e.assign(&e.at(&copy(&number), index), &identity));
            });
            let own = copy(&thread.index.modulo(&copies).to(Type::I64));
            private.push((counters.region, e.define(own.to(e.place(counters.region).ty))));
            epilogue.extend(e.nested(|e| {
                counters.for_each(e, &thread, |e, index| {
                    let total = e.variable(&identity);
                    e.counted(copies.to(Type::I64), |e, number| {
                        e.assign(&total, total.op(counters.combine, e.at(&copy(&number), index)));
                    });
                    let bits = if e.types().size(counters.ty) == 4 { Type::U32 } else { Type::U64 };
                    let bits_of = |value: Expr| Expr::new(ExprKind::Bitcast(Box::new(value)), bits);
                    e.when(bits_of(total.expr()).differs(bits_of(identity.clone())), |e| {
                        let target = e.at(&e.place(counters.region).to(pointer), index);
                        let args = vec![e.address(&target), total.expr()];
                        e.intrinsic(counters.update, args, Type::VOID);
                    });
                });
            }));
        }
        barrier(e);
    }));

    let mut parallel = edit_blocks(parallel, |block| {
        *block = e.nested(|e| e.rewrite(mem::take(block), &mut |e, stmt| split_wide_sum(e, plan, survey, stmt)));
        rewrite_nodes(block, &mut |node| {
            if let NodeMut::Place(Place { kind: PlaceKind::Local(local), .. }) = node
                && let Some(&(_, own)) = private.iter().find(|(region, _)| region == local)
            {
                *local = own;
            }
        });
    });
    parallel.start.splice(..0, prologue);
    parallel.finish.extend(e.nested(barrier).into_iter().chain(epilogue));
    parallel
}

/// NVIDIA's shared memory adds 32 bits natively and 64 only by retrying, so a wide sum adds its halves, with a carry.
fn split_wide_sum(e: &mut Emitter, plan: &Plan, survey: &Survey, stmt: Stmt) {
    let is_private = |address: Address| plan.counters.iter().any(|each| each.region == address.region);
    match &stmt {
        Stmt::Call {
            callee: Callee::Intrinsic(update @ (Intrinsic::AtomicAdd | Intrinsic::AtomicSub)), args, ..
        } if [Type::I64, Type::U64].contains(&args[1].ty)
            && survey.pointer(e.types(), &args[0]).is_some_and(is_private) =>
        {
            let amount =
                if *update == Intrinsic::AtomicSub { args[1].expr().unary(UnaryOp::Negate) } else { args[1].expr() };
            let half = e.reference(Type::U32);
            let (halves, amount) = (e.bind(args[0].to(half)), e.bind(amount.to(Type::U64)));
            let old = e.intrinsic(Intrinsic::AtomicAdd, vec![halves.clone(), amount.to(Type::U32)], Type::U32);
            let high = e.bind(amount.plus(old.to(Type::U64)).op(BinaryOp::Shr, 32).to(Type::U32));
            let args = vec![halves.binary(BinaryOp::Offset, 1.expr()), high.clone()];
            e.when(high.differs(0), |e| _ = e.intrinsic(Intrinsic::AtomicAdd, args, Type::VOID));
        }
        _ => e.push(stmt),
    }
}

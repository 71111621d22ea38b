//! Atomic updates of small arrays go to plain copies on each task's stack, which the task adds in at its end.

use steeple_ir::visit::{any_stmt, rewrite_stmts};
use steeple_ir::*;

use crate::emit::{Emitter, Operand};
use crate::parallel::capture::Captures;
use crate::parallel::kernel::counters::{self, CAPACITY, Counters, Plan};
use crate::parallel::kernel::survey::{Survey, Use};

pub fn plan(e: &mut Emitter, survey: &Survey, captures: &Captures, parallel: &Parallel, total: &Expr) -> Option<Plan> {
    // On the host a callee can name the counters, and another task can wait for them.
    let mut may_observe = |stmt: &Stmt| stmt.callee().is_some() || matches!(stmt, Stmt::Loop(..));
    (parallel.start.is_empty() && parallel.finish.is_empty() && !any_stmt(&parallel.body, &mut may_observe))
        .then_some(())?;
    let mut plan = counters::plan(e.types(), survey, &captures.regions, total)?;
    // A task adds in every word of a region, and adding a real zero can change the bits of a field of another type.
    let spares_other_fields = |counters: &Counters| {
        let element = e.deref(e.place(counters.region)).ty;
        matches!(e.types().kind(counters.ty), TypeKind::Int { .. })
            || e.types().size(element) == e.types().size(counters.ty)
    };
    plan.counters.iter().all(spares_other_fields).then_some(())?;
    plan.test.require_disjoint(e, &captures.regions);
    Some(plan)
}

pub fn privatise(
    e: &mut Emitter,
    plan: &Plan,
    survey: &Survey,
    parallel: &Parallel,
    captures: &mut Captures,
) -> Parallel {
    // No other route leads to a disjoint region, so the runtime may bring one that is only read from a device.
    for region in captures.regions.iter().filter(|region| region.memory.is_some()) {
        if survey.accesses_of(region.pointer).all(|access| access.kind == Use::Load) {
            captures.unmoved.remove(&region.pointer);
        }
    }
    let mut private = parallel.clone();
    let mut names = Renaming::default();
    rewrite_stmts(&mut private.body, &mut |stmt, out| {
        if let Stmt::Call { callee: Callee::Intrinsic(update), args, .. } = &stmt
            && update.is_atomic()
            && let Some(address) = survey.pointer(e.types(), &args[0])
            && let Some(counters) = plan.counters.iter().find(|counters| counters.region == address.region)
        {
            let combine = if *update == Intrinsic::AtomicSub { BinaryOp::Sub } else { counters.combine };
            return out.extend(e.nested(|e| {
                let pointer = e.bind(&args[0]);
                e.assign(&e.deref(&pointer), e.deref(&pointer).op(combine, args[1].to(counters.ty)));
            }));
        }
        out.push(stmt);
    });
    for counters in &plan.counters {
        let (pointer, identity) = (e.reference(counters.ty), counters.identity(e.types()));
        let length = e.bind(counters.bytes.over(e.size_of(counters.ty)));
        let array = e.program.types.array(counters.ty, CAPACITY as u32 / e.types().size(counters.ty) as u32);
        let mut copy = Expr::zero(pointer);
        private.start.extend(e.nested(|e| {
            let storage = e.declare(array);
            let first = e.address(&e.member(&storage, 0));
            copy = e.bind(first);
            e.counted(&length, |e, index| e.assign(&e.at(&copy, index), &identity));
            names.locals.insert(counters.region, e.define(copy.to(e.place(counters.region).ty)));
        }));
        private.finish.extend(e.nested(|e| {
            e.counted(&length, |e, index| {
                let target = e.place(counters.region).to(pointer).binary(BinaryOp::Offset, index.clone());
                let total = e.at(&copy, index).load();
                // A real zero that equals the identity may yet differ in sign.
                let is_real = matches!(e.types().kind(counters.ty), TypeKind::Real { .. });
                e.when(total.differs(&identity).or(Expr::bool(is_real)), |e| {
                    e.intrinsic(counters.update, vec![target, total], Type::VOID);
                });
            });
        }));
    }
    private.body = names.copy_within(&private.body, &mut e.function);
    private
}

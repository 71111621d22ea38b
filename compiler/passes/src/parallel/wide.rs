//! Makes every dereferenced pointer narrow. The host tests a pointer's top byte and goes through the runtime if it is
//! set; a device just clears it.

use steeple_ir::visit::NodeMut;
use steeple_ir::*;

use super::access::pointer_kind;
use super::device::calls_c;
use super::element;
use super::side::Side;
use super::width::Widths;
use crate::emit::{Emitter, Operand};

const ADDRESS_MASK: i64 = (1 << 56) - 1;

pub fn narrow(e: &mut Emitter, widths: &Widths, function: FunctionId, side: Side) {
    let narrower = Narrower { widths, function };
    e.rebuild(function, |e, body| {
        e.rewrite(body, &mut |e, stmt| match side {
            Side::Host => narrower.host_stmt(e, stmt),
            Side::Device => narrower.device_stmt(e, stmt),
        })
    });
}

/// The pointer that this one is an offset from. It has the same top byte, and is more often invariant in a loop.
fn base(pointer: &mut Expr) -> &mut Expr {
    if !matches!(pointer.kind, ExprKind::Binary(BinaryOp::Offset, ..)) {
        return pointer;
    }
    let ExprKind::Binary(_, from, _) = &mut pointer.kind else { unreachable!() };
    base(from)
}

pub fn is_remote(pointer: &Expr) -> Expr {
    base(&mut pointer.clone()).to(Type::U64).above(ADDRESS_MASK)
}

/// The same pointer, by way of a `Ref` made from an integer, which is never taken to be wide.
pub fn assume_narrow(e: &mut Emitter, pointer: &Expr) -> Expr {
    pointer.to(Type::U64).to(e.reference(Type::U8)).to(pointer.ty)
}

fn stripped(pointer: &Expr) -> Expr {
    pointer.to(Type::U64).and(ADDRESS_MASK).to(pointer.ty)
}

fn get(e: &mut Emitter, slot: &Place, remote: &Expr) {
    let args = vec![e.address(slot), remote.clone(), e.size_of(slot.ty), Expr::site(e.function.site)];
    e.runtime("steeple_get", args, Type::VOID);
}

fn put(e: &mut Emitter, remote: &Expr, slot: &Place) {
    let args = vec![remote.clone(), e.address(slot), e.size_of(slot.ty), Expr::site(e.function.site)];
    e.runtime("steeple_put", args, Type::VOID);
}

struct Narrower<'a> {
    widths: &'a Widths,
    function: FunctionId,
}

impl Narrower<'_> {
    fn may_be_wide(&self, e: &Emitter, pointer: &Expr) -> bool {
        self.widths.may_be_wide(e.types(), self.function, pointer)
    }

    fn strip(&self, e: &Emitter, pointer: &mut Expr) {
        if self.may_be_wide(e, pointer) {
            let base = base(pointer);
            *base = stripped(base);
        }
    }

    /// The address of a place still says where it is.
    fn strip_accessed(&self, e: &Emitter, mut node: NodeMut, is_accessed: bool) {
        let accesses_children = match &node {
            NodeMut::Expr(expr) => !matches!(expr.kind, ExprKind::Address(_)),
            NodeMut::Place(_) => is_accessed,
        };
        node.reborrow().for_each_child(|child| self.strip_accessed(e, child, accesses_children));
        if is_accessed && let NodeMut::Place(Place { kind: PlaceKind::Deref(pointer), .. }) = node {
            self.strip(e, pointer);
        }
    }

    fn device_stmt(&self, e: &mut Emitter, mut stmt: Stmt) {
        stmt.for_each_operand_mut(|node| self.strip_accessed(e, node, true));
        if calls_c(e.program, &stmt)
            || matches!(stmt, Stmt::Call { callee: Callee::Intrinsic(_), .. } | Stmt::Halt { .. } | Stmt::Print(_))
        {
            stmt.for_each_operand_mut(|node| {
                if let NodeMut::Expr(operand) = node {
                    self.strip(e, operand);
                }
            });
        }
        e.push(stmt);
    }

    /// The test that a place is not in the host's memory, if that is possible.
    fn remoteness(&self, e: &Emitter, place: &Place) -> Option<Expr> {
        let PlaceKind::Deref(pointer) = &place.root().kind else { return None };
        (e.types().size(place.ty) > 0 && self.may_be_wide(e, pointer)).then(|| is_remote(pointer))
    }

    fn load(&self, e: &mut Emitter, node: NodeMut) {
        let NodeMut::Expr(expr) = node else { return };
        let ExprKind::Load(place) = &expr.kind else { return };
        let Some(is_remote) = self.remoteness(e, place) else { return };
        let value = e.declare(place.ty);
        // The runtime gets a slot of its own, so that the value can stay in a register.
        let fetch = |e: &mut Emitter| {
            let (slot, remote) = (e.declare(place.ty), e.address(place));
            get(e, &slot, &remote);
            e.assign(&value, slot);
        };
        e.branch(is_remote, fetch, |e| e.assign(&value, &**place));
        *expr = value.load();
    }

    fn host_stmt(&self, e: &mut Emitter, mut stmt: Stmt) {
        stmt.for_each_operand_mut(|node| e.expand(node, &mut |e, node| self.load(e, node)));
        match stmt {
            Stmt::Assign(place, value) if let Some(is_remote) = self.remoteness(e, &place) => {
                let value = e.bind(value);
                let send = |e: &mut Emitter| {
                    let (slot, remote) = (e.variable(&value), e.address(&place));
                    put(e, &remote, &slot);
                };
                e.branch(is_remote, send, |e| e.assign(&place, &value));
            }
            Stmt::Call { callee: Callee::Intrinsic(Intrinsic::MoveBytes), ref args, .. }
                if args.iter().any(|arg| self.may_be_wide(e, arg)) =>
            {
                let args = args.clone();
                e.branch(is_remote(&args[0]).or(is_remote(&args[1])), |e| move_bytes(e, &args), |e| e.push(stmt));
            }
            Stmt::Call { result, callee: Callee::Intrinsic(intrinsic), ref args }
                if intrinsic.is_atomic() && self.may_be_wide(e, &args[0]) =>
            {
                let mut args = args.clone();
                let remote = args[0].clone();
                let on_a_copy = |e: &mut Emitter| {
                    let slot = e.declare(e.deref(&remote).ty);
                    args[0] = e.address(&slot);
                    e.runtime("steeple_lock_wide", Vec::new(), Type::VOID);
                    let remote = e.bind(&remote);
                    get(e, &slot, &remote);
                    e.push(Stmt::Call { result, callee: Callee::Intrinsic(intrinsic), args });
                    if intrinsic != Intrinsic::AtomicLoad {
                        put(e, &remote, &slot);
                    }
                    e.runtime("steeple_unlock_wide", Vec::new(), Type::VOID);
                };
                e.branch(is_remote(&remote), on_a_copy, |e| e.push(stmt));
            }
            Stmt::Call { result, callee: Callee::Function(id), args }
                if matches!(
                    e.program.functions[id].linkage,
                    Linkage::Runtime | Linkage::Foreign(Foreign::Function | Foreign::DeviceFunction)
                ) =>
            {
                self.external_call(e, result, id, args);
            }
            _ => e.push(stmt),
        }
    }

    /// C sees no wide pointer, and the runtime no wide reference.
    fn external_call(&self, e: &mut Emitter, result: Option<Local>, id: FunctionId, mut args: Vec<Expr>) {
        let is_foreign = e.program.functions[id].linkage != Linkage::Runtime;
        let (mut copies, mut borrowed) = (Vec::new(), Vec::new());
        for arg in &mut args {
            if is_foreign {
                borrowed.extend(self.strip_members(e, arg));
            }
            if !self.may_be_wide(e, arg) {
                continue;
            }
            if pointer_kind(e.types(), arg.ty) == Some(PointerKind::Ref) {
                let (slot, original) = (e.declare(e.deref(&*arg).ty), e.bind(&*arg));
                e.when(is_remote(&original), |e| get(e, &slot, &original));
                *arg = is_remote(&original).choose(e.address(&slot), &original);
                copies.push((original, slot));
            } else if is_foreign {
                *arg = stripped(arg);
            }
        }
        if is_foreign {
            e.runtime("steeple_wait", Vec::new(), Type::VOID);
        }
        e.push(Stmt::Call { result, callee: Callee::Function(id), args });
        for (member, wide) in borrowed {
            e.when(member.clone().load().binary(BinaryOp::Eq, stripped(&wide)), |e| e.assign(&member, &wide));
        }
        for (original, slot) in copies {
            e.when(is_remote(&original), |e| put(e, &original, &slot));
        }
    }

    /// C follows the pointers in a record too. Gives those of a record passed by reference, with their old values.
    fn strip_members(&self, e: &mut Emitter, arg: &mut Expr) -> Vec<(Place, Expr)> {
        let is_reference = pointer_kind(e.types(), arg.ty) == Some(PointerKind::Ref) && !self.may_be_wide(e, arg);
        let mut record = if is_reference { e.deref(&*arg) } else { Place::local(Local::new(0), arg.ty) };
        if self.wide_members(e, &record).is_empty() {
            return Vec::new();
        }
        if !is_reference {
            record = e.variable(&*arg);
            *arg = record.clone().load();
        }
        let members = self.wide_members(e, &record).into_iter().map(|member| {
            let wide = e.variable(&member).load();
            e.assign(&member, stripped(&wide));
            (member, wide)
        });
        members.filter(|_| is_reference).collect()
    }

    fn wide_members(&self, e: &Emitter, record: &Place) -> Vec<Place> {
        let members = (0..e.types().fields(record.ty).len()).map(|at| e.member(record, at));
        members
            .flat_map(|member| {
                if self.may_be_wide(e, &member.clone().load()) { vec![member] } else { self.wide_members(e, &member) }
            })
            .collect()
    }
}

/// Goes by way of the host, since the two ranges may overlap.
fn move_bytes(e: &mut Emitter, args: &[Expr]) {
    let args = vec![args[0].to(Type::RAW), args[1].to(Type::RAW), args[2].clone(), Expr::site(e.function.site)];
    e.helper("move_wide_bytes", args, |e, args| {
        let [target, source, bytes, site] = [0, 1, 2, 3].map(|index| &args[index]);
        let buffer = e.runtime("steeple_alloc", vec![bytes.clone()], Type::RAW);
        for (to, from) in [(&buffer, source), (target, &buffer)] {
            element::transfer(e, site, to, from, 1.expr(), [vec![bytes.clone()], vec![1.expr()], vec![1.expr()]]);
        }
        e.runtime("steeple_free", vec![buffer], Type::VOID);
    });
}

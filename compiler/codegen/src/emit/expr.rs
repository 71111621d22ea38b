//! Expressions and places.

use inkwell::values::{BasicValueEnum, IntValue, PointerValue};
use steeple_ir::visit::Node;
use steeple_ir::{BinaryOp, Expr, ExprKind, Place, PlaceKind, PointerKind, Type, TypeKind};

use super::Body;
use super::memory::{Access, Slot, Value};
use crate::error::{Result, malformed};

/// The most nodes in an operand of a `Select` that is computed whether or not it is chosen.
const SPECULATED_NODES: u32 = 8;

impl<'c> Body<'_, 'c> {
    pub(super) fn value(&mut self, expr: &Expr) -> Result<Value<'c>> {
        let ty = expr.ty;
        Ok(Value::scalar(match &expr.kind {
            ExprKind::Zero => return self.zero(ty),
            ExprKind::Load(place) => return self.read(place),
            ExprKind::Select(condition, then, otherwise) => return self.select(condition, [then, otherwise]),
            ExprKind::Aggregate(members) => return self.aggregate(expr, members),
            ExprKind::Member(base, index) => {
                return self.value(base).and_then(|value| self.member(value, base.ty, *index));
            }
            ExprKind::Int(value) => {
                let integer = self.unit.scalar_type(ty).into_int_type();
                integer.const_int(*value as u64 & (u64::MAX >> (64 - integer.get_bit_width())), false).into()
            }
            ExprKind::Real(bits) => {
                self.unit.scalar_type(ty).into_float_type().const_float(f64::from_bits(*bits)).into()
            }
            ExprKind::Bytes(bytes) => self.unit.string(bytes).into(),
            ExprKind::Function(id) => self.function_address(*id)?.into(),
            ExprKind::Address(place) => self.slot(place)?.address.into(),
            ExprKind::Unary(op, operand) => self.unary(*op, operand)?,
            ExprKind::Binary(op, left, right) => self.binary(*op, left, right)?,
            ExprKind::Cast(operand) => self.cast(operand, ty)?,
            ExprKind::Bitcast(operand) => {
                let bits = self.scalar(operand).and_then(|value| self.bits_of(value, operand.ty))?;
                self.with_bits(bits, ty)?
            }
            ExprKind::Math(name, args) => self.math(name, args, ty)?,
            ExprKind::InKernel => return malformed("`InKernel` was not lowered"),
        }))
    }

    pub(super) fn scalar(&mut self, expr: &Expr) -> Result<BasicValueEnum<'c>> {
        self.value(expr)?.into_scalar()
    }

    pub(super) fn int(&mut self, expr: &Expr) -> Result<IntValue<'c>> {
        self.scalar(expr)?.try_into().or_else(|()| malformed("expected an integer"))
    }

    pub(super) fn pointer(&mut self, expr: &Expr) -> Result<PointerValue<'c>> {
        self.scalar(expr)?.try_into().or_else(|()| malformed("expected a pointer"))
    }

    /// Computes a value straight into memory that the expression cannot read.
    pub(super) fn initialise(&mut self, slot: Slot<'c>, expr: &Expr) -> Result<()> {
        match &expr.kind {
            ExprKind::Zero => self.clear(slot),
            ExprKind::Aggregate(members) => (0..).zip(members).try_for_each(|(index, member)| {
                self.member_slot(slot, index).and_then(|slot| self.initialise(slot, member))
            }),
            _ => self.value(expr).and_then(|value| self.store(slot, value)),
        }
    }

    fn aggregate(&mut self, whole: &Expr, members: &[Expr]) -> Result<Value<'c>> {
        if self.unit.layouts.of(whole.ty).leaves.is_none() {
            let slot = self.stack_slot(whole.ty, "")?;
            self.initialise(slot, whole)?;
            return Ok(Value::Stored(slot));
        }
        let mut leaves = Vec::new();
        for member in members {
            leaves.extend(self.value(member)?.into_leaves()?);
        }
        Ok(Value::Leaves(leaves))
    }

    fn select(&mut self, condition: &Expr, arms: [&Expr; 2]) -> Result<Value<'c>> {
        let condition = self.int(condition)?;
        let ty = arms[0].ty;
        let in_registers = self.unit.layouts.of(ty).leaves.is_some();
        if in_registers && arms.iter().all(|arm| is_cheap_and_safe(arm)) {
            let (then, otherwise) = (self.value(arms[0])?.into_leaves()?, self.value(arms[1])?.into_leaves()?);
            let chosen =
                then.into_iter().zip(otherwise).map(|(a, b)| Ok(self.builder.build_select(condition, a, b, "")?));
            return Ok(Value::Leaves(chosen.collect::<Result<_>>()?));
        }

        let result = if in_registers { None } else { Some(self.stack_slot(ty, "")?) };
        let (blocks, join) = ([self.new_block(), self.new_block()], self.new_block());
        self.builder.build_conditional_branch(condition, blocks[0], blocks[1])?;
        let mut incoming = Vec::new();
        for (block, arm) in blocks.into_iter().zip(arms) {
            self.enter(block);
            match result {
                Some(slot) => self.initialise(slot, arm)?,
                None => incoming.push((self.value(arm)?.into_leaves()?, self.current_block()?)),
            }
            self.jump(join)?;
        }
        self.enter(join);
        if let Some(slot) = result {
            return Ok(Value::Stored(slot));
        }
        let merged = incoming[0].0.iter().zip(&incoming[1].0).map(|(then, otherwise)| {
            let phi = self.builder.build_phi(then.get_type(), "")?;
            phi.add_incoming(&[(then, incoming[0].1), (otherwise, incoming[1].1)]);
            Ok(phi.as_basic_value())
        });
        Ok(Value::Leaves(merged.collect::<Result<_>>()?))
    }

    fn read(&mut self, place: &Place) -> Result<Value<'c>> {
        match &place.kind {
            PlaceKind::Local(local) => self.read_local(*local),
            PlaceKind::Member(base, index) if base.root_local().is_some_and(|local| self.is_in_registers(local)) => {
                self.read(base).and_then(|value| self.member(value, base.ty, *index))
            }
            _ => self.slot(place).and_then(|slot| self.load(slot)),
        }
    }

    pub(super) fn slot(&mut self, place: &Place) -> Result<Slot<'c>> {
        let ty = place.ty;
        match &place.kind {
            PlaceKind::Local(local) => self.local_slot(*local),
            PlaceKind::Global(id) => {
                let is_direct = self.unit.partition.is_some_and(|partition| !partition.addressed_globals.contains(id));
                let access = if is_direct { Access::Direct } else { Access::Typed };
                Ok(Slot { address: self.unit.global(*id)?, ty, access })
            }
            PlaceKind::Deref(pointer) => {
                let access = match self.kind(pointer.ty) {
                    TypeKind::Pointer { kind: PointerKind::Proven { is_constant, align }, .. } => {
                        Access::Proven { is_constant, align: align.into() }
                    }
                    _ if self.is_punned(pointer) => Access::Untyped,
                    _ => Access::Typed,
                };
                Ok(Slot { address: self.pointer(pointer)?, ty, access })
            }
            PlaceKind::Member(base, index) => self.slot(base).and_then(|slot| self.member_slot(slot, *index)),
            PlaceKind::Index(base, index) => {
                let (array, index, size) = (self.slot(base)?, self.int(index)?, self.unit.layouts.of(ty).size);
                let address = self.element_address(array.address, size, index)?;
                Ok(Slot { address, ty, access: array.access.moved_by(size) })
            }
            PlaceKind::Element(_) => malformed("an array element was not lowered"),
        }
    }

    /// Whether a pointer is visibly made from a pointer to another type, class casts and untyped memory aside.
    fn is_punned(&self, pointer: &Expr) -> bool {
        let types = &self.unit.program.types;
        let mut source = pointer;
        while let ExprKind::Cast(inner) | ExprKind::Binary(BinaryOp::Offset, inner, _) = &source.kind {
            source = inner;
            if let TypeKind::Pointer { pointee, kind: PointerKind::Ref | PointerKind::Data } = self.kind(source.ty)
                && ![Some(Type::VOID), types.pointee(pointer.ty)].contains(&Some(pointee))
            {
                return true;
            }
        }
        false
    }
}

fn is_cheap_and_safe(expr: &Expr) -> bool {
    let mut nodes = 0;
    !Node::Expr(expr).any(&mut |node| {
        nodes += 1;
        nodes > SPECULATED_NODES
            || match node {
                Node::Expr(expr) => {
                    matches!(expr.kind, ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, ..) | ExprKind::Math(..))
                }
                Node::Place(place) => matches!(place.kind, PlaceKind::Deref(_) | PlaceKind::Index(..)),
            }
    })
}

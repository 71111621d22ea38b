//! Values and the memory that holds them. Every load, store and projection goes through here.

use inkwell::types::BasicType;
use inkwell::values::{BasicValue, BasicValueEnum, InstructionValue, IntValue, OperandBundle, PointerValue};
use steeple_ir::Type;

use super::Body;
use crate::abi::ARGUMENT_ALIGN;
use crate::error::{Result, malformed};
use crate::target::GLOBAL_SPACE;

/// Stack allocations of this size get lifetime markers, so that they can share space.
const MARKED_BYTES: u64 = 128;

#[derive(Clone)]
pub enum Value<'c> {
    /// One scalar for each leaf of a type that fits in registers.
    Leaves(Vec<BasicValueEnum<'c>>),
    /// A larger value, still where it was read. Good only until the next effect.
    Stored(Slot<'c>),
}

impl<'c> Value<'c> {
    pub fn scalar(value: impl BasicValue<'c>) -> Self {
        Value::Leaves(vec![value.as_basic_value_enum()])
    }

    pub fn into_leaves(self) -> Result<Vec<BasicValueEnum<'c>>> {
        match self {
            Value::Leaves(leaves) => Ok(leaves),
            Value::Stored(_) => malformed("a large value stands where a small one should"),
        }
    }

    pub fn into_scalar(self) -> Result<BasicValueEnum<'c>> {
        match self.into_leaves()?[..] {
            [only] => Ok(only),
            _ => malformed("an aggregate stands where a scalar should"),
        }
    }
}

/// Memory that holds a value of one type.
#[derive(Clone, Copy)]
pub struct Slot<'c> {
    pub address: PointerValue<'c>,
    pub ty: Type,
    pub access: Access,
}

/// What LLVM may assume about a slot's loads and stores.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Nothing: the stack, or memory reached by a cast between pointers to different types.
    Untyped,
    /// No other scalar type wider than a byte is stored there.
    Typed,
    /// A global to which no pointer leads.
    Direct,
    /// A GPU kernel's parameters, whose pointers all point to global memory.
    KernelBlock,
    /// As `Typed`, with the promises of a `PointerKind::Proven`.
    Proven { is_constant: bool, align: u64 },
}

impl Access {
    /// What still holds at a multiple of so many bytes further on.
    pub fn moved_by(self, bytes: u64) -> Access {
        match self {
            Access::Proven { is_constant, align } => {
                Access::Proven { is_constant, align: 1 << (align | bytes).trailing_zeros() }
            }
            _ => self,
        }
    }
}

impl<'c> Slot<'c> {
    pub fn untyped(address: PointerValue<'c>, ty: Type) -> Self {
        Slot { address, ty, access: Access::Untyped }
    }
}

impl<'c> Body<'_, 'c> {
    /// Allocates in the stack's own address space, which on AMD is not the generic one.
    pub(super) fn alloca(&mut self, ty: impl BasicType<'c>, align: u32, name: &str) -> Result<PointerValue<'c>> {
        let address = self.entry.build_alloca(ty, name)?;
        address.as_instruction().map(|alloca| alloca.set_alignment(align)).transpose()?;
        Ok(address)
    }

    pub(super) fn generic(&self, address: PointerValue<'c>) -> Result<PointerValue<'c>> {
        Ok(self.builder.build_address_space_cast(address, self.unit.pointer_type(), "")?)
    }

    /// Stack memory that lives to the end of the current block.
    pub(super) fn stack_slot(&mut self, ty: Type, name: &str) -> Result<Slot<'c>> {
        let layout = self.unit.layouts.of(ty);
        let address = match layout.leaves.as_deref() {
            Some([only]) => self.alloca(self.unit.stored_type(only.ty), layout.align, name)?,
            _ => self.alloca(self.unit.bytes_type(layout.size)?, ARGUMENT_ALIGN, name)?,
        };
        if layout.size >= MARKED_BYTES {
            self.mark_lifetime("start", address)?;
            self.live.push(address);
        }
        Ok(Slot::untyped(self.generic(address)?, ty))
    }

    /// Ends the lives of all but the `kept` oldest allocations, on this path.
    pub(super) fn end_lifetimes(&mut self, kept: usize) -> Result<()> {
        (kept..self.live.len()).try_for_each(|index| self.mark_lifetime("end", self.live[index]))
    }

    fn mark_lifetime(&mut self, event: &str, address: PointerValue<'c>) -> Result<()> {
        self.call_void(&format!("llvm.lifetime.{event}.{}", super::call::suffix(address.into())), &[address.into()])
    }

    pub fn offset(&self, address: PointerValue<'c>, bytes: u64) -> Result<PointerValue<'c>> {
        if bytes == 0 { Ok(address) } else { self.element_address(address, 1, self.unit.i64(bytes)) }
    }

    pub(super) fn element_address(
        &self,
        first: PointerValue<'c>,
        size: u64,
        index: IntValue<'c>,
    ) -> Result<PointerValue<'c>> {
        let element = self.unit.bytes_type(size)?;
        // SAFETY: one index is valid for any element type.
        Ok(unsafe { self.builder.build_in_bounds_gep(element, first, &[index], "") }?)
    }

    /// Rounds an address down to a multiple of `align`, so that LLVM learns its alignment and still knows its object
    /// and address space. `llvm.ptrmask` would say the same, but crashes LLVM 22's inference of address spaces.
    pub(super) fn align_down(&self, address: PointerValue<'c>, align: u64) -> Result<PointerValue<'c>> {
        let (builder, context) = (&self.builder, self.unit.context);
        let excess = builder.build_and(self.bits_of(address.into(), Type::RAW)?, self.unit.i64(align - 1), "")?;
        // SAFETY: one index is valid for any element type.
        let aligned =
            unsafe { builder.build_gep(context.i8_type(), address, &[builder.build_int_neg(excess, "")?], "") }?;
        let assume = self.unit.symbol("llvm.assume", context.void_type().fn_type(&[context.bool_type().into()], false));
        let fact = OperandBundle::create("align", &[aligned.into(), self.unit.i64(align).into()]);
        builder.build_direct_call_with_operand_bundles(
            assume,
            &[context.bool_type().const_all_ones().into()],
            &[fact],
            "",
        )?;
        Ok(aligned)
    }

    fn part(&self, slot: Slot<'c>, offset: u64, ty: Type) -> Result<Slot<'c>> {
        Ok(Slot { address: self.offset(slot.address, offset)?, ty, access: slot.access.moved_by(offset) })
    }

    pub(super) fn member_slot(&mut self, slot: Slot<'c>, index: u32) -> Result<Slot<'c>> {
        let offset = self.unit.layouts.member_offset(slot.ty, index);
        self.part(slot, offset, self.unit.program.types.member(slot.ty, index))
    }

    pub(super) fn member(&mut self, value: Value<'c>, ty: Type, index: u32) -> Result<Value<'c>> {
        match value {
            Value::Leaves(leaves) => Ok(Value::Leaves(leaves[self.unit.layouts.member_leaves(ty, index)].to_vec())),
            Value::Stored(slot) => self.member_slot(slot, index).and_then(|member| self.load(member)),
        }
    }

    pub(super) fn zero(&mut self, ty: Type) -> Result<Value<'c>> {
        if let Some(leaves) = &self.unit.layouts.of(ty).leaves {
            return Ok(Value::Leaves(leaves.iter().map(|leaf| self.unit.scalar_type(leaf.ty).const_zero()).collect()));
        }
        let slot = self.stack_slot(ty, "")?;
        self.clear(slot)?;
        Ok(Value::Stored(slot))
    }

    pub(super) fn clear(&mut self, slot: Slot<'c>) -> Result<()> {
        let layout = self.unit.layouts.of(slot.ty);
        if layout.leaves.is_some() {
            return self.zero(slot.ty).and_then(|zero| self.store(slot, zero));
        }
        let zero = self.unit.context.i8_type().const_zero();
        self.builder.build_memset(slot.address, layout.align, zero, self.unit.i64(layout.size))?;
        Ok(())
    }

    pub(super) fn load(&mut self, slot: Slot<'c>) -> Result<Value<'c>> {
        let layout = self.unit.layouts.of(slot.ty);
        let Some(leaves) = &layout.leaves else { return Ok(Value::Stored(slot)) };
        let leaves = leaves.iter().map(|leaf| self.load_scalar(self.part(slot, leaf.offset, leaf.ty)?));
        Ok(Value::Leaves(leaves.collect::<Result<_>>()?))
    }

    pub fn load_scalar(&mut self, slot: Slot<'c>) -> Result<BasicValueEnum<'c>> {
        let ty = self.unit.stored_type(slot.ty);
        if ty.is_pointer_type() && slot.access == Access::KernelBlock {
            let global = self.builder.build_load(self.unit.pointer_type_in(GLOBAL_SPACE), slot.address, "")?;
            return Ok(self.generic(global.into_pointer_value())?.into());
        }
        let value = self.builder.build_load(ty, slot.address, "")?;
        value.as_instruction_value().map(|load| self.annotate(load, slot)).transpose()?;
        if let Access::Proven { is_constant: true, .. } = slot.access
            && self.unit.gpu.is_some()
        {
            self.mark_invariant(value)?;
        }
        self.register_form(value, slot.ty)
    }

    pub(super) fn store(&mut self, slot: Slot<'c>, value: Value<'c>) -> Result<()> {
        let layout = self.unit.layouts.of(slot.ty);
        match (value, &layout.leaves) {
            (Value::Leaves(values), Some(leaves)) if values.len() == leaves.len() => {
                for (leaf, value) in leaves.iter().zip(values) {
                    let part = self.part(slot, leaf.offset, leaf.ty)?;
                    let store = self.builder.build_store(part.address, self.memory_form(value, leaf.ty)?)?;
                    self.annotate(store, part)?;
                }
            }
            // Two values of one type overlap wholly or not at all, and `llvm.memcpy` allows both.
            (Value::Stored(source), None) => {
                let size = self.unit.i64(layout.size);
                self.builder.build_memcpy(slot.address, layout.align, source.address, layout.align, size)?;
            }
            _ => return malformed("a value is stored in a place of another type"),
        }
        Ok(())
    }

    pub(super) fn memory_form(&self, value: BasicValueEnum<'c>, ty: Type) -> Result<BasicValueEnum<'c>> {
        Ok(if ty == Type::BOOL { self.resize(value.into_int_value(), Type::U8, false)?.into() } else { value })
    }

    pub(super) fn register_form(&self, value: BasicValueEnum<'c>, ty: Type) -> Result<BasicValueEnum<'c>> {
        Ok(if ty == Type::BOOL { self.resize(value.into_int_value(), Type::BOOL, false)?.into() } else { value })
    }

    fn annotate(&mut self, access: InstructionValue<'c>, slot: Slot<'c>) -> Result<()> {
        if let Access::Proven { align, .. } = slot.access {
            access.set_alignment(self.unit.layouts.of(slot.ty).align.max(align as u32))?;
        }
        let tag = match slot.access {
            Access::Typed | Access::Proven { .. } => self.unit.alias_tag(slot.ty),
            Access::Direct => Some(self.unit.named_alias_tag("global")),
            Access::Untyped | Access::KernelBlock => None,
        };
        if let Some(tag) = tag {
            access.set_metadata(tag, self.unit.context.get_kind_id("tbaa"))?;
        }
        Ok(())
    }

    /// Promises that nothing writes what this load reads while the kernel runs. On NVIDIA's global memory that gives
    /// `ld.global.nc`, so it needs proof: a pointer that this kernel only reads may still alias one that it writes.
    pub fn mark_invariant(&self, load: BasicValueEnum<'c>) -> Result<()> {
        let context = self.unit.context;
        let mark = |load: InstructionValue<'c>| {
            load.set_metadata(context.metadata_node(&[]), context.get_kind_id("invariant.load"))
        };
        load.as_instruction_value().map(mark).transpose()?;
        Ok(())
    }
}

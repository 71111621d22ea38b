//! Translates the body of one function.

mod arithmetic;
mod atomic;
mod call;
mod expr;
mod intrinsic;
mod locals;
mod math;
mod memory;
mod message;
mod stmt;

use index_vec::IndexVec;
use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::values::{FunctionValue, PointerValue};
use rustc_hash::FxHashMap;
use steeple_ir::{Function, FunctionId, Label, Linkage, Local, SiteId, Type, TypeKind};

use crate::abi::Passing;
use crate::debug::Subprogram;
use crate::error::{Error, Result};
use crate::unit::Unit;
use locals::LocalState;
pub use math::math_name;
use memory::Access;
pub use memory::Slot;
pub use message::MessageShape;

pub struct Body<'u, 'c> {
    pub unit: &'u mut Unit<'c>,
    /// Has no position while the code is unreachable.
    pub builder: Builder<'c>,
    function: FunctionValue<'c>,
    /// Stays at the end of the entry block, which holds the stack allocations.
    entry: Builder<'c>,
    start: BasicBlock<'c>,
    result: (Type, Passing<'c>),
    locals: IndexVec<Local, LocalState<'c>>,
    exits: FxHashMap<Label, Exit<'c>>,
    /// The large stack allocations in scope, oldest first.
    live: Vec<PointerValue<'c>>,
    subprogram: Option<Subprogram>,
}

/// Where a `Break` goes.
struct Exit<'c> {
    /// Made by the first `Break`.
    block: Option<BasicBlock<'c>>,
    /// How many allocations stay live there.
    live: usize,
}

/// Gives a declared function its body.
pub fn define_function(unit: &mut Unit, id: FunctionId) -> Result<()> {
    let (source, function) = (&unit.program.functions[id], unit.functions[&id]);
    let site = &unit.program.sites[source.site];
    site.mark();
    Body::build(unit, function, |body| body.function_body(id, source)).map_err(|error| match error {
        Error::Internal(message) => {
            Error::Internal(format!("{message}, in '{}' at {}:{}", source.name, site.file, site.line))
        }
        other => other,
    })
}

pub fn kernel_block_type(kernel: &Function) -> Type {
    kernel.params.first().map_or(Type::VOID, |&param| kernel.locals[param].ty)
}

impl<'c> Body<'_, 'c> {
    fn build(
        unit: &mut Unit<'c>,
        function: FunctionValue<'c>,
        fill: impl FnOnce(&mut Body<'_, 'c>) -> Result<()>,
    ) -> Result<()> {
        let context = unit.context;
        let (entry, builder) = (context.create_builder(), context.create_builder());
        entry.position_at_end(context.append_basic_block(function, "entry"));
        let start = context.append_basic_block(function, "");
        builder.position_at_end(start);
        let (locals, exits, live, subprogram) = Default::default();
        let result = (Type::VOID, Passing::Leaves);
        let mut body = Body { unit, builder, function, entry, start, result, locals, exits, live, subprogram };
        fill(&mut body)?;
        body.entry.build_unconditional_branch(body.start)?;
        Ok(())
    }

    fn function_body(&mut self, id: FunctionId, source: &'c Function) -> Result<()> {
        if let Some(tables) = &self.unit.line_tables {
            self.subprogram = Some(tables.describe(self.function, &source.name, &self.unit.program.sites[source.site]));
            self.set_line(source.site);
        }
        self.locals = locals::analyse(source);
        if matches!(source.linkage, Linkage::Kernel(_)) {
            self.receive_kernel_block(source)?;
        } else {
            let signature = self.unit.signature(id)?;
            self.receive_parameters(source, signature)?;
        }
        self.statements(&source.body)?;
        match self.is_reachable() {
            true if self.unit.layouts.of(source.result).size == 0 => self.return_value(None),
            true => self.unreachable(),
            false => Ok(()),
        }
    }

    /// Reads the block where the launch put it, unless the kernel changes it or takes its address.
    fn receive_kernel_block(&mut self, kernel: &Function) -> Result<()> {
        let Some(&param) = kernel.params.first() else { return Ok(()) };
        let Some(address) = self.function.get_first_param() else { return self.declare(param, None) };
        let access = if self.unit.gpu.is_some() { Access::KernelBlock } else { Access::Untyped };
        let block = Slot { address: address.into_pointer_value(), ty: kernel_block_type(kernel), access };
        if self.locals[param].is_only_read() {
            self.bind_to_slot(param, block);
            return Ok(());
        }
        let value = self.load(block)?;
        self.bind(param, value)
    }

    fn set_line(&self, site: SiteId) {
        if let (Some(tables), Some(subprogram)) = (&self.unit.line_tables, self.subprogram) {
            tables.set_line(&self.builder, subprogram, &self.unit.program.sites[site]);
        }
    }

    fn kind(&self, ty: Type) -> TypeKind {
        self.unit.program.types.kind(ty)
    }

    fn is_signed(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Int { signed: true, .. })
    }

    fn new_block(&self) -> BasicBlock<'c> {
        self.unit.context.append_basic_block(self.function, "")
    }

    /// Continues in a block, placed last so that unoptimised code falls through in the order of the source.
    fn enter(&self, block: BasicBlock<'c>) {
        if let Some(last) = self.function.get_last_basic_block().filter(|&last| last != block) {
            block.move_after(last).ok();
        }
        self.builder.position_at_end(block);
    }

    fn is_reachable(&self) -> bool {
        self.builder.get_insert_block().is_some()
    }

    fn jump(&self, target: BasicBlock<'c>) -> Result<()> {
        self.builder.build_unconditional_branch(target)?;
        self.builder.clear_insertion_position();
        Ok(())
    }

    fn unreachable(&self) -> Result<()> {
        self.builder.build_unreachable()?;
        self.builder.clear_insertion_position();
        Ok(())
    }

    fn current_block(&self) -> Result<BasicBlock<'c>> {
        self.builder.get_insert_block().ok_or_else(|| Error::Internal("code follows a jump".into()))
    }
}

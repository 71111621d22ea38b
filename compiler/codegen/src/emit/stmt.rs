//! Statements and control flow.

use inkwell::IntPredicate;
use inkwell::basic_block::BasicBlock;
use inkwell::llvm_sys::{core, debuginfo};
use inkwell::values::{AsValueRef, InstructionValue, MetadataValue};
use steeple_ir::visit::walk_nodes;
use steeple_ir::{Expr, ExprKind, Label, Local, Place, PlaceKind, Stmt};

use super::memory::Value;
use super::{Body, Exit};
use crate::error::{Result, malformed};

/// Left to itself LLVM unrolls too little for a GPU thread to have several loads in flight.
const UNROLLED_TURNS: u32 = 8;
const SHORT_LOOP_NODES: usize = 200;

fn is_short_and_straight(body: &[Stmt]) -> bool {
    let mut nodes = 0;
    walk_nodes(body, &mut |_| nodes += 1);
    nodes <= SHORT_LOOP_NODES
        && body.iter().all(|stmt| matches!(stmt, Stmt::Let(..) | Stmt::Assign(..) | Stmt::Line(_)))
}

impl<'c> Body<'_, 'c> {
    pub(super) fn statements(&mut self, block: &[Stmt]) -> Result<()> {
        let outer = self.live.len();
        for stmt in block {
            if !self.is_reachable() {
                break;
            }
            self.statement(stmt)?;
        }
        if self.is_reachable() {
            self.end_lifetimes(outer)?;
        }
        self.live.truncate(outer);
        Ok(())
    }

    fn statement(&mut self, stmt: &Stmt) -> Result<()> {
        match stmt {
            Stmt::Let(local, value) => self.declare(*local, value.as_ref()),
            Stmt::Assign(place, value) => self.assign(place, value),
            Stmt::Call { result, callee, args } => self.call_statement(*result, callee, args),
            Stmt::If { condition, then, otherwise } => self.if_statement(condition, then, otherwise),
            Stmt::Block(label, body) => self.labelled(*label, None, |this| this.statements(body)),
            Stmt::Loop(label, body) => self.labelled(*label, None, |this| this.endless_loop(body)),
            Stmt::Counted { label, position, count, body } => {
                let (count, done) = (self.int(count)?, self.new_block());
                self.labelled(*label, Some(done), |this| this.counted_loop(*position, count, body, done))
            }
            Stmt::Break(label) => self.break_to(*label),
            Stmt::Return(value) => {
                value.as_ref().map(|value| self.value(value)).transpose().and_then(|value| self.return_value(value))
            }
            Stmt::Unreachable => self.unreachable(),
            Stmt::Line(site) => {
                self.set_line(*site);
                Ok(())
            }
            Stmt::Halt { site, message } => self.message(Some(site), message),
            Stmt::Print(message) => self.message(None, message),
            _ => malformed("a high-level statement was not lowered"),
        }
    }

    fn assign(&mut self, place: &Place, value: &Expr) -> Result<()> {
        match place.kind {
            PlaceKind::Local(local) if self.is_in_registers(local) => {
                self.value(value).and_then(|value| self.write_local(local, value))
            }
            _ if value.kind == ExprKind::Zero => self.slot(place).and_then(|slot| self.clear(slot)),
            _ => {
                let value = self.value(value)?;
                self.slot(place).and_then(|slot| self.store(slot, value))
            }
        }
    }

    fn if_statement(&mut self, condition: &Expr, then: &[Stmt], otherwise: &[Stmt]) -> Result<()> {
        let condition = self.int(condition)?;
        if let Some(known) = condition.get_zero_extended_constant() {
            return self.statements(if known != 0 { then } else { otherwise });
        }
        let mut join = None;
        let arms = [then, otherwise].map(|arm| match arm {
            [] => (*join.get_or_insert_with(|| self.new_block()), arm),
            _ => (self.new_block(), arm),
        });
        self.builder.build_conditional_branch(condition, arms[0].0, arms[1].0)?;
        for (block, arm) in arms.into_iter().filter(|(_, arm)| !arm.is_empty()) {
            self.enter(block);
            self.statements(arm)?;
            if self.is_reachable() {
                let join = *join.get_or_insert_with(|| self.new_block());
                self.jump(join)?;
            }
        }
        join.into_iter().for_each(|join| self.enter(join));
        Ok(())
    }

    /// Emits code that `Break(label)` may leave, and continues after it.
    fn labelled(
        &mut self,
        label: Label,
        exit: Option<BasicBlock<'c>>,
        fill: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.exits.insert(label, Exit { block: exit, live: self.live.len() });
        fill(self)?;
        if let Some(exit) = self.exits.remove(&label).and_then(|exit| exit.block) {
            if self.is_reachable() {
                self.jump(exit)?;
            }
            self.enter(exit);
        }
        Ok(())
    }

    fn break_to(&mut self, label: Label) -> Result<()> {
        let Some(&Exit { block, live }) = self.exits.get(&label) else { return malformed("a break has no target") };
        let block = block.unwrap_or_else(|| self.new_block());
        self.exits.insert(label, Exit { block: Some(block), live });
        self.end_lifetimes(live)?;
        self.jump(block)
    }

    fn endless_loop(&mut self, body: &[Stmt]) -> Result<()> {
        let top = self.new_block();
        self.jump(top)?;
        self.enter(top);
        self.statements(body)?;
        if self.is_reachable() { self.jump(top) } else { Ok(()) }
    }

    fn ask_to_unroll(&self, latch: InstructionValue<'c>) -> Result<()> {
        let context = self.unit.context;
        let turns = self.unit.i32(UNROLLED_TURNS);
        let count = context.metadata_node(&[context.metadata_string("llvm.loop.unroll.count").into(), turns.into()]);
        // SAFETY: a loop's node names itself first, by way of a temporary that the replacement deletes.
        let node = unsafe {
            let temporary = debuginfo::LLVMTemporaryMDNode(context.raw(), std::ptr::null_mut(), 0);
            let mut operands = [temporary, core::LLVMValueAsMetadata(count.as_value_ref())];
            let node = core::LLVMMDNodeInContext2(context.raw(), operands.as_mut_ptr(), operands.len());
            debuginfo::LLVMMetadataReplaceAllUsesWith(temporary, node);
            MetadataValue::new(core::LLVMMetadataAsValue(context.raw(), node))
        };
        Ok(latch.set_metadata(node, context.get_kind_id("llvm.loop"))?)
    }

    /// Emits the guarded, bottom-tested form that LLVM's loop passes want.
    fn counted_loop(
        &mut self,
        position: Local,
        count: inkwell::values::IntValue<'c>,
        body: &[Stmt],
        done: BasicBlock<'c>,
    ) -> Result<()> {
        let (zero, one, top, before) = (self.unit.i64(0), self.unit.i64(1), self.new_block(), self.current_block()?);
        let runs = self.builder.build_int_compare(IntPredicate::SGT, count, zero, "")?;
        self.builder.build_conditional_branch(runs, top, done)?;
        self.enter(top);
        let current = self.builder.build_phi(zero.get_type(), "position")?;
        current.add_incoming(&[(&zero, before)]);
        self.bind(position, Value::scalar(current.as_basic_value()))?;
        self.statements(body)?;
        if self.is_reachable() {
            let next = self.builder.build_int_nsw_add(current.as_basic_value().into_int_value(), one, "")?;
            next.as_instruction().map(|add: InstructionValue| add.set_no_unsigned_wrap_flag(true)).transpose()?;
            current.add_incoming(&[(&next, self.current_block()?)]);
            let continues = self.builder.build_int_compare(IntPredicate::SLT, next, count, "")?;
            let latch = self.builder.build_conditional_branch(continues, top, done)?;
            if self.unit.gpu.is_some() && !count.is_const() && is_short_and_straight(body) {
                self.ask_to_unroll(latch)?;
            }
            self.builder.clear_insertion_position();
        }
        Ok(())
    }
}

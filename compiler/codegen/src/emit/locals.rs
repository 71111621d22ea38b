//! Where locals live. Most are written once, and become SSA values at once, which spares LLVM their loads and stores.

use index_vec::IndexVec;
use steeple_ir::visit::Node;
use steeple_ir::{Expr, ExprKind, Function, Local, Place, PlaceKind, Stmt};

use super::Body;
use super::memory::{Slot, Value};
use crate::error::{Result, malformed};

pub struct LocalState<'c> {
    ty: steeple_ir::Type,
    name: &'c str,
    /// The block that declares it, in the order of the analysis.
    block: usize,
    writes: u32,
    /// It is changed in part or in an inner block, or its address is taken.
    is_mutable: bool,
    is_indexed: bool,
    home: Home<'c>,
}

enum Home<'c> {
    Undeclared,
    /// Undefined until its one write.
    Registers(Option<Value<'c>>),
    Memory(Slot<'c>),
}

impl LocalState<'_> {
    /// Whether one write, which comes before all later statements of its scope, fixes the value.
    pub fn is_only_read(&self) -> bool {
        self.writes <= 1 && !self.is_mutable
    }
}

pub fn analyse<'c>(function: &'c Function) -> IndexVec<Local, LocalState<'c>> {
    let state = |local: &'c steeple_ir::LocalDecl| LocalState {
        ty: local.ty,
        name: &local.name,
        block: 0,
        writes: 0,
        is_mutable: false,
        is_indexed: false,
        home: Home::Undeclared,
    };
    let mut locals: IndexVec<Local, _> = function.locals.iter().map(state).collect();
    function.params.iter().for_each(|&param| locals[param].writes = 1);
    analyse_block(&function.body, &mut locals, &mut 0);
    locals
}

fn analyse_block(block: &[Stmt], locals: &mut IndexVec<Local, LocalState>, block_count: &mut usize) {
    *block_count += 1;
    let this = *block_count;
    for stmt in block {
        match *stmt {
            Stmt::Let(local, ref value) => {
                locals[local].block = this;
                locals[local].writes += u32::from(value.is_some());
            }
            Stmt::Assign(Place { kind: PlaceKind::Local(local), .. }, _) | Stmt::Call { result: Some(local), .. } => {
                locals[local].writes += 1;
                locals[local].is_mutable |= locals[local].block != this;
            }
            Stmt::Assign(ref place, _) => {
                place.root_local().into_iter().for_each(|local| locals[local].is_mutable = true)
            }
            _ => {}
        }
        stmt.for_each_operand(|operand| {
            operand.walk(&mut |node| match node {
                Node::Expr(Expr { kind: ExprKind::Address(place), .. }) => {
                    place.root_local().into_iter().for_each(|local| locals[local].is_mutable = true)
                }
                Node::Place(place @ Place { kind: PlaceKind::Index(..), .. }) => {
                    place.root_local().into_iter().for_each(|local| locals[local].is_indexed = true)
                }
                _ => {}
            })
        });
        stmt.for_each_block(|inner| analyse_block(inner, locals, block_count));
    }
}

impl<'c> Body<'_, 'c> {
    fn make_home(&mut self, local: Local) -> Result<Option<Slot<'c>>> {
        let state @ &LocalState { ty, name, .. } = &self.locals[local];
        if state.is_only_read() && !state.is_indexed && self.unit.layouts.of(ty).leaves.is_some() {
            self.locals[local].home = Home::Registers(None);
            return Ok(None);
        }
        let slot = self.stack_slot(ty, name)?;
        self.bind_to_slot(local, slot);
        Ok(Some(slot))
    }

    pub(super) fn declare(&mut self, local: Local, value: Option<&Expr>) -> Result<()> {
        match (self.make_home(local)?, value) {
            (Some(slot), Some(value)) => self.initialise(slot, value),
            (None, Some(value)) => self.value(value).and_then(|value| self.write_local(local, value)),
            (_, None) => Ok(()),
        }
    }

    /// Declares a local with a value that is already computed.
    pub(super) fn bind(&mut self, local: Local, value: Value<'c>) -> Result<()> {
        self.make_home(local)?;
        self.write_local(local, value)
    }

    pub(super) fn bind_to_slot(&mut self, local: Local, slot: Slot<'c>) {
        self.locals[local].home = Home::Memory(slot);
    }

    pub(super) fn write_local(&mut self, local: Local, value: Value<'c>) -> Result<()> {
        if let Home::Registers(held) = &mut self.locals[local].home {
            *held = Some(value);
            return Ok(());
        }
        self.store(self.local_slot(local)?, value)
    }

    pub(super) fn local_type(&self, local: Local) -> steeple_ir::Type {
        self.locals[local].ty
    }

    pub(super) fn is_in_registers(&self, local: Local) -> bool {
        matches!(self.locals[local].home, Home::Registers(_))
    }

    pub(super) fn read_local(&mut self, local: Local) -> Result<Value<'c>> {
        match &self.locals[local].home {
            Home::Registers(Some(value)) => Ok(value.clone()),
            Home::Registers(None) => self.zero(self.local_type(local)),
            _ => self.load(self.local_slot(local)?),
        }
    }

    pub(super) fn local_slot(&self, local: Local) -> Result<Slot<'c>> {
        match self.locals[local].home {
            Home::Memory(slot) => Ok(slot),
            _ => {
                malformed(format!("local {} '{}' is used before its declaration", local.raw(), self.locals[local].name))
            }
        }
    }
}

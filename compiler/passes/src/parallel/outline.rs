//! Moves a block into a function of its own, which takes the block's free locals by value in one struct.

use std::collections::BTreeSet;
use std::mem;

use rustc_hash::FxHashSet;
use steeple_ir::visit::walk_locals;
use steeple_ir::*;

use super::access::Definitions;
use crate::emit::{Emitter, Operand};

pub fn free_locals(types: &Types, block: &[Stmt]) -> BTreeSet<Local> {
    let declared = Definitions::of(types, block).declared;
    let mut free = BTreeSet::new();
    walk_locals(block, &mut |local| free.extend((!declared.contains(local)).then_some(local)));
    free
}

/// Makes calls assign outer locals through places, which can then be redirected.
pub fn localise_results(e: &mut Emitter, block: &mut Block, declared: &FxHashSet<Local>) {
    *block = e.nested(|e| {
        e.rewrite(mem::take(block), &mut |e, stmt| match stmt {
            Stmt::Call { result: Some(result), callee, args } if !declared.contains(&result) => {
                let outer = e.place(result);
                let value = e.call(callee, args, outer.ty);
                e.assign(&outer, value);
            }
            _ => e.push(stmt),
        })
    });
}

pub struct Closure {
    pub function: FunctionId,
    /// The struct of captures.
    pub ty: Type,
    captures: Vec<Local>,
}

impl Closure {
    /// A kernel takes the struct itself, and any other function its address, followed by `params`. The struct begins
    /// with `leading`.
    pub fn new(e: &mut Emitter, mut function: Function, body: &Block, leading: &[Local], params: &[Local]) -> Closure {
        let free = free_locals(e.types(), body).into_iter();
        let mut captures = leading.to_vec();
        captures.extend(free.filter(|local| !leading.contains(local) && !params.contains(local)));
        let locals = &e.function.locals;
        let fields = captures.iter().map(|&local| Field { name: locals[local].name.clone(), ty: locals[local].ty });
        let ty = e.program.types.add_struct(format!("{}.captures", function.name), fields.collect());

        let block = if let Linkage::Kernel(_) = function.linkage {
            Place::local(function.add_param("captures", ty), ty)
        } else {
            let pointer = e.reference(ty);
            e.deref(Place::local(function.add_param("captures", pointer), pointer))
        };
        let mut renaming = Renaming::default();
        for &local in params.iter().chain(&captures) {
            renaming.locals.insert(local, function.locals.push(e.function.locals[local].clone()));
        }
        function.params.extend(params.iter().map(|param| renaming.locals[param]));
        let unpack = |(index, local)| Stmt::Let(renaming.locals[local], Some(e.member(&block, index).load()));
        function.body = captures.iter().enumerate().map(unpack).collect();
        let body = renaming.copy_into(body, &e.function.locals, &mut function);
        function.body.extend(body);
        Closure { function: e.program.functions.push(function), ty, captures }
    }

    /// The field that captures a local, if the body uses it.
    pub fn field(&self, local: Local) -> Option<usize> {
        self.captures.iter().position(|&capture| capture == local)
    }

    /// A new variable that holds the captures' present values.
    pub fn pack(&self, e: &mut Emitter) -> Place {
        let values = self.captures.iter().map(|&local| e.place(local).expr()).collect();
        e.variable(Expr::new(ExprKind::Aggregate(values), self.ty))
    }

    /// For a closure with no parameters of its own.
    pub fn call(&self, e: &mut Emitter) {
        let block = self.pack(e);
        let address = e.address(&block);
        e.call(Callee::Function(self.function), vec![address], Type::VOID);
    }

    pub fn handle(&self) -> Expr {
        Expr::new(ExprKind::Function(self.function), Type::RAW)
    }
}

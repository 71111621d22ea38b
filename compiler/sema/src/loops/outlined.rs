//! A `for` expression that is passed to a procedure becomes an iterator, so that it runs as the callee consumes it.

use std::cell::Cell;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use steeple_ir::visit::{NodeMut, walk_locals, walk_nodes_mut};
use steeple_ir::{Block, Expr, Function, Local, Place, PlaceKind, Renaming, Stmt};

use super::Order;
use crate::body::{Cleanup, FrameKind};
use crate::calls::{Instance, Outcome};
use crate::checker::{Check, Checker};
use crate::types::{Ty, TyKind};
use crate::value::{Access, Operand, Value};

impl Checker<'_> {
    /// Whether the user's procedures of this name leave their untyped formals unindexed and unqueried.
    pub fn only_iterates(&self, name: steeple_syntax::Symbol) -> bool {
        let only_iterates = |id: &crate::calls::ProcId| {
            let procedure = self.procedures[*id];
            let is_untyped =
                |name| procedure.formals().iter().any(|formal| formal.name() == Some(name) && formal.ty.is_none());
            let mentions = crate::names::mentions(procedure.ast.body.as_deref().unwrap_or_default());
            mentions.iter().all(|mention| mention.is_whole || !is_untyped(mention.name))
        };
        self.user_procedures.get(&name).is_some_and(|overloads| overloads.iter().all(only_iterates))
    }

    /// Any other value stays as it is, and so does a loop that may throw, whose errors are the caller's.
    pub fn as_iterator(&mut self, value: Value) -> Check<Value> {
        if !matches!(&value, Value::Lazy(lazy) if lazy.is_serial) {
            return Ok(value);
        }
        let domain = self.shape_of(&value)?;
        let first_own = self.body.function.locals.len();
        let Some((block, element)) = self.yielding_loop(value.clone())? else { return Ok(value) };

        let mut args: Vec<Expr> = domain.iter().map(|domain| self.address_of(domain)).collect();
        let mut outer = Vec::new();
        walk_locals(&block, &mut |local| outer.extend((local.index() < first_own).then_some(*local)));
        outer.sort();
        outer.dedup();
        args.extend(outer.iter().map(|local| self.local(*local).address(&mut self.program.types)).collect::<Vec<_>>());

        let instance = Instance {
            is_iterator: true,
            takes_site: false,
            argument_types: args.iter().map(|arg| arg.ty).collect(),
            domain: domain.map(|domain| domain.ty),
            ..Instance::generated(Outcome::Value(element), false)
        };
        let id = self.new_instance("loop expression", self.span, instance);
        let target = self.instances[id].function;
        let result = self.lower(element)?;
        let mut function = Function { result, is_iterator: true, ..self.program.functions[target].clone() };
        let params: Vec<Local> = args.iter().map(|arg| function.add_param("", arg.ty)).collect();
        let mut renaming = Renaming::default();
        let pointers = outer.into_iter().rev().zip(params.into_iter().rev());
        renaming.locals.extend(pointers);
        let pointers: FxHashMap<_, _> = renaming.locals.values().map(|at| (*at, function.locals[*at].ty)).collect();
        function.body = renaming.copy_into(&block, &self.body.function.locals, &mut function);
        walk_nodes_mut(&mut function.body, &mut |node| {
            if let NodeMut::Place(Place { kind, ty }) = node
                && let PlaceKind::Local(local) = *kind
                && let Some(pointer) = pointers.get(&local).filter(|pointer| *pointer != ty)
            {
                *kind = PlaceKind::Deref(Place::local(local, *pointer).load());
            }
        });
        function.body.push(Stmt::Return(None));
        self.program.functions[target] = function;
        Ok(self.aggregate_value(Ty::new(TyKind::Iterator(id)), args)?.into())
    }

    /// The loop, with a `yield` of each element, and their type. `None` if it may throw.
    fn yielding_loop(&mut self, iterable: Value) -> Check<Option<(Block, Ty)>> {
        let may_throw = Rc::new(Cell::new(false));
        let flag = may_throw.clone();
        let on_error = Cleanup::Action(Rc::new(move |_| {
            flag.set(true);
            Ok(())
        }));
        let mut element = Ty::VOID;
        let ((block, ()), _) = self.postponed(FrameKind::Branch, |c| {
            c.on_exit(on_error);
            let depth = c.body.frames.len();
            c.capture(|c| {
                c.framed(FrameKind::Branch, |c| {
                    let source = c.source(iterable)?;
                    c.traverse(&source, Order::SERIAL, &mut |c, item| {
                        let Operand { ty, expr, .. } = c.own(item)?;
                        element = ty;
                        let (abandon, ()) = c.capture(|c| c.unwind(depth))?;
                        c.emit(Stmt::Yield { value: expr, abandon });
                        Ok(())
                    })
                })
            })
        })?;
        Ok((!may_throw.get()).then_some((block, element)))
    }

    /// The domain of the loop expression that this iterator was made from, if it had one.
    pub(super) fn domain_of_iterator(&self, iterator: &Operand) -> Option<Operand> {
        let TyKind::Iterator(id) = iterator.ty.kind() else { return None };
        let domain = self.instances[id].domain?;
        Some(Operand::at(self.deref(self.member_of(iterator.expr.clone(), 0)), domain, Access::Frozen))
    }
}

//! `reduce` and `scan` expressions. The library gives each operator's identity and steps.

use steeple_ir::{Local, ParallelKind, Reduction, Scan, Stmt, Type};
use steeple_syntax::ast::{self, ExprKind};

use super::{Iterand, Order, Source};
use crate::body::FrameKind;
use crate::checker::{Check, Checker};
use crate::types::Ty;
use crate::value::{Access, Operand, Value};

const BUILTIN: [&str; 12] = ["+", "*", "&&", "||", "&", "|", "^", "min", "max", "minmax", "minloc", "maxloc"];

impl Checker<'_> {
    pub(super) fn reduction_name(&mut self, op: &'static ast::Expr) -> Check<&'static str> {
        match op.kind {
            ExprKind::Ident(name) if BUILTIN.contains(&name.as_str()) => Ok(name.as_str()),
            _ => self.at(op.span, |c| c.unsupported("user-defined reductions")),
        }
    }

    pub(super) fn identity(&mut self, op: &str, element: Ty) -> Check<Value> {
        let op = self.string(op)?;
        self.hook("_identity", vec![op, element.into()])
    }

    /// Calls `_accumulate` or `_combine`, element by element for an array.
    pub(super) fn fold(&mut self, step: &'static str, op: &'static str, state: Value, value: Value) -> Check<()> {
        if state.ty().is_array() {
            return self.for_each_pair(state, value, |c, state, value| c.fold(step, op, state, value));
        }
        let op = self.string(op)?;
        self.hook(step, vec![op, state, value]).map(drop)
    }

    /// The parts of a fold whose state starts as `identity` gives it, and that state.
    pub(super) fn reduction(
        &mut self,
        op: &'static str,
        identity: impl FnOnce(&mut Self) -> Check<Operand>,
    ) -> Check<(Reduction, Operand)> {
        let (accumulator, mut ty) = (self.reserve("accumulator", Type::VOID), Ty::VOID);
        let identity = self.branch(|c| {
            let state = identity(c)?;
            (ty, c.body.function.locals[accumulator].ty) = (state.ty, state.expr.ty);
            c.emit(Stmt::Assign(c.local(accumulator), state.expr));
            Ok(())
        })?;
        let state = Operand::at(self.local(accumulator), ty, Access::Mutable);
        let other = self.reserve("", state.expr.ty);
        let combine = self.branch(|c| {
            c.framed(FrameKind::HaltOnError, |c| {
                let other = c.adopt(other, ty)?.borrowed();
                c.fold("_combine", op, state.clone().into(), other.into())
            })
        })?;
        let result: Local = self.declare("", state.expr.ty, None);
        Ok((Reduction { accumulator, identity, other, combine, result }, state))
    }

    fn reduction_over(&mut self, op: &'static str, iterand: &Iterand) -> Check<(Reduction, Operand)> {
        let element = self.sample(iterand, |c, element| c.stored_type(&element))?;
        if element.is_array() {
            return self.unsupported("reductions and scans whose elements are arrays");
        }
        self.reduction(op, |c| c.identity(op, element).and_then(|identity| c.own(identity)))
    }

    pub fn reduce_expr(&mut self, op: &'static ast::Expr, operand: &'static ast::Expr) -> Check<Value> {
        let (op, iterand) = (self.reduction_name(op)?, self.iterand(operand)?);
        self.reduce(op, iterand)
    }

    pub fn reduce_values(&mut self, op: &'static str, values: Value) -> Check<Value> {
        self.reduce(op, Iterand { values: vec![values], is_zip: false })
    }

    fn reduce(&mut self, op: &'static str, iterand: Iterand) -> Check<Value> {
        let (reduction, state) = self.reduction_over(op, &iterand)?;
        let (result, source) = (reduction.result, self.iterand_source(&iterand)?);
        // Joining strings depends on the order, and a tuple is too small to share out.
        let is_serial = state.ty.is_text() || matches!(source, Source::Tuple(_));
        let order = Order {
            kind: (!is_serial).then_some(ParallelKind::Forall),
            reductions: vec![reduction],
            ..Order::default()
        };
        self.traverse(&source, order, &mut |c, element| c.fold("_accumulate", op, state.clone().into(), element))?;
        Ok(self.adopt(result, state.ty)?.into())
    }

    pub fn scan_expr(&mut self, op: &'static ast::Expr, operand: &'static ast::Expr) -> Check<Value> {
        let (op, mut iterand) = (self.reduction_name(op)?, self.iterand(operand)?);
        // The input is read twice, so whatever computes it runs first.
        for value in &mut iterand.values {
            if !value.ty().is_rectangular_array()
                && !value.ty().is_domain()
                && value.ty().role() != crate::types::Role::Range
            {
                let array = self.collect(value.clone())?;
                *value = self.temporary(array)?.borrowed().into();
            }
        }
        let (Reduction { accumulator, identity, other, combine, .. }, state) = self.reduction_over(op, &iterand)?;
        let Some(domain) = self.shape_of(&iterand.values[0])? else {
            return self.fail("cannot scan an unbounded range");
        };
        let array = self.allocate_array(&domain, state.ty)?;
        let array = self.pin(array);
        let (output, input) = (self.source(array.clone().into())?, self.iterand_source(&iterand)?);
        if let (Some(extents), true) =
            (input.extents(), self.is_plain(state.ty)? && input.is_indexable() && output.is_indexable())
        {
            self.check_zips(&input)?;
            self.parallel_loop(ParallelKind::Forall, &extents, Order::default(), |c, position| {
                let element = c.element(&input, position)?;
                let single = Operand::at(c.local(other), state.ty, Access::Mutable);
                let start = c.identity(op, element.ty())?;
                c.assign(single.clone().into(), start)?;
                c.fold("_accumulate", op, single.into(), element)?;
                let consume =
                    c.branch(|c| c.element(&output, position).and_then(|place| c.store(place, state.expr.clone())))?;
                Ok(Some(Scan { accumulator, identity, other, combine, consume }))
            })?;
        } else {
            self.emit(Stmt::Let(accumulator, None));
            self.body.block.extend(identity);
            self.adopt(accumulator, state.ty)?;
            self.traverse(&Source::Zip(vec![output, input]), Order::SERIAL, &mut |c, pair| {
                let mut pair = c.tuple_members(pair)?;
                c.fold("_accumulate", op, state.clone().into(), pair.remove(1))?;
                let prefix = c.own(state.clone().into())?;
                c.store(pair.remove(0), prefix.expr)
            })?;
        }
        Ok(self.temporary(array)?.into())
    }
}

//! Giving an array's elements their values, from a scalar, a tuple or anything iterable.

use crate::checker::{Check, Checker};
use crate::loops::{Order, Source};
use crate::types::{Role, Ty};
use crate::value::{Access, Operand, Value};
use std::cell::Cell;
use std::rc::Rc;
use steeple_ir::{BinaryOp, ParallelKind, Stmt};

impl Checker<'_> {
    pub(super) fn initialise_from_stream(&mut self, array: &Operand, init: Value, element: &Value) -> Check<()> {
        let may_throw = Rc::new(Cell::new(false));
        let (flag, unfinished) = (may_throw.clone(), array.clone());
        let discard = Rc::new(move |c: &mut Checker| {
            flag.set(true);
            c.drop_now(&unfinished)
        });
        let fill = |c: &mut Self| c.fill(array.clone().into(), init.clone(), Some(element));
        let (code, ()) = self.capture(|c| c.undoing_on_error(discard, fill))?;
        if !may_throw.get() || self.is_plain(element.ty())? {
            self.body.block.extend(code);
            return Ok(());
        }
        // An error would leave some elements to drop and others not, so all are made before any is stored.
        let unfilled = array.clone();
        let free = Rc::new(move |c: &mut Checker| c.hook("_freeUnfilled", vec![unfilled.clone().into()]).map(drop));
        self.undoing_on_error(free, |c| {
            let collector = c.gather(init, element.ty())?;
            c.call_method(collector, "moveInto", vec![array.clone().into()]).map(drop)
        })
    }

    /// A `_collector` with the elements of `iterable`, in order.
    pub(super) fn gather(&mut self, iterable: Value, element: Ty) -> Check<Value> {
        let collector = self.library_type("_collector", vec![element.into()])?;
        let collector = self.default_value(&collector.into())?;
        let collector: Value = self.temporary(collector)?.with_access(Access::Mutable).borrowed().into();
        let source = self.source(iterable)?;
        self.traverse(&source, Order::SERIAL, &mut |c, item| {
            c.call_method(collector.clone(), "add", vec![item]).map(drop)
        })?;
        Ok(collector)
    }

    /// What a promotion or loop expression prints as: its values in the order that they come, on one line.
    pub fn as_sequence(&mut self, value: Value) -> Check<Value> {
        if !value.ty().is_stream() {
            return Ok(value);
        }
        let is_row = |domain: Operand| {
            domain.ty.role() == Role::Domain && domain.ty.param_arg(0) == Some(1) && domain.ty.has_unit_stride()
        };
        if self.speculate(|c| c.shape_of(&value))?.is_none_or(is_row) {
            return Ok(value);
        }
        let element = self.element_type(&value).and_then(|element| self.placeholder(element))?;
        let collector = self.stored_type(&element).and_then(|element| self.gather(value, element))?;
        self.call_method(collector, "finish", Vec::new())
    }

    /// A new array with the elements of anything iterable, over its domain if it has one.
    pub fn collect(&mut self, iterable: Value) -> Check<Operand> {
        let element = self.element_type(&iterable)?;
        let element = self.placeholder(element)?;
        let element = self.stored_type(&element)?;
        let domain = self.shape_of(&iterable)?;
        // An irregular array starts with default elements, which these may not have.
        let is_direct =
            domain.as_ref().is_some_and(|domain| domain.ty.role() == Role::Domain) || self.is_plain(element)?;
        let Some(domain) = domain.clone().filter(|_| is_direct) else {
            let collector = self.gather(iterable, element)?;
            let array = match domain {
                Some(domain) => self.hook("_collectIrregular", vec![domain.into(), collector])?,
                None => self.call_method(collector, "finish", Vec::new())?,
            };
            return self.own(array);
        };
        let ty = self.speculate(|c| c.allocate_array(&domain, element))?.ty;
        self.make_array(&Value::Type(ty, vec![domain]), Some(iterable))
    }

    /// Assigns to each element of `target`; or, given their type, initialises them.
    pub fn fill(&mut self, target: Value, init: Value, element: Option<&Value>) -> Check<()> {
        let init = match init {
            // The objects of a temporary array are there for the taking.
            Value::Data(array) if array.owner.is_some() && array.ty.is_array() => {
                array.with_access(Access::Mutable).into()
            }
            tuple if tuple.ty().members().is_some() => self.flatten_rows(&target, tuple)?,
            other => other,
        };
        let is_elementwise = self.spreads_over(&target, &init)?;
        let rank = |array: &Value| array.ty().type_arg(1).filter(|_| array.ty().is_rectangular_array())?.param_arg(0);
        if is_elementwise
            && rank(&target).zip(rank(&init)).is_some_and(|(to, from)| to != from)
            && !self.is_library(self.span)
        {
            return self.fail("rank mismatch in array assignment");
        }
        if is_elementwise && self.transfer(&target, &init)? {
            return Ok(());
        }
        let set = |c: &mut Self, place: Value, value: Value| match element {
            Some(element) => {
                let value = c.own_as(value, element)?;
                c.store(place, value.expr)
            }
            None => c.assign(place, value),
        };
        let kind =
            if element.is_some() && !init.ty().is_stream() { ParallelKind::Initialise } else { ParallelKind::Forall };
        if !is_elementwise {
            let scalar = self.broadcast(init)?;
            let source = self.source(target)?;
            return self.traverse(&source, Order::of(kind), &mut |c, place| set(c, place, scalar.clone()));
        }
        let (target, mut init) = (self.source(target)?, self.source(init)?);
        // A range may have indices to spare, as it may under `chpl`.
        if let (Source::Range { count: Some(count), .. }, Some([size])) = (&mut init, target.extents().as_deref()) {
            *count = count.clone().binary(BinaryOp::Min, size.clone());
        }
        let source = Source::Zip(vec![target, init]);
        self.traverse(&source, Order::of(kind), &mut |c, pair| {
            let mut pair = c.tuple_members(pair)?;
            let value = pair.remove(1);
            set(c, pair.remove(0), value)
        })
    }

    /// Nested tuples give the rows of a multidimensional array.
    pub(super) fn flatten_rows(&mut self, target: &Value, mut tuple: Value) -> Check<Value> {
        let rank = target
            .ty()
            .type_arg(1)
            .filter(|_| target.ty().is_rectangular_array())
            .and_then(|domain| domain.param_arg(0));
        let element = self.element_type(target)?;
        for _ in 1..rank.unwrap_or(1) {
            if self.conversion(&tuple, element)?.is_some()
                || tuple.ty().members().is_some_and(|rows| rows.iter().any(|row| row.members().is_none()))
            {
                break;
            }
            let rows = self.tuple_members(tuple)?.into_iter().map(|row| self.tuple_members(row));
            tuple = Value::Tuple(rows.collect::<Check<Vec<_>>>()?.concat().into());
        }
        match tuple.ty().members() {
            Some(members) if !tuple.ty().is_homogeneous_tuple() && self.spreads_over(target, &tuple)? => {
                self.convert(tuple, Ty::tuple(vec![element; members.len()]))
            }
            _ => Ok(tuple),
        }
    }

    /// Whether `value` gives the elements of `target` one each, rather than being the value of all.
    pub fn spreads_over(&mut self, target: &Value, value: &Value) -> Check<bool> {
        let (element, ty) = (self.element_type(target)?, value.ty());
        Ok(match ty.members() {
            Some(members) => {
                element.members().is_none() && !element.is_array()
                    || members[0].members().is_some() && self.conversion(value, element)?.is_none()
            }
            None if ty.is_array() || ty.is_stream() => {
                !element.is_array() || self.array_depth(ty)? >= self.array_depth(target.ty())?
            }
            None if ty.role() == Role::Bytes => element.is_integral(),
            None if ty.is_promotable() => element.role() != ty.role(),
            None => {
                ty.role() == Role::Plain
                    && ty.aggregate().is_some()
                    && element.aggregate().is_none_or(|own| Some(own.decl) != ty.aggregate().map(|given| given.decl))
                    && self.conversion(value, element)?.is_none()
                    && self.has_member(ty, "these".into())?
            }
        })
    }

    pub(super) fn array_depth(&mut self, ty: Ty) -> Check<usize> {
        if !(ty.is_array() || ty.is_stream()) {
            return Ok(0);
        }
        let element = self.element_type(&ty.into())?;
        Ok(1 + self.array_depth(element)?)
    }

    /// Copies between arrays of plain elements as one transfer, if that is what this is.
    pub(super) fn transfer(&mut self, target: &Value, source: &Value) -> Check<bool> {
        let (Value::Data(to), Value::Data(from)) = (target, source) else { return Ok(false) };
        let rank = |array: &Operand| array.ty.type_arg(1).and_then(|domain| domain.param_arg(0));
        let element = to.ty.type_arg(0);
        let is_alike = to.ty.is_rectangular_array()
            && from.ty.is_rectangular_array()
            && element == from.ty.type_arg(0)
            && rank(to) == rank(from);
        if !is_alike || !self.is_plain(element.unwrap_or(Ty::VOID))? {
            return Ok(false);
        }
        let (target, source) = (self.source(target.clone())?, self.source(source.clone())?);
        self.check_shapes(&target, &source, true)?;
        if let (Source::Array { view: target, .. }, Source::Array { view: source, .. }) = (target, source) {
            let site = self.site();
            self.emit(Stmt::Transfer { site, target: Box::new(target), source: Box::new(source) });
        }
        Ok(true)
    }
}

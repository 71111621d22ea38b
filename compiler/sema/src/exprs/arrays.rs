//! Rectangular arrays: their views, indexing, creation and assignment.

use std::cell::Cell;
use std::rc::Rc;

use steeple_ir::{Addressing, BinaryOp, Element, Expr, ParallelKind, Place, PlaceKind, Purpose, Stmt, View};
use steeple_syntax::ast;

use crate::checker::{Check, Checker};
use crate::loops::{Order, Source};
use crate::types::{Role, Ty, TyKind};
use crate::value::{Access, Operand, Value};

impl Checker<'_> {
    pub fn array_element_type(&mut self, array: Ty) -> Check<Ty> {
        match array.type_arg(0) {
            Some(element) if array.is_rectangular_array() => Ok(element),
            _ => Ok(self.member(array.into(), "eltType".into())?.ty()),
        }
    }

    pub fn domain_of(&mut self, array: Value) -> Check<Operand> {
        let domain = self.member(array, "_dom".into())?;
        self.operand(domain)
    }

    fn library_field(&mut self, base: &Operand, name: &str) -> Check<Operand> {
        let field = self.member(base.clone().borrowed().into(), name.into())?;
        self.operand(field)
    }

    pub fn view(&mut self, array: &Operand) -> Check<View> {
        let domain = array.ty.type_arg(1).unwrap_or(Ty::VOID);
        let (data, layout, unit_step) = if array.ty.role() == Role::Array {
            let header = self.library_field(array, "_header")?;
            let header = Operand {
                ty: header.ty.aggregate().map_or(header.ty, |class| class.managed(crate::types::Management::Borrowed)),
                ..header
            };
            (self.library_field(&header, "data")?.expr, self.library_field(&header, "layout")?, true)
        } else {
            let slot = self.library_field(array, "_slot")?.expr;
            let offset = self.library_field(array, "_offset")?.expr;
            let data = self.deref(slot).load().binary(BinaryOp::Offset, offset);
            (data, self.library_field(array, "_layout")?, array.ty.param_arg(2) == Some(1))
        };
        let rank = domain.param_arg(0).unwrap_or(1) as u32;
        Ok(View { data, layout: self.place_of(&layout), rank, strided: !domain.has_unit_stride(), unit_step })
    }

    pub fn element_at(&self, array: &Operand, view: View, subscripts: Vec<Expr>, addressing: Addressing) -> Operand {
        let ty = self.program.types.pointee(view.data.ty).unwrap_or(steeple_ir::Type::VOID);
        let place = Place { kind: PlaceKind::Element(Box::new(Element { view, subscripts, addressing })), ty };
        Operand::at(place, array.ty.type_arg(0).unwrap_or(Ty::VOID), array.access)
    }

    /// `None` unless the subscripts name one element.
    pub fn index_array(&mut self, array: &Value, subscripts: &[Value]) -> Check<Option<Value>> {
        let subscripts = match subscripts {
            [tuple] if tuple.ty().members().is_some() => self.tuple_members(tuple.clone())?,
            _ => subscripts.to_vec(),
        };
        if !subscripts.iter().all(|subscript| subscript.ty().is_ordinal() && !subscript.is_type()) {
            return Ok(None);
        }
        let array = self.operand(array.clone())?;
        let view = self.view(&array)?;
        if subscripts.len() != view.rank as usize {
            return self.fail(format!(
                "an array of rank {} is indexed with {} subscripts",
                view.rank,
                subscripts.len()
            ));
        }
        let index_type = array.ty.type_arg(1).and_then(|domain| domain.type_arg(1)).unwrap_or(Ty::INT);
        let is_enum = |ty: Ty| matches!(ty.kind(), TyKind::Enum(_));
        if let Some(wrong) =
            subscripts.iter().find(|s| s.ty() != index_type && (is_enum(s.ty()) || is_enum(index_type)))
        {
            return self.fail(format!(
                "an array over '{}' is indexed with {}",
                self.show(index_type),
                self.describe(wrong)
            ));
        }
        let subscripts = subscripts.into_iter().map(|subscript| self.ordinal(subscript)).collect::<Check<_>>()?;
        let addressing =
            if self.options.checks.bounds { Addressing::CheckedIndex(self.site()) } else { Addressing::Index };
        Ok(Some(self.element_at(&array, view, subscripts, addressing).into()))
    }

    /// `[domain] element`
    pub fn array_type(&mut self, domain: Value, element: Value) -> Check<Value> {
        let domain = self.as_domain(domain)?;
        let domain = self.operand(domain)?;
        let mut domains = vec![self.pin(domain).borrowed()];
        let ty = match element.ty() {
            generic if generic.is_generic() => crate::types::Family::Array(generic).into(),
            element => self.speculate(|c| c.allocate_array(&domains[0], element))?.ty,
        };
        if let Value::Type(_, inner) = element {
            domains.extend(inner);
        }
        Ok(Value::Type(ty, domains))
    }

    /// An owned array whose elements, if it is rectangular, are not initialised.
    pub fn allocate_array(&mut self, domain: &Operand, element: Ty) -> Check<Operand> {
        self.allocate_nested_array(std::slice::from_ref(domain), element)
    }

    /// The domains after the first are those of the element type, for the elements that resizing adds.
    fn allocate_nested_array(&mut self, domains: &[Operand], element: Ty) -> Check<Operand> {
        let mut args: Vec<Value> = domains.iter().map(|domain| domain.clone().borrowed().into()).collect();
        let resizable = domains[0].access != Access::Frozen;
        args.splice(1..1, [element.into(), Value::bool(resizable)]);
        let array = self.hook("_allocateArray", args)?;
        if let ([domain], Role::Array) = (domains, array.ty().role())
            && let Some(allocator) = self.body.block.iter().rev().find_map(Stmt::callee)
            && self.program.functions[allocator].name == "_allocateArray"
        {
            let is_dense = domain.ty.has_unit_stride() && domain.ty.type_arg(1) != Some(Ty::UINT);
            self.program.functions[allocator].purpose = Some(Purpose::AllocateArray { resizable, is_dense });
        }
        Ok(self.own(array)?.with_access(Access::Mutable))
    }

    /// A new array of type `target`, from `init` or with default elements.
    pub fn make_array(&mut self, target: &Value, init: Option<Value>) -> Check<Operand> {
        let (ty, domains) = match target {
            Value::Type(ty, domains) if !domains.is_empty() => (*ty, domains),
            _ => return self.unsupported("uses of an array type whose domain is not known here"),
        };
        let element = Value::Type(self.array_element_type(ty)?, domains[1..].to_vec());
        let array = self.allocate_nested_array(domains, element.ty())?;
        let array = self.pin(array);
        match init {
            Some(init) if !ty.is_rectangular_array() => self.assign(array.clone().into(), init)?,
            None if !ty.is_rectangular_array() => {}
            Some(init) if init.ty().is_stream() => self.initialise_from_stream(&array, init, &element)?,
            Some(init) => self.fill(array.clone().into(), init, Some(&element))?,
            None => {
                let source = self.source(array.clone().into())?;
                self.traverse(&source, Order::of(ParallelKind::Initialise), &mut |c, place| {
                    let value = c.default_value(&element)?;
                    c.store(place, value.expr)
                })?;
            }
        }
        Ok(array)
    }

    fn initialise_from_stream(&mut self, array: &Operand, init: Value, element: &Value) -> Check<()> {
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
    fn gather(&mut self, iterable: Value, element: Ty) -> Check<Value> {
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
    fn flatten_rows(&mut self, target: &Value, mut tuple: Value) -> Check<Value> {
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

    fn array_depth(&mut self, ty: Ty) -> Check<usize> {
        if !(ty.is_array() || ty.is_stream()) {
            return Ok(0);
        }
        let element = self.element_type(&ty.into())?;
        Ok(1 + self.array_depth(element)?)
    }

    /// Copies between arrays of plain elements as one transfer, if that is what this is.
    fn transfer(&mut self, target: &Value, source: &Value) -> Check<bool> {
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

    pub fn array_literal(&mut self, elements: &'static [ast::Expr], shape: &[usize]) -> Check<Value> {
        let elements = self.values(elements)?;
        let mut widest =
            elements.first().cloned().map_or_else(|| self.fail("an array literal needs an element"), Ok)?;
        let mut ty = self.stored_type(&widest)?;
        for element in elements.iter().skip(1) {
            if self.stored_type(element)? == ty {
                continue;
            }
            let Some(common) = self.common_type(&widest, element)? else {
                return self.fail(format!(
                    "this array literal mixes {} and {}",
                    self.describe(&widest),
                    self.describe(element)
                ));
            };
            (ty, widest) = (common, self.placeholder(common)?);
        }
        let sizes = if shape.len() > 1 { shape.to_vec() } else { vec![elements.len()] };
        let ranges =
            sizes.iter().map(|size| self.make_range(Ty::INT, "both", Expr::i64(0), Expr::i64(*size as i64 - 1)));
        let ranges = ranges.collect::<Check<Vec<_>>>()?;
        let domain = self.domain_literal(ranges)?;
        let domain = self.operand(domain)?;
        let array = self.allocate_array(&domain, ty)?;
        let array = self.pin(array);
        let data = self.view(&array)?.data;
        let data = self.snapshot(data);
        for (at, element) in elements.into_iter().enumerate() {
            let value = self.own_as(element, &ty.into())?;
            self.emit(Stmt::Assign(
                self.deref(data.clone().binary(BinaryOp::Offset, Expr::i64(at as i64))),
                value.expr,
            ));
        }
        Ok(self.temporary(array)?.into())
    }
}

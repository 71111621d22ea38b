//! Rectangular arrays: their views, indexing and creation.

use steeple_ir::{Addressing, BinaryOp, Element, Expr, ParallelKind, Place, PlaceKind, Purpose, Stmt, View};
use steeple_syntax::ast;

use crate::checker::{Check, Checker};
use crate::loops::Order;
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
        self.name_indices(&view, index_type);
        let subscripts = subscripts.into_iter().map(|subscript| self.ordinal(subscript)).collect::<Check<_>>()?;
        let addressing =
            if self.options.checks.bounds { Addressing::CheckedIndex(self.site()) } else { Addressing::Index };
        Ok(Some(self.element_at(&array, view, subscripts, addressing).into()))
    }

    /// For the messages of bounds checks.
    fn name_indices(&mut self, view: &View, index_type: Ty) {
        let count = match index_type.kind() {
            TyKind::Enum(id) => self.enums[id].ast.constants.len(),
            TyKind::Bool => 2,
            _ => return,
        };
        if let steeple_ir::PlaceKind::Member(holder, _) = &view.layout.kind
            && self.program.index_names.iter().all(|(known, _)| *known != holder.ty)
        {
            let name = |ordinal| self.show_param(crate::value::Param::wrapping(ordinal, index_type));
            let names = (0..count as i128).map(name).collect();
            self.program.index_names.push((holder.ty, names));
        }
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

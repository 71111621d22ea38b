//! What loops run over. Most sources are boxes of positions, with an element that any position can compute.

use std::rc::Rc;

use steeple_ir::{Addressing, BinaryOp, Expr, LayoutField, Piece, Type, View};

use super::Lazy;
use crate::checker::{Check, Checker};
use crate::types::{Role, Ty, TyKind};
use crate::value::{Operand, Value};

pub enum Source {
    /// With no count, it is unbounded.
    Range {
        first: Expr,
        step: Expr,
        count: Option<Expr>,
        ty: Ty,
    },
    /// A range for each dimension.
    Domain(Vec<Source>),
    Array {
        array: Operand,
        view: View,
        extents: Vec<Expr>,
    },
    Tuple(Operand),
    Zip(Vec<Source>),
    Map(Rc<Lazy>, Box<Source>),
    Iterator(Operand),
}

/// A point in a box.
pub struct Position<'a> {
    pub at: &'a [Expr],
    pub extents: &'a [Expr],
}

impl Source {
    /// Whether `element` can give its elements in any order.
    pub fn is_indexable(&self) -> bool {
        match self {
            Source::Zip(members) => members.iter().all(Source::is_indexable),
            Source::Map(lazy, inner) => lazy.filter.is_none() && inner.is_indexable(),
            Source::Iterator(_) => false,
            _ => true,
        }
    }

    /// Whether it holds a `for` expression, whose elements must be computed in order.
    pub fn is_ordered(&self) -> bool {
        match self {
            Source::Zip(members) => members.iter().any(Source::is_ordered),
            Source::Map(lazy, inner) => lazy.is_serial || inner.is_ordered(),
            _ => false,
        }
    }

    /// The `with` clauses of the loop expressions in it.
    pub fn intents(&self) -> Vec<(&'static [steeple_syntax::ast::TaskIntent], crate::names::ScopeId)> {
        match self {
            Source::Zip(members) => members.iter().flat_map(Source::intents).collect(),
            Source::Map(lazy, inner) => inner.intents().into_iter().chain(lazy.intents).collect(),
            _ => Vec::new(),
        }
    }

    /// Of everything bounded in it.
    pub fn sizes(&self) -> Vec<Expr> {
        match self {
            Source::Zip(members) => members.iter().flat_map(Source::sizes).collect(),
            Source::Map(_, inner) => inner.sizes(),
            other => other.extents().iter().map(|extents| product(extents)).collect(),
        }
    }

    /// `None` if it is unbounded or an iterator.
    pub fn extents(&self) -> Option<Vec<Expr>> {
        match self {
            Source::Range { count, .. } => Some(vec![count.clone()?]),
            Source::Domain(dimensions) => dimensions.iter().map(|range| range.extents()?.pop()).collect(),
            Source::Array { extents, .. } => Some(extents.clone()),
            Source::Tuple(tuple) => Some(vec![Expr::i64(tuple.ty.members()?.len() as i64)]),
            Source::Zip(members) => members.first()?.extents(),
            Source::Map(_, inner) => inner.extents(),
            Source::Iterator(_) => None,
        }
    }
}

pub fn product(extents: &[Expr]) -> Expr {
    extents.iter().cloned().reduce(|product, extent| product.binary(BinaryOp::Mul, extent)).unwrap_or(Expr::i64(1))
}

impl Position<'_> {
    pub fn linear(&self) -> Expr {
        let rest = self.at.iter().zip(self.extents).skip(1);
        rest.fold(self.at[0].clone(), |sum, (at, extent)| {
            sum.binary(BinaryOp::Mul, extent.clone()).binary(BinaryOp::Add, at.clone())
        })
    }

    /// The same point, in row order, of a box that may have another rank.
    fn within(&self, extents: &[Expr]) -> Vec<Expr> {
        if extents.len() == self.at.len() {
            return self.at.to_vec();
        }
        let coordinate = |axis: usize| {
            let quotient = self.linear().binary(BinaryOp::Div, product(&extents[axis + 1..]));
            if axis == 0 { quotient } else { quotient.binary(BinaryOp::Rem, extents[axis].clone()) }
        };
        (0..extents.len()).map(coordinate).collect()
    }
}

impl Checker<'_> {
    /// Evaluates the bounds of something iterable.
    pub fn source(&mut self, value: Value) -> Check<Source> {
        let ty = value.ty();
        match (value, ty.kind()) {
            (Value::Lazy(lazy), _) => Ok(Source::Map(lazy.clone(), Box::new(self.iterand_source(&lazy.iterand)?))),
            (Value::Type(..), TyKind::Enum(id)) => {
                let count = Some(Expr::i64(self.enums[id].ast.constants.len() as i64));
                Ok(Source::Range { first: Expr::i64(0), step: Expr::i64(1), count, ty })
            }
            (value, _) if ty.role() == Role::Range => self.range_source(value),
            (value, _) if ty.role() == Role::Domain => {
                let dimensions = self.member(value, "_dims".into())?;
                let ranges = self.tuple_members(dimensions)?.into_iter().map(|range| self.range_source(range));
                Ok(Source::Domain(ranges.collect::<Check<_>>()?))
            }
            (value, _) if ty.is_rectangular_array() => {
                let array = self.operand(value)?;
                let array = self.pin(array).borrowed();
                let view = self.view(&array)?;
                let extents = (0..view.rank)
                    .map(|axis| self.snapshot(view.dimension(&self.program.types, LayoutField::Size, axis)))
                    .collect();
                Ok(Source::Array { array, view, extents })
            }
            (value, TyKind::Tuple(_)) if ty.is_homogeneous_tuple() => {
                let tuple = self.operand(value)?;
                Ok(Source::Tuple(self.pin(tuple)))
            }
            (value, TyKind::Iterator(_)) => Ok(Source::Iterator(self.operand(value)?)),
            (value, _)
                if self.has_member(ty, "these".into())?
                    || ty.aggregate().is_some()
                        && self.speculate(|c| c.call_method(value.clone(), "these", Vec::new())).is_ok() =>
            {
                let iterator = self.call_method(value, "these", Vec::new())?;
                self.source(iterator)
            }
            (value, _) => self.fail(format!("cannot iterate over {}", self.describe(&value))),
        }
    }

    fn range_source(&mut self, range: Value) -> Check<Source> {
        let (ty, bounds) = (range.ty().type_arg(0).unwrap_or(Ty::INT), range.ty().param_arg(1));
        let is_bounded = bounds == Some(0) || !ty.is_integral();
        if !range.ty().has_unit_stride() {
            let query = |c: &mut Self, name: &str| {
                let answer = c.call_method(range.clone(), name, Vec::new())?;
                c.ordinal(answer)
            };
            let count = if is_bounded { Some(query(self, "_count")?) } else { None };
            return Ok(Source::Range { first: query(self, "_first")?, step: query(self, "_step")?, count, ty });
        }
        let range = self.operand(range)?.expr;
        let first = self.snapshot(self.member_of(range.clone(), 0));
        let high = match ty.kind() {
            _ if matches!(bounds, Some(0 | 2)) => Some(self.snapshot(self.member_of(range, 1))),
            TyKind::Enum(id) => Some(Expr::i64(self.enums[id].ast.constants.len() as i64 - 1)),
            TyKind::Bool => Some(Expr::i64(1)),
            _ => None,
        };
        if ty.is_integral() && !matches!(bounds, Some(0 | 1)) {
            return self.fail("iteration over a range with no first index");
        }
        let count =
            high.map(|high| {
                let compared = if ty == Ty::UINT { Type::U64 } else { Type::I64 };
                let is_empty = high.clone().cast(compared).binary(BinaryOp::Lt, first.clone().cast(compared));
                self.snapshot(is_empty.select(
                    Expr::i64(0),
                    high.binary(BinaryOp::Sub, first.clone()).binary(BinaryOp::Add, Expr::i64(1)),
                ))
            });
        Ok(Source::Range { first, step: Expr::i64(1), count, ty })
    }

    /// Of an indexable source.
    pub fn element(&mut self, source: &Source, position: &Position) -> Check<Value> {
        match source {
            Source::Range { first, step, ty, .. } => {
                let offset = if step.as_int() == Some(1) {
                    position.linear()
                } else {
                    position.linear().binary(BinaryOp::Mul, step.clone())
                };
                let index = self.at_ordinal(first.clone().binary(BinaryOp::Add, offset), *ty)?;
                Ok(index.map_operands(&mut |operand| self.pin(operand)))
            }
            Source::Domain(ranges) => {
                let at = position.within(&source.extents().unwrap_or_default());
                let indices = ranges
                    .iter()
                    .zip(at.chunks(1))
                    .map(|(range, at)| self.element(range, &Position { at, extents: at }));
                let mut indices = indices.collect::<Check<Vec<_>>>()?;
                Ok(if indices.len() == 1 { indices.remove(0) } else { Value::Tuple(indices.into()) })
            }
            Source::Array { array, view, extents } => {
                Ok(self.element_at(array, view.clone(), position.within(extents), Addressing::Position).into())
            }
            Source::Tuple(tuple) => Ok(self.tuple_element(tuple, position.linear()).into()),
            Source::Zip(members) => {
                Ok(Value::Tuple(members.iter().map(|member| self.element(member, position)).collect::<Check<_>>()?))
            }
            Source::Map(lazy, inner) => {
                let index = self.element(inner, position)?;
                let element = (lazy.map)(self, index)?;
                Ok(element.map_operands(&mut |operand| self.settle(operand)))
            }
            Source::Iterator(_) => self.fail("an iterator has no positions"),
        }
    }

    /// Halts unless `follower` has as many elements as `leader`, in each dimension if their ranks agree.
    pub fn check_shapes(&mut self, leader: &Source, follower: &Source, is_assignment: bool) -> Check<()> {
        let (Some(mut expected), Some(mut found), true) =
            (leader.extents(), follower.extents(), self.options.checks.bounds)
        else {
            return Ok(());
        };
        if expected.len() != found.len() {
            (expected, found) = (vec![product(&expected)], vec![product(&found)]);
        }
        for (axis, (expected, found)) in expected.into_iter().zip(found).enumerate() {
            let message = match is_assignment {
                true => vec![
                    Piece::Literal(format!(
                        "halt reached - assigning between arrays of different shapes in dimension {axis}: "
                    )),
                    Piece::Scalar(expected.clone()),
                    Piece::Literal(" vs. ".into()),
                    Piece::Scalar(found.clone()),
                ],
                false => vec![Piece::Literal("halt reached - zippered iterations have non-equal lengths".into())],
            };
            self.halt_with_unless(expected.binary(BinaryOp::Eq, found), message);
        }
        Ok(())
    }

    pub(super) fn check_zips(&mut self, source: &Source) -> Check<()> {
        match source {
            Source::Zip(members) => members.iter().enumerate().try_for_each(|(at, member)| {
                self.check_zips(member)?;
                if at == 0 { Ok(()) } else { self.check_shapes(&members[0], member, false) }
            }),
            Source::Map(_, inner) => self.check_zips(inner),
            _ => Ok(()),
        }
    }

    /// The type of what a loop over `iterable` gives.
    pub fn element_type(&mut self, iterable: &Value) -> Check<Ty> {
        let ty = iterable.ty();
        match ty.kind() {
            TyKind::Lazy(element) => Ok(element),
            TyKind::Iterator(instance) => Ok(self.outcome(instance)?.ty()),
            _ if ty.is_array() => self.array_element_type(ty),
            _ if ty.role() == Role::Range => Ok(ty.type_arg(0).unwrap_or(Ty::INT)),
            _ => Ok(self.sample(&super::Iterand { values: vec![iterable.clone()], is_zip: false }, |_, index| {
                Ok(index.ty())
            })?),
        }
    }

    /// Checks `inspect` on an index of a loop that is then thrown away.
    pub fn sample<T>(
        &mut self,
        iterand: &super::Iterand,
        mut inspect: impl FnMut(&mut Self, Value) -> Check<T>,
    ) -> Check<T> {
        let mut result = None;
        self.speculate(|c| {
            let indices = iterand.values.iter().map(|value| {
                let ty = value.ty();
                if !(ty.is_stream() || ty.is_array() || ty.role() == Role::Range) {
                    return Ok(None);
                }
                let element = c.element_type(value)?;
                c.placeholder(element).map(Some)
            });
            if let Some(mut indices) = indices.collect::<Check<Option<Vec<_>>>>()? {
                let index = if iterand.is_zip { Value::Tuple(indices.into()) } else { indices.remove(0) };
                return inspect(c, index).map(|found| result = Some(found));
            }
            let source = c.iterand_source(iterand)?;
            c.traverse(&source, super::Order::SERIAL, &mut |c, index| {
                inspect(c, index).map(|found| result = Some(found))
            })
        })?;
        result.map_or_else(|| self.fail("this loop has no elements to take a type from"), Ok)
    }

    /// The domain that an array made from `iterable` has, if its size is known beforehand.
    pub fn shape_of(&mut self, iterable: &Value) -> Check<Option<Operand>> {
        let ty = iterable.ty();
        match iterable {
            Value::Lazy(lazy) if lazy.filter.is_none() => self.shape_of(&lazy.iterand.values[0]),
            Value::Data(_)
                if ty.is_array() || ty.is_domain() || ty.role() == Role::Range && ty.param_arg(1) == Some(0) =>
            {
                let domain = self.as_domain(iterable.clone().borrowed())?;
                let domain = self.operand(domain)?;
                Ok(Some(self.pin(domain).borrowed()))
            }
            Value::Data(iterator) => Ok(self.domain_of_iterator(iterator)),
            _ => Ok(None),
        }
    }
}

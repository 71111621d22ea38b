//! Tuple expressions, indexing and destructuring.

use steeple_ir::{BinaryOp, Expr, Type};
use steeple_syntax::ast;

use crate::checker::{Check, Checker};
use crate::types::Ty;
use crate::value::{Operand, Value};

impl Checker<'_> {
    pub fn tuple_expr(&mut self, members: &'static [ast::Expr]) -> Check<Value> {
        let members = self.values(members)?;
        match members.iter().filter(|member| member.is_type()).count() {
            0 => self.make_tuple(members),
            types if types == members.len() => {
                let domains = members.iter().flat_map(Value::domains).cloned().collect();
                Ok(Value::Type(Ty::tuple(members.iter().map(Value::ty).collect()), domains))
            }
            _ => self.fail("a tuple cannot mix types and values"),
        }
    }

    /// Scalars are read now; arrays and records are referred to.
    pub fn make_tuple(&mut self, members: Vec<Value>) -> Check<Value> {
        let members = members.into_iter().map(|member| match member {
            Value::Data(operand) if operand.ty.is_passed_by_value() && operand.ty.management().is_none() => {
                Ok(Value::rvalue(self.snapshot(operand.expr), operand.ty))
            }
            Value::Data(operand) => Ok(self.settle(operand).into()),
            Value::Lazy(_) => Ok(self.operand(member)?.into()),
            other => Ok(other),
        });
        Ok(Value::Tuple(members.collect::<Check<_>>()?))
    }

    pub fn tuple_members(&mut self, tuple: Value) -> Check<Vec<Value>> {
        let Some(types) = tuple.ty().members() else {
            return self.fail(format!("expected a tuple, but found {}", self.describe(&tuple)));
        };
        Ok(match tuple {
            Value::Tuple(members) => members.to_vec(),
            Value::Type(ty, domains) => {
                let is_complete = domains.len() == ty.domain_count();
                let mut domains = domains.into_iter().filter(|_| is_complete);
                types.iter().map(|ty| Value::Type(*ty, domains.by_ref().take(ty.domain_count()).collect())).collect()
            }
            other => {
                let operand = self.operand(other)?;
                let operand = self.settle(operand);
                (0..types.len()).map(|at| self.project(&operand, at, types[at]).into()).collect()
            }
        })
    }

    /// A member of a tuple or record, by its position in the IR type.
    pub fn project(&self, whole: &Operand, index: usize, ty: Ty) -> Operand {
        Operand { ty, expr: self.member_of(whole.expr.clone(), index), access: whole.access, owner: None, lender: None }
    }

    pub fn index_tuple(&mut self, tuple: Value, index: Value) -> Check<Value> {
        let ty = tuple.ty();
        let members = ty.members().unwrap_or_default();
        if let Some(known) = index.param_int() {
            let Some(at) = usize::try_from(known).ok().filter(|at| *at < members.len()) else {
                return self
                    .fail(format!("tuple index {known} is out of bounds for a tuple of size {}", members.len()));
            };
            return Ok(match tuple {
                Value::Data(operand) => self.project(&operand, at, members[at]).into(),
                other => self.tuple_members(other)?.swap_remove(at).borrowed(),
            });
        }
        if !ty.is_homogeneous_tuple() || tuple.is_type() {
            return self.fail("invalid access of non-homogeneous tuple by runtime value");
        }
        let mut position = self.ordinal(index)?;
        if self.options.checks.bounds {
            position = self.snapshot(position);
            let is_inside =
                position.clone().cast(Type::U64).binary(BinaryOp::Lt, Expr::int(members.len() as i64, Type::U64));
            self.halt_unless(is_inside, "tuple index out of bounds");
        }
        let operand = self.operand(tuple)?;
        Ok(self.tuple_element(&operand, position).into())
    }

    /// Of a homogeneous tuple, at a position that is in range.
    pub fn tuple_element(&mut self, tuple: &Operand, position: Expr) -> Operand {
        let member = tuple.ty.members().map_or(Ty::VOID, |members| members[0]);
        Operand::at(self.place_of(tuple).index(&self.program.types, position), member, tuple.access)
    }

    /// The members of `value` for a pattern of `size` names.
    pub fn destructure(&mut self, value: Value, size: usize) -> Check<Vec<Value>> {
        let members = self.tuple_members(value)?;
        if members.len() != size {
            return self.fail(format!(
                "tuple size must match the number of grouped variables: {} values for {size}",
                members.len()
            ));
        }
        Ok(members)
    }

    /// Gives the names of a loop index or a formal to the parts of `value`, without copying.
    pub fn bind_pattern(&mut self, pattern: &ast::Pattern, value: Value) -> Check<()> {
        match pattern {
            ast::Pattern::Name(name) => self.bind(name.symbol, value),
            ast::Pattern::Tuple(patterns, span) => {
                let members = self.at(*span, |c| c.destructure(value, patterns.len()))?;
                patterns.iter().zip(members).try_for_each(|(pattern, member)| self.bind_pattern(pattern, member))?;
            }
        }
        Ok(())
    }
}

//! Integers of a loop's body as linear forms in its positions, with coefficients that the host can compute.

use std::collections::BTreeMap;

use steeple_ir::*;

use crate::emit::Operand;

/// `base + literal + Σ coefficient × variable` in wrapping `I64`s. The base and the coefficients are invariant. A
/// variable is a position, or a local that is set once to something that is not linear.
#[derive(Clone, PartialEq)]
pub struct Linear {
    pub terms: BTreeMap<Local, Expr>,
    pub base: Expr,
    pub literal: i64,
    /// The source computed these in narrower types. The form is right if each is within its type's range.
    pub provisos: Vec<(Linear, Type)>,
}

fn sum(left: &Expr, right: &Expr) -> Expr {
    match (left.as_int(), right.as_int()) {
        (Some(left), Some(right)) => left.wrapping_add(right).expr(),
        (Some(0), _) => right.clone(),
        _ => left.plus(right),
    }
}

fn product(left: &Expr, right: &Expr) -> Expr {
    match (left.as_int(), right.as_int()) {
        (Some(left), Some(right)) => left.wrapping_mul(right).expr(),
        (Some(0), _) | (_, Some(0)) => 0.expr(),
        (Some(1), _) => right.clone(),
        _ => left.times(right),
    }
}

impl Linear {
    pub fn literal(literal: i64) -> Linear {
        Linear { terms: BTreeMap::new(), base: 0.expr(), literal, provisos: Vec::new() }
    }

    pub fn invariant(value: &Expr) -> Linear {
        value.as_int().map_or_else(|| Linear { base: value.to(Type::I64), ..Linear::literal(0) }, Linear::literal)
    }

    pub fn variable(local: Local) -> Linear {
        Linear { terms: BTreeMap::from([(local, 1.expr())]), ..Linear::literal(0) }
    }

    /// The value when every variable is zero.
    pub fn constant(&self) -> Expr {
        sum(&self.base, &self.literal.expr())
    }

    pub fn as_invariant(&self) -> Option<Expr> {
        (self.terms.is_empty() && self.provisos.is_empty()).then(|| self.constant())
    }

    pub fn depends_on(&self, variable: Local) -> bool {
        self.terms.contains_key(&variable)
    }

    /// Whether neighbouring values of the variable are known to give neighbouring values of the form.
    pub fn is_contiguous_in(&self, variable: Local) -> bool {
        matches!(self.terms.get(&variable).and_then(Expr::as_int), Some(1 | -1))
    }

    pub fn add(mut self, other: Linear) -> Linear {
        for (variable, coefficient) in other.terms {
            self.terms.entry(variable).and_modify(|own| *own = sum(own, &coefficient)).or_insert(coefficient);
        }
        self.terms.retain(|_, coefficient| coefficient.as_int() != Some(0));
        self.base = sum(&self.base, &other.base);
        self.literal = self.literal.wrapping_add(other.literal);
        self.provisos.extend(other.provisos);
        self
    }

    /// Multiplies by an invariant `I64`.
    pub fn scale(mut self, factor: &Expr) -> Linear {
        (self.base, self.literal) = match factor.as_int() {
            Some(number) => (product(&self.base, factor), self.literal.wrapping_mul(number)),
            None => (product(&self.constant(), factor), 0),
        };
        self.terms.values_mut().for_each(|coefficient| *coefficient = product(coefficient, factor));
        self.terms.retain(|_, coefficient| coefficient.as_int() != Some(0));
        self
    }

    /// The value for the given `I64` values of the variables.
    pub fn at(&self, value_of: impl Fn(Local) -> Expr) -> Expr {
        let terms = self.terms.iter().map(|(&variable, coefficient)| product(&value_of(variable), coefficient));
        terms.fold(self.constant(), |total, term| sum(&total, &term))
    }
}

//! Interned symbolic values. Equal terms are equal values; nothing follows from two terms being different.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use steeple_ir::{BinaryOp, GlobalId, Local, Place, PlaceKind, Type, UnaryOp};

index_vec::define_index_type! { pub struct Term = u32; }

/// A point in the walk over a function. Later points are greater.
pub type Moment = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    Local(Local),
    Global(GlobalId),
}

impl Variable {
    pub fn of(place: &Place) -> Option<Variable> {
        match place.kind {
            PlaceKind::Local(local) => Some(Variable::Local(local)),
            PlaceKind::Global(global) => Some(Variable::Global(global)),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Unary(UnaryOp),
    Binary(BinaryOp),
    Cast(Type),
    Select,
    /// The layout of an array with these dimensions, when no formula gives it.
    Layout(Type),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A constant plus multiples of other `I64` terms, in order. The constant 0 is also the zero of every type.
    Sum(i64, Vec<(Term, i64)>),
    /// The greater of a term and 0.
    Clamp(Term),
    /// The position on this axis of whichever parallel loop is being examined.
    Axis(usize),
    Unknown(Moment),
    /// What a variable has held since then.
    Held(Variable, Moment),
    /// The header of an array that no other such term names. It is made at a moment, or belongs to a global.
    Owned(Moment, Option<GlobalId>),
    Address(Variable),
    /// The address of a member of a struct or array of this type.
    Field(Term, Type, u32),
    /// What an address has held since then.
    Load(Term, Type, Moment),
    Member(Term, u32),
    Aggregate(Vec<Term>),
    Apply(Operator, Vec<Term>),
}

#[derive(Default)]
pub struct Terms {
    /// Each with the latest moment that its value depends on.
    kinds: IndexVec<Term, (Kind, Moment)>,
    interned: FxHashMap<Kind, Term>,
}

impl Terms {
    pub fn kind(&self, term: Term) -> &Kind {
        &self.kinds[term].0
    }

    pub fn birth(&self, term: Term) -> Moment {
        self.kinds[term].1
    }

    pub fn intern(&mut self, kind: Kind) -> Term {
        if let Some(&term) = self.interned.get(&kind) {
            return term;
        }
        let birth = match &kind {
            Kind::Sum(_, parts) => parts.iter().map(|&(part, _)| self.birth(part)).max().unwrap_or(0),
            Kind::Axis(_) => Moment::MAX,
            Kind::Unknown(moment) | Kind::Held(_, moment) | Kind::Owned(moment, _) => *moment,
            Kind::Address(_) => 0,
            Kind::Clamp(base) | Kind::Field(base, ..) | Kind::Member(base, _) => self.birth(*base),
            Kind::Load(address, _, moment) => self.birth(*address).max(*moment),
            Kind::Aggregate(parts) | Kind::Apply(_, parts) => {
                parts.iter().map(|&part| self.birth(part)).max().unwrap_or(0)
            }
        };
        let term = self.kinds.push((kind.clone(), birth));
        self.interned.insert(kind, term);
        term
    }

    pub fn int(&mut self, value: i64) -> Term {
        self.intern(Kind::Sum(value, Vec::new()))
    }

    pub fn as_int(&self, term: Term) -> Option<i64> {
        match self.kind(term) {
            Kind::Sum(value, parts) if parts.is_empty() => Some(*value),
            _ => None,
        }
    }

    /// A term as a constant plus multiples of others.
    pub fn expand(&self, term: Term) -> (i64, Vec<(Term, i64)>) {
        match self.kind(term) {
            Kind::Sum(constant, parts) => (*constant, parts.clone()),
            _ => (0, vec![(term, 1)]),
        }
    }

    /// `left + factor * right`, wrapping.
    pub fn add(&mut self, left: Term, factor: i64, right: Term) -> Term {
        let ((constant, mut parts), (other, others)) = (self.expand(left), self.expand(right));
        for (term, multiple) in others {
            let multiple = multiple.wrapping_mul(factor);
            match parts.binary_search_by_key(&term, |part| part.0) {
                Ok(at) => parts[at].1 = parts[at].1.wrapping_add(multiple),
                Err(at) => parts.insert(at, (term, multiple)),
            }
        }
        parts.retain(|part| part.1 != 0);
        match (constant.wrapping_add(other.wrapping_mul(factor)), &parts[..]) {
            (0, [(only, 1)]) => *only,
            (constant, _) => self.intern(Kind::Sum(constant, parts)),
        }
    }

    /// `left - right`, if that is a constant.
    pub fn distance(&self, left: Term, right: Term) -> Option<i64> {
        let ((constant, parts), (other, others)) = (self.expand(left), self.expand(right));
        (parts == others).then(|| constant.wrapping_sub(other))
    }

    /// Whether `inner` positions, starting at `shift`, lie among `outer` positions.
    pub fn fits(&self, inner: Term, shift: i64, outer: Term) -> bool {
        let unclamped = |term| if let Kind::Clamp(inside) = self.kind(term) { *inside } else { term };
        shift >= 0 && self.distance(unclamped(outer), unclamped(inner)).is_some_and(|room| room >= shift)
    }

    /// An operation on `I64`s.
    pub fn arithmetic(&mut self, op: BinaryOp, left: Term, right: Term) -> Term {
        let zero = self.int(0);
        match (op, self.as_int(left), self.as_int(right), self.distance(left, right)) {
            (BinaryOp::Add, ..) => self.add(left, 1, right),
            (BinaryOp::Sub, ..) => self.add(left, -1, right),
            (BinaryOp::Mul, Some(factor), ..) => self.add(zero, factor, right),
            (BinaryOp::Mul, _, Some(factor), _) => self.add(zero, factor, left),
            (BinaryOp::Div, _, Some(1), _) => left,
            (BinaryOp::Eq, .., Some(distance)) => self.int((distance == 0).into()),
            (BinaryOp::Ne, .., Some(distance)) => self.int((distance != 0).into()),
            // A sum may wrap round, so a distance does not give an order.
            (BinaryOp::Lt, Some(left), Some(right), _) => self.int((left < right).into()),
            (BinaryOp::Lt, .., Some(0)) => zero,
            _ => self.intern(Kind::Apply(Operator::Binary(op), vec![left, right])),
        }
    }

    pub fn select(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        match (self.as_int(condition), self.kind(condition)) {
            (Some(truth), _) => return if truth != 0 { then } else { otherwise },
            _ if then == otherwise => return then,
            // The count of a range, however its bounds were folded.
            (_, Kind::Apply(Operator::Binary(BinaryOp::Lt), bounds)) if self.as_int(then) == Some(0) => {
                let span = self.add(bounds[0], -1, bounds[1]);
                if self.distance(otherwise, span) == Some(1) {
                    return self.intern(Kind::Clamp(otherwise));
                }
            }
            _ => {}
        }
        self.intern(Kind::Apply(Operator::Select, vec![condition, then, otherwise]))
    }

    /// How many integers there are from `low` to `high`.
    pub fn count(&mut self, low: Term, high: Term) -> Term {
        let (zero, one) = (self.int(0), self.int(1));
        let (is_empty, span) = (self.arithmetic(BinaryOp::Lt, high, low), self.add(high, -1, low));
        let count = self.add(span, 1, one);
        self.select(is_empty, zero, count)
    }

    pub fn member(&mut self, whole: Term, index: u32) -> Term {
        match self.kind(whole) {
            Kind::Aggregate(members) => members[index as usize],
            _ if self.as_int(whole) == Some(0) => whole,
            _ => self.intern(Kind::Member(whole, index)),
        }
    }
}

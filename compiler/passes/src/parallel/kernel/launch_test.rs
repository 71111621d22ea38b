//! What a specialised kernel assumes, and the host code that tests it before each launch.

use rustc_hash::FxHashMap;
use steeple_ir::*;

use super::linear::Linear;
use super::survey::Survey;
use crate::emit::{Emitter, Operand};
use crate::parallel::hoist::Region;

/// The host finds a form's extremes in reals, which cannot wrap round and are exact up to twice this.
const EXACT: f64 = (1u64 << 52) as f64;
const MAX_LITERAL: u64 = 1 << 32;

pub fn real(value: f64) -> Expr {
    Expr::new(ExprKind::Real(value.to_bits()), Type::F64)
}

/// The invariant first and last values of some positions.
pub type Ranges = FxHashMap<Local, [Expr; 2]>;

/// `base + literal + Σ coefficient × position` is within `bounds` for all the literals and positions.
#[derive(Clone)]
struct Span {
    base: Expr,
    literals: [i64; 2],
    /// Each coefficient, and the extent of its position.
    terms: Vec<[Expr; 2]>,
    bounds: [Expr; 2],
}

/// The addresses of a region.
#[derive(Clone)]
struct Stretch {
    bounds: [Expr; 2],
    is_written: bool,
}

#[derive(Clone, Default)]
pub struct LaunchTest {
    conditions: Vec<Expr>,
    spans: Vec<Span>,
    stretches: Vec<Stretch>,
}

impl LaunchTest {
    /// Takes an invariant `Bool`.
    pub fn require(&mut self, condition: Expr) {
        if !self.conditions.contains(&condition) {
            self.conditions.push(condition);
        }
    }

    pub fn extend(&mut self, other: LaunchTest) {
        other.conditions.into_iter().for_each(|condition| self.require(condition));
        other.spans.into_iter().for_each(|span| self.add_span(span));
        self.stretches.extend(other.stretches);
    }

    /// Requires that a form stay within inclusive `F64` bounds. Does nothing if the host cannot tell.
    #[must_use]
    pub fn require_within(&mut self, types: &Types, survey: &Survey, form: &Linear, bounds: [Expr; 2]) -> Option<()> {
        self.require_within_for(types, survey, form, bounds, &Ranges::default())
    }

    /// As `require_within`, where some positions have only these values.
    #[must_use]
    pub fn require_within_for(
        &mut self,
        types: &Types,
        survey: &Survey,
        form: &Linear,
        bounds: [Expr; 2],
        ranges: &Ranges,
    ) -> Option<()> {
        let (mut base, mut terms) = (form.base.clone(), Vec::new());
        for (position, coefficient) in &form.terms {
            let extent = match ranges.get(position) {
                Some([first, last]) => {
                    base = base.plus(first.times(coefficient));
                    last.minus(first).plus(1)
                }
                None => survey.extents.get(position)?.clone(),
            };
            terms.push([coefficient.clone(), extent]);
        }
        (form.literal.unsigned_abs() <= MAX_LITERAL).then_some(())?;
        self.require_provisos(types, survey, form)?;
        self.add_span(Span { base, literals: [form.literal; 2], terms, bounds });
        Some(())
    }

    /// Requires that a form be what the source computes. Does nothing if the host cannot tell.
    #[must_use]
    pub fn require_provisos(&mut self, types: &Types, survey: &Survey, form: &Linear) -> Option<()> {
        let mut provisos = LaunchTest::default();
        for (part, ty) in &form.provisos {
            let TypeKind::Int { bits, signed } = types.kind(*ty) else { return None };
            let count = f64::from(bits).exp2();
            let least = if signed { -count / 2.0 } else { 0.0 };
            provisos.require_within(types, survey, part, [real(least), real(least + count - 1.0)])?;
        }
        self.extend(provisos);
        Some(())
    }

    fn add_span(&mut self, span: Span) {
        let is_alike =
            |known: &&mut Span| (&known.base, &known.terms, &known.bounds) == (&span.base, &span.terms, &span.bounds);
        match self.spans.iter_mut().find(is_alike) {
            Some(Span { literals: [low, high], .. }) => {
                (*low, *high) = (span.literals[0].min(*low), span.literals[1].max(*high));
            }
            None => self.spans.push(span),
        }
    }

    /// Requires that no written region share a byte with another region.
    pub fn require_disjoint(&mut self, e: &Emitter, regions: &[Region]) {
        self.stretches.extend(regions.iter().map(|region| Stretch {
            bounds: region.extent.clone().map(|bytes| e.place(region.pointer).to(Type::I64).plus(bytes)),
            is_written: region.written,
        }));
    }

    pub fn emit(&self, e: &mut Emitter) -> Expr {
        let holds = e.variable(Expr::bool(true));
        self.conditions.iter().for_each(|condition| e.assign(&holds, holds.and(condition)));
        if self.stretches.len() > 1 && self.stretches.iter().any(|stretch| stretch.is_written) {
            let entry = |Stretch { bounds: [start, end], is_written }: &Stretch| {
                e.array(Type::I64, vec![start.clone(), end.clone(), Expr::i64((*is_written).into())])
            };
            let entries: Vec<_> = self.stretches.iter().map(entry).collect();
            let (pointer, table) = (e.reference(entries[0].ty), e.array(entries[0].ty, entries));
            let args = vec![e.address(&holds), e.spill(table).cast(pointer), Expr::i64(self.stretches.len() as i64)];
            e.helper("test_disjoint", args, test_disjoint);
        }
        for Span { base, literals, terms, bounds } in &self.spans {
            let mut args = vec![e.address(&holds), base.clone()];
            args.extend(literals.map(Expr::i64).into_iter().chain(bounds.clone()).chain(terms.concat()));
            e.helper(&format!("test_span_{}d", terms.len()), args, test_span);
        }
        holds.load()
    }
}

fn test_disjoint(e: &mut Emitter, args: &[Expr]) {
    let holds = e.deref(&args[0]);
    e.counted(&args[2], |e, later| {
        e.counted(&later, |e, earlier| {
            let both = |field| [&earlier, &later].map(|entry| e.member(&e.at(&args[1], entry), field));
            let [starts, ends, written] = [0, 1, 2].map(both);
            let overlap = starts[0].at_least(&starts[1]).below(ends[0].at_most(&ends[1]));
            e.when(overlap.and(written[0].or(&written[1]).differs(0)), |e| e.assign(&holds, Expr::bool(false)));
        });
    });
}

fn test_span(e: &mut Emitter, args: &[Expr]) {
    let holds = e.deref(&args[0]);
    let numbers: Vec<_> = args[1..].iter().map(|arg| arg.to(Type::F64)).collect();
    let [base, low_literal, high_literal, least, most, terms @ ..] = &numbers[..] else { return };
    let (mut low, mut high) = (base.plus(low_literal), base.plus(high_literal));
    for term in terms.chunks(2) {
        let reach = e.bind(term[0].times(term[1].minus(real(1.0)).at_least(real(0.0))));
        (low, high) = (low.plus(reach.at_most(real(0.0))), high.plus(reach.at_least(real(0.0))));
    }
    let is_outside = low.below(least.at_least(real(-EXACT))).or(high.above(most.at_most(real(EXACT))));
    e.assign(&holds, holds.and(is_outside.negated()));
}

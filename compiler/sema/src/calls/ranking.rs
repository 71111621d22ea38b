//! Choosing the most specific of the candidates that match.

use std::cmp::Ordering;

use steeple_syntax::ast::{FunctionKind, Intent};

use super::Call;
use super::matching::{Fit, Match};
use crate::checker::{Check, Checker};
use crate::names::Candidate;
use crate::types::{Conversion, Role, Ty};
use crate::value::{Actual, Value};

impl Match {
    fn all_fits(&self) -> impl Iterator<Item = &Fit> {
        self.receiver.iter().chain(&self.fits)
    }

    fn count(&self, conversion: Conversion) -> usize {
        // A real that becomes a complex of the same precision loses nothing.
        let is_free = |fit: &Fit| {
            fit.formal.role() == Role::Complex
                && fit.actual.role() != Role::Complex
                && !fit.actual.is_integral()
                && precision(fit.formal) == precision(fit.actual)
        };
        self.all_fits().filter(|fit| fit.conversion == conversion && !is_free(fit)).count()
    }
}

fn keep_least<K: Ord>(matches: &mut Vec<Match>, key: impl Fn(&Match) -> K) {
    if let Some(least) = matches.iter().map(&key).min() {
        matches.retain(|found| key(found) == least);
    }
}

/// The width of a number, or of each part of a complex one.
fn precision(ty: Ty) -> Option<u8> {
    match ty.bits() {
        Some(bits) if ty.role() == Role::Complex => Some(bits / 2),
        None if ty == Ty::BOOL => Some(64),
        bits => bits,
    }
}

fn is_same_kind(a: Ty, b: Ty) -> bool {
    a.is_integral() && b.is_integral() || std::mem::discriminant(&a.kind()) == std::mem::discriminant(&b.kind())
}

impl Checker<'_> {
    /// Resolves and emits the call; `None` if no candidate matches.
    pub fn try_call(&mut self, call: &Call, candidates: &[Candidate]) -> Check<Option<Value>> {
        let Some(found) = self.resolve(call, candidates)? else { return Ok(None) };
        if !found.fits.iter().any(|fit| fit.is_promoted) {
            return self.invoke(call, &found).map(Some);
        }
        let (mut call, candidates) = (call.clone(), candidates.to_vec());
        call.receiver = call.receiver.map(|receiver| self.broadcast(receiver)).transpose()?;
        let operands =
            call.args.iter().zip(&found.fits).map(|(arg, fit)| (arg.value.clone(), fit.is_promoted)).collect();
        let promoted = self.promote(operands, move |c, operands| {
            let args = call.args.iter().zip(operands).map(|(arg, value)| Actual { name: arg.name, value }).collect();
            let call = Call { args, ..call.clone() };
            c.try_call(&call, &candidates)?.ok_or_else(|| c.unresolved(&call, &candidates))
        });
        promoted.map(Some)
    }

    pub fn resolve(&mut self, call: &Call, candidates: &[Candidate]) -> Check<Option<Match>> {
        let mut matches = Vec::new();
        for is_last_resort in [false, true] {
            for candidate in candidates {
                if self.procedures[candidate.procedure].is_last_resort == is_last_resort {
                    matches.extend(self.match_candidate(call, *candidate)?.ok());
                }
            }
            if !matches.is_empty() {
                break;
            }
        }
        if matches.len() > 1 {
            self.keep_most_specific(call, &mut matches)?;
        }
        if let [first, second, ..] = &matches[..] {
            let [first, second] = [first, second].map(|found| self.procedures[found.candidate.procedure].ast.name.span);
            let error = self.diagnostic(format!("ambiguous call '{}'", self.show_call(call)));
            return Err(Box::new(error.note(first, "candidates are this").note(second, "and this")));
        }
        Ok(matches.pop())
    }

    fn keep_most_specific(&mut self, call: &Call, matches: &mut Vec<Match>) -> Check<()> {
        keep_least(matches, |found| found.candidate.distance);
        keep_least(matches, |found| found.fits.iter().any(|fit| fit.is_promoted));
        let mut is_beaten = vec![false; matches.len()];
        for a in 0..matches.len() {
            for b in a + 1..matches.len() {
                match self.compare_matches(call, &matches[a], &matches[b])? {
                    Ordering::Less => is_beaten[b] = true,
                    Ordering::Greater => is_beaten[a] = true,
                    Ordering::Equal => {}
                }
            }
        }
        if !is_beaten.iter().all(|beaten| *beaten) {
            let mut is_beaten = is_beaten.into_iter();
            matches.retain(|_| is_beaten.next() == Some(false));
        }
        keep_least(matches, |found| {
            [Conversion::Implicit, Conversion::Wrapping, Conversion::Narrowing]
                .map(|kind| found.count(kind))
                .iter()
                .sum::<usize>()
        });
        keep_least(matches, |found| found.count(Conversion::Wrapping));
        keep_least(matches, |found| found.count(Conversion::Narrowing));
        let procedure = |found: &Match| self.procedures[found.candidate.procedure];

        let is_written = self.is_written();
        keep_least(matches, |found| match procedure(found).ast.return_intent {
            Intent::Ref if is_written => 0,
            // Whether a loop changes its index is not known yet.
            Intent::Ref
                if procedure(found).ast.kind == FunctionKind::Iter
                    && call.receiver.as_ref().is_none_or(Value::is_mutable) =>
            {
                0
            }
            Intent::ConstRef if self.body.referenced_span == Some(self.span) => 0,
            Intent::Ref => 3,
            Intent::ConstRef => 2,
            _ => 1,
        });
        keep_least(matches, |found| procedure(found).ast.where_clause.is_none());
        keep_least(matches, |found| found.fits.iter().any(|fit| fit.is_variadic));
        keep_least(matches, |found| procedure(found).is_library);
        keep_least(matches, |found| self.module_of(procedure(found).scope) != self.module_of(self.scope));
        keep_least(matches, |found| !self.is_in_sight(procedure(found).scope));
        Ok(())
    }

    /// `Less` if `a` is more specific. Param actuals count only if the others do not decide.
    fn compare_matches(&mut self, call: &Call, a: &Match, b: &Match) -> Check<Ordering> {
        let mut wins = [(false, false); 2];
        let actuals = call.receiver.iter().chain(call.args.iter().map(|arg| &arg.value));
        for ((a, b), actual) in a.all_fits().zip(b.all_fits()).zip(actuals) {
            let (a_wins, b_wins) = &mut wins[usize::from(actual.param().is_some())];
            let order = self.compare_fits(a, b)?;
            *a_wins |= order.is_lt();
            *b_wins |= order.is_gt();
        }
        Ok(wins.iter().fold(Ordering::Equal, |order, (a_wins, b_wins)| order.then(b_wins.cmp(a_wins))))
    }

    fn compare_fits(&mut self, a: &Fit, b: &Fit) -> Check<Ordering> {
        let prefer = |has: &dyn Fn(&Fit) -> bool| has(b).cmp(&has(a));
        let by_promotion = prefer(&|fit| !fit.is_promoted);
        if a.formal == b.formal {
            let by_pattern = self.is_subtype(b.declared, a.declared)?.cmp(&self.is_subtype(a.declared, b.declared)?);
            return Ok(by_promotion
                .then(prefer(&|fit| fit.is_param))
                .then(prefer(&|fit| !fit.declared.is_generic()))
                .then(by_pattern));
        }
        let is_number = a.actual.bits().is_some() || a.actual == Ty::BOOL;
        let by_conversion = self.converts(b.formal, a.formal)?.cmp(&self.converts(a.formal, b.formal)?);
        Ok(by_promotion
            .then(prefer(&|fit| fit.is_param))
            .then(prefer(&|fit| fit.conversion != Conversion::Narrowing))
            .then(prefer(&|fit| is_number && is_same_kind(fit.formal, fit.actual)))
            .then(prefer(&|fit| is_number && precision(fit.formal) == precision(fit.actual)))
            .then(prefer(&|fit| fit.formal == fit.actual))
            .then(by_conversion))
    }
}

//! The error for a call that nothing matches, with why each candidate does not.

use super::{Call, Mismatch};
use crate::checker::Checker;
use crate::names::Candidate;
use crate::types::Ty;
use crate::value::Value;
use steeple_syntax::Diagnostic;
use steeple_syntax::ast::{self};

impl Checker<'_> {
    pub fn unresolved_method(&mut self, call: &Call) -> Box<Diagnostic> {
        let receiver = call.receiver.as_ref().map_or(Ty::VOID, Value::ty);
        let candidates = self.method_candidates(receiver, call.name).unwrap_or_default();
        let error = self.unresolved(call, &candidates);
        if receiver.is_nilable() {
            Box::new(error.note(self.user_span, "the receiver may be nil; apply '!' to it first"))
        } else {
            error
        }
    }

    pub fn show_call(&self, call: &Call) -> String {
        let args = call.args.iter().map(|arg| {
            let shown = match arg.value.param() {
                Some(param) if param.ty.is_text() => format!("{:?}", self.show_param(param)),
                Some(param) => self.show_param(param),
                None => format!("{}{}", if arg.value.is_type() { "type " } else { "" }, self.show(arg.value.ty())),
            };
            arg.name.map_or(shown.clone(), |name| format!("{name}={shown}"))
        });
        let args = if call.has_parens { format!("({})", args.collect::<Vec<_>>().join(", ")) } else { String::new() };
        let receiver =
            call.receiver.as_ref().map_or(String::new(), |receiver| format!("{}.", self.show(receiver.ty())));
        format!("{receiver}{}{args}", call.name)
    }

    pub fn unresolved(&mut self, call: &Call, candidates: &[Candidate]) -> Box<Diagnostic> {
        let mut error = self.diagnostic(format!("unresolved call '{}'", self.show_call(call)));
        for candidate in candidates.iter().take(6) {
            if let Ok(Err(mismatch)) = self.match_candidate(call, *candidate) {
                let span = self.procedures[candidate.procedure].ast.name.span;
                error = error.note(span, format!("this candidate did not match: {}", self.explain(mismatch, call)));
            }
        }
        if candidates.is_empty() && call.receiver.is_none() && call.name.starts_with(char::is_alphabetic) {
            error = error.note(self.user_span, format!("because no functions named {} found in scope", call.name));
            error.help = self.undeclared(call.name).help;
        }
        Box::new(error)
    }

    fn explain(&self, mismatch: Mismatch, call: &Call) -> String {
        let spelling = |formal: &ast::Formal| formal.name().map_or("(...)", |name| name.as_str());
        let name = |formal| format!("'{}'", spelling(formal));
        match mismatch {
            Mismatch::Form => "it differs in having parentheses or a receiver".into(),
            Mismatch::Receiver => "its receiver has another type".into(),
            Mismatch::TooMany => "it takes another number of arguments".into(),
            Mismatch::UnknownName(at) => format!("it has no formal named '{}'", call.args[at].name.unwrap_or_default()),
            Mismatch::Missing(formal) => format!("no argument is given for {}", name(formal)),
            Mismatch::Type { actual, formal } => {
                let declared =
                    formal.ty.as_ref().map_or(String::new(), |ty| format!(": {}", self.sources.text(ty.span)));
                let given = call.args.get(actual).map_or(String::new(), |arg| self.describe(&arg.value));
                let intent = if formal.intent == ast::Intent::Default {
                    String::new()
                } else {
                    format!("{:?} ", formal.intent).to_lowercase()
                };
                format!(
                    "argument {} is {given}, which does not fit the {intent}formal '{}{declared}'",
                    actual + 1,
                    spelling(formal)
                )
            }
            Mismatch::Where => "its where clause is false".into(),
        }
    }
}

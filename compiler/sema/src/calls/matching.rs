//! Whether a call's arguments fit one candidate's formals.

use steeple_syntax::ast::{self, ExprKind, Intent, Pattern};

use super::{Call, ProcId, Procedure};
use crate::checker::{Check, Checker};
use crate::names::{Candidate, ScopeKind};
use crate::types::{ClassType, Conversion, Family, Management, Ty, TyKind};
use crate::value::Value;

pub struct Match {
    pub candidate: Candidate,
    pub receiver: Option<Fit>,
    /// For each formal, the actuals that it takes: none if it is defaulted, any number if it is variadic.
    pub slots: Vec<Vec<usize>>,
    /// For each actual.
    pub fits: Vec<Fit>,
}

/// How one actual fits its formal.
#[derive(Clone, Copy)]
pub struct Fit {
    /// The type of the actual, or of its elements if it is promoted.
    pub actual: Ty,
    pub declared: Ty,
    pub formal: Ty,
    pub conversion: Conversion,
    pub is_param: bool,
    pub is_promoted: bool,
    pub is_variadic: bool,
}

pub enum Mismatch {
    Form,
    Receiver,
    TooMany,
    UnknownName(usize),
    Missing(&'static ast::Formal),
    Type { actual: usize, formal: &'static ast::Formal },
    Where,
}

type Attempt<T> = Check<Result<T, Mismatch>>;

/// A variadic formal leaves the last actuals to later formals: to those with defaults only if `fills_defaults`.
fn map_actuals(
    call: &Call,
    formals: &'static [ast::Formal],
    fills_defaults: bool,
) -> Result<Vec<Vec<usize>>, Mismatch> {
    let mut slots = vec![Vec::new(); formals.len()];
    let mut unnamed = Vec::new();
    for (at, arg) in call.args.iter().enumerate() {
        match arg.name.map(|name| formals.iter().position(|formal| formal.name() == Some(name))) {
            Some(Some(formal)) if slots[formal].is_empty() => slots[formal].push(at),
            Some(_) => return Err(Mismatch::UnknownName(at)),
            None => unnamed.push(at),
        }
    }
    let mut rest = &unnamed[..];
    for (at, formal) in formals.iter().enumerate() {
        if slots[at].is_empty() {
            let is_required =
                |later: &usize| slots[*later].is_empty() && (fills_defaults || formals[*later].default.is_none());
            let wanted = match formal.variadic {
                Some(_) => rest.len().saturating_sub((at + 1..formals.len()).filter(is_required).count()),
                None => rest.len().min(1),
            };
            if wanted == 0 && formal.default.is_none() {
                return Err(Mismatch::Missing(formal));
            }
            slots[at].extend(&rest[..wanted]);
            rest = &rest[wanted..];
        }
    }
    if rest.is_empty() { Ok(slots) } else { Err(Mismatch::TooMany) }
}

impl Checker<'_> {
    pub fn match_candidate(&mut self, call: &Call, candidate: Candidate) -> Attempt<Match> {
        let outcome = self.match_mapped(call, candidate, false)?;
        let mut after_variadic =
            self.procedures[candidate.procedure].formals().iter().skip_while(|formal| formal.variadic.is_none());
        if matches!(outcome, Err(Mismatch::Type { .. })) && after_variadic.any(|formal| formal.default.is_some()) {
            return Ok(self.match_mapped(call, candidate, true)?.or(outcome));
        }
        Ok(outcome)
    }

    fn match_mapped(&mut self, call: &Call, candidate: Candidate, fills_defaults: bool) -> Attempt<Match> {
        let procedure = self.procedures[candidate.procedure];
        if procedure.ast.formals.is_some() != call.has_parens || procedure.is_method() != call.receiver.is_some() {
            return Ok(Err(Mismatch::Form));
        }
        let slots = match map_actuals(call, procedure.formals(), fills_defaults) {
            Ok(slots) => slots,
            Err(mismatch) => return Ok(Err(mismatch)),
        };
        let attempt = |c: &mut Self, promote_generic| {
            c.speculate(|c| {
                c.deeper("instantiation", |c| {
                    c.inside(procedure.scope, |c| c.match_formals(call, candidate, slots.clone(), promote_generic))
                })
            })
        };
        let outcome = attempt(self, false)?;
        // The library constrains its scalar procedures by where clauses, and those should promote too.
        let may_promote =
            call.promotes && procedure.is_library && call.args.iter().any(|arg| arg.value.ty().is_promotable());
        if matches!(outcome, Err(Mismatch::Where)) && may_promote { attempt(self, true) } else { Ok(outcome) }
    }

    fn match_formals(
        &mut self,
        call: &Call,
        candidate: Candidate,
        slots: Vec<Vec<usize>>,
        promote_generic: bool,
    ) -> Attempt<Match> {
        let procedure = self.procedures[candidate.procedure];
        let receiver = match &call.receiver {
            Some(this) => match self.match_receiver(candidate.procedure, this)? {
                None => return Ok(Err(Mismatch::Receiver)),
                fit => fit,
            },
            None => None,
        };
        let mut fits = vec![None; call.args.len()];
        for (formal, slot) in procedure.formals().iter().zip(&slots) {
            let mut values = Vec::new();
            let declared = self.declared_type(formal, &procedure)?;
            for &actual in slot {
                let value = &call.args[actual].value;
                let mut fit = self.fit(value, declared, formal.intent, &procedure)?;
                if fit.is_none_or(|fit| promote_generic && fit.declared == Ty::ANY) && call.promotes {
                    fit = self.fit_promoted(value, declared, formal.intent, &procedure)?.or(fit);
                }
                let Some(fit) = fit else { return Ok(Err(Mismatch::Type { actual, formal })) };
                fits[actual] = Some(Fit { is_variadic: formal.variadic.is_some(), ..fit });
                values.push(self.stand_in(value, fit.formal, formal.intent)?);
            }
            if let Some(default) = formal.default.as_ref().filter(|_| slot.is_empty()) {
                values.push(self.default_stand_in(formal, default, declared)?);
            }
            if let Some(Some(count)) = &formal.variadic
                && !matches!(count.kind, ExprKind::Query(_))
                && self.param_int(count)? != values.len() as i128
            {
                return Ok(Err(Mismatch::TooMany));
            }
            let value = if formal.variadic.is_some() { pack(values) } else { values.remove(0) };
            if let Pattern::Tuple(names, _) = &formal.pattern
                && value.ty().members().map(<[Ty]>::len) != Some(names.len())
            {
                return Ok(Err(Mismatch::Type { actual: slot.first().copied().unwrap_or(0), formal }));
            }
            self.bind_formal(formal, value)?;
        }
        if let Some(clause) = &procedure.ast.where_clause {
            match self.condition(clause)?.param_int() {
                Some(0) => return Ok(Err(Mismatch::Where)),
                Some(_) => {}
                None => return self.at(clause.span, |c| c.fail("a where clause must be a param")),
            }
        }
        Ok(Ok(Match { candidate, receiver, slots, fits: fits.into_iter().flatten().collect() }))
    }

    pub fn declared_type(&mut self, formal: &'static ast::Formal, procedure: &Procedure) -> Check<Ty> {
        let ty = match (&formal.ty, &formal.default) {
            (Some(ty), _) => self.formal_type(ty)?,
            (None, Some(default)) if formal.intent != Intent::Type => {
                let default = self.speculate(|c| c.expr(default))?.ty();
                if default.is_array() || default.is_stream() || default == Ty::NIL || default == Ty::NOTHING {
                    Ty::ANY
                } else {
                    default
                }
            }
            (None, _) if matches!(formal.pattern, Pattern::Tuple(..)) => Family::Tuple.into(),
            (None, _) => Ty::ANY,
        };
        Ok(match ty.kind() {
            TyKind::Class(class) if procedure.ast.body.is_none() => {
                ClassType { management: Some(Management::Borrowed), ..class }.into()
            }
            _ => ty,
        })
    }

    /// The pattern that a method's receiver must match.
    pub fn receiver_pattern(&mut self, id: ProcId) -> Check<Ty> {
        let procedure = self.procedures[id];
        if let Some(known) = procedure.receiver {
            return Ok(known);
        }
        let declared = self.speculate(|c| {
            c.within(procedure.scope, |c| match (procedure.owner, &procedure.ast.receiver) {
                (Some(owner), _) => c.unapplied_type(owner),
                // To a user, these names cover every kind of array and domain.
                (None, Some(ast::Expr { kind: ExprKind::Ident(name), .. }))
                    if !procedure.is_library && (name == "_array" || name == "_domain") =>
                {
                    Ok(if name == "_array" { Family::Array(Ty::ANY) } else { Family::Domain }.into())
                }
                (None, Some(ast::Expr { kind: ExprKind::Ident(name), .. }))
                    if let Some(ty) = c.aggregate_named(*name)? =>
                {
                    Ok(ty)
                }
                (None, Some(receiver)) => c.formal_type(receiver),
                (None, None) => Ok(Ty::VOID),
            })
        })?;
        let pattern = match declared.class() {
            Some(class)
                if procedure.ast.this_intent == Intent::Type
                    || procedure.ast.formals.is_none()
                        && matches!(procedure.ast.return_intent, Intent::Param | Intent::Type) =>
            {
                ClassType { nilable: None, ..class }.into()
            }
            Some(class) if class.management.is_none() => {
                ClassType { management: Some(Management::Borrowed), ..class }.into()
            }
            _ => declared,
        };
        self.procedures[id].receiver = Some(pattern);
        Ok(pattern)
    }

    fn match_receiver(&mut self, id: ProcId, this: &Value) -> Check<Option<Fit>> {
        let procedure = self.procedures[id];
        let declared = self.receiver_pattern(id)?;
        let intent = procedure.ast.this_intent;
        // A type answers queries that need no value, such as `range.idxType`.
        let is_query = this.is_type()
            && matches!(procedure.ast.return_intent, Intent::Param | Intent::Type)
            && !this.ty().is_generic();
        let (value, intent) = match intent {
            _ if procedure.is_initializer() => (this.ty().into(), Intent::Type),
            Intent::Type if procedure.is_library => (this.ty().into(), Intent::Type),
            Intent::Type | Intent::Param => (this.clone(), intent),
            _ if is_query => (self.placeholder(this.ty())?, Intent::Default),
            _ => (this.clone(), Intent::Default),
        };
        let fit = if procedure.is_initializer() {
            Some(Fit::exact(this.ty()))
        } else {
            self.fit(&value, declared, intent, &procedure)?
        };
        let Some(fit) = fit.filter(|fit| !fit.actual.is_stream() || fit.formal == fit.actual) else { return Ok(None) };
        // An inherited type method sees the class that declares it.
        let fit = match (intent, fit.formal.class(), declared.aggregate()) {
            (Intent::Type, Some(class @ ClassType { class: Some(own), .. }), Some(declaring))
                if !procedure.is_initializer() =>
            {
                Fit { formal: ClassType { class: self.ancestor_matching(own, declaring)?, ..class }.into(), ..fit }
            }
            _ => fit,
        };
        let stand_in = self.stand_in(&value, fit.formal, intent)?;
        self.bind_receiver(&procedure, stand_in)?;
        Ok(Some(fit))
    }

    /// Binds `this`, in the current scope, and enters a new one for the formals.
    pub fn bind_receiver(&mut self, procedure: &Procedure, this: Value) -> Check<()> {
        self.scopes[self.scope].kind = ScopeKind::Method;
        self.bind("this".into(), this.clone());
        self.scope = self.new_scope(self.scope);
        procedure.ast.receiver.as_ref().map_or(Ok(()), |receiver| self.bind_queries(receiver, &this))
    }

    pub fn bind_formal(&mut self, formal: &'static ast::Formal, value: Value) -> Check<()> {
        if let Some(Some(ast::Expr { kind: ExprKind::Query(Some(count)), .. })) = &formal.variadic {
            self.bind(count.symbol, Value::int(value.ty().members().unwrap_or_default().len()));
        }
        if let Some(ty) = formal.ty.as_ref().filter(|ty| crate::types::has_query(ty)) {
            let queried =
                if formal.variadic.is_some() { self.tuple_members(value.clone())?.remove(0) } else { value.clone() };
            self.bind_queries(ty, &queried)?;
        }
        self.bind_pattern(&formal.pattern, value)
    }

    fn fit(&mut self, value: &Value, declared: Ty, intent: Intent, procedure: &Procedure) -> Check<Option<Fit>> {
        let mut actual = value.ty();
        let is_param = intent == Intent::Param;
        if matches!(value, Value::Module(_))
            || value.is_type() != (intent == Intent::Type)
            || is_param && value.param().is_none()
        {
            return Ok(None);
        }
        if let Value::Unset(_) = value {
            return Ok((intent == Intent::Out).then_some(Fit { declared, ..Fit::exact(declared) }));
        }
        if intent == Intent::Type {
            let formal = self.is_subtype(actual, declared)?.then_some(actual);
            return Ok(formal.map(|formal| Fit { declared, ..Fit::exact(formal) }));
        }
        let takes_array = matches!(declared.kind(), TyKind::Family(Family::Any | Family::Array(_)));
        let keeps_iterator = matches!(actual.kind(), TyKind::Iterator(_))
            && (declared == Family::Iterator.into()
                || declared == Ty::ANY && (!procedure.is_library || procedure.ast.kind == ast::FunctionKind::Iter));
        let is_copied = matches!(intent, Intent::In | Intent::ConstIn);
        let is_stored = actual.is_stream()
            && (takes_array || declared == Family::Iterator.into())
            && (is_copied || !keeps_iterator)
            || is_copied && takes_array;
        if is_stored {
            actual = self.stored_type(value)?;
        }
        let pattern = if is_stored && declared == Family::Iterator.into() { Ty::ANY } else { declared };
        let Some(formal) = self.specialise(pattern, actual)? else { return Ok(None) };
        let conversion = match intent {
            _ if is_stored && formal == actual => Some(Conversion::Exact),
            Intent::Ref | Intent::InOut => (formal == actual).then_some(Conversion::Exact),
            Intent::Out => {
                (self.converts(formal, actual)? || formal.aggregate().is_some()).then_some(Conversion::Exact)
            }
            _ => self.conversion(value, formal)?,
        };
        Ok(conversion.map(|conversion| Fit {
            actual,
            declared,
            formal,
            conversion,
            is_param,
            is_promoted: false,
            is_variadic: false,
        }))
    }

    fn fit_promoted(
        &mut self,
        value: &Value,
        declared: Ty,
        intent: Intent,
        procedure: &Procedure,
    ) -> Check<Option<Fit>> {
        if value.is_type() || !value.ty().is_promotable() {
            return Ok(None);
        }
        let element = self.element_type(value)?;
        let element = self.placeholder(element)?;
        let fit = match self.fit(&element, declared, intent, procedure)? {
            None => self.fit_promoted(&element, declared, intent, procedure)?,
            fit => fit,
        };
        Ok(fit.map(|fit| Fit { is_promoted: true, ..fit }))
    }

    /// What a formal is, to the types of later formals and to the where clause.
    fn stand_in(&mut self, value: &Value, formal: Ty, intent: Intent) -> Check<Value> {
        match intent {
            Intent::Type => Ok(value.clone()),
            Intent::Param => self.convert(value.clone(), formal),
            Intent::Out if formal.is_generic() => Ok(Value::unit(Ty::NOTHING)),
            _ => self.placeholder(formal),
        }
    }

    /// An array formal may default to the value of each element.
    pub fn default_of(&mut self, formal: &'static ast::Formal, default: &'static ast::Expr) -> Check<Value> {
        let value = self.deeper("this default argument", |c| c.expr(default))?;
        match &formal.ty {
            Some(ty @ ast::Expr { kind: ExprKind::Loop { .. }, .. })
                if !crate::types::has_query(ty) && !value.ty().is_array() && !value.is_type() =>
            {
                let array = self.type_expr(ty).and_then(|ty| self.own_as(value, &ty))?;
                Ok(self.temporary(array)?.into())
            }
            _ => Ok(value),
        }
    }

    fn default_stand_in(
        &mut self,
        formal: &'static ast::Formal,
        default: &'static ast::Expr,
        declared: Ty,
    ) -> Check<Value> {
        let intent = formal.intent;
        if !declared.is_generic() && !matches!(intent, Intent::Type | Intent::Param) {
            return self.placeholder(declared);
        }
        let value = self.default_of(formal, default)?;
        let formal = self.defaulted_type(&value, declared)?;
        self.stand_in(&value, formal, intent)
    }

    pub fn defaulted_type(&mut self, default: &Value, declared: Ty) -> Check<Ty> {
        let ty = if default.ty().is_stream() { self.stored_type(default)? } else { default.ty() };
        match self.specialise(declared, ty)? {
            Some(formal) => Ok(formal),
            None => {
                self.fail(format!("the default, {}, does not fit '{}'", self.describe(default), self.show(declared)))
            }
        }
    }
}

impl Fit {
    fn exact(ty: Ty) -> Fit {
        Fit {
            actual: ty,
            declared: ty,
            formal: ty,
            conversion: Conversion::Exact,
            is_param: false,
            is_promoted: false,
            is_variadic: false,
        }
    }
}

/// The tuple that a variadic formal is.
pub fn pack(values: Vec<Value>) -> Value {
    if values.iter().all(Value::is_type) {
        Ty::tuple(values.iter().map(Value::ty).collect()).into()
    } else {
        Value::Tuple(values.into())
    }
}

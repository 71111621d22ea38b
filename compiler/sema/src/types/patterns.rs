//! Generic types as patterns: which types instantiate them, and what their queries bind.

use steeple_syntax::ast::{self, ExprKind};

use super::{Applied, ClassType, Family, Role, Ty, TyKind};
use crate::checker::{Check, Checker};
use crate::value::{Static, Value};

/// The domain of `[]` or `[?D]`.
pub fn is_open_domain(domain: &ast::Expr) -> bool {
    matches!(&domain.kind, ExprKind::Domain(dims) if dims.is_empty()) || matches!(domain.kind, ExprKind::Query(_))
}

/// Whether a type expression has a `?` of its own.
pub fn has_query(expr: &ast::Expr) -> bool {
    match &expr.kind {
        ExprKind::Query(_) => true,
        ExprKind::Call { args, .. } => args.iter().any(|arg| has_query(&arg.value)),
        ExprKind::Tuple(members) => members.iter().any(has_query),
        ExprKind::Binary(_, left, right) => has_query(left) || has_query(right),
        ExprKind::Decorated(_, inner) | ExprKind::Nilable(inner) => has_query(inner),
        ExprKind::Loop { header, body, .. } => is_open_domain(&header.iterand) || body.as_deref().is_none_or(has_query),
        _ => false,
    }
}

impl Checker<'_> {
    /// The type that a formal declares. An array type matches any domain.
    pub fn formal_type(&mut self, expr: &'static ast::Expr) -> Check<Ty> {
        match &expr.kind {
            ExprKind::Loop { body, .. } => {
                let element = body.as_deref().map_or(Ok(Ty::ANY), |body| self.formal_type(body))?;
                Ok(Family::Array(element).into())
            }
            _ => {
                let ty = self.type_of(expr)?;
                Ok(if ty.is_rectangular_array() { Family::Array(ty.type_arg(0).unwrap_or(Ty::ANY)).into() } else { ty })
            }
        }
    }

    /// Whether `ty` is `pattern` or an instantiation of it.
    pub fn instantiates(&mut self, ty: Ty, pattern: Ty) -> Check<bool> {
        if ty == pattern {
            return Ok(true);
        }
        Ok(match (ty.kind(), pattern.kind()) {
            (_, TyKind::Family(family)) => self.is_in_family(ty, family)?,
            (TyKind::Tuple(members), TyKind::Tuple(patterns)) => {
                members.len() == patterns.len()
                    && self.all_instantiate(members.iter().copied().zip(patterns.iter().copied()))?
            }
            (TyKind::Record(record), TyKind::Record(pattern)) => self.applies(record, pattern)?,
            (TyKind::Class(class), TyKind::Class(pattern)) => {
                pattern.management.is_none_or(|management| class.management == Some(management))
                    && pattern.nilable.is_none_or(|nilable| class.nilable == Some(nilable))
                    && match (class.class, pattern.class) {
                        (Some(class), Some(pattern)) => self.applies(class, pattern)?,
                        (_, pattern) => pattern.is_none(),
                    }
            }
            (TyKind::Pointer { pointee, is_const }, TyKind::Pointer { pointee: pattern, is_const: wanted }) => {
                is_const == wanted && self.instantiates(pointee, pattern)?
            }
            _ => false,
        })
    }

    fn all_instantiate(&mut self, pairs: impl Iterator<Item = (Ty, Ty)>) -> Check<bool> {
        for (ty, pattern) in pairs {
            if !self.instantiates(ty, pattern)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn applies(&mut self, applied: Applied, pattern: Applied) -> Check<bool> {
        if applied.decl != pattern.decl {
            return Ok(false);
        }
        for (arg, wanted) in applied.args.iter().zip(pattern.args) {
            let fits = match (*arg, *wanted) {
                (_, None) => true,
                (Some(Static::Type(ty)), Some(Static::Type(pattern))) => self.instantiates(ty, pattern)?,
                _ => arg == wanted,
            };
            if !fits {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn is_in_family(&mut self, ty: Ty, family: Family) -> Check<bool> {
        let kind = ty.kind();
        Ok(match family {
            Family::Any => true,
            Family::Int => matches!(kind, TyKind::Int(_)),
            Family::Uint => matches!(kind, TyKind::Uint(_)),
            Family::Real => ty.is_real(),
            Family::Imag => matches!(kind, TyKind::Imag(_)),
            Family::Integral => ty.is_integral() || matches!(kind, TyKind::Family(Family::Int | Family::Uint)),
            Family::Numeric => ty.bits().is_some() || matches!(kind, TyKind::Family(Family::Integral | Family::Real)),
            Family::Enum => matches!(kind, TyKind::Enum(_)),
            Family::Record => matches!(kind, TyKind::Record(record) if record.role == Role::Plain),
            Family::Union => ty.role() == Role::Union,
            Family::Tuple => ty.members().is_some(),
            Family::HomogeneousTuple(member) => match ty.members() {
                Some([first, ..]) if ty.is_homogeneous_tuple() => self.instantiates(*first, member)?,
                _ => false,
            },
            Family::Iterator => ty.is_stream(),
            Family::Domain => ty.is_domain(),
            Family::Array(pattern) if ty.is_array() => {
                let element = self.array_element_type(ty)?;
                self.instantiates(element, pattern)?
            }
            Family::Array(pattern) => match kind {
                TyKind::Family(Family::Array(element)) => self.instantiates(element, pattern)?,
                _ => false,
            },
            Family::Interface(name) => self.implements(&[ty], name)?,
        })
    }

    /// `class` or the ancestor of it that instantiates `pattern`.
    pub fn ancestor_matching(&mut self, class: Applied, pattern: Applied) -> Check<Option<Applied>> {
        let mut next = Some(class);
        while let Some(class) = next {
            if self.applies(class, pattern)? {
                return Ok(next);
            }
            next = self.parent_of(class)?;
        }
        Ok(None)
    }

    /// The concrete type that `pattern` becomes when a value of type `actual` is passed to it.
    /// The value may still need an implicit conversion.
    pub fn specialise(&mut self, pattern: Ty, actual: Ty) -> Check<Option<Ty>> {
        if !pattern.is_generic() {
            return Ok(Some(pattern));
        }
        if self.instantiates(actual, pattern)? {
            return Ok(Some(actual));
        }
        Ok(match (pattern.kind(), actual.kind()) {
            _ if let Some(indices) = actual.local_domain() => self.specialise(pattern, indices)?,
            (TyKind::Class(pattern), TyKind::Class(actual)) => {
                let class = match (actual.class, pattern.class) {
                    (Some(class), Some(pattern)) => self.ancestor_matching(class, pattern)?,
                    (class, _) => class,
                };
                let (management, nilable) =
                    (pattern.management.or(actual.management), pattern.nilable.or(actual.nilable));
                class.map(|_| ClassType { class, management, nilable }.into())
            }
            (TyKind::Class(pattern), TyKind::Nil) if pattern.class.is_some_and(|class| !class.is_generic()) => {
                Some(ClassType { management: Some(super::Management::Borrowed), ..pattern }.into())
            }
            (TyKind::Tuple(patterns), TyKind::Tuple(members)) if patterns.len() == members.len() => {
                let members = patterns.iter().zip(members).map(|(pattern, member)| self.specialise(*pattern, *member));
                members.collect::<Check<Option<Vec<_>>>>()?.map(Ty::tuple)
            }
            (TyKind::Pointer { pointee: wanted, is_const: true }, TyKind::Pointer { pointee, .. }) => {
                self.instantiates(pointee, wanted)?.then(|| Ty::new(TyKind::Pointer { pointee, is_const: true }))
            }
            (TyKind::Family(Family::Int | Family::Integral), TyKind::Bool) => Some(Ty::INT),
            (TyKind::Family(Family::Int), TyKind::Uint(bits @ ..64)) => Some(Ty::new(TyKind::Int(bits * 2))),
            (TyKind::Family(Family::Uint), TyKind::Int(bits)) => Some(Ty::new(TyKind::Uint(bits))),
            (TyKind::Family(Family::Real), TyKind::Int(_) | TyKind::Uint(_)) => Some(Ty::REAL),
            (_, TyKind::Real(bits) | TyKind::Imag(bits)) if pattern.role() == Role::Complex => {
                Some(self.complex_type(bits * 2)?)
            }
            (_, TyKind::Int(_) | TyKind::Uint(_)) if pattern.role() == Role::Complex => Some(self.complex_type(128)?),
            _ => None,
        })
    }

    /// Binds the `?name`s of a formal's type expression to the matching parts of `value`, or of its type.
    pub fn bind_queries(&mut self, expr: &'static ast::Expr, value: &Value) -> Check<()> {
        if !has_query(expr) {
            return Ok(());
        }
        let ty = value.ty();
        match &expr.kind {
            ExprKind::Query(Some(name)) => {
                let queried = self.type_value(value)?;
                self.bind(name.symbol, queried);
            }
            ExprKind::Loop { header, body, .. } => {
                if let ExprKind::Query(Some(name)) = &header.iterand.kind {
                    let domain = match (value, value.domains()) {
                        (Value::Type(..), [domain, ..]) => domain.clone(),
                        (Value::Type(..), []) if self.speculations > 0 => {
                            self.placeholder(ty).and_then(|array| self.domain_of(array))?
                        }
                        (Value::Type(..), []) => return self.unsupported("queries of a domain that is not known here"),
                        _ => self.domain_of(value.clone())?,
                    };
                    self.bind(name.symbol, domain.borrowed().into());
                }
                if let Some(body) = body.as_deref().filter(|body| has_query(body)) {
                    let element = self.element_type_value(value)?;
                    self.bind_queries(body, &element)?;
                }
            }
            ExprKind::Tuple(patterns) => {
                for (pattern, member) in patterns.iter().zip(ty.members().unwrap_or_default()) {
                    self.bind_queries(pattern, &(*member).into())?;
                }
            }
            ExprKind::Binary(_, count, member) => {
                let members = ty.members().unwrap_or_default();
                self.bind_argument_query(count, Value::int(members.len()))?;
                self.bind_queries(member, &members.first().copied().unwrap_or(Ty::VOID).into())?;
            }
            ExprKind::Decorated(_, inner) if ty.class().is_none() => {
                self.bind_queries(inner, &ty.type_arg(0).unwrap_or(ty).into())?;
            }
            ExprKind::Decorated(_, inner) | ExprKind::Nilable(inner) => self.bind_queries(inner, &ty.into())?,
            ExprKind::Call { args, .. } => {
                for (position, arg) in args.iter().enumerate() {
                    if let Some(part) = self.type_argument(ty, position, arg.name.map(|name| name.symbol))? {
                        self.bind_argument_query(&arg.value, part)?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn bind_argument_query(&mut self, pattern: &'static ast::Expr, argument: Value) -> Check<()> {
        match &pattern.kind {
            ExprKind::Query(Some(name)) => self.bind(name.symbol, argument),
            _ => self.bind_queries(pattern, &argument)?,
        }
        Ok(())
    }

    /// What a type constructor's argument was, to have made `ty`.
    fn type_argument(&mut self, ty: Ty, position: usize, name: Option<steeple_syntax::Symbol>) -> Check<Option<Value>> {
        if let TyKind::Pointer { pointee, .. } = ty.kind() {
            return Ok(Some(pointee.into()));
        }
        let Some(applied) = ty.aggregate() else { return Ok(ty.bits().map(Value::int)) };
        let fields = self.fields(applied.decl)?;
        let mut generic = fields.iter().filter(|field| field.generic_index.is_some());
        let field = match name {
            Some(name) => generic.find(|field| field.name == name),
            None => generic.nth(position),
        };
        Ok(field.and_then(|field| applied.args[field.generic_index?]).map(Value::from))
    }
}

//! Records and classes: their declarations and generic instantiation.

mod classes;
mod creation;
mod delegation;
mod dispatch;
mod drops;
mod elision;
mod fields;
mod initializers;
mod lifetimes;
mod methods;
mod ownership;
mod unions;
mod validity;

use rustc_hash::FxHashMap;
use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, AggregateKind, ExprKind, Pattern, StmtKind, Storage};

pub use dispatch::Dispatcher;
pub use drops::Traits;
pub use fields::{Layout, StoredField};
pub use initializers::Construction;
pub use lifetimes::variable_of;

use crate::calls::ProcId;
use crate::checker::{Check, Checker, leak};
use crate::names::{ScopeId, VariableSyntax, mentions_in_expr};
use crate::types::{Applied, ClassType, Role, Ty, TyKind, has_query};
use crate::value::{Actual, Static, Value};

index_vec::define_index_type! { pub struct AggregateId = u32; }

pub struct Aggregate {
    pub ast: &'static ast::Aggregate,
    /// Holds its nested types.
    pub scope: ScopeId,
    pub role: Role,
    pub methods: FxHashMap<Symbol, Vec<ProcId>>,
    shape: Option<Shape>,
    is_resolving: bool,
}

/// What a declaration says before any instantiation.
#[derive(Clone, Copy)]
struct Shape {
    parent: Option<Applied>,
    /// The parents' first, but for those of `RootClass`.
    fields: &'static [FieldDecl],
    inherited: usize,
    unapplied: Applied,
}

#[derive(Clone, Copy)]
pub struct FieldDecl {
    pub name: Symbol,
    pub syntax: VariableSyntax,
    pub owner: AggregateId,
    /// Its position among the arguments of the type, if it is generic.
    pub generic_index: Option<usize>,
}

impl FieldDecl {
    pub fn is_static(&self) -> bool {
        matches!(self.syntax.storage, Storage::Type | Storage::Param)
    }
}

impl Checker<'_> {
    pub fn declare_aggregate(&mut self, ast: &'static ast::Aggregate, stmt: &'static ast::Stmt) -> Check<AggregateId> {
        let role = if ast.kind == AggregateKind::Union && ast.linkage == ast::Linkage::Chapel {
            Role::Union
        } else if self.is_library(stmt.span) {
            Role::of_library_record(&ast.name.symbol, &stmt.pragmas)
        } else {
            Role::Plain
        };
        let scope = self.new_scope(self.scope);
        let id = self.aggregates.push(Aggregate {
            ast,
            scope,
            role,
            methods: FxHashMap::default(),
            shape: None,
            is_resolving: false,
        });
        for member in &ast.members {
            match &member.kind {
                StmtKind::Function(function) => {
                    self.declare_notices(member);
                    let method = self.within(scope, |c| c.declare_procedure(function, member, Some(id)))?;
                    if function.kind != ast::FunctionKind::Operator {
                        self.aggregates[id].methods.entry(function.name.symbol).or_default().push(method);
                    }
                }
                _ => self.within(scope, |c| c.declare_all(std::slice::from_ref(member)))?,
            }
        }
        Ok(id)
    }

    fn shape(&mut self, decl: AggregateId) -> Check<Shape> {
        if let Some(shape) = self.aggregates[decl].shape {
            return Ok(shape);
        }
        let Aggregate { ast, scope, .. } = self.aggregates[decl];
        if std::mem::replace(&mut self.aggregates[decl].is_resolving, true) {
            return self.fail(format!("the type '{}' is defined in terms of itself", ast.name.symbol));
        }
        let shape = self.at(ast.name.span, |c| c.speculate(|c| c.within(scope, |c| c.resolve_shape(decl))));
        self.aggregates[decl].is_resolving = false;
        self.aggregates[decl].shape = shape.as_ref().ok().copied();
        shape
    }

    fn resolve_shape(&mut self, decl: AggregateId) -> Check<Shape> {
        let Aggregate { ast, role, .. } = self.aggregates[decl];

        let parent = self.declared_parent(ast)?;
        let (mut fields, mut args) = match parent {
            Some(parent) if self.shape(parent.decl)?.parent.is_some() => {
                (self.fields(parent.decl)?.to_vec(), parent.args.to_vec())
            }
            _ => Default::default(),
        };
        let inherited = fields.len();
        for member in &ast.members {
            let (StmtKind::Variables(group) | StmtKind::ForwardingVariables(group)) = &member.kind else { continue };
            for syntax in VariableSyntax::all(group).into_iter().flat_map(VariableSyntax::ungrouped) {
                if role == Role::Union && syntax.init.is_some() {
                    return self.at(member.span, |c| c.fail("a union's field cannot have an initializer"));
                }
                let (Pattern::Name(name), false) =
                    (syntax.pattern, matches!(syntax.storage, Storage::Ref | Storage::ConstRef))
                else {
                    return self.at(member.span, |c| c.unsupported("'ref' fields"));
                };
                let mut field = FieldDecl { name: name.symbol, syntax, owner: decl, generic_index: None };
                if field.is_static() || self.is_generic_variable(syntax, &fields)? {
                    field.generic_index = Some(args.len());
                    args.push(None);
                }
                fields.push(field);
            }
        }
        self.require_distinct(fields[inherited..].iter().flat_map(|field| field.syntax.names()))?;
        Ok(Shape { parent, fields: leak(fields), inherited, unapplied: Applied { decl, role, args: leak(args) } })
    }

    fn declared_parent(&mut self, ast: &'static ast::Aggregate) -> Check<Option<Applied>> {
        for parent in ast.parents.iter().filter(|_| ast.kind != AggregateKind::Class) {
            if let ExprKind::Ident(name) = parent.kind
                && !self.is_library(parent.span)
                && self.aggregate_named(name)?.is_some()
            {
                return self.fail("only a class can inherit");
            }
        }
        if ast.kind != AggregateKind::Class || ast.name.symbol == "RootClass" && self.is_library(ast.name.span) {
            return Ok(None);
        }
        let mut classes = Vec::new();
        for parent in &ast.parents {
            // A name that is no type is an interface.
            let ty = match parent.kind {
                ExprKind::Ident(name) if self.lookup(self.scope, name)?.binding.is_none() => continue,
                _ => self.generic_type_of(parent)?,
            };
            match ty.class() {
                Some(class) => classes.push(class.class),
                None if matches!(ty.kind(), TyKind::Family(_)) => {}
                None => {
                    return self.fail(format!("a class can inherit only from a class, not from '{}'", self.show(ty)));
                }
            }
        }
        match classes[..] {
            [] => self.library_class("RootClass").map(Some),
            [parent] => Ok(parent),
            _ => self.fail("a class can have only one parent class"),
        }
    }

    /// As `type_of`, but a plain name stays generic even if all its fields have defaults.
    pub fn generic_type_of(&mut self, expr: &'static ast::Expr) -> Check<Ty> {
        match expr.kind {
            ExprKind::Ident(name) if let Some(ty) = self.aggregate_named(name)? => Ok(ty),
            _ => self.type_of(expr),
        }
    }

    fn is_generic_variable(&mut self, syntax: VariableSyntax, earlier: &[FieldDecl]) -> Check<bool> {
        let Some(ty) = syntax.ty else { return Ok(syntax.init.is_none()) };
        if has_query(ty) {
            return Ok(true);
        }
        let mut bare = ty;
        while let ExprKind::Decorated(_, inner) | ExprKind::Nilable(inner) = &bare.kind {
            bare = inner;
        }
        let depends_on_field =
            mentions_in_expr(ty).iter().any(|mention| earlier.iter().any(|field| field.name == mention.name));
        let ExprKind::Ident(name) = bare.kind else { return Ok(false) };
        if let Some((crate::names::Binding::Aggregate(decl), _)) = self.lookup(self.scope, name)?.binding
            && self.aggregates[decl].is_resolving
        {
            return Ok(false);
        }
        Ok(!depends_on_field && self.type_of(ty)?.is_generic())
    }

    pub fn fields(&mut self, decl: AggregateId) -> Check<&'static [FieldDecl]> {
        Ok(self.shape(decl)?.fields)
    }

    pub fn parent_of(&mut self, class: Applied) -> Check<Option<Applied>> {
        Ok(self.shape(class.decl)?.parent.map(|parent| Applied { args: &class.args[..parent.args.len()], ..parent }))
    }

    /// The type that a record or class has with no management stated.
    pub fn type_for(&self, applied: Applied) -> Ty {
        match self.aggregates[applied.decl].ast.kind {
            AggregateKind::Class => ClassType { class: Some(applied), management: None, nilable: Some(false) }.into(),
            _ => Ty::new(TyKind::Record(applied)),
        }
    }

    pub fn unapplied_type(&mut self, decl: AggregateId) -> Check<Ty> {
        let applied = self.shape(decl)?.unapplied;
        Ok(self.type_for(applied))
    }

    /// What the bare name means: the default instantiation, if every generic field has a default.
    pub fn aggregate_type(&mut self, decl: AggregateId) -> Check<Ty> {
        let ty = self.unapplied_type(decl)?;
        let mut generic = self.fields(decl)?.iter().filter(|field| field.generic_index.is_some()).peekable();
        if generic.peek().is_some() && generic.all(|field| field.syntax.init.is_some()) {
            self.apply_type(ty, Vec::new(), true)
        } else {
            Ok(ty)
        }
    }

    /// `T(args)`. The other generic fields take their defaults, unless there is a `?` among the arguments.
    pub fn apply_type(&mut self, ty: Ty, actuals: Vec<Actual>, use_defaults: bool) -> Check<Ty> {
        if let (TyKind::Pointer { is_const, .. }, [pointee]) = (ty.kind(), &actuals[..]) {
            return Ok(Ty::new(TyKind::Pointer { pointee: pointee.value.ty(), is_const }));
        }
        let is_query = |actual: &Actual| actual.value.is_type() && actual.value.ty() == Ty::ANY;
        let Some(applied) = ty.aggregate() else {
            if ty.is_generic() && actuals.iter().all(is_query) {
                return Ok(ty);
            }
            return self.fail(format!("the type '{}' takes no arguments", self.show(ty)));
        };
        let use_defaults = use_defaults && !actuals.iter().any(is_query);
        let fields = self.fields(applied.decl)?;
        let open: Vec<&FieldDecl> =
            fields.iter().filter(|field| field.generic_index.is_some_and(|at| applied.args[at].is_none())).collect();
        let mut unnamed = open.iter().filter(|field| actuals.iter().all(|actual| actual.name != Some(field.name)));
        let mut args = applied.args.to_vec();
        for actual in &actuals {
            let field = match actual.name {
                Some(name) => open.iter().find(|field| field.name == name),
                None => unnamed.next(),
            };
            match (field, actual.value.as_static()) {
                _ if is_query(actual) => {}
                (Some(field), Some(known))
                    if matches!(known, Static::Param(_)) == (field.syntax.storage == Storage::Param) =>
                {
                    args[field.generic_index.unwrap_or(0)] = Some(known);
                }
                (Some(field), _) => {
                    return self.fail(format!(
                        "the field '{}' cannot be instantiated with {}",
                        field.name,
                        self.describe(&actual.value)
                    ));
                }
                (None, _) => {
                    return self.fail(format!(
                        "'{}' has no generic field for this argument; is 'new' missing?",
                        self.show(ty)
                    ));
                }
            }
        }
        let applied = self.complete_statics(Applied { args: leak(args), ..applied }, use_defaults)?;
        Ok(match ty.class() {
            Some(class) => ClassType { class: Some(applied), ..class }.into(),
            None => Ty::new(TyKind::Record(applied)),
        })
    }

    /// Converts each param to its field's type, and fills in defaults, as far as the arguments are known.
    fn complete_statics(&mut self, applied: Applied, use_defaults: bool) -> Check<Applied> {
        let fields = self.fields(applied.decl)?;
        let needs_work = |field: &FieldDecl| match field.generic_index.map(|at| applied.args[at]) {
            Some(None) => use_defaults && field.syntax.init.is_some(),
            Some(Some(Static::Param(param))) => field.syntax.ty.is_some() && param.ty.bits().is_some(),
            _ => false,
        };
        if !fields.iter().any(needs_work) {
            return Ok(applied);
        }
        let mut args = applied.args.to_vec();
        self.speculate(|c| {
            let scope = c.new_scope(c.scope);
            for field in fields.iter().filter(|field| field.is_static()) {
                let at = field.generic_index.unwrap_or(0);
                c.scopes[scope].parent = Some(c.aggregates[field.owner].scope);
                if args[at].is_none() && !(use_defaults && field.syntax.init.is_some()) {
                    return Ok(());
                }
                let known = c.within(scope, |c| c.static_value(field.syntax, args[at].map(Value::from)))?;
                args[at] = known.as_static();
                c.bind_in(scope, field.name, known);
            }
            Ok(())
        })?;
        Ok(Applied { args: leak(args), ..applied })
    }
}

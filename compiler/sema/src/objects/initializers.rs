//! The first phase of an initializer, written or generated, which gives each field its value in order.

use std::mem::replace;

use steeple_ir::Stmt;
use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, ExprKind, Storage};

use super::FieldDecl;
use crate::body::FrameKind;
use crate::calls::Call;
use crate::checker::{Check, Checker, leak};
use crate::names::{ScopeId, ScopeKind};
use crate::types::{Applied, Management, Role, Ty};
use crate::value::{Access, Actual, Operand, Static, Value};

#[derive(Clone)]
pub struct Construction {
    pub(super) target: Applied,
    /// `None` in a probe.
    pub(super) this: Option<Operand>,
    /// The fields initialised so far, parents' included.
    pub(super) values: Vec<Value>,
    scope: ScopeId,
    /// The scope that binds the initializer's `this`.
    method: Option<ScopeId>,
    /// The fields that got their defaults because a later one was initialised.
    skipped: Vec<usize>,
    pub(super) has_parent_run: bool,
    pub(super) is_complete: bool,
}

impl Construction {
    pub fn progress(&self) -> (usize, bool) {
        (self.values.len(), self.is_complete)
    }
}

impl Checker<'_> {
    /// Between `super.init` and `init this`, the object is an instance of its parent class.
    pub(super) fn as_initialised_parent(&mut self, receiver: &Value, method: Symbol) -> Check<Option<Value>> {
        let (Some(Construction { this: Some(this), is_complete: false, target, .. }), Value::Data(given)) =
            (&self.body.construction, receiver)
        else {
            return Ok(None);
        };
        let (is_this, target) = (given.expr == this.expr && given.ty == this.ty, *target);
        let Some(parent) =
            self.parent_of(target)?.filter(|_| is_this).map(|parent| parent.managed(Management::Borrowed))
        else {
            return Ok(None);
        };
        if !self.has_member(parent, method)? {
            return Ok(None);
        }
        self.initialise_fields_before(0)?;
        Ok(Some(Operand { ty: parent, ..given.clone() }.into()))
    }

    /// Before `init this`, the object is not whole enough to pass anywhere.
    pub fn require_whole_this(&self, values: impl IntoIterator<Item = (Value, Ty)>) -> Check<()> {
        let Some(Construction { this: Some(this), is_complete: false, .. }) = &self.body.construction else {
            return Ok(());
        };
        let is_this = |(value, formal): (Value, Ty)| matches!(value, Value::Data(given) if given.expr == this.expr && formal.aggregate() == this.ty.aggregate());
        if !self.is_library(self.span) && values.into_iter().any(is_this) {
            return self.fail("cannot use 'this' or call a method before 'init this'");
        }
        Ok(())
    }

    pub(super) fn constructed_so_far(&mut self) -> Check<Applied> {
        Ok(self.construction()?.target)
    }

    pub(super) fn construction(&mut self) -> Check<&mut Construction> {
        if self.body.construction.is_none() {
            return self.fail("this can appear only in an initializer");
        }
        Ok(self.body.construction.as_mut().expect("checked above"))
    }

    fn begin_construction(
        &mut self,
        declared: Applied,
        this: Option<Operand>,
        method: Option<ScopeId>,
    ) -> Check<Option<Construction>> {
        let target = this.as_ref().and_then(|this| this.ty.aggregate()).unwrap_or(declared);
        let has_parent_run =
            self.parent_of(target)?.map(|parent| self.parent_of(parent)).transpose()?.flatten().is_none();
        let scope = self.field_scope(target);
        Ok(self.body.construction.replace(Construction {
            target,
            this,
            values: Vec::new(),
            skipped: Vec::new(),
            scope,
            method,
            has_parent_run,
            is_complete: target.role == Role::Union,
        }))
    }

    fn enclosing_method(&self) -> Option<ScopeId> {
        self.enclosing(self.scope).find(|scope| self.scopes[*scope].kind == ScopeKind::Method)
    }

    pub fn initializer_body(&mut self, statements: &'static [ast::Stmt]) -> Check<()> {
        let this = self.this()?;
        let Some(declared) = this.ty().aggregate() else { return self.fail("only a record or class has initializers") };
        let this = if let Value::Data(operand) = this { Some(operand) } else { None };
        self.begin_construction(declared, this, self.enclosing_method())?;
        self.block(statements)?;
        if self.body.diverged { Ok(()) } else { self.complete_construction() }
    }

    /// Gives each field the argument of its name or position, or else its default.
    pub(super) fn default_initializer(
        &mut self,
        declared: Applied,
        this: Option<Operand>,
        args: Vec<Actual>,
    ) -> Check<Applied> {
        let shape = self.shape(declared.decl)?;
        let mut first = 0;
        let mut ancestor = shape.parent;
        while let Some(class) = ancestor {
            if !self.own_methods(class, "init")?.is_empty() {
                first = shape.inherited;
            }
            ancestor = self.parent_of(class)?;
        }
        let is_open = |field: &FieldDecl| {
            !(field.is_static() && field.generic_index.is_some_and(|at| declared.args[at].is_some()))
        };
        let is_named = |field: &FieldDecl| args.iter().any(|arg| arg.name == Some(field.name));
        let mut unnamed =
            (first..shape.fields.len()).filter(|at| is_open(&shape.fields[*at]) && !is_named(&shape.fields[*at]));
        let mut given = vec![None; shape.fields.len()];
        for arg in &args {
            let at = arg
                .name
                .map_or_else(|| unnamed.next(), |name| shape.fields.iter().position(|field| field.name == name));
            let Some(at) = at.filter(|at| *at >= first) else {
                let call = Call::method(self.type_for(declared).into(), "init".into(), args.clone());
                return Err(self.unresolved(&call, &[]));
            };
            given[at] = Some(arg.value.clone());
        }
        let outer = self.begin_construction(declared, this, None)?;
        let has_user_parent = first > 0 || self.has_ancestor_initializer(declared)?;
        self.construction()?.has_parent_run |= !has_user_parent;
        let diverged = self.body.diverged;
        let result = given.into_iter().enumerate().skip(first).try_for_each(|(at, value)| {
            self.initialise_fields_before(at)?;
            if self.is_probe_done() { Ok(()) } else { self.initialise_field(value) }
        });
        let result = result.and_then(|()| self.complete_construction());
        self.body.diverged = diverged;
        let finished = replace(&mut self.body.construction, outer);
        result.map(|()| finished.map_or(declared, |construction| construction.target))
    }

    fn has_ancestor_initializer(&mut self, class: Applied) -> Check<bool> {
        let Some(parent) = self.parent_of(class)? else { return Ok(false) };
        Ok(!self.own_methods(parent, "init")?.is_empty() || self.has_ancestor_initializer(parent)?)
    }

    /// A record with a copy of each field, so that its arrays are declared over its own domains.
    pub fn copy_fields(&mut self, source: Operand, record: Applied) -> Check<Operand> {
        let lowered = self.lower(source.ty)?;
        let copy = self.declare("", lowered, None);
        let copy = Operand::at(self.local(copy), source.ty, Access::Mutable);
        let names: Vec<Symbol> = self.layout(record)?.fields.borrow().iter().map(|field| field.name).collect();
        let args = names
            .into_iter()
            .zip(self.field_values(source.into())?)
            .map(|(name, value)| Actual { name: Some(name), value });
        self.default_initializer(record, Some(copy.clone()), args.collect())?;
        self.run_postinit(record, &copy)?;
        Ok(copy)
    }

    fn is_probe_done(&self) -> bool {
        self.body
            .construction
            .as_ref()
            .is_some_and(|construction| construction.this.is_none() && !construction.target.is_generic())
    }

    /// Runs the parent's initializer and those of the omitted fields, as far as the field at `end`.
    pub fn initialise_fields_before(&mut self, end: usize) -> Check<()> {
        if !self.construction()?.has_parent_run {
            self.delegate(true, Vec::new())?;
        }
        while self.construction()?.values.len() < end && !self.is_probe_done() {
            self.initialise_field(None)?;
        }
        Ok(())
    }

    /// `init this`
    pub fn complete_construction(&mut self) -> Check<()> {
        let Construction { target, is_complete, .. } = *self.construction()?;
        if !is_complete {
            let count = self.fields(target.decl)?.len();
            self.initialise_fields_before(count)?;
            self.construction()?.is_complete = true;
            if let Some(this) = self.construction()?.this.clone().filter(|this| this.ty.class().is_some()) {
                self.set_class_id(this.expr, target)?;
            }
        }
        Ok(())
    }

    fn initialise_field(&mut self, given: Option<Value>) -> Check<()> {
        let Construction { target, scope, .. } = *self.construction()?;
        let (this, at) = (self.construction()?.this.clone(), self.construction()?.values.len());
        let field = &self.fields(target.decl)?[at];
        let known = field
            .generic_index
            .and_then(|at| target.args[at])
            .filter(|known| !matches!(known, Static::Type(ty) if ty.is_generic()));
        let value = if field.is_static() {
            let stated = given.is_some();
            let value =
                self.in_field_scope(scope, field, |c| c.static_value(field.syntax, given.or(known.map(Value::from))))?;
            if stated && known.is_some() && value.as_static() != known {
                return self.fail(format!(
                    "this initializer gives '{}' another value than the type '{}' has",
                    field.name,
                    self.show_applied(target)
                ));
            }
            value
        } else {
            self.framed(FrameKind::Plain, |c| c.initialise_stored_field(field, scope, this, given))?
        };
        self.note_field(field, value)
    }

    pub(super) fn note_field(&mut self, field: &FieldDecl, value: Value) -> Check<()> {
        let construction = self.construction()?;
        if let Some(at) = field.generic_index {
            let mut args = construction.target.args.to_vec();
            args[at] = Some(value.as_static().filter(|_| field.is_static()).unwrap_or(Static::Type(value.ty())));
            construction.target.args = leak(args);
        }
        construction.values.push(value.clone());
        let scope = construction.scope;
        self.bind_in(scope, field.name, value);
        self.body.diverged |= self.is_probe_done();
        Ok(())
    }

    fn initialise_stored_field(
        &mut self,
        field: &FieldDecl,
        scope: ScopeId,
        this: Option<Operand>,
        given: Option<Value>,
    ) -> Check<Value> {
        let place = this.map(|this| self.member(this.into(), field.name)).transpose()?;
        let (declared, given) = self.in_field_scope(scope, field, |c| {
            let declared = match (field.syntax.ty, &place) {
                (Some(ty), _)
                    if let declared = c.type_expr(ty)?
                        && (!declared.ty().is_generic() || place.is_none()) =>
                {
                    declared
                }
                (_, Some(place)) => place.ty().into(),
                _ => Ty::ANY.into(),
            };
            Ok::<_, Box<_>>((declared, given))
        })?;
        let owned = match (given, field.syntax.init) {
            (Some(value), _) => self.own_as(value, &declared)?,
            (None, init) => self.in_field_scope(scope, field, |c| {
                c.deeper("this field's default", |c| c.initial_value(Some(declared), init))
            })?,
        };
        let Some(Value::Data(place)) = place else { return self.placeholder(owned.ty) };
        if place.ty != owned.ty {
            return self.fail(format!(
                "cannot initialize '{}' of type '{}' from '{}'",
                field.name,
                self.show(place.ty),
                self.show(owned.ty)
            ));
        }
        let target = self.place_of(&place);
        self.emit(Stmt::Assign(target, owned.expr));
        Ok(place
            .with_access(if field.syntax.storage == Storage::Const { Access::Frozen } else { Access::Mutable })
            .into())
    }

    /// The position of the field `name`, while the enclosing initializer is in its first phase.
    fn pending_field(&mut self, name: Symbol) -> Check<Option<usize>> {
        match &self.body.construction {
            Some(construction) if !construction.is_complete && construction.method == self.enclosing_method() => {
                Ok(self.fields(construction.target.decl)?.iter().rposition(|field| field.name == name))
            }
            _ => Ok(None),
        }
    }

    pub fn field_under_construction(&mut self, name: Symbol) -> Check<Option<Value>> {
        let Some(at) = self.pending_field(name)? else { return Ok(None) };
        let target = self.construction()?.target;
        let shape = self.shape(target.decl)?;
        if let Some(known) =
            shape.fields[at].generic_index.and_then(|at| target.args[at]).filter(|_| shape.fields[at].is_static())
        {
            return Ok(Some(known.into()));
        }
        if at < shape.inherited || target.role != Role::Plain {
            self.initialise_fields_before(at + 1)?;
        }
        match self.construction()?.values.get(at).cloned() {
            Some(value) => Ok(Some(value)),
            None => self.fail(format!("field \"{name}\" used before it is initialized")),
        }
    }

    /// Handles the assignment if it is the first to a field, in an initializer.
    pub fn initialise_by_assignment(&mut self, target: &'static ast::Expr, value: &'static ast::Expr) -> Check<bool> {
        let name = match &target.kind {
            _ if self.body.construction.is_none() => return Ok(false),
            ExprKind::Ident(name) if self.lookup(self.scope, *name)?.receiver.is_some() => *name,
            ExprKind::Member(base, name) if base.kind == ExprKind::Ident("this".into()) => name.symbol,
            _ => return Ok(false),
        };
        let Some(at) = self.pending_field(name)? else { return Ok(false) };
        let decl = self.construction()?.target.decl;
        if self.construction()?.skipped.contains(&at) {
            let error = self.diagnostic(format!("Field \"{name}\" initialized out of order"));
            return Err(Box::new(
                error.help("initialize fields in the order of their declarations, or assign after 'init this'"),
            ));
        }
        let next = self.construction()?.values.len().max(self.shape(decl)?.inherited);
        if at < next {
            return Ok(false);
        }
        if !self.is_library(self.span) {
            self.construction()?.skipped.extend(next..at);
        }
        if self.body.frames.iter().any(|frame| matches!(frame.kind, FrameKind::Loop { .. } | FrameKind::Task { .. })) {
            return self.fail(format!("can't initialize field \"{name}\" inside a loop"));
        }
        self.initialise_fields_before(at)?;
        if !self.is_probe_done() {
            let value = self.expr(value)?;
            self.initialise_field(Some(value))?;
        }
        Ok(true)
    }
}

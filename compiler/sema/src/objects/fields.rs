//! The stored fields of a concrete record or class, and access to them.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use steeple_ir::{BinaryOp, Expr, Field, Place, PointerKind, Type, TypeKind};
use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, Storage};

use super::FieldDecl;
use crate::checker::{Check, Checker};
use crate::names::{Binding, ScopeId, ScopeKind};
use crate::types::{Applied, Management, Ty};
use crate::value::{Access, Operand, Static, Value};

pub struct Layout {
    pub lowered: Type,
    /// Its own, not its parents'. They grow as they are resolved, since one may point back to this type.
    pub fields: RefCell<Vec<StoredField>>,
    pub is_complete: Cell<bool>,
}

#[derive(Clone, Copy)]
pub struct StoredField {
    pub name: Symbol,
    pub ty: Ty,
    pub index: usize,
    pub is_const: bool,
}

impl Checker<'_> {
    pub fn layout(&mut self, applied: Applied) -> Check<Rc<Layout>> {
        if let Some(layout) = self.layouts.get(&applied) {
            return Ok(layout.clone());
        }
        let ast = self.aggregates[applied.decl].ast;
        let lowered = self.program.types.add_struct(self.show_applied(applied), Vec::new());
        let layout = Rc::new(Layout { lowered, fields: RefCell::default(), is_complete: Cell::new(false) });
        self.layouts.insert(applied, layout.clone());
        if let (ast::Linkage::Extern(name), TypeKind::Struct(id)) = (&ast.linkage, self.program.types.kind(lowered)) {
            self.program.types.structs[id].c_name = Some(self.c_name(name.as_ref(), ast.name)?);
        }
        if let Err(error) = self.deeper("this type", |c| c.speculate(|c| c.resolve_layout(applied, &layout))) {
            self.layouts.remove(&applied);
            return Err(error);
        }
        layout.is_complete.set(true);
        Ok(layout)
    }

    fn resolve_layout(&mut self, applied: Applied, layout: &Layout) -> Check<()> {
        let TypeKind::Struct(id) = self.program.types.kind(layout.lowered) else { return Ok(()) };
        if let Some(parent) = self.parent_of(applied)? {
            let ty = self.layout(parent)?.lowered;
            self.program.types.structs[id].fields.push(Field { name: "super".into(), ty });
        }
        let scope = self.field_scope(applied);
        for field in self.fields(applied.decl)? {
            let value = match field.generic_index.and_then(|at| applied.args[at]) {
                Some(known) if field.is_static() => known.into(),
                known => {
                    let ty = self.in_field_scope(scope, field, |c| c.stored_field_type(field, known))?;
                    if field.owner == applied.decl {
                        let lowered = self.at(field.syntax.span(), |c| c.lower_stored(ty))?;
                        let fields = &mut self.program.types.structs[id].fields;
                        let is_const = field.syntax.storage == Storage::Const;
                        layout.fields.borrow_mut().push(StoredField {
                            name: field.name,
                            ty,
                            index: fields.len(),
                            is_const,
                        });
                        fields.push(Field { name: field.name.to_string(), ty: lowered });
                    }
                    self.placeholder(ty)?
                }
            };
            self.bind_in(scope, field.name, value);
        }
        if applied.role == crate::types::Role::Union {
            self.program.types.structs[id].fields.push(Field { name: "_active".into(), ty: Type::I64 });
        }
        self.adopt_c_layout(applied, layout)
    }

    /// As `lower`, for a field: a record cannot hold itself.
    pub fn lower_stored(&mut self, ty: Ty) -> Check<Type> {
        let lowered = self.lower(ty)?;
        ty.members().unwrap_or_default().iter().try_for_each(|member| self.lower_stored(*member).map(drop))?;
        match ty.kind() {
            crate::types::TyKind::Record(record) if !self.layout(record)?.is_complete.get() => {
                self.fail(format!("the record '{}' cannot contain a value of its own type", self.show(ty)))
            }
            _ => Ok(lowered),
        }
    }

    fn stored_field_type(&mut self, field: &FieldDecl, known: Option<Static>) -> Check<Ty> {
        if let Some(Static::Type(ty)) = known {
            return Ok(ty);
        }
        let declared = field.syntax.ty.map_or(Ok(Ty::ANY), |ty| self.type_of(ty))?;
        match field.syntax.init {
            Some(init) if declared.is_generic() => {
                let value = self.expr(init)?;
                Ok(self.own_as(value, &declared.into())?.ty)
            }
            _ => Ok(declared),
        }
    }

    /// A scope for fields' types and defaults, in which the caller binds each field in turn.
    pub(super) fn field_scope(&mut self, applied: Applied) -> ScopeId {
        let method = self.new_scope(self.aggregates[applied.decl].scope);
        self.scopes[method].kind = ScopeKind::Method;
        let this = self.type_for(applied);
        self.bind_in(
            method,
            "this".into(),
            this.aggregate()
                .filter(|_| this.class().is_some())
                .map_or(this, |c| c.managed(Management::Borrowed))
                .into(),
        );
        self.new_scope(method)
    }

    pub(super) fn in_field_scope<T>(
        &mut self,
        scope: ScopeId,
        field: &FieldDecl,
        check: impl FnOnce(&mut Self) -> T,
    ) -> T {
        // An inherited field sees the names around its own class.
        if let Some(method) = self.scopes[scope].parent {
            self.scopes[method].parent = Some(self.aggregates[field.owner].scope);
        }
        self.at(field.syntax.span(), |c| c.within(scope, check))
    }

    /// The field or nested type `name` of a value or type.
    pub fn field(&mut self, base: &Value, name: Symbol) -> Check<Option<Value>> {
        let ty = base.ty();
        let Some(applied) = ty.aggregate() else { return Ok(None) };
        let Some(field) = self.fields(applied.decl)?.iter().rev().find(|field| field.name == name) else {
            if name == "_locale" && ty.class().is_some() {
                let object = self.operand(base.clone())?.expr;
                return Ok(Some(Value::rvalue(self.object_header(object, &name)?.load(), Ty::INT32)));
            }
            let scope = self.aggregates[applied.decl].scope;
            return match self.scopes[scope].names.get(&name).map(|entry| entry.binding.clone()) {
                Some(binding @ (Binding::Aggregate(_) | Binding::Value(_))) => {
                    self.bound_value(name, binding, scope).map(Some)
                }
                _ => Ok(None),
            };
        };
        if field.owner != applied.decl
            && self.user_procedures.contains_key(&name)
            && self
                .own_methods(applied, &name)?
                .iter()
                .any(|method| self.procedures[method.procedure].ast.formals.is_none())
            && self.body.construction.is_none()
        {
            return Ok(None);
        }
        if field.is_static() {
            let known = field.generic_index.and_then(|at| applied.args[at]);
            return Ok(Some(known.map_or(Ty::ANY.into(), Value::from)));
        }
        if ty.is_nilable() {
            return self.fail(format!(
                "unresolved call '{}.{name}': the receiver may be nil, so apply '!' to it first",
                self.show(ty)
            ));
        }
        let mut owner = applied;
        while owner.decl != field.owner
            && let Some(parent) = self.parent_of(owner)?
        {
            owner = parent;
        }
        let stored = self.layout(owner)?.fields.borrow().iter().copied().find(|stored| stored.name == name);
        let Some(stored) = stored else {
            return self.fail(format!("the field '{name}' is used before it is initialized"));
        };
        if base.is_type() {
            return Ok(Some(if ty.role() == crate::types::Role::Union {
                Value::int(stored.index)
            } else {
                stored.ty.into()
            }));
        }
        let mut whole = self.operand(base.clone())?;
        if ty.role() == crate::types::Role::Union {
            whole = self.pin(whole);
            self.access_union_field(&whole, stored)?;
        }
        let lender = self.lender_of_object(&whole).filter(|_| stored.ty.class().is_none());
        let whole = if ty.class().is_some() {
            Operand::at(self.object_place(whole.expr, owner)?, ty, Access::Mutable)
        } else {
            whole
        };
        let field = self.project_field(&whole, stored)?.lent_by(lender);
        Ok(Some(if stored.is_const { field.with_access(Access::Frozen) } else { field }.into()))
    }

    /// The part of an object that `class` declares.
    pub fn object_place(&mut self, object: Expr, class: Applied) -> Check<Place> {
        let lowered = self.layout(class)?.lowered;
        let pointer = self.program.types.pointer(lowered, PointerKind::Object);
        Ok(self.deref(object.cast(pointer)))
    }

    /// A field of `RootClass`.
    pub fn object_header(&mut self, object: Expr, name: &str) -> Check<Place> {
        let root = self.library_class("RootClass")?;
        let index = self.layout(root)?.fields.borrow().iter().position(|field| field.name == name);
        let index = index.map_or_else(|| self.fail(format!("RootClass has no field '{name}'")), Ok)?;
        Ok(self.object_place(object, root)?.member(&self.program.types, index as u32))
    }

    pub fn is_set(&self, pointer: Expr) -> Expr {
        let nil = Expr::zero(pointer.ty);
        pointer.binary(BinaryOp::Ne, nil)
    }

    /// The stored fields of a record, in order, as changeable as the record is.
    pub fn field_values(&mut self, record: Value) -> Check<Vec<Value>> {
        let whole = self.operand(record)?;
        let whole = self.settle(whole);
        let Some(applied) = whole.ty.aggregate() else { return Ok(Vec::new()) };
        let fields = self.layout(applied)?.fields.borrow().clone();
        fields.iter().map(|field| Ok(self.project_field(&whole, *field)?.into())).collect()
    }
}

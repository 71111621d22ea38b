//! Calls: from a call expression to the candidates that it may mean.

mod arguments;
mod captures;
mod emission;
mod externs;
mod first_class;
mod instances;
mod matching;
mod outs;
mod ranking;
mod returns;
mod unresolved;

pub use arguments::Shape;
pub use first_class::Signature;
pub use instances::{Instance, InstanceId, InstanceKey, Outcome};
pub use matching::{Match, Mismatch};
pub use outs::OutFormal;
use steeple_syntax::Symbol;
use steeple_syntax::ast::{self, ExprKind};

use crate::checker::{Check, Checker};
use crate::names::{Binding, Candidate, ScopeId};
use crate::objects::AggregateId;
use crate::types::{Ty, TyKind};
use crate::value::{Access, Actual, Operand, Value, positional};

index_vec::define_index_type! { pub struct ProcId = u32; }

#[derive(Clone, Copy)]
pub struct Procedure {
    pub ast: &'static ast::Function,
    pub scope: ScopeId,
    /// The type that declares it as a primary method.
    pub owner: Option<AggregateId>,
    pub is_private: bool,
    pub is_library: bool,
    /// Considered only if no other candidate matches.
    pub is_last_resort: bool,
    /// The receiver's declared type, once known.
    pub receiver: Option<Ty>,
}

impl Procedure {
    pub fn is_method(&self) -> bool {
        self.ast.kind != ast::FunctionKind::Operator && (self.owner.is_some() || self.ast.receiver.is_some())
    }

    pub fn formals(&self) -> &'static [ast::Formal] {
        self.ast.formals.as_deref().unwrap_or_default()
    }

    pub fn is_initializer(&self) -> bool {
        self.is_method() && matches!(self.ast.name.symbol.as_str(), "init" | "init=")
    }
}

pub fn is_changed(formal: &ast::Formal) -> bool {
    matches!(formal.intent, ast::Intent::Ref | ast::Intent::Out | ast::Intent::InOut)
}

/// The formal that takes the argument at position `at`, if the earlier ones are positional.
pub fn formal_for(formals: &'static [ast::Formal], at: usize, arg: &ast::Arg) -> Option<&'static ast::Formal> {
    match arg.name {
        Some(name) => formals.iter().find(|formal| formal.name() == Some(name.symbol)),
        None => formals.get(at).or(formals.last().filter(|last| last.variadic.is_some())),
    }
}

#[derive(Clone)]
pub struct Call {
    pub name: Symbol,
    pub receiver: Option<Value>,
    pub args: Vec<Actual>,
    pub has_parens: bool,
    /// An array may stand for each of its elements.
    pub promotes: bool,
    /// An override may run instead.
    pub is_virtual: bool,
}

impl Call {
    pub fn function(name: Symbol, args: Vec<Actual>) -> Call {
        Call { name, receiver: None, args, has_parens: true, promotes: true, is_virtual: true }
    }

    pub fn method(receiver: Value, name: Symbol, args: Vec<Actual>) -> Call {
        Call { receiver: Some(receiver), ..Call::function(name, args) }
    }

    pub fn parenless(name: Symbol, receiver: Option<Value>) -> Call {
        Call { receiver, has_parens: false, ..Call::function(name, Vec::new()) }
    }
}

impl Checker<'_> {
    pub fn call_expr(&mut self, callee: &'static ast::Expr, args: &'static [ast::Arg]) -> Check<Value> {
        if let Some(done) = self.initializer_call(callee, args)? {
            return Ok(done);
        }
        match &callee.kind {
            ExprKind::Ident(name) => self.call_named(*name, callee, args),
            ExprKind::Member(base, name) if name.symbol != "type" => {
                if matches!(name.symbol.as_str(), "init" | "deinit") && !self.is_library(self.span) {
                    return self.fail(format!("direct calls to '{}' are not allowed", name.symbol));
                }
                let is_super = base.kind == ExprKind::Ident("super".into());
                let field = if base.kind == ExprKind::Ident("this".into()) {
                    self.field_under_construction(name.symbol)?
                } else {
                    None
                };
                if let Some(field) = field {
                    return self.apply_args(field, args);
                }
                let is_changed =
                    self.mutators_named(name.symbol).any(|method| method.ast.this_intent == ast::Intent::Ref);
                match if is_changed && !matches!(base.kind, ExprKind::Tuple(_)) {
                    self.written_expr(base)?
                } else {
                    self.expr(base)?
                } {
                    Value::Module(module) => self.call_qualified(module, name.symbol, args),
                    receiver => {
                        let args = self.actuals_for(name.symbol, args)?;
                        self.invoke_member(Call { is_virtual: !is_super, ..Call::method(receiver, name.symbol, args) })
                    }
                }
            }
            _ => {
                let callee = self.expr(callee)?;
                self.apply_args(callee, args)
            }
        }
    }

    fn call_named(&mut self, name: Symbol, callee: &'static ast::Expr, args: &'static [ast::Arg]) -> Check<Value> {
        if name == "__primitive" {
            return self.primitive(args);
        }
        let meaning = self.lookup(self.scope, name)?;
        if let Some(method) = meaning.receiver {
            if let Some(field) = self.field_under_construction(name)? {
                return self.apply_args(field, args);
            }
            let call = Call::method(self.this_of(method)?, name, self.actuals_for(name, args)?);
            return match self.try_invoke_member(&call)? {
                Some(result) => Ok(result),
                None if meaning.procedures.is_empty() => Err(self.unresolved_method(&call)),
                None => self.call_candidates(&Call { receiver: None, ..call }, &meaning.procedures),
            };
        }
        if let Some((Binding::Aggregate(decl), _)) = meaning.binding {
            let generic = self.unapplied_type(decl)?;
            return self.apply_args(generic.into(), args);
        }
        if meaning.binding.is_some() {
            let callee = self.expr(callee)?;
            return self.apply_args(callee, args);
        }
        if meaning.procedures.is_empty() {
            if let Some(ty) = self.builtin_type_call(&name, args)? {
                return Ok(ty);
            }
            if let Some(generic) = self.builtin_value(&name)?.filter(Value::is_type) {
                return self.apply_args(generic, args);
            }
        }
        let args = self.actuals_for(name, args)?;
        self.call_candidates(&Call::function(name, args), &meaning.procedures)
    }

    /// Whether a procedure outside the library has the name that a call uses.
    pub fn may_be_users(&self, callee: &ast::Expr) -> bool {
        matches!(callee.kind, ExprKind::Ident(name) | ExprKind::Member(_, ast::Name { symbol: name, .. }) if self.user_procedures.contains_key(&name))
    }

    /// The procedures of this name outside the library.
    pub fn users_named(&self, name: Symbol) -> impl Iterator<Item = &Procedure> {
        self.user_procedures.get(&name).into_iter().flatten().map(|id| &self.procedures[*id])
    }

    fn mutators_named(&self, name: Symbol) -> impl Iterator<Item = &Procedure> {
        self.mutators.get(&name).into_iter().flatten().map(|id| &self.procedures[*id])
    }

    /// An argument that some procedure of this name would change picks the `ref` overload of a call that it is.
    fn actuals_for(&mut self, name: Symbol, args: &'static [ast::Arg]) -> Check<Vec<Actual>> {
        let changes = |at, arg| {
            self.mutators_named(name).any(|callee| formal_for(callee.formals(), at, arg).is_some_and(is_changed))
        };
        let refers = |at, arg| {
            let mut formals = self.users_named(name).filter_map(|callee| formal_for(callee.formals(), at, arg));
            formals.any(|formal| formal.intent == ast::Intent::ConstRef)
        };
        let intent = |at, arg| match changes(at, arg) {
            true => ast::Intent::Ref,
            false if refers(at, arg) => ast::Intent::ConstRef,
            false => ast::Intent::Default,
        };
        let args =
            args.iter().enumerate().map(|(at, arg)| (arg.name.map(|name| name.symbol), &arg.value, intent(at, arg)));
        let actuals = self.evaluate_in_order(args.collect::<Vec<_>>().into_iter())?;
        let prepare = match name.as_str() {
            _ if self.is_library(self.span) => return Ok(actuals),
            "write" | "writeln" | "writef" => Self::as_sequence,
            _ if actuals.iter().any(|actual| matches!(actual.value, Value::Lazy(_))) && self.only_iterates(name) => {
                Self::as_iterator
            }
            _ => return Ok(actuals),
        };
        actuals.into_iter().map(|actual| Ok(Actual { value: prepare(self, actual.value)?, ..actual })).collect()
    }

    fn call_qualified(&mut self, module: ScopeId, name: Symbol, args: &'static [ast::Arg]) -> Check<Value> {
        let callee = match self.module_candidates(module, name)? {
            (Some(Binding::Aggregate(decl)), _) => self.unapplied_type(decl)?.into(),
            (Some(binding), _) => self.bound_value(name, binding, module)?,
            (None, candidates) => {
                let args = self.actuals(args)?;
                return self.call_candidates(&Call::function(name, args), &candidates);
            }
        };
        self.apply_args(callee, args)
    }

    /// Calls the procedure that `name` means in `scope`.
    pub fn call_in(&mut self, scope: ScopeId, name: Symbol, args: Vec<Actual>) -> Check<Value> {
        let candidates = self.lookup(scope, name)?.procedures;
        self.call_candidates(&Call::function(name, args), &candidates)
    }

    fn call_candidates(&mut self, call: &Call, candidates: &[Candidate]) -> Check<Value> {
        if let Some(result) = self.try_call(call, candidates)? {
            return Ok(result);
        }
        if let Some(value) = self.try_call(&Call::parenless(call.name, None), candidates)? {
            return self.apply(value, call.args.clone());
        }
        // A generic procedure also sees what is visible where it is called.
        for at in (0..self.callers.len()).rev() {
            let visible = self.lookup(self.callers[at].scope, call.name)?.procedures;
            if let Some(result) = self.try_call(call, &visible)? {
                self.callers[at..].iter_mut().for_each(|caller| caller.is_private = true);
                return Ok(result);
            }
        }
        Err(self.unresolved(call, candidates))
    }

    /// A procedure's name with no arguments: a parenless call, or the procedure as a value.
    pub fn procedure_value(&mut self, name: Symbol, candidates: &[Candidate]) -> Check<Value> {
        match (self.try_call(&Call::parenless(name, None), candidates)?, candidates) {
            (Some(result), _) => Ok(result),
            (None, [only]) => Ok(Value::unit(Ty::new(TyKind::Procedure(only.procedure)))),
            (None, _) => self.fail(format!("'{name}' is overloaded, so it cannot be used as a value")),
        }
    }

    fn apply_args(&mut self, callee: Value, args: &'static [ast::Arg]) -> Check<Value> {
        let args = self.actuals(args)?;
        self.apply(callee, args)
    }

    /// `value(args)`: indexing, or the instantiation of a type.
    pub fn apply(&mut self, callee: Value, args: Vec<Actual>) -> Check<Value> {
        let ty = callee.ty();
        let subscripts: Vec<Value> = args.iter().map(|arg| arg.value.clone()).collect();
        match (ty.kind(), &subscripts[..]) {
            (TyKind::Tuple(_), [index]) if index.ty().is_ordinal() => self.index_tuple(callee, index.clone()),
            _ if callee.is_type() && !self.has_member(ty, "this".into())? || callee.is_type() && ty.is_generic() => {
                // The domains of one array type among the arguments go along, for a default value to use.
                let mut domains =
                    subscripts.iter().map(|arg| arg.domains().to_vec()).filter(|domains| !domains.is_empty());
                let only = domains.next().filter(|_| domains.next().is_none() && ty.class().is_none());
                Ok(Value::Type(self.apply_type(ty, args, true)?, only.unwrap_or_default()))
            }
            (TyKind::Procedure(procedure), _) => {
                let call = Call::function(self.procedures[procedure].ast.name.symbol, args);
                self.call_candidates(&call, &[Candidate { procedure, distance: 0 }])
            }
            (TyKind::Signature(signature), _) => self.call_procedure_value(callee, signature, args),
            (TyKind::Pointer { .. }, [index]) => {
                let pointer = self.operator("+".into(), vec![callee, index.clone()])?;
                self.pointee(pointer)
            }
            _ if ty.is_stream() => {
                let array = self.materialise(callee)?;
                self.apply(array.into(), args)
            }

            _ if ty.is_array() && self.promotes_indexing(ty, &subscripts)? => {
                let array = self.broadcast(callee)?;
                self.promote_all(subscripts, move |c, subscripts| c.apply(array.clone(), positional(subscripts)))
            }
            _ => self.invoke_member(Call::method(callee, "this".into(), args)),
        }
    }

    /// Whether some subscript stands for each of its elements, rather than for an index or a slice.
    fn promotes_indexing(&mut self, array: Ty, subscripts: &[Value]) -> Check<bool> {
        Ok(match subscripts {
            _ if subscripts.iter().any(Value::is_type) => false,
            _ if subscripts.iter().any(|index| index.ty().is_array() || index.ty().is_stream()) => true,
            [domain] if array.is_rectangular_array() && domain.ty().role() == crate::types::Role::OtherDomain => {
                self.call_method(domain.clone(), "isRectangular", Vec::new())?.param_int() != Some(1)
            }
            _ => {
                array.is_rectangular_array()
                    && subscripts.len() > 1
                    && subscripts.iter().any(|index| index.ty().is_domain())
            }
        })
    }

    fn pointee(&mut self, pointer: Value) -> Check<Value> {
        let TyKind::Pointer { pointee, is_const } = pointer.ty().kind() else { return self.fail("expected a pointer") };
        let pointer = self.operand(pointer)?.expr;
        Ok(Operand::at(self.deref(pointer), pointee, if is_const { Access::ReadOnly } else { Access::Mutable }).into())
    }

    pub fn call_method(&mut self, receiver: Value, name: &str, args: Vec<Value>) -> Check<Value> {
        self.invoke_member(Call::method(receiver, name.into(), positional(args)))
    }

    fn invoke_member(&mut self, call: Call) -> Check<Value> {
        self.try_invoke_member(&call)?.ok_or_else(|| self.unresolved_method(&call))
    }

    /// `receiver.name(args)`, where the name may also be a field or a parenless method that is then indexed.
    pub fn try_invoke_member(&mut self, call: &Call) -> Check<Option<Value>> {
        let Some(receiver) = call.receiver.clone() else { return Ok(None) };
        let ty = receiver.ty();
        match (ty.kind(), call.name.as_str()) {
            (TyKind::Pointer { .. }, "deref") if call.args.is_empty() => return self.pointee(receiver).map(Some),
            (_, "this") if ty.is_rectangular_array() => {
                let subscripts: Vec<Value> = call.args.iter().map(|arg| arg.value.clone()).collect();
                if let Some(element) = self.index_array(&receiver, &subscripts)? {
                    return Ok(Some(element));
                }
            }
            (TyKind::Class(_), "borrow") if call.args.is_empty() => return self.borrow_object(receiver).map(Some),
            _ => {}
        }
        if let Some(field) = self.field(&receiver, call.name)? {
            return self.apply(field, call.args.clone()).map(Some);
        }
        if let Some(result) = self.try_method(call)? {
            return Ok(Some(result));
        }
        if call.name == "hash"
            && call.args.is_empty()
            && matches!(ty.kind(), TyKind::Record(_))
            && !self.is_library(self.span)
        {
            return self.hook("_hash", vec![receiver]).map(Some);
        }
        if self.speculate(|c| c.try_member(receiver.clone(), call.name))?.is_some() {
            let value = self.member(receiver, call.name)?;
            return self.apply(value, call.args.clone()).map(Some);
        }
        if receiver.is_type() || !(ty.is_array() || ty.is_stream()) {
            return Ok(None);
        }
        let element = self.element_type(&receiver)?;
        if self.has_member(element, call.name)? || call.name == "borrow" && element.class().is_some() {
            let operands = std::iter::once(receiver).chain(call.args.iter().map(|arg| arg.value.clone())).collect();
            let call = call.clone();
            let promoted = self.promote_all(operands, move |c, mut operands| {
                let receiver = Some(operands.remove(0));
                let args =
                    call.args.iter().zip(operands).map(|(arg, value)| Actual { name: arg.name, value }).collect();
                c.invoke_member(Call { receiver, args, ..call.clone() })
            });
            return promoted.map(Some);
        }
        if !ty.is_stream() {
            return Ok(None);
        }
        let receiver = Some(self.materialise(receiver)?.into());
        self.try_method(&Call { receiver, ..call.clone() })
    }
}

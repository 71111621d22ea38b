//! Whatever depends on an object's dynamic class. Each such call goes to a function that switches on the class id;
//! these are written last, when every class that has instances is known. So kernels need no function pointers.

use std::rc::Rc;

use steeple_ir::{BinaryOp, Expr, Piece, Stmt, Type};
use steeple_syntax::{Span, Symbol};

use crate::calls::{Call, Instance, InstanceId, InstanceKey, Match, Outcome, ProcId, Procedure, Shape};
use crate::checker::{Check, Checker};
use crate::loops::Order;
use crate::names::ScopeId;
use crate::types::{Applied, Management, Ty, TyKind};
use crate::value::{Operand, Value, positional};
use steeple_syntax::ast::Intent;

pub type Arm = Rc<dyn Fn(&mut Checker, Value, Vec<Value>) -> Check<Value>>;

#[derive(Clone)]
pub struct Dispatcher {
    purpose: Purpose,
    /// The object's, then the other arguments'.
    shapes: Vec<Shape>,
    instance: InstanceId,
    arm: Arm,
    scope: ScopeId,
    span: Span,
    /// How many classes there were when it was last written.
    written_for: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Method(InstanceId),
    /// The default of a method's next formal after the arguments.
    Default(ProcId),
    Procedure(Symbol),
    IsInstanceOf(Applied),
    Name,
    Delete,
    /// Of a procedure value, rather than an object.
    Call,
}

impl Checker<'_> {
    fn dispatcher(&mut self, purpose: Purpose, shapes: Vec<Shape>, template: Instance, arm: Arm) -> InstanceId {
        if let Some(known) = self.dispatchers.iter().find(|known| known.purpose == purpose && known.shapes == shapes) {
            return known.instance;
        }
        let instance = self.new_instance("dispatch", self.span, template);
        self.dispatchers.push(Dispatcher {
            purpose,
            shapes,
            instance,
            arm,
            scope: self.scope,
            span: self.user_span,
            written_for: None,
        });
        instance
    }

    fn dispatch(
        &mut self,
        purpose: Purpose,
        object: Value,
        args: Vec<Value>,
        template: Instance,
        arm: Arm,
    ) -> Check<Value> {
        let Some(class) = object.ty().aggregate() else { return self.fail("dispatch needs an object") };
        let mut shapes = vec![Shape::Value(class.managed(Management::Borrowed))];
        let mut exprs = vec![self.operand(object)?.expr];
        for arg in args {
            shapes.push(self.pass_as_is(arg, &mut exprs)?.0);
        }
        let instance = self.dispatcher(purpose, shapes, template, arm);
        self.emit_call(instance, exprs)
    }

    pub fn procedure_dispatcher(&mut self, shapes: Vec<Shape>, template: Instance, arm: Arm) -> InstanceId {
        self.dispatcher(Purpose::Call, shapes, template, arm)
    }

    /// The number that picks a case, and what each number makes `subject`.
    fn dispatch_cases(&mut self, subject: Operand) -> Check<(Expr, Vec<(usize, Value)>)> {
        let Some(base) = subject.ty.aggregate() else {
            let values = self.procedure_values.iter().zip(1..).filter(|((_, signature), _)| *signature == subject.ty);
            return Ok((
                subject.expr,
                values.map(|((id, _), at)| (at, Value::unit(Ty::new(TyKind::Procedure(*id))))).collect(),
            ));
        };
        let mut cases = Vec::new();
        for (at, class) in self.classes.clone().into_iter().enumerate() {
            if self.ancestor_matching(class, base)?.is_some() {
                cases.push((at, Value::rvalue(subject.expr.clone(), class.managed(Management::Borrowed))));
            }
        }
        Ok((self.object_header(subject.expr, "_classId")?.load(), cases))
    }

    /// Writes the dispatchers that have not seen every class; false if there were none.
    pub fn write_dispatchers(&mut self) -> Check<bool> {
        let mut wrote = false;
        for at in 0..self.dispatchers.len() {
            let count = Some(self.classes.len() + self.procedure_values.len());
            if std::mem::replace(&mut self.dispatchers[at].written_for, count) != count {
                let dispatcher = self.dispatchers[at].clone();
                self.at(dispatcher.span, |c| {
                    c.emit_instance(dispatcher.instance, |c| c.write_dispatcher(&dispatcher))
                })?;
                wrote = true;
            }
        }
        Ok(wrote)
    }

    fn write_dispatcher(&mut self, dispatcher: &Dispatcher) -> Check<()> {
        self.scope = dispatcher.scope;
        let args = dispatcher.shapes.iter().map(|shape| self.receive_argument("", shape));
        let mut args = args.collect::<Check<Vec<_>>>()?;
        self.finish_parameters(dispatcher.instance);
        let subject = self.operand(args.remove(0))?;
        let (id, cases) = self.dispatch_cases(subject)?;
        let id = self.snapshot(id);
        for (at, subject) in cases {
            let is_case = id.clone().binary(BinaryOp::Eq, Expr::int(at as i64, Type::I32));
            let case = |c: &mut Self| {
                let result = (dispatcher.arm)(c, subject, args.clone())?;
                if !c.instances[dispatcher.instance].is_iterator {
                    return c.return_value(result);
                }
                let source = c.source(result)?;
                c.traverse(&source, Order::SERIAL, &mut |c, item| c.yield_value(item))?;
                c.return_stmt(None)
            };
            self.leaving(|c| c.when(is_case, case))?;
        }
        self.halt(vec![Piece::Literal("halt reached - call on a deleted object or a nil procedure".into())]);
        self.emit(Stmt::Unreachable);
        self.body.diverged = true;
        Ok(())
    }

    pub fn may_be_overridden(&self, instance: InstanceId, found: &Match) -> bool {
        let procedure = self.procedures[found.candidate.procedure];
        let name = procedure.ast.name.symbol;
        let is_overridden =
            || self.procedures.iter().any(|other| other.ast.is_override && other.ast.name.symbol == name);
        found.receiver.is_some_and(|fit| fit.formal.class().is_some_and(|class| class.nilable == Some(false)))
            && procedure.ast.this_intent != Intent::Type
            && procedure.ast.formals.is_some()
            && !matches!(self.instances[instance].outcome, Some(Outcome::Static(_)) | None)
            && is_overridden()
    }

    pub fn virtual_instance(&mut self, key: InstanceKey, base: InstanceId) -> Check<InstanceId> {
        let (id, procedure) = (key.procedure, self.procedures[key.procedure]);
        // The overrides are not checked yet, and a user's may do anything.
        let template =
            Instance { return_type: None, key: None, resizes: !procedure.is_library, ..self.instances[base].clone() };
        let arm: Arm = Rc::new(move |c, object, args| {
            let mut actuals = Vec::new();
            for (formal, value) in procedure.formals().iter().zip(args) {
                actuals.extend(if formal.variadic.is_some() { c.tuple_members(value)? } else { vec![value] });
            }
            let call = Call::method(object, procedure.ast.name.symbol, positional(actuals));
            let call = Call { is_virtual: false, ..call };
            let mut candidates = c.method_candidates(call.receiver.as_ref().map_or(Ty::VOID, Value::ty), call.name)?;
            candidates.retain(|found| {
                let is_exact = |found: Match| found.fits.iter().all(|fit| fit.formal == fit.actual);
                let other = c.procedures[found.procedure].ast;
                let reference_intent = |method: &steeple_syntax::ast::Function| {
                    matches!(method.return_intent, Intent::Ref | Intent::ConstRef).then_some(method.return_intent)
                };
                found.procedure == id
                    || other.is_override
                        && reference_intent(other) == reference_intent(procedure.ast)
                        && c.match_candidate(&call, *found).is_ok_and(|found| found.is_ok_and(is_exact))
            });
            c.try_call(&call, &candidates)?.ok_or_else(|| c.unresolved_method(&call))
        });
        Ok(self.dispatcher(Purpose::Method(base), key.shapes, template, arm))
    }

    /// An override brings its own defaults. This gives the one for the formal after `earlier`, which starts with the
    /// receiver, if some override has one.
    pub fn virtual_default(&mut self, base: ProcId, earlier: &[Value], ty: Ty) -> Check<Option<Value>> {
        let method = self.procedures[base];
        let Some((object, args)) = earlier
            .split_first()
            .filter(|(this, _)| method.is_method() && this.ty().class().is_some() && !this.is_type())
        else {
            return Ok(None);
        };
        let (at, name) = (args.len(), method.ast.name.symbol);
        let formal = &method.formals()[at];
        let default_in = move |other: &Procedure| {
            let own = other.formals().get(at).filter(|_| {
                other.ast.is_override
                    && other.ast.name.symbol == name
                    && other.formals().len() == method.formals().len()
            })?;
            own.default.as_ref().filter(|_| own.name() == formal.name())
        };
        if ty.is_generic()
            || matches!(formal.intent, Intent::Param | Intent::Type)
            || !self.procedures.iter().any(|other| default_in(other).is_some())
        {
            return Ok(None);
        }
        let arm: Arm = Rc::new(move |c, object, args| {
            let candidates = c.method_candidates(object.ty(), name)?.into_iter().map(|found| found.procedure);
            let mut nearer = candidates.take_while(|id| *id != base).map(|id| c.procedures[id]);
            let procedure = nearer.find(|other| default_in(other).is_some()).unwrap_or(method);
            c.inside(procedure.scope, |c| {
                c.bind_arguments(&procedure, std::iter::once(object).chain(args).collect())?;
                procedure.formals()[at].default.as_ref().map_or(Ok(Value::VOID), |default| c.expr(default))
            })
        });
        let template = Instance::generated(Outcome::Value(ty), false);
        self.dispatch(Purpose::Default(base), object.clone(), args.to_vec(), template, arm).map(Some)
    }

    pub fn dispatch_procedure(&mut self, name: Symbol, object: Value, args: Vec<Value>) -> Check<Value> {
        let arm: Arm =
            Rc::new(move |c, object, args| c.call_in(c.scope, name, positional(std::iter::once(object).chain(args))));
        self.dispatch(Purpose::Procedure(name), object, args, Instance::generated(Outcome::Value(Ty::VOID), true), arm)
    }

    pub fn class_name(&mut self, object: Value) -> Check<Value> {
        let string = self.library_type("string", Vec::new())?;
        let arm: Arm = Rc::new(|c, object, _| {
            c.string(&object.ty().aggregate().map(|class| c.show_applied(class)).unwrap_or_default())
        });
        self.dispatch(Purpose::Name, object, Vec::new(), Instance::generated(Outcome::Value(string), false), arm)
    }

    pub fn procedure_name(&mut self, procedure: Value) -> Check<Value> {
        if let TyKind::Procedure(id) = procedure.ty().kind() {
            return self.string(&format!("{}()", self.procedures[id].ast.name.symbol));
        }
        let template = Instance::generated(Outcome::Value(self.library_type("string", Vec::new())?), false);
        let arm: Arm = Rc::new(|c, procedure, _| c.procedure_name(procedure));
        let instance = self.dispatcher(Purpose::Name, vec![Shape::Value(procedure.ty())], template, arm);
        let number = self.operand(procedure)?.expr;
        self.emit_call(instance, vec![number])
    }

    /// False for nil.
    pub fn is_instance_of(&mut self, object: Value, wanted: Applied) -> Check<Expr> {
        let arm: Arm = Rc::new(move |c, object, _| {
            let ancestor = object.ty().aggregate().map(|class| c.ancestor_matching(class, wanted)).transpose()?;
            Ok(Value::bool(ancestor.flatten().is_some()))
        });
        let template = Instance::generated(Outcome::Value(Ty::BOOL), false);
        let fits = self.short_circuit(true, object.clone(), |c| {
            c.dispatch(Purpose::IsInstanceOf(wanted), object, Vec::new(), template, arm)
        })?;
        Ok(self.operand(fits)?.expr)
    }

    /// Deinitialises and frees an object, unless it is nil.
    pub fn delete_object(&mut self, object: Value) -> Check<()> {
        let arm: Arm = Rc::new(|c, object, _| {
            let object = c.operand(object)?;
            let mut next = object.ty.aggregate();
            while let Some(class) = next {
                let fields = c.object_place(object.expr.clone(), class)?;
                c.deinitialise(class, Value::rvalue(object.expr.clone(), class.managed(Management::Borrowed)), fields)?;
                next = c.parent_of(class)?;
            }
            c.hook("_freeObject", vec![Value::rvalue(object.expr.cast(Type::RAW), Ty::RAW)])
        });
        self.body.drops += 1;
        let pointer = self.operand(object.clone())?.expr;
        let template = Instance::generated(Outcome::Value(Ty::VOID), false);
        self.when(self.is_set(pointer), |c| c.dispatch(Purpose::Delete, object, Vec::new(), template, arm).map(drop))
    }
}

//! Making a record or an object: choosing its initializer, and running that.
//!
//! A generic type's initializer runs twice: a probe that stops once the type is known, then for real.

use crate::calls::{Call, InstanceKey, Match};
use crate::checker::{Check, Checker};
use crate::names::Walker;
use crate::types::{Applied, Management, Role, Ty};
use crate::value::{Access, Actual, Operand, Value};
use steeple_syntax::ast::ExprKind;

impl Checker<'_> {
    /// The initializer that takes `args`, if `target` declares any of this name.
    pub(super) fn find_initializer(
        &mut self,
        target: Applied,
        this: Value,
        name: &str,
        args: &[Actual],
    ) -> Check<Option<(Call, Match)>> {
        let candidates = self.own_methods(target, name)?;
        let plain = Call { promotes: false, is_virtual: false, ..Call::method(this, name.into(), args.to_vec()) };
        if candidates.is_empty() {
            return Ok(None);
        }
        // What the type already fixes is passed by name.
        let mut with_statics = plain.clone();
        for field in self.fields(target.decl)?.iter().filter(|field| field.is_static() && name == "init") {
            if let Some(known) = field.generic_index.and_then(|at| target.args[at])
                && args.iter().all(|arg| arg.name != Some(field.name))
            {
                with_statics.args.push(Actual { name: Some(field.name), value: known.into() });
            }
        }
        let is_same = with_statics.args.len() == args.len();
        for call in [with_statics, plain.clone()].into_iter().skip(is_same.into()) {
            if let Some(found) = self.resolve(&call, &candidates)? {
                return Ok(Some((call, found)));
            }
        }
        if name == "init" { Err(self.unresolved(&plain, &candidates)) } else { Ok(None) }
    }

    pub(super) fn this_type(&self, applied: Applied) -> Ty {
        let ty = self.type_for(applied);
        if ty.class().is_some() { applied.managed(Management::Borrowed) } else { ty }
    }

    pub fn has_initializer_from(&mut self, target: Applied, source: &Value) -> Check<bool> {
        let this = self.this_type(target).into();
        Ok(self.find_initializer(target, this, "init=", &[source.clone().into()])?.is_some())
    }

    /// A new record, or a new borrowed object, which the caller owns.
    pub fn construct(&mut self, declared: Applied, name: &str, args: Vec<Actual>) -> Check<Operand> {
        let plan = self.find_initializer(declared, self.this_type(declared).into(), name, &args)?;
        let target = self.constructed_type(declared, &plan, &args)?;
        let ty = self.this_type(target);
        let lowered = self.lower(ty)?;
        let this = if ty.class().is_some() {
            Some(self.allocate_object(target)?)
        } else {
            (target.role == Role::Union || self.is_extern(target)).then(|| steeple_ir::Expr::zero(lowered))
        };
        let this = self.declare("", lowered, this);
        let this = Operand::at(self.local(this), ty, Access::Mutable);
        let throws = plan.as_ref().is_some_and(|(_, found)| self.procedures[found.candidate.procedure].ast.throws);
        if throws {
            self.clear_fields(target, &this)?;
        }
        self.discarding_on_error(target, &this, throws, |c| c.run_initializer(declared, &this, plan, args))?;
        self.discarding_on_error(target, &this, true, |c| c.run_postinit(target, &this))?;
        Ok(this.with_access(Access::Frozen))
    }

    /// An initializer that throws leaves fields that are dropped, so none may hold stray bits.
    fn clear_fields(&mut self, target: Applied, this: &Operand) -> Check<()> {
        for field in self.fields(target.decl)?.iter().filter(|field| !field.is_static() && target.role != Role::Union) {
            let place = self.member(this.clone().into(), field.name)?;
            let zero = steeple_ir::Expr::zero(self.lower(place.ty())?);
            self.store(place, zero)?;
        }
        Ok(())
    }

    fn discarding_on_error(
        &mut self,
        target: Applied,
        this: &Operand,
        undoes: bool,
        run: impl FnOnce(&mut Self) -> Check<()>,
    ) -> Check<()> {
        let this = this.clone();
        let undo = move |c: &mut Checker| {
            for field in
                c.fields(target.decl)?.iter().rev().filter(|field| !field.is_static() && target.role != Role::Union)
            {
                let place = c.member(this.clone().into(), field.name).and_then(|place| c.operand(place))?;
                c.drop_now(&place)?;
            }
            if this.ty.class().is_some() {
                c.hook("_freeObject", vec![Value::rvalue(this.expr.clone().cast(steeple_ir::Type::RAW), Ty::RAW)])?;
            }
            Ok(())
        };
        if undoes { self.undoing_on_error(std::rc::Rc::new(undo), run) } else { run(self) }
    }

    pub(super) fn run_initializer(
        &mut self,
        declared: Applied,
        this: &Operand,
        plan: Option<(Call, Match)>,
        args: Vec<Actual>,
    ) -> Check<()> {
        match plan {
            Some((call, mut found)) => {
                found.receiver.iter_mut().for_each(|fit| fit.formal = this.ty);
                self.invoke(&Call { receiver: Some(this.clone().into()), ..call }, &found).map(drop)
            }
            None if self.is_union(declared) => args.into_iter().try_for_each(|arg| {
                let Some(name) = arg.name else {
                    return self.fail("a union is initialized by naming one of its fields");
                };
                self.body.written_span = Some(self.span);
                let field = self.member(this.clone().into(), name);
                self.body.written_span = None;
                self.assign(field?, arg.value)
            }),
            None => self.default_initializer(declared, Some(this.clone()), args).map(drop),
        }
    }

    pub(super) fn run_postinit(&mut self, class: Applied, this: &Operand) -> Check<()> {
        let own = self.own_methods(class, "postinit")?;
        let mut walker = Walker::default();
        own.iter().for_each(|method| walker.function(self.procedures[method.procedure].ast));
        let calls_parent = walker.callees.iter().any(|callee| match &callee.kind {
            ExprKind::Member(base, name) => name.symbol == "postinit" && base.kind == ExprKind::Ident("super".into()),
            _ => false,
        });
        if let Some(parent) = self.parent_of(class)?
            && !calls_parent
        {
            self.run_postinit(parent, this)?;
        }
        let call = Call { is_virtual: false, ..Call::method(this.clone().into(), "postinit".into(), Vec::new()) };
        self.try_call(&call, &own).map(drop)
    }

    pub(super) fn constructed_type(
        &mut self,
        declared: Applied,
        plan: &Option<(Call, Match)>,
        args: &[Actual],
    ) -> Check<Applied> {
        if !declared.is_generic() {
            return Ok(declared);
        }
        let Some((call, found)) = plan else {
            return self.speculate(|c| c.default_initializer(declared, None, args.to_vec()));
        };
        let procedure = found.candidate.procedure;
        let key = InstanceKey {
            procedure,
            shapes: self.speculate(|c| c.pass_arguments(call, found))?.shapes,
            is_in_loop: false,
        };
        if let Some(&known) = self.constructed_types.get(&key) {
            return Ok(known);
        }
        let mut target = declared;
        let ast = self.procedures[procedure].ast;
        self.as_callee(procedure, |c| {
            c.in_new_body("probe", ast.name.span, |c| {
                c.receive_formals(&key)?;
                c.initializer_body(ast.body.as_deref().unwrap_or_default())?;
                target = c.constructed_so_far()?;
                Ok(())
            })
        })?;
        self.constructed_types.insert(key, target);
        Ok(target)
    }
}

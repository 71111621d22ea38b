//! `return` and `yield`, and the inference of a procedure's result.

use steeple_ir::{Expr, PlaceKind, Stmt};
use steeple_syntax::ast::{self, Intent};

use super::{InstanceId, Outcome};
use crate::body::FrameKind;
use crate::checker::{Check, Checker};
use crate::types::{Management, Role, Ty, TyKind};
use crate::value::{Access, Value};

impl Checker<'_> {
    fn current_instance(&self, statement: &str) -> Check<InstanceId> {
        self.body.instance.map_or_else(|| self.fail(format!("'{statement}' is outside a procedure")), Ok)
    }

    fn result_expr(&mut self, id: InstanceId, expr: &'static ast::Expr) -> Check<Value> {
        let is_written = self.instances[id].return_intent == Intent::Ref;
        self.body.referenced_span = (self.instances[id].return_intent == Intent::ConstRef).then_some(expr.span);
        if is_written { self.written_expr(expr) } else { self.expr(expr) }
    }

    pub fn return_stmt(&mut self, expr: Option<&'static ast::Expr>) -> Check<()> {
        if self.leave_inlined_iterator()? {
            return Ok(());
        }
        let id = self.current_instance("return")?;
        self.require_exit_allowed(0, "return")?;
        let Some(expr) = expr else {
            if !self.instances[id].is_iterator
                && self.instances[id].outcome.is_some_and(|outcome| outcome.ty() != Ty::VOID)
            {
                return self.fail("this procedure returns a value elsewhere, but not here");
            }
            if !self.instances[id].is_iterator {
                self.instances[id].outcome = Some(Outcome::Value(Ty::VOID));
            }
            if self.body.construction.is_some() {
                self.complete_construction()?;
            }
            return self.leave(None);
        };
        if self.body.construction.is_some() {
            return self.fail("initializers cannot return a value");
        }
        if self.instances[id].is_iterator {
            return self.fail("an iterator cannot return a value");
        }
        let value = self.result_expr(id, expr)?;
        self.return_value(value)
    }

    pub fn return_value(&mut self, value: Value) -> Check<()> {
        let id = self.current_instance("return")?;
        if matches!(self.instances[id].return_intent, Intent::Param | Intent::Type) {
            return self.return_static(id, value);
        }
        if value.ty() == Ty::VOID {
            if *self.instances[id].outcome.get_or_insert(Outcome::Value(Ty::VOID)) != Outcome::Value(Ty::VOID) {
                return self.fail("illegal use of a call that returns no value");
            }
            return self.leave(None);
        }
        self.leaving(|c| {
            // Any local variable dies here, so it can be moved, once.
            let has_deferred_code = c
                .body
                .frames
                .iter()
                .flat_map(|frame| &frame.cleanups)
                .any(|cleanup| matches!(cleanup, crate::body::Cleanup::Action(_)));
            let mut moved: Vec<_> = c.body.out_formals.iter().filter_map(|formal| c.out_local(formal)).collect();
            let value = value.map_operands(&mut |mut operand| {
                if let Some(&PlaceKind::Local(local)) = operand.place().map(|place| &place.kind) {
                    let is_deferred =
                        has_deferred_code && c.body.final_mentions.get(&local).is_some_and(|last| last.is_deferred);
                    let is_borrow =
                        matches!(operand.ty.management(), Some(Management::Borrowed | Management::Unmanaged));
                    operand.owner =
                        (c.is_owner(local) && !is_borrow && !moved.contains(&local) && !is_deferred).then_some(local);
                    moved.push(local);
                }
                operand
            });
            let result = c.produce(id, value)?;
            let result =
                if c.body.frames.iter().any(|frame| !frame.cleanups.is_empty()) { c.snapshot(result) } else { result };
            c.leave(Some(result))
        })
    }

    pub(super) fn leave(&mut self, result: Option<Expr>) -> Check<()> {
        let id = self.current_instance("return")?;
        self.leaving(|c| c.deliver_out_formals(id).and_then(|()| c.unwind(0)))?;
        self.emit(Stmt::Return(result));
        self.body.diverged = true;
        Ok(())
    }

    /// An array type has a domain, which only running the type procedure can give.
    pub(super) fn array_type_in_place(&mut self, key: &super::InstanceKey, args: Vec<Expr>, ty: Ty) -> Check<Value> {
        let procedure = self.procedures[key.procedure];
        let Some([before @ .., ast::Stmt { kind: ast::StmtKind::Return(Some(result)), .. }]) =
            procedure.ast.body.as_deref()
        else {
            return Ok(ty.into());
        };
        if !before.iter().all(|stmt| matches!(stmt.kind, ast::StmtKind::Variables(_) | ast::StmtKind::Expr(_))) {
            return Ok(ty.into());
        }
        let mut args = args.into_iter();
        let values =
            key.shapes.iter().map(|shape| self.unpack_argument(shape, &mut |c, ty| c.declare("", ty, args.next())));
        let values = values.collect::<Check<_>>()?;
        self.inside(procedure.scope, |c| {
            c.bind_arguments(&procedure, values)?;
            c.declared_statements(before)?;
            c.expr(result)
        })
    }

    /// A recursive call comes before any `return`, so the type is that of the first one that does not recurse.
    pub(super) fn infer_from_later_returns(&mut self, id: InstanceId) {
        let Some(key) = self.instances[id].key.clone().filter(|_| self.body.instance == Some(id)) else { return };
        let mut walker = crate::names::Walker::default();
        walker.function(self.procedures[key.procedure].ast);
        self.body.instance = None;
        let ty = walker.statements.iter().find_map(|(stmt, is_deferred)| match &stmt.kind {
            ast::StmtKind::Return(Some(value)) | ast::StmtKind::Yield(value) if !is_deferred => {
                self.speculate(|c| c.expr(value).and_then(|value| c.stored_type(&value))).ok()
            }
            _ => None,
        });
        self.body.instance = Some(id);
        self.instances[id].outcome =
            ty.filter(|_| self.instances[id].return_intent == Intent::Default).map(Outcome::Value);
    }

    fn return_static(&mut self, id: InstanceId, mut value: Value) -> Check<()> {
        if let (Some(declared), false) = (self.instances[id].return_type, value.is_type()) {
            let declared = self.type_of(declared)?;
            value = if declared.is_generic() { value } else { self.convert(value, declared)? };
        }
        let wants_type = self.instances[id].return_intent == Intent::Type;
        let Some(known) = value.as_static().filter(|_| value.is_type() == wants_type) else {
            return self.fail(if wants_type {
                "a type procedure must return a type"
            } else {
                "a param procedure must return a param"
            });
        };
        if *self.instances[id].outcome.get_or_insert(Outcome::Static(known)) != Outcome::Static(known) {
            return self.fail("which type or param this procedure returns depends on a value that is not a param");
        }
        self.body.diverged = true;
        Ok(())
    }

    /// The bits or address that a `return` or `yield` of `value` gives, which may settle the result type.
    fn produce(&mut self, id: InstanceId, value: Value) -> Check<Expr> {
        let instance = self.instances[id].clone();
        let by_reference = matches!(instance.return_intent, Intent::Ref | Intent::ConstRef);
        let is_library = self.body.caller_site.is_some();
        let stays_view = value.ty().role() == Role::Slice && (by_reference || is_library)
            || matches!(value.ty().kind(), TyKind::Iterator(_))
                && (is_library || self.body.function.name == "these")
                && !self.refers_to_locals(&value);
        if stays_view {
            self.instances[id].outcome = Some(Outcome::Value(value.ty()));
            return Ok(self.operand(value)?.expr);
        }
        if by_reference && !matches!(instance.outcome, Some(Outcome::Value(_))) {
            return self.produce_reference(id, value);
        }
        let target = match (instance.outcome, instance.return_type) {
            (Some(outcome), None) => self.widen(id, outcome.ty(), &value)?.into(),
            (Some(outcome), Some(_)) if !outcome.ty().is_array() => outcome.ty().into(),
            (_, Some(declared)) if crate::types::has_query(declared) => self.formal_type(declared)?.into(),
            (_, Some(declared)) => self.type_expr(declared)?,
            (None, None) => Ty::ANY.into(),
        };
        let owned = self.own_as(value, &target)?;
        if owned.ty.management() == Some(Management::Borrowed) && !instance.is_iterator {
            self.require_returnable(owned.lender, "this borrow")?;
        }
        self.instances[id].outcome.get_or_insert(Outcome::Value(owned.ty));
        Ok(owned.expr)
    }

    fn widen(&mut self, id: InstanceId, known: Ty, value: &Value) -> Check<Ty> {
        if self.stored_type(value)? == known || self.conversion(value, known)?.is_some() {
            return Ok(known);
        }
        let earlier = self.placeholder(known)?;
        let Some(wider) = self.common_type(&earlier, value)?.filter(|wider| *wider != known) else {
            return self.fail(format!(
                "this returns {}, but an earlier statement returns '{}'",
                self.describe(value),
                self.show(known)
            ));
        };
        self.instances[id].widened = Some(wider);
        Ok(wider)
    }

    fn refers_to_locals(&self, value: &Value) -> bool {
        use steeple_ir::visit::Node;
        let is_local = |node: Node| matches!(node, Node::Expr(Expr { kind: steeple_ir::ExprKind::Address(place), .. }) if self.dies_at_return(place));
        matches!(value, Value::Data(operand) if Node::Expr(&operand.expr).any(&mut { is_local }))
    }

    fn dies_at_return(&self, place: &steeple_ir::Place) -> bool {
        match &place.kind {
            PlaceKind::Local(_) => true,
            PlaceKind::Member(whole, _) | PlaceKind::Index(whole, _) => self.dies_at_return(whole),
            PlaceKind::Element(element) => {
                let mut is_owned = false;
                steeple_ir::visit::Node::Expr(&element.view.data).walk(&mut |node| {
                    is_owned |= matches!(node, steeple_ir::visit::Node::Place(place) if matches!(place.kind, PlaceKind::Local(local) if self.is_owner(local)));
                });
                is_owned
            }
            PlaceKind::Global(_) | PlaceKind::Deref(_) => false,
        }
    }

    fn produce_reference(&mut self, id: InstanceId, value: Value) -> Check<Expr> {
        let instance = &self.instances[id];
        let (is_iterator, wants_mutable) = (instance.is_iterator, instance.return_intent == Intent::Ref);
        let operand = self.operand(value)?;
        let is_local = operand.place().is_none_or(|place| self.dies_at_return(place));
        if is_local && !is_iterator {
            if self.body.caller_site.is_none() {
                return self.fail("illegal expression to return by ref");
            }
            let owned = self.own(operand.into())?;
            self.instances[id].outcome = Some(Outcome::Value(owned.ty));
            return Ok(owned.expr);
        }
        if !is_iterator {
            self.require_returnable(self.lender_of_place(&operand), "this reference")?;
        }
        let access =
            if wants_mutable && operand.access == Access::Mutable { Access::Mutable } else { Access::ReadOnly };
        let known = self.instances[id].outcome.unwrap_or(Outcome::Reference(operand.ty, access));
        if known.ty() != operand.ty {
            return self.fail(format!(
                "cannot return a reference to '{}' as '{}'",
                self.show(operand.ty),
                self.show(known.ty())
            ));
        }
        self.instances[id].outcome =
            Some(if access == Access::Mutable { known } else { Outcome::Reference(operand.ty, access) });
        Ok(self.address_of(&operand))
    }

    pub fn yield_stmt(&mut self, expr: &'static ast::Expr) -> Check<()> {
        if !self.body.consumers.is_empty() {
            return self.expr(expr).and_then(|value| self.consume(value));
        }
        let id = self.current_instance("yield")?;
        if !self.instances[id].is_iterator {
            return self.fail("'yield' is outside an iterator");
        }
        let value = self.result_expr(id, expr)?;
        self.yield_value(value)
    }

    pub fn yield_value(&mut self, value: Value) -> Check<()> {
        let id = self.current_instance("yield")?;
        let value = self.produce(id, value)?;
        let task = self.body.frames.iter().rposition(|frame| matches!(frame.kind, FrameKind::Task { .. }));
        let (abandon, ()) = self.capture(|c| c.unwind(task.unwrap_or(0)))?;
        self.emit(Stmt::Yield { value, abandon });
        Ok(())
    }
}

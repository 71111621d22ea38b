//! `reduce` and `scan` expressions. The library gives each built-in operator's identity and steps.

use steeple_ir::{ParallelKind, Reduction, Scan, Stmt, Type};
use steeple_syntax::ast::{self, ExprKind};

use super::{Iterand, Order, Source};
use crate::body::FrameKind;
use crate::calls::Call;
use crate::checker::{Check, Checker, leak};
use crate::types::{Management, Role, Ty, TyKind};
use crate::value::{Access, Actual, Operand, Value, positional};

const BUILTIN: [&str; 12] = ["+", "*", "&&", "||", "&", "|", "^", "min", "max", "minmax", "minloc", "maxloc"];

#[derive(Clone)]
pub enum Op {
    Builtin(&'static str),
    /// A built-in operator on a state that tasks share.
    Atomic(&'static str),
    /// A `ReduceScanOp` object, whose copies are the state.
    Object(Operand),
    /// A `ReduceScanOp` object that folds into a reduce intent's variable.
    OntoState(Operand),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// Adds an element to a state.
    Accumulate,
    /// Merges two states.
    Combine,
}

impl Checker<'_> {
    pub(super) fn reduction_op(&mut self, op: &'static ast::Expr, element: Ty) -> Check<Op> {
        if let ExprKind::Ident(name) = op.kind
            && BUILTIN.contains(&name.as_str())
        {
            return Ok(Op::Builtin(name.as_str()));
        }
        let mut object = self.expr(op)?;
        if object.ty().class().is_none() {
            return self.fail(format!(
                "a reduction needs an operator or a ReduceScanOp class, not {}",
                self.describe(&object)
            ));
        }
        if object.is_type() {
            let ty = object.ty().aggregate().map_or(object.ty(), |class| self.type_for(class));
            let is_open = ty.aggregate().is_some_and(|class| class.args.first() == Some(&None));
            let args = is_open.then(|| Actual { name: Some("eltType".into()), value: element.into() });
            object = self.new_value(ty, Some(Management::Owned), args.into_iter().collect(), false)?;
        }
        let object = self.borrow_object(object)?;
        let object = self.operand(object)?;
        Ok(Op::Object(self.pin(object)))
    }

    pub(super) fn identity(&mut self, op: &Op, element: Ty) -> Check<Value> {
        match op {
            Op::Builtin(op) | Op::Atomic(op) => {
                self.string(op).and_then(|op| self.hook("_identity", vec![op, element.into()]))
            }
            Op::OntoState(object) => self.member(object.clone().into(), "identity".into()),
            Op::Object(object) => {
                let Some(class) = object.ty.aggregate() else { return self.fail("expected an object") };
                // With plain fields the object's bits are the state, which a kernel can hold.
                let bits = Ty::new(TyKind::Record(class));
                if self.is_plain(bits)? {
                    return Ok(Value::rvalue(self.object_place(object.expr.clone(), class)?.load(), bits));
                }
                let clone = self.call_method(object.clone().into(), "clone", Vec::new())?;
                let clone = self.own(clone)?;
                Ok(self.temporary(Operand { ty: class.managed(Management::Owned), ..clone })?.into())
            }
        }
    }

    /// Calls a method of the object that `state` is.
    fn call_on_state(&mut self, state: Value, method: &str, args: Vec<Value>) -> Check<Value> {
        let object = self.state_object(state)?;
        let call = Call { is_virtual: false, ..Call::method(object, method.into(), positional(args)) };
        self.try_method(&call)?.ok_or_else(|| self.unresolved_method(&call))
    }

    fn state_object(&mut self, state: Value) -> Check<Value> {
        let TyKind::Record(class) = state.ty().kind() else { return self.borrow_object(state) };
        let state = self.operand(state)?;
        Ok(Value::rvalue(self.address_of(&state).cast(self.object_type()), class.managed(Management::Borrowed)))
    }

    /// Element by element, if the state is an array.
    pub(super) fn fold(&mut self, step: Step, op: &Op, state: Value, value: Value) -> Check<()> {
        match op {
            Op::Builtin(_) | Op::Atomic(_) if state.ty().is_array() || state.ty().is_stream() => {
                self.for_each_pair(state, value, |c, state, value| c.fold(step, op, state, value))
            }
            Op::Builtin(op) => {
                let args = vec![self.string(op)?, state, value];
                self.hook(if step == Step::Combine { "_combine" } else { "_accumulate" }, args).map(drop)
            }
            Op::Atomic(op) => {
                let args = vec![self.string(op)?, state.clone(), self.convert(value, state.ty())?];
                self.hook("_accumulateAtomically", args).map(drop)
            }
            Op::OntoState(object) => {
                self.call_method(object.clone().into(), "accumulateOntoState", vec![state, value]).map(drop)
            }
            Op::Object(_) if step == Step::Accumulate => self.call_on_state(state, "accumulate", vec![value]).map(drop),
            Op::Object(_) => {
                self.state_object(value).and_then(|other| self.call_on_state(state, "combine", vec![other])).map(drop)
            }
        }
    }

    /// An outer variable's starting value.
    pub(super) fn accumulate_initial(&mut self, state: Value, value: Value) -> Check<()> {
        let has_own = self
            .state_object(state.clone())
            .and_then(|object| self.has_member(object.ty(), "initialAccumulate".into()))?;
        self.call_on_state(state, if has_own { "initialAccumulate" } else { "accumulate" }, vec![value]).map(drop)
    }

    /// A variable that holds the identity.
    pub(super) fn new_state(&mut self, op: &Op, element: Ty) -> Check<Operand> {
        let identity = self.identity(op, element).and_then(|identity| self.own(identity))?;
        Ok(self.keep("", identity)?.borrowed().with_access(Access::Mutable))
    }

    pub(super) fn generate(&mut self, op: &Op, state: Value) -> Check<Value> {
        if matches!(op, Op::Object(_)) { self.call_on_state(state, "generate", Vec::new()) } else { Ok(state) }
    }

    /// The parts of a fold whose state starts as `identity` gives it, and that state.
    pub(super) fn reduction(
        &mut self,
        op: &Op,
        identity: impl FnOnce(&mut Self) -> Check<Operand>,
    ) -> Check<(Reduction, Operand)> {
        let (accumulator, mut ty) = (self.reserve("accumulator", Type::VOID), Ty::VOID);
        let identity = self.branch(|c| {
            let state = identity(c)?;
            (ty, c.body.function.locals[accumulator].ty) = (state.ty, state.expr.ty);
            c.emit(Stmt::Assign(c.local(accumulator), state.expr));
            Ok(())
        })?;
        let state = Operand::at(self.local(accumulator), ty, Access::Mutable);
        let other = self.reserve("", state.expr.ty);
        let combine = self.branch(|c| {
            c.framed(FrameKind::HaltOnError, |c| {
                let other = c.adopt(other, ty)?.borrowed();
                c.fold(Step::Combine, op, state.clone().into(), other.into())
            })
        })?;
        let result = self.declare("", state.expr.ty, None);
        Ok((Reduction { accumulator, identity, other, combine, result }, state))
    }

    fn operand_type(&mut self, iterand: &Iterand) -> Check<Ty> {
        let element = self.sample(iterand, |c, element| c.stored_type(&element))?;
        if element.is_array() { self.unsupported("scans whose elements are arrays") } else { Ok(element) }
    }

    pub(super) fn reduction_over(&mut self, op: &Op, element: Ty) -> Check<(Reduction, Operand)> {
        self.reduction(op, |c| c.identity(op, element).and_then(|identity| c.own(identity)))
    }

    pub fn reduce_expr(&mut self, op: &'static ast::Expr, operand: &'static ast::Expr) -> Check<Value> {
        let iterand = self.iterand(operand)?;
        if let ([arrays], false) = (&iterand.values[..], iterand.is_zip)
            && self.element_type(arrays)?.is_array()
        {
            return self.reduce_arrays(op, arrays.clone());
        }
        let element = self.operand_type(&iterand)?;
        let folded = self.reduction_op(op, element)?;
        if matches!(folded, Op::Builtin(name) if name != "minmax")
            && !element.is_text()
            && self.is_led_by_iterator(&iterand)
        {
            let total = self.new_state(&folded, element)?;
            if self.reduce_by_intent(op, &iterand, total.clone())? {
                return Ok(total.with_access(Access::Frozen).into());
            }
        }
        self.reduce(&folded, iterand, element)
    }

    /// The library's collections are cheaper to walk than to share out.
    fn is_led_by_iterator(&self, iterand: &Iterand) -> bool {
        match &iterand.values[0] {
            Value::Lazy(lazy) => self.is_led_by_iterator(&lazy.iterand),
            first => {
                first.ty().is_stream()
                    || first
                        .ty()
                        .aggregate()
                        .is_some_and(|applied| !self.is_library(self.aggregates[applied.decl].ast.name.span))
            }
        }
    }

    /// `forall element in iterand with (op reduce total) do total reduce= element`, if a parallel iterator leads it.
    fn reduce_by_intent(&mut self, op: &'static ast::Expr, iterand: &Iterand, total: Operand) -> Check<bool> {
        let span = self.span;
        let [variable, index] = ["_total", "_element"].map(|name| ast::Name { symbol: name.into(), span });
        let mention = |name: ast::Name| ast::Expr { kind: ExprKind::Ident(name.symbol), span };
        let header = Box::leak(Box::new(ast::LoopHeader {
            kind: ast::LoopKind::Forall,
            index: Some(ast::Pattern::Name(index)),
            iterand: mention(index),
            intents: vec![ast::TaskIntent { name: variable, kind: ast::TaskIntentKind::Reduce(op.clone()) }],
        }));
        let kind = ast::StmtKind::Assign { op: "reduce=".into(), target: mention(variable), value: mention(index) };
        let body = leak(vec![ast::Stmt {
            kind,
            span,
            attributes: Vec::new(),
            pragmas: Vec::new(),
            visibility: Default::default(),
        }]);
        self.nested(|c| {
            c.bind(variable.symbol, total.into());
            c.framed(crate::body::FrameKind::Plain, |c| c.inlined_loop(header, iterand, body))
        })
    }

    /// Element by element; the result is over the domain of the first array.
    fn reduce_arrays(&mut self, op: &'static ast::Expr, arrays: Value) -> Check<Value> {
        let arrays = if arrays.ty().is_rectangular_array() {
            arrays
        } else {
            self.collect(arrays).and_then(|all| self.temporary(all))?.into()
        };
        let first = self.member(arrays.clone().borrowed(), "first".into())?;
        let element = self.element_type(&first)?;
        let op = self.reduction_op(op, element)?;
        let (identity, domain) = (self.identity(&op, element)?, self.domain_of(first)?);
        let ty = self.array_type(domain.into(), identity.ty().into())?;
        let total = self.own_as(identity, &ty).and_then(|total| self.temporary(total))?;
        let state: Value = total.clone().borrowed().with_access(Access::Mutable).into();
        let source = self.source(arrays)?;
        self.traverse(&source, Order::SERIAL, &mut |c, array| c.fold(Step::Accumulate, &op, state.clone(), array))?;
        Ok(total.into())
    }

    pub fn reduce_values(&mut self, op: &'static str, values: Value) -> Check<Value> {
        let element = self.element_type(&values)?;
        self.reduce(&Op::Builtin(op), Iterand { values: vec![values], is_zip: false }, element)
    }

    fn reduce(&mut self, op: &Op, iterand: Iterand, element: Ty) -> Check<Value> {
        let (reduction, state) = self.reduction_over(op, element)?;
        let (result, source) = (reduction.result, self.iterand_source(&iterand)?);
        // Joining strings depends on the order, and a tuple is too small to share out.
        let is_serial = state.ty.is_text() || matches!(source, Source::Tuple(_));
        let order = Order {
            kind: (!is_serial).then_some(ParallelKind::Forall),
            reductions: vec![reduction],
            ..Order::default()
        };
        self.traverse(&source, order, &mut |c, element| c.fold(Step::Accumulate, op, state.clone().into(), element))?;
        let total = self.adopt(result, state.ty)?;
        self.generate(op, total.into())
    }

    pub fn scan_expr(&mut self, op: &'static ast::Expr, operand: &'static ast::Expr) -> Check<Value> {
        let mut iterand = self.iterand(operand)?;
        // The input may be read twice, so whatever computes it runs first.
        for value in &mut iterand.values {
            if !value.ty().is_rectangular_array() && !matches!(value.ty().role(), Role::Domain | Role::Range) {
                let array = self.collect(value.clone())?;
                *value = self.temporary(array)?.borrowed().into();
            }
        }
        let element = self.operand_type(&iterand)?;
        let op = &self.reduction_op(op, element)?;
        let (Reduction { accumulator, identity, other, combine, .. }, state) = self.reduction_over(op, element)?;
        let Some(domain) = self.shape_of(&iterand.values[0])? else {
            return self.fail("cannot scan an unbounded range");
        };
        let prefix = self.speculate(|c| c.generate(op, state.clone().into()))?.ty();
        let array = self.allocate_array(&domain, prefix)?;
        let array = self.pin(array);
        let (output, input) = (self.source(array.clone().into())?, self.iterand_source(&iterand)?);
        let store_prefix = |c: &mut Self, place: Value| {
            let prefix = c.generate(op, state.clone().into()).and_then(|prefix| c.own(prefix))?;
            c.store(place, prefix.expr)
        };
        if let (Some(extents), true) =
            (input.extents(), self.is_plain(state.ty)? && input.is_indexable() && output.is_indexable())
        {
            self.check_zips(&input)?;
            self.parallel_loop(ParallelKind::Forall, &extents, Order::default(), |c, position| {
                let value = c.element(&input, position)?;
                let single = Operand::at(c.local(other), state.ty, Access::Mutable);
                let start = c.identity(op, element)?;
                c.assign(single.clone().into(), start)?;
                c.fold(Step::Accumulate, op, single.into(), value)?;
                let consume = c.branch(|c| c.element(&output, position).and_then(|place| store_prefix(c, place)))?;
                Ok(Some(Scan { accumulator, identity, other, combine, consume }))
            })?;
        } else {
            self.emit(Stmt::Let(accumulator, None));
            self.body.block.extend(identity);
            self.adopt(accumulator, state.ty)?;
            self.traverse(&Source::Zip(vec![output, input]), Order::SERIAL, &mut |c, pair| {
                let mut pair = c.tuple_members(pair)?;
                c.fold(Step::Accumulate, op, state.clone().into(), pair.remove(1))?;
                store_prefix(c, pair.remove(0))
            })?;
        }
        Ok(self.temporary(array)?.into())
    }
}

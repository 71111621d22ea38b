//! Instantiating a procedure for the shapes of its arguments.

use steeple_ir::{Expr, Function, FunctionId, Linkage, Stmt, Type};
use steeple_syntax::Span;
use steeple_syntax::ast::{self, FunctionKind, Intent, StmtKind};

use super::{ProcId, Procedure, Shape};
use crate::checker::{Caller, Check, Checker};
use crate::names::Walker;
use crate::types::Ty;
use crate::value::{Access, Static, Value};

use crate::limits::{MAX_ARGUMENT_DEPTH, MAX_INSTANCES, MAX_TYPE_PARTS};

index_vec::define_index_type! { pub struct InstanceId = u32; }

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct InstanceKey {
    pub procedure: ProcId,
    /// The receiver, the formals, then the captures.
    pub shapes: Vec<Shape>,
    /// A user's procedure that a parallel loop calls keeps its small arrays on the stack.
    pub is_in_loop: bool,
}

#[derive(Clone)]
pub struct Instance {
    pub function: FunctionId,
    /// `None` if the checker writes it.
    pub key: Option<InstanceKey>,
    /// What it returns or yields; `None` until the first such statement, if it is not declared.
    pub outcome: Option<Outcome>,
    pub return_intent: Intent,
    pub return_type: Option<&'static ast::Expr>,
    /// A later `return` has this wider type, so the body must be checked again.
    pub widened: Option<Ty>,
    pub is_iterator: bool,
    pub throws: bool,
    pub takes_site: bool,
    /// It may resize an array.
    pub resizes: bool,
    /// It is recursive, and a first check has found that it does.
    pub is_known_to_resize: bool,
    /// Of the parameters before the error slot.
    pub argument_types: Vec<Type>,
    /// Of its `out` formals, once it has returned somewhere.
    pub out_types: Vec<Ty>,
    /// For a loop expression, the type of its domain, to which its first argument points.
    pub domain: Option<Ty>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Value(Ty),
    Reference(Ty, Access),
    Static(Static),
}

impl Outcome {
    pub fn ty(self) -> Ty {
        match self {
            Outcome::Value(ty) | Outcome::Reference(ty, _) | Outcome::Static(Static::Type(ty)) => ty,
            Outcome::Static(Static::Param(param)) => param.ty,
        }
    }
}

impl Instance {
    /// A procedure that the checker writes itself.
    pub fn generated(outcome: Outcome, throws: bool) -> Instance {
        let return_intent = if matches!(outcome, Outcome::Reference(..)) { Intent::Ref } else { Intent::Default };
        Instance {
            function: FunctionId::from_raw(0),
            key: None,
            outcome: Some(outcome),
            return_intent,
            return_type: None,
            widened: None,
            is_iterator: false,
            throws,
            takes_site: true,
            resizes: false,
            is_known_to_resize: false,
            argument_types: Vec::new(),
            out_types: Vec::new(),
            domain: None,
        }
    }
}

impl Checker<'_> {
    pub fn outcome(&self, id: InstanceId) -> Check<Outcome> {
        self.instances[id].outcome.ok_or_else(|| {
            let name = &self.program.functions[self.instances[id].function].name;
            Box::new(
                self.diagnostic(format!("unable to resolve return type of function '{name}'"))
                    .help("declare its return type"),
            )
        })
    }

    pub fn outcome_type(&mut self, outcome: Outcome) -> Check<Type> {
        Ok(match outcome {
            Outcome::Static(_) => Type::VOID,
            Outcome::Value(ty) => self.lower(ty)?,
            Outcome::Reference(ty, _) => {
                let lowered = self.lower(ty)?;
                self.program.types.reference(lowered)
            }
        })
    }

    pub fn new_instance(&mut self, name: &str, span: Span, instance: Instance) -> InstanceId {
        let site = self.site_of(span);
        let function = self.program.functions.push(Function::new(name, site, Linkage::Internal));
        self.instances.push(Instance { function, ..instance })
    }

    pub fn instantiate(&mut self, key: InstanceKey) -> Check<InstanceId> {
        if let Some(known) = self.instance_ids.get(&key) {
            return known.clone();
        }
        let procedure = self.procedures[key.procedure];
        let ast = procedure.ast;
        let instance = Instance {
            key: Some(key.clone()),
            outcome: None,
            return_intent: ast.return_intent,
            return_type: ast.return_type.as_ref(),
            is_iterator: ast.kind == FunctionKind::Iter,
            takes_site: procedure.is_library && ast.body.is_some(),
            // For its recursive calls, until its body is known.
            resizes: !procedure.is_library && ast.body.is_some(),
            ..Instance::generated(Outcome::Value(Ty::VOID), ast.throws)
        };
        let id = self.new_instance(&ast.name.symbol, ast.name.span, instance);
        self.instance_ids.insert(key.clone(), Ok(id));
        if self.instances.len() > MAX_INSTANCES {
            return self
                .fail(format!("this program needs more than {MAX_INSTANCES} instantiations; is a recursion endless?"));
        }
        let mut budget = MAX_TYPE_PARTS;
        if !key.shapes.iter().all(|shape| shape.fits_in(&mut budget)) {
            return self.fail(format!(
                "the types of these arguments have more than {MAX_TYPE_PARTS} parts; is a recursion endless?"
            ));
        }
        if key.shapes.iter().any(|shape| shape.depth() > MAX_ARGUMENT_DEPTH) {
            return self.fail(format!(
                "the type of an argument is nested more than {MAX_ARGUMENT_DEPTH} deep; is a recursion endless?"
            ));
        }
        let mut is_private = false;
        let result = self.as_callee(key.procedure, |c| {
            c.check_instance(id, &key)?;
            while let Some(wider) = c.instances[id].widened.take() {
                c.instances[id].outcome = Some(Outcome::Value(wider));
                c.check_instance(id, &key)?;
            }
            if c.instances[id].is_known_to_resize {
                c.check_instance(id, &key)?;
            }
            is_private = c.callers.last().is_some_and(|caller| caller.is_private);
            Ok(id)
        });
        if result.is_err() || is_private {
            // Its error names this call, so another call must find its own.
            self.instance_ids.remove(&key);
        }
        result
    }

    /// Runs `check` as part of instantiating `procedure` for the call being checked.
    pub fn as_callee<T>(&mut self, procedure: ProcId, check: impl FnOnce(&mut Self) -> Check<T>) -> Check<T> {
        self.callers.push(Caller { procedure, span: self.span, scope: self.scope, is_private: false });
        let result = self.deeper("instantiation", |c| c.at(c.procedures[procedure].ast.name.span, check));
        self.callers.pop();
        result
    }

    fn check_instance(&mut self, id: InstanceId, key: &InstanceKey) -> Check<()> {
        let procedure = self.procedures[key.procedure];
        self.emit_instance(id, |c| {
            c.body.is_called_in_loop = key.is_in_loop;
            c.receive_formals(key)?;
            c.finish_parameters(id);
            c.declare_outcome(id, &procedure)?;
            let Some(statements) = &procedure.ast.body else { return c.declare_extern(id, &procedure) };
            c.body.function.inline = procedure.ast.is_inline;
            c.body.function.purpose = match procedure.ast.name.symbol.as_str() {
                "_allocateElements" if procedure.is_library => Some(steeple_ir::Purpose::AllocateElements),
                "_swapArrays" if procedure.is_library => Some(steeple_ir::Purpose::SwapArrays),
                _ => None,
            };
            c.body.resizes = procedure.is_library && procedure.ast.name.symbol == "_resizeFollowers";
            c.export_if_declared(&procedure)?;

            c.declare_out_formals(key, statements)?;
            c.note_last_mentions_of_formals(&procedure, statements);
            if procedure.is_initializer() { c.initializer_body(statements) } else { c.block(statements) }
        })
    }

    /// Emits the function of an instance; `emit` declares its parameters and checks its statements.
    pub fn emit_instance(&mut self, id: InstanceId, emit: impl FnOnce(&mut Self) -> Check<()>) -> Check<()> {
        let target = self.instances[id].function;
        let (name, span) =
            (self.program.functions[target].name.clone(), self.program.sites[self.program.functions[target].site].span);
        self.program.functions[target] = self.in_new_body(&name, span, |c| {
            c.body.instance = Some(id);
            emit(c)?;
            c.finish_body(id)
        })?;
        Ok(())
    }

    pub fn receive_formals(&mut self, key: &InstanceKey) -> Check<()> {
        let procedure = self.procedures[key.procedure];
        self.scope = self.new_scope(procedure.scope);
        let formal_names = procedure.formals().iter().map(|formal| formal.name().map_or("tuple", |name| name.as_str()));
        let names = procedure.is_method().then_some("this").into_iter().chain(formal_names);
        let values = names.zip(&key.shapes).map(|(name, shape)| self.receive_argument(name, shape));
        let values = values.collect::<Check<Vec<_>>>()?;
        self.receive_captures(key.procedure, &key.shapes[values.len()..])?;
        if procedure.is_library && procedure.ast.body.is_some() {
            self.body.caller_site = Some(self.body.function.add_param("site", Type::U32));
        }
        self.bind_arguments(&procedure, values)
    }

    /// The receiver, if there is one, comes first.
    pub fn bind_arguments(&mut self, procedure: &Procedure, mut values: Vec<Value>) -> Check<()> {
        if procedure.is_method() {
            self.bind_receiver(procedure, values.remove(0))?;
        }
        procedure.formals().iter().zip(values).try_for_each(|(formal, value)| self.bind_formal(formal, value))
    }

    /// Declares the hidden parameters, which follow the arguments.
    pub fn finish_parameters(&mut self, id: InstanceId) {
        if self.instances[id].takes_site && self.body.caller_site.is_none() {
            self.body.caller_site = Some(self.body.function.add_param("site", Type::U32));
        }
        let function = &self.body.function;
        self.instances[id].argument_types = function.params.iter().map(|param| function.locals[*param].ty).collect();
        if self.instances[id].throws {
            let object = self.object_type();
            let slot = self.program.types.reference(object);
            self.body.error_exit = Some((self.body.function.add_param("error", slot), self.label()));
        }
    }

    fn declare_outcome(&mut self, id: InstanceId, procedure: &Procedure) -> Check<()> {
        let ast = procedure.ast;
        if self.instances[id].outcome.is_some() || matches!(ast.return_intent, Intent::Param | Intent::Type) {
            return Ok(());
        }
        let declared = match &ast.return_type {
            Some(declared) if crate::types::has_query(declared) => return Ok(()),
            Some(declared) => self.speculate(|c| c.type_of(declared))?,
            None if gives_values(ast) => return Ok(()),
            None => Ty::VOID,
        };
        if !declared.is_generic() && !declared.is_array() {
            self.instances[id].outcome = Some(match ast.return_intent {
                Intent::Ref if declared != Ty::VOID => Outcome::Reference(declared, Access::Mutable),
                Intent::ConstRef => Outcome::Reference(declared, Access::ReadOnly),
                _ => Outcome::Value(declared),
            });
        }
        Ok(())
    }

    fn finish_body(&mut self, id: InstanceId) -> Check<()> {
        let outcome = *self.instances[id].outcome.get_or_insert(Outcome::Value(Ty::VOID));
        let instance = &mut self.instances[id];
        instance.is_known_to_resize |= self.body.resizes && self.body.is_recursive;
        instance.resizes = self.body.resizes || instance.resizes && instance.key.is_none();
        let is_iterator = self.instances[id].is_iterator;
        let result = self.outcome_type(outcome)?;
        (self.body.function.result, self.body.function.is_iterator) = (result, is_iterator);
        if matches!(self.body.function.linkage, Linkage::Runtime | Linkage::Foreign(_)) {
            self.body.block.clear();
            return Ok(());
        }
        let returns_value = !is_iterator && outcome != Outcome::Value(Ty::VOID);
        if !self.body.diverged && returns_value {
            if self.instances[id].key.as_ref().is_some_and(|key| plainly_falls_off(self.procedures[key.procedure].ast))
                && self.body.caller_site.is_none()
            {
                return self.fail("control reaches end of function that returns a value");
            }
            self.halt(vec![steeple_ir::Piece::Literal("control reaches end of function that returns a value".into())]);
        } else if !self.body.diverged {
            self.leave(None)?;
        }
        if let Some((_, failed)) = self.body.error_exit {
            let body = std::mem::take(&mut self.body.block);
            self.emit(Stmt::Block(failed, body));
            self.emit(Stmt::Return(returns_value.then(|| Expr::zero(result))));
        }
        Ok(())
    }

    /// The value of `this` in the procedure being checked.
    pub fn this(&mut self) -> Check<Value> {
        self.identifier("this".into())
    }
}

/// A last call may be one that halts, and a `select` may cover every case.
fn plainly_falls_off(function: &'static ast::Function) -> bool {
    fn falls(statements: &[ast::Stmt]) -> bool {
        statements.last().is_none_or(|last| match &last.kind {
            StmtKind::If { then, otherwise, .. } => falls(then) || falls(otherwise.as_deref().unwrap_or_default()),
            StmtKind::Block(body) => falls(body),
            StmtKind::Assign { .. } | StmtKind::Variables(_) => true,
            StmtKind::Loop { header, .. } => {
                header.kind != ast::LoopKind::ForParam
                    && !matches!(header.iterand.kind, ast::ExprKind::Range { high: None, .. })
            }
            _ => false,
        })
    }
    let body = function.body.as_deref().unwrap_or_default();
    falls(body) && crate::names::mentions(body).iter().all(|mention| mention.name != "halt")
}

/// Whether any `return` or `yield` of the procedure itself has an operand.
fn gives_values(function: &'static ast::Function) -> bool {
    let mut walker = Walker::default();
    walker.function(function);
    let mut own = walker.statements.iter().filter(|(_, is_deferred)| !is_deferred);
    own.any(|(stmt, _)| matches!(stmt.kind, StmtKind::Return(Some(_)) | StmtKind::Yield(_)))
}

//! Split initialisation: a declaration with no value, which later assignments give on every path.

use steeple_ir::{Local, Stmt, Type};
use steeple_syntax::ast::{self, ExprKind, Pattern, StmtKind, Storage};
use steeple_syntax::{Span, Symbol};

use crate::body::Cleanup;
use crate::checker::{Check, Checker};
use crate::names::{Binding, ScopeId, VariableState, VariableSyntax, mentions, mentions_in_expr};
use crate::types::Ty;
use crate::value::{Access, Operand, Value};

#[derive(Clone)]
pub struct SplitVariable {
    name: ast::Name,
    syntax: VariableSyntax,
    declared: Value,
    scope: ScopeId,
    /// The frame that drops it.
    depth: usize,
    /// Its type is set by the first initialisation.
    local: Local,
}

enum Search {
    /// These assignments initialise it on every path that goes on.
    Initialised(Vec<Span>),
    Unmentioned,
    Used,
}

/// The variable sought, and the arguments among its mentions that are passed to `out` formals.
#[derive(Clone, Copy)]
struct Sought<'a> {
    name: Symbol,
    out_arguments: &'a [Span],
}

fn search(sought: Sought, statements: &'static [ast::Stmt]) -> Search {
    let name = sought.name;
    let is_in = |expr| mentions_in_expr(expr).iter().any(|mention| mention.name == name);
    for stmt in statements {
        let found = match &stmt.kind {
            StmtKind::Assign { op, target, value }
                if op == "=" && target.kind == ExprKind::Ident(name) && !is_in(value) =>
            {
                Search::Initialised(vec![stmt.span])
            }
            StmtKind::Block(body)
            | StmtKind::Sync(body)
            | StmtKind::Local { body, .. }
            | StmtKind::Serial { body, .. } => search(sought, body),
            StmtKind::Try { body, catches, .. } if catches.iter().all(|clause| leaves(&clause.body)) => {
                search(sought, body)
            }
            StmtKind::If { condition: ast::Condition::Expr(condition), then, otherwise } if !is_in(condition) => {
                search_branches(sought, [&then[..], otherwise.as_deref().unwrap_or_default()].into_iter())
            }
            StmtKind::Select { subject, cases, otherwise } if !is_in(subject) => search_branches(
                sought,
                cases.iter().map(|case| &case.body[..]).chain([otherwise.as_deref().unwrap_or_default()]),
            ),
            StmtKind::Function(_) => Search::Unmentioned,
            _ => {
                let spans: Vec<Span> =
                    mentions(std::slice::from_ref(stmt)).iter().filter(|m| m.name == name).map(|m| m.span).collect();
                match &spans[..] {
                    [] => Search::Unmentioned,
                    [only] if outer_call(stmt).is_some() && sought.out_arguments.contains(only) => {
                        Search::Initialised(spans)
                    }
                    _ => Search::Used,
                }
            }
        };
        if !matches!(found, Search::Unmentioned) {
            return found;
        }
    }
    Search::Unmentioned
}

fn search_branches(sought: Sought, branches: impl Iterator<Item = &'static [ast::Stmt]>) -> Search {
    let (mut spans, mut is_skipped) = (Vec::new(), false);
    for branch in branches {
        match search(sought, branch) {
            Search::Initialised(more) => spans.extend(more),
            Search::Unmentioned => is_skipped |= !leaves(branch),
            Search::Used => return Search::Used,
        }
    }
    match (spans.is_empty(), is_skipped) {
        (true, _) => Search::Unmentioned,
        (false, false) => Search::Initialised(spans),
        (false, true) => Search::Used,
    }
}

/// The call that a statement is sure to make, by name.
fn outer_call(stmt: &'static ast::Stmt) -> Option<(Symbol, &'static [ast::Arg])> {
    let expr = match &stmt.kind {
        StmtKind::Expr(expr) | StmtKind::Assign { value: expr, .. } => expr,
        StmtKind::Variables(group) => group.declarators.first()?.init.as_ref()?,
        _ => return None,
    };
    let ExprKind::Call { callee, args, .. } = &expr.kind else { return None };
    if let ExprKind::Ident(name) = callee.kind { Some((name, args)) } else { None }
}

/// Whether the statements plainly never reach their end.
pub fn leaves(statements: &[ast::Stmt]) -> bool {
    let is_halt = |expr: &ast::Expr| matches!(&expr.kind, ExprKind::Call { callee, .. } if matches!(callee.kind, ExprKind::Ident(name) if name == "halt" || name == "compilerError"));
    statements.last().is_some_and(|last| match &last.kind {
        StmtKind::Expr(expr) => is_halt(expr),
        other => matches!(other, StmtKind::Return(_) | StmtKind::Throw(_)),
    })
}

impl Checker<'_> {
    /// Declares the variable without a value, if later assignments will initialise it and that could be told.
    pub fn defer_initialisation(&mut self, syntax: VariableSyntax, rest: &'static [ast::Stmt]) -> Check<bool> {
        let (Pattern::Name(name), None) = (syntax.pattern, &syntax.group.locale) else { return Ok(false) };
        let ty = syntax.ty.map_or(Ok(Ty::ANY), |ty| self.speculate(|c| c.type_of(ty)))?;
        let is_plain = !ty.is_generic()
            && (ty.is_array() && syntax.storage == Storage::Var || ty.aggregate().is_none() && self.is_plain(ty)?);
        if is_plain && syntax.storage == Storage::Var {
            return Ok(false);
        }
        let out_arguments = &self.out_arguments(name.symbol, rest)?;
        let Search::Initialised(spans) = search(Sought { name: name.symbol, out_arguments }, rest) else {
            return Ok(false);
        };
        let declared = syntax.ty.map_or(Ok(ty.into()), |ty| self.type_expr(ty))?;
        let local = self.declare(&name.symbol, Type::VOID, None);
        let variable = SplitVariable {
            name: *name,
            syntax,
            declared,
            scope: self.scope,
            depth: self.body.frames.len() - 1,
            local,
        };
        self.body.split_variables.extend(spans.into_iter().map(|span| (span, variable.clone())));
        if self.module_variable_id(*name).is_none() {
            self.define(*name, Binding::Uninitialised, false)?;
        }
        Ok(true)
    }

    fn out_arguments(&mut self, name: Symbol, rest: &'static [ast::Stmt]) -> Check<Vec<Span>> {
        let is_mention = |stmt: &ast::Stmt| self.sources.text(stmt.span).contains(name.as_str());
        let mut walker = crate::names::Walker::default();
        walker.body(rest.iter().position(is_mention).map_or(&[], |first| &rest[first..=first]));
        let mut spans = Vec::new();
        for (callee, args) in walker.statements.into_iter().filter_map(|(stmt, _)| outer_call(stmt)) {
            for (at, arg) in args.iter().enumerate().filter(|(_, arg)| arg.value.kind == ExprKind::Ident(name)) {
                let overloads = self.lookup(self.scope, callee)?.procedures;
                let is_out = |formals| {
                    crate::calls::formal_for(formals, at, arg).is_some_and(|formal| {
                        formal.intent == ast::Intent::Out
                            && !formal.ty.as_ref().is_some_and(|ty| matches!(ty.kind, ExprKind::Loop { .. }))
                    })
                };
                if !overloads.is_empty()
                    && overloads.iter().all(|overload| is_out(self.procedures[overload.procedure].formals()))
                {
                    spans.push(arg.value.span);
                }
            }
        }
        Ok(spans)
    }

    /// Handles the assignment or `out` argument at `span` if it initialises a variable.
    pub fn split_initialise(&mut self, span: Span, init: impl FnOnce(&mut Self) -> Check<Value>) -> Check<bool> {
        let Some(SplitVariable { name, syntax, declared, scope, depth, local }) =
            self.body.split_variables.get(&span).cloned()
        else {
            return Ok(false);
        };
        let value = init(self)?;
        let variable = match syntax.storage {
            Storage::Param | Storage::Type => self.static_value(syntax, Some(value))?,
            Storage::Ref | Storage::ConstRef => {
                let target = self.operand(value)?;
                let address = self.address_of(&target);
                let pointer = self.set_split_storage(name, scope, local, address)?.load();
                let reference = Operand::at(self.deref(pointer), target.ty, target.access);
                if syntax.storage == Storage::Ref { reference } else { reference.read_only() }.into()
            }
            Storage::Var | Storage::Const => {
                let owned = self.own_as(value, &declared)?;
                let place = self.set_split_storage(name, scope, local, owned.expr)?;
                let code = self.drop_code(place.clone(), owned.ty)?;
                if let Some(frame) = self.body.frames.get_mut(depth) {
                    frame.cleanups.push(Cleanup::Code { owner: Some(local), code });
                }
                Operand::at(
                    place,
                    owned.ty,
                    if syntax.storage == Storage::Var { Access::Mutable } else { Access::Frozen },
                )
                .into()
            }
        };
        match self.within(scope, |c| c.module_variable_id(name)) {
            Some(id) => self.variables[id].state = VariableState::Known(variable),
            None => self.bind_in(scope, name.symbol, variable),
        }
        Ok(true)
    }

    fn set_split_storage(
        &mut self,
        name: ast::Name,
        scope: ScopeId,
        local: Local,
        bits: steeple_ir::Expr,
    ) -> Check<steeple_ir::Place> {
        if ![Type::VOID, bits.ty].contains(&self.body.function.locals[local].ty) {
            return self.fail(format!("the branches initialize '{}' with different types", name.symbol));
        }
        self.body.function.locals[local].ty = bits.ty;
        let place = match self.within(scope, |c| c.module_variable_id(name)) {
            Some(id) => self.global_of(id, bits.ty, false),
            None => self.local(local),
        };
        self.emit(Stmt::Assign(place.clone(), bits));
        Ok(place)
    }
}

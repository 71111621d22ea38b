//! Split initialisation: a declaration with no value, which later assignments give on every path.

use steeple_ir::{Local, Stmt, Type};
use steeple_syntax::ast::{self, ExprKind, Pattern, StmtKind, Storage};
use steeple_syntax::{Span, Symbol};

use crate::body::{Cleanup, FrameKind};
use crate::checker::{Check, Checker};
use crate::names::{Binding, ScopeId, VariableState, VariableSyntax, Walker, mentions};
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
    /// These assignments and `out` arguments initialise it on every path that goes on.
    Initialised(Vec<Span>),
    Unmentioned,
    Used,
}

#[derive(Clone, Copy)]
struct Sought {
    name: Symbol,
    /// It could be default-initialised instead.
    has_type: bool,
    /// An `out` formal, which every `return` uses.
    is_out: bool,
}

/// The blocks of which a statement runs exactly one.
pub fn branches(stmt: &ast::Stmt) -> Vec<&[ast::Stmt]> {
    match &stmt.kind {
        StmtKind::Block(body) | StmtKind::Sync(body) | StmtKind::Local { body, .. } | StmtKind::Serial { body, .. } => {
            vec![body]
        }
        StmtKind::Try { body, catches, .. } if catches.iter().all(|clause| leaves(&clause.body)) => vec![body],
        StmtKind::If { then, otherwise, .. } => vec![then, otherwise.as_deref().unwrap_or_default()],
        StmtKind::Select { cases, otherwise, .. } => {
            cases.iter().map(|case| &case.body[..]).chain([otherwise.as_deref().unwrap_or_default()]).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether the statements plainly never reach their end.
pub fn leaves(statements: &[ast::Stmt]) -> bool {
    let is_halt =
        |callee: &ast::Expr| matches!(callee.kind, ExprKind::Ident(name) if name == "halt" || name == "compilerError");
    statements.last().is_some_and(|last| match &last.kind {
        StmtKind::Expr(ast::Expr { kind: ExprKind::Call { callee, .. }, .. }) => is_halt(callee),
        other => matches!(other, StmtKind::Return(_) | StmtKind::Throw(_)),
    })
}

/// The call that a statement is sure to make, by name.
fn outer_call(stmt: &'static ast::Stmt) -> Option<(Symbol, &'static [ast::Arg])> {
    let mut expr = match &stmt.kind {
        StmtKind::Expr(expr) | StmtKind::Assign { value: expr, .. } => expr,
        StmtKind::Variables(group) => group.declarators.first()?.init.as_ref()?,
        _ => return None,
    };
    if let ExprKind::Try { value, .. } = &expr.kind {
        expr = value;
    }
    let ExprKind::Call { callee, args, .. } = &expr.kind else { return None };
    match callee.kind {
        ExprKind::Ident(name) | ExprKind::Member(_, ast::Name { symbol: name, .. }) => Some((name, args)),
        _ => None,
    }
}

impl Checker<'_> {
    fn search(&mut self, sought: Sought, statements: &'static [ast::Stmt]) -> Search {
        let declares = |stmt: &'static ast::Stmt| match &stmt.kind {
            StmtKind::Variables(group) => {
                VariableSyntax::all(group).iter().flat_map(|v| v.names()).any(|name| name.symbol == sought.name)
            }
            _ => false,
        };
        let mut visible = statements.iter().take_while(|stmt| !declares(stmt));
        visible
            .find_map(|stmt| {
                Some(self.search_statement(sought, stmt)).filter(|found| !matches!(found, Search::Unmentioned))
            })
            .unwrap_or(Search::Unmentioned)
    }

    fn search_statement(&mut self, sought: Sought, stmt: &'static ast::Stmt) -> Search {
        let mut walker = Walker::default();
        walker.body(std::slice::from_ref(stmt));
        let spans: Vec<Span> =
            walker.mentions.iter().filter(|mention| mention.name == sought.name).map(|mention| mention.span).collect();
        let returns = sought.is_out
            && walker
                .statements
                .iter()
                .any(|(stmt, is_deferred)| matches!(stmt.kind, StmtKind::Return(_)) && !is_deferred);
        let all = branches(stmt);
        let is_in_branch = |span: &Span| {
            all.iter().copied().flatten().any(|stmt| stmt.span.start <= span.start && span.end <= stmt.span.end)
        };
        match (&stmt.kind, &spans[..]) {
            (_, []) if !returns => Search::Unmentioned,
            (StmtKind::Function(_), _) if !sought.has_type => Search::Unmentioned,
            (StmtKind::Assign { op, target, .. }, [only]) if op == "=" && target.span == *only => {
                Search::Initialised(vec![stmt.span])
            }
            (_, [only]) if self.is_out_argument(stmt, *only) => Search::Initialised(spans),
            _ if all.is_empty() || !spans.iter().all(is_in_branch) => Search::Used,
            _ => {
                let live = self.taken_branch(stmt).map_or(&all[..], |taken| &all[taken..=taken]);
                self.search_branches(sought, live)
            }
        }
    }

    fn search_branches(&mut self, sought: Sought, branches: &[&'static [ast::Stmt]]) -> Search {
        let (mut spans, mut is_skipped) = (Vec::new(), false);
        for branch in branches {
            match self.search(sought, branch) {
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

    /// Which of its `branches` a later statement takes, if params that are known already decide it.
    pub fn taken_branch(&mut self, stmt: &'static ast::Stmt) -> Option<usize> {
        let mut known = |condition: &dyn Fn(&mut Self) -> Check<Value>| {
            self.speculate(|c| c.condition_from(condition)).ok()?.param_int()
        };
        match &stmt.kind {
            StmtKind::If { condition: ast::Condition::Expr(condition), .. } => {
                Some((known(&|c| c.expr(condition))? == 0).into())
            }
            StmtKind::Select { subject, cases, .. } => {
                for (at, value) in
                    cases.iter().enumerate().flat_map(|(at, case)| case.values.iter().map(move |value| (at, value)))
                {
                    if known(&|c| c.binary_expr("==".into(), subject, value))? != 0 {
                        return Some(at);
                    }
                }
                Some(cases.len())
            }
            _ => None,
        }
    }

    fn is_out_argument(&self, stmt: &'static ast::Stmt, mention: Span) -> bool {
        let Some((callee, args)) = outer_call(stmt) else { return false };
        let Some(at) = args.iter().position(|arg| arg.value.span == mention) else { return false };
        let is_out = |formal: &ast::Formal| {
            formal.intent == ast::Intent::Out
                && !formal.ty.as_ref().is_some_and(|ty| matches!(ty.kind, ExprKind::Loop { .. }))
        };
        let overloads = self.users_named(callee);
        let mut formals =
            overloads.filter_map(|overload| crate::calls::formal_for(overload.formals(), at, &args[at])).peekable();
        self.mutators.contains_key(&callee) && formals.peek().is_some() && formals.all(is_out)
    }

    /// Declares the variable without a value, if later assignments will initialise it and that could be told.
    pub fn defer_initialisation(
        &mut self,
        syntax: VariableSyntax,
        rest: &'static [ast::Stmt],
        is_out: bool,
    ) -> Check<bool> {
        let (Pattern::Name(name), None) = (syntax.pattern, &syntax.group.locale) else { return Ok(false) };
        let ty = syntax.ty.map_or(Ok(Ty::ANY), |ty| self.speculate(|c| c.type_of(ty)))?;
        let has_type = !ty.is_generic() && syntax.storage == Storage::Var && ty.class().is_none_or(|_| ty.is_nilable());
        if has_type && (ty.is_array() || ty.aggregate().is_none() && self.is_plain(ty)?) {
            return Ok(false);
        }
        // A procedure may use a module's variable before the assignment.
        if let (true, Some(module)) = (has_type && self.is_module_scope(self.scope), self.module_of(self.scope))
            && mentions(self.modules[module].statements)
                .iter()
                .any(|mention| mention.name == name.symbol && mention.is_deferred)
            && self.speculate(|c| c.default_value(&ty.into())).is_ok()
        {
            return Ok(false);
        }
        let Search::Initialised(spans) = self.search(Sought { name: name.symbol, has_type, is_out }, rest) else {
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
            if !is_out {
                self.note_last_mention(name.symbol, local, rest);
            }
        }
        Ok(true)
    }

    /// Handles the assignment or `out` argument at `span` if it initialises a variable.
    pub fn split_initialise(&mut self, span: Span, init: impl FnOnce(&mut Self) -> Check<Value>) -> Check<bool> {
        let Some(SplitVariable { name, syntax, declared, scope, local, depth }) =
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
                let place = self.set_split_storage(name, scope, local, owned.expr.clone())?;
                self.body.depths.insert(local, depth + 1);
                self.require_lasting(
                    &Operand::at(place.clone(), owned.ty, Access::Mutable).into(),
                    &owned.clone().into(),
                )?;
                let code = self.drop_code(place.clone(), owned.ty)?;
                self.on_exit_of_split_variable(Cleanup::Code { owner: Some(local), code });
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

    /// Inside a `try`, the variable belongs to it until its body ends, since the handlers must find it uninitialised.
    pub(super) fn on_exit_of_split_variable(&mut self, cleanup: Cleanup) {
        let mut variables = self.body.split_variables.values();
        let depth =
            variables.find(|variable| Some(variable.local) == cleanup.owner()).map_or(0, |variable| variable.depth);
        let frames = self.body.frames.get_mut(depth..).unwrap_or_default();
        let holder = frames.iter().rposition(|frame| matches!(frame.kind, FrameKind::Try { .. })).unwrap_or(0);
        if let Some(frame) = frames.get_mut(holder) {
            frame.cleanups.push(cleanup);
        }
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

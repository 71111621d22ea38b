//! Enters a block's procedures, types and uses into its scope before any statement is checked.
//! A module's variables are entered too, and checked when first needed.

use steeple_syntax::ast::{self, FunctionKind, Pattern, StmtKind, Storage, Visibility};
use steeple_syntax::{Span, Symbol};

use super::{Binding, Entry, ScopeId, ScopeKind};
use crate::calls::{ProcId, Procedure};
use crate::checker::{Check, Checker};
use crate::objects::AggregateId;
use crate::value::Value;

index_vec::define_index_type! { pub struct VariableId = u32; }

/// One declarator, with the type and initialiser that it shares with those after it.
#[derive(Clone, Copy)]
pub struct VariableSyntax {
    pub storage: Storage,
    pub pattern: &'static Pattern,
    pub ty: Option<&'static ast::Expr>,
    pub init: Option<&'static ast::Expr>,
    pub group: &'static ast::Variables,
    /// How many declarators later the type and initialiser are written.
    pub borrowed_from: usize,
}

pub struct ModuleVariable {
    pub name: ast::Name,
    pub syntax: VariableSyntax,
    pub scope: ScopeId,
    pub is_private: bool,
    pub state: VariableState,
    pub global: Option<steeple_ir::GlobalId>,
}

#[derive(Clone)]
pub enum VariableState {
    Unchecked,
    Checking,
    Known(Value),
}

pub fn names_in(pattern: &Pattern) -> Vec<ast::Name> {
    match pattern {
        Pattern::Name(name) if name.symbol == "_" => Vec::new(),
        Pattern::Name(name) => vec![*name],
        Pattern::Tuple(members, _) => members.iter().flat_map(names_in).collect(),
    }
}

impl VariableSyntax {
    pub fn all(group: &'static ast::Variables) -> Vec<VariableSyntax> {
        let declarators = &group.declarators;
        let each = declarators.iter().enumerate().map(|(at, declarator)| {
            let borrowed_from = declarators[at..].iter().position(|d| d.ty.is_some() || d.init.is_some()).unwrap_or(0);
            let source = &declarators[at + borrowed_from];
            let (ty, init) = (source.ty.as_ref(), source.init.as_ref());
            VariableSyntax { storage: group.storage, pattern: &declarator.pattern, ty, init, group, borrowed_from }
        });
        each.collect()
    }

    pub fn names(&self) -> Vec<ast::Name> {
        names_in(self.pattern)
    }

    /// One for each name of `var (a, b): T = e`, with its parts of the type and the initialiser.
    pub fn ungrouped(self) -> Vec<VariableSyntax> {
        let Pattern::Tuple(patterns, span) = self.pattern else { return vec![self] };
        let part = |whole: &'static ast::Expr, at: usize| match &whole.kind {
            ast::ExprKind::Tuple(members) if members.len() == patterns.len() => &members[at],
            _ => {
                let index =
                    ast::Arg { name: None, value: ast::Expr { kind: ast::ExprKind::Int(at as u64), span: *span } };
                let kind = ast::ExprKind::Call { callee: Box::new(whole.clone()), args: vec![index], square: false };
                Box::leak(Box::new(ast::Expr { kind, span: whole.span }))
            }
        };
        let members = patterns.iter().enumerate().map(|(at, pattern)| VariableSyntax {
            pattern,
            ty: self.ty.map(|ty| part(ty, at)),
            init: self.init.map(|init| part(init, at)),
            ..self
        });
        members.flat_map(VariableSyntax::ungrouped).collect()
    }

    pub fn span(&self) -> Span {
        match self.pattern {
            Pattern::Name(name) => name.span,
            Pattern::Tuple(_, span) => *span,
        }
    }
}

impl Checker<'_> {
    pub fn declare_all(&mut self, statements: &'static [ast::Stmt]) -> Check<()> {
        statements.iter().try_for_each(|stmt| self.at(stmt.span, |c| c.declare_one(stmt)))?;
        self.declare_foreign(statements)
    }

    pub fn is_module_scope(&self, scope: ScopeId) -> bool {
        matches!(self.scopes[scope].kind, ScopeKind::Module(_))
    }

    fn declare_one(&mut self, stmt: &'static ast::Stmt) -> Check<()> {
        let (scope, is_private) = (self.scope, stmt.visibility == Visibility::Private);
        self.declare_notices(stmt);
        let (name, binding) = match &stmt.kind {
            StmtKind::Use(_) | StmtKind::Import(_) => {
                self.scopes[scope].pending_uses.push(stmt);
                return Ok(());
            }
            StmtKind::Function(function) => return self.declare_procedure(function, stmt, None).map(drop),
            StmtKind::Aggregate(aggregate) => {
                (aggregate.name, Binding::Aggregate(self.declare_aggregate(aggregate, stmt)?))
            }
            StmtKind::Enum(declared) => {
                self.require_distinct(declared.constants.iter().map(|(name, _)| *name))?;
                (declared.name, Binding::Value(self.declare_enum(declared).into()))
            }
            StmtKind::Interface(interface) => {
                (interface.name, Binding::Value(self.declare_interface(interface)?.into()))
            }
            StmtKind::Implements { interface, args } => {
                self.implementations.push(crate::types::Implementation { interface: *interface, args, scope });
                return Ok(());
            }
            StmtKind::Module(module) => (module.name, self.submodule(module.name, &module.body, module.is_prototype)?),
            StmtKind::Include { name, is_prototype } => {
                let statements = self.included_module(*name)?;
                (*name, self.submodule(*name, statements, *is_prototype)?)
            }
            StmtKind::Variables(group) if self.is_module_scope(scope) => {
                for syntax in VariableSyntax::all(group) {
                    for name in syntax.names() {
                        let id = self.variables.push(ModuleVariable {
                            name,
                            syntax,
                            scope,
                            is_private,
                            state: VariableState::Unchecked,
                            global: None,
                        });
                        self.define(name, Binding::Variable(id), is_private)?;
                    }
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        self.define(name, binding, is_private)
    }

    fn submodule(&mut self, name: ast::Name, statements: &'static [ast::Stmt], is_prototype: bool) -> Check<Binding> {
        let module = self.declare_module(name, statements, !is_prototype, self.scope)?;
        Ok(Binding::Value(Value::Module(self.modules[module].scope)))
    }

    pub fn define(&mut self, name: ast::Name, binding: Binding, is_private: bool) -> Check<()> {
        match self.scopes[self.scope].names.insert(name.symbol, Entry { binding, is_private }) {
            None | Some(Entry { binding: Binding::Uninitialised, .. }) => Ok(()),
            Some(_) => self.at(name.span, |c| c.fail(format!("symbol {} is multiply defined", name.symbol))),
        }
    }

    /// A procedure that no name refers to.
    pub fn new_procedure(&mut self, ast: &'static ast::Function, owner: Option<AggregateId>) -> ProcId {
        let is_library = self.is_library(ast.name.span);
        self.procedures.push(Procedure {
            ast,
            scope: self.scope,
            owner,
            is_private: false,
            is_library,
            is_last_resort: false,
            receiver: None,
        })
    }

    pub fn declare_procedure(
        &mut self,
        ast: &'static ast::Function,
        stmt: &ast::Stmt,
        owner: Option<AggregateId>,
    ) -> Check<ProcId> {
        let id = self.new_procedure(ast, owner);
        let is_private = stmt.visibility == Visibility::Private;
        self.procedures[id].is_last_resort = stmt.pragmas.iter().any(|pragma| pragma == "last resort");
        if !self.procedures[id].is_library {
            self.check_procedure_declaration(ast, owner.is_some())?;
            self.user_procedures.entry(ast.name.symbol).or_default().push(id);
        }
        let name: Symbol = ast.name.symbol;
        if ast.this_intent == ast::Intent::Ref || ast.formals.iter().flatten().any(crate::calls::is_changed) {
            self.mutators.entry(name).or_default().push(id);
        }
        if ast.kind == FunctionKind::Operator || ast.receiver.is_some() {
            if owner.is_some() || self.is_module_scope(self.scope) {
                self.travelling.entry(name).or_default().push(id);
            } else {
                self.scopes[self.scope].methods.push(id);
            }
        } else if owner.is_none() {
            self.procedures[id].is_private = is_private;
            match self.scopes[self.scope].names.get_mut(&name) {
                Some(Entry { binding: Binding::Procedures(overloads), is_private: all_private }) => {
                    overloads.push(id);
                    *all_private &= is_private;
                }
                _ => self.define(ast.name, Binding::Procedures(vec![id]), is_private)?,
            }
        }
        Ok(id)
    }
}

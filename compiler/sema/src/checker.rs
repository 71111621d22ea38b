//! The checker's state, and how it reports errors.
//!
//! Syntax trees and types are leaked: a process checks one program, and `'static` keeps every handle `Copy`.

use std::rc::Rc;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;
use steeple_ir::{Expr, FunctionId, Program, Site, SiteId, Type};
use steeple_syntax::{Diagnostic, FileId, Note, SourceMap, Span, Symbol};

use crate::body::Body;
use crate::calls::{Instance, InstanceId, InstanceKey, ProcId, Procedure};
use crate::names::{Module, ModuleId, ModuleVariable, Scope, ScopeId, VariableId};
use crate::objects::{Aggregate, AggregateId, Dispatcher, Layout, Traits};
use crate::types::{Applied, Enum, EnumId, Implementation, Ty};
use crate::{ModuleLoader, Options};

pub type Check<T> = Result<T, Box<Diagnostic>>;

pub struct Checker<'a> {
    pub sources: &'a mut SourceMap,
    pub loader: &'a mut dyn ModuleLoader,
    pub options: &'a Options,
    pub program: Program,
    /// Warnings, and errors before the last.
    pub diagnostics: Vec<Diagnostic>,
    /// How many statements have been skipped for their errors.
    pub recoveries: usize,
    /// How many enclosing checks want only an answer, so that an error may be no fault.
    pub speculations: usize,
    /// By the name in the declaration that each is about.
    pub notices: FxHashMap<Span, crate::names::Notice>,

    pub scopes: IndexVec<ScopeId, Scope>,
    pub modules: IndexVec<ModuleId, Module>,
    pub top_modules: FxHashMap<Symbol, ModuleId>,
    pub loaded_files: FxHashMap<FileId, Vec<ModuleId>>,
    /// The scope of each module that has `extern` blocks, and that of the names which they declare.
    pub foreign_scopes: Vec<(ScopeId, ScopeId)>,
    pub variables: IndexVec<VariableId, ModuleVariable>,
    pub procedures: IndexVec<ProcId, Procedure>,
    /// Operators and secondary methods of module scopes, which are found wherever their operands go.
    pub travelling: FxHashMap<Symbol, Vec<ProcId>>,
    /// The procedures that may change an argument or their receiver, by name.
    pub mutators: FxHashMap<Symbol, Vec<ProcId>>,
    /// The procedures outside the library, by name.
    pub user_procedures: FxHashMap<Symbol, Vec<ProcId>>,
    pub aggregates: IndexVec<AggregateId, Aggregate>,
    pub enums: IndexVec<EnumId, Enum>,

    pub instances: IndexVec<InstanceId, Instance>,
    pub instance_ids: FxHashMap<InstanceKey, Check<InstanceId>>,
    pub constructed_types: FxHashMap<InstanceKey, Applied>,
    pub layouts: FxHashMap<Applied, Rc<Layout>>,
    pub lowered: FxHashMap<Ty, Type>,
    pub drop_functions: FxHashMap<Ty, FunctionId>,
    /// Drop functions are written last, since a type may be dropped while its fields are being resolved.
    pub unwritten_drops: Vec<(Ty, Span)>,
    pub traits: FxHashMap<Ty, Traits>,
    /// The classes that have instances; the position is the class id.
    pub classes: Vec<Applied>,
    /// The procedures that are used as values, with their signatures; a value is its position, from 1.
    pub procedure_values: Vec<(ProcId, Ty)>,
    pub dispatchers: Vec<Dispatcher>,
    pub interfaces: FxHashMap<Symbol, (&'static steeple_syntax::ast::Interface, ScopeId)>,
    pub implementations: Vec<Implementation>,
    /// The run-time configs, numbered as the runtime knows them.
    pub configs: Vec<VariableId>,
    pub statics: Vec<crate::stmts::StaticVariable>,
    sites: FxHashMap<(FileId, u32), SiteId>,

    /// The function being emitted.
    pub body: Body,
    pub body_count: u32,
    pub scope: ScopeId,
    pub callers: Vec<Caller>,
    depth: usize,
    /// Why a recursion was stopped. Nothing more is checked until that is reported, since each level that tried
    /// something else instead would double the work.
    pub endless: Option<Diagnostic>,
    /// The address of a variable near the bottom of the stack.
    stack_base: usize,
    /// How many iterations of param loops have been checked.
    pub unrolled: usize,
    /// The code being checked, and the innermost such code outside the library.
    pub span: Span,
    pub user_span: Span,
}

/// A call whose procedure is being instantiated.
pub struct Caller {
    pub procedure: ProcId,
    pub span: Span,
    pub scope: ScopeId,
    /// The instance uses a procedure that only its callers can see, so no other call may share it.
    pub is_private: bool,
}

use crate::limits::{MAX_DEPTH, MAX_STACK_BYTES};

/// Holds the public names of every internal module.
pub const PRELUDE: ScopeId = ScopeId::from_raw_unchecked(0);

impl<'a> Checker<'a> {
    pub fn new(sources: &'a mut SourceMap, loader: &'a mut dyn ModuleLoader, options: &'a Options) -> Self {
        Checker {
            sources,
            loader,
            options,
            program: Program::default(),
            diagnostics: Vec::new(),
            recoveries: 0,
            speculations: 0,
            notices: FxHashMap::default(),
            interfaces: FxHashMap::default(),
            scopes: IndexVec::from_iter([Scope::default()]),
            modules: IndexVec::new(),
            top_modules: FxHashMap::default(),
            loaded_files: FxHashMap::default(),
            foreign_scopes: Vec::new(),
            variables: IndexVec::new(),
            procedures: IndexVec::new(),
            travelling: FxHashMap::default(),
            mutators: FxHashMap::default(),
            user_procedures: Default::default(),
            aggregates: IndexVec::new(),
            enums: IndexVec::new(),
            instances: IndexVec::new(),
            instance_ids: FxHashMap::default(),
            constructed_types: FxHashMap::default(),
            layouts: FxHashMap::default(),
            lowered: FxHashMap::default(),
            drop_functions: FxHashMap::default(),
            unwritten_drops: Vec::new(),
            traits: FxHashMap::default(),
            classes: Vec::new(),
            procedure_values: Vec::new(),
            dispatchers: Vec::new(),
            implementations: Vec::new(),
            configs: Vec::new(),
            statics: Vec::new(),
            sites: FxHashMap::default(),
            body: Body::new(0, "main", SiteId::from_raw(0)),
            body_count: 1,
            scope: PRELUDE,
            callers: Vec::new(),
            depth: 0,
            endless: None,
            stack_base: stack_position(),
            unrolled: 0,
            span: Span::default(),
            user_span: Span::default(),
        }
    }

    pub fn is_library(&self, span: Span) -> bool {
        self.sources.file(span.file).is_library
    }

    /// Runs `check` with errors and halts attributed to `span`.
    pub fn at<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (self.span, self.user_span);
        self.span = span;
        if !self.is_library(span) {
            self.user_span = span;
            steeple_syntax::whereabouts::mark(span);
        }
        let result = check(self);
        (self.span, self.user_span) = saved;
        result
    }

    /// Bounds a recursion that a wrong program could make endless; `what` is singular.
    pub fn deeper<T>(&mut self, what: &str, check: impl FnOnce(&mut Self) -> Check<T>) -> Check<T> {
        if self.depth >= MAX_DEPTH && self.endless.is_none() {
            self.endless =
                Some(self.diagnostic(format!("{what} is nested more than {MAX_DEPTH} deep; is a recursion endless?")));
        }
        if let Some(error) = &self.endless {
            return Err(Box::new(error.clone()));
        }
        self.depth += 1;
        let result = check(self);
        self.depth -= 1;
        result
    }

    /// Stops any recursion that `deeper` does not bound. Every one passes through an expression or a call.
    pub fn require_stack(&mut self) -> Check<()> {
        if self.stack_base.abs_diff(stack_position()) > MAX_STACK_BYTES && self.endless.is_none() {
            self.endless = Some(self.diagnostic("this is defined in terms of itself, or nested too deeply"));
        }
        self.endless.clone().map_or(Ok(()), |error| Err(Box::new(error)))
    }

    pub fn diagnostic(&self, message: impl Into<String>) -> Diagnostic {
        let mut diagnostic = Diagnostic::error(self.user_span, message);
        if self.span != self.user_span {
            diagnostic.chain.push(Note { span: Some(self.span), message: "raised here, in the library".into() });
        }
        let callers =
            self.callers.iter().rev().filter(|caller| {
                ![self.user_span, self.procedures[caller.procedure].ast.name.span].contains(&caller.span)
            });
        diagnostic.chain.extend(callers.take(12).map(|caller| Note {
            span: Some(caller.span),
            message: format!("in '{}', called here", self.procedures[caller.procedure].ast.name.symbol),
        }));
        diagnostic
    }

    pub fn fail<T>(&self, message: impl Into<String>) -> Check<T> {
        Err(Box::new(self.diagnostic(message)))
    }

    /// For valid Chapel that is not implemented; `what` is plural.
    pub fn unsupported<T>(&self, what: impl std::fmt::Display) -> Check<T> {
        self.fail(format!("{what} are not supported yet"))
    }

    pub fn site_of(&mut self, span: Span) -> SiteId {
        let line = self.sources.line(span);
        let file = self.sources.file(span.file);
        *self.sites.entry((span.file, line)).or_insert_with(|| {
            self.program.sites.push(Site { file: file.name.clone(), line, span, in_library: file.is_library })
        })
    }

    /// The site that a halt here names: the user's line, which library code gets from its caller.
    pub fn site(&mut self) -> Expr {
        match self.body.caller_site {
            Some(local) => self.local(local).load(),
            None => Expr::site(self.site_of(self.user_span)),
        }
    }
}

fn stack_position() -> usize {
    let marker = 0u8;
    (&raw const marker).addr()
}

pub fn leak<T>(items: Vec<T>) -> &'static [T] {
    Vec::leak(items)
}

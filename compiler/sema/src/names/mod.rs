//! Scopes, modules, and what names mean.

mod declare;
mod lookup;
mod mentions;
mod modules;
mod notices;
mod uses;

use std::mem::replace;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use steeple_syntax::Symbol;

pub use declare::{ModuleVariable, VariableId, VariableState, VariableSyntax, names_in};
pub use lookup::Candidate;
pub use mentions::{Mention, Walker, has_call, mentions, mentions_in_expr};
pub use modules::{Module, ModuleId};
pub use notices::Notice;
use uses::{Import, PendingUse};

use crate::calls::ProcId;
use crate::checker::Checker;
use crate::objects::AggregateId;
use crate::value::Value;

index_vec::define_index_type! { pub struct ScopeId = u32; }

#[derive(Default)]
pub struct Scope {
    pub parent: Option<ScopeId>,
    pub kind: ScopeKind,
    /// The function body whose locals its values mention.
    pub body: u32,
    pub names: FxHashMap<Symbol, Entry>,
    /// Operators and secondary methods declared in a block.
    pub methods: Vec<ProcId>,
    /// The reduction of each reduce intent's variable.
    pub reductions: Vec<(Symbol, crate::loops::Op)>,
    /// `use` and `import` statements are resolved by the first lookup that reaches them.
    pending_uses: Vec<PendingUse>,
    imports: Rc<Vec<Import>>,
}

impl Scope {
    pub fn method_in(parent: Option<ScopeId>, body: u32) -> Scope {
        Scope { parent, kind: ScopeKind::Method, body, ..Scope::default() }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ScopeKind {
    #[default]
    Block,
    Module(ModuleId),
    /// Binds `this`, whose fields and methods need no qualifier.
    Method,
    /// Encloses a task's body, in which outer scalars are constant.
    Task,
}

#[derive(Clone)]
pub struct Entry {
    pub binding: Binding,
    pub is_private: bool,
}

#[derive(Clone)]
pub enum Binding {
    Value(Value),
    Variable(VariableId),
    Aggregate(AggregateId),
    Procedures(Vec<ProcId>),
    /// A variable that a later assignment initialises.
    Uninitialised,
    /// A variable whose declaration has this error.
    Failed(Box<steeple_syntax::Diagnostic>),
}

impl Checker<'_> {
    pub fn new_scope(&mut self, parent: ScopeId) -> ScopeId {
        self.scopes.push(Scope { parent: Some(parent), body: self.body.id, ..Scope::default() })
    }

    pub fn within<T>(&mut self, scope: ScopeId, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = replace(&mut self.scope, scope);
        let result = check(self);
        self.scope = outer;
        result
    }

    /// Runs `check` in a new scope inside `parent`.
    pub fn inside<T>(&mut self, parent: ScopeId, check: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.new_scope(parent);
        self.within(scope, check)
    }

    pub fn nested<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        self.inside(self.scope, check)
    }

    pub fn bind(&mut self, name: Symbol, value: Value) {
        self.bind_in(self.scope, name, value);
    }

    pub fn bind_in(&mut self, scope: ScopeId, name: Symbol, value: Value) {
        self.scopes[scope].names.insert(name, Entry { binding: Binding::Value(value.borrowed()), is_private: false });
    }

    pub fn enclosing(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |scope| self.scopes[*scope].parent)
    }

    pub fn module_of(&self, scope: ScopeId) -> Option<ModuleId> {
        self.enclosing(scope).find_map(|scope| match self.scopes[scope].kind {
            ScopeKind::Module(module) => Some(module),
            _ => None,
        })
    }
}

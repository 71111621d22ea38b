//! `@functionStatic` variables: initialised when first reached, and dropped when the program ends.

use std::rc::Rc;

use steeple_ir::{Global, Place, PlaceKind, Stmt};
use steeple_syntax::ast::{self, Pattern, Storage};

use crate::body::{Cleanup, FrameKind};
use crate::checker::{Check, Checker};
use crate::names::VariableSyntax;
use crate::types::Ty;
use crate::value::{Access, Operand, Value};

#[derive(Clone)]
pub struct StaticVariable {
    /// An atomic that the library's hooks keep.
    state: Value,
    storage: Operand,
}

impl Checker<'_> {
    pub(super) fn static_variables(&mut self, group: &'static ast::Variables) -> Check<()> {
        VariableSyntax::all(group).into_iter().try_for_each(|syntax| self.static_variable(syntax))
    }

    fn static_variable(&mut self, syntax: VariableSyntax) -> Check<()> {
        let is_stored = !matches!(syntax.storage, Storage::Param | Storage::Type) && !self.is_module_scope(self.scope);
        let (&Pattern::Name(name), true) = (syntax.pattern, is_stored) else {
            return self.fail("'@functionStatic' needs a procedure's variable with a single name");
        };
        let atomic = self.library_type("_atomic", vec![Ty::INT.into()])?;
        let state: Value = self.hidden_global(name, atomic)?.into();
        let is_first = self.hook_expr("_claimStatic", vec![state.clone()])?;
        let mut storage = None;
        self.when(is_first, |c| {
            c.framed(FrameKind::Plain, |c| {
                let claimed = state.clone();
                c.on_exit(Cleanup::Action(Rc::new(move |c| c.hook("_releaseStatic", vec![claimed.clone()]).map(drop))));
                let declared = syntax.ty.map(|ty| c.type_expr(ty)).transpose()?;
                let owned = c.initial_value(declared, syntax.init)?;
                let global = storage.insert(c.hidden_global(name, owned.ty)?);
                let place = c.place_of(global);
                c.emit(Stmt::Assign(place, owned.expr));
                c.hook("_publishStatic", vec![state.clone()]).map(drop)
            })
        })?;
        let Some(storage) = storage else { return self.fail("this variable has no value") };
        self.statics.push(StaticVariable { state, storage: storage.clone() });
        let is_const = matches!(syntax.storage, Storage::Const | Storage::ConstRef);
        self.define_variable(name, if is_const { storage.read_only() } else { storage }.into())
    }

    fn hidden_global(&mut self, name: ast::Name, ty: Ty) -> Check<Operand> {
        let lowered = self.lower(ty)?;
        let global = self.program.globals.push(Global { name: name.symbol.to_string(), ty: lowered, is_const: false });
        Ok(Operand::at(Place { kind: PlaceKind::Global(global), ty: lowered }, ty, Access::Mutable))
    }

    pub fn drop_static_variables(&mut self) -> Check<()> {
        self.statics.clone().into_iter().rev().try_for_each(|StaticVariable { state, storage }| {
            let is_set = self.hook_expr("_hasStatic", vec![state])?;
            self.when(is_set, |c| c.drop_now(&storage))
        })
    }
}

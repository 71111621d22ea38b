//! A module's variables: checked when first needed, and for configs set from outside.

use steeple_ir::{Global, Place, PlaceKind, Stmt, Type};
use steeple_syntax::ast::{self, Linkage, Storage};

use crate::checker::{Check, Checker};
use crate::names::{Binding, ModuleVariable, VariableId, VariableState, VariableSyntax};
use crate::types::Ty;
use crate::value::{Operand, Value};

impl Checker<'_> {
    /// The module variable that this name declares, if it declares one.
    pub fn module_variable_id(&self, name: ast::Name) -> Option<VariableId> {
        match self.scopes[self.scope].names.get(&name.symbol)?.binding {
            Binding::Variable(id) => Some(id),
            _ => None,
        }
    }

    pub fn global_of(&mut self, id: VariableId, ty: Type, is_const: bool) -> Place {
        let variable = &mut self.variables[id];
        let name = variable.name.symbol.to_string();
        let global = *variable.global.get_or_insert_with(|| self.program.globals.push(Global { name, ty, is_const }));
        Place { kind: PlaceKind::Global(global), ty }
    }

    /// Every procedure can see a module's type alias, so the addresses of its domains go in a global.
    pub(super) fn publish_domains(&mut self, name: ast::Name, value: Value) -> Value {
        let Some(id) = self.module_variable_id(name).filter(|_| !value.domains().is_empty()) else { return value };
        let table = self.program.types.array(Type::RAW, value.domains().len() as u32);
        let (table, mut next) = (self.global_of(id, table, false), 0..);
        value.map_operands(&mut |domain| {
            let slot = table.clone().member(&self.program.types, next.next().unwrap_or(0));
            if matches!(domain.place(), Some(Place { kind: PlaceKind::Global(_), .. })) {
                return domain;
            }
            let address = self.address_of(&domain);
            let pointer = address.ty;
            self.emit(Stmt::Assign(slot.clone(), address.cast(Type::RAW)));
            Operand::at(self.deref(slot.load().cast(pointer)), domain.ty, domain.access)
        })
    }

    pub fn module_variable(&mut self, id: VariableId) -> Check<Value> {
        let ModuleVariable { name, syntax, scope, .. } = self.variables[id];
        let is_static = matches!(syntax.storage, Storage::Param | Storage::Type);
        match (self.variables[id].state.clone(), &syntax.group.linkage) {
            (VariableState::Known(value), _) => return Ok(value),
            (VariableState::Checking, _) => {
                return self.fail(format!("'{}' is used before it is defined", name.symbol));
            }
            (_, Linkage::Extern(given)) if !is_static => {
                return self.within(scope, |c| c.extern_variable(syntax, name, given.as_ref()));
            }
            _ if self.is_library(name.span) && !is_static => {
                let owned = self.within(scope, |c| {
                    let declared = syntax.ty.map(|ty| c.type_expr(ty)).transpose()?;
                    c.initial_value(declared, syntax.init)
                })?;
                return Ok(self.temporary(owned)?.into());
            }
            _ => {}
        }
        if !is_static
            && self.body.id == 0
            && self.module_of(self.scope) == self.module_of(scope)
            && self.span.start < name.span.start
        {
            return self.fail(format!("'{}' used before defined", name.symbol));
        }
        // Only its type is needed now; its module's initialisation gives it a value.
        self.variables[id].state = VariableState::Checking;
        let is_called_in_loop = std::mem::take(&mut self.body.is_called_in_loop);
        let checked = self.at(name.span, |c| c.speculate(|c| c.within(scope, |c| c.variable(syntax, None, &[]))));
        self.body.is_called_in_loop = is_called_in_loop;
        if checked.is_err() {
            self.variables[id].state = VariableState::Unchecked;
        }
        checked.and_then(|()| self.module_variable(id))
    }

    /// Handles the declaration if it is a config or an extern.
    pub(super) fn special_module_variable(&mut self, syntax: VariableSyntax) -> Check<bool> {
        let ast::Pattern::Name(name) = *syntax.pattern else { return Ok(false) };
        let id = self.module_variable_id(name);
        match (&syntax.group.linkage, id) {
            (Linkage::Extern(given), _) if syntax.storage == Storage::Type && syntax.init.is_none() => {
                // Asking C takes time, so a module's type waits for its first use.
                if id.is_none_or(|id| matches!(self.variables[id].state, VariableState::Checking)) {
                    let ty = self.opaque_type(name, given.as_ref())?;
                    self.define_variable(name, ty.into())?;
                }
                Ok(true)
            }
            (Linkage::Extern(_), _) if syntax.storage == Storage::Type => Ok(false),
            (Linkage::Extern(_), Some(_)) => Ok(true),
            (Linkage::Extern(given), None) => {
                let variable = self.extern_variable(syntax, name, given.as_ref())?;
                self.define_variable(name, variable).map(|()| true)
            }
            (_, Some(id)) if syntax.group.is_config => self.config(id).map(|()| true),
            _ if syntax.group.is_config => self.fail("configuration variables are allowed only at module scope"),
            _ => Ok(false),
        }
    }

    pub fn is_setting_for(&self, setting: &str, id: VariableId) -> bool {
        let variable = &self.variables[id];
        let module = self.module_of(variable.scope).map(|module| self.modules[module].name).unwrap_or_default();
        let (qualifier, name) = setting.rsplit_once('.').unwrap_or((&module, setting));
        variable.syntax.group.is_config
            && variable.name.symbol == name
            && module == qualifier.rsplit('.').next().unwrap_or_default()
    }

    /// The expression that `-s` gives for a config.
    fn setting(&mut self, id: VariableId) -> Check<Option<&'static ast::Expr>> {
        let given = self.options.settings.iter().rev().find(|(name, _)| self.is_setting_for(name, id));
        given.map(|(name, text)| self.setting_expr(name, text)).transpose()
    }

    pub fn setting_expr(&mut self, name: &str, text: &str) -> Check<&'static ast::Expr> {
        let file = self.sources.add(format!("<command-line setting of '{name}'>"), text.into(), false);
        let (expr, errors) = steeple_syntax::parse_expression(file, text);
        errors.into_iter().next().map_or(Ok(Box::leak(Box::new(expr))), |error| Err(Box::new(error)))
    }

    fn config(&mut self, id: VariableId) -> Check<()> {
        let ModuleVariable { name, syntax, .. } = self.variables[id];
        let init = self.setting(id)?.or(syntax.init);
        if matches!(syntax.storage, Storage::Param | Storage::Type) {
            let value = self.static_value(VariableSyntax { init, ..syntax }, None)?;
            return self.define_variable(name, value);
        }
        let declared = syntax.ty.map_or(Ok(Ty::ANY), |ty| self.type_of(ty))?;
        let ty = self
            .speculate(|c| {
                c.initial_value(Some(declared.into()), if syntax.ty.is_some() { init } else { syntax.init })
            })?
            .ty;
        let index = Value::int(self.configs.iter().position(|known| *known == id).unwrap_or(0));
        let lowered = self.lower(ty)?;
        let slot = self.declare("", lowered, None);
        let set = |c: &mut Self, owned: Operand| c.emit(Stmt::Assign(c.local(slot), owned.expr));
        let is_set = self.hook("_configIsSet", vec![index.clone()])?;
        self.choose(
            is_set,
            |c| {
                c.hook("_configValue", vec![index, ty.into()]).and_then(|value| c.own(value)).map(|owned| set(c, owned))
            },
            |c| c.initial_value(Some(ty.into()), init).map(|owned| set(c, owned)),
        )?;
        self.distribute(syntax, syntax.pattern, Operand::rvalue(self.local(slot).load(), ty), &[])
    }
}

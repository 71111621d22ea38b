//! The program as a whole: its entry function initialises the modules in order, then calls `main`.

use steeple_ir::{Expr, Stmt, Type};
use steeple_syntax::ast::{self, Storage};
use steeple_syntax::{Diagnostic, FileId, Span};

use crate::calls::{Call, ProcId};
use crate::checker::{Check, Checker, PRELUDE};
use crate::names::{Binding, Candidate, ModuleId, VariableState};
use crate::types::Ty;
use crate::value::{Value, positional};

impl Checker<'_> {
    /// Gives the main module's file.
    pub fn check_program(&mut self, files: &[FileId]) -> Check<FileId> {
        let Some(&first) = files.first() else {
            return Err(Box::new(Diagnostic::error(None, "no Chapel source file is given")));
        };
        self.span = Span { file: first, start: 0, end: 0 };
        self.user_span = self.span;
        self.body.function.site = self.site_of(self.span);
        self.load_prelude()?;
        let mut named = Vec::new();
        for file in files {
            named.extend(self.load_file(*file, true)?);
        }
        let (main_module, main) = self.choose_main(&named, files)?;
        let mut order = Vec::new();
        self.order_modules(main_module, &mut Vec::new(), &mut order)?;
        let drop_statics = self.program.functions.push(self.body.function.clone());
        self.emit_entry(&order, main, drop_statics)?;
        // Each of these may reach code that gives the others more to write.
        let mut statics = None;
        loop {
            let wrote = self.write_drop_functions()? | self.write_dispatchers()?;
            if statics.replace(self.statics.len()) != Some(self.statics.len()) {
                self.program.functions[drop_statics] =
                    self.in_new_body("drop statics", self.span, Self::drop_static_variables)?;
            } else if !wrote {
                break;
            }
        }
        self.drop_needless_refreshes();
        let is_known = |name: &str| {
            self.is_built_in_config(name) || self.variables.indices().any(|id| self.is_setting_for(name, id))
        };
        if let Some((name, _)) = self.options.settings.iter().find(|(name, _)| !is_known(name)) {
            return Err(Box::new(Diagnostic::error(
                None,
                format!("Trying to set unrecognized config '{name}' via -s flag"),
            )));
        }
        Ok(self.modules[main_module].span.file)
    }

    fn procedures_named(&self, module: ModuleId, name: &str) -> &[ProcId] {
        match self.scopes[self.modules[module].scope].names.get(&name.into()).map(|entry| &entry.binding) {
            Some(Binding::Procedures(procedures)) => procedures,
            _ => &[],
        }
    }

    fn choose_main(&mut self, named: &[ModuleId], files: &[FileId]) -> Check<(ModuleId, Option<ProcId>)> {
        let main_of = |module: ModuleId| self.procedures_named(module, "main").first().copied();
        let mut candidates: Vec<ModuleId> =
            self.modules.indices().filter(|id| files.contains(&self.modules[*id].span.file)).collect();
        match &self.options.main_module {
            Some(wanted) => candidates.retain(|id| Some(self.modules[*id].name.as_str()) == wanted.rsplit('.').next()),
            None if candidates.iter().any(|id| main_of(*id).is_some()) => {
                candidates.retain(|id| main_of(*id).is_some())
            }
            None => candidates = named.to_vec(),
        }
        match (&candidates[..], &self.options.main_module) {
            ([module], _) => Ok((*module, main_of(*module))),
            (_, Some(wanted)) => {
                Err(Box::new(Diagnostic::error(None, format!("cannot find the main module '{wanted}'"))))
            }
            _ => {
                let message = "a program with multiple user modules requires exactly one main function";
                Err(Box::new(Diagnostic::error(None, message).help("name the main module with --main-module")))
            }
        }
    }

    fn emit_entry(
        &mut self,
        order: &[ModuleId],
        main: Option<ProcId>,
        drop_statics: steeple_ir::FunctionId,
    ) -> Check<()> {
        let is_config = |c: &Self, id| {
            let variable: &crate::names::ModuleVariable = &c.variables[id];
            let is_run = c.module_of(variable.scope).is_some_and(|module| order.contains(&module));
            is_run
                && variable.syntax.group.is_config
                && matches!(variable.syntax.storage, Storage::Var | Storage::Const)
        };
        self.configs = self.variables.indices().filter(|id| is_config(self, *id)).collect();
        let status = self.declare("status", Type::I32, Some(Expr::int(0, Type::I32)));
        let (run, ()) = self.capture(|c| {
            order.iter().try_for_each(|module| c.initialise_module(*module))?;
            if let Some(main) = main
                && let Some(result) = c.call_main(main)?
            {
                c.emit(Stmt::Assign(c.local(status), result));
            }
            c.hook("_joinProgram", Vec::new())?;
            c.emit(Stmt::Call { result: None, callee: steeple_ir::Callee::Function(drop_statics), args: Vec::new() });
            c.unwind(0)
        })?;
        self.body.frames[0].cleanups.clear();
        self.body.diverged = false;
        self.declare_configs(main.is_some_and(|main| !self.procedures[main].formals().is_empty()))?;
        self.body.block.extend(run);
        self.emit(Stmt::Return(Some(self.local(status).load())));
        let function = steeple_ir::Function {
            body: std::mem::take(&mut self.body.block),
            result: Type::I32,
            ..self.body.function.clone()
        };
        self.program.entry = Some(self.program.functions.push(function));
        Ok(())
    }

    fn initialise_module(&mut self, id: ModuleId) -> Check<()> {
        let module = self.modules[id];
        self.within(module.scope, |c| c.at(module.span, |c| c.statements(module.statements)))?;
        let candidates: Vec<_> =
            self.procedures_named(id, "deinit").iter().map(|&procedure| Candidate { procedure, distance: 0 }).collect();
        let (code, _) = self.capture(|c| c.try_call(&Call::function("deinit".into(), Vec::new()), &candidates))?;
        self.on_exit(crate::body::Cleanup::Code { owner: None, code });
        Ok(())
    }

    fn call_main(&mut self, main: ProcId) -> Check<Option<Expr>> {
        let procedure = self.procedures[main];
        self.at(procedure.ast.name.span, |c| {
            let args =
                if procedure.formals().is_empty() { Vec::new() } else { vec![c.hook("_mainArguments", Vec::new())?] };
            let call =
                Call { has_parens: procedure.ast.formals.is_some(), ..Call::function("main".into(), positional(args)) };
            let candidates = [Candidate { procedure: main, distance: 0 }];
            let result = c.try_call(&call, &candidates)?.ok_or_else(|| c.unresolved(&call, &candidates))?;
            if result.ty() == Ty::VOID { Ok(None) } else { Ok(Some(c.ordinal(result)?.cast(Type::I32))) }
        })
    }

    /// The library has a procedure for each config that every program has.
    fn is_built_in_config(&self, name: &str) -> bool {
        let module = self.modules.position(|module| module.name == "Configs" && self.is_library(module.span));
        module.is_some_and(|module| {
            self.procedures_named(module, name).iter().any(|id| self.procedures[*id].ast.formals.is_none())
        })
    }

    fn declare_configs(&mut self, main_takes_args: bool) -> Check<()> {
        for id in self.configs.clone() {
            let variable = &self.variables[id];
            let ty =
                if let VariableState::Known(value) = &variable.state { self.show(value.ty()) } else { String::new() };
            let module = self.module_of(variable.scope).map(|module| self.modules[module].name).unwrap_or_default();
            let (name, is_private) = (variable.name.symbol, variable.is_private);
            let args = vec![self.string(&module)?, self.string(&name)?, self.string(&ty)?, Value::bool(is_private)];
            self.hook("_declareConfig", args)?;
        }
        for (name, text) in
            self.options.settings.iter().filter(|(name, _)| self.is_built_in_config(name)).collect::<Vec<_>>()
        {
            let (expr, ty) = (
                self.setting_expr(name, text)?,
                self.speculate(|c| c.within(PRELUDE, |c| c.identifier(name.as_str().into())))?.ty(),
            );
            let value =
                self.at(expr.span, |c| c.within(PRELUDE, |c| c.expr(expr)).and_then(|value| c.convert(value, ty)))?;
            if value.param_int().is_none_or(|value| value < 0) {
                return self.at(expr.span, |c| c.fail(format!("'{name}' needs a param that is not negative")));
            }
            let name = self.string(name)?;
            self.hook("_presetConfig", vec![name, value])?;
        }
        self.hook("_parseCommandLine", vec![Value::bool(main_takes_args)]).map(drop)
    }

    /// An exported procedure is instantiated though nothing in Chapel calls it.
    pub fn check_export(&mut self, function: &'static ast::Function) -> Check<()> {
        self.speculate(|c| {
            let args = function.formals.iter().flatten().map(|formal| match &formal.ty {
                Some(ty) => c.type_of(ty).and_then(|ty| c.placeholder(ty)),
                None => c.fail("each formal of an exported procedure needs a type"),
            });
            let args = args.collect::<Check<Vec<_>>>()?;
            c.call_in(c.scope, function.name.symbol, positional(args)).map(drop)
        })
    }
}

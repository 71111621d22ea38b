//! C interoperability: `extern` and `export` procedures, and `extern` variables.

use steeple_ir::{Callee, Foreign, Function, Linkage, Stmt};
use steeple_syntax::ast;

use super::{InstanceId, Procedure, Shape};
use crate::checker::{Check, Checker};
use crate::names::VariableSyntax;
use crate::types::{Ty, TyKind};
use crate::value::{Access, Operand, Value};

impl Procedure {
    /// Takes its arguments as C does.
    pub(super) fn is_c_facing(&self) -> bool {
        !self.is_library && self.ast.linkage != ast::Linkage::Chapel
    }
}

impl Checker<'_> {
    /// C takes a string literal or a fixed-size array as a pointer to its first element.
    pub(super) fn decayed(&mut self, procedure: &Procedure, value: Value) -> Check<Value> {
        let ty = value.ty();
        let pointer_to = |pointee, is_const| Ty::new(TyKind::Pointer { pointee, is_const });
        let is_c_array =
            ty.aggregate().is_some_and(|applied| self.aggregates[applied.decl].ast.name.symbol == "c_array");
        let element = if is_c_array {
            ty.type_arg(0)
        } else {
            ty.members().filter(|_| ty.is_homogeneous_tuple()).map(|all| all[0])
        };
        match element {
            _ if procedure.ast.body.is_some() => Ok(value),
            Some(element) => {
                let (array, pointer) = (self.operand(value)?, pointer_to(element, false));
                Ok(Value::rvalue(self.address_of(&array).cast(self.lower(pointer)?), pointer))
            }
            None if ty.is_text() && value.param_text().is_some() => {
                self.convert(value, pointer_to(Ty::new(TyKind::Int(8)), true))
            }
            None if ty.is_text() => Err(Box::new(
                self.diagnostic(format!("an extern procedure cannot take a '{}'", self.show(ty)))
                    .help("pass its c_str(), to a formal of type c_ptrConst(c_char)"),
            )),
            None => Ok(value),
        }
    }

    pub fn c_name(&mut self, given: Option<&'static ast::Expr>, name: ast::Name) -> Check<String> {
        let Some(given) = given else { return Ok(name.symbol.to_string()) };
        let text = self.speculate(|c| c.expr(given))?.param_text();
        text.map_or_else(|| self.fail("an external name must be a param string"), |text| Ok(text.into()))
    }

    pub(super) fn declare_extern(&mut self, id: InstanceId, procedure: &Procedure) -> Check<()> {
        let ast::Linkage::Extern(name) = &procedure.ast.linkage else {
            return self.fail(format!("the procedure '{}' has no body", procedure.ast.name.symbol));
        };
        if self.instances[id].throws {
            return self.fail("an extern procedure cannot throw");
        }
        self.body.function.name = self.c_name(name.as_ref(), procedure.ast.name)?;
        if procedure.is_library {
            self.body.function.linkage = Linkage::Runtime;
            return Ok(());
        }
        let mut statements = self.modules.iter().flat_map(|module| module.statements);
        let is_this = |stmt: &&ast::Stmt| matches!(&stmt.kind, ast::StmtKind::Function(function) if std::ptr::eq(&**function, procedure.ast));
        let pragmas = statements.find(is_this).map_or(&[][..], |stmt| &stmt.pragmas);
        let is_for_gpu =
            pragmas.iter().any(|pragma| matches!(pragma.as_str(), "codegen for GPU" | "codegen for CPU and GPU"));
        self.body.function.linkage =
            Linkage::Foreign(if is_for_gpu { Foreign::DeviceFunction } else { Foreign::Function });
        self.note_type_arguments(id)
    }

    fn note_type_arguments(&mut self, id: InstanceId) -> Check<()> {
        let shapes = self.instances[id].key.iter().flat_map(|key| &key.shapes);
        let shapes = shapes
            .flat_map(|shape| if let Shape::Tuple(members) = shape { members.clone() } else { vec![shape.clone()] });
        for (position, shape) in Vec::from_iter(shapes).into_iter().enumerate() {
            match shape {
                Shape::Type(ty, domains) if domains.is_empty() => {
                    let lowered = self.lower(ty)?;
                    self.body.function.type_arguments.push((position, lowered));
                }
                Shape::Type(..) => return self.fail("C has no name for an array's type"),
                Shape::Param(_) => return self.fail("an extern procedure cannot have a 'param' formal"),
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn export_if_declared(&mut self, procedure: &Procedure) -> Check<()> {
        if let ast::Linkage::Export(name) = &procedure.ast.linkage {
            self.body.function.name = self.c_name(name.as_ref(), procedure.ast.name)?;
            self.body.function.linkage = Linkage::Export;
        }
        Ok(())
    }

    /// Each use of an `extern` variable asks C, since a constant may be a macro.
    pub fn extern_variable(
        &mut self,
        syntax: VariableSyntax,
        name: ast::Name,
        given: Option<&'static ast::Expr>,
    ) -> Check<Value> {
        let Some(declared) = syntax.ty else { return self.fail("an extern variable needs a type") };
        let ty = self.type_of(declared)?;
        let lowered = self.lower(ty)?;
        let is_constant = syntax.storage == ast::Storage::Const;
        let linkage = Linkage::Foreign(if is_constant { Foreign::Constant } else { Foreign::Address });
        let mut accessor = Function::new(self.c_name(given, name)?, self.site_of(name.span), linkage);
        accessor.result = if is_constant { lowered } else { self.program.types.reference(lowered) };
        let result = self.declare("", accessor.result, None);
        let callee = Callee::Function(self.program.functions.push(accessor));
        self.emit(Stmt::Call { result: Some(result), callee, args: Vec::new() });
        let fetched = self.local(result).load();
        Ok(if is_constant {
            Value::rvalue(fetched, ty)
        } else {
            Operand::at(self.deref(fetched), ty, Access::Mutable).into()
        })
    }
}

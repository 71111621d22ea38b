//! `__primitive` questions that the checker answers itself.

use steeple_syntax::Severity;

use crate::calls::Call;
use crate::checker::{Check, Checker};
use crate::types::{Role, Ty, TyKind};
use crate::value::{Constant, Param, Value, positional};

impl Checker<'_> {
    pub fn reflective_primitive(&mut self, name: &str, args: &[Value]) -> Check<Option<Value>> {
        let text = |value: &Value| value.param_text().unwrap_or_default();
        let index = |value: &Value| value.param_int().unwrap_or(-1) as usize;
        Ok(Some(match (name, args) {
            ("type kind", [ty]) => self.string(self.kind_name(ty.ty()))?,
            ("is type", [value]) => Value::bool(value.is_type()),
            ("is param", [value]) => Value::bool(value.param().is_some()),
            ("bits", [ty]) => Value::int(ty.ty().bits().unwrap_or(8)),
            ("size of", [ty]) => {
                let lowered = self.lower(ty.ty())?;
                Value::int(self.program.types.size(lowered))
            }
            ("is pod", [ty]) => Value::bool(self.is_plain(ty.ty())?),
            ("is generic", [ty]) => Value::bool(ty.ty().is_generic()),
            ("is nilable", [ty]) => Value::bool(ty.ty().is_nilable()),
            ("is default initializable", [ty]) => Value::bool(self.speculate(|c| c.default_value(ty)).is_ok()),
            ("is subtype", [sub, sup]) => Value::bool(self.is_subtype(sub.ty(), sup.ty())?),
            ("is coercible", [from, to]) => {
                let target = self.specialise(to.ty(), from.ty())?;
                Value::bool(target.map_or(Ok(false), |target| self.converts(from.ty(), target))?)
            }
            ("management", [ty]) => self.string(ty.ty().management().map_or("", |management| management.name()))?,
            ("field count", [ty]) if let TyKind::Enum(id) = ty.ty().kind() => {
                Value::int(self.enums[id].ast.constants.len())
            }
            ("field count", [ty]) => Value::int(self.reflected_fields(ty.ty())?.len()),
            ("field name" | "field value" | "field is static" | "field is bound", [base, position]) => {
                let fields = self.reflected_fields(base.ty())?;
                let Some(field) = fields.get(index(position)) else {
                    return self.fail("there is no field with this index");
                };
                match name {
                    "field name" => self.string(&field.name)?,
                    "field value" => self.member(base.clone(), field.name)?,
                    "field is bound" => Value::bool(
                        field
                            .generic_index
                            .is_none_or(|at| base.ty().aggregate().is_some_and(|applied| applied.args[at].is_some())),
                    ),
                    _ => Value::bool(field.is_static()),
                }
            }
            ("resolves", [name, args @ ..]) => {
                let is_operator = !text(name).starts_with(|c: char| c.is_alphabetic() || c == '_');
                let (name, args) = (text(name).into(), args.to_vec());
                let attempt = |c: &mut Self| {
                    if is_operator { c.operator(name, args) } else { c.call_in(c.scope, name, positional(args)) }
                };
                Value::bool(self.speculate(attempt).is_ok())
            }
            ("method resolves", [receiver, name, args @ ..]) => {
                let call = Call {
                    receiver: Some(receiver.clone()),
                    ..Call::function(text(name).into(), positional(args.to_vec()))
                };
                Value::bool(self.speculate(|c| c.has_applicable_method(&call))?)
            }
            ("gather tests", [test]) => Value::int(self.unit_tests(test.ty())?.len()),
            ("get test by index", [position]) => {
                let test = self
                    .aggregates
                    .indices()
                    .find(|id| self.aggregates[*id].ast.name.symbol == "Test")
                    .map(|id| self.unapplied_type(id));
                let tests = test.transpose()?.map_or(Ok(Vec::new()), |test| self.unit_tests(test))?;
                let Some(test) = tests.get(index(position).wrapping_sub(1)) else {
                    return self.fail("there is no test with this index");
                };
                Value::unit(Ty::new(TyKind::Procedure(*test)))
            }
            ("enum name", [ty, ordinal]) => {
                self.string(&self.show_param(Param::wrapping(index(ordinal) as i128, ty.ty())))?
            }
            ("line number", []) => Value::int(self.sources.line(self.user_span)),
            ("file name", []) => self.string(&self.sources.file(self.user_span.file).name.clone())?,
            ("module name", []) => {
                let scope = self
                    .callers
                    .iter()
                    .rev()
                    .find(|caller| !self.is_library(caller.span))
                    .map_or(self.scope, |c| c.scope);
                self.string(&self.module_of(scope).map(|module| self.modules[module].name).unwrap_or_default())?
            }
            ("routine name", []) => {
                let routine =
                    self.callers.iter().rev().map(|caller| &self.procedures[caller.procedure]).find(|p| !p.is_library);
                self.string(&routine.map(|routine| routine.ast.name.symbol).unwrap_or_default())?
            }
            ("checks", [kind]) => {
                let checks = self.options.checks;
                Value::bool(match text(kind) {
                    "cast" => checks.cast,
                    "div-by-zero" => checks.div_by_zero,
                    "nil" => checks.nil,
                    _ => checks.bounds,
                })
            }
            ("setting", [name]) => {
                let setting = self.options.environment.iter().find(|(known, _)| known == text(name));
                self.string(setting.map_or("", |(_, value)| value))?
            }
            ("error" | "warning", pieces) => {
                let mut diagnostic =
                    self.diagnostic(pieces.iter().map(|piece| self.show_piece(piece)).collect::<String>());
                // A user's procedure complains about its caller.
                let is_users = |caller: &&crate::checker::Caller| !self.procedures[caller.procedure].is_library;
                let is_direct = self.callers.last().is_some_and(|caller| {
                    !self.is_library(caller.span)
                        && self.procedures[caller.procedure].ast.name.symbol.starts_with("compiler")
                });
                if let Some(caller) =
                    self.callers.iter().rev().find(is_users).filter(|caller| is_direct && !self.is_library(caller.span))
                {
                    diagnostic.span = Some(caller.span);
                }
                if name == "error" {
                    return Err(Box::new(diagnostic));
                }
                diagnostic.severity = Severity::Warning;
                self.report(diagnostic);
                Value::VOID
            }
            ("param string", [op, Value::Param(param), rest @ ..]) => {
                self.param_string(text(op), *param, rest.first().map(index))?
            }
            _ => return Ok(None),
        }))
    }

    /// The user's throwing procedures that take one object of this class.
    fn unit_tests(&mut self, class: Ty) -> Check<Vec<crate::calls::ProcId>> {
        let mut tests = Vec::new();
        for (id, procedure) in self.procedures.clone().into_iter_enumerated() {
            let is_plain = !procedure.is_library
                && !procedure.is_method()
                && procedure.ast.throws
                && self.is_module_scope(procedure.scope);
            if let ([steeple_syntax::ast::Formal { ty: Some(declared), .. }], true) = (procedure.formals(), is_plain)
                && self
                    .speculate(|c| c.within(procedure.scope, |c| c.formal_type(declared)))
                    .is_ok_and(|ty| ty.aggregate() == class.aggregate())
            {
                tests.push(id);
            }
        }
        Ok(tests)
    }

    fn show_piece(&self, piece: &Value) -> String {
        match piece {
            Value::Param(param) => self.show_param(*param),
            Value::Tuple(members) => members.iter().map(|member| self.show_piece(member)).collect(),
            other => self.show(other.ty()),
        }
    }

    fn reflected_fields(&mut self, ty: Ty) -> Check<&'static [crate::objects::FieldDecl]> {
        ty.aggregate().map_or(Ok(&[]), |applied| self.fields(applied.decl))
    }

    pub fn is_subtype(&mut self, sub: Ty, sup: Ty) -> Check<bool> {
        match (sub.class(), sup.class()) {
            (Some(sub), Some(sup)) => {
                Ok(sup.management.is_none_or(|m| sub.management == Some(m)) && self.is_class_subtype(sub, sup)?)
            }
            _ => self.instantiates(sub, sup),
        }
    }

    fn param_string(&mut self, op: &str, param: Param, index: Option<usize>) -> Check<Value> {
        let Constant::Text(bytes) = param.value else { return self.fail("expected a param string") };
        let item = index.and_then(|index| String::from_utf8_lossy(bytes).chars().nth(index));
        match (op, index.and_then(|index| bytes.get(index)), item) {
            ("size", ..) => Ok(Value::int(self.text_length(param, bytes))),
            ("numBytes", ..) => Ok(Value::int(bytes.len())),
            ("byte", Some(byte), _) => Ok(Value::Param(Param::wrapping((*byte).into(), Ty::new(TyKind::Uint(8))))),
            ("item", Some(byte), _) if param.ty.role() == Role::Bytes => self.text("bytes", &[*byte]),
            ("item", _, Some(item)) => self.string(&item.to_string()),
            _ => self.fail("index out of bounds of a param string"),
        }
    }

    fn kind_name(&self, ty: Ty) -> &'static str {
        match ty.kind() {
            TyKind::Void => "void",
            TyKind::Nothing => "nothing",
            TyKind::Nil => "nil",
            TyKind::Bool => "bool",
            TyKind::Int(_) => "int",
            TyKind::Uint(_) => "uint",
            TyKind::Real(_) => "real",
            TyKind::Imag(_) => "imag",
            TyKind::Enum(_) => "enum",
            TyKind::Tuple(_) => "tuple",
            TyKind::Class(_) => "class",
            TyKind::Pointer { .. } => "pointer",
            TyKind::Iterator(_) | TyKind::Lazy(_) => "iterator",
            TyKind::Procedure(_) | TyKind::Signature(_) => "function",
            TyKind::Family(_) => "generic",
            TyKind::Record(record) => match record.role {
                Role::String => "string",
                Role::Bytes => "bytes",
                Role::Complex => "complex",
                Role::Atomic => "atomic",
                Role::Sync => "sync",
                Role::Range => "range",
                Role::Domain | Role::OtherDomain => "domain",
                Role::Array | Role::Slice | Role::OtherArray => "array",
                Role::Union => "union",
                Role::Plain | Role::Locale => "record",
            },
        }
    }
}

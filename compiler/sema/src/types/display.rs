//! Types and params as messages and casts to `string` spell them.

use super::{Applied, Family, Role, Ty, TyKind};
use crate::checker::Checker;
use crate::value::{Constant, Param, Static, Value};

impl Checker<'_> {
    pub fn show(&self, ty: Ty) -> String {
        match ty.kind() {
            TyKind::Void => "void".into(),
            TyKind::Nothing => "nothing".into(),
            TyKind::Nil => "nil".into(),
            TyKind::Bool => "bool".into(),
            TyKind::Int(bits) => format!("int({bits})"),
            TyKind::Uint(bits) => format!("uint({bits})"),
            TyKind::Real(bits) => format!("real({bits})"),
            TyKind::Imag(bits) => format!("imag({bits})"),
            TyKind::Enum(id) => self.enums[id].ast.name.symbol.to_string(),
            TyKind::Tuple(members) if ty.is_homogeneous_tuple() && !members.is_empty() => {
                format!("{}*{}", members.len(), self.show(members[0]))
            }
            TyKind::Tuple(members) => {
                format!("({})", members.iter().map(|m| self.show(*m)).collect::<Vec<_>>().join(","))
            }
            TyKind::Record(record) => self.show_record(ty, record),
            TyKind::Class(class) => {
                let management = class.management.map(|management| management.name().to_string());
                let name = class.class.map_or("class".into(), |class| self.show_applied(class));
                let words: Vec<_> = management.into_iter().chain([name]).collect();
                words.join(" ") + if ty.is_nilable() { "?" } else { "" }
            }
            TyKind::Pointer { pointee, is_const } => {
                format!("c_ptr{}({})", if is_const { "Const" } else { "" }, self.show(pointee))
            }
            TyKind::Iterator(_) => "iterator".into(),
            TyKind::Lazy(element) => format!("promoted expression yielding {}", self.show(element)),
            TyKind::Procedure(id) => format!("proc {}", self.procedures[id].ast.name.symbol),
            TyKind::Signature(signature) => {
                let formals: Vec<_> =
                    signature.formals.iter().map(|(_, ty)| format!("_: {}", self.show(*ty))).collect();
                let result = if signature.result == Ty::VOID {
                    String::new()
                } else {
                    format!(": {}", self.show(signature.result))
                };
                format!("proc({}){result}{}", formals.join(", "), if signature.throws { " throws" } else { "" })
            }
            TyKind::Family(Family::Interface(name)) => name.to_string(),
            TyKind::Family(Family::Any) => "?".into(),
            TyKind::Family(Family::Array(element)) => format!("[] {}", self.show(element)),
            TyKind::Family(Family::HomogeneousTuple(member)) => format!("?*{}", self.show(member)),
            TyKind::Family(family @ (Family::Int | Family::Uint | Family::Real | Family::Imag)) => {
                format!("{family:?}(?)").to_lowercase()
            }
            TyKind::Family(family) => format!("{family:?}").to_lowercase(),
        }
    }

    fn show_record(&self, ty: Ty, record: Applied) -> String {
        let arg = |index| ty.type_arg(index).map_or("?".into(), |arg| self.show(arg));
        match record.role {
            Role::Array | Role::Slice | Role::OtherArray
                if ty.type_arg(1).is_some_and(Ty::is_domain) || ty.is_rectangular_array() =>
            {
                format!("[{}] {}", arg(1), arg(0))
            }
            Role::OtherDomain if let Some(indices) = ty.local_domain() => self.show(indices),
            Role::OtherDomain if !ty.is_generic() => match ty.sparse_parent() {
                Some(parent) => {
                    format!("DefaultSparseDom({},{},{})", ty.param_arg(1).unwrap_or(1), arg(0), self.show(parent))
                }
                None => format!("DefaultAssociativeDom({},{})", arg(0), ty.param_arg(2) == Some(1)),
            },
            Role::Atomic => format!("atomic {}", arg(0)),
            Role::Sync => format!("sync {}", arg(0)),
            Role::Complex | Role::Domain => self.show_applied(record).trim_start_matches('_').into(),
            _ => self.show_applied(record),
        }
    }

    pub fn show_applied(&self, applied: Applied) -> String {
        let name = self.aggregates[applied.decl].ast.name.symbol;
        if applied.args.iter().all(Option::is_none) {
            return name.to_string();
        }
        let args = applied.args.iter().map(|arg| match *arg {
            None => "?".into(),
            Some(Static::Type(ty)) => self.show(ty),
            Some(Static::Param(param)) if param.ty.is_text() => format!("{:?}", self.show_param(param)),
            Some(Static::Param(param)) => self.show_param(param),
        });
        format!("{name}({})", args.collect::<Vec<_>>().join(","))
    }

    pub fn show_param(&self, param: Param) -> String {
        match (param.value, param.ty.kind()) {
            (Constant::Int(value), TyKind::Bool) => (value != 0).to_string(),
            (Constant::Int(value), TyKind::Enum(id)) => {
                self.enums[id].ast.constants[value as usize].0.symbol.to_string()
            }
            (Constant::Int(value), _) => value.to_string(),
            (Constant::Real(bits), TyKind::Imag(_)) => format!("{:?}i", f64::from_bits(bits)),
            (Constant::Real(bits), _) => format!("{:?}", f64::from_bits(bits)),
            (Constant::Complex(re, im), _) => format!("{:?} + {:?}i", f64::from_bits(re), f64::from_bits(im)),
            (Constant::Text(bytes), _) => String::from_utf8_lossy(bytes).into(),
            (Constant::Unit, TyKind::Nothing) => "none".into(),
            (Constant::Unit, _) => self.show(param.ty),
        }
    }

    pub fn describe(&self, value: &Value) -> String {
        match value {
            Value::Type(ty, _) => format!("the type '{}'", self.show(*ty)),
            Value::Module(_) => "a module".into(),
            _ => format!("a value of type '{}'", self.show(value.ty())),
        }
    }
}

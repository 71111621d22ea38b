//! The names and constructors of built-in types, and the library records that stand for some of them.

use steeple_syntax::{Symbol, ast};

use super::{Applied, ClassType, Family, Management, Role, Ty, TyKind, has_query};
use crate::checker::{Check, Checker, PRELUDE, leak};
use crate::value::{Actual, Constant, Param, Value, positional};

use crate::limits::{MAX_RANK, MAX_TUPLE_SIZE, MAX_TYPE_PARTS};

impl Role {
    pub fn of_library_record(name: &str, pragmas: &[Symbol]) -> Role {
        match name {
            "string" => Role::String,
            "bytes" => Role::Bytes,
            "_complex" => Role::Complex,
            "locale" => Role::Locale,
            "_atomic" => Role::Atomic,
            "_sync" => Role::Sync,
            "range" => Role::Range,
            "_domain" => Role::Domain,
            "_array" => Role::Array,
            "_slice" => Role::Slice,
            _ if pragmas.iter().any(|pragma| pragma == "domain") => Role::OtherDomain,
            _ if pragmas.iter().any(|pragma| pragma == "array") => Role::OtherArray,
            _ => Role::Plain,
        }
    }
}

impl Checker<'_> {
    /// What a name means when no scope declares it.
    pub fn builtin_value(&mut self, name: &str) -> Check<Option<Value>> {
        let any_class = ClassType { class: None, management: None, nilable: None };
        let ty = match name {
            "nil" => return Ok(Some(Value::unit(Ty::NIL))),
            "none" => return Ok(Some(Value::unit(Ty::NOTHING))),
            "void" => Ty::VOID,
            "nothing" => Ty::NOTHING,
            "bool" => Ty::BOOL,
            "int" => Ty::INT,
            "uint" => Ty::UINT,
            "real" => Ty::REAL,
            "imag" => Ty::IMAG,
            "complex" => self.complex_type(128)?,
            "integral" => Family::Integral.into(),
            "numeric" => Family::Numeric.into(),
            "enum" => Family::Enum.into(),
            "record" => Family::Record.into(),
            "_anyUnion" => Family::Union.into(),
            "_tuple" => Family::Tuple.into(),
            "_iteratorRecord" => Family::Iterator.into(),
            "domain" | "_anyDomain" => Family::Domain.into(),
            "_anyArray" => Family::Array(Ty::ANY).into(),
            "c_ptr" | "c_ptrConst" => Ty::new(TyKind::Pointer { pointee: Ty::ANY, is_const: name == "c_ptrConst" }),
            "opaque" => Ty::RAW,
            "c_string" => Ty::new(TyKind::Pointer { pointee: Ty::new(TyKind::Int(8)), is_const: true }),
            "class" => ClassType { nilable: Some(false), ..any_class }.into(),
            "atomic" | "sync" => self.library_type(&format!("_{name}"), Vec::new())?,
            _ if Management::named(name).is_some() => {
                ClassType { management: Management::named(name), ..any_class }.into()
            }
            _ => return Ok(None),
        };
        Ok(Some(ty.into()))
    }

    /// A record or class of the prelude; with no arguments it stays generic.
    pub fn library_type(&mut self, name: &str, args: Vec<Value>) -> Check<Ty> {
        let Some(ty) = self.within(PRELUDE, |c| c.aggregate_named(name.into()))? else {
            return self.fail(format!("the library does not declare '{name}'"));
        };
        if args.is_empty() { Ok(ty) } else { self.apply_type(ty, positional(args), true) }
    }

    pub fn library_class(&mut self, name: &str) -> Check<Applied> {
        let ty = self.library_type(name, Vec::new())?;
        ty.aggregate().map_or_else(|| self.fail(format!("'{name}' is not a class")), Ok)
    }

    pub fn complex_type(&mut self, bits: u8) -> Check<Ty> {
        self.library_type("_complex", vec![Value::int(bits)])
    }

    pub fn text(&mut self, type_name: &str, bytes: &[u8]) -> Check<Value> {
        Ok(Value::Param(Param {
            value: Constant::Text(leak(bytes.to_vec())),
            ty: self.library_type(type_name, Vec::new())?,
        }))
    }

    pub fn string(&mut self, text: &str) -> Check<Value> {
        self.text("string", text.as_bytes())
    }

    /// In code points for a string, in bytes otherwise.
    pub fn text_length(&self, text: Param, bytes: &[u8]) -> usize {
        if text.ty.role() == Role::String { String::from_utf8_lossy(bytes).chars().count() } else { bytes.len() }
    }

    /// `int(32)`, `c_ptr(t)`, `domain(2)` and their kin. `None` if `name` constructs no built-in type.
    pub fn builtin_type_call(&mut self, name: &str, args: &'static [ast::Arg]) -> Check<Option<Value>> {
        let is_open = args.iter().any(|arg| has_query(&arg.value));
        let ty = match name {
            "int" | "uint" | "real" | "imag" | "complex" => {
                let [width] = args else { return self.fail(format!("'{name}' takes one argument, its width")) };
                let bits = if is_open { None } else { Some(self.param_int(&width.value)?) };
                self.numeric_type(name, bits)?
            }
            "c_ptr" | "c_ptrConst" => {
                let [pointee] = args else { return self.fail(format!("'{name}' takes one argument, a type")) };
                Ty::new(TyKind::Pointer { pointee: self.type_of(&pointee.value)?, is_const: name == "c_ptrConst" })
            }
            "domain" if is_open && args.len() == 1 => Family::Domain.into(),
            "domain" if is_open => {
                let generic = self.library_type("_domain", Vec::new())?;
                let actuals = self.actuals(args)?;
                self.apply_type(generic, actuals, false)?
            }
            "domain" | "subdomain" | "index" => {
                let actuals = self.actuals(args)?;
                if actuals.first().and_then(|rank| rank.value.param_int()) > Some(MAX_RANK) {
                    return self.fail(format!("a domain's rank may be at most {MAX_RANK}"));
                }
                let hook = match name {
                    "domain" => "_domainType",
                    "subdomain" => "_subdomainType",
                    _ => "_indexType",
                };
                return self.call_in(PRELUDE, hook.into(), actuals).map(Some);
            }
            _ => return Ok(None),
        };
        Ok(Some(ty.into()))
    }

    fn numeric_type(&mut self, name: &str, bits: Option<i128>) -> Check<Ty> {
        Ok(match (name, bits) {
            ("int", None) => Family::Int.into(),
            ("uint", None) => Family::Uint.into(),
            ("real", None) => Family::Real.into(),
            ("imag", None) => Family::Imag.into(),
            (_, None) => self.library_type("_complex", Vec::new())?,
            ("int", Some(bits @ (8 | 16 | 32 | 64))) => Ty::new(TyKind::Int(bits as u8)),
            ("uint", Some(bits @ (8 | 16 | 32 | 64))) => Ty::new(TyKind::Uint(bits as u8)),
            ("real", Some(bits @ (32 | 64))) => Ty::new(TyKind::Real(bits as u8)),
            ("imag", Some(bits @ (32 | 64))) => Ty::new(TyKind::Imag(bits as u8)),
            ("complex", Some(bits @ (64 | 128))) => self.complex_type(bits as u8)?,
            (_, Some(bits)) => return self.fail(format!("illegal size {bits} for {name}")),
        })
    }

    /// `count * member`
    pub fn star_tuple(&mut self, count: &Value, member: Ty) -> Check<Ty> {
        match count.param_int() {
            Some(count @ 1..=MAX_TUPLE_SIZE) if member.fits_in(&mut (MAX_TYPE_PARTS / count as usize)) => {
                Ok(Ty::tuple(vec![member; count as usize]))
            }
            Some(1..=MAX_TUPLE_SIZE) => self.fail(format!("a type may have at most {MAX_TYPE_PARTS} parts")),
            Some(count) => self.fail(format!("a tuple's size must be from 1 to {MAX_TUPLE_SIZE}, but this is {count}")),
            None if count.ty() == Ty::ANY => Ok(Family::HomogeneousTuple(member).into()),
            None => self.fail("a tuple's size must be a param integer"),
        }
    }

    /// `owned C`, `atomic int` and their kin.
    pub fn decorated_type(&mut self, decorator: Symbol, inner: &'static ast::Expr) -> Check<Value> {
        if decorator == "sparse" {
            let ast::ExprKind::Call { args, .. } = &inner.kind else {
                return self.fail("expected 'sparse subdomain(D)'");
            };
            let actuals: Vec<Actual> = self.actuals(args)?;
            let parents = actuals
                .iter()
                .map(|actual| self.operand(actual.value.clone()).map(|parent| self.pin(parent).borrowed()));
            let parents = parents.collect::<Check<_>>()?;
            return Ok(Value::Type(self.call_in(PRELUDE, "_sparseSubdomainType".into(), actuals)?.ty(), parents));
        }
        let inner = self.type_of(inner)?;
        let Some(management) = Management::named(&decorator) else {
            return Ok(self.library_type(&format!("_{decorator}"), vec![inner.into()])?.into());
        };
        match inner.class() {
            Some(class) => Ok(Ty::from(ClassType { management: Some(management), ..class }).into()),
            None if inner == Ty::ANY => Ok(self.builtin_value(&decorator)?.unwrap_or(Value::VOID)),
            None => self.fail(format!("'{decorator}' needs a class type, but '{}' is not one", self.show(inner))),
        }
    }
}

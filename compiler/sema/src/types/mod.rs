//! Chapel's types, as the checker sees them.

mod builtin;
mod conversions;
mod display;
mod enums;
mod interfaces;
mod lower;
mod patterns;

pub use conversions::Conversion;
pub use enums::{Enum, EnumId};
pub use interfaces::Implementation;
pub use patterns::{has_query, is_open_domain};

use crate::calls::{InstanceId, ProcId};
use crate::checker::leak;
use crate::objects::AggregateId;
use crate::value::Static;

/// Compares by structure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty(&'static TyKind);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TyKind {
    Void,
    Nothing,
    Nil,
    Bool,
    Int(u8),
    Uint(u8),
    Real(u8),
    Imag(u8),
    Enum(EnumId),
    Tuple(&'static [Ty]),
    Record(Applied),
    Class(ClassType),
    Pointer {
        pointee: Ty,
        is_const: bool,
    },
    /// A call of an iterator, holding its arguments.
    Iterator(InstanceId),
    /// A promotion or loop expression of this element type.
    Lazy(Ty),
    /// One particular procedure, known to the checker.
    Procedure(ProcId),
    Signature(crate::calls::Signature),
    Family(Family),
}

/// A record or class with a value for each generic field that has one yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Applied {
    pub decl: AggregateId,
    pub role: Role,
    pub args: &'static [Option<Static>],
}

/// What the checker knows a library record to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Plain,
    Union,
    String,
    Bytes,
    Complex,
    Locale,
    Atomic,
    Sync,
    Range,
    Domain,
    OtherDomain,
    Array,
    Slice,
    OtherArray,
}

/// `None` leaves that part generic.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClassType {
    pub class: Option<Applied>,
    pub management: Option<Management>,
    pub nilable: Option<bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Management {
    Owned,
    Shared,
    Borrowed,
    Unmanaged,
}

/// A generic type that is not a record or class.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Family {
    Any,
    Int,
    Uint,
    Real,
    Imag,
    Integral,
    Numeric,
    Enum,
    Record,
    Union,
    Tuple,
    HomogeneousTuple(Ty),
    Iterator,
    Domain,
    Array(Ty),
    Interface(steeple_syntax::Symbol),
}

impl Management {
    pub const NAMES: [(&str, Management); 4] = [
        ("owned", Self::Owned),
        ("shared", Self::Shared),
        ("borrowed", Self::Borrowed),
        ("unmanaged", Self::Unmanaged),
    ];

    pub fn named(name: &str) -> Option<Management> {
        Self::NAMES.iter().find(|(spelling, _)| *spelling == name).map(|(_, management)| *management)
    }

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

impl Applied {
    pub fn is_generic(self) -> bool {
        self.args.iter().any(|arg| match arg {
            Some(Static::Type(ty)) => ty.is_generic(),
            other => other.is_none(),
        })
    }

    pub fn managed(self, management: Management) -> Ty {
        ClassType { class: Some(self), management: Some(management), nilable: Some(false) }.into()
    }
}

impl From<ClassType> for Ty {
    fn from(class: ClassType) -> Ty {
        Ty::new(TyKind::Class(class))
    }
}

impl From<Family> for Ty {
    fn from(family: Family) -> Ty {
        Ty::new(TyKind::Family(family))
    }
}

impl Ty {
    pub const VOID: Ty = Ty(&TyKind::Void);
    pub const NOTHING: Ty = Ty(&TyKind::Nothing);
    pub const NIL: Ty = Ty(&TyKind::Nil);
    pub const BOOL: Ty = Ty(&TyKind::Bool);
    pub const INT: Ty = Ty(&TyKind::Int(64));
    pub const INT32: Ty = Ty(&TyKind::Int(32));
    pub const UINT: Ty = Ty(&TyKind::Uint(64));
    pub const UINT32: Ty = Ty(&TyKind::Uint(32));
    pub const REAL: Ty = Ty(&TyKind::Real(64));
    pub const IMAG: Ty = Ty(&TyKind::Imag(64));
    pub const ANY: Ty = Ty(&TyKind::Family(Family::Any));
    pub const RAW: Ty = Ty(&TyKind::Pointer { pointee: Ty::VOID, is_const: false });

    pub fn new(kind: TyKind) -> Ty {
        Ty(Box::leak(Box::new(kind)))
    }

    pub fn tuple(members: Vec<Ty>) -> Ty {
        Ty::new(TyKind::Tuple(leak(members)))
    }

    pub fn kind(self) -> TyKind {
        *self.0
    }

    pub fn bits(self) -> Option<u8> {
        match self.kind() {
            TyKind::Int(bits) | TyKind::Uint(bits) | TyKind::Real(bits) | TyKind::Imag(bits) => Some(bits),
            _ if self.role() == Role::Complex => self.param_arg(0).map(|bits| bits as u8),
            _ => None,
        }
    }

    pub fn is_integral(self) -> bool {
        matches!(self.kind(), TyKind::Int(_) | TyKind::Uint(_))
    }

    pub fn is_real(self) -> bool {
        matches!(self.kind(), TyKind::Real(_))
    }

    /// The types whose operators are built in.
    pub fn is_arithmetic(self) -> bool {
        self.is_integral() || self.is_real() || self == Ty::BOOL
    }

    /// May index a range or a rectangular array.
    pub fn is_ordinal(self) -> bool {
        self.is_integral() || matches!(self.kind(), TyKind::Bool | TyKind::Enum(_))
    }

    pub fn is_text(self) -> bool {
        matches!(self.role(), Role::String | Role::Bytes)
    }

    pub fn is_array(self) -> bool {
        matches!(self.role(), Role::Array | Role::Slice | Role::OtherArray)
    }

    pub fn is_rectangular_array(self) -> bool {
        matches!(self.role(), Role::Array | Role::Slice)
    }

    pub fn is_domain(self) -> bool {
        matches!(self.role(), Role::Domain | Role::OtherDomain)
    }

    /// Yields values without storing them.
    pub fn is_stream(self) -> bool {
        matches!(self.kind(), TyKind::Iterator(_) | TyKind::Lazy(_))
    }

    pub fn is_promotable(self) -> bool {
        self.is_array() || self.is_domain() || self.is_stream() || self.role() == Role::Range
    }

    /// Formals and tasks refer to it and may change it, by default.
    pub fn is_shared_by_default(self) -> bool {
        self.is_array() || matches!(self.role(), Role::Atomic | Role::Sync)
    }

    /// A default or `const` formal gets its bits rather than its address.
    pub fn is_passed_by_value(self) -> bool {
        match self.kind() {
            TyKind::Record(record) => matches!(record.role, Role::Complex | Role::Range | Role::Locale),
            TyKind::Tuple(members) => members.len() <= 8 && members.iter().all(|member| member.is_passed_by_value()),
            _ => true,
        }
    }

    pub fn role(self) -> Role {
        match self.kind() {
            TyKind::Record(record) => record.role,
            _ => Role::Plain,
        }
    }

    pub fn class(self) -> Option<ClassType> {
        match self.kind() {
            TyKind::Class(class) => Some(class),
            _ => None,
        }
    }

    pub fn management(self) -> Option<Management> {
        self.class()?.management
    }

    pub fn is_nilable(self) -> bool {
        self.class().is_some_and(|class| class.nilable == Some(true))
    }

    pub fn aggregate(self) -> Option<Applied> {
        match self.kind() {
            TyKind::Record(record) => Some(record),
            TyKind::Class(class) => class.class,
            _ => None,
        }
    }

    pub fn members(self) -> Option<&'static [Ty]> {
        match self.kind() {
            TyKind::Tuple(members) => Some(members),
            _ => None,
        }
    }

    pub fn is_homogeneous_tuple(self) -> bool {
        self.members().is_some_and(|members| members.iter().all(|member| *member == members[0]))
    }

    /// The value of a record's generic field, by position.
    pub fn type_arg(self, index: usize) -> Option<Ty> {
        match (*self.aggregate()?.args.get(index)?)? {
            Static::Type(ty) => Some(ty),
            Static::Param(_) => None,
        }
    }

    pub fn param_arg(self, index: usize) -> Option<i128> {
        match (*self.aggregate()?.args.get(index)?)? {
            Static::Param(param) => param.int(),
            Static::Type(_) => None,
        }
    }

    /// How many domains complete it: an array's own and its elements', or a sparse domain's parent.
    pub fn domain_count(self) -> usize {
        match self.members() {
            Some(members) => members.iter().map(|member| member.domain_count()).sum(),
            None if self.is_array() => 1 + self.type_arg(0).map_or(0, Ty::domain_count),
            None => self.sparse_parent().is_some().into(),
        }
    }

    /// The rectangular domain within a distributed one.
    pub fn local_domain(self) -> Option<Ty> {
        self.type_arg(1).filter(|inner| self.role() == Role::OtherDomain && inner.role() == Role::Domain)
    }

    /// Only the store of a sparse domain has a second argument.
    pub fn sparse_parent(self) -> Option<Ty> {
        self.type_arg(3).filter(|_| self.role() == Role::OtherDomain)?.type_arg(1)
    }

    pub fn depth(self) -> usize {
        self.parts().map(|part| 1 + part.depth()).max().unwrap_or(0)
    }

    fn parts(self) -> impl Iterator<Item = Ty> {
        let args =
            (0..self.aggregate().map_or(0, |applied| applied.args.len())).filter_map(move |at| self.type_arg(at));
        args.chain(self.members().unwrap_or_default().iter().copied())
    }

    /// Counts its parts against `budget`, and stops when that runs out.
    pub fn fits_in(self, budget: &mut usize) -> bool {
        let Some(left) = budget.checked_sub(1) else { return false };
        *budget = left;
        self.parts().all(|part| part.fits_in(budget))
    }

    pub fn is_generic(self) -> bool {
        match self.kind() {
            TyKind::Family(_) => true,
            TyKind::Tuple(members) => members.iter().any(|member| member.is_generic()),
            TyKind::Record(record) => record.is_generic(),
            TyKind::Class(ClassType { class, management, nilable }) => {
                class.is_none_or(Applied::is_generic) || management.is_none() || nilable.is_none()
            }
            TyKind::Pointer { pointee, .. } => pointee.is_generic(),
            _ => false,
        }
    }
}

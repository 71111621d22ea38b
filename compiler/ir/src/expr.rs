//! Pure expressions, and the places that they read.

use crate::{FunctionId, GlobalId, Local, SiteId, Type, Types};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ExprKind {
    /// An integer or a bool, sign- or zero-extended as its type says.
    Int(i64),
    /// The bits of an `f64`, already rounded to the type.
    Real(u64),
    /// All bytes zero, in any type.
    Zero,
    /// A pointer to constant bytes, followed by a NUL, in the memory of the processor that evaluates it.
    Bytes(Vec<u8>),
    /// A host function's address, as `RAW`. For a kernel, the handle that the runtime launches.
    Function(FunctionId),
    Load(Box<Place>),
    /// May have any pointer type whose pointee is the place's type.
    Address(Box<Place>),
    Unary(UnaryOp, Box<Expr>),
    /// Both operands have one type, except for shifts and `Offset`.
    Binary(BinaryOp, Box<Expr>, Box<Expr>),
    /// Converts between bools, integers, reals and pointers as C does. A real out of an integer's range saturates.
    Cast(Box<Expr>),
    /// The same bits as another scalar type of the same size.
    Bitcast(Box<Expr>),
    /// Evaluates only the chosen operand.
    Select(Box<Expr>, Box<Expr>, Box<Expr>),
    /// A struct or an array from all of its members.
    Aggregate(Vec<Expr>),
    /// A member of a struct or array value.
    Member(Box<Expr>, u32),
    /// A function of C's `math.h`, named for `double`, at the width of its first real operand.
    Math(String, Vec<Expr>),
    /// True in a kernel and in whatever it calls.
    InKernel,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "snake_case")]
pub enum UnaryOp {
    Negate,
    /// Logical on a bool, bitwise on an integer.
    Not,
    CountOnes,
    LeadingZeros,
    TrailingZeros,
}

/// Integer arithmetic wraps. The checker guards division and shifts where checks are on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "snake_case")]
pub enum BinaryOp {
    Add,
    /// Adds a real to a running total, in any order with the others that are added to it so.
    Accumulate,
    Sub,
    Mul,
    /// A product of reals that is never fused with a sum.
    RoundedMul,
    Div,
    Rem,
    /// Also on bools, evaluating both operands.
    And,
    Or,
    Xor,
    /// The count has any integer type, and is taken modulo the width.
    Shl,
    Shr,
    /// On reals a NaN operand gives NaN.
    Min,
    Max,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    /// A pointer moved by an `I64` number of pointees.
    Offset,
}

impl BinaryOp {
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub kind: PlaceKind,
    pub ty: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum PlaceKind {
    Local(Local),
    Global(GlobalId),
    Deref(Expr),
    /// A field of a struct, or a fixed element of an array.
    Member(Box<Place>, u32),
    /// An element of an `Array` type, by an `I64` that is in range.
    Index(Box<Place>, Expr),
    /// An element of a Chapel array. Gone before codegen.
    Element(Box<Element>),
}

/// A rectangular array's buffer and shape.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct View {
    /// A `Data` pointer to the element at position zero of every dimension.
    pub data: Expr,
    /// A struct of four `[I64; rank]`, in the order of `LayoutField`.
    pub layout: Place,
    pub rank: u32,
    /// False when every stride is known to be 1.
    pub strided: bool,
    /// The last dimension's step is known to be 1.
    pub unit_step: bool,
}

/// Position `p` of a dimension, in `0..size`, has index `first + p * stride` and lies `p * step` elements on.
#[derive(Clone, Copy, Debug)]
pub enum LayoutField {
    First,
    Size,
    Stride,
    Step,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Element {
    pub view: View,
    /// One `I64` for each dimension.
    pub subscripts: Vec<Expr>,
    pub addressing: Addressing,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Addressing {
    /// The subscripts are positions, and in range.
    Position,
    /// The subscripts are indices, and assumed in bounds.
    Index,
    /// The subscripts are indices; evaluating the place halts at this site if they are out of bounds. The passes
    /// may make it an array of `I64`: the site, how indices print, and the bound that each strided dimension runs to.
    CheckedIndex(Expr),
}

impl View {
    /// Reads one entry of the layout, folding what is known statically.
    pub fn dimension(&self, types: &Types, field: LayoutField, dimension: u32) -> Expr {
        match field {
            LayoutField::Stride if !self.strided => Expr::i64(1),
            LayoutField::Step if self.unit_step && dimension + 1 == self.rank => Expr::i64(1),
            _ => self.layout.clone().member(types, field as u32).member(types, dimension).load(),
        }
    }
}

impl Element {
    /// Its positions, if its view is not strided or its subscripts are positions already.
    pub fn positions(&self, types: &Types) -> Vec<Expr> {
        let position = |(subscript, dimension): (&Expr, u32)| match self.addressing {
            Addressing::Position => subscript.clone(),
            _ => subscript.clone().binary(BinaryOp::Sub, self.view.dimension(types, LayoutField::First, dimension)),
        };
        self.subscripts.iter().zip(0..).map(position).collect()
    }
}

impl Expr {
    pub fn new(kind: ExprKind, ty: Type) -> Expr {
        Expr { kind, ty }
    }

    pub fn int(value: i64, ty: Type) -> Expr {
        Expr::new(ExprKind::Int(value), ty)
    }

    pub fn i64(value: i64) -> Expr {
        Expr::int(value, Type::I64)
    }

    pub fn bool(value: bool) -> Expr {
        Expr::int(value.into(), Type::BOOL)
    }

    pub fn site(site: SiteId) -> Expr {
        Expr::int(site.raw().into(), Type::U32)
    }

    pub fn zero(ty: Type) -> Expr {
        Expr::new(ExprKind::Zero, ty)
    }

    pub fn as_int(&self) -> Option<i64> {
        match self.kind {
            ExprKind::Int(value) => Some(value),
            _ => None,
        }
    }

    pub fn unary(self, op: UnaryOp) -> Expr {
        let ty = self.ty;
        Expr::new(ExprKind::Unary(op, Box::new(self)), ty)
    }

    pub fn binary(self, op: BinaryOp, right: Expr) -> Expr {
        let ty = if op.is_comparison() { Type::BOOL } else { self.ty };
        Expr::new(ExprKind::Binary(op, Box::new(self), Box::new(right)), ty)
    }

    pub fn cast(self, ty: Type) -> Expr {
        if self.ty == ty { self } else { Expr::new(ExprKind::Cast(Box::new(self)), ty) }
    }

    pub fn select(self, then: Expr, otherwise: Expr) -> Expr {
        let ty = then.ty;
        Expr::new(ExprKind::Select(Box::new(self), Box::new(then), Box::new(otherwise)), ty)
    }

    pub fn member(self, types: &Types, index: u32) -> Expr {
        let ty = types.member(self.ty, index);
        match self.kind {
            ExprKind::Load(place) => place.member(types, index).load(),
            ExprKind::Aggregate(mut members) => members.swap_remove(index as usize),
            _ => Expr::new(ExprKind::Member(Box::new(self), index), ty),
        }
    }

    /// The place that this pointer points to.
    pub fn deref(self, types: &Types) -> Place {
        match self.kind {
            ExprKind::Address(place) => *place,
            _ => Place { ty: types.pointee(self.ty).unwrap_or(Type::VOID), kind: PlaceKind::Deref(self) },
        }
    }
}

impl Place {
    pub fn local(local: Local, ty: Type) -> Place {
        Place { kind: PlaceKind::Local(local), ty }
    }

    pub fn load(self) -> Expr {
        let ty = self.ty;
        Expr::new(ExprKind::Load(Box::new(self)), ty)
    }

    /// A `Ref` pointer to this place.
    pub fn address(self, types: &mut Types) -> Expr {
        let ty = types.reference(self.ty);
        match self.kind {
            PlaceKind::Deref(pointer) if pointer.ty == ty => pointer,
            _ => Expr::new(ExprKind::Address(Box::new(self)), ty),
        }
    }

    pub fn member(self, types: &Types, index: u32) -> Place {
        Place { ty: types.member(self.ty, index), kind: PlaceKind::Member(Box::new(self), index) }
    }

    pub fn index(self, types: &Types, index: Expr) -> Place {
        Place { ty: types.member(self.ty, 0), kind: PlaceKind::Index(Box::new(self), index) }
    }
}

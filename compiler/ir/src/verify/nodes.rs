//! The typing rules of expressions and places, each for one node whose operands are already checked.

use super::{Checked, Level, Verifier, require};
use crate::{Addressing, BinaryOp, Expr, ExprKind, Place, PlaceKind, Type, TypeKind, UnaryOp, View};

impl Verifier<'_> {
    pub(super) fn kind(&self, ty: Type) -> TypeKind {
        self.program.types.kind(ty)
    }

    pub(super) fn pointee(&self, ty: Type) -> Result<Type, String> {
        let types = &self.program.types;
        types.pointee(ty).ok_or_else(|| format!("expected a pointer, found {}", types.display(ty)))
    }

    fn is_int(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Int { .. })
    }

    fn is_real(&self, ty: Type) -> bool {
        matches!(self.kind(ty), TypeKind::Real { .. })
    }

    fn is_scalar(&self, ty: Type) -> bool {
        ty == Type::BOOL || self.is_int(ty) || self.is_real(ty) || self.program.types.pointee(ty).is_some()
    }

    fn member_count(&self, ty: Type) -> Result<usize, String> {
        match self.kind(ty) {
            TypeKind::Array { len, .. } => Ok(len as usize),
            TypeKind::Struct(_) => Ok(self.program.types.fields(ty).len()),
            _ => Err(format!("{} has no members", self.program.types.display(ty))),
        }
    }

    fn member(&self, whole: Type, index: u32) -> Result<Type, String> {
        require((index as usize) < self.member_count(whole)?, "the member does not exist")?;
        Ok(self.program.types.member(whole, index))
    }

    pub(super) fn expr(&self, expr: &Expr) -> Checked {
        let (ty, types) = (expr.ty, &self.program.types);
        match &expr.kind {
            ExprKind::Int(value) => {
                let fits = match self.kind(ty) {
                    TypeKind::Bool => matches!(value, 0 | 1),
                    TypeKind::Int { bits: 64, .. } => true,
                    TypeKind::Int { bits, signed: true } => matches!(value >> (bits - 1), 0 | -1),
                    TypeKind::Int { bits, signed: false } => value >> bits == 0,
                    _ => false,
                };
                require(fits, "the integer constant does not fit its type")
            }
            ExprKind::Real(_) => require(self.is_real(ty), "a real constant needs a real type"),
            ExprKind::Zero => Ok(()),
            ExprKind::Bytes(_) => self.pointee(ty).map(drop),
            ExprKind::Function(id) => {
                require(id.index() < self.program.functions.len(), "the function does not exist")?;
                self.same(ty, Type::RAW)
            }
            ExprKind::Load(place) => self.same(ty, place.ty),
            ExprKind::Address(place) => self.same(self.pointee(ty)?, place.ty),
            ExprKind::Unary(op, operand) => {
                let also_takes = match op {
                    UnaryOp::Negate => self.is_real(ty),
                    UnaryOp::Not => ty == Type::BOOL,
                    _ => false,
                };
                require(self.is_int(ty) || also_takes, "the unary operator does not take this type")?;
                self.same(operand.ty, ty)
            }
            ExprKind::Binary(op, left, right) => self.binary(*op, left.ty, right.ty, ty),
            ExprKind::Cast(operand) => {
                require(self.is_scalar(ty) && self.is_scalar(operand.ty), "only scalars can be cast")
            }
            ExprKind::Bitcast(operand) => require(
                self.is_scalar(ty) && self.is_scalar(operand.ty) && types.size(ty) == types.size(operand.ty),
                "a bitcast needs scalars of one size",
            ),
            ExprKind::Select(condition, then, otherwise) => {
                self.same(condition.ty, Type::BOOL)?;
                self.same(then.ty, ty)?;
                self.same(otherwise.ty, ty)
            }
            ExprKind::Aggregate(members) => {
                require(members.len() == self.member_count(ty)?, "an aggregate needs all of its members")?;
                members.iter().zip(0..).try_for_each(|(member, index)| self.same(member.ty, types.member(ty, index)))
            }
            ExprKind::Member(whole, index) => self.same(ty, self.member(whole.ty, *index)?),
            ExprKind::Math(_, args) => require(args.iter().any(|arg| self.is_real(arg.ty)), "no operand is a real"),
            ExprKind::InKernel => self.same(ty, Type::BOOL),
        }
    }

    fn binary(&self, op: BinaryOp, left: Type, right: Type, result: Type) -> Checked {
        use BinaryOp::{And, Max, Min, Offset, Or, Shl, Shr, Xor};
        self.same(result, if op.is_comparison() { Type::BOOL } else { left })?;
        let takes_operands = match op {
            Offset => return self.pointee(left).and_then(|_| self.same(right, Type::I64)),
            Shl | Shr => return require(self.is_int(left) && self.is_int(right), "a shift needs integers"),
            And | Or | Xor => self.is_int(left) || left == Type::BOOL,
            Min | Max => self.is_int(left) || self.is_real(left) || left == Type::BOOL,
            _ if op.is_comparison() => self.is_scalar(left),
            _ => self.is_int(left) || self.is_real(left),
        };
        require(takes_operands, "the binary operator does not take this type")?;
        self.same(right, left)
    }

    pub(super) fn place(&self, place: &Place) -> Checked {
        let expected = match &place.kind {
            PlaceKind::Local(local) => {
                require(!self.cursors.contains_key(local), "a cursor is not a place")?;
                self.type_of(*local)?
            }
            PlaceKind::Global(id) => self.program.globals.get(*id).ok_or("the global does not exist")?.ty,
            PlaceKind::Deref(pointer) => self.pointee(pointer.ty)?,
            PlaceKind::Member(whole, index) => self.member(whole.ty, *index)?,
            PlaceKind::Index(whole, index) => {
                self.same(index.ty, Type::I64)?;
                let TypeKind::Array { element, .. } = self.kind(whole.ty) else {
                    return Err("only an array type can be indexed".into());
                };
                element
            }
            PlaceKind::Element(element) => {
                require(self.level > Level::Low, "an array element should have been lowered")?;
                require(element.subscripts.len() == element.view.rank as usize, "each dimension needs one subscript")?;
                element.subscripts.iter().try_for_each(|subscript| self.same(subscript.ty, Type::I64))?;
                if let Addressing::CheckedIndex(site) = &element.addressing
                    && !matches!(self.program.types.kind(site.ty), TypeKind::Array { .. })
                {
                    self.same(site.ty, Type::U32)?;
                }
                self.view(&element.view)?
            }
        };
        self.same(place.ty, expected)
    }

    /// Gives the type of the view's elements.
    pub(super) fn view(&self, view: &View) -> Result<Type, String> {
        let fields = self.program.types.fields(view.layout.ty);
        let row = TypeKind::Array { element: Type::I64, len: view.rank };
        let is_layout = fields.len() == 4 && fields.iter().all(|field| self.kind(field.ty) == row);
        require(is_layout, "a layout is four arrays of one `I64` for each dimension")?;
        self.pointee(view.data.ty)
    }
}

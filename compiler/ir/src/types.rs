//! Interned types. Layout is C's, and the same on the host and on every device.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

index_vec::define_index_type! { pub struct Type = u32; }
index_vec::define_index_type! { pub struct StructId = u32; }

impl Type {
    pub const VOID: Type = Type::from_raw_unchecked(0);
    pub const BOOL: Type = Type::from_raw_unchecked(1);
    pub const I32: Type = Type::from_raw_unchecked(2);
    pub const I64: Type = Type::from_raw_unchecked(3);
    pub const U8: Type = Type::from_raw_unchecked(4);
    pub const U32: Type = Type::from_raw_unchecked(5);
    pub const U64: Type = Type::from_raw_unchecked(6);
    pub const F32: Type = Type::from_raw_unchecked(7);
    pub const F64: Type = Type::from_raw_unchecked(8);
    /// A `Data` pointer to `Void`.
    pub const RAW: Type = Type::from_raw_unchecked(9);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TypeKind {
    /// No bytes; may be the type of a local or a field.
    Void,
    /// One byte in memory.
    Bool,
    Int {
        bits: u8,
        signed: bool,
    },
    Real {
        bits: u8,
    },
    Pointer {
        pointee: Type,
        kind: PointerKind,
    },
    Struct(StructId),
    /// A homogeneous tuple or a fixed-size buffer.
    Array {
        element: Type,
        len: u32,
    },
    /// The state of a suspended iterator; see `Stmt::CursorOpen`. Gone after the iterator pass.
    Cursor,
}

/// A wide pointer packs a locale into the top byte of an address: 0 for the host, `n + 1` for GPU `n`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PointerKind {
    /// The address of a place. Wide only if that place can be in a `Data` buffer.
    Ref,
    /// A class instance or an array header. Never wide; may be nil.
    Object,
    /// An array's buffer or a C pointer. May be wide in any program that uses a GPU.
    Data,
    /// Made by the passes for a kernel, and never wide. It is a multiple of `align`, and if it `is_constant`, nothing
    /// writes its pointee while the kernel runs.
    Proven { is_constant: bool, align: u8 },
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub name: String,
    /// A class's first field is its parent's struct.
    pub fields: Vec<Field>,
    /// The type's spelling in C, for an `extern record`.
    pub c_name: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub ty: Type,
}

impl Field {
    /// Names bytes of an extern type whose contents only C knows.
    pub const HIDDEN: &str = "_hidden";
}

#[derive(Clone, Debug)]
pub struct Types {
    kinds: IndexVec<Type, TypeKind>,
    interned: FxHashMap<TypeKind, Type>,
    pub structs: IndexVec<StructId, Struct>,
}

impl Default for Types {
    fn default() -> Self {
        let mut types = Types { kinds: IndexVec::new(), interned: FxHashMap::default(), structs: IndexVec::new() };
        types.intern(TypeKind::Void);
        types.intern(TypeKind::Bool);
        for (bits, signed) in [(32, true), (64, true), (8, false), (32, false), (64, false)] {
            types.intern(TypeKind::Int { bits, signed });
        }
        types.intern(TypeKind::Real { bits: 32 });
        types.intern(TypeKind::Real { bits: 64 });
        types.pointer(Type::VOID, PointerKind::Data);
        types
    }
}

impl Types {
    pub fn intern(&mut self, kind: TypeKind) -> Type {
        *self.interned.entry(kind).or_insert_with(|| self.kinds.push(kind))
    }

    pub fn kind(&self, ty: Type) -> TypeKind {
        self.kinds[ty]
    }

    pub fn pointer(&mut self, pointee: Type, kind: PointerKind) -> Type {
        self.intern(TypeKind::Pointer { pointee, kind })
    }

    pub fn reference(&mut self, pointee: Type) -> Type {
        self.pointer(pointee, PointerKind::Ref)
    }

    pub fn array(&mut self, element: Type, len: u32) -> Type {
        self.intern(TypeKind::Array { element, len })
    }

    /// A new struct type, distinct from every other.
    pub fn add_struct(&mut self, name: impl Into<String>, fields: Vec<Field>) -> Type {
        let id = self.structs.push(Struct { name: name.into(), fields, c_name: None });
        self.intern(TypeKind::Struct(id))
    }

    /// Empty for anything but a struct.
    pub fn fields(&self, ty: Type) -> &[Field] {
        match self.kind(ty) {
            TypeKind::Struct(id) => &self.structs[id].fields,
            _ => &[],
        }
    }

    /// The type of field or element `index` of a struct or an array.
    pub fn member(&self, ty: Type, index: u32) -> Type {
        match self.kind(ty) {
            TypeKind::Array { element, .. } => element,
            _ => self.fields(ty)[index as usize].ty,
        }
    }

    pub fn member_count(&self, ty: Type) -> usize {
        match self.kind(ty) {
            TypeKind::Array { len, .. } => len as usize,
            _ => self.fields(ty).len(),
        }
    }

    pub fn pointee(&self, ty: Type) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Pointer { pointee, .. } => Some(pointee),
            _ => None,
        }
    }

    pub fn align(&self, ty: Type) -> u64 {
        match self.kind(ty) {
            TypeKind::Struct(_) => self.fields(ty).iter().map(|field| self.align(field.ty)).max().unwrap_or(1),
            TypeKind::Array { element, .. } => self.align(element),
            _ => self.size(ty).max(1),
        }
    }

    pub fn size(&self, ty: Type) -> u64 {
        match self.kind(ty) {
            TypeKind::Void => 0,
            TypeKind::Bool => 1,
            TypeKind::Int { bits, .. } | TypeKind::Real { bits } => u64::from(bits / 8),
            TypeKind::Pointer { .. } | TypeKind::Cursor => 8,
            TypeKind::Struct(_) => self.end_of(self.fields(ty)).next_multiple_of(self.align(ty)),
            TypeKind::Array { element, len } => self.size(element) * u64::from(len),
        }
    }

    /// Where field `index` of a struct starts, in bytes.
    pub fn offset(&self, ty: Type, index: u32) -> u64 {
        let before = &self.fields(ty)[..index as usize];
        self.end_of(before).next_multiple_of(self.align(self.member(ty, index)))
    }

    fn end_of(&self, fields: &[Field]) -> u64 {
        fields.iter().fold(0, |end, field| end.next_multiple_of(self.align(field.ty)) + self.size(field.ty))
    }
}

//! How each type is held: where its members lie, and whether its values fit in registers.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use steeple_ir::{Field, Type, TypeKind, Types};

/// A scalar inside a type.
#[derive(Clone, Copy)]
pub struct Leaf {
    pub offset: u64,
    pub ty: Type,
}

pub struct Layout {
    pub size: u64,
    pub align: u32,
    /// `None` if there are too many to hold in registers.
    pub leaves: Option<Vec<Leaf>>,
    field_offsets: Vec<u64>,
}

pub struct Layouts<'c> {
    types: &'c Types,
    max_leaves: u64,
    cache: FxHashMap<Type, Rc<Layout>>,
}

impl<'c> Layouts<'c> {
    pub fn new(types: &'c Types, max_leaves: u64) -> Self {
        Layouts { types, max_leaves, cache: FxHashMap::default() }
    }

    pub fn of(&mut self, ty: Type) -> Rc<Layout> {
        let (types, max_leaves) = (self.types, self.max_leaves);
        let layout = self.cache.entry(ty).or_insert_with(|| {
            Rc::new(Layout {
                size: types.size(ty),
                align: types.align(ty) as u32,
                leaves: (leaf_count(types, ty) <= max_leaves).then(|| leaves(types, ty)),
                field_offsets: (0..types.fields(ty).len() as u32).map(|index| types.offset(ty, index)).collect(),
            })
        });
        Rc::clone(layout)
    }

    pub fn member_offset(&mut self, ty: Type, index: u32) -> u64 {
        match self.types.kind(ty) {
            TypeKind::Array { element, .. } => self.of(element).size * u64::from(index),
            _ => self.of(ty).field_offsets[index as usize],
        }
    }

    /// Which of the leaves of a type that fits in registers belong to one member.
    pub fn member_leaves(&mut self, ty: Type, index: u32) -> std::ops::Range<usize> {
        let start = self.member_offset(ty, index);
        let end = start + self.of(self.types.member(ty, index)).size;
        let layout = self.of(ty);
        let leaves = layout.leaves.as_deref().unwrap_or_default();
        leaves.partition_point(|leaf| leaf.offset < start)..leaves.partition_point(|leaf| leaf.offset < end)
    }
}

pub fn is_scalar(types: &Types, ty: Type) -> bool {
    !matches!(types.kind(ty), TypeKind::Void | TypeKind::Struct(_) | TypeKind::Array { .. })
}

pub fn has_hidden_bytes(types: &Types, ty: Type) -> bool {
    match types.kind(ty) {
        TypeKind::Array { element, .. } => has_hidden_bytes(types, element),
        _ => types.fields(ty).iter().any(|field| field.name == Field::HIDDEN || has_hidden_bytes(types, field.ty)),
    }
}

fn leaf_count(types: &Types, ty: Type) -> u64 {
    match types.kind(ty) {
        TypeKind::Void => 0,
        TypeKind::Struct(_) => types.fields(ty).iter().map(|field| leaf_count(types, field.ty)).sum(),
        TypeKind::Array { element, len } => leaf_count(types, element) * u64::from(len),
        _ => 1,
    }
}

/// Every scalar of a type, in the order of their offsets.
pub fn leaves(types: &Types, ty: Type) -> Vec<Leaf> {
    let within = |member, start: u64| {
        leaves(types, member).into_iter().map(move |leaf| Leaf { offset: start + leaf.offset, ..leaf })
    };
    match types.kind(ty) {
        _ if types.size(ty) == 0 => Vec::new(),
        TypeKind::Struct(_) => {
            (0..).zip(types.fields(ty)).flat_map(|(index, field)| within(field.ty, types.offset(ty, index))).collect()
        }
        TypeKind::Array { element, len } => {
            (0..u64::from(len)).flat_map(|index| within(element, index * types.size(element))).collect()
        }
        _ => vec![Leaf { offset: 0, ty }],
    }
}

//! Names the memory that a place may denote, by root, type and field, and tells when two such names may overlap.

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Node, Role, walk_nodes, walk_stmts};
use steeple_ir::*;

pub fn pointer_kind(types: &Types, ty: Type) -> Option<PointerKind> {
    match types.kind(ty) {
        TypeKind::Pointer { kind, .. } => Some(kind),
        _ => None,
    }
}

/// Whether a value of this type is, or has inside it, one that passes the test.
pub fn contains(types: &Types, ty: Type, test: &impl Fn(Type) -> bool) -> bool {
    test(ty)
        || match types.kind(ty) {
            TypeKind::Array { element, .. } => contains(types, element, test),
            _ => types.fields(ty).iter().any(|field| contains(types, field.ty, test)),
        }
}

pub fn holds_pointers(types: &Types, ty: Type) -> bool {
    contains(types, ty, &|ty| types.pointee(ty).is_some())
}

const TEXT_FIELD: &str = "_bytes";

/// Whether this is `string` or `bytes`: a pointer to the text, and then its size.
pub fn is_text(types: &Types, ty: Type) -> bool {
    types.fields(ty).first().is_some_and(|field| field.name == TEXT_FIELD)
}

/// Whether this is a union: its fields, and then the number of the one that holds a value.
pub fn is_union(types: &Types, ty: Type) -> bool {
    types.fields(ty).last().is_some_and(|field| field.name == "_active")
}

/// What a pointer of unknown value can point to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// A whole element of an array or of a C buffer.
    Buffer,
    /// A class instance or an array header.
    Object,
    /// Any part of anything whose address is known.
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Local(Local),
    Global(GlobalId),
    /// With the local that holds the pointer, if that comes from outside the code that was examined.
    Pointee(Memory, Option<Local>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub root: Root,
    /// The type of the root.
    pub ty: Type,
    /// The members taken from the root. All elements of an `Array` type count as member 0.
    pub path: Vec<u32>,
}

impl Access {
    fn whole(root: Root, ty: Type) -> Access {
        Access { root, ty, path: Vec::new() }
    }

    /// Whatever a pointer of this type points to.
    pub fn through(types: &Types, pointer: Type, holder: Option<Local>) -> Access {
        let pointee = types.pointee(pointer).unwrap_or(Type::VOID);
        let memory = match (pointer_kind(types, pointer), pointer_kind(types, pointee)) {
            (Some(PointerKind::Object), _) => Memory::Object,
            // A slice's slot points into a header.
            (Some(PointerKind::Data), Some(PointerKind::Data)) => Memory::Any,
            (Some(PointerKind::Data), _) => Memory::Buffer,
            _ => Memory::Any,
        };
        Access::whole(Root::Pointee(memory, holder), pointee)
    }

    fn type_at(&self, types: &Types, depth: usize) -> Type {
        self.path[..depth].iter().fold(self.ty, |ty, &member| types.member(ty, member))
    }

    /// Whether what is accessed is, or has inside it, a value that passes the test.
    pub fn holds(&self, types: &Types, test: impl Fn(Type) -> bool) -> bool {
        contains(types, self.type_at(types, self.path.len()), &test)
    }

    /// Whether what is accessed includes a string's pointer.
    pub fn holds_text(&self, types: &Types) -> bool {
        self.holds(types, |ty| is_text(types, ty)) || self.field(types) == Some(TEXT_FIELD)
    }

    /// The name of the field that the path ends in.
    pub fn field<'t>(&self, types: &'t Types) -> Option<&'t str> {
        let (&last, before) = self.path.split_last()?;
        Some(&types.fields(self.type_at(types, before.len())).get(last as usize)?.name)
    }

    /// The part at `path` of this memory, taken as a `ty`. A variable taken as another type is accessed whole.
    pub fn project(mut self, types: &Types, ty: Type, path: &[u32]) -> Access {
        if self.type_at(types, self.path.len()) == ty || ty == Type::VOID {
            self.path.extend(path);
            self
        } else if let Root::Pointee(..) = self.root {
            Access { root: self.root, ty, path: path.to_vec() }
        } else {
            Access::whole(self.root, self.ty)
        }
    }

    /// `escapes` tells whether a pointer of unknown value may point to a local.
    pub fn overlaps(&self, other: &Access, types: &Types, escapes: &impl Fn(Local) -> bool) -> bool {
        let roots_meet = match (self.root, other.root) {
            (Root::Pointee(Memory::Any, _), root) | (root, Root::Pointee(Memory::Any, _)) => match root {
                Root::Local(local) => escapes(local),
                _ => true,
            },
            (Root::Pointee(first, _), Root::Pointee(second, _)) => first == second,
            (first, second) => first == second,
        };
        let is_untyped = |access: &Access| matches!(access.root, Root::Pointee(..)) && access.ty == Type::VOID;
        roots_meet
            && (is_untyped(self) || is_untyped(other) || self.may_lie_in(other, types) || other.may_lie_in(self, types))
    }

    /// Whether this root may be the other's or a part of it, with the two paths meeting.
    fn may_lie_in(&self, outer: &Access, types: &Types) -> bool {
        let meets_at = |depth: usize| {
            outer.type_at(types, depth) == self.ty && outer.path[depth..].iter().zip(&self.path).all(|(a, b)| a == b)
        };
        match self.root {
            // An object may be the parent part of a larger one.
            Root::Pointee(Memory::Any | Memory::Object, _) => {
                (0..=outer.path.len()).any(meets_at)
                    || contains(types, outer.type_at(types, outer.path.len()), &|ty| ty == self.ty)
            }
            _ => meets_at(0),
        }
    }
}

/// How a block declares and assigns its locals, regardless of order.
#[derive(Default)]
pub struct Definitions {
    pub declared: FxHashSet<Local>,
    /// The locals whose address, or that of a part, is taken.
    pub addressed: FxHashSet<Local>,
    pub assignments: FxHashMap<Local, u32>,
    /// Each value that a pointer is given.
    pointers: FxHashMap<Local, Vec<Expr>>,
    /// The locals given a value that no expression states.
    computed: FxHashSet<Local>,
}

impl Definitions {
    pub fn of(types: &Types, block: &[Stmt]) -> Definitions {
        let mut found = Definitions::default();
        walk_stmts(block, &mut |stmt| match stmt {
            Stmt::Let(local, value) => {
                found.declared.insert(*local);
                value.iter().for_each(|value| found.assign(types, *local, value));
            }
            Stmt::Assign(place, value) => place.root_local().iter().for_each(|&to| found.assign(types, to, value)),
            _ => stmt.for_each_local(|&local, role| {
                if role == Role::Declared {
                    found.declared.insert(local);
                }
                if role != Role::Read {
                    *found.assignments.entry(local).or_default() += 1;
                }
                // Shared memory is nothing that code outside the block could name.
                if role != Role::Read
                    && !matches!(stmt, Stmt::Call { callee: Callee::Intrinsic(Intrinsic::SharedMemory), .. })
                {
                    found.computed.insert(local);
                }
            }),
        });
        walk_nodes(block, &mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Address(place), .. }) = node {
                found.addressed.extend(place.root_local());
            }
        });
        found
    }

    fn assign(&mut self, types: &Types, local: Local, value: &Expr) {
        *self.assignments.entry(local).or_default() += 1;
        if types.pointee(value.ty).is_some() {
            self.pointers.entry(local).or_default().push(value.clone());
        }
    }

    /// Whether the local keeps its first value.
    pub fn is_fixed(&self, local: Local) -> bool {
        let assignments = self.assignments.get(&local).copied().unwrap_or(0);
        !self.addressed.contains(&local) && assignments == u32::from(self.declared.contains(&local))
    }

    pub fn resolve(&self, types: &Types, place: &Place) -> Vec<Access> {
        self.resolve_within(types, place, &mut Vec::new())
    }

    pub fn pointees(&self, types: &Types, pointer: &Expr) -> Vec<Access> {
        self.pointees_within(types, pointer, &mut Vec::new())
    }

    fn resolve_within(&self, types: &Types, place: &Place, open: &mut Vec<Local>) -> Vec<Access> {
        let (bases, ty, member) = match &place.kind {
            PlaceKind::Local(local) => return vec![Access::whole(Root::Local(*local), place.ty)],
            PlaceKind::Global(global) => return vec![Access::whole(Root::Global(*global), place.ty)],
            PlaceKind::Deref(pointer) => (self.pointees_within(types, pointer, open), place.ty, None),
            PlaceKind::Element(element) => (self.pointees_within(types, &element.view.data, open), place.ty, None),
            PlaceKind::Member(base, index) if matches!(types.kind(base.ty), TypeKind::Struct(_)) => {
                (self.resolve_within(types, base, open), base.ty, Some(*index))
            }
            PlaceKind::Member(base, _) | PlaceKind::Index(base, _) => {
                (self.resolve_within(types, base, open), base.ty, Some(0))
            }
        };
        bases.into_iter().map(|base| base.project(types, ty, member.as_slice())).collect()
    }

    /// `open` holds the locals whose values are being followed.
    fn pointees_within(&self, types: &Types, pointer: &Expr, open: &mut Vec<Local>) -> Vec<Access> {
        let is_object = |ty| pointer_kind(types, ty) == Some(PointerKind::Object);
        match &pointer.kind {
            ExprKind::Zero | ExprKind::Bytes(_) => Vec::new(),
            ExprKind::Address(place) => self.resolve_within(types, place, open),
            ExprKind::Binary(BinaryOp::Offset, base, _) => self.pointees_within(types, base, open),
            ExprKind::Cast(base) if types.pointee(base.ty).is_some() && is_object(base.ty) == is_object(pointer.ty) => {
                self.pointees_within(types, base, open)
            }
            ExprKind::Select(_, first, second) => {
                [first, second].into_iter().flat_map(|arm| self.pointees_within(types, arm, open)).collect()
            }
            ExprKind::Load(place)
                if let PlaceKind::Local(local) = place.kind
                    && !self.addressed.contains(&local)
                    && !self.computed.contains(&local) =>
            {
                if open.contains(&local) {
                    return Vec::new();
                }
                open.push(local);
                let values = self.pointers.get(&local).into_iter().flatten();
                let mut found: Vec<_> = values.flat_map(|value| self.pointees_within(types, value, open)).collect();
                open.pop();
                found
                    .extend((!self.declared.contains(&local)).then(|| Access::through(types, pointer.ty, Some(local))));
                found
            }
            _ => vec![Access::through(types, pointer.ty, None)],
        }
    }
}

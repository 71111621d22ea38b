//! Decides what a parallel loop could as well compute before it starts, even if it never reaches the computation.

use rustc_hash::FxHashSet;
use steeple_ir::visit::Node;
use steeple_ir::*;

use super::access::{Access, Definitions, Memory, Root, holds_pointers, is_union, pointer_kind};
use super::effects::Effects;
use super::task::Sharing;
use crate::deletions::Deletions;
use crate::dependence::is_header;
use crate::emit::Emitter;

pub struct Invariance<'a> {
    pub effects: Effects,
    pub definitions: Definitions,
    pub sharing: &'a Sharing,
    /// If an object may have been deleted by now, the locals that cannot point into one.
    pub sound_pointers: Option<FxHashSet<Local>>,
}

/// What the rest of the program tells of a loop.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub sharing: &'a Sharing,
    pub deletions: &'a Deletions,
}

/// What a path leads to.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Anything,
    /// The data or the layout of an array, which no program reaches by a reference to a scalar.
    Descriptor,
}

impl<'a> Invariance<'a> {
    /// For a loop of the emitter's open function.
    pub fn of(e: &Emitter, stmt: &Stmt, effects: Effects, around: Surroundings<'a>) -> Self {
        // A caller that passes a reference, or calls a method, has itself used what they point to.
        let is_sound = |param: &Local| {
            let LocalDecl { name, ty } = &e.function.locals[*param];
            name == "this" || pointer_kind(e.types(), *ty) == Some(PointerKind::Ref)
        };
        let sound_pointers =
            around.deletions.may_precede(stmt).then(|| e.function.params.iter().copied().filter(is_sound).collect());
        let definitions = Definitions::of(e.types(), std::slice::from_ref(stmt));
        Invariance { effects, definitions, sharing: around.sharing, sound_pointers }
    }

    pub fn is_invariant(&self, program: &Program, expr: &Expr, target: Target) -> bool {
        let is_integer = matches!(program.types.kind(expr.ty), TypeKind::Int { .. });
        match &expr.kind {
            // Each processor has its own literals.
            ExprKind::Bytes(_) | ExprKind::Function(_) | ExprKind::InKernel => false,
            ExprKind::Load(place) => self.is_unchanged(program, place, target),
            ExprKind::Address(place) => self.is_stationary(program, place, target),
            ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor) if is_integer && divisor.as_int() < Some(1) => {
                false
            }
            _ => {
                let mut all = true;
                Node::Expr(expr).for_each_child(|child| {
                    all = all && matches!(child, Node::Expr(child) if self.is_invariant(program, child, target));
                });
                all
            }
        }
    }

    pub fn is_unchanged(&self, program: &Program, place: &Place, target: Target) -> bool {
        self.is_stationary(program, place, target) && !self.may_write(program, place, target)
    }

    /// Whether the place is the same in every iteration, and safe to read if no pointer on the way is nil.
    pub fn is_stationary(&self, program: &Program, place: &Place, target: Target) -> bool {
        match &place.kind {
            PlaceKind::Local(local) => !self.definitions.declared.contains(local),
            PlaceKind::Global(_) => true,
            // An inactive field keeps its old pointers.
            PlaceKind::Member(base, _)
                if is_union(&program.types, base.ty) && holds_pointers(&program.types, place.ty) =>
            {
                false
            }
            PlaceKind::Member(base, _) => self.is_stationary(program, base, target),
            PlaceKind::Deref(pointer) => {
                self.is_fixed_pointer(program, pointer, target) && !self.may_dangle(&program.types, pointer)
            }
            PlaceKind::Index(..) | PlaceKind::Element(_) => false,
        }
    }

    pub fn is_fixed_pointer(&self, program: &Program, pointer: &Expr, target: Target) -> bool {
        let is_buffer = Access::through(&program.types, pointer.ty, None).root == Root::Pointee(Memory::Buffer, None);
        !is_buffer && self.is_trustworthy(&program.types, pointer) && self.is_invariant(program, pointer, target)
    }

    /// Whether it may point into a deleted object. An array's header lives as long as the array that names it.
    pub fn may_dangle(&self, types: &Types, pointer: &Expr) -> bool {
        let Some(sound) = &self.sound_pointers else { return false };
        match &pointer.kind {
            _ if types.pointee(pointer.ty).is_some_and(|pointee| is_header(types, pointee)) => false,
            ExprKind::Address(_) => false,
            ExprKind::Cast(from) => self.may_dangle(types, from),
            ExprKind::Load(place) => match (&place.kind, &place.root().kind) {
                (PlaceKind::Local(local), _) => !sound.contains(local),
                // The slot of a slice is as sound as a reference to the slice.
                (_, PlaceKind::Deref(slice)) if pointer_kind(types, pointer.ty) == Some(PointerKind::Data) => {
                    self.may_dangle(types, slice)
                }
                _ => true,
            },
            _ => true,
        }
    }

    pub fn may_write(&self, program: &Program, place: &Place, target: Target) -> bool {
        let types = &program.types;
        let escapes = |local| self.sharing.escapes(local) || self.definitions.addressed.contains(&local);
        let counts = |write: &&Access| {
            target == Target::Anything
                || !matches!(write.root, Root::Pointee(Memory::Any, _))
                || !matches!(types.kind(write.ty), TypeKind::Int { .. } | TypeKind::Array { .. })
        };
        self.definitions.resolve(types, place).iter().any(|read| {
            let is_exposed = match read.root {
                Root::Local(local) => escapes(local),
                Root::Global(global) => !program.globals[global].is_const,
                Root::Pointee(..) => true,
            };
            let meets =
                |write: &Access| (is_exposed || write.root == read.root) && write.overlaps(read, types, &escapes);
            (is_exposed && (self.effects.opaque || self.effects.synchronises))
                || self.effects.writes.iter().filter(counts).any(meets)
        })
    }

    /// Whether the pointer is nil or points to what its type says. Arithmetic and downcasts hold only under the loop's
    /// own conditions.
    fn is_trustworthy(&self, types: &Types, pointer: &Expr) -> bool {
        let is_object = |pointer: &Expr| pointer_kind(types, pointer.ty) == Some(PointerKind::Object);
        match &pointer.kind {
            ExprKind::Load(_) | ExprKind::Member(..) | ExprKind::Address(_) => true,
            // Objects are untyped until a field is read. A downcast is to a class with a parent of its own, and
            // follows a test of the object's class.
            ExprKind::Cast(from) if is_object(from) && is_object(pointer) => {
                let parent = |&class: &Type| types.fields(class).first().filter(|f| f.name == "super").map(|f| f.ty);
                let depth = std::iter::successors(types.pointee(pointer.ty), parent).count();
                let tests_class = || self.effects.reads.iter().any(|read| read.field(types) == Some("_classId"));
                (depth <= 2 || !tests_class()) && self.is_trustworthy(types, from)
            }
            _ => false,
        }
    }
}

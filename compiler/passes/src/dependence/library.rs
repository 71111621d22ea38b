//! Recognises the library's arrays, domains and allocators in the IR.

use rustc_hash::FxHashSet;
use steeple_ir::*;

use super::purpose;

/// The types that a program's allocators show to be arrays and domains.
#[derive(Default)]
pub struct Library {
    pub arrays: FxHashSet<Type>,
    pub dense_domains: FxHashSet<Type>,
}

impl Library {
    pub fn of(program: &Program) -> Library {
        let mut library = Library::default();
        for function in &program.functions {
            if let Some(Purpose::AllocateArray { is_dense, .. }) = function.purpose {
                library.arrays.insert(function.result);
                let domain = program.types.pointee(function.locals[function.params[0]].ty);
                library.dense_domains.extend(domain.filter(|_| is_dense));
            }
        }
        library
    }
}

/// The header pointer and the name of the field, if this place is a field of an array's header.
pub fn header_of<'a>(types: &'a Types, place: &'a Place) -> Option<(&'a Expr, &'a str)> {
    let PlaceKind::Member(header, index) = &place.kind else { return None };
    let PlaceKind::Deref(pointer) = &header.kind else { return None };
    is_header(types, header.ty).then(|| (pointer, &*types.fields(header.ty)[*index as usize].name))
}

/// The header pointer, if the view is of all of an array.
pub fn whole_array<'a>(types: &'a Types, view: &'a View) -> Option<&'a Expr> {
    let ExprKind::Load(data) = &view.data.kind else { return None };
    let ((pointer, "data"), (same, "layout")) = (header_of(types, data)?, header_of(types, &view.layout)?) else {
        return None;
    };
    (pointer == same).then_some(pointer)
}

pub fn is_header(types: &Types, ty: Type) -> bool {
    matches!(types.kind(ty), TypeKind::Struct(id) if types.structs[id].name.starts_with("_ArrayHeader("))
}

/// Whether this is a call that changes nothing that a term stands for.
pub fn keeps_facts(program: &Program, stmt: &Stmt) -> bool {
    matches!(purpose(program, stmt), Some(Purpose::AllocateArray { .. } | Purpose::DropArray | Purpose::DropDomain))
        || stmt.callee().is_some_and(|callee| program.functions[callee].name == super::COUNT_LAUNCHES)
}

//! Gives a bounds check what its message needs and the layout lacks: how the indices print, and for a strided
//! array the bounds that its domain states, which its layout rounds to the last index.
//!
//! Assumes the checker's own places: a layout is followed by the array's domain, or by a slice's ranges.

use steeple_ir::LayoutField::{First, Size, Stride};
use steeple_ir::visit::{NodeMut, walk_nodes_mut};
use steeple_ir::*;

use crate::emit::Operand;

/// The flags that follow the site in what a check reports.
pub const UNSIGNED_INDEX: i64 = 1;
pub const UNSIGNED_BOUNDS: i64 = 2;
/// This flag is followed, in the higher bits, by a position in `Program::index_names`.
pub const NAMED: i64 = 4;
pub const NAMES_SHIFT: u32 = 3;

pub fn run(program: &mut Program) {
    let (types, names) = (&mut program.types, &program.index_names);
    for function in &mut program.functions {
        walk_nodes_mut(&mut function.body, &mut |node| {
            if let NodeMut::Place(Place { kind: PlaceKind::Element(element), .. }) = node
                && let Element { view, subscripts, addressing: Addressing::CheckedIndex(report) } = &mut **element
                && let Some(ranges) = ranges(types, &view.layout)
                && let flags = naming(names, &view.layout).unwrap_or_else(|| signedness(types, &ranges, subscripts))
                && (view.strided || flags != 0)
            {
                let ends = (0..view.rank).map(|d| far_bound(types, view, d, &ranges.clone().member(types, d)));
                let mut members = vec![report.to(Type::I64), flags.expr()];
                members.extend(ends.filter(|_| view.strided));
                let ty = types.array(Type::I64, members.len() as u32);
                *report = Expr::new(ExprKind::Aggregate(members), ty);
            }
        });
    }
}

fn naming(names: &[(Type, Vec<String>)], layout: &Place) -> Option<i64> {
    let PlaceKind::Member(holder, _) = &layout.kind else { return None };
    names.iter().position(|(named, _)| *named == holder.ty).map(|at| NAMED | (at as i64) << NAMES_SHIFT)
}

/// Narrower unsigned types keep their values as `I64`s.
fn signedness(types: &Types, ranges: &Place, subscripts: &[Expr]) -> i64 {
    let is_unsigned = |subscript: &Expr| matches!(&subscript.kind, ExprKind::Cast(from) if from.ty == Type::U64);
    match types.kind(types.member(ranges.ty, 0)) {
        TypeKind::Struct(id) if types.structs[id].name.starts_with("range(uint(64)") => {
            UNSIGNED_INDEX | UNSIGNED_BOUNDS
        }
        _ if subscripts.iter().any(is_unsigned) => UNSIGNED_INDEX,
        _ => 0,
    }
}

fn ranges(types: &Types, layout: &Place) -> Option<Place> {
    let PlaceKind::Member(holder, _) = &layout.kind else { return None };
    let field = |whole: &Place, name: &str| {
        let index = types.fields(whole.ty).iter().position(|field| field.name == name)?;
        Some(whole.clone().member(types, index as u32))
    };
    field(holder, "_dims").or_else(|| field(&field(holder, "dom")?, "_dims"))
}

/// A range that does not start at a bound would need an `align`, so its last index serves.
fn far_bound(types: &Types, view: &View, dimension: u32, range: &Place) -> Expr {
    let [first, size, stride] = [First, Size, Stride].map(|field| view.dimension(types, field, dimension));
    let [low, high] = [0, 1].map(|bound| range.clone().member(types, bound));
    let (near, far) = (stride.above(0).choose(&low, &high), stride.above(0).choose(&high, &low));
    near.equals(&first).choose(far, first.plus(size.minus(1).times(stride)))
}

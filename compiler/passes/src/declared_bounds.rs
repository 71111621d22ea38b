//! Gives the bounds check of a strided array the bounds that its domain states, which its layout rounds to the last
//! index.
//!
//! Assumes the checker's own places: a layout is followed by the array's domain, or by a slice's ranges.

use steeple_ir::LayoutField::{First, Size, Stride};
use steeple_ir::visit::{NodeMut, walk_nodes_mut};
use steeple_ir::*;

use crate::emit::Operand;

pub fn run(program: &mut Program) {
    let types = &mut program.types;
    for function in &mut program.functions {
        walk_nodes_mut(&mut function.body, &mut |node| {
            if let NodeMut::Place(Place { kind: PlaceKind::Element(element), .. }) = node
                && let Element { view, addressing: Addressing::CheckedIndex(report), .. } = &mut **element
                && view.strided
                && let Some(ranges) = ranges(types, &view.layout)
            {
                let ends = (0..view.rank).map(|d| far_bound(types, view, d, &ranges.clone().member(types, d)));
                let members = [report.to(Type::I64)].into_iter().chain(ends).collect();
                *report = Expr::new(ExprKind::Aggregate(members), types.array(Type::I64, view.rank + 1));
            }
        });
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

//! Turns array elements into address arithmetic and bounds checks, and transfers into calls of the runtime.

use steeple_ir::LayoutField::{First, Size, Step, Stride};
use steeple_ir::visit::NodeMut;
use steeple_ir::*;

use super::bounds;
use crate::emit::{Emitter, Operand};

/// One field of the layout, for each dimension.
pub fn dimensions(e: &Emitter, view: &View, field: LayoutField) -> Vec<Expr> {
    (0..view.rank).map(|dimension| view.dimension(e.types(), field, dimension)).collect()
}

/// Emits a statement whose own operands name no `Element`.
pub fn lower(e: &mut Emitter, mut stmt: Stmt) {
    stmt.for_each_operand_mut(|node| {
        e.expand(node, &mut |e, node| {
            if let NodeMut::Place(place) = node
                && let PlaceKind::Element(element) = &place.kind
            {
                let offset = offset(e, element);
                *place = e.at(&element.view.data, offset);
            }
        })
    });
    e.push(stmt);
}

fn weighted_sum(values: &[Expr], weights: &[Expr]) -> Expr {
    let terms = values.iter().zip(weights).map(|(value, weight)| value.times(weight));
    terms.reduce(|sum, term| sum.plus(term)).unwrap_or(Expr::i64(0))
}

fn offset(e: &mut Emitter, Element { view, subscripts, addressing }: &Element) -> Expr {
    let [firsts, strides, steps] = [First, Stride, Step].map(|field| dimensions(e, view, field));
    let position = |(d, index): (usize, &Expr)| index.minus(&firsts[d]).over(&strides[d]);
    match addressing {
        Addressing::Position => weighted_sum(subscripts, &steps),
        // The second sum is the same for every element, so it leaves the loop.
        Addressing::Index if !view.strided => weighted_sum(subscripts, &steps).minus(weighted_sum(&firsts, &steps)),
        Addressing::Index => weighted_sum(&Vec::from_iter(subscripts.iter().enumerate().map(position)), &steps),
        Addressing::CheckedIndex(site) => {
            let indices: Vec<_> = subscripts.iter().map(|index| e.bind(index)).collect();
            bounds::check(e, view, &indices, site);
            weighted_sum(&Vec::from_iter(indices.iter().enumerate().map(position)), &steps)
        }
    }
}

fn element_size(e: &Emitter, data: &Expr) -> Expr {
    e.size_of(e.deref(data).ty)
}

/// The bytes that a view's elements span, relative to its data. `ascends` if no step is negative.
pub fn byte_extent(e: &Emitter, view: &View, ascends: bool) -> [Expr; 2] {
    let (mut lowest, mut highest, mut is_empty) = (Expr::i64(0), Expr::i64(0), Expr::bool(false));
    for (size, step) in dimensions(e, view, Size).iter().zip(dimensions(e, view, Step)) {
        let reach = size.minus(1).times(step);
        (lowest, highest) = match ascends {
            true => (lowest, reach.plus(highest)),
            false => (reach.at_most(0).plus(lowest), reach.at_least(0).plus(highest)),
        };
        is_empty = size.below(1).or(is_empty);
    }
    [lowest, highest.plus(1)].map(|elements| match elements.as_int() {
        Some(0) => elements,
        _ => is_empty.choose(0, elements.times(element_size(e, &view.data))),
    })
}

pub fn transfer_views(e: &mut Emitter, site: &Expr, target: &View, source: &View) {
    let shape = [(target, Size), (target, Step), (source, Step)].map(|(view, field)| dimensions(e, view, field));
    transfer(e, site, &target.data, &source.data, element_size(e, &target.data), shape);
}

/// `shape` holds the sizes, the target's steps and the source's.
pub fn transfer(e: &mut Emitter, site: &Expr, target: &Expr, source: &Expr, bytes: Expr, shape: [Vec<Expr>; 3]) {
    let rank = Expr::i64(shape[0].len() as i64);
    let [sizes, target_steps, source_steps] = shape.map(|values| {
        let values = e.array(Type::I64, values);
        e.spill(values)
    });
    let fields = vec![
        ("target", target.clone()),
        ("source", source.clone()),
        ("element_bytes", bytes),
        ("rank", rank),
        ("sizes", sizes),
        ("target_steps", target_steps),
        ("source_steps", source_steps),
        ("site", site.clone()),
    ];
    let transfer = e.record("Transfer", fields);
    let transfer = e.spill(transfer);
    e.runtime("steeple_transfer", vec![transfer], Type::VOID);
}

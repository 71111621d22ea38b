//! Turns array elements into address arithmetic and bounds checks, and transfers into calls of the runtime.

use steeple_ir::LayoutField::{First, Size, Step, Stride};
use steeple_ir::visit::NodeMut;
use steeple_ir::*;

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
            check(e, view, &indices, site);
            weighted_sum(&Vec::from_iter(indices.iter().enumerate().map(position)), &steps)
        }
    }
}

/// An index, and the indices that its dimension has.
struct Subscript {
    index: Expr,
    first: Expr,
    size: Expr,
    /// With the bound that it runs towards.
    stride: Option<(Expr, Expr)>,
}

impl Subscript {
    fn from_operands(operands: &[Expr], strided: bool) -> Vec<Subscript> {
        let subscript = |parts: &[Expr]| Subscript {
            index: parts[0].clone(),
            first: parts[1].clone(),
            size: parts[2].clone(),
            stride: parts.get(3).cloned().zip(parts.get(4).cloned()),
        };
        operands.chunks(if strided { 5 } else { 3 }).map(subscript).collect()
    }

    fn is_outside(&self) -> Expr {
        let distance = self.index.minus(&self.first);
        let beyond = |position: Expr| position.to(Type::U64).op(BinaryOp::Ge, self.size.to(Type::U64));
        match &self.stride {
            None => beyond(distance),
            Some((stride, _)) => beyond(distance.over(stride)).or(distance.modulo(stride).differs(0)),
        }
    }

    /// The bounds, as a range prints.
    fn bounds(&self, e: &mut Emitter) -> Vec<Piece> {
        let span = self.size.minus(1);
        let Some((stride, last)) = &self.stride else {
            return vec![Piece::Scalar(self.first.clone()), literal(".."), Piece::Scalar(self.first.plus(span))];
        };
        let ascends = stride.above(0);
        let (low, high) = (ascends.choose(&self.first, last), ascends.choose(last, &self.first));
        vec![Piece::Scalar(low), literal(".."), Piece::Scalar(high), stride_suffix(e, stride)]
    }
}

fn literal(text: &str) -> Piece {
    Piece::Literal(text.into())
}

/// ` by STRIDE`, or nothing for a stride of 1. A message has fixed pieces, so this one is spelt out as text.
fn stride_suffix(e: &mut Emitter, stride: &Expr) -> Piece {
    const CAPACITY: i64 = 24;
    let buffer = e.program.types.array(Type::U8, CAPACITY as u32);
    let (buffer, start) = (e.declare(buffer), e.variable(CAPACITY - 1));
    let next = buffer.index(e.types(), start.expr());
    let prepend = |e: &mut Emitter, byte: Expr| {
        e.assign(&next, byte.to(Type::U8));
        e.assign(&start, start.minus(1));
    };
    let rest = e.variable(stride.below(0).choose(0.minus(stride), stride).to(Type::U64));
    e.repeat_while(rest.differs(0), |e| {
        prepend(e, rest.modulo(10).plus(i64::from(b'0')));
        e.assign(&rest, rest.over(10));
    });
    e.when(stride.below(0), |e| prepend(e, Expr::i64(b'-'.into())));
    b" yb ".iter().for_each(|&byte| prepend(e, Expr::i64(byte.into())));
    e.assign(&start, start.plus(1));
    Piece::Text(e.address(&next), stride.equals(1).choose(0, CAPACITY.minus(&start)))
}

fn check(e: &mut Emitter, view: &View, indices: &[Expr], report: &Expr) {
    let stated = |index| (report.ty != Type::U32).then(|| report.clone().member(e.types(), index));
    let mut args = vec![stated(0).unwrap_or(report.clone()).cast(Type::U32)];
    for (dimension, index) in (0..).zip(indices) {
        let [first, size, stride] = [First, Size, Stride].map(|field| view.dimension(e.types(), field, dimension));
        let end = stated(dimension + 1).unwrap_or(first.plus(size.minus(1).times(&stride)));
        args.extend([index.clone(), first, size]);
        args.extend([stride, end].into_iter().filter(|_| view.strided));
    }
    let subscripts = Subscript::from_operands(&args[1..], view.strided);
    let outside = subscripts.iter().map(Subscript::is_outside).reduce(|any, outside| any.or(outside));
    e.when(outside.unwrap_or(Expr::bool(false)), |e| {
        let name = format!("out_of_bounds_{}d{}", view.rank, if view.strided { "_strided" } else { "" });
        e.helper(&name, args, |e, args| halt(e, &args[0], &Subscript::from_operands(&args[1..], view.strided)));
        e.push(Stmt::Unreachable);
    });
}

fn halt(e: &mut Emitter, site: &Expr, subscripts: &[Subscript]) {
    let list = |items: Vec<Vec<Piece>>| match items.len() {
        1 => items.concat(),
        _ => [vec![literal("(")], items.join(&literal(", ")), vec![literal(")")]].concat(),
    };
    let mut message = vec![literal("halt reached - array index out of bounds\nnote: index was ")];
    message.extend(list(subscripts.iter().map(|subscript| vec![Piece::Scalar(subscript.index.clone())]).collect()));
    message.push(literal(" but array bounds are "));
    message.extend(list(subscripts.iter().map(|subscript| subscript.bounds(e)).collect()));
    if subscripts.len() > 1 {
        let mut of_first_fault = |part: &dyn Fn(usize) -> Expr| {
            let faults = subscripts.iter().enumerate().rev();
            e.bind(faults.fold(Expr::i64(0), |later, (d, subscript)| subscript.is_outside().choose(part(d), later)))
        };
        let dimension = of_first_fault(&|d| Expr::i64(d as i64));
        let strides: Vec<_> = subscripts.iter().filter_map(|subscript| subscript.stride.as_ref()).collect();
        let fault = Subscript {
            index: of_first_fault(&|d| subscripts[d].index.clone()),
            first: of_first_fault(&|d| subscripts[d].first.clone()),
            size: of_first_fault(&|d| subscripts[d].size.clone()),
            stride: (!strides.is_empty())
                .then(|| (of_first_fault(&|d| strides[d].0.clone()), of_first_fault(&|d| strides[d].1.clone()))),
        };
        message.extend([literal("\nnote: out of bounds in dimension "), Piece::Scalar(dimension)]);
        message.extend([literal(" because index "), Piece::Scalar(fault.index.clone()), literal(" is not in ")]);
        message.extend(fault.bounds(e));
    }
    e.push(Stmt::Halt { site: site.clone(), message });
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

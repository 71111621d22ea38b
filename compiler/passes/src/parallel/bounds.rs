//! The bounds check of an array's element, and its message.

use steeple_ir::LayoutField::{First, Size, Stride};
use steeple_ir::*;

use crate::declared_bounds::{NAMED, NAMES_SHIFT, UNSIGNED_BOUNDS, UNSIGNED_INDEX};
use crate::emit::{Emitter, Operand};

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
    fn bounds(&self, e: &mut Emitter, flags: i64) -> Vec<Piece> {
        let mut bound = |value: Expr| spelt(e, &value, flags & !UNSIGNED_INDEX);
        let span = self.size.minus(1);
        let Some((stride, last)) = &self.stride else {
            return vec![bound(self.first.clone()), literal(".."), bound(self.first.plus(span))];
        };
        let ascends = stride.above(0);
        let (low, high) = (ascends.choose(&self.first, last), ascends.choose(last, &self.first));
        vec![bound(low), literal(".."), bound(high), stride_suffix(e, stride)]
    }
}

/// An index or a bound, under the flags that apply to it.
fn spelt(e: &mut Emitter, value: &Expr, flags: i64) -> Piece {
    if flags & NAMED == 0 {
        return Piece::Scalar(value.to(if flags == 0 { Type::I64 } else { Type::U64 }));
    }
    let names = &e.program.index_names[(flags >> NAMES_SHIFT) as usize].1;
    let width = names.iter().map(String::len).max().unwrap_or(0) + 1;
    let table = names.iter().flat_map(|name| name.bytes().chain(std::iter::repeat(0)).take(width)).collect();
    // A bound of an empty range may be no constant's ordinal.
    let row = value.at_most(names.len() as i64 - 1).at_least(0);
    let table = Expr::new(ExprKind::Bytes(table), e.reference(Type::U8));
    let (name, length) = (e.bind(table.binary(BinaryOp::Offset, row.times(width as i64))), e.variable(0));
    e.repeat_while(e.at(&name, &length).differs(0), |e| e.assign(&length, length.plus(1)));
    Piece::Text(name, length.load())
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

pub fn check(e: &mut Emitter, view: &View, indices: &[Expr], report: &Expr) {
    let stated = |index| (report.ty != Type::U32).then(|| report.clone().member(e.types(), index));
    let flags = stated(1).and_then(|flags| flags.as_int()).unwrap_or(0);
    let mut args = vec![stated(0).unwrap_or(report.clone()).cast(Type::U32)];
    for (dimension, index) in (0..).zip(indices) {
        let [first, size, stride] = [First, Size, Stride].map(|field| view.dimension(e.types(), field, dimension));
        let end =
            view.strided.then(|| stated(dimension + 2)).flatten().unwrap_or(first.plus(size.minus(1).times(&stride)));
        args.extend([index.clone(), first, size]);
        args.extend([stride, end].into_iter().filter(|_| view.strided));
    }
    let subscripts = Subscript::from_operands(&args[1..], view.strided);
    let outside = subscripts.iter().map(Subscript::is_outside).reduce(|any, outside| any.or(outside));
    e.when(outside.unwrap_or(Expr::bool(false)), |e| {
        let name = format!("out_of_bounds_{}d{}_{flags}", view.rank, if view.strided { "_strided" } else { "" });
        e.helper(&name, args, |e, args| halt(e, &args[0], &Subscript::from_operands(&args[1..], view.strided), flags));
        e.push(Stmt::Unreachable);
    });
}

fn halt(e: &mut Emitter, site: &Expr, subscripts: &[Subscript], flags: i64) {
    let index = |e: &mut Emitter, subscript: &Subscript| spelt(e, &subscript.index, flags & !UNSIGNED_BOUNDS);
    let list = |items: Vec<Vec<Piece>>| match items.len() {
        1 => items.concat(),
        _ => [vec![literal("(")], items.join(&literal(", ")), vec![literal(")")]].concat(),
    };
    let mut message = vec![literal("halt reached - array index out of bounds\nnote: index was ")];
    message.extend(list(subscripts.iter().map(|subscript| vec![index(e, subscript)]).collect()));
    message.push(literal(" but array bounds are "));
    message.extend(list(subscripts.iter().map(|subscript| subscript.bounds(e, flags)).collect()));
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
        message.extend([literal(" because index "), index(e, &fault), literal(" is not in ")]);
        message.extend(fault.bounds(e, flags));
    }
    e.push(Stmt::Halt { site: site.clone(), message });
}

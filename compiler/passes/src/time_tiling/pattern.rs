//! Recognises a time loop: each turn sweeps a stencil from one array to another, and then brings the result back by a
//! swap, a copy or a second sweep.

use std::slice;

use rustc_hash::FxHashMap;
use steeple_ir::visit::{Node, NodeMut, any_stmt, walk_locals, walk_nodes};
use steeple_ir::*;

use crate::dependence::{CHECK, Facts, Footprint, Item, REMOTE_COPY, Subscript, Term, Touch, purpose};
use crate::emit::Operand;
use crate::fusion::{cost, is_ordinary};
use crate::parallel::access::{Definitions, Root, pointer_kind};

/// By rank, the furthest neighbour along any axis that leaves a lane enough registers.
const MAX_RADII: [u64; 3] = [2, 2, 1];
/// The most arithmetic that memory still hides.
const MAX_COST: usize = 64;

pub struct TimeLoop {
    /// The whole arrays that the first sweep reads and writes.
    pub arrays: [View; 2],
    pub cell_bytes: u64,
    /// The sweeps of one turn.
    pub stages: Vec<Stage>,
    pub way_back: Return,
}

pub enum Return {
    /// A swap or a second sweep, after which each array still has its own cells outside the sweep.
    Exchange,
    /// Of all cells, or between these slices of the two arrays.
    Copy(Option<Box<[View; 2]>>),
}

pub struct Stage {
    pub parallel: Parallel,
    pub extents: Vec<Expr>,
    /// The position of the first cell that is written.
    pub origin: Vec<Expr>,
    /// Where each mention of the source array lies, from the cell that is written.
    pub neighbours: FxHashMap<Element, Vec<i64>>,
    pub reaches: Vec<Reach>,
    /// It reads a third array.
    pub reads_others: bool,
}

/// The positions that one mention of an array covers.
pub struct Reach {
    pub view: View,
    /// The first position and the count, in each dimension.
    pub spans: Vec<(Expr, Expr)>,
    /// It is a third array, which may yet prove to be one of the two.
    pub may_be_swept: bool,
}

/// `None` when the loop is too unlike a time loop for a reason to help.
type Refusal = Option<&'static str>;

fn require(holds: bool, reason: &'static str) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Some(reason)) }
}

fn is_step(program: &Program, stmt: &Stmt) -> bool {
    matches!(stmt, Stmt::Parallel(_) | Stmt::Transfer { .. }) || purpose(program, stmt) == Some(Purpose::SwapArrays)
}

pub fn is_candidate(program: &Program, stmt: &Stmt) -> bool {
    let Stmt::Counted { body, .. } = stmt else { return false };
    let steps: Vec<_> = body.iter().filter(|stmt| is_step(program, stmt)).collect();
    matches!(steps[..], [Stmt::Parallel(_), _])
}

pub fn recognise(facts: &mut Facts, turn: Local, body: &Block) -> Result<TimeLoop, Refusal> {
    let mut swapped = None;
    let mut items = Vec::new();
    for stmt in body {
        if let (Stmt::Call { args, .. }, Some(Purpose::SwapArrays)) = (stmt, purpose(facts.e.program, stmt)) {
            // It changes no header and no variable, so the facts stand.
            swapped = Some([0, 1].map(|at| {
                let array = facts.read(&facts.e.deref(&args[at]));
                facts.terms.member(array, 0)
            }));
            items.push(Item { stmt: stmt.clone(), footprint: Footprint::default() });
        } else {
            items.push(facts.item(stmt.clone()));
        }
    }
    let facts = &*facts;
    let (steps, others): (Vec<_>, Vec<_>) = items.iter().partition(|item| is_step(facts.e.program, &item.stmt));
    let touches = &steps[0].footprint.touches;
    let next = touches.iter().find(|touch| touch.is_write).ok_or(None)?;
    let written_back = steps[1].footprint.touches.iter().find(|touch| touch.is_write).and_then(|touch| touch.header);
    let now = match swapped {
        Some([first, second] | [second, first]) if first == next.identity => Some(second),
        Some(_) => None,
        None => written_back,
    };
    let now =
        touches.iter().find(|touch| Some(touch.identity) == now && touch.identity != next.identity).ok_or(None)?;

    let mut stages = vec![stage(facts, steps[0], now.identity, next.identity)?];
    let way_back = match (&steps[1].stmt, &steps[1].footprint.touches[..]) {
        (Stmt::Parallel(_), _) => {
            stages.push(stage(facts, steps[1], next.identity, now.identity)?);
            Return::Exchange
        }
        (Stmt::Transfer { .. }, [to, from]) => {
            let is_known = steps[1].footprint.barrier.is_none_or(|barrier| barrier == REMOTE_COPY);
            require(
                is_known && from.header == next.header && to.view.rank == now.view.rank,
                "the copy is of another array",
            )?;
            let is_whole = to.is_whole_array() && from.is_whole_array();
            Return::Copy((!is_whole).then(|| Box::new([to.view.clone(), from.view.clone()])))
        }
        _ => Return::Exchange,
    };
    check_turns_are_alike(facts, turn, body, &items, &others, [now, next])?;
    let cell_bytes = facts.e.types().size(facts.e.deref(&now.view.data).ty);
    Ok(TimeLoop { arrays: [now.view.clone(), next.view.clone()], cell_bytes, stages, way_back })
}

/// Every value but the two arrays' elements must be the same in each turn, and still be there at its end.
fn check_turns_are_alike(
    facts: &Facts,
    turn: Local,
    body: &Block,
    items: &[Item],
    others: &[&Item],
    arrays: [&Touch; 2],
) -> Result<(), Refusal> {
    let mut uses_turn = false;
    walk_locals(body, &mut |local| uses_turn |= *local == turn);
    require(!uses_turn, "each step depends on its number")?;
    let declared = Definitions::of(facts.e.types(), body).declared;
    let only_prepares = |item: &&Item| {
        let footprint = &item.footprint;
        footprint.barrier.is_none_or(|barrier| barrier == CHECK)
            && footprint.dropped.is_none()
            && purpose(facts.e.program, &item.stmt).is_none_or(|purpose| purpose == Purpose::DropDomain)
            && footprint.writes.iter().all(|write| matches!(write.root, Root::Local(at) if declared.contains(&at)))
    };
    require(others.iter().all(only_prepares), "each step does more than sweep")?;
    let stores = arrays.map(|array| Touch { is_write: true, ..array.clone() }).to_vec();
    let stores = Footprint { touches: stores, ..Footprint::default() };
    for (at, item) in items.iter().enumerate() {
        let is_changed_later = items[at + 1..].iter().any(|later| {
            later.stmt.callee().is_none() && facts.disturbs_beyond_elements(&later.footprint, &item.footprint)
        });
        let is_constant = !facts.disturbs_beyond_elements(&stores, &item.footprint);
        require(
            is_constant && !(is_changed_later && is_step(facts.e.program, &item.stmt)),
            "a value changes between steps",
        )?;
    }
    Ok(())
}

fn stage(facts: &Facts, item: &Item, source: Term, target: Term) -> Result<Stage, Refusal> {
    let (parallel, footprint) = (item.as_loop().ok_or(None)?, &item.footprint);
    let (stores, loads): (Vec<_>, Vec<_>) = footprint.touches.iter().partition(|touch| touch.is_write);
    let [store] = stores[..] else { return Err(None) };
    let rank = parallel.axes.len();
    require(rank <= MAX_RADII.len(), "its rank is above 3")?;
    let is_plain = is_ordinary(parallel) && parallel.scan.is_none() && footprint.writes.is_empty();
    require(is_plain && store.is_certain && store.identity == target, "the sweep does more than set each cell")?;
    require(!footprint.has_inner_loop && cost(&parallel.body) <= MAX_COST, "the sweep has too much arithmetic")?;
    // The edge of a tile computes with values that the source never would.
    require(!may_fail(facts.e.types(), &parallel.body), "the sweep may halt, divides integers or indexes a tuple")?;
    let cell = facts.e.deref(&store.view.data).ty;
    let is_scalar = matches!(facts.e.types().kind(cell), TypeKind::Int { bits: 32 | 64, .. } | TypeKind::Real { .. });
    require(is_scalar, "its cells are not numbers of 32 or 64 bits")?;

    let is_in_order = |all: &Vec<Subscript>| all.iter().map(|at| at.axis).eq((0..rank).map(Some));
    let (mut neighbours, mut reaches) = (FxHashMap::default(), Vec::new());
    for touch in [store].into_iter().chain(loads) {
        let irregular = Some("a subscript is not the loop's index plus a constant");
        let (element, positions) = touch.element.as_ref().zip(touch.positions.as_ref()).ok_or(irregular)?;
        let starts = first_positions(facts.e.types(), parallel, element).ok_or(irregular)?;
        let counts = positions.iter().map(|at| at.axis.map_or(1.expr(), |axis| parallel.axes[axis].extent.clone()));
        let is_swept = touch.identity == source || touch.identity == target;
        let mut swept = footprint.touches.iter().filter(|it| it.identity == source || it.identity == target);
        let may_be_swept = !is_swept && swept.any(|array| facts.may_alias(touch, array));
        require(touch.is_whole_array() || !(is_swept || may_be_swept), "it uses a slice of an array that it changes")?;
        // The host reads every array's shape, whatever the sweep's own conditions.
        let may_be_absent = is_in_object(facts.e.types(), &touch.view) && is_conditional(&parallel.body, element);
        require(!may_be_absent, "it reads an array of an object that may be nil")?;
        reaches.push(Reach { view: touch.view.clone(), spans: starts.into_iter().zip(counts).collect(), may_be_swept });
        if is_swept {
            require(touch.is_write || touch.identity == source, "the sweep reads the array that it writes")?;
            let is_regular = is_in_order(positions) && !touch.view.strided && touch.view.data.ty == store.view.data.ty;
            let offsets = offsets(facts, touch, store).filter(|_| is_regular).ok_or(irregular)?;
            require(
                offsets.iter().all(|by| by.unsigned_abs() <= MAX_RADII[rank - 1]),
                "its neighbours are too far away",
            )?;
            if !touch.is_write && neighbours.insert(element.clone(), offsets.clone()).is_some_and(|it| it != offsets) {
                return Err(irregular);
            }
        }
    }
    if neighbours.is_empty() {
        return Err(None);
    }
    let extents = parallel.axes.iter().map(|axis| axis.extent.clone()).collect();
    let origin = reaches[0].spans.iter().map(|(start, _)| start.clone()).collect();
    let reads_others = footprint.touches.iter().any(|touch| touch.identity != source && touch.identity != target);
    Ok(Stage { parallel: parallel.clone(), extents, origin, neighbours, reaches, reads_others })
}

/// Whether the way to an array passes through an object other than its header.
fn is_in_object(types: &Types, view: &View) -> bool {
    let mut objects = 0;
    Node::Place(&view.layout).walk(&mut |node| {
        if let Node::Place(Place { kind: PlaceKind::Deref(pointer), .. }) = node {
            objects += usize::from(pointer_kind(types, pointer.ty) == Some(PointerKind::Object));
        }
    });
    objects > 1
}

fn is_conditional(body: &Block, element: &Element) -> bool {
    let is_element =
        |node: Node| matches!(node, Node::Place(Place { kind: PlaceKind::Element(it), .. }) if **it == *element);
    let mut found = false;
    for stmt in body {
        stmt.for_each_block(|inner| walk_nodes(inner, &mut |node| found |= is_element(node)));
    }
    walk_nodes(body, &mut |node| {
        if let Node::Expr(Expr { kind: ExprKind::Select(_, then, otherwise), .. }) = node {
            found |= [then, otherwise].iter().any(|arm| Node::Expr(arm).any(&mut |node| is_element(node)));
        }
    });
    found
}

fn may_fail(types: &Types, body: &Block) -> bool {
    let mut may_trap = false;
    walk_nodes(body, &mut |node| {
        may_trap |= match node {
            Node::Expr(Expr { kind: ExprKind::Binary(BinaryOp::Div | BinaryOp::Rem, _, divisor), ty }) => {
                matches!(types.kind(*ty), TypeKind::Int { .. }) && divisor.as_int() < Some(1)
            }
            _ => matches!(node, Node::Place(Place { kind: PlaceKind::Index(..), .. })),
        };
    });
    may_trap || any_stmt(body, &mut |stmt| matches!(stmt, Stmt::Halt { .. }))
}

/// The two arrays will be tested to have one layout, so either positions or indices will do.
fn offsets(facts: &Facts, load: &Touch, store: &Touch) -> Option<Vec<i64>> {
    let between = |load: &Option<Vec<Subscript>>, store: &Option<Vec<Subscript>>| -> Option<Vec<i64>> {
        load.as_ref()?.iter().zip(store.as_ref()?).map(|(a, b)| facts.terms.distance(a.offset, b.offset)).collect()
    };
    between(&load.positions, &store.positions).or_else(|| between(&load.indices, &store.indices))
}

/// The positions that an element has in the loop's first iteration, as the host can compute them.
fn first_positions(types: &Types, parallel: &Parallel, element: &Element) -> Option<Vec<Expr>> {
    let definitions = Definitions::of(types, slice::from_ref(&Stmt::Parallel(Box::new(parallel.clone()))));
    let mut values: FxHashMap<_, _> = parallel.axes.iter().map(|axis| (axis.position, Expr::i64(0))).collect();
    let substitute = |values: &FxHashMap<Local, Expr>, mut expr: Expr| {
        NodeMut::Expr(&mut expr).walk_up(&mut |node| {
            if let NodeMut::Expr(expr) = node
                && let ExprKind::Load(place) = &expr.kind
                && let PlaceKind::Local(local) = place.kind
                && let Some(value) = values.get(&local)
            {
                *expr = value.clone();
            }
        });
        expr
    };
    let is_outside = |node: Node| {
        !node.any(&mut |node| match node {
            Node::Place(Place { kind: PlaceKind::Local(local), .. }) => definitions.declared.contains(local),
            _ => matches!(node, Node::Place(Place { kind: PlaceKind::Element(_), .. })),
        })
    };
    visit::walk_stmts(&parallel.body, &mut |stmt| {
        if let Stmt::Let(local, Some(value)) = stmt
            && value.ty == Type::I64
            && definitions.is_fixed(*local)
        {
            let value = substitute(&values, value.clone());
            values.extend(is_outside(Node::Expr(&value)).then_some((*local, value.clone())));
        }
    });
    let positions: Vec<_> = element.positions(types).into_iter().map(|at| substitute(&values, at)).collect();
    let mut is_known = positions.iter().all(|at| is_outside(Node::Expr(at)));
    element.view.for_each_child(|node| is_known &= is_outside(node));
    is_known.then_some(positions)
}

//! Works out a statement's footprint.

use std::slice;

use steeple_ir::visit::{Node, any_stmt, walk_stmts_mut};
use steeple_ir::*;

use super::facts::{Facts, is_dead_end};
use super::footprint::{CHECK, Footprint, REMOTE_COPY, Subscript, Touch};
use super::library::{header_of, keeps_facts, whole_array};
use super::terms::{Kind, Moment, Term, Variable};
use super::{is_self_contained, purpose};
use crate::parallel::access::{Access, Definitions, Memory, Root};
use crate::parallel::effects::Summaries;
use crate::parallel::side::Side;

impl Facts<'_, '_> {
    pub fn footprint(&mut self, stmt: &Stmt) -> Footprint {
        let (mark, start) = (self.mark(), self.tick());
        let mut examiner = Examiner { facts: self, start, found: Footprint::default() };
        match stmt {
            Stmt::If { .. } => examiner.top(&with_bare_halts(stmt)),
            _ => examiner.top(stmt),
        }
        let found = examiner.found;
        self.rewind(mark);
        found
    }
}

/// The statement without the code that makes its messages.
fn with_bare_halts(stmt: &Stmt) -> Stmt {
    let mut stmt = stmt.clone();
    walk_stmts_mut(slice::from_mut(&mut stmt), &mut |stmt| {
        stmt.for_each_block_mut(|block| {
            if is_dead_end(block) {
                *block = vec![Stmt::Halt { site: Expr::zero(Type::U32), message: Vec::new() }];
            }
        });
    });
    stmt
}

struct Examiner<'f, 'a, 'p> {
    facts: &'f mut Facts<'a, 'p>,
    /// A term born before this has one value throughout the statement.
    start: Moment,
    found: Footprint,
}

impl Examiner<'_, '_, '_> {
    fn top(&mut self, stmt: &Stmt) {
        let program = &*self.facts.e.program;
        if let (Stmt::Call { result, args, .. }, true) = (stmt, keeps_facts(program, stmt)) {
            return self.library_call(purpose(program, stmt), *result, args);
        }
        self.operands(stmt);
        match stmt {
            Stmt::Parallel(parallel) => self.parallel(stmt, parallel),
            Stmt::Transfer { target, source, .. } => {
                if !self.found.touches.is_empty() {
                    self.found.barrier = Some("an access to an element");
                }
                for (view, is_write) in [(target, true), (source, false)] {
                    let touch = Touch { is_write, ..self.touch(view) };
                    if !touch.header.is_some_and(|header| self.facts.is_here(header)) {
                        self.found.barrier.get_or_insert(REMOTE_COPY);
                    }
                    self.found.headers.extend(touch.header);
                    self.found.touches.push(touch);
                }
                // The operands say all that the summary would, which takes a transfer as opaque.
                return stmt.for_each_operand(|node| self.read_operand(node));
            }
            _ => {
                self.stmt(stmt, false);
                if !self.found.touches.is_empty() {
                    self.found.barrier = Some("an access to an element");
                }
                if self.found.has_inner_loop || !is_self_contained(stmt) {
                    self.found.barrier = Some("a loop or a jump");
                }
            }
        }
        if self.found.barrier.is_none() {
            self.summarise(stmt);
        }
        if self.found.may_halt && !matches!(stmt, Stmt::Parallel(_)) {
            self.found.barrier.get_or_insert(CHECK);
        }
    }

    fn read_operand(&mut self, node: Node) {
        let mut read = |place: &Place| {
            self.found.reads.extend(Definitions::default().resolve(self.facts.e.types(), place));
        };
        if let Node::Place(place) = node {
            read(place);
        }
        node.walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Load(place), .. }) = node {
                read(place);
            }
        });
    }

    fn library_call(&mut self, purpose: Option<Purpose>, result: Option<Local>, args: &[Expr]) {
        for arg in args {
            self.node(Node::Expr(arg), None);
            self.read_operand(Node::Expr(arg));
        }
        let accesses = |facts: &Facts, place: &Place| Definitions::default().resolve(facts.e.types(), place);
        if let Some(purpose) = purpose {
            let operand = self.facts.e.deref(&args[0]);
            match result {
                Some(result) => {
                    self.found.reads.extend(accesses(self.facts, &operand));
                    self.found.writes.extend(accesses(self.facts, &self.facts.e.place(result)));
                }
                None => self.found.writes.extend(accesses(self.facts, &operand)),
            }
            if purpose == Purpose::DropArray {
                let array = self.facts.read(&operand);
                self.found.dropped = Some(self.facts.terms.member(array, 0));
            }
        }
        if !self.found.touches.is_empty() {
            self.found.barrier = Some("an access to an element");
        }
    }

    fn parallel(&mut self, stmt: &Stmt, parallel: &Parallel) {
        if !self.found.touches.is_empty() {
            self.found.barrier = Some("an access to an element");
        }
        self.found.extents = parallel.axes.iter().map(|axis| self.facts.eval(&axis.extent)).collect();
        self.found.may_halt |= parallel.gpu.assertion == Some(GpuAssertion::OnGpu);
        self.facts.open(stmt);
        for (number, axis) in parallel.axes.iter().enumerate() {
            let position = self.facts.terms.intern(Kind::Axis(number));
            self.facts.set(Variable::Local(axis.position), position);
        }
        let mark = self.facts.mark();
        stmt.for_each_block(|block| {
            let is_per_iteration = std::ptr::eq(block, &parallel.body)
                || parallel.scan.as_ref().is_some_and(|scan| std::ptr::eq(block, &scan.consume));
            self.block(block, is_per_iteration);
            self.facts.rewind(mark);
        });
    }

    fn block(&mut self, block: &[Stmt], is_certain: bool) {
        for stmt in block {
            self.operands(stmt);
            self.stmt(stmt, is_certain);
            self.facts.step(stmt);
        }
    }

    fn operands(&mut self, stmt: &Stmt) {
        if !matches!(stmt, Stmt::Assign(..)) {
            stmt.for_each_operand(|node| self.node(node, None));
        }
    }

    /// All that `operands` leaves out.
    fn stmt(&mut self, stmt: &Stmt, is_certain: bool) {
        match stmt {
            Stmt::Assign(place, value) => {
                self.node(Node::Expr(value), None);
                self.node(Node::Place(place), Some(is_certain));
            }
            Stmt::Halt { .. } => self.found.may_halt = true,
            Stmt::Parallel(_) | Stmt::Loop(..) | Stmt::Counted { .. } => self.found.has_inner_loop = true,
            Stmt::Let(..) | Stmt::If { .. } | Stmt::Block(..) | Stmt::Break(_) | Stmt::Line(_) => {}
            Stmt::Call { callee: Callee::Intrinsic(_), .. } => {
                self.found.barrier = Some("an atomic or thread-level operation");
            }
            Stmt::Print(_) => self.found.barrier = Some("output"),
            _ => self.found.barrier = Some("a call"),
        }
        let mut has_blocks = false;
        stmt.for_each_block(|_| has_blocks = true);
        if has_blocks {
            let outside = self.facts.mark();
            self.facts.open(stmt);
            let inside = self.facts.mark();
            stmt.for_each_block(|block| {
                self.block(block, false);
                self.facts.rewind(inside);
            });
            self.facts.rewind(outside);
        }
    }

    /// `store` is given for a place that is assigned, and tells whether that is certain.
    fn node(&mut self, node: Node, store: Option<bool>) {
        match node {
            Node::Expr(Expr { kind: ExprKind::InKernel | ExprKind::Function(_), .. }) => {
                self.found.barrier = Some("a call");
            }
            Node::Expr(Expr { kind: ExprKind::Address(place), .. })
                if let PlaceKind::Element(_) = place.root().kind =>
            {
                self.found.barrier = Some("a reference to an element");
            }
            Node::Place(place) => match &place.kind {
                PlaceKind::Member(base, _) if store.is_some() => {
                    return self.node(Node::Place(base), Some(false));
                }
                PlaceKind::Index(base, index) if store.is_some() => {
                    self.node(Node::Expr(index), None);
                    return self.node(Node::Place(base), Some(false));
                }
                PlaceKind::Deref(pointer) if self.facts.is_buffer_pointer(pointer) => {
                    self.found.barrier = Some("an access through a pointer");
                }
                PlaceKind::Element(element) => {
                    let touch = self.element(element);
                    self.found.may_halt |= touch.is_checked();
                    self.found.headers.extend(touch.header);
                    self.found.touches.push(Touch {
                        is_write: store.is_some(),
                        is_certain: store == Some(true),
                        ..touch
                    });
                }
                _ if let Some((pointer, _)) = header_of(&self.facts.e.program.types, place) => {
                    let pointer = pointer.clone();
                    let header = self.facts.eval(&pointer);
                    if !self.found.headers.contains(&header) {
                        self.found.headers.push(header);
                    }
                }
                _ => {}
            },
            Node::Expr(_) => {}
        }
        node.for_each_child(|child| self.node(child, None));
    }

    fn touch(&mut self, view: &View) -> Touch {
        let facts = &mut *self.facts;
        let layout = facts.read(&view.layout);
        let (slot, offset) = match &view.data.kind {
            ExprKind::Binary(BinaryOp::Offset, base, offset) => (&**base, facts.eval(offset)),
            _ => (&view.data, facts.terms.int(0)),
        };
        let slot = match &slot.kind {
            ExprKind::Load(place) => {
                let address = facts.e.address(place);
                facts.eval(&address)
            }
            _ => facts.unknown(),
        };
        let header = facts.header_with_data_at(slot).filter(|&header| facts.terms.birth(header) < self.start);
        let identity = match header {
            Some(header) if whole_array(facts.e.types(), view).is_some() => header,
            _ => facts.terms.intern(Kind::Aggregate(vec![slot, offset, layout])),
        };
        let sizes = facts.terms.member(layout, LayoutField::Size as u32);
        let sizes = (0..view.rank).map(|dimension| facts.terms.member(sizes, dimension)).collect();
        let (element, positions, indices, is_write, is_certain) = Default::default();
        Touch { header, identity, view: view.clone(), element, sizes, positions, indices, is_write, is_certain }
    }

    fn element(&mut self, element: &Element) -> Touch {
        let mut touch = Touch { element: Some(element.clone()), ..self.touch(&element.view) };
        if self.facts.terms.birth(touch.identity) >= self.start {
            return touch;
        }
        let given: Vec<_> = element.subscripts.iter().map(|subscript| self.facts.eval(subscript)).collect();
        let is_position = element.addressing == Addressing::Position;
        let mut other = Vec::new();
        for (dimension, &subscript) in (0..).zip(&given) {
            let first = element.view.dimension(self.facts.e.types(), LayoutField::First, dimension);
            let first = self.facts.eval(&first);
            other.push(self.facts.terms.add(subscript, if is_position { 1 } else { -1 }, first));
        }
        let given = self.subscripts(&given);
        let other = self.subscripts(&other).filter(|_| !element.view.strided);
        (touch.positions, touch.indices) = if is_position { (given, other) } else { (other, given) };
        touch
    }

    fn subscripts(&mut self, values: &[Term]) -> Option<Vec<Subscript>> {
        let terms = &mut self.facts.terms;
        let subscript = |&value: &Term| {
            let axis = terms.expand(value).1.into_iter().find_map(|(part, multiple)| match *terms.kind(part) {
                Kind::Axis(axis) if multiple == 1 => Some((part, axis)),
                _ => None,
            });
            let offset = axis.map_or(value, |(position, _)| terms.add(value, -1, position));
            (terms.birth(offset) < self.start).then_some(Subscript { axis: axis.map(|(_, axis)| axis), offset })
        };
        values.iter().map(subscript).collect()
    }

    /// Takes all accesses but those to elements from the summary of a statement that calls nothing.
    fn summarise(&mut self, stmt: &Stmt) {
        let (e, block) = (&*self.facts.e, slice::from_ref(stmt));
        debug_assert!(!any_stmt(block, &mut |stmt| stmt.callee().is_some()));
        let effects = Summaries::default().block(e.program, &e.function, block, Side::Device);
        if effects.obstacle.is_some() {
            self.found.barrier = Some("code that a kernel cannot run");
        }
        let mut inner = Definitions::of(e.types(), block).declared;
        if let Stmt::Let(local, _) = stmt {
            inner.remove(local);
            self.found.writes.extend(Definitions::default().resolve(e.types(), &e.place(*local)));
        }
        let is_kept = |access: &Access| match access.root {
            Root::Local(local) => !inner.contains(&local),
            Root::Pointee(Memory::Buffer, _) => false,
            _ => true,
        };
        self.found.reads.extend(effects.reads.into_iter().filter(is_kept));
        self.found.writes.extend(effects.writes.into_iter().filter(is_kept));
    }
}

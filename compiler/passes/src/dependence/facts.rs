//! Follows a function's statements in order, keeping a term for each variable and the shape of each array.

use std::slice;

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Role, any_stmt};
use steeple_ir::*;

use super::exposure::exposed;
use super::library::{Library, is_header, keeps_facts};
use super::purpose;
use super::terms::{Kind, Moment, Operator, Term, Terms, Variable};
use crate::emit::Emitter;
use crate::parallel::access::{contains, pointer_kind};

/// A variable with more members than this is not followed through an assignment to one of them.
const MAX_MEMBERS: u32 = 16;

fn field_type(types: &Types, ty: Type, name: &str) -> Type {
    types.fields(ty).iter().find(|field| field.name == name).map_or(Type::VOID, |field| field.ty)
}

/// Where an allocated array's dimensions come from.
#[derive(Clone, Copy)]
enum Shape {
    Fixed(Term),
    /// The address of the domain that resizes it.
    Follows(Term),
}

/// A state of the facts to go back to.
#[derive(Clone, Copy)]
pub struct Mark {
    trail: usize,
    stores: usize,
    epoch: Moment,
}

pub struct Facts<'a, 'p> {
    pub e: &'a mut Emitter<'p>,
    pub terms: Terms,
    pub library: &'a Library,
    /// The variables that may change in code that does not name them.
    exposed: FxHashSet<Variable>,
    /// Each with the epoch in which it was given.
    values: FxHashMap<Variable, (Term, Moment)>,
    /// What `values` held before each change.
    trail: Vec<(Variable, Option<(Term, Moment)>)>,
    /// The element types that have been stored to, and when.
    stores: Vec<(Type, Moment)>,
    /// By header, with the `on` statement that made it.
    allocations: FxHashMap<Term, (Shape, Moment)>,
    clock: Moment,
    /// When memory and exposed variables may last have changed.
    epoch: Moment,
    /// When the innermost `on` statement began.
    on: Moment,
}

impl<'a, 'p> Facts<'a, 'p> {
    /// At the start of `body`, which belongs to the emitter's open function.
    pub fn new(e: &'a mut Emitter<'p>, library: &'a Library, body: &[Stmt]) -> Self {
        let exposed = exposed(e.program, body);
        let (terms, values, trail, stores, allocations) = Default::default();
        Facts { e, terms, library, exposed, values, trail, stores, allocations, clock: 0, epoch: 0, on: 0 }
    }

    pub fn tick(&mut self) -> Moment {
        self.clock += 1;
        self.clock
    }

    pub fn unknown(&mut self) -> Term {
        let now = self.tick();
        self.terms.intern(Kind::Unknown(now))
    }

    pub fn is_exposed(&self, variable: Variable) -> bool {
        self.exposed.contains(&variable)
            || matches!(variable, Variable::Global(global) if !self.e.program.globals[global].is_const)
    }

    pub fn is_owned(&self, header: Term) -> bool {
        matches!(self.terms.kind(header), Kind::Owned(..))
    }

    /// Whether the array is known to be in the memory of `here`.
    pub fn is_here(&self, header: Term) -> bool {
        !self.e.program.uses_gpus || self.allocations.get(&header).is_some_and(|&(_, on)| on == self.on)
    }

    pub fn mark(&self) -> Mark {
        Mark { trail: self.trail.len(), stores: self.stores.len(), epoch: self.epoch }
    }

    pub fn rewind(&mut self, mark: Mark) {
        for (variable, old) in self.trail.drain(mark.trail..).rev() {
            match old {
                Some(old) => self.values.insert(variable, old),
                None => self.values.remove(&variable),
            };
        }
        self.stores.truncate(mark.stores);
        self.epoch = mark.epoch;
    }

    pub fn set(&mut self, variable: Variable, value: Term) {
        self.trail.push((variable, self.values.insert(variable, (value, self.epoch))));
    }

    pub fn forget_local(&mut self, local: Local) {
        self.forget_place(&self.e.place(local));
    }

    fn type_of(&self, variable: Variable) -> Type {
        match variable {
            Variable::Local(local) => self.e.function.locals[local].ty,
            Variable::Global(global) => self.e.program.globals[global].ty,
        }
    }

    fn owned_array(&mut self, header: Kind) -> Term {
        let header = self.terms.intern(header);
        self.terms.intern(Kind::Aggregate(vec![header]))
    }

    fn value(&mut self, variable: Variable) -> Term {
        let is_array = self.library.arrays.contains(&self.type_of(variable));
        let since = if self.is_exposed(variable) { self.epoch } else { 0 };
        match (self.values.get(&variable), variable) {
            (Some(&(value, given)), _) if given >= since => value,
            // An array variable keeps its header for life.
            (Some(&(value, _)), _)
                if is_array
                    && matches!(self.terms.kind(value), Kind::Aggregate(header) if self.is_owned(header[0])) =>
            {
                value
            }
            (None, Variable::Global(global)) if is_array => self.owned_array(Kind::Owned(0, Some(global))),
            _ => self.terms.intern(Kind::Held(variable, since)),
        }
    }

    pub fn eval(&mut self, expr: &Expr) -> Term {
        let is_pointer = |ty| self.e.types().pointee(ty).is_some();
        let apply = |facts: &mut Self, operator, operands: &[&Expr]| {
            let operands = operands.iter().map(|operand| facts.eval(operand)).collect();
            facts.terms.intern(Kind::Apply(operator, operands))
        };
        match &expr.kind {
            _ if matches!(self.e.types().kind(expr.ty), TypeKind::Real { .. }) => self.unknown(),
            ExprKind::Int(value) => self.terms.int(*value),
            ExprKind::Zero => self.terms.int(0),
            ExprKind::Load(place) => self.read(place),
            ExprKind::Address(place) => self.address(place),
            ExprKind::Cast(from) if is_pointer(from.ty) && is_pointer(expr.ty) => self.eval(from),
            ExprKind::Cast(from) => apply(self, Operator::Cast(expr.ty), &[from]),
            ExprKind::Unary(op, operand) => {
                let operand = self.eval(operand);
                match self.terms.as_int(operand) {
                    Some(truth) if expr.ty == Type::BOOL => self.terms.int((truth == 0).into()),
                    _ if expr.ty == Type::BOOL || expr.ty == Type::I64 => {
                        self.terms.intern(Kind::Apply(Operator::Unary(*op), vec![operand]))
                    }
                    _ => self.unknown(),
                }
            }
            ExprKind::Binary(op, left, right) if left.ty == Type::I64 => {
                let (left, right) = (self.eval(left), self.eval(right));
                self.terms.arithmetic(*op, left, right)
            }
            ExprKind::Binary(op, left, right) if left.ty == Type::BOOL => {
                apply(self, Operator::Binary(*op), &[left, right])
            }
            ExprKind::Select(condition, then, otherwise) => {
                let [condition, then, otherwise] = [condition, then, otherwise].map(|part| self.eval(part));
                self.terms.select(condition, then, otherwise)
            }
            ExprKind::Aggregate(members) => {
                let members = members.iter().map(|member| self.eval(member)).collect();
                self.terms.intern(Kind::Aggregate(members))
            }
            ExprKind::Member(whole, index) => {
                let whole = self.eval(whole);
                self.terms.member(whole, *index)
            }
            _ => self.unknown(),
        }
    }

    pub fn read(&mut self, place: &Place) -> Term {
        let address = self.address(place);
        self.load(address, place.ty)
    }

    fn address(&mut self, place: &Place) -> Term {
        match &place.kind {
            _ if let Some(variable) = Variable::of(place) => self.terms.intern(Kind::Address(variable)),
            PlaceKind::Deref(pointer) => self.eval(pointer),
            PlaceKind::Member(base, index) => {
                let address = self.address(base);
                self.terms.intern(Kind::Field(address, base.ty, *index))
            }
            _ => self.unknown(),
        }
    }

    fn load(&mut self, address: Term, ty: Type) -> Term {
        let types = self.e.types();
        match *self.terms.kind(address) {
            Kind::Address(variable) if self.type_of(variable) == ty => self.value(variable),
            Kind::Field(base, whole, index) if types.member(whole, index) == ty => {
                let name = is_header(types, whole).then(|| &*types.fields(whole)[index as usize].name);
                match name {
                    Some("layout") => self.layout(base, field_type(types, whole, "dom")),
                    Some("dom") => {
                        let mut members: Vec<_> = (0..types.fields(ty).len()).map(|_| self.unknown()).collect();
                        members[0] = self.dimensions(base, ty);
                        self.terms.intern(Kind::Aggregate(members))
                    }
                    _ => {
                        let whole = self.load(base, whole);
                        self.terms.member(whole, index)
                    }
                }
            }
            Kind::Address(_) | Kind::Field(..) => self.unknown(),
            _ => {
                // The address may be that of an element.
                let mut recent = self.stores.iter().rev().take_while(|store| store.1 > self.epoch);
                let stored = recent.find(|store| contains(types, store.0, &|part| part == ty));
                self.terms.intern(Kind::Load(address, ty, stored.map_or(self.epoch, |store| store.1)))
            }
        }
    }

    /// The `_dims` of an array whose domain has this type.
    fn dimensions(&mut self, header: Term, domain: Type) -> Term {
        let whole = match self.allocations.get(&header) {
            Some(&(Shape::Fixed(dimensions), _)) => return dimensions,
            Some(&(Shape::Follows(address), _)) => self.load(address, domain),
            None => self.terms.intern(Kind::Load(header, domain, self.epoch)),
        };
        self.terms.member(whole, 0)
    }

    fn layout(&mut self, header: Term, domain: Type) -> Term {
        let dimensions = self.dimensions(header, domain);
        let opaque = self.terms.intern(Kind::Apply(Operator::Layout(domain), vec![dimensions]));
        let (types, terms) = (&self.e.program.types, &mut self.terms);
        let TypeKind::Array { len: rank, .. } = types.kind(types.member(domain, 0)) else { return opaque };
        if !self.library.dense_domains.contains(&domain) {
            return opaque;
        }
        let (mut firsts, mut sizes) = (Vec::new(), Vec::new());
        for dimension in 0..rank {
            let range = terms.member(dimensions, dimension);
            let (low, high) = (terms.member(range, 0), terms.member(range, 1));
            firsts.push(low);
            sizes.push(terms.count(low, high));
        }
        let strides = vec![terms.int(1); rank as usize];
        let mut fields = [firsts, sizes, strides].map(|field| terms.intern(Kind::Aggregate(field))).to_vec();
        fields.push(terms.member(opaque, LayoutField::Step as u32));
        terms.intern(Kind::Aggregate(fields))
    }

    fn store(&mut self, place: &Place, value: Term) {
        match &place.kind {
            _ if let Some(variable) = Variable::of(place) => {
                // A load through a pointer may see it, so such a load is no older than this.
                if self.is_exposed(variable) || matches!(variable, Variable::Global(_)) {
                    let now = self.tick();
                    self.stores.push((place.ty, now));
                }
                self.set(variable, value);
            }
            PlaceKind::Member(base, index) if Variable::of(base.root()).is_some() => {
                let count = self.e.types().member_count(base.ty) as u32;
                if count > MAX_MEMBERS {
                    return self.forget_place(base);
                }
                let old = self.read(base);
                let members = (0..count).map(|at| if at == *index { value } else { self.terms.member(old, at) });
                let whole = Kind::Aggregate(members.collect());
                let whole = self.terms.intern(whole);
                self.store(base, whole);
            }
            _ => self.forget_place(place),
        }
    }

    fn forget_place(&mut self, place: &Place) {
        let root = place.root();
        let is_element = match &root.kind {
            PlaceKind::Element(_) => true,
            PlaceKind::Deref(_) => false,
            _ => {
                let value = self.unknown();
                return self.store(root, value);
            }
        };
        let now = self.tick();
        if is_element { self.stores.push((root.ty, now)) } else { self.epoch = now }
    }

    /// Drops whatever any part of the statement may change.
    pub fn forget(&mut self, stmt: &Stmt) {
        walk_survivable(slice::from_ref(stmt), &mut |stmt| {
            stmt.for_each_local(|&local, role| {
                if role == Role::Written {
                    self.forget_place(&self.e.place(local));
                }
            });
            match stmt {
                Stmt::Assign(place, _) => self.forget_place(place),
                Stmt::Transfer { target, .. } => {
                    let now = self.tick();
                    self.stores.push((self.e.deref(&target.data).ty, now));
                }
                Stmt::Call { .. } if keeps_facts(self.e.program, stmt) => {}
                Stmt::Call { .. } | Stmt::Spawn { .. } => self.epoch = self.tick(),
                _ => {}
            }
        });
    }

    /// Moves past a statement.
    pub fn step(&mut self, stmt: &Stmt) {
        match stmt {
            Stmt::Let(local, None) => self.forget_local(*local),
            Stmt::Let(local, Some(value)) => {
                let value = self.eval(value);
                self.store(&self.e.place(*local), value);
            }
            Stmt::Assign(place, value) => {
                let value = self.eval(value);
                self.store(place, value);
            }
            Stmt::Call { result: Some(result), args, .. }
                if self.library.arrays.contains(&self.e.function.locals[*result].ty) =>
            {
                let header = Kind::Owned(self.tick(), None);
                if let Some(Purpose::AllocateArray { resizable, .. }) = purpose(self.e.program, stmt) {
                    let shape = self.shape_from(&args[0], resizable);
                    self.allocations.insert(self.terms.intern(header.clone()), (shape, self.on));
                }
                self.forget(stmt);
                let array = self.owned_array(header);
                self.set(Variable::Local(*result), array);
            }
            Stmt::If { condition, then, otherwise } if self.only_chooses(stmt) => {
                self.choose(condition, [then, otherwise]);
            }
            _ => self.forget(stmt),
        }
    }

    fn shape_from(&mut self, domain: &Expr, resizable: bool) -> Shape {
        let address = self.eval(domain);
        if resizable {
            return Shape::Follows(address);
        }
        let value = self.load(address, self.e.deref(domain).ty);
        Shape::Fixed(self.terms.member(value, 0))
    }

    /// Whether it does nothing but give values to private locals, or halt.
    fn only_chooses(&self, stmt: &Stmt) -> bool {
        let mut does_more = false;
        walk_survivable(slice::from_ref(stmt), &mut |stmt| {
            does_more |= match stmt {
                Stmt::Assign(place, _) => {
                    place.root_local().is_none_or(|local| self.is_exposed(Variable::Local(local)))
                }
                _ => !matches!(stmt, Stmt::Let(..) | Stmt::If { .. } | Stmt::Halt { .. } | Stmt::Line(_)),
            }
        });
        !does_more
    }

    fn choose(&mut self, condition: &Expr, branches: [&Block; 2]) {
        let (condition, mark) = (self.eval(condition), self.mark());
        let [then, otherwise] = branches.map(|branch| {
            branch.iter().filter(|_| !is_dead_end(branch)).for_each(|stmt| self.step(stmt));
            let changed: Vec<_> = self.trail[mark.trail..].iter().map(|(at, _)| (*at, self.values[at].0)).collect();
            self.rewind(mark);
            changed
        });
        let mut merged = Vec::new();
        for &(variable, _) in then.iter().chain(&otherwise) {
            let [then, otherwise] = [&then, &otherwise].map(|changed| {
                changed
                    .iter()
                    .find(|change| change.0 == variable)
                    .map_or_else(|| self.value(variable), |change| change.1)
            });
            merged.push((variable, self.terms.select(condition, then, otherwise)));
        }
        merged.into_iter().for_each(|(variable, value)| self.set(variable, value));
    }

    /// Leaves what holds at the start of each of the statement's blocks, every time that it runs.
    pub fn open(&mut self, stmt: &Stmt) {
        if !matches!(stmt, Stmt::If { .. } | Stmt::Block(..) | Stmt::On { .. }) {
            self.forget(stmt);
        }
        stmt.for_each_local(|&local, role| {
            if role == Role::Declared {
                self.forget_local(local);
            }
        });
    }

    /// Passes each of the statement's blocks to `visit`, with the facts at its start. Ends where it began.
    pub fn enter(&mut self, stmt: &mut Stmt, mut visit: impl FnMut(&mut Self, &mut Block)) {
        let (outside, on) = (self.mark(), self.on);
        if let Stmt::On { .. } = stmt {
            self.on = self.tick();
        }
        self.open(stmt);
        let inside = self.mark();
        stmt.for_each_block_mut(|block| {
            visit(self, block);
            self.rewind(inside);
        });
        self.rewind(outside);
        self.on = on;
    }

    /// The header whose `data` field has this address.
    pub fn header_with_data_at(&self, address: Term) -> Option<Term> {
        let (&Kind::Field(header, ty, index), types) = (self.terms.kind(address), self.e.types()) else { return None };
        (is_header(types, ty) && types.fields(ty)[index as usize].name == "data").then_some(header)
    }

    pub fn is_buffer_pointer(&self, pointer: &Expr) -> bool {
        let types = self.e.types();
        let is_data = |ty| pointer_kind(types, ty) == Some(PointerKind::Data);
        // A slice's slot points into a header.
        is_data(pointer.ty) && !types.pointee(pointer.ty).is_some_and(is_data)
    }
}

/// Whether the program ends in this block, so that nothing else that it does can matter.
pub fn is_dead_end(block: &[Stmt]) -> bool {
    let mut may_leave = |stmt: &Stmt| matches!(stmt, Stmt::Break(_) | Stmt::Return(_));
    matches!(block.last(), Some(Stmt::Halt { .. })) && !any_stmt(block, &mut may_leave)
}

/// Every statement that is not in a dead end.
fn walk_survivable(block: &[Stmt], visit: &mut impl FnMut(&Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.for_each_block(|inner| {
            if !is_dead_end(inner) {
                walk_survivable(inner, visit);
            }
        });
    }
}

//! Finds the `on` statements whose locale can only be an element of `here.gpus`, regardless of control flow.
//!
//! Assumes that iterators are gone. Marks each by raising its locale to at least 1, which changes no value.

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Node, Role, walk_nodes, walk_stmts, walk_stmts_mut};
use steeple_ir::*;

use crate::emit::Operand;

/// Gives the address of the array that `here.gpus` refers to, which no program can change.
const GPU_LIST: &str = "steeple_gpu_locales";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Local(FunctionId, Local),
    Global(GlobalId),
    Result(FunctionId),
}

/// Where a value is taken from, by following pointers and members.
#[derive(Clone, Copy)]
enum Source {
    Unknown,
    List,
    /// The flag tells whether the way passes through an element of an array.
    Held(Holder, bool),
}

pub fn run(program: &mut Program) {
    if !program.uses_gpus {
        return;
    }
    let mut flows = Flows::default();
    program.functions.indices().for_each(|id| flows.examine(program, id));
    for (id, function) in program.functions.iter_mut_enumerated() {
        walk_stmts_mut(&mut function.body, &mut |stmt| {
            if let Stmt::On { locale, .. } = stmt
                && flows.is_gpu(source(id, locale), false, &mut FxHashSet::default())
            {
                *locale = locale.at_least(1);
            }
        });
    }
}

fn source(function: FunctionId, value: &Expr) -> Source {
    match &value.kind {
        ExprKind::Load(place) => place_source(function, place),
        // The address of a variable is another way to change it.
        ExprKind::Address(place) if matches!(place.root().kind, PlaceKind::Deref(_) | PlaceKind::Element(_)) => {
            place_source(function, place)
        }
        ExprKind::Member(whole, _) | ExprKind::Cast(whole) => source(function, whole),
        ExprKind::Aggregate(members) if members.len() == 1 => source(function, &members[0]),
        _ => Source::Unknown,
    }
}

fn place_source(function: FunctionId, place: &Place) -> Source {
    match &place.root().kind {
        PlaceKind::Deref(pointer) => source(function, pointer),
        PlaceKind::Element(element) => match source(function, &element.view.data) {
            Source::Held(holder, _) => Source::Held(holder, true),
            _ => Source::Unknown,
        },
        _ => holder(function, place).map_or(Source::Unknown, |holder| Source::Held(holder, false)),
    }
}

fn holder(function: FunctionId, place: &Place) -> Option<Holder> {
    match place.root().kind {
        PlaceKind::Local(local) => Some(Holder::Local(function, local)),
        PlaceKind::Global(global) => Some(Holder::Global(global)),
        _ => None,
    }
}

#[derive(Default)]
struct Flows(FxHashMap<Holder, Vec<Source>>);

impl Flows {
    fn add(&mut self, to: impl IntoIterator<Item = Holder>, from: Source) {
        to.into_iter().for_each(|to| self.0.entry(to).or_default().push(from));
    }

    fn examine(&mut self, program: &Program, id: FunctionId) {
        let params = |id: FunctionId| program.functions[id].params.iter().map(move |&param| Holder::Local(id, param));
        let function = &program.functions[id];
        match function.linkage {
            Linkage::Internal => {}
            Linkage::Runtime if function.name == GPU_LIST => self.add([Holder::Result(id)], Source::List),
            _ => self.add(params(id), Source::Unknown),
        }
        walk_stmts(&function.body, &mut |stmt| match stmt {
            Stmt::Let(_, None) => {}
            Stmt::Let(local, Some(value)) => self.add([Holder::Local(id, *local)], source(id, value)),
            Stmt::Assign(place, value) => self.add(holder(id, place), source(id, value)),
            Stmt::Return(Some(value)) => self.add([Holder::Result(id)], source(id, value)),
            Stmt::Call { result, callee: Callee::Function(callee), args } => {
                params(*callee).zip(args).for_each(|(param, arg)| self.add([param], source(id, arg)));
                self.add(result.map(|local| Holder::Local(id, local)), Source::Held(Holder::Result(*callee), false));
            }
            _ => stmt.for_each_local(|&local, role| {
                self.add((role != Role::Read).then_some(Holder::Local(id, local)), Source::Unknown);
            }),
        });
        walk_nodes(&function.body, &mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Address(place), .. }) => {
                let can_change = |at: &Holder| !matches!(*at, Holder::Global(at) if program.globals[at].is_const);
                self.add(holder(id, place).filter(can_change), Source::Unknown);
            }
            Node::Expr(Expr { kind: ExprKind::Function(id), .. }) => self.add(params(*id), Source::Unknown),
            _ => {}
        });
    }

    fn is_gpu(&self, source: Source, is_element: bool, seen: &mut FxHashSet<(Holder, bool)>) -> bool {
        match source {
            Source::Unknown => false,
            Source::List => is_element,
            Source::Held(holder, takes_element) => {
                let is_element = is_element || takes_element;
                !seen.insert((holder, is_element))
                    || self
                        .0
                        .get(&holder)
                        .is_some_and(|all| all.iter().all(|&from| self.is_gpu(from, is_element, seen)))
            }
        }
    }
}

//! Finds the arrays that a function allocates and whose elements it reaches only by naming them, and counts the reads.

use std::slice;

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Node, Role, walk_nodes, walk_stmts};
use steeple_ir::*;

use crate::dependence::{Library, Variable, header_of, purpose, whole_array};

/// An array, by the local that receives it from its allocator.
pub type Group = Local;

#[derive(Default)]
pub struct Privacy {
    /// The variables that each private array is moved through.
    groups: FxHashMap<Variable, Group>,
    /// As the function was before any rewrite.
    reads: FxHashMap<Group, u32>,
}

#[derive(Default)]
struct Mentions {
    reads: FxHashMap<Group, u32>,
    escaped: FxHashSet<Group>,
}

/// The variable that a statement gives the whole value of another, and that other.
fn as_move(stmt: &Stmt) -> Option<(Variable, Variable)> {
    let (target, value) = match stmt {
        Stmt::Let(local, Some(value)) => (Variable::Local(*local), value),
        Stmt::Assign(place, value) => (Variable::of(place)?, value),
        _ => return None,
    };
    let ExprKind::Load(source) = &value.kind else { return None };
    Some((target, Variable::of(source)?))
}

impl Privacy {
    /// `function` and its body have been taken out of the program.
    pub fn of(program: &Program, library: &Library, id: FunctionId, function: &Function, body: &[Stmt]) -> Privacy {
        let mut privacy = Privacy::default();
        let mut escaped = FxHashSet::default();
        let mut assigned: FxHashSet<_> = function.params.iter().map(|&param| Variable::Local(param)).collect();
        let mut reassigned = Vec::new();
        walk_stmts(body, &mut |stmt| {
            let target = match stmt {
                Stmt::Let(local, Some(_)) | Stmt::Call { result: Some(local), .. } => Some(Variable::Local(*local)),
                Stmt::Assign(place, _) => Variable::of(place).filter(|_| library.arrays.contains(&place.ty)),
                _ => None,
            };
            reassigned.extend(target.filter(|&target| !assigned.insert(target)));
            let group = match (stmt, purpose(program, stmt)) {
                (Stmt::Call { result, .. }, Some(Purpose::AllocateArray { .. })) => *result,
                _ => as_move(stmt).and_then(|(_, source)| privacy.groups.get(&source).copied()),
            };
            if let (Some(target), Some(group)) = (target, group) {
                escaped.extend(privacy.groups.insert(target, group));
            }
        });
        escaped.extend(reassigned.iter().filter_map(|variable| privacy.groups.get(variable)));
        // The entry runs once, so a global that it alone names is as good as a local.
        let is_entry = program.entry == Some(id);
        let globals = || privacy.groups.iter().filter(|(variable, _)| matches!(variable, Variable::Global(_)));
        escaped.extend(globals().filter(|_| !is_entry).map(|(_, &group)| group));
        for other in program.functions.iter().filter(|_| is_entry && globals().next().is_some()) {
            walk_nodes(&other.body, &mut |node| {
                if let Node::Place(Place { kind: PlaceKind::Global(global), .. }) = node {
                    escaped.extend(privacy.groups.get(&Variable::Global(*global)));
                }
            });
        }
        let mentions = privacy.mentions(program, body);
        // Elements that need dropping are dropped by an ordinary call, which counts as an escape.
        privacy.groups.retain(|_, group| !escaped.contains(group) && !mentions.escaped.contains(group));
        privacy.reads = mentions.reads;
        privacy
    }

    fn dropped_by(&self, program: &Program, stmt: &Stmt) -> Option<Group> {
        let (Stmt::Call { args, .. }, Some(Purpose::DropArray)) = (stmt, purpose(program, stmt)) else { return None };
        let ExprKind::Address(place) = &args[0].kind else { return None };
        self.groups.get(&Variable::of(place)?).copied()
    }

    fn group_with_header(&self, pointer: &Expr) -> Option<Group> {
        let ExprKind::Cast(pointer) = &pointer.kind else { return None };
        let ExprKind::Load(field) = &pointer.kind else { return None };
        let PlaceKind::Member(array, _) = &field.kind else { return None };
        self.groups.get(&Variable::of(array)?).copied()
    }

    pub fn is_held_by(&self, group: Group, local: Local) -> bool {
        self.groups.get(&Variable::Local(local)) == Some(&group)
    }

    pub fn group_of(&self, types: &Types, view: &View) -> Option<Group> {
        self.group_with_header(whole_array(types, view)?)
    }

    /// The array that holds a place.
    pub fn group_holding(&self, types: &Types, place: &Place) -> Option<Group> {
        let PlaceKind::Element(element) = &place.root().kind else { return None };
        self.group_of(types, &element.view)
    }

    /// The arrays that only these statements read. They must not have been rewritten yet.
    pub fn confined_to(&self, program: &Program, stmts: &[Stmt]) -> FxHashSet<Group> {
        let reads = self.mentions(program, stmts).reads.into_iter();
        reads.filter(|(group, count)| self.reads.get(group) == Some(count)).map(|(group, _)| group).collect()
    }

    pub fn is_read_by(&self, program: &Program, group: Group, stmt: &Stmt) -> bool {
        self.mentions(program, slice::from_ref(stmt)).reads.contains_key(&group)
    }

    /// The arrays that the function used to read, and now does not.
    pub fn no_longer_read(&self, program: &Program, body: &[Stmt]) -> FxHashSet<Group> {
        let Mentions { reads, escaped } = self.mentions(program, body);
        let is_idle = |group: &Group| self.reads.contains_key(group) && !reads.contains_key(group);
        self.groups.values().copied().filter(|group| is_idle(group) && !escaped.contains(group)).collect()
    }

    /// What the user calls an array, if anything.
    pub fn name<'a>(&self, program: &'a Program, function: &'a Function, group: Group) -> Option<&'a str> {
        let name = |variable: &Variable| match *variable {
            Variable::Local(local) => &*function.locals[local].name,
            Variable::Global(global) => &*program.globals[global].name,
        };
        self.groups.iter().filter(|(_, of)| **of == group).map(|(at, _)| name(at)).max().filter(|it| !it.is_empty())
    }

    fn mentions(&self, program: &Program, block: &[Stmt]) -> Mentions {
        let (types, mut found) = (&program.types, Mentions::default());
        if self.groups.is_empty() {
            return found;
        }
        walk_stmts(block, &mut |stmt| match stmt {
            _ if self.dropped_by(program, stmt).is_some() => {}
            _ if as_move(stmt).is_some_and(|(target, source)| {
                self.groups.contains_key(&source) && self.groups.get(&target) == self.groups.get(&source)
            }) => {}
            Stmt::Assign(place, value) => {
                self.node(types, Node::Expr(value), true, &mut found);
                self.node(types, Node::Place(place), false, &mut found);
            }
            Stmt::Transfer { target, source, .. } => {
                if let Some(group) = self.group_of(types, source) {
                    *found.reads.entry(group).or_default() += 1;
                }
                for view in [target, source].into_iter().filter(|view| self.group_of(types, view).is_none()) {
                    view.for_each_child(|node| self.node(types, node, true, &mut found));
                }
            }
            _ => {
                stmt.for_each_operand(|node| self.node(types, node, true, &mut found));
                stmt.for_each_local(|&local, role| {
                    found.escaped.extend(self.groups.get(&Variable::Local(local)).filter(|_| role == Role::Read));
                });
            }
        });
        found
    }

    /// `is_read` is false for a place that is assigned.
    fn node(&self, types: &Types, node: Node, is_read: bool, found: &mut Mentions) {
        match node {
            Node::Expr(Expr { kind: ExprKind::Address(place), .. }) => {
                found.escaped.extend(self.group_holding(types, place));
            }
            Node::Place(place) => match &place.kind {
                PlaceKind::Element(element) if let Some(group) = self.group_of(types, &element.view) => {
                    if is_read {
                        *found.reads.entry(group).or_default() += 1;
                    }
                    return Node::Place(place).for_each_child(|child| match child {
                        Node::Expr(expr) if !std::ptr::eq(expr, &element.view.data) => {
                            self.node(types, child, true, found);
                        }
                        _ => {}
                    });
                }
                _ if let Some((pointer, field)) = header_of(types, place)
                    && field != "data"
                    && self.group_with_header(pointer).is_some() =>
                {
                    return;
                }
                _ => found.escaped.extend(Variable::of(place).and_then(|variable| self.groups.get(&variable))),
            },
            Node::Expr(_) => {}
        }
        node.for_each_child(|child| self.node(types, child, is_read || matches!(child, Node::Expr(_)), found));
    }
}

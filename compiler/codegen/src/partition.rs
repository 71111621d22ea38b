//! Divides the host's functions into parts that compile side by side, and finds those that are worth optimising.
//!
//! A loop that starts a kernel or a parallel loop in each turn spends its time there, however it is compiled. Any other
//! loop is *tight*. The hot functions are those with a tight loop, the recursive ones, those called through pointers,
//! and their callees.

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Node, any_stmt, walk_callees, walk_nodes};
use steeple_ir::{Callee, Expr, ExprKind, FunctionId, GlobalId, Linkage, Place, PlaceKind, Program, Stmt};

use crate::reach::Reach;

/// Each of these takes far longer than unoptimised code does to call it.
const DISPATCHERS: [&str; 3] = ["steeple_parallel", "steeple_scan", "steeple_launch"];

/// Sizes are in nodes. A part of this size takes LLVM about a tenth of a second.
const LEAST_PART: usize = 1_500;
const MOST_HOT_PARTS: usize = 7;
/// A hot function up to this size is copied into each hot part that calls it, to be inlined there.
const LARGEST_COPY: usize = 600;

#[derive(Default)]
pub struct Part {
    pub functions: Vec<FunctionId>,
    /// Private copies of functions that other parts define.
    pub copies: Vec<FunctionId>,
    /// What this part names and another defines.
    pub imports: Vec<FunctionId>,
}

pub struct Partition {
    /// The first describes the program.
    pub parts: Vec<Part>,
    pub hot: FxHashSet<FunctionId>,
    pub escaping: FxHashSet<FunctionId>,
    /// What one part defines and another imports.
    pub exported: FxHashSet<FunctionId>,
    /// The globals that several parts name.
    pub shared_globals: FxHashSet<GlobalId>,
    /// The globals to which there may be pointers.
    pub addressed_globals: FxHashSet<GlobalId>,
}

impl Partition {
    pub fn new(program: &Program, enters_kernels: bool, splits: bool) -> Partition {
        let reach = Reach::of_host(program, enters_kernels);
        let escaping = reach.escaping();
        let hot = hot_functions(program, &reach, &escaping);
        let mut defined = reach.functions;
        defined.retain(|&id| !matches!(program.functions[id].linkage, Linkage::Runtime | Linkage::Foreign(_)));
        let sizes: FxHashMap<_, _> = defined.iter().map(|&id| (id, size(&program.functions[id].body))).collect();

        let mut groups = if splits { split(defined, &hot, &sizes) } else { vec![defined] };
        if let Some(at) = groups.iter().position(|group| program.entry.is_some_and(|entry| group.contains(&entry))) {
            groups.swap(0, at);
        }
        let can_copy = |id: FunctionId| {
            // The cpu device tells barriers and shared arrays apart by their place in the code.
            let mut is_for_kernels = |stmt: &Stmt| matches!(stmt, Stmt::Call { callee: Callee::Intrinsic(intrinsic), .. } if intrinsic.is_kernel_only());
            hot.contains(&id)
                && sizes[&id] <= LARGEST_COPY
                && !escaping.contains(&id)
                && !any_stmt(&program.functions[id].body, &mut is_for_kernels)
        };
        let complete = |functions: Vec<FunctionId>| {
            let (mut known, mut pending) = (FxHashSet::from_iter(functions.iter().copied()), functions.clone());
            let is_hot = functions.iter().any(|id| hot.contains(id));
            let mut part = Part { functions, ..Part::default() };
            while let Some(caller) = pending.pop() {
                walk_callees(&program.functions[caller].body, &mut |callee| {
                    if sizes.contains_key(&callee) && known.insert(callee) {
                        let is_copied = is_hot && can_copy(callee);
                        pending.extend(is_copied.then_some(callee));
                        if is_copied { &mut part.copies } else { &mut part.imports }.push(callee);
                    }
                });
            }
            part
        };
        let parts: Vec<_> = groups.into_iter().map(complete).collect();
        let exported = parts.iter().flat_map(|part| &part.imports).copied().collect();
        let (shared_globals, addressed_globals) = Default::default();
        let mut partition = Partition { parts, hot, escaping, exported, shared_globals, addressed_globals };
        partition.survey_globals(program);
        partition
    }

    fn survey_globals(&mut self, program: &Program) {
        let mut first_users = FxHashMap::default();
        for (index, part) in self.parts.iter().enumerate() {
            for &id in part.functions.iter().chain(&part.copies) {
                walk_nodes(&program.functions[id].body, &mut |node| match node {
                    Node::Place(&Place { kind: PlaceKind::Global(global), .. })
                        if *first_users.entry(global).or_insert(index) != index =>
                    {
                        self.shared_globals.insert(global);
                    }
                    Node::Expr(Expr { kind: ExprKind::Address(place), .. }) => {
                        if let PlaceKind::Global(global) = place.root().kind {
                            self.addressed_globals.insert(global);
                        }
                    }
                    _ => {}
                });
            }
        }
    }
}

fn size(block: &[Stmt]) -> usize {
    let mut nodes = 0;
    walk_nodes(block, &mut |_| nodes += 1);
    nodes
}

/// One group of cold functions, and runs of hot ones. `defined` has callees just before their first callers, so a run
/// keeps most calls within it. The result does not depend on the machine.
fn split(
    defined: Vec<FunctionId>,
    hot: &FxHashSet<FunctionId>,
    sizes: &FxHashMap<FunctionId, usize>,
) -> Vec<Vec<FunctionId>> {
    let (hot, cold): (Vec<_>, Vec<_>) = defined.into_iter().partition(|id| hot.contains(id));
    let total: usize = hot.iter().map(|id| sizes[id]).sum();
    let share = total.div_ceil((total / LEAST_PART).clamp(1, MOST_HOT_PARTS)).max(1);
    let (mut groups, mut before) = (vec![Vec::new(); MOST_HOT_PARTS], 0);
    for id in hot {
        groups[((before + sizes[&id] / 2) / share).min(MOST_HOT_PARTS - 1)].push(id);
        before += sizes[&id];
    }
    groups.retain(|group| !group.is_empty());
    if groups.is_empty() || !cold.is_empty() {
        groups.push(cold);
    }
    groups
}

fn hot_functions(program: &Program, reach: &Reach, escaping: &FxHashSet<FunctionId>) -> FxHashSet<FunctionId> {
    let mut dispatching = FxHashSet::default();
    let mut pending = Vec::new();
    for &id in &reach.functions {
        let function = &program.functions[id];
        let is_dispatcher = function.linkage == Linkage::Runtime && DISPATCHERS.contains(&function.name.as_str());
        if is_dispatcher || dispatches(&function.body, &dispatching) {
            dispatching.insert(id);
        }
        let mut is_tight = |stmt: &Stmt| matches!(stmt, Stmt::Loop(_, body) | Stmt::Counted { body, .. } if !dispatches(body, &dispatching));
        pending.extend(any_stmt(&function.body, &mut is_tight).then_some(id));
    }
    // Within a task a parallel loop may be serial, and then costs too little to hide its caller's time.
    let called_often = reach.functions.iter().filter(|id| escaping.contains(id)).chain(&reach.recursive).copied();
    let mut hot = FxHashSet::from_iter(Reach::new(program, called_often, true).functions);
    while let Some(id) = pending.pop() {
        if hot.insert(id) {
            let body = &program.functions[id].body;
            walk_callees(body, &mut |callee| pending.extend((!dispatching.contains(&callee)).then_some(callee)));
        }
    }
    hot
}

/// Whether the block starts parallel work on whichever branches it takes. Loops count as running, and exits as rare.
fn dispatches(block: &[Stmt], dispatching: &FxHashSet<FunctionId>) -> bool {
    let inside = |block: &[Stmt]| dispatches(block, dispatching);
    let ends = |block: &[Stmt]| matches!(block.last(), Some(Stmt::Halt { .. } | Stmt::Unreachable));
    block.iter().any(|stmt| match stmt {
        Stmt::If { then, otherwise, .. } => match (inside(then), inside(otherwise)) {
            (true, false) => ends(otherwise),
            (false, true) => ends(then),
            (both, _) => both,
        },
        Stmt::Block(_, body) | Stmt::Loop(_, body) | Stmt::Counted { body, .. } => inside(body),
        _ => stmt.callee().is_some_and(|callee| dispatching.contains(&callee)),
    })
}

//! The call graph, and what inlining a procedure and inlining an iterator have in common.

use petgraph::graph::{DiGraph, NodeIndex};
use steeple_ir::visit::{Node, rewrite_stmts, walk_stmts};
use steeple_ir::{Block, Expr, ExprKind, Function, FunctionId, Linkage, Local, Place, Program, Renaming, Stmt};

/// A parallel loop or a task becomes a function or two, and the code to start it.
const OUTLINED_SIZE: usize = 100;

/// Every function with whether it is recursive, callees first. Only the statements that `follows` count as calls.
pub fn bottom_up(program: &Program, follows: impl Fn(&Stmt) -> bool) -> Vec<(FunctionId, bool)> {
    let mut graph = DiGraph::<(), ()>::new();
    let nodes: Vec<NodeIndex> = program.functions.iter().map(|_| graph.add_node(())).collect();
    for (function, &caller) in program.functions.iter().zip(&nodes) {
        walk_stmts(&function.body, &mut |stmt| {
            if let Some(callee) = stmt.callee().filter(|_| follows(stmt)) {
                graph.add_edge(caller, nodes[callee.index()], ());
            }
        });
    }
    let mut order = Vec::new();
    for group in petgraph::algo::kosaraju_scc(&graph) {
        let is_recursive = group.len() > 1 || graph.contains_edge(group[0], group[0]);
        order.extend(group.iter().map(|node| (FunctionId::new(node.index()), is_recursive)));
    }
    order
}

/// The functions whose addresses the statement's own operands take.
pub fn addressed_functions(stmt: &Stmt) -> Vec<FunctionId> {
    let mut found = Vec::new();
    stmt.for_each_operand(|node| {
        node.walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Function(id), .. }) = node {
                found.push(*id);
            }
        })
    });
    found
}

/// Takes a function out of the program, so that it can be changed while the others are read.
pub fn take_function(program: &mut Program, id: FunctionId) -> Function {
    let placeholder = Function::new("", program.functions[id].site, Linkage::Internal);
    std::mem::replace(&mut program.functions[id], placeholder)
}

/// The statements and nodes of a block. Lines are free, so that `-g` changes no decision.
pub fn size(block: &[Stmt]) -> usize {
    let mut size = 0;
    walk_stmts(block, &mut |stmt| {
        size += match stmt {
            Stmt::Line(_) => 0,
            Stmt::Parallel(_) | Stmt::Spawn { .. } => OUTLINED_SIZE,
            _ => 1,
        };
        stmt.for_each_operand(|node| node.walk(&mut |_| size += 1));
    });
    size
}

/// A copy of the callee for `caller`, as a labelled block that binds the arguments and that each return leaves.
pub fn instantiate(callee: &Function, args: Vec<Expr>, result: Option<Local>, caller: &mut Function) -> Stmt {
    let mut renaming = Renaming::default();
    let mut block = Block::new();
    for (&param, arg) in callee.params.iter().zip(args) {
        let local = caller.locals.push(callee.locals[param].clone());
        renaming.locals.insert(param, local);
        block.push(Stmt::Let(local, Some(arg)));
    }
    block.extend(renaming.copy_into(&callee.body, &callee.locals, caller));
    let end = caller.add_label();
    rewrite_stmts(&mut block, &mut |stmt, out| {
        let Stmt::Return(value) = stmt else { return out.push(stmt) };
        // An unwanted value may still fail a check.
        out.extend(value.map(|value| match result {
            Some(result) => Stmt::Assign(Place::local(result, value.ty), value),
            None => Stmt::Let(caller.add_local("", value.ty), Some(value)),
        }));
        out.push(Stmt::Break(end));
    });
    Stmt::Block(end, block)
}

//! Finds the variables that may change in code that does not name them.

use rustc_hash::FxHashSet;
use steeple_ir::visit::{Node, walk_locals, walk_stmts};
use steeple_ir::*;

use super::library::keeps_facts;
use super::purpose;
use super::terms::Variable;
use crate::parallel::access::Definitions;

pub fn exposed(program: &Program, body: &[Stmt]) -> FxHashSet<Variable> {
    let mut exposed = FxHashSet::default();
    let mut whole_function = None;
    walk_stmts(body, &mut |stmt| {
        let mut expose_within = |node: Node| {
            node.walk(&mut |node| {
                if let Node::Expr(Expr { kind: ExprKind::Address(place), .. }) = node {
                    exposed.extend(place.root_local().map(Variable::Local));
                }
            })
        };
        // A domain that arrays follow can be assigned under another name, once it is moved.
        let follows = matches!(purpose(program, stmt), Some(Purpose::AllocateArray { resizable: true, .. }));
        let borrows = keeps_facts(program, stmt) && !follows;
        stmt.for_each_operand(|node| match node {
            Node::Expr(Expr { kind: ExprKind::Address(place), .. }) if borrows => expose_within(Node::Place(place)),
            _ => expose_within(node),
        });
        match stmt {
            // A constant that is built piece by piece may be finished by a call.
            Stmt::Assign(place, _) if Variable::of(place).is_none() => {
                exposed.extend(Variable::of(place.root()).filter(|root| matches!(root, Variable::Global(_))));
            }
            Stmt::Spawn { body: task, .. } => {
                let definitions = whole_function.get_or_insert_with(|| Definitions::of(&program.types, body));
                let private = Definitions::of(&program.types, task).declared;
                walk_locals(task, &mut |local| {
                    let assignments = definitions.assignments.get(local).copied().unwrap_or(0);
                    let is_constant = assignments == u32::from(definitions.declared.contains(local));
                    exposed.extend((!is_constant && !private.contains(local)).then_some(Variable::Local(*local)));
                });
                walk_stmts(task, &mut |stmt| {
                    if let Stmt::Assign(place, _) = stmt {
                        exposed.extend(place.root_local().filter(|at| !private.contains(at)).map(Variable::Local));
                    }
                });
            }
            _ => {}
        }
    });
    exposed
}

//! Keeps an array in a register when one iteration writes and reads each element, and allocates no buffer for an
//! array that is read no more.

use std::slice;

use rustc_hash::{FxHashMap, FxHashSet};
use steeple_ir::visit::{Node, NodeMut, any_stmt, rewrite_stmts, walk_nodes_mut, walk_stmts, walk_stmts_mut};
use steeple_ir::*;

use super::privacy::{Group, Privacy};
use super::{Pass, Stretch};
use crate::Rewrite;
use crate::dependence::purpose;
use crate::emit::Emitter;
use crate::simplify::may_halt;

pub fn keep_in_register(stretch: &mut Stretch) -> bool {
    let candidates = stretch.items.iter().enumerate().flat_map(|(at, item)| {
        let stores = item.footprint.touches.iter().filter(|touch| touch.is_write);
        stores.map(move |store| (at, &store.view))
    });
    let mut candidates = candidates.filter_map(|(at, view)| Some((at, stretch.confined_array(view)?, view.data.ty)));
    let Some((at, group, pointer)) = candidates.find(|&(at, group, _)| is_local_to_iteration(stretch, at, group))
    else {
        return false;
    };
    if !stretch.pass.options.permits(Rewrite::Temporaries) {
        return false;
    }
    let (e, privacy) = (&mut *stretch.facts.e, &stretch.pass.privacy);
    let register = e.function.add_local("", e.types().pointee(pointer).unwrap_or(Type::VOID));
    let Stmt::Parallel(parallel) = &mut stretch.items[at].stmt else { unreachable!("only a loop has iterations") };
    walk_nodes_mut(&mut parallel.body, &mut |node| {
        if let NodeMut::Place(place) = node
            && matches!(&place.kind, PlaceKind::Element(it) if privacy.group_of(e.types(), &it.view) == Some(group))
        {
            *place = e.place(register);
        }
    });
    parallel.body.insert(0, Stmt::Let(register, None));
    true
}

fn is_local_to_iteration(stretch: &Stretch, at: usize, group: Group) -> bool {
    let item = &stretch.items[at];
    let Some(parallel) = item.as_loop().filter(|it| it.scan.is_none() && super::is_ordinary(it)) else { return false };
    let touches = item.footprint.touches.iter().filter(|touch| stretch.confined_array(&touch.view) == Some(group));
    let touches: Vec<_> = touches.collect();
    let program = &*stretch.facts.e.program;
    let privacy = &stretch.pass.privacy;
    let reads = |block: &Block| block.iter().any(|stmt| privacy.is_read_by(program, group, stmt));
    touches
        .iter()
        .all(|touch| !touch.is_checked() && touch.positions.is_some() && touch.positions == touches[0].positions)
        && !parallel.reductions.iter().any(|fold| reads(&fold.identity) || reads(&fold.combine))
        && stretch.readers(group) == [at]
        && is_written_first(program, privacy, group, &parallel.body)
}

/// Whether a store of the whole element comes before each read, in the read's block or in one around it.
fn is_written_first(program: &Program, privacy: &Privacy, group: Group, block: &[Stmt]) -> bool {
    for stmt in block {
        let mut is_safe = true;
        stmt.for_each_block(|inner| is_safe &= is_written_first(program, privacy, group, inner));
        let mut shell = stmt.clone();
        shell.for_each_block_mut(Vec::clear);
        if !is_safe || privacy.is_read_by(program, group, &shell) {
            return false;
        }
        if let Stmt::Assign(place @ Place { kind: PlaceKind::Element(_), .. }, _) = stmt
            && privacy.group_holding(&program.types, place) == Some(group)
        {
            break;
        }
    }
    true
}

/// Removes the stores to such arrays, and the loops that did nothing else. Their headers stay, for their shapes.
pub fn remove_unread_arrays(pass: &mut Pass, e: &mut Emitter, body: &mut Block) {
    let mut unread = pass.privacy.no_longer_read(e.program, body);
    walk_stmts(body, &mut |stmt| {
        let needs_buffer = match stmt {
            Stmt::Assign(place, value) if may_halt(Node::Place(place)) || may_halt(Node::Expr(value)) => {
                pass.privacy.group_holding(e.types(), place)
            }
            Stmt::Transfer { target, .. } => pass.privacy.group_of(e.types(), target),
            _ => None,
        };
        needs_buffer.iter().for_each(|group| _ = unread.remove(group));
    });
    if unread.is_empty() || !pass.options.permits(Rewrite::Temporaries) {
        return;
    }
    remove_stores(pass, e, body, &unread, true);
    let mut allocators = FxHashMap::default();
    walk_stmts_mut(body, &mut |stmt| {
        if let Stmt::Call { result: Some(group), callee: Callee::Function(id), args } = stmt
            && unread.contains(group)
        {
            *id = *allocators.entry(*id).or_insert_with(|| without_buffer(e.program, *id));
            let name = pass.privacy.name(e.program, &e.function, *group).map(|name| format!("'{name}'"));
            if let Some(site) = args.last().and_then(Expr::as_int) {
                let text = format!("{} is never stored", name.as_deref().unwrap_or("a temporary array"));
                pass.report.note(SiteId::from_usize(site as usize), text);
            }
        }
    });
}

/// `is_host_code` is false inside a parallel loop, whose inner loops are no launches.
fn remove_stores(pass: &mut Pass, e: &mut Emitter, block: &mut Block, unread: &FxHashSet<Group>, is_host_code: bool) {
    for mut stmt in std::mem::take(block) {
        let is_dead = |stmt: &Stmt| {
            matches!(stmt, Stmt::Assign(place, _)
                if pass.privacy.group_holding(e.types(), place).is_some_and(|group| unread.contains(&group)))
        };
        if is_dead(&stmt) {
            continue;
        }
        if any_stmt(slice::from_ref(&stmt), &mut |stmt| is_dead(stmt)) {
            let is_host_inside = is_host_code && !matches!(stmt, Stmt::Parallel(_));
            stmt.for_each_block_mut(|inner| remove_stores(pass, e, inner, unread, is_host_inside));
            if let Stmt::Parallel(parallel) = &stmt
                && is_host_code
                && is_idle(&stmt, parallel)
            {
                block.extend(pass.retire(e, &[parallel], None));
                continue;
            }
        }
        block.push(stmt);
    }
}

fn is_idle(stmt: &Stmt, parallel: &Parallel) -> bool {
    let mut has_effect = |stmt: &Stmt| {
        let mut may_fail = false;
        stmt.for_each_operand(|node| may_fail |= may_halt(node));
        may_fail || !matches!(stmt, Stmt::Let(..) | Stmt::Line(_) | Stmt::Parallel(_))
    };
    parallel.gpu == GpuAttributes::default() && !any_stmt(slice::from_ref(stmt), &mut has_effect)
}

/// A copy of an allocator whose arrays have a null buffer.
fn without_buffer(program: &mut Program, allocator: FunctionId) -> FunctionId {
    let mut function = program.functions[allocator].clone();
    rewrite_stmts(&mut function.body, &mut |stmt, out| match stmt {
        Stmt::Call { result: Some(result), .. } if purpose(program, &stmt) == Some(Purpose::AllocateElements) => {
            let ty = function.locals[result].ty;
            out.push(Stmt::Assign(Place::local(result, ty), Expr::zero(ty)));
        }
        _ => out.push(stmt),
    });
    program.functions.push(function)
}

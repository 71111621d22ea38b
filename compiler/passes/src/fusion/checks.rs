//! Removes the shape checks and bounds checks that cannot fail, since each would keep loops apart.

use std::slice;

use steeple_ir::visit::{NodeMut, walk_nodes_mut};
use steeple_ir::*;

use crate::dependence::{Facts, Footprint, Touch};
use crate::{Options, Rewrite};

/// Leaves the facts at the end of the statements.
pub fn remove_needless(options: &Options, facts: &mut Facts, stmts: &mut Block) {
    stmts.retain_mut(|stmt| {
        match stmt {
            Stmt::If { condition, then, otherwise }
                if otherwise.is_empty() && matches!(then.last(), Some(Stmt::Halt { .. })) =>
            {
                let condition =
                    (!crate::simplify::may_halt(visit::Node::Expr(condition))).then(|| facts.eval(condition));
                if condition.and_then(|it| facts.terms.as_int(it)) == Some(0) && options.permits(Rewrite::Fusion) {
                    return false;
                }
            }
            Stmt::Parallel(_) => trust_indices(options, facts, stmt),
            _ => {}
        }
        facts.step(stmt);
        true
    });
}

fn trust_indices(options: &Options, facts: &mut Facts, stmt: &mut Stmt) {
    let Footprint { touches, extents, .. } = facts.footprint(stmt);
    let is_inside = |touch: &Touch| {
        touch.positions.as_ref().is_some_and(|positions| {
            positions.iter().zip(&touch.sizes).all(|(at, &size)| match (at.axis, facts.terms.as_int(at.offset)) {
                (Some(axis), Some(shift)) => facts.terms.fits(extents[axis], shift, size),
                _ => false,
            })
        })
    };
    let (safe, unsure): (Vec<_>, Vec<_>) =
        touches.iter().filter(|touch| touch.is_checked()).partition(|it| is_inside(it));
    if safe.is_empty() || !options.permits(Rewrite::Fusion) {
        return;
    }
    walk_nodes_mut(slice::from_mut(stmt), &mut |node| {
        if let NodeMut::Place(Place { kind: PlaceKind::Element(element), .. }) = node {
            // One spelling may mean different elements at different points of the body.
            let is_among = |touches: &[&Touch]| touches.iter().any(|touch| touch.element.as_ref() == Some(element));
            if is_among(&safe) && !is_among(&unsure) {
                element.addressing = Addressing::Index;
            }
        }
    });
}

//! Runs an iterator's cleanup when the loop that consumes it stops early.

use steeple_ir::visit::{own_labels, rewrite_stmts};
use steeple_ir::{Block, Function, Label, Local, Place, Renaming, Stmt};

/// A statement that runs `body`, and then `cleanup` if the body breaks out, returns, or is itself abandoned at a yield.
///
/// Each way out first leaves the body, so the cleanup comes after that of any loop inside and is copied once for each
/// destination. A returned value is computed before it.
///
/// That is after all of the consumer's own drops, which may include what the iterator refers to. So a body may instead
/// put `CursorClose(index)` at the right point of every way out, and the cleanup then runs there and nowhere else.
pub fn with_cleanup(mut body: Block, index: Local, cleanup: &[Stmt], function: &mut Function) -> Stmt {
    let end = function.add_label();
    let mut is_explicit = false;
    rewrite_stmts(&mut body, &mut |stmt, out| match stmt {
        Stmt::CursorClose(local) if local == index => {
            is_explicit = true;
            out.extend(Renaming::default().copy_within(cleanup, function));
        }
        _ => out.push(stmt),
    });
    if is_explicit || cleanup.is_empty() {
        return Stmt::Block(end, body);
    }
    let inner_labels = own_labels(&body);

    let mut exits: Vec<(Stmt, Label)> = Vec::new();
    let mut returned = None;
    rewrite_stmts(&mut body, &mut |stmt, out| {
        let exit = match stmt {
            Stmt::Yield { value, mut abandon } => {
                abandon.extend(Renaming::default().copy_within(cleanup, function));
                return out.push(Stmt::Yield { value, abandon });
            }
            Stmt::Return(Some(value)) => {
                let local = *returned.get_or_insert_with(|| function.add_local("", value.ty));
                let place = Place::local(local, value.ty);
                out.push(Stmt::Assign(place.clone(), value));
                Stmt::Return(Some(place.load()))
            }
            Stmt::Return(None) => stmt,
            Stmt::Break(label) if !inner_labels.contains(&label) => stmt,
            _ => return out.push(stmt),
        };
        let known = exits.iter().find(|(other, _)| *other == exit).map(|&(_, label)| label);
        out.push(Stmt::Break(known.unwrap_or_else(|| {
            let label = function.add_label();
            exits.push((exit, label));
            label
        })));
    });

    body.push(Stmt::Break(end));
    for (exit, label) in exits {
        body = vec![Stmt::Block(label, body)];
        body.extend(Renaming::default().copy_within(cleanup, function));
        body.push(exit);
    }
    body.splice(..0, returned.map(|local| Stmt::Let(local, None)));
    Stmt::Block(end, body)
}

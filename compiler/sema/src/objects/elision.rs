//! Copy elision: a copy from a variable that is never mentioned again is a move.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use steeple_ir::{Local, PlaceKind};
use steeple_syntax::ast;
use steeple_syntax::{Span, Symbol};

use crate::body::{Frame, FrameKind};
use crate::calls::Procedure;
use crate::checker::Checker;
use crate::names::{Binding, Mention, mentions};
use crate::stmts::{branches, leaves};
use crate::value::{Operand, Value};

fn within(mentions: &[Mention], span: Span) -> &[Mention] {
    let start = mentions.partition_point(|mention| mention.span.start < span.start);
    &mentions[start..start + mentions[start..].partition_point(|mention| mention.span.start < span.end)]
}

/// Adds the mentions in `statements` after which the variable is dead. `is_last` says that nothing after them mentions it.
fn find_last(statements: &[ast::Stmt], mentions: &[Mention], mut is_last: bool, found: &mut Vec<Span>) {
    is_last |= leaves(statements);
    for stmt in statements.iter().rev() {
        let here = within(mentions, stmt.span);
        if here.is_empty() {
            continue;
        }
        let branches = branches(stmt);
        let last_in = |branch: &[ast::Stmt]| branch.iter().rev().find_map(|stmt| within(here, stmt.span).last());
        let dies_on_every_path =
            branches.iter().all(|branch| last_in(branch).is_some_and(|last| last.is_whole) || leaves(branch));
        for branch in &branches {
            find_last(branch, here, is_last && dies_on_every_path, found);
        }
        if let ([only], true) = (here, is_last && branches.iter().all(|branch| last_in(branch).is_none())) {
            found.push(only.span);
        }
        is_last = false;
    }
}

impl Checker<'_> {
    /// Finds the mentions of `name` in `rest` after which the variable in `local` is dead.
    pub fn note_last_mention(&mut self, name: Symbol, local: Local, rest: &'static [ast::Stmt]) {
        let Some(last) = rest.last() else { return };
        let is_in_block = matches!(
            self.scopes[self.scope].names.get(&name).map(|entry| &entry.binding),
            Some(Binding::Uninitialised)
        );
        let by_name = self.body.block_mentions.entry(last.span).or_insert_with(|| {
            let mut by_name: FxHashMap<_, Vec<_>> = FxHashMap::default();
            mentions(rest).into_iter().for_each(|mention| by_name.entry(mention.name).or_default().push(mention));
            by_name.values_mut().for_each(|all| all.sort_by_key(|mention| mention.span));
            Rc::new(by_name)
        });
        let Some(mut all) = by_name.get(&name).cloned() else { return };
        let is_deferred = all.iter().any(|mention| mention.is_deferred);
        self.body.final_mentions.insert(local, Mention { is_deferred, ..all[all.len() - 1] });
        // Until its block is entered, a condition could be about an outer name that the block hides.
        if is_in_block && !self.is_library(last.span) {
            self.drop_dead_mentions(&mut all, rest);
        }
        if let (Some(last), false) = (all.last(), is_deferred) {
            let end = rest.partition_point(|stmt| stmt.span.start <= last.span.start);
            let mut found = Vec::new();
            find_last(&rest[..end], &all, true, &mut found);
            self.body.last_mentions.extend(found.into_iter().map(|span| (span, local)));
        }
    }

    /// Removes the last mentions for as long as they are in branches that a param rules out.
    fn drop_dead_mentions(&mut self, mentions: &mut Vec<Mention>, rest: &'static [ast::Stmt]) {
        while let Some(last) = mentions.last().map(|mention| mention.span.start)
            && let Some(stmt) = rest[..rest.partition_point(|stmt| stmt.span.start <= last)].last()
            && let Some(side) = branches(stmt)
                .iter()
                .position(|branch| branch.iter().any(|stmt| (stmt.span.start..stmt.span.end).contains(&last)))
            && self.taken_branch(stmt).is_some_and(|taken| taken != side)
        {
            mentions.pop();
        }
    }

    pub fn note_last_mentions_of_formals(&mut self, procedure: &Procedure, statements: &'static [ast::Stmt]) {
        for formal in procedure.formals().iter().filter(|formal| formal.intent != ast::Intent::Out) {
            if let ast::Pattern::Name(name) = formal.pattern
                && let Some(Binding::Value(Value::Data(operand))) =
                    self.scopes[self.scope].names.get(&name.symbol).map(|entry| &entry.binding)
                && let Some(&PlaceKind::Local(local)) = operand.place().map(|place| &place.kind)
                && self.is_owner(local)
            {
                self.note_last_mention(name.symbol, local, statements);
            }
        }
    }

    /// A non-nilable `owned` variable that gives its object away must never be used again.
    pub(super) fn require_transferable(&self, source: &Operand) -> crate::checker::Check<()> {
        let is_used_later = match source.place().map(|place| &place.kind) {
            _ if source.ty.is_nilable() || self.is_library(self.span) => false,
            Some(PlaceKind::Local(local)) => {
                let outside = |frame: &&Frame| frame.cleanups.iter().all(|cleanup| cleanup.owner() != Some(*local));
                let between: Vec<FrameKind> =
                    self.body.frames.iter().rev().take_while(outside).map(|frame| frame.kind).collect();
                let is_repeated = between.iter().any(|kind| matches!(kind, FrameKind::Loop { .. }));
                // In a conditional, the later mention may be on the other side.
                let is_certain = !between.iter().any(|kind| matches!(kind, FrameKind::Side));
                self.body
                    .final_mentions
                    .get(local)
                    .is_some_and(|last| is_repeated || is_certain && last.span.start >= self.span.end)
            }
            Some(PlaceKind::Global(global)) => {
                self.body.id != 0 || self.is_mentioned_later(&self.program.globals[*global].name)
            }
            _ => false,
        };
        if is_used_later {
            self.fail("cannot transfer ownership from a non-nilable variable that may be used again")
        } else {
            Ok(())
        }
    }

    /// By a later simple statement of the module, in which no other variable can have this name.
    fn is_mentioned_later(&self, name: &str) -> bool {
        let statements = self.module_of(self.scope).map_or(&[][..], |module| self.modules[module].statements);
        let mut later = statements.chunks(1).filter(|stmt| {
            stmt[0].span.start > self.span.start
                && matches!(stmt[0].kind, ast::StmtKind::Expr(_) | ast::StmtKind::Variables(_))
        });
        later.any(|stmt| mentions(stmt).iter().any(|mention| mention.name == name))
    }

    /// The variable's local, if the mention being checked is its last and runs at most once.
    pub fn expiring_variable(&self, variable: &Operand) -> Option<Local> {
        let local = *self.body.last_mentions.get(&self.span)?;
        // A moved domain would take its arrays along.
        if variable.place()?.kind != PlaceKind::Local(local) || variable.ty.is_domain() {
            return None;
        }
        let owns = |frame: &Frame| frame.cleanups.iter().any(|cleanup| cleanup.owner() == Some(local));
        let home = self.body.frames.iter().rposition(owns)?;
        let runs_once =
            |frame: &Frame| matches!(frame.kind, FrameKind::Plain | FrameKind::HaltOnError | FrameKind::Side);
        self.body.frames[home + 1..].iter().all(runs_once).then_some(local)
    }
}

//! Frames of cleanups: what each way out of a block owes, and how a move cancels it.

use crate::body::{Action, Cleanup, Frame, FrameKind};
use crate::checker::{Check, Checker};
use std::mem::take;
use steeple_ir::Local;

impl Checker<'_> {
    /// Runs `check`, then the cleanups that it registered.
    pub fn framed<T>(&mut self, kind: FrameKind, check: impl FnOnce(&mut Self) -> Check<T>) -> Check<T> {
        self.body.frames.push(Frame { kind, cleanups: Vec::new() });
        let depth = self.body.frames.len() - 1;
        let mut result = check(self);
        if result.is_ok() && !self.body.diverged {
            result = self.unwind(depth).and(result);
        }
        self.body.frames.truncate(depth);
        result
    }

    /// Runs `check` in a frame whose cleanups are returned rather than run.
    pub fn postponed<T>(
        &mut self,
        kind: FrameKind,
        check: impl FnOnce(&mut Self) -> Check<T>,
    ) -> Check<(T, Vec<Cleanup>)> {
        self.body.frames.push(Frame { kind, cleanups: Vec::new() });
        let result = check(self);
        let cleanups = self.body.frames.pop().map(|frame| frame.cleanups).unwrap_or_default();
        Ok((result?, cleanups))
    }

    /// Runs `check`; each error that leaves it runs `undo` first.
    pub fn undoing_on_error(&mut self, undo: Action, check: impl FnOnce(&mut Self) -> Check<()>) -> Check<()> {
        let (((), temporaries), _) = self.postponed(FrameKind::Plain, |c| {
            c.on_exit(Cleanup::Action(undo));
            c.postponed(FrameKind::Plain, check)
        })?;
        self.resume(temporaries);
        Ok(())
    }

    pub fn resume(&mut self, cleanups: Vec<Cleanup>) {
        cleanups.into_iter().for_each(|cleanup| self.on_exit(cleanup));
    }

    pub fn run_cleanups(&mut self, cleanups: Vec<Cleanup>) -> Check<()> {
        self.framed(FrameKind::Plain, |c| {
            c.resume(cleanups);
            Ok(())
        })
    }

    pub fn on_exit(&mut self, cleanup: Cleanup) {
        if let Some(frame) = self.body.frames.last_mut() {
            frame.cleanups.push(cleanup);
        }
    }

    /// Cancels the cleanup of a value that has moved elsewhere.
    pub fn release(&mut self, owner: Local) {
        let frames = &mut self.body.frames;
        let position = |frame: &Frame| frame.cleanups.iter().rposition(|cleanup| cleanup.owner() == Some(owner));
        if let Some((depth, at)) =
            frames.iter().enumerate().rev().find_map(|(depth, frame)| Some((depth, position(frame)?)))
        {
            let cleanup = frames[depth].cleanups.remove(at);
            if frames[depth + 1..].iter().any(|frame| matches!(frame.kind, FrameKind::Side)) {
                self.body.released.push((depth, at, cleanup));
            }
        }
    }

    /// Runs `leave`, which ends this path; the other paths still owe whatever it moves.
    pub fn leaving(&mut self, leave: impl FnOnce(&mut Self) -> Check<()>) -> Check<()> {
        let saved = (self.body.frames.clone(), self.body.released.len());
        leave(self)?;
        self.body.frames = saved.0;
        self.body.released.truncate(saved.1);
        Ok(())
    }

    /// Emits the cleanups of the frames from `depth` up, last first.
    pub fn unwind(&mut self, depth: usize) -> Check<()> {
        let pending: Vec<Cleanup> = self.body.frames[depth..].iter().flat_map(|f| f.cleanups.clone()).collect();
        for cleanup in pending.into_iter().rev() {
            match cleanup {
                Cleanup::Code { code, .. } => self.body.block.extend(code),
                Cleanup::Action(action) => {
                    let outer = (take(&mut self.body.frames), take(&mut self.body.consumers));
                    let result = self.framed(FrameKind::HaltOnError, |c| action(c));
                    (self.body.frames, self.body.consumers) = outer;
                    result?;
                }
            }
        }
        Ok(())
    }
}

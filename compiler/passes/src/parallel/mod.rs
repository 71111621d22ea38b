//! Lowers parallel loops, tasks and locales.

use steeple_ir::Program;

use crate::{Options, Report};

pub fn lower(_: &mut Program, _: &Options, _: &mut Report) {}

//! Small arrays of a fixed size in a parallel loop live on the stack, since a kernel cannot allocate.

use steeple_ir::{Expr, PointerKind};
use steeple_syntax::ast::{self, ExprKind};

use crate::body::FrameKind;
use crate::checker::{Check, Checker};
use crate::types::{Ty, TyKind};
use crate::value::{Access, Operand, Value};

const MAX_BYTES: u64 = 16 << 10;

impl Checker<'_> {
    pub fn is_in_parallel_loop(&self) -> bool {
        self.body.is_called_in_loop
            || self
                .body
                .frames
                .iter()
                .any(|frame| matches!(frame.kind, FrameKind::Task { construct: super::PARALLEL_LOOP, .. }))
    }

    /// A view of new stack memory, if `declared` is the type of such an array.
    pub fn local_array(
        &mut self,
        declared: &'static ast::Expr,
        init: Option<&'static ast::Expr>,
    ) -> Check<Option<Operand>> {
        let ExprKind::Loop { header, body: Some(element), .. } = &declared.kind else { return Ok(None) };
        if !self.is_in_parallel_loop() || self.is_library(declared.span) {
            return Ok(None);
        }
        let dimensions = match &header.iterand.kind {
            ExprKind::Domain(dimensions) => &dimensions[..],
            _ => std::slice::from_ref(&header.iterand),
        };
        let counts = dimensions.iter().map(|range| self.speculate(|c| c.param_range(range)).ok()?.count);
        let Some(count) =
            counts.collect::<Option<Vec<_>>>().and_then(|all| all.into_iter().try_fold(1, i128::checked_mul))
        else {
            return Ok(None);
        };
        let element = self.speculate(|c| c.type_of(element))?;
        if element.is_generic() || !self.is_plain(element)? {
            return Ok(None);
        }
        let lowered = self.lower(element)?;
        if count > i128::from(MAX_BYTES / self.program.types.size(lowered).max(1)) {
            return Ok(None);
        }
        let (buffer, data) =
            (self.program.types.array(lowered, count as u32), self.program.types.pointer(lowered, PointerKind::Data));
        let buffer = self.declare("", buffer, None);
        let start: Expr = self.local(buffer).address(&mut self.program.types).cast(data);
        let slot = Operand::at(
            self.spill(start),
            Ty::new(TyKind::Pointer { pointee: element, is_const: false }),
            Access::Mutable,
        );
        let domain = self.expr(&header.iterand)?;
        let domain = self.as_domain(domain)?;
        let array = self.hook("_localArray", vec![slot.into(), domain])?;
        let array = self.operand(array)?.with_access(Access::Mutable);
        let value: Value = match init.filter(|init| !crate::stmts::is_noinit(init)) {
            Some(init) => self.expr(init)?,
            None => self.default_value(&element.into())?.into(),
        };
        self.fill(array.clone().into(), value, Some(&element.into()))?;
        Ok(Some(array))
    }
}

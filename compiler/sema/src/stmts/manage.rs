//! `manage`

use std::rc::Rc;

use steeple_syntax::ast::{self, Storage};

use crate::body::{Cleanup, FrameKind};
use crate::checker::{Check, Checker};
use crate::types::{ClassType, Management, Ty};
use crate::value::{Access, Value};

impl Checker<'_> {
    pub fn manage_stmt(&mut self, managers: &'static [ast::Manager], body: &'static [ast::Stmt]) -> Check<()> {
        let Some((first, rest)) = managers.split_first() else { return self.block(body) };
        let manager = self.expr(&first.value)?.map_operands(&mut |operand| {
            let access =
                if operand.owner.is_some() || self.is_temporary(&operand) { Access::Mutable } else { operand.access };
            self.pin(operand).borrowed().with_access(access)
        });
        self.body.written_span = matches!(first.storage, None | Some(Storage::Ref)).then_some(self.span);
        let resource = self.call_method(manager.clone(), "enterContext", Vec::new());
        self.body.written_span = None;
        let resource = self.resource(resource?, first.storage)?;
        let class = Some(self.library_class("Error")?);
        let error_type: Ty = ClassType { class, management: Some(Management::Owned), nilable: Some(true) }.into();
        let exit =
            move |c: &mut Checker, error: Value| c.call_method(manager.clone(), "exitContext", vec![error]).map(drop);
        let exit_normally = exit.clone();
        // An error skips this cleanup, since it goes to the handler inside; every other way out runs it.
        let ((error, _), _) = self.postponed(FrameKind::Branch, |c| {
            c.on_exit(Cleanup::Action(Rc::new(move |c| exit_normally(c, Value::unit(Ty::NIL)))));
            c.catching(false, |c| {
                c.nested(|c| {
                    c.bind(first.name.map(|name| name.symbol).unwrap_or_default(), resource);
                    c.manage_stmt(rest, body)
                })
            })
        })?;

        let error = self.adopt(error, error_type)?;
        exit(self, error.into())
    }

    fn resource(&mut self, resource: Value, storage: Option<Storage>) -> Check<Value> {
        Ok(match storage {
            Some(storage @ (Storage::Var | Storage::Const)) => {
                let owned = self.own(resource)?;
                self.keep("resource", owned)?
                    .with_access(if storage == Storage::Var { Access::Mutable } else { Access::Frozen })
                    .into()
            }
            Some(Storage::ConstRef) => resource.map_operands(&mut |operand| operand.read_only()),
            _ => resource.map_operands(&mut |operand| match self.is_temporary(&operand) {
                true => operand.with_access(Access::Mutable),
                false => operand,
            }),
        })
    }
}

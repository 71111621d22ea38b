//! Objects: `new`, nilability and casts between classes.

use steeple_ir::{Expr, Stmt, Type};
use steeple_syntax::{Symbol, ast};

use crate::checker::{Check, Checker};
use crate::types::{Applied, ClassType, Management, Ty};
use crate::value::{Operand, Value};

impl Checker<'_> {
    pub fn new_expr(
        &mut self,
        management: Option<Symbol>,
        ty: &'static ast::Expr,
        args: &'static [ast::Arg],
        nilable: bool,
    ) -> Check<Value> {
        let ty = self.generic_type_of(ty)?;
        let args = self.actuals(args)?;
        let management = management.and_then(|name| Management::named(&name));
        let names: Vec<_> = args.iter().map(|arg| arg.name).collect();
        let make = move |c: &mut Checker, values: Vec<Value>| {
            let args = names.iter().zip(values).map(|(name, value)| crate::value::Actual { name: *name, value });
            c.new_value(ty, management, args.collect(), nilable)
        };
        let values: Vec<Value> = args.into_iter().map(|arg| arg.value).collect();
        let may_promote =
            !self.is_library(self.span) && values.iter().any(|value| !value.is_type() && value.ty().is_promotable());
        if may_promote
            && self.speculate(|c| make(c, values.clone())).is_err()
            && self.speculate(|c| c.promote_all(values.clone(), make.clone())).is_ok()
        {
            return self.promote_all(values, make);
        }
        make(self, values)
    }

    pub fn new_value(
        &mut self,
        ty: Ty,
        management: Option<Management>,
        args: Vec<crate::value::Actual>,
        nilable: bool,
    ) -> Check<Value> {
        let Some(applied) = ty.aggregate() else {
            return self.fail(format!("'new' needs a record or class, not '{}'", self.show(ty)));
        };
        self.give_notice(self.aggregates[applied.decl].ast.name.span);
        let mut made = self.construct(applied, "init", args)?;
        if let Some(class) = made.ty.class() {
            let management = management.or(ty.management()).unwrap_or(Management::Owned);
            if management == Management::Borrowed {
                return self.fail("'new borrowed' is not allowed; borrow from an owned object instead");
            }
            made.ty =
                ClassType { management: Some(management), nilable: Some(nilable || ty.is_nilable()), ..class }.into();
        } else if management.is_some() || nilable {
            return self.fail(format!("the record '{}' cannot be managed or nilable", self.show(ty)));
        }
        Ok(self.temporary(made)?.into())
    }

    pub(super) fn allocate_object(&mut self, class: Applied) -> Check<Expr> {
        if !self.classes.contains(&class) {
            self.check_overrides(class)?;
        }
        let lowered = self.layout(class)?.lowered;
        let memory = self.hook_expr("_allocateObject", vec![Value::int(self.program.types.size(lowered))])?;
        let object = memory.cast(self.object_type());
        let here = self.hook_expr("_hereId", Vec::new())?;
        for (field, value) in [("_locale", here), ("_sharers", Expr::i64(1))] {
            let place = self.object_header(object.clone(), field)?;
            self.emit(Stmt::Assign(place, value));
        }
        self.set_class_id(object.clone(), class)?;
        Ok(object)
    }

    pub(super) fn set_class_id(&mut self, object: Expr, class: Applied) -> Check<()> {
        let id = self.classes.iter().position(|known| *known == class).unwrap_or_else(|| {
            self.classes.push(class);
            self.classes.len() - 1
        });
        let place = self.object_header(object, "_classId")?;
        self.emit(Stmt::Assign(place, Expr::int(id as i64, Type::I32)));
        Ok(())
    }

    pub fn borrow_object(&mut self, object: Value) -> Check<Value> {
        let Some(class) = object.ty().class() else { return Ok(object) };
        let ty: Ty = ClassType { management: Some(Management::Borrowed), ..class }.into();
        if object.is_type() {
            return Ok(ty.into());
        }
        let object = self.operand(object)?;
        Ok(self.borrow_from(&object, object.expr.clone(), ty))
    }

    /// `pointer`, which is the object of `source` or nil, as a borrowed or unmanaged `ty`.
    fn borrow_from(&self, source: &Operand, pointer: Expr, ty: Ty) -> Value {
        let lender = self.lender_of_object(source).filter(|_| ty.management() == Some(Management::Borrowed));
        Operand::rvalue(pointer, ty).lent_by(lender).into()
    }

    /// `object!`
    pub fn unwrap_nilable(&mut self, object: Value) -> Check<Value> {
        let ty = object.ty();
        if ty.is_array() || ty.is_stream() {
            return self.promote_all(vec![object], |c, mut operands| c.unwrap_nilable(operands.remove(0)));
        }
        let Some(class) = ty.class() else {
            return self.fail(format!("'!' needs a class, but this is {}", self.describe(&object)));
        };
        let management = class.management.map(|m| if m == Management::Unmanaged { m } else { Management::Borrowed });
        let unwrapped: Ty = ClassType { management, nilable: Some(false), ..class }.into();
        if object.is_type() {
            return Ok(unwrapped.into());
        }
        let source = self.operand(object)?;
        let mut pointer = source.expr.clone();
        if ty.is_nilable() && self.options.checks.nil {
            pointer = self.snapshot(pointer);
            self.halt_unless(self.is_set(pointer.clone()), "argument to ! is nil");
        }
        Ok(self.borrow_from(&source, pointer, unwrapped))
    }

    pub fn cast_object(&mut self, object: Value, pattern: ClassType) -> Check<Value> {
        let Some(from) = object.ty().class() else {
            return self.convert(
                object,
                ClassType { management: pattern.management.or(Some(Management::Borrowed)), ..pattern }.into(),
            );
        };
        let ancestor = match (from.class, pattern.class) {
            (Some(class), Some(wanted)) => self.ancestor_matching(class, wanted)?,
            (class, _) => class,
        };
        let is_managed = |management| matches!(management, Some(Management::Owned | Management::Shared));
        let kept = if is_managed(from.management) && ancestor.is_none() {
            Some(Management::Borrowed)
        } else {
            from.management
        };
        let to = ClassType {
            class: ancestor.or(pattern.class),
            management: pattern.management.or(kept),
            nilable: pattern.nilable.or(from.nilable),
        };
        let is_related = ancestor.is_some() || self.is_class_subtype(ClassType { nilable: Some(false), ..to }, from)?;
        if !is_related
            || is_managed(to.management) && ![to.management, Some(Management::Owned)].contains(&from.management)
            || Ty::from(to).is_generic()
        {
            return self.fail(format!("illegal cast from {} to {}", self.show(from.into()), self.show(to.into())));
        }
        let source = self.operand(object)?;
        let mut pointer = self.snapshot(source.expr.clone());
        if from.nilable == Some(true) && to.nilable == Some(false) {
            self.throw_unless(self.is_set(pointer.clone()), "NilClassError", "")?;
        }
        if ancestor.is_none()
            && let Some(wanted) = to.class
        {
            let fits = self.is_instance_of(Value::rvalue(pointer.clone(), from.into()), wanted)?;
            if to.nilable == Some(false) {
                self.throw_unless(fits, "ClassCastError", "")?;
            } else if is_managed(to.management) {
                return self.managed_downcast(source, fits, to.into());
            } else {
                pointer = fits.select(pointer.clone(), Expr::zero(pointer.ty));
            }
        }
        if !is_managed(to.management) {
            return Ok(self.borrow_from(&source, pointer, to.into()));
        }
        let owned = self.own(source.into())?;
        Ok(self.temporary(Operand { ty: to.into(), ..owned })?.into())
    }

    /// Takes over or shares the object only if it fits.
    fn managed_downcast(&mut self, source: Operand, fits: Expr, to: Ty) -> Check<Value> {
        let result = self.declare("", source.expr.ty, Some(Expr::zero(source.expr.ty)));
        self.when(fits, |c| {
            let owned = c.own(source.borrowed().with_access(crate::value::Access::Mutable).into())?;
            c.emit(Stmt::Assign(c.local(result), owned.expr));
            Ok(())
        })?;
        Ok(self.adopt(result, to)?.into())
    }
}

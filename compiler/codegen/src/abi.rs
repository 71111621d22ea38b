//! Calling conventions: how each parameter and result of an IR signature appears in an LLVM one.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::types::{AnyType, BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FunctionType};
use steeple_ir::{Type, TypeKind};

use crate::error::{Error, Result};
use crate::layout::{has_hidden_bytes, is_scalar, leaves};
use crate::unit::Unit;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Convention {
    /// Small aggregates are spread over scalar parameters.
    Internal,
    /// The x86-64 System V ABI.
    C,
    /// As `C`, and the caller sets `%al`, so the callee may be variadic.
    Variadic,
    /// A wrapper in the foreign shim: C scalars, and every aggregate by address.
    Shim,
}

#[derive(Clone)]
pub enum Passing<'c> {
    /// One LLVM value for each leaf.
    Leaves,
    /// The address of memory that the callee may write. For a result, it is the first parameter.
    Address,
    /// The ABI's classes for the value's 8-byte parts: `i64` or `double`.
    Eightbytes(Vec<BasicTypeEnum<'c>>),
}

pub struct Signature<'c> {
    pub ty: FunctionType<'c>,
    pub params: Vec<(Type, Passing<'c>)>,
    pub result: (Type, Passing<'c>),
    pub attributes: Vec<(AttributeLoc, Attribute)>,
}

/// The ABI's alignment of an argument on the stack.
pub const ARGUMENT_ALIGN: u32 = 8;
const INTEGER_REGISTERS: usize = 6;
const REAL_REGISTERS: usize = 8;

impl<'c> Signature<'c> {
    pub fn new(unit: &mut Unit<'c>, convention: Convention, param_types: &[Type], result: Type) -> Result<Self> {
        let is_c = matches!(convention, Convention::C | Convention::Variadic);
        let types = &unit.program.types;
        let is_unknown = |&&ty: &&Type| is_c && types.size(ty) <= 16 && has_hidden_bytes(types, ty);
        if let Some(TypeKind::Struct(id)) =
            param_types.iter().chain([&result]).find(is_unknown).map(|&ty| types.kind(ty))
        {
            return Err(Error::Unsupported(format!(
                "C's registers for '{}' depend on fields that Chapel does not know; declare them, or pass it by 'ref'",
                types.structs[id].name
            )));
        }
        let mut lowered: Vec<BasicTypeEnum> = Vec::new();
        let mut attributes = Vec::new();
        let mut in_registers: Vec<BasicTypeEnum> = Vec::new();

        let mut result_passing = classify(unit, convention, result);
        let mut returned = parts(unit, result, &result_passing);
        if matches!(result_passing, Passing::Leaves) && returned.len() > 1 {
            result_passing = Passing::Address;
        }
        if matches!(result_passing, Passing::Address) {
            returned.clear();
            lowered.push(unit.pointer_type().into());
            in_registers.push(unit.pointer_type().into());
            let attribute = if is_c { unit.sized_attribute("sret", result)? } else { unit.attribute("noalias", 0) };
            attributes.push((AttributeLoc::Param(0), attribute));
        }
        attributes.extend(extension(unit, convention, result).map(|attribute| (AttributeLoc::Return, attribute)));

        let mut params = Vec::new();
        for &ty in param_types {
            let mut passing = classify(unit, convention, ty);
            if matches!(&passing, Passing::Eightbytes(parts) if !fit_in_registers(&in_registers, parts)) {
                passing = Passing::Address;
            }
            let at = AttributeLoc::Param(lowered.len() as u32);
            let parts = parts(unit, ty, &passing);
            match passing {
                Passing::Address if is_c => {
                    attributes.push((at, unit.sized_attribute("byval", ty)?));
                    attributes.push((at, unit.attribute("align", ARGUMENT_ALIGN.into())));
                }
                Passing::Address => attributes.push((at, unit.attribute("noalias", 0))),
                _ => in_registers.extend(&parts),
            }
            attributes.extend(extension(unit, convention, ty).map(|attribute| (at, attribute)));
            lowered.extend(parts);
            params.push((ty, passing));
        }

        let lowered: Vec<BasicMetadataTypeEnum> = lowered.into_iter().map(Into::into).collect();
        let variadic = convention == Convention::Variadic;
        let ty = match returned[..] {
            [] => unit.context.void_type().fn_type(&lowered, variadic),
            [only] => only.fn_type(&lowered, variadic),
            _ => unit.context.struct_type(&returned, false).fn_type(&lowered, variadic),
        };
        Ok(Signature { ty, params, result: (result, result_passing), attributes })
    }
}

fn classify<'c>(unit: &mut Unit<'c>, convention: Convention, ty: Type) -> Passing<'c> {
    let (types, layout) = (&unit.program.types, unit.layouts.of(ty));
    match convention {
        _ if layout.size == 0 || is_scalar(types, ty) => Passing::Leaves,
        Convention::Internal if layout.leaves.is_some() => Passing::Leaves,
        Convention::C | Convention::Variadic if layout.size <= 16 => {
            let leaves = leaves(types, ty);
            let class = |eightbyte| {
                let mut inside = leaves.iter().filter(|leaf| leaf.offset / 8 == eightbyte);
                let is_real = inside.all(|leaf| matches!(types.kind(leaf.ty), TypeKind::Real { .. }));
                if is_real { unit.context.f64_type().into() } else { unit.context.i64_type().into() }
            };
            Passing::Eightbytes((0..layout.size.div_ceil(8)).map(class).collect())
        }
        _ => Passing::Address,
    }
}

/// The LLVM values that carry one IR value.
pub fn parts<'c>(unit: &mut Unit<'c>, ty: Type, passing: &Passing<'c>) -> Vec<BasicTypeEnum<'c>> {
    match passing {
        Passing::Leaves => unit.layouts.of(ty).leaves.iter().flatten().map(|leaf| unit.scalar_type(leaf.ty)).collect(),
        Passing::Address => vec![unit.pointer_type().into()],
        Passing::Eightbytes(parts) => parts.clone(),
    }
}

/// A struct goes in registers whole, or not at all.
fn fit_in_registers(taken: &[BasicTypeEnum], parts: &[BasicTypeEnum]) -> bool {
    [(false, INTEGER_REGISTERS), (true, REAL_REGISTERS)].into_iter().all(|(is_real, limit)| {
        let count = |all: &[BasicTypeEnum]| all.iter().filter(|ty| ty.is_float_type() == is_real).count();
        count(parts) == 0 || count(taken) + count(parts) <= limit
    })
}

fn extension(unit: &Unit, convention: Convention, ty: Type) -> Option<Attribute> {
    match unit.program.types.kind(ty) {
        _ if convention == Convention::Internal => None,
        TypeKind::Int { bits: 8 | 16, signed: true } => Some(unit.attribute("signext", 0)),
        TypeKind::Int { bits: 8 | 16, signed: false } | TypeKind::Bool => Some(unit.attribute("zeroext", 0)),
        _ => None,
    }
}

impl Unit<'_> {
    /// An attribute such as `byval`, which carries the size of what its pointer points to.
    pub fn sized_attribute(&mut self, name: &str, ty: Type) -> Result<Attribute> {
        let size = self.layouts.of(ty).size;
        let bytes = self.bytes_type(size)?.as_any_type_enum();
        Ok(self.context.create_type_attribute(Attribute::get_named_enum_kind_id(name), bytes))
    }
}

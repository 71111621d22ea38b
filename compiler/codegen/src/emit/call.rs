//! Calls, parameters and returns, as a `Signature` lays them out.

use inkwell::attributes::AttributeLoc;
use inkwell::types::{BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FunctionType};
use inkwell::values::{BasicMetadataValueEnum, BasicValue, BasicValueEnum, CallSiteValue, IntValue, PointerValue};
use steeple_ir::{Callee, Expr, Foreign, Function, FunctionId, Linkage, Local, Type};

use super::Body;
use super::math::math_name;
use super::memory::{Slot, Value};
use crate::abi::{ARGUMENT_ALIGN, Convention, Passing, Signature, parts};
use crate::error::{Error, Result, malformed};
use crate::layout::is_scalar;
use crate::shim::{c_symbol, wrapper_symbol};
use crate::unit::is_like_printf;

impl<'c> Body<'_, 'c> {
    pub(super) fn call_statement(&mut self, result: Option<Local>, callee: &Callee, args: &[Expr]) -> Result<()> {
        let ty = result.map_or(Type::VOID, |local| self.local_type(local));
        let value = match callee {
            Callee::Function(id) => self.call_function(*id, args)?,
            Callee::Pointer(pointer) => {
                let params: Vec<Type> = args.iter().map(|arg| arg.ty).collect();
                let signature = Signature::new(self.unit, Convention::C, &params, ty)?;
                self.pointer(pointer).and_then(|target| self.call(target, &signature, args))?
            }
            Callee::Intrinsic(intrinsic) => self.intrinsic(*intrinsic, args, ty)?,
        };
        match result {
            Some(local) if self.is_reachable() => self.write_local(local, value),
            _ => Ok(()),
        }
    }

    fn call_function(&mut self, id: FunctionId, args: &[Expr]) -> Result<Value<'c>> {
        let callee = &self.unit.program.functions[id];
        let convention = self.unit.convention(id);
        match callee.linkage {
            Linkage::Kernel(_) => return malformed(format!("the kernel '{}' is called", callee.name)),
            _ if args.len() != callee.params.len() => {
                return malformed(format!("a call of '{}' has the wrong arity", callee.name));
            }
            Linkage::Runtime | Linkage::Foreign(_) if self.unit.gpu.is_some() && convention != Convention::Shim => {
                let name = math_name(&callee.name).ok_or_else(|| host_only(callee))?;
                return self.math(name, args, callee.result).map(Value::scalar);
            }
            Linkage::Foreign(Foreign::Address) if convention != Convention::Shim => {
                let (module, byte) = (&self.unit.module, self.unit.context.i8_type());
                let variable = module
                    .get_global(&callee.name)
                    .unwrap_or_else(|| module.add_global(byte.array_type(0), None, &callee.name));
                return Ok(Value::scalar(variable.as_pointer_value()));
            }
            _ => {}
        }
        if convention == Convention::Variadic && is_like_printf(&callee.name) {
            // C promotes the variable arguments, and none of these functions has a fixed `float`.
            let promote = |arg: &Expr| if arg.ty == Type::F32 { arg.clone().cast(Type::F64) } else { arg.clone() };
            let args: Vec<Expr> = args.iter().map(promote).collect();
            let params: Vec<Type> = args.iter().map(|arg| arg.ty).collect();
            let signature = Signature::new(self.unit, convention, &params, callee.result)?;
            return self.call(self.code_address(id, signature.ty)?, &signature, &args);
        }
        let signature = self.unit.signature(id)?;
        self.call(self.code_address(id, signature.ty)?, &signature, args)
    }

    fn code_address(&self, id: FunctionId, ty: FunctionType<'c>) -> Result<PointerValue<'c>> {
        let function = match self.unit.functions.get(&id) {
            Some(&defined) => defined,
            None if self.unit.convention(id) == Convention::Shim => {
                self.unit.symbol(&wrapper_symbol(self.unit.program, id)?, ty)
            }
            None => self.unit.symbol(c_symbol(&self.unit.program.functions[id])?, ty),
        };
        Ok(function.as_global_value().as_pointer_value())
    }

    pub(super) fn function_address(&mut self, id: FunctionId) -> Result<PointerValue<'c>> {
        let (function, types) = (&self.unit.program.functions[id], &self.unit.program.types);
        let is_plain = |ty| ty == Type::VOID || is_scalar(types, ty);
        let has_plain_types =
            is_plain(function.result) && function.params.iter().all(|&param| is_plain(function.locals[param].ty));
        match self.unit.kernel_descriptors.get(&id) {
            Some(&descriptor) => Ok(descriptor),
            None if self.unit.gpu.is_some() => {
                Err(Error::Unsupported(format!("a kernel cannot take the address of '{}'", function.name)))
            }
            None if self.unit.convention(id) == Convention::Shim && !has_plain_types => {
                Err(Error::Unsupported(format!(
                    "taking the address of '{}', an extern procedure that passes records by value, is not supported",
                    function.name
                )))
            }
            None => self.unit.signature(id).and_then(|signature| self.code_address(id, signature.ty)),
        }
    }

    fn call(&mut self, target: PointerValue<'c>, signature: &Signature<'c>, args: &[Expr]) -> Result<Value<'c>> {
        let (result_type, result_passing) = &signature.result;
        let result_slot =
            matches!(result_passing, Passing::Address).then(|| self.stack_slot(*result_type, "")).transpose()?;
        let mut operands: Vec<BasicValueEnum> = result_slot.iter().map(|slot| slot.address.into()).collect();
        for (arg, (ty, passing)) in args.iter().zip(&signature.params) {
            if let Passing::Address = passing {
                let copy = self.argument_slot(*ty)?;
                self.initialise(copy, arg)?;
                operands.push(copy.address.into());
            } else {
                let value = self.value(arg)?;
                operands.extend(self.pack(value, *ty, passing)?);
            }
        }
        let site = self.call_address(target, signature.ty, &operands)?;
        signature.attributes.iter().for_each(|&(at, attribute)| site.add_attribute(at, attribute));
        if let Some(slot) = result_slot {
            return self.load(slot);
        }
        let returned = match site.try_as_basic_value().basic() {
            Some(BasicValueEnum::StructValue(pair)) => {
                vec![self.builder.build_extract_value(pair, 0, "")?, self.builder.build_extract_value(pair, 1, "")?]
            }
            other => other.into_iter().collect(),
        };
        self.unpack(returned, *result_type, result_passing)
    }

    /// Room for a value in whole 8-byte parts, as the ABI moves it.
    fn argument_slot(&mut self, ty: Type) -> Result<Slot<'c>> {
        let size = self.unit.layouts.of(ty).size;
        if size > 16 {
            return self.stack_slot(ty, "");
        }
        let address = self.alloca(self.unit.bytes_type(size.next_multiple_of(8))?, ARGUMENT_ALIGN, "")?;
        Ok(Slot::untyped(self.generic(address)?, ty))
    }

    /// The registers that carry a value.
    fn pack(&mut self, value: Value<'c>, ty: Type, passing: &Passing<'c>) -> Result<Vec<BasicValueEnum<'c>>> {
        let Passing::Eightbytes(parts) = passing else { return value.into_leaves() };
        let slot = self.argument_slot(ty)?;
        self.store(slot, value)?;
        (0..)
            .zip(parts)
            .map(|(index, &part)| Ok(self.builder.build_load(part, self.offset(slot.address, 8 * index)?, "")?))
            .collect()
    }

    /// The inverse of `pack`.
    fn unpack(&mut self, registers: Vec<BasicValueEnum<'c>>, ty: Type, passing: &Passing<'c>) -> Result<Value<'c>> {
        let Passing::Eightbytes(_) = passing else { return Ok(Value::Leaves(registers)) };
        let slot = self.argument_slot(ty)?;
        for (index, part) in (0..).zip(registers) {
            self.builder.build_store(self.offset(slot.address, 8 * index)?, part)?;
        }
        self.load(slot)
    }

    pub(super) fn receive_parameters(&mut self, source: &Function, signature: Signature<'c>) -> Result<()> {
        let hidden = usize::from(matches!(signature.result.1, Passing::Address));
        let mut incoming = self.function.get_params().into_iter().skip(hidden);
        for (&param, (ty, passing)) in source.params.iter().zip(&signature.params) {
            let registers: Vec<_> = incoming.by_ref().take(parts(self.unit, *ty, passing).len()).collect();
            if let Passing::Address = passing {
                self.bind_to_slot(param, Slot::untyped(registers[0].into_pointer_value(), *ty));
            } else {
                self.unpack(registers, *ty, passing).and_then(|value| self.bind(param, value))?;
            }
        }
        self.result = signature.result;
        Ok(())
    }

    pub(super) fn return_value(&mut self, value: Option<Value<'c>>) -> Result<()> {
        let (ty, passing) = self.result.clone();
        let value = value.unwrap_or(Value::Leaves(Vec::new()));
        let registers = match (&passing, self.function.get_first_param()) {
            (Passing::Address, Some(result)) => {
                self.store(Slot::untyped(result.into_pointer_value(), ty), value)?;
                Vec::new()
            }
            _ => self.pack(value, ty, &passing)?,
        };
        match &registers[..] {
            [] | [_] => self.builder.build_return(registers.first().map(|only| only as &dyn BasicValue))?,
            several => self.builder.build_aggregate_return(several)?,
        };
        self.builder.clear_insertion_position();
        Ok(())
    }

    pub(super) fn call_address(
        &self,
        target: PointerValue<'c>,
        ty: FunctionType<'c>,
        args: &[BasicValueEnum<'c>],
    ) -> Result<CallSiteValue<'c>> {
        let args: Vec<BasicMetadataValueEnum> = args.iter().map(|&arg| arg.into()).collect();
        Ok(self.builder.build_indirect_call(ty, target, &args, "")?)
    }

    /// Calls a function of LLVM, the runtime or a library, whose parameters have the types of the arguments.
    fn call_symbol(
        &self,
        name: &str,
        result: Option<BasicTypeEnum<'c>>,
        args: &[BasicValueEnum<'c>],
    ) -> Result<CallSiteValue<'c>> {
        let params = parameter_types(args);
        let ty = match result {
            Some(result) => result.fn_type(&params, false),
            None => self.unit.context.void_type().fn_type(&params, false),
        };
        self.call_address(self.unit.symbol(name, ty).as_global_value().as_pointer_value(), ty, args)
    }

    pub fn call_void(&self, name: &str, args: &[BasicValueEnum<'c>]) -> Result<()> {
        self.call_symbol(name, None, args).map(drop)
    }

    pub fn call_for(
        &self,
        name: &str,
        result: BasicTypeEnum<'c>,
        args: &[BasicValueEnum<'c>],
    ) -> Result<BasicValueEnum<'c>> {
        Ok(self.call_symbol(name, Some(result), args)?.try_as_basic_value().unwrap_basic())
    }

    pub fn call_for_int(&self, name: &str, result: Type, args: &[BasicValueEnum<'c>]) -> Result<IntValue<'c>> {
        Ok(self.call_for(name, self.unit.scalar_type(result), args)?.into_int_value())
    }

    /// Calls a function that touches no memory that the program can see.
    pub fn call_pure(
        &self,
        name: &str,
        result: BasicTypeEnum<'c>,
        args: &[BasicValueEnum<'c>],
    ) -> Result<BasicValueEnum<'c>> {
        let site = self.call_symbol(name, Some(result), args)?;
        // The value 0 makes the first `memory(none)`.
        for name in ["memory", "nounwind", "willreturn"] {
            site.add_attribute(AttributeLoc::Function, self.unit.attribute(name, 0));
        }
        Ok(site.try_as_basic_value().unwrap_basic())
    }

    /// Calls the intrinsic `llvm.NAME` at the type of its first argument, which is also its result's.
    pub(super) fn call_overloaded(&self, name: &str, args: &[BasicValueEnum<'c>]) -> Result<BasicValueEnum<'c>> {
        self.call_for(&format!("llvm.{name}.{}", suffix(args[0])), args[0].get_type(), args)
    }
}

fn host_only(callee: &Function) -> Error {
    Error::Unsupported(format!("a kernel calls '{}', which exists only on the host", callee.name))
}

pub fn parameter_types<'c>(args: &[BasicValueEnum<'c>]) -> Vec<BasicMetadataTypeEnum<'c>> {
    args.iter().map(|arg| arg.get_type().into()).collect()
}

/// How the name of an overloaded intrinsic spells a scalar's type.
pub fn suffix(value: BasicValueEnum) -> String {
    type_suffix(value.get_type())
}

pub fn type_suffix(ty: BasicTypeEnum) -> String {
    match ty {
        BasicTypeEnum::IntType(int) => format!("i{}", int.get_bit_width()),
        BasicTypeEnum::FloatType(real) => format!("f{}", real.get_bit_width()),
        // SAFETY: the remaining scalars are pointers.
        _ => format!("p{}", unsafe {
            inkwell::llvm_sys::core::LLVMGetPointerAddressSpace(inkwell::types::AsTypeRef::as_type_ref(&ty))
        }),
    }
}

//! One LLVM module under construction: its symbols, constants and types.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::context::Context;
use inkwell::module::{FlagBehavior, Linkage as LlvmLinkage, Module};
use inkwell::types::{ArrayType, BasicTypeEnum, FunctionType, PointerType};
use inkwell::values::{BasicValue, FunctionValue, GlobalValue, IntValue, MetadataValue, PointerValue};
use inkwell::{AddressSpace, GlobalVisibility};
use rustc_hash::FxHashMap;
use steeple_ir::{FunctionId, GlobalId, Linkage, Program, Type, TypeKind};

use crate::abi::{Convention, Signature};
use crate::debug::LineTables;
use crate::emit::MessageShape;
use crate::error::{Error, Result};
use crate::layout::Layouts;
use crate::llvm::Llvm;
use crate::partition::Partition;
use crate::shim::Shim;
use crate::target::{GLOBAL_SPACE, Gpu};

/// The most scalars that a value may have and stay out of memory. The host would spend compile time on more; a GPU
/// has the registers, and a slow stack.
const HOST_LEAVES: u64 = 8;
const GPU_LEAVES: u64 = 64;

pub struct Unit<'c> {
    pub program: &'c Program,
    pub context: &'c Context,
    /// Declared before `module`, which must outlive it.
    pub line_tables: Option<LineTables>,
    pub module: Module<'c>,
    /// `None` on the host.
    pub gpu: Option<&'c dyn Gpu>,
    pub fast_math: bool,
    pub layouts: Layouts<'c>,
    pub shim: Shim,
    /// `None` on a GPU.
    pub partition: Option<&'c Partition>,
    pub functions: FxHashMap<FunctionId, FunctionValue<'c>>,
    pub kernel_descriptors: FxHashMap<FunctionId, PointerValue<'c>>,
    pub message_writers: FxHashMap<MessageShape, FunctionValue<'c>>,
    /// The symbols of the GPU's math library that the module calls, each with its name in C.
    pub library_calls: Vec<(String, String)>,
    globals: FxHashMap<GlobalId, PointerValue<'c>>,
    strings: FxHashMap<Vec<u8>, PointerValue<'c>>,
    alias_tags: FxHashMap<&'static str, MetadataValue<'c>>,
    pub last_id: u32,
}

impl<'c> Unit<'c> {
    pub fn new(llvm: &'c Llvm, program: &'c Program, gpu: Option<&'c dyn Gpu>, fast_math: bool) -> Self {
        Unit {
            program,
            context: &llvm.context,
            line_tables: None,
            module: llvm.new_module(),
            gpu,
            fast_math,
            layouts: Layouts::new(&program.types, if gpu.is_some() { GPU_LEAVES } else { HOST_LEAVES }),
            shim: Shim::default(),
            partition: None,
            functions: FxHashMap::default(),
            kernel_descriptors: FxHashMap::default(),
            message_writers: FxHashMap::default(),
            library_calls: Vec::new(),
            globals: FxHashMap::default(),
            strings: FxHashMap::default(),
            alias_tags: FxHashMap::default(),
            last_id: 0,
        }
    }

    pub fn into_module(self) -> Module<'c> {
        drop(self.line_tables);
        self.module
    }

    pub fn pointer_type(&self) -> PointerType<'c> {
        self.pointer_type_in(0)
    }

    pub fn pointer_type_in(&self, space: u16) -> PointerType<'c> {
        self.context.ptr_type(AddressSpace::from(space))
    }

    /// LLVM sees every aggregate in memory as plain bytes.
    pub fn bytes_type(&self, size: u64) -> Result<ArrayType<'c>> {
        let size =
            u32::try_from(size).map_err(|_| Error::Unsupported(format!("a value of {size} bytes is too large")))?;
        Ok(self.context.i8_type().array_type(size))
    }

    /// A scalar's type in a register.
    pub fn scalar_type(&self, ty: Type) -> BasicTypeEnum<'c> {
        match self.program.types.kind(ty) {
            TypeKind::Bool => self.context.bool_type().into(),
            TypeKind::Int { bits: 8, .. } => self.context.i8_type().into(),
            TypeKind::Int { bits: 16, .. } => self.context.i16_type().into(),
            TypeKind::Int { bits: 32, .. } => self.context.i32_type().into(),
            TypeKind::Int { .. } => self.context.i64_type().into(),
            TypeKind::Real { bits: 32 } => self.context.f32_type().into(),
            TypeKind::Real { .. } => self.context.f64_type().into(),
            _ => self.pointer_type().into(),
        }
    }

    /// A scalar's type in memory.
    pub fn stored_type(&self, ty: Type) -> BasicTypeEnum<'c> {
        self.scalar_type(if ty == Type::BOOL { Type::U8 } else { ty })
    }

    pub fn i32(&self, value: u32) -> IntValue<'c> {
        self.context.i32_type().const_int(value.into(), false)
    }

    pub fn i64(&self, value: u64) -> IntValue<'c> {
        self.context.i64_type().const_int(value, false)
    }

    /// A number that no other call gives.
    pub fn fresh_id(&mut self) -> u32 {
        self.last_id += 1;
        self.last_id
    }

    pub fn attribute(&self, name: &str, value: u64) -> Attribute {
        self.context.create_enum_attribute(Attribute::get_named_enum_kind_id(name), value)
    }

    pub fn add_attributes(&self, function: FunctionValue, names: &[&str]) {
        names.iter().for_each(|name| function.add_attribute(AttributeLoc::Function, self.attribute(name, 0)));
    }

    pub fn add_setting(&self, function: FunctionValue, key: &str, value: &str) {
        function.add_attribute(AttributeLoc::Function, self.context.create_string_attribute(key, value));
    }

    pub fn add_module_flag(&self, key: &str, behavior: FlagBehavior, value: u32) {
        self.module.add_basic_value_flag(key, behavior, self.i32(value));
    }

    /// The type-based alias tag of a scalar. Bytes have none, so they may alias anything.
    pub fn alias_tag(&mut self, ty: Type) -> Option<MetadataValue<'c>> {
        let name = match self.program.types.kind(ty) {
            TypeKind::Bool | TypeKind::Int { bits: 8, .. } => return None,
            TypeKind::Int { bits: 16, .. } => "int(16)",
            TypeKind::Int { bits: 32, .. } => "int(32)",
            TypeKind::Int { .. } => "int(64)",
            TypeKind::Real { bits: 32 } => "real(32)",
            TypeKind::Real { .. } => "real(64)",
            _ => "pointer",
        };
        Some(self.named_alias_tag(name))
    }

    pub fn named_alias_tag(&mut self, name: &'static str) -> MetadataValue<'c> {
        let (context, zero) = (self.context, self.i64(0));
        *self.alias_tags.entry(name).or_insert_with(|| {
            let root = context.metadata_node(&[context.metadata_string("Chapel").into()]);
            let scalar = context.metadata_node(&[context.metadata_string(name).into(), root.into(), zero.into()]);
            context.metadata_node(&[scalar.into(), scalar.into(), zero.into()])
        })
    }

    /// Defines an internal variable in an address space.
    pub fn add_variable(&self, name: &str, space: u16, value: impl BasicValue<'c>, align: u32) -> GlobalValue<'c> {
        let variable = self.module.add_global(value.as_basic_value_enum().get_type(), Some(space.into()), name);
        variable.set_initializer(&value);
        variable.set_alignment(align);
        variable.set_linkage(LlvmLinkage::Internal);
        variable
    }

    pub fn generic_address(&self, variable: GlobalValue<'c>) -> PointerValue<'c> {
        let address = variable.as_pointer_value();
        if address.get_type() == self.pointer_type() {
            address
        } else {
            address.const_address_space_cast(self.pointer_type())
        }
    }

    /// Constant bytes followed by a NUL.
    pub fn string(&mut self, bytes: &[u8]) -> PointerValue<'c> {
        if let Some(&address) = self.strings.get(bytes) {
            return address;
        }
        let space = if self.gpu.is_some() { GLOBAL_SPACE } else { 0 };
        let name = private_symbol("text", self.fresh_id());
        let variable = self.add_variable(&name, space, self.context.const_string(bytes, true), 1);
        variable.set_constant(true);
        variable.set_unnamed_addr(true);
        variable.set_linkage(LlvmLinkage::Private);
        let address = self.generic_address(variable);
        self.strings.insert(bytes.to_vec(), address);
        address
    }

    pub fn global(&mut self, id: GlobalId) -> Result<PointerValue<'c>> {
        if let Some(&address) = self.globals.get(&id) {
            return Ok(address);
        }
        let global = &self.program.globals[id];
        if self.gpu.is_some() {
            return Err(Error::Internal(format!("a kernel names the global '{}'", global.name)));
        }
        let layout = self.layouts.of(global.ty);
        let zero = match layout.leaves.as_deref() {
            Some([only]) => self.stored_type(only.ty).const_zero(),
            _ => self.bytes_type(layout.size)?.const_zero().into(),
        };
        let name = private_symbol(&global.name, self.fresh_id());
        let variable = self.add_variable(&name, 0, zero, layout.align);
        if self.partition.is_some_and(|partition| partition.shared_globals.contains(&id)) {
            share(variable, &format!("{}$g{}", identifier(&global.name), id.raw()), LlvmLinkage::Common);
        }
        let address = variable.as_pointer_value();
        self.globals.insert(id, address);
        Ok(address)
    }

    /// Declares a symbol once. Callers may disagree about its type, so each call states its own.
    pub fn symbol(&self, name: &str, ty: FunctionType<'c>) -> FunctionValue<'c> {
        self.module.get_function(name).unwrap_or_else(|| self.module.add_function(name, ty, None))
    }

    /// Adds a function whose body is to come.
    pub fn add_definition(&self, name: &str, ty: FunctionType<'c>, linkage: LlvmLinkage) -> FunctionValue<'c> {
        let function = self.module.add_function(name, ty, Some(linkage));
        self.add_attributes(function, &["nounwind"]);
        match self.gpu {
            Some(_) if self.fast_math => {
                self.add_setting(function, "denormal-fp-math-f32", "preserve-sign,preserve-sign")
            }
            Some(_) => {}
            None => {
                // Debuggers and profilers unwind through these tables; probes make a large frame hit the guard page.
                function.add_attribute(AttributeLoc::Function, self.attribute("uwtable", 2));
                self.add_setting(function, "probe-stack", "inline-asm");
            }
        }
        function
    }

    pub fn convention(&self, id: FunctionId) -> Convention {
        let function = &self.program.functions[id];
        match function.linkage {
            Linkage::Foreign(_) if self.shim.wraps(self.program, function) => Convention::Shim,
            Linkage::Foreign(_) => Convention::Variadic,
            Linkage::Runtime if is_like_printf(&function.name) => Convention::Variadic,
            Linkage::Runtime => Convention::C,
            _ if self.partition.is_some_and(|partition| partition.escaping.contains(&id)) => Convention::C,
            _ => Convention::Internal,
        }
    }

    pub fn signature(&mut self, id: FunctionId) -> Result<Signature<'c>> {
        let function = &self.program.functions[id];
        let params: Vec<Type> = function.params.iter().map(|&param| function.locals[param].ty).collect();
        Signature::new(self, self.convention(id), &params, function.result)
    }

    /// Declares an internal or exported function, whose body is to come.
    pub fn declare(&mut self, id: FunctionId) -> Result<FunctionValue<'c>> {
        let source = &self.program.functions[id];
        let signature = self.signature(id)?;
        let function = if source.linkage == Linkage::Export && self.gpu.is_none() {
            if self.module.get_function(&source.name).is_some() {
                return Err(Error::Unsupported(format!("more than one procedure is exported as '{}'", source.name)));
            }
            self.add_definition(&source.name, signature.ty, LlvmLinkage::External)
        } else {
            let name = private_symbol(&source.name, self.fresh_id());
            self.add_definition(&name, signature.ty, LlvmLinkage::Internal)
        };
        signature.attributes.iter().for_each(|&(at, attribute)| function.add_attribute(at, attribute));
        self.functions.insert(id, function);
        Ok(function)
    }
}

/// Lets the other parts of the program name a symbol. `name` must be the same in each, and unlike any private one.
pub fn share(symbol: GlobalValue, name: &str, linkage: LlvmLinkage) {
    symbol.set_name(name);
    symbol.set_linkage(linkage);
    symbol.set_visibility(GlobalVisibility::Hidden);
}

/// A C prototype is all that marks a function variadic, so the well-known ones go by name.
pub fn is_like_printf(name: &str) -> bool {
    name.ends_with("printf")
}

/// A readable name that every assembler accepts and no C symbol has.
pub fn private_symbol(name: &str, id: u32) -> String {
    format!("{}${id}", identifier(name))
}

/// The name by which the runtime finds a kernel in an image.
pub fn kernel_symbol(program: &Program, id: FunctionId) -> String {
    let name = &program.functions[id].name;
    if identifier(name) == *name { name.clone() } else { format!("{}_{}", identifier(name), id.raw()) }
}

/// The nearest C identifier.
pub fn identifier(name: &str) -> String {
    let prefix = if name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') { "" } else { "_" };
    prefix.chars().chain(name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })).collect()
}

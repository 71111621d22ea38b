//! Drives LLVM over a finished module: linking, optimising and emitting, with its errors as values.

use std::cell::RefCell;
use std::ffi::c_void;
use std::ptr;

use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::llvm_sys::prelude::{LLVMDiagnosticInfoRef, LLVMMemoryBufferRef};
use inkwell::llvm_sys::{LLVMDiagnosticSeverity, bit_reader, core, linker, target_machine};
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::{Linkage, Module};
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{CodeModel, FileType, RelocMode, Target, TargetMachine, TargetTriple};
use inkwell::values::FunctionValue;

use crate::error::{Error, Result};
use crate::{Emit, Listings};

/// One compilation for one processor.
pub struct Llvm {
    pub context: Context,
    pub machine: TargetMachine,
    /// Boxed, since the context holds its address.
    errors: Box<RefCell<Vec<String>>>,
}

/// What `Llvm::finish` is to do.
pub struct Job<'a> {
    pub passes: &'a str,
    pub output: FileType,
    pub emit: Emit,
}

impl Llvm {
    pub fn new(triple: &str, cpu: &str, features: &str, level: OptimizationLevel) -> Result<Llvm> {
        let triple = TargetTriple::create(triple);
        let machine = Target::from_triple(&triple)?
            .create_target_machine(&triple, cpu, features, level, RelocMode::PIC, CodeModel::Default)
            .ok_or_else(|| Error::Internal(format!("LLVM has no target machine for '{cpu}'")))?;
        let llvm = Llvm { context: Context::create(), machine, errors: Box::default() };
        let errors = ptr::from_ref(&*llvm.errors).cast_mut().cast();
        // SAFETY: the box outlives the context, which is dropped first.
        unsafe { core::LLVMContextSetDiagnosticHandler(llvm.context.raw(), Some(collect_error), errors) };
        Ok(llvm)
    }

    /// Selects instructions one at a time, which is several times as quick and gives somewhat slower code.
    pub fn select_quickly(&self) {
        // SAFETY: the machine is alive, and no other thread has it.
        unsafe { target_machine::LLVMSetTargetMachineFastISel(self.machine.as_mut_ptr(), 1) };
    }

    pub fn new_module(&self) -> Module<'_> {
        let module = self.context.create_module("chapel");
        self.adopt(&module);
        module
    }

    fn adopt(&self, module: &Module) {
        module.set_triple(&self.machine.get_triple());
        module.set_data_layout(&self.machine.get_target_data().get_data_layout());
    }

    /// Reads a library's symbols. A function's body is read only if the linker takes it.
    pub fn read_bitcode_lazily<'c>(&'c self, bitcode: &'c [u8]) -> Result<Module<'c>> {
        let mut module = ptr::null_mut();
        // SAFETY: the module takes the buffer, whose bytes outlive it.
        unsafe {
            let buffer: LLVMMemoryBufferRef = core::LLVMCreateMemoryBufferWithMemoryRange(
                bitcode.as_ptr().cast(),
                bitcode.len(),
                c"library".as_ptr(),
                0,
            );
            if bit_reader::LLVMGetBitcodeModuleInContext2(self.context.raw(), buffer, &mut module) != 0 {
                return Err(Error::Unsupported(format!("a library of the GPU is not usable: {}", self.take_errors())));
            }
            Ok(Module::new(module))
        }
    }

    pub fn parse_text(&self, text: &str) -> Result<Module<'_>> {
        let buffer = MemoryBuffer::create_from_memory_range_copy(format!("{text}\0").as_bytes(), "text");
        Ok(self.context.create_module_from_ir(buffer)?)
    }

    /// Brings in the functions of `library` that `module` needs, as internal ones.
    pub fn link(&self, module: &Module, library: Module) -> Result<()> {
        self.adopt(&library);
        for function in library.get_functions().filter(|&function| is_defined(function)) {
            if function.get_linkage() == Linkage::External {
                function.set_linkage(Linkage::LinkOnceODR);
            }
        }
        // SAFETY: the linker destroys the library. Inkwell's own wrapper would replace the diagnostic handler.
        let failed = unsafe { linker::LLVMLinkModules2(module.as_mut_ptr(), library.as_mut_ptr()) } != 0;
        std::mem::forget(library);
        if failed {
            return Err(Error::Internal(self.take_errors()));
        }
        let linked = module.get_functions().filter(|function| function.get_linkage() == Linkage::LinkOnceODR);
        linked.for_each(|function| function.set_linkage(Linkage::Internal));
        Ok(())
    }

    pub fn finish(&self, module: &Module, job: &Job) -> Result<(Vec<u8>, Listings)> {
        let listing = || job.emit.llvm_ir.then(|| module.print_to_string().to_string_lossy().into_owned());
        let unoptimised_ir = listing();
        if job.emit.verification || cfg!(debug_assertions) {
            module.verify()?;
        }
        let options = PassBuilderOptions::create();
        options.set_loop_slp_vectorization(true);
        module.run_passes(job.passes, &self.machine, options)?;
        let optimised_ir = listing();

        // Emitting changes the module, so a second output needs a copy.
        let is_text = job.output == FileType::Assembly;
        let copy = (job.emit.assembly && !is_text).then(|| module.clone());
        let code = self.emit(module, job.output)?;
        let assembly = match copy {
            Some(copy) => Some(self.emit(&copy, FileType::Assembly)?),
            None => job.emit.assembly.then(|| code.clone()),
        };
        let assembly = assembly.map(|text| String::from_utf8_lossy(&text).into_owned());
        Ok((code, Listings { unoptimised_ir, optimised_ir, assembly }))
    }

    fn emit(&self, module: &Module, output: FileType) -> Result<Vec<u8>> {
        let buffer = self.machine.write_to_memory_buffer(module, output)?;
        if !self.errors.borrow().is_empty() {
            return Err(Error::Unsupported(self.take_errors()));
        }
        Ok(buffer.as_slice().to_vec())
    }

    fn take_errors(&self) -> String {
        self.errors.take().join("\n")
    }
}

pub fn is_defined(function: FunctionValue) -> bool {
    !function.as_global_value().is_declaration()
}

/// Without a handler LLVM prints its warnings, and exits on an error.
extern "C" fn collect_error(info: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    // SAFETY: `errors` is the box of the `Llvm` whose context reports, on the thread that owns it.
    unsafe {
        if core::LLVMGetDiagInfoSeverity(info) == LLVMDiagnosticSeverity::LLVMDSError {
            let message = core::LLVMGetDiagInfoDescription(info);
            let text = std::ffi::CStr::from_ptr(message).to_string_lossy().trim_end().to_owned();
            (*errors.cast::<RefCell<Vec<String>>>()).borrow_mut().push(text);
            core::LLVMDisposeMessage(message);
        }
    }
}

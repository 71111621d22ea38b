//! DWARF line tables. Uses LLVM's C interface, since inkwell cannot ask for bare line directives.

use std::ffi::{c_char, c_int, c_uint};
use std::ptr;

use inkwell::builder::Builder;
use inkwell::llvm_sys::prelude::{LLVMContextRef, LLVMDIBuilderRef, LLVMMetadataRef};
use inkwell::llvm_sys::{core, debuginfo as di};
use inkwell::module::FlagBehavior;
use inkwell::values::{AsValueRef, FunctionValue};
use steeple_ir::Site;

use crate::unit::Unit;

/// Values of `llvm::DICompileUnit::DebugEmissionKind`.
#[derive(Clone, Copy)]
pub enum Emission {
    Tables = 2,
    /// Only `.file` and `.loc`, from which the assembler makes the tables.
    Directives = 3,
}

unsafe extern "C" {
    /// As in `llvm-c/DebugInfo.h`, with integers for the enums, which lack `Emission::Directives`.
    fn LLVMDIBuilderCreateCompileUnit(
        builder: LLVMDIBuilderRef,
        language: c_uint,
        file: LLVMMetadataRef,
        producer: *const c_char,
        producer_len: usize,
        is_optimised: c_int,
        flags: *const c_char,
        flags_len: usize,
        runtime_version: c_uint,
        split_name: *const c_char,
        split_name_len: usize,
        emission: c_uint,
        dwo_id: c_uint,
        split_inlining: c_int,
        for_profiling: c_int,
        sysroot: *const c_char,
        sysroot_len: usize,
        sdk: *const c_char,
        sdk_len: usize,
    ) -> LLVMMetadataRef;
}

/// The tables are complete once this is dropped.
pub struct LineTables {
    context: LLVMContextRef,
    builder: LLVMDIBuilderRef,
}

#[derive(Clone, Copy)]
pub struct Subprogram(LLVMMetadataRef);

// SAFETY, throughout: every reference comes from the unit's context and module, and LLVM copies the strings.
impl LineTables {
    pub fn new(unit: &Unit, emission: Emission) -> LineTables {
        unit.add_module_flag(
            "Debug Info Version",
            FlagBehavior::Warning,
            inkwell::debug_info::debug_metadata_version(),
        );
        let builder = unsafe { di::LLVMCreateDIBuilder(unit.module.as_mut_ptr()) };
        let tables = LineTables { context: unit.context.raw(), builder };
        let main = unit.program.sites.iter().find(|site| !site.in_library).map_or("chapel", |site| &site.file);
        let language = di::LLVMDWARFSourceLanguage::LLVMDWARFSourceLanguageC as c_uint;
        let (file, producer, none) = (tables.file(main), c"steeple", c"".as_ptr());
        let (producer, producer_len) = (producer.as_ptr(), producer.count_bytes());
        #[rustfmt::skip]
        unsafe {
            LLVMDIBuilderCreateCompileUnit(
                builder, language, file, producer, producer_len, 1, none, 0, 0, none, 0, emission as c_uint, 0, 0, 0,
                none, 0, none, 0,
            )
        };
        tables
    }

    fn file(&self, path: &str) -> LLVMMetadataRef {
        unsafe { di::LLVMDIBuilderCreateFile(self.builder, path.as_ptr().cast(), path.len(), c"".as_ptr(), 0) }
    }

    pub fn describe(&self, function: FunctionValue, name: &str, site: &Site) -> Subprogram {
        let (file, line, flags) = (self.file(&site.file), site.line, di::LLVMDIFlagZero);
        let (name, length) = (name.as_ptr().cast(), name.len());
        unsafe {
            let ty = di::LLVMDIBuilderCreateSubroutineType(self.builder, file, ptr::null_mut(), 0, flags);
            #[rustfmt::skip]
            let subprogram = di::LLVMDIBuilderCreateFunction(
                self.builder, file, name, length, c"".as_ptr(), 0, file, line, ty, 1, 1, line, flags, 1,
            );
            di::LLVMSetSubprogram(function.as_value_ref(), subprogram);
            Subprogram(subprogram)
        }
    }

    /// Gives this line to what the builder makes next. Inlined iterators bring lines of other files.
    pub fn set_line(&self, builder: &Builder, within: Subprogram, site: &Site) {
        unsafe {
            let scope = di::LLVMDIBuilderCreateLexicalBlockFile(self.builder, within.0, self.file(&site.file), 0);
            let location = di::LLVMDIBuilderCreateDebugLocation(self.context, site.line, 0, scope, ptr::null_mut());
            core::LLVMSetCurrentDebugLocation2(builder.as_mut_ptr(), location);
        }
    }
}

impl Drop for LineTables {
    fn drop(&mut self) {
        unsafe {
            di::LLVMDIBuilderFinalize(self.builder);
            di::LLVMDisposeDIBuilder(self.builder);
        }
    }
}

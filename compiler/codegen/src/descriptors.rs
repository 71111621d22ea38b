//! The tables through which the runtime knows the program. Their layouts are in docs/internals/runtime.md.

use inkwell::module::Linkage as LlvmLinkage;
use inkwell::values::{BasicValueEnum, PointerValue};
use steeple_ir::visit::any_stmt;
use steeple_ir::{Callee, FunctionId, Intrinsic, Linkage, Stmt};

use crate::error::{Result, malformed};
use crate::reach::Reach;
use crate::unit::{Unit, kernel_symbol, private_symbol, share};
use crate::{Device, Vendor};

impl<'c> Unit<'c> {
    /// Defines a kernel's `struct Kernel`. Its `cpu` version, if any, must be declared already.
    pub fn describe_kernel(&mut self, id: FunctionId) -> Result<()> {
        let Linkage::Kernel(kernel) = &self.program.functions[id].linkage else { return malformed("not a kernel") };
        let reach = Reach::new(self.program, [id], true);
        let name = kernel_symbol(self.program, id);
        let mut awaits =
            |stmt: &Stmt| matches!(stmt, Stmt::Call { callee: Callee::Intrinsic(Intrinsic::AwaitEarlier), .. });
        let fields: [BasicValueEnum; _] = [
            self.string(name.as_bytes()).into(),
            self.address_or_null(Some(id)).into(),
            self.i32(kernel.cooperative.into()).into(),
            self.i32(kernel.launch_bound.unwrap_or(0)).into(),
            self.i32(reach.shared_bytes().try_into().unwrap_or(u32::MAX)).into(),
            self.i32((!reach.recursive.is_empty()).into()).into(),
            self.i32(any_stmt(&self.program.functions[id].body, &mut awaits).into()).into(),
            self.pointer_type().const_null().into(),
        ];
        let descriptor = self.add_variable("", 0, self.context.const_struct(&fields, false), 8);
        // Each part that names the kernel describes it, and the linker picks one description.
        share(descriptor, &format!("{name}$kernel"), LlvmLinkage::WeakAny);
        self.kernel_descriptors.insert(id, descriptor.as_pointer_value());
        Ok(())
    }

    /// Defines `steeple_program` and the site table.
    pub fn describe_program(&mut self, device: Device) {
        let program = self.program;
        let site_type = self.context.struct_type(&[self.pointer_type().into(), self.context.i32_type().into()], false);
        let sites: Vec<_> = (program.sites.iter())
            .map(|site| {
                site_type.const_named_struct(&[self.string(site.file.as_bytes()).into(), self.i32(site.line).into()])
            })
            .collect();
        let name = private_symbol("sites", self.fresh_id());
        let table = self.add_variable(&name, 0, site_type.const_array(&sites), 8);
        table.set_constant(true);

        let device = match device {
            Device::None => 0,
            Device::Cpu => 1,
            Device::Gpu(Vendor::Nvidia) => 2,
            Device::Gpu(Vendor::Amd) => 3,
        };
        let fields: [BasicValueEnum; _] = [
            self.address_or_null(program.entry).into(),
            table.as_pointer_value().into(),
            self.i64(sites.len() as u64).into(),
            self.i32(device).into(),
            self.i32(program.device_visible_heap.into()).into(),
        ];
        let descriptor = self.add_variable("steeple_program", 0, self.context.const_struct(&fields, false), 8);
        descriptor.set_constant(true);
        descriptor.set_linkage(LlvmLinkage::External);
    }

    fn address_or_null(&self, id: Option<FunctionId>) -> PointerValue<'c> {
        match id.and_then(|id| self.functions.get(&id)) {
            Some(function) => function.as_global_value().as_pointer_value(),
            None => self.pointer_type().const_null(),
        }
    }
}

//! Refuses a kernel that no block size could launch.

use steeple_codegen::{Device, Vendor};
use steeple_ir::{FunctionId, Program};
use steeple_syntax::Diagnostic;

pub fn check(program: &Program, device: Device) -> Vec<Diagnostic> {
    // What a kernel may declare, on every architecture of each vendor. The cpu device has the lesser.
    let limit = if device == Device::Gpu(Vendor::Amd) { 64 << 10 } else { 48 << 10 };
    let excessive = steeple_codegen::shared_memory_needs(program).filter(|&(_, bytes)| bytes > limit);
    let error = |(kernel, bytes): (FunctionId, u64)| {
        let message = format!("this loop's shared arrays take {bytes} bytes, but a GPU block has {limit}");
        Diagnostic::error(program.sites[program.functions[kernel].site].span, message)
    };
    let mut errors = Vec::from_iter(excessive.map(error));
    errors.dedup();
    errors
}

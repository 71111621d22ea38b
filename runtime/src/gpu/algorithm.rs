//! Runs one of CUB's algorithms on the task's stream. runtime/cpp/cub.cu is the other side.

use std::ffi::{CStr, c_char};

use super::work;
use crate::abi::Wide;

#[repr(C)]
struct Request {
    stream: usize,
    elements: usize,
    count: i64,
    /// Host memory that kernels can write.
    result: usize,
    /// While it is null, the algorithm only sets `workspace_bytes`.
    workspace: usize,
    workspace_bytes: usize,
}

/// Returns null, or what went wrong.
type Algorithm = unsafe extern "C" fn(&mut Request) -> *const c_char;

/// Waits only if there is a result.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_run_algorithm(
    algorithm: Algorithm,
    elements: Wide,
    count: i64,
    result: *mut u8,
    result_bytes: usize,
    site: u32,
) {
    work::with(|work| {
        work.empty_cache();
        let queue = work.queues.on(elements.locale(), site);
        let (stream, mailbox) = (queue.lend(site), queue.mailbox(result_bytes));
        let mut request =
            Request { stream, elements: elements.address(), count, result: mailbox, workspace: 0, workspace_bytes: 0 };
        let mut failure = unsafe { algorithm(&mut request) };
        if failure.is_null() {
            request.workspace = queue.allocate(request.workspace_bytes, site);
            failure = unsafe { algorithm(&mut request) };
            unsafe { queue.free(request.workspace, request.workspace_bytes) };
        }
        if !failure.is_null() {
            // An earlier kernel's fault fails every call, and is the better message.
            queue.finish();
            crate::halt(site, &format!("CUB failed: {}", unsafe { CStr::from_ptr(failure) }.to_string_lossy()));
        }
        if result_bytes > 0 {
            queue.finish();
            unsafe { result.copy_from_nonoverlapping(mailbox as *const u8, result_bytes) };
        }
        work.wait_if_synchronous();
    });
}

//! Gives a segmentation fault its cause, and keeps the output that preceded it.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use crate::abi::NO_SITE;
use crate::{gpu, program};

const HANDLER_STACK_BYTES: usize = 64 << 10;
/// A fault this near the stack pointer is on the guard page.
const STACK_REACH_BYTES: usize = 64 << 10;
const REPORT_SECONDS: u32 = 5;

pub fn install_handler() {
    let mut action: libc::sigaction = unsafe { std::mem::zeroed() };
    action.sa_sigaction = report as *const () as usize;
    action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK;
    unsafe { libc::sigaction(libc::SIGSEGV, &action, null_mut()) };
}

/// Gives the handler a stack of its own on this thread, which must last as long as the program.
pub fn prepare_thread() {
    let (access, kind) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
    let start = unsafe { libc::mmap(null_mut(), HANDLER_STACK_BYTES, access, kind, -1, 0) };
    if start != libc::MAP_FAILED {
        unsafe {
            libc::sigaltstack(&libc::stack_t { ss_sp: start, ss_flags: 0, ss_size: HANDLER_STACK_BYTES }, null_mut())
        };
    }
}

extern "C" fn report(signal: c_int, info: &libc::siginfo_t, context: *mut c_void) {
    // The fault may have interrupted the holder of a lock that reporting needs.
    unsafe { libc::alarm(REPORT_SECONDS) };
    let stack_pointer = unsafe { (*context.cast::<libc::ucontext_t>()).uc_mcontext.gregs[libc::REG_RSP as usize] };
    let overflowed = (unsafe { info.si_addr() } as usize).abs_diff(stack_pointer as usize) < STACK_REACH_BYTES;
    match (gpu::running_kernel_site(), overflowed) {
        (Some(site), true) => program::halt_now(site, "a GPU kernel overflowed its stack"),
        (Some(site), false) => program::halt_now(site, "a GPU kernel made an illegal memory access"),
        (None, true) => {
            program::halt_now(NO_SITE, "a task overflowed its stack\nnote: CHPL_RT_CALL_STACK_SIZE sets its size")
        }
        (None, false) => {
            program::flush_for_exit();
            if let Some(note) = gpu::absence_note() {
                eprintln!("{note}");
            }
            // The signal is delivered on return, so that debuggers and shells see the fault as it was.
            unsafe {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
        }
    }
}

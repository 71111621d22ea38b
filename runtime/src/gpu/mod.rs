//! GPUs: finding them, and everything that tasks ask of them.

mod activity;
mod algorithm;
mod cache;
mod cell;
mod cpu;
mod cuda;
pub mod device;
mod diagnostics;
mod hip;
mod images;
mod launch;
mod ledger;
mod log;
pub mod pinning;
mod queue;
mod staging;
mod strided;
#[cfg(test)]
mod tests;
mod time_tiling;
mod transfer;
mod vendor;
mod work;

use std::collections::BTreeMap;
use std::ffi::{CString, c_char};
use std::ops::Range;
use std::sync::OnceLock;

use parking_lot::{Mutex, RwLock};

use crate::abi::{DeviceKind, Locale, NO_SITE, Wide};
use crate::{program, settings};
pub use cache::read_anywhere;
pub use cpu::running_kernel_site;
use device::{Device, Fault, Open, Result};
use queue::Queue;
pub use work::{finish_task, steeple_wait, wait};

/// A wide pointer has one byte for its locale.
const MAX_GPUS: usize = 255;

struct Gpu {
    locale: Locale,
    open: Open,
    device: OnceLock<Result<Box<dyn Device>>>,
    name: OnceLock<CString>,
    spare_queues: Mutex<Vec<Queue>>,
    /// The size of the array buffer at each address.
    buffers: RwLock<BTreeMap<usize, usize>>,
}

/// The GPUs, or why there are none.
static GPUS: OnceLock<std::result::Result<Vec<Gpu>, String>> = OnceLock::new();

fn discover() -> std::result::Result<Vec<Gpu>, String> {
    let limit = settings::gpu_count();
    let (found, open): (usize, Open) = match program::device_kind() {
        DeviceKind::None => return Err("the program was compiled with CHPL_LOCALE_MODEL=flat".into()),
        _ if limit == Some(0) => return Err("CHPL_RT_NUM_GPUS_PER_LOCALE is 0".into()),
        DeviceKind::Cpu => (limit.unwrap_or(cpu::DEFAULT_COUNT), cpu::open),
        DeviceKind::Nvidia => (cuda::count()?, cuda::open),
        DeviceKind::Amd => (hip::count()?, hip::open),
    };
    let count = found.min(limit.unwrap_or(found)).min(MAX_GPUS);
    let gpu = |locale| Gpu {
        locale,
        open,
        device: OnceLock::new(),
        name: OnceLock::new(),
        spare_queues: Mutex::default(),
        buffers: RwLock::default(),
    };
    Ok((1..=count as Locale).map(gpu).collect())
}

fn gpus() -> &'static [Gpu] {
    GPUS.get_or_init(discover).as_deref().unwrap_or_default()
}

/// Why `here.gpus` is empty, if the program has found it so.
pub fn absence_note() -> Option<String> {
    GPUS.get()?.as_ref().err().map(|cause| format!("note: here.gpus is empty because {cause}"))
}

impl Gpu {
    fn of(locale: Locale) -> &'static Gpu {
        gpus().get((locale as usize).wrapping_sub(1)).unwrap_or_else(|| {
            let note = absence_note().unwrap_or_else(|| format!("note: here.gpus has size {}", gpus().len()));
            crate::halt(NO_SITE, &format!("the locale is not one of this machine's GPUs\n{note}"))
        })
    }

    fn ordinal(&self) -> usize {
        self.locale as usize - 1
    }

    fn opened(&self) -> &Result<Box<dyn Device>> {
        self.device.get_or_init(|| (self.open)(self.ordinal()))
    }

    fn device(&'static self, site: u32) -> &'static dyn Device {
        or_halt(self.opened().as_deref().map_err(Fault::clone), site)
    }

    /// The addresses of the array buffer that holds this one.
    fn buffer_around(&self, address: usize) -> Option<Range<usize>> {
        let buffers = self.buffers.read();
        let (&start, &bytes) = buffers.range(..=address).next_back()?;
        Some(start..start + bytes).filter(|buffer| buffer.contains(&address))
    }
}

fn or_halt<T>(result: Result<T>, site: u32) -> T {
    result.unwrap_or_else(|fault| match fault {
        Fault::Halt { site, message } => crate::halt(site, &message),
        Fault::Kernel(cause) if !settings::gpu_sync_with_host_after_gpu_op() => crate::halt(
            site,
            &format!("{cause}\nnote: an earlier kernel may be at fault; --gpuSyncWithHostAfterGpuOp=true finds which"),
        ),
        Fault::Kernel(message) | Fault::Request(message) => crate::halt(site, &message),
    })
}

/// Ends the program if a kernel on any GPU has reached a halt.
fn report_any_halt() {
    for device in gpus().iter().filter_map(|gpu| gpu.device.get()?.as_ref().ok()) {
        if let Some(Fault::Halt { site, message }) = device.last_words() {
            program::halt_now(site, &message);
        }
    }
}

/// Starts a GPU as a task moves to it, so that a timer within `on` does not see the start. A failure is reported
/// by the first use, which has a line.
pub fn enter(locale: Locale) {
    Gpu::of(locale).opened();
}

pub fn allocate_buffer(locale: Locale, bytes: usize, site: u32) -> Wide {
    let address = work::with(|work| work.queues.on(locale, site).allocate(bytes, site));
    activity::record(activity::Activity::Buffer);
    Gpu::of(locale).buffers.write().insert(address, bytes);
    Wide::new(locale, address)
}

pub unsafe fn free_buffer(buffer: Wide) {
    let Some(bytes) = Gpu::of(buffer.locale()).buffers.write().remove(&buffer.address()) else {
        crate::halt(NO_SITE, "freed GPU memory that was not allocated")
    };
    work::with(|work| {
        work.empty_cache();
        unsafe { work.queues.on(buffer.locale(), NO_SITE).free(buffer.address(), bytes) };
    });
}

#[unsafe(no_mangle)]
extern "C" fn steeple_gpu_count() -> i64 {
    gpus().len() as i64
}

#[unsafe(no_mangle)]
extern "C" fn steeple_gpu_name(locale: Locale, site: u32) -> *const c_char {
    let gpu = Gpu::of(locale);
    gpu.name.get_or_init(|| CString::new(or_halt(gpu.device(site).name(), site)).unwrap_or_default()).as_ptr()
}

#[unsafe(no_mangle)]
extern "C" fn steeple_gpu_attribute(locale: Locale, number: u32, site: u32) -> i64 {
    or_halt(Gpu::of(locale).device(site).attribute(number), site)
}

#[unsafe(no_mangle)]
extern "C" fn steeple_can_access_peer(locale: Locale, peer: Locale, site: u32) -> bool {
    or_halt(Gpu::of(locale).device(site).can_access_peer(Gpu::of(peer).ordinal()), site)
}

#[unsafe(no_mangle)]
extern "C" fn steeple_set_peer_access(locale: Locale, peer: Locale, enable: bool, site: u32) {
    wait();
    or_halt(Gpu::of(peer).device(site).share_with_peer(Gpu::of(locale).ordinal(), enable), site)
}

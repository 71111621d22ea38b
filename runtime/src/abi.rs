//! The structures that generated code hands over, and wide pointers.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::AtomicPtr;

/// 0 for the host, `n + 1` for GPU `n`.
pub type Locale = i32;
pub const HOST: Locale = 0;

/// Stands for a site where no line is to blame.
pub const NO_SITE: u32 = u32::MAX;

/// An address with its locale in the top byte.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Wide(pub usize);

impl Wide {
    const LOCALE_SHIFT: u32 = 56;

    pub fn new(locale: Locale, address: usize) -> Wide {
        Wide((locale as usize) << Self::LOCALE_SHIFT | address)
    }

    pub fn locale(self) -> Locale {
        (self.0 >> Self::LOCALE_SHIFT) as Locale
    }

    pub fn address(self) -> usize {
        self.0 & ((1 << Self::LOCALE_SHIFT) - 1)
    }

    pub fn offset(self, bytes: isize) -> Wide {
        Wide(self.0.wrapping_add_signed(bytes))
    }
}

#[repr(C)]
pub struct Site {
    pub file: *const c_char,
    pub line: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
#[expect(dead_code, reason = "generated code chooses the variant")]
pub enum DeviceKind {
    None,
    Cpu,
    Nvidia,
    Amd,
}

#[repr(C)]
pub struct Program {
    pub entry: extern "C" fn() -> i32,
    pub sites: *const Site,
    pub site_count: u64,
    pub device: DeviceKind,
    pub flags: u32,
}

// SAFETY: a program points only at constants.
unsafe impl Sync for Program {}

impl Program {
    pub const VISIBLE_HEAP: u32 = 1;
}

pub type CpuKernel = unsafe extern "C" fn(params: *const c_void);

#[repr(C)]
pub struct Kernel {
    pub name: *const c_char,
    pub on_cpu: Option<CpuKernel>,
    pub cooperative: u32,
    pub launch_bound: u32,
    pub shared_bytes: u32,
    pub recursive: u32,
    /// It waits for the stream's earlier kernels itself, where the GPU has an instruction for that.
    pub awaits_earlier: u32,
    /// Belongs to the device's back end.
    pub cache: AtomicPtr<c_void>,
}

// SAFETY: the name is a constant.
unsafe impl Sync for Kernel {}

impl Kernel {
    pub fn name(&self) -> &CStr {
        unsafe { CStr::from_ptr(self.name) }
    }
}

#[repr(C)]
pub struct Transfer {
    pub target: Wide,
    pub source: Wide,
    pub element_bytes: i64,
    pub rank: i64,
    pub sizes: *const i64,
    pub target_steps: *const i64,
    pub source_steps: *const i64,
    pub site: u32,
}

#[repr(C)]
pub struct Region {
    pub pointer_offset: i64,
    pub start: i64,
    pub end: i64,
    pub written: i64,
}

impl Region {
    /// Its addresses, given its pointer.
    pub fn span(&self, pointer: Wide) -> std::ops::Range<usize> {
        pointer.offset(self.start as isize).0..pointer.offset(self.end as isize).0
    }
}

#[repr(C)]
pub struct Launch {
    pub kernel: &'static Kernel,
    pub params: *const u8,
    pub params_bytes: i64,
    pub regions: *const Region,
    pub region_count: i64,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub site: u32,
    pub flags: u32,
}

impl Launch {
    pub const WAIT: u32 = 1;
    pub const UNCOUNTED: u32 = 2;
    pub const CONTAINED: u32 = 4;
}

/// A C array as a slice. The pointer may be null if the count is zero.
pub unsafe fn slice<'a, T>(pointer: *const T, count: i64) -> &'a [T] {
    if count <= 0 { &[] } else { unsafe { std::slice::from_raw_parts(pointer, count as usize) } }
}

/// A copy of a block of captures, aligned for any of them.
#[derive(Default)]
pub struct Captures(Vec<u128>);

impl Captures {
    pub fn new(bytes: &[u8]) -> Captures {
        let mut captures = Captures::default();
        captures.assign(bytes);
        captures
    }

    pub fn assign(&mut self, bytes: &[u8]) {
        self.0.resize(bytes.len().div_ceil(size_of::<u128>()), 0);
        unsafe { self.as_mut_ptr().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
    }

    pub fn as_mut_ptr(&mut self) -> *mut u8 {
        self.0.as_mut_ptr().cast()
    }
}

//! What a back end provides. Addresses here are narrow.

use crate::abi::Kernel;

#[derive(Clone, Debug)]
pub enum Fault {
    /// A kernel reached a halt.
    Halt { site: u32, message: String },
    /// A kernel went wrong, for this cause; which kernel is unknown.
    Kernel(String),
    /// The request itself failed.
    Request(String),
}

pub type Result<T> = std::result::Result<T, Fault>;

/// Opens the GPU of a given number.
pub type Open = fn(ordinal: usize) -> Result<Box<dyn Device>>;

pub trait Device: Send + Sync {
    fn new_stream(&'static self) -> Result<Box<dyn Stream>>;

    /// The most threads in a block of this kernel.
    fn thread_limit(&self, kernel: &Kernel) -> Result<u32>;

    /// How many blocks of this kernel run at once.
    fn resident_blocks(&self, kernel: &Kernel, threads: u32) -> Result<u32>;

    fn multiprocessors(&self) -> u32;

    /// Gives back what the pool holds, and returns the bytes that are then free.
    fn trim(&self) -> Result<usize>;

    /// Host memory, never freed, that kernels reach at the same address.
    fn allocate_mapped(&self, bytes: usize) -> Result<usize>;

    /// Lets kernels on every device reach these host pages at their own address.
    fn map_host(&self, start: usize, bytes: usize) -> Result<()>;

    fn unmap_host(&self, start: usize);

    fn name(&self) -> Result<String>;

    /// A property, by its number in CUDA's `CUdevice_attribute`.
    fn attribute(&self, number: u32) -> Result<i64>;

    fn can_access_peer(&self, peer: usize) -> Result<bool>;

    /// Lets the kernels of GPU `peer` reach this one's buffers, or stops them.
    fn share_with_peer(&self, peer: usize, enable: bool) -> Result<()>;

    /// After a kernel has gone wrong: writes out what was printed, and gives the halt if there was one.
    fn last_words(&self) -> Option<Fault> {
        None
    }
}

/// Runs its operations in order, at some time before `synchronize` returns.
pub trait Stream: Send {
    /// Aligned to 256 bytes; `None` if the device is full.
    fn allocate(&mut self, bytes: usize) -> Result<Option<usize>>;

    unsafe fn free(&mut self, address: usize, bytes: usize) -> Result<()>;

    /// A source on the host has been read by the time this returns.
    unsafe fn copy(&mut self, copy: &BoxCopy) -> Result<()>;

    /// The parameters have been read by the time this returns.
    unsafe fn launch(&mut self, kernel: &'static Kernel, shape: Shape, params: &[u8], site: u32) -> Result<()>;

    /// The vendor's own handle, with its GPU made current on this thread, for a library to queue work on.
    fn lend(&mut self) -> Result<usize> {
        Err(Fault::Request("this device has no vendor's library".into()))
    }

    /// Waits, and writes out what kernels have printed.
    fn synchronize(&mut self) -> Result<()>;
}

#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
}

impl Shape {
    /// Every device's warps have at least this many lanes.
    pub const WARP: u32 = 32;
    pub const MAX_THREADS: u32 = 1024;
    pub const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];

    pub fn threads(&self) -> u64 {
        volume(self.block)
    }

    pub fn blocks(&self) -> u64 {
        volume(self.grid)
    }
}

fn volume(extents: [u32; 3]) -> u64 {
    extents.into_iter().fold(1, |volume, extent| volume.saturating_mul(extent.into()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    ToDevice,
    ToHost,
    WithinDevice,
}

/// `depth` planes of `height` rows of `width` bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BoxCopy {
    pub direction: Direction,
    pub target: Pitched,
    pub source: Pitched,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
}

/// Rows lie `pitch` bytes apart, and planes `plane_rows` rows apart.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pitched {
    pub address: usize,
    pub pitch: usize,
    pub plane_rows: usize,
}

impl BoxCopy {
    /// The most bytes between the rows of a copy that has several.
    pub const MAX_PITCH: usize = i32::MAX as usize;

    /// The addresses from the first byte of its target or source to the last.
    pub fn span(&self, side: Pitched) -> std::ops::Range<usize> {
        let rows = self.depth.saturating_sub(1) * side.plane_rows + self.height.saturating_sub(1);
        side.address..side.address + rows * side.pitch + self.width
    }

    pub fn contiguous(direction: Direction, target: usize, source: usize, bytes: usize) -> BoxCopy {
        let side = |address| Pitched { address, pitch: bytes, plane_rows: 1 };
        BoxCopy { direction, target: side(target), source: side(source), width: bytes, height: 1, depth: 1 }
    }
}

//! The device images that the compiler embeds in an executable.

use std::ffi::CStr;

const MAGIC: [u8; 8] = *b"STEEPLE1";

#[repr(C)]
struct Header {
    magic: [u8; 8],
    count: u64,
}

#[repr(C)]
struct Entry {
    architecture: [u8; 32],
    kind: u64,
    offset: u64,
    length: u64,
}

pub struct Image {
    pub architecture: String,
    pub kind: u64,
    pub bytes: &'static [u8],
}

impl Image {
    pub const CUBIN: u64 = 0;
    pub const PTX: u64 = 1;

    /// True if it has a symbol of this name, and seldom otherwise.
    pub fn mentions(&self, name: &CStr) -> bool {
        let (bytes, length) = (self.bytes.as_ptr().cast(), self.bytes.len());
        !unsafe { libc::memmem(bytes, length, name.as_ptr().cast(), name.count_bytes()) }.is_null()
    }
}

/// Says that none of the images runs on a GPU of this architecture.
pub fn mismatch(images: &[Image], gpu: &str) -> String {
    let name = |image: &Image| image.architecture.clone() + if image.kind == Image::PTX { " (PTX)" } else { "" };
    let names: Vec<String> = images.iter().map(name).collect();
    let held = if names.is_empty() { "no GPU".into() } else { names.join(", ") };
    format!("the GPU is {gpu}, but this program was compiled for {held}\nnote: compile it with --gpu-arch={gpu}")
}

pub fn embedded() -> Vec<Image> {
    crate::program::images().map_or(Vec::new(), |table| unsafe { parse(table) })
}

unsafe fn parse(table: *const u8) -> Vec<Image> {
    let header = unsafe { &*table.cast::<Header>() };
    let count = if header.magic == MAGIC { header.count } else { 0 };
    let entries = unsafe { crate::abi::slice(table.add(size_of::<Header>()).cast::<Entry>(), count as i64) };
    let image = |entry: &Entry| Image {
        architecture: String::from_utf8_lossy(&entry.architecture).trim_end_matches('\0').into(),
        kind: entry.kind,
        bytes: unsafe { crate::abi::slice(table.add(entry.offset as usize), entry.length as i64) },
    };
    entries.iter().map(image).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_names_each_image() {
        let word = |bytes: &[u8; 8]| u64::from_le_bytes(*bytes);
        let table = [word(&MAGIC), 1, word(b"sm_90\0\0\0"), 0, 0, 0, Image::PTX, 80, 4, 0, word(b"ptx\0....")];
        let images = unsafe { parse(table.as_ptr().cast()) };
        let [image] = images.as_slice() else { panic!("expected one image") };
        assert_eq!((image.architecture.as_str(), image.kind, image.bytes), ("sm_90", Image::PTX, &b"ptx\0"[..]));
    }
}

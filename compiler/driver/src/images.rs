//! The device code in an executable: the table that the runtime loads, and the summary that `steeple inspect` shows.

use anyhow::{Context, Result};
use object::write::{Object, Symbol, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, Object as _, ObjectSection};
use object::{SectionKind, SymbolFlags, SymbolKind, SymbolScope};
use serde::{Deserialize, Serialize};

const MAGIC: &[u8; 8] = b"STEEPLE1";
const NAME_BYTES: usize = 32;
const ENTRY_BYTES: usize = NAME_BYTES + 3 * 8;
const TABLE_SECTION: &str = ".steeple.images";
/// Not loaded at run time.
const SUMMARY_SECTION: &str = ".steeple.kernels";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Cubin = 0,
    /// Ends with a NUL.
    Ptx = 1,
    CodeObject = 2,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub architecture: String,
    pub kind: Kind,
    pub bytes: Vec<u8>,
}

/// What one kernel uses on one architecture. Stack and spills are for each thread, and shared memory for each block.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Resources {
    pub architecture: String,
    pub kernel: String,
    pub registers: u64,
    pub stack_bytes: u64,
    pub spilled_bytes: u64,
    pub shared_bytes: u64,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct DeviceCode {
    pub images: Vec<Image>,
    pub kernels: Vec<Resources>,
}

impl DeviceCode {
    /// An ELF object that defines `steeple_images`.
    pub fn to_object(&self) -> Result<Vec<u8>> {
        let mut object = Object::new(BinaryFormat::Elf, Architecture::X86_64, Endianness::Little);
        let table = self.table();
        let section = object.add_section(Vec::new(), TABLE_SECTION.into(), SectionKind::ReadOnlyData);
        object.add_symbol(Symbol {
            name: b"steeple_images".into(),
            value: 0,
            size: table.len() as u64,
            kind: SymbolKind::Data,
            scope: SymbolScope::Linkage,
            weak: false,
            section: SymbolSection::Section(section),
            flags: SymbolFlags::None,
        });
        object.set_section_data(section, table, 16);
        let summary = object.add_section(Vec::new(), SUMMARY_SECTION.into(), SectionKind::Other);
        object.set_section_data(summary, serde_json::to_vec(&self.kernels)?, 1);
        // Without this marker, linkers make the stack executable.
        object.add_section(Vec::new(), b".note.GNU-stack".into(), SectionKind::Other);
        Ok(object.write()?)
    }

    pub fn read(executable: &[u8]) -> Result<DeviceCode> {
        let file = object::File::parse(executable).context("it is not an ELF file")?;
        let section = |name| file.section_by_name(name).and_then(|section| section.data().ok());
        let summary = section(SUMMARY_SECTION).context("steeple did not build it")?;
        let kernels = serde_json::from_slice(summary).ok();
        let images = section(TABLE_SECTION).map_or(Some(Vec::new()), read_table);
        let (images, kernels) = images.zip(kernels).context("its device code is damaged")?;
        Ok(DeviceCode { images, kernels })
    }

    fn table(&self) -> Vec<u8> {
        let mut table = [*MAGIC, (self.images.len() as u64).to_le_bytes()].concat();
        let start = (table.len() + self.images.len() * ENTRY_BYTES).next_multiple_of(16);
        let mut content = Vec::new();
        for image in &self.images {
            let name_end = table.len() + NAME_BYTES;
            table.extend(image.architecture.bytes());
            table.resize(name_end, 0);
            for field in [image.kind as usize, start + content.len(), image.bytes.len()] {
                table.extend((field as u64).to_le_bytes());
            }
            content.extend(&image.bytes);
            content.resize(content.len().next_multiple_of(16), 0);
        }
        table.resize(start, 0);
        [table, content].concat()
    }
}

fn read_table(table: &[u8]) -> Option<Vec<Image>> {
    let word = |at: usize| Some(u64::from_le_bytes(*table.get(at..)?.first_chunk()?) as usize);
    let count = word(MAGIC.len()).filter(|_| table.starts_with(MAGIC))?;
    let read_image = |index: usize| {
        let entry = 16 + index * ENTRY_BYTES;
        let name = table.get(entry..entry + NAME_BYTES)?;
        let field = |index: usize| word(entry + NAME_BYTES + 8 * index);
        Some(Image {
            architecture: String::from_utf8_lossy(name).trim_end_matches('\0').into(),
            kind: *[Kind::Cubin, Kind::Ptx, Kind::CodeObject].get(field(0)?)?,
            bytes: table.get(field(1)?..)?.get(..field(2)?)?.to_vec(),
        })
    };
    (0..count).map(read_image).collect()
}

#[test]
fn the_table_has_the_layout_that_the_runtime_reads() {
    let image = |name: &str, kind, bytes: &[u8]| Image { architecture: name.into(), kind, bytes: bytes.into() };
    let kernel = Resources { architecture: "sm_80".into(), kernel: "k".into(), registers: 9, ..Default::default() };
    let images = vec![image("sm_80", Kind::Cubin, b"abc"), image("sm_90", Kind::Ptx, b"ptx\0")];
    let code = DeviceCode { images, kernels: vec![kernel] };

    let table = code.table();
    assert_eq!(&table[..22], b"STEEPLE1\x02\0\0\0\0\0\0\0sm_80\0");
    assert_eq!(table[104..128], [1u64, 144, 4].map(u64::to_le_bytes).concat());
    assert_eq!((&table[128..131], &table[144..148]), (&b"abc"[..], &b"ptx\0"[..]));
    assert_eq!(DeviceCode::read(&code.to_object().unwrap()).unwrap(), code);
}

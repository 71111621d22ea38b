//! Links AMD's code objects with lld, and checks their metadata against what the host will pass.

use std::fs;

use anyhow::{Context, Result};
use object::Endianness;
use object::read::elf::{ElfFile64, SectionHeader};
use rmpv::Value;
use steeple_codegen::Error::Internal;
use steeple_ir::{Linkage, Program};

use super::Session;
use crate::images::{Image, Kind, Resources};
use crate::sdk::llvm;

/// What the runtime may choose for a kernel with no launch bound.
const DEFAULT_BLOCK_SIZE: u32 = 256;

pub fn link(
    session: &Session,
    program: &Program,
    architecture: &str,
    object: &[u8],
) -> Result<(Image, Vec<Resources>)> {
    let (relocatable, linked) = (format!("{architecture}.o"), format!("{architecture}.hsaco"));
    session.scratch()?.write(&relocatable, object)?;
    let mut lld = session.tool(&llvm::tool("ld.lld")?)?;
    lld.args(["-shared", "--no-undefined", "--threads=1", &relocatable, "-o", &linked]);
    session.warn(&session.run(lld, &format!("link the kernels for {architecture}"))?);
    let bytes = fs::read(session.scratch()?.join(linked)).context("ld.lld wrote no code object")?;

    let metadata = metadata(&bytes).ok_or_else(|| Internal("the code object has no metadata".into()))?;
    let kernels = metadata["amdhsa.kernels"].as_array().map_or(&[][..], Vec::as_slice);
    kernels.iter().try_for_each(|kernel| check_against_host(kernel, program))?;
    let resources = kernels.iter().map(|kernel| {
        let number = |key: &str| kernel[key].as_u64().unwrap_or(0);
        Resources {
            architecture: architecture.into(),
            kernel: kernel[".name"].as_str().unwrap_or_default().into(),
            registers: number(".vgpr_count"),
            stack_bytes: number(".private_segment_fixed_size"),
            spilled_bytes: 4 * number(".vgpr_spill_count"),
            shared_bytes: number(".group_segment_fixed_size"),
        }
    });
    Ok((Image { architecture: architecture.into(), kind: Kind::CodeObject, bytes }, resources.collect()))
}

/// The MessagePack map in the code object's `AMDGPU` note.
fn metadata(code_object: &[u8]) -> Option<Value> {
    let file = ElfFile64::<Endianness>::parse(code_object).ok()?;
    let sections = file.elf_section_table().iter();
    let notes = sections.filter_map(|section| section.notes(file.endian(), code_object).ok()?).flatten();
    let note = notes.flatten().find(|note| note.name() == b"AMDGPU")?;
    rmpv::decode::read_value(&mut note.desc()).ok()
}

/// The host passes one block by value, and launches blocks up to the kernel's bound.
fn check_against_host(kernel: &Value, program: &Program) -> Result<(), steeple_codegen::Error> {
    let name = kernel[".name"].as_str().unwrap_or_default();
    let host = program.functions.iter().find_map(|function| match &function.linkage {
        Linkage::Kernel(kernel) if function.name == name => Some((function, kernel)),
        _ => None,
    });
    let (function, host) = host.ok_or_else(|| Internal(format!("the host does not know the kernel {name}")))?;

    let bytes: u64 = function.params.iter().map(|&param| program.types.size(function.locals[param].ty)).sum();
    let arguments = kernel[".args"].as_array().into_iter().flatten();
    let explicit: Vec<_> = arguments
        .filter(|argument| !argument[".value_kind"].as_str().is_some_and(|kind| kind.starts_with("hidden_")))
        .map(|argument| (argument[".offset"].as_u64(), argument[".size"].as_u64()))
        .collect();
    if bytes > 0 && explicit != [(Some(0), Some(bytes))] {
        return Err(Internal(format!("{name} takes {}, but the host passes {bytes} bytes", kernel[".args"])));
    }
    let (limit, threads) = (&kernel[".max_flat_workgroup_size"], host.launch_bound.unwrap_or(DEFAULT_BLOCK_SIZE));
    if limit.as_u64() < Some(threads.into()) {
        return Err(Internal(format!("{name} allows groups of {limit}, but the host may launch {threads}")));
    }
    Ok(())
}

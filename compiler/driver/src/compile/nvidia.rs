//! Assembles PTX with `ptxas`.

use std::fs;

use anyhow::{Context, Result};

use super::Session;
use crate::images::{Image, Kind, Resources};
use crate::sdk::cuda::{Cuda, generation};

/// The first generation with atomic addition of `real(64)`.
const OLDEST_GENERATION: u32 = 60;

/// The oldest that the toolkit has, since the driver can compile its PTX for any later GPU.
pub fn default_architecture(cuda: &Cuda) -> Result<String> {
    let oldest = cuda.architectures()?.into_iter().find(|name| generation(name) >= Some(OLDEST_GENERATION));
    oldest.with_context(|| format!("{} lists no architecture; name one with --gpu-arch", cuda.ptxas.display()))
}

/// `ptxas` ends a string at `\"`, which LLVM writes for a quote in the path of a `.file` line. It takes octal escapes.
pub fn respell_quotes(ptx: &[u8]) -> Vec<u8> {
    String::from_utf8_lossy(ptx).replace(r"\\", r"\134").replace(r#"\""#, r"\042").into_bytes()
}

pub fn assemble(session: &Session, cuda: &Cuda, architecture: &str, ptx: &[u8]) -> Result<(Image, Vec<Resources>)> {
    let (source, cubin) = (format!("{architecture}.ptx"), format!("{architecture}.cubin"));
    session.scratch()?.write(&source, ptx)?;
    let mut ptxas = session.tool(&cuda.ptxas)?;
    // The runtime sizes the stack of recursive kernels.
    ptxas.args(["--gpu-name", architecture, "--verbose", "--suppress-stack-size-warning", &source, "-o", &cubin]);
    if session.flags.debug_info() {
        ptxas.arg("--generate-line-info");
    }
    let log = session.run(ptxas, &format!("assemble the kernels for {architecture}"))?;
    log.split_inclusive('\n').filter(|line| line.contains("warning :")).for_each(|line| session.warn(line));
    let bytes = fs::read(session.scratch()?.join(cubin)).context("ptxas wrote no cubin")?;
    Ok((Image { architecture: architecture.into(), kind: Kind::Cubin, bytes }, resources(&log, architecture)))
}

/// Only this log tells of spills; a cubin does not.
fn resources(log: &str, architecture: &str) -> Vec<Resources> {
    let entries = log.split("Compiling entry function '").skip(1).map(|entry| {
        let number_before = |words: &str| {
            let number = entry.split_once(words).and_then(|(before, _)| before.split_whitespace().next_back());
            number.and_then(|number| number.parse().ok()).unwrap_or(0)
        };
        Resources {
            architecture: architecture.into(),
            kernel: entry.split('\'').next().unwrap_or_default().into(),
            registers: number_before(" registers"),
            stack_bytes: number_before(" bytes stack frame"),
            spilled_bytes: number_before(" bytes spill stores"),
            shared_bytes: number_before(" bytes smem"),
        }
    });
    let mut kernels: Vec<_> = entries.collect();
    kernels.sort_by(|one, other| one.kernel.cmp(&other.kernel));
    kernels
}

#[test]
fn resources_are_read_for_each_entry() {
    let log = "ptxas info    : 0 bytes gmem
ptxas info    : Compiling entry function 'second' for 'sm_90'
ptxas info    : Function properties for second
    40 bytes stack frame, 24 bytes spill stores, 28 bytes spill loads
ptxas info    : Used 255 registers, used 0 barriers
ptxas info    : Function properties for helper
    8 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Compiling entry function 'first' for 'sm_90'
ptxas info    : Function properties for first
    0 bytes stack frame, 0 bytes spill stores, 0 bytes spill loads
ptxas info    : Used 8 registers, used 1 barriers, 64 bytes smem
";
    let read: Vec<_> = resources(log, "sm_90")
        .into_iter()
        .map(|used| (used.kernel, used.registers, used.stack_bytes, used.spilled_bytes, used.shared_bytes))
        .collect();
    assert_eq!(read, [("first".into(), 8, 0, 0, 64), ("second".into(), 255, 40, 24, 0)]);
}

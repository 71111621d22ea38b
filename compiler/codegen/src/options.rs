//! What callers ask for, and what they get back.

/// What runs the kernels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Device {
    #[default]
    None,
    /// Kernels are compiled into the host's object.
    Cpu,
    Gpu(Vendor),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Vendor {
    #[default]
    Nvidia,
    Amd,
}

/// How hard to optimise host code. Device code is always fully optimised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Optimisation {
    None,
    /// Good scalar code, compiled quickly.
    #[default]
    Quick,
    /// Also unrolls and vectorises loops.
    Full,
}

/// What to produce besides the code. Each costs time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Emit {
    pub llvm_ir: bool,
    pub assembly: bool,
    /// The verdict of LLVM's verifier, which a development build always asks for.
    pub verification: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Listings {
    pub unoptimised_ir: Option<String>,
    pub optimised_ir: Option<String>,
    pub assembly: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct HostOptions {
    pub optimisation: Optimisation,
    /// An LLVM processor name such as `x86-64-v3`, or `native`. `None` is baseline x86-64.
    pub target_cpu: Option<String>,
    /// Emits DWARF line tables.
    pub debug_info: bool,
    /// Allows reassociation and approximations of real arithmetic.
    pub fast_math: bool,
    pub device: Device,
    /// The command line names C headers, so any foreign name may be a macro. Pass the same to [`foreign_shim`].
    pub command_line_headers: bool,
    pub emit: Emit,
}

#[derive(Clone, Debug)]
pub struct HostOutput {
    /// A position-independent ELF object that defines `steeple_program` and the exports.
    pub object: Vec<u8>,
    pub listings: Listings,
}

#[derive(Clone, Debug, Default)]
pub struct DeviceOptions<'a> {
    pub vendor: Vendor,
    /// Such as `sm_90` or `gfx942`.
    pub architecture: &'a str,
    /// The newest PTX ISA that the assembler accepts, as `10 * major + minor`. The PTX declares the oldest that serves.
    pub ptx_version_limit: Option<u32>,
    /// The bitcode of `libdevice.10.bc` or `ocml.bc`, parsed only if a kernel needs it. Codegen supplies the `oclc_*`
    /// switches itself.
    pub math_library: Option<&'a [u8]>,
    /// The bitcode of [`device_shim`](crate::device_shim), which is linked before optimisation.
    pub foreign_code: Option<&'a [u8]>,
    /// Emits line tables.
    pub debug_info: bool,
    /// Allows reassociation, approximations and flushing subnormals to zero.
    pub fast_math: bool,
    pub emit: Emit,
}

#[derive(Clone, Debug)]
pub struct DeviceOutput {
    /// For NVIDIA, PTX text with no final NUL. For AMD, a relocatable ELF object for `ld.lld -shared`.
    pub code: Vec<u8>,
    pub listings: Listings,
}

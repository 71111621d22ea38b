//! Turns lowered IR into machine code through LLVM. The only crate that knows LLVM; it touches no file or process.
//!
//! Each call has its own LLVM context, so the host and any number of devices may compile on separate threads at once.

use steeple_ir::Program;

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

/// The listings to produce besides the code. Each costs time.
#[derive(Clone, Copy, Debug, Default)]
pub struct Emit {
    pub llvm_ir: bool,
    pub assembly: bool,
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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// The options or the program ask for something that cannot be compiled.
    Unsupported(String),
    /// A kernel calls this math function, and `DeviceOptions::math_library` is absent.
    NeedsMathLibrary(String),
    /// A bug in the compiler.
    Internal(String),
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Error::Unsupported(message) => f.write_str(message),
            Error::NeedsMathLibrary(name) => write!(f, "a kernel calls '{name}', which needs the GPU's math library"),
            Error::Internal(message) => write!(f, "internal error in code generation: {message}"),
        }
    }
}

impl std::error::Error for Error {}

/// Compiles what the entry and the exports reach.
pub fn compile_host(_program: &Program, _options: &HostOptions) -> Result<HostOutput, Error> {
    Err(Error::Unsupported("host code generation is not available".into()))
}

/// Compiles the kernels that the host can launch, and what they reach.
pub fn compile_device(_program: &Program, _options: &DeviceOptions) -> Result<DeviceOutput, Error> {
    Err(Error::Unsupported("device code generation is not available".into()))
}

/// Whether the host can launch any kernel. If not, there is no need to compile for a device.
pub fn has_kernels(program: &Program) -> bool {
    program.functions.iter().any(|function| matches!(function.linkage, steeple_ir::Linkage::Kernel(_)))
}

/// C source that the host's object needs, if any: a plain symbol for each foreign name that may be a macro or an
/// inline function. The caller puts the `#include`s and the text of the `extern` blocks before it.
pub fn foreign_shim(_program: &Program, _command_line_headers: bool) -> Option<String> {
    None
}

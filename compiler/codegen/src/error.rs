//! Why a program could not be compiled.

pub(crate) type Result<T> = std::result::Result<T, Error>;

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

impl From<inkwell::builder::BuilderError> for Error {
    fn from(error: inkwell::builder::BuilderError) -> Self {
        Error::Internal(error.to_string())
    }
}

impl From<inkwell::values::InstructionValueError> for Error {
    fn from(error: inkwell::values::InstructionValueError) -> Self {
        Error::Internal(error.to_string())
    }
}

impl From<inkwell::support::LLVMString> for Error {
    fn from(message: inkwell::support::LLVMString) -> Self {
        Error::Internal(message.to_string())
    }
}

/// The IR breaks a rule that the earlier stages guarantee.
pub(crate) fn malformed<T>(what: impl Into<String>) -> Result<T> {
    Err(Error::Internal(what.into()))
}

//! Compiles small hand-built programs. Host code is linked with a stand-in runtime and run; device code is assembled.

mod build;
mod device;
mod foreign;
mod host;
mod tools;

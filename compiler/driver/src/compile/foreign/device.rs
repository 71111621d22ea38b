//! The user's `__device__` functions: finding them, and compiling them to bitcode for the kernels.

use std::collections::HashSet;
use std::fs;

use anyhow::Result;
use steeple_codegen::{Device, Vendor};
use steeple_ir::{Foreign, Linkage, Program};

use super::{Dialect, Headers, Inputs, Lowered, Session};
use crate::compile::device::Toolkit;
use crate::sdk::llvm;
use crate::target::Target;

/// Lets kernels call each extern procedure that the headers declare `__device__`.
pub fn mark_device_functions(session: &Session, inputs: &Inputs, target: &Target, program: &mut Program) {
    const ON_HOST: Linkage = Linkage::Foreign(Foreign::Function);
    let headers = Headers { session, inputs, target, program };
    let may_have_any = target.device != Device::None && program.uses_gpus && headers.exist();
    if may_have_any && program.functions.iter().any(|function| function.linkage == ON_HOST) {
        // Headers that cannot be read here fail again, with a better message, when they are compiled.
        let text = session.timed("find device functions", || headers.preprocessed()).unwrap_or_default();
        let names = device_functions(&text);
        for function in program.functions.iter_mut().filter(|it| it.linkage == ON_HOST && names.contains(&*it.name)) {
            function.linkage = Linkage::Foreign(Foreign::DeviceFunction);
        }
    }
}

/// The names that are followed by `(` in the declarations that have the qualifier, up to their bodies.
fn device_functions(preprocessed: &str) -> HashSet<&str> {
    let declarations = preprocessed.split("((device))").skip(1).filter_map(|rest| rest.split(['{', ';', '=']).next());
    let before_parentheses = declarations.flat_map(|declaration| declaration.rsplit('(').skip(1));
    before_parentheses
        .filter_map(|text| text.trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_').next())
        .collect()
}

impl Headers<'_> {
    fn preprocessed(&self) -> Result<String> {
        let scratch = self.session.scratch()?;
        let (source, output) =
            (scratch.write("qualifiers.c", self.followed_by("", "")?)?, scratch.join("qualifiers.i"));
        let vendor_macro = match self.target.vendor() {
            Some(Vendor::Nvidia) => "-D__CUDACC__",
            Some(Vendor::Amd) => "-D__HIPCC__",
            None => "-U__CUDACC__",
        };
        let flags = ["-E", "-P", "-w", "-DSTEEPLE_KEEP_QUALIFIERS", "-D__NV_NO_HOST_COMPILER_CHECK", vendor_macro]
            .map(String::from);
        let mut clang = self.compiler(&llvm::clang()?, Dialect::Cpp, "qualifiers", &flags)?;
        if let Some(Ok(Toolkit { cuda: Some(cuda), .. })) =
            self.target.vendor().map(|it| Toolkit::find(it, self.target))
        {
            let folders = cuda.development().into_iter().flat_map(|it| [Some(it.headers), it.cub]).flatten();
            clang.args(folders.flat_map(|folder| ["-idirafter".into(), folder]));
        }
        clang.arg(source).arg("-o").arg(&output);
        self.session.run(clang, "read the headers")?;
        Ok(String::from_utf8_lossy(&fs::read(output)?).into())
    }
}

/// `None` if no kernel calls C.
pub fn compile_for_device(session: &Session, lowered: &Lowered, architecture: &str) -> Result<Option<Vec<u8>>> {
    let headers = Headers::of(session, lowered);
    let Some(wrappers) = headers.exist().then(|| steeple_codegen::device_shim(&lowered.program)).flatten() else {
        return Ok(None);
    };
    let (name, text) = (format!("extern-{architecture}"), headers.followed_by("chpl__gpu_extern.cu", &wrappers)?);
    session.keep("chpl__gpu_extern.cu", text.as_bytes())?;
    let (source, bitcode) =
        (session.scratch()?.write(&format!("{name}.cu"), text)?, session.scratch()?.join(format!("{name}.bc")));
    let mut flags = Vec::from_iter(
        ["-c", "-emit-llvm", "-O2", "--offload-device-only", "--no-gpu-bundle-output"].map(String::from),
    );
    flags.push(format!("--offload-arch={architecture}"));
    // Relocatable code keeps functions that no kernel of its own calls. Ours state the version of AMD's code objects.
    flags.extend(["-fgpu-rdc", "-Xclang", "-mcode-object-version=none"].map(String::from));
    headers.in_first_dialect(headers.gpu_dialects(), |dialect| {
        let mut clang = headers.compiler(&llvm::clang()?, dialect, &name, &flags)?;
        clang.arg("-Wno-unused-command-line-argument").arg(&source).arg("-o").arg(&bitcode);
        session.timed(&format!("compile {name}.cu"), || session.run(clang, "compile the C functions that kernels call"))
    })?;
    Ok(Some(fs::read(bitcode)?))
}

//! Finding CUDA, ROCm and the machine's GPU. The toolkits here are stand-ins in each real layout.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::sandbox::{HELLO, KERNEL, MATH_KERNEL, Sandbox, run};

const LIBDEVICE: &str = "nvvm/libdevice/libdevice.10.bc";
const SEARCHED: &[&str] =
    &["CHPL_CUDA_PATH", "CHPL_ROCM_PATH", "CUDA_HOME", "CUDA_PATH", "ROCM_PATH", "CONDA_PREFIX", "VIRTUAL_ENV"];

/// Answers questions as that version does, and leaves assembling to the real one.
fn add_ptxas(sandbox: &Sandbox, root: &str, version: &str) -> PathBuf {
    let doctor = sandbox.steeple("doctor").stdout;
    let real = doctor.lines().find_map(|line| line.trim().strip_prefix("ptxas")).expect(&doctor).trim();
    let oldest = if version.starts_with("12") { "'sm_50','sm_60'" } else { "'sm_75'" };
    let script = format!(
        "#!/bin/sh
case $1 in
--version) echo 'Cuda compilation tools, release {version}, V{version}.1' ;;
--help) echo \"Allowed values for this option:  'compute_80',{oldest},'sm_80','sm_90','sm_90a'.\" ;;
*) exec '{real}' \"$@\" ;;
esac
"
    );
    sandbox.write(format!("{root}/bin/ptxas"), &script);
    sandbox.path(root)
}

fn add_headers(sandbox: &Sandbox, folder: &str, version: u32) {
    sandbox.write(format!("{folder}/cuda_runtime_api.h"), &format!("#define CUDART_VERSION  {version}\n"));
}

/// `steeple`, with no device chosen and none of this user's toolkits in sight.
fn bare(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.steeple_command(arguments);
    for name in SEARCHED.iter().chain(&["CHPL_GPU", "XDG_DATA_HOME"]) {
        command.env_remove(name);
    }
    command.env("HOME", sandbox.path("home")).env("PATH", sandbox.path("bin"));
    command
}

/// Puts a stand-in for the driver's management library, with one GPU or none, before any real one.
fn with_driver(sandbox: &Sandbox, command: &mut Command, gpus: u32, cuda_version: u32) {
    let source = format!(
        "#include <string.h>
int nvmlInit_v2(void) {{ return 0; }}
int nvmlSystemGetCudaDriverVersion(int *version) {{ *version = {cuda_version}; return 0; }}
int nvmlDeviceGetCount_v2(unsigned *count) {{ *count = {gpus}; return 0; }}
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **gpu) {{ *gpu = gpu; return 0; }}
int nvmlDeviceGetCudaComputeCapability(void *gpu, int *major, int *minor) {{ *major = 8; *minor = 0; return 0; }}
int nvmlDeviceGetName(void *gpu, char *name, unsigned size) {{ strncpy(name, \"Stand-in A100\", size); return 0; }}
"
    );
    sandbox.write("driver/nvml.c", &source);
    run(sandbox.command("gcc").args(["-shared", "-fPIC", "driver/nvml.c", "-o", "driver/libnvidia-ml.so.1"]))
        .succeeds();
    let others = env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
    let folders = [sandbox.path("driver")].into_iter().chain(env::split_paths(&others));
    command.env("LD_LIBRARY_PATH", env::join_paths(folders).unwrap());
}

#[test]
fn cuda_is_found_in_each_layout() {
    let site = "lib/python3.12/site-packages/nvidia";
    let (cu12, cu13) = (format!("sdk/{site}/cuda_nvcc"), format!("sdk/{site}/cu13"));
    let debian_libdevice = "lib/nvidia-cuda-toolkit/libdevice/libdevice.10.bc";
    // How it is pointed to, the root, libdevice, and the headers.
    for (variable, value, root, libdevice, headers) in [
        ("CHPL_CUDA_PATH", "sdk", "sdk", LIBDEVICE, "include"),
        ("CUDA_HOME", "sdk", "sdk", LIBDEVICE, "include"),
        ("PATH", "usr/bin", "usr", debian_libdevice, "include"),
        ("CONDA_PREFIX", "sdk", "sdk", LIBDEVICE, "targets/x86_64-linux/include"),
        ("VIRTUAL_ENV", "sdk", &cu12, LIBDEVICE, "../cuda_runtime/include"),
        ("VIRTUAL_ENV", "sdk", &cu13, LIBDEVICE, "include"),
        ("XDG_DATA_HOME", "data", "data/steeple/cuda", LIBDEVICE, "include"),
    ] {
        let sandbox = Sandbox::new();
        add_ptxas(&sandbox, root, "12.4");
        sandbox.write(format!("{root}/{libdevice}"), "");
        add_headers(&sandbox, &format!("{root}/{headers}"), 12040);
        let doctor = run(bare(&sandbox, "doctor").env(variable, sandbox.path(value))).says("(CUDA 12.4)");
        doctor.says(&format!("{root}/{libdevice}\n")).says(&format!("{root}/{headers}\n"));
    }
}

#[test]
fn links_are_followed_and_versions_are_not_mixed() {
    let sandbox = Sandbox::with(&[(&format!("new/{LIBDEVICE}"), ""), (LIBDEVICE, ""), ("bin/other", "")]);
    symlink(add_ptxas(&sandbox, "new", "13.0").join("bin/ptxas"), sandbox.path("bin/ptxas")).unwrap();
    add_headers(&sandbox, "include", 13000);
    add_headers(&sandbox, "new/include", 12040);
    run(&mut bare(&sandbox, "doctor")).says(&format!("new/{LIBDEVICE}")).says("headers       missing");
}

#[test]
fn a_wrong_override_is_an_error() {
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL)]);
    for (variable, architecture, tried) in
        [("CHPL_CUDA_PATH", "sm_90", "bin/ptxas"), ("CHPL_ROCM_PATH", "gfx90a", "amdgcn/bitcode/ocml.bc")]
    {
        let mut command = sandbox.steeple_command(&format!("a.chpl --gpu-arch={architecture}"));
        run(command.env(variable, "wrong")).fails().says(variable).says(&format!("wrong/{tried}")).says("fix:");
    }
}

#[test]
fn a_missing_libdevice_matters_only_to_kernels_that_need_it() {
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL), ("math.chpl", MATH_KERNEL)]);
    let root = add_ptxas(&sandbox, "sdk", "12.4");
    let compile = |file| run(bare(&sandbox, &format!("{file} --gpu-arch=sm_90")).env("CHPL_CUDA_PATH", &root));
    compile("a.chpl").succeeds();
    compile("math.chpl").fails().says("has no libdevice").says(&format!("sdk/{LIBDEVICE}")).says("fix:");
}

#[test]
fn a_missing_cub_is_named_with_a_way_to_do_without() {
    let sandbox = Sandbox::with(&[("a.chpl", "use GPU;\non here.gpus[0] { var A = [2, 1]; gpuSort(A); }\n")]);
    let root = add_ptxas(&sandbox, "sdk", "12.4");
    add_headers(&sandbox, "sdk/include", 12040);
    for part in ["bin/fatbinary", "lib/libcudart_static.a", "nvvm/libdevice/libdevice.10.bc"] {
        sandbox.write(format!("sdk/{part}"), "");
    }
    let compile = |flags| run(bare(&sandbox, &format!("a.chpl --gpu-arch=sm_90 {flags}")).env("CHPL_CUDA_PATH", &root));
    compile("").fails().says("has no cub/cub.cuh").says("-sgpuUseCub=false");
    compile("-sgpuUseCub=false").succeeds();
}

#[test]
fn an_unknown_architecture_gets_the_known_ones() {
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL)]);
    let root = add_ptxas(&sandbox, "sdk", "13.0");
    let compile = |name| run(bare(&sandbox, &format!("a.chpl --gpu-arch={name}")).env("CHPL_CUDA_PATH", &root)).fails();
    compile("sm_60").says("CUDA 13.0 does not know the architecture 'sm_60'").says("sm_75 sm_80").says("an older");
    compile("sm_120").says("a newer");
    sandbox.steeple("a.chpl --gpu-arch=gfx9999").fails().says("gfx9999");
}

#[test]
fn the_machines_gpu_is_the_default() {
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL)]);
    let root = add_ptxas(&sandbox, "sdk", "13.0");
    let on_machine = |arguments, cuda_version| {
        let mut command = bare(&sandbox, arguments);
        with_driver(&sandbox, &mut command, 1, cuda_version);
        run(command.env("CHPL_CUDA_PATH", &root))
    };
    on_machine("a.chpl", 13000).succeeds().omits("note");
    sandbox.steeple("inspect a").says("sm_80: cubin");
    on_machine("doctor", 13000).says("Stand-in A100 (sm_80)").says("supports CUDA up to 13.0");

    on_machine("a.chpl", 12020).fails().says("supports CUDA up to 12.2, too old for code from CUDA 13.0").says("fix:");
    on_machine("doctor", 12020).fails().says("too old");
    on_machine("a.chpl --gpu-arch=sm_90", 12020).succeeds();
}

#[test]
fn a_toolkit_that_suits_the_driver_is_preferred() {
    let sandbox = Sandbox::with(&[(&format!("new/{LIBDEVICE}"), ""), (&format!("old/{LIBDEVICE}"), "")]);
    let mut command = bare(&sandbox, "doctor");
    command.env("CUDA_HOME", add_ptxas(&sandbox, "new", "13.0")).env("CUDA_PATH", add_ptxas(&sandbox, "old", "12.4"));
    with_driver(&sandbox, &mut command, 1, 12020);
    run(&mut command).succeeds().says("old (CUDA 12.4)");
}

#[test]
fn without_a_gpu_the_device_is_cpu_unless_a_real_one_is_demanded() {
    if Path::new("/dev/kfd").exists() {
        return eprintln!("skipped: this machine's AMD GPU cannot be hidden");
    }
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL), ("a.good", "55\n"), ("hello.chpl", HELLO)]);
    let root = add_ptxas(&sandbox, "sdk", "13.0");
    let without_gpu = |arguments, root: &Path| {
        let mut command = bare(&sandbox, arguments);
        with_driver(&sandbox, &mut command, 0, 13000);
        run(command.env("CHPL_CUDA_PATH", root).env("CHPL_ROCM_PATH", "none"))
    };
    without_gpu("run a.chpl", &root).says("note: no GPU was found").says("--gpu-arch").prints("55\n");
    without_gpu("run hello.chpl", &root).succeeds().omits("note");
    without_gpu("test a.chpl", &root).succeeds();
    without_gpu("a.chpl --gpu=amd", &root).fails().says("--gpu-arch=gfx90a");

    without_gpu("a.chpl --locale-model=gpu", &root).succeeds();
    sandbox.steeple("inspect a").says("sm_75: cubin").says("sm_75: PTX");
    without_gpu("a.chpl --locale-model=gpu", "none".as_ref()).fails().says("needs CUDA or ROCm");
}

#[test]
fn rocm_is_found_in_each_layout() {
    for (variable, folder) in [
        ("CHPL_ROCM_PATH", "amdgcn/bitcode"),
        ("ROCM_PATH", "lib/llvm/lib/clang/19/lib/amdgcn/bitcode"),
        ("CONDA_PREFIX", "lib/amdgcn/bitcode"),
        ("CHPL_ROCM_PATH", "lib/x86_64-linux-gnu/amdgcn/bitcode"),
    ] {
        let library = format!("sdk [6]/{folder}/ocml.bc");
        let sandbox = Sandbox::with(&[(&library, "")]);
        run(bare(&sandbox, "doctor").env(variable, sandbox.path("sdk [6]"))).says(&library);
    }
    let sandbox = Sandbox::with(&[("sdk/amdgcn/bitcode/ocml.bc", ""), ("sdk/bin/hipcc", "#!/bin/sh\n")]);
    fs::create_dir(sandbox.path("bin")).unwrap();
    symlink(sandbox.path("sdk/bin/hipcc"), sandbox.path("bin/hipcc")).unwrap();
    run(&mut bare(&sandbox, "doctor")).says("sdk/amdgcn/bitcode/ocml.bc");
}

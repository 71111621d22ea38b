//! CUB's wrapper is compiled once, through a cache that survives parallel use and damage.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::sandbox::{KERNEL, Sandbox, run};

const PROGRESS: &str = "compiling CUB's";

fn calling(statements: &str) -> String {
    format!("use GPU;\nfor gpu in here.gpus do on gpu {{ var A: [1..9] real; {statements} }}\nwriteln(\"done\");\n")
}

fn steeple(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.steeple_command(arguments);
    command.env("XDG_CACHE_HOME", sandbox.outside("cache"));
    command
}

fn entries(sandbox: &Sandbox) -> Vec<PathBuf> {
    glob::glob(&sandbox.outside("cache/**/*.zst").to_string_lossy()).unwrap().flatten().collect()
}

#[test]
fn parallel_compiles_share_an_entry_and_a_damaged_one_is_rebuilt() {
    let sandbox = Sandbox::with(&[("a.chpl", &calling("gpuMinLocReduce(A);"))]);
    let start = |name| steeple(&sandbox, &format!("a.chpl --gpu-arch=sm_90 -o {name}")).stderr(Stdio::piped()).spawn();
    let compiles = ["a", "b", "c"].map(|name| start(name).unwrap()).map(|child| child.wait_with_output().unwrap());
    assert!(compiles.iter().all(|done| done.status.success()), "{compiles:?}");
    let said: String = compiles.iter().map(|done| String::from_utf8_lossy(&done.stderr)).collect();
    assert_eq!(said, format!("{PROGRESS} minloc of real64 for sm_90; later builds will reuse it\n"));
    sandbox.holds_only(&["a", "a.chpl", "b", "c"]);

    let [entry] = &entries(&sandbox)[..] else { panic!("{:?}", entries(&sandbox)) };
    let shown = entry.to_string_lossy();
    assert!(shown.contains("/steeple/cub/cuda-1") && shown.contains("/sm_90/minloc_real64-"), "{shown}");
    let mut bytes = fs::read(entry).unwrap();
    let middle = bytes.len() / 2;
    bytes[middle] ^= 1;
    fs::write(entry, bytes).unwrap();
    run(&mut steeple(&sandbox, "a.chpl --gpu-arch=sm_90")).succeeds().says(PROGRESS);
    run(&mut steeple(&sandbox, "a.chpl --gpu-arch=sm_90 --print-commands")).succeeds().omits(PROGRESS).omits("clang++");
}

#[test]
fn a_program_that_calls_cub_needs_only_the_c_library() {
    let sandbox = Sandbox::with(&[("a.chpl", &calling("gpuSumReduce(A); gpuMaxReduce(A); gpuScan(A); gpuSort(A);"))]);
    ["array", "vector", "cuda.h", "limits"].into_iter().for_each(|name| sandbox.write(name, "\x7fELF\0"));
    // A cache that cannot be written does not stop the build.
    sandbox.write("../cache", "");
    run(&mut steeple(&sandbox, "a.chpl --gpu-arch=sm_90")).succeeds().says("CUB's sort").says("CUB's scan");
    sandbox.needs_only_the_c_library("a");
    sandbox.execute("a").prints("done\n");
}

#[test]
fn other_builds_do_without_cub() {
    let sandbox = Sandbox::with(&[("a.chpl", &calling("gpuSumReduce(A);")), ("b.chpl", &format!("use GPU;{KERNEL}"))]);
    for arguments in
        ["b.chpl --gpu-arch=sm_90", "a.chpl --gpu-arch=gfx90a", "a.chpl --gpu-arch=sm_90 -sgpuUseCub=false"]
    {
        run(&mut steeple(&sandbox, &format!("{arguments} --print-commands"))).succeeds().omits("cudart");
    }
    assert!(!sandbox.outside("cache").exists());
}

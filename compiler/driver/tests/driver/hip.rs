//! The runtime's HIP back end, driven by compiled programs against a stand-in library.

use std::env;
use std::path::Path;

use crate::sandbox::{KERNEL, Ran, Sandbox, llvm_tool, run};

const MI250: &str = "gfx90a:sramecc+:xnack-";
const RADEON: &str = "gfx1100";

/// A sandbox that holds the stand-in, and the program as `a`, built for both GPUs.
fn build(program: &str, flags: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("a.chpl", program), ("lib/hip.c", include_str!("hip_stand_in.c"))]);
    let rocm = env::var_os("CHPL_ROCM_PATH").unwrap_or("/opt/rocm".into());
    let mut clang = sandbox.command(llvm_tool("clang"));
    clang.args(["-shared", "-fPIC", "-Werror", "-D__HIP_PLATFORM_AMD__", "lib/hip.c", "-o", "lib/libamdhip64.so.7"]);
    run(clang.arg("-isystem").arg(Path::new(&rocm).join("include"))).succeeds();
    sandbox.steeple(&format!("a.chpl --gpu-arch=gfx90a,gfx1100 {flags}")).succeeds();
    sandbox
}

fn run_on(sandbox: &Sandbox, gpus: &[&str], variables: &[(&str, &str)]) -> Ran {
    let mut program = sandbox.command(sandbox.path("a"));
    run(program.env("LD_LIBRARY_PATH", sandbox.path("lib")).env("GPUS", gpus.join(" ")).envs(variables.iter().copied()))
}

#[test]
fn each_gpu_gets_its_own_image_or_a_message_naming_both_sides() {
    let program = "for gpu in here.gpus do on gpu { var A: [1..9] int; }\non here.gpus[0] do writeln(\"done\");";
    let sandbox = build(program, "");
    run_on(&sandbox, &[RADEON, MI250], &[]).prints("done\n");
    // These are EF_AMDGPU_MACH_AMDGCN_GFX1100 and _GFX90A. The stand-in checks each kernel's size of wavefront.
    let log = sandbox.read("hip.log");
    assert!(log.contains("0 loads machine 0x41\n") && log.contains("1 loads machine 0x3f\n"), "{log}");

    run_on(&sandbox, &["gfx942:sramecc+:xnack-"], &[])
        .fails()
        .says("error: the GPU is gfx942, but this program was compiled for gfx90a, gfx1100")
        .says("--gpu-arch=gfx942");
    run_on(&sandbox, &[], &[]).fails().says("a.chpl:2: error:").says("HIP finds no GPU");
}

#[test]
fn hip_is_loaded_only_when_a_gpu_is_used() {
    let sandbox = build(&format!("writeln(1);\nconfig const useGpu = false;\nif useGpu then {KERNEL}"), "");
    run_on(&sandbox, &[MI250], &[]).prints("1\n");
    assert!(!sandbox.path("hip.log").exists());

    sandbox.write("old/empty.c", "");
    run(sandbox.command(llvm_tool("clang")).args(["-shared", "old/empty.c", "-o", "old/libamdhip64.so.7"])).succeeds();
    let mut program = sandbox.command(sandbox.path("a"));
    run(program.arg("--useGpu").env("LD_LIBRARY_PATH", sandbox.path("old"))).fails().says("install ROCm 6 or later");
}

#[test]
fn launches_match_the_metadata_of_their_kernels() {
    let program = "use GPU;
record Mixed { var flag: bool; var weight: real; var tag: int(16); }
class Box { var items: [1..4] int; }
proc depth(n: int): int do return if n < 2 then n else depth(n - 1) + depth(n - 2);
config const small: int(8) = 3, threads = 96;
const box = new Box(), boxes = [box.borrow()];
on here.gpus[0] {
  var A: [1..100, 1..70] real(32);
  const mixed = new Mixed(true, threads, small);
  forall (i, j) in A.domain with (ref A) do A[i, j] = (mixed.weight * mixed.tag + small * depth(i)): real(32);
  @gpu.blockSize(1024) foreach a in A { syncThreads(); a += gpuShuffleXor(a, 1); }
  @gpu.blockSize(threads) foreach a in A do a += boxes[small - 3].items[2];
  const total = + reduce A;
  @assertOnGpu foreach i in 1..2**33 do if i == threads then A[1, 1] = total;
}";
    let sandbox = build(program, "--savec kept");
    for (gpu, processor) in [(MI250, "gfx90a"), (RADEON, "gfx1100")] {
        run_on(&sandbox, &[gpu], &[]).prints("");
        let image = format!("kept/chpl__gpu_{processor}.hsaco");
        let notes = run(sandbox.command(llvm_tool("llvm-readelf")).args(["--notes", &image])).succeeds().stdout;
        let log = sandbox.read("hip.log");
        for launch in log.lines().filter_map(|line| line.strip_prefix("launch ")) {
            let [name, bytes, threads] = launch.split(' ').collect::<Vec<_>>()[..] else { panic!("{launch}") };
            let kernel = notes.split("\n  - ").find(|kernel| kernel.contains(&format!(" {name}.kd\n"))).expect(name);
            // The first argument is the block of parameters.
            let field = |key| kernel.split_once(key).unwrap().1.split_whitespace().next().unwrap();
            assert_eq!((field(".offset:"), field(".size:"), field(".value_kind:")), ("0", bytes, "by_value"), "{name}");
            assert!(threads.parse::<u32>().unwrap() <= field(".max_flat_workgroup_size:").parse().unwrap(), "{name}");
        }
        for expected in ["_line_10_", " 1024\n", " 96\n", "_line_13_", "_line_14_", "\nstack ", "\nregister\n"] {
            assert!(log.contains(expected), "no {expected:?} in:\n{log}");
        }
    }
}

#[test]
fn the_block_size_follows_from_the_kernels_resources() {
    let program = "config const threads = 512;\non here.gpus[0] {\n  var A: [1..999] int;
  @gpu.blockSize(threads) foreach a in A do a += 1;\n}";
    let sandbox = build(program, "");
    run_on(&sandbox, &[MI250], &[("CROWDED", "")])
        .fails()
        .says("a.chpl:4: error: this kernel's resources allow 64 threads in a block, not 512");
    assert!(sandbox.read("hip.log").ends_with(" 64\n"), "the declaration's kernel has blocks that fit");
}

#[test]
fn copies_of_every_shape_arrive() {
    let program = "var Host, Back: [1..4, 1..5, 1..6] int;
for (i, j, k) in Host.domain do Host[i, j, k] = 100 * i + 10 * j + k;
on here.gpus[0] var A: [Host.domain] int;
on here.gpus[1] var B, C: [Host.domain] int;
A = Host;
B[2..3, 2..4, 2..3] = A[1..2, 1..3, 5..6];
C = B;
Back[.., 2..5, ..] = C[.., 1..4, ..];
writeln(Back[2, 3..5, 2..3], \" \", + reduce Back);
A[1, 1, 1] = 7;
writeln(A[1, 1, 1..2], \" \", C[3, 4, 3]);";
    let sum: i32 = [115, 116, 125, 126, 135, 136].iter().map(|first| 2 * first + 100).sum();
    run_on(&build(program, ""), &[MI250, RADEON], &[]).prints(&format!("115 116\n125 126\n135 136 {sum}\n7 112 236\n"));
}

#[test]
fn a_halt_is_reported_whether_hip_aborts_or_returns_an_error() {
    let program =
        "writeln(\"before\");\nconfig const n = 5;\non here.gpus[0] { var A: [1..9] int; foreach a in A do a /= n; }";
    let checked = build(program, "");
    for trap in ["abort", "error"] {
        let ran = run_on(&checked, &[MI250], &[("TRAP", trap)]).fails().says("error: 42\n");
        assert_eq!(ran.stdout, "before\n41");
    }
    // With no check there is no log.
    let unchecked = build(program, "--no-checks");
    run_on(&unchecked, &[RADEON], &[("TRAP", "error")])
        .fails()
        .says("a.chpl:3: error: a GPU kernel trapped (hipErrorLaunchFailure)");
    assert!(!unchecked.read("hip.log").contains("global"));
    assert_eq!(run_on(&unchecked, &[RADEON], &[("TRAP", "abort")]).says("before\n").code, None);
}

#[test]
fn properties_peers_and_a_full_gpu() {
    let library = include_str!("../../../../stdlib/standard/GPU.chpl");
    let lines = library.lines().filter(|line| line.contains("return _attribute("));
    let names: Vec<_> = lines.map(|line| line.split([' ', ':']).nth(3).unwrap()).collect();
    let program = format!(
        "use GPU;
const (first, second) = (here.gpus[0], here.gpus[1]);
const it = deviceAttributes(second);
writeln(it.name, \" \", deviceAttributes(first).warpSize, \" \", [it.{}]);
writeln(canAccessPeer(first, second), \" \", canAccessPeer(second, first));
setPeerAccess(first, second, true);
setPeerAccess(first, second, false);
on second {{ var A: [1..100_000_000] int(8); }}",
        names.join(", it.")
    );
    let sandbox = build(&program, "");
    let values = names.iter().zip(1..).map(|(&name, place)| if name == "warpSize" { 32 } else { place }.to_string());
    run_on(&sandbox, &[MI250, RADEON], &[])
        .fails()
        .says(&format!("Stand-in 1 64 {}\ntrue false\n", Vec::from_iter(values).join(" ")))
        .says("a.chpl:8: error: out of memory on GPU 1: asked for 100000000 bytes with 67108864 bytes free");
    assert!(sandbox.read("hip.log").ends_with("0 may use 1\n0 may not use 1\ntrim to 0\n"));
}

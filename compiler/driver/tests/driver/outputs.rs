//! Each form of output appears where it was asked for, and shows what was built.

use std::fs;

use crate::sandbox::{HELLO, KERNEL, MATH_KERNEL, Sandbox, llvm_tool, run};

const X86_64: u16 = 62;
const CUDA: u16 = 190;
const AMDGPU: u16 = 224;

fn elf_machine(sandbox: &Sandbox, name: &str) -> u16 {
    let bytes = fs::read(sandbox.path(name)).unwrap();
    assert!(bytes.starts_with(b"\x7fELF"), "{name} is not an ELF file");
    u16::from_le_bytes([bytes[18], bytes[19]])
}

#[test]
fn device_only_writes_the_file_that_is_named() {
    let sandbox = Sandbox::with(&[("a.chpl", MATH_KERNEL)]);
    for (architecture, machine) in [("sm_90", CUDA), ("gfx90a", AMDGPU), ("gfx1030", AMDGPU)] {
        sandbox.steeple(&format!("a.chpl --gpu-arch={architecture} --gpu-device-only -o out")).succeeds();
        assert_eq!(elf_machine(&sandbox, "out"), machine);
    }
    sandbox.holds_only(&["a.chpl", "out"]);
}

#[test]
fn several_architectures_get_predictable_names() {
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL)]);
    sandbox.steeple("a.chpl --gpu-arch=sm_80,sm_90 --gpu-device-only --emit=asm -o k.ptx").succeeds();
    sandbox.steeple("a.chpl --gpu-arch=gfx90a,gfx942 --gpu-device-only").succeeds();
    sandbox.holds_only(&["a.chpl", "a.gfx90a.hsaco", "a.gfx942.hsaco", "k.sm_80.ptx", "k.sm_90.ptx"]);
    assert!(sandbox.read("k.sm_80.ptx").contains(".target sm_80"));
}

#[test]
fn device_only_never_succeeds_without_output() {
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL), ("b.chpl", HELLO)]);
    sandbox.steeple("a.chpl --gpu-device-only").fails().says("needs a real GPU");
    sandbox.steeple("b.chpl --gpu-device-only --gpu-arch=sm_90").fails().says("no kernels");
    sandbox.steeple("a.chpl --gpu-device-only --gpu-arch=sm_80,sm_90 -o -").fails().says("only one architecture");
    sandbox.holds_only(&["a.chpl", "b.chpl"]);
}

#[test]
fn emit_writes_each_form() {
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL)]);
    for (flags, mark) in [
        ("--emit=ir", "chpl_gpu_kernel_a_line_3"),
        ("--emit=llvm", "target triple = \"x86_64"),
        ("--emit=asm", "steeple_program:"),
        ("--emit=llvm --gpu-device-only", "target triple = \"nvptx64"),
        ("--emit=asm --gpu-device-only", ".entry chpl_gpu_kernel_a_line_3"),
    ] {
        sandbox.steeple(&format!("a.chpl --gpu-arch=sm_90 {flags} -o out")).succeeds();
        assert!(sandbox.read("out").contains(mark), "{flags}");
    }
    sandbox.steeple("a.chpl --emit=llvm -o -").succeeds().says("define ");
    sandbox.steeple("a.chpl --emit=obj").succeeds();
    assert_eq!(elf_machine(&sandbox, "a.o"), X86_64);
    sandbox.holds_only(&["a.chpl", "a.o", "out"]);
}

#[test]
fn an_inner_loop_loads_read_only_records_whole() {
    let source = "config const n = 9;
        on here.gpus[0] {
          const A = [i in 1..n] (i, i + 1);
          var B: [1..n] int;
          forall b in B do for a in A do b += a(0) * a(1);
          writeln(B);
        }";
    let sandbox = Sandbox::with(&[("a.chpl", source)]);
    for (flags, is_wide) in [("", true), ("--disable-optimization=wide-accesses", false)] {
        sandbox.steeple(&format!("a.chpl --gpu-arch=sm_90 --gpu-device-only --emit=asm {flags} -o out")).succeeds();
        assert_eq!(sandbox.read("out").contains("ld.global.nc.v2.b64"), is_wide, "{flags}");
    }
}

#[test]
fn commands_and_phases_are_shown() {
    let ran = Sandbox::with(&[("a.chpl", KERNEL)]).steeple("a.chpl --gpu-arch=sm_90 --print-commands --print-passes");
    ran.succeeds()
        .says("ptxas --gpu-name sm_90")
        .says("ld.lld -pie")
        .says("check :")
        .says("link :")
        .says("total time :");
}

#[test]
fn savec_keeps_every_stage_and_deletes_nothing() {
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL), ("kept/mine", "precious")]);
    sandbox.steeple("a.chpl --gpu-arch=sm_90 --savec kept").succeeds();
    let stages = "checked.ir commands.txt gpu.s gpu_module-nopt.ll gpu_module-opt.ll gpu_sm_90.cubin lowered.ir \
                  module-nopt.ll module-opt.ll module.o";
    let expected: Vec<_> = stages.split(' ').map(|name| format!("chpl__{name}")).chain(["mine".into()]).collect();
    assert_eq!(sandbox.list("kept"), expected);
    assert!(sandbox.read("kept/chpl__gpu.s").contains("chpl_gpu_kernel_a_line_3"));
    assert!(sandbox.read("kept/chpl__commands.txt").contains("ptxas"));
}

#[test]
fn inspect_lists_images_and_kernels() {
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL)]);
    let inspect = |flags: &str| {
        sandbox.steeple(&format!("a.chpl {flags}")).succeeds();
        sandbox.steeple("inspect a").succeeds().says("chpl_gpu_kernel_a_line_3")
    };
    let nvidia = inspect("--gpu-arch=sm_80,sm_90").says("sm_80: cubin").says("sm_90: cubin").says("sm_90: PTX");
    let amd = inspect("--gpu-arch=gfx90a,gfx1100").says("gfx90a: code object").says("gfx1100: code object");
    for row in [nvidia.stdout, amd.stdout].concat().lines().filter(|line| line.contains("chpl_gpu_kernel")) {
        let registers: u32 = row.split_whitespace().nth(1).unwrap().parse().unwrap();
        assert!((1..=256).contains(&registers), "{row}");
    }
    inspect("--gpu-arch=sm_90 --no-embed-ptx").omits("PTX");
    inspect("--gpu=cpu").says("cpu:");
    sandbox.steeple("inspect a.chpl").fails().says("not an ELF file");
    sandbox.steeple("inspect /bin/sh").fails().says("steeple did not build it");
}

#[test]
fn debug_info_names_chapel_lines_on_both_processors() {
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL)]);
    let lines = |file| run(sandbox.command(llvm_tool("llvm-dwarfdump")).args(["--debug-line", file])).succeeds();
    sandbox.steeple("a.chpl --gpu-arch=sm_90 -g --savec .").succeeds();
    lines("a").says("a.chpl");
    lines("chpl__gpu_sm_90.cubin").says("a.chpl");
    sandbox.steeple("a.chpl").succeeds();
    lines("a").omits("a.chpl");
}

#[test]
fn a_debug_build_keeps_each_loop_as_it_is_written() {
    let sandbox =
        Sandbox::with(&[("a.chpl", "on here.gpus[0] {\n  var A: [1..9] int;\n  A += 1;\n  writeln(+ reduce A);\n}")]);
    sandbox.steeple("a.chpl --debug").succeeds();
    sandbox.steeple("inspect a").says("_a_line_2_").says("_a_line_3_").says("_a_line_4_");
}

#[test]
fn gdb_stops_in_a_kernel_and_unwinds_to_the_code_that_waits_for_it() {
    let program = "on here.gpus[0] {\n  var A: [1..9] int;\n  foreach i in 1..9 do\n    A[i] = i;\n  writeln(A);\n}\n";
    let sandbox = Sandbox::with(&[("a.chpl", program)]);
    sandbox.steeple("a.chpl -g").succeeds();
    let mut gdb = sandbox.command("gdb");
    gdb.args(["-nx", "-batch", "-ex", "break a.chpl:4", "-ex", "run", "-ex", "backtrace", "a"]);
    run(gdb.env("CHPL_RT_NUM_THREADS_PER_LOCALE", "1"))
        .says("chpl_gpu_kernel_a_line_3_ () at a.chpl:4")
        .says("A[i] = i;")
        .says("in main ()");
}

#[test]
fn an_executable_needs_only_the_c_library() {
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL)]);
    sandbox.steeple("a.chpl --gpu-arch=sm_90").succeeds();
    sandbox.needs_only_the_c_library("a");
}

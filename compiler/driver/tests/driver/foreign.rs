//! Headers in C++ and CUDA, device functions, and what C is asked while checking.

use crate::sandbox::{KERNEL, Sandbox, run};

const CALLS_ANSWER: &str = "extern proc answer(): int(32);\nwriteln(answer());\n";

const CALLS_SCALED: &str = "extern proc scaled(x: real): real;
on here.gpus[0] {
  var A: [1..3] real;
  @assertOnGpu foreach i in 1..3 do A[i] = scaled(i);
  writeln(A);
}
";

fn assembly(sandbox: &Sandbox, arguments: &str) -> String {
    sandbox.steeple(&format!("{arguments} --gpu-device-only --emit=asm -o -")).succeeds().stdout
}

#[test]
fn a_header_may_be_cpp() {
    let header =
        "#include <string>\nextern \"C\" inline int answer() { return std::stoi(std::string(\"4\") + \"2\"); }\n";
    let sandbox = Sandbox::with(&[("a.chpl", CALLS_ANSWER), ("x.h", header), ("x.hpp", header)]);
    for (header, compiler) in [("x.h", ""), ("x.hpp", "gcc")] {
        run(sandbox.steeple_command(&format!("run a.chpl {header} --ccflags -std=c99")).env("CC", compiler))
            .prints("42\n");
    }
}

#[test]
fn an_error_in_a_header_is_told_in_its_own_dialect() {
    let sandbox =
        Sandbox::with(&[("a.chpl", CALLS_ANSWER), ("x.h", "#include <string>\nint answer() { return oops; }\n")]);
    sandbox.steeple("a.chpl x.h").fails().says("'oops'").omits("file not found");
}

#[test]
fn search_lists_and_flag_variables_add_up() {
    let header = "#include <base.h>\n#define answer() (BASE + ONE + TWO)\n";
    let sandbox =
        Sandbox::with(&[("a.chpl", CALLS_ANSWER), ("first/x.h", header), ("second/base.h", "#define BASE 39\n")]);
    run(sandbox.steeple_command("run a.chpl x.h -I first:second --ccflags -DTWO=2").env("CHPL_CC_FLAGS", "-DONE=1"))
        .prints("42\n");
}

#[test]
fn a_device_function_is_inlined_for_each_vendor() {
    let source = "__device__ double scaled(double x) { return x * 1024; }\n";
    let sandbox = Sandbox::with(&[("a.chpl", CALLS_SCALED), ("x.cu", source)]);
    sandbox.steeple("run a.chpl x.cu --gpu=cpu").prints("1024.0 2048.0 3072.0\n");
    for (architecture, call) in [("sm_90", "call"), ("gfx90a", "s_swappc")] {
        let text = assembly(&sandbox, &format!("a.chpl x.cu --gpu-arch={architecture}"));
        assert!(!text.contains("scaled") && !text.lines().any(|line| line.trim().starts_with(call)), "{text}");
    }
}

#[test]
fn a_device_function_may_use_cudas_own() {
    let source = "#include <cuda_runtime.h>
__device__ inline double scaled(double x) { return __shfl_xor_sync(7, erf(x), 0) + threadIdx.x; }
";
    let program = format!("require \"x.h\";\n{CALLS_SCALED}config const onHost = false;\nif onHost then scaled(1);\n");
    let sandbox = Sandbox::with(&[("a.chpl", &program), ("x.h", source)]);
    sandbox.steeple("a.chpl --gpu-arch=sm_90 --savec kept").succeeds();
    assert!(sandbox.read("kept/chpl__gpu.s").contains("shfl.sync.bfly"));
}

#[test]
fn the_host_cannot_call_what_only_the_gpu_has() {
    let source = "__device__ inline double scaled(double x) { return x * __nvvm_read_ptx_sreg_tid_x(); }\n";
    let program = "extern proc scaled(x: real): real;\nconst count = here.gpus.size;\nwriteln(scaled(1));\n";
    let sandbox = Sandbox::with(&[("a.chpl", program), ("x.cuh", source)]);
    sandbox.steeple("run a.chpl x.cuh --gpu-arch=sm_90").fails().says("'scaled', which exists only on the GPU");
}

#[test]
fn the_cuda_runtime_is_linked_statically() {
    let program = format!(
        "{KERNEL}extern proc cudaRuntimeGetVersion(ref version: int(32)): int(32);\nvar v: int(32);\ncudaRuntimeGetVersion(v);\n"
    );
    let sandbox = Sandbox::with(&[("a.chpl", &program)]);
    sandbox.steeple("a.chpl --gpu-arch=sm_90 -L /nowhere/lib64 -lcudart").succeeds();
    sandbox.needs_only_the_c_library("a");
}

#[test]
fn declarations_that_c_contradicts_are_errors() {
    let header =
        "typedef struct { int a; float b; } pair;\ntypedef struct __attribute__((packed)) { char c; int i; } tight;\n";
    for (program, message) in [
        ("extern record pair { var a: int; }\nvar p: pair;", "a.chpl:1: error: the field 'a' has 8 bytes here, but 4"),
        ("extern record pair { var c: int; }\nvar p: pair;", "no member named 'c'"),
        ("extern record tight { var i: int(32); }\nvar t: tight;", "are not supported yet"),
        ("extern type missing;\nvar m: missing;", "a.chpl:1: error: C does not describe 'missing'"),
        ("extern record pair { var b: real(32); }\nexport proc f(in p: pair) {}", "declare them, or pass it by 'ref'"),
        ("extern {\n  int f(void) { return oops; }\n}", "a.chpl:2:24: error: use of undeclared identifier 'oops'"),
        (
            "extern proc puts(s);\nvar s = \"a\";\nputs(s);",
            "a.chpl:3: error: an extern procedure cannot take a 'string'",
        ),
        ("use CTypes;\nproc f(x) {}\nc_ptrTo(f);", "a.chpl:3: error: C cannot call 'f'"),
    ] {
        let sandbox = Sandbox::with(&[("a.chpl", program), ("x.h", header)]);
        sandbox.steeple("a.chpl x.h --no-detailed-errors").fails().says(message);
    }
}

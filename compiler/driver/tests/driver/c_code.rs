//! C files, headers, objects and libraries, through clang and through gcc.

use crate::sandbox::{KERNEL, Sandbox, run};

/// An empty `CC` means clang.
const COMPILERS: [&str; 2] = ["", "gcc"];

const CALLS_ANSWER: &str = "extern proc answer(): int(32);\nwriteln(answer());\n";

#[test]
fn c_files_are_compiled_as_c_without_warnings() {
    let sandbox = Sandbox::with(&[
        ("a.chpl", CALLS_ANSWER),
        ("x.c", "#include <base.h>\nint answer(void) { int class = sizeof 'a'; return BASE + EXTRA + class; }\n"),
        ("include/base.h", "#define BASE 30\n"),
    ]);
    for compiler in COMPILERS.into_iter().chain(["g++"]) {
        let mut command = sandbox
            .steeple_command("run a.chpl x.c -g --fast -I include --ccflags -Werror --ccflags '-DEXTRA=\"(3 + 5)\"'");
        let ran = run(command.env("CC", compiler));
        assert_eq!(ran.stderr, "");
        ran.prints("42\n");
    }
}

#[test]
fn required_files_are_found_beside_their_module() {
    let module = "module M {
  require \"c/m.h\", \"c/m.c\", \"-lm\";
  extern const LIMIT: int(32);
  extern proc twice(x: int(32)): int(32);
  extern proc thrice(x: int(32)): int(32);
}";
    let sandbox = Sandbox::with(&[
        ("a.chpl", "use M;\nwriteln(twice(LIMIT), \" \", thrice(LIMIT));\n"),
        ("lib/M.chpl", module),
        ("lib/c/m.h", "#define LIMIT 7\nstatic inline int twice(int x) { return 2 * x; }\nint thrice(int x);\n"),
        ("lib/c/m.c", "#include \"m.h\"\nint thrice(int x) { return twice(x) + x; }\n"),
    ]);
    for compiler in COMPILERS {
        // The C file is named twice, and must be linked once.
        run(sandbox.steeple_command("run a.chpl -M lib lib/c/m.c").env("CC", compiler)).prints("14 21\n");
    }
}

#[test]
fn a_header_on_the_command_line_may_define_macros() {
    let sandbox = Sandbox::with(&[("a.chpl", CALLS_ANSWER), ("x.h", "#define answer() 42\n")]);
    sandbox.steeple("run a.chpl x.h").prints("42\n");
}

#[test]
fn a_missing_required_file_is_an_error_at_its_line() {
    let sandbox = Sandbox::with(&[("a.chpl", "\nrequire \"gone.c\";\n")]);
    sandbox
        .steeple("a.chpl --no-detailed-errors")
        .fails()
        .says("a.chpl:2: error: cannot find the required file 'gone.c'");
}

#[test]
fn objects_and_libraries_link() {
    let sandbox = Sandbox::with(&[("a.chpl", CALLS_ANSWER), ("lib/x.c", "int answer(void) { return 42; }\n")]);
    let script = "cd lib && gcc -c -fPIC x.c && ar rc libstatic.a x.o && gcc -shared x.o -o libshared.so";
    run(sandbox.command("sh").args(["-c", script])).succeeds();
    for flags in [
        "lib/x.o",
        "lib/libstatic.a",
        "lib/libshared.so",
        "-L lib -lstatic",
        "-Llib -l shared --ldflags '-Wl,-rpath,lib'",
    ] {
        sandbox.steeple(&format!("run a.chpl {flags}")).prints("42\n");
    }
    for compiler in COMPILERS {
        run(sandbox.steeple_command("run a.chpl --ldflags '-Llib -lstatic'").env("CC", compiler)).prints("42\n");
    }
    run(sandbox.steeple_command("run a.chpl -lstatic").env("CHPL_LIB_PATH", "lib")).prints("42\n");
}

#[test]
fn openmp_runs_its_threads_beside_kernels() {
    let threads = "#ifndef _OPENMP
#error OpenMP is off
#endif
#include <omp.h>
int answer(void) {
  int seen = 0;
#pragma omp parallel num_threads(3) reduction(| : seen)
  seen |= 1 << omp_get_thread_num();
  return seen;
}
";
    let sandbox = Sandbox::with(&[("a.chpl", &format!("{KERNEL}{CALLS_ANSWER}")), ("x.c", threads)]);
    for compiler in COMPILERS {
        run(sandbox.steeple_command("run a.chpl x.c --ccflags -fopenmp").env("CC", compiler)).prints("55\n7\n");
    }
}

#[test]
fn a_wrong_cc_is_an_error() {
    let sandbox = Sandbox::with(&[("a.chpl", ""), ("x.c", "")]);
    run(sandbox.steeple_command("a.chpl x.c").env("CC", "no-such-cc")).fails().says("CC is 'no-such-cc'");
}

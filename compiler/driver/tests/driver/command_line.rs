//! `chpl`'s flags and variables, and the two forms of messages.

use crate::sandbox::{HELLO, KERNEL, STEEPLE, Sandbox, run};

#[test]
fn configs_are_set_in_every_spelling() {
    let program = "config param p = 0, on_ = false;\nconfig const s = \"\", n = 0;\nwriteln(p, \" \", on_, \" \", s, \" \", n);\n";
    let sandbox = Sandbox::with(&[("a.chpl", program)]);
    sandbox.steeple("run -sp=1 -son_ -s 's=\"x=y\"' --set a.n=2 a.chpl").prints("1 true x=y 2\n");
}

#[test]
fn the_last_word_on_checks_wins() {
    let sandbox = Sandbox::with(&[(
        "a.chpl",
        "param on_ = __primitive(\"checks\", \"bounds\");\ncompilerWarning(on_: string);\n",
    )]);
    let checks = |flags: &str, fast: &str| {
        let mut command = sandbox.steeple_command(&format!("a.chpl --no-codegen --no-detailed-errors {flags}"));
        run(command.env("CHPL_FAST", fast)).succeeds().stderr.contains("true")
    };
    for on in ["", "--fast --checks", "--no-checks --bounds-checks", "--no-nil-checks", "--checks --fast --checks"] {
        assert!(checks(on, "0"), "{on}");
    }
    for off in ["--fast", "--checks --fast", "--bounds-checks --no-checks", "--no-bounds-checks"] {
        assert!(!checks(off, "0"), "{off}");
    }
    assert!(!checks("", "1") && checks("--checks", "1"));
    sandbox.holds_only(&["a.chpl"]);
}

#[test]
fn modules_are_searched_in_order() {
    let module = |name: &str, place: &str| {
        (format!("{place}/{name}.chpl"), format!("module {name} {{ const in{name} = \"{place}\"; }}"))
    };
    let sandbox = Sandbox::with(&[("src/main.chpl", "use A, B, C;\nwriteln(inA, \" \", inB, \" \", inC);\n")]);
    for (name, place) in [("A", "src"), ("A", "flag"), ("B", "flag"), ("B", "env"), ("C", "env"), ("C", ".")] {
        let (file, text) = module(name, place);
        sandbox.write(file, &text);
    }
    run(sandbox.steeple_command("src/main.chpl -M flag").env("CHPL_MODULE_PATH", ":env")).succeeds();
    sandbox.execute("main").prints("src flag env\n");
}

#[test]
fn the_executable_is_named_after_the_main_modules_file() {
    let sandbox =
        Sandbox::with(&[("lib.chpl", "module L {}"), ("app.v2.chpl", "module App { proc main() { writeln(1); } }")]);
    sandbox.steeple("lib.chpl app.v2.chpl").succeeds();
    sandbox.execute("app.v2").prints("1\n");
}

#[test]
fn a_link_named_chpl_serves_a_makefile() {
    let sandbox = Sandbox::with(&[("a.chpl", HELLO)]);
    std::os::unix::fs::symlink(STEEPLE, sandbox.outside("chpl")).unwrap();
    let flags = "--fast -O --specialize --no-ieee-float --vectorize --no-cache-remote --llvm-remarks=x --mllvm -x \
                 --tasks qthreads --instantiate-max=512 --no-privatization --ldflags -no-pie \
                 --detailed-errors --local --dynamic --target-cpu x86-64 -lm a.chpl -o first -o a";
    run(sandbox.command(sandbox.outside("chpl")).args(flags.split(' ')).env("CHPL_GPU", "")).succeeds();
    sandbox.execute("a").prints("hello\n");
}

#[test]
fn what_cannot_be_done_is_refused() {
    let sandbox = Sandbox::with(&[("a.chpl", HELLO), ("x.cpp", "")]);
    std::fs::write(sandbox.path("binary.chpl"), b"\n\xff").unwrap();
    for (arguments, cause) in [
        ("a.chpl --library", "--library is not supported"),
        ("a.chpl --static", "--static is not supported"),
        ("a.chpl --no-local", "--no-local is not supported"),
        ("a.chpl --comm=gasnet", "CHPL_COMM=gasnet is not supported"),
        ("a.chpl --no-such-flag", "--no-such-flag"),
        ("a.chpl --disable-optimization=inline,time-tilling", "a similar value exists: 'time-tiling'"),
        ("a.chpl --gpu-arch=volta", "not a GPU architecture"),
        ("a.chpl --gpu-arch=sm_90,gfx90a", "is an AMD architecture"),
        ("a.chpl --gpu=amd --gpu-arch=sm_90", "is an NVIDIA architecture"),
        ("a.chpl x.cpp", "is not C"),
        ("a.chpl missing.c", "cannot read 'missing.c'"),
        ("missing.chpl", "cannot read 'missing.chpl'"),
        ("binary.chpl", "not UTF-8 text, at line 2"),
        ("a.txt", "does not end in .chpl"),
    ] {
        sandbox.steeple(arguments).fails().says(cause);
    }
    sandbox.holds_only(&["a.chpl", "binary.chpl", "x.cpp"]);
}

#[test]
fn errors_show_their_source_unless_asked_not_to() {
    let sandbox = Sandbox::with(&[("a.chpl", "var x = 1;\ncompilerError(\"no\");\n")]);
    sandbox.steeple("a.chpl").fails().says("error: no").says("a.chpl:2:1").says("compilerError(\"no\");");
    assert_eq!(sandbox.steeple("a.chpl --no-detailed-errors").fails().stderr, "a.chpl:2: error: no\n");
}

#[test]
fn warnings_can_be_silenced() {
    let sandbox = Sandbox::with(&[("a.chpl", "compilerWarning(\"mind\");\n")]);
    sandbox.steeple("a.chpl --no-codegen").succeeds().says("warning: mind");
    sandbox.steeple("a.chpl --no-codegen --no-warnings").succeeds().omits("mind");
}

#[test]
fn the_flat_locale_model_has_no_gpus() {
    let sandbox = Sandbox::with(&[("a.chpl", "writeln(here.gpus.size);\n")]);
    run(sandbox.steeple_command("run a.chpl").env("CHPL_LOCALE_MODEL", "flat")).prints("0\n");
    sandbox.steeple("run a.chpl").prints("1\n");
}

#[test]
fn both_memory_strategies_are_accepted() {
    let sandbox = Sandbox::with(&[("a.chpl", &format!("use ChplConfig;\nwriteln(CHPL_GPU_MEM_STRATEGY);\n{KERNEL}"))]);
    let with = |strategy| run(sandbox.steeple_command("run a.chpl").env("CHPL_GPU_MEM_STRATEGY", strategy));
    with("unified_memory").prints("unified_memory\n55\n");
    with("managed").fails().says("array_on_device");
}

#[test]
fn the_gpu_report_has_both_lists_and_reasons() {
    let program = format!("{KERNEL}extern proc rand(): int(32);\non here.gpus[0] do\n  foreach 1..2 do rand();\n");
    let report = Sandbox::with(&[("a.chpl", &program)]).steeple("a.chpl --report-gpu --no-codegen").succeeds().stdout;
    let (ineligible, eligible) = report.split_once("\nGPU ELIGIBLE LOOPS:\n-------------------\n").expect(&report);
    assert!(ineligible.starts_with("GPU INELIGIBLE LOOPS:\n---------------------\na.chpl:8\n  "), "{report}");
    assert!(ineligible.contains("rand") && eligible.lines().any(|line| line == "a.chpl:3"), "{report}");
}

#[test]
fn completions_and_man_pages_know_the_flags() {
    let sandbox = Sandbox::new();
    sandbox.steeple("completions bash").succeeds().says("--gpu-arch").says("doctor");
    sandbox.steeple("manual man").succeeds();
    assert!(
        sandbox.read("man/steeple.1").contains(r"gpu\-arch") && sandbox.read("man/steeple-test.1").contains("pack")
    );
}

//! A compile leaves nothing behind, harms nothing, and is not swayed by the working directory.

use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::time::Duration;
use std::{env, fs, thread};

use crate::sandbox::{HELLO, KERNEL, Sandbox, run};

const EMPTY_C: (&str, &str) = ("x.c", "int unused;\n");

#[test]
fn a_success_leaves_only_the_executable() {
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL), EMPTY_C]);
    for target in ["--gpu=cpu", "--gpu-arch=sm_90", "--gpu-arch=gfx90a"] {
        sandbox.steeple(&format!("a.chpl x.c {target}")).succeeds();
        sandbox.holds_only(&["a", "a.chpl", "x.c"]);
    }
}

#[test]
fn run_leaves_nothing_and_passes_on_arguments_and_status() {
    let sandbox = Sandbox::with(&[("a.chpl", "config const n = 1;\nwriteln(n);\nexit(n);\n")]);
    let ran = sandbox.steeple("run a.chpl -- --n=7");
    assert_eq!((ran.code, ran.stdout.as_str()), (Some(7), "7\n"), "{}", ran.stderr);
    sandbox.holds_only(&["a.chpl"]);
}

#[test]
fn a_failure_at_any_stage_keeps_the_previous_executable() {
    let unlinkable = "extern proc noSuchSymbol();\nnoSuchSymbol();\n";
    let sandbox =
        Sandbox::with(&[("a.chpl", HELLO), ("b.chpl", "writeln(nope);"), ("c.chpl", unlinkable), ("x.c", "}")]);
    sandbox.steeple("a.chpl").succeeds();
    sandbox.steeple("b.chpl -o a").fails().says("nope");
    sandbox.steeple("a.chpl x.c").fails().says("cannot compile");
    sandbox.steeple("c.chpl -o a").fails().says("noSuchSymbol");
    sandbox.holds_only(&["a", "a.chpl", "b.chpl", "c.chpl", "x.c"]);
    sandbox.execute("a").prints("hello\n");
}

#[test]
fn a_tool_that_leaks_leaves_nothing() {
    let leaky = "#!/bin/sh\nmkdir \"$TMPDIR/leak\" && touch \"$TMPDIR/leak/file\" && exec gcc \"$@\"\n";
    let sandbox = Sandbox::with(&[("a.chpl", HELLO), EMPTY_C, ("../leaky", leaky)]);
    run(sandbox.steeple_command("a.chpl x.c").env("CC", sandbox.outside("leaky"))).succeeds();
    sandbox.holds_only(&["a", "a.chpl", "x.c"]);
}

#[test]
fn a_signal_ends_the_tools_and_leaves_nothing() {
    let stuck = "#!/bin/sh\ntouch \"$TMPDIR/leak\"\necho $$ > ../pid.new\nmv ../pid.new ../pid\nexec sleep 600\n";
    for (signal, arguments) in [(libc::SIGINT, "a.chpl x.c"), (libc::SIGTERM, "a.chpl x.c"), (libc::SIGTERM, "test .")]
    {
        let sandbox = Sandbox::with(&[("a.chpl", HELLO), ("a.compopts", "x.c"), EMPTY_C, ("../stuck", stuck)]);
        let mut command = sandbox.steeple_command(arguments);
        // SAFETY: `signal` is async-signal-safe. A shell's background jobs start with SIGINT ignored.
        unsafe { command.pre_exec(|| Ok(_ = libc::signal(libc::SIGINT, libc::SIG_DFL))) };
        let mut compiler = command.env("CC", sandbox.outside("stuck")).spawn().unwrap();
        while !sandbox.outside("pid").exists() {
            assert_eq!(compiler.try_wait().unwrap(), None, "it ended before it ran the tool");
            thread::sleep(Duration::from_millis(10));
        }
        // SAFETY: takes no pointers, and the process is our own child.
        unsafe { libc::kill(compiler.id() as i32, signal) };
        assert_eq!(compiler.wait().unwrap().signal(), Some(signal));
        sandbox.holds_only(&["a.chpl", "a.compopts", "x.c"]);
        let tool = fs::read_to_string(format!("/proc/{}/stat", sandbox.read("../pid").trim())).unwrap_or_default();
        assert!(tool.is_empty() || tool.contains(") Z "), "the tool still runs: {tool}");
    }
}

#[test]
fn no_output_overwrites_an_input() {
    let files = [("a.chpl", "use M;\nrequire \"x.c\";\n"), ("M.chpl", "module M {}\n"), EMPTY_C];
    let sandbox = Sandbox::with(&files);
    std::os::unix::fs::symlink("a.chpl", sandbox.path("link")).unwrap();
    for output in ["-o a.chpl", "-o ./M.chpl", "-o ../project/x.c", "-o link", "--emit=ir -o a.chpl"] {
        sandbox.steeple(&format!("a.chpl {output}")).fails().says("would overwrite the input");
    }
    sandbox.steeple("a.chpl --print-passes-file M.chpl").fails().says("would overwrite the input");
    files.iter().for_each(|(name, text)| assert_eq!(sandbox.read(name), *text));
}

#[test]
fn an_unwritable_output_is_named() {
    let sandbox = Sandbox::with(&[("a.chpl", HELLO), ("a/keep", "")]);
    sandbox.steeple("a.chpl").fails().says("cannot write 'a': Is a directory");
    sandbox.steeple("a.chpl -o missing/a").fails().says("cannot write 'missing/a': No such file");
    sandbox.holds_only(&["a", "a.chpl"]);
}

#[test]
fn the_working_directory_cannot_affect_a_build() {
    let program = format!("require \"stdio.h\", \"x.c\";\nextern const EOF: int(32);\nwriteln(EOF);\n{KERNEL}");
    let sandbox = Sandbox::with(&[("array.chpl", &program), ("x.c", "#include <stdio.h>\nint unused;\n")]);
    for name in ["array", "vector", "cuda.h", "stdio.h", "libc.a", "libc.so", "libm.so", "libgcc.a", "Scrt1.o"] {
        sandbox.write(name, "\x7fELF\0\x01 not what it seems");
    }
    for name in ["ptxas", "nvcc", "ld.lld", "clang", "gcc", "as"] {
        sandbox.write(name, "#!/bin/sh\necho the impostor ran; exit 1\n");
    }
    for (target, compiler) in [("--gpu-arch=sm_90", ""), ("--ldflags=-s", "gcc"), ("--gpu=cpu", "")] {
        let mut command = sandbox.steeple_command(&format!("array.chpl {target}"));
        command.env("PATH", format!(".::{}", env::var("PATH").unwrap())).env("CPATH", ":").env("LIBRARY_PATH", ":");
        run(command.env("CC", compiler)).succeeds();
    }
    sandbox.execute("array").prints("-1\n55\n");
}

#[test]
fn paths_may_hold_anything() {
    let folder = "-it's \"né\", 日本 $x";
    let program =
        format!("require \"./-h é.h\", \"./-c é.c\";\nextern proc seven(): int(32);\nwriteln(seven());\n{KERNEL}");
    let sandbox = Sandbox::new();
    sandbox.write(format!("{folder}/-a é.chpl"), &program);
    sandbox.write(format!("{folder}/-h é.h"), "int seven(void);\n");
    sandbox.write(format!("{folder}/-c é.c"), "int seven(void) { return 7; }\n");
    let scratch = sandbox.outside(folder);
    fs::create_dir(&scratch).unwrap();
    for target in ["--gpu-arch=sm_90 -g", "--gpu-arch=gfx90a", "--ldflags=-s"] {
        let mut command = sandbox.steeple_command(target);
        command.args([format!("--savec={folder}/kept"), "--".into(), format!("{folder}/-a é.chpl")]);
        run(command.env("TMPDIR", &scratch)).succeeds();
    }
    sandbox.execute("-a é").prints("7\n55\n");
    assert_eq!(sandbox.list(scratch), [""; 0]);
}

//! `steeple test`, its sidecar files, and packs.

use std::fs;

use crate::sandbox::{HELLO, KERNEL, Ran, Sandbox, llvm_tool, run};

const CONFIGURABLE: &str = "config param p = 0;\nconfig const n = 0;\nwriteln(p, \" \", n);\n";

#[track_caller]
fn counts(ran: Ran, last_line: &str) -> Ran {
    assert_eq!(ran.stdout.lines().last(), Some(last_line), "{}{}", ran.stdout, ran.stderr);
    if last_line.contains(" 0 failed") { ran.succeeds() } else { ran.fails() }
}

#[test]
fn differences_are_shown_and_counted() {
    let sandbox = Sandbox::with(&[
        ("t/right.chpl", HELLO),
        ("t/right.good", "hello\n"),
        ("t/wrong.chpl", HELLO),
        ("t/wrong.good", "goodbye\n"),
        ("t/deep/error.chpl", "\n\ncompilerError(\"no\");\n"),
        ("t/deep/error.good", "error.chpl:3: error: no\n"),
        ("t/orphan.chpl", HELLO),
        ("t/helper.chpl", ""),
        ("t/helper.notest", ""),
        ("t/lib/NOTEST", ""),
        ("t/lib/M.chpl", ""),
    ]);
    let before = sandbox.list("t");
    let ran = counts(sandbox.steeple("test t"), "2 passed, 2 failed, 0 skipped");
    ran.says("FAIL t/wrong.chpl").says("-goodbye\n+hello\n").says("cannot read t/orphan.good");
    sandbox.holds_only(&["t"]);
    assert_eq!(sandbox.list("t"), before);
    sandbox.steeple("test missing").fails().says("cannot read 'missing'");
    sandbox.steeple("test t/lib").fails().says("there is no test");
}

#[test]
fn sidecars_saved_on_windows_are_read_or_explained() {
    let sandbox =
        Sandbox::with(&[("a.chpl", CONFIGURABLE), ("a.execopts", "\u{feff}--n=2\r\n"), ("a.good", "0 2\r\n")]);
    counts(sandbox.steeple("test a.chpl"), "0 passed, 1 failed, 0 skipped").says("only in line endings");
}

#[test]
fn options_multiply_and_choose_their_good_files() {
    let sandbox = Sandbox::with(&[
        ("a.chpl", CONFIGURABLE),
        ("COMPOPTS", "-sp=1\n"),
        ("a.compopts", "# a comment\n--fast\n--no-checks\n"),
        ("a.execopts", " # a.zero.good\n--n=2\n'--n=3' # a.three.good\n"),
        ("a.zero.good", "1 0\n"),
        ("a.good", "wrong, since the next one fits better\n"),
        ("a.comm-none.good", "1 2\n"),
        ("a.three.good", "1 3\n"),
    ]);
    counts(sandbox.steeple("test a.chpl"), "6 passed, 0 failed, 0 skipped");
}

#[test]
fn compile_flags_are_passed_on_in_order() {
    let program = format!("use M;\n{CONFIGURABLE}writeln(__primitive(\"checks\", \"nil\"));\n");
    let sandbox = Sandbox::with(&[("t/a.chpl", &program), ("t/a.good", "4 5\ntrue\n"), ("lib/M.chpl", "module M {}")]);
    counts(sandbox.steeple("test -j1 -sp=4 --fast -M lib t --checks -s n=5"), "1 passed, 0 failed, 0 skipped");
}

#[test]
fn scripts_input_and_environment_reach_the_test() {
    let program = "extern proc show();\nshow();\nwriteln(\"hello\");\n";
    let show = r#"#include <stdio.h>
#include <stdlib.h>
void show(void) {
  FILE *made = fopen("made.txt", "a");
  fprintf(made, "%s %s %c\n", getenv("SHARED"), getenv("OWN"), getchar());
  fclose(made);
}
"#;
    let sandbox = Sandbox::with(&[
        ("t/a.chpl", program),
        ("t/show.txt", show),
        ("t/PRETEST", "#!/bin/sh\ncp show.txt show.step\n"),
        ("t/a.precomp", "#!/bin/sh\nmv show.step \"$1.c\"\n"),
        ("t/a.compopts", "a.c\n"),
        ("t/made.txt", "stale\n"),
        ("t/a.cleanfiles", "made.txt\n"),
        ("t/a.preexec", "#!/bin/sh\necho \"$CHPL_GPU\" >> made.txt\n"),
        ("t/EXECENV", "SHARED=1\nOWN=1\n"),
        ("t/a.execenv", "# a comment\nOWN=2\n"),
        ("t/a.stdin", "x"),
        ("t/a.catfiles", "made.txt\n"),
        ("t/PREDIFF", "#!/bin/sh\nsed -i s/hello/bye/ \"$2\"\n"),
        ("t/a.prediff", "#!/bin/sh\nsed -i \"s/bye/bye $1/\" \"$2\"\n"),
        ("t/a.good", "bye a\ncpu\n1 2 x\n"),
    ]);
    counts(sandbox.steeple("test t"), "1 passed, 0 failed, 0 skipped");
}

#[test]
fn conditions_skip_and_suppress() {
    // Each test's output is wrong unless its expected text is "hello".
    for (sidecars, good, last_line) in [
        (&[("t/a.skipif", "CHPL_COMM != none\nCHPL_GPU == cpu\n")][..], "", "0 passed, 0 failed, 1 skipped"),
        (&[("t/a.skipif", "CHPL_GPU >= pu\nCHPL_GPU <= nvidia\n")], "hello\n", "1 passed, 0 failed, 0 skipped"),
        (&[("SKIPIF", "#!/bin/sh\necho True\n")], "", "0 passed, 0 failed, 1 skipped"),
        (&[("t/a.skipif", "COMPOPTS <= --no-codegen\nnonsense\n")], "hello\n", "0 passed, 1 failed, 0 skipped"),
        (&[("t/a.suppressif", "CHPL_GPU == cpu\n")], "", "0 passed, 0 failed, 1 skipped"),
        (&[("t/a.suppressif", "CHPL_GPU == cpu\n")], "hello\n", "0 passed, 1 failed, 0 skipped"),
        (&[("t/a.future", "bug\n"), ("t/a.bad", "hello\n")], "", "0 passed, 0 failed, 1 skipped"),
        (&[("t/a.future", "bug\n"), ("t/a.bad", "other\n")], "", "0 passed, 1 failed, 0 skipped"),
        (&[("t/a.noexec", "")], "", "1 passed, 0 failed, 0 skipped"),
        (&[("t/a.numtrials", "3\n")], "hello\n", "3 passed, 0 failed, 0 skipped"),
        (&[("t/a.prediff", "not executable")], "hello\n", "0 passed, 1 failed, 0 skipped"),
    ] {
        let sandbox = Sandbox::with(&[&[("t/a.chpl", HELLO), ("t/a.good", good)], sidecars].concat());
        counts(sandbox.steeple("test ./t"), last_line);
    }
}

#[test]
fn a_hang_or_a_crash_fails_whatever_was_printed() {
    let sandbox = Sandbox::with(&[
        ("hang.chpl", "extern proc pause(): int(32);\npause();\n"),
        ("hang.timeout", "2\n"),
        ("hang.good", ""),
        ("crash.chpl", "extern proc abort();\nabort();\n"),
        ("crash.good", ""),
    ]);
    counts(sandbox.steeple("test ."), "0 passed, 2 failed, 0 skipped").says("timed out").says("SIGABRT");
}

#[test]
fn assembling_covers_the_tests_with_kernels() {
    let sandbox = Sandbox::with(&[("a.chpl", KERNEL), ("b.chpl", HELLO), ("c.chpl", "nope;"), ("c.good", "")]);
    counts(sandbox.steeple("test . --assemble-only --gpu-arch=gfx90a,gfx1100"), "1 passed, 1 failed, 1 skipped");
    sandbox.steeple("test . --assemble-only").fails().says("needs a real GPU");
}

#[test]
fn a_pack_runs_without_the_sources_or_the_compiler() {
    let sandbox = Sandbox::with(&[
        ("t/kernel.chpl", KERNEL),
        ("t/kernel.prediff", "#!/bin/sh\necho edited >> \"$2\"\n"),
        ("t/kernel.good", "55\nedited\n"),
        ("t/sub/a.chpl", CONFIGURABLE),
        ("t/sub/a.compopts", "-sp=1 # one.good\n-sp=2\n"),
        ("t/sub/one.good", "1 0\n"),
        ("t/sub/a.good", "wrong\n"),
        ("t/error.chpl", "compilerError(\"no\");\n"),
        ("t/error.good", "error.chpl:1: error: no\n"),
        ("t/skipped.chpl", ""),
        ("t/skipped.skipif", "CHPL_GPU == cpu\n"),
    ]);
    sandbox.steeple("test --pack suite t").succeeds();
    fs::remove_dir_all(sandbox.path("t")).unwrap();
    let replay = |arguments: &[&str]| run(sandbox.command(sandbox.path("suite")).args(arguments).env("PATH", ""));
    counts(replay(&[]), "3 passed, 1 failed, 1 skipped").says("FAIL t/sub/a.chpl (-sp=2)").says("-wrong\n+2 0\n");
    counts(replay(&["-j", "1", "t/kernel.chpl"]), "1 passed, 0 failed, 0 skipped");
    sandbox.holds_only(&["suite"]);
    run(sandbox.command(llvm_tool("llvm-readelf")).args(["--needed-libs", "suite"])).says("libc.so").omits("LLVM");
}

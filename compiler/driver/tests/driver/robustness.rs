//! Source text however it was saved, and programs that go past the limits of docs/limits.md.

use std::fs;

use crate::sandbox::{Ran, STEEPLE, Sandbox, run};

const PROGRAM: &str = "// naïve 日本\nif true {\n  writeln(\"é\", \"\"\"a\nb\"\"\");\n}\n";

#[test]
fn text_means_the_same_however_it_is_saved() {
    let saved = format!("\u{feff}{}", PROGRAM.trim_end().replace('\n', "\r\n").replace("  ", "\t"));
    Sandbox::with(&[("saved.chpl", &saved)]).steeple("run saved.chpl").prints("éa\nb\n");
}

#[test]
fn columns_count_characters() {
    let cases = [
        ("\u{feff}missing;", "a.chpl:1:1"),
        ("writeln(\"日本é\", missing);", "a.chpl:1:16"),
        ("var x = 1;\r\n\r\n\t\tx = missing;\r\n", "a.chpl:3:7"),
    ];
    for (text, place) in cases {
        Sandbox::with(&[("a.chpl", text)]).steeple("a.chpl").fails().says(&format!("{place}\n"));
    }
}

#[test]
fn other_encodings_are_named() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| Vec::from_iter(text.encode_utf16().flat_map(bytes));
    let marked = format!("\u{feff}{PROGRAM}");
    let cases = [
        (utf16(&marked, u16::to_le_bytes), "'a.chpl' is UTF-16 text; save it as UTF-8"),
        (utf16(&marked, u16::to_be_bytes), "is UTF-16 text"),
        (utf16("writeln(1);", u16::to_le_bytes), "is UTF-16 text"),
        (marked.chars().flat_map(|character| u32::from(character).to_le_bytes()).collect(), "is UTF-32 text"),
        (b"var x = 1;\n// caf\xe9\n".to_vec(), "'a.chpl' is not UTF-8 text, at line 2"),
        (b"// Greets.\rwriteln(1);\r".to_vec(), "ends its lines with CR alone"),
    ];
    for (bytes, message) in cases {
        let sandbox = Sandbox::new();
        fs::write(sandbox.path("a.chpl"), bytes).unwrap();
        sandbox.steeple("a.chpl").fails().says(message);
    }
}

/// With 3 GiB of address space, one of which is the stack, and a minute of processor time.
fn check_under_caps(text: &str) -> Ran {
    let sandbox = Sandbox::with(&[("a.chpl", text)]);
    let script = "ulimit -v 3145728 && ulimit -t 60 && exec \"$0\" --gpu=cpu --no-codegen --no-detailed-errors a.chpl";
    run(sandbox.command("sh").args(["-c", script, STEEPLE]))
}

#[test]
fn each_limit_gives_an_error() {
    let parentheses = format!("var x = {}1{};", "(".repeat(100_000), ")".repeat(100_000));
    let sum = format!("var x = 1{};", " + 1".repeat(100_000));
    let cases = [
        (&*parentheses, "nested more than 500 levels deep"),
        (&sum, "more than 10000 long"),
        ("proc f(x) { f((x,)); } f(b'x');", "nested more than 64 deep"),
        ("record Box { var inside; } proc f(x) { f(new Box(x)); } f(b'x');", "nested more than 64 deep"),
        ("proc f(param n) param do return f(n + 1); param x = f(0);", "nested more than 1024 deep"),
        ("record R { param n; var inner: R(n + 1); } var r: R(0);", "nested more than 1024 deep"),
        ("proc f(x) { f((x, x)); } f(1);", "more than 200000 parts"),
        ("var t: 65537*int;", "a tuple's size must be from 1 to 65536"),
        ("for param i in 1..max(int) { }", "at most 100000 iterations"),
        ("for param i in 1..99999 do for param j in 1..99999 { }", "at most 1000000 iterations in all"),
        ("proc f(param s) param do return f(s + s); param x = f('a');", "a param string may have at most"),
        ("var t: 65536*(65536*(65536*int));", "at most 200000 parts"),
        ("var D: domain(65536);", "rank may be at most 64"),
    ];
    for (text, message) in cases {
        check_under_caps(text).fails().says("a.chpl:1: error: ").says(message);
    }
}

//! The forms of statement and declaration.

use crate::{check, tree};

pub const SIMPLE: &str = r#"
    a = 1; a **= 2; a <=> b; s reduce= x;       ⟹ (= a 1) (**= a 2) (<=> a b) (reduce= s x)
    (a, _) = try f(); x.y &&= z;                ⟹ (= (tuple a _) (try (call f))) (&&= (. x y) z)
    ; { f(); } {1..3}.g(); [1, 2].h();          ⟹ ; {(call f)} (call (. (domain (.. 1 3)) g)) (call (. (array [2] 1 2) h))
    return; return 1; yield x; throw e;         ⟹ (return) (return 1) (yield x) (throw e)
    break; continue outer; delete a, b;         ⟹ (break) (continue outer) (delete a b)
    init this; this.complete(); init(1);        ⟹ init-this init-this (call init 1)
    require "a.h", "-lm";                       ⟹ (require "a.h" "-lm")
    T implements I; implements J(T, U);         ⟹ (implements I T) (implements J T U)"#;

pub const CONTROL: &str = "
    if c then a; else b;                                ⟹ (if c {a} {b})
    if a then if b then x; else y;                      ⟹ (if a {(if b {x} {y})})
    if a { x; } else if b then { y; } else { z; }       ⟹ (if a {x} {(if b {y} {z})})
    if const x = f() {} while var y = g() do y;         ⟹ (if (const x (call f)) {}) (while (var y (call g)) {y})
    do { a; } while b; do a; while b;                   ⟹ (do {a} b) (do {a} b)
    select x { when 1, 2 do a; when 3 {} otherwise b; } ⟹ (select x (when 1 2 {a}) (when 3 {}) {b})
    select x { otherwise do b; }                        ⟹ (select x {b})
    try f(); try! x = g();                              ⟹ (try {(call f)}) (try ! {(= x (call g))})
    try! {} catch e: E {} catch (e) {} catch {}         ⟹ (try ! block {} (catch e :E {}) (catch e {}) (catch {}))
    defer a; defer { b; } sync begin with (ref x) c;    ⟹ (defer {a}) (defer {b}) (sync {(begin (ref x) {c})})
    cobegin with (in x) { a; b; }                       ⟹ (cobegin (in x) {a b})
    serial {} serial c do a; local do a; local c {}     ⟹ (serial {}) (serial c {a}) (local {a}) (local c {})
    on here.gpus[0] { a; }                              ⟹ (on (index (. here gpus) 0) {a})
    manage a as const ref x, b as y, c do d;            ⟹ (manage (a constref x) (b y) (c) {d})";

pub const LOOPS: &str = "
    label outer for i in 1.. { a; }                 ⟹ (label outer (for i (.. 1 _) {a}))
    for param i in r do a; for 1..3 do a;           ⟹ (forparam i r {a}) (for (.. 1 3) {a})
    for x in [1, 2] { a; } foreach i in {r} {}      ⟹ (for x (array [2] 1 2) {a}) (foreach i (domain r) {})
    coforall zip(A, B) {}                           ⟹ (coforall (zip A B) {})
    [i in D] A[i] = i;                              ⟹ (bracket i D {(= (index A i) i)})
    [(i, j) in D with (ref A)] (a, b) = t;          ⟹ (bracket <i j> D (with (ref A)) {(= (tuple a b) t)})
    [a, b] { f(); }                                 ⟹ (bracket (domain a b) {(call f)})
    forall D with (+ reduce s, Op(t) reduce m) {}   ⟹ (forall D (with (reduce + s) (reduce (call Op t) m)) {})
    forall D with (const in a, const b, var c) {}   ⟹ (forall D (with (constin a) (const b) (private var c)) {})
    forall D with (const a: int, ref b = x) {}      ⟹ (forall D (with (private const a :int) (private ref b =x)) {})
    @gpu.blockSize(64) @assertOnGpu foreach D {}    ⟹ @(gpu.blockSize 64) @(assertOnGpu) (foreach D {})";

pub const DECLARATIONS: &str = r#"
    var a, b: int = 1, (c, (_, d)) = t;         ⟹ (var (a) (b :int =1) (<c <_ d>> =t))
    private config param n = 1; const ref r = x; ⟹ private (config param (n =1)) (constref (r =x))
    config type t = real, u; var A: [D] t = noinit; ⟹ (config type (t =real) (u)) (var (A :(bracket D -> t) =noinit))
    @assertOnGpu on gpu var A = B;              ⟹ @(assertOnGpu) ((on gpu) var (A =B))
    extern "c_x" const x: int; extern type t;   ⟹ (extern "c_x" const (x :int)) (extern type (t))
    pragma "a" @b pragma "c" record R {}        ⟹ @(b) (pragma a c) (record R {})
    class C: P, I { var x; forwarding var y; }  ⟹ (class C P I {(var (x)) (forwarding (var (y)))})
    record R { forwarding x only a as b; }      ⟹ (record R {(forwarding x (only a->b))})
    extern "union u" union U {}                 ⟹ (extern "union u" union U {})
    enum E { a = 1, @unstable b, }              ⟹ (enum E (a 1) (b))
    interface I(T) { proc f(x: T); }            ⟹ (interface I T {(proc f [(x :T)])})
    private prototype module M { module N {} }  ⟹ private (module prototype M {(module N {})})
    include private prototype module M;         ⟹ private (include prototype M)
    public use A.B as C, M as _;                ⟹ public (use (A B ->C) (M ->_))
    use A only x as y, +; use B only;           ⟹ (use (A (only x->y +))) (use (B (only)))
    use A except x, *; use B except *;          ⟹ (use (A (except x *))) (use (B (only)))
    import this.M as N, super.M.{a, b as c}, M.+; ⟹ (import (this M ->N) (super M (members a b->c)) (M +))
    extern { int f() { return '}'; } /* } */ } a; ⟹ (extern " int f() { return '}'; } /* } */ ") a"#;

pub const FUNCTIONS: &str = r#"
    proc f(in a, const ref b: t = 1, type t) {}     ⟹ (proc f [(in a) (constref b :t =1) (type t)] {})
    proc f(x: int..., y...?n, z: ?t ...2) {}        ⟹ (proc f [(x :int ...) (y ...(query n)) (z :(query t) ...2)] {})
    proc f((a, b): 2*int, pragma "p" out c) {}      ⟹ (proc f [(<a b> :(* 2 int)) (out c)] {})
    proc f(A: [D], B: [] [a, b]): [] {}             ⟹ (proc f [(A :(bracket D)) (B :(bracket (domain) -> (bracket (domain a b))))] :(bracket (domain)) {})
    proc f() const ref: owned throws where p {}     ⟹ (proc f [] constref :owned throws (where p) {})
    proc f(a) lifetime a < this, return a where p;  ⟹ (proc f [(a)] (where p))
    proc f(): proc(int): int { g; }                 ⟹ (proc f [] :(proc [(_ :int)] :int) {g})
    inline proc type T.size param do return 1;      ⟹ (inline proc type (of T) size param {(return 1)})
    override proc ref (T(int)).this(i) ref {}       ⟹ (override proc ref (of (call T int)) this [(i)] ref {})
    iter these() { yield 1; }                       ⟹ (iter these [] {(yield 1)})
    proc init=(o) {} proc R.init=(o) {}             ⟹ (proc init= [(o)] {}) (proc (of R) init= [(o)] {})
    operator :(x, type t); operator R.+(a);         ⟹ (operator : [(x) (type t)]) (operator (of R) + [(a)])
    operator <=>(); operator by(); operator =();    ⟹ (operator <=> []) (operator by []) (operator = [])
    private extern "c_f" proc f(); export proc g() {} ⟹ private (extern "c_f" proc f []) (export proc g [] {})"#;

#[test]
fn simple_statements() {
    check(SIMPLE, tree);
}

#[test]
fn control_flow() {
    check(CONTROL, tree);
}

#[test]
fn loops() {
    check(LOOPS, tree);
}

#[test]
fn declarations() {
    check(DECLARATIONS, tree);
}

#[test]
fn functions() {
    check(FUNCTIONS, tree);
}

#[test]
fn line_endings_and_a_byte_order_mark_change_nothing() {
    let source = "// one\nf(\"\"\"a\nb\"\"\", 'c\\\nd');\nextern {\n}\ng(); // two\n";
    let expected = r#"(call f "a\nb" "c\nd") (extern "\n") (call g)"#;
    let variants = [
        source.replace('\n', "\r\n"),
        format!("\u{feff}{source}"),
        source.replace(' ', "\t"),
        source.trim_end().into(),
    ];
    assert_eq!(tree(source), expected);
    for variant in variants {
        assert_eq!(tree(&variant), expected, "for {variant:?}");
    }
}

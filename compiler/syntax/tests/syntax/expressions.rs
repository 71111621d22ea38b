//! Literals, precedence and the forms of expression.

use steeple_syntax::ast::ExprKind;
use steeple_syntax::{FileId, parse_expression};

use crate::check;
use crate::dump::Dump;

fn expression(source: &str) -> String {
    let (expr, errors) = parse_expression(FileId(0), source);
    assert_eq!(errors, [], "in {source}");
    expr.dump()
}

#[test]
fn numbers() {
    let table = "
        (1_000, 0xfF, 0b101, 0O17, 007)     ⟹ (tuple 1000 255 5 15 7)
        18446744073709551615                ⟹ 18446744073709551615
        (1.5, .5, 1.e3, 1E-2, 1_0.2_5e+1)   ⟹ (tuple 1.5 0.5 1000.0 0.01 102.5)
        (0x1.8p3, 0x.8, 0x1.p-1, 0XAP1)     ⟹ (tuple 12.0 0.5 0.5 20.0)
        (0x1p-1074, 0x1.fffffffffffffp1023) ⟹ (tuple 5e-324 1.7976931348623157e308)
        0x1.00000000000008p0                ⟹ 1.0
        0x1.000000000000080000001p0         ⟹ 1.0000000000000002
        (2e308, 0x1p9999, 0x0p9999)         ⟹ (tuple inf inf 0.0)
        (2i, 1.5e1i, 0x10i, 0b11i)          ⟹ (tuple 2.0i 15.0i 16.0i 3.0i)
        (1..n, 1..2, 1.0..2.0, 0xe+1)       ⟹ (tuple (.. 1 n) (.. 1 2) (.. 1.0 2.0) (+ 14 1))
        (1.foo, 1.e, 1.5.type)              ⟹ (tuple (. 1 foo) (. 1 e) (. 1.5 type))";
    check(table, expression);
}

#[test]
fn strings_and_names() {
    let table = r#"
        ("a\tb\\\"", 'it\'s', "", "é")  ⟹ (tuple "a\tb\\\"" "it's" "" "é")
        "\x41\x9z\xc3\xa9\?"            ⟹ "A\tzé?"
        (b"\xff\a", c'hi', b'''\n''')   ⟹ (tuple b[255, 7] c[104, 105] b[92, 110])
        """a "b" \n"""                  ⟹ "a \"b\" \\n"
        "// /*"                         ⟹ "// /*"
        a /* x /* y */ z */ + b // c    ⟹ (+ a b)
        (lock$, _, nil, true, format)   ⟹ (tuple lock$ _ nil #true format)"#;
    check(table, expression);
}

#[test]
fn precedence() {
    let table = "
        a || b && c == d < e + f    ⟹ (|| a (&& b (== c (< d (+ e f)))))
        a + b | c ^ d & e << f * g  ⟹ (+ a (| b (^ c (& d (<< e (* f g))))))
        a * b >> c & d ^ e | f - g  ⟹ (- (| (^ (& (>> (* a b) c) d) e) f) g)
        a - b - c / d % e           ⟹ (- (- a b) (% (/ c d) e))
        a ** b ** c                 ⟹ (** a (** b c))
        -a ** 2                     ⟹ (- (** a 2))
        -a * b + c                  ⟹ (+ (- (* a b)) c)
        -a << b                     ⟹ (<< (- a) b)
        a / -b * c                  ⟹ (/ a (- (* b c)))
        2 ** -n                     ⟹ (** 2 (- n))
        ~a * !b ** c                ⟹ (* (~ a) (! (** b c)))
        -x: uint(8)                 ⟹ (- (: x (call uint 8)))
        a: real ** b: int: real     ⟹ (** (: a real) (: (: b int) real))
        x: 3*int                    ⟹ (* (: x 3) int)
        + reduce A * B              ⟹ (* (reduce + A) B)
        + reduce A: real ** 2       ⟹ (reduce + (** (: A real) 2))
        x - max scan A / n          ⟹ (- x (/ (scan max A) n))
        a + + reduce b              ⟹ (+ a (reduce + b))
        ! && reduce A               ⟹ (! (reduce && A))
        minloc reduce zip(A, D)     ⟹ (reduce minloc (zip A D))
        D dmapped new block(D)      ⟹ (dmapped D (new block D))
        new C(): P ** 2             ⟹ (** (: (new C) P) 2)
        (a + b) * c                 ⟹ (* (+ a b) c)";
    check(table, expression);
}

#[test]
fn ranges() {
    let table = "
        a+1..b-1 by 2 align 1 # 3   ⟹ (# (align (by (.. (+ a 1) (- b 1)) 2) 1) 3)
        0..#n+1 by -1               ⟹ (by (# (.. 0 _) (+ n 1)) (- 1))
        A[.., ..<n, ..-1, 1..]      ⟹ (index A (.. _ _) (..< _ n) (.. _ (- 1)) (.. 1 _))
        1..n == r                   ⟹ (== (.. 1 n) r)
        r by a || b                 ⟹ (by r (|| a b))
        0..<1 << n                  ⟹ (..< 0 (<< 1 n))
        1.. * reduce A              ⟹ (.. 1 (reduce * A))";
    check(table, expression);
}

#[test]
fn calls_classes_and_types() {
    let table = "
        x!.f(a, n=1)[i]!                ⟹ (unwrap (index (call (. (unwrap x) f) a n=1) i))
        !x! != y                        ⟹ (!= (! (unwrap x)) y)
        A.domain.type                   ⟹ (. (. A domain) type)
        f((...t), (a,), try! g())       ⟹ (call f (... t) (tuple a) (try ! (call g)))
        x: owned M.C(int)?              ⟹ (: x (? (owned (call (. M C) int))))
        (owned?, borrowed class, enum)  ⟹ (tuple (? owned) (borrowed class) enum)
        shared.adopt(x)                 ⟹ (call (. shared adopt) x)
        (range(?), C(?t), owned ?t)     ⟹ (tuple (call range (query)) (call C (query t)) (owned (query t)))
        (atomic int(8), sync C?, sync)  ⟹ (tuple (atomic (call int 8)) (sync (? C)) sync)
        sparse subdomain(D) dmapped m   ⟹ (dmapped (sparse (call subdomain D)) m)
        new owned M.C(1)?               ⟹ (new owned ? (. M C) 1)
        new C?(x=1)                     ⟹ (new ? C x=1)
        new C(int)(1).f()               ⟹ (call (. (new (call C int) 1) f))
        new shared (f())(1)             ⟹ (new shared (call f) 1)
        new f().type(1)                 ⟹ (new (. (call f) type) 1)
        T implements I(U) && b          ⟹ (&& (constraint I T U) b)";
    check(table, expression);
}

#[test]
fn brackets() {
    let table = "
        {1..n, 1..m,}               ⟹ (domain (.. 1 n) (.. 1 m))
        [1, 2,] - x                 ⟹ (- (array [2] 1 2) x)
        [1, 2].size                 ⟹ (. (array [2] 1 2) size)
        [1, 2, 3; 4, 5, 6]          ⟹ (array [2, 3] 1 2 3 4 5 6)
        [1; 2;; 3; 4;; 5; 6;]       ⟹ (array [3, 2, 1] 1 2 3 4 5 6)
        [1, 2;]                     ⟹ (array [1, 2] 1 2)
        [a => 1, b => 2,]           ⟹ (associative (a 1) (b 2))
        [1..n] real                 ⟹ (bracket (.. 1 n) -> real)
        [a, b][D] 3*int             ⟹ (bracket (domain a b) -> (bracket D -> (* 3 int)))
        [D] (int, real)             ⟹ (bracket D -> (tuple int real))
        ([] real, [])               ⟹ (tuple (bracket (domain) -> real) (bracket (domain)))
        ([?D] ?t, [?D])             ⟹ (tuple (bracket (query D) -> (query t)) (bracket (query D)))";
    check(table, expression);
}

#[test]
fn control_flow() {
    let table = "
        1 + if a then b else c + 2                  ⟹ (+ 1 (if a b (+ c 2)))
        if a then 1 else if b then 2 else 3         ⟹ (if a 1 (if b 2 3))
        + reduce [i in D] -i * 2 + 1                ⟹ (reduce + (bracket i D -> (+ (- (* i 2)) 1)))
        [i in D] if p then i                        ⟹ (bracket i D (filter p) -> i)
        [i in D] if p then i else 0                 ⟹ (bracket i D -> (if p i 0))
        [i in D] {1..i}                             ⟹ (bracket i D -> (domain (.. 1 i)))
        for (a, (_, b)) in zip(A, B) do a           ⟹ (for <a <_ b>> (zip A B) -> a)
        foreach 1..3 do 0                           ⟹ (foreach (.. 1 3) -> 0)
        forall i in D with (in x) do if p then x    ⟹ (forall i D (with (in x)) (filter p) -> x)
        let a = 1, b: real = 2 in a + b             ⟹ (let (var (a =1) (b :real =2)) (+ a b))
        proc(x: int, y) { return x; }               ⟹ (proc [(x :int) (y)] {(return x)})
        proc(x): int => x                           ⟹ (proc [(x)] :int {(return x)})
        proc(int, ref: real, n: C, int(8)) throws   ⟹ (proc [(_ :int) (ref _ :real) (n :C) (_ :(call int 8))] throws)
        proc((int, real), owned C)                  ⟹ (proc [(_ :(tuple int real)) (_ :(owned C))])";
    check(table, expression);
}

#[test]
fn a_span_covers_the_operands_and_their_parentheses() {
    let source = " (a + b) * f(c) ";
    let text = |span: steeple_syntax::Span| &source[span.start as usize..span.end as usize];
    let product = parse_expression(FileId(0), source).0;
    let ExprKind::Binary(_, left, right) = &product.kind else { panic!("{product:?}") };
    assert_eq!([product.span, left.span, right.span].map(text), ["(a + b) * f(c)", "a + b", "f(c)"]);
}

#[test]
fn an_expression_must_fill_its_text() {
    let table = "
        1 2 ⟹ expected the end of the expression, found '2'
        1 + ⟹ expected an expression, found the end of the file
            ⟹ expected an expression, found the end of the file";
    check(table, |source| {
        let (expr, errors) = parse_expression(FileId(0), source);
        assert_eq!((expr.kind, errors.len()), (ExprKind::Error, 1));
        errors[0].message.clone()
    });
}

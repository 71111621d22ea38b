//! Messages, and recovery that finds each error once.

use steeple_syntax::{FileId, parse};

use crate::{check, dump, messages};

#[test]
fn one_fault_gives_one_message() {
    let table = r#"
        f(); /* a /* b */ c         ⟹ 1: unterminated comment
        proc f() { g("abc); }       ⟹ 1: unterminated string literal
        var s = '''abc';            ⟹ 1: unterminated string literal
        extern { int f() { }        ⟹ 1: unterminated extern block
        var x = 1 ` 2;              ⟹ 1: unexpected character '`'
        var x = 18446744073709551616; ⟹ 1: integer literal '18446744073709551616' is too large for 64 bits
        f("\q");                    ⟹ 1: unknown escape '\q' in a string literal
        f("\xg");                   ⟹ 1: expected a hexadecimal digit after '\x'
        f("\xff");                  ⟹ 1: string literal is not valid UTF-8; a bytes literal, b"...", can hold any bytes
        var x = 1                   ⟹ 1: expected ';' after the declaration
        f() g();                    ⟹ 1: expected ';' after the statement, found 'g'
        if a then b else c;         ⟹ 1: expected ';' after the statement
        var in = 1;                 ⟹ 1: expected a name, found the keyword 'in'
        f(a b);                     ⟹ 1: expected ',' or ')', found 'b'
        var A = [1, 2; var b;       ⟹ 1: expected ',' or ']', found ';'
        var A = [1, 2; 3];          ⟹ 1: the rows of an array literal must all have the same shape
        var A = [1; 2;; 3];         ⟹ 1: the rows of an array literal must all have the same shape
        var x = if a then b;        ⟹ 1: expected 'else' in an 'if' expression, found ';'
        var x = new R;              ⟹ 1: expected '(' after the type in 'new', found ';'
        var z = zip(a, b);          ⟹ 1: 'zip' can only be what a loop, 'reduce' or 'scan' iterates over
        x == 1;                     ⟹ 1: this expression cannot be a statement; its value would be unused
        if x = 1 { a; } else { b; } ⟹ 1: a condition cannot assign; use '==' to compare
        if (x) a; else b;           ⟹ 1: expected 'then' or '{' after the condition, found 'a'
        for (i = 0; i < n; i++) { } ⟹ 1: expected ')' after the expression, found '='
        for a.b in D do f();        ⟹ 1: a loop index must be a name, or names in parentheses
        for i in D with (ref x) {}  ⟹ 1: a 'for' loop cannot have a 'with' clause
        forall D with (x) {}        ⟹ 1: expected a task intent, such as 'ref x' or '+ reduce x'
        forall D with (out x) {}    ⟹ 1: 'out' cannot be a task intent
        label a f();                ⟹ 1: only a loop can have a label
        select x { f(); when 1 {} } ⟹ 1: expected 'when' or 'otherwise', found 'f'
        proc f() return 1;          ⟹ 1: expected 'do' or '{' to begin the procedure's body, found the keyword 'return'
        proc +(a, b) {}             ⟹ 1: an operator must be declared with the keyword 'operator'
        proc f() inout {}           ⟹ 1: 'inout' cannot be the intent of a result
        record R { f(); }           ⟹ 1: a record can hold only fields, methods and types
        enum E {}                   ⟹ 1: expected an enum constant, found '}'
        use A, B only x;            ⟹ 1: a 'use' with 'only' or 'except' can name just one module
        use A except x as y;        ⟹ 1: a name in an 'except' list cannot be renamed
        private f();                ⟹ 1: expected a declaration, found 'f'
        proc f() { if a { b;        ⟹ 1: this '{' is never closed
        f(); } g();                 ⟹ 1: this '}' closes nothing
        else f();                   ⟹ 1: expected a statement, found the keyword 'else'"#;
    check(table, |source| messages(source).join(" | "));
}

#[test]
fn each_of_several_faults_is_reported_once() {
    let source = "\
        var a = 1
        proc f(x: int y: int) {
          var b = (1 + ;
          g(a, b;
          select b {
            when do h();
            when 2 { h(*); }
          }
        }
        record R {
          var c: = 2;
          proc m() { writeln(\"open); }
        }
        enum E { a b }
        forall i in {1..n do a[i] = 0;
        var d = ;";
    let expected = [
        "1: expected ';' after the declaration",
        "2: expected ',' or ')', found 'y'",
        "3: expected an expression, found ';'",
        "4: expected ',' or ')', found ';'",
        "6: expected an expression, found the keyword 'do'",
        "7: expected an expression, found '*'",
        "11: expected an expression, found '='",
        "12: unterminated string literal",
        "14: expected ',' or '}', found 'b'",
        "15: expected ',' or '}', found the keyword 'do'",
        "16: expected an expression, found ';'",
    ];
    assert_eq!(messages(source), expected);
}

#[test]
fn the_tree_keeps_what_parsed() {
    let (statements, errors) = parse(FileId(0), "a;\nproc f() { b; c + ; d; }\nvar x = 1\ne;");
    assert_eq!(errors.len(), 2);
    assert_eq!(dump::statements(&statements), "a (proc f [] {b ; d}) (var (x =1)) e");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let messages = messages(&"var;\n".repeat(1000));
    assert_eq!(messages[99..], ["100: expected a name, found ';'", "101: further syntax errors are not shown"]);
}

//! No input makes the parser panic, hang or overflow its stack.

use steeple_syntax::{FileId, MAX_NESTING, MAX_TREE_DEPTH, parse};

use crate::messages;
use crate::statements::{CONTROL, DECLARATIONS, FUNCTIONS, LOOPS, SIMPLE};

/// The stack that `parse` asks of its caller.
fn on_main_thread_stack(test: fn()) {
    std::thread::Builder::new().stack_size(8 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn nesting_is_limited() {
    on_main_thread_stack(|| {
        let forms = [
            ("x = ", "(", "1", ")", ";"),
            ("x = ", "f(", "1", ")", ";"),
            ("x = ", "[", "1", "]", ";"),
            ("x = ", "[i in D] if p then ", "1", "", ";"),
            ("x = ", "- ", "1", "", ";"),
            ("x = ", "2 ** ", "1", "", ";"),
            ("x = ", "new C(", "1", ")", ";"),
            ("x = ", "let y = ", "1", " in y", ";"),
            ("x = ", "proc(y: ", "int", ")", ";"),
            ("var ", "(", "x", ",)", " = t;"),
            ("", "{", "", "}", ""),
            ("", "if c then ", "f();", "", ""),
            ("", "for i in D do ", "f();", "", ""),
            ("", "select x { when 1 do ", "f();", "}", ""),
            ("", "proc f() {", "", "}", ""),
            ("", "record R {", "", "}", ""),
        ];
        for (before, open, middle, close, after) in forms {
            let source = |depth| format!("{before}{}{middle}{}{after}", open.repeat(depth), close.repeat(depth));
            assert_eq!(messages(&source(MAX_NESTING as usize - 5)), [""; 0], "for {open}");
            assert_eq!(messages(&source(1000)), ["1: code is nested more than 500 levels deep"], "for {open}");
        }
        assert_eq!(messages(&format!("x = {}", "(".repeat(100_000))), ["1: code is nested more than 500 levels deep"]);
    });
}

#[test]
fn chains_are_limited() {
    on_main_thread_stack(|| {
        let too_long = ["1: a chain of operations or branches is more than 10000 long"];
        let forms = [
            ("x = 1", " + 1", ";"),
            ("x", ".f", ";"),
            ("", "if c {} else ", "{}"),
            ("x = ", "if c then 1 else ", "0;"),
        ];
        for (before, link, after) in forms {
            let source = |length| format!("{before}{}{after}", link.repeat(length as usize));
            assert_eq!(messages(&source(MAX_TREE_DEPTH - 10)), [""; 0], "for {link}");
            assert_eq!(messages(&source(MAX_TREE_DEPTH + 1)), too_long, "for {link}");
        }
        let half = " + 1".repeat(6000);
        assert_eq!(messages(&format!("x = (1{half}){half};")), too_long);
        assert_eq!(messages(&format!("f(1{half}, 1{half}); x = 1{half};")), [""; 0]);
        assert_eq!(messages(&format!("x = [{}];", "1, ".repeat(20_000))), [""; 0]);
    });
}

/// Words, and single characters otherwise, so that mutations also break up strings, comments and operators.
fn pieces(source: &str) -> Vec<&str> {
    let words = source.split_inclusive(|character: char| !character.is_alphanumeric());
    words
        .flat_map(|word| <[_; 2]>::from(word.split_at(word.trim_end_matches(|c: char| !c.is_alphanumeric()).len())))
        .collect()
}

#[test]
fn mutated_programs_parse_or_give_errors_inside_the_text() {
    let tables = [SIMPLE, CONTROL, LOOPS, DECLARATIONS, FUNCTIONS];
    let cases = tables.iter().flat_map(|table| table.trim().lines());
    let programs: Vec<_> = cases.map(|case| pieces(case.split_once('⟹').unwrap().0.trim())).collect();
    let extras = ["é", "\\", "\"\"\"", "/*", "\n", "\r\n", "\0", "0x", "1.e", "new ", "let ", "=>", "?", "b'"];
    let pool: Vec<_> = programs.iter().flatten().copied().chain(extras.repeat(10)).collect();

    let mut state = 0x5eed_u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (state >> 33) as usize % limit
    };
    for _ in 0..10_000 {
        let mut mutant = [&programs[below(programs.len())][..], &programs[below(programs.len())]].concat();
        for _ in 0..=below(4) {
            let (place, other) = (below(mutant.len()), below(mutant.len()));
            match below(5) {
                0 => mutant[place] = "",
                1 => mutant[place] = pool[below(pool.len())],
                2 => mutant.insert(place, pool[below(pool.len())]),
                3 => mutant.swap(place, other),
                _ => mutant.truncate(place + 1),
            }
        }
        let source = mutant.concat();
        let (statements, errors) = parse(FileId(0), &source);
        let text = |span: steeple_syntax::Span| source.get(span.start as usize..span.end as usize);
        assert!(errors.iter().all(|error| error.span.and_then(text).is_some()), "for {source:?}");
        for statement in statements {
            let is_skipped =
                statement.kind == steeple_syntax::ast::StmtKind::Empty && text(statement.span) != Some(";");
            assert!(text(statement.span).is_some(), "for {source:?}");
            assert!(!is_skipped || !errors.is_empty(), "text was skipped with no error in {source:?}");
        }
    }
}

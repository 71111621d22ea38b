//! Tests of the parser, from source text to a dump of the tree or to messages.

mod dump;
mod errors;
mod expressions;
mod robustness;
mod statements;

use steeple_syntax::{FileId, SourceMap, parse};

/// The dump of a program that must have no errors.
fn tree(source: &str) -> String {
    let (statements, errors) = parse(FileId(0), source);
    assert_eq!(errors, [], "in {source}");
    dump::statements(&statements)
}

/// Each message as `LINE: TEXT`.
fn messages(source: &str) -> Vec<String> {
    let mut sources = SourceMap::default();
    let file = sources.add("test.chpl".into(), source.into(), false);
    let errors = parse(file, source).1;
    errors.iter().map(|error| format!("{}: {}", sources.line(error.span.unwrap()), error.message)).collect()
}

/// Runs a table with a case on each line, written `source ⟹ expected`.
fn check(table: &str, run: fn(&str) -> String) {
    for case in table.trim().lines() {
        let (source, expected) = case.split_once('⟹').unwrap();
        assert_eq!(run(source.trim()), expected.trim(), "for {}", source.trim());
    }
}

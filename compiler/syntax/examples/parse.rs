//! Checks the syntax of Chapel files: `cargo run -p steeple-syntax --example parse -- FILE...`

use std::process::ExitCode;

use steeple_syntax::{SourceMap, parse};

fn main() -> ExitCode {
    let mut sources = SourceMap::default();
    let (mut parsed, mut failed) = (0, 0);
    for path in std::env::args().skip(1) {
        let errors = errors_in(&mut sources, &path).unwrap_or_else(|error| vec![format!("{path}: error: {error}")]);
        errors.iter().for_each(|error| eprintln!("{error}"));
        *(if errors.is_empty() { &mut parsed } else { &mut failed }) += 1;
    }
    println!("{parsed} parsed, {failed} failed");
    ExitCode::from(u8::from(failed > 0))
}

fn errors_in(sources: &mut SourceMap, path: &str) -> std::io::Result<Vec<String>> {
    let file = sources.add(path.to_owned(), std::fs::read_to_string(path)?, false);
    let (_, diagnostics) = parse(file, &sources.file(file).text);
    let line = |span| sources.line(span);
    Ok(diagnostics
        .iter()
        .map(|error| format!("{path}:{}: error: {}", error.span.map_or(0, line), error.message))
        .collect())
}

//! Shows diagnostics: with their source, or as Chapel's one-line messages.

use std::fmt::{self, Write};
use std::io::{self, IsTerminal};
use std::sync::Mutex;

use anyhow::Result;
use codespan_reporting::diagnostic::{self as detailed, Label};
use codespan_reporting::files::SimpleFiles;
use codespan_reporting::term::termcolor::{ColorChoice, StandardStream};
use codespan_reporting::term::{self, Config};
use steeple_syntax::{Diagnostic, FileId, Severity, SourceFile, SourceMap, Span};

use crate::cli::Switches;

/// Of a longer instantiation chain, only this many calls at each end are shown.
const CHAIN_ENDS: usize = 4;

/// The compile failed, and the user has been told why.
#[derive(Debug)]
pub struct Reported;

impl fmt::Display for Reported {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("the program has errors")
    }
}

impl std::error::Error for Reported {}

/// The user's files without their text, for the panic hook, which cannot reach the `SourceMap`.
static LINES: Mutex<Vec<(FileId, String, Vec<u32>)>> = Mutex::new(Vec::new());

pub fn remember_lines(id: FileId, file: &SourceFile) {
    LINES.lock().expect("the panic hook ends the process").push((id, file.name.clone(), file.line_starts.clone()));
}

/// The line that this thread was working on.
pub fn whereabouts() -> Option<String> {
    let (span, files) = (steeple_syntax::whereabouts::latest()?, LINES.lock().ok()?);
    let (_, name, starts) = files.iter().find(|(id, ..)| *id == span.file)?;
    Some(format!("{name}:{}: ", starts.partition_point(|&start| start <= span.start)))
}

pub fn internal_error(place: Option<String>, message: &str) {
    eprintln!("{}internal error: {message}", place.unwrap_or_default());
    eprintln!(
        "note: this is a bug in steeple {}; please report it, with the program and the command line",
        env!("CARGO_PKG_VERSION")
    );
}

/// Prints the diagnostics, and fails if one is an error.
pub fn show(diagnostics: &[Diagnostic], sources: &SourceMap, switches: &Switches) -> Result<()> {
    let is_shown = |diagnostic: &&Diagnostic| diagnostic.severity != Severity::Warning || !switches.is_off("warnings");
    let shown: Vec<_> = diagnostics.iter().filter(is_shown).collect();
    if switches.is_off("detailed-errors") {
        shown.iter().for_each(|diagnostic| eprint!("{}", brief(diagnostic, sources)));
    } else if !shown.is_empty() {
        let mut files = SimpleFiles::new();
        for file in sources.files() {
            files.add(&file.name, &file.text);
        }
        let colour = if io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
        let mut stream = StandardStream::stderr(colour);
        for diagnostic in shown {
            term::emit_to_write_style(&mut stream, &Config::default(), &files, &in_detail(diagnostic, sources))?;
        }
    }
    if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(Reported.into());
    }
    Ok(())
}

fn place(span: Option<Span>, sources: &SourceMap) -> String {
    span.map(|span| format!("{}:{}: ", sources.file(span.file).name, sources.line(span))).unwrap_or_default()
}

fn brief(diagnostic: &Diagnostic, sources: &SourceMap) -> String {
    let severity = match diagnostic.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    };
    let mut text = format!("{}{severity}: {}\n", place(diagnostic.span, sources), diagnostic.message);
    for note in &diagnostic.notes {
        let _ = writeln!(text, "{}note: {}", place(note.span, sources), note.message);
    }
    text
}

fn in_detail(diagnostic: &Diagnostic, sources: &SourceMap) -> detailed::Diagnostic<usize> {
    let mut shown = match diagnostic.severity {
        Severity::Error => detailed::Diagnostic::error(),
        Severity::Warning => detailed::Diagnostic::warning(),
        Severity::Note => detailed::Diagnostic::note(),
    }
    .with_message(&diagnostic.message);
    let bytes = |span: Span| span.start as usize..span.end as usize;
    shown.labels.extend(diagnostic.span.map(|span| Label::primary(span.file.0 as usize, bytes(span))));
    for note in &diagnostic.notes {
        match note.span.filter(|&span| Some(span) != diagnostic.span) {
            Some(span) => {
                shown
                    .labels
                    .push(Label::secondary(span.file.0 as usize, bytes(span)).with_message(note.message.trim()));
            }
            None => shown.notes.push(format!("note: {}", note.message.trim())),
        }
    }
    let mut chain: Vec<_> = diagnostic.chain.iter().map(|call| place(call.span, sources) + &call.message).collect();
    if chain.len() > 2 * CHAIN_ENDS + 1 {
        let middle = CHAIN_ENDS..chain.len() - CHAIN_ENDS;
        chain.splice(middle.clone(), [format!("... and {} more calls", middle.len())]);
    }
    shown.notes.extend(chain);
    shown.notes.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
    shown
}

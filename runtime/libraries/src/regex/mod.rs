//! The compiled patterns of `regex`, which copies and tasks share.

mod syntax;

use std::ffi::c_char;
use std::sync::{Arc, OnceLock};

use regex_automata::meta::{Config, Regex};
use regex_automata::util::primitives::NonMaxUsize;
use regex_automata::{Anchored, Input};
use regex_syntax::hir::{Hir, Look};

use crate::{hand_over, slice};
use syntax::Options;

/// A pattern that would take more memory is refused.
const MOST_BYTES: usize = 16 << 20;

struct Pattern {
    source: Box<[u8]>,
    options: Options,
    regex: Regex,
    /// The same, held to the end of the text.
    to_end: OnceLock<Regex>,
}

fn build(hir: &Hir, options: &Options, most_bytes: Option<usize>) -> Result<Regex, String> {
    let config = Config::new().utf8_empty(options.unicode).nfa_size_limit(most_bytes);
    Regex::builder().configure(config).build_from_hir(hir).map_err(|_| "pattern too large".into())
}

impl Pattern {
    fn new(source: &[u8], options: Options) -> Result<Self, String> {
        let regex = build(&syntax::parse(source, &options)?, &options, Some(MOST_BYTES))?;
        Ok(Self { source: source.into(), options, regex, to_end: OnceLock::new() })
    }

    fn held_to_end(&self) -> &Regex {
        self.to_end.get_or_init(|| {
            syntax::parse(&self.source, &self.options)
                .and_then(|hir| build(&Hir::concat(vec![hir, Hir::look(Look::End)]), &self.options, None))
                .expect("it compiled before")
        })
    }
}

/// Returns null for a bad pattern, with a `mistake` for the caller to free.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_regex_compile(
    source: *const u8,
    size: usize,
    options: &Options,
    mistake: &mut *mut c_char,
) -> *const Pattern {
    match Pattern::new(unsafe { slice(source, size) }, *options) {
        Ok(pattern) => Arc::into_raw(Arc::new(pattern)),
        Err(message) => {
            *mistake = hand_over(message.replace('\0', r"\0"));
            std::ptr::null()
        }
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_regex_retain(pattern: *const Pattern) {
    unsafe { Arc::increment_strong_count(pattern) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_regex_release(pattern: *const Pattern) {
    unsafe { Arc::decrement_strong_count(pattern) }
}

#[unsafe(no_mangle)]
extern "C" fn steeple_regex_source(pattern: &Pattern, size: &mut usize) -> *const u8 {
    *size = pattern.source.len();
    pattern.source.as_ptr()
}

/// The whole match is group 0.
#[unsafe(no_mangle)]
extern "C" fn steeple_regex_group_count(pattern: &Pattern) -> usize {
    pattern.regex.captures_len()
}

/// Writes the start and end of the first `groups` groups to `bounds`, or -1 for those that matched nothing.
#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_regex_find(
    pattern: &Pattern,
    text: *const u8,
    size: usize,
    from: usize,
    at_start: bool,
    to_end: bool,
    bounds: *mut isize,
    groups: usize,
) -> bool {
    let anchored = if at_start { Anchored::Yes } else { Anchored::No };
    let input = Input::new(unsafe { slice(text, size) }).range(from..).anchored(anchored);
    let regex = if to_end { pattern.held_to_end() } else { &pattern.regex };
    let search = |slots: &mut [Option<NonMaxUsize>]| {
        let found = regex.search_slots(&input, slots).is_some();
        for (index, slot) in slots.iter().enumerate() {
            unsafe { bounds.add(index).write(slot.filter(|_| found).map_or(-1, |at| at.get() as isize)) };
        }
        found
    };
    if groups == 1 { search(&mut [None; 2]) } else { search(&mut vec![None; 2 * groups]) }
}

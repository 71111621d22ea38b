//! The parts of JSON that do not depend on a Chapel type: strings, and values that nobody wants.

use super::channel::Handle;
use super::failure::{BAD_FORMAT, Failure, Outcome, UNEXPECTED_END};
use super::reader::{Input, end_of_file, with_text};
use super::string::Text;
use serde::de::{DeserializeOwned, IgnoredAny};
use std::io;

/// Reads on without consuming.
struct Lookahead<'a> {
    input: &'a mut Input,
    at: usize,
}

impl io::Read for Lookahead<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let next = self.input.peek(self.at).map_err(|failure| io::Error::from_raw_os_error(failure.code))?;
        let (Some(byte), Some(first)) = (next, into.first_mut()) else { return Ok(0) };
        (*first, self.at) = (byte, self.at + 1);
        Ok(1)
    }
}

fn parse<T: DeserializeOwned>(input: &mut Input) -> Outcome<T> {
    let details = {
        let offset = input.offset();
        move |error| format!("in the JSON at offset {offset}: {error}")
    };
    let mut values = serde_json::Deserializer::from_reader(Lookahead { input, at: 0 }).into_iter();
    let value = values.next().ok_or_else(end_of_file)?.map_err(|error| match error {
        _ if error.is_io() => Failure::system(error.into(), "while reading JSON"),
        _ if error.is_eof() => Failure::new(UNEXPECTED_END, details(error)),
        _ => Failure::new(BAD_FORMAT, details(error)),
    })?;
    let end = values.byte_offset();
    input.consume(end);
    Ok(value)
}

#[unsafe(no_mangle)]
extern "C" fn steeple_json_read_string(handle: Handle, into: &mut Text) -> i32 {
    with_text(handle, |input| parse(input).map(|text: String| *into = Text::new(text.as_bytes(), true)))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_json_skip_value(handle: Handle) -> i32 {
    with_text(handle, |input| parse::<IgnoredAny>(input).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_json_quote(text: &Text, into: &mut Text) {
    let quoted = serde_json::Value::from(String::from_utf8_lossy(text.as_bytes())).to_string();
    *into = Text::new(quoted.as_bytes(), true);
}

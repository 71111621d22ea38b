//! Reads values and literals. Each looks ahead and consumes nothing unless it succeeds.

use super::channel::Handle;
use super::conversion::{Conversion, Format, Kind};
use super::failure::{BAD_FORMAT, Failure, Outcome, UNEXPECTED_END};
use super::number::{self, Number, Scalar};
use super::reader::{Input, checked_text, end_of_file, with_input, with_input_as, with_text};
use super::string::{Text, codepoint, slice, starts_character};

/// Something found in the input, and where it ends.
type Found<T> = Outcome<Option<(T, usize)>>;

fn is_space(byte: u8) -> bool {
    byte.is_ascii_whitespace() || byte == 0x0b
}

impl Input {
    #[inline]
    fn skip(&mut self, mut at: usize, wanted: impl Fn(u8) -> bool) -> Outcome<usize> {
        while self.peek(at)?.is_some_and(&wanted) {
            at += self.ahead()[at..].iter().take_while(|&&byte| wanted(byte)).count();
        }
        Ok(at)
    }

    #[inline]
    fn skip_one(&mut self, at: usize, choices: &[u8]) -> Outcome<usize> {
        Ok(at + usize::from(self.peek(at)?.is_some_and(|byte| choices.contains(&byte))))
    }

    /// Where `text` ends, if it is at `at`.
    fn after(&mut self, at: usize, text: &[u8], ignore_case: bool) -> Outcome<Option<usize>> {
        for (index, wanted) in text.iter().enumerate() {
            let matches = |byte: u8| byte == *wanted || ignore_case && byte.eq_ignore_ascii_case(wanted);
            if !self.peek(at + index)?.is_some_and(matches) {
                return Ok(None);
            }
        }
        Ok(Some(at + text.len()))
    }

    /// The failure to find `expected` at `at`.
    fn missing<T>(&mut self, at: usize, expected: &str) -> Outcome<T> {
        self.peek(at)?.ok_or_else(end_of_file)?;
        let line = self.ahead()[at..].iter().take(20).take_while(|&&byte| byte != b'\n').count();
        let found = String::from_utf8_lossy(&self.ahead()[at..at + line.max(1)]);
        Err(Failure::new(
            BAD_FORMAT,
            format!("expected {expected} but found {found:?} at offset {}", self.offset() + at as u64),
        ))
    }

    fn accept(&mut self, at: usize, end: Option<usize>, expected: impl FnOnce() -> String) -> Outcome {
        match end {
            Some(end) => self.consume(end),
            None => return self.missing(at, &expected()),
        }
        Ok(())
    }

    fn literal(&mut self, text: &[u8], skip_space: bool) -> Outcome {
        let (at, text) = if skip_space { (self.skip(0, is_space)?, text.trim_ascii_start()) } else { (0, text) };
        let end = self.after(at, text, false)?;
        self.accept(at, end, || format!("{:?}", String::from_utf8_lossy(text)))
    }

    /// Passes a newline and the blanks before it, or else whatever is before it.
    fn newline(&mut self, only_blanks: bool) -> Outcome {
        let at = self.skip(0, |byte| byte != b'\n' && (is_space(byte) || !only_blanks))?;
        let end = self.after(at, b"\n", false)?.or((!only_blanks).then_some(at));
        self.accept(at, end, || "a newline".into())
    }

    /// A newline in a format also matches the end of a file whose last line lacks one.
    fn line_end(&mut self) -> Outcome {
        let at = self.skip(0, |byte| byte != b'\n' && is_space(byte))?;
        let has_read = self.statements.last().is_some_and(|statement| statement.start < self.offset());
        if has_read && self.peek(at)?.is_none() {
            self.consume(at);
            return Ok(());
        }
        self.newline(true)
    }

    /// Matches the text between conversions, where a run of blanks stands for any white space.
    fn pattern(&mut self, text: &[u8]) -> Outcome {
        let class = |byte: u8| (byte != b'\n').then(|| is_space(byte));
        for run in text.chunk_by(|&a, &b| a != b'\n' && class(a) == class(b)) {
            match class(run[0]) {
                None => self.line_end()?,
                Some(false) => self.literal(run, false)?,
                Some(true) => {
                    let end = self.skip(0, is_space)?;
                    self.accept(0, (end > 0).then_some(end), || "white space".into())?
                }
            }
        }
        Ok(())
    }

    /// Runs `action` on the innermost statement's format, if it has one.
    #[inline]
    fn with_format<T>(&mut self, action: impl FnOnce(&mut Self, &mut Format) -> Outcome<T>) -> Outcome<Option<T>> {
        let Some(mut format) = self.statements.last_mut().and_then(|last| last.format.take()) else { return Ok(None) };
        let outcome = action(self, &mut format);
        self.statements.last_mut().expect("it held the format").format = Some(format);
        outcome.map(Some)
    }

    /// The conversion of the next argument, which is used up if `take`.
    #[inline]
    fn conversion(&mut self, take: bool) -> Outcome<Conversion> {
        let next = |input: &mut Self, format: &mut Format| {
            let conversion = *format.next(|text| input.pattern(text))?;
            if conversion.has_star() {
                return Err(Failure::invalid("a '*' in a conversion needs an integer or a quote"));
            }
            format.pending.take_if(|_| take);
            Ok(conversion)
        };
        self.with_format(next).map(Option::unwrap_or_default)
    }

    /// Gives `value` to the next conversion if that waits for a `*`, and says whether it did.
    fn fill_star(&mut self, value: i64) -> Outcome<bool> {
        let offer = |input: &mut Self, format: &mut Format| {
            let conversion = format.next(|text| input.pattern(text))?;
            if conversion.has_star() { conversion.fill_star(value.into()).map(|()| true) } else { Ok(false) }
        };
        self.with_format(offer).map(Option::unwrap_or_default)
    }

    #[inline]
    fn integer(&mut self, at: usize, radix: Option<u32>) -> Found<i128> {
        // Anything but the end of the buffer, or the letter of a base, shows that the number is over.
        if let (None | Some(10), Some((value, size))) = (radix, number::plain_integer(&self.ahead()[at..]))
            && self.ahead().get(at + size).is_some_and(|next| !next.is_ascii_alphabetic())
        {
            return Ok(Some((value.into(), at + size)));
        }
        let negative = self.peek(at)? == Some(b'-');
        let mut start = self.skip_one(at, b"+-")?;
        let mut radix_here = radix.unwrap_or(10);
        if self.peek(start)? == Some(b'0')
            && let Some(announced) = self.peek(start + 1)?.and_then(number::prefix_radix)
            && radix.is_none_or(|radix| radix == announced)
            && self.peek(start + 2)?.is_some_and(|byte| char::from(byte).is_digit(announced))
        {
            (start, radix_here) = (start + 2, announced);
        }
        let end = self.skip(start, |byte| char::from(byte).is_digit(radix_here))?;
        let push = |size: u64, &digit| {
            size.checked_mul(radix_here.into())?.checked_add(char::from(digit).to_digit(radix_here)?.into())
        };
        let size = self.ahead()[start..end].iter().try_fold(0, push).filter(|_| end > start).map(i128::from);
        Ok(size.map(|size| (if negative { -size } else { size }, end)))
    }

    fn real_end(&mut self, at: usize) -> Outcome<usize> {
        let start = self.skip_one(at, b"+-")?;
        for word in ["infinity", "inf", "nan"] {
            if let Some(end) = self.after(start, word.as_bytes(), true)? {
                return Ok(end);
            }
        }
        let (start, radix, marks) = self.after(start, b"0x", true)?.map_or((start, 10, b"eE"), |end| (end, 16, b"pP"));
        let is_digit = |byte| char::from(byte).is_digit(radix);
        let whole = self.skip(start, is_digit)?;
        let point = self.skip_one(whole, b".")?;
        let fraction = self.skip(point, is_digit)?;
        let mark = self.skip_one(fraction, marks)?;
        if mark == fraction {
            return Ok(fraction);
        }
        let sign = self.skip_one(mark, b"+-")?;
        let exponent = self.skip(sign, |byte| byte.is_ascii_digit())?;
        Ok(if exponent > sign { exponent } else { fraction })
    }

    fn complex_end(&mut self, at: usize) -> Outcome<usize> {
        let first = self.real_end(at)?;
        if let Some(end) = self.after(first, b"i", false)? {
            return Ok(end);
        }
        let gap = self.skip(first, |byte| byte == b' ')?;
        let sign = self.skip_one(gap, b"+-")?;
        if sign == gap {
            return Ok(first);
        }
        let gap = self.skip(sign, |byte| byte == b' ')?;
        let second = self.real_end(gap)?;
        Ok(self.after(second, b"i", false)?.unwrap_or(first))
    }

    /// A number written as `notation` writes it.
    fn number(&mut self, at: usize, notation: Scalar, radix: Option<u32>) -> Found<Number> {
        let end = match notation {
            Scalar::Int(_) | Scalar::Uint(_) => {
                let found = self.integer(at, radix)?.filter(|&(value, _)| notation.holds(value));
                return Ok(found.map(|(value, end)| (Number::Integer(value), end)));
            }
            Scalar::Bool => self.after(at, b"true", false)?.or(self.after(at, b"false", false)?).unwrap_or(at),
            Scalar::Real(_) => self.real_end(at)?,
            Scalar::Imag(_) => self.real_end(at).and_then(|end| self.skip_one(end, b"i"))?,
            Scalar::Complex(_) => self.complex_end(at)?,
        };
        Ok(notation.parse(&self.ahead()[at..end]).map(|number| (number, end)))
    }

    fn scalar(&mut self, target: Scalar) -> Outcome<Number> {
        let conversion = self.conversion(true)?;
        let notation = match (conversion.kind, target) {
            (Kind::Text | Kind::Quoted, _) => {
                let text = self.text(&conversion, true)?;
                let unfit = || Failure::new(BAD_FORMAT, "the text is not a value of its argument's type");
                return target.parse(&text).ok_or_else(unfit);
            }
            (Kind::Character, _) => return Ok(Number::Integer(codepoint(&self.text(&conversion, true)?).into())),
            (Kind::Signed, Scalar::Uint(_)) | (Kind::Real, Scalar::Real(_)) => target,
            (Kind::Signed, _) => Scalar::Int(64),
            (Kind::Unsigned, _) => Scalar::Uint(64),
            (Kind::Real, _) => Scalar::Real(64),
            _ => target,
        };
        let at = self.skip(0, is_space)?;
        match self.number(at, notation, conversion.radix)? {
            Some((Number::Integer(value), _)) if !target.holds(value) => self.missing(at, "a smaller number"),
            Some((number, end)) => {
                self.consume(end);
                Ok(number)
            }
            None => self.missing(at, &format!("a value of type {notation}")),
        }
    }

    fn quoted(&mut self, at: usize, [open, close]: [u8; 2]) -> Outcome<(Vec<u8>, usize)> {
        let Some(mut at) = self.after(at, &[open], false)? else { return self.missing(at, "a quote") };
        let mut text = Vec::new();
        while self.peek(at)? != Some(close) {
            at = self.skip_one(at, b"\\")?;
            text.push(self.peek(at)?.ok_or_else(|| Failure::new(UNEXPECTED_END, "in a quoted string"))?);
            at += 1;
        }
        Ok((text, at + 1))
    }

    fn text(&mut self, conversion: &Conversion, unicode: bool) -> Outcome<Vec<u8>> {
        let count = if conversion.kind == Kind::Character { Some(1) } else { conversion.precision };
        let at = if count.is_some() && conversion.kind != Kind::Quoted { 0 } else { self.skip(0, is_space)? };
        self.peek(at)?.ok_or_else(end_of_file)?;
        let end = match (conversion.kind, count) {
            (Kind::Quoted, _) => {
                let (text, end) = self.quoted(at, conversion.quotes)?;
                self.consume(end);
                return Ok(text);
            }
            (Kind::Character | Kind::Text, Some(count)) => self.items_end(at, count, unicode)?,
            (Kind::Text | Kind::Value, _) => {
                let word = self.skip(at, |byte| !is_space(byte))?;
                let mut end = conversion.width.map_or(word, |width| word.min(at + width));
                while unicode && at < end && end < word && !starts_character(self.ahead()[end]) {
                    end -= 1;
                }
                end
            }
            _ => return Err(Failure::invalid("a numeric conversion cannot read a string")),
        };
        let text = self.ahead()[at..end].to_vec();
        self.consume(end);
        Ok(text)
    }

    /// An identifier, as an enum's constants are written.
    fn name(&mut self) -> Outcome<Text> {
        self.conversion(true)?;
        let at = self.skip(0, is_space)?;
        let end = self.skip(at, |byte| byte.is_ascii_alphanumeric() || b"_$".contains(&byte))?;
        if end == at {
            return self.missing(at, "a name");
        }
        checked_text(&self.ahead()[at..end], true).inspect(|_| self.consume(end))
    }
}

/// Opens a statement, which `steeple_read_end` must close whatever the result.
#[unsafe(no_mangle)]
extern "C" fn steeple_read_begin(handle: Handle) -> i32 {
    _ = handle.reader().map(|reader| reader.input.take());
    with_input(handle, |input| {
        let conversion = input.conversion(true);
        input.begin_statement();
        match conversion?.kind {
            Kind::Value => Ok(()),
            _ => Err(Failure::invalid("only '%?' can read a value of this type")),
        }
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_read_format(handle: Handle, bytes: *const u8, size: usize) -> i32 {
    with_text(handle, |input| {
        let start = input.offset();
        let statement = input.statements.last_mut().expect("a format belongs to a statement");
        (statement.format, statement.start) = (Some(Box::new(Format::new(unsafe { slice(bytes, size) }))), start);
        Ok(())
    })
}

#[unsafe(no_mangle)]
extern "C" fn steeple_read_star(handle: Handle, value: i64, taken: &mut bool) -> i32 {
    with_input(handle, |input| input.fill_star(value).map(|filled| *taken = filled))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_read_finish(handle: Handle) -> i32 {
    with_input(handle, |input| input.with_format(|input, format| format.finish(|text| input.pattern(text))).map(drop))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_read_end(handle: Handle) {
    if let Ok(reader) = handle.reader() {
        reader.input.with(Input::end_statement);
        reader.input.give_up();
    }
}

/// Whether the next argument goes to the reader's deserializer, which only `readf` can prevent.
#[unsafe(no_mangle)]
extern "C" fn steeple_read_deserializes(handle: Handle, into: &mut bool) -> i32 {
    with_input(handle, |input| input.conversion(false).map(|conversion| *into = conversion.kind == Kind::Value))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_read_scalar(handle: Handle, code: i64, into: *mut u8) -> i32 {
    let target = Scalar::from_code(code);
    with_text(handle, |input| input.scalar(target).map(|number| unsafe { target.store(number, into) }))
}

#[unsafe(no_mangle)]
extern "C" fn steeple_read_text(handle: Handle, unicode: bool, into: &mut Text) -> i32 {
    with_input_as(handle, unicode, |input| {
        let conversion = input.conversion(true)?;
        checked_text(&input.text(&conversion, unicode)?, unicode).map(|text| *into = text)
    })
}

#[unsafe(no_mangle)]
extern "C" fn steeple_read_name(handle: Handle, into: &mut Text) -> i32 {
    with_text(handle, |input| input.name().map(|text| *into = text))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn steeple_read_literal(handle: Handle, bytes: *const u8, size: usize, skip_space: bool) -> i32 {
    // A literal that could be a byte-order mark, or binary data, is compared with the very first bytes.
    with_input_as(handle, unsafe { slice(bytes, size) }.is_ascii(), |input| {
        input.literal(unsafe { slice(bytes, size) }, skip_space)
    })
}

#[unsafe(no_mangle)]
extern "C" fn steeple_read_newline(handle: Handle, only_blanks: bool) -> i32 {
    with_input(handle, |input| input.newline(only_blanks))
}

#[cfg(test)]
mod tests {
    use super::super::reader::tests::input_of;
    use super::{Number::*, Scalar::*, *};

    fn formatted(text: &str, format: &'static str) -> Input {
        let mut input = input_of(text);
        input.begin_statement();
        input.statements[0].format = Some(Box::new(Format::new(format.as_bytes())));
        input
    }

    fn next_text(input: &mut Input) -> String {
        let conversion = input.conversion(true).unwrap();
        String::from_utf8(input.text(&conversion, true).unwrap()).unwrap()
    }

    #[test]
    fn values_are_separated_by_white_space() {
        let mut input = input_of(" -12\n0x1f 1.5e3 .5 -inf true 2i 1.0 - 2.0i 3 -4 7e\n");
        for (target, expected) in [
            (Int(64), Integer(-12)),
            (Uint(8), Integer(31)),
            (Real(64), Parts(1500.0, 0.0)),
            (Real(32), Parts(0.5, 0.0)),
            (Real(64), Parts(f64::NEG_INFINITY, 0.0)),
            (Bool, Integer(1)),
            (Imag(64), Parts(0.0, 2.0)),
            (Complex(128), Parts(1.0, -2.0)),
            (Complex(128), Parts(3.0, 0.0)),
            (Int(8), Integer(-4)),
            (Real(64), Parts(7.0, 0.0)),
        ] {
            assert_eq!(input.scalar(target), Ok(expected));
        }
        assert_eq!(next_text(&mut input), "e");
        assert_eq!(input.scalar(Int(64)), Err(end_of_file()));
    }

    #[test]
    fn a_failure_says_what_it_found_and_consumes_nothing() {
        let mut input = input_of(" 300 x\n");
        let failure = input.scalar(Int(8)).unwrap_err();
        assert_eq!(failure.details, "expected a value of type int(8) but found \"300 x\" at offset 1");
        assert_eq!(input.literal(b"30x", true).unwrap_err().code, BAD_FORMAT);
        assert_eq!(input.offset(), 0);
    }

    #[test]
    fn formats_match_literals_and_conversions() {
        let mut input = formatted("2-4,ff  \né \"a \\\" b\"abcde", "%i-%i,%xu\n%c %\"S%2s%s");
        assert_eq!([(); 3].map(|()| input.scalar(Int(64)).unwrap()), [2, 4, 255].map(Integer));
        assert_eq!([(); 4].map(|()| next_text(&mut input)), ["é", "a \" b", "ab", "cde"]);
    }

    #[test]
    fn a_space_in_a_format_needs_white_space() {
        assert_eq!(formatted("1", " %i").scalar(Int(64)).unwrap_err().code, BAD_FORMAT);
        assert_eq!(formatted("\n 1", " %i").scalar(Int(64)), Ok(Integer(1)));
    }
}

//! The text of a halt or of a kernel's print, which generated code gives piece by piece.

use std::cell::RefCell;
use std::ffi::CString;

use crate::{abi, gpu, text};

/// A message that starts with this text goes on with a C format and its values.
const FORMAT_MARKER: &[u8] = b"\x01printf";

#[derive(Debug, PartialEq)]
pub enum Piece {
    Text(Vec<u8>),
    Bool(bool),
    Signed(i64),
    Unsigned(u64),
    Real(f64),
}

impl Piece {
    pub const TEXT: u64 = 0;

    pub fn scalar(kind: u64, bits: u64) -> Piece {
        match kind {
            1 => Piece::Bool(bits != 0),
            2 => Piece::Signed(bits as i64),
            3 => Piece::Unsigned(bits),
            _ => Piece::Real(f64::from_bits(bits)),
        }
    }

    fn write(&self, out: &mut Vec<u8>) {
        let shown = match self {
            Piece::Text(bytes) => return out.extend(bytes),
            Piece::Bool(value) => value.to_string(),
            Piece::Signed(value) => value.to_string(),
            Piece::Unsigned(value) => value.to_string(),
            Piece::Real(value) => {
                let mut shown = String::new();
                text::format_real(*value, &mut shown);
                shown
            }
        };
        out.extend(shown.as_bytes());
    }

    /// Writes as `printf` does with `%`, the flags and the conversion, or plainly if that is not for this type.
    fn write_converted(&self, flags: &[u8], conversion: u8, out: &mut Vec<u8>) {
        macro_rules! print_c {
            ($length:expr, $value:expr) => {{
                let format = [b"%", flags, $length, &[conversion, 0]].concat();
                let format = format.as_ptr().cast();
                let size = unsafe { libc::snprintf(std::ptr::null_mut(), 0, format, $value) }.max(0) as usize;
                let mut shown = vec![0u8; size + 1];
                unsafe { libc::snprintf(shown.as_mut_ptr().cast(), shown.len(), format, $value) };
                out.extend(&shown[..size]);
            }};
        }
        match (self, conversion) {
            (&Piece::Bool(value), _) => Piece::Signed(value.into()).write_converted(flags, conversion, out),
            (&Piece::Signed(value), b'c') => out.push(value as u8),
            (&Piece::Unsigned(value), b'c') => out.push(value as u8),
            (&Piece::Signed(value), b'd' | b'i' | b'u' | b'o' | b'x' | b'X') => print_c!(b"ll", value),
            (&Piece::Unsigned(value), b'd' | b'i' | b'u' | b'o' | b'x' | b'X') => print_c!(b"ll", value),
            (&Piece::Real(value), b'a' | b'A' | b'e'..=b'g' | b'E'..=b'G') => print_c!(b"", value),
            (Piece::Text(bytes), b's') => {
                let string = CString::new(bytes.as_slice()).unwrap_or_default();
                print_c!(b"", string.as_ptr())
            }
            _ => self.write(out),
        }
    }
}

pub fn render(pieces: &[Piece]) -> Vec<u8> {
    let mut out = Vec::new();
    match pieces {
        [Piece::Text(marker), Piece::Text(format), values @ ..] if marker == FORMAT_MARKER => {
            render_format(format, values, &mut out)
        }
        _ => pieces.iter().for_each(|piece| piece.write(&mut out)),
    }
    out
}

fn render_format(mut format: &[u8], values: &[Piece], out: &mut Vec<u8>) {
    fn take_while<'a>(text: &mut &'a [u8], wanted: impl Fn(&u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, *text) = text.split_at(text.iter().take_while(|byte| wanted(byte)).count());
        taken
    }
    let mut values = values.iter();
    loop {
        out.extend(take_while(&mut format, |&byte| byte != b'%'));
        format.split_off_first();
        let flags = take_while(&mut format, |byte| b"-+ #.0123456789".contains(byte));
        take_while(&mut format, |byte| b"hlzjt".contains(byte));
        match format.split_off_first() {
            None => return,
            Some(b'%') => out.push(b'%'),
            Some(&conversion) => values.next().into_iter().for_each(|v| v.write_converted(flags, conversion, out)),
        }
    }
}

thread_local!(static PIECES: RefCell<Vec<Piece>> = const { RefCell::new(Vec::new()) });

#[unsafe(no_mangle)]
pub unsafe extern "C" fn steeple_message(kind: i32, a: u64, b: u64) {
    let piece = match kind as u64 {
        Piece::TEXT => Piece::Text(unsafe { gpu::read_anywhere(abi::Wide(a as usize), b as usize) }),
        kind => Piece::scalar(kind, a),
    };
    PIECES.with_borrow_mut(|pieces| pieces.push(piece));
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_halt(site: u32) -> ! {
    let mut message = String::from_utf8_lossy(&render(&PIECES.take())).into_owned();
    // These are the bounds of `here.gpus` when it is empty.
    if let Some(note) = gpu::absence_note().filter(|_| message.contains("bounds are 0..-1")) {
        message = format!("{message}\n{note}");
    }
    crate::halt(site, &message)
}

#[unsafe(no_mangle)]
pub extern "C" fn steeple_print() {
    let message = render(&PIECES.take());
    gpu::wait();
    text::write_stdout(&message);
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(text: &str) -> Piece {
        Piece::Text(text.into())
    }

    #[test]
    fn pieces_are_joined() {
        let pieces = [text("a "), Piece::scalar(2, -3i64 as u64), Piece::scalar(1, 1), Piece::scalar(3, u64::MAX)];
        assert_eq!(render(&pieces), b"a -3true18446744073709551615");
    }

    #[test]
    fn a_marked_message_is_a_c_format() {
        let format = text("%5ld|%-4s|%.2f|%x|100%%");
        let marker = Piece::Text(FORMAT_MARKER.into());
        let pieces = [marker, format, Piece::Signed(-7), text("ab"), Piece::Real(1.5), Piece::Unsigned(255)];
        assert_eq!(render(&pieces), b"   -7|ab  |1.50|ff|100%");
    }
}

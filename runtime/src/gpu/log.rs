//! Reads the halts and prints that kernels write to mapped host memory.

use std::sync::atomic::{AtomicU64, Ordering::Acquire, Ordering::Relaxed};

use super::device::Fault;
use crate::message::{self, Piece};

const WORD_BYTES: usize = 8;
const HALT_WORDS: usize = 4096 / WORD_BYTES;

pub struct Log {
    halt: &'static [AtomicU64],
    prints: &'static [AtomicU64],
}

struct Record {
    words: usize,
    site: u64,
    text: Vec<u8>,
}

impl Log {
    pub const BYTES: usize = 8 << 20;

    /// Lays out a log in `bytes` bytes of memory that is never freed.
    pub unsafe fn new(address: usize, bytes: usize) -> Log {
        unsafe { (address as *mut u8).write_bytes(0, bytes) };
        let words = unsafe { std::slice::from_raw_parts(address as *const AtomicU64, bytes / WORD_BYTES) };
        let (halt, prints) = words[1..].split_at(HALT_WORDS);
        words[0].store(size_of_val(prints) as u64, Relaxed);
        Log { halt, prints }
    }

    pub fn has_prints(&self) -> bool {
        self.prints[0].load(Acquire) != 0
    }

    pub fn halt(&self) -> Option<Fault> {
        let Record { site, text, .. } = read_record(self.halt)?;
        Some(Fault::Halt { site: site as u32, message: String::from_utf8_lossy(&text).into() })
    }

    /// Removes what was printed, and gives the bytes that its records took. No kernel may be running.
    pub fn take_prints(&self) -> (Vec<u8>, usize) {
        let (mut text, mut words) = (Vec::new(), 0);
        while let Some(record) = read_record(&self.prints[words..]) {
            text.extend(record.text);
            words += record.words;
        }
        self.prints[..words].iter().for_each(|word| word.store(0, Relaxed));
        (text, words * WORD_BYTES)
    }
}

fn read_record(log: &[AtomicU64]) -> Option<Record> {
    let length = (log.first()?.load(Acquire) as usize / WORD_BYTES).min(log.len());
    let mut words = log[..length].iter().map(|word| word.load(Relaxed)).skip(1);
    let site = words.next()?;
    let mut pieces = Vec::new();
    while let (Some(kind), Some(value)) = (words.next(), words.next()) {
        pieces.push(if kind == Piece::TEXT {
            let padded = words.by_ref().take((value as usize).div_ceil(WORD_BYTES)).flat_map(u64::to_le_bytes);
            Piece::Text(padded.take(value as usize).collect())
        } else {
            Piece::scalar(kind, value)
        });
    }
    Some(Record { words: length, site, text: message::render(&pieces) })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn write(area: &[AtomicU64], words: &[u64]) {
        area.iter().zip(words).for_each(|(slot, &word)| slot.store(word, Relaxed));
    }

    #[test]
    fn records_are_read_once() {
        let log = unsafe { Log::new(vec![1u64; 1024].leak().as_mut_ptr() as usize, 8192) };
        assert!(!log.has_prints() && log.halt().is_none());
        let text = [*b"index is", *b" \0\0\0\0\0\0\0"].map(u64::from_le_bytes);
        write(log.prints, &[64, u64::MAX, 0, 9, text[0], text[1], 2, -4i64 as u64, 32, u64::MAX, 1, 1]);
        assert_eq!(log.take_prints(), (b"index is -4true".to_vec(), 96));
        assert!(!log.has_prints());

        write(log.halt, &[32, 7, 3, 12]);
        assert!(matches!(log.halt(), Some(Fault::Halt { site: 7, message }) if message == "12"));
    }
}

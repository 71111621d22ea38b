//! The serial cases of everyday.chpl in idiomatic Rust. Usage: `everyday NAME --n=N --trials=N --path=FILE`.

use std::collections::HashMap;
use std::fmt::Write as _;
use std::fs::File;
use std::hint::black_box;
use std::io::{self, BufRead, BufReader, BufWriter, Write as _};
use std::time::Instant;

fn option(prefix: &str) -> String {
    std::env::args().find_map(|arg| arg.strip_prefix(prefix).map(String::from)).expect(prefix)
}

fn scrambled(i: usize) -> usize {
    i * 2654435761 % 1000003
}

/// PCG-XSH-RR, which Chapel specifies: two of its words make a real.
fn next_real(state: &mut u64) -> f64 {
    let mut word = || {
        let old = std::mem::replace(state, state.wrapping_mul(6364136223846793005).wrapping_add(1));
        u64::from(((((old >> 18) ^ old) >> 27) as u32).rotate_right((old >> 59) as u32))
    };
    (word() << 32 | word()) as f64 / 2f64.powi(64)
}

fn main() -> io::Result<()> {
    let name = std::env::args().nth(1).expect("a name");
    let [n, trials] = ["--n=", "--trials="].map(|prefix| option(prefix).parse::<usize>().expect("a number"));
    let (mut best, mut total, mut numbers, mut reals) = (f64::MAX, 0, vec![0; n], vec![0.0; n]);
    for trial in 0..=trials {
        let began = Instant::now();
        match name.as_str() {
            "writeln" => {
                let mut out = BufWriter::new(io::stdout().lock());
                (0..n).try_for_each(|i| writeln!(out, "line {i} of {n}"))?;
                total = n;
            }
            "readLine" => {
                let (mut reader, mut line) = (BufReader::new(File::open(option("--path="))?), String::new());
                while reader.read_line(&mut line)? > 0 {
                    total += line.len();
                    line.clear();
                }
            }
            "strings" => {
                let mut text = String::new();
                (0..n).for_each(|i| _ = write!(text, "{i}, "));
                total += text.len();
            }
            "list" => {
                let mut items = Vec::new();
                (0..n).for_each(|i| items.push(i));
                total += items.iter().sum::<usize>();
                (0..n).for_each(|i| total += items[i]);
                while let Some(item) = items.pop() {
                    total += item;
                }
            }
            "map" => {
                let mut squares = HashMap::new();
                (0..n).for_each(|i| _ = squares.insert(scrambled(i), i));
                (0..n).for_each(|i| total += squares.get(&i).unwrap_or(&0));
            }
            "sort" => {
                (0..n).for_each(|i| numbers[i] = scrambled(i));
                numbers.sort_unstable();
                total = numbers[n / 3];
            }
            "fillRandom" => {
                let mut state = trial as u64;
                black_box(&mut reals).fill_with(|| next_real(&mut state));
            }
            _ => panic!("there is no case named '{name}'"),
        }
        if trial > 0 {
            best = best.min(began.elapsed().as_secs_f64());
        }
    }
    let check = if name == "fillRandom" { (reals.iter().sum::<f64>() / n as f64 * 10.0).round() } else { total as f64 };
    eprintln!("rust {best:e} {check:.9e}");
    Ok(())
}

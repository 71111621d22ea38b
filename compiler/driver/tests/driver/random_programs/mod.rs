//! Random array programs must print the same with and without optimisation.

mod generator;

use std::ops::Range;
use std::{env, fs, path::Path};

use crate::sandbox::Sandbox;

/// Programs share an executable, since starting and linking one costs more than compiling them.
const PER_FILE: u64 = 12;

fn seeds(file: u64) -> Range<u64> {
    file * PER_FILE..(file + 1) * PER_FILE
}

/// Checks keep many loops apart, so most files go without.
fn flags(file: u64) -> &'static str {
    if file % 3 == 2 { "" } else { "--no-checks" }
}

/// Returns the source and its unoptimised output.
fn compare(file: u64) -> (String, String) {
    let source = generator::file(seeds(file));
    let sandbox = Sandbox::with(&[("random.chpl", &source)]);
    let expected = sandbox.steeple("run --baseline random.chpl").succeeds().stdout;
    let found = sandbox.steeple(&format!("run {} random.chpl", flags(file))).succeeds().stdout;
    for ((seed, expected), found) in seeds(file).zip(expected.lines()).zip(found.lines()) {
        assert_eq!(found, expected, "with flags '{}':\n{}", flags(file), generator::file(seed..seed + 1));
    }
    assert_eq!([&found, &expected].map(|output| output.lines().count() as u64), [PER_FILE; 2]);
    (source, expected)
}

#[test]
fn first_dozen_agree() {
    compare(0);
}

#[test]
fn second_dozen_agree() {
    compare(1);
}

#[test]
fn checked_dozen_agree() {
    compare(2);
}

/// Compares the files numbered `RANDOM_FILES=FIRST..END`, and leaves them in `RANDOM_FOLDER` for `steeple test --pack`.
#[test]
#[ignore = "slow"]
fn many_agree() {
    let (files, folder) = (env::var("RANDOM_FILES").unwrap(), env::var("RANDOM_FOLDER").unwrap());
    let (first, end) = files.split_once("..").unwrap();
    fs::create_dir_all(&folder).unwrap();
    for file in first.parse().unwrap()..end.parse().unwrap() {
        let (source, expected) = compare(file);
        for (extension, text) in [("chpl", &*source), ("good", &expected), ("compopts", flags(file))] {
            fs::write(Path::new(&folder).join(format!("random{file}.{extension}")), text).unwrap();
        }
    }
}

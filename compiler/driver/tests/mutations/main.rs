//! No mutation of a test program may make the compiler panic, hang, overflow its stack or produce invalid IR.
//!
//! A test program of its own: it forks for each mutant, which needs a process with no other work and is quick only
//! without LLVM's library. docs/limits.md says how to make a long run.

mod mutate;
mod trial;

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use trial::{Outcome, Trial};

/// The sample takes one program in so many.
const SAMPLED_PROGRAMS: u64 = 4;
/// Full compiles take turns with these.
const FLAGS: [&str; 4] = ["--gpu=cpu", "--gpu-arch=sm_90", "--gpu=cpu --fast", "--gpu-arch=gfx90a --fast"];

struct Program {
    path: PathBuf,
    text: String,
    /// From its name, so that a new test program changes no other's mutants.
    seed: u64,
}

fn programs() -> Vec<Program> {
    let pattern = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../test/**/*.chpl");
    let paths = glob::glob(pattern.to_str().unwrap()).unwrap().map(Result::unwrap);
    let read = |path: PathBuf| {
        let mut hasher = DefaultHasher::new();
        path.file_name().hash(&mut hasher);
        Some(Program { text: fs::read_to_string(&path).ok()?, path, seed: hasher.finish() })
    };
    paths.filter_map(read).collect()
}

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|number| number.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// Removes runs of lines for as long as the fault stays.
fn minimise(mut text: String, has_fault: impl Fn(&str) -> bool) -> String {
    for length in [32, 16, 8, 6, 5, 4, 3, 2, 1, 3, 2, 1] {
        let mut end = text.lines().count();
        while end >= length {
            let mut lines: Vec<_> = text.lines().collect();
            lines.drain(end - length..end);
            let shorter = lines.join("\n") + "\n";
            let is_kept = has_fault(&shorter);
            end -= if is_kept || length > 6 { length } else { 1 };
            if is_kept {
                text = shorter;
            }
        }
    }
    text
}

#[test]
fn no_mutant_breaks_the_compiler() {
    let (first, rounds) = (setting("MUTATION_SEED").unwrap_or(0), setting("MUTATION_ROUNDS"));
    let compile_every = setting("MUTATION_COMPILE_EVERY").unwrap_or(3);
    let mut programs = programs();
    programs.retain(|program| rounds.is_some() || program.seed % SAMPLED_PROGRAMS == 0);

    let (mut counts, mut faults) = (BTreeMap::<&str, u64>::new(), Vec::new());
    for round in first..first + rounds.unwrap_or(1) {
        for program in &programs {
            let mut random = fastrand::Rng::with_seed(program.seed.wrapping_add(round));
            let mutant = mutate::mutate(&program.text, &mut random);
            let flags = FLAGS[random.usize(..FLAGS.len())];
            let compiles = compile_every != 0 && random.u64(..compile_every) == 0;
            let trial = Trial { path: &program.path, flags, compiles };
            let outcome = trial.run(&mutant);
            *counts.entry((&outcome).into()).or_default() += 1;
            if let Outcome::Fault(fault) = &outcome
                // A crash says nothing of its cause, so each is shown.
                && (fault.starts_with("it ") || !faults.contains(fault))
            {
                let is_quick = *fault != trial::HANG;
                let shown = minimise(mutant, |text| is_quick && trial.run(text) == outcome);
                println!("// {fault}\n// from {}, seed {round}, {flags}\n{shown}", program.path.display());
                faults.push(fault.clone());
            }
        }
        println!("after seed {round}: {counts:?}");
    }
    assert_eq!(faults, [""; 0]);
    assert!(counts.contains_key("RejectedByChecker") && counts.contains_key("Lowered"), "{counts:?}");
}

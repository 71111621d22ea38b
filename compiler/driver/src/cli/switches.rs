//! `chpl`'s paired `--NAME` and `--no-NAME` flags, and the flags that set several of them. The last one given wins.

use clap::builder::FalseyValueParser;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches};

const PAIRS: &[(&str, &str)] = &[
    ("checks", "All run-time checks, in kernels too [default: on]"),
    ("bounds-checks", "Check indices and shapes"),
    ("cast-checks", "Check safeCast"),
    ("div-by-zero-checks", "Check integer division"),
    ("formal-domain-checks", "Check the domains of array arguments"),
    ("nil-checks", "Check for nil"),
    ("optimize", "Optimise host code fully; kernels always are"),
    ("specialize", "Tune host code for this machine's CPU, or for --target-cpu"),
    ("ieee-float", "Keep real arithmetic to IEEE 754 [default: on]"),
    ("embed-ptx", "Embed PTX, which newer NVIDIA GPUs can run [default: on]"),
    ("codegen", "Go on after checking [default: on]"),
    ("debug", "Like -g, and leave host code unoptimised unless -O is given"),
    ("warnings", "Show warnings [default: on]"),
    ("warn-unstable", "Warn of each use of a symbol marked @unstable"),
    ("lifetime-checking", "Refuse borrows that outlive their objects [default: on]"),
    ("detailed-errors", "Show source text and advice with messages [default: on]"),
    ("print-commands", "Show each tool that is run"),
    ("print-passes", "Show the time of each phase"),
    ("local", "Compile for one locale, the only mode so far"),
];

/// These tune or trace `chpl` itself, or choose among behaviours that a right program cannot tell apart.
const WITHOUT_EFFECT: &str = "array-view-elision auto-aggregation auto-local-access cache-remote const-arg-checks copy-propagation \
    count-tokens cpp-lines dead-code-elimination debug-safe-optimizations-only devel \
    dynamic-auto-local-access explain-verbose fast-followers gpu-ptxas-enforce-optimization \
    gpu-specialization ignore-local-classes incremental infer-local-fields inline inline-iterators \
    live-analysis llvm llvm-wide-opt local-checks loop-invariant-code-motion munge-user-idents \
    optimize-forall-unordered-ops optimize-loop-iterators optimize-on-clauses optimize-range-iteration \
    print-all-candidates print-callgraph print-callstack-on-error print-code-size print-module-files \
    print-search-dirs print-unused-functions privatization remote-serialization remote-value-forwarding \
    remove-copy-calls scalar-replacement stack-checks task-tracking tuple-copy-opt vectorize warn-int-to-uint \
    warn-unknown-attribute-toolname";

/// Likewise, and they take a value.
const VALUES_WITHOUT_EFFECT: &str = "atomics aux-filesys comm-substrate explain-call explain-instantiation gasnet-segment gmp home hwloc \
    inline-iterators-yield-limit instantiate-max launcher llvm-remarks llvm-remarks-function make \
    max-c-ident-len mem mllvm network-atomics optimize-on-clause-limit re2 scalar-replace-limit \
    target-compiler tasks timers tuple-copy-limit using-attribute-toolname";

/// The switches that were given, earliest first.
#[derive(Clone, Debug, Default)]
pub struct Switches(Vec<String>);

impl Switches {
    /// The last word on `name`, from its own pair or from a flag that implies it.
    pub fn get(&self, name: &str) -> Option<bool> {
        debug_assert!(PAIRS.iter().any(|(known, _)| *known == name), "no switch is named {name}");
        let is_check = name.ends_with("checks");
        self.0.iter().rev().find_map(|given| {
            let (flag, value) = given.strip_prefix("no-").map_or((given.as_str(), true), |flag| (flag, false));
            match flag {
                "fast" if is_check => Some(false),
                "fast" => matches!(name, "optimize" | "specialize").then_some(true),
                "checks" => is_check.then_some(value),
                _ => (flag == name).then_some(value),
            }
        })
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name) == Some(true)
    }

    pub fn is_off(&self, name: &str) -> bool {
        self.get(name) == Some(false)
    }
}

fn flag(name: String) -> Arg {
    let variable = match name.as_str() {
        "fast" => Some("CHPL_FAST"),
        "no-checks" => Some("CHPL_NO_CHECKS"),
        _ => None,
    };
    let short = (name == "optimize").then_some('O');
    let flag = Arg::new(&name).long(name).short(short).action(ArgAction::SetTrue);
    flag.env(variable)
        .value_parser(FalseyValueParser::new())
        .help_heading("Switches (each but --fast has a --no- form)")
}

fn flags() -> impl Iterator<Item = Arg> {
    let fast = flag("fast".into()).help("--no-checks, -O and --specialize together");
    let shown = PAIRS.iter().map(|&(name, help)| flag(name.into()).help(help));
    let inert = WITHOUT_EFFECT.split(' ').map(|name| flag(name.into()).hide(true));
    let names = PAIRS.iter().map(|(name, _)| *name).chain(WITHOUT_EFFECT.split(' '));
    let negations = names.map(|name| flag(format!("no-{name}")).hide(true));
    std::iter::once(fast).chain(shown).chain(inert).chain(negations)
}

impl Args for Switches {
    fn augment_args(command: Command) -> Command {
        let inert = |name| Arg::new(name).long(name).action(ArgAction::Append).allow_hyphen_values(true).hide(true);
        command.args(flags()).args(VALUES_WITHOUT_EFFECT.split(' ').map(inert))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for Switches {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let names = flags().map(|flag| flag.get_id().to_string());
        let mut given: Vec<_> = names.filter(|name| matches.get_flag(name)).collect();
        // Variables come first, so that the command line wins.
        given
            .sort_by_key(|name| (matches.value_source(name) == Some(ValueSource::CommandLine), matches.index_of(name)));
        Ok(Switches(given))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

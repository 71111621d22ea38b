//! Writes race-free array programs whose values are small integers, so that reals are exact in any order.

use std::fmt::Write;
use std::ops::Range;

use fastrand::Rng;

const PRELUDE: &str = "config const unit = 1;
inline proc wrap(x: int) do return x % 101;
inline proc wrap(x: real(?w)) do return (x: int % 101): real(w);
proc digest(const ref A): int {
  var sum = 0;
  for x in A do sum = (sum * 31 + x: int) % 1000003;
  return sum;
}
";

const ARRAYS: [&str; 3] = ["A", "B", "C"];
const SCALARS: [&str; 2] = ["s", "t"];
/// The cells between `Inner` and each edge of `Grid`.
const MARGIN: i64 = 2;

/// One program for each seed, each printing one line.
pub fn file(seeds: Range<u64>) -> String {
    seeds.fold(PRELUDE.into(), |file, seed| file + &program(seed))
}

struct Generator {
    rng: Rng,
    rank: usize,
    element: &'static str,
    writable: Vec<String>,
    /// Those too.
    readable: Vec<String>,
    names: u32,
}

fn program(seed: u64) -> String {
    let mut rng = Rng::with_seed(seed);
    let rank = [1, 1, 2, 2, 3][rng.usize(..5)];
    let element = ["int", "real", "int", "real", "real(32)"][rng.usize(..5)];
    let arrays = ARRAYS.map(String::from).to_vec();
    let mut g = Generator { rng, rank, element, writable: arrays.clone(), readable: arrays, names: 0 };
    // Some are large enough for a tile in time to meet no edge.
    let is_large = g.rng.u8(..4) == 0;
    let sizes = [&[300][..], &[24, 120], &[9, 11, 64]][rank - 1].iter();
    let mut size = |large: i64| if is_large { large + g.rng.i64(0..9) } else { g.rng.i64(0..large) };
    let sizes: Vec<_> = sizes.map(|&large| size(large)).collect();
    let bounds: Vec<_> = sizes.into_iter().map(|size| (g.rng.i64(-3..4), size)).collect();
    let domain = |margin: i64| {
        let range = |(low, size): &(i64, i64)| format!("{}..unit * {size} + {}", low - margin, low - 1 + margin);
        format!("{{{}}}", bounds.iter().map(range).collect::<Vec<_>>().join(", "))
    };
    let domains = format!("Grid = {}, Inner = {}", domain(MARGIN), domain(0));
    let constness = g.pick(&["const", "const", "var"]);
    let locale = g.pick(&["here.gpus[0]", "here.gpus[0]", "here.gpus[0]", "here"]);
    let (index, sum) = (g.index(), ["i", "i * 7 + j", "i * 7 + j * 3 + k"][rank - 1]);

    // In a procedure, nothing is known of the arrays, and two formals may be one array. Only the first is written.
    let (procedure, call) = if g.rng.u8(..3) == 0 {
        let actuals = g.pick(&["A, B, C", "A, A, C", "B, A, B", "C, C, C"]);
        let [first, second] = [0, 1].map(|_| g.aliased_statement());
        let formals = "ref A, const ref B, const ref C, Inner, s, t";
        (
            format!("proc step{seed}({formals}) {{\n{first}{second}}}\n"),
            format!("step{seed}({actuals}, Inner, s, t);\n"),
        )
    } else {
        Default::default()
    };
    let count = g.rng.usize(3..7);
    let body = g.block(count, true);
    let shown: Vec<_> =
        ARRAYS.iter().filter(|_| g.rng.u8(..4) > 0).map(|array| format!(", ' ', digest({array})")).collect();
    format!(
        "{procedure}proc program{seed}() do on {locale} {{
{constness} {domains};
var A, B, C: [Grid] {element};
var s = 2: {element}, t = 3: {element};
forall {index} in Grid with (ref A, ref B, ref C) {{
  A[{index}] = wrap(({sum}) * 13): {element};
  B[{index}] = wrap(({sum}) * 29 + 5): {element};
  C[{index}] = wrap(({sum}) * 53 + 9): {element};
}}
{body}{call}writeln({seed}, ' ', s: int, ' ', t: int{});
}}
program{seed}();
",
        shown.concat()
    )
}

impl Generator {
    fn pick<T: ToString>(&mut self, choices: &[T]) -> String {
        choices[self.rng.usize(..choices.len())].to_string()
    }

    fn target(&mut self) -> String {
        self.pick(&self.writable.clone())
    }

    /// Favours the latest, so that temporaries are used.
    fn source(&mut self) -> String {
        let count = self.readable.len();
        self.readable[self.rng.usize(..count).max(self.rng.usize(..count))].clone()
    }

    fn other_than(&mut self, array: &str) -> String {
        self.pick(&self.writable.iter().filter(|other| *other != array).cloned().collect::<Vec<_>>())
    }

    fn index(&self) -> &'static str {
        ["i", "(i, j)", "(i, j, k)"][self.rank - 1]
    }

    fn offsets(&mut self, reach: i64) -> Vec<i64> {
        (0..self.rank).map(|_| self.rng.i64(-reach..=reach)).collect()
    }

    fn at(&mut self, array: &str, reach: i64) -> String {
        let subscripts = ["i", "j", "k"].iter().zip(self.offsets(reach)).map(|(name, by)| format!("{name} + {by}"));
        format!("{array}[{}]", subscripts.collect::<Vec<_>>().join(", "))
    }

    fn slice(&mut self, array: &str) -> String {
        let offsets: Vec<_> = self.offsets(1).iter().map(i64::to_string).collect();
        format!("{array}[Inner.translate({})]", offsets.join(", "))
    }

    fn formula(&mut self, mut operand: impl FnMut(&mut Self) -> String) -> String {
        let (first, second, scalar) = (operand(self), operand(self), self.pick(&SCALARS));
        match self.rng.u8(..6) {
            0 => format!("wrap({first} + {scalar})"),
            1 => format!("wrap({first} * {second} + 1)"),
            2 => format!("wrap({first} - {scalar} * {second})"),
            3 => format!("wrap({first} * 3)"),
            4 => format!("wrap(max({first}, {second}) + {})", operand(self)),
            _ => format!("wrap({first} + {second} + {} - {})", operand(self), operand(self)),
        }
    }

    fn whole_formula(&mut self) -> String {
        self.formula(Self::source)
    }

    /// Reads neighbours of every array but the target.
    fn indexed_loop(&mut self, target: &str, domain: &str, reach: i64) -> String {
        let value = self.formula(|g| {
            let source = g.source();
            g.at(&source, if source == target { 0 } else { reach })
        });
        let (kind, index) = (self.pick(&["forall", "forall", "forall", "foreach"]), self.index());
        format!("{kind} {index} in {domain} with (ref {target}) do {} = {value};\n", self.at(target, 0))
    }

    fn aliased_statement(&mut self) -> String {
        let index = self.index();
        match self.rng.u8(..4) {
            0 => format!("A = {};\n", self.whole_formula()),
            1 => self.indexed_loop("A", "Inner", 0),
            2 => format!("forall {index} in Inner with (ref A) do {} += 1;\n", self.at("A", 1)),
            _ => {
                let name = self.fresh();
                format!("const {name} = [{index} in Inner] {};\nA[Inner] = wrap({name} + 1);\n", self.at("B", 1))
            }
        }
    }

    fn fresh(&mut self) -> String {
        self.names += 1;
        format!("T{}", self.names)
    }

    fn block(&mut self, count: usize, may_loop: bool) -> String {
        let scope = (self.writable.len(), self.readable.len());
        let text = (0..count).map(|_| self.statement(may_loop)).collect();
        self.writable.truncate(scope.0);
        self.readable.truncate(scope.1);
        text
    }

    fn statement(&mut self, may_loop: bool) -> String {
        let (target, scalar, element) = (self.target(), self.pick(&SCALARS), self.element);
        let other = self.other_than(&target);
        match self.rng.u8(..if may_loop { 24 } else { 18 }) {
            0 | 1 => format!("{target} = {};\n", self.whole_formula()),
            2 => format!("{target} = {};\n", self.pick(&[&other, &scalar])),
            3..=6 => self.temporary() + &self.statement(false),
            7 => self.indexed_loop(&target, "Grid", 0),
            8 | 9 => {
                let reach = self.rng.i64(0..=MARGIN);
                self.indexed_loop(&target, "Inner", reach)
            }
            10..=12 => {
                let (op, operand) = (self.pick(&["+", "+", "min", "max"]), self.whole_formula());
                format!("{scalar} = wrap(({op} reduce {operand}) + {});\n", self.pick(&SCALARS))
            }
            13 => {
                let (source, index, sum) = (self.source(), self.index(), self.fresh());
                let addition = format!("{sum} += {}", self.at(&source, 1));
                let fold = format!("forall {index} in Inner with (+ reduce {sum}) do {addition};");
                format!("var {sum} = {scalar};\n{fold}\n{scalar} = wrap({sum});\n")
            }
            14 if self.rank == 1 => {
                let operand = if self.rng.bool() { self.source() } else { self.whole_formula() };
                format!("{target} = + scan {operand};\n{target} = wrap({target});\n")
            }
            14 | 15 => format!("{} = wrap({} * 2 + {scalar});\n", self.slice(&target), self.slice(&other)),
            16 => format!("{target} <=> {other};\n"),
            17 if self.rng.bool() => {
                // The alias is read only into a new array, since a loop that wrote either name could race.
                let (alias, copy, index) = (self.fresh(), self.fresh(), self.index());
                let choice = format!("ref {alias} = if unit > 0 then {target} else {other};\n{target} += 1;\n");
                let read = format!("{} = {};", self.at(&copy, 0), self.at(&alias, 1));
                self.readable.push(copy.clone());
                format!("var {copy}: [Grid] {element};\n{choice}forall {index} in Inner with (ref {copy}) do {read}\n")
            }
            17 if self.rng.bool() => format!("{scalar} = wrap({scalar} + {target}[Grid.low]);\n"),
            17 => format!("{scalar} = wrap(s * t + 1: {element});\n"),
            18 => self.solver(&target, &other),
            19 | 20 => {
                let count = self.rng.usize(2..5);
                let (body, exit) = (self.block(count, false), self.pick(&["", "", "if s == t then break;\n"]));
                format!("for 1..unit * {} {{\n{body}{exit}}}\n", self.rng.u8(..5))
            }
            _ => self.time_steps(&target, &other),
        }
    }

    fn temporary(&mut self) -> String {
        let (name, value, element) = (self.fresh(), self.whole_formula(), self.element);
        let mut text = String::new();
        let spelling = self.rng.u8(..5);
        let _ = match spelling {
            0 => writeln!(text, "var {name}: [Grid] {element};\n{name} = {value};"),
            1 => writeln!(text, "var {name} = {};", self.source()),
            2 => write!(text, "var {name}: [Grid] {element};\n{}", self.indexed_loop(&name, "Inner", 1)),
            _ => writeln!(text, "const {name} = {value};"),
        };
        self.writable.extend((spelling < 3).then(|| name.clone()));
        self.readable.push(name);
        text
    }

    /// Reductions whose results feed the next loop, and the next turn.
    fn solver(&mut self, first: &str, second: &str) -> String {
        let (step, [left, right]) = (self.fresh(), [0, 1].map(|_| self.whole_formula()));
        let update =
            format!("const {step} = wrap((+ reduce {left}) - s);\n{first} = wrap({first} * {step} + {second});\n");
        let count = self.rng.usize(..2);
        let (extra, carried) = (self.block(count, false), self.pick(&SCALARS));
        let carry = format!("{carried} = wrap((max reduce {right}) + {step});\n");
        format!("for 1..unit * {} {{\n{update}{extra}{carry}}}\n", self.rng.u8(..5))
    }

    fn time_steps(&mut self, next: &str, now: &str) -> String {
        let reach = if self.rank == 3 { 1 } else { self.rng.i64(1..=MARGIN) };
        let sweep = |g: &mut Self, next: &str, now: &str| {
            let mut value = g.formula(|g| g.at(now, reach));
            let third = g.source();
            if third != next && g.rng.bool() {
                value = format!("wrap({value} + {})", g.at(&third, 1));
            }
            format!("forall {} in Inner with (ref {next}) do {} = {value};\n", g.index(), g.at(next, 0))
        };
        let first = sweep(self, next, now);
        let second = match self.rng.u8(..6) {
            0 => sweep(self, now, next),
            1 => format!("{now} = {next};\n"),
            2 => format!("{now}[Inner] = {next}[Inner];\n"),
            _ => format!("{now} <=> {next};\n"),
        };
        format!("for 1..unit * {} {{\n{first}{second}}}\n", self.rng.u8(..19))
    }
}

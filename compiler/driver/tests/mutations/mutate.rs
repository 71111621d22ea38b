//! Deletes, swaps and repeats tokens. Most changes keep to tokens of one sort, so that the mutant gets past the parser.

use fastrand::Rng;

/// Words and operators that can stand for each other.
const SORTS: &[&str] = &[
    "var const param type ref in out inout",
    "for forall foreach coforall",
    "int uint real imag complex bool string bytes range domain locale nothing void nil none this",
    "owned shared borrowed unmanaged atomic sync",
    "record class union",
    "proc iter",
    "return yield throw delete",
    "begin defer serial local try try! cobegin",
    "break continue",
    "reduce scan",
    "+ - * / % ** & | ^ << >> && || == != < <= > >= .. ..< by align # :",
    "= += -= *= /= <=> reduce=",
    "0 1 2 -1 0.5 1i true \"\" b\"x\" 65536 9223372036854775807 18446744073709551615 (1,2) [1,2] {1..2} (1..) _",
];

pub fn mutate(text: &str, random: &mut Rng) -> String {
    let ranges = steeple_syntax::token_ranges(text);
    let mut tokens: Vec<_> = ranges.iter().map(|range| text[range.clone()].to_string()).collect();
    for _ in 0..[1, 1, 1, 2, 3][random.usize(..5)] {
        change(&mut tokens, random);
    }
    let starts = [0].into_iter().chain(ranges.iter().map(|range| range.end));
    let gaps = starts.zip(&ranges).map(|(start, next)| if text[start..next.start].contains('\n') { "\n" } else { " " });
    gaps.zip(&tokens).flat_map(|(gap, token)| [gap, token]).collect()
}

fn change(tokens: &mut [String], random: &mut Rng) {
    let Some(at) = random.choice(0..tokens.len()) else { return };
    let other = random.usize(..tokens.len());
    match random.u32(..20) {
        0 => tokens[at].clear(),
        1 => tokens.swap(at, other),
        2 => tokens[at] = format!("{0} {0}", tokens[at]),
        3..6 => statement(tokens, at).iter_mut().for_each(String::clear),
        6..9 => {
            let copy = statement(tokens, if random.bool() { at } else { other }).join(" ");
            statement(tokens, at).iter_mut().take(1).for_each(|first| first.insert_str(0, &format!("{copy} ")));
        }
        _ => replace_by_its_like(tokens, at, random),
    }
}

/// The tokens around `at`, up to a semicolon or a brace.
fn statement(tokens: &mut [String], at: usize) -> &mut [String] {
    let is_border = |token: &String| matches!(token.as_str(), ";" | "{" | "}");
    let end = tokens[at..].iter().position(|token| token == ";").map_or(tokens.len(), |steps| at + steps);
    let start = tokens[..end].iter().rposition(is_border).map_or(0, |border| border + 1);
    let end = tokens.len().min(end + 1);
    &mut tokens[start..end]
}

fn is_operand(token: &str) -> bool {
    steeple_syntax::parse_expression(Default::default(), token).1.is_empty()
}

/// Changes the first token from `start` on that has a sort, or is an operand.
fn replace_by_its_like(tokens: &mut [String], start: usize, random: &mut Rng) {
    let sort_of = |token: &str| SORTS.iter().find(|sort| sort.split(' ').any(|member| member == token));
    let Some(at) = (start..tokens.len()).find(|&at| is_operand(&tokens[at]) || sort_of(&tokens[at]).is_some()) else {
        return;
    };
    let nearby = tokens[at.saturating_sub(60)..tokens.len().min(at + 30)].iter().filter(|token| is_operand(token));
    let choices: Vec<_> = match sort_of(&tokens[at]) {
        Some(sort) => sort.split(' ').collect(),
        None if random.u32(..4) == 0 => SORTS[SORTS.len() - 1].split(' ').collect(),
        None => nearby.map(String::as_str).collect(),
    };
    tokens[at] = choices[random.usize(..choices.len())].to_string();
}

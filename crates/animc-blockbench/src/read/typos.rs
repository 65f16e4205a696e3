//! Molang with a typo, as Blockbench plays it.
//!
//! Blockbench refuses no expression, so projects keep their typos. It drops blank space, splits the text at the
//! loosest operator outside brackets, does the same with both sides, and takes whatever is left unreadable for 0.

use animc_molang::Program;

/// Each level parses its part again, so this bounds the time.
const MAX_DEPTH: usize = 32;
/// Of any math function but the rare ones of four.
const MAX_ARGUMENTS: usize = 3;

/// Valid Molang with the value that Blockbench gives `text`.
pub(super) fn repair(text: &str) -> String {
    let joined: String = text.split_whitespace().collect();
    Some(repair_part(&joined, 0)).filter(|repaired| is_valid(repaired)).unwrap_or_else(|| "0".to_owned())
}

fn is_valid(text: &str) -> bool {
    !text.is_empty() && !text.contains(';') && text.parse::<Program>().is_ok()
}

fn repair_part(text: &str, depth: usize) -> String {
    if is_valid(text) {
        return format!("({text})");
    }
    let is_arithmetic = !outside_brackets(text).any(|(_, letter)| ";?<>=&|".contains(letter));
    if depth == MAX_DEPTH || !is_arithmetic {
        return "0".to_owned();
    }
    if let Some(at) = loosest_operator(text) {
        let [left, right] = [&text[..at], &text[at + 1..]].map(|side| repair_part(side, depth + 1));
        return format!("({left}{}{right})", &text[at..=at]);
    }
    match text.split_once('(') {
        Some(("", rest)) if rest.ends_with(')') => repair_part(&rest[..rest.len() - 1], depth + 1),
        Some((name, rest)) if name.starts_with("math.") => repair_call(name, rest, depth + 1),
        _ => "0".to_owned(),
    }
}

/// Missing arguments are 0, and spare ones are dropped. `rest` follows the opening bracket.
fn repair_call(name: &str, rest: &str, depth: usize) -> String {
    // The last letter is taken for the closing bracket, whatever it is.
    let listed = &rest[..rest.floor_char_boundary(rest.len().saturating_sub(1))];
    let commas = outside_brackets(listed).filter(|&(_, letter)| letter == ',').map(|(at, _)| at);
    let (mut arguments, mut start) = (Vec::new(), 0);
    for end in commas.chain([listed.len()]).take(MAX_ARGUMENTS) {
        arguments.push(repair_part(&listed[start..end], depth));
        start = end + 1;
    }
    arguments.resize(MAX_ARGUMENTS, "0".to_owned());
    let mut calls = (1..=MAX_ARGUMENTS).map(|count| format!("{name}({})", arguments[..count].join(",")));
    calls.find(|call| is_valid(call)).unwrap_or_else(|| "0".to_owned())
}

/// With unbalanced brackets it matters from which end each operator is looked for.
fn loosest_operator(text: &str) -> Option<usize> {
    let last = |operator: char| {
        let is_sign = |at: usize| operator == '-' && text[..at].ends_with(['+', '-', '*', '/']);
        at_level_zero(text.char_indices().rev()).find(|&(at, letter)| letter == operator && !is_sign(at))
    };
    let first_product = || outside_brackets(text).find(|&(_, letter)| letter == '*');
    last('+').or_else(|| last('-')).or_else(first_product).or_else(|| last('/')).map(|(at, _)| at)
}

fn outside_brackets(text: &str) -> impl Iterator<Item = (usize, char)> {
    at_level_zero(text.char_indices())
}

fn at_level_zero(letters: impl Iterator<Item = (usize, char)>) -> impl Iterator<Item = (usize, char)> {
    let mut level = 0_isize;
    letters.filter(move |&(_, letter)| {
        level += isize::from(letter == '(') - isize::from(letter == ')');
        level == 0
    })
}

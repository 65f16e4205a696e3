//! What GeckoLib and AzureLib, mods for Java Edition, add to Bedrock's animation files.

use animc_core::LoopMode;
use animc_files::json::{Json, Kind, Problem, Text};
use animc_molang::did_you_mean;

use super::reader::{Dialect, Expr, Reader, UNKNOWN_FIELD};
use crate::easing::Easing;

/// Keys of a file's outer object.
const MARKERS: [&str; 2] = ["geckolib_format_version", "azurelib_format_version"];
/// The most operators that are rewritten in one expression.
const MAX_OPERATORS: usize = 64;
const NAMESPACES: [&str; 12] =
    ["q", "query", "v", "variable", "t", "temp", "c", "context", "math", "geometry", "material", "texture"];
const KEYWORDS: [&str; 6] = ["true", "false", "return", "this", "break", "continue"];

impl Dialect {
    /// By a marker, or else by the keys, since many exporters write none.
    pub fn of(root: &Json) -> Self {
        fn values(object: &Json) -> impl Iterator<Item = &Json> {
            object.members().iter().map(|member| &member.value)
        }
        let animations = root.get("animations").into_iter().flat_map(values);
        let mut channels = animations.filter_map(|it| it.get("bones")).flat_map(values).flat_map(values);
        let is_marked = MARKERS.iter().any(|marker| root.get(marker).is_some());
        if is_marked || is_emote(root) || channels.any(has_own_keys) { Self::GeckoLib } else { Self::Bedrock }
    }
}

/// Whether a file is for Emotecraft, which reads GeckoLib's forms too. Its key stands in each animation.
pub fn is_emote(root: &Json) -> bool {
    let animations = root.get("animations").map_or(&[][..], Json::members).iter().map(|member| &member.value);
    animations.chain([root]).any(|object| object.get("player_animation_library").is_some())
}

fn has_own_keys(json: &Json) -> bool {
    json.members()
        .iter()
        .any(|member| ["vector", "easing"].contains(&member.key.as_str()) || has_own_keys(&member.value))
}

/// A mod may register modes of its own, and what GeckoLib does not know plays once.
pub(super) fn loop_mode(json: &Json) -> LoopMode {
    match (&json.kind, json.as_str()) {
        (Kind::Bool(true), _) | (_, Some("true" | "loop")) => LoopMode::Loop,
        (_, Some("hold_on_last_frame")) => LoopMode::Hold,
        _ => LoopMode::Once,
    }
}

/// Whether a key is on a spline, and its easing.
pub(super) fn interpolation(reader: &mut Reader, key: &Json) -> (bool, Option<Easing>) {
    let parts = [Some(key), key.get("pre"), key.get("post")];
    let holder = parts.into_iter().flatten().find(|part| part.get("easing").and_then(Json::as_str).is_some());
    let names = [key.get("lerp_mode"), holder.and_then(|holder| holder.get("easing"))];
    let names: Vec<Text> = names.into_iter().flatten().filter_map(Json::as_text).collect();
    if names.iter().any(|name| name.eq_ignore_ascii_case("catmullrom")) {
        return (true, None);
    }
    let Some(name) = names.last() else { return (false, None) };
    let argument = holder.unwrap_or(key).get("easingArgs").and_then(|list| list.items().first());
    let argument = argument.and_then(|it| it.as_f64().or_else(|| it.as_str()?.trim().parse().ok()));
    let easing = Easing::named(name, argument);
    if easing.is_none() {
        let message = format!("GeckoLib has no easing {name}, and plays it as linear unless a mod adds it");
        reader.problems.push(Problem::new(UNKNOWN_FIELD, name.span, message, "use one like easeInOutSine"));
        return (false, Some(Easing::Linear));
    }
    (false, easing.filter(|&easing| easing != Easing::Linear))
}

/// GeckoLib's Molang as the game's: it has `^` and `%`, takes a `+` before a number, and reads an empty text as 0.
pub(super) fn expression(text: Text) -> Expr {
    let mut source = with_the_games_names(text.trim());
    if source.is_empty() || text.trim() == "NaN" {
        return Expr::Number(0.0);
    }
    let mut before = '(';
    source.retain(|letter| {
        let is_sign = letter == '+' && "(,+-*/?:".contains(before);
        before = if letter.is_whitespace() { before } else { letter };
        !is_sign
    });
    for (operator, function, joins) in [('^', "math.pow", ""), ('%', "math.mod", "*/")] {
        for _ in 0..MAX_OPERATORS {
            let Some(at) = source.find(operator) else { break };
            let (left, right) = (&source[..at], source[at + 1..].trim_start());
            let (head, first) = left.split_at(left.len() - operand_length(left.chars().rev(), [')', '('], joins));
            let sign = usize::from(right.starts_with('-'));
            let (second, tail) = right.split_at(sign + operand_length(right[sign..].chars(), ['(', ')'], ""));
            source = format!("{head}{function}({first},{second}){tail}");
        }
    }
    Expr::Molang(Box::new(Text { value: source, span: text.span }))
}

/// Any name is a variable to GeckoLib, and mods set their own, such as `ysm.head_yaw`. That becomes `v.ysm_head_yaw`.
fn with_the_games_names(mut rest: &str) -> String {
    let is_in_word = |letter: char| letter.is_ascii_alphanumeric() || "._".contains(letter);
    let mut out = String::new();
    while let Some(first) = rest.chars().next() {
        let length = match first {
            '\'' => rest[1..].find('\'').map_or(rest.len(), |end| end + 2),
            _ if is_in_word(first) => rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        let (word, after) = rest.split_at(length);
        let name = word.to_ascii_lowercase();
        let is_call = after.trim_start().starts_with('(');
        match name.as_str() {
            // `lerp(0, factor, x)` is the product, and ends with the call's own bracket.
            "math.to_deg" | "math.to_rad" if is_call => {
                let factor = if name == "math.to_deg" { 1_f64.to_degrees() } else { 1_f64.to_radians() };
                out += &format!("math.lerp(0,{factor},");
                rest = &after.trim_start()[1..];
                continue;
            }
            _ if first.is_ascii_alphabetic() && !is_call && is_own_variable(&name) => {
                out += &format!("v.{}", name.replace('.', "_"));
            }
            _ => out += word,
        }
        rest = after;
    }
    out
}

/// A slip in a namespace, as in `querry.anim_time`, is still reported.
fn is_own_variable(name: &str) -> bool {
    match name.split_once('.') {
        Some((namespace, _)) => !NAMESPACES.contains(&namespace) && did_you_mean(namespace, NAMESPACES).is_none(),
        None => !KEYWORDS.contains(&name),
    }
}

/// The bytes of the operand that `letters` start with: names, numbers and brackets, and the operators in `joins`.
fn operand_length(letters: impl Iterator<Item = char>, [open, close]: [char; 2], joins: &str) -> usize {
    let (mut depth, mut length) = (0, 0);
    for letter in letters {
        let is_part = letter.is_alphanumeric() || letter.is_whitespace() || "._".contains(letter);
        if letter == open {
            depth += 1;
        } else if letter == close && depth > 0 {
            depth -= 1;
        } else if depth == 0 && !is_part && !joins.contains(letter) {
            break;
        }
        length += letter.len_utf8();
    }
    length
}

//! Blockbench's Molang as the game's.
//!
//! A project's *placeholders* are lines of `name = expression` that give a value to whatever has none, even to a bare
//! name. Each is written out where it is used, so that constants fold and `q.anim_time` inside one is the clip's.

use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::files::Expr;
use animc_bedrock::player::Inputs;
use animc_bedrock::script::Compiler;
use animc_files::json::{Json, Kind, Problem, Text};

use super::fields::{Fields, Result, to_number, wrong_type};
use super::typos;

/// How deep placeholders may use each other, and how many bytes they may add to one expression.
const MAX_NESTING: usize = 16;
const MAX_GROWTH: usize = 4096;
const KEYWORDS: [&str; 7] = ["true", "false", "return", "loop", "for_each", "break", "continue"];
/// The player answers these, whatever a placeholder says.
const CLOCKS: [&str; 3] = ["query.anim_time", "query.life_time", "query.delta_time"];

#[derive(Default)]
pub(super) struct Placeholders {
    /// By [`canonical`] name.
    values: BTreeMap<String, String>,
}

impl Placeholders {
    /// What `inputs` set takes the place of the project's own value.
    pub fn read(root: Fields<'_>, inputs: &Inputs) -> Result<Self> {
        let mut buttons = BTreeMap::new();
        for button in root.objects("variable_placeholder_buttons")? {
            buttons.insert(button.text("id")?, button.number("value").unwrap_or_default().unwrap_or_default());
        }
        let given: BTreeSet<String> = inputs.names().map(canonical).collect();
        let mut values = BTreeMap::new();
        let lists = [root.text("animation_variable_placeholders")?, root.text("variable_placeholders")?];
        for (name, value) in lists.iter().flat_map(|list| list.lines()).filter_map(|line| line.split_once('=')) {
            let (name, value) = (canonical(name), value.trim().trim_end_matches(';'));
            let is_given = given.contains(&name) || given.contains(&format!("variable.{name}"));
            if is_given || value.is_empty() || CLOCKS.contains(&name.as_str()) {
                continue;
            }
            let value = match value.split_once('(') {
                Some(("slider" | "toggle" | "impulse", arguments)) => {
                    let id = arguments.split([',', ')']).next().unwrap_or_default().trim().trim_matches(['\'', '"']);
                    buttons.get(id).unwrap_or(&0.0).to_string()
                }
                _ => value.to_owned(),
            };
            values.entry(name).or_insert(value);
        }
        Ok(Self { values })
    }

    /// One value of a key, times `sign`. `this` stands for `neutral`. Adds what is wrong with its Molang to `faults`.
    pub fn expression(&self, json: &Json, sign: f64, neutral: f64, faults: &mut Vec<Problem>) -> Result<Expr> {
        let text = match &json.kind {
            Kind::String(text) => text.trim(),
            Kind::Number(_) | Kind::Null => return Ok(Expr::Number(sign * to_number(json)?)),
            _ => return Err(wrong_type(json, "a number or Molang")),
        };
        // JavaScript's NaN plays as 0.
        if text.is_empty() || text == "NaN" {
            return Ok(Expr::Number(0.0));
        }
        if text.parse().is_ok_and(f64::is_finite) {
            return Ok(Expr::Number(sign * to_number(json)?));
        }
        // Blockbench takes a lone statement for its value.
        let lone = text.trim_end_matches([';', ' ']);
        let mut is_statements = lone.contains(';') || lone.to_ascii_lowercase().starts_with("return");
        let mut value = self.translate(lone, neutral).ok_or_else(|| {
            let message = "the placeholders that this uses refer to themselves, or are too long";
            Problem::new("limit", json.span, message, "mend the project's variable placeholders")
        })?;
        if is_statements {
            value.push(';');
        }
        let mut molang = Text { value, span: json.span };
        if let Err(fault) = Compiler::default().expression(&molang) {
            faults.push(fault);
            molang.value = typos::repair(&molang.value);
            is_statements = false;
        }
        if sign < 0.0 {
            molang.value = if is_statements { negate_returns(&molang.value) } else { format!("-({})", molang.value) };
        }
        Ok(Expr::Molang(Box::new(molang)))
    }

    /// `None` beyond the limits.
    pub fn translate(&self, text: &str, neutral: f64) -> Option<String> {
        let mut expansion = Expansion { placeholders: self, neutral, out: String::new(), room: MAX_GROWTH };
        expansion.write(text, 0)?;
        Some(expansion.out)
    }
}

struct Expansion<'a> {
    placeholders: &'a Placeholders,
    neutral: f64,
    out: String,
    /// The bytes of placeholders that may still be written.
    room: usize,
}

impl Expansion<'_> {
    fn write(&mut self, mut rest: &str, depth: usize) -> Option<()> {
        let is_in_word = |character: char| character.is_ascii_alphanumeric() || matches!(character, '_' | '.');
        while let Some(first) = rest.chars().next() {
            let length = match first {
                '\'' => rest[1..].find('\'').map_or(rest.len(), |end| end + 2),
                _ if is_in_word(first) => rest.find(|character| !is_in_word(character)).unwrap_or(rest.len()),
                _ => first.len_utf8(),
            };
            if first.is_ascii_alphabetic() || first == '_' {
                rest = self.write_name(rest, length, depth)?;
                continue;
            }
            let is_repeated_space = first.is_whitespace() && self.out.ends_with(char::is_whitespace);
            // The game has no unary plus.
            let is_after_value = self.out.trim_end().ends_with(|last| is_in_word(last) || matches!(last, ')' | ']'));
            if !is_repeated_space && (first != '+' || is_after_value) {
                self.out.push_str(&rest[..length]);
            }
            rest = &rest[length..];
        }
        Some(())
    }

    /// Writes the name in the first `length` bytes of `text`, and gives what follows it.
    fn write_name<'t>(&mut self, text: &'t str, length: usize, depth: usize) -> Option<&'t str> {
        let values = &self.placeholders.values;
        let (word, after) = text.split_at(length);
        let name = canonical(word);
        // The placeholder of a query may name its arguments.
        let is_call = after.starts_with('(');
        let call_end = after.bytes().take(256).position(|byte| byte == b')').filter(|_| is_call);
        let mut after_call = after;
        let mut value = values.get(&name).filter(|_| !is_call || name.starts_with("query."));
        if let Some(end) = call_end.map(|end| length + end + 1) {
            value = values.get(&canonical(&text[..end])).or(value.filter(|_| !after[1..end - length].contains('(')));
            after_call = &text[end..];
        }
        let is_assigned = after.trim_start().starts_with('=') && !after.trim_start().starts_with("==");
        if let Some(value) = value.filter(|_| !is_assigned) {
            self.room = self.room.checked_sub(value.len() + name.len()).filter(|_| depth < MAX_NESTING)?;
            self.out.push('(');
            // What a script has set counts for more.
            if name.starts_with("variable.") {
                self.out.extend([&name, " ?? "]);
            }
            self.out.push('(');
            self.write(value, depth + 1)?;
            self.out.push_str("))");
            return Some(after_call);
        }
        match name.as_str() {
            "this" => self.out.push_str(&self.neutral.to_string()),
            "time" => self.out.push_str("query.life_time"),
            _ if is_call || name.contains('.') || KEYWORDS.contains(&name.as_str()) => self.out.push_str(&name),
            _ => self.out.extend(["variable.", &name]),
        }
        Some(after)
    }
}

/// A name in lower case, with its namespace in full and no spaces.
fn canonical(name: &str) -> String {
    let name: String = name.to_ascii_lowercase().split_whitespace().collect();
    let namespaces = [("v.", "variable."), ("q.", "query."), ("t.", "temp."), ("c.", "context.")];
    let long = namespaces.iter().find_map(|(short, long)| Some([*long, name.strip_prefix(short)?].concat()));
    long.unwrap_or(name)
}

/// Statements that return the negative of what these do.
fn negate_returns(statements: &str) -> String {
    let negate = |statement: &str| {
        let is_keyword = |&(at, word): &(usize, &str)| {
            let is_apart = |character: char| !character.is_ascii_alphanumeric() && !matches!(character, '_' | '.');
            statement[..at].chars().next_back().is_none_or(is_apart)
                && statement[at + word.len()..].starts_with(is_apart)
        };
        match statement.match_indices("return").find(is_keyword) {
            Some((at, word)) => format!("{}return -({})", &statement[..at], &statement[at + word.len()..]),
            None => statement.to_owned(),
        }
    };
    statements.split(';').map(negate).collect::<Vec<_>>().join(";")
}

//! Prints JSON the way people write packs.

use std::fmt::Write;

use glam::DVec3;
use serde_json::Value;

/// An array of plain values, or an object of those, goes on one line if it is no wider than this.
const INLINE_WIDTH: usize = 100;

/// A whole file: two-space indents, short arrays on one line, plain decimals, and a final newline.
///
/// A float keeps its decimal point (`0.0`), which float properties need; [`number`] gives integers where it can.
pub fn print(value: &Value) -> String {
    let mut text = Layout { newline: "\n", step: "  " }.print(value, "");
    text.push('\n');
    text
}

/// What [`print()`] gave, without the spaces and line breaks between its tokens.
pub fn minified(printed: &[u8]) -> Vec<u8> {
    let mut kept = Vec::with_capacity(printed.len());
    let (mut in_string, mut is_escaped) = (false, false);
    for &byte in printed {
        if in_string || !byte.is_ascii_whitespace() {
            kept.push(byte);
        }
        in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
    }
    kept
}

/// `value` rounded to `decimals` places, as an integer if it is whole.
pub fn number(value: f64, decimals: usize) -> Value {
    plain(decimal(value, decimals).parse().unwrap_or(value))
}

/// Three [`number`]s.
pub fn vector(value: DVec3, decimals: usize) -> Value {
    value.to_array().into_iter().map(|component| number(component, decimals)).collect()
}

/// `value` rounded to at most `decimals` places, with no exponent, trailing zero or `-0`.
pub fn decimal(value: f64, decimals: usize) -> String {
    let digits = format!("{value:.decimals$}");
    let digits = if decimals > 0 { digits.trim_end_matches('0').trim_end_matches('.') } else { &digits };
    if digits == "-0" { "0" } else { digits }.to_owned()
}

pub(super) fn plain(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 1e15 { (value as i64).into() } else { value.into() }
}

/// How a file breaks and indents its lines.
pub(super) struct Layout<'a> {
    pub newline: &'a str,
    pub step: &'a str,
}

impl Layout<'_> {
    /// A value that starts on a line with this indent.
    pub fn print(&self, value: &Value, indent: &str) -> String {
        let mut text = String::new();
        self.write(&mut text, value, indent);
        text
    }

    fn write(&self, out: &mut String, value: &Value, indent: &str) {
        let start = out.len();
        if fits_a_line(value) {
            write_inline(out, value);
            if out.len() - start <= INLINE_WIDTH || !holds_text(value) {
                return;
            }
            out.truncate(start);
        }
        let (brackets, entries): (_, Vec<_>) = match value {
            Value::Array(items) => (['[', ']'], items.iter().map(|item| (None, item)).collect()),
            Value::Object(members) => (['{', '}'], members.iter().map(|(key, item)| (Some(key), item)).collect()),
            _ => return write_inline(out, value),
        };
        let inner = format!("{indent}{}", self.step);
        out.push(brackets[0]);
        for (index, (key, item)) in entries.into_iter().enumerate() {
            out.extend([if index > 0 { "," } else { "" }, self.newline, &inner]);
            if let Some(key) = key {
                out.extend([&quote(key), ": "]);
            }
            self.write(out, item, &inner);
        }
        out.extend([self.newline, indent]);
        out.push(brackets[1]);
    }
}

pub(super) fn quote(text: &str) -> String {
    let is_plain = |byte: u8| byte >= b' ' && byte != b'"' && byte != b'\\';
    if text.bytes().all(is_plain) { ["\"", text, "\""].concat() } else { Value::from(text).to_string() }
}

fn is_scalar(value: &Value) -> bool {
    !value.is_array() && !value.is_object()
}

fn fits_a_line(value: &Value) -> bool {
    let is_statement = |item: &Value| item.as_str().is_some_and(|text| text.ends_with(';'));
    match value {
        Value::Array(items) => items.iter().all(is_scalar) && (items.len() < 2 || !items.iter().any(is_statement)),
        // Keyframes and the entries of an id table each get a line of their own.
        Value::Object(members) => {
            let is_record = |key: &String| key.starts_with(|first: char| !first.is_ascii_digit());
            members.len() <= 3
                && members.keys().all(is_record)
                && members.values().all(|item| !item.is_object() && fits_a_line(item))
                && (members.len() < 2 || members.values().filter(|item| item.is_string()).count() < members.len())
        }
        _ => true,
    }
}

fn holds_text(value: &Value) -> bool {
    value.is_object() || value.as_array().is_some_and(|items| items.iter().any(Value::is_string))
}

pub(super) fn write_inline(out: &mut String, value: &Value) {
    match value {
        Value::Array(items) => {
            out.push('[');
            for (index, item) in items.iter().enumerate() {
                out.push_str(if index > 0 { ", " } else { "" });
                write_inline(out, item);
            }
            out.push(']');
        }
        Value::Object(members) if !members.is_empty() => {
            for (index, (key, item)) in members.iter().enumerate() {
                out.extend([if index > 0 { ", " } else { "{ " }, &quote(key), ": "]);
                write_inline(out, item);
            }
            out.push_str(" }");
        }
        Value::Number(number) if number.is_f64() => {
            // Adding 0 turns -0 into 0. JSON's own printer is the quicker, but only `Display` never uses an exponent.
            let value = number.as_f64().unwrap_or_default() + 0.0;
            let start = out.len();
            let _ = if (1e-4..1e15).contains(&value.abs()) { write!(out, "{number}") } else { write!(out, "{value}") };
            if !out[start..].contains('.') {
                out.push_str(".0");
            }
        }
        Value::Number(number) => {
            let _ = write!(out, "{number}");
        }
        _ => out.push_str(&value.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn numbers_are_plain_and_keys_get_a_line_each() {
        let key = json!({"pre": [1e-7, -0.0, 2.0], "post": vector(DVec3::new(1.0, -1e-9, 0.126), 2)});
        let expected =
            "{\n  \"0.0\": [1, 2, 3],\n  \"0.5\": { \"pre\": [0.0000001, 0.0, 2.0], \"post\": [1, 0, 0.13] }\n}\n";
        assert_eq!(print(&json!({"0.0": [1, 2, 3], "0.5": key})), expected);
    }

    #[test]
    fn minifying_leaves_strings_alone() {
        let value = json!({"a b": ["v.x = \" \";", "\\", " "], "0.5": [1, 2.5]});
        assert_eq!(minified(print(&value).as_bytes()), value.to_string().into_bytes());
    }

    #[test]
    fn statements_get_a_line_each() {
        assert_eq!(print(&json!(["v.a = 1;", "v.b = 2;"])), "[\n  \"v.a = 1;\",\n  \"v.b = 2;\"\n]\n");
    }
}

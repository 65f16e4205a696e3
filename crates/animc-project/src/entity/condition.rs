//! The text of a transition's `when`.
//!
//! ```text
//! any  = all ("or" all)*        all = test ("and" test)*
//! test = "not" test | "(" any ")" | "end" | "true" | "false" | PARAMETER [COMPARISON (PARAMETER | VALUE)]
//! ```

use animc_core::Diagnostic;
use animc_files::unknown_name;
use animc_mixer::{Comparison, Condition, Parameter, Value};

/// Words that no parameter or choice may be called.
pub(super) const KEYWORDS: [&str; 6] = ["and", "or", "not", "end", "true", "false"];
const MAX_NESTING: usize = 16;

/// An error, and its byte in the text.
type Parsed<T> = Result<T, (usize, Diagnostic)>;

pub(super) fn parse(text: &str, parameters: &[Parameter]) -> Parsed<Condition> {
    let mut parser = Parser { text, at: 0, parameters };
    let condition = parser.any(0)?;
    if parser.peek().is_empty() { Ok(condition) } else { Err(parser.expected("`and` or `or`")) }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    parameters: &'a [Parameter],
}

impl<'a> Parser<'a> {
    /// The next word, operator or bracket; empty at the end.
    fn peek(&mut self) -> &'a str {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        let run = |belongs: fn(char) -> bool| rest.len() - rest.trim_start_matches(belongs).len();
        let word = run(|letter| letter.is_alphanumeric() || "_.+-".contains(letter));
        let operator = run(|letter| "<>=!&|".contains(letter));
        &rest[..rest.ceil_char_boundary(word.max(operator).max(1))]
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn expected(&mut self, what: &str) -> (usize, Diagnostic) {
        let found = self.peek();
        let help = match found {
            "&&" | "||" | "!" => "conditions are not Molang: write `and`, `or` and `not`",
            "=" => "compare with ==",
            "'" | "\"" => "write a choice without quotes",
            "," => "write decimals with a point",
            _ => "write it like \"speed > 0.5 and not (attack == jab or end)\"",
        };
        let found = if found.is_empty() { "ends".to_owned() } else { format!("has {found:?}") };
        (self.at, Diagnostic::new(format!("the condition {found} where it needs {what}")).with_cure(help))
    }

    fn any(&mut self, depth: usize) -> Parsed<Condition> {
        self.joined("or", Condition::Any, |parser| parser.joined("and", Condition::All, |parser| parser.test(depth)))
    }

    fn joined(
        &mut self,
        word: &str,
        join: fn(Vec<Condition>) -> Condition,
        part: impl Fn(&mut Self) -> Parsed<Condition>,
    ) -> Parsed<Condition> {
        let mut parts = vec![part(self)?];
        while self.eat(word) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { join(parts) })
    }

    fn test(&mut self, depth: usize) -> Parsed<Condition> {
        if depth == MAX_NESTING {
            return Err((self.at, Diagnostic::new("the condition is nested too deeply").with_cure("simplify it")));
        }
        if self.eat("not") {
            return Ok(Condition::Not(Box::new(self.test(depth + 1)?)));
        }
        if self.eat("(") {
            let inner = self.any(depth + 1)?;
            return if self.eat(")") { Ok(inner) } else { Err(self.expected("`)`")) };
        }
        let fixed =
            [("end", Condition::End), ("true", Condition::All(Vec::new())), ("false", Condition::Any(Vec::new()))];
        match fixed.into_iter().find(|(word, _)| self.eat(word)) {
            Some((_, condition)) => Ok(condition),
            None => self.comparison(),
        }
    }

    fn comparison(&mut self) -> Parsed<Condition> {
        let (name, names) = (self.peek(), self.parameters.iter().map(|parameter| &parameter.name[..]));
        let Some(left) = names.clone().position(|known| self.eat(known)) else {
            let is_name = name.starts_with(char::is_alphabetic);
            return Err(if is_name {
                (self.at, unknown_name("parameter", name, names))
            } else {
                self.expected("a parameter")
            });
        };
        let Some(how) = Comparison::ALL.into_iter().find(|how| self.eat(how.symbol())) else {
            return Ok(Condition::compare(left, Comparison::Unequal, 0.0));
        };
        let (word, parameter) = (self.peek(), &self.parameters[left]);
        let other = names.clone().position(|known| known == word).map(Value::Parameter);
        let Some(right) = parameter.parse(word).map(Value::Fixed).or(other) else {
            let known = parameter.choices.iter().map(String::as_str).chain(names);
            let is_name = word.starts_with(char::is_alphabetic);
            return Err(if is_name {
                (self.at, unknown_name("choice or parameter", word, known))
            } else {
                self.expected("a value")
            });
        };
        self.at += word.len();
        Ok(Condition::Compare(Value::Parameter(left), how, right))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(text: &str) -> Parsed<Condition> {
        parse(
            text,
            &[Parameter::new("speed", 0.0, 2.0), Parameter::choice("attack", vec!["none".into(), "jab".into()])],
        )
    }

    #[test]
    fn not_binds_tighter_than_and_which_binds_tighter_than_or() {
        let still = Condition::Not(Box::new(Condition::compare(0, Comparison::Unequal, 0.0)));
        let both = Condition::All(vec![still, Condition::compare(1, Comparison::Equal, 1.0)]);
        assert_eq!(parsed("end or not speed and attack==jab"), Ok(Condition::Any(vec![Condition::End, both])));
        assert_eq!(parsed("((speed>=-0.5))"), Ok(Condition::compare(0, Comparison::AtLeast, -0.5)));
        assert_eq!(
            parsed("speed < attack"),
            Ok(Condition::Compare(Value::Parameter(0), Comparison::Less, Value::Parameter(1)))
        );
    }

    #[test]
    fn faults_have_their_byte_and_their_help() {
        let deep = "(".repeat(10_000);
        for (text, byte, help) in [
            ("sped > 1", 0, "\"speed\""),
            ("attack == jap", 10, "\"jab\""),
            ("speed && end", 6, "not Molang"),
            ("speed = 1", 6, "=="),
            ("speed > 0,5", 9, "point"),
            ("attack == 'jab'", 10, "quotes"),
            ("(end", 4, "write it like"),
            ("speed > 剑", 8, "choose from"),
            ("", 0, "write it like"),
            (&deep, 16, "simplify"),
        ] {
            let (at, error) = parsed(text).unwrap_err();
            assert!(at == byte && error.cure().unwrap().contains(help), "{text}: {at} {error}");
        }
    }
}

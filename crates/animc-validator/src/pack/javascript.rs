//! Splits JavaScript into names, strings and signs, which is enough to find its imports and the members that it uses.

use animc_files::json::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Token<'a> {
    /// As it is written, so a string has its quotes.
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Token<'a> {
    /// What a string in single or double quotes holds.
    pub fn string(self) -> Option<&'a str> {
        let quote = self.text.chars().next().filter(|first| matches!(first, '"' | '\''))?;
        self.text[1..].strip_suffix(quote)
    }

    pub fn is_name(self) -> bool {
        self.text.starts_with(is_in_name)
    }
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '$')
}

/// The tokens without comments. A template or a regular expression is one token, and `?.` is another.
pub(super) fn tokens(source: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut start): (Vec<Token>, _) = (Vec::new(), 0);
    while let Some(first) = source[start..].chars().next() {
        let rest = &source[start..];
        let is_comment = rest.starts_with("//") || rest.starts_with("/*");
        let follows_value = tokens
            .last()
            .is_some_and(|last| (last.is_name() && last.text != "return") || matches!(last.text, ")" | "]"));
        let length = match first {
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            '/' if is_comment => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            '/' if !follows_value => quoted_length(rest, first),
            '"' | '\'' | '`' => quoted_length(rest, first),
            '?' if rest.starts_with("?.") => 2,
            _ if is_in_name(first) => rest.find(|next| !is_in_name(next)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        if !is_comment && !first.is_whitespace() {
            tokens.push(Token { text: &rest[..length], span: Span { start, end: start + length } });
        }
        start += length;
    }
    tokens
}

/// The bytes up to and with the closing `quote`. Only a template goes on past its line.
fn quoted_length(text: &str, quote: char) -> usize {
    let (mut characters, mut is_in_class) = (text.char_indices().skip(1), false);
    while let Some((at, character)) = characters.next() {
        match character {
            '\\' => drop(characters.next()),
            '[' | ']' if quote == '/' => is_in_class = character == '[',
            '\n' if quote != '`' => return at,
            _ if character == quote && !is_in_class => return at + 1,
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_strings_and_patterns_hide_what_they_hold() {
        let found = tokens("a / b /* 'c */ ?. 'd\\'//' // e\n= /[/']f/ `g\n'` é");
        let texts: Vec<&str> = found.iter().map(|token| token.text).collect();
        assert_eq!(texts, ["a", "/", "b", "?.", "'d\\'//'", "=", "/[/']f/", "`g\n'`", "é"]);
    }
}

//! Text to tokens. Brackets are matched here, which bounds their depth before anything recurses.

use crate::{MAX_DEPTH, Operator, Problem, Span};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token {
    Number(f32),
    /// A string; its span includes the quotes.
    Text,
    /// Identifiers joined by dots.
    Word,
    Operator(Operator),
    Arrow,
    /// One of `( ) [ ] { } , ; ? : ! = .`
    Mark(u8),
    End,
}

/// The tokens of `source`, the last of which is [`Token::End`].
pub(crate) fn tokenise(source: &str) -> Result<Vec<(Token, Span)>, Problem> {
    let mut tokens = Vec::with_capacity(source.len() / 4 + 2);
    let mut open = Vec::new();
    let mut start = 0;
    loop {
        start += count(&source.as_bytes()[start..], |byte| byte.is_ascii_whitespace());
        let (token, length) = next_token(source, start)?;
        let span = Span { start, end: start + length };
        match_bracket(&mut open, token, span)?;
        tokens.push((token, span));
        if token == Token::End {
            return Ok(tokens);
        }
        start = span.end;
    }
}

fn count(bytes: &[u8], test: impl Fn(u8) -> bool) -> usize {
    bytes.iter().take_while(|&&byte| test(byte)).count()
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'.'
}

fn next_token(source: &str, start: usize) -> Result<(Token, usize), Problem> {
    use Operator::*;
    let rest = &source.as_bytes()[start..];
    Ok(match rest {
        [] => (Token::End, 0),
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return number(source, start),
        [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => (Token::Word, count(rest, is_word_byte)),
        [b'\'', text @ ..] => match text.iter().position(|&byte| byte == b'\'') {
            Some(length) => (Token::Text, length + 2),
            None => {
                let problem = Problem::syntax(Span { start, end: source.len() }, "this string is never closed");
                return Err(problem.with_cure("end it with `'`; strings have no escapes"));
            }
        },
        [b'-', b'>', ..] => (Token::Arrow, 2),
        [b'<', b'=', ..] => (Token::Operator(LessOrEqual), 2),
        [b'>', b'=', ..] => (Token::Operator(GreaterOrEqual), 2),
        [b'=', b'=', ..] => (Token::Operator(Equal), 2),
        [b'!', b'=', ..] => (Token::Operator(NotEqual), 2),
        [b'&', b'&', ..] => (Token::Operator(And), 2),
        [b'|', b'|', ..] => (Token::Operator(Or), 2),
        [b'?', b'?', ..] => (Token::Operator(Coalesce), 2),
        [b'+' | b'-' | b'*' | b'/', b'=', ..] => {
            let problem = Problem::syntax(Span { start, end: start + 2 }, "Molang has no compound assignment");
            return Err(problem.with_cure(format!("write it out: `v.a = v.a {} b;`", char::from(rest[0]))));
        }
        [b'/', b'/' | b'*', ..] => {
            let problem = Problem::syntax(Span { start, end: start + 2 }, "Molang has no comments");
            return Err(problem.with_cure("move the comment out of the string"));
        }
        [b'+', ..] => (Token::Operator(Add), 1),
        [b'-', ..] => (Token::Operator(Subtract), 1),
        [b'*', ..] => (Token::Operator(Multiply), 1),
        [b'/', ..] => (Token::Operator(Divide), 1),
        [b'<', ..] => (Token::Operator(Less), 1),
        [b'>', ..] => (Token::Operator(Greater), 1),
        [mark, ..] if b"()[]{},;?:!=.".contains(mark) => (Token::Mark(*mark), 1),
        _ => return Err(foreign_character(source, start)),
    })
}

fn number(source: &str, start: usize) -> Result<(Token, usize), Problem> {
    let rest = &source.as_bytes()[start..];
    let mut length = count(rest, is_word_byte);
    if let [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = rest[length - 1..] {
        length += 1 + count(&rest[length + 1..], is_word_byte);
    }
    let span = Span { start, end: start + length };
    let text = &source[start..span.end];
    match text.strip_suffix(['f', 'F']).unwrap_or(text).parse::<f32>() {
        Ok(number) if number.is_finite() => Ok((Token::Number(number), length)),
        Ok(_) => Err(Problem::syntax(span, "this number is too large for 32 bits")),
        Err(_) => Err(Problem::syntax(span, format!("`{text:.40}` is not a number"))),
    }
}

fn foreign_character(source: &str, start: usize) -> Problem {
    let character = source[start..].chars().next().unwrap_or_default();
    let shown = match character {
        '!'..='~' => format!("`{character}`"),
        _ => format!("`{}` (U+{:04X})", character.escape_debug(), u32::from(character)),
    };
    let help = match character {
        '%' => "write `math.mod(a, b)`",
        '^' => "write `math.pow(a, b)`",
        '&' => "write `&&`",
        '|' => "write `||`",
        '"' | '`' | '\u{2018}'..='\u{201F}' => "strings take plain single quotes: `'text'`",
        _ if character.is_ascii() => "remove it",
        _ => "outside strings, only ASCII is allowed: type it again",
    };
    let span = Span { start, end: start + character.len_utf8() };
    Problem::syntax(span, format!("{shown} has no meaning in Molang")).with_cure(help)
}

/// `open` holds each bracket that is still open, with the one that closes it.
fn match_bracket(open: &mut Vec<([char; 2], Span)>, token: Token, span: Span) -> Result<(), Problem> {
    let pair = match token {
        Token::Mark(b'(') => ['(', ')'],
        Token::Mark(b'[') => ['[', ']'],
        Token::Mark(b'{') => ['{', '}'],
        Token::Mark(mark @ (b')' | b']' | b'}')) => {
            let found = char::from(mark);
            return match open.pop() {
                Some(([_, closer], _)) if closer == found => Ok(()),
                Some(([_, closer], _)) => Err(Problem::syntax(span, format!("expected `{closer}`, found `{found}`"))),
                None => Err(Problem::syntax(span, format!("this `{found}` closes nothing")).with_cure("remove it")),
            };
        }
        Token::End => {
            let Some(([opener, closer], span)) = open.pop() else { return Ok(()) };
            let problem = Problem::syntax(span, format!("this `{opener}` is never closed"));
            return Err(problem.with_cure(format!("add the `{closer}`")));
        }
        _ => return Ok(()),
    };
    open.push((pair, span));
    if open.len() > MAX_DEPTH { Err(Problem::too_deep(span)) } else { Ok(()) }
}

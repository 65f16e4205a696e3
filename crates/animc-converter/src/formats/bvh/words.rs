//! The words and numbers of a BVH file, with their places.

use animc_core::limits::MAX_MAGNITUDE;
use animc_core::{Diagnostic, Result};
use animc_files::text;

pub(super) const EXPORT_AGAIN: &str = "export or download it again";

/// A cursor in the text. Blank space of any kind parts words, and a brace is a word of its own.
#[derive(Clone, Copy)]
pub(super) struct Words<'a> {
    text: &'a str,
    /// Where the last word starts, and where it ends.
    start: usize,
    end: usize,
}

/// Old tools end a file with Ctrl-Z or pad it with zeros, and text from a web page has no-break spaces.
fn is_blank(letter: char) -> bool {
    letter.is_whitespace() || matches!(letter, '\0' | '\x1A' | '\u{FEFF}')
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, start: 0, end: 0 }
    }

    /// The next word; empty at the end of the text. Comments are passed over.
    pub fn word(&mut self) -> &'a str {
        loop {
            let rest = self.text[self.end..].trim_start_matches(is_blank);
            self.start = self.text.len() - rest.len();
            let is_comment = rest.starts_with('#') || rest.starts_with("//");
            let length = if is_comment {
                rest.find(['\n', '\r'])
            } else if rest.starts_with(['{', '}']) {
                Some(1)
            } else {
                rest.find(|letter| is_blank(letter) || matches!(letter, '{' | '}'))
            };
            self.end = self.start + length.unwrap_or(rest.len());
            if !is_comment {
                return &self.text[self.start..self.end];
            }
        }
    }

    /// The next word, and whether it is the first of its line.
    pub fn word_and_break(&mut self) -> (&'a str, bool) {
        let before = self.end;
        let word = self.word();
        (word, self.text[before..self.start].contains(['\n', '\r']))
    }

    /// The rest of the line, up to a brace. A name may hold spaces.
    pub fn name(&mut self) -> &'a str {
        let rest = &self.text[self.end..];
        let length = rest.find(['\n', '\r', '{']).unwrap_or(rest.len());
        self.end += length;
        rest[..length].trim_matches(is_blank)
    }

    /// Passes a keyword in any case, and a colon after it, with or without blank space around that.
    pub fn expect(&mut self, keyword: &str) -> Result<()> {
        let word = self.word();
        let before_colon = word.split(':').next().unwrap_or(word);
        if !before_colon.eq_ignore_ascii_case(keyword) {
            return Err(self.unexpected(&format!("{keyword:?}")));
        }
        self.end = self.start + before_colon.len();
        if let Some(rest) = self.text[self.end..].trim_start_matches(is_blank).strip_prefix(':') {
            self.end = self.text.len() - rest.len();
        }
        Ok(())
    }

    pub fn number(&mut self) -> Result<f64> {
        self.word();
        self.last_as_number()
    }

    /// The word that was read last. Programs that follow the system's language write a decimal comma.
    pub fn last_as_number(&self) -> Result<f64> {
        let word = &self.text[self.start..self.end];
        let with_point = || word.trim_matches(',').eq(word).then(|| word.replace(',', ".").parse().ok()).flatten();
        match word.parse::<f64>().ok().or_else(with_point) {
            Some(number) if number.abs() <= MAX_MAGNITUDE => Ok(number),
            Some(_) => Err(self.fault("not-finite", format!("{} is no number within {MAX_MAGNITUDE:e}", quoted(word)))),
            None if word.contains([',', ';']) => {
                Err(self.unexpected("a number").with_cure("separate numbers with spaces or tabs"))
            }
            None => Err(self.unexpected("a number")),
        }
    }

    pub fn count(&mut self) -> Result<usize> {
        let number = self.number()?;
        if number < 0.0 || number.fract() != 0.0 { Err(self.unexpected("a whole number")) } else { Ok(number as usize) }
    }

    /// A fault at the word that was read last.
    pub fn fault(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).with_code(code).at(text::place(self.text, self.start)).with_cure(EXPORT_AGAIN)
    }

    pub fn unexpected(&self, wanted: &str) -> Diagnostic {
        let message = match &self.text[self.start..self.end] {
            "" => format!("the file is cut short where {wanted} should follow"),
            word => format!("{wanted} should stand here, not {}", quoted(word)),
        };
        self.fault("structure", message)
    }
}

fn quoted(word: &str) -> String {
    format!("{:?}", &word[..word.floor_char_boundary(40)])
}

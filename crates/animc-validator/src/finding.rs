//! One fault, with all that the reports show of it.

use std::path::{Path, PathBuf};

use animc_core::{Diagnostic, Place};
use animc_files::json::{Json, Problem};

use crate::Level;
use crate::rules::Rule;

/// How many characters of a long line are kept on each side of a fault.
const CONTEXT: usize = 70;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    pub rule: &'static Rule,
    pub level: Level,
    pub message: String,
    pub help: String,
    pub file: PathBuf,
    /// `None` in a file that is not text, and for the whole of a file.
    pub location: Option<Location>,
}

/// A place in text. Lines and columns count from 1, and columns count characters.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub line: usize,
    pub column: usize,
    /// The column after the fault's last on this line.
    pub end_column: usize,
    /// The source line in three parts: before the fault, the fault, and after it. Each is cut short if it is long.
    pub excerpt: [String; 3],
}

impl Finding {
    /// A finding about a whole file, with the rule's own help.
    pub(crate) fn new(code: &str, file: &Path, message: impl Into<String>) -> Self {
        let rule = Rule::for_code(code);
        Self {
            rule,
            level: rule.level,
            message: message.into(),
            help: rule.help.to_owned(),
            file: file.to_owned(),
            location: None,
        }
    }

    /// The error of a reader. `text` is that of the file, if it is text.
    pub(crate) fn from_error(error: &Diagnostic, file: &Path, text: &str) -> Self {
        let mut finding = Self::new(error.code().unwrap_or_default(), file, error.message());
        finding.help = error.cure().map_or(finding.help, str::to_owned);
        match error.place() {
            Some(&Place::Text { line, column }) => {
                let source = text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
                let at = source.char_indices().nth(column.saturating_sub(1)).map_or(source.len(), |(at, _)| at);
                finding.location = Some(Location::new(source, (at, at), line, column));
            }
            Some(Place::Pointer(pointer)) if !pointer.is_empty() => {
                finding.message = format!("{pointer}: {}", finding.message);
                finding.location = Location::of_pointer(pointer, text);
            }
            Some(Place::Byte(offset)) => finding.message = format!("byte {offset}: {}", finding.message),
            _ => {}
        }
        finding
    }

    /// The problems of one file, placed in one pass over its text. An empty help means the rule's own.
    pub(crate) fn from_problems(mut problems: Vec<Problem>, file: &Path, text: &str) -> Vec<Self> {
        problems.sort_by_key(|problem| (problem.span, problem.code));
        // Several entities may run into the same fault of a file that they share.
        problems.dedup_by(|a, b| {
            (a.span, a.code) == (b.span, b.code)
                && (a.code == "missing-short-name" || a.code == "unset-variable" || a.message == b.message)
        });
        let (mut done, mut line, mut column) = (0, 1, 1);
        let place = |problem: Problem| {
            let [start, end] = [problem.span.start, problem.span.end].map(|at| text.floor_char_boundary(at));
            if let Place::Text { line: lines, column: columns } = animc_core::text::place(&text[done..], start - done) {
                (done, line, column) =
                    (start, line + lines - 1, if lines > 1 { columns } else { column + columns - 1 });
            }
            let finding = Self::new(problem.code, file, problem.message);
            let help = if problem.help.is_empty() { finding.help.clone() } else { problem.help };
            Self { help, location: Some(Location::new(text, (start, end.max(start)), line, column)), ..finding }
        };
        problems.into_iter().map(place).collect()
    }

    pub(crate) fn order(&self) -> impl Ord {
        (&self.file, self.location.as_ref().map(|at| (at.line, at.column)), self.rule.code, &self.message)
    }
}

impl Location {
    /// Where the value at a JSON pointer starts, or the nearest value around it that is there.
    fn of_pointer(pointer: &str, text: &str) -> Option<Self> {
        let root = Json::parse(text).ok()?;
        let steps = pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"));
        let reached = steps.scan(&root, |json, step| json.at(&[&step]).inspect(|inner| *json = inner));
        let span = reached.last().unwrap_or(&root).span;
        let Place::Text { line, column } = animc_core::text::place(text, span.start) else { return None };
        Some(Self::new(text, (span.start, span.end), line, column))
    }

    fn new(text: &str, (start, end): (usize, usize), line: usize, column: usize) -> Self {
        fn on_line(characters: impl Iterator<Item = char>) -> Vec<char> {
            characters.take_while(|character| !matches!(character, '\r' | '\n')).take(CONTEXT + 1).collect()
        }
        let shown = |characters: &[char]| -> String {
            characters.iter().take(CONTEXT).chain(characters.get(CONTEXT).map(|_| &'…')).collect()
        };
        let fault = on_line(text[start..end].chars());
        let is_whole =
            fault.len() <= CONTEXT && fault.iter().map(|character| character.len_utf8()).sum::<usize>() == end - start;
        let after = if is_whole { shown(&on_line(text[end..].chars())) } else { String::new() };
        let before = shown(&on_line(text[..start].chars().rev())).chars().rev().collect();
        Self { line, column, end_column: column + fault.len().max(1), excerpt: [before, shown(&fault), after] }
    }
}

#[cfg(test)]
mod tests {
    use animc_files::json::Span;

    use super::*;

    #[test]
    fn places_count_characters_and_long_lines_are_cut() {
        let text = format!("{{\r\n \"é\": [1, 2],\n{}X{}}}", " ".repeat(500), " ".repeat(500));
        let at = |found: char| {
            text.find(found).map(|start| Problem::new("wrong-type", Span { start, end: start + 1 }, "", ""))
        };
        let findings =
            Finding::from_problems(['X', '2', '1'].into_iter().filter_map(at).collect(), Path::new("a"), &text);
        let places: Vec<_> = findings.into_iter().filter_map(|finding| finding.location).collect();
        assert!(places.iter().map(|at| (at.line, at.column)).eq([(2, 8), (2, 11), (3, 501)]));
        assert_eq!(places[1].excerpt, [" \"é\": [1, ", "2", "],"]);
        assert_eq!(places[2].excerpt.concat().chars().count(), 2 * CONTEXT + 3);
    }
}

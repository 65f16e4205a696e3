//! Errors and warnings as data: what is wrong, where, and what to do.

use std::fmt;
use std::path::{Path, PathBuf};

/// A result whose error is a [`Diagnostic`].
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// A place inside a file.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    /// A position in text. Both count from 1, and columns count characters.
    Text {
        /// The line.
        line: usize,
        /// The column.
        column: usize,
    },
    /// A JSON pointer, such as `/animations/0/samplers/2`.
    Pointer(String),
    /// An offset in a binary file.
    Byte(usize),
}

/// An error or a warning. Which of the two it is follows from how it is returned.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    message: String,
    code: Option<&'static str>,
    file: Option<PathBuf>,
    place: Option<Place>,
    help: Option<String>,
    summary: Option<String>,
}

impl Diagnostic {
    /// Says what is wrong, in lower case and with no full stop.
    pub fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Details { message, code: None, file: None, place: None, help: None, summary: None }))
    }

    /// Adds what the user can do about it.
    #[must_use]
    #[doc(alias = "with_help")]
    pub fn with_cure(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Makes a warning a note: it asks for no change, so a few words of `summary` may be shown in its place.
    #[must_use]
    pub fn with_summary(mut self, summary: impl Into<String>) -> Self {
        self.0.summary = Some(summary.into());
        self
    }

    /// Adds the stable name of this kind of fault, such as `key-order`.
    #[must_use]
    pub fn with_code(mut self, code: &'static str) -> Self {
        self.0.code = Some(code);
        self
    }

    /// Names the file, unless code closer to the fault already did.
    #[must_use]
    pub fn in_file(mut self, file: impl AsRef<Path>) -> Self {
        self.0.file.get_or_insert_with(|| file.as_ref().to_owned());
        self
    }

    /// Names the place, unless code closer to the fault already did.
    #[must_use]
    pub fn at(mut self, place: Place) -> Self {
        self.0.place.get_or_insert(place);
        self
    }

    /// Names the place by a JSON pointer.
    #[must_use]
    pub fn at_pointer(self, pointer: impl Into<String>) -> Self {
        self.at(Place::Pointer(pointer.into()))
    }

    /// Puts `subject: ` in front of the message.
    #[must_use]
    pub fn about(mut self, subject: impl fmt::Display) -> Self {
        self.0.message = format!("{subject}: {}", self.0.message);
        self
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The short form of a note. Errors and other warnings have none.
    pub fn summary(&self) -> Option<&str> {
        self.0.summary.as_deref()
    }

    /// The stable name of this kind of fault.
    pub fn code(&self) -> Option<&'static str> {
        self.0.code
    }

    /// The file that holds the fault.
    pub fn file(&self) -> Option<&Path> {
        self.0.file.as_deref()
    }

    /// Where in the file the fault is.
    pub fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    /// What the user can do about it.
    #[doc(alias = "help")]
    pub fn cure(&self) -> Option<&str> {
        self.0.help.as_deref()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.file().map(Path::display), self.place()) {
            (Some(file), Some(Place::Text { line, column })) => write!(f, "{file}:{line}:{column}: ")?,
            (None, Some(Place::Text { line, column })) => write!(f, "line {line}, column {column}: ")?,
            (Some(file), _) => write!(f, "{file}: ")?,
            (None, _) => {}
        }
        match self.place() {
            Some(Place::Pointer(pointer)) if !pointer.is_empty() => write!(f, "{pointer}: ")?,
            Some(Place::Byte(offset)) => write!(f, "byte {offset}: ")?,
            _ => {}
        }
        f.write_str(self.message())?;
        self.cure().map_or(Ok(()), |help| write!(f, "\n  help: {help}"))
    }
}

impl std::error::Error for Diagnostic {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_innermost_file_and_place_win() {
        let error = Diagnostic::new("no such node").at_pointer("/nodes/3").in_file("a.gltf");
        let error = error.with_cure("export it again").at(Place::Byte(0)).in_file("outer.zip");
        assert_eq!(error.to_string(), "a.gltf: /nodes/3: no such node\n  help: export it again");
    }

    #[test]
    fn text_places_read_as_editors_expect() {
        let error = Diagnostic::new("stray comma").at(Place::Text { line: 3, column: 9 }).in_file("a.json");
        assert_eq!(error.to_string(), "a.json:3:9: stray comma");
    }
}

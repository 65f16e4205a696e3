//! Faults that know their span, so that they can be shown in the source.

use animc_core::Diagnostic;

use super::Span;

/// Something wrong at a place in one file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// The code of the validator's rule.
    pub code: &'static str,
    pub span: Span,
    pub message: String,
    pub help: String,
}

impl Problem {
    pub fn new(code: &'static str, span: Span, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { code, span, message: message.into(), help: help.into() }
    }

    /// Makes the help "did you mean", if one of the `known` names is much like `name`.
    #[must_use]
    pub fn suggesting<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        let alike = known.into_iter().filter(|&other| other != name && other.len().abs_diff(name.len()) <= 4);
        match animc_molang::did_you_mean(name, alike) {
            Some(found) => Self { help: format!("did you mean {found:?}?"), ..self },
            None => self,
        }
    }

    /// The problem with its line and column in `text`.
    pub fn to_diagnostic(&self, text: &str) -> Diagnostic {
        let place = animc_core::text::place(text, self.span.start);
        Diagnostic::new(&self.message).with_code(self.code).with_cure(&self.help).at(place)
    }
}

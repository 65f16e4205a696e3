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
    pub cure: String,
}

impl Problem {
    pub fn new(code: &'static str, span: Span, message: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { code, span, message: message.into(), cure: cure.into() }
    }

    /// Makes the cure "did you mean", if one of the `known` names is much like `name`.
    #[must_use]
    pub fn suggesting<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match closest(name, known) {
            Some(found) => Self { cure: format!("did you mean {found:?}?"), ..self },
            None => self,
        }
    }

    /// The problem with its line and column in `text`.
    pub fn to_diagnostic(&self, text: &str) -> Diagnostic {
        let place = animc_core::text::place(text, self.span.start);
        Diagnostic::new(&self.message).with_code(self.code).with_cure(&self.cure).at(place)
    }
}

/// The one of `known` that `name` is most likely a slip for.
pub fn closest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    // Comparing costs the product of the lengths, and nobody mistypes a name this long.
    const LONGEST: usize = 200;
    let (wanted, most) = (name.to_lowercase(), (name.len() / 3).clamp(1, 3));
    let alike = known.into_iter().filter(|other| name.len() <= LONGEST && other.len().abs_diff(name.len()) <= most);
    let scored = alike.filter(|&other| other != name).map(|other| {
        let lower = other.to_lowercase();
        // Ids share long prefixes, which add nothing to the distance.
        let shared: usize =
            wanted.chars().zip(lower.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
        (strsim::osa_distance(&wanted[shared..], &lower[shared..]), other)
    });
    scored.filter(|&(distance, _)| distance <= most).min().map(|(_, other)| other)
}

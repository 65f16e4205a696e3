//! What is wrong with a piece of Molang, and where.

use std::fmt;

use animc_core::Diagnostic;

use crate::Span;

/// The kinds of [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    /// The text does not fit the grammar.
    Syntax,
    /// There is no such `math` function.
    UnknownFunction,
    /// A `math` function has too few or too many arguments.
    FunctionArguments,
    /// The text nests too deep, runs too long or builds too large a struct.
    Limit,
    /// There is no such query, or none in this engine version.
    UnknownQuery,
    /// A query has too few or too many arguments.
    QueryArguments,
    /// A query stands where it has no meaning.
    Misplaced,
    /// A query still works, but is on its way out.
    Deprecated,
    /// The operators group differently in other engine versions.
    Precedence,
    /// The game may read this in another way than it seems to say.
    Doubtful,
}

/// An error or a warning about a span of Molang text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    kind: ProblemKind,
    span: Span,
    message: String,
    help: Option<String>,
}

impl Problem {
    pub(crate) fn new(kind: ProblemKind, span: Span, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, span, message: message.into(), help: None }))
    }

    pub(crate) fn syntax(span: Span, message: impl Into<String>) -> Self {
        Self::new(ProblemKind::Syntax, span, message)
    }

    pub(crate) fn too_deep(span: Span) -> Self {
        Self::new(ProblemKind::Limit, span, format!("the expression nests deeper than {} levels", crate::MAX_DEPTH))
            .with_cure("split it into statements that keep their results in variables")
    }

    pub(crate) fn with_cure(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    pub(crate) fn suggesting(self, namespace: &str, name: Option<&str>) -> Self {
        match name {
            Some(name) => self.with_cure(format!("did you mean `{namespace}{name}`?")),
            None => self,
        }
    }

    /// The kind of problem.
    pub fn kind(&self) -> ProblemKind {
        self.0.kind
    }

    /// The bytes of the text that it is about.
    pub fn span(&self) -> Span {
        self.0.span
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// What the user can do about it.
    pub fn help(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The problem as a diagnostic that quotes `source` around the span. The caller adds the file and the place.
    pub fn to_diagnostic(&self, source: &str) -> Diagnostic {
        const REACH: usize = 40;
        let start = source.floor_char_boundary(self.span().start);
        let from = source.floor_char_boundary(start.saturating_sub(REACH));
        let to = source.floor_char_boundary(start + REACH);
        let dots = |is_cut| if is_cut { "..." } else { "" };
        let diagnostic = Diagnostic::new(format!(
            "{}, at character {} of `{}{}{}`",
            self.message(),
            source[..start].chars().count() + 1,
            dots(from > 0),
            source[from..to].replace(char::is_control, " "),
            dots(to < source.len()),
        ));
        self.help().into_iter().fold(diagnostic.with_code("molang"), Diagnostic::with_cure)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.message())
    }
}

impl std::error::Error for Problem {}

/// The candidate that `name` most likely misspells, ignoring case. The first one wins a tie.
pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_NAME: usize = 200;
    const MAX_EDITS: usize = 4;
    let name = Some(name).filter(|name| name.len() <= LONGEST_NAME)?.to_lowercase();
    let edit_distance = |candidate: &'a str| {
        let lower = candidate.to_lowercase();
        let (ours, theirs) = differing_parts(&name, &lower);
        let length = ours.chars().count();
        let allowed = (length / 3).clamp(1, MAX_EDITS);
        let missing = ours.chars().filter(|&letter| !theirs.contains(letter));
        let is_near = length.abs_diff(theirs.chars().count()) <= allowed && missing.count() <= allowed;
        let distance = is_near.then(|| strsim::osa_distance(ours, theirs))?;
        (distance <= allowed).then_some((distance, candidate))
    };
    let alike = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(name.len()) <= 4 * MAX_EDITS);
    alike.filter_map(edit_distance).min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}

/// Two ids or paths without the parts that they share at both ends, which would make any two of a kind look alike.
fn differing_parts<'a>(mut ours: &'a str, mut theirs: &'a str) -> (&'a str, &'a str) {
    const SEPARATORS: [char; 3] = ['.', '/', ':'];
    while let (Some(a), Some(b)) = (ours.split_once(SEPARATORS), theirs.split_once(SEPARATORS))
        && a.0 == b.0
    {
        (ours, theirs) = (a.1, b.1);
    }
    while let (Some(a), Some(b)) = (ours.rsplit_once(SEPARATORS), theirs.rsplit_once(SEPARATORS))
        && a.1 == b.1
    {
        (ours, theirs) = (a.0, b.0);
    }
    (ours, theirs)
}

/// `takes 1 to 2 arguments, not 3`.
pub(crate) fn describe_arity(least: usize, most: Option<usize>, found: usize) -> String {
    let expected = match most {
        Some(0) => "no".to_owned(),
        Some(most) if most == least => least.to_string(),
        Some(most) => format!("{least} to {most}"),
        None => format!("at least {least}"),
    };
    let plural = if least == 1 && most.is_none_or(|most| most == 1) { "" } else { "s" };
    format!("takes {expected} argument{plural}, not {found}")
}

#[cfg(test)]
mod tests {
    use super::did_you_mean;

    #[test]
    fn only_the_part_of_an_id_that_differs_is_weighed() {
        let known = ["animation.cow.walk", "animation.polar_bear.walk"];
        assert_eq!(did_you_mean("animation.fox.walk", known), None);
        assert_eq!(did_you_mean("animation.PolarBear.walk", known), Some(known[1]));
        assert_eq!(did_you_mean("animations.cow.walk", known), Some(known[0]));
        assert_eq!(did_you_mean("animation.cow_walk", known), Some(known[0]));
    }
}

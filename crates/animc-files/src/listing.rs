//! Messages that list names.

use std::collections::BTreeSet;

use animc_core::Diagnostic;

/// The first few different names, in their order.
pub fn name_list<T: AsRef<str> + Ord + Clone>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 12;
    let mut seen = BTreeSet::new();
    let names: Vec<T> = names.into_iter().filter(|name| seen.insert(name.clone())).collect();
    let shown = names.iter().take(SHOWN).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if names.len() > SHOWN { format!("{shown} and {} more", names.len() - SHOWN) } else { shown }
}

/// One warning that names the first few different `subjects`, unless there are none.
pub fn warning_listing(subjects: impl IntoIterator<Item = String>, what: &str) -> Option<Diagnostic> {
    let list = name_list(subjects.into_iter().map(|subject| format!("{subject:?}")));
    (!list.is_empty()).then(|| Diagnostic::new(format!("{what}: {list}")))
}

/// One note that names all the different `subjects`, unless there are none. Its summary is like `3 bones renamed`.
pub fn note_listing(
    subjects: impl IntoIterator<Item = String>,
    what: &str,
    [noun, outcome]: [&str; 2],
) -> Option<Diagnostic> {
    let mut seen = BTreeSet::new();
    let quoted = subjects.into_iter().map(|subject| format!("{subject:?}"));
    let names: Vec<String> = quoted.filter(|name| seen.insert(name.clone())).collect();
    let summary = format!("{} {outcome}", counted(names.len(), noun));
    (!names.is_empty()).then(|| Diagnostic::new(format!("{what}: {}", names.join(", "))).with_summary(summary))
}

/// A count and its noun, like `1 clip` or `3 clips`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The error for a name that is none of the `known` ones.
pub fn unknown_name<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Diagnostic {
    let known: Vec<&str> = known.into_iter().collect();
    let help = match animc_molang::did_you_mean(name, known.iter().copied()) {
        Some(nearest) => format!("did you mean {nearest:?}?"),
        None if known.is_empty() => "there are none yet".to_owned(),
        None => format!("choose from {}", name_list(known.iter().map(|name| format!("{name:?}")))),
    };
    Diagnostic::new(format!("there is no {kind} {name:?}")).with_cure(help)
}

//! Warnings that list what they are about.

use std::collections::BTreeMap;

use animc_core::Diagnostic;

/// One warning that names the first few different `subjects`, unless there are none.
pub fn warning_listing(subjects: impl IntoIterator<Item = String>, what: &str) -> Option<Diagnostic> {
    const SHOWN: usize = 12;
    let mut places: BTreeMap<String, usize> = BTreeMap::new();
    for (place, subject) in subjects.into_iter().enumerate() {
        places.entry(subject).or_insert(place);
    }
    let mut subjects: Vec<_> = places.into_iter().collect();
    subjects.sort_by_key(|(_, place)| *place);
    let mut shown: Vec<String> = subjects.iter().take(SHOWN).map(|(subject, _)| format!("{subject:?}")).collect();
    shown.extend((subjects.len() > SHOWN).then(|| format!("and {} more", subjects.len() - SHOWN)));
    (!shown.is_empty()).then(|| Diagnostic::new(format!("{what}: {}", shown.join(", "))))
}

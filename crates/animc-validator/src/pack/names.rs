//! What ids and names may be made of.

use animc_files::json::{Problem, Text};

use super::fault;

/// Checks an id that should start with `prefix`.
pub(super) fn check_id(id: &Text, prefix: &str, problems: &mut Vec<Problem>) {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.' | '-' | ':');
    let (code, what) = if !id.is_ascii() || id.is_empty() {
        ("illegal-id", "is empty or not ASCII".to_owned())
    } else if !id.to_lowercase().starts_with(prefix) {
        ("unsafe-name", format!("does not start with {prefix:?}"))
    } else if let Some(odd) = id.chars().find(|&letter| !is_plain(letter)) {
        ("unsafe-name", format!("has the character {odd:?}"))
    } else if prefix == "animation." && id.contains(|letter: char| letter.is_ascii_uppercase()) {
        ("unsafe-name", "has capitals".to_owned())
    } else {
        return;
    };
    problems.push(fault(code, id.span, format!("the id {id} {what}")));
}

/// Checks the name of a bone or a state.
pub(super) fn check_name(kind: &str, name: &Text, problems: &mut Vec<Problem>) {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '.' | '-');
    if !name.starts_with(|first: char| first.is_ascii_alphabetic()) || !name.chars().all(is_plain) {
        let message = format!("the {kind} {name} is not a letter followed by letters, digits, _, . or -");
        problems.push(fault("unsafe-name", name.span, message));
    }
}

/// Checks the id of an entity or a property.
pub(super) fn check_namespaced(id: &Text, problems: &mut Vec<Problem>) {
    if id.is_ascii() && !id.split_once(':').is_some_and(|(namespace, name)| !namespace.is_empty() && !name.is_empty()) {
        problems.push(fault("unsafe-name", id.span, format!("the id {id} is not of the form namespace:name")));
    } else {
        check_id(id, "", problems);
    }
}

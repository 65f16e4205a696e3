//! Behaviour entities and manifests, each by itself.

use animc_bedrock::MAX_PROPERTIES;
use animc_bedrock::files::{Behaviour, Manifest, Property, PropertyKind};
use animc_files::json::{Json, Problem, Text};

use super::fault;
use super::molang::Scanner;
use super::names::check_namespaced;

const MAX_ENUM_VALUES: usize = 16;
const MAX_ENUM_LENGTH: usize = 32;

pub(super) fn check(entity: &Behaviour, root: &Json, scanner: &mut Scanner<'_>) {
    let weights = animated(root).filter_map(|(_, weight)| weight?.as_text());
    let computed = entity.properties.iter().filter(|property| property.kind != PropertyKind::Enum);
    for text in weights.chain(computed.filter_map(|property| property.default.as_ref()?.as_text())) {
        scanner.expression(&text);
    }
    let (text, problems) = (scanner.compiler.text, &mut *scanner.problems);
    check_namespaced(&entity.identifier, problems);
    if let Some(extra) = entity.properties.get(MAX_PROPERTIES) {
        let message = format!(
            "{} properties are more than the {MAX_PROPERTIES} that an entity may have",
            entity.properties.len()
        );
        problems.push(fault("property-limit", extra.name.span, message));
    }
    entity.properties.iter().for_each(|property| check_property(property, text, problems));
    let part = |key: &str| root.at(&["minecraft:entity", key]);
    let groups = part("component_groups").into_iter().flat_map(Json::members).map(|group| &group.value);
    for component in groups.chain(part("components")).flat_map(Json::members) {
        check_component(&component.key, problems);
    }
}

/// A name that is like none of the known ones may be a later game's, and passes.
fn check_component(name: &Text, problems: &mut Vec<Problem>) {
    let known = || include_str!("components.txt").lines().skip(1).flat_map(str::split_whitespace);
    let (namespace, id) = name.split_once(':').unwrap_or(("", name));
    if namespace == "minecraft" && known().any(|known| known == id) {
        return;
    }
    let is_games = namespace.is_empty() || strsim::damerau_levenshtein(&namespace.to_lowercase(), "minecraft") <= 2;
    let distances = known().map(|known| (strsim::damerau_levenshtein(&id.to_lowercase(), known), known));
    if let Some((_, meant)) =
        distances.min().filter(|&(distance, _)| is_games && distance <= (id.len() / 4).clamp(1, 2))
    {
        let help = format!("did you mean \"minecraft:{meant}\"?");
        problems.push(Problem::new("unknown-component", name.span, format!("there is no component {name}"), help));
    }
}

/// A part of a behaviour entity's description.
pub(super) fn described<'a>(root: &'a Json, key: &str) -> Option<&'a Json> {
    root.at(&["minecraft:entity", "description", key])
}

/// The short names in `scripts.animate`, each with its weight.
pub(super) fn animated(root: &Json) -> impl Iterator<Item = (Text, Option<&Json>)> {
    let entries = described(root, "scripts").and_then(|scripts| scripts.get("animate")).map_or(&[][..], Json::items);
    entries.iter().flat_map(|entry| {
        let weighted = entry.members().iter().map(|member| (member.key.clone(), Some(&member.value)));
        entry.as_text().map(|name| (name, None)).into_iter().chain(weighted)
    })
}

fn check_property(
    Property { name, kind, default, range, values, .. }: &Property,
    text: &str,
    problems: &mut Vec<Problem>,
) {
    check_namespaced(name, problems);
    for number in default.iter().chain(range).filter(|json| *kind == PropertyKind::Float && json.as_f64().is_some()) {
        let spelled = &text[number.span.range()];
        if !spelled.contains(['.', 'e', 'E']) {
            let message = format!("the float property {name} has the integer {spelled}");
            problems.push(Problem::new("float-property", number.span, message, format!("write {spelled}.0")));
        }
    }
    let mut refuse =
        |span, what: String| problems.push(fault("property-limit", span, format!("the property {name} {what}")));
    let bounds: Vec<f64> = range.iter().filter_map(Json::as_f64).collect();
    if let (&[low, high], Some((value, span))) =
        (&bounds[..], default.as_ref().and_then(|json| Some((json.as_f64()?, json.span))))
        && !(low..=high).contains(&value)
    {
        refuse(span, format!("has the default {value}, outside its range of {low} to {high}"));
    }
    // Any other default of an enum is Molang.
    let is_word = |default: &Text| default.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    if let Some(default) = default.as_ref().and_then(Json::as_text).filter(is_word)
        && *kind == PropertyKind::Enum
        && values.iter().all(|value| value.value != default.value)
    {
        refuse(default.span, format!("has the default {default}, which is none of its values"));
    }
    if let Some(extra) = values.get(MAX_ENUM_VALUES) {
        refuse(extra.span, format!("has more than {MAX_ENUM_VALUES} values"));
    }
    if let Some(long) = values.iter().find(|value| value.len() > MAX_ENUM_LENGTH) {
        refuse(long.span, format!("has a value of more than {MAX_ENUM_LENGTH} characters"));
    }
}

pub(super) fn check_manifest(manifest: &Manifest, problems: &mut Vec<Problem>) {
    let own: Vec<_> = [&manifest.uuid].into_iter().chain(manifest.modules.iter().map(|(_, uuid)| uuid)).collect();
    let is_uuid = |text: &str| {
        text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && text.chars().all(|digit| digit == '-' || digit.is_ascii_hexdigit())
    };
    // A UUID that is missing has no span, and is reported as missing.
    for uuid in own.iter().copied().chain(&manifest.dependencies).filter(|uuid| uuid.span.end > 0 && !is_uuid(uuid)) {
        problems.push(fault("manifest", uuid.span, format!("{uuid} is not a UUID")));
    }
    let mut seen = std::collections::BTreeSet::new();
    for uuid in own.iter().filter(|uuid| !seen.insert(uuid.to_lowercase())) {
        let message = format!("the UUID {uuid} stands for two things in this manifest");
        problems.push(fault("duplicate-id", uuid.span, message));
    }
}

//! The behaviour pack's share of a script.

use animc_bedrock::files::Entity;
use animc_bedrock::pack::{Found, Source};
use animc_bedrock::{MAX_PROPERTIES, SCRIPT_API, SCRIPT_ENTRY};
use animc_core::{Diagnostic, Result};
use animc_files::json::{Editor, encode_like};
use animc_files::text;
use serde_json::{Map, Value, json};

use super::Draft;
use crate::Script;

const SERVER_MODULE: &str = "@minecraft/server";
const FOLDER: &str = "animc";

pub(super) fn install(draft: &mut Draft, entity: Found<Entity>, script: &Script) -> Result<()> {
    let (properties, modules) = (script.properties(), script.modules(Some(&entity.identifier)));
    if modules.is_empty() {
        return Ok(());
    }
    let Some(Found { source, .. }) = draft.library.behaviour(&entity.identifier, entity.source) else {
        let what = if properties.is_empty() { "script-API module is" } else { "properties and their helper are" };
        let message = format!("there is no behavior entity {}, so the {what} not installed", entity.identifier);
        draft.warnings.push(Diagnostic::new(message).with_cure("give its pack with animc molang --behavior-pack"));
        return Ok(());
    };
    draft.edit(source, |editor| declare(editor, &properties))?;
    for (name, text) in modules {
        draft.files.insert(draft.beside(source, &format!("scripts/{FOLDER}/{name}")), text.into_bytes());
        if !properties.is_empty() {
            import(draft, source, &name)?;
        }
    }
    Ok(())
}

/// Adds the properties that the entity lacks. One that it has keeps its range and its default.
fn declare(editor: &mut Editor, properties: &Map<String, Value>) -> Result<()> {
    let table = ["minecraft:entity", "description", "properties"];
    for (name, declaration) in properties {
        let place = [&table[..], &[name]].concat();
        match editor.get(&place) {
            None => editor.set(&place, declaration)?,
            Some(old) if old["type"] == "float" => {
                editor.set(&[&place[..], &["client_sync"]].concat(), &json!(true))?
            }
            Some(_) => {
                return Err(
                    Diagnostic::new(format!("the property {name} is not a float")).with_cure("name another point")
                );
            }
        }
    }
    match editor.root().at(&table).map_or(0, |table| table.unique_members().len()) {
        ..=MAX_PROPERTIES => Ok(()),
        count => {
            Err(Diagnostic::new(format!("the entity would have {count} properties, and may have {MAX_PROPERTIES}"))
                .with_cure("let several bones share one point, or remove a property"))
        }
    }
}

/// Makes the pack's entry script load a module.
fn import(draft: &mut Draft, neighbour: &Source, module: &str) -> Result<()> {
    let manifest = draft.beside(neighbour, "manifest.json");
    let has_manifest = draft.library.packs()[manifest.0].contains(&manifest.1);
    let entry = if has_manifest { Some(draft.edit_file(manifest, "", require_scripts)?) } else { None };
    let is_plain = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(['\\', ':']);
    let inside =
        entry.as_deref().and_then(|entry| entry.strip_prefix("scripts/")).filter(|rest| rest.split('/').all(is_plain));
    let Some(inside) = inside else {
        let warning = Diagnostic::new("the behavior pack's manifest names no entry script under scripts/");
        draft.warnings.push(warning.with_cure(format!("import scripts/{FOLDER}/{module} from your own")));
        return Ok(());
    };
    let way = match inside.matches('/').count() {
        0 => "./".to_owned(),
        depth => "../".repeat(depth),
    };
    let bytes = draft.open(draft.beside(neighbour, &format!("scripts/{inside}")), "")?;
    let old = text::decode(bytes)?.into_owned();
    if !old.contains(&format!("{FOLDER}/{module}")) {
        let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };
        *bytes = encode_like(bytes, &format!("import \"{way}{FOLDER}/{module}\";{newline}{old}"));
    }
    Ok(())
}

/// Gives a manifest its script module and the API, if it lacks them. The result is the path of the entry script.
fn require_scripts(manifest: &mut Editor) -> Result<String> {
    let find = |manifest: &Editor, list: &str, key: &str, value: &str| {
        manifest.get(&[list])?.as_array()?.iter().find(|item| item[key] == value).cloned()
    };
    if find(manifest, "dependencies", "module_name", SERVER_MODULE).is_none() {
        manifest.push(&["dependencies"], &json!({ "module_name": SERVER_MODULE, "version": SCRIPT_API }))?;
    }
    if let Some(module) = find(manifest, "modules", "type", "script") {
        return Ok(module["entry"].as_str().unwrap_or_default().to_owned());
    }
    let [uuid, version] = ["uuid", "version"].map(|key| manifest.get(&["header", key]).unwrap_or_default());
    let uuid = sibling_uuid(uuid.as_str().unwrap_or_default());
    let module =
        json!({ "type": "script", "language": "javascript", "uuid": uuid, "version": version, "entry": SCRIPT_ENTRY });
    manifest.push(&["modules"], &module)?;
    Ok(SCRIPT_ENTRY.to_owned())
}

/// Another UUID that follows from the pack's: its first eight digits are inverted.
fn sibling_uuid(uuid: &str) -> String {
    let invert = |digit: char| digit.to_digit(16).and_then(|value| char::from_digit(15 - value, 16)).unwrap_or(digit);
    uuid.chars().enumerate().map(|(index, digit)| if index < 8 { invert(digit) } else { digit }).collect()
}

//! The behaviour pack's share of a script.

use animc_addon::SUBFOLDER;
use animc_bedrock::MAX_PROPERTIES;
use animc_bedrock::files::Entity;
use animc_bedrock::pack::Found;
use animc_core::{Diagnostic, Result};
use animc_files::json::Editor;
use serde_json::{Map, Value, json};

use super::draft::Draft;
use crate::script::Script;

pub(super) fn install(draft: &mut Draft, entity: Found<Entity>, script: &Script) -> Result<()> {
    let (properties, modules) = (script.properties(), script.modules(Some(&entity.identifier)));
    if modules.is_empty() {
        return Ok(());
    }
    let behaviour = draft.library.behaviour(&entity.identifier, entity.source);
    let Some(Found { source, .. }) = behaviour.filter(|found| !draft.library.is_base(found.source)) else {
        let what = if properties.is_empty() { "script-API module is" } else { "properties and their helper are" };
        let message = format!("there is no behavior entity {}, so the {what} not installed", entity.identifier);
        draft.warnings.push(Diagnostic::new(message).with_cure("give its pack with animc molang --behavior-pack"));
        return Ok(());
    };
    draft.edit(source, |editor| declare(editor, &properties))?;
    for (name, text) in modules {
        let module = format!("{SUBFOLDER}/{name}");
        draft.packs[source.root].add_script(&module, &text)?;
        if !properties.is_empty() && !draft.packs[source.root].import_script(&module)? {
            let warning = Diagnostic::new("the behavior pack's manifest names no entry script under scripts/");
            draft.warnings.push(warning.with_cure(format!("import scripts/{module} from your own")));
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

//! The resource pack's share of a script.

use animc_addon::Kind;
use animc_bedrock::files::{Entity, ShortName};
use animc_bedrock::pack::Found;
use animc_core::{Diagnostic, Result};
use animc_files::json::{Editor, Json, Member, Span, Text, encode_like, splice};
use animc_files::names::{Names, legal};
use serde_json::{Map, Value, json};

use super::draft::Draft;
use crate::clip::Hook;
use crate::code::{prefix, words};
use crate::script::{Script, dotted, is_animation_of};

/// The path to an entry of an entity's description.
pub(super) fn path<'a>(entity: &Entity, keys: &[&'a str]) -> Vec<&'a str> {
    [&[if entity.attachable { "minecraft:attachable" } else { "minecraft:client_entity" }, "description"], keys]
        .concat()
}

/// Takes an entity of format 1.8, which has neither `initialize` nor `animate`, to format 1.10.
pub(super) fn modernise(draft: &mut Draft, entity: Found<Entity>) -> Result<()> {
    let is_old = entity.source.definitions.format_version.as_ref().is_some_and(|version| version.starts_with("1.8"));
    if is_old {
        let message = "format 1.8 cannot play a script, so the entity is now 1.10.0, with its controllers in `animate`";
        draft.warnings.push(Diagnostic::new(message).in_file(&entity.source.path));
    } else if entity.legacy_controllers.is_empty() {
        return Ok(());
    }
    let mut names = Names::without(entity.animations.iter().map(|entry| entry.name.as_str()));
    draft.edit(entity.source, |editor| {
        if is_old {
            editor.set(&["format_version"], &json!("1.10.0"))?;
        }
        for (index, ShortName { name, target }) in entity.legacy_controllers.iter().enumerate() {
            let name = names.claim(&format!("{}_controller", name.as_str()), "controller");
            editor.set(&path(&entity, &["animations", &name]), &json!(target.as_str()))?;
            editor.insert(&path(&entity, &["scripts", "animate"]), index, &json!(name))?;
        }
        editor.remove(&path(&entity, &["animation_controllers"]))
    })
}

/// Whether a line of `initialize` or `pre_animation` belongs to the script `name`.
pub(super) fn is_line_of(line: &str, name: &str) -> bool {
    let label = words(line).next().and_then(|variable| variable.strip_prefix(&prefix(name)));
    label.is_some_and(|label| !label.contains('_'))
}

/// `order` names all the scripts whose places are known, this one among them, in their order of play.
pub(super) fn install(draft: &mut Draft, entity: Found<Entity>, script: &Script, order: &[&str]) -> Result<()> {
    let names: Vec<_> = script.animations.iter().map(|it| script.animation_names(it, &entity.identifier)).collect();
    let is_stale = |entry: &&ShortName| {
        is_animation_of(&entry.name, &script.name) && names.iter().all(|it| it.0 != entry.name.value)
    };
    let stale: Vec<&ShortName> = entity.item.animations.iter().filter(is_stale).collect();
    let old =
        own_statements(entity.item.initialize.iter().chain(&entity.item.pre_animation).map(|it| it.as_str()), script);
    let new = own_statements(script.initialize.iter().chain(&script.pre_animation).map(String::as_str), script);
    let (root, file) = (entity.source.root, draft.name_of(entity.source));
    if !draft.pack(root, file)?.may_replace_statements(&entity.identifier, &script.name, file, &old, &new) {
        return Err(Diagnostic::new("its statements were changed by hand"));
    }
    draft.edit(entity.source, |editor| {
        for (key, lines) in [("initialize", &script.initialize), ("pre_animation", &script.pre_animation)] {
            let place = path(&entity, &["scripts", key]);
            if let Some(line @ Value::String(_)) = editor.get(&place) {
                editor.set(&place, &json!([line]))?;
            }
            // What a clip publishes is shared by all scripts that follow it.
            let (own, shared): (Vec<_>, Vec<_>) = lines.iter().partition(|line| is_line_of(line, &script.name));
            shared.into_iter().try_for_each(|line| editor.push_unique(&place, &json!(line)))?;
            let own: Vec<_> = own.into_iter().map(|line| json!(line)).collect();
            replace_items(editor, &place, &own, |item| item.as_str().is_some_and(|it| is_line_of(it, &script.name)))?;
        }
        for entry in &stale {
            editor.remove(&path(&entity, &["animations", &entry.name]))?;
        }
        for (short, id) in &names {
            editor.set(&path(&entity, &["animations", short]), &json!(id))?;
        }
        arrange(editor, &path(&entity, &["scripts", "animate"]), script, order)?;
        ["animations", "scripts"].iter().try_for_each(|key| unfold(editor, &path(&entity, &[key])))?;
        let is_long = script.animations.len() > 1 || script.animations.iter().any(|it| it.condition.is_some());
        let mut lists = ["initialize", "pre_animation"].into_iter().chain(is_long.then_some("animate"));
        lists.try_for_each(|key| unfold(editor, &path(&entity, &["scripts", key])))
    })?;
    for found in stale.iter().filter_map(|entry| draft.library.animation(&entry.target, entity.source)) {
        if !draft.library.is_base(found.source) {
            draft.edit(found.source, |editor| editor.remove(&["animations", &found.id]))?;
        }
    }
    for (animation, (_, id)) in script.animations.iter().zip(&names) {
        define(draft, entity, id, animation.definition())?;
    }
    script.hooks.iter().try_for_each(|hook| add_hook(draft, entity, hook))
}

/// Those of `lines` that belong to `script`, as one text.
fn own_statements<'a>(lines: impl Iterator<Item = &'a str>, script: &Script) -> String {
    lines.filter(|line| is_line_of(line, &script.name)).collect::<Vec<_>>().join("\n")
}

/// Adds or replaces an animation of the entity's pack.
fn define(draft: &mut Draft, entity: Found<Entity>, id: &str, definition: Value) -> Result<()> {
    if let Some(found) = draft.library.animation(id, entity.source).filter(|it| !draft.library.is_base(it.source)) {
        return draft.edit(found.source, |editor| editor.set(&["animations", id], &definition));
    }
    let root = entity.source.root;
    let home =
        draft.packs[root].name_in(Kind::Animation, &format!("{}.animc.json", legal(&entity.identifier, "entity")));
    draft.pack(root, &home)?.add_definitions(Kind::Animation, &home, Map::from_iter([(id.to_owned(), definition)]))
}

/// Makes a clip publish a value. In place of a base pack's clip that it plays, the entity gets a copy.
fn add_hook(draft: &mut Draft, entity: Found<Entity>, hook: &Hook) -> Result<()> {
    let Some(clip) = draft.library.animation(&hook.clip, entity.source) else { return Ok(()) };
    if !draft.library.is_base(clip.source) || hook.field != "blend_weight" {
        return draft.edit(clip.source, |editor| editor.set(&["animations", &clip.id, hook.field], &json!(hook.value)));
    }
    let written = clip.source.json.as_ref().ok().and_then(|root| root.at(&["animations", &clip.id]));
    let mut copy = written.map(Json::to_value).unwrap_or_default();
    copy[hook.field] = json!(hook.value);
    let id = format!(
        "animation.{}.animc_{}",
        dotted(&entity.identifier),
        legal(clip.id.trim_start_matches("animation."), "clip")
    );
    define(draft, entity, &id, copy)?;
    let message =
        format!("the script must know when {} plays, so the entity now plays a copy that tells, {id}", clip.id);
    draft.warnings.push(Diagnostic::new(message));
    let mut entries = entity.animations.iter().filter(|entry| entry.target.eq_ignore_ascii_case(&clip.id));
    draft.edit(entity.source, |editor| {
        entries.try_for_each(|entry| editor.set(&path(&entity, &["animations", &entry.name]), &json!(id)))
    })
}

/// Puts the scripts' entries of `animate` around the entity's own: their `_rest` before, and the others after.
fn arrange(editor: &mut Editor, place: &[&str], script: &Script, order: &[&str]) -> Result<()> {
    fn short_name(entry: &Json) -> &str {
        entry
            .as_str()
            .or(entry.members().first().filter(|_| entry.members().len() == 1).map(|it| it.key.as_str()))
            .unwrap_or_default()
    }
    let is_scripts = |entry: &Json| order.iter().any(|name| is_animation_of(short_name(entry), name));
    let old = editor.root().at(place).map_or(&[][..], Json::items);
    let (mut first, mut last) = (Vec::new(), Vec::new());
    for &name in order {
        let mut entries: Vec<(bool, Value)> = Vec::new();
        if name == script.name {
            entries.extend(script.animations.iter().map(|it| (it.plays_first(), script.animate_entry(it))));
        } else {
            let own = old.iter().filter(|entry| is_animation_of(short_name(entry), name));
            entries.extend(own.map(|entry| (short_name(entry).ends_with("_rest"), entry.to_value())));
        }
        for (plays_first, entry) in entries {
            if plays_first { first.push(entry) } else { last.push(entry) }
        }
    }
    let others = old.iter().filter(|entry| !is_scripts(entry)).map(Json::to_value);
    if first.iter().cloned().chain(others).chain(last.iter().cloned()).eq(old.iter().map(Json::to_value)) {
        return Ok(());
    }
    editor.retain(place, |_, entry| !is_scripts(entry))?;
    first.iter().enumerate().try_for_each(|(index, entry)| editor.insert(place, index, entry))?;
    last.iter().try_for_each(|entry| editor.push(place, entry))
}

/// Breaks up a list or an object that stands on one line of its own, which a whole script would make unreadable.
fn unfold(editor: &mut Editor, path: &[&str]) -> Result<()> {
    let Some((key, above)) = path.split_last() else { return Ok(()) };
    let (text, root) = (editor.text(), editor.root());
    let Some(Member { key, value }) = root.at(above).and_then(|parent| parent.member(key)) else { return Ok(()) };
    let indent_of =
        |key: &Text| text[..key.span.start].rsplit_once('\n').map(|it| it.1).filter(|it| it.trim().is_empty());
    let step = root.members().first().and_then(|first| indent_of(&first.key));
    let starts = value
        .members()
        .iter()
        .map(|member| member.key.span.start)
        .chain(value.items().iter().map(|item| item.span.start));
    let (Some(indent), Some(step), false) = (indent_of(key), step, text[value.span.range()].contains('\n')) else {
        return Ok(());
    };
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let break_at = |end: usize, step: &str| {
        (Span { start: text[..end].trim_end().len(), end }, format!("{newline}{indent}{step}"))
    };
    let mut breaks: Vec<_> = starts.map(|start| break_at(start, step)).collect();
    if !breaks.is_empty() {
        breaks.push(break_at(value.span.end - 1, ""));
        *editor = Editor::open(&encode_like(&editor.to_bytes(), &splice(text, breaks)))?;
    }
    Ok(())
}

/// Puts `items` where the first own item of a list is, or else at its end, and takes out the others.
fn replace_items(editor: &mut Editor, path: &[&str], items: &[Value], is_own: impl Fn(&Json) -> bool) -> Result<()> {
    let old = editor.root().at(path).map_or(&[][..], Json::items);
    if old.iter().filter(|item| is_own(item)).map(Json::to_value).eq(items.iter().cloned()) {
        return Ok(());
    }
    let first = old.iter().position(&is_own).unwrap_or(old.len());
    if old.is_empty() && editor.root().at(path).is_none() {
        return editor.set(path, &json!(items));
    }
    editor.retain(path, |_, item| !is_own(item))?;
    items.iter().enumerate().try_for_each(|(index, item)| editor.insert(path, first + index, item))
}

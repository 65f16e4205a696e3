//! The resource pack's share of a script.

use animc_addon::Kind;
use animc_bedrock::files::{ChannelKind, Entity, Expr, ShortName};
use animc_bedrock::pack::Found;
use animc_core::{Diagnostic, Result};
use animc_files::json::{Editor, Json, Member, Span, Text, encode_like, splice};
use animc_files::name_list;
use animc_files::names::{Names, legal};
use serde_json::{Map, Value, json};

use super::Draft;
use crate::code::{prefix, words};
use crate::{Script, Subject};

/// The path to an entry of an entity's description.
fn path<'a>(entity: &Entity, keys: &[&'a str]) -> Vec<&'a str> {
    [&[if entity.attachable { "minecraft:attachable" } else { "minecraft:client_entity" }, "description"], keys]
        .concat()
}

/// Takes an entity of format 1.8, which has neither `initialize` nor `animate`, to format 1.10.
pub(super) fn modernise(draft: &mut Draft, entity: Found<Entity>) -> Result<()> {
    if !entity.source.definitions.format_version.as_ref().is_some_and(|version| version.starts_with("1.8")) {
        return Ok(());
    }
    let message = "format 1.8 cannot play a script, so the entity is now 1.10.0, with its controllers in `animate`";
    draft.warnings.push(Diagnostic::new(message).in_file(&entity.source.path));
    let mut names = Names::without(entity.animations.iter().map(|entry| entry.name.as_str()));
    draft.edit(entity.source, |editor| {
        editor.set(&["format_version"], &json!("1.10.0"))?;
        for ShortName { name, target } in &entity.legacy_controllers {
            let name = names.claim(&format!("{}_controller", name.as_str()), "controller");
            editor.set(&path(&entity, &["animations", &name]), &json!(target.as_str()))?;
            editor.push(&path(&entity, &["scripts", "animate"]), &json!(name))?;
        }
        editor.remove(&path(&entity, &["animation_controllers"]))
    })
}

pub(super) fn install(draft: &mut Draft, subject: &Subject, entity: Found<Entity>, script: &Script) -> Result<()> {
    let (short, id) = script.animation_names(&entity.identifier);
    let prefix = prefix(&script.name);
    let is_own = |line: &str| {
        words(line).next().and_then(|variable| variable.strip_prefix(&prefix)).is_some_and(|label| !label.contains('_'))
    };
    draft.edit(entity.source, |editor| {
        for (key, lines) in [("initialize", &script.initialize), ("pre_animation", &script.pre_animation)] {
            let place = path(&entity, &["scripts", key]);
            if let Some(line @ Value::String(_)) = editor.get(&place) {
                editor.set(&place, &json!([line]))?;
            }
            // The start of a clip is shared by all scripts that follow it.
            let (own, shared): (Vec<_>, Vec<_>) = lines.iter().partition(|line| is_own(line));
            shared.into_iter().try_for_each(|line| editor.push_unique(&place, &json!(line)))?;
            let own: Vec<_> = own.into_iter().map(|line| json!(line)).collect();
            replace_items(editor, &place, &own, |item| item.as_str().is_some_and(is_own))?;
        }
        if script.channels.is_empty() {
            return Ok(());
        }
        editor.set(&path(&entity, &["animations", &short]), &json!(id))?;
        let plays_it = |item: &Json| item.as_str() == Some(&short) || item.get(&short).is_some();
        replace_items(editor, &path(&entity, &["scripts", "animate"]), &[script.animate_entry(&short)], plays_it)
    })?;
    let has_condition = !script.animate_entry(&short).is_string();
    draft.edit(entity.source, |editor| {
        ["animations", "scripts"].iter().try_for_each(|key| unfold(editor, &path(&entity, &[key])))?;
        let mut lists = ["initialize", "pre_animation"].into_iter().chain(has_condition.then_some("animate"));
        lists.try_for_each(|key| unfold(editor, &path(&entity, &["scripts", key])))
    })?;
    if !script.channels.is_empty() {
        if let Some(found) = draft.library.animation(&id, entity.source) {
            draft.edit(found.source, |editor| editor.set(&["animations", &id], &script.animation()))?;
        } else {
            let pack = &mut draft.packs[entity.source.root];
            let home = pack.name_in(Kind::Animation, &format!("{}.animc.json", legal(&entity.identifier, "entity")));
            pack.add_definitions(Kind::Animation, &home, Map::from_iter([(id.clone(), script.animation())]))?;
        }
    }
    let clip = script.clip.as_ref().and_then(|clip| draft.library.animation(clip, entity.source));
    if let (Some(clip), Some(clock)) = (clip, &script.clip_clock) {
        draft.edit(clip.source, |editor| editor.set(&["animations", &clip.id, "anim_time_update"], &json!(clock)))?;
    }
    script.new_bone.iter().try_for_each(|bone| add_bone(draft, subject, bone))?;
    draft.warnings.extend(rivals(subject, entity, script, &id));
    Ok(())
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

fn add_bone(draft: &mut Draft, subject: &Subject, bone: &Value) -> Result<()> {
    let Found { source, item: geometry } = subject.definition;
    draft.edit(source, |editor| {
        let is_it =
            |item: &Json| item.at(&["description", "identifier"]).and_then(Json::as_str) == Some(&geometry.identifier);
        if let Some(index) =
            editor.root().get("minecraft:geometry").and_then(|list| list.items().iter().rposition(is_it))
        {
            return editor.push(&["minecraft:geometry", &index.to_string(), "bones"], bone);
        }
        // Format 1.8 has only box UV.
        let mut bone = bone.clone();
        bone["cubes"][0]["uv"] = json!([0, 0]);
        let parent = geometry.inherits.as_ref().map(|parent| format!(":{}", parent.as_str())).unwrap_or_default();
        editor.push(&[&format!("{}{parent}", geometry.identifier.as_str()), "bones"], &bone)
    })
}

/// A warning about the entity's other animations that move what the script counts on.
fn rivals(subject: &Subject, entity: Found<Entity>, script: &Script, own_id: &str) -> Option<Diagnostic> {
    let skeleton = &subject.skeleton;
    let bone = skeleton.find(&script.bone)?;
    let matters = |name: &Text, kind: ChannelKind| match skeleton.find(name) {
        Some(joint) if joint == bone => {
            kind == ChannelKind::Position || script.channels.iter().any(|own| own.0 == script.bone && own.1 == kind)
        }
        joint => skeleton.lineage(bone).any(|ancestor| Some(ancestor) == joint),
    };
    let is_rival = |entry: &&ShortName| {
        let is_known = entry.target.as_str() == own_id || script.clip.as_deref() == Some(&entry.target);
        let animation = subject.library.animation(&entry.target, entity.source).filter(|_| !is_known);
        animation.is_some_and(|animation| {
            let moves = |key: &animc_bedrock::files::Key, kind: ChannelKind| {
                key.post.0 != kind.neutral().to_array().map(Expr::Number)
            };
            (animation.channels()).any(|(bone, channel)| {
                matters(&bone.name, channel.kind) && channel.keys.iter().any(|key| moves(key, channel.kind))
            })
        })
    };
    let rivals: Vec<_> = entity.item.animations.iter().filter(is_rival).map(|entry| entry.name.as_str()).collect();
    (!rivals.is_empty()).then(|| {
        Diagnostic::new(format!(
            "{:?} is off its mark while one of these moves it or its parents: {}",
            script.bone,
            name_list(rivals)
        ))
        .with_code("rival-animation")
        .with_cure("follow one with animc molang --during, or fade the script out with --weight")
    })
}

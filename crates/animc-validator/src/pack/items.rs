//! Whether items, their icons and their attachables find each other.

use std::collections::BTreeSet;

use animc_bedrock::Library;
use animc_bedrock::pack::Source;
use animc_files::json::{Json, Problem, Text};
use animc_molang::did_you_mean;

use super::fault;

/// By source.
pub(super) fn check(library: &Library) -> Vec<(usize, Problem)> {
    let files = || library.sources().iter().filter_map(|source| Some((source, source.json.as_ref().ok()?)));
    // What seems to be missing may be in a file that is broken, which is reported already.
    let is_broken = |part: &str| library.sources().iter().any(|it| it.json.is_err() && it.name.contains(part));
    let has_side = |is_behaviour: bool| {
        library.roots().iter().any(|root| root.has_manifest && !root.is_base && root.is_behaviour == is_behaviour)
    };
    let (mut problems, mut icons, mut items) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for (source, json) in files() {
        for kind in ["minecraft:item", "minecraft:block"] {
            items.extend(json.at(&[kind, "description", "identifier"]).and_then(Json::as_str));
        }
        let list = json.get("texture_data").filter(|_| source.name.ends_with("textures/item_texture.json"));
        for entry in list.into_iter().flat_map(Json::members) {
            icons.insert(entry.key.as_str());
            let missing = paths(&entry.value).into_iter().filter(|path| lacks_image(library, source, &entry.key, path));
            for path in missing {
                let problem = fault("missing-texture", path.span, format!("there is no image {path}"));
                problems.push((source.index, problem.suggesting(&path, library.image_paths())));
            }
        }
    }
    for (source, json) in files() {
        let is_missing = |name: &Text| {
            let is_own = name.contains(':') || did_you_mean(name, icons.iter().copied()).is_some();
            is_own && !icons.contains(name.as_str()) && has_side(false) && !is_broken("item_texture.json")
        };
        if let Some(name) = icon_of(json).filter(is_missing) {
            let problem = fault("missing-icon", name.span, format!("no item_texture.json lists {name}"));
            problems.push((source.index, problem.suggesting(&name, icons.iter().copied())));
        }
        for id in items_of_attachable(json) {
            let is_known = id.starts_with("minecraft:") || items.contains(id.as_str());
            if !is_known && has_side(true) && !is_broken("items/") {
                let problem = fault("missing-item", id.span, format!("there is no item {id}"));
                problems.push((source.index, problem.suggesting(&id, items.iter().copied())));
            }
        }
    }
    problems
}

/// The images of an entry of `item_texture.json`, in any of its forms.
fn paths(json: &Json) -> Vec<Text> {
    let inner = json.get("textures").or(json.get("path")).into_iter().chain(json.items());
    json.as_text().into_iter().chain(inner.flat_map(paths)).collect()
}

/// The game has more under `textures` than animc knows of, but nothing in a folder that is named after a namespace.
fn lacks_image(library: &Library, source: &Source, key: &str, path: &str) -> bool {
    let namespace = key.split_once(':').map(|(namespace, _)| namespace);
    path.split('/').rev().skip(1).any(|folder| Some(folder) == namespace) && library.image(path, source).is_none()
}

fn icon_of(json: &Json) -> Option<Text> {
    let icon = json.at(&["minecraft:item", "components", "minecraft:icon"])?;
    icon.at(&["textures", "default"]).or(icon.get("texture")).unwrap_or(icon).as_text()
}

/// An attachable is for the items that it lists, or else for the one of its own identifier.
fn items_of_attachable(json: &Json) -> Vec<Text> {
    let Some(description) = json.at(&["minecraft:attachable", "description"]) else { return Vec::new() };
    let Some(listed) = description.get("item") else {
        return description.get("identifier").and_then(Json::as_text).into_iter().collect();
    };
    listed.as_text().into_iter().chain(listed.members().iter().map(|member| member.key.clone())).collect()
}

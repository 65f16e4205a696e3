//! The packs as the folders `RP` and `BP`, which may hold the user's own files too.
//!
//! Definitions and scripts go into subfolders that only animc fills, so nothing of the user's is replaced and nothing
//! stale stays. A manifest that exists gains only what loading the scripts needs.

use std::path::Path;

use animc_addon::Packs;
use animc_core::{Diagnostic, Result};
use animc_files::json::{Editor, encode_like};
use animc_files::{Folder, read_file, text};
use serde_json::Value;

use super::{ENTRY, FOLDER};

const DEFINITIONS: [&str; 5] =
    ["RP/animations", "RP/animation_controllers", "RP/entity", "RP/models/entity", "BP/entities"];
const MANIFEST: &str = "BP/manifest.json";

pub(super) fn folder(packs: &Packs, root: &Path) -> Result<Folder> {
    let owned = DEFINITIONS.iter().chain(&["BP/scripts"]).map(|parent| format!("{parent}/{FOLDER}")).collect();
    let mut folder = Folder { owned, ..Folder::default() };
    for (pack, files) in [("RP", &packs.resources), ("BP", &packs.behavior)] {
        for (name, bytes) in files.iter().filter(|(name, _)| *name != ENTRY) {
            let path = format!("{pack}/{name}");
            let (path, bytes) = match path.rsplit_once('/') {
                Some((parent, file)) if DEFINITIONS.contains(&parent) => {
                    (format!("{parent}/{FOLDER}/{file}"), bytes.clone())
                }
                _ if name.contains('/') => (path, bytes.clone()),
                _ => (path.clone(), existing(root, &path)?.unwrap_or_else(|| bytes.clone())),
            };
            folder.files.insert(path, bytes);
        }
    }
    let own_entry = format!("BP/scripts/{FOLDER}/main.js");
    if let Some((imports, ours)) = packs.behavior.get(ENTRY).zip(packs.behavior.get("manifest.json")) {
        let imports = String::from_utf8_lossy(imports).replace(&format!("\"./{FOLDER}/"), "\"./");
        folder.files.insert(own_entry, imports.into_bytes());
        let entry = require_scripts(&mut folder, ours).map_err(|error| error.in_file(root.join(MANIFEST)))?;
        let path = format!("BP/scripts/{entry}");
        let old = existing(root, &path)?.unwrap_or_default();
        let script = text::decode(&old).map_err(|error| error.in_file(root.join(&path)))?;
        let (module, up) = (format!("{FOLDER}/main.js"), "../".repeat(entry.matches('/').count()));
        let import = if script.contains(&module) { String::new() } else { format!("import \"./{up}{module}\";\n") };
        folder.files.insert(path, encode_like(&old, &format!("{import}{script}")));
    } else if root.join(&own_entry).exists() {
        // The user's entry script imports it since an earlier build, and would not load without it.
        folder.files.insert(own_entry, Vec::new());
    }
    Ok(folder)
}

fn existing(root: &Path, name: &str) -> Result<Option<Vec<u8>>> {
    let path = root.join(name);
    path.exists().then(|| read_file(&path)).transpose()
}

/// Gives the manifest the script module and the API of `ours`, if it lacks them. The result is its entry under `scripts`.
fn require_scripts(folder: &mut Folder, ours: &[u8]) -> Result<String> {
    let (mut manifest, ours) = (Editor::open(&folder.files[MANIFEST])?, Editor::open(ours)?);
    let mut require = |list: &str, key: &str, value: &str| {
        let find = |file: &Editor| file.get(&[list])?.as_array()?.iter().find(|item| item[key] == value).cloned();
        match (find(&manifest), find(&ours)) {
            (None, Some(item)) => manifest.push(&[list], &item).map(|()| item),
            (theirs, _) => Ok(theirs.unwrap_or(Value::Null)),
        }
    };
    require("dependencies", "module_name", "@minecraft/server")?;
    let module = require("modules", "type", "script")?;
    folder.files.insert(MANIFEST.to_owned(), manifest.to_bytes());
    let is_plain = |part: &str| !matches!(part, "" | "." | ".." | FOLDER) && !part.contains(['\\', ':', '"']);
    let entry = module["entry"].as_str().and_then(|entry| entry.strip_prefix("scripts/"));
    let entry = entry.filter(|entry| entry.split('/').all(is_plain)).map(str::to_owned);
    entry.ok_or_else(|| Diagnostic::new("its entry script is not under scripts/").with_cure(format!("make it {ENTRY}")))
}

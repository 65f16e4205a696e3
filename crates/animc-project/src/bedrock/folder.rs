//! The packs as the folders `RP` and `BP`, which may hold the user's own files and other projects' too.

use std::path::{Path, PathBuf};

use animc_addon::{PackBuilder, Packs, SUBFOLDER};
use animc_core::Result;
use animc_files::names::Identifier;
use animc_files::record::fingerprint;
use animc_files::{Folder, OnEdit, resolved};

use super::server::CHARACTERS;

/// The packs under `root`, for the project that the file `project` describes.
pub(super) fn open(root: &Path, project: &Path, entities: &[Identifier], on_edit: OnEdit) -> Result<Packs> {
    let owner = owner(&resolved(root), &resolved(project));
    let open = |pack: &str| PackBuilder::for_project(&root.join(pack), &owner, on_edit);
    let mut packs = Packs::new(open("RP")?, open("BP")?);
    if packs.resources.is_first_version_of(entities) {
        packs.resources.adopt_subfolders(entities)?;
        packs.behavior.adopt_subfolders(entities)?;
    }
    Ok(packs)
}

/// A project is known by the way from the packs to its file, which holds when the two are moved or checked out together.
/// Where it does not, the project takes over what it writes again, and nothing is removed.
fn owner(root: &Path, project: &Path) -> String {
    let shared = root.iter().zip(project).take_while(|(ours, theirs)| ours == theirs).count();
    let way: PathBuf = root.iter().skip(shared).map(|_| "..".as_ref()).chain(project.iter().skip(shared)).collect();
    format!("project {}", &fingerprint(way.to_string_lossy().replace('\\', "/").as_bytes())[..8])
}

/// The folder under `scripts` for the project's modules: the usual one, unless another project has its own there.
pub(super) fn script_home(behavior: &PackBuilder, entities: &[Identifier]) -> Result<String> {
    let folder = &behavior.folder;
    let own =
        folder.owned().find_map(|name| name.strip_prefix("scripts/")?.strip_suffix(CHARACTERS)?.strip_suffix('/'));
    if let Some(own) = own {
        return Ok(own.to_owned());
    }
    let mut home = SUBFOLDER.to_owned();
    for number in 2.. {
        let name = format!("scripts/{home}/{CHARACTERS}");
        let characters = folder.read_text(&name)?;
        let is_ours = entities.iter().any(|entity| characters.contains(&format!("\"id\":\"{entity}\"")));
        if is_ours || !folder.contains(&name) {
            break;
        }
        home = format!("{SUBFOLDER}/project_{number}");
    }
    Ok(home)
}

pub(super) fn side_by_side(packs: [Folder; 2]) -> Folder {
    let mut both = Folder::default();
    for (top, pack) in ["RP", "BP"].into_iter().zip(packs) {
        both.files.extend(pack.files.into_iter().map(|(name, bytes)| (format!("{top}/{name}"), bytes)));
        both.removed.extend(pack.removed.iter().map(|name| format!("{top}/{name}")));
        both.conflicts.extend(pack.conflicts.iter().map(|name| format!("{top}/{name}")));
    }
    both
}

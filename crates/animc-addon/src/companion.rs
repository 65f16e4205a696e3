//! Finds the behavior pack on disk that depends on a resource pack.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use animc_files::OnEdit;

use crate::PackBuilder;

/// The name that a resource pack's folder, or the game's folder of such packs, has on the behavior side.
fn counterpart(name: &OsStr) -> String {
    let name = name.to_string_lossy().replace("resource", "behavior").replace("Resource", "Behavior");
    let last = [("rp", "bp"), ("RP", "BP")].into_iter().filter_map(|(old, new)| Some((name.rfind(old)?, new))).max();
    last.map_or_else(|| name.clone(), |(at, new)| format!("{}{new}{}", &name[..at], &name[at + 2..]))
}

/// The packs in a folder, by name.
fn packs_in(folder: &Path) -> Vec<PathBuf> {
    let listed = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
    let entries = std::fs::read_dir(listed).into_iter().flatten().flatten();
    let mut packs: Vec<PathBuf> = entries.map(|entry| folder.join(entry.file_name())).collect();
    packs.retain(|pack| pack.join("manifest.json").is_file());
    packs.sort();
    packs
}

/// The pack beside `resources`, or in the game's folder for behavior packs, that depends on its UUID. Where either pack
/// has copies there, only the matching name tells which two belong together.
pub(crate) fn companion_of(resources: &PackBuilder) -> Option<PackBuilder> {
    let (root, manifest) = (resources.folder.root()?, resources.manifest());
    let uuid = manifest["header"].get("uuid")?;
    let whole = std::path::absolute(root).ok()?;
    let (name, parent) = (counterpart(whole.file_name()?), whole.parent()?);
    let mut paths = packs_in(root.file_name().and(root.parent()).unwrap_or(parent));
    let apart = parent.file_name().map(|folder| parent.with_file_name(counterpart(folder)));
    paths.extend(apart.filter(|apart| apart != parent).iter().flat_map(|apart| packs_in(apart)));

    let open = |path: &PathBuf| PackBuilder::open(Some(path), &resources.folder.owner, OnEdit::Stop);
    let mut packs: Vec<PackBuilder> = paths.iter().map(open).collect();
    let has_copies = packs.iter().filter(|pack| pack.manifest()["header"]["uuid"] == *uuid).count() > 1;
    packs.retain(|pack| pack.depends_on(&manifest) && pack.folder.path_of("entities").is_dir());
    if has_copies || packs.len() > 1 {
        packs.retain(|pack| pack.folder.root().is_some_and(|root| root.ends_with(&name)));
    }
    packs.into_iter().next()
}

//! Packs whose files were changed by `animc compact`: in place, as a copy, or as an archive.

use std::path::Path;

use animc_bedrock::Pack;
use animc_core::Result;
use animc_files::json::Editor;
use animc_files::record::FILE_NAME as RECORD;
use animc_files::{Folder, FolderBuilder, OnEdit, read_file, resolved};

use crate::PackBuilder;

/// Adds to the `changes` of the folder `root` the records of its packs, so that what animc wrote there stays its own.
pub fn update_records(root: &Path, pack: &Pack, changes: &mut Folder) -> Result<()> {
    for prefix in pack.names().filter_map(|name| name.strip_suffix("manifest.json")) {
        let mut builder = PackBuilder::open(Some(&root.join(prefix)), "", OnEdit::Replace);
        if builder.folder.contains(RECORD) {
            for (name, bytes) in
                changes.files.iter().filter_map(|(name, bytes)| Some((name.strip_prefix(prefix)?, bytes)))
            {
                builder.folder.put(name, bytes.clone());
            }
            let record = builder.finish(&mut Vec::new())?.files.remove(RECORD);
            changes.files.extend(record.map(|record| (format!("{prefix}{RECORD}"), record)));
        }
    }
    Ok(())
}

/// All of `pack` with its `changes`, but for what lies under `except`.
pub fn whole(pack: &Pack, mut changes: Folder, except: Option<&Path>) -> Result<Folder> {
    for name in pack.names() {
        let path = pack.path_of(name);
        if !changes.files.contains_key(name) && except.is_none_or(|except| !resolved(&path).starts_with(except)) {
            changes.files.insert(name.to_owned(), read_file(&path)?);
        }
    }
    Ok(changes)
}

/// The [`whole`] copy of `pack` as changes to the folder `output`. Compacting only deletes text, so an earlier copy of
/// a file is known by holding nothing that the file does not.
pub fn onto_folder(pack: &Pack, copy: Folder, output: &Path, on_edit: OnEdit) -> Result<Folder> {
    let mut folder = FolderBuilder::open(Some(output), "", on_edit);
    for (name, bytes) in copy.files {
        let is_earlier_copy = |old: &[u8]| {
            let original = pack.read(&name).unwrap_or_default();
            let mut rest = original.iter();
            let is_thinned = animation_ids(old).is_some_and(|ids| Some(ids) == animation_ids(&original));
            name.ends_with(RECORD) || (is_thinned && old.iter().all(|byte| rest.any(|own| own == byte)))
        };
        folder.put_generated(&name, bytes, is_earlier_copy)?;
    }
    Ok(folder.output)
}

fn animation_ids(file: &[u8]) -> Option<Vec<String>> {
    Some(
        Editor::open(file)
            .ok()?
            .root()
            .get("animations")?
            .members()
            .iter()
            .map(|member| member.key.value.clone())
            .collect(),
    )
}

//! Packs whose files were changed by `animc compact`: in place, as a copy, or as an archive.

use std::path::{Path, PathBuf};

use animc_bedrock::Pack;
use animc_core::Result;
use animc_files::json::Editor;
use animc_files::record::{FILE_NAME as RECORD, Record};
use animc_files::{Folder, FolderBuilder, OnEdit, read_file, resolved};

use crate::{PackBuilder, raise_versions};

/// The list of what `compact` wrote into a copy of packs that have a record.
const COPY_RECORD: &str = ".animc-copy";

/// Adds to the `changes` of the folder `root` the records of its packs, so that what animc wrote there stays its own.
/// Packs that are changed in place get higher versions too; the result is the change to a behavior pack elsewhere.
pub fn update_packs(
    root: &Path,
    pack: &Pack,
    changes: &mut Folder,
    is_in_place: bool,
) -> Result<Option<(PathBuf, Folder)>> {
    let prefixes: Vec<&str> = pack.names().filter_map(|name| name.strip_suffix("manifest.json")).collect();
    let mut builders = Vec::new();
    for prefix in &prefixes {
        let mut builder = PackBuilder::open(Some(&root.join(prefix)), "", OnEdit::Replace);
        for (name, bytes) in changes.files.iter().filter_map(|(name, bytes)| Some((name.strip_prefix(prefix)?, bytes)))
        {
            builder.folder.put(name, bytes.clone());
        }
        builders.push(builder);
    }
    if is_in_place {
        raise_versions(&mut builders)?;
    }
    let companion = builders.split_off(prefixes.len()).pop();
    for (prefix, builder) in prefixes.iter().zip(builders) {
        let has_record = builder.folder.contains(RECORD);
        let mut output = if has_record { builder.finish(&mut Vec::new())? } else { builder.folder.output };
        for name in [RECORD, "manifest.json"] {
            changes.files.extend(output.files.remove(name).map(|bytes| (format!("{prefix}{name}"), bytes)));
        }
    }
    Ok(companion.and_then(|pack| Some((pack.folder.root()?.to_owned(), pack.folder.output))))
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
/// a file that [`COPY_RECORD`] does not list is known by holding nothing that the file does not.
pub fn onto_folder(pack: &Pack, copy: Folder, output: &Path, on_edit: OnEdit) -> Result<Folder> {
    let mut folder = FolderBuilder::open(Some(output), "", on_edit);
    let listed = folder.read(COPY_RECORD)?;
    folder.record = listed.as_deref().and_then(Record::parse).unwrap_or_default();
    let keeps_list = listed.is_some() || copy.files.keys().any(|name| name.ends_with(RECORD));
    for (name, bytes) in copy.files.into_iter().filter(|(name, _)| name != COPY_RECORD) {
        let is_earlier_copy = |old: &[u8]| {
            let original = pack.read(&name).unwrap_or_default();
            let mut rest = original.iter();
            let is_thinned = animation_ids(old).is_some_and(|ids| Some(ids) == animation_ids(&original));
            name.ends_with(RECORD) || (is_thinned && old.iter().all(|byte| rest.any(|own| own == byte)))
        };
        folder.put_generated(&name, bytes, is_earlier_copy)?;
    }
    if keeps_list {
        folder.remove_stale_files()?;
        folder.put_json(COPY_RECORD, &serde_json::json!(folder.record));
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

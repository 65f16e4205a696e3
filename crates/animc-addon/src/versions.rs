//! Raising the versions of packs that change, without which the game does not import them again.

use std::collections::BTreeMap;

use animc_core::{Diagnostic, Result};

use crate::companion::companion_of;
use crate::{PackBuilder, PackVersion};

/// The version of animc's manifests in the packs of one add-on, if any of those packs changes.
pub(crate) fn outdated(packs: &[&mut PackBuilder]) -> Option<PackVersion> {
    let old = packs.iter().filter_map(|pack| pack.own_version()).max();
    old.filter(|_| packs.iter().any(|pack| pack.folder.has_changes()))
}

/// Gives `version` to the manifests of one add-on that are new or animc's, and makes dependencies follow.
pub(crate) fn set(packs: &mut [&mut PackBuilder], version: PackVersion) -> Result<()> {
    for pack in packs.iter_mut().filter(|pack| pack.folder.contains("manifest.json")) {
        if !pack.folder.is_on_disk("manifest.json") || pack.own_version().is_some() {
            pack.set_version(version)?;
        }
    }
    let manifests: Vec<_> = packs.iter().map(|pack| pack.manifest()).collect();
    for pack in packs {
        manifests.iter().try_for_each(|other| pack.follow_version(other))?;
    }
    Ok(())
}

/// Raises the version of each add-on among `packs` that was edited in place. A behavior pack elsewhere that must follow
/// is added to the end.
///
/// # Errors
/// If a manifest cannot be edited.
pub fn raise_versions(packs: &mut Vec<PackBuilder>) -> Result<()> {
    let manifests: Vec<_> = packs.iter().map(PackBuilder::manifest).collect();
    let mut companions = Vec::new();
    for (pack, manifest) in packs.iter().zip(&manifests) {
        let is_raised = pack.own_version().is_some() && pack.folder.has_changes();
        if is_raised && !packs.iter().any(|other| other.depends_on(manifest)) {
            companions.extend(companion_of(pack));
        }
    }
    packs.append(&mut companions);
    let mut addons: BTreeMap<usize, Vec<&mut PackBuilder>> = BTreeMap::new();
    for (index, pack) in packs.iter_mut().enumerate() {
        let needed = manifests.iter().position(|other| pack.depends_on(other));
        addons.entry(needed.unwrap_or(index)).or_default().push(pack);
    }
    for addon in addons.values_mut() {
        if let Some(old) = outdated(addon) {
            set(addon, old.next())?;
        }
    }
    Ok(())
}

pub(crate) fn not_higher(version: PackVersion, old: Option<PackVersion>) -> Option<Diagnostic> {
    let old = old.filter(|&old| version <= old)?;
    let warning =
        Diagnostic::new(format!("the packs have changed, but a game that has version {old} will not import {version}"));
    Some(warning.with_cure("give a higher version, or none"))
}

//! The folders of a Java Edition mod that uses GeckoLib or AzureLib: `assets/NAMESPACE`.

use std::path::Path;

/// Those in it that hold geometry and animations. GeckoLib 5 keeps both under the last.
pub(super) const MOD_FOLDERS: [&str; 3] = ["animations", "geo", "geckolib"];

pub(super) fn is_namespace(folder: &Path) -> bool {
    folder.parent().is_some_and(|parent| parent.ends_with("assets"))
}

/// Whether it is a namespace, or lies among the geometry and the animations of one.
pub(super) fn is_of_a_mod(folder: &Path) -> bool {
    let is_mod_folder =
        |above: &Path| MOD_FOLDERS.iter().any(|name| above.ends_with(name)) && above.parent().is_some_and(is_namespace);
    is_namespace(folder) || folder.ancestors().any(is_mod_folder)
}

/// A file's name up to its first dot, by which a mod's geometry and animations belong together.
pub(super) fn model_name(name: &str) -> &str {
    let file = name.rsplit('/').next().unwrap_or(name);
    file.split('.').next().unwrap_or(file)
}

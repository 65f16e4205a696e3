//! The addon's exporter, built in so that the binary needs nothing beside it and the two can never disagree.

use std::path::{Path, PathBuf};
use std::{fs, io};

const MAIN: &str = include_str!("../../../../../blender_addon/headless.py");

macro_rules! modules {
    ($($name:literal)*) => {
        [$((concat!($name, ".py"), include_str!(concat!("../../../../../blender_addon/exporter/", $name, ".py")))),*]
    };
}

const EXPORTER: &[(&str, &str)] = &modules!(
    "__init__" "animation" "arrays" "changes" "checks" "clips" "cues" "dump" "events" "materials" "meshes" "nodes"
    "options" "playback" "refine" "sampler" "tracks"
);

/// Writes the scripts into `folder`, and gives the one to run.
pub fn unpack(folder: &Path) -> io::Result<PathBuf> {
    let (main, package) = (folder.join("headless.py"), folder.join("exporter"));
    fs::create_dir(&package)?;
    EXPORTER.iter().try_for_each(|(name, text)| fs::write(package.join(name), text))?;
    fs::write(&main, MAIN)?;
    Ok(main)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_module_of_the_exporter_is_built_in() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../blender_addon/exporter");
        let names = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut modules: Vec<String> = names.filter(|name| name.ends_with(".py")).collect();
        modules.sort();
        assert_eq!(modules, EXPORTER.iter().map(|(name, _)| *name).collect::<Vec<_>>());
    }
}

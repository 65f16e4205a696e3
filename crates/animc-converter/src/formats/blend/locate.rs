//! Finds Blender.

use std::env;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use animc_core::{Diagnostic, Result};

const GET_BLENDER: &str = "install Blender 4.2 or later from blender.org, or run `pip install bpy`; if it is still not \
                           found, give its executable or that Python with --blender or ANIMC_BLENDER";

/// The program that was named, or else the first that is installed.
pub fn blender(named: Option<&Path>) -> Result<PathBuf> {
    let named = named.map(Path::to_owned).or_else(|| env::var_os("ANIMC_BLENDER").map(PathBuf::from));
    if let Some(named) = named.filter(|path| !path.as_os_str().is_empty()) {
        // What people know as Blender is a folder, on macOS even in the Finder.
        let inside = ["Contents/MacOS/Blender", "blender.exe", "blender"].map(|name| named.join(name));
        return Ok(inside.into_iter().find(|path| path.is_file()).unwrap_or(named));
    }
    let installed = on_path("blender").chain(usual_places()).find(|path| path.is_file());
    let mut pythons = on_path("python3").chain(on_path("python")).filter(|path| path.is_file());
    installed.or_else(|| pythons.find(|python| has_bpy(python))).ok_or_else(|| {
        Diagnostic::new("reading a .blend takes Blender, and none was found")
            .with_code("blender")
            .with_cure(GET_BLENDER)
    })
}

pub fn unusable(blender: &Path, error: impl Display) -> Diagnostic {
    Diagnostic::new(format!("cannot run {}: {error}", blender.display())).with_code("blender").with_cure(GET_BLENDER)
}

/// By its name where that tells; a wrapper script is asked.
pub fn is_python(program: &Path) -> bool {
    let name = program.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.starts_with("python")
        || (name.trim_end_matches(".exe") != "blender"
            && answer(program, &["--version"]).is_some_and(|version| version.starts_with(b"Python")))
}

fn has_bpy(python: &Path) -> bool {
    // -P keeps the current folder, and with it anyone's `importlib`, off the path.
    answer(python, &["-P", "-c", "import importlib.util as u; raise SystemExit(not u.find_spec('bpy'))"]).is_some()
}

fn answer(program: &Path, args: &[&str]) -> Option<Vec<u8>> {
    let output = Command::new(program).args(args).stdin(Stdio::null()).output().ok()?;
    output.status.success().then_some(output.stdout)
}

fn on_path(name: &str) -> impl Iterator<Item = PathBuf> {
    let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    folders.into_iter().filter(|folder| folder.is_absolute()).map(move |folder| folder.join(&file))
}

fn usual_places() -> Vec<PathBuf> {
    let under = |variable: &str, path: &str| env::var_os(variable).map(|root| Path::new(&root).join(path));
    let (folders, executable, singles) = if cfg!(windows) {
        let folders =
            vec![under("ProgramFiles", "Blender Foundation"), under("ProgramFiles(x86)", r"Steam\steamapps\common")];
        (folders, "blender.exe", vec![under("USERPROFILE", r"scoop\apps\blender\current\blender.exe")])
    } else if cfg!(target_os = "macos") {
        let steam = under("HOME", "Library/Application Support/Steam/steamapps/common/Blender");
        (vec![Some("/Applications".into()), under("HOME", "Applications"), steam], "Contents/MacOS/Blender", Vec::new())
    } else {
        let steam = under("HOME", ".local/share/Steam/steamapps/common");
        let folders = vec![Some("/opt".into()), Some("/usr/local".into()), under("HOME", ""), steam];
        (folders, "blender", vec![Some("/snap/bin/blender".into())])
    };
    let versions = folders.into_iter().flatten().flat_map(|folder| installations(&folder));
    versions.map(|folder| folder.join(executable)).chain(singles.into_iter().flatten()).collect()
}

/// The entries of a folder that are named after Blender, the highest version first.
fn installations(folder: &Path) -> Vec<PathBuf> {
    let mut found: Vec<(Vec<u32>, PathBuf)> = (folder.read_dir().into_iter().flatten().flatten())
        .filter_map(|entry| {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            let version = name.strip_prefix("blender")?.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse);
            Some((version.collect(), entry.path()))
        })
        .collect();
    found.sort_by(|a, b| b.cmp(a));
    found.into_iter().map(|(_, path)| path).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn the_newest_installation_comes_first() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["Blender 5.10", "Blender 5.2", "blender-4.5.3-linux-x64", "Blender"];
        names.iter().chain(&["Krita 6"]).for_each(|name| fs::create_dir(folder.path().join(name)).unwrap());
        assert_eq!(installations(folder.path()), names.map(|name| folder.path().join(name)));
    }

    #[test]
    fn an_application_bundle_stands_for_the_program_in_it() {
        let bundle = tempfile::tempdir().unwrap();
        let program = bundle.path().join("Contents/MacOS/Blender");
        fs::create_dir_all(program.parent().unwrap()).unwrap();
        fs::write(&program, "").unwrap();
        assert_eq!(blender(Some(bundle.path())).unwrap(), program);
    }
}

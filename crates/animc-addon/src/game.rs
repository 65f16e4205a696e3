//! Finds the game's `com.mojang` folder.
//!
//! Each system is known by its own environment variables and folders, so the search is the same code on all of them.

use std::path::{Path, PathBuf};

use animc_core::{Diagnostic, Result};

use crate::builder::Side;

/// The variable that names the folder. Regolith and other pack tools read it too.
const OVERRIDE: &str = "COM_MOJANG";
const DATA: &str = "games/com.mojang";
/// From 1.21.120 on, each player has a folder under `Users`, and development packs are in the one that they share.
const SHARED_DATA: &str = "Shared/games/com.mojang";

/// A variable, a folder below it that shows an installation, and the way from there to `com.mojang`. The first that
/// exists counts: a release comes before a preview, and before the folder that an older version left behind.
const INSTALLATIONS: [(&str, &str, &str); 9] = [
    ("APPDATA", "Minecraft Bedrock/Users", SHARED_DATA),
    ("LOCALAPPDATA", "Packages/Microsoft.MinecraftUWP_8wekyb3d8bbwe/LocalState/games", "com.mojang"),
    ("APPDATA", "Minecraft Bedrock Preview/Users", SHARED_DATA),
    ("LOCALAPPDATA", "Packages/Microsoft.MinecraftWindowsBeta_8wekyb3d8bbwe/LocalState/games", "com.mojang"),
    ("APPDATA", "Minecraft Education Edition/games", "com.mojang"),
    ("HOME", ".var/app/io.mrarm.mcpelauncher/data/mcpelauncher/games", "com.mojang"),
    ("HOME", ".local/share/mcpelauncher/games", "com.mojang"),
    ("HOME", "Library/Application Support/mcpelauncher/games", "com.mojang"),
    ("EXTERNAL_STORAGE", "Android/data/com.mojang.minecraftpe/files/games", "com.mojang"),
];

/// An installation of Bedrock Edition.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    /// Its `com.mojang`.
    pub folder: PathBuf,
}

impl Game {
    /// The installation of the user who runs this program.
    ///
    /// # Errors
    /// If there is none, or `COM_MOJANG` names no folder.
    pub fn find() -> Result<Self> {
        let path_in = |name: &str| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
        if let Some(named) = path_in(OVERRIDE) {
            return Self::at(&named);
        }
        for (name, installation, data) in INSTALLATIONS {
            if let Some(found) = path_in(name).map(|root| below(&root, installation)).filter(|path| path.is_dir()) {
                return Ok(Self { folder: below(&found, data) });
            }
        }
        let help = format!("start the game once if it is new, or set {OVERRIDE} to its com.mojang folder");
        Err(Diagnostic::new("Minecraft Bedrock Edition was not found").with_code("deploy").with_cure(help))
    }

    /// The folder that a user named, who may mean the `com.mojang` inside it. A dedicated server's has no such name.
    fn at(named: &Path) -> Result<Self> {
        // Windows' `set NAME="value"` keeps the quotes.
        let named = named.to_str().map_or(named, |text| Path::new(text.trim().trim_matches('"')));
        if !named.is_dir() {
            let error = Diagnostic::new(format!("{OVERRIDE} names this, which is no folder")).with_code("deploy");
            return Err(error.with_cure("make it the game's com.mojang folder, or leave it empty").in_file(named));
        }
        let inside = [below(&named.join("Users"), SHARED_DATA), below(named, DATA), named.join("com.mojang")];
        let folder = inside.into_iter().find(|path| path.is_dir()).unwrap_or_else(|| named.to_owned());
        Ok(Self { folder: std::path::absolute(&folder).unwrap_or(folder) })
    }

    /// The packs that the game reads again with each `/reload all`.
    pub(crate) fn development_packs(&self, side: Side) -> PathBuf {
        self.folder.join(format!("development_{}", packs_name(side)))
    }

    /// The packs that came from an `.mcaddon` or an `.mcpack`.
    pub(crate) fn imported_packs(&self, side: Side) -> PathBuf {
        self.folder.join(packs_name(side))
    }
}

fn packs_name(side: Side) -> &'static str {
    match side {
        Side::Resources => "resource_packs",
        Side::Behavior => "behavior_packs",
    }
}

/// With the system's own separator, since users see the path.
fn below(root: &Path, way: &str) -> PathBuf {
    way.split('/').fold(root.to_owned(), |path, part| path.join(part))
}

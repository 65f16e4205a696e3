//! The packs that a game has, and the marker file by which a deployed one is known as animc's.

use std::path::{Path, PathBuf};

use animc_files::json::print;
use animc_files::record::fingerprint;
use animc_files::{OnEdit, resolved};
use serde_json::{Value, json};

use crate::builder::{PackBuilder, Side};
use crate::game::Game;

pub(crate) const MARKER_FILE: &str = ".animc-deploy";

/// The model file or the project file that a pack is made from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub file_name: String,
    /// A hash of its path. The path itself would travel with a pack that is shared.
    key: String,
}

impl Origin {
    /// `None` for a scene that was never saved.
    pub fn of(path: &Path) -> Option<Self> {
        let path = resolved(path);
        let file_name = path.file_name().filter(|_| path.exists())?.to_string_lossy().into_owned();
        Some(Self { file_name, key: fingerprint(path.to_string_lossy().as_bytes()) })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Marker {
    /// Of the pack. A copy that has another has become someone's own pack.
    pub uuid: String,
    /// The identifiers of the models in it.
    pub names: Vec<String>,
    pub origin: Option<Origin>,
}

impl Marker {
    pub fn to_text(&self) -> String {
        let origin = self.origin.as_ref().map(|origin| json!({"file": origin.file_name, "key": origin.key}));
        print(&json!({"uuid": self.uuid, "names": self.names, "source": origin}))
    }

    fn from_json(file: &Value) -> Option<Self> {
        let text = |value: &Value| value.as_str().map(str::to_owned);
        let origin = text(&file["source"]["file"]).zip(text(&file["source"]["key"]));
        Some(Self {
            uuid: text(&file["uuid"])?,
            names: file["names"].as_array()?.iter().filter_map(text).collect(),
            origin: origin.map(|(file_name, key)| Origin { file_name, key }),
        })
    }
}

/// A pack in one of the game's folders, or anything else that takes a name there.
#[derive(Clone, Debug)]
pub(crate) struct Installed {
    pub path: PathBuf,
    pub manifest: Value,
    /// `None` unless animc deployed it.
    pub marker: Option<Marker>,
}

impl Installed {
    /// All that `folder` holds, by name.
    pub fn all_in(folder: &Path) -> Vec<Self> {
        let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
        let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).collect();
        // Another run's new pack is staged under a hidden name.
        paths.retain(|path| !animc_files::is_hidden(path));
        paths.sort();
        paths.into_iter().map(Self::open).collect()
    }

    pub fn open(path: PathBuf) -> Self {
        let pack = PackBuilder::open(Some(&path), "", OnEdit::Stop);
        let marker =
            pack.folder.read_json(MARKER_FILE).ok().and_then(|file| Marker::from_json(&file.root().to_value()));
        let mut installed = Self { path, manifest: pack.manifest(), marker: None };
        installed.marker = marker.filter(|marker| installed.uuid().is_none_or(|uuid| uuid == marker.uuid));
        installed
    }

    pub fn uuid(&self) -> Option<String> {
        self.manifest["header"]["uuid"].as_str().map(str::to_lowercase)
    }

    /// Whether animc deployed it with one of these models.
    pub fn holds_any(&self, names: &[String]) -> bool {
        self.marker.as_ref().is_some_and(|marker| marker.names.iter().any(|name| names.contains(name)))
    }

    pub fn origin(&self) -> Option<&Origin> {
        self.marker.as_ref()?.origin.as_ref()
    }
}

/// The packs that were deployed, given the folder of their resource pack, for the next add-on to carry on from.
pub(crate) fn earlier_packs(resources: &Path) -> Option<[PackBuilder; 2]> {
    let marker = Installed::open(resources.to_owned()).marker?;
    let game = Game { folder: resources.parent()?.parent()?.to_owned() };
    let mut behaviors = Installed::all_in(&game.development_packs(Side::Behavior));
    behaviors.retain(|pack| pack.marker.as_ref().is_some_and(|own| own.names == marker.names));
    let open = |path: Option<&Path>| {
        let mut pack = PackBuilder::open(path, "", OnEdit::Stop);
        pack.index("entities").and_then(|()| pack.index("animation_controllers")).ok().map(|()| pack)
    };
    Some([open(Some(resources))?, open(behaviors.first().map(|pack| pack.path.as_path()))?])
}

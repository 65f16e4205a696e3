//! Deploying: an add-on unpacked into the game's development folders, and kept the same as its source.
//!
//! 1. [`Deployment::plan`] finds the two packs that an earlier run wrote for these models, or free names for new ones.
//! 2. The caller writes the `.mcaddon` in memory, carrying on from [`Deployment::earlier`].
//! 3. [`Deployment::unpack`] turns it into changes: files are replaced whole, and those that it no longer has go.
//!
//! A pack is animc's only if it has a marker file. No flag makes it write to any other.

use std::path::{Path, PathBuf};

use animc_core::{Diagnostic, Result};
use animc_files::names::Identifier;
use animc_files::record::{self, Entry};
use animc_files::{Folder, FolderBuilder, OnEdit};
use serde_json::Value;

use crate::archive::unzip;
use crate::builder::Side;
use crate::game::Game;
use crate::installed::{Installed, MARKER_FILE, Marker, Origin};
use crate::{PackBuilder, PackVersion, Packs, versions};

/// The owner, in a pack's record, of the files that were deployed.
const OWNER: &str = "deploy";
const SIDES: [Side; 2] = [Side::Resources, Side::Behavior];

/// Where an add-on goes in a game.
#[derive(Clone, Debug)]
pub struct Deployment {
    game: Game,
    names: Vec<String>,
    origin: Option<Origin>,
    /// The resource pack and the behavior pack. They need not exist.
    packs: [Installed; 2],
    /// The other development packs of each side.
    others: [Vec<Installed>; 2],
}

/// The changes to the game's folders, and what a user must know of them.
#[derive(Debug)]
pub struct Deployed {
    pub game: Game,
    /// The resource pack and the behavior pack.
    pub packs: [(PathBuf, Folder); 2],
    /// Whether the game does not know the packs yet, so that no world has them on.
    pub is_new: bool,
    /// What to do in the game.
    pub next_step: String,
    pub warnings: Vec<Diagnostic>,
}

impl Deployed {
    /// The size of all its files.
    pub fn bytes(&self) -> u64 {
        self.packs.iter().flat_map(|(_, pack)| pack.files.values()).map(|bytes| bytes.len() as u64).sum()
    }
}

impl Deployment {
    /// For the add-on with these `models`, of which the first names new folders. It is made from the file `source`.
    pub fn plan(game: &Game, models: &[Identifier], source: &Path) -> Self {
        let names: Vec<String> = models.iter().map(ToString::to_string).collect();
        let origin = Origin::of(source);
        let mut others = SIDES.map(|side| Installed::all_in(&game.development_packs(side)));
        let own = others.each_mut().map(|packs| {
            let is_same_source = |pack: &Installed| pack.holds_any(&names) && pack.origin() == origin.as_ref();
            let index = packs.iter().position(is_same_source);
            index.or_else(|| packs.iter().position(|pack| pack.holds_any(&names))).map(|index| packs.remove(index))
        });
        let stem = free_stem(models.first().map_or("addon", Identifier::id), &others);
        let packs = [0, 1].map(|side| {
            let fresh = || Installed::open(game.development_packs(SIDES[side]).join(&folder_names(&stem)[side]));
            own[side].clone().unwrap_or_else(fresh)
        });
        Self { game: game.clone(), names, origin, packs, others }
    }

    /// The resource pack that is deployed now, as the output that the new add-on replaces.
    pub fn earlier(&self) -> Option<PathBuf> {
        self.packs[0].marker.as_ref().map(|_| self.packs[0].path.clone())
    }

    /// The changes that make the game's packs those of the `.mcaddon`. They keep their version unless one is `asked`
    /// for: the game reads them again without that, and a world lists its packs by version.
    ///
    /// # Errors
    /// If another pack has the UUID of one of them, or they hold another file's model of this name.
    pub fn unpack(&self, archive: &[u8], asked: Option<PackVersion>, on_edit: OnEdit) -> Result<Deployed> {
        let files = unzip(archive).ok_or_else(|| Diagnostic::new("the add-on is too large to deploy"))?;
        let Packs { mut resources, mut behavior, .. } = Packs::unpacked(&files);
        let old_version = self.packs.iter().find_map(|pack| PackVersion::of(&pack.manifest["header"]["version"]));
        if let Some(version) = asked.or(old_version) {
            versions::set(&mut [&mut resources, &mut behavior], version)?;
        }
        let manifests = [resources.manifest(), behavior.manifest()];
        let uuids = manifests.each_ref().map(|file| file["header"]["uuid"].as_str().unwrap_or_default().to_owned());
        let mut warnings = Vec::from_iter(self.duplicates(&uuids)?);
        let mut folders = [mirror(resources, &self.packs[0], on_edit)?, mirror(behavior, &self.packs[1], on_edit)?];
        // A file that was only moved or renamed gives the same packs, and takes them over.
        if on_edit != OnEdit::Replace && folders.iter().any(FolderBuilder::has_changes) {
            self.check_origin()?;
        }
        for (folder, uuid) in folders.iter_mut().zip(&uuids) {
            let marker = Marker { uuid: uuid.clone(), names: self.names.clone(), origin: self.origin.clone() };
            folder.put(MARKER_FILE, marker.to_text());
        }
        let is_new = self.packs.iter().zip(&uuids).any(|(pack, uuid)| pack.uuid().as_ref() != Some(uuid));
        let [resources, behavior] = folders;
        let packs = [
            (self.packs[0].path.clone(), resources.finish(&mut warnings)?),
            (self.packs[1].path.clone(), behavior.finish(&mut warnings)?),
        ];
        Ok(Deployed { game: self.game.clone(), packs, is_new, next_step: next_step(&manifests[1], is_new), warnings })
    }

    /// Refuses a second development pack with one UUID, and warns of any other copy that the game may show instead.
    fn duplicates(&self, uuids: &[String; 2]) -> Result<Option<Diagnostic>> {
        let has_uuid = |pack: &Installed| pack.uuid().is_some_and(|uuid| uuids.contains(&uuid));
        if let Some(pack) = self.others.iter().flatten().find(|pack| has_uuid(pack)) {
            let message =
                format!("another pack in the game has the UUID of {}: {}", self.names[0], pack.path.display());
            let help = "move it out of the game's folder, or give the model another name; nothing was written";
            return Err(Diagnostic::new(message).with_code("deploy").with_cure(help));
        }
        let mut imported = SIDES.into_iter().flat_map(|side| Installed::all_in(&self.game.imported_packs(side)));
        if let Some(pack) = imported.find(has_uuid) {
            let warning = Diagnostic::new("the game also has an imported copy of this add-on, and may show that one");
            let help = "delete both of its packs in the game, under Settings > Storage";
            return Ok(Some(warning.with_code("deploy").with_cure(help).in_file(pack.path)));
        }
        Ok(self.others.iter().flatten().find(|pack| pack.holds_any(&self.names)).map(|pack| {
            let warning =
                Diagnostic::new("this deployed pack has a model of the same name, and the game may show that");
            warning.with_code("deploy").with_cure("delete it, or turn it off in the world").in_file(&pack.path)
        }))
    }

    fn check_origin(&self) -> Result<()> {
        for pack in &self.packs {
            let Some(origin) = pack.origin().filter(|&origin| Some(origin) != self.origin.as_ref()) else { continue };
            let is_namesake = self.origin.as_ref().is_some_and(|own| own.file_name == origin.file_name);
            let name = self.names.iter().find(|&name| pack.holds_any(std::slice::from_ref(name)));
            let message = format!(
                "the game has {} from {}{}",
                name.unwrap_or(&self.names[0]),
                if is_namesake { "another " } else { "" },
                origin.file_name
            );
            let help = "give --force to replace it, or give this model another name; nothing was written";
            return Err(Diagnostic::new(message).with_code("deploy").with_cure(help));
        }
        Ok(())
    }
}

fn folder_names(stem: &str) -> [String; 2] {
    [format!("{stem}_rp"), format!("{stem}_bp")]
}

/// `id`, or else a numbered form of it, under which neither side has a folder. Windows ignores case.
fn free_stem(id: &str, others: &[Vec<Installed>; 2]) -> String {
    let is_taken = |stem: &str| {
        let names = folder_names(stem);
        let mut taken = others.iter().flatten().filter_map(|pack| pack.path.file_name());
        taken.any(|taken| names.iter().any(|name| taken.eq_ignore_ascii_case(name)))
    };
    let numbered = (2..).map(|number| format!("{id}_{number}"));
    [id.to_owned()].into_iter().chain(numbered).find(|stem| !is_taken(stem)).unwrap_or_default()
}

/// Makes the folder of `place` hold the files of `pack`. The user's own files there stay.
fn mirror(pack: PackBuilder, place: &Installed, on_edit: OnEdit) -> Result<FolderBuilder> {
    let mut folder = FolderBuilder::open(Some(&place.path), OWNER, on_edit);
    // The add-on's record of definitions and clips, with the files that were deployed last.
    let mut earlier = std::mem::replace(&mut folder.record, pack.folder.record).written;
    earlier.retain(|_, Entry(_, owner)| owner == OWNER);
    folder.record.written.retain(|key, _| key.starts_with('#'));
    folder.record.written.extend(earlier);
    for (name, bytes) in pack.folder.output.files {
        if name != record::FILE_NAME {
            folder.put_generated(&name, bytes, |_| false)?;
        }
    }
    folder.remove_stale_files()?;
    Ok(folder)
}

fn next_step(behavior: &Value, is_new: bool) -> String {
    if !is_new {
        return "type /reload all in the game".to_owned();
    }
    let header = |key: &str| behavior["header"][key].as_str().unwrap_or_default();
    let command = Some(header("description")).filter(|text| text.starts_with('/'));
    format!(
        "restart the game, turn on cheats and the behavior pack \"{}\" in a world{}. From then on, /reload all shows each change",
        header("name"),
        command.map(|command| format!(", and type {command}")).unwrap_or_default()
    )
}

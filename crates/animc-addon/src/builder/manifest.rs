//! Manifests: their UUIDs, versions and dependencies.

use std::fmt;
use std::str::FromStr;

use animc_core::{Diagnostic, Result};
use animc_files::json::Editor;
use animc_files::names::Identifier;
use animc_files::record::Entry;
use serde_json::{Value, json};
use uuid::Uuid;

use super::PackBuilder;

pub(super) const MANIFEST: &str = "manifest.json";
const ICON: &str = "pack_icon.png";
/// The oldest game that the packs ask for.
const ENGINE: [u32; 3] = [1, 26, 0];
/// All of animc's UUIDs derive from this one. If it changed, every world would lose its packs.
const SEED: Uuid = Uuid::from_u128(0x6b1f_4c0e_93d2_4a57_8e61_a9c3_27f0_d5b4);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Resources,
    Behavior,
}

/// How a player gets at what a pack holds. Its description is that command, which ends in the identifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Summon,
    Give,
    Command,
}

impl Usage {
    const ALL: [Self; 3] = [Self::Summon, Self::Give, Self::Command];

    fn prefix(self) -> &'static str {
        match self {
            Self::Summon => "/summon ",
            Self::Give => "/give @s ",
            Self::Command => "/",
        }
    }
}

/// The version of a pack. The game imports one that it has only if the version is higher.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PackVersion([u32; 3]);

impl PackVersion {
    pub const FIRST: Self = Self([1, 0, 0]);

    /// From a manifest's list of three numbers, or its text.
    pub fn of(value: &Value) -> Option<Self> {
        match value.as_str() {
            Some(text) => text.split(['-', '+']).next()?.parse().ok(),
            None => serde_json::from_value(value.clone()).ok().map(Self),
        }
    }

    #[must_use]
    pub fn next(self) -> Self {
        let [major, minor, patch] = self.0;
        Self(if patch < u16::MAX.into() { [major, minor, patch + 1] } else { [major, minor.saturating_add(1), 0] })
    }

    /// In the form that `old` has.
    pub(super) fn like(self, old: &Value) -> Value {
        if old.is_string() { self.to_string().into() } else { json!(self.0) }
    }
}

impl FromStr for PackVersion {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self> {
        let parts: Option<Vec<u32>> =
            text.trim().split('.').map(|part| part.parse::<u16>().ok().map(u32::from)).collect();
        let refusal = || {
            Diagnostic::new(format!("{text:?} is no version of a pack"))
                .with_cure("give three numbers up to 65535, like 1.2.0")
        };
        parts.and_then(|parts| parts.try_into().ok()).map(Self).ok_or_else(refusal)
    }
}

impl fmt::Display for PackVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0[0], self.0[1], self.0[2])
    }
}

/// `key` is the identifier of a pack that animc makes, or the UUID of any other.
pub(super) fn uuid(key: &str, part: &str) -> String {
    Uuid::new_v5(&SEED, format!("{key}/{part}").as_bytes()).to_string()
}

pub(super) fn find<'a>(list: &'a Value, key: &str, value: &str) -> Option<&'a Value> {
    list.as_array()?.iter().find(|item| item[key] == value)
}

/// Whether a manifest has the UUID that animc gives the packs of its own description, or of one of these `models`.
pub fn is_own_manifest<'a>(manifest: &'a Value, models: impl IntoIterator<Item = &'a str>) -> bool {
    let header = &manifest["header"];
    let described = header["description"].as_str().unwrap_or_default();
    (Usage::ALL.iter().filter_map(|usage| described.strip_prefix(usage.prefix())))
        .chain(models)
        .any(|key| ["resources", "behavior"].iter().any(|side| header["uuid"] == uuid(key, side)))
}

impl PackBuilder {
    /// The manifest as it stands now; null if there is none that parses.
    pub fn manifest(&self) -> Value {
        self.folder.read_json(MANIFEST).map(|file| file.root().to_value()).unwrap_or_default()
    }

    /// Gives the pack a manifest and an icon, unless it has a manifest. A behavior pack depends on `resources`.
    pub fn add_manifest(
        &mut self,
        identifier: &Identifier,
        usage: Usage,
        side: Side,
        icon: &[u8],
        resources: &Value,
    ) -> Result<()> {
        let (pack, module) = if side == Side::Resources { ("resources", "resources") } else { ("behavior", "data") };
        if let Some(old) = self.folder.read(MANIFEST)? {
            let modules = &self.manifest()["modules"];
            if side == Side::Resources && modules[0]["type"].is_string() && find(modules, "type", module).is_none() {
                let error =
                    Diagnostic::new("this is not a resource pack").with_cure("give -o the resource pack's folder");
                return Err(error.in_file(self.folder.path_of(MANIFEST)));
            }
            // So that a build is stale once it is gone.
            self.folder.put(MANIFEST, old);
            return Ok(());
        }
        let (key, version) = (identifier.to_string(), PackVersion::FIRST.0);
        let (name, description) = (format!("{} {pack}", identifier.id()), format!("{}{identifier}", usage.prefix()));
        let mut manifest = json!({
            "format_version": 2,
            "header": {
                "name": name,
                "description": description,
                "uuid": uuid(&key, pack),
                "version": version,
                "min_engine_version": ENGINE,
            },
            "modules": [{"type": module, "uuid": uuid(&key, &format!("{pack}/module")), "version": version}],
        });
        if let (Some(uuid), Some(version)) =
            (resources["header"].get("uuid"), PackVersion::of(&resources["header"]["version"]))
        {
            manifest["dependencies"] = json!([{"uuid": uuid, "version": version.0}]);
        }
        self.folder.put_json(MANIFEST, &manifest);
        if !self.folder.contains(ICON) {
            self.folder.put(ICON, icon);
        }
        self.uuid_key = Some(key);
        match usage {
            Usage::Summon if side == Side::Behavior => {
                self.add_text(&format!("entity.{identifier}.name"), &identifier.title())?;
            }
            // Mojang's checker wants texts in each pack.
            Usage::Give | Usage::Command => self.add_text("pack.name", &name)?,
            Usage::Summon => {}
        }
        Ok(())
    }

    /// The version on disk, if animc made the manifest there. The user's own is theirs to raise.
    pub fn own_version(&self) -> Option<PackVersion> {
        let manifest = Editor::open(&self.folder.read_old(MANIFEST).ok()??).ok()?.root().to_value();
        let owners = self.folder.record.written.values().map(|Entry(_, owner)| owner).chain([&self.folder.owner]);
        let owners: std::collections::BTreeSet<&str> =
            owners.chain(self.folder.record.clips.keys()).map(String::as_str).collect();
        PackVersion::of(&manifest["header"]["version"]).filter(|_| is_own_manifest(&manifest, owners))
    }

    /// Sets the version of the pack and of its modules.
    pub fn set_version(&mut self, version: PackVersion) -> Result<()> {
        self.folder.edit_json(MANIFEST, |file| {
            let manifest = file.root().to_value();
            file.set(&["header", "version"], &version.like(&manifest["header"]["version"]))?;
            for (index, module) in manifest["modules"].as_array().into_iter().flatten().enumerate() {
                file.set(&["modules", &index.to_string(), "version"], &version.like(&module["version"]))?;
            }
            Ok(())
        })
    }

    /// Gives a new manifest the UUIDs of an `earlier` one, with the description that they derive from. `resources` is
    /// the UUID of the pack that it depends on.
    pub fn keep_uuids(&mut self, earlier: &Value, resources: Option<&Value>) -> Result<()> {
        self.folder.edit_json(MANIFEST, |file| {
            for key in ["uuid", "description"] {
                file.set(&["header", key], &earlier["header"][key])?;
            }
            file.set(&["modules", "0", "uuid"], &earlier["modules"][0]["uuid"])?;
            resources.map_or(Ok(()), |uuid| file.set(&["dependencies", "0", "uuid"], uuid))
        })
    }

    /// Whether the manifest lists the pack of the `other` manifest as a dependency.
    pub fn depends_on(&self, other: &Value) -> bool {
        other["header"]["uuid"]
            .as_str()
            .is_some_and(|uuid| find(&self.manifest()["dependencies"], "uuid", uuid).is_some())
    }

    /// Makes a dependency on the pack of the `other` manifest ask for the version that it has.
    pub fn follow_version(&mut self, other: &Value) -> Result<()> {
        let Some(version) = PackVersion::of(&other["header"]["version"]).filter(|_| self.depends_on(other)) else {
            return Ok(());
        };
        self.folder.edit_json(MANIFEST, |file| {
            let listed = file.get(&["dependencies"]).unwrap_or_default();
            for (index, dependency) in listed.as_array().into_iter().flatten().enumerate() {
                if dependency["uuid"] == other["header"]["uuid"] {
                    file.set(&["dependencies", &index.to_string(), "version"], &version.like(&dependency["version"]))?;
                }
            }
            Ok(())
        })
    }
}

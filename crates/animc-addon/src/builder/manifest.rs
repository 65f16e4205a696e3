//! Manifests, and the scripts that they load.

use animc_bedrock::{SCRIPT_API, SCRIPT_ENTRY};
use animc_core::{Diagnostic, Result};
use animc_files::json::encode_like;
use animc_files::names::Identifier;
use animc_files::text;
use serde_json::{Value, json};
use uuid::Uuid;

use super::{PackBuilder, SUBFOLDER};

const MANIFEST: &str = "manifest.json";
const ICON: &str = "pack_icon.png";
/// The oldest game that the packs ask for.
const ENGINE: [u32; 3] = [1, 26, 0];
const VERSION: [u32; 3] = [1, 0, 0];
/// All of animc's UUIDs derive from this one. If it changed, every world would lose its packs.
const SEED: Uuid = Uuid::from_u128(0x6b1f_4c0e_93d2_4a57_8e61_a9c3_27f0_d5b4);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Resources,
    Behavior,
}

/// `key` is the identifier of a pack that animc makes, or the UUID of any other.
fn uuid(key: &str, part: &str) -> String {
    Uuid::new_v5(&SEED, format!("{key}/{part}").as_bytes()).to_string()
}

fn find(list: &Value, key: &str, value: &str) -> Option<Value> {
    list.as_array()?.iter().find(|item| item[key] == value).cloned()
}

impl PackBuilder {
    /// Gives the pack a manifest and an icon, unless it has a manifest.
    pub fn add_manifest(&mut self, identifier: &Identifier, side: Side, icon: &[u8]) -> Result<()> {
        let (pack, module) = if side == Side::Resources { ("resources", "resources") } else { ("behavior", "data") };
        if self.folder.contains(MANIFEST) {
            let modules = self.folder.read_json(MANIFEST).ok().and_then(|file| file.get(&["modules"]));
            let modules = modules.unwrap_or_default();
            if side == Side::Resources && modules[0]["type"].is_string() && find(&modules, "type", module).is_none() {
                let error =
                    Diagnostic::new("this is not a resource pack").with_cure("give -o the resource pack's folder");
                return Err(error.in_file(self.folder.path_of(MANIFEST)));
            }
            // A build is stale once they are gone.
            for name in [MANIFEST, ICON].into_iter().filter(|_| self.is_nested) {
                self.folder.put(name, self.folder.read(name)?.unwrap_or_else(|| icon.to_vec()));
            }
            return Ok(());
        }
        let key = identifier.to_string();
        let mut manifest = json!({
            "format_version": 2,
            "header": {
                "name": format!("{} {pack}", identifier.id()),
                "description": format!("/summon {identifier}"),
                "uuid": uuid(&key, pack),
                "version": VERSION,
                "min_engine_version": ENGINE,
            },
            "modules": [{"type": module, "uuid": uuid(&key, &format!("{pack}/module")), "version": VERSION}],
        });
        if side == Side::Behavior {
            manifest["dependencies"] = json!([{"uuid": uuid(&key, "resources"), "version": VERSION}]);
        }
        self.folder.put_json(MANIFEST, &manifest);
        if !self.folder.contains(ICON) {
            self.folder.put(ICON, icon);
        }
        self.uuid_key = Some(key);
        Ok(())
    }

    /// Adds a module, by its path under `scripts`. Nothing runs it before [`Self::import_script`].
    pub fn add_script(&mut self, module: &str, text: &str) {
        self.folder.put(&format!("scripts/{module}"), text);
    }

    /// Makes the pack run a module before those that it runs already. Gives whether it has an entry script to do so.
    pub fn import_script(&mut self, module: &str) -> Result<bool> {
        let Some(entry) = self.require_scripts()? else { return Ok(false) };
        let index = format!("{SUBFOLDER}/main.js");
        if self.is_nested {
            self.add_import(&index, module)?;
        }
        self.add_import(&entry, if self.is_nested { &index } else { module })?;
        Ok(true)
    }

    /// Both paths are under `scripts`.
    fn add_import(&mut self, importer: &str, module: &str) -> Result<()> {
        let name = format!("scripts/{importer}");
        let bytes = self.folder.read(&name)?.unwrap_or_default();
        let old = text::decode(&bytes).map_err(|error| error.in_file(self.folder.path_of(&name)))?;
        let folder = &importer[..importer.rfind('/').map_or(0, |slash| slash + 1)];
        let path = match module.strip_prefix(folder) {
            Some(below) => format!("./{below}"),
            None => format!("{}{module}", "../".repeat(folder.matches('/').count())),
        };
        let newline = if old.contains("\r\n") { "\r\n" } else { "\n" };
        let is_imported = old.contains(module) || old.contains(&path);
        let line = if is_imported { String::new() } else { format!("import {};{newline}", Value::from(path)) };
        self.folder.put(&name, encode_like(&bytes, &format!("{line}{old}")));
        Ok(())
    }

    /// Gives the manifest its script module and the API, if it lacks them. The result is its entry under `scripts`.
    fn require_scripts(&mut self) -> Result<Option<String>> {
        if !self.folder.contains(MANIFEST) {
            return Ok(None);
        }
        let module = self.folder.edit_json(MANIFEST, |file| {
            let manifest = file.root().to_value();
            if find(&manifest["dependencies"], "module_name", "@minecraft/server").is_none() {
                file.push(&["dependencies"], &json!({"module_name": "@minecraft/server", "version": SCRIPT_API}))?;
            }
            if let Some(module) = find(&manifest["modules"], "type", "script") {
                return Ok(module);
            }
            let key = self.uuid_key.as_deref().or(manifest["header"]["uuid"].as_str()).unwrap_or_default();
            let module = json!({
                "type": "script", "language": "javascript", "entry": SCRIPT_ENTRY,
                "uuid": uuid(key, "scripts"), "version": VERSION,
            });
            file.push(&["modules"], &module).map(|()| module)
        })?;
        let is_plain = |part: &str| !matches!(part, "" | "." | ".." | SUBFOLDER) && !part.contains(['\\', ':', '"']);
        let entry = module["entry"].as_str().and_then(|entry| entry.strip_prefix("scripts/"));
        Ok(entry.filter(|entry| entry.split('/').all(is_plain)).map(str::to_owned))
    }
}

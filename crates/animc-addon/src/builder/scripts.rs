//! The modules of a behavior pack, and what its manifest needs in order to run them.

use animc_bedrock::{SCRIPT_API, SCRIPT_ENTRY};
use animc_core::{Diagnostic, Result};
use animc_files::names::short_path;
use animc_files::text::place;
use serde_json::{Value, json};

use super::manifest::{MANIFEST, PackVersion, find, is_own_manifest, uuid};
use super::recognise::is_generated_script;
use super::{PackBuilder, SUBFOLDER};

const API_MODULE: &str = "@minecraft/server";

/// The path under `scripts` of the module that imports those of all projects.
fn index() -> String {
    format!("{SUBFOLDER}/main.js")
}

/// The name of the file for a module, whose path is under `scripts`.
fn file_of(module: &str) -> String {
    short_path(&format!("scripts/{}", module.trim_end_matches(".js")), ".js")
}

/// The file that a line of the index imports.
fn imported_file(line: &str) -> Option<String> {
    Some(format!("scripts/{SUBFOLDER}/{}", line.trim_end().strip_prefix("import \"./")?.strip_suffix("\";")?))
}

impl PackBuilder {
    /// Adds a module, by its path under `scripts`. Nothing runs it before [`Self::import_script`].
    pub fn add_script(&mut self, module: &str, text: &str) -> Result<()> {
        self.folder.put_generated(&file_of(module), text.into(), |old| is_generated_script(old, text))
    }

    /// Makes the pack run a module before those that it runs already. Gives whether it has an entry script to do so.
    ///
    /// # Errors
    /// If the manifest asks for a script API that is too old.
    pub fn import_script(&mut self, module: &str) -> Result<bool> {
        let Some(entry) = self.require_scripts(SCRIPT_API)? else { return Ok(false) };
        let mut module = file_of(module)["scripts/".len()..].to_owned();
        if self.is_project {
            self.add_import(&index(), &module)?;
            module = index();
        }
        self.add_import(&entry, &module).map(|()| true)
    }

    /// Both paths are under `scripts`.
    fn add_import(&mut self, importer: &str, module: &str) -> Result<()> {
        let folder = &importer[..importer.rfind('/').map_or(0, |slash| slash + 1)];
        let path = match module.strip_prefix(folder) {
            Some(below) => format!("./{below}"),
            None => format!("{}{module}", "../".repeat(folder.matches('/').count())),
        };
        self.folder.edit_text(&format!("scripts/{importer}"), |old, newline| {
            let is_imported = old.contains(module) || old.contains(&path);
            if is_imported { old.to_owned() } else { format!("import {};{newline}{old}", Value::from(path)) }
        })
    }

    /// The files that the projects' index imports.
    pub(super) fn indexed_modules(&self) -> Result<Vec<String>> {
        Ok(self.folder.read_text(&format!("scripts/{}", index()))?.lines().filter_map(imported_file).collect())
    }

    /// Takes the modules that were removed out of the index, and sorts it, so that the order of builds does not show.
    /// The index itself stays, since the user's entry script imports it.
    pub(super) fn tidy_imports(&mut self) -> Result<()> {
        let (name, removed) = (format!("scripts/{}", index()), self.folder.output.removed.clone());
        if !self.folder.contains(&name) {
            return Ok(());
        }
        self.folder.edit_text(&name, |old, newline| {
            let mut lines: Vec<&str> = old.lines().collect();
            lines.retain(|line| imported_file(line).is_none_or(|file| !removed.contains(&file)));
            if lines.iter().all(|line| imported_file(line).is_some()) {
                lines.sort_unstable();
            }
            lines.into_iter().flat_map(|line| [line, newline]).collect()
        })
    }

    /// Gives the manifest its script module and version `api` of the script API, if it lacks them. The result is its
    /// entry under `scripts`.
    ///
    /// # Errors
    /// If it asks for an older API. Raising that could break the user's own scripts.
    pub fn require_scripts(&mut self, api: &str) -> Result<Option<String>> {
        if !self.folder.contains(MANIFEST) {
            return Ok(None);
        }
        self.check_script_api(api)?;
        let module = self.folder.edit_json(MANIFEST, |file| {
            let manifest = file.root().to_value();
            if find(&manifest["dependencies"], "module_name", API_MODULE).is_none() {
                file.push(&["dependencies"], &json!({"module_name": API_MODULE, "version": api}))?;
            }
            if let Some(module) = find(&manifest["modules"], "type", "script") {
                return Ok(module.clone());
            }
            let key = self.uuid_key.as_deref().or(manifest["header"]["uuid"].as_str()).unwrap_or_default();
            let module = json!({
                "type": "script", "language": "javascript", "entry": SCRIPT_ENTRY,
                "uuid": uuid(key, "scripts"), "version": PackVersion::FIRST.like(&manifest["header"]["version"]),
            });
            file.push(&["modules"], &module).map(|()| module)
        })?;
        let is_plain = |part: &str| !matches!(part, "" | "." | ".." | SUBFOLDER) && !part.contains(['\\', ':', '"']);
        let entry = module["entry"].as_str().and_then(|entry| entry.strip_prefix("scripts/"));
        Ok(entry.filter(|entry| entry.split('/').all(is_plain)).map(str::to_owned))
    }

    /// Makes a manifest that animc wrote ask for version `api` of the script API, if it asks for [`SCRIPT_API`].
    pub fn raise_own_script_api(&mut self, api: &str) -> Result<()> {
        let manifest = self.manifest();
        let is_first = |entry: &Value| entry["module_name"] == API_MODULE && entry["version"] == SCRIPT_API;
        let place = manifest["dependencies"].as_array().and_then(|listed| listed.iter().position(is_first));
        let Some(place) = place.filter(|_| is_own_manifest(&manifest, [])) else { return Ok(()) };
        self.folder.edit_json(MANIFEST, |file| file.set(&["dependencies", &place.to_string(), "version"], &api.into()))
    }

    fn check_script_api(&self, needed: &str) -> Result<()> {
        let file = self.folder.read_json(MANIFEST)?;
        let listed = file.root().get("dependencies").map_or(&[][..], |list| list.items());
        let api = listed.iter().find(|item| item.get("module_name").and_then(|name| name.as_str()) == Some(API_MODULE));
        let Some(stated) = api.and_then(|api| api.get("version")) else { return Ok(()) };
        let Some(version) = PackVersion::of(&stated.to_value()).filter(|version| Some(*version) < needed.parse().ok())
        else {
            return Ok(());
        };
        let error =
            Diagnostic::new(format!("the pack asks for {API_MODULE} {version}, and animc's scripts need {needed}"));
        let help = format!("change this version to \"{needed}\" or later, and move your own scripts to that API");
        Err(error
            .with_code("script-api")
            .with_cure(help)
            .at(place(file.text(), stated.span.start))
            .in_file(self.folder.path_of(MANIFEST)))
    }

    /// Gives the script module the UUID that it has in an earlier `manifest` of this pack.
    pub fn keep_script_uuid(&mut self, earlier: &Value) -> Result<()> {
        let place = self.manifest()["modules"]
            .as_array()
            .and_then(|all| all.iter().position(|module| module["type"] == "script"));
        let (Some(place), Some(module)) = (place, find(&earlier["modules"], "type", "script")) else { return Ok(()) };
        self.folder.edit_json(MANIFEST, |file| file.set(&["modules", &place.to_string(), "uuid"], &module["uuid"]))
    }
}

//! The output folder. It may be a data pack that holds other models and the user's own work, all of which stays.

use std::path::Path;

use animc_core::Result;
use animc_files::json::{self, Editor};
use animc_files::names::Identifier;
use animc_files::{Folder, read_file};
use serde_json::{Value, json};

use super::functions::Functions;
use super::game::Game;

/// The folder inside the output that holds the resource pack. The game ignores it in a data pack.
pub const RESOURCE_PACK: &str = "resource_pack";
/// How the description in a `pack.mcmeta` of ours starts.
const SIGNATURE: &str = "Made by animc for";

pub fn description(game: Game) -> String {
    format!("{SIGNATURE} {game}")
}

pub struct Pack<'a> {
    existing: Option<&'a Path>,
    folder: Folder,
}

impl<'a> Pack<'a> {
    pub fn new(existing: Option<&'a Path>) -> Self {
        Self { existing, folder: Folder::default() }
    }

    pub fn add(&mut self, path: String, bytes: Vec<u8>) {
        self.folder.files.insert(path, bytes);
    }

    pub fn add_json(&mut self, path: String, value: &Value) {
        self.add(path, json::print(value).into());
    }

    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.existing
            .map(|folder| folder.join(path))
            .filter(|file| file.exists())
            .map(|file| read_file(&file))
            .transpose()
    }

    /// Adds a `pack.mcmeta`, unless the user has written their own.
    pub fn add_meta(&mut self, path: &str, meta: &Value) -> Result<()> {
        if self.read(path)?.is_none_or(|bytes| String::from_utf8_lossy(&bytes).contains(SIGNATURE)) {
            self.add_json(path.to_owned(), meta);
        }
        Ok(())
    }

    /// Makes sure that a function tag exists, and that it lists `function`.
    fn add_tag(&mut self, tag: &str, function: Option<&str>) -> Result<()> {
        let path = format!("data/{}.json", tag.replacen(':', "/tags/function/", 1));
        let Some(bytes) = self.read(&path)? else {
            self.add_json(path, &json!({"values": function.as_slice()}));
            return Ok(());
        };
        let merge = || {
            let mut editor = Editor::open(&bytes)?;
            function.map_or(Ok(()), |function| editor.push_unique(&["values"], &json!(function)))?;
            Ok(editor.to_bytes())
        };
        let merged: Result<Vec<u8>> = merge();
        let file = self.existing.unwrap_or(Path::new("")).join(&path);
        self.add(path, merged.map_err(|error| error.in_file(file))?);
        Ok(())
    }

    pub fn add_data(&mut self, name: &Identifier, functions: Functions, game: Game) -> Result<()> {
        let (namespace, id) = (name.namespace(), name.id());
        self.add_meta("pack.mcmeta", &game.data_pack_meta(&description(game)))?;
        for (tag, function) in &functions.tags {
            self.add_tag(tag, function.as_deref())?;
        }
        let home = format!("data/{namespace}/function/{id}");
        for (path, text) in functions.bodies {
            self.add(format!("{home}/{path}.mcfunction"), text.into_bytes());
        }
        // Not all of the model's folder: users keep their handlers in it.
        self.folder.owned.extend(["internal", "play", "loop", "camera"].map(|folder| format!("{home}/{folder}")));
        let assets = format!("{RESOURCE_PACK}/assets/{namespace}");
        self.folder.owned.extend(["items", "models/item"].map(|folder| format!("{assets}/{folder}/{id}")));
        Ok(())
    }

    pub fn into_folder(self) -> Folder {
        self.folder
    }
}

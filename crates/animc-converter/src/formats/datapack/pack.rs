//! The output folder. It may be a data pack that holds other models and the user's own work, all of which stays.

use animc_core::Result;
use animc_files::FolderBuilder;
use animc_files::names::Identifier;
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

/// Adds a `pack.mcmeta`, unless the user has written their own.
pub fn add_meta(pack: &mut FolderBuilder, path: &str, meta: &Value) -> Result<()> {
    if pack.read(path)?.is_none_or(|bytes| String::from_utf8_lossy(&bytes).contains(SIGNATURE)) {
        pack.put_json(path, meta);
    }
    Ok(())
}

pub fn add_data(pack: &mut FolderBuilder, name: &Identifier, functions: Functions, game: Game) -> Result<()> {
    let (namespace, id) = (name.namespace(), name.id());
    add_meta(pack, "pack.mcmeta", &game.data_pack_meta(&description(game)))?;
    for (tag, function) in &functions.tags {
        let path = format!("data/{}.json", tag.replacen(':', "/tags/function/", 1));
        if pack.contains(&path) {
            pack.edit_json(&path, |file| function.iter().try_for_each(|id| file.push_unique(&["values"], &json!(id))))?;
        } else {
            pack.put_json(&path, &json!({"values": function.as_slice()}));
        }
    }
    let home = format!("data/{namespace}/function/{id}");
    for (path, text) in functions.bodies {
        pack.put(&format!("{home}/{path}.mcfunction"), text);
    }
    // Not all of the model's folder: users keep their handlers in it.
    pack.output.owned.extend(["internal", "play", "loop", "camera"].map(|folder| format!("{home}/{folder}")));
    let assets = format!("{RESOURCE_PACK}/assets/{namespace}");
    pack.output.owned.extend(["items", "models/item"].map(|folder| format!("{assets}/{folder}/{id}")));
    Ok(())
}

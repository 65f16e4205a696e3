//! The output folder. It may be a data pack that holds other models and the user's own work, all of which stays.

use animc_core::{Diagnostic, Result};
use animc_files::FolderBuilder;
use animc_files::names::Identifier;
use serde_json::{Value, json};

use super::functions::Functions;
use super::game::Game;

/// The folder inside the output that holds the resource pack. The game ignores it in a data pack.
pub const RESOURCE_PACK: &str = "resource_pack";
pub const META: &str = "pack.mcmeta";

/// The folder of a model's functions. Users keep their handlers in it too.
pub fn home(name: &Identifier) -> String {
    format!("data/{}/function/{}", name.namespace(), name.id())
}

pub fn assets(name: &Identifier) -> String {
    format!("{RESOURCE_PACK}/assets/{}", name.namespace())
}

fn description(game: Game) -> String {
    format!("Made by animc for {game}")
}

/// The version for which the file `name` is just what animc writes, as `meta` makes it.
fn own_version(pack: &FolderBuilder, name: &str, meta: fn(Game, &str) -> Value) -> Option<Game> {
    let file = pack.read_json(name).ok().filter(|file| serde_json::from_str::<Value>(file.text()).is_ok())?;
    let found = file.root().to_value();
    Game::all().find(|&game| meta(game, &description(game)) == found)
}

/// Adds a `pack.mcmeta`, unless the user has written or changed the one that is there.
pub fn add_meta(pack: &mut FolderBuilder, name: &str, game: Game, meta: fn(Game, &str) -> Value) {
    if !pack.contains(name) || own_version(pack, name, meta).is_some_and(|own| own != game) {
        pack.put_json(name, &meta(game, &description(game)));
    }
}

/// The version to write for: the one that is `asked` for, or else that of the pack.
pub fn choose_game(pack: &FolderBuilder, asked: Option<Game>, warnings: &mut Vec<Diagnostic>) -> Result<Game> {
    if !pack.contains(META) {
        return Ok(asked.unwrap_or_default());
    }
    if let Some(own) = own_version(pack, META, Game::data_pack_meta) {
        return Ok(asked.unwrap_or(own));
    }
    let Some([low, main, high]) = formats(&pack.read_json(META)?.get(&["pack"]).unwrap_or_default()) else {
        let error = Diagnostic::new("it states no format, so the version of the game is not known");
        return asked.ok_or_else(|| error.with_cure("give --game").in_file(pack.path_of(META)));
    };
    let is_supported = |game: &Game| (low..=high).contains(&game.data_format());
    // A snapshot has a format between those of two releases.
    let stated = Game::all().rfind(|game| game.data_format() <= main).or_else(|| Game::all().find(is_supported));
    let Some(game) = asked.or(stated) else {
        let error =
            Diagnostic::new(format!("the pack has format {main}, and animc's functions need 61, of version 1.21.4"));
        return Err(error.with_cure("raise the pack's format, or give -o another pack").in_file(pack.path_of(META)));
    };
    if Some(game) != stated && !is_supported(&game) {
        let warning = Diagnostic::new(format!("the pack has format {main}, and {game} needs {}", game.data_format()));
        warnings.push(warning.with_cure("change its format, or leave --game out").in_file(pack.path_of(META)));
    }
    Ok(game)
}

/// The lowest format that a pack supports, the one that it is written in, and the highest.
fn formats(pack: &Value) -> Option<[u64; 3]> {
    let major = |format: &Value| format.as_u64().or(format[0].as_u64());
    let range = &pack["supported_formats"];
    let low = major(&pack["min_format"]).or(major(range)).or(range["min_inclusive"].as_u64());
    let high = major(&pack["max_format"]).or(range[1].as_u64()).or(range["max_inclusive"].as_u64());
    let main = major(&pack["pack_format"]).or(low).or(high)?;
    // `min_format` is the newer field, which counts where an old `pack_format` was left in.
    let main = main.max(major(&pack["min_format"]).unwrap_or_default());
    Some([low.unwrap_or(main), main, high.unwrap_or(main)])
}

/// Adds a model's functions, and removes those of its earlier ones that are neither among them nor kept.
pub fn add_data(pack: &mut FolderBuilder, name: &Identifier, functions: Functions, game: Game) -> Result<()> {
    add_meta(pack, META, game, Game::data_pack_meta);
    for (tag, function) in &functions.tags {
        let path = format!("data/{}.json", tag.replacen(':', "/tags/function/", 1));
        if !pack.contains(&path) {
            pack.put_json(&path, &json!({"values": function.as_slice()}));
        } else if let Some(function) = function {
            pack.edit_json(&path, |file| file.push_unique(&["values"], &json!(function)))?;
        }
    }
    for (path, text) in functions.bodies {
        pack.put_generated(&format!("{}/{path}.mcfunction", home(name)), text.into_bytes(), |_| false)?;
    }
    pack.remove_stale_files()
}

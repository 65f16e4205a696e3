//! The resource pack that item displays are drawn from.

use animc_core::{Result, Texture, Validated};
use animc_files::FolderBuilder;
use animc_files::image::{encode_png, is_as_encoded};
use animc_files::json::print;
use animc_files::names::{Identifier, Names};
use glam::DVec2;
use serde_json::json;

use super::earlier::is_printed;
use super::game::Game;
use super::instance::Look;
use super::pack::{META, RESOURCE_PACK, add_meta, assets};
use super::parts::Item;

/// The game lowers the mipmaps of its whole atlas to what the sides of every texture can be halved to.
const TEXTURE_STEP: u32 = 16;

/// Adds a model for each item, and gives what a display needs to show it.
pub fn write(
    pack: &mut FolderBuilder,
    name: &Identifier,
    asset: &Validated,
    items: &[Item],
    texture: &Texture,
    game: Game,
) -> Result<Vec<Look>> {
    let (namespace, id) = (name.namespace(), name.id());
    let assets = assets(name);
    let texture = padded(texture);
    add_meta(pack, &format!("{RESOURCE_PACK}/{META}"), game, Game::resource_pack_meta);
    pack.put_generated(&format!("{assets}/textures/item/{id}.png"), encode_png(&texture)?, is_as_encoded)?;

    let size = DVec2::new(f64::from(texture.width), f64::from(texture.height));
    let atlas = format!("{namespace}:item/{id}");
    let mut names = Names::default();
    let look = |item: &Item| {
        let part = names.claim(&asset.rig.nodes[item.part.node].name, "part");
        let elements: Vec<_> = item.elements.iter().map(|element| element.to_json(size)).collect();
        let model = json!({"textures": {"atlas": atlas, "particle": atlas}, "elements": elements});
        pack.put_generated(&format!("{assets}/models/item/{id}/{part}.json"), print(&model).into(), is_printed)?;
        let definition = json!({"model": {"type": "minecraft:model", "model": format!("{atlas}/{part}")}});
        pack.put_generated(&format!("{assets}/items/{id}/{part}.json"), print(&definition).into(), is_printed)?;
        Ok(Look::Item(format!("{name}/{part}")))
    };
    items.iter().map(look).collect()
}

/// Grown to the right and down by repeating its edge.
fn padded(texture: &Texture) -> Texture {
    let [width, height] = [texture.width, texture.height].map(|side| side.next_multiple_of(TEXTURE_STEP));
    let places = (0..height).flat_map(|y| (0..width).map(move |x| DVec2::new(f64::from(x), f64::from(y))));
    Texture { width, height, rgba: places.flat_map(|place| texture.texel(place)).collect() }
}

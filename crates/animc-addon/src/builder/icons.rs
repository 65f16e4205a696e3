//! The icons of items, and the list of them that all of a pack's items share.

use animc_core::{Result, Texture};
use animc_files::names::{Identifier, short_path};
use serde_json::json;

use super::PackBuilder;

const LIST: &str = "textures/item_texture.json";
const ENTRIES: &str = "texture_data";

impl PackBuilder {
    /// Adds an icon under the item's identifier. An entry that is there stays, wherever the user has pointed it.
    pub fn add_icon(&mut self, item: &Identifier, icon: &Texture) -> Result<()> {
        let name = short_path(&format!("textures/items/{}/{}", item.namespace(), item.id()), ".png");
        self.add_texture(&name, icon)?;
        let (key, entry) = (item.to_string(), json!({"textures": name.trim_end_matches(".png")}));
        if !self.folder.contains(LIST) {
            let list = json!({"resource_pack_name": item.id(), "texture_name": "atlas.items", ENTRIES: {&key: entry}});
            self.folder.put_json(LIST, &list);
        }
        self.folder.edit_json(LIST, |file| match file.get(&[ENTRIES, &key]) {
            Some(_) => Ok(()),
            None => file.set(&[ENTRIES, &key], &entry),
        })
    }

    /// Takes the icons that were removed out of the list.
    pub(super) fn tidy_icons(&mut self) -> Result<()> {
        let removed = self.folder.output.removed.clone();
        if !self.folder.contains(LIST) || !removed.iter().any(|name| name.starts_with("textures/items/")) {
            return Ok(());
        }
        self.folder.edit_json(LIST, |file| {
            file.retain(&[ENTRIES], |_, entry| {
                let path = entry.get("textures").and_then(|path| path.as_str());
                path.is_none_or(|path| !removed.contains(&format!("{path}.png")))
            })
        })
    }
}

//! The animations that stay from earlier exports of a model, and what they need of its geometry.

use animc_core::Result;
use animc_files::json::number;
use animc_files::names::Identifier;
use animc_files::warning_listing;
use serde_json::{Map, Value};

use super::{Kind, PackBuilder};

impl PackBuilder {
    /// The model's animations by id, but for those that `is_replaced`. A project keeps none.
    pub fn earlier_animations(
        &self,
        model: &Identifier,
        is_replaced: impl Fn(&str) -> bool,
    ) -> Result<Map<String, Value>> {
        let mut animations =
            if self.is_project { Map::new() } else { self.definitions(Kind::Animation, &model.animation(""))? };
        animations.retain(|id, _| !is_replaced(id));
        Ok(animations)
    }

    /// Whether `id` is among [`Self::earlier_animations`].
    pub fn keeps_animation(&self, model: &Identifier, id: &str) -> bool {
        !self.is_project && id.starts_with(&model.animation("")) && self.holder(Kind::Animation, id).is_some()
    }

    /// Adds the one geometry of `file`. `earlier` are the ids of the animations that were made for the one it replaces.
    pub fn add_geometry(&mut self, home: &str, mut file: Value, earlier: Vec<String>) -> Result<()> {
        let description = &mut file[Kind::Geometry.row().key][0]["description"];
        let id = description["identifier"].as_str().unwrap_or_default().to_owned();
        let old = if earlier.is_empty() { Value::Null } else { self.definition(Kind::Geometry, &id)? };
        if let (Some(theirs), Some(ours)) = (visible_bounds(&old["description"]), visible_bounds(description)) {
            let [width, bottom, top] = [theirs[0].max(ours[0]), theirs[1].min(ours[1]), theirs[2].max(ours[2])];
            description["visible_bounds_width"] = number(width, 3);
            description["visible_bounds_height"] = number(top - bottom, 3);
            description["visible_bounds_offset"][1] = number(top.midpoint(bottom), 3);
        }
        self.add_file(Kind::Geometry, home, file)?;
        if !old.is_null() && old["bones"] != self.definition(Kind::Geometry, &id)?["bones"] {
            self.warnings.extend(warning_listing(earlier, "the geometry has changed under these earlier animations"));
        }
        Ok(())
    }
}

/// The width, the bottom and the top.
fn visible_bounds(description: &Value) -> Option<[f64; 3]> {
    let middle = description["visible_bounds_offset"][1].as_f64()?;
    let reach = description["visible_bounds_height"].as_f64()? / 2.0;
    Some([description["visible_bounds_width"].as_f64()?, middle - reach, middle + reach])
}

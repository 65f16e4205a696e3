//! What an entity's render controllers choose to draw.

use animc_core::Result;
use animc_files::json::Text;
use animc_molang::Value;

use super::Player;
use super::track::Number;
use crate::files::{Entity, Expr, Play, RenderController, ShortName};
use crate::pack::{Found, Library, Source};

/// The choice of one render controller.
#[derive(Clone, Debug, Default)]
pub struct Layer<'a> {
    /// An entry of the entity's `geometry`.
    pub geometry: Option<&'a ShortName>,
    /// An entry of the entity's `textures`.
    pub texture: Option<&'a ShortName>,
    /// Bone patterns in lower case. The last that matches decides.
    visibility: Vec<(String, bool)>,
}

impl Layer<'_> {
    /// Whether `part_visibility` leaves the cubes of a bone in.
    pub fn shows(&self, bone: &str) -> bool {
        let bone = bone.to_lowercase();
        self.visibility.iter().rfind(|(pattern, _)| matches_bone(pattern, &bone)).is_none_or(|&(_, shown)| shown)
    }
}

/// Whether a render controller's pattern, in which `*` stands for anything, matches a bone. Case counts.
pub fn matches_bone(pattern: &str, bone: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == bone };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = bone.strip_prefix(head).and_then(|bone| bone.strip_suffix(tail));
    inner.and_then(|inner| middle.split('*').try_fold(inner, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

impl Player {
    /// The render controllers of `entity` that are defined and switched on now, in order.
    ///
    /// # Errors
    /// If their Molang does not parse, or runs past a limit.
    pub fn layers<'a>(&mut self, library: &Library, entity: Found<'a, Entity>) -> Result<Vec<Layer<'a>>> {
        let mut layers = Vec::new();
        for Play { name, weight } in &entity.item.render_controllers {
            if let Some(controller) = library.render_controller(name, entity.source)
                && self.holds(weight, entity.source)?
            {
                layers.push(self.layer(controller, entity.item)?);
            }
        }
        Ok(layers)
    }

    fn holds(&mut self, condition: &Expr, source: &Source) -> Result<bool> {
        let number = Number::new(condition, source.compiler()).map_err(|problem| source.diagnose(&problem))?;
        self.in_frame(0.0, |frame, _, _| Ok(frame.number(&number, 0.0)? != 0.0))
    }

    fn layer<'a>(&mut self, controller: Found<'_, RenderController>, entity: &'a Entity) -> Result<Layer<'a>> {
        let source = controller.source;
        let mut visibility = Vec::new();
        for Play { name, weight } in &controller.part_visibility {
            visibility.push((name.to_lowercase(), self.holds(weight, source)?));
        }
        let compile =
            |text: &Text| Ok(source.compiler().expression(text).map_err(|problem| source.diagnose(&problem))?.program);
        self.in_frame(0.0, |frame, _, _| {
            for array in &controller.arrays {
                let items =
                    array.items.iter().map(|item| frame.evaluate(&compile(item)?, 0.0)).collect::<Result<_>>()?;
                let name = array.name.split_once('.').map_or(array.name.as_str(), |(_, name)| name);
                frame.queries.arrays.push((name.to_lowercase(), items));
            }
            let mut choose = |text: Option<&Text>, table: &'a [ShortName]| -> Result<_> {
                Ok(match text.map(|text| frame.evaluate(&compile(text)?, 0.0)).transpose()? {
                    Some(Value::Resource(_, name)) => ShortName::find(table, &name),
                    _ => None,
                })
            };
            let geometry = choose(controller.geometry.as_ref(), &entity.geometries)?;
            Ok(Layer { geometry, texture: choose(controller.textures.first(), &entity.textures)?, visibility })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stars_match_anywhere() {
        for (pattern, matches) in
            [("*", true), ("left*", true), ("*arm", true), ("*t_*", true), ("left", false), ("left_arm*m", false)]
        {
            assert_eq!(matches_bone(pattern, "left_arm"), matches, "{pattern}");
        }
    }
}

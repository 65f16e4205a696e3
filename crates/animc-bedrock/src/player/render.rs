//! What an entity's render controllers choose to draw.

use animc_core::Result;
use animc_files::json::Text;
use animc_molang::{Program, Value};

use super::Player;
use super::track::Number;
use crate::files::{Entity, Play, RenderController, ShortName};
use crate::pack::{Found, Library};

/// The choice of one render controller.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layer<'a> {
    /// The id of the render controller.
    pub controller: &'a str,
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

/// The render controllers of an entity, compiled. One that is not defined draws the default geometry with the default
/// texture, as the game's `controller.render.default` does.
#[derive(Debug)]
pub struct Renderer<'a> {
    entity: &'a Entity,
    /// Each id, its condition, and its definition if there is one.
    controllers: Vec<(&'a str, Number, Option<CompiledRender>)>,
}

#[derive(Debug)]
struct CompiledRender {
    /// By name in lower case, without `array.`.
    arrays: Vec<(String, Vec<Program>)>,
    geometry: Option<Program>,
    texture: Option<Program>,
    visibility: Vec<(String, Number)>,
}

impl<'a> Renderer<'a> {
    /// # Errors
    /// If their Molang does not parse.
    pub fn new(library: &Library, entity: Found<'a, Entity>) -> Result<Self> {
        let mut controllers = Vec::new();
        for Play { name, weight } in &entity.item.render_controllers {
            let condition = Number::new(weight, entity.source.compiler()).map_err(|it| entity.source.diagnose(&it))?;
            let definition = library.render_controller(name, entity.source).map(CompiledRender::new).transpose()?;
            controllers.push((name.as_str(), condition, definition));
        }
        Ok(Self { entity: entity.item, controllers })
    }

    /// The ids that no pack defines.
    pub fn undefined(&self) -> impl Iterator<Item = &'a str> + '_ {
        self.controllers.iter().filter(|(_, _, definition)| definition.is_none()).map(|(id, ..)| *id)
    }

    /// Whether it draws the same cubes whatever happens.
    pub fn is_static(&self) -> bool {
        self.controllers.iter().all(|(_, condition, definition)| {
            let is_fixed = |render: &CompiledRender| {
                let names_one = |choice: &Program| matches!(choice.body().kind, animc_molang::Kind::Resource(..));
                render.geometry.as_ref().is_none_or(names_one)
                    && render.visibility.iter().all(|(_, shown)| shown.constant().is_some())
            };
            condition.constant().is_some() && definition.as_ref().is_none_or(is_fixed)
        })
    }
}

impl CompiledRender {
    fn new(Found { source, item }: Found<'_, RenderController>) -> Result<Self> {
        let compiler = source.compiler();
        let compile = |text: &Text| Ok(compiler.expression(text).map_err(|problem| source.diagnose(&problem))?.program);
        let mut arrays = Vec::new();
        for array in &item.arrays {
            let name = array.name.split_once('.').map_or(array.name.as_str(), |(_, name)| name);
            arrays.push((name.to_lowercase(), array.items.iter().map(compile).collect::<Result<_>>()?));
        }
        let mut visibility = Vec::new();
        for Play { name, weight } in &item.part_visibility {
            visibility.push((name.to_lowercase(), Number::new(weight, compiler).map_err(|it| source.diagnose(&it))?));
        }
        let geometry = item.geometry.as_ref().map(compile).transpose()?;
        Ok(Self { arrays, geometry, texture: item.textures.first().map(compile).transpose()?, visibility })
    }
}

impl Player {
    /// What each render controller that is switched on draws now, in order.
    ///
    /// # Errors
    /// If their Molang runs past a limit.
    pub fn layers<'a>(&mut self, renderer: &Renderer<'a>) -> Result<Vec<Layer<'a>>> {
        let entity = renderer.entity;
        self.in_frame(0.0, |frame, _, _| {
            let mut layers = Vec::new();
            for (controller, condition, definition) in &renderer.controllers {
                if frame.number(condition, 0.0)? == 0.0 {
                    continue;
                }
                let mut layer = Layer { controller, ..Layer::default() };
                let Some(render) = definition else {
                    let geometry = ShortName::main(&entity.geometries);
                    layers.push(Layer { geometry, texture: ShortName::main(&entity.textures), ..layer });
                    continue;
                };
                for (pattern, shown) in &render.visibility {
                    layer.visibility.push((pattern.clone(), frame.number(shown, 0.0)? != 0.0));
                }
                frame.queries.arrays.clear();
                for (name, items) in &render.arrays {
                    let items = items.iter().map(|item| frame.evaluate(item, 0.0)).collect::<Result<_>>()?;
                    frame.queries.arrays.push((name.clone(), items));
                }
                let mut choose = |choice: &Option<Program>, table: &'a [ShortName]| -> Result<_> {
                    Ok(match choice.as_ref().map(|choice| frame.evaluate(choice, 0.0)).transpose()? {
                        Some(Value::Resource(_, name)) => ShortName::find(table, &name),
                        _ => None,
                    })
                };
                layer.geometry = choose(&render.geometry, &entity.geometries)?;
                layer.texture = choose(&render.texture, &entity.textures)?;
                layers.push(layer);
            }
            Ok(layers)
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

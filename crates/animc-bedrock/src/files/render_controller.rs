//! Render controllers.

use animc_files::json::{Json, Member, Span, Text};

use super::controller::Play;
use super::reader::{Expr, Reader};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RenderController {
    pub id: Text,
    pub arrays: Vec<RenderArray>,
    pub geometry: Option<Text>,
    /// Bone patterns, in which `*` stands for anything, each with Molang that gives a material.
    pub materials: Vec<Play>,
    pub textures: Vec<Text>,
    /// Bone patterns, each with its condition.
    pub part_visibility: Vec<Play>,
    /// The Molang of colours, lighting and UV animation.
    pub other_expressions: Vec<Text>,
    pub span: Span,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RenderArray {
    /// With its `Array.` prefix.
    pub name: Text,
    pub items: Vec<Text>,
}

const COLOURS: [&str; 5] = ["color", "overlay_color", "is_hurt_color", "on_fire_color", "uv_anim"];

impl RenderController {
    pub(super) fn read(reader: &mut Reader, member: &Member) -> Option<Self> {
        let known = "arrays geometry materials textures part_visibility color overlay_color is_hurt_color \
            on_fire_color uv_anim light_color_multiplier ignore_lighting filter_lighting rebuild_animation_matrices";
        let json = reader.record(&member.value, known)?;
        let groups = reader.map_in(json, "arrays", |reader, group| Some(reader.map(&group.value, RenderArray::read)));
        let fields = COLOURS.iter().filter_map(|key| json.get(key)).flat_map(Json::members).map(|part| &part.value);
        let parts = fields.chain(json.get("light_color_multiplier"));
        let others: Vec<Expr> = parts.flat_map(|part| reader.one_or_list(part, Reader::expr)).collect();
        Some(Self {
            id: member.key.clone(),
            arrays: groups.into_iter().flatten().collect(),
            geometry: reader.field(json, "geometry", Reader::text),
            materials: reader.pairs_in(json, "materials", Play::read_weighted),
            textures: reader.list_in(json, "textures", Reader::text),
            part_visibility: reader.pairs_in(json, "part_visibility", Play::read_weighted),
            other_expressions: others.iter().filter_map(Expr::as_molang).cloned().collect(),
            span: member.span(),
        })
    }

    /// All its Molang.
    pub fn expressions(&self) -> impl Iterator<Item = &Text> {
        let patterns = self.materials.iter().chain(&self.part_visibility).filter_map(|entry| entry.weight.as_molang());
        let items = self.arrays.iter().flat_map(|array| &array.items);
        self.geometry.iter().chain(&self.textures).chain(patterns).chain(items).chain(&self.other_expressions)
    }
}

impl RenderArray {
    fn read(reader: &mut Reader, Member { key, value }: &Member) -> Option<Self> {
        Some(Self { name: key.clone(), items: reader.list(value, Reader::text) })
    }
}

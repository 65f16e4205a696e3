//! Client entities and attachables.

use animc_files::json::{Json, Member, Span, Text};
use animc_molang::Version;

use super::controller::Play;
use super::reader::{Expr, Reader};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entity {
    pub identifier: Text,
    pub attachable: bool,
    /// Of several entities with one identifier, the game takes the one with the highest that it can.
    pub min_engine_version: Option<Version>,
    pub materials: Vec<ShortName>,
    pub textures: Vec<ShortName>,
    pub geometries: Vec<ShortName>,
    /// Animations and controllers.
    pub animations: Vec<ShortName>,
    /// The list of format 1.8, which plays each of its controllers.
    pub legacy_controllers: Vec<ShortName>,
    pub sounds: Vec<ShortName>,
    pub particles: Vec<ShortName>,
    /// Ids, each with its condition.
    pub render_controllers: Vec<Play>,
    /// The lines of a script belong together: a block may span several.
    pub initialize: Vec<Text>,
    pub pre_animation: Vec<Text>,
    pub parent_setup: Vec<Text>,
    pub animate: Vec<Play>,
    pub scale: Option<Expr>,
    /// `scaleX`, `scaleY` and `scaleZ`.
    pub axis_scales: [Option<Expr>; 3],
    /// The Molang of the script fields that do not bear on the pose.
    pub other_expressions: Vec<Text>,
    /// The keys of `scripts.variables`.
    pub public_variables: Vec<Text>,
    pub span: Span,
}

/// An entry of one of an entity's tables.
#[derive(Clone, Debug, PartialEq)]
pub struct ShortName {
    pub name: Text,
    pub target: Text,
}

impl ShortName {
    fn read(reader: &mut Reader, Member { key, value }: &Member) -> Option<Self> {
        // A sound may be written as { "effect": id }.
        Some(Self { name: key.clone(), target: reader.text(value.get("effect").unwrap_or(value))? })
    }

    /// The entry of a table with that name, ignoring case.
    pub fn find<'a>(table: &'a [Self], name: &str) -> Option<&'a Self> {
        table.iter().find(|entry| entry.name.eq_ignore_ascii_case(name))
    }

    /// The entry called `default`, or else the first.
    pub fn main(table: &[Self]) -> Option<&Self> {
        Self::find(table, "default").or(table.first())
    }
}

impl Entity {
    pub(super) fn read(reader: &mut Reader, member: &Member) -> Option<Self> {
        let known = "identifier min_engine_version materials textures geometry animations animation_controllers \
            sound_effects particle_effects particle_emitters render_controllers scripts spawn_egg item \
            enable_attachables hide_armor held_item_ignores_lighting held_item_scale queryable_geometry";
        reader.object(&member.value)?;
        let json = reader.required(&member.value, "description", |reader, json| reader.record(json, known))?;
        let mut entity = Self {
            identifier: reader.required(json, "identifier", Reader::text)?,
            attachable: member.key.as_str() == "minecraft:attachable",
            min_engine_version: reader.field(json, "min_engine_version", Reader::version),
            materials: reader.map_in(json, "materials", ShortName::read),
            textures: reader.map_in(json, "textures", ShortName::read),
            geometries: reader.map_in(json, "geometry", ShortName::read),
            animations: reader.map_in(json, "animations", ShortName::read),
            legacy_controllers: reader.pairs_in(json, "animation_controllers", ShortName::read),
            sounds: reader.map_in(json, "sound_effects", ShortName::read),
            particles: reader.map_in(json, "particle_effects", ShortName::read),
            render_controllers: Play::read_list(reader, json, "render_controllers"),
            span: member.span(),
            ..Self::default()
        };
        reader.field(json, "scripts", |reader, scripts| entity.read_scripts(reader, scripts));
        Some(entity)
    }

    /// The animation or the controller that a short name means.
    pub fn animation(&self, name: &str) -> Option<&ShortName> {
        ShortName::find(&self.animations, name).or_else(|| ShortName::find(&self.legacy_controllers, name))
    }

    fn read_scripts(&mut self, reader: &mut Reader, json: &Json) -> Option<()> {
        let known = "initialize pre_animation parent_setup animate variables scale scaleX scaleY scaleZ scalex scaley \
            scalez should_update_bones_and_effects_offscreen should_update_effects_offscreen hide_held_items";
        reader.record(json, known)?;
        self.initialize = reader.script_in(json, "initialize");
        self.pre_animation = reader.script_in(json, "pre_animation");
        self.parent_setup = reader.script_in(json, "parent_setup");
        self.animate = Play::read_list(reader, json, "animate");
        self.public_variables = reader.map_in(json, "variables", |_, member| Some(member.key.clone()));
        self.scale = reader.field(json, "scale", Reader::expr);
        self.axis_scales = [["scaleX", "scalex"], ["scaleY", "scaley"], ["scaleZ", "scalez"]]
            .map(|spellings| spellings.iter().find_map(|key| reader.field(json, key, Reader::expr)));
        for key in ["should_update_bones_and_effects_offscreen", "should_update_effects_offscreen", "hide_held_items"] {
            self.other_expressions
                .extend(reader.field(json, key, Reader::expr).as_ref().and_then(Expr::as_molang).cloned());
        }
        Some(())
    }
}

//! The files of a pack as typed data. Everything keeps its span, and reading goes on past a fault.

mod animation;
mod behaviour;
mod controller;
mod entity;
mod geckolib;
mod geometry;
mod reader;
mod render_controller;

use animc_core::Result;

pub use animation::{Animation, BoneTracks, Channel, ChannelKind, Effect, Key, Timed, Vector};
pub use behaviour::{Behaviour, Manifest, Property, PropertyKind};
pub use controller::{Controller, Fade, Play, State, StateVariable, Transition};
pub use entity::{Entity, ShortName};
pub use geckolib::is_emote;
pub use geometry::{Bone, Cube, FACE_NAMES, FaceUv, Geometry, Locator, Uv, VisibleBounds};
pub use reader::{Dialect, Expr, UNKNOWN_FIELD};
pub use render_controller::{RenderArray, RenderController};

use animc_files::json::{Json, Problem, Text};
use reader::Reader;

/// All that one file defines. What it is follows from its keys, whatever its name or folder.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Definitions {
    pub dialect: Dialect,
    pub format_version: Option<Text>,
    pub geometries: Vec<Geometry>,
    pub animations: Vec<Animation>,
    pub controllers: Vec<Controller>,
    pub render_controllers: Vec<RenderController>,
    /// A client entity or an attachable.
    pub entity: Option<Entity>,
    pub behaviour: Option<Behaviour>,
    pub manifest: Option<Manifest>,
    /// Where the file is not as the format says. All but [`UNKNOWN_FIELD`] mean that something could not be read.
    pub problems: Vec<Problem>,
}

impl Definitions {
    /// Reads a file that must be sound.
    ///
    /// # Errors
    /// Its first fault, with line and column.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let text = animc_files::text::decode(bytes)?;
        let found = Self::read(&Json::parse(&text).map_err(|problem| problem.to_diagnostic(&text))?);
        let fault = found.faults().next().map(|problem| problem.to_diagnostic(&text));
        fault.map_or(Ok(found), Err)
    }

    /// Reads what can be read, in the dialect that the file shows.
    pub fn read(root: &Json) -> Self {
        Self::read_as(root, Dialect::of(root))
    }

    pub fn read_as(root: &Json, dialect: Dialect) -> Self {
        let reader = &mut Reader { dialect, ..Reader::default() };
        let mut found =
            Self { dialect, format_version: root.get("format_version").and_then(Json::as_text), ..Self::default() };
        for member in root.unique_members() {
            let value = &member.value;
            match member.key.as_str() {
                "minecraft:geometry" => found.geometries.extend(reader.list(value, Geometry::read)),
                key if key.starts_with("geometry.") => found.geometries.extend(Geometry::read_legacy(reader, member)),
                // Files of other kinds, such as a glTF or a UI screen, have this key too.
                "animations"
                    if found.format_version.is_none() && (!value.is_object() || root.get("namespace").is_some()) => {}
                "animations" => found.animations = reader.map(value, Animation::read),
                "animation_controllers" => found.controllers = reader.map(value, Controller::read),
                "render_controllers" => found.render_controllers = reader.map(value, RenderController::read),
                "minecraft:client_entity" | "minecraft:attachable" => found.entity = Entity::read(reader, member),
                "minecraft:entity" => found.behaviour = Behaviour::read(reader, value),
                "header" if root.get("modules").is_some() => found.manifest = Manifest::read(reader, root),
                _ => {}
            }
        }
        Self { problems: std::mem::take(&mut reader.problems), ..found }
    }

    /// Whether it defines something that only a resource pack can hold.
    pub fn is_for_client(&self) -> bool {
        self.entity.is_some() || !self.geometries.is_empty() || !self.render_controllers.is_empty()
    }

    /// The problems that kept something from being read.
    pub fn faults(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.code != UNKNOWN_FIELD)
    }
}

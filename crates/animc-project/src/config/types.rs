//! What `animc.toml` may hold. The comments here are the descriptions in its JSON schema.
//!
//! A variant may leave out anything, so what an entity must have is checked after the two are merged.

use animc_converter::{Unit, Up};
use animc_core::Length;
use animc_targeting::{Formula, Limit, Pole};
use animc_transform::Facing;
use animc_transform::cubes::Look;
use schemars::JsonSchema;
use serde::Deserialize;

use super::kind::{Kind, Temper};
use super::values::{At, Name, NameOr, Table, Text};
use crate::checks::{Budget, Validate};

/// An animc project.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(title = "animc.toml")]
pub struct Config {
    /// What `animc build` writes. Paths are relative to this file.
    #[serde(default)]
    pub output: Output,
    /// The error bounds of the outputs.
    #[serde(default)]
    pub tolerance: Tolerance,
    /// The characters, by name.
    #[serde(default)]
    pub entity: Table<Entity>,
    /// Settings of `animc validate`.
    #[serde(default)]
    pub validate: Validate,
    /// Limits that `animc validate` holds files to.
    #[serde(default)]
    pub budget: Vec<Budget>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Output {
    /// A folder that gets NAME.animc for each entity.
    pub animc: Option<String>,
    /// Whether the .animc files hold the boxes and their texture.
    #[serde(default)]
    pub with_model: bool,
    /// One .mcaddon file with every entity.
    pub mcaddon: Option<String>,
    /// A folder whose packs RP and BP get the same files, beside any of your own.
    pub bedrock: Option<String>,
    /// Whether a build also puts the packs into the game's development folders, where the game is installed.
    #[serde(default)]
    pub deploy: bool,
    /// The version of the Bedrock packs, like "1.2.0". By default it goes up by one whenever they change.
    pub pack_version: Option<Text<animc_addon::PackVersion>>,
    /// Whether files and definitions in the packs that were changed by hand stay, in place of stopping the build.
    #[serde(default)]
    pub keep_edits: bool,
    /// How hard to search for small outputs. The tolerance holds at each.
    #[serde(default)]
    pub effort: Effort,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Tolerance {
    /// The largest error in .animc files, in clips and in mixed poses. "1mm" by default.
    pub animc: Option<Text<Length>>,
    /// The largest error on Bedrock, in clips and in steady mixes at full weight. "0.1px" by default.
    pub bedrock: Option<Text<Length>>,
    /// How far from each node the error is measured. "10cm" by default.
    pub shell: Option<Text<Length>>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    Fast,
    #[default]
    Normal,
    Max,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Entity {
    /// Makes this a variant: it has all of that entity but its id, with these keys laid over it.
    pub extends: Option<Name>,
    /// What it does not take from its base or its kind, like "zones.waist".
    #[serde(default)]
    pub without: Vec<String>,
    /// The file with the rig, the model and the clips: anything that animc reads.
    pub source: Option<Origin>,
    /// What it is in Bedrock Edition. A kind gives it keys, such as layers and behavior, and its own are laid over those.
    pub kind: Option<At<Kind>>,
    /// The clip of each role of its kind, where names do not tell. "" leaves the role empty.
    #[serde(default)]
    pub roles: Table<Name>,
    /// Whom a mob attacks. By default it is neutral if it has an attack clip, and else passive.
    pub temper: Option<At<Temper>>,
    /// The character that plays the source's clips in place of its own: anything that animc reads, "player" or
    /// "player-slim".
    pub rig: Option<Origin>,
    /// Pairs of a source's node and a bone of `rig`, where animc's own are wrong. "" leaves the node out.
    #[serde(default)]
    pub map: Table<Name>,
    /// Makes the whole character so many times as large, its zones too.
    pub scale: Option<At<f64>>,
    /// Scales the model to this height, like "2m". `scale` applies after it.
    pub height: Option<Text<Length>>,
    /// Whether to stand the model on the origin.
    #[serde(default)]
    pub ground: bool,
    /// What becomes of meshes that are not boxes: "surface" or "blocky".
    pub look: Option<Text<Look>>,
    /// The most cubes in the model.
    pub max_cubes: Option<At<usize>>,
    /// The most texels along a side of the texture, a power of two.
    pub atlas_size: Option<At<u32>>,
    /// New and changed clips, beside those of the source.
    #[serde(default)]
    pub clips: Table<Clip>,
    /// What the game sets.
    #[serde(default)]
    pub parameters: Table<Parameter>,
    /// Sets of bones, for layers and blends.
    #[serde(default)]
    pub masks: Table<Mask>,
    /// From the bottom up.
    #[serde(default)]
    pub layers: Table<Layer>,
    /// Spheres and capsules that hit or are hit.
    #[serde(default)]
    pub zones: Table<Zone>,
    /// A file of timed parameter changes, on which the outputs are checked too.
    pub timeline: Option<Name>,
    /// Its Bedrock identifier, NAMESPACE:ID. "animc:NAME" by default; a variant keeps its base's namespace.
    pub id: Option<Name>,
    /// Bones that follow a point of the world on Bedrock, by bone.
    #[serde(default)]
    pub targets: Table<Target>,
    /// Bones that turn with its gaze on Bedrock, each with its share of the turn, like { neck = 0.4, head = 0.6 }.
    #[serde(default)]
    pub gaze: Table<f64>,
    /// A PNG to use in place of the source's atlas, in the same layout.
    pub texture: Option<Name>,
    /// Multiplies the colours of the source's atlas, like "#88aaff".
    pub tint: Option<Name>,
    /// Nodes that get a bone on Bedrock although they move nothing visible. Names may hold * and ?.
    #[serde(default)]
    pub keep: Vec<Name>,
    /// Parts of the Bedrock behavior entity, laid over the generated ones.
    #[serde(default)]
    pub behavior: Behavior,
    /// JavaScript files to run in the behavior pack.
    #[serde(default)]
    pub scripts: Vec<Name>,
}

/// A path, or a file and how to read it.
pub type Origin = At<NameOr<Box<File>>>;

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct File {
    /// Its path. A variant may leave it out.
    pub file: Option<Name>,
    /// Multiplies its lengths: 0.01 for a glTF that was made in centimetres.
    pub scale: Option<At<f64>>,
    /// The way that its front points: "+z", "-z", "+x" or "-x".
    pub facing: Option<Text<Facing>>,
    /// The only clips to take from it. Names may hold * and ?.
    #[serde(default)]
    pub clips: Vec<String>,
    /// Those of its clips that loop, which glTF cannot say. Names may hold * and ?.
    #[serde(default, rename = "loop")]
    pub looping: Vec<String>,
    /// Takes the travel along the ground out of all its clips: of the bone with this name, or with `true` of the one that travels.
    pub strip_root_motion: Option<NameOr<bool>>,
    /// An image for its UVs, in place of its own.
    pub texture: Option<Name>,
    /// Of a BVH: its unit of length, "mm", "cm", "in", "cmu", "dm", "m" or a length. By default it is guessed.
    pub unit: Option<Text<Unit>>,
    /// Of a BVH: the axis that points up, like "y" or "z". By default it is guessed.
    pub up: Option<Text<Up>>,
    /// Of a .blend: what becomes a clip.
    pub clips_from: Option<ClipsFrom>,
    /// Of a .blend: the one collection to read.
    pub collection: Option<String>,
    /// Of a Bedrock pack that has several: the client entity to read.
    pub entity: Option<String>,
    /// Of a Bedrock pack: the packs that supply the animations and geometry which it lacks, such as the game's.
    #[serde(default)]
    pub base: Vec<Name>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ClipsFrom {
    Auto,
    Actions,
    Scene,
    Nla,
    Markers,
}

type Json = serde_json::Map<String, serde_json::Value>;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Behavior {
    /// By name, as in the game's own files.
    pub components: Json,
    /// By name, as in the game's own files.
    pub component_groups: Json,
    /// By name, as in the game's own files.
    pub events: Json,
}

/// The edits apply in the order in which they are listed here.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Clip {
    /// The clip to start from. By default, the one of this name.
    pub from: Option<Name>,
    /// Another file to take it from. It is retargeted to the entity's rig.
    pub source: Option<Origin>,
    /// Pairs of a node of `source` and a bone of the entity, where animc's own are wrong. "" leaves the node out.
    #[serde(default)]
    pub map: Table<Name>,
    /// The first and the last second to keep.
    pub trim: Option<At<[f64; 2]>>,
    /// 2 is twice as fast.
    pub speed: Option<At<f64>>,
    /// Plays it backwards.
    #[serde(default)]
    pub reverse: bool,
    /// Swaps left and right.
    #[serde(default)]
    pub mirror: bool,
    /// Takes out the travel along the ground: of the bone with this name, or with `true` of the one that travels.
    pub strip_root_motion: Option<At<NameOr<bool>>>,
    /// Makes it a loop, by bending its last so many seconds to its first pose.
    pub close_loop: Option<At<f64>>,
    /// What happens at its end: "once", "loop" or "hold". `true` is "loop", and `false` is "once".
    #[serde(rename = "loop")]
    pub looping: Option<At<NameOr<bool>>>,
    /// Leaves out the events that it has.
    #[serde(default)]
    pub drop_events: bool,
    /// More events.
    #[serde(default)]
    pub events: Vec<At<Event>>,
    /// Adds its hit windows as events, against a twin who stands at this spot and faces the origin.
    pub opponent: Option<At<[f64; 3]>>,
    /// The blocks that one cycle covers. In a layer on Bedrock it then advances with the distance moved, not with time.
    pub stride: Option<At<f64>>,
    /// Of a mob's walk or run: `false` leaves its feet as they were made, though they slide.
    pub plant_feet: Option<bool>,
}

/// One of `sound`, `particle`, `marker` and `molang`, at a time.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Event {
    /// Seconds from the start of the edited clip.
    pub time: f64,
    /// The id of a sound.
    pub sound: Option<String>,
    /// The id of a particle effect.
    pub particle: Option<String>,
    /// A label for the game's own code.
    pub marker: Option<String>,
    /// Molang statements.
    pub molang: Option<String>,
    /// The bone or locator at which it happens.
    pub locator: Option<Name>,
}

/// A number if it has a `range`, one of some names if it has `choices`, and else true or false.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Parameter {
    /// The least and the greatest value.
    pub range: Option<[f64; 2]>,
    /// Names for the values 0, 1, 2 and so on.
    pub choices: Option<Vec<Name>>,
    /// Its value until it is set.
    pub default: Option<At<NameOr<Number>>>,
    /// On Bedrock, this expression gives the value. Otherwise the entity property NAMESPACE:NAME does.
    pub molang: Option<Text<Formula>>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a number, true, false or a choice")]
pub enum Number {
    Plain(f64),
    Flag(bool),
}

/// Each bone follows the nearest listed bone at or above it. Names may hold * and ?.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mask {
    /// Branches that are in. Without any, the whole rig is.
    #[serde(default)]
    pub include: Vec<Name>,
    /// Branches that are out.
    #[serde(default)]
    pub exclude: Vec<Name>,
    /// Weights from 0 to 1 for single bones, without their children.
    #[serde(default)]
    pub weights: Table<f64>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    /// How it combines with the layers below.
    #[serde(default)]
    pub mode: Mode,
    /// The bones on which it shows.
    pub mask: Option<Name>,
    /// A number from 0 to 1, or a parameter. 1 by default.
    pub weight: Option<Weight>,
    /// The seconds of a cross-fade, where a transition gives none. 0.2 by default.
    pub fade: Option<At<f64>>,
    /// The layer starts in the first. An empty one, {}, lets the layers below show.
    #[serde(default)]
    pub states: Table<Tree>,
    /// Tried in order; the first that holds is taken.
    #[serde(default)]
    pub transitions: Vec<At<Transition>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Its pose replaces theirs.
    #[default]
    Blend,
    /// How each state differs from its own first frame is added to their pose.
    Add,
}

pub type Weight = At<NameOr<f64>>;
/// The name of a clip, or a mix.
pub type Tree = At<NameOr<Box<Mix>>>;

/// A blend by a parameter (`by`, `clips`), a blend (`from`, `to`) or an addition (`base`, `add`).
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Mix {
    /// The parameter that picks among `clips`.
    pub by: Option<Name>,
    /// For each clip, the value of the parameter at which it plays alone.
    pub clips: Option<Table<f64>>,
    /// The pose at weight 0. By default, that of the layers below.
    pub from: Option<Tree>,
    /// The pose at weight 1.
    pub to: Option<Tree>,
    /// What is added to. By default, the pose of the layers below.
    pub base: Option<Tree>,
    /// What is added.
    pub add: Option<Tree>,
    /// The clip against which `add` is measured, or "rest". By default, the first clip of `add`.
    pub reference: Option<Name>,
    /// The second of the reference clip that counts. 0 by default.
    pub reference_time: Option<At<f64>>,
    /// A number from 0 to 1, or a parameter. 1 by default.
    pub weight: Option<Weight>,
    /// The bones to which the blend or the addition applies.
    pub mask: Option<Name>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Transition {
    /// The state or states that it leaves. By default, every state but `to`.
    pub from: Option<At<NameOr<Vec<Name>>>>,
    /// The state that it enters.
    pub to: Name,
    /// Comparisons of parameters and `end`, joined by `and`, `or` and `not`.
    pub when: Name,
    /// The seconds of its cross-fade.
    pub fade: Option<At<f64>>,
}

/// Offsets are in metres from the bone, along the axes of the model at rest: +X its left, +Y up, +Z its front.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Zone {
    /// The bone or locator that carries it.
    pub bone: Option<Name>,
    /// The middle of a sphere, or of one end of a capsule.
    #[serde(default)]
    pub offset: [f64; 3],
    /// Makes it a capsule: the middle of its other end, as an offset or as the place where a bone rests.
    pub to: Option<At<NameOr<[f64; 3]>>>,
    /// A length, like "20cm".
    pub radius: Option<Text<Length>>,
    /// Whether it hits. Otherwise it is hit.
    #[serde(default)]
    pub strikes: bool,
    /// A hit does the striker's damage times the target's. 1 by default.
    pub damage: Option<f64>,
    /// It is on only in these states, each as "LAYER.STATE". By default, always.
    #[serde(default)]
    pub states: Vec<Name>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// What the bone does.
    #[serde(default)]
    pub goal: Goal,
    /// "X,Y,Z" as numbers or Molang, "property:NS:NAME", "camera", or what the server sends: "nearest-player", "ground".
    pub at: Option<Name>,
    /// A Molang expression from 0 to 1.
    #[schemars(with = "Option<NameOr<f64>>")]
    pub weight: Option<Text<Formula>>,
    /// It follows the point only in these states, each as "LAYER.STATE", and fades with them. By default, always.
    #[serde(default)]
    pub states: Vec<Name>,
    /// The seconds in which it closes 63 % of a gap. 0 by default.
    pub smoothing: Option<At<f64>>,
    /// For "look-at": the degrees that it may turn to each side, or "LEAST,MOST".
    #[schemars(with = "Option<NameOr<f64>>")]
    pub yaw: Option<Text<Limit>>,
    /// For "look-at": the degrees that it may turn up and down, or "LEAST,MOST".
    #[schemars(with = "Option<NameOr<f64>>")]
    pub pitch: Option<Text<Limit>>,
    /// For "ik": where the middle joint bends to, like "front" or a point.
    pub pole: Option<Text<Pole>>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Goal {
    /// Its front aims at the point.
    #[default]
    LookAt,
    /// It sits on the point.
    Target,
    /// It reaches for the point by turning its parent and its grandparent.
    Ik,
}

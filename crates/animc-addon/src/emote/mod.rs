//! Emotes: animations for the game's own player, and the script that plays them.
//!
//! The third-person camera stays behind the player's look, and the game turns the body after it. So the clips leave the
//! `root` bone to one more animation, which turns it back. The figure then keeps its facing while the camera circles it.

mod in_place;
mod script;

use animc_core::measure::MaxError;
use animc_core::{Clip, Diagnostic, EventKind, LoopMode, Result, Texture, Validated};
use animc_files::names::{Identifier, Names};
use animc_transform::retarget::player::{self, Player};
use glam::DVec2;
use serde_json::{Map, Value, json};

pub use in_place::{face_forward, keep_in_place};
pub use script::SCRIPT_API;

use crate::builder::{Kind, Usage};
use crate::events::{self, Listener};
use crate::{Mixing, Packs, Precision, Skeleton, animation};

/// The short names of the animation that keeps the facing, and of the empty one that ends any other.
pub const FACING: &str = "keep_facing";
pub const STOP: &str = "stop";
/// The game moves these too, and lets go of a bone only if an animation has a channel for it that is not all 0.
const TAKEN_OVER: [&str; 7] = ["waist", "body", "head", "rightArm", "leftArm", "rightLeg", "leftLeg"];
const NEARLY_ZERO: f64 = 0.001;
/// In first person the same bones carry the arm in front of the eye.
const IN_THIRD_PERSON: &str = "1 - (v.is_first_person ?? 0)";

#[derive(Clone, Debug)]
pub struct Emote {
    pub identifier: Identifier,
    /// The text of its module, which needs [`SCRIPT_API`].
    pub script: String,
    pub worst: MaxError,
    pub warnings: Vec<Diagnostic>,
    /// By id.
    animations: Map<String, Value>,
    icon: Texture,
}

impl Emote {
    /// The name by which a command asks for each clip.
    pub fn names(clips: &[Clip]) -> Vec<String> {
        let mut names = Names::without([FACING, STOP]);
        // Blender puts the armature's name before each action's.
        clips.iter().map(|clip| names.claim(clip.name.rsplit('|').next().unwrap_or_default(), "clip")).collect()
    }

    /// `asset` has the rig of `player`.
    ///
    /// # Errors
    /// If the tolerance cannot be met.
    pub fn new(asset: &Validated, identifier: &Identifier, player: Player, precision: Precision) -> Result<Self> {
        let skeleton = Skeleton::of_player(asset, player, precision);
        let animated = skeleton.animate(&asset.rig, &asset.clips, precision, Mixing::Alone)?;
        let (mut animations, mut entries, mut warnings) = (Map::new(), Vec::new(), Vec::new());
        for ((name, clip), done) in Self::names(&asset.clips).iter().zip(&asset.clips).zip(&animated) {
            // One that plays once keeps its last pose, to fade out from.
            let looping = if clip.looping == LoopMode::Loop { LoopMode::Loop } else { LoopMode::Hold };
            let mut entry = animation::entry(skeleton.bones(), &done.keys, looping);
            // The player's entity has no short names for sounds and particles, so the script plays those.
            let mut silent = Clip::new(&clip.name);
            (silent.start, silent.duration, silent.looping) = (clip.start, clip.duration, clip.looping);
            silent.events.extend(clip.events.iter().filter(|event| !is_effect(event.kind)).cloned());
            events::add(&mut entry, &silent, &skeleton, Listener::Entity(&mut Value::Null), &mut warnings);
            let entry = taking_over(entry.into());
            entries.push(script::entry(name, identifier, clip, &asset.rig, fades(&entry)));
            animations.insert(identifier.animation(name), entry);
        }
        let turn_back = format!("math.min_angle(({} ?? q.body_y_rotation) - q.body_y_rotation)", script::YAW);
        let facing = json!({"loop": true, "bones": {"root": {"rotation": [0, turn_back, 0]}}});
        animations.insert(identifier.animation(FACING), overriding(facing));
        animations.insert(identifier.animation(STOP), json!({"animation_length": 0.05}));
        Ok(Self {
            identifier: identifier.clone(),
            script: script::module(identifier, &entries),
            worst: animated.iter().map(|clip| clip.worst).fold(MaxError::default(), MaxError::max),
            warnings,
            animations,
            icon: face(&player::skin(&player.bones())),
        })
    }

    /// The name of the file for [`Self::script`].
    pub fn script_name(&self) -> String {
        format!("{}_emote.js", self.identifier.id())
    }
}

fn is_effect(kind: EventKind) -> bool {
    matches!(kind, EventKind::Sound | EventKind::Particle)
}

fn overriding(mut animation: Value) -> Value {
    let bones = animation["bones"].take();
    animation.as_object_mut().map(|members| members.shift_remove("bones"));
    animation["override_previous_animation"] = true.into();
    animation["blend_weight"] = IN_THIRD_PERSON.into();
    animation["bones"] = bones;
    animation
}

/// The animation, in place of the game's own walking, looking and holding.
fn taking_over(mut animation: Value) -> Value {
    for bone in TAKEN_OVER {
        if animation["bones"].get(bone).is_none() {
            animation["bones"][bone] = json!({"rotation": [NEARLY_ZERO, 0, 0]});
        }
    }
    overriding(animation)
}

/// Whether the animation can fade out. A fade scales the angles, so it would unwind each whole turn that they hold.
fn fades(animation: &Value) -> bool {
    fn is_small(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().all(is_small),
            Value::Object(members) => members.values().all(is_small),
            _ => value.as_f64().is_none_or(|angle| angle.abs() <= 180.0),
        }
    }
    animation["bones"].as_object().into_iter().flat_map(Map::values).all(|bone| is_small(&bone["rotation"]))
}

/// The front of the head on a skin.
fn face(skin: &Texture) -> Texture {
    let texel = |at: u32| skin.texel(DVec2::new((8 + at % 8).into(), (8 + at / 8).into()));
    Texture { width: 8, height: 8, rgba: (0..64).flat_map(texel).collect() }
}

impl Packs {
    /// Adds the animations of an emote. Its script goes in with the others, by [`Self::add_scripts`].
    ///
    /// # Errors
    /// If a file there cannot be read, or the pack asks for a script API that is too old.
    pub fn add_emote(&mut self, emote: Emote) -> Result<()> {
        self.add_manifests(&emote.identifier, Usage::Command, &emote.icon)?;
        self.behavior.raise_own_script_api(SCRIPT_API)?;
        self.behavior.require_scripts(SCRIPT_API)?;
        let home = self.resources.file_name(Kind::Animation, emote.identifier.id());
        self.resources.add_definitions(Kind::Animation, &home, emote.animations)
    }
}

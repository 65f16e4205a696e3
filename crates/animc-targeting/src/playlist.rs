//! All that a client entity can play, and what that moves. Nothing here is run: it says which probes a script needs.

use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::files::{Animation, BoneTracks, ChannelKind, Entity, Expr, Play};
use animc_bedrock::pack::{Found, Library};
use animc_core::LoopMode;
use animc_molang::Program;
use serde_json::{Map, Value, json};

/// The file, never written to disk, that holds a placeholder for each animation that no pack defines.
pub(super) const PLACEHOLDERS: &str = "animations/animc.placeholders.json";
/// The game's head tracking, which most entities use and few packs define.
const HEAD_TRACKING: &str = "animation.common.look_at_target";
/// How deep controllers are followed. The player refuses an entity that nests deeper.
const MAX_NESTING: usize = 33;

/// One entry on the way from `animate` to a clip.
#[derive(Clone, Debug)]
pub(super) struct Step {
    /// The short name, in lower case.
    pub name: String,
    /// Whether its weight is Molang.
    pub is_weighted: bool,
    /// Of a controller: the place and the name of the state, and the controller's longest fade in seconds.
    pub state: Option<(usize, String, f64)>,
}

pub(super) struct PlayedClip<'a> {
    pub animation: Found<'a, Animation>,
    /// The controllers that lead to it, and then its own entry.
    pub path: Vec<Step>,
}

impl PlayedClip<'_> {
    pub fn is_placeholder(&self) -> bool {
        self.animation.source.name.ends_with(PLACEHOLDERS)
    }

    /// Its entries for a bone.
    pub fn tracks<'s>(&'s self, bone: &str) -> impl Iterator<Item = &'s BoneTracks> + use<'s> {
        let bone = bone.to_lowercase();
        self.animation.item.bones.iter().filter(move |tracks| tracks.name.to_lowercase() == bone)
    }
}

pub(super) struct Playlist<'a> {
    library: &'a Library,
    entity: Found<'a, Entity>,
    /// The ids of what always plays at the top.
    unconditional: Vec<&'a str>,
    /// In the order of play.
    pub clips: Vec<PlayedClip<'a>>,
    /// The ids that no pack defines.
    pub undefined: BTreeSet<&'a str>,
}

fn constant(expr: &Expr) -> Option<f64> {
    expr.as_number().or_else(|| Some(expr.as_molang()?.parse::<Program>().ok()?.constant()?.into()))
}

impl<'a> Playlist<'a> {
    /// Of the entries of `animate` whose short names are `wanted`.
    pub fn new(library: &'a Library, entity: Found<'a, Entity>, wanted: &dyn Fn(&str) -> bool) -> Self {
        let mut list =
            Self { library, entity, unconditional: Vec::new(), clips: Vec::new(), undefined: BTreeSet::new() };
        let mut walked = BTreeSet::new();
        for entry in &entity.item.legacy_controllers {
            let step = Step { name: entry.name.to_lowercase(), is_weighted: false, state: None };
            list.walk(&entry.target, vec![step], &mut walked);
            list.unconditional.push(&entry.target);
        }
        for play in entity.item.animate.iter().filter(|play| wanted(&play.name)) {
            list.walk_entry(play, &[], &mut walked);
            list.unconditional.extend(list.unconditional_id(play));
        }
        list
    }

    fn unconditional_id(&self, play: &Play) -> Option<&'a str> {
        constant(&play.weight).filter(|&weight| weight != 0.0)?;
        Some(&self.entity.item.animation(&play.name)?.target)
    }

    fn walk_entry(&mut self, play: &Play, above: &[Step], walked: &mut BTreeSet<&'a str>) {
        let weight = constant(&play.weight);
        if let Some(entry) = self.entity.item.animation(&play.name).filter(|_| weight != Some(0.0)) {
            let step = Step { name: play.name.to_lowercase(), is_weighted: weight.is_none(), state: None };
            self.walk(&entry.target, [above, &[step]].concat(), walked);
        }
    }

    fn walk(&mut self, id: &'a str, mut path: Vec<Step>, walked: &mut BTreeSet<&'a str>) {
        if let Some(animation) = self.library.animation(id, self.entity.source) {
            return self.clips.push(PlayedClip { animation, path });
        }
        let Some(controller) = self.library.controller(id, self.entity.source) else {
            self.undefined.insert(id);
            return;
        };
        if path.len() > MAX_NESTING || !walked.insert(id) {
            return;
        }
        let fade = controller.states.iter().map(|state| state.fade.seconds()).fold(0.0, f64::max);
        let own = path.len() - 1;
        for (index, state) in controller.item.states.iter().enumerate() {
            path[own].state = Some((index, state.name.value.clone(), fade));
            for play in &state.animations {
                self.walk_entry(play, &path, walked);
            }
        }
    }

    /// For each axis of a channel, whether some clip changes it.
    pub fn moves(&self, bone: &str, kind: ChannelKind) -> [bool; 3] {
        let mut moves = [false; 3];
        let channels = self.clips.iter().flat_map(|clip| clip.tracks(bone)).flat_map(|tracks| &tracks.channels);
        for key in channels.filter(|channel| channel.kind == kind).flat_map(|channel| &channel.keys) {
            for (axis, moves) in moves.iter_mut().enumerate() {
                *moves = *moves || [key.pre(), &key.post].iter().any(|value| changes(&value.0[axis], kind));
            }
        }
        moves
    }

    /// Whether some clip turns the bone `relative_to` the entity.
    pub fn is_ever_relative(&self, bone: &str) -> bool {
        self.clips.iter().flat_map(|clip| clip.tracks(bone)).any(|tracks| tracks.relative_to_entity)
    }

    /// The id of head tracking that no pack defines, and that may or may not do so: the game has both kinds.
    pub fn unknown_tracker(&self, bone: &str) -> Option<&str> {
        let mut placeholders = self.clips.iter().filter(|clip| clip.is_placeholder());
        let tracker = placeholders.find(|clip| {
            !clip.animation.id.eq_ignore_ascii_case(HEAD_TRACKING) && clip.tracks(bone).any(|it| it.relative_to_entity)
        });
        tracker.map(|clip| clip.animation.id.as_str())
    }

    /// Whether a clip does so in every state, and none resets the bone.
    pub fn is_always_relative(&self, bone: &str) -> bool {
        let is_reset = self.clips.iter().any(|clip| clip.animation.override_previous && clip.tracks(bone).count() > 0);
        let mut known = BTreeMap::new();
        !is_reset && self.unconditional.iter().any(|id| self.keeps_relative(id, bone, &mut known))
    }

    fn keeps_relative(&self, id: &'a str, bone: &str, known: &mut BTreeMap<&'a str, bool>) -> bool {
        if let Some(animation) = self.library.animation(id, self.entity.source) {
            let is_endless = animation.looping != LoopMode::Once || animation.length() == 0.0;
            let has_weight = animation.blend_weight.as_ref().is_none_or(|it| constant(it).is_some_and(|it| it > 0.0));
            let sets_it = |it: &BoneTracks| it.relative_to_entity && it.name.to_lowercase() == bone.to_lowercase();
            return is_endless && has_weight && animation.start_delay.is_none() && animation.bones.iter().any(sets_it);
        }
        if let Some(&answer) = known.get(id) {
            return answer;
        }
        known.insert(id, false);
        let Some(controller) = self.library.controller(id, self.entity.source) else { return false };
        let answer = controller.states.iter().all(|state| {
            let mut played = state.animations.iter().filter_map(|play| self.unconditional_id(play));
            played.any(|id| self.keeps_relative(id, bone, known))
        });
        known.insert(id, answer);
        answer
    }

    /// The content of [`PLACEHOLDERS`]. What is not defined might do anything, so its placeholder moves every channel
    /// of the bones of `chain`. The game's head tracking turns the head relative to the entity. Other tracking may
    /// do that to `tracked`, a head or a neck, which are marked for [`Self::unknown_tracker`].
    pub fn placeholders(&self, chain: &BTreeSet<String>, tracked: Option<&str>) -> Value {
        let mut animations = Map::new();
        for (index, &id) in self.undefined.iter().enumerate() {
            let wave =
                |axis: usize, size: f64| format!("math.sin(q.life_time * {}) * {size}", 50 + 17 * axis + index % 40);
            let mut bones = json!({});
            if id.eq_ignore_ascii_case(HEAD_TRACKING) {
                bones["head"]["rotation"] = json!(["q.target_x_rotation - this", "q.target_y_rotation - this", 0]);
                bones["head"]["relative_to"] = json!({ "rotation": "entity" });
            } else {
                for bone in chain {
                    let [position, rotation] = [1.0, 30.0].map(|size| [0, 1, 2].map(|axis| wave(axis, size)));
                    bones[bone] = json!({ "position": position, "rotation": rotation, "scale": format!("1 + {}", wave(0, 0.02)) });
                }
            }
            if id.to_lowercase().contains("look_at_target") && !id.eq_ignore_ascii_case(HEAD_TRACKING) {
                let heads = chain.iter().filter(|bone| bone.contains("head") || bone.contains("neck")).cloned();
                for bone in heads.chain(tracked.map(str::to_lowercase)) {
                    bones[bone]["relative_to"] = json!({ "rotation": "entity" });
                }
            }
            animations.insert(id.to_owned(), json!({ "loop": true, "bones": bones }));
        }
        json!({ "format_version": "1.8.0", "animations": animations })
    }
}

/// Whether a component of a key can be other than neutral. The probes and solvers of scripts end by returning that.
fn changes(component: &Expr, kind: ChannelKind) -> bool {
    let neutral = kind.neutral().x;
    let is_inert = |text: &str| text.starts_with("v.animc_") && text.ends_with(&format!("; return {neutral};"));
    constant(component) != Some(neutral) && !component.as_molang().is_some_and(|text| is_inert(text))
}

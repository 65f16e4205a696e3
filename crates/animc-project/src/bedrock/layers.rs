//! Gives an entity its animations and one controller for each layer.

use std::collections::BTreeMap;

use animc_addon::{Addon, Skeleton};
use animc_bedrock::files::ChannelKind;
use animc_bedrock::space::nearest_angles;
use animc_compactor::bedrock::{BoneKeys, Key, Keys};
use animc_core::{Asset, Clip, LoopMode};
use animc_files::names::Names;
use animc_mixer::{FLAT_SCALE, Reference};
use glam::DVec3;
use serde_json::{Map, Value, json};

use super::bounds::BoundingPoints;
use super::expr::Expr;
use super::program::{Leaf, Machine, Program};
use super::terms::{Slot, Term, event_gates, terms};

/// A controller leaves a state that has ended before it plays that frame, so events keep these seconds from the end.
const LAST_FRAME: f64 = 0.05;

/// The keys of whole clips, by clip. `None` is the rest pose, which has keys where a bone rests hidden.
pub(super) type ClipKeys = BTreeMap<Option<usize>, Keys>;

pub(super) fn add(addon: &mut Addon, program: &Program, asset: &Asset, skeleton: &Skeleton, keys: &ClipKeys) {
    let owners = owners(skeleton, asset.rig.nodes.len());
    let bounds = BoundingPoints::new(skeleton, asset);
    let mut writer = Writer { addon, program, asset, skeleton, keys, owners, bounds, shorts: Names::default() };
    let controllers: Vec<String> =
        program.machines.iter().map(|own| writer.shorts.claim(&own.layer.name, "layer")).collect();
    let (terms, rest_weights) = terms(program, asset.rig.nodes.len());
    let poses: Vec<(Slot, Vec<Value>)> = terms.iter().map(|term| (term.slot, writer.term(term))).collect();
    let mut events = Vec::new();
    for (slot, gate) in event_gates(program) {
        events.push((slot, Vec::from_iter(writer.events(slot, &gate))));
    }
    let rest = writer.rest(&rest_weights);

    // From the top down, so that each layer's weights see what the layers above it did in this very frame.
    for (layer, machine) in program.machines.iter().enumerate().rev() {
        let of = |entries: &[(Slot, Vec<Value>)], state: usize| -> Vec<Value> {
            let own = entries.iter().filter(|(slot, _)| (slot.layer, slot.state) == (layer, state));
            own.flat_map(|(_, entries)| entries.iter().cloned()).collect()
        };
        let animations = |state| {
            let showing = machine.showing_in(state).flat_map(|shown| of(&poses, shown));
            of(&events, state).into_iter().chain(showing).collect()
        };
        addon.add_controller(&controllers[layer], controller(program, machine, animations));
    }
    let scripts = &mut addon.client["scripts"];
    scripts["animate"].as_array_mut().into_iter().for_each(|animate| animate.extend_from_slice(&rest));
    (scripts["initialize"], scripts["pre_animation"]) = (json!(program.initialize), json!(program.pre_animation));
    // The clocks are variables, which would otherwise stop while nobody looks.
    scripts["should_update_bones_and_effects_offscreen"] = true.into();
}

fn controller(program: &Program, machine: &Machine, animations: impl Fn(usize) -> Vec<Value>) -> Value {
    let own = &machine.controller_states;
    let states = own.iter().enumerate().map(|(from, &(ref name, state))| {
        let transitions = (machine.transitions(from))
            .map(|(to, way)| json!({&own[to].0: program.transition(machine, &machine.states[state], way)}));
        let on_entry = machine.on_entry(state).into_iter().map(Value::from).collect();
        let lists = [("on_entry", on_entry), ("animations", animations(state)), ("transitions", transitions.collect())];
        // The game refuses a whole file for one empty list of animations.
        (name.clone(), Value::from_iter(lists.into_iter().filter(|(_, list)| !list.is_empty())))
    });
    json!({"initial_state": own[0].0, "states": Map::from_iter(states)})
}

/// For each bone, the node whose motion it plays. A helper bone stands above the bone that it helps.
pub(super) fn owners(skeleton: &Skeleton, nodes: usize) -> Vec<Option<usize>> {
    let mut owners = vec![None; skeleton.bones().len()];
    for node in 0..nodes {
        let own = skeleton.bone_of(node).and_then(|name| skeleton.joints().find(name));
        for bone in own.into_iter().flat_map(|bone| skeleton.joints().lineage(bone)) {
            owners[bone].get_or_insert(node);
        }
    }
    owners
}

struct Writer<'a> {
    addon: &'a mut Addon,
    program: &'a Program<'a>,
    asset: &'a Asset,
    skeleton: &'a Skeleton,
    keys: &'a ClipKeys,
    owners: Vec<Option<usize>>,
    bounds: BoundingPoints<'a>,
    shorts: Names,
}

impl<'a> Writer<'a> {
    /// The leaf and the clip of a slot, and a name for its animations.
    fn look_up(&self, slot: Slot) -> (&'a Leaf, usize, String) {
        let machine = &self.program.machines[slot.layer];
        let state = &machine.states[slot.state];
        let (leaf, stem) = (&state.leaves[slot.leaf], format!("{}_{}", machine.layer.name, state.name));
        let clip = leaf.inputs[slot.input].clip;
        let is_alone = state.leaves.len() == 1 && leaf.inputs.len() == 1;
        (leaf, clip, if is_alone { stem } else { format!("{stem}_{}", self.asset.clips[clip].name) })
    }

    fn term(&mut self, term: &Term) -> Vec<Value> {
        let (leaf, clip, name) = self.look_up(term.slot);
        let mut keys = self.keys[&Some(clip)].clone();
        if let Some(reference) = term.reference {
            let (from, seconds) =
                if let Reference::Clip(from, at) = reference { (Some(from), at) } else { (None, 0.0) };
            keys.bones.iter_mut().zip(&self.keys[&from].bones).for_each(|(own, other)| subtract(own, other, seconds));
        }
        let keys = self.only(&keys, |node| term.nodes.contains(&node));
        let duration = self.asset.clips[clip].duration;
        self.pose(&name, keys, looping(leaf), &term.weight, (duration > 0.0).then(|| leaf.time(duration)))
    }

    /// What shows of the rest pose.
    fn rest(&mut self, weights: &[Expr]) -> Vec<Value> {
        let firsts = weights.iter().enumerate().filter(|&(node, weight)| !weights[..node].contains(weight));
        let shown = firsts.filter(|(_, weight)| **weight != Expr::ZERO).flat_map(|(_, weight)| {
            let keys = self.only(&self.keys[&None], |node| weights[node] == *weight);
            self.pose("rest", keys, LoopMode::Loop, weight, None)
        });
        shown.collect()
    }

    fn only(&self, keys: &Keys, keeps: impl Fn(usize) -> bool) -> Keys {
        let kept = |(bone, owner): (&BoneKeys, &Option<usize>)| {
            if owner.is_some_and(&keeps) { bone.clone() } else { BoneKeys::default() }
        };
        Keys { bones: keys.bones.iter().zip(&self.owners).map(kept).collect(), ..*keys }
    }

    /// Weights multiply scales, so two animations that both hide a bone would show it half way through their fade.
    /// What hides a bone is therefore an animation of its own, which is on while it is the heavier side.
    fn pose(
        &mut self,
        name: &str,
        mut keys: Keys,
        looping: LoopMode,
        weight: &Expr,
        time: Option<String>,
    ) -> Vec<Value> {
        self.addon.cover(self.bounds.around(&keys));
        let hiding = keys.bones.iter_mut().map(|bone| {
            let hides = bone.scale.iter().all(|key| key.pre == DVec3::ZERO && key.post == DVec3::ZERO);
            let scale = if hides { std::mem::take(&mut bone.scale) } else { Vec::new() };
            BoneKeys { scale: Vec::from_iter(scale.first().copied()), ..BoneKeys::default() }
        });
        let hiding = Keys { bones: hiding.collect(), length: 0.0, ..keys };
        let mut clip = Clip::default();
        clip.looping = looping;
        let parts = [
            (name.to_owned(), keys, weight.clone(), time),
            (format!("{name}_hidden"), hiding, weight.clone().outweighs(), None),
        ];
        let parts = parts.into_iter().filter(|(_, keys, weight, _)| keys.count() > 0 && *weight != Expr::ZERO);
        parts.map(|(name, keys, weight, time)| self.entry(&name, &clip, &keys, &weight, time)).collect()
    }

    /// Only the current state lists these, so a state that is fading out is silent.
    fn events(&mut self, slot: Slot, gate: &Expr) -> Option<Value> {
        let (leaf, index, name) = self.look_up(slot);
        let (mut clip, keys) = (self.asset.clips[index].clone(), self.only(&self.keys[&Some(index)], |_| false));
        clip.looping = looping(leaf);
        if !leaf.loops {
            let latest = clip.start + (clip.duration - LAST_FRAME).max(0.0);
            clip.events.iter_mut().for_each(|event| event.time = event.time.min(latest));
        }
        let runs_freely = *gate == Expr::ONE;
        let time = (!runs_freely).then(|| leaf.event_time(clip.duration));
        (!clip.events.is_empty()).then(|| self.entry(&format!("{name}_events"), &clip, &keys, gate, time))
    }

    /// Adds an animation, and gives what a state lists to play it.
    fn entry(&mut self, name: &str, clip: &Clip, keys: &Keys, weight: &Expr, time: Option<String>) -> Value {
        let short = self.shorts.claim(name, "clip");
        self.addon.add_animation(&short, self.skeleton, clip, keys);
        let id = self.addon.identifier.animation(&short);
        if let (Some(time), Value::Object(animation)) = (time, &mut self.addon.animations[&id]) {
            animation.shift_insert(1, "anim_time_update".into(), time.into());
        }
        if *weight == Expr::ONE { short.into() } else { json!({short: weight.to_string()}) }
    }
}

/// A finished animation that does not hold would drop out in the middle of its fade.
fn looping(leaf: &Leaf) -> LoopMode {
    if leaf.loops { LoopMode::Loop } else { LoopMode::Hold }
}

/// Leaves in `bone` how it differs from `reference` at `seconds`.
fn subtract(bone: &mut BoneKeys, reference: &BoneKeys, seconds: f64) {
    let (from, first) = (reference.play(seconds), bone.play(0.0));
    let angles = nearest_angles(from.rotation, first.rotation);
    let flat = from.scale.abs().cmplt(DVec3::splat(FLAT_SCALE));
    for kind in ChannelKind::ALL {
        let change = |value: DVec3| {
            let exact = match kind {
                ChannelKind::Position => value - from.position,
                ChannelKind::Rotation => value - angles,
                ChannelKind::Scale => DVec3::select(flat, DVec3::ONE, value / from.scale),
            };
            (exact * 1e5).round() / 1e5
        };
        let keys = bone.channel_mut(kind);
        if keys.is_empty() {
            keys.push(Key::new(0.0, kind.neutral()));
        }
        keys.iter_mut().for_each(|key| (key.pre, key.post) = (change(key.pre), change(key.post)));
        if keys.iter().all(|key| key.pre == kind.neutral() && key.post == kind.neutral()) {
            keys.clear();
        }
    }
}

//! Bedrock's Euler-linear keys, splines and Molang as the model's curves.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use animc_bedrock::files::{Animation, ChannelKind, Entity, ShortName};
use animc_bedrock::pack::Found;
use animc_bedrock::player::{BoundAnimation, ChannelMap, CompiledEntity, Cue, Player, Renderer, Track};
use animc_bedrock::space::{angles_to_gltf, file_to_gltf};
use animc_bedrock::{Offsets, Skeleton};
use animc_core::measure::EulerTracks;
use animc_core::{
    Clip, Curve, Diagnostic, Event, EventKind, KeyValue, LoopMode, PIXELS_PER_METRE, Result, Rig, Role, Transform,
    angle_between, merge_times,
};
use animc_files::json::{Problem, decimal};
use animc_files::name_list;
use glam::{DQuat, DVec3};

use super::fit::{Budget, Refiner, Sample, decimate};
use super::layers::{History, record};
use super::start;
use super::timing::{self, DEFAULT_LENGTH, LONGEST};
use super::walking::Walk;
use crate::BedrockOptions;

/// How far one channel may put anything that its bone carries from where Bedrock has it, in px.
const PRECISION: f64 = 0.001;
/// The widest turn between two keys, in degrees. Blender blends quaternions per component, which is right only nearby.
const MAX_ANGLE: f64 = 15.0;

#[derive(Default)]
pub(crate) struct Baked<'a> {
    pub clip: Clip,
    /// The rotations that its keys only come near.
    pub euler: EulerTracks,
    /// By node, the times of the animation's own keys. Empty if its clock does not count seconds.
    pub keys: BTreeMap<usize, Vec<f64>>,
    pub(super) layers: History<'a>,
    pub warnings: Vec<Diagnostic>,
    pub unset: BTreeSet<String>,
}

/// What changes each pose after the animation has played, such as inverse kinematics.
pub(crate) struct Constraint<'a> {
    /// Those that it may change.
    pub joints: Vec<usize>,
    pub apply: &'a (dyn Fn(&mut [Offsets]) + Sync),
}

pub(crate) struct Baker<'a> {
    pub constraint: Option<Constraint<'a>>,
    /// What bakes the animations that advance with the distance moved.
    pub(super) walker: Option<(&'a Walk, &'a Baker<'a>)>,
    entity: Option<&'a Entity>,
    compiled: &'a CompiledEntity,
    rig: &'a Rig,
    first_joint: usize,
    renderer: Option<&'a Renderer<'a>>,
    options: &'a BedrockOptions,
    precisions: Vec<Precision>,
    budget: Budget,
}

/// What one joint's channels may be off by.
#[derive(Clone, Copy)]
struct Precision {
    /// In radians, and as a share of the scale.
    relative: f64,
}

impl Precision {
    fn translation(self, from: &DVec3, to: &DVec3, fraction: f64, value: &DVec3) -> bool {
        from.lerp(*to, fraction).distance(*value) <= PRECISION / PIXELS_PER_METRE
    }

    fn rotation(self, from: &DQuat, to: &DQuat, fraction: f64, value: &DQuat) -> bool {
        angle_between(KeyValue::lerp(*from, *to, fraction), *value) <= self.relative
            && angle_between(*from, *to) <= MAX_ANGLE.to_radians() + 1e-9
    }

    fn scale(self, from: &DVec3, to: &DVec3, fraction: f64, value: &DVec3) -> bool {
        from.lerp(*to, fraction).distance(*value) <= self.relative
    }

    fn transform(self, from: &Transform, to: &Transform, fraction: f64, value: &Transform) -> bool {
        self.translation(&from.translation, &to.translation, fraction, &value.translation)
            && self.rotation(&from.rotation, &to.rotation, fraction, &value.rotation)
            && self.scale(&from.scale, &to.scale, fraction, &value.scale)
    }
}

impl<'a> Baker<'a> {
    /// `reaches` are those of [`Skeleton::reaches`].
    pub fn new(
        entity: Option<&'a Entity>,
        reaches: &[f64],
        compiled: &'a CompiledEntity,
        (rig, first_joint): (&'a Rig, usize),
        renderer: Option<&'a Renderer<'a>>,
        options: &'a BedrockOptions,
    ) -> Self {
        let precisions = reaches.iter().map(|reach| Precision { relative: (PRECISION / reach).max(1e-6) });
        Self {
            constraint: None,
            walker: None,
            entity,
            compiled,
            rig,
            first_joint,
            renderer,
            options,
            precisions: precisions.collect(),
            budget: Budget::new(),
        }
    }

    fn skeleton(&self) -> &Skeleton {
        self.compiled.skeleton()
    }

    fn player(&self, bound: &BoundAnimation) -> Result<Player> {
        start(self.compiled.clone().playing_bound(Arc::new(bound.clone())), self.options)
    }

    /// The whole entity with its controllers, from the moment that it appears.
    pub fn live(&self, compiled: CompiledEntity) -> Result<Baked<'a>> {
        let mut baked = Baked { clip: Clip::new("(entity)"), ..Baked::default() };
        (baked.clip.duration, baked.clip.looping) =
            (self.options.bake_length.unwrap_or(DEFAULT_LENGTH), LoopMode::Loop);
        let joints: Vec<usize> = (0..self.skeleton().joints().len()).collect();
        let player = start(compiled, self.options)?;
        if let Some(renderer) = self.renderer {
            baked.layers = record(renderer, player.clone(), baked.clip.duration)?;
        }
        let cues = self.bake_scripted(player, &joints, &[], &mut baked)?;
        baked.clip.events = cues.iter().map(|(time, cue)| self.event(*time, cue)).collect();
        Ok(baked)
    }

    pub fn animation(&self, name: &str, found: Found<'_, Animation>) -> Result<Baked<'a>> {
        let Found { source, item: animation } = found;
        source.require_sound(animation.span)?;
        let mut bound = BoundAnimation::new(animation, self.skeleton(), source.compiler())
            .map_err(|problem| source.diagnose(&problem))?;
        let mut baked = Baked { clip: Clip::new(name), ..Baked::default() };
        baked.clip.looping = animation.looping;
        let locate = |diagnostic: Diagnostic| {
            // Finding the line reads the whole file, so it waits until there is something to say.
            let place = source.diagnose(&Problem::new("", animation.id.span, "", "")).place().cloned();
            place.iter().cloned().fold(diagnostic, Diagnostic::at).about(&animation.id).in_file(&source.path)
        };
        let baker = match self.walker {
            Some((walk, walker)) if walk.adopt(self.compiled, &mut bound).map_err(locate)? => walker,
            _ => self,
        };
        baker.bake(bound, animation, &mut baked).map_err(locate)?;
        Ok(Baked { warnings: baked.warnings.into_iter().map(locate).collect(), ..baked })
    }

    /// An animation that was bound elsewhere, and whose clock counts seconds.
    pub fn bound(&self, name: &str, bound: BoundAnimation) -> Result<Baked<'a>> {
        let mut baked = Baked { clip: Clip::new(name), ..Baked::default() };
        baked.clip.looping = bound.looping;
        self.bake(bound, &Animation::default(), &mut baked)?;
        Ok(baked)
    }

    fn bake(&self, mut bound: BoundAnimation, animation: &Animation, baked: &mut Baked<'a>) -> Result<()> {
        let is_stuck = animation.anim_time_update.is_some() && timing::stands_still(self.player(&bound)?)?;
        if is_stuck {
            baked.unset.extend(self.player(&bound)?.unset().iter().cloned());
            bound.count_seconds();
        }
        let weight = bound.constant_weight().filter(|_| !bound.has_own_clock());
        let mut by_joint: BTreeMap<usize, (bool, Vec<&Track>)> = BTreeMap::new();
        for bone in &bound.bones {
            let (is_scripted, tracks) = by_joint.entry(bone.joint).or_default();
            tracks.extend(&bone.tracks);
            let is_doubled =
                ChannelKind::ALL.iter().any(|&kind| tracks.iter().filter(|track| track.kind == kind).count() > 1);
            *is_scripted |=
                weight.is_none() || is_doubled || bone.relative_to_entity || !bone.tracks.iter().all(Track::is_numeric);
        }
        for (joint, (_, tracks)) in by_joint.iter().filter(|_| !bound.has_own_clock()) {
            baked.keys.insert(self.first_joint + joint, merge_times(tracks.iter().map(|track| track.times())));
        }
        let constrained = self.constraint.as_ref().map_or(&[][..], |constraint| &constraint.joints);
        for &joint in constrained {
            by_joint.entry(joint).or_default().0 = true;
        }
        let scripted: Vec<usize> =
            by_joint.iter().filter(|(_, (is_scripted, _))| *is_scripted).map(|(&joint, _)| joint).collect();
        let (duration, looping) = self.timing(&bound, !scripted.is_empty(), baked)?;
        baked.clip.duration = duration;
        if is_stuck && duration > 0.0 {
            let warning =
                Diagnostic::new("its `anim_time_update` stands still, so it is baked with a clock of seconds");
            let help = "let what it reads move, like --set \"v.progress=q.life_time\"";
            baked.warnings.push(warning.with_code("baked-time").with_cure(help));
        }

        for (&joint, (_, tracks)) in by_joint.iter().filter(|(_, (is_scripted, _))| !is_scripted) {
            tracks
                .iter()
                .try_for_each(|track| self.bake_numeric(joint, track, weight.unwrap_or(1.0), &mut baked.clip))?;
        }
        let relative = bound.bones.iter().filter(|bone| bone.relative_to_entity).map(|bone| bone.joint);
        let overruled: BTreeSet<usize> = relative.chain(constrained.iter().copied()).collect();
        for (&joint, (_, tracks)) in by_joint.iter().filter(|(joint, _)| !overruled.contains(joint)) {
            let rotations: Vec<_> = tracks.iter().filter(|track| track.kind == ChannelKind::Rotation).collect();
            if let ([track], Some(weight)) = (&rotations[..], weight)
                && track.has_exact_curve()
                && track.times().iter().all(|time| (0.0..=duration).contains(time))
            {
                let map = ChannelMap::new(self.skeleton(), joint, track.kind, weight);
                baked.euler.insert(self.first_joint + joint, map.curve(track.to_curve()));
            }
        }
        let mut cues: Vec<(f64, Cue)> = bound.cues().map(|(time, cue)| (time, cue.clone())).collect();
        if !scripted.is_empty() || bound.has_own_clock() {
            let key_times = scripted.iter().flat_map(|joint| &by_joint[joint].1).flat_map(|track| track.times());
            let key_times: Vec<f64> = key_times.copied().filter(|_| !bound.has_own_clock()).collect();
            let mut played = bound.clone();
            played.looping = looping;
            let fired = self.bake_scripted(self.player(&played)?, &scripted, &key_times, baked)?;
            if bound.has_own_clock() {
                cues = fired;
            }
        }
        if let Some(renderer) = self.renderer {
            baked.layers = record(renderer, self.player(&bound)?, duration)?;
        }
        let (inside, outside): (Vec<_>, Vec<_>) = cues.iter().partition(|(time, _)| (0.0..=duration).contains(time));
        baked.clip.events = inside.iter().map(|(time, cue)| self.event(*time, cue)).collect();
        if !outside.is_empty() {
            let names = name_list(outside.iter().map(|(_, cue)| cue.payload.as_str()));
            baked.warnings.push(Diagnostic::new(format!("events outside its length are left out: {names}")));
        }
        let pause = animation.loop_delay.as_ref().filter(|_| animation.looping == LoopMode::Loop && duration > 0.0);
        if let Some(pause) = pause {
            let program = pause.as_molang().and_then(|text| text.parse().ok());
            let scripted = program.map(|program| self.player(&bound)?.evaluate(&program)).transpose()?;
            baked.clip.duration += scripted
                .map(|value| value.number().into())
                .or(pause.as_number())
                .map_or(0.0, |seconds| seconds.max(0.0));
        }
        Ok(())
    }

    /// The seconds to bake, and the loop mode to play with so that the last of them still shows the end.
    fn timing(&self, bound: &BoundAnimation, is_scripted: bool, baked: &mut Baked<'a>) -> Result<(f64, LoopMode)> {
        let key_times = bound.bones.iter().flat_map(|bone| &bone.tracks).flat_map(Track::times).copied();
        let last_key = key_times.chain(bound.cues().map(|(time, _)| time)).fold(0.0, f64::max);
        let mut held = bound.clone();
        held.looping = LoopMode::Hold;
        let end = match bound.length {
            0.0 => Some(last_key).filter(|_| !is_scripted),
            _ if bound.has_own_clock() => timing::finish(self.player(&held)?)?,
            length => Some(length),
        };
        if let Some(end) = end.filter(|&end| !is_scripted || end <= LONGEST) {
            return Ok((end, LoopMode::Hold));
        }
        let given = self
            .options
            .bake_length
            .map_or_else(|| timing::period(self.player(bound)?), |seconds| Ok(Some(seconds)))?;
        let seconds = given.unwrap_or(DEFAULT_LENGTH);
        let cut_short = match (end, given) {
            (Some(_), _) if self.options.bake_length.is_none() => Some(format!("lasts over {LONGEST} s")),
            (_, None) => Some("has no end and does not repeat".to_owned()),
            _ => None,
        };
        if let Some(why) = cut_short {
            let warning = Diagnostic::new(format!("it {why}, so its first {} s are baked", decimal(seconds, 3)));
            baked.warnings.push(warning.with_code("baked-time").with_cure("choose another length with --bake-length"));
        }
        Ok((seconds, bound.looping))
    }

    fn bake_numeric(&self, joint: usize, track: &Track, weight: f64, clip: &mut Clip) -> Result<()> {
        let (skeleton, precision, end) = (self.skeleton(), self.precisions[joint], clip.duration);
        let (rest, tracks) =
            (&self.rig.nodes[self.first_joint + joint].rest, clip.tracks_mut(self.first_joint + joint));
        match track.kind {
            ChannelKind::Position => {
                let place = |value: DVec3| file_to_gltf(skeleton.pivot_from_parent(joint) + value * weight);
                let curve = self.follow(track, end, place, |a, b, at, value| precision.translation(a, b, at, value))?;
                tracks.translation = unless_resting(curve, rest.translation);
            }
            ChannelKind::Rotation => {
                let turn = |value: DVec3| angles_to_gltf(skeleton.joints()[joint].rotation + value * weight);
                let curve = self.follow(track, end, turn, |a, b, at, value| precision.rotation(a, b, at, value))?;
                tracks.rotation = unless_resting(curve, rest.rotation);
            }
            ChannelKind::Scale => {
                let scale = |value: DVec3| value * weight + (1.0 - weight);
                let curve = self.follow(track, end, scale, |a, b, at, value| precision.scale(a, b, at, value))?;
                tracks.scale = unless_resting(curve, rest.scale);
            }
        }
        Ok(())
    }

    /// A numeric track from 0 to `end`, with a key at each of its own and more where it is not straight.
    fn follow<T: KeyValue>(
        &self,
        track: &Track,
        end: f64,
        convert: impl Fn(DVec3) -> T,
        lies_between: impl Fn(&T, &T, f64, &T) -> bool,
    ) -> Result<Curve<T>> {
        let sample = |time: f64| Ok(convert(track.value(time)));
        let refiner = Refiner { sample: &sample, lies_between: &lies_between, thorough: true };
        let (mut samples, mut from) = (vec![(0.0, convert(track.value(0.0)))], 0.0);
        for to in
            track.times().iter().copied().filter(|&time| time > 0.0 && time < end).chain((end > 0.0).then_some(end))
        {
            let (known, arrival) = (samples.len(), track.value_before(to));
            // Whole turns look like standing still, so a wide one is cut up before it is tried.
            let degrees = (arrival - track.value(from)).abs().element_sum();
            let parts = if track.kind == ChannelKind::Rotation { (degrees / MAX_ANGLE).ceil().max(1.0) } else { 1.0 };
            self.budget.spend(parts as usize)?;
            for time in (1..parts as usize).map(|part| from + (to - from) * part as f64 / parts) {
                let before = samples.len();
                refiner.extend(&mut samples, (time, convert(track.value(time))))?;
                self.budget.spend(samples.len() - before)?;
            }
            let known = known.max(samples.len());
            refiner.extend(&mut samples, (to, convert(arrival)))?;
            if track.value(to).distance(arrival) > 1e-9 {
                if samples[samples.len() - 2].0 == to {
                    samples.pop();
                }
                samples.push((to, convert(track.value(to))));
            }
            self.budget.spend(samples.len() - known)?;
            from = to;
        }
        let (times, values) = samples.into_iter().unzip();
        Ok(Curve::linear(times, values))
    }

    /// Plays frame by frame, looks between the frames where `joints` do not move straight, and gives the cues that fired.
    fn bake_scripted(
        &self,
        mut player: Player,
        joints: &[usize],
        key_times: &[f64],
        baked: &mut Baked<'a>,
    ) -> Result<Vec<(f64, Cue)>> {
        let pose = |player: &Player| -> Vec<Transform> {
            let mut offsets = Cow::Borrowed(player.offsets());
            if let Some(constraint) = &self.constraint {
                (constraint.apply)(offsets.to_mut());
            }
            joints.iter().map(|&joint| self.skeleton().gltf_transform(joint, &offsets)).collect()
        };
        let lies_between = |from: &Vec<Transform>, to: &Vec<Transform>, fraction: f64, value: &Vec<Transform>| {
            (0..joints.len()).all(|at| self.precisions[joints[at]].transform(&from[at], &to[at], fraction, &value[at]))
        };
        let mut key_times = key_times.to_vec();
        key_times.sort_by(f64::total_cmp);
        key_times.dedup();
        let mut samples = vec![(0.0, pose(&player))];
        let mut cues: Vec<(f64, Cue)> = player.cues().iter().map(|cue| (0.0, cue.clone())).collect();
        for time in timing::frames(baked.clip.duration) {
            let (before, known) = (player.clone(), samples.len());
            let sample = |time: f64| {
                let mut between = before.clone();
                between.advance_to(time).map(|()| pose(&between))
            };
            let refiner = Refiner { sample: &sample, lies_between: &lies_between, thorough: false };
            let later = &key_times[key_times.partition_point(|&key| key <= before.life_time() + 1e-6)..];
            for &key in later.iter().take_while(|&&key| key < time - 1e-6) {
                refiner.extend(&mut samples, (key, sample(key)?))?;
            }
            player.advance_to(time)?;
            refiner.extend(&mut samples, (time, pose(&player)))?;
            cues.extend(player.cues().iter().map(|cue| (time, cue.clone())));
            self.budget.spend((samples.len() - known) * joints.len().max(1) + player.cues().len())?;
        }
        for (at, &joint) in joints.iter().enumerate() {
            let (precision, node) = (self.precisions[joint], self.first_joint + joint);
            let (rest, tracks) = (&self.rig.nodes[node].rest, baked.clip.tracks_mut(node));
            let curve = fit(&samples, |pose| pose[at].translation, |a, b, u, v| precision.translation(a, b, u, v));
            tracks.translation = unless_resting(curve, rest.translation);
            let curve = fit(&samples, |pose| pose[at].rotation, |a, b, u, v| precision.rotation(a, b, u, v));
            tracks.rotation = unless_resting(curve, rest.rotation);
            let curve = fit(&samples, |pose| pose[at].scale, |a, b, u, v| precision.scale(a, b, u, v));
            tracks.scale = unless_resting(curve, rest.scale);
        }
        baked.unset.extend(player.unset().iter().cloned());
        Ok(cues)
    }

    /// Short names become the ids that the entity gives them.
    fn event(&self, time: f64, cue: &Cue) -> Event {
        let table = match (self.entity, cue.kind) {
            (Some(entity), EventKind::Sound) => &entity.sounds[..],
            (Some(entity), EventKind::Particle) => &entity.particles[..],
            _ => &[],
        };
        let payload = ShortName::find(table, &cue.payload).map_or(cue.payload.as_str(), |entry| &entry.target);
        let find = |name: &str| {
            self.rig.nodes.iter().position(|node| node.role == Role::Locator && node.name.eq_ignore_ascii_case(name))
        };
        Event::new(time, cue.kind, payload).with_locator(cue.locator.as_deref().and_then(find))
    }
}

fn fit<P, T: KeyValue>(
    poses: &[Sample<P>],
    pick: impl Fn(&P) -> T,
    fits: impl Fn(&T, &T, f64, &T) -> bool,
) -> Curve<T> {
    decimate(&poses.iter().map(|(time, pose)| (*time, pick(pose))).collect::<Vec<_>>(), fits)
}

fn unless_resting<T: KeyValue>(curve: Curve<T>, rest: T) -> Option<Curve<T>> {
    (curve.constant_value() != Some(rest)).then_some(curve)
}

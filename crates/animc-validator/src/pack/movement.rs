//! Animations on the geometries that they are played on: their bones, and how they move.

use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::Library;
use animc_bedrock::files::{Animation, BoneTracks, Channel, ChannelKind, Expr, Key as Keyframe, RenderController};
use animc_bedrock::pack::Found;
use animc_bedrock::player::Track;
use animc_bedrock::script::Compiler;
use animc_bedrock::space::angles_to_model;
use animc_core::{LoopMode, angle_between};
use animc_files::json::{Problem, decimal};
use animc_molang::{Host, Kind, Memory, Value};
use glam::DVec3;
use rayon::prelude::*;

use super::geometry::Shape;
use super::links::Links;
use super::{Facts, Key, MOST_SUGGESTIONS, bounds, fault, key};
use crate::motion::{Course, FRAME, Moment};
use crate::vanilla::Vanilla;

/// How often a second, and at most how often in all, Molang that depends only on time is sampled.
const SAMPLES: (f64, f64) = (30.0, 240.0);
/// A segment that turns further than this, and less than a full turn, may have been meant to go the other way.
const LONG_WAY: f64 = 225.0;

pub(super) fn check(
    library: &Library,
    checked: &BTreeSet<usize>,
    links: &[Links<'_>],
    facts: &Facts,
) -> Vec<(usize, Problem)> {
    let mut users: BTreeMap<Key, Vec<&Links<'_>>> = BTreeMap::new();
    for links in links {
        let animations = links.animations.iter().map(|found| key(found.source, found.span));
        for used in animations.chain(links.render_controllers.iter().map(|found| key(found.source, found.span))) {
            users.entry(used).or_default().push(links);
        }
    }
    let users_of = |used: Key| users.get(&used).map_or(&[][..], Vec::as_slice);
    let animations: Vec<_> =
        library.all(|file| &file.animations).filter(|found| checked.contains(&found.source.index)).collect();
    let check_animation = |&found: &Found<'_, Animation>| {
        let users = users_of(key(found.source, found.span));
        let mut shapes: Option<Vec<&Shape>> =
            users.iter().map(|links| links.shapes.clone()).collect::<Option<Vec<_>>>().map(|all| all.concat());
        let mut drawn: Vec<&Shape> = users
            .iter()
            .filter(|links| !links.entity.attachable)
            .filter_map(|links| links.shapes.as_ref()?.first().copied())
            .collect();
        if links.is_empty() && !Vanilla::Animation.has(&found.id) {
            shapes = shapes_beside(library, found, facts);
            drawn = shapes.clone().filter(|shapes| shapes.len() == 1).unwrap_or_default();
        }
        let mover = Mover::new(found, shapes.unwrap_or_default());
        let mut problems: Vec<Problem> = mover.missing_bones().chain(mover.channel_faults()).collect();
        problems.extend(drawn.iter().find_map(|shape| mover.outside_bounds(shape)));
        let file = found.source.index;
        problems.into_iter().map(move |problem| (file, problem))
    };
    let mut problems: Vec<_> = animations.par_iter().flat_map_iter(check_animation).collect();
    for found in library.all(|file| &file.render_controllers) {
        let faults = pattern_faults(found.item, users_of(key(found.source, found.span)));
        problems.extend(faults.into_iter().map(|problem| (found.source.index, problem)));
    }
    problems.extend(bounds::check_rest(library, checked, links, facts));
    problems
}

/// The geometries that an animation with no entity is likely to be for, as when Blockbench has exported both.
fn shapes_beside<'a>(library: &Library, animation: Found<'_, Animation>, facts: &'a Facts) -> Option<Vec<&'a Shape>> {
    let root = animation.source.root;
    let namesakes = library.namesakes(animation.source);
    // A mod's code may pair any two files, so only a name is evidence.
    if library.roots()[root].is_mod || !namesakes.is_empty() {
        return namesakes.into_iter().map(|other| facts.shape(other)).collect();
    }
    let beside = library.all(|file| &file.geometries).filter(|other| other.source.root == root);
    let shapes: Vec<&Shape> = beside
        .filter(|other| !bounds::is_of_a_block(other.source))
        .map(|other| facts.shape(other))
        .collect::<Option<_>>()?;
    // A whole pack may hold animations for the entities of another, which commands play.
    let fits = |bone: &BoneTracks| shapes.iter().any(|shape| shape.skeleton.find(&bone.name).is_some());
    (!library.roots()[root].has_manifest || animation.bones.iter().any(fits)).then_some(shapes)
}

/// A file that entities share may name bones that only some of them have.
fn pattern_faults(controller: &RenderController, users: &[&Links<'_>]) -> Vec<Problem> {
    let is_missed = |pattern: &str, ignore_case| {
        pattern != "*"
            && !users.is_empty()
            && users.iter().all(|links| links.has_bone(pattern, ignore_case) == Some(false))
    };
    let patterns = controller
        .materials
        .iter()
        .map(|entry| (entry, true))
        .chain(controller.part_visibility.iter().map(|entry| (entry, false)));
    let judge = |(entry, is_material): (&animc_bedrock::files::Play, bool)| match &entry.name {
        name if is_missed(name, true) => {
            Some(fault("missing-bone", name.span, format!("{name} matches no bone that {} draws", controller.id)))
        }
        name if is_material && is_missed(name, false) => {
            Some(fault("pattern-case", name.span, format!("{name} matches a bone only in another case")))
        }
        _ => None,
    };
    patterns.filter_map(judge).collect()
}

/// The channels of an animation whose values are known.
struct Mover<'a> {
    animation: &'a Animation,
    /// All that it is played on; none where one of them is not known.
    shapes: Vec<&'a Shape>,
    tracks: Vec<(&'a BoneTracks, &'a Channel, Track)>,
}

impl<'a> Mover<'a> {
    fn new(Found { source, item: animation }: Found<'a, Animation>, shapes: Vec<&'a Shape>) -> Self {
        let is_sound = source.require_sound(animation.span).is_ok();
        let numeric = |(bone, channel): (&'a BoneTracks, &'a Channel)| {
            let track =
                |channel: &Channel| Track::new(channel, animation.looping == LoopMode::Loop, source.compiler()).ok()?;
            let keyed = track(channel)?;
            let known =
                if keyed.is_numeric() { keyed } else { track(&sampled(animation, channel, source.compiler())?)? };
            Some((bone, channel, known))
        };
        Self { animation, shapes, tracks: animation.channels().filter(|_| is_sound).filter_map(numeric).collect() }
    }

    fn missing_bones(&self) -> impl Iterator<Item = Problem> {
        let is_missing = |bone: &&BoneTracks| {
            !self.shapes.is_empty() && self.shapes.iter().all(|shape| shape.skeleton.find(&bone.name).is_none())
        };
        self.animation.bones.iter().filter(is_missing).enumerate().map(|(count, BoneTracks { name, .. })| {
            let known = self.shapes.iter().flat_map(|shape| shape.skeleton.joints()).map(|joint| joint.name.as_str());
            let problem = fault(
                "missing-bone",
                name.span,
                format!("no geometry that {} is played on has a bone {name}", self.animation.id),
            );
            if count < MOST_SUGGESTIONS { problem.suggesting(name, known) } else { problem }
        })
    }

    fn channel_faults(&self) -> Vec<Problem> {
        let (mut problems, length) = (Vec::new(), self.animation.length());
        let scales = self.tracks.iter().filter(|(.., track)| track.kind == ChannelKind::Scale);
        let scales: BTreeMap<String, &Track> =
            scales.map(|(bone, _, track)| (bone.name.to_lowercase(), track)).collect();
        for (bone, channel, track) in self.tracks.iter().filter(|(.., track)| track.times().len() > 1) {
            let joint = self.shapes.iter().find_map(|shape| Some((&shape.skeleton, shape.skeleton.find(&bone.name)?)));
            let rest = joint.map_or(DVec3::ZERO, |(skeleton, joint)| skeleton.joints()[joint].rotation);
            let gap = |a: Moment, b: Moment| match (track.kind, value(track, a), value(track, b)) {
                (_, a, b) if a == b => 0.0,
                (ChannelKind::Position, a, b) => a.distance(b),
                (ChannelKind::Rotation, a, b) => {
                    angle_between(angles_to_model(rest + a), angles_to_model(rest + b)).to_degrees()
                }
                (ChannelKind::Scale, a, b) => (a - b).abs().max_element(),
            };
            let lineage = joint.iter().flat_map(|(skeleton, joint)| {
                skeleton.lineage(*joint).map(|above| skeleton.joints()[above].name.as_str())
            });
            let carriers: Vec<_> =
                lineage.chain([bone.name.as_str()]).filter_map(|name| scales.get(&name.to_lowercase())).collect();
            let is_hidden =
                |moment: Moment| carriers.iter().any(|scale| value(scale, moment).abs().min_element() < 0.05);
            let course = Course { kind: track.kind, times: track.times(), gap: &gap, is_hidden: &is_hidden };
            let keys = channel.sorted_keys();
            let mut report = |code, time: f64, what: String| {
                let key = keys[keys.partition_point(|key| key.time < time).min(keys.len() - 1)];
                problems.push(fault(
                    code,
                    key.time_span,
                    format!("in {}, the bone {} {what}", self.animation.id, bone.name),
                ));
            };
            // A script that sets the clock may never run it over the seam.
            let wraps = self.animation.looping == LoopMode::Loop
                && length > 0.0
                && self.animation.loop_delay.is_none()
                && self.animation.anim_time_update.is_none();
            wraps
                .then(|| course.pop(0.0, length))
                .flatten()
                .into_iter()
                .for_each(|what| report("loop-pop", length, what));
            if !channel.keyed {
                continue;
            }
            course.jump().into_iter().for_each(|(time, what)| report("sudden-jump", time, what));
            if track.kind == ChannelKind::Rotation {
                long_way(&keys, track).into_iter().for_each(|(time, what)| report("long-way", time, what));
            }
        }
        problems
    }

    fn outside_bounds(&self, shape: &Shape) -> Option<Problem> {
        let known: BTreeSet<_> = self.tracks.iter().map(|(_, channel, _)| channel.span).collect();
        let unknown = self.animation.channels().filter(|(_, channel)| !known.contains(&channel.span));
        let moving = self.tracks.iter().map(|(bone, _, track)| (bone.name.as_str(), track));
        bounds::check_animation(self.animation, shape, moving, unknown.map(|(bone, _)| bone.name.as_str()))
    }
}

/// A plain value whose Molang depends on nothing but the animation's time, as keys.
fn sampled(animation: &Animation, channel: &Channel, compiler: Compiler<'_>) -> Option<Channel> {
    struct Clock(f32);
    impl Host for Clock {
        fn query(&mut self, _name: &str, _arguments: &[Value]) -> Option<Value> {
            Some(Value::Number(self.0))
        }
    }
    let length = animation.length();
    let [key] = &channel.keys[..] else { return None };
    if channel.keyed || length == 0.0 || animation.anim_time_update.is_some() {
        return None;
    }
    let reads_more = |expr: &animc_molang::Expr| match &expr.kind {
        Kind::Query(name, _) => &**name != "anim_time",
        Kind::Math(function, _) => function.is_random(),
        kind => !matches!(
            kind,
            Kind::Number(_) | Kind::Negate(_) | Kind::Not(_) | Kind::Binary(..) | Kind::If(_) | Kind::IfElse(_)
        ),
    };
    let count = (length * SAMPLES.0).ceil().min(SAMPLES.1);
    let grid = (0..=count as usize).map(|step| length * step as f64 / count);
    // The pace beside the seam is judged over one frame.
    let times = grid.chain([FRAME.min(length), (length - FRAME).max(0.0)]);
    let mut keys: Vec<Keyframe> = times.map(|time| Keyframe { time, pre: None, ..key.clone() }).collect();
    for (axis, text) in key.post.0.iter().enumerate().filter_map(|(axis, expr)| Some((axis, expr.as_molang()?))) {
        let program = compiler.expression(text).ok().filter(|parsed| !parsed.program.body().any(&reads_more))?.program;
        for key in &mut keys {
            let value = program.number(&mut Memory::default(), &mut Clock(key.time as f32), 0.0).ok()?;
            key.post.0[axis] = Expr::Number(Some(value).filter(|value| value.is_finite())?.into());
        }
    }
    Some(Channel { kind: channel.kind, keys, keyed: true, span: channel.span })
}

fn value(track: &Track, (time, before): Moment) -> DVec3 {
    if before { track.value_before(time) } else { track.value(time) }
}

/// The first segment that looks like an angle wrapping round, such as 170 to -170, and not like part of a spin.
fn long_way(keys: &[&Keyframe], track: &Track) -> Option<(f64, String)> {
    let ends = |segment: usize| Some((keys.get(segment)?.time, keys.get(segment + 1)?.time));
    let speed =
        |segment: usize| ends(segment).map(|(from, to)| (track.value_before(to) - track.value(from)) / (to - from));
    (0..keys.len() - 1).flat_map(|segment| [0, 1, 2].map(|axis| (segment, axis))).find_map(|(segment, axis)| {
        let (start, end) = ends(segment)?;
        let (from, to) = (track.value(start)[axis], track.value_before(end)[axis]);
        let turn = (to - from).abs();
        let is_wrapped = from.abs().max(to.abs()) <= 180.0 || (turn > 300.0 && from.abs().max(to.abs()) <= 360.0);
        // 0 to 359 is a full turn that avoids showing one pose twice.
        let is_full_turn = turn >= 360.0 || (turn >= 358.5 && from * to == 0.0);
        let goes_on =
            |other: usize| speed(other).zip(speed(segment)).is_some_and(|(other, own)| other[axis] / own[axis] > 0.4);
        let is_slip = turn > LONG_WAY
            && is_wrapped
            && !is_full_turn
            && !segment.checked_sub(1).is_some_and(goes_on)
            && !goes_on(segment + 1);
        is_slip.then(|| {
            let [from, to, turn, short] = [from, to, turn, 360.0 - turn].map(|degrees| decimal(degrees, 1));
            (end, format!("turns {turn} degrees from {from} to {to}, where the short way is {short}"))
        })
    })
}

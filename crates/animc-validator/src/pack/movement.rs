//! Animations on the geometries that they are played on: their bones, and how they move.

use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::files::{Animation, BoneTracks, Channel, ChannelKind, Key as Keyframe, RenderController};
use animc_bedrock::json::{Problem, decimal};
use animc_bedrock::pack::Found;
use animc_bedrock::player::Track;
use animc_bedrock::space::angles_to_model;
use animc_bedrock::{Library, Offsets};
use animc_core::{LoopMode, PIXELS_PER_METRE, angle_between};
use glam::DVec3;
use rayon::prelude::*;

use super::geometry::Shape;
use super::links::Links;
use super::{Facts, Key, fault, key};
use crate::motion::{Course, Moment};
use crate::vanilla::Vanilla;

/// How far outside its visible bounds a model may reach before it vanishes noticeably early, in blocks.
const BOUNDS_MARGIN: f64 = 0.5;
/// At most this many poses of an animation are held against the bounds.
const MAX_POSES: usize = 240;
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
            // A geometry and its animations with no entity, as Blockbench exports them.
            let beside = library.all(|file| &file.geometries).filter(|other| other.source.root == found.source.root);
            shapes = beside.map(|geometry| facts.shape(geometry)).collect();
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
    for (&(source, _), shape) in facts.shapes.iter().filter(|((source, _), _)| checked.contains(source)) {
        let outside = overhang(shape, &shape.skeleton.rest_offsets()).zip(shape.geometry.visible_bounds);
        problems.extend(outside.filter(|((blocks, _), _)| *blocks > BOUNDS_MARGIN).map(|((blocks, bone), bounds)| {
            let message =
                format!("at rest, the bone {bone:?} reaches {} blocks outside the visible bounds", decimal(blocks, 1));
            (source, fault("outside-bounds", bounds.span, message))
        }));
    }
    problems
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

/// The channels of an animation that hold only numbers.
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
            let is_plain = channel.keys.iter().all(|key| key.molang().next().is_none());
            let track = is_plain.then(|| Track::new(channel, animation.looping == LoopMode::Loop, source.compiler()));
            Some((bone, channel, track?.ok()??))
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
            if count < 100 { problem.suggesting(name, known) } else { problem }
        })
    }

    fn channel_faults(&self) -> Vec<Problem> {
        let (mut problems, length) = (Vec::new(), self.animation.length());
        for (bone, channel, track) in self.tracks.iter().filter(|(_, channel, _)| channel.keys.len() > 1) {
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
            let carries = |other: &str| match joint {
                Some((skeleton, joint)) => {
                    skeleton.find(other).is_some_and(|other| skeleton.lineage(joint).any(|above| above == other))
                }
                None => other == bone.name.as_str(),
            };
            let is_hidden = |moment: Moment| {
                let mut scales = self
                    .tracks
                    .iter()
                    .filter(|(other, _, track)| track.kind == ChannelKind::Scale && carries(&other.name));
                scales.any(|(.., scale)| value(scale, moment).abs().min_element() < 0.05)
            };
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
            course.jump().into_iter().for_each(|(time, what)| report("sudden-jump", time, what));
            if track.kind == ChannelKind::Rotation {
                long_way(&keys, track).into_iter().for_each(|(time, what)| report("long-way", time, what));
            }
        }
        problems
    }

    fn outside_bounds(&self, shape: &Shape) -> Option<Problem> {
        let moving = self.tracks.iter().filter_map(|(bone, _, track)| Some((shape.skeleton.find(&bone.name)?, track)));
        let moving: Vec<(usize, &Track)> = moving.collect();
        // What Molang adds is not known, and bounds that the rest pose breaks are reported at the geometry.
        let is_whole = !moving.is_empty()
            && self.tracks.len() == self.animation.channels().count()
            && self.animation.blend_weight.is_none();
        let rest = shape.skeleton.rest_offsets();
        if !is_whole || overhang(shape, &rest)?.0 > BOUNDS_MARGIN {
            return None;
        }
        let length = self.animation.length();
        let mut times: Vec<f64> =
            moving.iter().flat_map(|(_, track)| track.times()).map(|time| time.clamp(0.0, length)).collect();
        times.sort_by(f64::total_cmp);
        times.dedup();
        let between: Vec<f64> = times.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        let stride = (times.len() + between.len()).div_ceil(MAX_POSES);
        let reach = |&time: &f64| {
            let mut offsets = rest.clone();
            moving.iter().for_each(|&(joint, track)| offsets[joint].add(track.kind, track.value(time), 1.0));
            overhang(shape, &offsets).map(|(blocks, bone)| (blocks, bone, time))
        };
        let (blocks, bone, time) =
            times.iter().chain(&between).step_by(stride).filter_map(reach).max_by(|a, b| a.0.total_cmp(&b.0))?;
        (blocks > BOUNDS_MARGIN).then(|| {
            let (id, geometry) = (&self.animation.id, &shape.geometry.identifier);
            let place = format!("{} blocks outside the visible bounds of {geometry}", decimal(blocks, 1));
            fault(
                "outside-bounds",
                id.span,
                format!("at {} s of {id}, the bone {bone:?} reaches {place}", decimal(time, 2)),
            )
        })
    }
}

fn value(track: &Track, (time, before): Moment) -> DVec3 {
    if before { track.value_before(time) } else { track.value(time) }
}

/// How many blocks the cubes reach out of the visible bounds, and whose they are.
fn overhang<'a>(shape: &'a Shape, offsets: &[Offsets]) -> Option<(f64, &'a str)> {
    let bounds = shape.geometry.visible_bounds?;
    // Which way a sideways offset points as the entity turns is not documented, so it counts both ways.
    let half = DVec3::new(
        bounds.width / 2.0 + bounds.offset.x.abs(),
        bounds.height / 2.0,
        bounds.width / 2.0 + bounds.offset.z.abs(),
    );
    let joints = shape.skeleton.joints().iter().zip(shape.skeleton.pose(offsets)).zip(&shape.corners);
    let drawn = joints.filter(|((_, matrix), _)| matrix.matrix3.determinant().abs() > 1e-6);
    let each = drawn.map(|((joint, matrix), corners)| {
        let outside = |&corner: &DVec3| {
            ((matrix.transform_point3(corner) / PIXELS_PER_METRE - DVec3::Y * bounds.offset.y).abs() - half)
                .max_element()
        };
        (corners.iter().map(outside).fold(0.0, f64::max), joint.name.as_str())
    });
    each.max_by(|a, b| a.0.total_cmp(&b.0))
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

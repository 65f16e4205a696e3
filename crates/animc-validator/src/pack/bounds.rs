//! Whether a model stays inside the box outside which the game culls it.

use std::collections::{BTreeMap, BTreeSet};

use animc_bedrock::files::Animation;
use animc_bedrock::pack::Source;
use animc_bedrock::player::Track;
use animc_bedrock::{Library, Offsets};
use animc_core::PIXELS_PER_METRE;
use animc_files::json::{Problem, decimal};
use glam::DVec3;

use super::geometry::Shape;
use super::links::Links;
use super::{Facts, fault, key};

/// How far outside its visible bounds a model may reach before it vanishes noticeably early, in blocks.
const MARGIN: f64 = 0.5;
/// At most this many poses of an animation are held against the bounds.
const MAX_POSES: usize = 240;

pub(super) fn is_of_a_block(source: &Source) -> bool {
    source.name.contains("models/block")
}

/// Blocks and attachables are not culled by bounds of their own.
pub(super) fn check_rest(
    library: &Library,
    checked: &BTreeSet<usize>,
    links: &[Links<'_>],
    facts: &Facts,
) -> Vec<(usize, Problem)> {
    let mut is_only_worn = BTreeMap::new();
    for Links { entity, .. } in links {
        for geometry in library.geometries_of(*entity) {
            *is_only_worn.entry(key(geometry.source, geometry.span)).or_insert(true) &= entity.attachable;
        }
    }
    let is_culled = |place @ &(source, _): &_| {
        checked.contains(&source)
            && is_only_worn.get(place) != Some(&true)
            && !is_of_a_block(&library.sources()[source])
    };
    let judge = |(&(source, _), shape): (&_, &Shape)| {
        let (blocks, bone) = overhang(shape, &shape.skeleton.rest_offsets()).filter(|(blocks, _)| *blocks > MARGIN)?;
        let message = format!("at rest, the bone {bone:?} reaches {blocks:.1} blocks outside the visible bounds");
        Some((source, fault("outside-bounds", shape.geometry.visible_bounds?.span, message)))
    };
    facts.shapes.iter().filter(|(place, _)| is_culled(place)).filter_map(judge).collect()
}

/// `moving` holds each known channel with its bone, and `unknown` the bones that Molang moves.
pub(super) fn check_animation<'a>(
    animation: &Animation,
    shape: &Shape,
    moving: impl Iterator<Item = (&'a str, &'a Track)>,
    unknown: impl Iterator<Item = &'a str>,
) -> Option<Problem> {
    let moving: Vec<(usize, &Track)> =
        moving.filter_map(|(bone, track)| Some((shape.skeleton.find(bone)?, track))).collect();
    let mut rest = shape.skeleton.rest_offsets();
    // Bounds that the rest pose breaks are reported at the geometry.
    if moving.is_empty() || animation.blend_weight.is_some() || overhang(shape, &rest)?.0 > MARGIN {
        return None;
    }
    // Hiding them leaves out all that they carry too.
    unknown.filter_map(|bone| shape.skeleton.find(bone)).for_each(|joint| rest[joint].scale = DVec3::ZERO);
    let length = animation.length();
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
    (blocks > MARGIN).then(|| {
        let (id, geometry) = (&animation.id, &shape.geometry.identifier);
        let place = format!("{blocks:.1} blocks outside the visible bounds of {geometry}");
        fault(
            "outside-bounds",
            id.span,
            format!("at {} s of {id}, the bone {bone:?} reaches {place}", decimal(time, 2)),
        )
    })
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

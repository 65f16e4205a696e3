//! The bones and cubes of one geometry.

use std::collections::BTreeMap;

use animc_bedrock::files::{Bone, Geometry, Uv};
use animc_bedrock::pack::Found;
use animc_bedrock::{Library, Skeleton};
use animc_files::json::{Problem, Span};
use animc_molang::Version;
use glam::DVec3;

use super::fault;
use super::names::{check_id, check_name};
use crate::vanilla::Vanilla;

/// A geometry with all that it inherits.
pub(super) struct Shape {
    pub geometry: Geometry,
    pub skeleton: Skeleton,
    /// Of the cubes that each joint draws, in its own frame.
    pub corners: Vec<Vec<DVec3>>,
}

/// Gives its shape, if that is known.
pub(super) fn check(
    library: &Library,
    found: Found<'_, Geometry>,
    format: Version,
    problems: &mut Vec<Problem>,
) -> Option<Shape> {
    let (id, mut names) = (&found.identifier, BTreeMap::new());
    check_id(id, "geometry.", problems);
    // The key of a legacy geometry is its identifier.
    let is_legacy = id.span.start == found.span.start;
    if !is_legacy {
        require(format, [1, 12, 0], id.span, "\"minecraft:geometry\"", problems);
    }
    for bone in &found.bones {
        match names.insert(bone.name.to_lowercase(), bone.name.as_str()) {
            Some(other) if other == bone.name.as_str() => {
                let message = format!("{id} has two bones called {}", bone.name);
                problems.push(fault("duplicate-bone", bone.name.span, message));
            }
            Some(other) => problems.push(fault(
                "case-clash",
                bone.name.span,
                format!("{id} has the bones {other:?} and {}", bone.name),
            )),
            None => {}
        }
        check_bone(bone, format, problems);
    }
    let inherits_unseen = || {
        found
            .inherits
            .as_ref()
            .is_some_and(|parent| Vanilla::Geometry.has(parent) || library.geometry(parent, found.source).is_some())
    };
    let mut geometry = library
        .inherit(found)
        .map_err(|problem| problems.extend((problem.code == "parent-cycle" || !inherits_unseen()).then_some(problem)))
        .ok()?;
    if found.source.require_sound(found.span).is_err() {
        return None;
    }
    // Vanilla's pufferfish has such a root, so the game takes it in this format.
    for bone in geometry.bones.iter_mut().filter(|_| is_legacy) {
        let own = bone.parent.take_if(|parent| parent.eq_ignore_ascii_case(&bone.name));
        problems.extend(own.map(|own| fault("own-parent", own.span, format!("the bone {own} is its own parent"))));
    }
    let failure = match Skeleton::new(&geometry) {
        Ok(skeleton) => {
            let corners_of = |bone: &Bone| bone.drawn_cubes().iter().flat_map(|cube| bone.cube_corners(cube)).collect();
            let corners = skeleton.joints().iter().map(|joint| corners_of(&geometry.bones[joint.bone])).collect();
            return Some(Shape { geometry, skeleton, corners });
        }
        Err(failure) => failure,
    };
    // Building stops at the first parent that is missing; there may be more.
    let known: Vec<&str> = geometry.bones.iter().map(|bone| bone.name.as_str()).collect();
    names.extend(known.iter().map(|name| (name.to_lowercase(), *name)));
    let orphans = geometry
        .bones
        .iter()
        .filter(|bone| bone.parent.as_ref().is_some_and(|parent| !names.contains_key(&parent.to_lowercase())));
    problems.extend(orphans.skip(1).take(100).filter_map(|bone| bone.missing_parent(&known)));
    problems.push(failure);
    None
}

fn check_bone(bone: &Bone, format: Version, problems: &mut Vec<Problem>) {
    check_name("bone", &bone.name, problems);
    problems.extend(
        bone.poly_mesh.map(|span| fault("poly-mesh", span, format!("the bone {} has a \"poly_mesh\"", bone.name))),
    );
    if let Some(binding) = bone.binding.as_ref().filter(|binding| !binding.is_empty()) {
        require(format, [1, 16, 0], binding.span, "\"binding\"", problems);
    }
    for cube in &bone.cubes {
        let middle = cube.origin + cube.size / 2.0;
        if cube.rotation != DVec3::ZERO && cube.pivot.is_none() && middle != DVec3::ZERO {
            let message = format!(
                "a cube of {} has a rotation and no pivot, so Blockbench and the game place it differently",
                bone.name
            );
            problems.push(fault("cube-pivot", cube.span, message));
        }
        if let Uv::Faces(faces) = &cube.uv
            && let Some((_, span)) =
                faces.iter().flatten().find_map(|face| face.rotation.filter(|&(quarters, _)| quarters > 0))
        {
            require(format, [1, 21, 0], span, "\"uv_rotation\"", problems);
        }
    }
}

fn require(format: Version, least: [u32; 3], span: Span, feature: &str, problems: &mut Vec<Problem>) {
    let least = Version(least);
    if format < least {
        let message = format!("{feature} needs format {least}, and the file says {format}");
        problems.push(Problem::new("format-version", span, message, format!("set \"format_version\" to \"{least}\"")));
    }
}

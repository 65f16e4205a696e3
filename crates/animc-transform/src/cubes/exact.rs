//! Takes the boxes out of a mesh, each into the space of the node that carries it.

use std::collections::BTreeMap;

use animc_core::{Cube, Side};
use glam::{DAffine3, DVec3};

use super::frames::{cube_around, frame_of, is_square, transformed};
use super::poses::Poses;
use super::triangles::{Carrier, Triangle, carrier};
use super::{boxes, limbs, loop_cuts};
use crate::mesh::Mesh;

/// A box of the source.
pub(super) struct ExactBox<'a> {
    pub cube: Cube,
    /// The triangles on each side, which may reach beyond it.
    pub sides: [Vec<Triangle<'a>>; 6],
    /// For a segment of a limb: each side that is a cut, with the wall that lends it its texels.
    pub cuts: Vec<[Side; 2]>,
    /// What its size is multiplied by, once it is painted.
    pub inflation: DVec3,
}

/// Calls `take` with each box of a mesh, and gives the other triangles, each in the space of the node beside it.
pub(super) fn split<'a, 'p>(
    mesh: &'a Mesh,
    poses: impl Fn() -> &'p Poses,
    mut take: impl FnMut(ExactBox<'a>),
) -> Vec<(usize, Triangle<'a>)> {
    let mut triangles = Vec::new();
    for primitive in &mesh.primitives {
        triangles.extend(primitive.triangles.iter().map(|&vertices| Triangle {
            corners: vertices.map(|vertex| primitive.positions[vertex as usize].as_dvec3()),
            vertices,
            primitive,
        }));
    }
    let carriers: Vec<Carrier> = triangles.iter().map(carrier).collect();
    let space = |joint: Option<usize>| {
        joint.map_or((mesh.node, DAffine3::IDENTITY), |it| (mesh.joints[it].node, mesh.joints[it].mesh_to_joint))
    };

    // For each node, its boxes with loop cuts, and the other triangles that it alone moves.
    let mut by_node: BTreeMap<usize, (Vec<ExactBox>, Vec<Triangle>)> = BTreeMap::new();
    let mut is_taken = vec![false; triangles.len()];
    for loop_cuts::CutBox { cube, sides } in loop_cuts::find(&triangles, |index| !carriers[index].is_rigid) {
        let members = sides.concat();
        let Some(first) = members.first().map(|&index| carriers[index]) else { continue };
        let sides = sides.map(|side| Vec::from_iter(side.iter().map(|&index| triangles[index])));
        let mut found = Vec::new();
        if members.iter().all(|&index| carriers[index] == first) && first.is_rigid {
            if sides.iter().any(|side| side.len() > 2) {
                found.push(placed(&cube, &sides, space(first.joint), &[], 1.0));
            }
        } else if members.iter().any(|&index| !carriers[index].is_rigid)
            && sides.iter().filter(|it| !it.is_empty()).count() > 3
        {
            for mut segment in limbs::segments(&cube, &sides.concat(), mesh, poses()).unwrap_or_default() {
                segment.cube.stand_in = true;
                found.push(placed(&segment.cube, &sides, space(Some(segment.joint)), &segment.cuts, segment.inflation));
            }
        }
        if !found.is_empty() && found.iter().all(Option::is_some) {
            members.iter().for_each(|&index| is_taken[index] = true);
            found.into_iter().flatten().for_each(|found| by_node.entry(found.cube.node).or_default().0.push(found));
        }
    }

    let mut others = Vec::new();
    for index in (0..triangles.len()).filter(|&index| !is_taken[index]) {
        let (node, matrix) = space(carriers[index].joint);
        if carriers[index].is_rigid {
            by_node.entry(node).or_default().1.push(triangles[index].transformed(&matrix));
        } else {
            others.push((node, triangles[index].transformed(&matrix)));
        }
    }
    drop(triangles);
    for (node, (cut_boxes, triangles)) in by_node {
        cut_boxes.into_iter().for_each(&mut take);
        let (found, spare) = boxes::find(node, &triangles);
        others.extend(spare.into_iter().map(|triangle| (node, triangle)));
        for boxes::Found { cube, sides } in found {
            let sides = sides.map(|side| side.iter().flat_map(|it| it.triangles).map(|half| triangles[half]).collect());
            take(ExactBox { cube, sides, cuts: Vec::new(), inflation: DVec3::ONE });
        }
    }
    others
}

/// Takes back flat cubes that animc wrote, of which rounding has left slivers that are not quite rectangles. Each is two
/// triangles, and then two for its back.
pub(super) fn flat_cubes<'a>(triangles: &[(usize, Triangle<'a>)], mut take: impl FnMut(ExactBox<'a>)) {
    let mut last_center = None;
    for &[(node, first), (_, second)] in triangles.as_chunks().0 {
        let [a, b, c] = first.corners;
        let mut cube = cube_around(node, frame_of(b - a, c - b), first.corners.into_iter().chain(second.corners));
        let normal = cube.rotation.inverse() * first.normal();
        let axis = normal.abs().max_position();
        cube.size[axis] = 0.0;
        if last_center.replace(cube.center).is_some_and(|last| last.distance(cube.center) < 1e-4 * cube.size.length()) {
            continue;
        }
        let mut sides: [Vec<Triangle>; 6] = Default::default();
        sides[2 * axis..][..2].fill(vec![first, second]);
        take(ExactBox { cube, sides, cuts: Vec::new(), inflation: DVec3::ONE });
    }
}

/// A box of the mesh's space in a node's, unless that shears it.
fn placed<'a>(
    cube: &Cube,
    sides: &[Vec<Triangle<'a>>; 6],
    (node, matrix): (usize, DAffine3),
    cuts: &[limbs::Cut],
    inflation: f64,
) -> Option<ExactBox<'a>> {
    if !is_square(&(matrix.matrix3 * glam::DMat3::from_quat(cube.rotation))) {
        return None;
    }
    let mut moved = transformed(cube, &matrix);
    moved.node = node;
    let side_of = |direction: DVec3| {
        let direction = moved.rotation.inverse() * matrix.transform_vector3(direction).normalize();
        Side::ALL.into_iter().find(|side| side.normal().dot(direction) > 0.7)
    };
    let mut found =
        ExactBox { cube: moved.clone(), sides: Default::default(), cuts: Vec::new(), inflation: DVec3::ONE };
    for (side, triangles) in Side::ALL.into_iter().zip(sides) {
        let moved = triangles.iter().map(|triangle| triangle.transformed(&matrix));
        found.sides[side_of(cube.rotation * side.normal())? as usize] = moved.collect();
    }
    for cut in cuts {
        let side = side_of(cut.normal)?;
        found.sides[side as usize].clear();
        found.cuts.push([side, side_of(cut.wall)?]);
        found.inflation = DVec3::splat(inflation) - side.normal().abs() * (inflation - 1.0);
    }
    Some(found)
}

//! A box that a skin bends, as one box for each joint along it. They overlap as a mitre does, so no gap opens.

use std::collections::BTreeMap;

use animc_core::{Cube, Face, Side};
use glam::DVec3;

use super::poses::Poses;
use super::triangles::Triangle;
use crate::mesh::Mesh;

/// The share of each vertex's greatest weight that the joint of its segment must have, on average.
const EXPLAINED: f64 = 0.9;
/// How much thicker every other segment is, so that their sides do not z-fight.
const INFLATION: f64 = 1.008;

/// A part of a limb, in the mesh's space.
pub(super) struct Segment {
    pub cube: Cube,
    /// An index into [`Mesh::joints`].
    pub joint: usize,
    /// Its sides that are cuts, and so no sides of the source.
    pub cuts: Vec<Cut>,
    /// What its size across the limb is multiplied by, once it is painted.
    pub inflation: f64,
}

#[derive(Clone, Copy)]
pub(super) struct Cut {
    /// Outward through the cut.
    pub normal: DVec3,
    /// Outward through the wall on the outside of the deepest bend, where the cut comes into view.
    pub wall: DVec3,
}

/// The weight of each joint at one place along the limb.
type Ring = (f64, BTreeMap<usize, f64>);

/// `None` if the joints do not follow each other along one axis of the box.
pub(super) fn segments(cube: &Cube, triangles: &[Triangle], mesh: &Mesh, poses: &Poses) -> Option<Vec<Segment>> {
    let by_axis = (0..3).map(|axis| (rings(cube, axis, triangles), axis));
    let ((rings, explained), axis) = by_axis.max_by(|a, b| a.0.1.total_cmp(&b.0.1))?;
    let along = cube.rotation * DVec3::AXES[axis];
    let half = cube.size[axis] / 2.0;
    // Each joint, with the place along the axis at which it takes over.
    let mut runs = vec![(strongest(&rings.first().filter(|_| explained >= EXPLAINED)?.1)?, -half)];
    for (before, after) in rings.iter().zip(&rings[1..]) {
        let (old, new) = (strongest(&before.1)?, strongest(&after.1)?);
        if old != new {
            let lead = |ring: &Ring| ring.1.get(&old).unwrap_or(&0.0) - ring.1.get(&new).unwrap_or(&0.0);
            let share = lead(before) / (lead(before) - lead(after)).max(1e-9);
            runs.push((new, before.0 + (after.0 - before.0) * share));
        }
    }

    let segment = |index: usize| {
        let joint = runs[index].0;
        let mut ends = [runs[index].1, runs.get(index + 1).map_or(half, |next| next.1)];
        let mut cuts = Vec::new();
        for (end, other, sign) in [(0, index.checked_sub(1), -1.0), (1, Some(index + 1), 1.0)] {
            let Some(&(other, _)) = other.and_then(|other| runs.get(other)) else { continue };
            let section = cube.center + along * ends[end];
            let (overlap, wall) = mitre(cube, section, along * sign, [joint, other], mesh, poses);
            ends[end] = (ends[end] + sign * overlap).clamp(-half, half);
            cuts.push(Cut { normal: along * sign, wall });
        }
        let mut part = cube.clone();
        part.center += along * f64::midpoint(ends[0], ends[1]);
        part.size[axis] = ends[1] - ends[0];
        Segment { cube: part, joint, cuts, inflation: if index % 2 == 1 { INFLATION } else { 1.0 } }
    };
    Some((0..runs.len()).map(segment).filter(|segment| segment.cube.size[axis] > 0.0).collect())
}

fn strongest(weights: &BTreeMap<usize, f64>) -> Option<usize> {
    weights.iter().max_by(|a, b| a.1.total_cmp(b.1)).map(|(&joint, _)| joint)
}

/// The mean weights of the vertices at each place along an axis, and how much of their own weights that explains.
fn rings(cube: &Cube, axis: usize, triangles: &[Triangle]) -> (Vec<Ring>, f64) {
    let along = cube.rotation * DVec3::AXES[axis];
    let mut vertices: Vec<Ring> = Vec::new();
    for triangle in triangles {
        for corner in 0..3 {
            let mut weights = BTreeMap::new();
            for pull in triangle.influences(corner).iter().filter(|pull| pull.weight > 0.0) {
                *weights.entry(pull.joint as usize).or_default() += f64::from(pull.weight);
            }
            vertices.push(((triangle.corners[corner] - cube.center).dot(along), weights));
        }
    }
    vertices.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (mut rings, mut explained) = (Vec::new(), 0.0);
    for ring in vertices.chunk_by(|a, b| b.0 - a.0 < 1e-3 * cube.size[axis]) {
        let mut mean = BTreeMap::new();
        for (&joint, weight) in ring.iter().flat_map(|vertex| &vertex.1) {
            *mean.entry(joint).or_default() += weight / ring.len() as f64;
        }
        for (_, weights) in ring {
            let own = strongest(&mean).and_then(|joint| weights.get(&joint)).unwrap_or(&0.0);
            explained += own / weights.values().copied().fold(1e-9, f64::max);
        }
        rings.push((ring[0].0, mean));
    }
    (rings, explained / vertices.len() as f64)
}

/// How far a segment must reach past a cut to meet the other in the deepest bend, and which wall is outside then.
fn mitre(cube: &Cube, section: DVec3, outward: DVec3, joints: [usize; 2], mesh: &Mesh, poses: &Poses) -> (f64, DVec3) {
    let [own, other] = joints.map(|joint| &mesh.joints[joint]);
    let walls = Side::ALL.map(|side| cube.rotation * (side.normal() * cube.size / 2.0));
    let walls: Vec<DVec3> =
        walls.into_iter().filter(|wall| wall.normalize_or_zero().dot(outward).abs() < 0.5).collect();
    let mut widest = (0.0, walls[0]);
    for pose in &poses.worlds {
        let relative = (pose[own.node] * own.mesh_to_joint).inverse() * pose[other.node] * other.mesh_to_joint;
        let cosine = relative.transform_vector3(outward).normalize().dot(outward).max(0.0);
        for &wall in &walls {
            let opening = (relative.transform_point3(section + wall) - (section + wall)).dot(outward) / (1.0 + cosine);
            if opening > widest.0 {
                widest = (opening, wall);
            }
        }
    }
    (widest.0.min(2.0 * widest.1.length()), widest.1.normalize_or_zero())
}

/// Gives a cut the texels of the wall next to it, folded over their shared edge. Directions are in the cube's space.
pub(super) fn paint_cut(cube: &mut Cube, cut: Side, wall: Side) {
    let Some(face) = cube.faces[wall as usize] else { return };
    let uv_at = |corner: usize| wall.corners().iter().position(|&it| it == corner).map(|at| face.uv[at]);
    let [cut_bit, wall_bit] = [cut, wall].map(|side| 1 << (side as usize / 2));
    let strip = (cube.size[wall as usize / 2] / 2.0 / cube.size[cut as usize / 2]).min(1.0);
    let uv = cut.corners().map(|corner| {
        uv_at(corner).or_else(|| Some(uv_at(corner ^ wall_bit)?.lerp(uv_at(corner ^ wall_bit ^ cut_bit)?, strip)))
    });
    if let [Some(a), Some(b), Some(c), Some(d)] = uv {
        cube.faces[cut as usize] = Some(Face { uv: [a, b, c, d] });
    }
}

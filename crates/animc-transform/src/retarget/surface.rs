//! Where a character's visible shape lies, as a few points for each node.

use animc_core::Asset;
use glam::DVec3;

use crate::mesh::{Mesh, Scene};

/// A node keeps all its points up to so many, so that a few boxes stay exact.
const FEW: usize = 32;

/// The outermost points that each node carries, in its own space.
#[derive(Clone, Debug, Default)]
pub(super) struct Surface {
    pub points: Vec<Vec<DVec3>>,
    /// Whether a node moves anything visible, however little.
    pub is_drawn: Vec<bool>,
}

impl Surface {
    pub fn of(asset: &Asset, scene: &Scene) -> Self {
        let count = asset.rig.nodes.len();
        let mut surface = Self { points: vec![Vec::new(); count], is_drawn: vec![false; count] };
        for mesh in &scene.meshes {
            surface.add_mesh(mesh);
        }
        for &node in &scene.deformers {
            surface.add(node, None);
        }
        if let Some(model) = &asset.model {
            for cube in &model.cubes {
                for corner in cube.corners() {
                    surface.add(cube.node, Some(corner));
                }
            }
            for &node in &model.deformers {
                surface.add(node, None);
            }
        }
        surface.points = surface.points.into_iter().map(outermost).collect();
        surface
    }

    fn add(&mut self, node: usize, point: Option<DVec3>) {
        if node < self.points.len() {
            self.is_drawn[node] = true;
            self.points[node].extend(point.filter(|point| point.is_finite()));
        }
    }

    /// A skinned vertex counts for the joint with the most weight.
    fn add_mesh(&mut self, mesh: &Mesh) {
        for primitive in &mesh.primitives {
            let each = primitive.influences.len() / primitive.positions.len().max(1);
            for (vertex, position) in primitive.positions.iter().enumerate() {
                let mut heaviest = None;
                let mut most = 0.0;
                for influence in &primitive.influences[vertex * each..][..each] {
                    let Some(joint) = mesh.joints.get(influence.joint as usize) else { continue };
                    if influence.weight > 0.0 {
                        self.add(joint.node, None);
                    }
                    if influence.weight > most {
                        most = influence.weight;
                        heaviest = Some(joint);
                    }
                }
                match heaviest {
                    Some(joint) => {
                        self.add(joint.node, Some(joint.mesh_to_joint.transform_point3(position.as_dvec3())))
                    }
                    None => self.add(mesh.node, Some(position.as_dvec3())),
                }
            }
        }
    }
}

/// The support points of a 26-DOP: those that lie farthest towards the faces, edges and corners of a cube.
pub(super) fn outermost(points: Vec<DVec3>) -> Vec<DVec3> {
    if points.len() <= FEW {
        return points;
    }
    let mut kept = Vec::new();
    for code in (0..27).filter(|&code| code != 13) {
        let direction = DVec3::new(f64::from(code % 3), f64::from(code / 3 % 3), f64::from(code / 9)) - 1.0;
        let farthest = points.iter().copied().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)));
        kept.extend(farthest.filter(|point| !kept.contains(point)));
    }
    kept
}

/// The lowest and the highest corner of the box around some points.
pub(super) fn bounds(points: impl IntoIterator<Item = DVec3>) -> Option<[DVec3; 2]> {
    points.into_iter().map(|point| [point; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

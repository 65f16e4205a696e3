//! What a model shows at rest, as points.

use animc_core::{Asset, Clip, Side};
use animc_transform::mesh::bounds;
use glam::{DVec2, DVec3};

/// A small piece of a face.
#[derive(Clone, Copy, Debug)]
pub struct Surfel {
    pub point: DVec3,
    pub normal: DVec3,
    pub area: f64,
    pub colour: [u8; 4],
    pub node: usize,
}

/// Visits the drawn faces in pieces of at most `spacing` across. Transparent texels give none.
pub fn visit(asset: &Asset, spacing: f64, mut visit: impl FnMut(Surfel)) {
    let Some(model) = &asset.model else { return };
    let pose = Clip::default().drawn_pose(&asset.rig, 0.0);
    for cube in &model.cubes {
        let corners = cube.corners().map(|corner| pose[cube.node].transform_point3(corner));
        for (side, face) in Side::ALL.into_iter().zip(cube.faces) {
            let [origin, below, _, beside] = side.corners().map(|corner| corners[corner]);
            let (down, across) = (below - origin, beside - origin);
            let (Some(face), Some(normal)) = (face, down.cross(across).try_normalize()) else { continue };
            let steps = (DVec2::new(across.length(), down.length()) / spacing).ceil().max(DVec2::ONE);
            let area = down.cross(across).length() / steps.element_product();
            for row in 0..steps.y as u32 {
                for column in 0..steps.x as u32 {
                    let at = (DVec2::new(column.into(), row.into()) + 0.5) / steps;
                    let uv = face.uv[0] + (face.uv[3] - face.uv[0]) * at.x + (face.uv[1] - face.uv[0]) * at.y;
                    let colour = model.texture.texel(uv);
                    if colour[3] > 0 {
                        visit(Surfel {
                            point: origin + across * at.x + down * at.y,
                            normal,
                            area,
                            colour,
                            node: cube.node,
                        });
                    }
                }
            }
        }
    }
}

/// The surface in pieces of about a hundredth of the model's size.
pub fn sample(asset: &Asset) -> Vec<Surfel> {
    let pose = Clip::default().drawn_pose(&asset.rig, 0.0);
    let cubes = asset.model.iter().flat_map(|model| &model.cubes);
    let drawn = cubes.filter(|cube| pose[cube.node].matrix3.determinant() != 0.0);
    let [low, high] = bounds(drawn.flat_map(|cube| cube.corners().map(|at| pose[cube.node].transform_point3(at))));
    let mut surfels = Vec::new();
    if low.distance(high).is_normal() {
        visit(asset, low.distance(high) / 100.0, |surfel| surfels.push(surfel));
    }
    surfels
}

/// The middle of the surface, by area.
pub fn centroid<'a>(surfels: impl IntoIterator<Item = &'a Surfel>) -> Option<DVec3> {
    let (mut sum, mut area) = (DVec3::ZERO, 0.0);
    for surfel in surfels {
        sum += surfel.point * surfel.area;
        area += surfel.area;
    }
    (area > 0.0).then(|| sum / area)
}

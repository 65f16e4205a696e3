//! How much of the time each facet can be seen, by depth tests from all around in several poses.

use glam::{DAffine3, UVec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::binding::Facet;
use super::poses::Poses;
use super::raster::{Coverage, Sphere, direction, fill};

const VIEWS: usize = 20;
const PIXELS: u32 = 112;
/// How far behind the depth buffer a point may lie and count as seen, in pixels. A pixel of a slope is this deep.
const BIAS: f32 = 1.2;

/// For each facet, from 0 where it is always covered to 1 where nothing ever covers it.
pub(super) fn exposure(facets: &[Facet], poses: &Poses) -> Vec<f64> {
    let sum = |mut sums: Vec<u8>, more: Vec<u8>| {
        sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += more);
        sums
    };
    let views = (0..VIEWS).into_par_iter().map(|view| {
        // Neighbouring directions get poses that are far apart.
        look(facets, &poses.motions[view * 7 % VIEWS * poses.motions.len() / VIEWS], view)
    });
    let counts = views.reduce_with(sum).unwrap_or_default();
    // An open surface is seen from both sides, and a closed one from only half of the directions.
    counts.iter().map(|&seen| (2.0 * f64::from(seen) / (3 * VIEWS) as f64).min(1.0)).collect()
}

/// For each facet, how many of three points on it are seen.
fn look(facets: &[Facet], motions: &[DAffine3], view: usize) -> Vec<u8> {
    let some = facets.iter().step_by(facets.len().div_ceil(500));
    let mut sphere = Sphere::around(some.map(|facet| motions[facet.node].transform_point3(facet.corners[0])));
    sphere.radius *= 1.1;
    let to_screen = sphere.view(direction(view, VIEWS, 1.0), PIXELS);
    let matrices: Vec<DAffine3> = motions.iter().map(|motion| to_screen * *motion).collect();
    let project = |facet: &Facet| facet.corners.map(|corner| matrices[facet.node].transform_point3(corner).as_vec3());
    let projected: Vec<[Vec3; 3]> = facets.iter().map(project).collect();

    let mut heights = vec![f32::MIN; (PIXELS * PIXELS) as usize];
    for corners in &projected {
        let own = Vec3::from_array(corners.map(|corner| corner.z));
        fill(corners.map(Vec3::xy), UVec2::splat(PIXELS), Coverage::Centres, |pixel, weights| {
            heights[pixel] = heights[pixel].max(own.dot(weights));
        });
    }
    let is_seen = |point: Vec3| {
        let pixel = point.xy().as_uvec2();
        pixel.max_element() >= PIXELS || heights[(pixel.y * PIXELS + pixel.x) as usize] <= point.z + BIAS
    };
    let count = |&[a, b, c]: &[Vec3; 3]| {
        let middle = (a + b + c) / 3.0;
        [a, b, c].into_iter().filter(|corner| is_seen(corner.lerp(middle, 0.4))).count() as u8
    };
    projected.iter().map(count).collect()
}

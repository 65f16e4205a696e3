//! Measures the look: draws the source's skinned meshes and the cubes, unlit, and compares the pictures.
//!
//! Exact boxes are left out of both, or a large one would hide a poor fit. The poses and the views are not those that the cubes were fitted in. Faces show from both sides, as on Bedrock.

use std::collections::HashMap;

use animc_core::{Clip, Model, Rig, Side};
use glam::{DAffine3, DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};
use rayon::prelude::*;

use super::options::{CubeOptions, LookMatch};
use super::poses::{self, Pose};
use super::raster::{Coverage, Sphere, direction, fill};
use super::shading::{CLEAR, Shading, is_translucent_cube};
use super::skin::posed_vertices;
use super::triangles::Triangle;
use crate::mesh::{Mesh, Primitive};

const POSES: usize = 6;
const VIEWS: usize = 18;
const PIXELS: u32 = 176;
/// Colours match if no channel differs by more.
const COLOUR_GAP: u8 = 32;
/// A pixel this far inside the outline should be covered, or there is a hole.
const INSIDE: usize = 2;

/// Some triangles of a primitive.
pub(super) struct Surface<'a> {
    pub mesh: &'a Mesh,
    pub primitive: &'a Primitive,
    pub triangles: Vec<[u32; 3]>,
}

impl<'a> Surface<'a> {
    /// The triangles of a mesh, by their primitive.
    pub fn all_of(mesh: &'a Mesh, triangles: &[Triangle<'a>]) -> Vec<Self> {
        let mut by_primitive: HashMap<*const Primitive, Vec<[u32; 3]>> = HashMap::new();
        triangles
            .iter()
            .for_each(|triangle| by_primitive.entry(triangle.primitive).or_default().push(triangle.vertices));
        let surface = |primitive: &'a Primitive| {
            Some(Self { mesh, primitive, triangles: by_primitive.remove(&std::ptr::from_ref(primitive))? })
        };
        mesh.primitives.iter().filter_map(surface).collect()
    }
}

/// Counts of pixels.
#[derive(Clone, Copy, Default)]
struct Tally {
    either: u32,
    both: u32,
    alike: u32,
    inside: u32,
    holes: u32,
}

struct Picture {
    heights: Vec<f32>,
    /// With an alpha of 0 where nothing is drawn.
    colours: Vec<[u8; 4]>,
}

impl Picture {
    fn new() -> Self {
        let count = (PIXELS * PIXELS) as usize;
        Self { heights: vec![f32::MIN; count], colours: vec![[0; 4]; count] }
    }

    fn draw(&mut self, corners: [Vec3; 3], colour: impl Fn(Vec3) -> [u8; 4]) {
        let heights = Vec3::from_array(corners.map(|corner| corner.z));
        fill(corners.map(Vec3::xy), UVec2::splat(PIXELS), Coverage::Centres, |pixel, weights| {
            let height = heights.dot(weights);
            if height > self.heights[pixel] {
                let colour = colour(weights);
                if colour[3] >= CLEAR {
                    self.heights[pixel] = height;
                    self.colours[pixel] = colour;
                }
            }
        });
    }
}

/// `None` if the meshes show nothing in any picture.
pub(super) fn compare(
    meshes: &[Surface],
    shading: &Shading,
    model: &Model,
    (rig, clips): (&Rig, &[&Clip]),
    options: &CubeOptions,
) -> Option<LookMatch> {
    let plain: Vec<Option<[u8; 3]>> =
        options.cube_colour.iter().flat_map(|it| model.cubes.iter().map(|cube| it(cube, &model.texture))).collect();
    let blends: Vec<bool> =
        model.cubes.iter().map(|cube| cube.stand_in && is_translucent_cube(cube, &model.texture)).collect();
    let poses = poses::spread(rig, clips, POSES, 0.37);
    let mut tallies = Vec::new();
    for (number, pose) in poses.iter().enumerate() {
        let posed: Vec<_> = meshes.iter().map(|it| (it, posed_vertices(it.mesh, it.primitive, pose))).collect();
        let used = posed
            .iter()
            .flat_map(|(it, points)| it.triangles.as_flattened().iter().map(|&vertex| points[vertex as usize]));
        let mut sphere = Sphere::around(used);
        sphere.radius *= 1.1;
        let views = (number..VIEWS).into_par_iter().step_by(poses.len());
        tallies.par_extend(views.map(|view| {
            let to_screen = sphere.view(direction(view, VIEWS, 0.7), PIXELS);
            tally(&draw_meshes(&posed, shading, &to_screen), &draw_cubes(model, &plain, &blends, pose, &to_screen))
        }));
    }
    let sum = |count: fn(&Tally) -> u32| f64::from(tallies.iter().map(count).sum::<u32>());
    let either = Some(sum(|it| it.either)).filter(|&count| count > 0.0)?;
    Some(LookMatch {
        look: options.look.unwrap_or_default(),
        outline: sum(|it| it.both) / either,
        colour: plain.iter().all(Option::is_some).then(|| sum(|it| it.alike) / either),
        holes: sum(|it| it.holes) / sum(|it| it.inside).max(1.0),
    })
}

fn draw_meshes(posed: &[(&Surface, Vec<DVec3>)], shading: &Shading, to_screen: &DAffine3) -> Picture {
    let mut picture = Picture::new();
    for (Surface { primitive, triangles, .. }, points) in posed {
        let points: Vec<Vec3> = points.iter().map(|&point| to_screen.transform_point3(point).as_vec3()).collect();
        for &vertices in triangles {
            let triangle = Triangle { corners: [DVec3::ZERO; 3], vertices, primitive };
            picture
                .draw(vertices.map(|it| points[it as usize]), |weights| shading.colour(&triangle, weights.as_dvec3()));
        }
    }
    picture
}

/// If `plain` has an entry for a cube, the output draws it solid and in one colour. Unless it `blends`, it is cut out.
fn draw_cubes(model: &Model, plain: &[Option<[u8; 3]>], blends: &[bool], pose: &Pose, to_screen: &DAffine3) -> Picture {
    let mut picture = Picture::new();
    for (index, cube) in model.cubes.iter().enumerate().filter(|(_, cube)| cube.stand_in) {
        let matrix = *to_screen * pose[cube.node];
        let corners = cube.corners().map(|corner| matrix.transform_point3(corner).as_vec3());
        let solid = plain.get(index).map(|colour| colour.unwrap_or_default()).map(|[r, g, b]| [r, g, b, u8::MAX]);
        for (side, face) in Side::ALL.into_iter().zip(&cube.faces) {
            let is_twin = side == Side::NegZ && cube.size.z == 0.0;
            let Some(face) = face.filter(|_| !is_twin) else { continue };
            for half in [[0, 1, 2], [0, 2, 3]] {
                let [a, b, c]: [DVec2; 3] = half.map(|corner| face.uv[corner]);
                picture.draw(half.map(|corner| corners[side.corners()[corner]]), |weights| {
                    let weights = weights.as_dvec3();
                    let mut colour =
                        solid.unwrap_or_else(|| model.texture.texel(a + (b - a) * weights.y + (c - a) * weights.z));
                    if !blends[index] {
                        colour[3] = if colour[3] < 128 { 0 } else { u8::MAX };
                    }
                    colour
                });
            }
        }
    }
    picture
}

fn tally(source: &Picture, cubes: &Picture) -> Tally {
    let side = PIXELS as usize;
    let mut tally = Tally::default();
    for (pixel, (wanted, got)) in source.colours.iter().zip(&cubes.colours).enumerate() {
        if wanted[3] == 0 && got[3] == 0 {
            continue;
        }
        let is_shared = wanted[3] > 0 && got[3] > 0;
        tally.either += 1;
        tally.both += u32::from(is_shared);
        tally.alike +=
            u32::from(is_shared && (0..4).all(|channel| wanted[channel].abs_diff(got[channel]) <= COLOUR_GAP));
        let Some(corner) = pixel.checked_sub(INSIDE * (side + 1)) else { continue };
        let is_covered = |row: usize| {
            let pixels = source.colours.get(corner + row * side..=corner + row * side + 2 * INSIDE);
            pixels.is_some_and(|pixels| pixels.iter().all(|colour| colour[3] > 0))
        };
        if (0..=2 * INSIDE).all(is_covered) {
            tally.inside += 1;
            tally.holes += u32::from(!is_shared);
        }
    }
    tally
}

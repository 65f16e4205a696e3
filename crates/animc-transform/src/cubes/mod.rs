//! Turns triangle meshes into cubes and one atlas.
//!
//! 1. Boxes are found and kept exact, with their UVs ([`exact`]).
//! 2. What is left is welded into one skin, and each of its triangles is bound to one node ([`binding`]). The seams
//!    between nodes get fillers ([`seams`]).
//! 3. Cubes are fitted to those facets, in one of two looks ([`surface`], [`blocky`]).
//! 4. Pictures of the cubes are compared with pictures of the meshes ([`measure`]).

mod atlas;
mod binding;
mod blocky;
mod boxes;
mod builder;
mod disjoint_sets;
mod exact;
mod frames;
mod limbs;
mod loop_cuts;
mod measure;
mod options;
mod overlaps;
mod paint;
mod placement;
mod poses;
mod raster;
mod rectangles;
mod regions;
mod seams;
mod shading;
mod skin;
mod surface;
#[cfg(test)]
mod tests;
mod triangles;
mod visibility;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use animc_core::{Asset, Clip, Diagnostic, Model, Result};
use glam::{DAffine3, DVec3};

use self::builder::Builder;
use self::frames::Bounds;
pub use self::options::{CubeColour, CubeOptions, DEFAULT_ATLAS_SIZE, Look, LookMatch, MAX_BUDGET, check_atlas_size};
use self::poses::Poses;
use self::shading::Shading;
pub use self::shading::{is_translucent_cube, texture_size};
use self::skin::Skin;
use crate::mesh::{Mesh, Scene};

const DEFAULT_FACES: usize = 1500;
const DEFAULT_BLOCKY_CUBES: usize = 200;
/// How far apart parallel faces are kept, in metres. A 24-bit depth buffer tells them apart from 25 blocks away.
const FACE_GAP: f64 = 0.001;

/// What [`from_meshes`] made.
#[derive(Debug, Default)]
pub struct Report {
    /// `None` if the meshes show nothing.
    pub model: Option<Model>,
    /// `None` where every cube is an exact box, or no clips were given to measure in.
    pub look: Option<LookMatch>,
    pub warnings: Vec<Diagnostic>,
}

/// The cubes for the meshes of `asset`, whose lengths will be multiplied by `scale` afterwards. They are fitted to all its
/// clips, and measured in the `played` ones. No fault of a mesh or an image is more than a warning.
///
/// # Errors
/// If there are more boxes than a model may have.
pub fn from_meshes(
    scene: &Scene,
    asset: &Asset,
    options: &CubeOptions,
    scale: f64,
    played: Option<&[&Clip]>,
) -> Result<Report> {
    let mut warnings = Vec::new();
    let meshes = sound_meshes(scene, asset, &mut warnings);
    let shading = Shading::new(scene);
    let mut builder = Builder::new(&shading);
    let poses = OnceCell::new();
    let poses = || poses.get_or_init(|| Poses::of(asset));
    let (mut others, mut fitted) = (Vec::new(), Vec::new());
    for &mesh in &meshes {
        let mut triangles = Vec::new();
        let mut spare = exact::split(mesh, poses, |found| {
            triangles.extend(found.sides.iter().flatten().filter(|_| found.cube.stand_in).copied());
            builder.add_box(found);
        });
        if scene.fitted.contains(&mesh.node) {
            exact::flat_cubes(&std::mem::take(&mut spare), |found| builder.add_box(found));
        }
        triangles.extend(spare.iter().map(|(_, triangle)| *triangle));
        fitted.extend(measure::Surface::all_of(mesh, &triangles));
        others.extend(spare.into_iter().map(|(node, triangle)| (mesh, node, triangle)));
        builder.check_limits()?;
    }
    // A node that rests at a size which cannot be undone is refused by the writers, with its name.
    others.retain(|&(_, node, _)| poses().rest[node].inverse().is_finite());

    let skin = (!others.is_empty()).then(|| Skin::new(others, &poses().rest));
    let skin = skin.filter(|skin| !skin.triangles.is_empty() && skin.size.is_normal());
    let atlas_size = options.atlas_size.or(skin.is_some().then_some(DEFAULT_ATLAS_SIZE));
    builder.close_boxes(atlas_size, skin.is_some());
    if let Some(skin) = &skin {
        skin.triangles.iter().for_each(|triangle| shading.load(triangle));
        let mut facets = binding::bind(skin, poses());
        seams::fill(&mut facets, skin, poses());
        let limits = (budget(options, &builder, &mut warnings), (FACE_GAP / scale).min(5e-4 * skin.size));
        match options.look.unwrap_or_default() {
            Look::Surface => {
                let flat = surface::cubes(skin, &facets, poses(), &shading, limits, |sizes| builder.has_room(sizes));
                flat.into_iter().for_each(|(cube, picture)| builder.add_flat(cube, picture));
            }
            Look::Blocky => {
                let solid = blocky::cubes(skin, &facets, &poses().rest, &shading, limits, scale, options.upright);
                solid.into_iter().for_each(|(cube, pictures)| builder.add_solid(cube, pictures));
            }
        }
        builder.check_limits()?;
    }
    drop(skin);

    let mut model = builder.finish(&mut warnings);
    let mut look = None;
    if let Some(played) = played.filter(|_| model.cubes.iter().any(|cube| cube.stand_in)) {
        look = measure::compare(&fitted, &shading, &model, (&asset.rig, played), options);
        warnings.extend(look.and_then(|look| poor_match(&look, options)));
    }
    warnings.extend(shading.failures());
    model.cubes.iter_mut().for_each(|cube| cube.stand_in |= scene.fitted.contains(&cube.node));
    let carriers: BTreeSet<usize> = model.cubes.iter().map(|cube| cube.node).collect();
    let movers = meshes.iter().flat_map(|mesh| triangles::weighted_nodes(mesh));
    model.deformers = movers.filter(|node| !carriers.contains(node)).chain(scene.deformers.iter().copied()).collect();
    Ok(Report { model: (!model.cubes.is_empty()).then_some(model), look, warnings })
}

/// The least and the greatest corner of the box around what an asset shows at rest; or else around what it hides, or its nodes.
pub fn rest_bounds(scene: &Scene, asset: &Asset) -> Option<[DVec3; 2]> {
    let meshes = sound_meshes(scene, asset, &mut Vec::new());
    let drawn = |pose: &[DAffine3]| {
        let primitives = meshes.iter().flat_map(|mesh| mesh.primitives.iter().map(move |primitive| (mesh, primitive)));
        let vertices = primitives.flat_map(|(mesh, primitive)| skin::posed_vertices(mesh, primitive, pose));
        let cubes = asset.model.iter().flat_map(|model| &model.cubes);
        let corners = cubes.flat_map(|cube| cube.corners().map(|corner| pose[cube.node].transform_point3(corner)));
        Bounds::of(vertices.chain(corners).filter(|point| point.is_finite()))
    };
    let whole = poses::shown_rest(asset);
    let mut visible = Clip::default().drawn_pose(&asset.rig, 0.0);
    for (visible, whole) in visible.iter_mut().zip(&whole) {
        if visible.matrix3.determinant().abs() < 1e-3 * whole.matrix3.determinant().abs() {
            *visible = DAffine3::NAN;
        }
    }
    let nodes = || Bounds::of(whole.iter().map(|world| world.translation));
    let found = [&visible, &whole].into_iter().map(|pose| drawn(pose)).chain(std::iter::once_with(nodes));
    found.map(|bounds| [bounds.min, bounds.max]).find(|[low, high]| low.is_finite() && high.is_finite())
}

fn sound_meshes<'a>(scene: &'a Scene, asset: &Asset, warnings: &mut Vec<Diagnostic>) -> Vec<&'a Mesh> {
    let mut meshes = Vec::new();
    for mesh in &scene.meshes {
        match triangles::check(mesh, scene, asset.rig.nodes.len()) {
            Ok(()) => meshes.push(mesh),
            Err(fault) => {
                let message = format!("the mesh of node {:?} is left out: {fault}", asset.rig.label(mesh.node));
                warnings
                    .push(Diagnostic::new(message).with_code("structure").with_cure("mend the mesh, and export again"));
            }
        }
    }
    meshes
}

/// How many cubes may be fitted beside the exact boxes.
fn budget(options: &CubeOptions, boxes: &Builder, warnings: &mut Vec<Diagnostic>) -> usize {
    let (whole, spent) = match (options.max_cubes, options.look.unwrap_or_default()) {
        (Some(cubes), _) => (cubes, boxes.cube_count()),
        (None, Look::Surface) => (DEFAULT_FACES, boxes.face_count()),
        (None, Look::Blocky) => (DEFAULT_BLOCKY_CUBES, boxes.cube_count()),
    };
    let least = whole.div_ceil(4);
    if spent + least > whole && options.max_cubes.is_some() {
        let message =
            format!("the {spent} boxes of the source all stay, so the model may have more than {whole} cubes");
        warnings.push(Diagnostic::new(message).with_code("look").with_cure("give a larger --max-cubes"));
    }
    whole.saturating_sub(spent).max(least)
}

fn poor_match(found: &LookMatch, options: &CubeOptions) -> Option<Diagnostic> {
    let (outline, colour) = if found.look == Look::Surface { (0.88, 0.75) } else { (0.68, 0.5) };
    let help = if found.outline < outline || found.holes > 0.01 {
        "give a larger --max-cubes; a part that stretches or bends far needs more bones, since cubes are rigid"
    } else if found.colour? >= colour {
        return None;
    } else if options.cube_colour.is_some() {
        "a block has one colour: --parts items keeps the texture"
    } else if found.look == Look::Blocky {
        "--look surface keeps finer detail"
    } else {
        "give a larger --atlas-size or --max-cubes"
    };
    Some(Diagnostic::new(format!("the cubes are a poor likeness: the {found}")).with_code("look").with_cure(help))
}

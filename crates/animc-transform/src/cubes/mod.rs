//! Turns triangle meshes into boxes and one atlas.
//!
//! Triangles are sorted by the node that moves them, paired into rectangles and assembled into boxes. What is left
//! gets fitted stand-ins.

mod atlas;
mod boxes;
mod fit;
mod paint;
mod rectangles;
mod shading;
#[cfg(test)]
mod tests;
mod triangles;

use std::collections::BTreeSet;

use animc_core::limits::{MAX_CUBES, MAX_MAGNITUDE};
use animc_core::{Cube, Diagnostic, Model, Rig, Side};
use glam::{DMat3, DVec2, DVec3, UVec2};
pub use shading::texture_size;

use self::atlas::Atlas;
use self::paint::{Canvas, Layout, picture_size};
use self::shading::Shading;
use self::triangles::Triangle;
use crate::mesh::Scene;

/// Twice Minecraft's own, so that a face keeps its eyes.
const STAND_IN_TEXELS_PER_METRE: f64 = 32.0;
const MAX_STAND_IN_TEXELS: f64 = 32.0;
/// Past this many texels, each further side is drawn in one colour.
const MAX_DRAWN_TEXELS: usize = 16 << 20;

/// The boxes of a scene, or `None` if it shows nothing. No fault of a mesh or an image is more than a warning.
pub fn from_meshes(scene: &Scene, rig: &Rig, warnings: &mut Vec<Diagnostic>) -> Option<Model> {
    let shading = Shading::new(scene);
    let mut builder = Builder { shading: &shading, cubes: Vec::new(), atlas: Atlas::default(), overflowed: false };
    let (mut movers, mut fitted) = (BTreeSet::new(), Vec::new());
    let rest = rig.rest_world();
    for mesh in &scene.meshes {
        if let Err(fault) = triangles::check(mesh, scene, rig.nodes.len()) {
            let message = format!("the mesh of node {:?} is left out: {fault}", rig.label(mesh.node));
            warnings.push(Diagnostic::new(message).with_code("structure").with_cure("mend the mesh, and export again"));
            continue;
        }
        let mut has_stand_ins = false;
        for (node, part) in triangles::split(mesh, &mut movers) {
            let (found, mut others) = boxes::find(node, &part.rigid);
            found.into_iter().for_each(|found| builder.add_box(found, &part.rigid));
            others.extend(part.bending);
            for (cube, triangles) in fit::stand_ins(node, others) {
                builder.add_stand_in(cube, &triangles, rest[node].matrix3);
                has_stand_ins = true;
            }
        }
        fitted.extend(has_stand_ins.then(|| format!("{:?}", rig.label(mesh.node))));
    }
    let Builder { mut cubes, atlas, overflowed, .. } = builder;
    let coarsened = atlas.drawn > MAX_DRAWN_TEXELS;
    let (texture, shrink) = atlas.finish(&mut cubes, &shading);
    warnings.extend(shading.failures());
    let notes = [
        (
            !fitted.is_empty(),
            "stand-in",
            format!("meshes that are not boxes get fitted stand-in boxes: {}", fitted.join(", ")),
            "model them from boxes, each moved by one bone, to keep their shape",
        ),
        (
            overflowed,
            "limit",
            format!("boxes past the first {MAX_CUBES} or beyond {MAX_MAGNITUDE:e} m are left out"),
            "use a simpler model",
        ),
        (
            coarsened || shrink > 1,
            "limit",
            "the textures do not fit into one atlas, and lose detail".into(),
            "use smaller images",
        ),
    ];
    for (_, code, message, help) in notes.into_iter().filter(|note| note.0) {
        warnings.push(Diagnostic::new(message).with_code(code).with_cure(help));
    }
    cubes.iter().for_each(|cube| _ = movers.remove(&cube.node));
    cubes.iter_mut().for_each(|cube| cube.stand_in |= scene.fitted.contains(&cube.node));
    movers.extend(&scene.deformers);
    let mut model = Model::new(cubes, texture);
    model.deformers = movers;
    (!model.cubes.is_empty()).then_some(model)
}

struct Builder<'a> {
    shading: &'a Shading<'a>,
    cubes: Vec<Cube>,
    atlas: Atlas,
    overflowed: bool,
}

impl Builder<'_> {
    /// The cube's index, if it is within the limits.
    fn admit(&mut self, cube: &Cube) -> Option<usize> {
        let fits = self.cubes.len() < MAX_CUBES && cube.center.length() + cube.size.length() <= MAX_MAGNITUDE;
        self.overflowed |= !fits;
        self.cubes.extend(fits.then(|| cube.clone()));
        fits.then(|| self.cubes.len() - 1)
    }

    fn add_box(&mut self, found: boxes::Found, triangles: &[Triangle]) {
        let Some(index) = self.admit(&found.cube) else { return };
        let is_flat = found.cube.size.min_element() == 0.0;
        let halves = |side: usize| found.sides[side].map(|rectangle| rectangle.triangles.map(|half| triangles[half]));
        for (number, side) in Side::ALL.into_iter().enumerate() {
            let behind =
                || halves(number ^ 1).filter(|halves| is_flat && self.shading.material(&halves[0]).double_sided);
            let Some((halves, canvas)) = halves(number).or_else(behind).zip(Canvas::new(&found.cube, side)) else {
                continue;
            };
            match canvas.layout(&halves, self.shading) {
                Layout::Direct(material, face) => self.atlas.use_image((index, number), material, face),
                Layout::Redrawn(size) => self.draw((index, number), &canvas, &halves, size),
            }
        }
    }

    fn add_stand_in(&mut self, cube: Cube, triangles: &[Triangle], to_world: DMat3) {
        let Some(index) = self.admit(&cube) else { return };
        for (number, side) in Side::ALL.into_iter().enumerate() {
            let Some(canvas) = Canvas::new(&cube, side) else { continue };
            // A node that rests at a scale of 0 is shown later, most likely at 1.
            let metres =
                |edge: DVec3| Some((to_world * edge).length()).filter(|&length| length > 0.0).unwrap_or(edge.length());
            let texels = DVec2::from_array(canvas.edges().map(metres)) * STAND_IN_TEXELS_PER_METRE;
            let size = picture_size(texels * (MAX_STAND_IN_TEXELS / texels.max_element()).min(1.0));
            self.draw((index, number), &canvas, triangles, size);
        }
    }

    fn draw(&mut self, slot: atlas::Slot, canvas: &Canvas, triangles: &[Triangle], size: UVec2) {
        let size = if self.atlas.drawn > MAX_DRAWN_TEXELS { UVec2::ONE } else { size };
        self.atlas.use_picture(slot, canvas.draw(triangles, size, self.shading));
    }
}

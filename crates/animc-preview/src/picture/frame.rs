//! Renders one frame: a z-buffer at twice the size, with the shadow, opaque faces, translucent faces and markers in turn.

use animc_core::measure::axis_lengths;
use animc_core::{Clip, Role};
use glam::{DAffine3, DMat3, DVec2, DVec3, Vec3};

use super::canvas::Canvas;
use super::raster::{Camera, Projected, draw_ground, fill_quad, outlined_stroke};
use crate::framing::{Framing, HALF_VIEW, SCREEN_ASPECT};
use crate::scene::{Quad, Segment};
use crate::{Scene, Subject, View, Zone, style};

/// By what share of its distance a surface yields to one that lies in the same place.
const DEPTH_BIAS: f64 = 2e-4;

/// A subject, with what it is drawn from.
struct Drawable<'a> {
    subject: &'a Subject,
    quads: Vec<Quad>,
    links: Vec<Segment>,
}

pub struct Painter<'a> {
    scene: &'a Scene,
    view: View,
    figure: Drawable<'a>,
    other: Option<Drawable<'a>>,
}

/// A picture in the making, at twice its size.
struct RenderTarget {
    canvas: Canvas,
    camera: Camera,
    inverse_depth: Vec<f64>,
}

impl<'a> Painter<'a> {
    pub fn new(scene: &'a Scene, view: View) -> Self {
        let figure = |subject: &'a Subject| Drawable { subject, quads: subject.quads(), links: subject.links() };
        Self {
            scene,
            view,
            figure: figure(&scene.subject),
            other: scene.against.as_ref().filter(|against| against.is_same_rig).map(|against| figure(&against.subject)),
        }
    }

    /// `clip`, which is number `index`, at `time` on its own clock.
    pub fn paint(
        &self,
        index: usize,
        clip: &Clip,
        time: f64,
        framing: &Framing,
        [width, height]: [usize; 2],
    ) -> Canvas {
        let pose = clip.drawn_pose(&self.scene.subject.asset.rig, time);
        let (focus, distance) = (framing.focus(&pose), framing.distance(self.view, width as f64 / height as f64));
        let mut canvas = Canvas::new(width * 2, height * 2, style::SKY);
        // The game's whole screen is shown, with bars where the frame has another shape.
        let screen_height = (width as f64 / SCREEN_ASPECT).min(height as f64);
        let (view, half_view) = match framing.first_person {
            Some(half_view) => (View::FIRST_PERSON, half_view * height as f64 / screen_height),
            None => (self.view, HALF_VIEW),
        };
        let camera = Camera::new(focus, view.axes(), distance, half_view, &canvas);
        draw_ground(&mut canvas, &camera, focus, (framing.radius() * 2.2).max(1.2));
        let mut target = RenderTarget { inverse_depth: vec![0.0; canvas.pixels.len()], canvas, camera };
        target.shadow(&self.figure, &pose);
        target.model(&self.figure, &pose);
        let thickness = (height as f64 / 55.0).clamp(2.0, 9.0);
        if self.figure.quads.is_empty() {
            target.skeleton(&self.figure, &pose, thickness, None);
        }
        if let Some((other, against)) = self.other.as_ref().zip(self.scene.against.as_ref()) {
            let asset = &other.subject.asset;
            match against.comparison_of(index) {
                Some(pairing) => {
                    let pose = asset.clips[pairing.partner].drawn_pose(&asset.rig, time + pairing.shift);
                    target.overlay(other, &pose, thickness);
                }
                None if clip.tracks.is_empty() => target.overlay(other, &clip.drawn_pose(&asset.rig, time), thickness),
                None => {}
            }
        }
        if self.scene.markers {
            let is_on = |zone: &&Zone| zone.spans_in(clip).iter().any(|span| span.contains(&(time - clip.start)));
            target.zones(self.scene.subject.zones.iter().filter(is_on), &pose);
            target.points(&self.scene.subject, &pose, thickness);
        }
        let mut canvas = target.canvas.halved();
        if framing.first_person.is_some() {
            crop_to_screen(&mut canvas, screen_height);
        }
        canvas
    }
}

fn crop_to_screen(canvas: &mut Canvas, screen_height: f64) {
    let (width, height) = (canvas.width, canvas.height);
    let side = ((width as f64 - screen_height * SCREEN_ASPECT) / 2.0) as usize;
    let top = ((height as f64 - screen_height) / 2.0) as usize;
    canvas.fill([0, 0], [width, top], style::PAPER);
    canvas.fill([0, height - top], [width, top], style::PAPER);
    canvas.fill([0, 0], [side, height], style::PAPER);
    canvas.fill([width - side, 0], [side, height], style::PAPER);
}

fn is_shown(world: &DAffine3) -> bool {
    world.matrix3 != DMat3::ZERO
}

/// About how many pixels lie between a point of a quad and its nearest edge.
fn to_edge(corners: &[Projected; 4], weights: [f64; 4]) -> f64 {
    let pixels = |share: f64, corner: usize| share.min(1.0 - share) * corners[0].at.distance(corners[corner].at);
    pixels(weights[1] + weights[2], 1).min(pixels(weights[2] + weights[3], 3))
}

fn on_ground(point: DVec3) -> DVec3 {
    let [x, z] = style::SHADOW_SLANT.map(|slant| slant * point.y.max(0.0));
    DVec3::new(point.x + x, 0.0, point.z + z)
}

impl Drawable<'_> {
    /// Each quad with its corners in the world.
    fn posed<'a>(&'a self, pose: &'a [DAffine3]) -> impl Iterator<Item = (&'a Quad, [DVec3; 4])> {
        self.quads.iter().map(|quad| (quad, quad.corners.map(|corner| pose[quad.node].transform_point3(corner))))
    }

    fn bones<'a>(&'a self, pose: &'a [DAffine3]) -> impl Iterator<Item = (&'a Segment, [DVec3; 2])> {
        let shown = self.links.iter().filter(|link| is_shown(&pose[link.to]));
        shown.map(|link| (link, [link.from, link.to].map(|node| pose[node].translation)))
    }

    fn texel(&self, quad: &Quad, weights: [f64; 4]) -> (Vec3, f32) {
        let uv: DVec2 = quad.uv.iter().zip(weights).map(|(&uv, weight)| uv * weight).sum();
        // Pulled in a little, so that the very edge does not take the next texel.
        let uv = uv.lerp(quad.uv[0].midpoint(quad.uv[2]), 1e-6);
        let texel = self.subject.asset.model.as_ref().map_or([0; 4], |model| model.texture.texel(uv)).map(f32::from);
        (Vec3::from_slice(&texel), texel[3] / 255.0)
    }
}

impl RenderTarget {
    fn shadow(&mut self, figure: &Drawable, pose: &[DAffine3]) {
        let mut shaded = vec![false; self.inverse_depth.len()];
        for (quad, corners) in figure.posed(pose) {
            let Some(corners) = self.camera.project_all(corners.map(on_ground)) else { continue };
            fill_quad(&mut self.canvas, corners, |_, index, _, weights| {
                shaded[index] = shaded[index] || figure.texel(quad, weights).1 > 0.5
            });
        }
        for (index, _) in shaded.iter().enumerate().filter(|(_, shaded)| **shaded) {
            self.canvas.blend(index, style::INK, style::SHADOW);
        }
        for (_, ends) in figure.bones(pose).filter(|_| figure.quads.is_empty()) {
            let Some(ends) = self.camera.project_all(ends.map(on_ground)) else { continue };
            self.canvas.stroke(ends.map(|end| end.at), [2.5; 2], style::GRID, |_, _, _| 1.0);
        }
    }

    fn model(&mut self, figure: &Drawable, pose: &[DAffine3]) {
        let is_outlined = figure.subject.is_outlined();
        for translucent in [false, true] {
            for (quad, world) in figure.posed(pose) {
                let Some(corners) = self.camera.project_all(world) else { continue };
                let (normal, to_eye) =
                    ((world[1] - world[0]).cross(world[2] - world[1]).normalize_or_zero(), self.camera.eye - world[0]);
                let light = style::brightness(normal * normal.dot(to_eye).signum());
                let matrix = pose[quad.node].matrix3;
                let is_back = (normal.dot(to_eye) < 0.0) != (matrix.determinant() < 0.0);
                fill_quad(&mut self.canvas, corners, |canvas, index, inverse_depth, weights| {
                    // The later of two faces in one place loses, and so does the back of a flat box.
                    let inverse_depth = inverse_depth * if is_back { 1.0 - DEPTH_BIAS } else { 1.0 };
                    if inverse_depth > self.inverse_depth[index] * (1.0 + 1e-7) {
                        let (colour, opacity) = figure.texel(quad, weights);
                        if (opacity < 0.98) == translucent {
                            let is_inked =
                                is_outlined && colour.min_element() > style::PALE && to_edge(&corners, weights) < 1.5;
                            let ink = if is_inked { style::PALE_EDGE } else { 0.0 };
                            canvas.blend(index, (colour * light).lerp(style::INK, ink), opacity);
                            self.inverse_depth[index] =
                                if translucent { self.inverse_depth[index] } else { inverse_depth };
                        }
                    }
                });
            }
        }
    }

    fn skeleton(&mut self, figure: &Drawable, pose: &[DAffine3], thickness: f64, colour: Option<Vec3>) {
        let mut bones: Vec<(&Segment, [Projected; 2])> =
            figure.bones(pose).filter_map(|(link, ends)| Some((link, self.camera.project_all(ends)?))).collect();
        bones.sort_by(|(_, a), (_, b)| {
            (a[0].inverse_depth + a[1].inverse_depth).total_cmp(&(b[0].inverse_depth + b[1].inverse_depth))
        });
        for (link, ends) in bones {
            let colour = colour.unwrap_or(style::LIMBS[link.limb as usize]);
            outlined_stroke(&mut self.canvas, ends.map(|end| end.at), [thickness, thickness * 0.45], colour);
        }
        let loose = pose.iter().filter(|world| figure.links.is_empty() && is_shown(world));
        for joint in loose.filter_map(|world| self.camera.project(world.translation)) {
            outlined_stroke(&mut self.canvas, [joint.at; 2], [thickness; 2], colour.unwrap_or(style::LIMBS[0]));
        }
    }

    /// The edges of the other's boxes, filled where they stand out of the model.
    fn overlay(&mut self, figure: &Drawable, pose: &[DAffine3], thickness: f64) {
        if figure.quads.is_empty() {
            return self.skeleton(figure, pose, thickness * 0.45, Some(style::OTHER));
        }
        let quads = Vec::from_iter(figure.posed(pose).filter_map(|(_, corners)| self.camera.project_all(corners)));
        let mut outside = vec![false; self.inverse_depth.len()];
        for &corners in &quads {
            fill_quad(&mut self.canvas, corners, |canvas, index, inverse_depth, _| {
                if inverse_depth * (1.0 - 5.0 * DEPTH_BIAS) > self.inverse_depth[index] {
                    canvas.blend(index, style::OTHER, if outside[index] { 0.0 } else { 0.25 });
                    (outside[index], self.inverse_depth[index]) = (true, inverse_depth);
                }
            });
        }
        let opacity = if figure.subject.is_outlined() { 1.0 } else { style::DENSE_EDGE };
        for [from, to] in quads.iter().flat_map(|corners| (0..4).map(|edge| [corners[edge], corners[(edge + 1) % 4]])) {
            self.canvas.stroke([from.at, to.at], [1.1; 2], style::OTHER, |index, along, _| {
                let inverse_depth = from.inverse_depth + (to.inverse_depth - from.inverse_depth) * along;
                opacity * f32::from(inverse_depth * (1.0 + 15.0 * DEPTH_BIAS) >= self.inverse_depth[index])
            });
        }
    }

    fn zones<'a>(&mut self, zones: impl Iterator<Item = &'a Zone>, pose: &[DAffine3]) {
        for zone in zones.filter(|zone| is_shown(&pose[zone.node])) {
            let world = &pose[zone.node];
            let Some(ends) = self.camera.project_all(zone.ends.map(|end| world.transform_point3(end))) else {
                continue;
            };
            let radii = ends.map(|end| self.camera.pixels(zone.radius * axis_lengths(world).max_element(), end));
            let colour = style::ZONES[usize::from(zone.strikes)];
            let opacity = |_, _, inside: f64| if inside < 2.5 { 0.9 } else { 0.16 };
            self.canvas.stroke(ends.map(|end| end.at), radii, colour, opacity);
        }
    }

    /// Locators and targets.
    fn points(&mut self, subject: &Subject, pose: &[DAffine3], thickness: f64) {
        let nodes = subject.asset.rig.nodes.iter().zip(pose);
        let locators = nodes.filter(|(node, world)| node.role == Role::Locator && is_shown(world));
        for locator in locators.filter_map(|(_, world)| self.camera.project(world.translation)) {
            outlined_stroke(&mut self.canvas, [locator.at; 2], [thickness * 0.8; 2], style::LOCATOR);
        }
        for target in &subject.targets {
            let bone = target.node.map_or(target.point, |node| pose[node].translation);
            let Some([point, bone]) = self.camera.project_all([target.point, bone]) else { continue };
            self.canvas.stroke([point.at, bone.at], [1.2; 2], style::TARGET, |_, _, _| 0.6);
            self.canvas.stroke([point.at; 2], [thickness * 2.0; 2], style::TARGET, |_, _, inside| {
                f32::from(inside < 3.0 || inside > thickness * 1.4)
            });
        }
    }
}

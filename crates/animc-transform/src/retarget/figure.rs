//! A rig with all the evidence about it: its rest pose, its surface, its names, and which nodes move.

use animc_core::{Asset, Clip, Curve, Interpolation, KeyValue, Rig, Role, Tracks, Transform, angle_between};
use glam::{DAffine3, DMat3, DVec3};

use super::labels::{Label, labels};
use super::surface::{Surface, bounds, outermost};

/// Less than this, in radians or as a share of a length, is the noise of a 32-bit float.
const NOISE: f64 = 1e-5;

pub(super) struct Figure<'a> {
    pub rig: &'a Rig,
    pub clips: &'a [Clip],
    /// The world matrix of each node.
    pub rest: Vec<DAffine3>,
    /// The same without the sizes of scales: a rotation, or a mirrored one.
    pub axes: Vec<DMat3>,
    pub children: Vec<Vec<usize>>,
    pub depths: Vec<usize>,
    pub labels: Vec<Label>,
    /// The bones; in a rig without any, the objects.
    pub is_joint: Vec<bool>,
    /// Whether some clip takes the node itself out of its rest pose.
    pub moves: Vec<bool>,
    /// In the world, at rest. A joint also has the points of the still objects that it carries.
    pub surface: Vec<Vec<DVec3>>,
    pub is_drawn: Vec<bool>,
    /// Whether the node or one below it is drawn. If nothing is known to be, all are.
    pub deforms: Vec<bool>,
}

impl<'a> Figure<'a> {
    pub fn new(asset: &'a Asset, shape: &Surface) -> Self {
        let rig = &asset.rig;
        let rest = rig.local_to_world(|node| shown(rig.nodes[node].rest, DVec3::ONE).to_affine());
        let mut depths: Vec<usize> = Vec::new();
        let mut axes: Vec<DMat3> = Vec::new();
        for node in &rig.nodes {
            let own = DMat3::from_quat(node.rest.rotation) * mirror_of(&node.rest);
            axes.push(node.parent.map_or(own, |parent| axes[parent] * own));
            depths.push(node.parent.map_or(0, |parent| depths[parent] + 1));
        }
        let has_bones = rig.nodes.iter().filter(|node| node.role == Role::Bone).count() > 1;
        let is_joint = |role: Role| role == Role::Bone || role == Role::Object && !has_bones;
        let mut figure = Self {
            rig,
            clips: &asset.clips,
            children: rig.children(),
            labels: labels(rig, &depths),
            depths,
            axes,
            is_joint: rig.nodes.iter().map(|node| is_joint(node.role)).collect(),
            moves: vec![false; rest.len()],
            surface: vec![Vec::new(); rest.len()],
            is_drawn: shape.is_drawn.clone(),
            deforms: Vec::new(),
            rest,
        };
        for (&node, tracks) in asset.clips.iter().flat_map(|clip| &clip.tracks) {
            figure.moves[node] = figure.moves[node] || leaves_rest(tracks, &rig.nodes[node].rest);
        }
        for node in (0..figure.len()).filter(|&node| figure.children[node].is_empty() && !shape.is_drawn[node]) {
            // FBX and BVH mark the tail of a last bone with one more.
            figure.is_joint[node] &= !figure.labels[node].has_any("end nub");
        }
        figure.gather_surface(shape);
        figure
    }

    fn gather_surface(&mut self, shape: &Surface) {
        if !self.is_drawn.contains(&true) {
            // Rigify says by its names which bones deform.
            self.is_drawn = self.labels.iter().map(|label| label.has_any("def")).collect();
        }
        let is_known = self.is_drawn.contains(&true);
        self.deforms = vec![!is_known; self.len()];
        for node in (0..self.len()).rev() {
            let mut points = std::mem::take(&mut self.surface[node]);
            points.extend(shape.points[node].iter().map(|&point| self.rest[node].transform_point3(point)));
            self.surface[node] = outermost(points);
            self.deforms[node] |= self.is_drawn[node];
            let Some(parent) = self.rig.nodes[node].parent else { continue };
            self.deforms[parent] |= self.deforms[node];
            if !self.is_joint[node] && !self.moves[node] && !self.is_grip(node) {
                self.is_drawn[parent] |= self.is_drawn[node];
                let points = self.surface[node].clone();
                self.surface[parent].extend(points);
            }
        }
    }

    pub fn len(&self) -> usize {
        self.rest.len()
    }

    pub fn position(&self, node: usize) -> DVec3 {
        self.rest[node].translation
    }

    pub fn parent(&self, node: usize) -> Option<usize> {
        self.rig.nodes[node].parent
    }

    pub fn is_grip(&self, node: usize) -> bool {
        self.labels[node].anatomy == super::labels::Anatomy::Grip
    }

    /// Whether `node` is `above` or lies below it.
    pub fn is_under(&self, node: usize, above: usize) -> bool {
        let steps = self.depths[node].checked_sub(self.depths[above]);
        steps.and_then(|steps| self.rig.lineage(node).nth(steps)) == Some(above)
    }

    pub fn common_ancestor(&self, nodes: &[usize]) -> Option<usize> {
        self.rig.lineage(*nodes.first()?).find(|&above| nodes.iter().all(|&node| self.is_under(node, above)))
    }

    /// The nodes below `above`, or from the root, down to `node`.
    pub fn path(&self, above: Option<usize>, node: usize) -> Vec<usize> {
        let mut path: Vec<usize> = self.rig.lineage(node).take_while(|&link| Some(link) != above).collect();
        path.reverse();
        path
    }

    /// The nearest `limit` nodes below `node`, breadth first.
    pub fn descendants(&self, node: usize, limit: usize) -> Vec<usize> {
        let mut found = vec![node];
        let mut next = 0;
        while next < found.len() && found.len() <= limit {
            found.extend(self.children[found[next]].iter().take(limit + 1 - found.len()));
            next += 1;
        }
        found.split_off(1)
    }

    /// The middle of the box around a node's surface.
    pub fn surface_centre(&self, node: usize) -> Option<DVec3> {
        bounds(self.surface[node].iter().copied()).map(|[low, high]| low.midpoint(high))
    }

    /// The diagonal of the box around the joints that deform and their surface.
    pub fn size(&self) -> f64 {
        let joints = (0..self.len()).filter(|&node| self.is_joint[node] && self.deforms[node]);
        let points = joints.flat_map(|node| self.surface[node].iter().copied().chain([self.position(node)]));
        bounds(points).map_or(0.0, |[low, high]| low.distance(high))
    }
}

/// A node that is hidden by a scale of 0 still has a place and a direction.
pub(super) fn shown(local: Transform, fallback: DVec3) -> Transform {
    let is_flat = |scale: DVec3| scale.abs().cmplt(DVec3::splat(1e-7));
    let fallback = DVec3::select(is_flat(fallback), DVec3::ONE, fallback);
    Transform { scale: DVec3::select(is_flat(local.scale), fallback, local.scale), ..local }
}

/// The signs of a scale.
pub(super) fn mirror_of(rest: &Transform) -> DMat3 {
    DMat3::from_diagonal(shown(*rest, DVec3::ONE).scale.signum())
}

pub(super) fn leaves_rest(tracks: &Tracks, rest: &Transform) -> bool {
    let differs = |rest: DVec3| move |value: DVec3| value.distance(rest) > NOISE * rest.length().max(1e-3);
    ever(&tracks.translation, differs(rest.translation))
        || ever(&tracks.scale, differs(rest.scale))
        || ever(&tracks.rotation, |value| angle_between(value, rest.rotation) > NOISE)
}

/// Whether a curve passes a test at a key or, if it is a spline, between two.
fn ever<T: KeyValue>(curve: &Option<Curve<T>>, test: impl Fn(T) -> bool) -> bool {
    let Some(curve) = curve else { return false };
    let is_spline = matches!(curve.interpolation, Interpolation::Cubic(_));
    let mut between = curve.times.windows(2).map(|pair| 0.7 * pair[0] + 0.3 * pair[1]);
    curve.values.iter().any(|&value| test(value)) || is_spline && between.any(|time| test(curve.sample(time)))
}

//! Where the camera stands so that a clip stays in sight.

use std::str::FromStr;

use animc_converter::formats::bedrock::OnPlayer;
use animc_core::{Clip, Diagnostic, Role};
use glam::{DAffine3, DMat3, DVec3};

use crate::Subject;

/// Poses of a clip that are looked at.
const POSES: u32 = 24;
/// A clip whose poses spread over this many times the size of one travels, and the camera goes along.
const TRAVELS: f64 = 1.9;
/// Two figures side by side keep one size if the camera goes along with both, so there it does so sooner.
const TRAVELS_IN_PAIRS: f64 = 1.25;
/// The tangent of half the angle that the camera sees from top to bottom.
pub const HALF_VIEW: f64 = 0.25;
/// The width of the game's screen over its height.
pub const SCREEN_ASPECT: f64 = 16.0 / 9.0;
/// How many metres before the player's eye the first-person camera's focus is.
const EYE_TO_FOCUS: f64 = 0.5;

/// The direction from which the model is seen, in degrees: round from its front towards its left, and up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    pub yaw: f64,
    pub pitch: f64,
}

impl Default for View {
    fn default() -> Self {
        Self { yaw: -35.0, pitch: 16.0 }
    }
}

impl FromStr for View {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let degrees = |text: &str| text.trim().parse().ok().filter(|angle: &f64| angle.is_finite());
        let angles = match text {
            "front" => Some((0.0, 0.0)),
            "left" => Some((90.0, 0.0)),
            "back" => Some((180.0, 0.0)),
            "right" => Some((-90.0, 0.0)),
            "top" => Some((0.0, 90.0)),
            _ => text.split_once(',').and_then(|(yaw, pitch)| degrees(yaw).zip(degrees(pitch))),
        };
        angles.filter(|(_, pitch)| pitch.abs() <= 90.0).map(|(yaw, pitch)| Self { yaw, pitch }).ok_or_else(|| {
            let help = "give front, left, back, right, top, or YAW,PITCH in degrees with the pitch from -90 to 90";
            Diagnostic::new(format!("{text:?} is no view")).with_cure(help)
        })
    }
}

impl View {
    /// Along +Z, as the player looks.
    pub(crate) const FIRST_PERSON: Self = Self { yaw: 180.0, pitch: 0.0 };

    /// The camera's right, its up, and the way back towards it.
    pub(crate) fn axes(self) -> DMat3 {
        DMat3::from_rotation_y(self.yaw.to_radians()) * DMat3::from_rotation_x(-self.pitch.to_radians())
    }
}

/// The room that some clips take.
pub(crate) struct Framing {
    /// The node above whose place on the ground all else is counted, if the clips travel.
    pub anchor: Option<usize>,
    pub center: DVec3,
    /// All that must be in sight, from the centre.
    points: Vec<DVec3>,
    /// If the camera is the player's eye, which stays put: what stands for [`HALF_VIEW`] on the game's screen.
    pub first_person: Option<f64>,
}

/// The place on the ground below a node.
fn below(world: &DAffine3) -> DVec3 {
    world.translation.with_y(0.0)
}

fn bounds<'a>(points: impl IntoIterator<Item = &'a DVec3>) -> (DVec3, DVec3) {
    points.into_iter().map(|&point| (point, point)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}

fn diagonal<'a>(points: impl IntoIterator<Item = &'a DVec3>) -> f64 {
    let (low, high) = bounds(points);
    low.distance(high)
}

/// Some vertices of the subject's meshes, each in the space of the node that moves it most.
fn mesh_marks(subject: &Subject) -> Vec<(usize, DVec3)> {
    let Some(meshes) = &subject.meshes else { return Vec::new() };
    let mut marks = Vec::new();
    for mesh in &meshes.scene.meshes {
        for primitive in mesh.primitives.iter().filter(|primitive| !primitive.positions.is_empty()) {
            let each = primitive.influences.len() / primitive.positions.len();
            for (vertex, position) in
                primitive.positions.iter().enumerate().step_by(primitive.positions.len().div_ceil(128))
            {
                let heaviest =
                    primitive.influences[vertex * each..][..each].iter().max_by(|a, b| a.weight.total_cmp(&b.weight));
                let joint = heaviest.and_then(|influence| mesh.joints.get(influence.joint as usize));
                let (node, matrix) =
                    joint.map_or((mesh.node, DAffine3::IDENTITY), |joint| (joint.node, joint.mesh_to_joint));
                marks.push((node, matrix.transform_point3(position.as_dvec3()) * meshes.scale));
            }
        }
    }
    marks.retain(|&(node, _)| node < subject.asset.rig.nodes.len());
    marks
}

impl Framing {
    pub fn of(subject: &Subject, clips: &[Clip]) -> Self {
        Self::new(subject, clips, TRAVELS)
    }

    /// For one of two figures on different rigs.
    pub fn of_one_in_pair(subject: &Subject, clips: &[Clip]) -> Self {
        Self::new(subject, clips, TRAVELS_IN_PAIRS)
    }

    fn through_the_eye() -> Self {
        Self {
            anchor: None,
            center: OnPlayer::EYE + DVec3::Z * EYE_TO_FOCUS,
            points: vec![DVec3::Z * EYE_TO_FOCUS],
            first_person: Some((OnPlayer::FIELD_OF_VIEW.to_radians() / 2.0).tan()),
        }
    }

    fn new(subject: &Subject, clips: &[Clip], travels: f64) -> Self {
        if subject.is_held() && clips.iter().all(|clip| subject.first_person.contains(&clip.name)) {
            return Self::through_the_eye();
        }
        let rig = &subject.asset.rig;
        let marks: Vec<(usize, DVec3)> = match &subject.asset.model {
            Some(model) if !model.cubes.is_empty() => {
                let some = model.cubes.iter().step_by(model.cubes.len().div_ceil(512));
                some.flat_map(|cube| cube.corners().map(|corner| (cube.node, corner))).collect()
            }
            _ => {
                let links = subject.links();
                let joints = links.iter().flat_map(|link| [link.from, link.to]);
                let loose =
                    (0..rig.nodes.len()).filter(|&node| links.is_empty() && rig.nodes[node].role != Role::Control);
                joints.chain(loose).map(|node| (node, DVec3::ZERO)).chain(mesh_marks(subject)).collect()
            }
        };
        let moments =
            clips.iter().flat_map(|clip| (0..=POSES).map(move |step| (clip, f64::from(step) / f64::from(POSES))));
        let poses =
            Vec::from_iter(moments.map(|(clip, share)| clip.drawn_pose(rig, clip.start + clip.duration * share)));
        let shown = |pose: &Vec<DAffine3>| {
            let visible = marks.iter().filter(|&&(node, _)| pose[node].matrix3 != DMat3::ZERO);
            Vec::from_iter(
                visible.map(|&(node, mark)| pose[node].transform_point3(mark)).filter(|point| point.is_finite()),
            )
        };
        let mut clouds: Vec<Vec<DVec3>> = poses.iter().map(shown).collect();

        let (whole, largest) = (diagonal(clouds.iter().flatten()), clouds.iter().map(diagonal).fold(0.0, f64::max));
        let carries_all = |node: usize| marks.iter().all(|&(mark, _)| rig.lineage(mark).any(|above| above == node));
        let travel = |node: usize| diagonal(&Vec::from_iter(poses.iter().map(|pose| below(&pose[node]))));
        let candidates = marks
            .first()
            .filter(|_| largest > 0.0 && whole > travels * largest)
            .into_iter()
            .flat_map(|&(node, _)| rig.lineage(node));
        let anchor =
            candidates.filter(|&node| travel(node) > (whole - largest) / 2.0).last().filter(|&node| carries_all(node));
        if let Some(anchor) = anchor {
            for (cloud, pose) in clouds.iter_mut().zip(&poses) {
                cloud.iter_mut().for_each(|point| *point -= below(&pose[anchor]));
            }
        }

        let targets = subject.targets.iter().filter(|_| anchor.is_none()).map(|target| target.point);
        let mut points: Vec<DVec3> = clouds.into_iter().flatten().chain(targets).collect();
        let (low, high) = bounds(&points);
        let center = low.midpoint(high);
        points.iter_mut().for_each(|point| *point -= center);
        if low.distance(high) < 1e-6 {
            points.extend([DVec3::splat(-0.5), DVec3::splat(0.5)]);
        }
        Self { anchor, center, points, first_person: None }
    }

    /// The point that the camera looks at in this pose.
    pub fn focus(&self, pose: &[DAffine3]) -> DVec3 {
        self.center + self.anchor.map_or(DVec3::ZERO, |anchor| below(&pose[anchor]))
    }

    pub fn radius(&self) -> f64 {
        self.points.iter().map(|point| point.length()).fold(0.0, f64::max)
    }

    /// How far back the camera must stand, for a picture of that ratio of width to height.
    pub fn distance(&self, view: View, aspect: f64) -> f64 {
        if self.first_person.is_some() {
            return EYE_TO_FOCUS;
        }
        let to_camera = view.axes().transpose();
        let needed = |point: DVec3| point.z + (point.x.abs() / aspect).max(point.y.abs()) / HALF_VIEW * 1.14;
        self.points.iter().map(|&point| needed(to_camera * point)).fold(self.radius() * 1.5, f64::max)
    }
}

//! How a humanoid's rest pose differs from the reference stance, in which it stands along +Y, faces +Z, and lets its
//! limbs hang along -Y with their hinges along X.
//!
//! A part's *neutral* is the rotation from the reference stance to its rest pose. Its rotation from rest, times its
//! neutral, is its *orientation*, which means the same in every rig.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DQuat, DVec3};

use super::figure::Figure;
use super::humanoid::{ARMS, Humanoid, LEGS, Limb};
use super::sampling::{Moment, Pose};
use super::surface::outermost;

/// No neck holds a head so far round, in radians.
const LARGEST_YAW: f64 = 1.65;

/// A point of the rest pose, with the node that carries it.
pub(super) type Point = (usize, DVec3);

pub(super) struct Stance<'a> {
    pub figure: &'a Figure<'a>,
    pub body: &'a Humanoid,
    /// The neutral of the body as a whole.
    pub heading: DQuat,
    /// The same for the world that its clips play in, which is another if it rests lying or turned away.
    pub world: DQuat,
    /// For each node that is a part.
    pub neutrals: Vec<Option<DQuat>>,
    /// For each node of the spine, how far up the trunk it starts, from 0 to 1.
    pub spine_starts: Vec<f64>,
    /// Between the hips; in a body without legs, between its first limbs.
    pub centre: DVec3,
    /// From hip to ankle along the leg; in a body without legs, the same of an arm.
    pub leg_length: f64,
    /// How high the floor is at rest.
    pub floor: f64,
    /// For each leg, the points with which it may touch the floor.
    pub soles: [Vec<Point>; 2],
    /// The same for the rest of the body.
    pub hull: Vec<Point>,
}

/// The rotation that takes +Y to `y`, and +X as near to `x` as it can.
pub(super) fn frame(x: DVec3, y: DVec3) -> DQuat {
    let y = y.normalize_or(DVec3::Y);
    let x = x.reject_from_normalized(y).try_normalize().unwrap_or_else(|| y.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(x, y, x.cross(y))).normalize()
}

/// The shortest rotation from one direction to another.
pub(super) fn arc(from: DVec3, to: DVec3) -> DQuat {
    from.try_normalize().zip(to.try_normalize()).map_or(DQuat::IDENTITY, |(from, to)| {
        let (axis, cosine) = (from.cross(to), from.dot(to));
        let axis = if cosine < -1.0 + 1e-12 { from.any_orthonormal_vector() } else { axis };
        DQuat::from_xyzw(axis.x, axis.y, axis.z, 1.0 + cosine).normalize()
    })
}

/// A limb's orientation, swung until the limb points along `direction`.
pub(super) fn aim(orientation: DQuat, direction: DVec3) -> DQuat {
    arc(orientation * DVec3::NEG_Y, direction) * orientation
}

/// 1 for a knee, which bends about +X, and -1 for an elbow.
pub(super) fn bend_sign(limb: usize) -> f64 {
    if LEGS.contains(&limb) { 1.0 } else { -1.0 }
}

impl<'a> Stance<'a> {
    pub fn new(figure: &'a Figure<'a>, body: &'a Humanoid) -> Self {
        let across = |[left, right]: [usize; 2]| {
            let (left, right) = (body.limbs[left].as_ref()?, body.limbs[right].as_ref()?);
            (figure.position(left.upper) - figure.position(right.upper)).reject_from(body.up).try_normalize()
        };
        let hips = across(LEGS);
        // A map may cross the arms over.
        let shoulders = across(ARMS).map(|line| line * hips.map_or(1.0, |hips| hips.dot(line).signum()));
        let mut left = (hips.unwrap_or_default() + shoulders.unwrap_or_default()).normalize_or(DVec3::X);
        // A rig that rests in a pose still faces along an axis.
        for axis in DVec3::AXES.into_iter().filter(|axis| axis.dot(left).abs() > 0.92).collect::<Vec<_>>() {
            left = axis * axis.dot(left).signum();
        }
        let heading = frame(left, body.up);
        let has_legs = LEGS.iter().any(|&leg| body.limbs[leg].is_some());
        let main: Vec<&Limb> = if has_legs { LEGS } else { ARMS }.iter().flat_map(|&limb| &body.limbs[limb]).collect();
        let count = main.len().max(1) as f64;
        let mut stance = Self {
            figure,
            body,
            heading,
            world: heading,
            neutrals: vec![None; figure.len()],
            spine_starts: Vec::new(),
            centre: main.iter().map(|limb| figure.position(limb.upper)).sum::<DVec3>() / count,
            leg_length: (main.iter().map(|limb| limb_length(figure, limb)).sum::<f64>() / count).max(1e-9),
            floor: 0.0,
            soles: Default::default(),
            hull: Vec::new(),
        };
        stance.align_trunk([hips, shoulders].map(|line| line.unwrap_or(left)));
        for (index, limb) in body.limbs.iter().enumerate() {
            limb.iter().for_each(|limb| stance.align_limb(index, limb));
        }
        stance.align_head();
        stance.find_world();
        stance.find_contact_points();
        stance
    }

    pub fn neutral(&self, node: usize) -> DQuat {
        self.neutrals[node].unwrap_or(self.heading)
    }

    pub fn orientation(&self, pose: &Pose, node: usize) -> DQuat {
        pose.rotations[node] * self.neutral(node)
    }

    pub fn centre_in(&self, pose: &Pose) -> DVec3 {
        let has_legs = LEGS.iter().any(|&leg| self.body.limbs[leg].is_some());
        let main = if has_legs { LEGS } else { ARMS }.map(|limb| self.body.limbs[limb].as_ref());
        let starts = main.iter().flatten().map(|limb| pose.positions[limb.upper]);
        starts.sum::<DVec3>() / main.iter().flatten().count().max(1) as f64
    }

    /// The shoulder, the elbow and the wrist, or the same of a leg. A rigid limb's elbow is half way.
    pub fn joints(&self, pose: &Pose, limb: &Limb) -> [DVec3; 3] {
        let start = pose.positions[limb.upper];
        let at_tip = |&end: &usize| self.figure.position(end) == limb.tip && self.figure.is_under(end, limb.last());
        let tip = match limb.end.filter(at_tip) {
            Some(end) => pose.positions[end],
            None => pose.carry(self.figure, limb.last(), limb.tip),
        };
        [start, limb.lower.map_or(start.midpoint(tip), |lower| pose.positions[lower]), tip]
    }

    /// The points of a leg that can be held still on the floor: its ankle and its toes, or the middle of its sole.
    pub fn pivots(&self, limb: &Limb) -> [Point; 2] {
        let figure = self.figure;
        let Some(foot) = limb.end else {
            let line = limb.tip - figure.position(limb.last());
            let aside = figure.surface_centre(limb.last()).map(|centre| (centre - limb.tip).reject_from(line));
            return [(limb.last(), limb.tip + aside.filter(|aside| aside.is_finite()).unwrap_or_default()); 2];
        };
        let toe = limb.extra.map(|toe| figure.position(toe)).or(figure.surface_centre(foot));
        [(foot, figure.position(foot)), (foot, toe.unwrap_or(figure.position(foot)))]
    }

    /// The height of the lowest of some points.
    pub fn lowest(&self, pose: &Pose, points: &[Point]) -> f64 {
        points.iter().map(|&(node, point)| pose.carry(self.figure, node, point).y).fold(f64::INFINITY, f64::min)
    }

    /// How much higher the ankle is above the lowest point of its sole than at rest.
    pub fn heel_lift(&self, pose: &Pose, side: usize) -> f64 {
        let Some(leg) = &self.body.limbs[LEGS[side]] else { return 0.0 };
        self.joints(pose, leg)[2].y - self.lowest(pose, &self.soles[side]) - (leg.tip.dot(self.body.up) - self.floor)
    }

    fn align_trunk(&mut self, [hips, shoulders]: [DVec3; 2]) {
        let (figure, body) = (self.figure, self.body);
        let height = |node: usize| figure.position(node).dot(body.up);
        let bottom = body.spine.first().map_or(0.0, |&pelvis| height(pelvis));
        let top = body.limbs[ARMS[0]].as_ref().map_or(bottom, |arm| height(arm.upper));
        for (index, &node) in body.spine.iter().enumerate() {
            let below = self.spine_starts.last().copied().unwrap_or(0.0);
            let start = if top > bottom { ((height(node) - bottom) / (top - bottom)).clamp(below, 1.0) } else { 0.0 };
            self.spine_starts.push(start);
            let share = if index + 1 == body.spine.len() { 1.0 } else { start };
            self.neutrals[node] = Some(frame(hips.lerp(shoulders, share), body.up));
        }
        for &node in body.neck.iter().chain(&body.head).chain(&body.base) {
            self.neutrals[node] = Some(self.heading);
        }
    }

    /// A head or a neck that the rig's own clips hold turned away from the chest rests turned, and they set it straight.
    fn align_head(&mut self) {
        const SAMPLES: usize = 8;
        let (figure, body) = (self.figure, self.body);
        let Some(&chest) = body.spine.last() else { return };
        let mut poses = Vec::new();
        for clip in figure.clips.iter().take(16) {
            for sample in 0..SAMPLES {
                let time = clip.start + clip.duration * sample as f64 / SAMPLES as f64;
                poses.push(Pose::of(figure, clip, Moment::at(time), false));
            }
        }
        let median = |mut values: Vec<f64>| {
            values.sort_by(f64::total_cmp);
            values.get(values.len() / 2).copied().unwrap_or(0.0)
        };
        for &node in body.neck.iter().chain(&body.head) {
            // From 0 to a whole turn, so that those around a half turn lie together.
            let mut yaws = Vec::new();
            for pose in &poses {
                let turn = self.orientation(pose, chest).inverse() * self.orientation(pose, node);
                yaws.push((2.0 * libm::atan2(turn.y, turn.w)).rem_euclid(TAU));
            }
            let is_turned = |step: usize| {
                median(yaws.iter().step_by(step).map(|yaw| PI - (yaw - PI).abs()).collect()) > LARGEST_YAW
            };
            // A head that starts straight and then turns round is meant to.
            if is_turned(1) && is_turned(SAMPLES) {
                self.neutrals[node] = Some(self.heading * DQuat::from_rotation_y(-median(yaws)));
            }
        }
    }

    fn align_limb(&mut self, index: usize, limb: &Limb) {
        let figure = self.figure;
        let is_leg = LEGS.contains(&index);
        let [start, middle, tip] = self.joints(&Pose::rest(figure), limb);
        let (first, second) = (middle - start, tip - middle);
        let holder = if is_leg { self.body.spine.first() } else { self.body.spine.last() };
        let holder = holder.map_or(self.heading, |&node| self.neutral(node));
        let mut upper = aim(holder, first);
        // A limb that rests bent shows its hinge.
        let hinge = first.cross(second).normalize_or_zero() * bend_sign(index);
        let bend = first.angle_between(second);
        if bend > 0.35 && hinge.dot(upper * DVec3::X) > if is_leg { 0.25 } else { -0.5 } {
            upper = frame(hinge, -first);
        }
        let lower = aim(upper, second);
        let mut end = lower;
        if is_leg {
            // A foot rests flat, unless the whole straight leg is spread, as in CMU's skeleton.
            let is_spread = bend < 0.15 && first.normalize_or_zero().dot(holder * DVec3::X).abs() > 0.2;
            end = if is_spread { lower } else { self.heading };
            let toe = limb.end.and_then(|foot| limb.extra.or(self.end_marker(foot)));
            let ahead = toe.map_or(DVec3::ZERO, |toe| figure.position(toe) - limb.tip);
            let up = end * DVec3::Y;
            if ahead.reject_from(up).length() > 0.3 * ahead.length() && ahead.dot(end * DVec3::Z) > 0.0 {
                end = frame(up.cross(ahead), up);
            }
        }
        let parts = [
            (limb.clavicle, holder),
            (limb.lower, lower),
            (limb.end, end),
            (limb.extra, end),
            (Some(limb.upper), upper),
        ];
        for (node, neutral) in parts {
            node.into_iter().for_each(|node| self.neutrals[node] = Some(neutral));
        }
    }

    /// The empty that some exporters put at the tail of a last bone.
    fn end_marker(&self, node: usize) -> Option<usize> {
        self.figure.children[node].iter().copied().find(|&child| !self.figure.is_drawn[child])
    }

    fn find_world(&mut self) {
        let Some(&pelvis) = self.body.spine.first() else { return };
        let (mut up, mut forward) = (DVec3::ZERO, DVec3::ZERO);
        for clip in self.figure.clips.iter().take(8) {
            let pose = Pose::of(self.figure, clip, Moment::at(clip.start + clip.duration.min(0.1)), true);
            up += self.orientation(&pose, pelvis) * DVec3::Y;
            forward += self.orientation(&pose, pelvis) * DVec3::Z;
        }
        let stands =
            if self.body.up == DVec3::Y { forward.normalize_or_zero().z > 0.8 } else { up.y > up.dot(self.body.up) };
        if stands {
            self.world = DQuat::IDENTITY;
        }
    }

    fn find_contact_points(&mut self) {
        let (figure, body) = (self.figure, self.body);
        let is_part = body.mask(figure.len());
        let grips: Vec<usize> = ARMS.iter().filter_map(|&arm| body.limbs[arm].as_ref()?.extra).collect();
        let points_of = |node: usize| figure.surface[node].iter().map(move |&point| (node, point));
        let mut is_sole = vec![false; figure.len()];
        for (sole, leg) in self.soles.iter_mut().zip(LEGS) {
            let Some(leg) = &body.limbs[leg] else { continue };
            let tops = [Some(leg.last()), leg.end];
            for node in (0..figure.len()).filter(|&node| tops.iter().flatten().any(|&top| figure.is_under(node, top))) {
                is_sole[node] = true;
                sole.extend(points_of(node));
            }
        }
        let others = (0..figure.len()).filter(|&node| is_part[node] && !is_sole[node] && !grips.contains(&node));
        self.hull = others
            .clone()
            .flat_map(|node| outermost(figure.surface[node].clone()).into_iter().map(move |point| (node, point)))
            .collect();
        let height = |&(_, point): &Point| point.dot(body.up);
        if self.soles.iter().any(|sole| !sole.is_empty()) {
            self.floor = self.soles.iter().flatten().map(height).fold(f64::INFINITY, f64::min);
            return;
        }

        // Without a surface, a foot reaches down to the floor that it rests on.
        let legs = LEGS.map(|leg| body.limbs[leg].as_ref().map(|leg| self.pivots(leg)));
        let lowest = legs.iter().flatten().flatten().map(height).reduce(f64::min).unwrap_or(0.0);
        self.floor = if (0.0..0.25 * self.leg_length).contains(&lowest) { 0.0 } else { lowest };
        for (side, pivots) in legs.iter().enumerate() {
            for pivot in pivots.iter().flatten() {
                let down = self.neutral(pivot.0) * DVec3::NEG_Y;
                self.soles[side].push((pivot.0, pivot.1 + down * (height(pivot) - self.floor)));
            }
        }
        if self.hull.is_empty() {
            let joints = others
                .filter(|&node| Some(node) != body.base)
                .chain(LEGS.iter().filter_map(|&leg| body.limbs[leg].as_ref()?.lower));
            let around = |node: usize| {
                let offsets =
                    DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|axis| axis * 0.06 * self.leg_length);
                offsets.map(move |offset| (node, figure.position(node) + offset))
            };
            self.hull = joints.flat_map(around).collect();
        }
    }
}

fn limb_length(figure: &Figure, limb: &Limb) -> f64 {
    let middle = figure.position(limb.last());
    figure.position(limb.upper).distance(middle) + middle.distance(limb.tip)
}

//! One pose of a humanoid, acted out by another: forward kinematics from the source's orientations.
//!
//! Each segment of a limb points where the source's does, and a rigid limb points along the source's whole limb. Each
//! bone of the spine follows the chord of the stretch of the source's spine that it covers. Parts are then placed by a
//! *virtual hierarchy*, in which each hangs on the part that anatomy says, whatever its real parent is.

use animc_core::slerp;
use glam::{DQuat, DVec3};

use super::followers::Follower;
use super::humanoid::{ARMS, LEGS, Limb};
use super::sampling::Pose;
use super::stance::{Stance, aim, arc, bend_sign, frame};
use super::surface::bounds;

/// The most that an arm is turned to keep it out of the chest, in radians.
const LARGEST_DODGE: f64 = 0.3;

/// The target at one moment, before it is placed.
#[derive(Clone)]
pub(super) struct Frame {
    /// From rest, in the world. A node with none turns with its carrier.
    pub rotations: Vec<Option<DQuat>>,
    /// How far some nodes are from where their carriers take them.
    pub offsets: Vec<(usize, DVec3)>,
    /// Where [`Stance::centre`] is.
    pub centre: DVec3,
}

pub(super) struct Poser<'a> {
    pub source: &'a Stance<'a>,
    pub target: &'a Stance<'a>,
    pub followers: &'a [Follower],
    /// The target's lengths over the source's.
    pub scale: f64,
    /// Whether the target's elbows and knees turn only about X.
    pub hinged: bool,
    /// The parent of each node in the virtual hierarchy.
    carriers: Vec<Option<usize>>,
    /// Carriers first.
    order: Vec<usize>,
    /// The node that [`Frame::centre`] places.
    anchor: Option<usize>,
    /// The lowest and the highest corner of the target's trunk, in the reference stance.
    trunk: Option<[DVec3; 2]>,
}

impl<'a> Poser<'a> {
    pub fn new(source: &'a Stance<'a>, target: &'a Stance<'a>, followers: &'a [Follower], hinged: bool) -> Self {
        let body = target.body;
        let anchor = body.spine.first().copied().or(body.base);
        let carriers = carriers(target, anchor);
        let mut order: Vec<usize> = (0..carriers.len()).collect();
        order.sort_by_cached_key(|&node| std::iter::successors(Some(node), |&link| carriers[link]).count());
        let points = body.spine.iter().flat_map(|&node| &target.figure.surface[node]);
        let trunk = bounds(points.map(|&point| target.heading.inverse() * point));
        let has_legs = |stance: &Stance| LEGS.iter().any(|&leg| stance.body.limbs[leg].is_some());
        let scale = match has_legs(source) == has_legs(target) {
            true => target.leg_length / source.leg_length,
            false => arm_ratio(source, target),
        };
        Self { source, target, followers, scale, hinged, carriers, order, anchor, trunk }
    }

    /// The nodes that may need tracks.
    pub fn keyed(&self, frame: &Frame) -> Vec<bool> {
        let is_moved =
            |node: usize| Some(node) == self.anchor || self.carriers[node] != self.target.figure.parent(node);
        (0..self.carriers.len()).map(|node| frame.rotations[node].is_some() || is_moved(node)).collect()
    }

    pub fn place(&self, frame: &Frame) -> Pose {
        let figure = self.target.figure;
        let mut pose = Pose::rest(figure);
        for &node in &self.order {
            let inherited = self.carriers[node].map_or(DQuat::IDENTITY, |carrier| pose.rotations[carrier]);
            pose.rotations[node] = frame.rotations[node].unwrap_or(inherited);
            if let Some(carrier) = self.carriers[node] {
                pose.positions[node] = pose.carry(figure, carrier, figure.position(node));
            } else if Some(node) == self.anchor {
                pose.positions[node] =
                    frame.centre + pose.rotations[node] * (figure.position(node) - self.target.centre);
            }
            for (_, offset) in frame.offsets.iter().filter(|offset| offset.0 == node) {
                pose.positions[node] += *offset;
            }
        }
        pose
    }

    /// The target's rotations for a pose of the source. Its centre is left at the origin.
    pub fn frame(&self, pose: &Pose) -> Frame {
        let mut frame = Frame { rotations: vec![None; self.carriers.len()], offsets: Vec::new(), centre: DVec3::ZERO };
        self.orient_spine(pose, &mut frame);
        self.orient_head(pose, &mut frame);
        for index in 0..4 {
            if let (Some(from), Some(to)) = (&self.source.body.limbs[index], &self.target.body.limbs[index]) {
                self.orient_limb(pose, index, [from, to], &mut frame);
            }
        }
        self.keep_arms_out(&mut frame);
        if !self.followers.is_empty() {
            let placed = self.place(&frame);
            for follower in self.followers {
                follower.follow(
                    [self.source, self.target],
                    [pose, &placed],
                    self.scale,
                    &mut frame.rotations,
                    &mut frame.offsets,
                );
            }
        }
        frame
    }

    fn set(&self, frame: &mut Frame, node: usize, orientation: DQuat) {
        frame.rotations[node] = Some((orientation * self.target.neutral(node).inverse()).normalize());
    }

    /// From the pelvis to the chest. A source without a trunk turns with what holds its limbs.
    fn source_spine(&self, pose: &Pose) -> Vec<DQuat> {
        let body = self.source.body;
        let mut spine: Vec<DQuat> = body.spine.iter().map(|&node| self.source.orientation(pose, node)).collect();
        if spine.is_empty() {
            spine.push(body.base.map_or(self.target.world, |base| self.source.orientation(pose, base)));
        }
        spine
    }

    fn orient_spine(&self, pose: &Pose, frame_out: &mut Frame) {
        let (source, target) = (self.source, self.target);
        let spine = self.source_spine(pose);
        let span = |starts: &[f64], index: usize| {
            [starts.get(index).copied().unwrap_or(0.0), starts.get(index + 1).copied().unwrap_or(1.0)]
        };
        let chest = spine[spine.len() - 1];
        for (index, &node) in target.body.spine.iter().enumerate() {
            let [low, high] = span(&target.spine_starts, index);
            let (mut up, mut left) = (DVec3::ZERO, DVec3::ZERO);
            for (segment, &orientation) in spine.iter().enumerate() {
                let [from, to] = span(&source.spine_starts, segment);
                let overlap = (to.min(high.max(low + 1e-3)) - from.max(low)).max(0.0);
                up += orientation * DVec3::Y * overlap;
                left += orientation * DVec3::X * overlap;
            }
            let orientation = match index + 1 == target.body.spine.len() {
                false if index == 0 => spine[0],
                _ if up == DVec3::ZERO => chest,
                false => frame(left, up),
                true => self.orient_chest(pose, frame(chest * DVec3::X, up)),
            };
            self.set(frame_out, node, orientation);
        }
        if let Some(base) = target.body.base.filter(|&base| target.figure.is_joint[base]) {
            let pelvis = target.body.spine.first().and_then(|&pelvis| frame_out.rotations[pelvis]);
            frame_out.rotations[base] = pelvis.or(Some(spine[0] * target.heading.inverse()));
        }
    }

    /// A chest without clavicles also takes what the source's do: all their turn about the spine, and half their shrug.
    fn orient_chest(&self, pose: &Pose, chest: DQuat) -> DQuat {
        let [Some(left), Some(right), ..] = &self.source.body.limbs else { return chest };
        if left.clavicle.is_none() || self.target.body.limbs[ARMS[0]].as_ref().is_some_and(|arm| arm.clavicle.is_some())
        {
            return chest;
        }
        let across = pose.positions[left.upper] - pose.positions[right.upper];
        let across = across * across.dot(chest * DVec3::X).signum();
        let turned = frame(across, chest * DVec3::Y);
        slerp(DQuat::IDENTITY, arc(turned * DVec3::X, across), 0.5) * turned
    }

    fn orient_head(&self, pose: &Pose, frame: &mut Frame) {
        let (source, target) = (self.source, self.target);
        let (Some(from), Some(to)) = (source.body.head, target.body.head) else { return };
        let mut chain = Vec::from_iter(self.source_spine(pose).pop());
        chain.extend(source.body.neck.iter().chain([&from]).map(|&node| source.orientation(pose, node)));
        for (index, &node) in target.body.neck.iter().chain([&to]).enumerate() {
            let place = ((index + 1) * (chain.len() - 1)) as f64 / (target.body.neck.len() + 1) as f64;
            let below = (place as usize).min(chain.len() - 2);
            self.set(frame, node, slerp(chain[below], chain[below + 1], place - below as f64));
        }
    }

    fn orient_limb(&self, pose: &Pose, index: usize, [from, to]: [&Limb; 2], frame_out: &mut Frame) {
        let source = self.source;
        let [start, middle, tip] = source.joints(pose, from);
        let mut upper = aim(source.orientation(pose, from.upper), middle - start);
        let mut lower = aim(source.orientation(pose, from.last()), tip - middle);
        let end = from.end.map_or(lower, |end| source.orientation(pose, end));
        let extra = from.extra.map(|extra| source.orientation(pose, extra));
        if to.lower.is_none() {
            // The twist is the mean of both segments', with the lower one laid straight first.
            upper = aim(slerp(upper, aim(lower, middle - start), 0.5), tip - start);
        } else if self.hinged {
            (upper, lower) = hinge(upper, tip - middle, bend_sign(index));
        }
        if let Some((from, to)) = from.clavicle.zip(to.clavicle) {
            self.set(frame_out, to, source.orientation(pose, from));
        }
        // A source without feet leaves the target's flat, rather than on their edges.
        let is_footless = from.end.is_none() && LEGS.contains(&index);
        let end =
            if is_footless { slerp(end, aim(end, DVec3::NEG_Y), (end * DVec3::Y).y.clamp(0.0, 1.0)) } else { end };
        for (node, orientation) in
            [(Some(to.upper), Some(upper)), (to.lower, Some(lower)), (to.end, Some(end)), (to.extra, extra)]
        {
            if let Some((node, orientation)) = node.zip(orientation) {
                self.set(frame_out, node, orientation);
            }
        }
    }

    /// Swings each arm about its shoulder until its middle and its tip are outside the cylinder that the trunk fills.
    fn keep_arms_out(&self, frame: &mut Frame) {
        let (target, Some([low, high]), Some(&chest)) = (self.target, self.trunk, self.target.body.spine.last()) else {
            return;
        };
        let pose = self.place(frame);
        let to_world = pose.rotations[chest] * target.heading;
        let middle = pose.carry(target.figure, chest, target.heading * low.midpoint(high));
        for index in ARMS.into_iter().filter(|&arm| self.source.body.limbs[arm].is_some()) {
            let Some(arm) = &target.body.limbs[index] else { continue };
            let [shoulder, elbow, wrist] = target.joints(&pose, arm).map(|joint| to_world.inverse() * (joint - middle));
            let own = bounds(
                target.figure.surface[arm.upper].iter().map(|&point| target.neutral(arm.upper).inverse() * point),
            );
            let radius = own.map_or(0.0, |[low, high]| 0.375 * (high - low).min_element());
            let mut half = ((high - low) / 2.0 + DVec3::new(radius, 0.0, radius)).max(DVec3::splat(1e-9));
            // An arm may always hang straight down from its shoulder.
            half.x = half.x.min(shoulder.x.abs().max(1e-9));
            let mut dodge = DQuat::IDENTITY;
            for probe in [wrist, elbow, wrist] {
                let point = shoulder + dodge * (probe - shoulder);
                let unit = point / half;
                let radius = libm::hypot(unit.x, unit.z);
                // The push fades at the trunk's ends, and on its axis, where no way out is the nearest.
                let strength = ((1.0 - unit.y.abs()) * 4.0).clamp(0.0, 1.0) * (radius * 3.0).min(1.0);
                if radius < 1.0 && strength > 0.0 {
                    let outside = point.lerp((point / radius).with_y(point.y), strength);
                    dodge = arc(point - shoulder, outside - shoulder) * dodge;
                }
            }
            let dodge = to_world
                * DQuat::from_scaled_axis(dodge.to_scaled_axis().clamp_length_max(LARGEST_DODGE))
                * to_world.inverse();
            for node in [Some(arm.upper), arm.lower, arm.end].into_iter().flatten() {
                frame.rotations[node] = frame.rotations[node].map(|rotation| dodge * rotation);
            }
        }
    }
}

/// Twists the upper segment until a turn about its X alone takes it to `second`. Gives both segments' orientations.
fn hinge(upper: DQuat, second: DVec3, sign: f64) -> (DQuat, DQuat) {
    let (first, own) = (upper * DVec3::NEG_Y, upper * DVec3::X);
    let axis = first.cross(second.normalize_or_zero()) * sign;
    // A straight limb, or one that bends the wrong way, keeps its own twist.
    let trust = ((axis.normalize_or_zero().dot(own) + 0.7) * 2.0).clamp(0.0, 1.0);
    let upper = frame(own * 0.1 + axis * trust, -first);
    let local = upper.inverse() * second;
    (upper, upper * DQuat::from_rotation_x(libm::atan2(-local.z, -local.y)))
}

fn arm_ratio(source: &Stance, target: &Stance) -> f64 {
    let width = |stance: &Stance| {
        let [left, right] = ARMS.map(|arm| Some(stance.figure.position(stance.body.limbs[arm].as_ref()?.upper)));
        Some(left?.distance(right?)).filter(|&width| width > 0.0)
    };
    width(target).zip(width(source)).map_or(1.0, |(target, source)| target / source)
}

fn carriers(target: &Stance, anchor: Option<usize>) -> Vec<Option<usize>> {
    let (figure, body) = (target.figure, target.body);
    let mut carriers: Vec<Option<usize>> = (0..figure.len()).map(|node| figure.parent(node)).collect();
    let Some(anchor) = anchor else { return carriers };
    carriers[anchor] = None;
    let hangs_on = |carriers: &[Option<usize>], node: usize, above: usize| {
        std::iter::successors(Some(node), |&link| carriers[link]).any(|link| link == above)
    };
    let chest = body.spine.last().copied().unwrap_or(anchor);
    let mut chains = vec![body.spine.clone(), [&[chest][..], &body.neck, body.head.as_slice()].concat()];
    chains.extend(body.base.filter(|&base| figure.is_joint[base]).map(|base| vec![anchor, base]));
    for (index, limb) in body.limbs.iter().enumerate() {
        let Some(limb) = limb else { continue };
        let holder = if ARMS.contains(&index) { chest } else { anchor };
        chains.push(
            [Some(holder), limb.clavicle, Some(limb.upper), limb.lower, limb.end, limb.extra]
                .into_iter()
                .flatten()
                .collect(),
        );
    }
    for link in chains.iter().flat_map(|chain| chain.windows(2)) {
        if !hangs_on(&carriers, link[1], link[0]) && !hangs_on(&carriers, link[0], link[1]) {
            carriers[link[1]] = Some(link[0]);
        }
    }

    // A bone that is drawn but hangs on no part, as many of Rigify's do, goes with the nearest one.
    let mut is_part = body.mask(figure.len());
    body.base.into_iter().for_each(|base| is_part[base] = false);
    let parts: Vec<usize> = (0..figure.len()).filter(|&node| is_part[node]).collect();
    for node in (0..figure.len()).filter(|&node| figure.is_joint[node] && figure.is_drawn[node]) {
        let mut above = figure.rig.lineage(node);
        let is_held =
            above.any(|link| is_part[link] || carriers[link] != figure.parent(link) && Some(link) != body.base);
        if is_held {
            continue;
        }
        let away = |&part: &usize| {
            let distance = figure.surface_centre(part).unwrap_or(figure.position(part)).distance(figure.position(node));
            // A chin is nearer to the neck than to the head's pivot.
            distance - 0.08 * target.leg_length * f64::from(Some(part) == body.head)
        };
        let nearest =
            parts.iter().filter(|&&part| !hangs_on(&carriers, part, node)).min_by(|a, b| away(a).total_cmp(&away(b)));
        let holds_part = parts.iter().any(|&part| figure.is_under(part, node));
        if let Some(&part) = nearest.filter(|part| away(part) < 0.4 * target.leg_length && !holds_part) {
            carriers[node] = Some(part);
        }
    }
    carriers
}

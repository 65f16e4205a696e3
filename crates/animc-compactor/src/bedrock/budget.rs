//! How the tolerance is spent over the hierarchy: which points bound each channel, and how tightly.
//!
//! A bone that rotates can always undo the rotation that its parents got wrong, but not where they put its pivot. So a
//! channel answers in full only for the points that hang rigidly on it. The pivots of rotating children get a part of
//! the tolerance that grows down the chain, and what lies beyond them is held loosely, to spare the children keys.

use animc_bedrock::files::ChannelKind;
use glam::{DAffine3, DVec3};

use super::motion::{ClipMotion, at};
use super::{Armature, Mixing};

/// The part of the tolerance that a point may use; the rest is for rounding and for the curvature of rotations.
pub const FULL: f64 = 0.98;
/// How many points beyond rotating children are held.
const FAR_POINTS: usize = 3;

/// The limit on the pivot of the first rotating child in a chain, in tolerances.
const FIRST_SHARE: f64 = 0.3;
/// With errors that add in squares, the best share grows as the need for keys to this power.
const SHARE_POWER: f64 = 0.7;

/// One way to spend the tolerance.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// How much more the needs of the bones below count than a channel's own.
    descendant_weight: f64,
    /// The limit on the last pivot in a chain.
    last_share: f64,
    /// The limit on points beyond rotating children.
    far: f64,
    /// What all limits are multiplied by, to leave room for what a region cannot see.
    pub strictness: f64,
}

impl Plan {
    /// Found by measurement on authored clips and motion capture. The first is best on average, and each other on
    /// some clips.
    pub const ALL: [Self; 6] = [
        Self::new(1.5, 0.88, 4.0),
        Self::new(3.0, 0.85, 2.0),
        Self::new(0.7, 0.75, 6.0),
        Self::new(1.5, 0.65, 1.3),
        Self::new(4.0, 0.95, 8.0),
        Self::new(0.8, 0.93, 2.0),
    ];

    const fn new(descendant_weight: f64, last_share: f64, far: f64) -> Self {
        Self { descendant_weight, last_share, far, strictness: 1.0 }
    }

    /// The plan for another try, after one that broke the tolerance.
    pub fn stricter(self, strictness: f64) -> Self {
        Self { strictness, far: if strictness < 0.9 { self.far.sqrt() } else { self.far }, ..self }
    }
}

/// A point that bounds a channel.
#[derive(Clone, Copy, Debug)]
pub struct Constraint {
    /// In the space of `rides_on`.
    pub point: DVec3,
    /// The bone below that it moves with; `None` for the bone that is fitted.
    pub rides_on: Option<usize>,
    /// In tolerances.
    pub limit: f64,
    /// Whether a later channel can undo the wrong rotation of the parents here.
    pub pivot_only: bool,
}

pub struct Budget<'a> {
    armature: &'a Armature,
    motion: &'a ClipMotion,
    mixing: Mixing,
    plan: Plan,
    /// For each bone, the limits on its pivot: as it gets it, after its position, and after its scale.
    shares: Vec<[f64; 3]>,
}

impl<'a> Budget<'a> {
    pub fn new(armature: &'a Armature, motion: &'a ClipMotion, mixing: Mixing, plan: Plan) -> Self {
        let shares = match mixing {
            Mixing::Alone => growing_shares(armature, motion, plan),
            Mixing::Layered => even_shares(armature, motion),
        };
        let shares = shares.into_iter().map(|shares| shares.map(|share| share * plan.strictness)).collect();
        Self { armature, motion, mixing, plan, shares }
    }

    /// Whether bones see, and make up for, what their parents play.
    pub fn closes_loop(&self) -> bool {
        self.mixing == Mixing::Alone
    }

    /// The limit, in tolerances, on the points that hang rigidly on a bone in the closed loop.
    pub fn point_limit(&self) -> f64 {
        self.plan.strictness.sqrt() * FULL
    }

    pub fn probes(&self, bone: usize, kind: ChannelKind) -> Vec<Constraint> {
        let own = &self.motion.bones[bone];
        let probe = |point, limit| Constraint { point, rides_on: None, limit, pivot_only: false };
        if self.mixing == Mixing::Layered {
            let limit = self.shares[bone][0];
            // No rotation moves a point of the unit sphere more than 1.23 times as far as the farthest of its axes.
            return DVec3::AXES.map(|axis| probe(axis * own.reach * 1.23, limit)).to_vec();
        }
        let rotates = own.moves(ChannelKind::Rotation);
        let (mut near, far) = self.points_below(bone);
        match kind {
            ChannelKind::Position if rotates => return vec![probe(DVec3::ZERO, self.shares[bone][1])],
            ChannelKind::Position if own.moves(ChannelKind::Scale) => {
                near.iter_mut().for_each(|probe| probe.limit = probe.limit.min(self.shares[bone][1]));
            }
            ChannelKind::Position => {}
            ChannelKind::Rotation => near.extend(self.outermost(bone, far)),
            ChannelKind::Scale => {
                // No rotation undoes a wrong size.
                let limit = self.shares[bone][2];
                let pivot_only =
                    |probe: Constraint| Constraint { limit: limit.min(probe.limit), pivot_only: true, ..probe };
                near = near.into_iter().map(|probe| if rotates { pivot_only(probe) } else { probe }).collect();
                near.extend(far.into_iter().map(pivot_only));
            }
        }
        near
    }

    /// The points up to and with the pivots of the next bones that rotate, and the farthest of each bone beyond.
    fn points_below(&self, bone: usize) -> (Vec<Constraint>, Vec<Constraint>) {
        let (mut near, mut far) = (Vec::new(), Vec::new());
        // With each bone go the last moving bone on the way to it, its matrix in that bone's space, and its limit.
        let mut open = vec![(bone, None, DAffine3::IDENTITY, Some(self.point_limit()))];
        while let Some((current, rides_on, matrix, limit)) = open.pop() {
            let probe =
                |point, limit| Constraint { point: matrix.transform_point3(point), rides_on, limit, pivot_only: false };
            let points = self.armature.points[current].iter().copied();
            match limit {
                Some(limit) => near.extend(points.map(|point| probe(point, limit))),
                None => {
                    let farthest = points.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
                    far.extend(farthest.map(|point| probe(point, self.plan.far * self.plan.strictness)));
                }
            }
            for &child in &self.armature.children[current] {
                let (motion, share) = (&self.motion.bones[child], self.shares[child][0]);
                if motion.is_still() {
                    open.push((child, rides_on, matrix * motion.locals[0].to_affine(), limit));
                    continue;
                }
                let rotates = motion.moves(ChannelKind::Rotation);
                if rotates && limit.is_some() {
                    near.push(match motion.moves(ChannelKind::Position) {
                        true => Constraint { rides_on: Some(child), point: DVec3::ZERO, ..probe(DVec3::ZERO, share) },
                        false => probe(motion.locals[0].translation, share),
                    });
                }
                open.push((child, Some(child), DAffine3::IDENTITY, limit.filter(|_| !rotates).map(|_| share)));
            }
        }
        (near, far)
    }

    /// A few of `probes` that lie far from the pivot of `bone` and from each other.
    fn outermost(&self, bone: usize, probes: Vec<Constraint>) -> Vec<Constraint> {
        let world = |bone: usize| at(&self.motion.bones[bone].worlds, 0);
        let place = |probe: &Constraint| world(probe.rides_on.unwrap_or(bone)).transform_point3(probe.point);
        let mut gaps: Vec<f64> = probes.iter().map(|probe| place(probe).distance(world(bone).translation)).collect();
        let mut chosen = Vec::new();
        let enough = gaps.iter().copied().fold(0.0, f64::max) / 2.0;
        while let Some(next) = (0..probes.len()).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])) {
            if chosen.len() == FAR_POINTS || gaps[next] <= enough {
                break;
            }
            chosen.push(probes[next]);
            for (gap, probe) in gaps.iter_mut().zip(&probes) {
                *gap = gap.min(place(probe).distance(place(&probes[next])));
            }
        }
        chosen
    }
}

/// Each channel takes a part of what is left of the tolerance, by its need for keys beside that of all below it.
/// Errors down a chain point every way, so it is their squares that add up.
fn growing_shares(armature: &Armature, motion: &ClipMotion, plan: Plan) -> Vec<[f64; 3]> {
    let mut below: Vec<f64> = motion.bones.iter().map(|bone| bone.key_estimate.iter().sum()).collect();
    for bone in (0..below.len()).rev() {
        if let Some(parent) = armature.parent(bone) {
            below[parent] += below[bone];
        }
    }
    let take = |spent: f64, own: f64, rest: f64| {
        let (own, rest) = (libm::pow(own, SHARE_POWER), plan.descendant_weight * libm::pow(rest.max(0.0), SHARE_POWER));
        if own > 0.0 { spent + (1.0 - spent) * own / (own + rest) } else { spent }
    };
    let (first, last) = (FIRST_SHARE * FIRST_SHARE, plan.last_share * plan.last_share);
    let limit = |spent: f64| (first + (last - first) * spent).sqrt();
    // With each bone goes the part that is spent once it has turned.
    let mut shares: Vec<([f64; 3], f64)> = Vec::with_capacity(below.len());
    for (bone, &all) in below.iter().enumerate() {
        let [position, rotation, scale] = motion.bones[bone].key_estimate;
        let given = armature.parent(bone).map_or(0.0, |parent| shares[parent].1);
        let moved = take(given, position, all - position);
        let scaled = take(moved, scale, all - position - scale);
        shares.push(([given, moved, scaled].map(limit), take(scaled, rotation, all - position - scale - rotation)));
    }
    shares.into_iter().map(|(limits, _)| limits).collect()
}

/// Any errors may add up, so the channels of the longest chain through a bone split the tolerance.
fn even_shares(armature: &Armature, motion: &ClipMotion) -> Vec<[f64; 3]> {
    let own = |bone: usize| motion.bones[bone].shared_channels;
    let (mut above, mut below) = (vec![0; armature.len()], (0..armature.len()).map(own).collect::<Vec<_>>());
    let links = (0..armature.len()).filter_map(|bone| Some((bone, armature.parent(bone)?)));
    links.clone().for_each(|(bone, parent)| above[bone] = above[parent] + own(parent));
    links.rev().for_each(|(bone, parent)| below[parent] = below[parent].max(own(parent) + below[bone]));
    above.into_iter().zip(below).map(|(above, below)| [FULL / (above + below).max(1) as f64; 3]).collect()
}

//! How the tolerance is spent over the hierarchy: which points bound each channel, and how tightly.
//!
//! A bone that turns can always undo the turn that its parents got wrong, but not where they put its pivot. So a
//! channel answers in full only for the points that hang rigidly on it. The pivots of turning children get a part of
//! the tolerance that grows down the chain, and what lies beyond them is held loosely, to spare the children keys.

use animc_bedrock::files::ChannelKind;
use glam::{DAffine3, DVec3};

use super::motion::{Motion, at};
use super::{Armature, Mixing};

/// The part of the tolerance that a point may use; the rest is for rounding and for the curvature of rotations.
pub const FULL: f64 = 0.98;
/// How many points beyond turning children are held.
const FAR_POINTS: usize = 3;

/// A point that bounds a channel.
#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// In the space of `rides_on`.
    pub point: DVec3,
    /// The bone below that it moves with; `None` for the bone that is fitted.
    pub rides_on: Option<usize>,
    /// In tolerances.
    pub limit: f64,
    /// Whether a later channel can undo the wrong turn of the parents here.
    pub righted: bool,
}

pub struct Budget<'a> {
    armature: &'a Armature,
    motion: &'a Motion,
    mixing: Mixing,
    strictness: f64,
    /// For each bone, the channels that move on the way from the root to it, and on the longest way on from it.
    chain: Vec<(f64, f64)>,
    first: f64,
    last: f64,
    far: f64,
}

impl<'a> Budget<'a> {
    pub fn new(armature: &'a Armature, motion: &'a Motion, mixing: Mixing, strictness: f64) -> Self {
        let own = |bone: usize| match (mixing, &motion.bones[bone]) {
            (Mixing::Layered, bone) => bone.shared_channels as f64,
            (Mixing::Alone, bone) => ChannelKind::ALL.iter().filter(|&&kind| bone.moves(kind)).count() as f64,
        };
        let mut chain: Vec<(f64, f64)> = Vec::with_capacity(armature.len());
        for bone in 0..armature.len() {
            chain.push((armature.parent(bone).map_or(0.0, |parent| chain[parent].0 + own(parent)), own(bone)));
        }
        for bone in (0..armature.len()).rev() {
            if let Some(parent) = armature.parent(bone) {
                chain[parent].1 = chain[parent].1.max(own(parent) + chain[bone].1);
            }
        }
        Self { armature, motion, mixing, strictness, chain, first: 0.45, last: 0.95, far: 2.0 }
    }

    /// Whether bones see, and make up for, what their parents play.
    pub fn closes_loop(&self) -> bool {
        self.mixing == Mixing::Alone
    }

    /// The limit on the pivot of `bone`, once `done` of its own channels are fitted.
    fn share(&self, bone: usize, done: f64) -> f64 {
        let (above, below) = self.chain[bone];
        self.strictness * (self.first + (self.last - self.first) * (above + done) / (above + below).max(1.0))
    }

    pub fn probes(&self, bone: usize, kind: ChannelKind) -> Vec<Probe> {
        let own = &self.motion.bones[bone];
        let probe = |point, limit| Probe { point, rides_on: None, limit, righted: false };
        if self.mixing == Mixing::Layered {
            let limit = self.strictness * FULL / (self.chain[bone].0 + self.chain[bone].1).max(1.0);
            // No turn moves a point of the unit sphere more than 1.23 times as far as the farthest of its axes.
            return DVec3::AXES.map(|axis| probe(axis * own.reach * 1.23, limit)).to_vec();
        }
        let turns = own.moves(ChannelKind::Rotation);
        let (mut near, far) = self.points_below(bone);
        match kind {
            ChannelKind::Position if turns => return vec![probe(DVec3::ZERO, self.share(bone, 1.0))],
            ChannelKind::Position if own.moves(ChannelKind::Scale) => {
                near.iter_mut().for_each(|probe| probe.limit = probe.limit.min(self.share(bone, 1.0)));
            }
            ChannelKind::Position => {}
            ChannelKind::Rotation => near.extend(self.outermost(bone, far)),
            ChannelKind::Scale => {
                // No turn undoes a wrong size.
                let limit = self.share(bone, 1.0 + f64::from(u8::from(own.moves(ChannelKind::Position))));
                let righted = |probe: Probe| Probe { limit: limit.min(probe.limit), righted: true, ..probe };
                near = near.into_iter().map(|probe| if turns { righted(probe) } else { probe }).collect();
                near.extend(far.into_iter().map(righted));
            }
        }
        near
    }

    /// The points up to and with the pivots of the next bones that turn, and the farthest of each bone beyond.
    fn points_below(&self, bone: usize) -> (Vec<Probe>, Vec<Probe>) {
        let (mut near, mut far) = (Vec::new(), Vec::new());
        // With each bone go the last moving bone on the way to it, its matrix in that bone's space, and its limit.
        let mut open = vec![(bone, None, DAffine3::IDENTITY, Some(self.strictness.sqrt() * FULL))];
        while let Some((current, rides_on, matrix, limit)) = open.pop() {
            let probe = |point, limit| Probe { point: matrix.transform_point3(point), rides_on, limit, righted: false };
            let points = self.armature.points[current].iter().copied();
            match limit {
                Some(limit) => near.extend(points.map(|point| probe(point, limit))),
                None => {
                    let farthest = points.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
                    far.extend(farthest.map(|point| probe(point, self.far * self.strictness * self.strictness)));
                }
            }
            for &child in &self.armature.children[current] {
                let (motion, share) = (&self.motion.bones[child], self.share(child, 0.0));
                if motion.is_still() {
                    open.push((child, rides_on, matrix * motion.locals[0].to_affine(), limit));
                    continue;
                }
                let turns = motion.moves(ChannelKind::Rotation);
                if turns && limit.is_some() {
                    near.push(match motion.moves(ChannelKind::Position) {
                        true => Probe { rides_on: Some(child), point: DVec3::ZERO, ..probe(DVec3::ZERO, share) },
                        false => probe(motion.locals[0].translation, share),
                    });
                }
                open.push((child, Some(child), DAffine3::IDENTITY, limit.filter(|_| !turns).map(|_| share)));
            }
        }
        (near, far)
    }

    /// A few of `probes` that lie far from the pivot of `bone` and from each other.
    fn outermost(&self, bone: usize, probes: Vec<Probe>) -> Vec<Probe> {
        let world = |bone: usize| at(&self.motion.bones[bone].worlds, 0);
        let place = |probe: &Probe| world(probe.rides_on.unwrap_or(bone)).transform_point3(probe.point);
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

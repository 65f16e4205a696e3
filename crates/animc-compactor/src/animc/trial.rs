//! Quantises one frame at one step size: a depth-first search with limited backtracking.
//!
//! From the root down, each joint rounds its channels to the nearest residuals, after taking off the error that it
//! inherits (error feedback). If its subtree then misses, it rounds its least certain channel the other way.

use animc_core::measure::{difference, max_distance};
use animc_format::codec::Property;
use glam::{DAffine3, DQuat, DVec3};

use super::feedback::Twist;
use super::frame_state::FrameState;
use super::quantise::{Pass, Prediction, nearest};

/// How many of a node's channels may try their second choice.
const ALTERNATIVES: usize = 3;
/// How many tracked nodes above a miss may try to mend it.
const CLIMB: usize = 4;

pub(super) struct Trial<'a> {
    pub state: &'a FrameState<'a>,
    pub pass: &'a mut Pass,
    /// Each joint's decoded world matrix, and the rotation that it is off by.
    pub played: &'a mut [(DAffine3, DVec3)],
    pub visit_index: usize,
    /// What the frame's refinement multiplies every step by.
    pub factor: f64,
    pub closed_loop: bool,
    pub dead_zone: f64,
    /// The share of each joint's limit that it may use.
    pub share: f64,
    /// How many more placings the attempt may take.
    pub retries_left: isize,
    /// The last joint that was out of bounds, and its error.
    pub missed: (usize, f64),
}

impl Trial<'_> {
    /// Whether every joint ends up in bounds.
    pub fn succeeds(&mut self) -> bool {
        self.state.roots.iter().all(|&root| self.quantise_subtree(root).is_ok())
    }

    /// Places a joint and all below it. The error says how many tracked joints above the miss have tried already.
    fn quantise_subtree(&mut self, index: usize) -> Result<(), usize> {
        let joint = &self.state.joints[index];
        let mut rounding = [0.0; 6];
        let mut climbed = match self.place_subtree(index, None, &mut rounding) {
            Ok(()) => return Ok(()),
            Err(climbed) if climbed > CLIMB || joint.tracks[..2] == [None; 2] => return Err(climbed),
            Err(climbed) => climbed,
        };
        for _ in 0..ALTERNATIVES {
            let Some(channel) =
                (0..6).filter(|&channel| rounding[channel] > 0.0).max_by(|&a, &b| rounding[a].total_cmp(&rounding[b]))
            else {
                break;
            };
            if self.retries_left < 0 {
                break;
            }
            rounding[channel] = 0.0;
            match self.place_subtree(index, Some(channel), &mut [0.0; 6]) {
                Ok(()) => return Ok(()),
                Err(other) => climbed = climbed.max(other),
            }
        }
        Err(climbed + 1)
    }

    fn place_subtree(&mut self, index: usize, flipped: Option<usize>, rounding: &mut [f64; 6]) -> Result<(), usize> {
        let state = self.state;
        self.retries_left -= 1;
        let error = if self.closed_loop { self.place(index, flipped, rounding) } else { self.place_alone(index) };
        if error > state.joints[index].probe.limit * self.share {
            self.missed = (index, error);
            return Err(0);
        }
        state.joints[index].children.iter().try_for_each(|&child| self.quantise_subtree(child))
    }

    /// Chooses a joint's residuals, with its second choice on the `flipped` channel, and gives its error.
    /// `rounding` gets how far each channel was from what it wanted, in steps.
    #[inline]
    fn place(&mut self, index: usize, flipped: Option<usize>, rounding: &mut [f64; 6]) -> f64 {
        let joint = &self.state.joints[index];
        let (above, angular) = joint.parent.map_or((DAffine3::IDENTITY, DVec3::ZERO), |parent| self.played[parent]);
        let wanted = |prediction: &Prediction| prediction.predicted.truncate() + prediction.exact;
        let translation =
            joint.tracks[0].map_or(joint.given.translation, |track| wanted(&self.pass.predictions[track]));
        let mut error = Twist { angular, linear: above.transform_point3(translation) - joint.world.translation };
        for kind in 0..2 {
            let Some(track) = joint.tracks[kind] else { continue };
            let Prediction { exact, places, .. } = self.pass.predictions[track];
            for axis in 0..3 {
                let mut offset = 0.0;
                if let Some(place) = places[axis] {
                    let (followed, step) =
                        (self.pass.followed(place, self.visit_index), self.pass.places[place].step * self.factor);
                    let wanted = (exact[axis] - joint.gains[kind][axis].dot(&error) - followed) / step;
                    // Where a channel is mostly silent, a 0 is worth more error than a 1 is.
                    let dead_zone = self.dead_zone * self.pass.places[place].silence;
                    let mut residual = nearest(wanted - dead_zone.copysign(wanted));
                    rounding[kind * 3 + axis] = (wanted - residual).abs();
                    if flipped == Some(kind * 3 + axis) {
                        residual += 1.0_f64.copysign(wanted - residual);
                    }
                    offset = self.pass.set(place, followed, residual, step);
                }
                *(if kind == 0 { &mut error.linear } else { &mut error.angular }) +=
                    joint.axes[kind].col(axis) * (offset - exact[axis]);
            }
        }

        if joint.tracks[1].is_none() {
            error.angular += joint.given_rotation;
        }
        self.played[index].1 = error.angular;
        self.play(index)
    }

    /// Chooses a joint's residuals with no regard to the error above it, and gives its error.
    #[inline]
    fn place_alone(&mut self, index: usize) -> f64 {
        for track in self.state.joints[index].tracks[..2].iter().flatten() {
            self.pass.round(*track, self.visit_index, self.factor, self.dead_zone);
        }
        self.play(index)
    }

    /// Poses a joint as a decoder will, and gives its error.
    #[inline]
    fn play(&mut self, index: usize) -> f64 {
        let joint = &self.state.joints[index];
        let mut local = joint.given;
        if let Some(track) = joint.tracks[0] {
            local.translation = self.pass.value(track, Property::Translation).truncate();
        }
        if let Some(track) = joint.tracks[1] {
            local.rotation = DQuat::from_vec4(self.pass.value(track, Property::Rotation));
        }
        if let Some(track) = joint.tracks[2] {
            self.pass.round(track, self.visit_index, self.factor, 0.0);
            local.scale = self.pass.value(track, Property::Scale).truncate();
        }
        let local = local.to_affine();
        self.played[index].0 = joint.parent.map_or(local, |parent| self.played[parent].0 * local);
        max_distance(&difference(&self.played[index].0, &joint.world), &joint.probe.points)
    }
}

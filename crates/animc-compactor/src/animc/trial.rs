//! One attempt at one frame.
//!
//! Nodes choose their residuals from the root down, answering the error above them. One whose subtree then misses tries
//! its next best.

use animc_format::codec::Property;
use glam::{DAffine3, DQuat, DVec3};

use super::feedback::Twist;
use super::quantise::{Cell, Pass, nearest};
use super::stage::Stage;

/// How many of a node's channels may try their second choice.
const ALTERNATIVES: usize = 3;
/// How many tracked nodes above a miss may try to mend it.
const CLIMB: usize = 4;

pub(super) struct Trial<'a> {
    pub stage: &'a Stage<'a>,
    pub pass: &'a mut Pass,
    /// Each actor's decoded world matrix, and the turn that it is off by.
    pub played: &'a mut [(DAffine3, DVec3)],
    pub turn: usize,
    /// What the frame's refinement multiplies every step by.
    pub factor: f64,
    pub closed_loop: bool,
    pub dead_zone: f64,
    /// The share of each actor's limit that it may use.
    pub share: f64,
    /// How many more placings the attempt may take.
    pub spare: isize,
    /// The last actor that was out of bounds, and its error.
    pub missed: (usize, f64),
}

impl Trial<'_> {
    /// Whether every actor ends up in bounds.
    pub fn succeeds(&mut self) -> bool {
        self.stage.roots.iter().all(|&root| self.settle(root).is_ok())
    }

    /// Places an actor and all below it. The error says how many tracked actors above the miss have tried already.
    fn settle(&mut self, index: usize) -> Result<(), usize> {
        let actor = &self.stage.actors[index];
        let mut doubts = [0.0; 6];
        let mut climbed = match self.place_subtree(index, None, &mut doubts) {
            Ok(()) => return Ok(()),
            Err(climbed) if climbed > CLIMB || actor.tracks[..2] == [None; 2] => return Err(climbed),
            Err(climbed) => climbed,
        };
        for _ in 0..ALTERNATIVES {
            let Some(channel) =
                (0..6).filter(|&channel| doubts[channel] > 0.0).max_by(|&a, &b| doubts[a].total_cmp(&doubts[b]))
            else {
                break;
            };
            if self.spare < 0 {
                break;
            }
            doubts[channel] = 0.0;
            match self.place_subtree(index, Some(channel), &mut [0.0; 6]) {
                Ok(()) => return Ok(()),
                Err(other) => climbed = climbed.max(other),
            }
        }
        Err(climbed + 1)
    }

    fn place_subtree(&mut self, index: usize, flipped: Option<usize>, doubts: &mut [f64; 6]) -> Result<(), usize> {
        let stage = self.stage;
        self.spare -= 1;
        let error = if self.closed_loop { self.place(index, flipped, doubts) } else { self.place_alone(index) };
        if error > stage.actors[index].limit * self.share {
            self.missed = (index, error);
            return Err(0);
        }
        stage.actors[index].children.iter().try_for_each(|&child| self.settle(child))
    }

    /// Chooses an actor's residuals, with its second choice on the `flipped` channel, and gives its error.
    /// `doubts` gets how far each channel was from what it wanted, in steps.
    #[inline]
    fn place(&mut self, index: usize, flipped: Option<usize>, doubts: &mut [f64; 6]) -> f64 {
        let actor = &self.stage.actors[index];
        let (above, turn) = actor.parent.map_or((DAffine3::IDENTITY, DVec3::ZERO), |parent| self.played[parent]);
        let wanted = |cell: &Cell| cell.predicted.truncate() + cell.exact;
        let translation = actor.tracks[0].map_or(actor.given.translation, |track| wanted(&self.pass.cells[track]));
        let mut error = Twist { turn, shift: above.transform_point3(translation) - actor.world.translation };
        for kind in 0..2 {
            let Some(track) = actor.tracks[kind] else { continue };
            let Cell { exact, places, .. } = self.pass.cells[track];
            for axis in 0..3 {
                let mut offset = 0.0;
                if let Some(place) = places[axis] {
                    let (followed, step) =
                        (self.pass.followed(place, self.turn), self.pass.places[place].step * self.factor);
                    let wanted = (exact[axis] - actor.gains[kind][axis].dot(&error) - followed) / step;
                    // Where a channel is mostly silent, a 0 is worth more error than a 1 is.
                    let dead_zone = self.dead_zone * self.pass.places[place].silence;
                    let mut residual = nearest(wanted - dead_zone.copysign(wanted));
                    doubts[kind * 3 + axis] = (wanted - residual).abs();
                    if flipped == Some(kind * 3 + axis) {
                        residual += 1.0_f64.copysign(wanted - residual);
                    }
                    offset = self.pass.set(place, followed, residual, step);
                }
                *(if kind == 0 { &mut error.shift } else { &mut error.turn }) +=
                    actor.axes[kind].col(axis) * (offset - exact[axis]);
            }
        }

        if actor.tracks[1].is_none() {
            error.turn += actor.given_turn;
        }
        self.played[index].1 = error.turn;
        self.play(index)
    }

    /// Chooses an actor's residuals with no regard to the error above it, and gives its error.
    #[inline]
    fn place_alone(&mut self, index: usize) -> f64 {
        for track in self.stage.actors[index].tracks[..2].iter().flatten() {
            self.pass.round(*track, self.turn, self.factor, self.dead_zone);
        }
        self.play(index)
    }

    /// Poses an actor as a decoder will, and gives its error.
    #[inline]
    fn play(&mut self, index: usize) -> f64 {
        let actor = &self.stage.actors[index];
        let mut local = actor.given;
        if let Some(track) = actor.tracks[0] {
            local.translation = self.pass.value(track, Property::Translation).truncate();
        }
        if let Some(track) = actor.tracks[1] {
            local.rotation = DQuat::from_vec4(self.pass.value(track, Property::Rotation));
        }
        if let Some(track) = actor.tracks[2] {
            self.pass.round(track, self.turn, self.factor, 0.0);
            local.scale = self.pass.value(track, Property::Scale).truncate();
        }
        let local = local.to_affine();
        self.played[index].0 = actor.parent.map_or(local, |parent| self.played[parent].0 * local);
        actor.probe.error(&actor.world, &self.played[index].0)
    }
}

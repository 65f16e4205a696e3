//! What the mixer needs of a clip.

use animc_core::{Clip, Event, LoopMode, Rig, Transform};
use animc_format::DecodedClip;

/// A clip that can be sampled without allocating: an editable [`Clip`], or a [`DecodedClip`] of a file.
///
/// `seconds` count from the clip's start and lie within its duration. Slices hold one value for each node of `rig`.
pub trait ClipSource {
    /// When it begins, on the clock of its events.
    fn start(&self) -> f64;
    /// How long it lasts, in seconds.
    fn duration(&self) -> f64;
    /// Whether it loops. The mixer holds the last pose of every clip that does not.
    fn looping(&self) -> LoopMode;
    /// In rising time.
    fn events(&self) -> &[Event];
    /// Fills in every node's local transform.
    fn sample_local(&self, rig: &Rig, seconds: f64, pose: &mut [Transform]);
    /// Fills in whether each node itself is switched on.
    fn sample_visibility(&self, rig: &Rig, seconds: f64, visible: &mut [bool]);
    /// A named scalar of a node, if it has one.
    fn scalar(&self, rig: &Rig, node: usize, name: &str, seconds: f64) -> Option<f64>;
}

impl ClipSource for Clip {
    fn start(&self) -> f64 {
        self.start
    }

    fn duration(&self) -> f64 {
        self.duration
    }

    fn looping(&self) -> LoopMode {
        self.looping
    }

    fn events(&self) -> &[Event] {
        &self.events
    }

    fn sample_local(&self, rig: &Rig, seconds: f64, pose: &mut [Transform]) {
        pose.iter_mut().enumerate().for_each(|(node, local)| *local = self.local(rig, node, self.start + seconds));
    }

    fn sample_visibility(&self, rig: &Rig, seconds: f64, visible: &mut [bool]) {
        visible.iter_mut().enumerate().for_each(|(node, on)| *on = self.is_visible(rig, node, self.start + seconds));
    }

    fn scalar(&self, rig: &Rig, node: usize, name: &str, seconds: f64) -> Option<f64> {
        Clip::scalar(self, rig, node, name, self.start + seconds)
    }
}

impl ClipSource for DecodedClip {
    fn start(&self) -> f64 {
        self.info().start
    }

    fn duration(&self) -> f64 {
        self.info().duration
    }

    fn looping(&self) -> LoopMode {
        self.info().looping
    }

    fn events(&self) -> &[Event] {
        &self.info().events
    }

    fn sample_local(&self, _: &Rig, seconds: f64, pose: &mut [Transform]) {
        DecodedClip::sample_local(self, seconds, pose);
    }

    fn sample_visibility(&self, _: &Rig, seconds: f64, visible: &mut [bool]) {
        DecodedClip::sample_visibility(self, seconds, visible);
    }

    fn scalar(&self, _: &Rig, node: usize, name: &str, seconds: f64) -> Option<f64> {
        DecodedClip::scalar(self, node, name, seconds)
    }
}

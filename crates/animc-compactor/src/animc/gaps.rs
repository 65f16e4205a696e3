//! Checks the time between two frames while a draft is being coded, with the measure of the final check.
//!
//! Every gap is measured once its two frames are final. So if they all pass, and the decoder then gives the very values
//! that were measured, the final check has been made.

use animc_core::measure::{Checker, ErrorMetric, Interval, MaxError, Measurement, Playback, Subset};
use animc_core::{Clip, Curve, Interpolation};
use animc_format::codec::Property;
use glam::{DQuat, DVec4};

use super::Job;
use super::analysis::Draft;

pub(super) struct GapCheck<'a> {
    /// It plays the draft's tracks with the values that [`Self::set_frame`] has given them.
    checker: Checker<'a>,
    everything: Subset,
    intervals: Vec<Interval>,
    /// Which of those have passed as they are now, and the largest error on them.
    has_passed: Vec<bool>,
    max: MaxError,
}

impl<'a> GapCheck<'a> {
    /// `given` holds the decoded tracks that are not in the draft.
    pub fn new(job: &'a Job, metric: &ErrorMetric, given: &'a Clip, draft: &Draft) -> Self {
        fn curve<T>(draft: &Draft, values: &[DVec4], convert: impl Fn(DVec4) -> T) -> Option<Curve<T>> {
            let interpolation = if draft.group.stepped { Interpolation::Step } else { Interpolation::Linear };
            Some(Curve {
                times: draft.times.clone(),
                values: values.iter().copied().map(convert).collect(),
                interpolation,
            })
        }
        let source = Playback::new(&job.asset.rig, &job.asset.clips[metric.clip]);
        let mut checker = Checker::new(metric, source, Playback::new(&job.skeleton.rig, given));
        for (input, targets) in draft.inputs.iter().zip(&draft.targets) {
            let tracks = checker.played_tracks(input.node);
            match input.property {
                Property::Translation => tracks.translation = curve(draft, targets, DVec4::truncate),
                Property::Rotation => tracks.rotation = curve(draft, targets, DQuat::from_vec4),
                _ => tracks.scale = curve(draft, targets, DVec4::truncate),
            }
        }
        let everything = checker.everything();
        let intervals = checker.intervals(&everything);
        let max = MaxError { clip: metric.clip, ..MaxError::default() };
        Self { has_passed: vec![false; intervals.len()], intervals, checker, everything, max }
    }

    /// Forgets what has passed, for a new run.
    pub fn restart(&mut self) {
        self.has_passed.fill(false);
        self.max = MaxError { clip: self.max.clip, ..MaxError::default() };
    }

    /// The measurement of `decoded`, if that is what has passed in every gap.
    pub fn verdict(&self, decoded: &Clip) -> Option<Measurement> {
        let is_known = !self.has_passed.contains(&false) && self.checker.plays(decoded);
        is_known.then(|| Measurement { max: self.max, misses: Vec::new() })
    }

    /// Takes one frame of `decoded`, which has a row for each of the draft's tracks.
    pub fn set_frame(&mut self, draft: &Draft, decoded: &[Vec<DVec4>], frame: usize) {
        fn set<T>(curve: &mut Option<Curve<T>>, frame: usize, value: T) {
            if let Some(curve) = curve {
                curve.values[frame] = value;
            }
        }
        for (input, values) in draft.inputs.iter().zip(decoded) {
            let tracks = self.checker.played_tracks(input.node);
            match input.property {
                Property::Translation => set(&mut tracks.translation, frame, values[frame].truncate()),
                Property::Rotation => set(&mut tracks.rotation, frame, DQuat::from_vec4(values[frame])),
                _ => set(&mut tracks.scale, frame, values[frame].truncate()),
            }
        }
    }

    /// Whether every joint is inside its limit between two times.
    pub fn is_inside(&mut self, from: f64, to: f64) -> bool {
        let first_after = |time: f64| self.intervals.partition_point(|&[start, end]| start.midpoint(end) < time);
        let range = first_after(from)..first_after(to);
        let mut max = self.max;
        for &interval in &self.intervals[range.clone()] {
            max = max.max(self.checker.max_error(&self.everything, interval, max.share));
            if max.share > 1.0 {
                return false;
            }
        }
        self.has_passed[range].fill(true);
        self.max = max;
        true
    }
}

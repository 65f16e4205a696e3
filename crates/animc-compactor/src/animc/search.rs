//! Closed-loop quantisation with a step size for each frame (rate control under an error bound).
//!
//! Frames are coded coarse to fine; a *visit* is one frame's place in that order, and a *gap* the time between two
//! neighbouring frames. A frame's *refinement* scales all its steps, which are larger than rounding alone could bear.
//!
//! 1. Predict the frame, and try ever finer refinements until a [`Trial`] keeps every joint inside its limit.
//! 2. Check each gap whose ends are now both coded, since errors that cancel at two frames need not between them.
//! 3. If a gap misses, refine the frame further.

use std::collections::BTreeSet;
use std::ops::Range;

use animc_format::codec::{MAX_REFINE, REFINE_BITS, Visit, step_factor};
use glam::{DAffine3, DVec3};

use super::analysis::Draft;
use super::frame_state::FrameState;
use super::gaps::GapCheck;
use super::quantise::Pass;
use super::settings::Settings;
use super::trial::Trial;
use super::{Job, steps};

/// Past this refinement, what misses is not the draft's doing.
const MAX_RISE: i32 = 8 << REFINE_BITS;
/// The least that one frame counts in the refinement expected of the next.
const INERTIA: f64 = 0.15;
/// By how many rungs a frame is refined, each time that a gap beside it misses.
const GAP_RISES: [i32; 5] = [1, 2, 4, 8, 8];
/// The share of its limit that a frame may use, which leaves the check of its gaps room for rounding.
const WATCHED_SHARE: f64 = 0.9995;
/// The same where the gaps are not watched, which leaves room for most.
const UNWATCHED_SHARE: f64 = 0.93;
/// What every frame's share is multiplied by, after each run that misses.
pub(super) const TIGHTENINGS: [f64; 7] = [0.985, 0.95, 0.9, 0.8, 0.7, 0.5, 0.5];

/// A joint that no refinement brings inside its limit.
pub(super) struct Unmet {
    pub joint: usize,
    pub frame: usize,
    pub error: f64,
}

pub(super) struct Search<'a> {
    job: &'a Job<'a>,
    state: FrameState<'a>,
    settings: Settings,
    /// The share of each node's limit that each frame may use.
    shares: Vec<f64>,
    pub gaps: GapCheck<'a>,
    watches_gaps: bool,
    played: Vec<(DAffine3, DVec3)>,
}

impl<'a> Search<'a> {
    /// Sets the draft's steps and its prediction.
    pub fn new(
        job: &'a Job<'a>,
        settings: Settings,
        mut state: FrameState<'a>,
        gaps: GapCheck<'a>,
        draft: &mut Draft,
    ) -> Self {
        steps::choose(&mut state, draft, &settings);
        draft.choose_prediction(job);
        let played = vec![(DAffine3::IDENTITY, DVec3::ZERO); state.joints.len()];
        let shares = vec![if settings.watches_gaps { WATCHED_SHARE } else { UNWATCHED_SHARE }; draft.times.len()];
        let watches_gaps = settings.watches_gaps;
        let search = Self { job, state, settings, shares, gaps, watches_gaps, played };
        search.drop_references_ahead(draft);
        search
    }

    /// The search goes depth first, so a channel cannot follow one that it comes to later.
    fn drop_references_ahead(&self, draft: &mut Draft) {
        let mut order = vec![0; draft.inputs.len()];
        let mut stack: Vec<usize> = self.state.roots.iter().rev().copied().collect();
        let mut next = 0;
        while let Some(joint) = stack.pop() {
            for track in self.state.joints[joint].tracks.into_iter().flatten() {
                (order[track], next) = (next, next + 1);
            }
            stack.extend(self.state.joints[joint].children.iter().rev());
        }
        let mut orders = Vec::new();
        for (track, order) in draft.group.tracks.iter_mut().zip(order) {
            for channel in track.channels.iter_mut().filter(|channel| channel.moves) {
                orders.push(order);
                if orders[orders.len() - 1 - channel.reference.back] > order {
                    channel.reference = Default::default();
                }
            }
        }
    }

    /// Fills in the draft's residuals.
    pub fn run(&mut self, draft: &mut Draft) -> Result<(), Unmet> {
        let mut pass = Pass::new(draft);
        // A closed track's last frame is settled by its first, so a last frame that fails needs a finer first.
        let mut first = 0;
        loop {
            self.gaps.restart();
            self.code_frame(draft, &mut pass, 0, first..first + MAX_RISE)?;
            match self.code_frame(draft, &mut pass, 1, 0..first + 16) {
                Err(stuck) if first > MAX_RISE => return Err(stuck),
                Err(_) => first = draft.group.refines[0] + 4 + first / 2,
                Ok(()) => break,
            }
        }

        let mut usual = 0.0_f64;
        // A search that never tries coarser steps than usual must drift towards them, or it would only get finer.
        let drift = if self.settings.optimism == 0 { 0.3 } else { 0.0 };
        for visit_index in 2..draft.times.len() {
            let start = usual.round() as i32 - self.settings.optimism;
            self.code_frame(draft, &mut pass, visit_index, start..start + MAX_RISE)?;
            let reached = f64::from(draft.group.refines[visit_index].min(start + 8)) - drift;
            usual = (usual + (reached - usual) * INERTIA.max(1.0 / visit_index as f64)).clamp(-16.0, 24.0);
        }
        Ok(())
    }

    /// Codes one visit, at one of `refines`.
    fn code_frame(
        &mut self,
        draft: &mut Draft,
        pass: &mut Pass,
        visit_index: usize,
        refines: Range<i32>,
    ) -> Result<(), Unmet> {
        let frame = draft.visits[visit_index].0.frame;
        pass.begin(self.job, draft, visit_index);
        self.state.pose(draft, frame);
        if self.settings.closed_loop {
            self.state.find_axes(Some(&pass.predictions));
            let tracks = &draft.group.tracks;
            let answers = |track: usize, axis: usize| {
                tracks[track].channels[axis].moves && pass.predictions[track].places[axis].is_some()
            };
            self.state.weigh(answers, true);
        }
        let Settings { dead_zones, .. } = self.settings;
        let mut refine = self.coarsest(pass, (visit_index, frame), dead_zones[0], refines)?;
        if dead_zones.len() > 1 {
            let before = draft.group.refines[visit_index.saturating_sub(1)];
            let bits = |pass: &Pass, refine: i32| pass.estimated_bits() + f64::from((refine - before).abs()) / 2.0;
            let (nearby, mut least, mut kept) = (refine - 1..refine + 3, bits(pass, refine), pass.places.clone());
            for &dead_zone in &dead_zones[1..] {
                if let Ok(other) = self.coarsest(pass, (visit_index, frame), dead_zone, nearby.clone())
                    && bits(pass, other) < least
                {
                    (refine, least) = (other, bits(pass, other));
                    kept.clone_from(&pass.places);
                }
            }
            pass.places = kept;
        }
        pass.decode(draft, visit_index);
        let mut rises = GAP_RISES.into_iter();
        while self.watches_gaps && !self.gaps_hold(draft, pass, visit_index) {
            let Some(rise) = rises.next() else { break };
            let finer = refine + rise;
            refine = self.coarsest(pass, (visit_index, frame), dead_zones[0], finer..finer + MAX_RISE)?;
            pass.decode(draft, visit_index);
        }
        draft.group.refines[visit_index] = refine;
        pass.commit(draft, visit_index);
        Ok(())
    }

    /// Whether the error is inside the limits in each gap that this visit is the last to change.
    fn gaps_hold(&mut self, draft: &Draft, pass: &Pass, visit_index: usize) -> bool {
        let Visit { frame, neighbours: [_, left, right, _] } = draft.visits[visit_index].0;
        let (first, last) = (frame == 0, frame == draft.times.len() - 1);
        self.gaps.set_frame(draft, &pass.values, frame);
        let time = draft.times[frame];
        let start = if first { Some(f64::MIN) } else { (left + 1 == frame).then(|| draft.times[left]) };
        let end = if last { Some(f64::MAX) } else { (right == frame + 1).then(|| draft.times[right]) };
        self.gaps.is_inside(start.unwrap_or(time), end.unwrap_or(time))
    }

    /// Makes the next run stricter, after one that missed at these times by up to `overshoot` times the limit.
    ///
    /// Any change makes every later frame come out differently, with misses of its own. So all frames get stricter, and
    /// by more each time, which is what makes the runs end.
    pub fn tighten(&mut self, draft: &Draft, missed: impl Iterator<Item = f64>, overshoot: f64, round: usize) {
        let last = draft.times.len() - 1;
        let mut frames = BTreeSet::new();
        for time in missed {
            let next = draft.times.partition_point(|&key| key < time).min(last);
            frames.extend([next.saturating_sub(1), next]);
        }
        // A closed track's last frame is settled by its first.
        if frames.contains(&last) {
            frames.insert(0);
        }
        frames.into_iter().for_each(|frame| self.shares[frame] *= (0.9 / overshoot).max(0.25));
        self.shares.iter_mut().for_each(|share| *share *= TIGHTENINGS[round]);
        self.watches_gaps = true;
    }

    /// The first of `refines` that works, with its residuals left in `pass`.
    fn coarsest(
        &mut self,
        pass: &mut Pass,
        (visit_index, frame): (usize, usize),
        dead_zone: f64,
        refines: Range<i32>,
    ) -> Result<i32, Unmet> {
        let refines = refines.start.min(MAX_REFINE)..refines.end.min(MAX_REFINE);
        let mut refine = refines.start;
        loop {
            let mut trial = Trial {
                state: &self.state,
                pass,
                played: &mut self.played,
                visit_index,
                factor: step_factor(refine),
                closed_loop: self.settings.closed_loop,
                dead_zone,
                share: self.shares[frame],
                retries_left: (self.settings.patience * self.state.joints.len() as f64) as isize,
                missed: (0, 0.0),
            };
            if trial.succeeds() {
                return Ok(refine);
            }
            refine += 1 + (refine - refines.start) / 3;
            if refine >= refines.end {
                let (joint, error) = trial.missed;
                return Err(Unmet { joint, frame, error });
            }
        }
    }
}

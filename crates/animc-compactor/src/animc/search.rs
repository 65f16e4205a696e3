//! Quantises the lanes that a part leads, checking each frame's pose as it goes.
//!
//! Steps are larger than rounding alone could bear. At each frame, nodes choose their residuals from the root down,
//! answering the error above them; one whose subtree then misses tries its next best. Only when that fails are the
//! frame's steps made finer.

use std::ops::Range;

use animc_core::measure::point_error;
use animc_format::codec::{Property, REFINE_BITS, step_factor};
use glam::{DAffine3, DMat3, DQuat, DVec3};

use super::analysis::Draft;
use super::feedback::Twist;
use super::quantise::{Cell, Pass, nearest};
use super::stage::Stage;
use super::{Job, tune};
use crate::Effort;

/// Past this refinement, what misses is not the draft's doing.
const HOPELESS: i32 = 8 << REFINE_BITS;

#[derive(Clone, Copy)]
struct Settings {
    closed_loop: bool,
    /// Rounds of balancing the nodes' weights.
    rounds: usize,
    /// How many more than one try a node may take, on average, before the steps are made finer.
    patience: f64,
    /// How many rungs coarser than the last frame's the first attempt is.
    optimism: i32,
    dead_zone: f64,
    dead_slope: f64,
    alternatives: usize,
    climb: usize,
}

pub(super) struct Search<'a> {
    job: &'a Job<'a>,
    stage: Stage<'a>,
    settings: Settings,
    /// The share of each node's limit that each frame may use.
    pub shares: Vec<f64>,
    played: Vec<(DAffine3, DVec3)>,
}

impl<'a> Search<'a> {
    /// Sets the draft's steps and its prediction.
    pub fn new(job: &'a Job<'a>, stage: Stage<'a>, draft: &mut Draft) -> Self {
        let effort = job.options.effort;
        let closed_loop = !job.options.open_loop && tune("CLOSED", 1.0) > 0.0;
        let (rounds, patience, optimism) = match effort {
            Effort::Fast => (0.0, 0.0, 0.0),
            Effort::Normal => (2.0, 2.0, 1.0),
            Effort::Max => (6.0, 30.0, 2.0),
        };
        let settings = Settings {
            closed_loop,
            rounds: tune("ROUNDS", rounds) as usize,
            patience: if closed_loop { tune("PATIENCE", patience) } else { 0.0 },
            optimism: tune("OPT", optimism) as i32,
            dead_zone: tune("DZ", 0.42),
            dead_slope: tune("DS", 2.0),
            alternatives: tune("ALT", 3.0) as usize,
            climb: tune("CLIMB", 4.0) as usize,
        };
        let played = vec![(DAffine3::IDENTITY, DVec3::ZERO); stage.actors.len()];
        let mut search = Self { job, stage, settings, shares: vec![1.0; draft.times.len()], played };
        search.set_steps(draft);
        for _ in 0..settings.rounds {
            search.balance(draft);
            search.set_steps(draft);
        }
        draft.choose_prediction(job);
        search.drop_references_ahead(draft);
        search
    }

    /// Gives every channel the step at which it adds the same to the weighted error.
    fn set_steps(&mut self, draft: &mut Draft) {
        let frames = draft.times.len();
        let samples = (frames / 8).clamp(2, 12).min(frames);
        let mean_curvatures = |stage: &mut Stage, closed_loop: bool| {
            let mut sums = vec![[DVec3::ZERO; 2]; stage.actors.len()];
            for sample in 0..samples {
                stage.pose(draft, (2 * sample + 1) * frames / (2 * samples), None);
                stage.weigh(|track, axis| draft.group.tracks[track].channels[axis].moves, closed_loop);
                for (sum, actor) in sums.iter_mut().zip(&stage.actors) {
                    *sum = [0, 1].map(|kind| sum[kind] + actor.curvatures[kind] / samples as f64);
                }
            }
            sums
        };
        self.stage.actors.iter_mut().for_each(|actor| actor.stiffness = [DVec3::ZERO; 2]);
        let mut curvatures = mean_curvatures(&mut self.stage, false);
        let stiff = tune("STIFF", 0.07);
        for (actor, open) in self.stage.actors.iter_mut().zip(&mut curvatures) {
            for kind in 0..2 {
                // The floor is for a node that is scaled to nothing at the sampled frames.
                let floor =
                    actor.tracks[kind].map_or(DVec3::ONE, |track| (draft.lanes[track].allowance * 32.0).powf(-2.0));
                open[kind] = open[kind].max(floor);
                actor.stiffness[kind] = open[kind] * stiff;
            }
        }
        if self.settings.closed_loop {
            curvatures = mean_curvatures(&mut self.stage, true);
        }
        let (size, hold) = (tune("SIZE", 2.0), tune("HOLD", 0.3));
        for (actor, curvatures) in self.stage.actors.iter().zip(curvatures) {
            for (kind, track) in actor.tracks.into_iter().enumerate() {
                let Some(track) = track else { continue };
                let allowance = draft.lanes[track].allowance;
                let steps =
                    curvatures.get(kind).map_or(allowance * 0.5, |curvature| curvature.map(|part| size / part.sqrt()));
                // A channel with no residuals keeps its first error, where no refinement reaches it.
                let moves = draft.group.tracks[track].channels.map(|channel| channel.moves);
                draft.set_steps(track, DVec3::select(moves.into(), steps, allowance * hold));
            }
        }
    }

    /// Raises the weight of nodes that come near their limits and lowers the others', going by made-up rounding errors.
    fn balance(&mut self, draft: &Draft) {
        let frames = draft.times.len();
        let samples = (frames / 8).clamp(2, 12).min(frames);
        let draws = tune("DRAWS", 12.0) as usize;
        let mut strain = vec![0.0; self.stage.actors.len()];
        let mut errors = vec![Twist::default(); self.stage.actors.len()];
        let mut seed = 1_u64;
        for sample in 0..samples {
            self.stage.pose(draft, (2 * sample + 1) * frames / (2 * samples), None);
            self.stage.weigh(|track, axis| draft.group.tracks[track].channels[axis].moves, self.settings.closed_loop);
            for _ in 0..draws {
                for (index, actor) in self.stage.actors.iter().enumerate() {
                    let mut error = actor.parent.map_or(Twist::default(), |parent| {
                        let Twist { turn, shift } = errors[parent];
                        Twist {
                            turn,
                            shift: shift
                                + turn.cross(actor.world.translation - self.stage.actors[parent].world.translation),
                        }
                    });
                    for kind in 0..2 {
                        let Some(track) = actor.tracks[kind] else { continue };
                        for (axis, channel) in
                            draft.group.tracks[track].channels.iter().enumerate().filter(|(_, channel)| channel.moves)
                        {
                            seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
                            let noise = f64::from((seed >> 32) as i32) / 4_294_967_296.0 * channel.step();
                            let moved = actor.axes[kind].col(axis) * (noise - actor.gains[kind][axis].dot(&error));
                            *(if kind == 0 { &mut error.shift } else { &mut error.turn }) += moved;
                        }
                    }
                    errors[index] = error;
                    let tip = |axis: usize| {
                        (error.shift + error.turn.cross(actor.world.matrix3.col(axis) * actor.offsets[axis]))
                            .length_squared()
                    };
                    let square = tip(0).max(tip(1)).max(tip(2)) / (actor.limit * actor.limit);
                    strain[index] += square * square;
                }
            }
        }
        let (target, power) = (tune("TARGET", 0.35), tune("POWER", 1.0));
        for (actor, strain) in self.stage.actors.iter_mut().zip(strain) {
            let typical = (strain / (samples * draws) as f64).sqrt();
            actor.weight *= (typical / target).clamp(0.2, 8.0).powf(power);
        }
    }

    /// The search goes depth first, so a channel cannot follow one that it comes to later.
    fn drop_references_ahead(&self, draft: &mut Draft) {
        let mut order = vec![0; draft.lanes.len()];
        let mut stack: Vec<usize> = self.stage.roots.iter().rev().copied().collect();
        let mut next = 0;
        while let Some(actor) = stack.pop() {
            for track in self.stage.actors[actor].tracks.into_iter().flatten() {
                (order[track], next) = (next, next + 1);
            }
            stack.extend(self.stage.actors[actor].children.iter().rev());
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

    /// Fills in the draft's residuals, or gives the actor that no refinement brings inside its limit.
    pub fn run(&mut self, draft: &mut Draft) -> Result<(), usize> {
        let mut pass = Pass::new(draft);
        let mut liveliness = vec![1.0; pass.places.len()];
        let (coarse, inertia) = (tune("COARSE", 0.0), tune("INERTIA", 0.15));
        let optimism = self.settings.optimism;

        // A closed track's last frame is settled by its first, so a last frame that fails needs a finer first.
        let mut first = tune("FIRST", 0.0) as i32;
        loop {
            self.code_frame(draft, &mut pass, &liveliness, 0, first..first + HOPELESS)?;
            match self.code_frame(draft, &mut pass, &liveliness, 1, 0..first + 16) {
                Err(actor) if first > HOPELESS => return Err(actor),
                Err(_) => first = draft.group.refines[0] + 4 + first / 2,
                Ok(()) => break,
            }
        }

        let mut usual = 0.0_f64;
        for turn in 2..draft.times.len() {
            let [_, left, right, _] = draft.visits[turn].0.neighbours;
            let extra = (f64::from(((right - left).min(16) - 1).ilog2()) * coarse).round() as i32;
            let start = usual.round() as i32 - optimism + extra;
            self.code_frame(draft, &mut pass, &liveliness, turn, start..start + HOPELESS)?;
            let reached = f64::from(draft.group.refines[turn].min(start + 8) - extra)
                - if optimism == 0 { tune("DRIFT", 0.3) } else { 0.0 };
            usual = (usual + (reached - usual) * inertia.max(1.0 / turn as f64)).clamp(-16.0, 24.0);
            for (lively, place) in liveliness.iter_mut().zip(&pass.places) {
                *lively += (place.residual.unsigned_abs().min(2) as f64 - *lively) * 0.25;
            }
        }
        Ok(())
    }

    /// Codes one visit at the coarsest of `refines` that works.
    fn code_frame(
        &mut self,
        draft: &mut Draft,
        pass: &mut Pass,
        liveliness: &[f64],
        turn: usize,
        refines: Range<i32>,
    ) -> Result<(), usize> {
        let frame = draft.visits[turn].0.frame;
        pass.begin(self.job, draft, turn);
        self.stage.pose(draft, frame, Some(&pass.cells));
        if self.settings.closed_loop {
            let tracks = &draft.group.tracks;
            self.stage.weigh(
                |track, axis| tracks[track].channels[axis].moves && pass.cells[track].places[axis].is_some(),
                true,
            );
        }
        let mut refine = refines.start;
        loop {
            let mut trial = Trial {
                stage: &self.stage,
                settings: &self.settings,
                pass,
                played: &mut self.played,
                liveliness,
                turn,
                factor: step_factor(refine),
                share: self.shares[frame],
                spare: (self.settings.patience * self.stage.actors.len() as f64) as isize,
                missed: 0,
            };
            if self.stage.roots.iter().all(|&root| trial.settle(root).is_ok()) {
                break;
            }
            refine += 1 + (refine - refines.start) / 3;
            if refine >= refines.end {
                return Err(trial.missed);
            }
        }
        draft.group.refines[turn] = refine;
        pass.commit(draft, turn);
        Ok(())
    }
}

/// One attempt at one frame, with one refinement.
struct Trial<'a> {
    stage: &'a Stage<'a>,
    settings: &'a Settings,
    pass: &'a mut Pass,
    /// Each actor's decoded world matrix, and the turn that it is off by.
    played: &'a mut [(DAffine3, DVec3)],
    /// The recent mean size of each channel's residuals.
    liveliness: &'a [f64],
    turn: usize,
    factor: f64,
    share: f64,
    /// How many more placings the attempt may take.
    spare: isize,
    /// The last actor that was out of bounds.
    missed: usize,
}

impl Trial<'_> {
    /// Places an actor and all below it. The error says how many tracked actors above the miss have tried already.
    fn settle(&mut self, index: usize) -> Result<(), usize> {
        let actor = &self.stage.actors[index];
        let mut doubts = [0.0; 6];
        let mut climbed = match self.place_subtree(index, None, &mut doubts) {
            Ok(()) => return Ok(()),
            Err(climbed) if climbed > self.settings.climb || actor.tracks[..2] == [None; 2] => return Err(climbed),
            Err(climbed) => climbed,
        };
        for _ in 0..self.settings.alternatives {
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
        if !self.place(index, flipped, doubts) {
            self.missed = index;
            return Err(0);
        }
        stage.actors[index].children.iter().try_for_each(|&child| self.settle(child))
    }

    /// Chooses an actor's residuals, with its second choice on the `flipped` channel, and says whether it is in bounds.
    /// `doubts` gets how far each channel was from what it wanted, in steps.
    #[inline]
    fn place(&mut self, index: usize, flipped: Option<usize>, doubts: &mut [f64; 6]) -> bool {
        let actor = &self.stage.actors[index];
        let (above, turn) = actor.parent.map_or((DAffine3::IDENTITY, DVec3::ZERO), |parent| self.played[parent]);
        let mut local = actor.given;
        if let Some(track) = actor.tracks[0] {
            local.translation = self.pass.cells[track].predicted.truncate() + self.pass.cells[track].exact;
        }
        let mut origin = above.transform_point3(local.translation);
        let mut error = Twist { turn, shift: origin - actor.world.translation };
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
                    let dead_zone = self.settings.dead_zone / (1.0 + self.settings.dead_slope * self.liveliness[place]);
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

        if let Some(track) = actor.tracks[0] {
            origin = above.transform_point3(self.pass.value(track, Property::Translation).truncate());
        }
        match actor.tracks[1] {
            Some(track) => local.rotation = DQuat::from_vec4(self.pass.value(track, Property::Rotation)),
            None => error.turn += actor.given_turn,
        }
        if let Some(track) = actor.tracks[2] {
            self.pass.round(track, self.turn, self.factor);
            local.scale = self.pass.value(track, Property::Scale).truncate();
        }
        let matrix3 = above.matrix3 * DMat3::from_quat(local.rotation).mul_diagonal_scale(local.scale);
        self.played[index] = (DAffine3 { matrix3, translation: origin }, error.turn);
        point_error(&actor.world, &self.played[index].0, actor.offsets) <= actor.limit * self.share
    }
}

//! Chooses each channel's step from how far it moves the followed points.

use glam::DVec3;

use super::analysis::{CONSTANT_STEP, Draft};
use super::feedback::Twist;
use super::settings::Settings;
use super::stage::Stage;

/// A step, in units of the change that adds 1 to the weighted error.
const STEP_SIZE: f64 = 2.0;
/// The turning joints in one chain beyond which they are made stiffer.
const LONG_CHAIN: f64 = 16.0;

/// Sets the steps of the draft's channels, and the weights and stiffnesses of the stage's actors.
pub(super) fn choose(stage: &mut Stage, draft: &mut Draft, settings: &Settings) {
    let mut depths: Vec<f64> = Vec::with_capacity(stage.actors.len());
    for actor in &stage.actors {
        depths.push(actor.parent.map_or(0.0, |parent| depths[parent]) + f64::from(u8::from(actor.tracks[1].is_some())));
    }
    // The more joints cancel each other's errors at the frames, the more is left over between the frames.
    let long = (depths.into_iter().fold(0.0, f64::max) / LONG_CHAIN).max(1.0);
    let settings = &Settings { stiffness: settings.stiffness * long, ..*settings };
    set_steps(stage, draft, settings);
    for _ in 0..settings.rounds {
        balance(stage, draft, settings);
        set_steps(stage, draft, settings);
    }
}

/// Gives every channel the step at which it adds the same to the weighted error.
fn set_steps(stage: &mut Stage, draft: &mut Draft, settings: &Settings) {
    let frames = draft.times.len();
    let samples = (frames / 8).clamp(2, 12).min(frames);
    let mean_curvatures = |stage: &mut Stage, closed_loop: bool| {
        let mut sums = vec![[DVec3::ZERO; 2]; stage.actors.len()];
        for sample in 0..samples {
            stage.pose(draft, (2 * sample + 1) * frames / (2 * samples));
            stage.find_axes(None);
            stage.weigh(|track, axis| draft.group.tracks[track].channels[axis].moves, closed_loop);
            for (sum, actor) in sums.iter_mut().zip(&stage.actors) {
                *sum = [0, 1].map(|kind| sum[kind] + actor.curvatures[kind] / samples as f64);
            }
        }
        sums
    };
    stage.actors.iter_mut().for_each(|actor| actor.stiffness = [DVec3::ZERO; 2]);
    let mut curvatures = mean_curvatures(stage, false);
    for (actor, open) in stage.actors.iter_mut().zip(&mut curvatures) {
        for (open, track) in open.iter_mut().zip(actor.tracks) {
            // The floor is for a node that is scaled to nothing at the sampled frames.
            let coarsest = track.map_or(DVec3::ONE, |track| draft.lanes[track].allowance * 32.0);
            *open = open.max((coarsest * coarsest).recip());
        }
        actor.stiffness = open.map(|curvature| curvature * settings.stiffness);
    }
    if settings.closed_loop {
        curvatures = mean_curvatures(stage, true);
    }
    for (actor, curvatures) in stage.actors.iter().zip(curvatures) {
        for (kind, track) in actor.tracks.into_iter().enumerate() {
            let Some(track) = track else { continue };
            let allowance = draft.lanes[track].allowance;
            let steps =
                curvatures.get(kind).map_or(allowance * 0.5, |curvature| curvature.map(|part| STEP_SIZE / part.sqrt()));
            // A channel with no residuals keeps its first error, where no refinement reaches it.
            let moves = draft.group.tracks[track].channels.map(|channel| channel.moves);
            draft.set_steps(track, DVec3::select(moves.into(), steps, allowance * CONSTANT_STEP));
        }
    }
}

/// Raises the weight of nodes that come near their limits and lowers the others', going by made-up rounding errors.
fn balance(stage: &mut Stage, draft: &Draft, settings: &Settings) {
    let frames = draft.times.len();
    let samples = (frames / 8).clamp(2, 12).min(frames);
    let draws = settings.draws;
    let mut strain = vec![0.0; stage.actors.len()];
    let mut errors = vec![Twist::default(); stage.actors.len()];
    let mut seed = 1_u64;
    for sample in 0..samples {
        stage.pose(draft, (2 * sample + 1) * frames / (2 * samples));
        stage.find_axes(None);
        stage.weigh(|track, axis| draft.group.tracks[track].channels[axis].moves, settings.closed_loop);
        for _ in 0..draws {
            for (index, actor) in stage.actors.iter().enumerate() {
                let mut error = actor.parent.map_or(Twist::default(), |parent| {
                    let Twist { turn, shift } = errors[parent];
                    Twist {
                        turn,
                        shift: shift + turn.cross(actor.world.translation - stage.actors[parent].world.translation),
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
                    (error.shift + error.turn.cross(actor.world.matrix3.col(axis) * actor.probe.offsets[axis]))
                        .length_squared()
                };
                let square = tip(0).max(tip(1)).max(tip(2)) / (actor.limit * actor.limit);
                strain[index] += square * square;
            }
        }
    }
    for (actor, strain) in stage.actors.iter_mut().zip(strain) {
        let typical = (strain / (samples * draws) as f64).sqrt();
        actor.weight *= (typical / settings.strain).clamp(0.2, 8.0);
    }
}

//! Chooses each channel's step from how far it moves the followed points.

use glam::DVec3;

use super::analysis::{CONSTANT_STEP, Draft};
use super::feedback::Twist;
use super::frame_state::FrameState;
use super::settings::Settings;

/// A step, in units of the change that adds 1 to the weighted error.
const STEP_SIZE: f64 = 2.0;
/// The turning joints in one chain beyond which they are made stiffer.
const LONG_CHAIN: f64 = 16.0;

/// Sets the steps of the draft's channels, and the weights and stiffnesses of the state's joints.
pub(super) fn choose(state: &mut FrameState, draft: &mut Draft, settings: &Settings) {
    let mut depths: Vec<f64> = Vec::with_capacity(state.joints.len());
    for joint in &state.joints {
        depths.push(joint.parent.map_or(0.0, |parent| depths[parent]) + f64::from(u8::from(joint.tracks[1].is_some())));
    }
    // The more joints cancel each other's errors at the frames, the more is left over between the frames, and a
    // gap that cannot be mended costs a whole new search.
    let long = (depths.into_iter().fold(0.0, f64::max) / LONG_CHAIN).max(1.0);
    let settings = &Settings { stiffness: settings.stiffness * long * long, ..*settings };
    set_steps(state, draft, settings);
    for _ in 0..settings.rounds {
        balance(state, draft, settings);
        set_steps(state, draft, settings);
    }
}

/// Gives every channel the step at which it adds the same to the weighted error.
fn set_steps(state: &mut FrameState, draft: &mut Draft, settings: &Settings) {
    let frames = draft.times.len();
    let samples = (frames / 8).clamp(2, 12).min(frames);
    let mean_curvatures = |state: &mut FrameState, closed_loop: bool| {
        let mut sums = vec![[DVec3::ZERO; 2]; state.joints.len()];
        for sample in 0..samples {
            state.pose(draft, (2 * sample + 1) * frames / (2 * samples));
            state.find_axes(None);
            state.weigh(|track, axis| draft.group.tracks[track].channels[axis].moves, closed_loop);
            for (sum, joint) in sums.iter_mut().zip(&state.joints) {
                *sum = [0, 1].map(|kind| sum[kind] + joint.curvatures[kind] / samples as f64);
            }
        }
        sums
    };
    state.joints.iter_mut().for_each(|joint| joint.stiffness = [DVec3::ZERO; 2]);
    let mut curvatures = mean_curvatures(state, false);
    for (joint, open) in state.joints.iter_mut().zip(&mut curvatures) {
        for (open, track) in open.iter_mut().zip(joint.tracks) {
            // The floor is for a node that is scaled to nothing at the sampled frames.
            let coarsest = track.map_or(DVec3::ONE, |track| draft.inputs[track].allowance * 32.0);
            *open = open.max((coarsest * coarsest).recip());
        }
        joint.stiffness = open.map(|curvature| curvature * settings.stiffness);
    }
    if settings.closed_loop {
        curvatures = mean_curvatures(state, true);
    }
    for (joint, curvatures) in state.joints.iter().zip(curvatures) {
        for (kind, track) in joint.tracks.into_iter().enumerate() {
            let Some(track) = track else { continue };
            let allowance = draft.inputs[track].allowance;
            let steps =
                curvatures.get(kind).map_or(allowance * 0.5, |curvature| curvature.map(|part| STEP_SIZE / part.sqrt()));
            // A channel with no residuals keeps its first error, where no refinement reaches it.
            let moves = draft.group.tracks[track].channels.map(|channel| channel.moves);
            draft.set_steps(track, DVec3::select(moves.into(), steps, allowance * CONSTANT_STEP));
        }
    }
}

/// Raises the weight of nodes that come near their limits and lowers the others', going by made-up rounding errors.
fn balance(state: &mut FrameState, draft: &Draft, settings: &Settings) {
    let frames = draft.times.len();
    let samples = (frames / 8).clamp(2, 12).min(frames);
    let draws = settings.draws;
    let mut load = vec![0.0; state.joints.len()];
    let mut errors = vec![Twist::default(); state.joints.len()];
    let mut seed = 1_u64;
    for sample in 0..samples {
        state.pose(draft, (2 * sample + 1) * frames / (2 * samples));
        state.find_axes(None);
        state.weigh(|track, axis| draft.group.tracks[track].channels[axis].moves, settings.closed_loop);
        for _ in 0..draws {
            for (index, joint) in state.joints.iter().enumerate() {
                let mut error = joint.parent.map_or(Twist::default(), |parent| {
                    let Twist { angular, linear } = errors[parent];
                    Twist {
                        angular,
                        linear: linear
                            + angular.cross(joint.world.translation - state.joints[parent].world.translation),
                    }
                });
                for kind in 0..2 {
                    let Some(track) = joint.tracks[kind] else { continue };
                    let channels = draft.group.tracks[track].channels.iter().enumerate();
                    for (axis, channel) in channels.filter(|(_, channel)| channel.moves) {
                        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
                        let noise = f64::from((seed >> 32) as i32) / 4_294_967_296.0 * channel.step();
                        let moved = joint.axes[kind].col(axis) * (noise - joint.gains[kind][axis].dot(&error));
                        *(if kind == 0 { &mut error.linear } else { &mut error.angular }) += moved;
                    }
                }
                errors[index] = error;
                let tip = |axis: usize| {
                    (error.linear + error.angular.cross(joint.world.matrix3.col(axis) * joint.offsets[axis]))
                        .length_squared()
                };
                let square = tip(0).max(tip(1)).max(tip(2)) / (joint.probe.limit * joint.probe.limit);
                load[index] += square * square;
            }
        }
    }
    for (joint, load) in state.joints.iter_mut().zip(load) {
        let typical = (load / (samples * draws) as f64).sqrt();
        joint.weight *= (typical / settings.load).clamp(0.2, 8.0);
    }
}

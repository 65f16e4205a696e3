//! The final check: keys are printed, parsed again, played by the game's rules and measured against the source.

use animc_bedrock::files::Definitions;
use animc_bedrock::player::{BoundAnimation, Track};
use animc_bedrock::script::Compiler;
use animc_bedrock::space::model_to_gltf_matrix;
use animc_core::measure::{ErrorMetric, MaxError};
use animc_core::{Clip, Diagnostic, Result, Rig};
use animc_files::json::Json;
use rayon::prelude::*;
use serde_json::json;

use super::sample_times::SampleTime;
use super::{Armature, Bounds, Keys};

/// The part of the tolerance that a playback may use. The rest is for measures whose times differ by a rounding.
pub const ACCEPTED: f64 = 0.998;

/// The largest error at any probe, and the space that the probes take.
pub fn measure(
    armature: &Armature,
    rig: &Rig,
    clip: &Clip,
    samples: &[SampleTime],
    keys: &Keys,
) -> Result<(MaxError, Bounds)> {
    let text =
        animc_files::json::print(&json!({"animations": {"a": {"bones": keys.to_json(armature.skeleton.joints())}}}));
    let file = Definitions::read(&Json::parse(&text).map_err(|problem| problem.to_diagnostic(&text))?);
    let animation = BoundAnimation::new(&file.animations[0], &armature.skeleton, Compiler::default());
    let animation = animation.map_err(|problem| Diagnostic::new(problem.message))?;
    let metric = ErrorMetric { clip: 0, probes: armature.probes.clone() };
    let boxes: Vec<_> = metric.probes.iter().map(|probe| Bounds::around(probe.points.iter().copied())).collect();
    let measure_one = |sample: &SampleTime| {
        let play = |track: &Track| {
            if sample.before_jump { track.value_before(sample.clock) } else { track.value(sample.clock) }
        };
        let mut offsets = armature.skeleton.rest_offsets();
        for bone in &animation.bones {
            bone.tracks.iter().for_each(|track| offsets[bone.joint].add(track.kind, play(track), 1.0));
        }
        let bones: Vec<_> = armature.skeleton.pose(&offsets).iter().map(model_to_gltf_matrix).collect();
        let nodes = rig.local_to_world(|node| sample.drawn(rig, clip, node).to_affine());
        let moved = metric.probes.iter().zip(&boxes).map(|(probe, around)| around.moved(&bones[probe.played]));
        (metric.at(sample.time, |node| nodes[node], |bone| bones[bone]), moved.fold(Bounds::default(), Bounds::union))
    };
    let each: Vec<_> = samples.par_iter().with_min_len(256).map(measure_one).collect();
    let start = (MaxError { time: clip.start, ..MaxError::default() }, Bounds::default());
    Ok(each.into_iter().fold(start, |all, one| (all.0.max(one.0), all.1.union(one.1))))
}

//! Many captures open with one frame of the pose in which the actor was measured.

use animc_core::{Clip, Curve, Diagnostic, KeyValue, Result};
use animc_transform::Source;
use glam::DQuat;

const CODE: &str = "reference-pose";
/// In radians: more than a joint turns in one frame.
const JUMP: f64 = 0.5;
/// In seconds. Keys that are further apart were set by hand.
const LONGEST_FRAME: f64 = 0.05;

/// The time of a clip's second frame, if several joints jump to it and then go on smoothly.
fn end_of_pose(clip: &Clip) -> Option<f64> {
    let jump = |curve: &Curve<DQuat>| {
        let (&[first, second, third, ..], &[start, end, next, ..]) = (&curve.values[..], &curve.times[..]) else {
            return None;
        };
        let is_frame = start == clip.start && (end - start).max(next - end) < LONGEST_FRAME;
        (is_frame && first.angle_between(second) > JUMP.max(10.0 * second.angle_between(third))).then_some(end)
    };
    clip.tracks.values().filter_map(|tracks| jump(tracks.rotation.as_ref()?)).nth(1)
}

pub(crate) fn warning(clip: &Clip) -> Option<Diagnostic> {
    let [from, to] = [(end_of_pose(clip)? * 1e4).ceil(), (clip.duration * 1e4).floor()].map(|time| time / 1e4);
    let help = format!("cut it off with `animc blend --trim {from},{to}`, or with `trim` in animc.toml");
    let warning = Diagnostic::new("the first frame is a reference pose, from which the motion jumps away");
    Some(warning.with_code(CODE).with_cure(help))
}

/// Puts the second frame in place of each such pose, so that no time shifts.
pub(crate) fn replace(source: Source, warnings: &mut Vec<Diagnostic>) -> Result<Source> {
    fn hold<T: KeyValue>(curve: &mut Option<Curve<T>>, until: f64) {
        if let Some(curve) = curve {
            let (value, count) = (curve.sample(until), curve.times.partition_point(|&time| time < until));
            curve.values[..count].fill(value);
        }
    }
    if source.asset.clips.iter().all(|clip| end_of_pose(clip).is_none()) {
        return Ok(source);
    }
    let mut asset = source.asset.into_inner();
    for clip in &mut asset.clips {
        let Some(end) = end_of_pose(clip) else { continue };
        for tracks in clip.tracks.values_mut() {
            hold(&mut tracks.translation, end);
            hold(&mut tracks.rotation, end);
        }
    }
    warnings.retain(|warning| warning.code() != Some(CODE));
    let note = Diagnostic::new("the first frame is a reference pose, so the second plays in its place");
    warnings.push(note.with_summary("reference pose left out"));
    Source::new(asset, source.meshes)
}

//! The final check: keys are printed, parsed again, and measured as the game's rules play them.

use animc_bedrock::files::Definitions;
use animc_bedrock::player::{AnimationCurves, BoundAnimation};
use animc_bedrock::script::Compiler;
use animc_core::measure::{ErrorMetric, Measurement, PRECISION, Playback};
use animc_core::{Clip, Diagnostic, Result, Rig};
use animc_files::json::Json;

use super::{Armature, Keys};

/// The share of the tolerance that a playback may use. The rest is what this measure and a later one can miss.
const ACCEPTED: f64 = 1.0 - 2.0 * PRECISION;

/// What the game plays for the text of these keys.
///
/// # Errors
/// If that does not read back.
pub fn as_written(skeleton: &animc_bedrock::Skeleton, keys: &Keys) -> Result<AnimationCurves> {
    let bones = keys.to_json(skeleton.joints()).into();
    let text = format!(r#"{{"animations": {{"a": {{"bones": {}}}}}}}"#, animc_files::json::print(&bones));
    let file = Definitions::read(&Json::parse(&text).map_err(|problem| problem.to_diagnostic(&text))?);
    let animation = BoundAnimation::new(&file.animations[0], skeleton, Compiler::default());
    Ok(AnimationCurves::new(&animation.map_err(|problem| Diagnostic::new(problem.message))?, skeleton, 1.0))
}

/// Measures the keys of `source`, clip number `index`, at every probe.
pub(super) fn measure(
    armature: &Armature,
    (rig, source): (&Rig, &Clip),
    index: usize,
    keys: &Keys,
    tolerance: f64,
) -> Result<Measurement> {
    let span = Some([source.start, source.end()]);
    let metric = ErrorMetric { clip: index, span, ..armature.metric(tolerance * ACCEPTED) };
    let curves = as_written(&armature.skeleton, keys)?;
    let played = Playback { shift: -source.start, ..curves.playback() };
    Ok(metric.measure(Playback { hides: true, ..Playback::new(rig, source) }, played))
}

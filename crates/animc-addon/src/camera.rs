//! Camera paths as a script for Bedrock's script API.

use std::fmt::Write;

use animc_core::{Diagnostic, Validated};
use animc_files::json::decimal;
use animc_files::names::Identifier;
use animc_files::warning_listing;
use animc_transform::camera_path::{self, View};
use serde_json::json;

use crate::switching;

const PLAYER: &str = include_str!("camera.js");
/// The vertical fields of view that the game takes, in degrees.
const FIELDS_OF_VIEW: std::ops::RangeInclusive<f64> = 30.0..=110.0;

/// The first version of the script API with `setFov`.
pub const SCRIPT_API: &str = "2.2.0";

/// A module that plays the camera paths of an entity, or `None` if the view never changes. `shorts` holds the short
/// name of each clip.
pub fn script(
    asset: &Validated,
    identifier: &Identifier,
    shorts: &[String],
    warnings: &mut Vec<Diagnostic>,
) -> Option<String> {
    let paths = camera_path::of_clips(asset, true, warnings);
    let still = paths.first()?.first()?;
    let uncut = |view: &View| row(&View { cut: false, ..*view });
    if paths.iter().flatten().all(|view| uncut(view) == uncut(still)) {
        return None;
    }
    let (switcher, states) = switching::names(shorts);
    let mut shots = String::new();
    let mut clamped = Vec::new();
    for (index, (name, views)) in shorts.iter().zip(&paths).enumerate() {
        let is_clamped = |view: &View| field_of_view(view).is_some_and(|angle| !FIELDS_OF_VIEW.contains(&angle));
        clamped.extend(views.iter().any(is_clamped).then(|| asset.clip_label(index)));
        let rows: String = views.iter().map(row).collect();
        let (animation, state) = (json!(identifier.animation(name)), json!(states[index]));
        writeln!(shots, "  [{}, {{ animation: {animation}, state: {state}, views: [\n{rows}  ] }}],", json!(name))
            .ok()?;
    }
    warnings.extend(warning_listing(
        clamped,
        "Bedrock's field of view is from 30 to 110 degrees, and is clamped in these clips",
    ));
    let (imports, player) = PLAYER.split_once('\n')?;
    Some(format!(
        "{imports}\n\nconst ENTITY = {};\nconst SWITCHER = {};\n\
         // For each tick: x, y and z in the model, yaw, pitch, field of view (0 for none), and 1 at a cut.\n\
         const SHOTS = new Map([\n{shots}]);\n{player}",
        json!(identifier.to_string()),
        json!(identifier.controller(&switcher))
    ))
}

/// From top to bottom of a 16:9 screen, whose width is the 36 mm sensor's.
fn field_of_view(view: &View) -> Option<f64> {
    view.lens.map(|lens| 2.0 * libm::atan2(18.0 * 9.0 / 16.0, lens).to_degrees())
}

fn row(view: &View) -> String {
    let angle = field_of_view(view).map_or(0.0, |angle| angle.clamp(*FIELDS_OF_VIEW.start(), *FIELDS_OF_VIEW.end()));
    let [x, y, z] = view.position.to_array();
    format!(
        "    [{}],\n",
        [x, y, z, view.yaw, view.pitch, angle, f64::from(view.cut)].map(|value| decimal(value, 4)).join(", ")
    )
}

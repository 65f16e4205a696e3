//! What glTF has no place for, as it is kept under `extras.animc`. docs/reference/gltf.md describes it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// The ratio of width to height of a camera that gives none.
pub(super) const DEFAULT_ASPECT: f64 = 16.0 / 9.0;
/// The scalar that holds a camera's focal length.
pub(super) const LENS: &str = "lens";
/// The most that a marked jump's first key may lie before its second; a wider gap means that the keys were edited.
pub(super) const WIDEST_JUMP: f64 = 0.005;

/// Half the height of a sensor whose longer side is 36 mm.
pub(super) fn half_sensor_height(aspect: f64) -> f64 {
    18.0 / aspect.max(1.0)
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct NodeExtras {
    #[serde(skip_serializing_if = "is_default")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub scalars: BTreeMap<String, f64>,
    /// It moved a mesh of the source, though it carries no box.
    #[serde(skip_serializing_if = "is_default")]
    pub deforms: bool,
    /// Its boxes were fitted around other shapes.
    #[serde(skip_serializing_if = "is_default")]
    pub stand_in: bool,
}

#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct ClipExtras {
    #[serde(rename = "loop", skip_serializing_if = "is_default")]
    pub looping: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub frame_rate: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub span: Option<Span>,
    /// Seconds added to every channel's times, which glTF does not allow below 0.
    #[serde(skip_serializing_if = "is_default")]
    pub shift: f64,
    /// The one channel is only there because glTF demands one.
    #[serde(skip_serializing_if = "is_default")]
    pub placeholder: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub events: Vec<EventExtras>,
    #[serde(skip_serializing_if = "is_default")]
    pub scalars: Vec<ScalarExtras>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Span {
    pub start: f64,
    pub duration: f64,
    /// The first and last time of the channels. Where they differ, another program has edited the clip.
    pub keys: [f64; 2],
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct EventExtras {
    pub time: f64,
    pub kind: String,
    #[serde(default)]
    pub payload: String,
    #[serde(skip_serializing_if = "is_default")]
    pub node: Option<usize>,
}

#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct ScalarExtras {
    pub node: usize,
    pub name: String,
    pub times: Vec<f64>,
    pub values: Vec<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub step: bool,
    /// The arriving and the leaving slope of each key of a spline.
    #[serde(skip_serializing_if = "is_default")]
    pub tangents: Option<Vec<[f64; 2]>>,
}

#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub(super) struct SamplerExtras {
    /// Keys that stand for the moment of the key after them.
    pub jumps: Vec<usize>,
    /// Keys that were added on the curve just before those, to keep it in place for other programs.
    #[serde(skip_serializing_if = "is_default")]
    pub approaches: Vec<usize>,
}

//! What there is to tell of an entity of some kind.

use animc_core::Clip;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::roles::Cast;
use crate::config::Kind;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KindReport {
    pub kind: Kind,
    /// Each role that has a clip, with the clip's name.
    pub roles: Vec<(String, String)>,
    /// What was measured of a role's clip, by role.
    pub remarks: Vec<(String, String)>,
    /// What else was chosen or measured, each as a label and a few words.
    pub notes: Vec<(String, String)>,
    /// More keys for `--json`.
    pub details: Map<String, Value>,
}

impl KindReport {
    pub(super) fn new(kind: Kind, cast: &Cast, clips: &[Clip]) -> Self {
        let roles = cast.filled().map(|(role, clip)| (role.to_owned(), clips[clip].name.clone())).collect();
        Self { kind, roles, remarks: Vec::new(), notes: Vec::new(), details: Map::new() }
    }

    /// A label and a text for each line to print.
    pub fn rows(&self) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        for (role, clip) in &self.roles {
            let remark = self.remarks.iter().find(|(own, _)| own == role);
            rows.push(vec![role.clone(), remark.map_or(clip.clone(), |(_, remark)| format!("{clip}, {remark}"))]);
        }
        rows.extend(self.notes.iter().map(|(label, text)| vec![label.clone(), text.clone()]));
        rows
    }

    /// The keys that it adds to an entry of `--json`.
    pub fn json(&self) -> Map<String, Value> {
        let roles = Map::from_iter(self.roles.iter().map(|(role, clip)| (role.clone(), json!(clip))));
        let mut keys = Map::from_iter([("kind".to_owned(), json!(self.kind)), ("roles".to_owned(), roles.into())]);
        keys.extend(self.details.clone());
        keys
    }
}

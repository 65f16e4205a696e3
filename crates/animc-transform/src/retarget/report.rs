//! What a retarget did, and how well.

use std::fmt;

use animc_core::Length;
use animc_files::Written;
use serde_json::{Value, json};

use super::figure::Figure;
use super::measure::{Measured, RetargetError};
use super::pairing::{Method, Pairing};
use crate::edits::Facing;

/// A bone of the target, and what it follows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// Which part of a humanoid it is, if any.
    pub part: Option<String>,
    pub node: Option<String>,
    pub bone: String,
}

#[derive(Clone, Debug)]
pub struct Report {
    pub method: Method,
    /// The target's parts, and its other bones that have a partner.
    pub pairs: Vec<Pair>,
    /// By clip, between humanoids.
    pub clips: Vec<(String, Measured)>,
    /// Whether the slide is that of the keys as they are written.
    pub is_on_keys: bool,
    /// For each node of the target, the node of the result that it follows.
    pub nodes: Vec<Option<usize>>,
    /// Whether the target's bones keep the paths of those nodes, in place of turning about their own pivots.
    pub keeps_path: bool,
    /// The way that a humanoid result faces.
    pub facing: Facing,
}

impl Report {
    pub(super) fn new([source, target]: &[Figure; 2], pairing: &Pairing) -> Self {
        let parts = pairing.bodies[1].iter().flat_map(|body| body.parts());
        let mut listed: Vec<(Option<String>, usize)> = parts.map(|(part, node)| (Some(part), node)).collect();
        let is_part = pairing.bodies[1].as_ref().map_or(vec![false; target.len()], |body| body.mask(target.len()));
        listed.extend(
            (0..target.len()).filter(|&node| pairing.nodes[node].is_some() && !is_part[node]).map(|node| (None, node)),
        );
        let pair = |(part, bone): (Option<String>, usize)| Pair {
            part,
            node: pairing.nodes[bone].map(|node| source.rig.label(node)),
            bone: target.rig.label(bone),
        };
        Self {
            method: pairing.method,
            pairs: listed.into_iter().map(pair).collect(),
            clips: Vec::new(),
            is_on_keys: false,
            nodes: pairing.nodes.clone(),
            keeps_path: false,
            facing: Facing::PosZ,
        }
    }

    /// Puts the retarget's own error beside the keys', unless the writer has.
    pub fn add_to(&self, written: &mut Written) {
        if !written.details.contains_key("retarget") {
            written.summary.push(self.to_string());
            written.details.insert("retarget".to_owned(), self.to_json());
        }
    }

    pub fn to_json(&self) -> Value {
        let pairs = self.pairs.iter().map(|pair| json!({"part": pair.part, "node": pair.node, "bone": pair.bone}));
        let clips = self.clips.iter().map(|(clip, Measured { error, .. })| {
            let slide = Length::from_metres(error.slide).px();
            json!({"clip": clip, "arms_degrees": error.arms, "legs_degrees": error.legs, "slide_px_per_second": slide})
        });
        json!({"method": self.method.name(), "pairs": Value::from_iter(pairs), "clips": Value::from_iter(clips)})
    }

    /// Each figure of the clip in which it is largest.
    pub fn worst(&self) -> Option<RetargetError> {
        self.clips.iter().map(|(_, measured)| measured.error).reduce(RetargetError::max)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.pairs.iter().filter(|pair| pair.node.is_some()).count();
        write!(f, "retargeted {count} bone{}", if count == 1 { "" } else { "s" })?;
        let Some(RetargetError { arms, legs, slide }) = self.worst() else { return Ok(()) };
        let when = if self.is_on_keys { "" } else { " before the keys" };
        let slide = Length::from_metres(slide).px();
        write!(f, " (arms {arms:.1} and legs {legs:.1} degrees off, feet slide {slide:.2} px/s{when})")
    }
}

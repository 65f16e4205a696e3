//! An asset with its bones and keys, and what there is to report of them.

use std::collections::BTreeSet;

use animc_bedrock::space::model_to_gltf_matrix;
use animc_compactor::bedrock::Keys;
use animc_core::measure::MaxError;
use animc_core::{Clip, Diagnostic, Validated};
use animc_files::names::Identifier;
use animc_files::{Accuracy, Content, Written, note_listing, warning_listing};
use animc_transform::retarget::Report;
use serde_json::{Map, Value, json};

use crate::events::{self, Listener};
use crate::{Animated, Precision, Skeleton, animation};

pub(crate) struct Conversion<'a> {
    pub asset: &'a Validated,
    pub identifier: Identifier,
    pub skeleton: Skeleton,
    /// The short name of each clip.
    pub shorts: Vec<String>,
    pub animated: Vec<Animated>,
}

/// The warning for the tracks that bones cannot play, if there are any.
pub fn dropped_tracks(asset: &Validated) -> Option<Diagnostic> {
    let mut scalars = BTreeSet::new();
    for (&node, tracks) in asset.clips.iter().flat_map(|clip| &clip.tracks) {
        let moving = tracks.scalars.iter().filter(|(name, curve)| *name != "lens" && curve.constant_value().is_none());
        scalars.extend(moving.map(|(name, _)| format!("{} {name}", asset.rig.label(node))));
    }
    let warning = warning_listing(scalars, "bones cannot play these tracks, which are left out")?;
    Some(warning.with_cure("to keep the motion of a shape key or a property, animate it with bones"))
}

impl Conversion<'_> {
    /// The clips that have another name, and the tracks that bones cannot play.
    pub fn changes(&self) -> impl Iterator<Item = Diagnostic> {
        let Self { asset, shorts, .. } = self;
        let renamed = asset.clips.iter().zip(shorts).filter(|(clip, short)| clip.name != **short);
        let renames = renamed.map(|(clip, short)| format!("{} -> {short}", clip.name));
        note_listing(renames, "these clips have other names as animations", ["clip", "renamed"])
            .into_iter()
            .chain(dropped_tracks(asset))
    }

    /// An animation as the Java Edition mods read it.
    pub fn mod_entry(&self, clip: &Clip, keys: &Keys, warnings: &mut Vec<Diagnostic>) -> Map<String, Value> {
        let mut entry = animation::entry(self.skeleton.bones(), keys, clip.looping);
        events::add(&mut entry, clip, &self.skeleton, Listener::Mod, warnings);
        entry
    }

    /// The report of a retarget onto bones that exist, with the feet's slide as the keys play it.
    pub fn remeasure(&self, retarget: &Report) -> Report {
        let mut report = Report { is_on_keys: true, ..retarget.clone() };
        let (joints, rig) = (self.skeleton.joints(), &self.asset.rig);
        let (bones_at_rest, nodes_at_rest) = (joints.to_rig().rest_world(), rig.rest_world());
        for (((_, measured), clip), done) in report.clips.iter_mut().zip(&self.asset.clips).zip(&self.animated) {
            measured.error.slide = measured.footfalls.slide(|node, time| {
                let Some(bone) = self.skeleton.bone_of(node).and_then(|name| joints.find(name)) else {
                    return clip.world_pose(rig, time)[node];
                };
                let offsets = Vec::from_iter(done.keys.bones.iter().map(|bone| bone.play(time - clip.start)));
                model_to_gltf_matrix(&joints.pose(&offsets)[bone]) * bones_at_rest[bone].inverse() * nodes_at_rest[node]
            });
        }
        report
    }

    /// All but the content.
    pub fn report(&self, precision: Precision) -> Written {
        let Self { asset, identifier, skeleton, shorts, animated } = self;
        let worst = animated.iter().map(|clip| clip.worst).reduce(MaxError::max);
        let keys: usize = animated.iter().map(|clip| clip.keys.count()).sum();
        let counts = [(skeleton.bones().len(), "bone"), (skeleton.cube_count(), "cube"), (keys, "key")];
        let counts = counts.into_iter().filter(|&(count, noun)| count > 0 || noun == "key");
        let nodes = (0..asset.rig.nodes.len()).map(|node| {
            let (bone, locator) = (skeleton.bone_of(node), skeleton.locator_of(node));
            json!({"node": asset.rig.nodes[node].name, "bone": bone, "locator": locator})
        });
        let animations = asset.clips.iter().zip(shorts).zip(animated).map(|((clip, short), done)| {
            json!({"clip": clip.name, "animation": identifier.animation(short), "keys": done.keys.count()})
        });
        let details: [(&str, Value); 6] = [
            ("name", identifier.to_string().into()),
            ("keys", keys.into()),
            ("bones", skeleton.bones().len().into()),
            ("cubes", skeleton.cube_count().into()),
            ("node_bones", nodes.collect()),
            ("animations", animations.collect()),
        ];
        Written {
            accuracy: worst.map(|worst| Accuracy::new(asset, worst, precision.tolerance)),
            summary: counts
                .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }))
                .collect(),
            details: details.into_iter().map(|(key, value)| (key.to_owned(), value)).collect(),
            ..Written::new(Content::File(Vec::new()))
        }
    }
}

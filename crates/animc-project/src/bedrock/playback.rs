//! Plays generated packs by Bedrock's rules, for the verifier.

use animc_addon::{Packs, Skeleton};
use animc_bedrock::Skeleton as Joints;
use animc_bedrock::player::Player;
use animc_bedrock::space::model_to_gltf_matrix;
use animc_core::{Diagnostic, Result, Rig};
use glam::DAffine3;

use crate::verifier::Playback;

#[derive(Clone)]
pub(super) struct PackPlayback {
    player: Player,
    /// For each parameter.
    properties: Vec<String>,
    /// As [`frames`] gives them.
    bones: Vec<Option<(usize, DAffine3)>>,
}

impl PackPlayback {
    /// Reads the one entity of `packs` back from its files.
    pub fn new(packs: Packs, properties: Vec<String>, skeleton: &Skeleton, rig: &Rig) -> Result<Self> {
        let library = packs.library();
        let entity = library.entities().next().ok_or_else(|| Diagnostic::new("the generated pack has no entity"))?;
        let (player, _) = Player::for_entity(&library, entity)?;
        Ok(Self { bones: frames(player.skeleton(), skeleton, rig), player, properties })
    }
}

/// For each node that has a bone among `joints`: that bone, and the node in the bone's frame.
pub(super) fn frames(joints: &Joints, skeleton: &Skeleton, rig: &Rig) -> Vec<Option<(usize, DAffine3)>> {
    let (bone_rest, node_rest) = (joints.pose(&joints.rest_offsets()), rig.rest_world());
    let bones = node_rest.iter().enumerate().map(|(node, rest)| {
        let bone = joints.find(skeleton.bone_of(node)?)?;
        // A node that rests flat tells nothing of its frame; the error of single clips still covers it.
        (rest.matrix3.determinant() != 0.0).then(|| (bone, model_to_gltf_matrix(&bone_rest[bone]).inverse() * *rest))
    });
    bones.collect()
}

impl Playback for PackPlayback {
    fn step(&mut self, seconds: f64, parameters: &[f64], pose: &mut [Option<DAffine3>]) -> Result<()> {
        for (name, &value) in self.properties.iter().zip(parameters) {
            self.player.inputs.set_property(name, value as f32);
        }
        self.player.advance(seconds)?;
        let played = self.player.pose();
        for (node, bone) in pose.iter_mut().zip(&self.bones) {
            *node = bone.map(|(bone, frame)| model_to_gltf_matrix(&played[bone]) * frame);
        }
        Ok(())
    }
}

//! Bones that turn with the entity's gaze.

use animc_addon::{Addon, Skeleton};
use animc_core::{Diagnostic, Result, Role};
use serde_json::{Map, json};

use super::expr::Expr::Number;
use crate::Entity;
use crate::config::Source;
use crate::entity::bone;

/// The degrees up and down, and to each side, that all its bones turn together.
const LIMITS: [f64; 2] = [40.0, 70.0];

/// The nodes of the key `gaze`, each with its share. A joint wins over a mesh of its name.
pub(super) fn nodes(entity: &Entity, source: &Source) -> Result<Vec<(usize, f64)>> {
    let rig = &entity.asset.rig;
    let mut nodes = Vec::new();
    for (name, share) in entity.written.gaze.iter() {
        if !(0.0..=1.0).contains(share) {
            return Err(source.fault(name, format!("the share {share} is out of range"), "give a number from 0 to 1"));
        }
        let joint = rig.nodes.iter().position(|node| node.role == Role::Bone && node.name == name.value);
        nodes.push((joint.map_or_else(|| bone(rig, name, source), Ok)?, *share));
    }
    Ok(nodes)
}

/// Adds the turn to the pose of the layers, for as long as the entity lives.
pub(super) fn add(addon: &mut Addon, nodes: &[(usize, f64)], skeleton: &Skeleton) -> Result<()> {
    let mut bones = Map::new();
    for &(node, share) in nodes.iter().filter(|(_, share)| *share > 0.0) {
        let bone =
            skeleton.bone_of(node).ok_or_else(|| Diagnostic::new("a bone of its gaze has no bone on Bedrock"))?;
        let angle = |axis: &str, limit: f64| {
            format!("math.clamp(q.target_{axis}_rotation, -{limit}, {limit}) * {}", Number(share))
        };
        bones.insert(bone.to_owned(), json!({"rotation": [angle("x", LIMITS[0]), angle("y", LIMITS[1]), 0]}));
    }
    if bones.is_empty() {
        return Ok(());
    }
    let short = addon.add_written_animation("gaze", json!({"loop": true, "bones": bones}));
    let alive = json!({"animations": [short], "transitions": [{"dead": "!q.is_alive"}], "blend_transition": 0.2});
    let controller = json!({"initial_state": "alive", "states": {"alive": alive, "dead": {}}});
    addon.add_controller(&addon.free_short("looking"), controller);
    Ok(())
}

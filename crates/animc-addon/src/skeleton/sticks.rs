//! Something to see, for a source that has no boxes: a knob at each joint and a stick to each child.

use animc_core::measure::axis_lengths;
use animc_core::{Asset, Cube, Face, Model, Role, Side, Texture};
use glam::{DAffine3, DQuat, DVec2, DVec3};

use super::selection::{Fate, ever};

const BONE_COLOUR: [u8; 4] = [226, 220, 200, 255];
const KNOB_COLOUR: [u8; 4] = [224, 122, 47, 255];
const TEXTURE_SIDE: u32 = 16;

/// The boxes stay within `shell` of the bones, so they ask little more of the keys than the bare nodes do.
pub fn figure(asset: &Asset, pose: &[DAffine3], fates: &[Fate], shell: f64) -> Model {
    let nodes = &asset.rig.nodes;
    let is_drawn = |node: &usize| fates[*node] != Fate::LeftOut && nodes[*node].role != Role::Locator;
    let origins: Vec<DVec3> = (0..nodes.len()).filter(is_drawn).map(|node| pose[node].translation).collect();
    let size = origins.iter().map(|origin| origin.distance(origins[0])).fold(0.0, f64::max);
    let knob = if size > shell { (size / 30.0).min(shell) } else { shell };
    let painted = |mut cube: Cube, top: f64| {
        cube.faces = Side::ALL.map(|_| Some(Face::upright(DVec2::new(2.0, top), DVec2::splat(4.0))));
        cube
    };
    let mut cubes = Vec::new();
    for node in (0..nodes.len()).filter(is_drawn) {
        let offset = nodes[node].rest.translation;
        let slides = |clip: &animc_core::Clip| {
            let far = |value: DVec3| value.distance(offset) > offset.length() / 4.0;
            clip.tracks.get(&node).is_some_and(|tracks| ever(&tracks.translation, far))
        };
        let length = nodes[node].parent.map_or(0.0, |parent| pose[parent].transform_vector3(offset).length());
        if length > 0.0 || nodes[node].parent.is_none() {
            cubes.push(painted(Cube::new(node, DVec3::ZERO, knob / axis_lengths(&pose[node])), 10.0));
        }
        if let Some(parent) = nodes[node].parent.filter(|_| length > knob && !asset.clips.iter().any(slides)) {
            let width = knob / 2.0 * offset.length() / length;
            let mut stick = Cube::new(parent, offset / 2.0, DVec3::new(width, offset.length(), width));
            stick.rotation = DQuat::from_rotation_arc(DVec3::Y, offset.normalize());
            cubes.push(painted(stick, 2.0));
        }
    }
    let half = (TEXTURE_SIDE * TEXTURE_SIDE / 2) as usize;
    let rgba = [BONE_COLOUR.repeat(half), KNOB_COLOUR.repeat(half)].concat();
    Model::new(cubes, Texture { width: TEXTURE_SIDE, height: TEXTURE_SIDE, rgba })
}

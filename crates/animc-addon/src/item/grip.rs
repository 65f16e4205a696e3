//! Finds where and how a model is held, and moves it there.
//!
//! A held model has its grip at [`BOUND_POINT`], its tip at +Y and its front at +Z, all under one new root.

use animc_core::{Asset, Diagnostic, Node, Result, Role, Transform};
use animc_files::names::legal;
use animc_transform::mesh::bounds;
use glam::{DAffine3, DQuat, DVec3};

use super::hands::BOUND_POINT;
use super::shaft;
use super::surface::{self, Surfel};

/// The name of the new root, whose bone is bound to the hand.
pub const HELD: &str = "held";
/// A bone with one of these names would follow the player's, in place of its own parent.
const PLAYER_BONES: &str = "root waist body head hat helmet jacket cape leftarm rightarm leftsleeve rightsleeve \
    leftitem rightitem leftleg rightleg leftpants rightpants";
const ADD_A_GRIP: &str = "add an empty called grip where the hand goes";

/// Puts the model into the hand, and says where it is held and how it was turned.
///
/// # Errors
/// If it shows nothing.
pub fn hold(asset: &mut Asset, warnings: &mut Vec<Diagnostic>) -> Result<String> {
    let mut surfels = surface::sample(asset);
    let middle = surface::centroid(&surfels)
        .ok_or_else(|| Diagnostic::new("it has no model to hold").with_cure("export it with its meshes"))?;
    let [low, high] = bounds(surfels.iter().map(|surfel| surfel.point));
    let node = find_grip(asset, &surfels);
    let is_adrift = node.is_none() && DVec3::ZERO.clamp(low, high).length() > low.distance(high).max(0.5);
    let mut place = if is_adrift { shaft::middle(&surfels).unwrap_or(middle) } else { DVec3::ZERO };
    let mut axes = None;
    if let Some(node) = node {
        let world = Transform::from_affine(&asset.rig.rest_world()[node], &Transform::IDENTITY);
        place = world.translation;
        if let Some(handle) = mesh_middle(asset, node, &surfels) {
            place = handle;
        } else if asset.rig.nodes[node].rest.rotation.xyz().length() > 1e-3 {
            axes = Some(world.rotation);
        }
    }

    surfels.iter_mut().for_each(|surfel| surfel.point -= place);
    let upright = if axes.is_some() { None } else { shaft::upright(&surfels) };
    let rotation = upright.or(axes.map(DQuat::inverse)).unwrap_or_default();
    let [low, high] = bounds(surfels.iter().map(|surfel| rotation * surfel.point));
    if is_adrift {
        if upright.is_some() {
            place += rotation.inverse() * DVec3::Y * (low.y + 0.12 * (high.y - low.y));
        }
        let warning = Diagnostic::new("the model lies far from the origin and has no grip, so its grip is a guess");
        warnings.push(warning.with_cure(ADD_A_GRIP));
    } else if node.is_none() && upright.is_some() && high.y < -1.3 * low.y {
        warnings.push(Diagnostic::new("it has no grip, and the origin is halfway along it").with_cure(ADD_A_GRIP));
    }

    let mut note = match node {
        Some(node) => format!("at {}", asset.rig.label(node)),
        None => if is_adrift { "guessed" } else { "at the origin" }.to_owned(),
    };
    let tip = rotation.inverse() * DVec3::Y;
    if upright.is_some() && tip.y < 0.999 {
        note.push_str(&format!("; the tip was at {}", direction_name(tip)));
    }
    move_roots(asset, rotation, place);
    add_root(asset);
    Ok(note)
}

/// The node called `grip`, in any spelling. One that only marks a place comes before a mesh.
fn find_grip(asset: &Asset, surfels: &[Surfel]) -> Option<usize> {
    let is_grip = |node: &usize| {
        let name = asset.rig.nodes[*node].name.to_lowercase();
        let words = name.rsplit([':', '|']).next().unwrap_or_default().split(|letter: char| !letter.is_alphabetic());
        words.filter(|word| !["", "locator"].contains(word)).eq(["grip"])
    };
    (0..asset.rig.nodes.len()).filter(is_grip).min_by_key(|&node| mesh_middle(asset, node, surfels).is_some())
}

/// The middle of a part of the model, such as a handle, whose own origin may be anywhere. `None` for a bone, and for a
/// node that carries nothing or most of the model.
fn mesh_middle(asset: &Asset, node: usize, surfels: &[Surfel]) -> Option<DVec3> {
    let is_below: Vec<bool> =
        (0..asset.rig.nodes.len()).map(|own| asset.rig.lineage(own).any(|above| above == node)).collect();
    let own = || surfels.iter().filter(|surfel| is_below[surfel.node]);
    let is_part = asset.rig.nodes[node].role != Role::Bone && own().count() < surfels.len() / 2;
    surface::centroid(own()).filter(|_| is_part)
}

/// Like `-x`, or `+x+y` for a slant.
fn direction_name(direction: DVec3) -> String {
    let parts = direction.to_array().into_iter().zip(['x', 'y', 'z']).filter(|(part, _)| part.abs() > 0.3);
    parts.flat_map(|(part, axis)| [if part < 0.0 { '-' } else { '+' }, axis]).collect()
}

/// Brings `place` to the origin, and rotates all about it.
fn move_roots(asset: &mut Asset, rotation: DQuat, place: DVec3) {
    let matrix = DAffine3::from_quat(rotation) * DAffine3::from_translation(-place);
    for (index, node) in asset.rig.nodes.iter_mut().enumerate().filter(|(_, node)| node.parent.is_none()) {
        node.rest.translation = matrix.transform_point3(node.rest.translation);
        node.rest.rotation = rotation * node.rest.rotation;
        for tracks in asset.clips.iter_mut().filter_map(|clip| clip.tracks.get_mut(&index)) {
            tracks.rotation.iter_mut().for_each(|curve| curve.map_linear(|value| rotation * value));
            if let Some(curve) = &mut tracks.translation {
                curve.map_linear(|value| rotation * value);
                curve.values.iter_mut().for_each(|value| *value += matrix.translation);
            }
        }
    }
}

/// Puts [`HELD`] above all other nodes, as the first.
fn add_root(asset: &mut Asset) {
    for node in &mut asset.rig.nodes {
        node.parent = Some(node.parent.map_or(0, |parent| parent + 1));
        let name = legal(&node.name, "");
        if name == HELD || PLAYER_BONES.split_whitespace().any(|bone| bone == name) {
            node.name = format!("item_{name}");
        }
    }
    let rest = Transform { translation: BOUND_POINT, ..Transform::IDENTITY };
    asset.rig.nodes.insert(0, Node::new(HELD, None).with_rest(rest).with_role(Role::Bone));
    for clip in &mut asset.clips {
        clip.tracks = std::mem::take(&mut clip.tracks).into_iter().map(|(node, tracks)| (node + 1, tracks)).collect();
        clip.events.iter_mut().flat_map(|event| &mut event.locator).for_each(|node| *node += 1);
    }
    if let Some(model) = &mut asset.model {
        model.cubes.iter_mut().for_each(|cube| cube.node += 1);
        model.deformers = model.deformers.iter().map(|node| node + 1).collect();
    }
}

//! The source of a retarget, to be shown beside its result.

use animc_core::{Asset, Result, Role};
use animc_transform::edits::edit;
use animc_transform::retarget::humanoid_parts;
use animc_transform::{Edits, Facing, Source, mesh};

use crate::scene::{Meshes, Subject};

/// Turned to face +Z, as its result does. `facing` counts where it is no humanoid, whose legs would tell.
pub fn source(name: String, Source { asset, meshes }: Source, facing: Facing) -> Result<Subject> {
    let mut asset = asset.into_inner();
    let facing = facing_of_humanoid(&asset, &meshes).unwrap_or(facing);
    edit(&mut asset, &Edits { facing, ..Edits::default() })?;
    let mut subject = Subject::new(name, asset.validate()?);
    subject.meshes = (!meshes.meshes.is_empty()).then_some(Meshes { scene: meshes, scale: 1.0 });
    without_controls(subject)
}

/// Takes IK targets and the like out of the skeleton: bones that move no vertex, and are not the tip of a limb.
pub fn without_controls(subject: Subject) -> Result<Subject> {
    let mut asset = subject.asset.into_inner();
    let rig = &mut asset.rig;
    let mut moves_vertices = vec![false; rig.nodes.len()];
    for cube in asset.model.iter().flat_map(|model| &model.cubes) {
        moves_vertices[cube.node] = true;
    }
    for mesh in subject.meshes.iter().flat_map(|meshes| &meshes.scene.meshes) {
        let influences = mesh.primitives.iter().flat_map(|primitive| &primitive.influences);
        let joints = influences.filter(|it| it.weight > 0.0).filter_map(|it| mesh.joints.get(it.joint as usize));
        for node in joints.map(|joint| joint.node).chain([mesh.node]) {
            moves_vertices.get_mut(node).into_iter().for_each(|moves| *moves = true);
        }
    }
    let mut is_tip = vec![true; rig.nodes.len()];
    for (index, node) in rig.nodes.iter().enumerate().rev() {
        let Some(parent) = node.parent.filter(|_| moves_vertices[index]) else { continue };
        moves_vertices[parent] = true;
        is_tip[parent] &= node.role != Role::Bone;
    }
    let bones = Vec::from_iter((0..rig.nodes.len()).filter(|&node| rig.nodes[node].role == Role::Bone));
    let ends_limb = |node: usize| rig.nodes[node].parent.is_some_and(|parent| moves_vertices[parent] && is_tip[parent]);
    let controls = Vec::from_iter(bones.iter().copied().filter(|&node| !moves_vertices[node] && !ends_limb(node)));
    // Where most bones move nothing, the mesh is only a prop.
    if 2 * controls.len() < bones.len() {
        for node in controls {
            rig.nodes[node].role = Role::Control;
        }
    }
    Ok(Subject { asset: asset.validate()?, ..subject })
}

fn facing_of_humanoid(asset: &Asset, meshes: &mesh::Scene) -> Option<Facing> {
    let (parts, rest) = (humanoid_parts(asset, meshes), asset.rig.rest_world());
    let place = |wanted: &str| Some(rest[parts.iter().find(|(part, _)| part == wanted)?.1].translation);
    let left = place("left thigh")? - place("right thigh")?;
    let candidates = [(Facing::PosZ, left.x), (Facing::NegZ, -left.x), (Facing::PosX, -left.z), (Facing::NegX, left.z)];
    candidates.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(facing, _)| facing)
}

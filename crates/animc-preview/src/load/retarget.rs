//! The source of a retarget, to be shown beside its result.

use animc_core::{Asset, Result};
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
    Ok(subject)
}

fn facing_of_humanoid(asset: &Asset, meshes: &mesh::Scene) -> Option<Facing> {
    let (parts, rest) = (humanoid_parts(asset, meshes), asset.rig.rest_world());
    let place = |wanted: &str| Some(rest[parts.iter().find(|(part, _)| part == wanted)?.1].translation);
    let left = place("left thigh")? - place("right thigh")?;
    let candidates = [(Facing::PosZ, left.x), (Facing::NegZ, -left.x), (Facing::PosX, -left.z), (Facing::NegX, left.z)];
    candidates.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map(|(facing, _)| facing)
}

//! The transforms in their order.

use animc_core::{Asset, Diagnostic, Result, Validated};

use crate::cubes;
use crate::edits::{Edits, edit};
use crate::mesh::Scene;
use crate::retarget::{BoneMap, retarget};

/// What a reader gives.
#[derive(Clone, Debug)]
pub struct Source {
    /// It has a model only if the file itself holds cubes.
    pub asset: Validated,
    /// The skinned meshes, with their materials.
    pub meshes: Scene,
}

impl Source {
    /// # Errors
    /// If the asset breaks an invariant.
    pub fn new(asset: Asset, meshes: Scene) -> Result<Self> {
        Ok(Self { asset: asset.validate()?, meshes })
    }
}

/// What to do between reading and writing. The default only turns meshes into cubes.
#[derive(Clone, Debug, Default)]
pub struct Transforms {
    pub edits: Edits,
    /// The character that takes the clips, in place of the source's own.
    pub rig: Option<Source>,
    /// Pairs of bones for [`Self::rig`] that names alone do not give.
    pub map: BoneMap,
}

impl Transforms {
    /// # Errors
    /// If an option names what the source does not have.
    pub fn apply(&self, source: Source, warnings: &mut Vec<Diagnostic>) -> Result<Validated> {
        let mut asset = source.asset.into_inner();
        if self.rig.is_none() {
            add_cubes(&mut asset, &source.meshes, warnings);
        }
        edit(&mut asset, &self.edits)?;
        if let Some(target) = &self.rig {
            warnings.extend(retarget(&mut asset.clips, &asset.rig, &target.asset.rig, &self.map)?);
            (asset.rig, asset.model) = (target.asset.rig.clone(), target.asset.model.clone());
            add_cubes(&mut asset, &target.meshes, warnings);
        }
        asset.validate()
    }
}

fn add_cubes(asset: &mut Asset, meshes: &Scene, warnings: &mut Vec<Diagnostic>) {
    if !meshes.meshes.is_empty() {
        asset.model = cubes::from_meshes(meshes, &asset.rig, warnings);
    }
}

//! The input of the transforms.

use animc_core::{Asset, Result, Validated};

use crate::mesh::Scene;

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

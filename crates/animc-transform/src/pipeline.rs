//! The transforms in their order.

use animc_core::{Asset, Diagnostic, Result, Validated};

use crate::cubes;
use crate::edits::{Edits, edit};
use crate::mesh::Scene;
use crate::retarget::{self, BoneMap, Report, Target, TargetKind};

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
    /// The rig that takes the clips, in place of the source's own.
    pub rig: Option<Target>,
    /// Pairs of bones for [`Self::rig`] that names alone do not give.
    pub map: BoneMap,
}

impl Transforms {
    /// # Errors
    /// If an option names what the source does not have.
    pub fn apply(&self, source: Source, warnings: &mut Vec<Diagnostic>) -> Result<Validated> {
        Ok(self.run(source, warnings)?.0)
    }

    /// [`Self::apply`], with the report of the retarget.
    ///
    /// # Errors
    /// The same.
    pub fn run(&self, source: Source, warnings: &mut Vec<Diagnostic>) -> Result<(Validated, Option<Report>)> {
        let Some(target) = &self.rig else {
            let mut asset = source.asset.into_inner();
            add_cubes(&mut asset, &source.meshes, warnings);
            edit(&mut asset, &self.edits)?;
            return Ok((asset.validate()?, None));
        };
        let (mut asset, report) = self.retarget(source, target, warnings)?;
        if target.kind == TargetKind::Character {
            add_cubes(&mut asset, &target.meshes, warnings);
            edit(&mut asset, &Edits { scale: self.edits.scale, facing: report.facing, ..Edits::default() })?;
        }
        Ok((asset.validate()?, Some(report)))
    }

    /// Edits the source, and puts its clips on the target. A character is scaled afterwards, since it sets the size.
    ///
    /// # Errors
    /// If an edit or the retarget fails.
    pub fn retarget(&self, source: Source, target: &Target, warnings: &mut Vec<Diagnostic>) -> Result<(Asset, Report)> {
        let Source { asset, mut meshes } = source;
        let mut asset = asset.into_inner();
        let mut edits = self.edits.clone();
        edits.scale.take_if(|_| target.kind == TargetKind::Character);
        let strip_root_motion = edits.strip_root_motion.take_if(|bone| bone.is_none()).is_some();
        edit(&mut asset, &edits)?;
        meshes.scale(edits.scale.unwrap_or(1.0));
        let options = retarget::Options { map: self.map.clone(), strip_root_motion };
        let report = retarget::retarget(&mut asset, &meshes, target, &options, warnings)?;
        Ok((asset, report))
    }
}

fn add_cubes(asset: &mut Asset, meshes: &Scene, warnings: &mut Vec<Diagnostic>) {
    if !meshes.meshes.is_empty() {
        asset.model = cubes::from_meshes(meshes, &asset.rig, warnings);
    }
}

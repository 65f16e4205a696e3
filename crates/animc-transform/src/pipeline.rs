//! The transforms in their order.

use animc_core::{Asset, Diagnostic, Result, Validated};

use crate::cubes::{self, CubeOptions, LookMatch};
use crate::edits::{Edits, edit, height_factor, select_clips, stand};
use crate::retarget::{self, BoneMap, Target, TargetKind};
use crate::{Source, textures};

/// What to do between reading and writing. The default only turns meshes into cubes.
#[derive(Clone, Debug, Default)]
pub struct Transforms {
    pub edits: Edits,
    /// The rig that takes the clips, in place of the source's own.
    pub rig: Option<Target>,
    /// Pairs of bones for [`Self::rig`] that names alone do not give.
    pub map: BoneMap,
    pub cubes: CubeOptions,
    /// Whether to measure [`Report::look`].
    pub measure_look: bool,
}

/// What the transforms measured.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub retarget: Option<retarget::Report>,
    /// `None` where the cubes are exact.
    pub look: Option<LookMatch>,
    /// What the source's lengths were multiplied by.
    pub scale: f64,
}

impl Transforms {
    /// # Errors
    /// If an option names what the source does not have.
    pub fn apply(&self, source: Source, warnings: &mut Vec<Diagnostic>) -> Result<(Validated, Report)> {
        // The model, and the edits that are still to be made to it.
        let (mut asset, mut meshes, edits, retarget) = match &self.rig {
            None => (source.asset.into_inner(), source.meshes, self.edits.clone(), None),
            Some(target) => {
                let (asset, report) = self.retarget(source, target, warnings)?;
                if target.kind != TargetKind::Character {
                    if self.edits.height.is_some() || self.edits.ground {
                        warnings.push(Diagnostic::new("--height and --ground do not change a rig that exists"));
                    }
                    return Ok((asset.validate()?, Report { retarget: Some(report), look: None, scale: 1.0 }));
                }
                let edits = Edits { scale: self.edits.scale, facing: report.facing, ..Edits::default() };
                (asset, target.meshes.clone(), edits, Some(report))
            }
        };
        let is_placed = self.edits.height.is_some() || self.edits.ground;
        let bounds = is_placed.then(|| cubes::rest_bounds(&meshes, &asset)).flatten();
        let factor = bounds.zip(self.edits.height).map(|(bounds, height)| height_factor(bounds, height)).transpose()?;
        let mut report = Report { retarget, look: None, scale: factor.unwrap_or(1.0) * edits.scale.unwrap_or(1.0) };

        let is_made = asset.model.is_some() || !meshes.fitted.is_empty();
        let is_forced = self.cubes.upright || self.cubes.cube_colour.is_some();
        if is_made && self.measure_look && (self.cubes.max_cubes.is_some() || self.cubes.look.is_some() && !is_forced) {
            let warning = Diagnostic::new("the input holds cubes already, which --look and --max-cubes do not change");
            warnings.push(warning.with_cure("convert the file that has the meshes"));
        }
        // Cubes are fitted to every clip, so that the model is the same whichever are kept.
        if !meshes.meshes.is_empty() {
            textures::keep_uvs(&mut meshes)?;
            let kept = select_clips(&asset, &edits.clips)?;
            let played = asset.clips.iter().enumerate().filter(|(index, _)| kept.is_empty() || kept.contains(index));
            let played: Vec<_> = played.map(|(_, clip)| clip).collect();
            let scale = Some(report.scale).filter(|scale| *scale > 0.0).unwrap_or(1.0);
            let made = cubes::from_meshes(&meshes, &asset, &self.cubes, scale, self.measure_look.then_some(&played))?;
            warnings.extend(made.warnings);
            (asset.model, report.look) = (made.model, made.look);
        }
        if let Some(bounds) = bounds {
            stand(&mut asset, bounds, &self.edits)?;
        }
        edit(&mut asset, &edits)?;
        Ok((asset.validate()?, report))
    }

    /// Edits the source, and puts its clips on the target. A character is scaled afterwards, since it sets the size.
    ///
    /// # Errors
    /// If an edit or the retarget fails.
    pub fn retarget(
        &self,
        source: Source,
        target: &Target,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(Asset, retarget::Report)> {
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

//! A source that is a folder of motions, which all go on the entity's rig.

use std::path::PathBuf;

use animc_converter::{Input, OutputFormat, find_inputs, load_joined};
use animc_core::Result;
use animc_transform::retarget::{Target, TargetKind};
use animc_transform::{Edits, Transforms, edits};

use super::{Loader, Made, Opened};
use crate::config::{self, Origin};

impl Loader<'_> {
    /// The inputs that `origin` stands for; none if it is itself one input.
    pub(super) fn motion_files(&mut self, origin: &Origin) -> Result<Vec<PathBuf>> {
        if !self.joined.is_empty() {
            return Ok(self.joined.clone());
        }
        let path = self.project.path_of(&self.reading(origin, None)?.0);
        let mut found = find_inputs(&path)?;
        // An add-on in the folder is what an earlier run made of it.
        found.retain(|input| *input != path && OutputFormat::of_path(input) != Some(OutputFormat::Mcaddon));
        // A file may be added to it.
        self.files.extend((!found.is_empty()).then_some(path));
        Ok(found)
    }

    /// The `character` with the clips of all `files`, which are read as `origin` says.
    pub(super) fn join(
        &mut self,
        character: Opened,
        origin: &Origin,
        files: &[PathBuf],
        entity: &config::Entity,
    ) -> Result<Made> {
        let (_, options, motion_edits) = self.reading(origin, None)?;
        let meshes = character.source.meshes;
        let mut model = character.source.asset.into_inner();
        edits::edit(&mut model, &Edits { facing: character.edits.facing, ..Edits::default() })?;
        let mut transforms = Transforms {
            edits: Edits { scale: character.edits.scale, ..motion_edits },
            rig: Some(Target::new(model, meshes.clone(), TargetKind::Character)),
            ..Transforms::default()
        };
        entity.lay_over(&mut transforms, &self.project.source)?;
        for (node, bone) in entity.map.iter() {
            transforms.map.insert(node, bone);
        }

        let inputs = files.iter().map(|file| Input::open(file)).collect::<Result<Vec<_>>>()?;
        let loaded = load_joined(&inputs, &options, &transforms)?;
        self.warnings.extend(loaded.warnings);
        self.files.extend(loaded.files);
        self.retargets.extend(loaded.report.retarget.map(|report| (files[0].clone(), report)));
        self.meshes = Some((meshes, loaded.report.scale));
        let from_blender = inputs.iter().any(|input| input.format.from_blender);
        Ok(Made { asset: loaded.asset.into_inner(), look: loaded.report.look, from_blender })
    }
}

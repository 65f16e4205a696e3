//! Opens the rig that clips are retargeted to.

use std::path::Path;

use animc_addon::GivenRig;
use animc_core::Result;
use animc_transform::retarget::player::{self, Player};
use animc_transform::retarget::{Target, TargetKind};

use crate::formats::bedrock;
use crate::{Input, ReadLog, ReadOptions};

fn built_in(rig: &Path) -> Option<Player> {
    rig.to_str().and_then(Player::named)
}

/// The character in any input, or a built-in player. `geometry` picks one of a Bedrock file's.
pub fn open_character(rig: &Path, geometry: Option<&str>, read: &ReadOptions, log: &mut ReadLog) -> Result<Target> {
    let (asset, meshes) = match built_in(rig) {
        Some(player) => (player::asset(&player.bones()), Default::default()),
        None => {
            // The flags that choose among a source's clips and objects say nothing of the rig.
            let mut options = ReadOptions { model: true, bedrock: Default::default(), ..read.clone() };
            options.blend.collection = None;
            options.bvh = Default::default();
            options.bedrock.geometry = geometry.map(str::to_owned);
            let document = crate::read(&Input::open(rig)?, &options)?;
            log.warnings.extend(document.warnings);
            log.files.extend(document.files);
            (document.source.asset.into_inner(), document.source.meshes)
        }
    };
    let mut target = Target::new(asset, meshes, TargetKind::Character);
    if !read.model {
        target.drop_model();
    }
    Ok(target)
}

/// The Bedrock geometry that `rig` names, if it names one.
pub fn open_geometry(rig: &Path, id: Option<&str>) -> Result<Option<GivenRig>> {
    if let Some(player) = built_in(rig) {
        return Ok(Some(GivenRig::player(player)));
    }
    let input = Input::open(rig)?;
    input.format.is_bedrock().then(|| bedrock::given_rig(&input, id)).transpose()
}

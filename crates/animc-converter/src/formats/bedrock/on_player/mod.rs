//! Shows the packs that have no entity of their own on the game's player: a held item, or emotes.

mod item;

use animc_addon::emote::{FACING, STOP};
use animc_bedrock::{Library, Pack};
use animc_core::{Asset, Result, Validated};
use animc_transform::retarget::player::{self, Player};
use glam::DVec3;

use super::lookup::named_by_id;
use super::{Subject, open_with_geometry, read_subject};
use crate::{Input, ReadLog, ReadOptions};

/// The player with what a pack gives it.
#[derive(Clone, Debug)]
pub struct OnPlayer {
    pub asset: Validated,
    /// The names of the clips that are seen through the player's eye.
    pub first_person: Vec<String>,
}

impl OnPlayer {
    /// Where that eye is. It looks along +Z.
    pub const EYE: DVec3 = animc_addon::item::hands::EYE;
    /// From top to bottom of a 16:9 screen, in degrees.
    pub const FIELD_OF_VIEW: f64 = animc_addon::item::hands::FIELD_OF_VIEW;

    /// `None` unless the input is an attachable that is bound to a hand, or holds only animc's emotes.
    pub fn read(input: &Input, options: &ReadOptions, log: &mut ReadLog) -> Result<Option<Self>> {
        let (mut library, own) = open_with_geometry(input, &options.bedrock, log)?;
        Self::of_library(&mut library, own.as_deref(), options, log).map_err(|error| error.in_file(&input.path))
    }

    /// [`Self::read`] of packs in memory. `own` names the input's file, where the input is one file.
    pub fn of_library(
        library: &mut Library,
        own: Option<&str>,
        options: &ReadOptions,
        log: &mut ReadLog,
    ) -> Result<Option<Self>> {
        if library.entities().any(|entity| entity.attachable) {
            let subject = Subject::choose(library, own, &options.bedrock, log)?;
            return item::in_hand(library, subject, options, log);
        }
        let has_emotes = library.all(|file| &file.animations).any(|found| is_named(&found.id, FACING));
        if !has_emotes || library.entities().next().is_some() || options.bedrock.geometry.is_some() {
            return Ok(None);
        }
        let geometry = animc_addon::player_geometry().to_string().into_bytes();
        library.add_base(Pack::from_files([("models/entity/player.geo.json".to_owned(), geometry)]));
        let clips =
            library.all(|file| &file.animations).filter(|it| !is_named(&it.id, FACING) && !is_named(&it.id, STOP));
        let geometry = library.all_with_bases(|file| &file.geometries).last();
        let subject = Subject { geometry, animations: named_by_id(clips.collect()), ..Subject::default() };
        let played = read_subject(library, &subject, &ReadOptions { model: false, ..options.clone() }, log)?;
        Ok(Some(Self { asset: dressed(played).validate()?, first_person: Vec::new() }))
    }
}

fn is_named(id: &str, short: &str) -> bool {
    id.rsplit('.').next() == Some(short)
}

/// An asset that has the player's bones, with the player's boxes and skin.
fn dressed(mut asset: Asset) -> Asset {
    let Asset { rig, mut model, .. } = player::asset(&Player::Wide.bones());
    for cube in model.iter_mut().flat_map(|model| &mut model.cubes) {
        cube.node = asset.rig.find(&rig.nodes[cube.node].name).unwrap_or_default();
    }
    asset.model = model;
    asset
}

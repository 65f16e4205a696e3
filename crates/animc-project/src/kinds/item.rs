//! An item that the player holds, uses and swings.

use animc_addon::item;
use animc_core::{Asset, Diagnostic, Result};
use animc_transform::Edits;
use animc_transform::cubes::rest_bounds;

use super::{Cast, KindReport, Plan, Role};
use crate::config::{self, Kind};

/// The lengths that a hand can hold, in blocks: from a texel to half as much again as the game's trident.
const USUAL: std::ops::RangeInclusive<f64> = 1.0 / 16.0..=3.0;
/// What any other model is scaled to. It is about the game's own sword.
const LENGTH: f64 = 1.25;

pub(super) const ROLES: &[Role] = &[
    Role { name: "hold", words: &["hold", "idle", "held", "wield", "rest"], avoids: &[&["use", "attack", "swing"]] },
    Role {
        name: "use",
        words: &["use", "shoot", "fire", "shot", "cast", "charge", "block", "draw", "activate", "open", "drink", "eat"],
        avoids: &[],
    },
    Role {
        name: "swing",
        words: &["swing", "attack", "slash", "strike", "stab", "chop", "melee", "hit", "thrust"],
        avoids: &[],
    },
];

/// An item stands up only once it is held, so its height is its longest side.
pub(super) fn place(
    entity: &config::Entity,
    model: &animc_transform::Source,
    edits: &mut Edits,
) -> Vec<(String, String)> {
    let bounds = rest_bounds(&model.meshes, &model.asset);
    let Some(length) = bounds.map(|[low, high]| (high - low).max_element()).filter(|length| length.is_normal()) else {
        return Vec::new();
    };
    if let Some(height) = entity.height {
        edits.scale = Some(height.0.metres() / length * entity.scale.as_ref().map_or(1.0, |factor| factor.value));
    } else if edits.scale.is_none() && !USUAL.contains(&length) {
        edits.scale = Some(LENGTH / length);
        let decimals = if length < 1.0 { 4 } else { 1 };
        return vec![("size".to_owned(), format!("{LENGTH} blocks long, scaled from {length:.decimals$}"))];
    }
    Vec::new()
}

pub(super) fn plan(asset: &mut Asset, mut cast: Cast, warnings: &mut Vec<Diagnostic>) -> Result<Plan> {
    if asset.clips.len() == 1 && cast.filled().next().is_none() {
        cast.offer("hold", 0);
    }
    let grip = item::hold(asset, warnings)?;
    let mut report = KindReport::new(Kind::Item, &cast, &asset.clips);
    report.notes.push(("held".to_owned(), grip));
    let unplayed = asset.clips.iter().enumerate().filter(|(index, _)| cast.filled().all(|(_, clip)| clip != *index));
    let unplayed = animc_files::name_list(unplayed.map(|(_, clip)| clip.name.as_str()));
    report.notes.extend((!unplayed.is_empty()).then(|| ("no role".to_owned(), unplayed)));
    Ok(Plan { keys: toml::Table::new(), report, slides: Vec::new() })
}

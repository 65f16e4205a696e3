//! Clips that the game's own player acts out.

use animc_addon::emote::{Emote, face_forward, keep_in_place};
use animc_core::{Asset, Diagnostic, Result};
use animc_transform::retarget::player::Player;
use serde_json::json;

use super::{Cast, KindReport, Plan};
use crate::config::{self, Kind, NameOr};

/// The player whose rig an entity names, or the usual one if it names none.
pub(crate) fn player_of(entity: &config::Entity) -> Option<Player> {
    match entity.rig.as_ref().map(|rig| &rig.value) {
        None => Some(Player::Wide),
        Some(NameOr::Name(name)) => Player::named(name),
        Some(NameOr::Other(_)) => None,
    }
}

pub(super) fn plan(asset: &mut Asset, cast: &Cast) -> Result<Plan> {
    if asset.clips.is_empty() {
        return Err(Diagnostic::new("it has no clip to make an emote of").with_cure("export it with its animations"));
    }
    let names = Emote::names(&asset.clips);
    let mut report = KindReport::new(Kind::Emote, cast, &asset.clips);
    report.notes.push(("emotes".to_owned(), names.join(", ")));
    let (mut in_place, mut slides) = (Vec::new(), Vec::new());
    for (clip, name) in asset.clips.iter_mut().zip(&names) {
        if let Some(degrees) = face_forward(clip, &asset.rig) {
            report
                .notes
                .push(("turned".to_owned(), format!("{name}, by {degrees:.0} degrees, to start facing the front")));
        }
        let Some(blocks) = keep_in_place(clip, &asset.rig) else { continue };
        let note = format!("{name}, whose feet slide by the {blocks:.1} blocks that it would travel");
        report.notes.push(("in place".to_owned(), note));
        in_place.push(name);
        slides.push((clip.name.clone(), blocks / clip.duration));
    }
    report.details.extend([("emotes".to_owned(), json!(names)), ("in_place".to_owned(), json!(in_place))]);
    Ok(Plan { keys: toml::Table::new(), report, slides })
}

//! The kinds that are no entity in the game, but something that the player has: items and emotes.

use animc_addon::Packs;
use animc_addon::emote::Emote;
use animc_addon::item::{Item, ItemClips};
use animc_converter::formats::bedrock::OnPlayer;
use animc_converter::{OutputFormat, ReadLog, ReadOptions};
use animc_core::Result;
use animc_files::names::Identifier;
use animc_transform::retarget::player::Player;

use super::character::skeleton_options;
use crate::config::Kind;
use crate::output::write_options;
use crate::{Entity, Loader, Project, Report, kinds};

pub(super) enum ForPlayer {
    Item(Box<Item>),
    Emote(Box<Emote>),
}

impl ForPlayer {
    /// `None` for an entity of any other kind.
    pub fn new(entity: &Entity, id: &Identifier, loader: &mut Loader) -> Result<Option<(Self, Report)>> {
        let project = loader.project();
        let options = write_options(project, OutputFormat::Mcaddon);
        let (made, worst, warnings, command) = match entity.plan.as_ref().map(|plan| plan.report.kind) {
            Some(Kind::Item) => {
                let mut item = item(entity, id, project)?;
                let (worst, warnings) = (item.worst, std::mem::take(&mut item.addon.warnings));
                (Self::Item(Box::new(item)), worst, warnings, format!("/give @s {id}"))
            }
            Some(Kind::Emote) => {
                let player = kinds::player_of(&entity.written).unwrap_or(Player::Wide);
                let mut emote = Emote::new(&entity.asset, id, player, options.precision())?;
                let (worst, warnings) = (emote.worst, std::mem::take(&mut emote.warnings));
                (Self::Emote(Box::new(emote)), Some(worst), warnings, format!("/{id} [EMOTE]"))
            }
            _ => return Ok(None),
        };
        let offset = entity.written.source.as_ref().map_or(entity.name.offset, |file| file.offset);
        loader.warnings.extend(warnings.into_iter().map(|warning| project.source.locate(offset, warning)));
        let mut report = Report::new(entity, options.tolerance, worst.map_or(0.0, |worst| worst.error), Vec::new());
        report.worst_at =
            worst.map(|worst| (entity.asset.clip_label(worst.clip), entity.asset.rig.label(worst.node), worst.time));
        report.kind.iter_mut().for_each(|kind| kind.notes.push(("command".to_owned(), command.clone())));
        Ok(Some((made, report)))
    }

    /// The name and the text of its module.
    pub fn script(&self) -> Option<(String, String)> {
        match self {
            Self::Item(_) => None,
            Self::Emote(emote) => Some((emote.script_name(), emote.script.clone())),
        }
    }

    pub fn add_to(&self, packs: &mut Packs) -> Result<()> {
        match self {
            Self::Item(item) => packs.add_item((**item).clone()),
            Self::Emote(emote) => packs.add_emote((**emote).clone()),
        }
    }
}

fn item(entity: &Entity, id: &Identifier, project: &Project) -> Result<Item> {
    let clip_of = |role: &str| {
        let (_, name) = entity.plan.as_ref()?.report.roles.iter().find(|(own, _)| own == role)?;
        entity.asset.clips.iter().position(|clip| clip.name == *name)
    };
    let clips = ItemClips { hold: clip_of("hold"), using: clip_of("use"), swing: clip_of("swing") };
    let options = skeleton_options(entity, project)?;
    let mut item = Item::new(&entity.asset, id, clips, &options.bedrock, options.precision())?;
    for (name, value) in entity.written.behavior.components.iter() {
        item.addon.behavior["components"][name] = value.clone();
    }
    Ok(item)
}

impl Entity {
    /// An item in the player's hand, played from the packs that it builds. `None` for any other kind.
    pub fn in_hand(&self, project: &Project) -> Result<Option<OnPlayer>> {
        if self.plan.as_ref().is_none_or(|plan| plan.report.kind != Kind::Item) {
            return Ok(None);
        }
        let mut packs = Packs::default();
        packs.add_item(item(self, &Identifier::choose(None, &self.name)?, project)?)?;
        let options = ReadOptions { model: true, ..ReadOptions::default() };
        OnPlayer::of_library(&mut packs.library(), None, &options, &mut ReadLog::default())
    }
}

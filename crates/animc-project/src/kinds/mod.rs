//! What an entity is in the game. `convert --kind`, `build` and `preview` all reach a kind through the functions here.
//!
//! A kind has a table of roles, and takes part in three steps:
//! 1. [`place`] chooses the edits of the source, before its cubes are made.
//! 2. [`plan`] sees the finished asset, and gives keys of `animc.toml`. The entity's own keys are laid over them.
//! 3. [`finish`] adds to the Bedrock entity what no key can say.

mod emote;
mod item;
mod mob;
mod report;
mod roles;

use animc_addon::Addon;
use animc_compactor::bedrock::Bounds;
use animc_core::{Asset, Diagnostic, Result};
use animc_transform::Edits;

pub(crate) use emote::player_of;
pub use report::KindReport;
use roles::{Cast, Role};

use crate::config::{self, At, Kind, NameOr, Origin, Source};

fn roles_of(kind: Kind) -> &'static [Role] {
    match kind {
        Kind::Mob => mob::ROLES,
        Kind::Item => item::ROLES,
        Kind::Emote => &[],
    }
}

/// What a kind makes of an entity.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Keys of the entity's table.
    pub keys: toml::Table,
    pub report: KindReport,
    /// By clip, the metres a second at which its feet slide because the kind took its travel out.
    pub slides: Vec<(String, f64)>,
}

/// Refuses the keys that the entity's kind does not take.
pub(crate) fn check(entity: &config::Entity, source: &Source) -> Result<()> {
    let kind = entity.kind.as_ref().map(|kind| kind.value);
    if let Some(temper) = entity.temper.as_ref().filter(|_| kind != Some(Kind::Mob)) {
        return Err(source.fault(temper, "only a mob has a temper", "give --kind mob"));
    }
    for (role, _) in entity.roles.iter() {
        let Some(kind) = kind else {
            return Err(source.fault(role, "only the clips of a kind have roles", "give --kind mob"));
        };
        if kind == Kind::Emote {
            return Err(source.fault(role, "an emote has no roles", "leave it out: each clip becomes an emote"));
        }
        source.find("role", role, roles_of(kind).iter().map(|role| role.name))?;
    }
    entity
        .kind
        .as_ref()
        .filter(|kind| kind.value != Kind::Mob)
        .map_or(Ok(()), |kind| check_for_player(entity, kind, source))
}

/// An item is no entity in the game, and an emote has no model either.
fn check_for_player(entity: &config::Entity, kind: &At<Kind>, source: &Source) -> Result<()> {
    let is_emote = kind.value == Kind::Emote;
    if let Some(rig) = entity.rig.as_ref().filter(|_| is_emote && player_of(entity).is_none()) {
        return Err(source.fault(rig, "an emote plays on the player", "leave the rig out, or give player-slim"));
    }
    let behavior = &entity.behavior;
    let keys = [
        ("layers", !entity.layers.is_empty()),
        ("parameters", !entity.parameters.is_empty()),
        ("zones", !entity.zones.is_empty()),
        ("targets", !entity.targets.is_empty()),
        ("component groups or events", !behavior.component_groups.is_empty() || !behavior.events.is_empty()),
        ("components", is_emote && !behavior.components.is_empty()),
        ("size", is_emote && (entity.scale.is_some() || entity.height.is_some() || entity.ground)),
        ("look", is_emote && (entity.look.is_some() || entity.max_cubes.is_some())),
        ("texture", is_emote && (entity.texture.is_some() || entity.tint.is_some())),
    ];
    let Some((key, _)) = keys.into_iter().find(|(_, is_given)| *is_given) else { return Ok(()) };
    Err(source.fault(kind, format!("an {} has no {key}", kind.value.name()), "leave that out, or give another kind"))
}

/// The character that plays the entity's clips in place of its source's own.
pub(crate) fn rig_of(entity: &config::Entity) -> Option<Origin> {
    let emote = entity.kind.as_ref().filter(|kind| kind.value == Kind::Emote);
    entity.rig.clone().or(emote.map(|kind| At { value: NameOr::Name("player".to_owned()), offset: kind.offset }))
}

/// Adds to the `edits` of the `model` what the kind needs and the entity leaves open. Gives a note on each choice.
pub(crate) fn place(
    entity: &config::Entity,
    model: &animc_transform::Source,
    edits: &mut Edits,
) -> Vec<(String, String)> {
    match entity.kind.as_ref().map(|kind| kind.value) {
        None | Some(Kind::Emote) => Vec::new(),
        Some(Kind::Item) => item::place(entity, model, edits),
        Some(Kind::Mob) => mob::place(entity, model, edits),
    }
}

/// `None` for an entity of no kind. A kind may edit the `asset`.
pub(crate) fn plan(
    entity: &config::Entity,
    asset: &mut Asset,
    source: &Source,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Option<Plan>> {
    let Some(kind) = &entity.kind else { return Ok(None) };
    let locate = |diagnostic| source.locate(kind.offset, diagnostic);
    // States name their clips, so each needs a name of its own.
    roles::name_clips(&mut asset.clips);
    let cast = Cast::new(roles_of(kind.value), &asset.clips, &entity.roles)
        .map_err(|(offset, error)| source.locate(offset, error))?;
    let mut own = Vec::new();
    let plan = match kind.value {
        Kind::Mob => mob::plan(entity, asset, cast, &mut own),
        Kind::Item => item::plan(asset, cast, &mut own),
        Kind::Emote => emote::plan(asset, &cast),
    };
    warnings.extend(own.into_iter().map(locate));
    plan.map(Some).map_err(locate)
}

/// `rest` is the box around the model at rest.
pub(crate) fn finish(plan: &Plan, addon: &mut Addon, rest: Bounds) {
    match plan.report.kind {
        Kind::Mob => mob::finish(plan, addon, rest),
        Kind::Item | Kind::Emote => {}
    }
}
